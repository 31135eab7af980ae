"""Proved solutions and determinants, fast, for matrices that float64 can nearly invert."""

from typing import Any

import numpy as np
from flint import acb, arb, ctx

from numeric.arithmetic import Array
from numeric.arithmetic.long import WIDTH, Long, inverse_bound, working_limbs

_MOST_CONDITION = 2.0**32  # beyond it, a float64 step gains too little


def refined_solution(A: Long, B: Long) -> Long | None:
    """X with A X = B, which shows that A is invertible; or None if the method does not apply.

    Float64 corrections are added until the exact residual is negligible. The error is at most that
    times a bound on the inverse.
    """
    floats = A.floats(A.first)
    try:
        inverse = np.linalg.inv(floats)
    except np.linalg.LinAlgError:
        return None
    if not float(np.abs(inverse).max()) * float(np.abs(floats).max()) < _MOST_CONDITION:
        return None
    if (bound := inverse_bound(A, Long.near(inverse, -A.first))) is None:
        return None
    X, residual, last = None, B, B.first + working_limbs() - 1
    size = residual.largest()
    while X is None or (residual.first < last - 1 and size > residual.radius * 2**WIDTH):
        step = Long.near(inverse @ residual.floats(residual.first), residual.first - A.first)
        X = step if X is None else X + step
        residual = residual - A.dot(step, max(last + 2 - A.first - step.first, 1))
        size, previous = residual.largest(), size
        if not size * 256 < previous:
            break
    return X.widened(bound * size)


def refined_determinant(A: Long) -> Any:
    """A ball, or None if the method does not apply.

    Float64 inverses of the triangular factors have known determinants, and take A to I + E. Then
    log det(I + E) is the sum of -tr((-E)^k) / k, and |tr(E^k)| is at most n |E|^k.
    """
    from scipy.linalg import lu, solve_triangular

    n = A.shape[0]
    rows, L, U = lu(A.floats(A.first), p_indices=True, check_finite=False)
    if not np.abs(U.diagonal()).min() * _MOST_CONDITION > np.abs(U).max():
        return None
    one, order = np.eye(n), np.argsort(rows)
    inverses = solve_triangular(L, one, lower=True), solve_triangular(U, one)
    if not all(np.isfinite(inverse).all() for inverse in inverses):
        return None
    left, right = Long.near(np.tril(inverses[0])), Long.near(np.triu(inverses[1]), -A.first)
    power = excess = Long.near(one) - left.dot(A[order]).dot(right)
    if not (size := excess.norm()) * _MOST_CONDITION < 1:
        return None
    logarithm, k = -_diagonal(power).sum(), 1
    while (rest := 2 * n * size ** (k + 1)) > arb((1, -ctx.prec)):
        power, k = power.dot(excess, max(working_limbs() - power.first - excess.first, 1)), k + 1
        logarithm -= _diagonal(power).sum() / k
    error = arb(0, rest.upper())
    logarithm += acb(error, error) if type(logarithm) is acb else error
    sign = round(np.linalg.det(one[order]))
    return sign * logarithm.exp() / (_diagonal(left) * _diagonal(right)).prod()


def _diagonal(matrix: Long) -> Array:
    return matrix[np.diag_indices(matrix.shape[0])].balls()
