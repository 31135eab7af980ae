"""The default float64 least squares: a triangular solve, refined with extra-precise residuals."""

from dataclasses import dataclass

import numpy as np

from numeric.arithmetic import FLOAT, Array
from numeric.arithmetic.roundoff import EPSILON
from numeric.linalg.floating.dependence import Dependence
from numeric.linalg.floating.residuals import Rows, plain_products, precise_products
from numeric.linalg.floating.triangle import (
    Triangle,
    column_squares,
    gram_factor,
    mild_sensitivity,
    sensitivity,
    solve_upper,
)
from numeric.linalg.orthogonal import shortest

_MAX_STEPS = 8
_MAX_CONTRACTION = 0.05
# With more right sides, extra-precise residuals would cost far more than the factorisation.
_FEW_SIDES = 8
# A column whose mean is this many times its spread would cancel the residuals' extra bits.
_FAR = 2.0**16


@dataclass(frozen=True)
class Fit:
    """A least-squares fit on the columns `basis`, in the units of the triangle it came from."""

    basis: list[int]
    G: Array
    R: Array  # of the basis columns
    coefficients: Array  # of the basis columns
    intercepts: Array
    residual_squares: Array
    origin: Array  # of the columns of A and B, from which the intercepts and means are measured
    means: Array


def solution(triangle: Triangle, found: Fit) -> Array:
    """The shortest coefficients for all the columns, in the caller's units."""
    exponents = triangle.exponents[triangle.A.shape[1] :] - triangle.exponents[found.basis, None]
    return shortest(found.G, np.ldexp(found.coefficients, exponents), FLOAT)


def fit(triangle: Triangle, dependence: Dependence) -> Fit:
    """Solve on a basis of the columns, then refine for as long as that gains digits."""
    (m, n), k = triangle.A.shape, triangle.B.shape[1]
    basis, G = dependence.echelon()
    R, C, condition = triangle.R, triangle.C, triangle.sensitivity
    if len(basis) < n:
        Q, R = np.linalg.qr(R[:, basis])
        C, condition = Q.T @ C, sensitivity(R, np.sqrt(column_squares(R))) if basis else 1.0
    contraction = EPSILON * condition ** (2 if triangle.squared else 1)
    # So far from zero, every entry is within a factor of two of the shift, and subtracts exactly.
    far = triangle.spreads * (_FAR**2) < triangle.norms**2
    origin = np.where(far & (8 * m < _FAR**2), triangle.shifts[0], 0.0)
    means = (triangle.shifts - origin + triangle.offsets)[0]
    norms = np.sqrt(np.abs(triangle.spreads) + m * means**2) if origin.any() else triangle.norms
    centre, weights = means[basis], norms[basis, None]
    # Where little magnifies rounding errors, one plain step is as good as Householder's method.
    plain = k > _FEW_SIDES and (not basis or sensitivity(R, weights[:, 0]) <= mild_sensitivity(n))
    residual_products = plain_products if plain else precise_products

    rows = Rows(triangle.A, triangle.B, origin, norms[:n])
    X = np.zeros((n, k))
    X[basis] = solve_upper(R, C)
    intercepts = means[n:] - centre @ X[basis]
    previous = np.full(k, np.inf)
    for _ in range(_MAX_STEPS):
        gradient, total, squares = residual_products(rows, X, intercepts)
        total = np.zeros(k) if triangle.groups is None else total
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
        if plain or not previous.any():
            break
    return Fit(basis, G, R, X[basis], intercepts, squares, origin, means[:n])


def solve_wide(A: Array, B: Array) -> Array | None:
    """A^T (A A^T)^-1 B with refinement, if the rows are plainly independent in any units."""
    if (R := gram_factor(A.T)) is None or not 1e-50 < np.abs(B).max() < 1e50:
        return None
    rows, columns = column_squares(R), column_squares(A)
    if not rows.max() / rows.min() * columns.max() < 1e8 * columns[columns > 0].min():
        return None
    X = np.zeros((A.shape[1], B.shape[1]))
    for _ in range(3):
        X += A.T @ solve_upper(R, solve_upper(R, B - A @ X, transposed=True))
    return X
