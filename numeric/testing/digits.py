"""How many digits of a value agree with a reference. Differences are taken exactly."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from flint import fmpq

from numeric.arithmetic import (
    BALL,
    FLOAT,
    RATIONAL,
    Array,
    Field,
    evaluate,
    exact,
    to_rational,
    working_precision,
)
from numeric.arithmetic.arrays import place
from numeric.arithmetic.complexes import (
    conjugate,
    is_complex,
    real_part,
    squared_sizes,
)
from numeric.errors import Incomparable, InvalidInput, Irrational
from numeric.testing.evidence import entry_evidence, written
from numeric.testing.operands import Operand, problems, read_operand, within_range

_Freedom: TypeAlias = Literal["sign", "scale", "subspace", "order"]
UpTo: TypeAlias = _Freedom | None


@dataclass(frozen=True)
class Comparison:
    digits: float
    evidence: str
    usable: bool = True  # False for a NaN or a stray infinity, which no threshold lets through
    capacity: float = math.inf  # the digits that the value's float type holds

    @property
    def earned(self) -> float:
        """Beyond its capacity, a float agrees by luck."""
        return min(self.digits, self.capacity)


def correct_digits(
    actual: object, reference: object, *, normwise: bool = False, up_to: UpTo = None
) -> float:
    """-log10 of the relative error: never below 0, `inf` for equal values and 0 for a NaN.

    By default the worst entry counts, each relative to itself; where the reference is zero, to the
    reference's largest entry. With `normwise`, the error's Euclidean norm is relative to the
    reference's. Against a reference that is all zero the error is absolute.

    `up_to` allows for eigenvectors, taken as columns: each may differ in "sign" or in "scale", or
    only the "subspace" that they span counts. Eigenvalues may differ in "order".

    A list of arrays is a list of problems, and the worst of them counts. A wrong shape raises
    `Incomparable`.
    """
    return compare(actual, reference, normwise=normwise, up_to=up_to).digits


def assert_digits(
    actual: object, reference: object, digits: float, *, normwise: bool = False, up_to: UpTo = None
) -> None:
    """Fail unless `correct_digits` is at least `digits`. A NaN or a wrong shape always fails."""
    __tracebackhide__ = True
    require_number(digits, "digits")
    found = compare(actual, reference, normwise=normwise, up_to=up_to)
    if not found.usable or found.digits < digits:
        shown = round_down(found.digits)
        raise AssertionError(f"{shown} correct digits, but {digits} are required\n{found.evidence}")


def require_number(value: object, name: str) -> None:
    if not (isinstance(value, int | float | np.integer | np.floating) and value >= 0):
        raise InvalidInput(f"{name} must be a number that is not negative, not {value!r}")


def round_down(digits: float) -> float:
    """To one decimal, so that a count that falls short never prints as enough."""
    return math.floor(digits * 10) / 10 if math.isfinite(digits) else digits


def compare(
    actual: object, reference: object, *, normwise: bool = False, up_to: UpTo = None
) -> Comparison:
    """The count of `correct_digits`, with the evidence for it."""
    __tracebackhide__ = True
    if up_to not in (None, *get_args(_Freedom)):
        raise InvalidInput(f"up_to must be None or one of {get_args(_Freedom)}, not {up_to!r}")
    pairs = problems(actual, reference, by_columns=up_to not in (None, "order"))
    if pairs is None:
        return compare_pooled(actual, reference, normwise=normwise, up_to=up_to)
    counts = []
    for number, pair in enumerate(pairs):
        try:
            counts.append(compare(*pair, normwise=normwise, up_to=up_to))
        except InvalidInput as error:
            raise Incomparable(f"in problem {number}, {error}") from None
    number, worst = min(enumerate(counts), key=lambda pair: (pair[1].usable, pair[1].digits))
    evidence = f"  the worst problem is number {number}, counting from 0\n{worst.evidence}"
    return replace(worst, evidence=evidence, capacity=min(count.capacity for count in counts))


def compare_pooled(actual: object, reference: object, *, normwise: bool, up_to: UpTo) -> Comparison:
    """With each argument taken as one array."""
    __tracebackhide__ = True
    found = read_operand(actual, "actual")
    wanted = read_operand(reference, "reference", for_floats=found.floats is not None)
    if found.values.shape != wanted.values.shape:
        raise Incomparable(
            f"actual has shape {found.values.shape} but reference has shape {wanted.values.shape}"
        )
    if np.isnan(wanted.specials).any():
        index = np.argwhere(np.isnan(wanted.specials))[0]
        raise Incomparable(f"{place('reference', index)} is NaN, so nothing can agree with it")
    if up_to == "order":
        found = _reordered(found, wanted)
    count = _compare_operands(found, within_range(wanted, found), normwise, up_to)
    bits = math.inf if found.floats is None else found.floats.nmant + 1
    return replace(count, capacity=bits * math.log10(2))


def _compare_operands(
    actual: Operand, reference: Operand, normwise: bool, up_to: UpTo
) -> Comparison:
    __tracebackhide__ = True
    found, wanted = actual.values, reference.values
    if (actual.specials != reference.specials).any():
        index = tuple(np.argwhere(actual.specials != reference.specials)[0])
        shown = (
            np.real_if_close(each.specials[index]) or written(each.values[index])
            for each in (actual, reference)
        )
        evidence = "  {} is {}, but the reference is {}".format(place("actual", index), *shown)
        return Comparison(0.0, evidence, usable=False)
    if up_to in (None, "order"):
        return _compare_entries(found, wanted, normwise, actual.floats)
    if found.ndim > 2:
        raise Incomparable(f"up_to compares columns, but the values have shape {found.shape}")
    columns, targets = (array.reshape(-1, *array.shape[1:] or [1]) for array in (found, wanted))
    if up_to == "subspace":
        return _compare_subspaces(columns, targets)
    overlaps = (conjugate(columns) * targets).sum(axis=0)
    if up_to == "scale":
        squares = squared_sizes(columns).sum(axis=0)
        factors = overlaps / np.where(squares == 0, 1, squares)
    else:
        factors = _signs(overlaps)
    return _compare_entries(
        (columns * factors).reshape(found.shape), wanted, normwise, actual.floats
    )


def _signs(overlaps: Array) -> Array:
    """Each over its size. A complex sign is irrational, and is found to far more digits than the
    values have."""
    if not is_complex(overlaps):
        return np.where(overlaps < 0, -1, 1)
    overlaps = np.where(overlaps == 0, fmpq(1), overlaps)
    squares = squared_sizes(overlaps)
    with working_precision(2 * max(square.height_bits() for square in squares) + 256):
        sizes = np.array([root.mid().fmpq() for root in BALL.sqrt(BALL.lift(squares))])
    with suppress(Irrational):
        sizes = RATIONAL.sqrt(squares)
    return np.asarray(overlaps / sizes)


def _reordered(found: Operand, wanted: Operand) -> Operand:
    """The entries of a vector, matched to the reference's with the least total relative error."""
    from scipy.optimize import linear_sum_assignment

    if found.values.ndim != 1:
        raise Incomparable(f'up_to="order" needs vectors, but the shape is {found.values.shape}')
    gaps = squared_sizes(found.values - wanted.values[:, None])
    sizes = squared_sizes(found.values) + squared_sizes(wanted.values)[:, None]
    costs = np.sqrt(FLOAT.lift(gaps / np.where(sizes == 0, 1, sizes)))
    costs[found.specials != wanted.specials[:, None]] = 4 * len(costs)
    order = linear_sum_assignment(costs)[1]
    return Operand(found.values[order], found.specials[order], found.floats)


def _compare_entries(found: Array, wanted: Array, normwise: bool, floats: Any) -> Comparison:
    errors, sizes = squared_sizes(found.ravel() - wanted.ravel()), squared_sizes(wanted.ravel())
    if normwise:
        worst = int(errors.argmax())
        square = errors.sum() / (sizes.sum() or 1)
    else:
        relative = errors / np.where(sizes == 0, sizes.max() or fmpq(1), sizes)
        worst = int(relative.argmax())
        square = relative[worst]
    where = place("the worst entry is ", np.unravel_index(worst, found.shape))
    heading = f"  {where}\n" if found.ndim else ""
    evidence = entry_evidence(found.flat[worst], wanted.flat[worst], floats)
    return Comparison(_digits(square) / 2, heading + evidence)


def _compare_subspaces(found: Array, wanted: Array) -> Comparison:
    """The error is the norm of the sines of the angles between the two subspaces."""
    k = found.shape[1]
    gram = exact.gram(found, wanted)
    if exact.rank(gram[k:, k:]) < k:
        raise Incomparable("the reference's columns are dependent, so they are not a basis")
    if exact.rank(gram[:k, :k]) < k:
        return Comparison(0.0, "  actual's columns are dependent", usable=False)

    def squared_sines(field: Field) -> list[Array]:
        G = field.lift(gram)
        cosines = field.dot(field.solve(G[:k, :k], G[:k, k:]), field.solve(G[k:, k:], G[k:, :k]))
        return [real_part(np.array([k - cosines.trace()]))]

    error = to_rational(evaluate(squared_sines, 8)[0][0])
    digits = _digits(error) / 2
    return Comparison(digits, f"  the subspaces differ by an angle of about {10**-digits:.1e}")


def _digits(error: fmpq) -> float:
    if error == 0:
        return math.inf
    return max(0.0, math.log10(int(error.q)) - math.log10(int(error.p)))
