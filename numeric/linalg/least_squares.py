"""Minimum-norm least squares and the pseudoinverse."""

from collections.abc import Callable
from functools import partial

import numpy as np

from numeric.arithmetic import (
    FLOAT,
    RATIONAL,
    ROUNDED,
    Array,
    Digits,
    Field,
    certify,
    evaluate,
    exact,
)
from numeric.arithmetic.complexes import is_complex, real_columns, real_form
from numeric.arithmetic.inputs import STACKS, read_array, read_digits, require_finite
from numeric.arithmetic.outputs import join_real_columns
from numeric.arithmetic.refinement import Refinement
from numeric.arithmetic.roundoff import EPSILON, Roundoff, coarsest, paired, roundoff_of
from numeric.arithmetic.slices import slice_gram, slice_matrix
from numeric.errors import InvalidInput, RankDeficient
from numeric.linalg.floating import batches
from numeric.linalg.floating.dependence import Dependence
from numeric.linalg.floating.fit import fit, solution, solve_wide
from numeric.linalg.floating.quick import quick_solution
from numeric.linalg.floating.settling import settle
from numeric.linalg.floating.triangle import REFINABLE, Triangle, scale_columns
from numeric.linalg.matrices import FloatMatrix, Matrix, matrix_of, read_entries, squaring_cost
from numeric.linalg.near_singularity import warn_if_nearly_singular
from numeric.linalg.orthogonal import shortest
from numeric.linalg.rigorous.gram import Gram, normal_equations, spectral_solve
from numeric.linalg.rigorous.small import is_small, solve_small
from numeric.linalg.stacks import over_stack

# A method gives the coefficients of the basis columns, from (matrix, basis, B, field).
_Method = Callable[[Matrix, list[int], Array, Field], Array]
_FEW_SIDES = 32
_NEED_INDEPENDENCE = ("qr", "normal")


def lstsq(A: object, b: object, method: str | None = None, *, digits: Digits = None) -> Array:
    """The shortest x that minimises |A x - b|. b is (m,) or (m, k), and x is (n,) or (n, k).

    `method` names a decomposition to go through: "full-rank", "qu", "qr", "svd" or "normal". In
    float64 it has its textbook accuracy; "qr" and "normal" refuse dependent columns. The default
    takes the fastest route that keeps the promise of `digits`. A and b may be stacks of matrices.
    """
    digits = read_digits(digits)
    if method is not None and not (isinstance(method, str) and method in _METHODS):
        raise InvalidInput(f"method must be None or one of {list(_METHODS)}, not {method!r}")
    matrix, sides, roundoff = read_system(A, b, digits)
    B = sides[:, None] if sides.ndim == 1 else sides
    batch = partial(batches.least_squares, roundoff=coarsest(roundoff))
    X = over_stack(
        lambda A, B: solve_one(A, B, roundoff, digits, method),
        batch if digits is None and method is None else None,
        matrix,
        B,
    )
    return X[..., 0] if sides.ndim == 1 else X


def pinv(A: object, *, digits: Digits = None) -> Array:
    """The Moore-Penrose pseudoinverse of A, with the rank that `rank` gives."""
    digits = read_digits(digits)
    entries, roundoff = read_entries(A, digits), roundoff_of(A)
    if is_complex(entries):
        _warn_as_given(entries, roundoff, digits)
        form = matrix_of(real_form(entries), paired(roundoff), digits, warn=False)
        return join_real_columns(_pinv(form, digits)[:, ::2])
    return _pinv(matrix_of(entries, roundoff, digits), digits)


def _pinv(matrix: Matrix, digits: Digits) -> Array:
    matrix, digits = matrix.trusted(digits)
    return evaluate(lambda field: [matrix.pinv(field)], digits)[0]


def read_system(A: object, b: object, digits: Digits) -> tuple[Array, Array, Roundoff]:
    """A float64 matrix may still hold a NaN, which saves a pass over it. A stack may not."""
    is_exact = digits is not None
    matrix = read_array(
        A, "A", exact=is_exact, ndim=STACKS, check_finite=False, complex_allowed=True
    )
    sides = read_array(b, "b", exact=is_exact, ndim=(1, *STACKS), complex_allowed=True)
    if matrix.ndim > 2 and not is_exact:
        require_finite(matrix, "A")
    if (rows := matrix.shape[-2]) != (others := sides.shape[-2:][0]):
        hint = ". A stack of vectors needs a last axis: b[..., None]" * (
            matrix.ndim > 2 and sides.shape == matrix.shape[:-1]
        )
        raise InvalidInput(f"A has {rows} rows but b has {others}{hint}")
    return matrix, sides, roundoff_of(A)


def solve_one(
    A: Array, B: Array, roundoff: Roundoff, digits: Digits, method: str | None = None
) -> Array:
    """The minimum-norm solution for two matrices from `read_system`."""
    if not is_complex(A, B):
        return _solve_real(A, B, roundoff, digits, method, warn=True)
    if digits is None:
        require_finite(A, "A")
    if method in _NEED_INDEPENDENCE:
        _require_independent(matrix_of(A, roundoff, digits, warn=False).trusted(digits)[0], method)
    _warn_as_given(A, roundoff, digits)
    X = _solve_real(real_form(A), real_columns(B), paired(roundoff), digits, method, warn=False)
    return join_real_columns(X)


def _warn_as_given(A: Array, roundoff: Roundoff, digits: Digits) -> None:
    """The real form would warn of twice the rank."""
    matrix_of(A, roundoff, digits)


def _solve_real(
    A: Array, B: Array, roundoff: Roundoff, digits: Digits, method: str | None, *, warn: bool
) -> Array:
    if method is not None:
        if digits is None:
            require_finite(A, "A")
        matrix = matrix_of(A, roundoff, digits, warn=warn)
        second, rounded = matrix.trusted(digits)
        if second.rank != matrix.rank:  # otherwise the method is left its textbook accuracy
            matrix, digits = second, rounded
        return _by_method(matrix, digits, B, method)
    # The short cuts show that the columns are independent, but only to float64's rounding.
    if coarsest(roundoff) == EPSILON:
        if is_small(A, B, digits):
            return evaluate(lambda field: [solve_small(A, B, field)], digits)[0]
        if digits is None and (X := quick_solution(A, B)) is not None:
            return X
    if digits is None:
        return evaluate(lambda _: [_in_floats(A, B, roundoff)], None)[0]
    return _rigorous(A, B, digits, roundoff if warn else None)


def _in_floats(A: Array, B: Array, roundoff: Roundoff) -> Array:
    wide = len(A) < A.shape[1] and coarsest(roundoff) == EPSILON
    if wide and (X := solve_wide(A, B)) is not None:
        return X
    triangle = Triangle(A, B, tolerated=REFINABLE, roundoff=roundoff)
    dependence = Dependence(triangle)
    if settled := settle(A, triangle, dependence):
        return _rigorous(settled.entries, B, ROUNDED, None)
    return solution(triangle, fit(triangle, dependence))


def require_same_rows(left: Array, right: Array, left_name: str, right_name: str) -> None:
    if len(left) != len(right):
        raise InvalidInput(f"{left_name} has {len(left)} rows but {right_name} has {len(right)}")


def _rigorous(A: Array, B: Array, digits: Digits, roundoff: Roundoff | None) -> Array:
    """With a `roundoff`, it warns if that could have raised the rank."""
    m, n = A.shape
    sliced = None
    if m >= n and object not in (A.dtype, B.dtype) and B.shape[1] <= max(n, _FEW_SIDES):
        sliced = slice_gram(A, B) if m > n else slice_matrix(np.hstack([A, B]))
    if sliced and isinstance(digits, int) and (refinement := Refinement(sliced, n)).converges:
        if roundoff is not None and coarsest(roundoff) > EPSILON:
            warn_if_nearly_singular(A, roundoff, n, "A")
        return certify(lambda: [refinement.enclose()], digits)[0]

    solve: Callable[[Field], Array]
    if m == n and exact.rank(RATIONAL.lift(A)) == n:
        rank, solve = n, lambda f: f.solve(f.lift(A), f.lift(B))
    elif m < n:
        gram = Gram(exact.gram(A.T))
        rank, solve = gram.rank, lambda f: f.dot(f.lift(A.T), gram.pseudo_solve(f.lift(B), f))
    else:
        if sliced and m > n:
            products = exact.rationals(sliced)[:n]
            gram, moment = Gram(products[:, :n]), products[:, n:]
        else:
            gram, moment = normal_equations(A, B)
        rank, solve = gram.rank, lambda f: gram.pseudo_solve(f.lift(moment), f)
    if roundoff is not None:
        warn_if_nearly_singular(A, roundoff, rank, "A")
    extra_bits = squaring_cost(A) if isinstance(digits, int) else 0
    return evaluate(lambda field: [solve(field)], digits, extra_bits=extra_bits)[0]


def _require_independent(matrix: Matrix, method: str | None) -> None:
    n = matrix.entries.shape[1]
    if matrix.rank < n:
        basis = matrix.echelon()[0]
        dependent = min(set(range(n)) - set(basis))
        raise RankDeficient(
            f"method={method!r} needs independent columns, but A has {n} columns and rank "
            f"{len(basis)}: column {dependent} depends on the others. Drop it, or leave `method` "
            "out for the minimum-norm solution"
        )


def _by_method(matrix: Matrix, digits: Digits, B: Array, method: str) -> Array:
    if method in _NEED_INDEPENDENCE:
        _require_independent(matrix, method)
    basis, echelon = matrix.echelon()

    def solve(field: Field) -> list[Array]:
        G = field.lift(echelon)
        if field is not FLOAT:
            return [shortest(G, _METHODS[method](matrix, basis, field.lift(B), field), field)]
        # Powers of two round nothing, and keep the columns' units out of the decomposition.
        (scaled, left), (sides, right) = scale_columns(matrix.entries), scale_columns(B)
        Z = _METHODS[method](FloatMatrix(scaled), basis, sides, field)
        return [shortest(G, np.ldexp(Z, right - left[basis, None]), field)]

    return evaluate(solve, digits)[0]


def _through_full_rank(matrix: Matrix, basis: list[int], B: Array, field: Field) -> Array:
    """x = G^T (G G^T)^-1 (F^T F)^-1 F^T b. With G = I these are the normal equations."""
    F = field.lift(matrix.entries[:, basis])
    return field.solve(field.dot(F.T, F), field.dot(F.T, B))


def _through_qu(matrix: Matrix, basis: list[int], B: Array, field: Field) -> Array:
    """x = U^+ Q^T b, with U = R G. With G = I this is the QR method."""
    Q, R = matrix.basis_qr(basis, field, unit=False)
    return field.solve(R, field.dot(Q.T, B))


def _through_svd(matrix: Matrix, basis: list[int], B: Array, field: Field) -> Array:
    """x = V diag(1 / s) U^T b, over the nonzero singular values."""
    if field is RATIONAL:
        gram, moment = normal_equations(matrix.entries, B)
        return field.dot(matrix.echelon()[1], spectral_solve(gram.matrix, moment))
    (U, s, Vt), r = matrix.svd(field), len(basis)
    return field.solve(Vt[:r, basis], field.dot(U[:, :r].T, B) / s[:r, None])


_METHODS: dict[str, _Method] = {
    "full-rank": _through_full_rank,
    "qu": _through_qu,
    "qr": _through_qu,
    "svd": _through_svd,
    "normal": _through_full_rank,
}
