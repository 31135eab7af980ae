"""The default float64 least squares: a triangular solve, refined with extra-precise residuals."""

from dataclasses import dataclass

import numpy as np

from numeric.arithmetic import FLOAT, Array
from numeric.linalg.floating.dependence import EPSILON, Dependence
from numeric.linalg.floating.triangle import (
    Triangle,
    block_of,
    column_squares,
    row_blocks,
    sensitivity,
    solve_upper,
)
from numeric.linalg.orthogonal import shortest

# Up to here, refining a Cholesky solve gains six digits a step and beats Householder's method.
_REFINABLE = 1e5
_MAX_STEPS = 8
_MAX_CONTRACTION = 0.05


@dataclass(frozen=True)
class Fit:
    """A least-squares fit on the columns `basis`, in the units of the triangle it came from."""

    basis: list[int]
    G: Array
    R: Array  # of the basis columns
    coefficients: Array  # of the basis columns
    intercepts: Array
    residual_squares: Array


def least_squares(A: Array, B: Array) -> Array:
    """The minimum-norm solution."""
    if len(A) < A.shape[1] and (X := _solve_wide(A, B)) is not None:
        return X
    triangle = Triangle(A, B, tolerated=_REFINABLE)
    return solution(triangle, fit(triangle, intercept=False))


def solution(triangle: Triangle, found: Fit) -> Array:
    """The shortest coefficients for all the columns, in the caller's units."""
    exponents = triangle.exponents[triangle.A.shape[1] :] - triangle.exponents[found.basis, None]
    return shortest(found.G, np.ldexp(found.coefficients, exponents), FLOAT)


def fit(triangle: Triangle, *, intercept: bool) -> Fit:
    """Solve on a basis of the columns, then refine for as long as that gains digits."""
    (m, n), k = triangle.A.shape, triangle.B.shape[1]
    basis, G = Dependence(triangle).echelon()
    R, C, condition = triangle.R, triangle.C, triangle.sensitivity
    if len(basis) < n:
        Q, R = np.linalg.qr(R[:, basis])
        C, condition = Q.T @ C, sensitivity(R, np.sqrt(column_squares(R))) if basis else 1.0
    contraction = EPSILON * condition ** (2 if triangle.squared else 1)
    means = (triangle.shifts + triangle.offsets)[0]
    centre, weights = means[basis], triangle.norms[basis, None]

    X = np.zeros((n, k))
    X[basis] = solve_upper(R, C)
    intercepts = means[n:] - centre @ X[basis]
    previous = np.full(k, np.inf)
    for _ in range(_MAX_STEPS):
        gradient, total, squares = _residual_products(triangle, X, intercepts)
        total = total if intercept else np.zeros(k)
        step = solve_upper(R, gradient[basis] - np.outer(centre, total), transposed=True)
        if contraction > _MAX_CONTRACTION:
            break
        squares = np.maximum(squares - column_squares(step) - total**2 / m, 0)
        step = solve_upper(R, step)
        size = np.sqrt(column_squares(step * weights))
        gaining = size < previous / 2
        X[basis] += step * gaining
        intercepts = intercepts + (total / m - centre @ step) * gaining
        smallest = np.abs(X[basis] * weights).min(axis=0, initial=np.inf)
        previous = np.where(gaining & (contraction * size > EPSILON * smallest), size, 0.0)
        if not previous.any():
            break
    return Fit(basis, G, R, X[basis], intercepts, squares)


def _residual_products(triangle: Triangle, X: Array, intercepts: Array) -> tuple[Array, ...]:
    """A^T r, the sum of r and its squared norm, for r = B - A X - intercepts.

    The first two carry some 20 bits more than float64 until their last rounding. Each factor is
    split into a head, on a grid so coarse that BLAS multiplies heads exactly, and a small tail.
    """
    A, B = triangle.A, triangle.B
    n, k = X.shape
    grid = _grid(triangle.norms[:n, None])
    # Everything is transposed, so that NumPy's loops run along the many rows.
    X_head = _head(X, _grid(grid.T @ np.abs(X)) / grid * 4).T
    X_parts = np.concatenate([X_head, X.T - X_head])
    high, low, squares = np.zeros((k, n + 1)), np.zeros((k, n + 1)), np.zeros(k)
    for rows in row_blocks(len(A), n + 8 * k):
        block = block_of(A, rows).T
        head = _head(block, grid)
        tail = block - head
        fitted = X_parts @ head
        r, error = _two_sum(np.ascontiguousarray(B[rows].T), -fitted[:k])
        if intercepts.any():
            r, more = _two_sum(r, -intercepts[:, None])
            error += more
        r, error = _two_sum(r, error - (fitted[k:] + X.T @ tail))
        block_squares = column_squares(r.T)
        r_head = _head(r, _grid(np.sqrt(block_squares[:, None])) * 4)
        r_parts = np.concatenate([r_head, r - r_head + error])
        products = np.concatenate([r_parts @ head.T, r_parts.sum(axis=1, keepdims=True)], axis=1)
        products[k:, :n] += r @ tail.T
        high, error = _two_sum(high, products[:k])
        low += error + products[k:]
        squares += block_squares
    total = (high + low).T
    return total[:n], total[n], squares


def _grid(bound: Array) -> Array:
    """A power of two above `bound`."""
    return np.asarray(np.ldexp(1.0, np.frexp(bound)[1]))


def _head(values: Array, bound: Array) -> Array:
    """Values of at most `bound`, a power of two, rounded to multiples of `bound / 2**26`."""
    large = bound * (1.5 * 2**26)
    head = values + large
    head -= large
    return np.asarray(head)


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """Knuth's rounded sum and its exact error."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _solve_wide(A: Array, B: Array) -> Array | None:
    """A^T (A A^T)^-1 B with refinement, if the rows are plainly independent in any units."""
    with np.errstate(all="ignore"):
        gram, columns = A @ A.T, np.sqrt(column_squares(A))
        rows = np.sqrt(gram.diagonal())
        spread = rows.max() / rows.min() * columns.max() / columns.min(where=columns > 0, initial=1)
        if not (spread < 1e4 and 1e-50 < rows.min() < 1e50 and 1e-50 < np.abs(B).max() < 1e50):
            return None
        try:
            R = np.linalg.cholesky(gram, upper=True)
        except np.linalg.LinAlgError:
            return None
    if not sensitivity(R, rows) < _REFINABLE:
        return None
    X = np.zeros((A.shape[1], B.shape[1]))
    for _ in range(3):
        X += A.T @ solve_upper(R, solve_upper(R, B - A @ X, transposed=True))
    return X
