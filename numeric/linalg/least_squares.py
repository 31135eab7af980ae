"""Minimum-norm least squares and the pseudoinverse."""

from collections.abc import Callable

import numpy as np

from numeric.arithmetic import FLOAT, RATIONAL, Array, Digits, Field, certify, evaluate, exact
from numeric.arithmetic.inputs import read_array, read_digits
from numeric.arithmetic.refinement import Refinement
from numeric.arithmetic.slices import slice_gram, slice_matrix
from numeric.errors import InvalidInput, RankDeficient
from numeric.linalg.floating.fit import least_squares
from numeric.linalg.floating.triangle import scale_columns
from numeric.linalg.matrices import FloatMatrix, Matrix, read_matrix, squaring_cost
from numeric.linalg.near_singularity import warn_if_nearly_singular
from numeric.linalg.orthogonal import shortest
from numeric.linalg.rigorous.gram import Gram, normal_equations, spectral_solve
from numeric.linalg.rigorous.small import is_small, solve_small

# A method gives the coefficients of the basis columns, from (matrix, basis, B, field).
_Method = Callable[[Matrix, list[int], Array, Field], Array]
_FEW_SIDES = 32


def lstsq(A: object, b: object, method: str | None = None, *, digits: Digits = None) -> Array:
    """The shortest x that minimises |A x - b|. b is (m,) or (m, k), and x is (n,) or (n, k).

    `method` names a decomposition to go through: "full-rank", "qu", "qr", "svd" or "normal". In
    float64 it has its textbook accuracy; "qr" and "normal" refuse dependent columns. The default
    takes the fastest route that keeps the promise of `digits`.
    """
    digits = read_digits(digits)
    if method is not None and not (isinstance(method, str) and method in _METHODS):
        raise InvalidInput(f"method must be None or one of {list(_METHODS)}, not {method!r}")
    matrix = read_array(A, "A", exact=digits is not None, ndim=2, check_finite=method is not None)
    sides = read_array(b, "b", exact=digits is not None, ndim=(1, 2))
    require_same_rows(matrix, sides, "A", "b")
    B = sides.reshape(len(sides), -1)
    if method is not None:
        X = _by_method(read_matrix(matrix, digits), B, method, digits)
    elif is_small(matrix, B, digits):
        [X] = evaluate(lambda field: [solve_small(matrix, B, field)], digits)
    elif digits is None:
        [X] = evaluate(lambda _: [least_squares(matrix, B)], None)
    else:
        X = _rigorous(matrix, B, digits)
    return X if sides.ndim == 2 else X[:, 0]


def pinv(A: object, *, digits: Digits = None) -> Array:
    """The Moore-Penrose pseudoinverse of A, with the rank that `rank` gives."""
    digits = read_digits(digits)
    matrix = read_matrix(A, digits)
    return evaluate(lambda field: [matrix.pinv(field)], digits)[0]


def require_same_rows(left: Array, right: Array, left_name: str, right_name: str) -> None:
    if len(left) != len(right):
        raise InvalidInput(f"{left_name} has {len(left)} rows but {right_name} has {len(right)}")


def _rigorous(A: Array, B: Array, digits: Digits) -> Array:
    m, n = A.shape
    sliced = None
    if m >= n and object not in (A.dtype, B.dtype) and B.shape[1] <= max(n, _FEW_SIDES):
        sliced = slice_gram(A, B) if m > n else slice_matrix(np.hstack([A, B]))
    if sliced and isinstance(digits, int) and (refinement := Refinement(sliced, n)).converges:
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
    warn_if_nearly_singular(A, rank, "A")
    extra_bits = squaring_cost(A) if isinstance(digits, int) else 0
    return evaluate(lambda field: [solve(field)], digits, extra_bits=extra_bits)[0]


def _by_method(matrix: Matrix, B: Array, method: str, digits: Digits) -> Array:
    basis, echelon = matrix.echelon()
    n = matrix.entries.shape[1]
    if method in ("qr", "normal") and len(basis) < n:
        dependent = min(set(range(n)) - set(basis))
        raise RankDeficient(
            f"method={method!r} needs independent columns, but A has {n} columns and rank "
            f"{len(basis)}: column {dependent} depends on the others. Drop it, or leave `method` "
            "out for the minimum-norm solution"
        )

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
