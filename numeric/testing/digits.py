"""How many digits of a value agree with a reference. Differences are taken exactly."""

import math
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Any, Literal, TypeAlias

import numpy as np
from flint import fmpq

from numeric.arithmetic import RATIONAL, Array, Field, evaluate, exact, read_array, to_rational
from numeric.arithmetic.arrays import place
from numeric.arithmetic.inputs import as_array
from numeric.errors import Incomparable, InvalidInput

UpTo: TypeAlias = Literal["sign", "scale", "subspace"] | None

_ANY_SHAPE = tuple(range(33))


@dataclass(frozen=True)
class Comparison:
    digits: float
    evidence: str
    usable: bool = True  # False for a NaN or a stray infinity, which no threshold lets through


def correct_digits(
    actual: object, reference: object, *, normwise: bool = False, up_to: UpTo = None
) -> float:
    """-log10 of the relative error: never below 0, `inf` for equal values and 0 for a NaN.

    By default the worst entry counts, each relative to itself; where the reference is zero, to the
    reference's largest entry. With `normwise`, the error's Euclidean norm is relative to the
    reference's. Against a reference that is all zero the error is absolute.

    `up_to` allows for eigenvectors, taken as columns: each may differ in "sign" or in "scale", or
    only the "subspace" that they span counts. A wrong shape raises `Incomparable`.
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


def capacity(actual: object) -> float:
    """The digits that the value's float type can hold; beyond them, agreement is luck."""
    array = as_array(actual, "actual")
    types = set(map(type, array.flat)) if array.dtype == object else {array.dtype.type}
    bits = [np.finfo(kind).nmant + 1 for kind in types if issubclass(kind, float | np.floating)]
    return min(bits, default=math.inf) * math.log10(2)


def compare(
    actual: object, reference: object, *, normwise: bool = False, up_to: UpTo = None
) -> Comparison:
    """The count of `correct_digits`, with the evidence for it."""
    __tracebackhide__ = True
    if up_to not in (None, "sign", "scale", "subspace"):
        raise InvalidInput(f'up_to must be None, "sign", "scale" or "subspace", not {up_to!r}')
    found, found_specials = _read(actual, "actual")
    wanted, wanted_specials = _read(reference, "reference")
    if found.shape != wanted.shape:
        raise Incomparable(f"actual has shape {found.shape} but reference has shape {wanted.shape}")
    if np.isnan(wanted_specials).any():
        index = np.argwhere(np.isnan(wanted_specials))[0]
        raise Incomparable(f"{place('reference', index)} is NaN, so nothing can agree with it")
    if (found_specials != wanted_specials).any():
        index = tuple(np.argwhere(found_specials != wanted_specials)[0])
        shown = (
            specials[index] or _decimal(values[index], 17)
            for values, specials in ((found, found_specials), (wanted, wanted_specials))
        )
        evidence = "  {} is {}, but the reference is {}".format(place("actual", index), *shown)
        return Comparison(0.0, evidence, usable=False)
    if up_to is None:
        return _compare_entries(found, wanted, normwise)
    if found.ndim > 2:
        raise Incomparable(f"up_to compares columns, but the values have shape {found.shape}")
    columns, targets = (array.reshape(-1, *array.shape[1:] or [1]) for array in (found, wanted))
    if up_to == "subspace":
        return _compare_subspaces(columns, targets)
    overlaps, squares = (columns * targets).sum(axis=0), (columns * columns).sum(axis=0)
    factors = np.where(overlaps < 0, -1, 1)
    if up_to == "scale":
        factors = overlaps / np.where(squares == 0, 1, squares)
    return _compare_entries((columns * factors).reshape(found.shape), wanted, normwise)


def _read(value: object, name: str) -> tuple[Array, Array]:
    """The finite entries as rationals and the others as floats, each with zeros for the rest."""
    array = as_array(value, name)
    specials = np.zeros(array.shape)
    if array.dtype.kind == "f":
        specials = np.where(np.isfinite(array), 0, array).astype(np.float64)
    elif array.dtype == object:
        specials = np.reshape([_special(entry) for entry in array.flat], array.shape)
    if specials.any():
        array = np.where(specials != 0, 0, array)
    try:
        return RATIONAL.lift(read_array(array, name, exact=True, ndim=_ANY_SHAPE)), specials
    except InvalidInput as error:
        raise Incomparable(str(error)) from None


def _special(entry: Any) -> float:
    """NaN or an infinity as a float; zero for anything else."""
    if isinstance(entry, float | np.floating):
        return 0.0 if np.isfinite(entry) else float(entry)
    if isinstance(entry, Decimal) and not entry.is_finite():
        return math.nan if entry.is_nan() else float(entry)
    return float(entry) if hasattr(entry, "_mpf_") and not entry._mpf_[1] else 0.0


def _compare_entries(found: Array, wanted: Array, normwise: bool) -> Comparison:
    errors, sizes = np.abs(found.ravel() - wanted.ravel()), np.abs(wanted.ravel())
    if normwise:
        worst = int(errors.argmax())
        digits = _digits((errors * errors).sum() / ((sizes * sizes).sum() or 1)) / 2
    else:
        relative = errors / np.where(sizes == 0, sizes.max() or fmpq(1), sizes)
        worst = int(relative.argmax())
        digits = _digits(relative[worst])
    where = place("the worst entry is ", np.unravel_index(worst, found.shape))
    heading = f"  {where}\n" if found.ndim else ""
    return Comparison(digits, heading + _side_by_side(found.flat[worst], wanted.flat[worst]))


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
        return [np.array([k - cosines.trace()])]

    error = to_rational(evaluate(squared_sines, 8)[0][0])
    digits = _digits(error) / 2
    return Comparison(digits, f"  the subspaces differ by an angle of about {10**-digits:.1e}")


def _digits(error: fmpq) -> float:
    if error == 0:
        return math.inf
    return max(0.0, math.log10(int(error.q)) - math.log10(int(error.p)))


def _decimal(value: fmpq, digits: int) -> Decimal:
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return context.divide(Decimal(int(value.p)), Decimal(int(value.q)))


def _side_by_side(found: fmpq, wanted: fmpq) -> str:
    """Both values with one exponent, and a mark under the digit at which they part."""
    if found == wanted:
        return f"  both are {_decimal(found, 17)}"
    exponent = _decimal(max(abs(found), abs(wanted)), 30).adjusted()
    parting = max(exponent - _decimal(found - wanted, 30).adjusted(), 0)
    count = max(17, parting + 5)
    scale = fmpq(10) ** (count - 1 - exponent)
    texts = [
        str((abs(value) * scale + fmpq(1, 2)).floor()).zfill(count) for value in (found, wanted)
    ]
    # 0.999 and 1.000 differ in print long before they differ in value; 1.39 and 1.41 do not.
    if parting and texts[0][: parting - 1] == texts[1][: parting - 1]:
        parting -= texts[0][parting - 1] != texts[1][parting - 1]
    lines = [
        f"  {name:9} {'-' if value < 0 else ' '}{text[0]}.{text[1:]}e{exponent:+03}"
        for name, value, text in zip(("actual", "reference"), (found, wanted), texts, strict=True)
    ]
    column = len("  reference  ") + parting + (parting > 0)
    return "\n".join([*lines, f"{' ' * column}^ they part at digit {parting + 1}"])
