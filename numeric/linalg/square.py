"""Solutions, inverses, determinants and triangular factors."""

import math
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from numeric.arithmetic import (
    BALL,
    RATIONAL,
    ROUNDED,
    Array,
    Digits,
    Field,
    NeedsPrecision,
    certify,
    evaluate,
    exact,
    read_digits,
)
from numeric.arithmetic.arrays import ldexp
from numeric.arithmetic.inputs import STACKS, require_finite
from numeric.arithmetic.long import Long, suits
from numeric.arithmetic.roundoff import EPSILON, Roundoff, coarsest, roundoff_of
from numeric.errors import NotPositiveDefinite, OutOfRange, RankDeficient
from numeric.linalg.floating import batches, factors
from numeric.linalg.floating.settling import balancing_exponents, rank_of
from numeric.linalg.least_squares import read_system, solve_one
from numeric.linalg.matrices import read_entries
from numeric.linalg.near_singularity import warn_if_nearly_singular
from numeric.linalg.rigorous.conditioned import refined_determinant, refined_solution
from numeric.linalg.rigorous.eigen import Pencil
from numeric.linalg.rigorous.triangular import Elimination, cholesky_triangle, exact_determinant
from numeric.linalg.stacks import over_stack
from numeric.linalg.symmetry import read_square, read_symmetric, require_square

# Up to this size, proving an answer takes so little time that float64 does so when in doubt.
SMALL = 32
_FEW_ROWS = 20  # up to here, Arb finds a determinant as fast


def solve(A: object, b: object, *, digits: Digits = None) -> Array:
    """x with A x = b, for an invertible A. b is (n,) or (n, k); both may be stacks of matrices."""
    digits = read_digits(digits)
    matrix, sides, roundoff = read_system(A, b, digits)
    require_square(matrix, "A")
    B = sides[:, None] if sides.ndim == 1 else sides
    batch = partial(batches.solve, roundoff=coarsest(roundoff)) if digits is None else None
    X = over_stack(lambda A, B: _solve(A, B, roundoff, digits), batch, matrix, B, always=True)
    return X[..., 0] if sides.ndim == 1 else X


def inv(A: object, *, digits: Digits = None) -> Array:
    """The inverse of A, or of each matrix in a stack."""
    digits, roundoff = read_digits(digits), roundoff_of(A)
    matrix = read_square(A, "A", digits, STACKS)
    batch = partial(batches.inv, roundoff=coarsest(roundoff)) if digits is None else None
    one = np.eye(matrix.shape[-1])
    return over_stack(lambda A: _solve(A, one, roundoff, digits), batch, matrix, always=True)


def det(A: object, *, digits: Digits = None) -> Any:
    """The determinant of A, or an array of those of a stack."""
    digits, roundoff = read_digits(digits), roundoff_of(A)
    matrix, batch = read_square(A, "A", digits, STACKS), batches.det if digits is None else None
    return over_stack(lambda A: _det(A, roundoff, digits).reshape(()), batch, matrix)[()]


def cholesky(A: object, *, digits: Digits = None) -> Array:
    """The lower triangular L with a positive diagonal and L L^H = A, for a positive definite A."""
    digits, roundoff = read_digits(digits), roundoff_of(A)
    matrix = read_symmetric(A, "A", digits)
    n, pencil = len(matrix), Pencil.of(matrix, matrix) if digits is not None else None

    def triangle(field: Field) -> list[Any]:
        try:
            return [cholesky_triangle(matrix, field)]
        except NeedsPrecision:
            if pencil and not pencil.definite:
                raise NotPositiveDefinite from None
            raise

    try:
        if digits is None:
            return evaluate(lambda _: [factors.require_definite(matrix, coarsest(roundoff))], None)[
                0
            ]
        [entries] = evaluate(triangle, digits, extra_bits=5 * n.bit_length())
    except NotPositiveDefinite:
        where = " in float64" if digits is None else ""
        raise NotPositiveDefinite(f"A is not positive definite{where}") from None
    warn_if_nearly_singular(matrix, roundoff, n, "A")
    L = np.full((n, n), entries[0] * 0, object)
    L[np.tril_indices(n)] = entries
    return L


def lu(A: object, *, digits: Digits = None) -> tuple[Array, Array, Array]:
    """A permutation P (m, m), a unit lower triangular L (m, k) and an upper triangular U (k, n)
    with A = P L U, for k = min(m, n). Pivoting is partial, and a singular A has zero pivots."""
    digits = read_digits(digits)
    matrix = read_entries(A, digits)
    if digits is None:
        import scipy.linalg

        P, L, U = evaluate(lambda _: scipy.linalg.lu(matrix, check_finite=False), None)
    else:
        P, L, U = evaluate(Elimination(matrix).factors, digits, extra_bits=min(matrix.shape))
    return P, L, U


def require_invertible(A: Array, roundoff: Roundoff, digits: Digits, wanted: str) -> None:
    n = len(A)
    rank = rank_of(A, roundoff) if digits is None else exact.rank(A)
    if rank < n:
        if digits is None:
            cause = f"is singular to within rounding, with rank {rank} of {n}, so float64 finds"
        else:
            cause = f"is singular, with rank {rank} of {n}, so there is"
        raise RankDeficient(f"A {cause} no {wanted}")


def _solve(A: Array, B: Array, roundoff: Roundoff, digits: Digits) -> Array:
    if digits is None:
        require_finite(A, "A")
    elif isinstance(digits, int) and (X := _well_conditioned_solve(A, B, digits)) is not None:
        if coarsest(roundoff) > EPSILON:
            warn_if_nearly_singular(A, roundoff, len(A), "A")
        return X
    require_invertible(
        A, roundoff, digits, "inverse and no unique solution; lstsq gives the shortest"
    )
    if digits is not None:
        return solve_one(A, B, roundoff, digits)
    if len(A) <= SMALL:
        return solve_one(A, B, roundoff, ROUNDED)
    return evaluate(lambda field: [_balanced_solve(A, B, field)], None)[0]


class _DoesNotApply(Exception):
    pass


def _well_conditioned_solve(A: Array, B: Array, digits: int) -> Array | None:
    def enclose() -> list[Long]:
        if not (suits(len(A)) and (X := refined_solution(Long.around(A), Long.around(B)))):
            raise _DoesNotApply
        return [X]

    with suppress(_DoesNotApply):
        return certify(enclose, digits)[0] if B.any() else None
    return None


def _balanced_solve(A: Array, B: Array, field: Field) -> Array:
    """Pivots are chosen by size, so the rows must first be in like units."""
    rows, columns = balancing_exponents(A)
    X = field.solve(ldexp(A, -rows[:, None] - columns), ldexp(B, -rows[:, None]))
    return ldexp(X, -columns[:, None])


def _det(A: Array, roundoff: Roundoff, digits: Digits) -> Array:
    if digits is None:
        return _float_det(A)
    singular = exact.rank(A) < len(A)
    if not singular:
        warn_if_nearly_singular(A, roundoff, len(A), "A")
    return _proved_det(A, digits, singular)


def _proved_det(A: Array, digits: Digits, singular: bool) -> Array:
    def compute(field: Field) -> list[Array]:
        if singular:
            return [field.lift(A[0, :1]) * 0]
        if field is RATIONAL:
            return [exact_determinant(A)]
        value = (
            refined_determinant(Long.around(A)) if len(A) > _FEW_ROWS and suits(len(A)) else None
        )
        return [np.array([BALL.to_flint(BALL.lift(A)).det() if value is None else value])]

    return evaluate(compute, digits)[0]


def _float_det(A: Array) -> Array:
    from scipy.linalg import get_lapack_funcs

    rows, columns = balancing_exponents(A)
    packed, swaps, _ = get_lapack_funcs("getrf", [A])(ldexp(A, -rows[:, None] - columns))
    pivots = packed.diagonal()
    if len(A) <= SMALL and np.abs(pivots).min() < 1e-6:
        singular = exact.rank(A) < len(A)
        value = _proved_det(A, ROUNDED, singular)
    else:  # the exponents are kept apart, since a partial product may be out of range
        singular, exponent = not pivots.all(), int(rows.sum() + columns.sum())
        product = -1.0 if np.count_nonzero(swaps != np.arange(len(A))) % 2 else 1.0
        for pivot in pivots.tolist():
            shift = math.frexp(abs(product := product * pivot))[1]
            product, exponent = product * 2.0**-shift, exponent + shift
        [value] = evaluate(lambda _: [ldexp(np.array([product]), exponent)], None)
    if not singular and abs(value[0]) < np.finfo(float).smallest_normal:
        raise OutOfRange("the determinant underflows float64; rescale the input or pass digits=")
    return value
