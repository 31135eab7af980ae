"""Orthogonal bases and projections, the same in every arithmetic."""

import numpy as np

from numeric.arithmetic import FLOAT, Array, Field, NeedsPrecision
from numeric.errors import NotPositiveDefinite

# Entries this close count as tied, so that rounding does not choose between 1 and -1.
_TIED = np.array([1 - 2.0**-20])


def orthogonalise(gram: Array, field: Field) -> tuple[Array, Array]:
    """Gram-Schmidt from inner products: a unit upper triangular W and d, W^T gram W = diag(d).

    It takes no square roots, so it is exact in rationals. Halving puts the work into products.
    """
    n = len(gram)
    if n <= 1:
        if n and not gram[0, 0] > 0:
            raise NotPositiveDefinite() if gram[0, 0] <= 0 else NeedsPrecision()
        return field.eye(n), gram.diagonal().copy()
    half = n // 2
    first, first_squares = orthogonalise(gram[:half, :half], field)
    overlaps = field.dot(first.T, gram[:half, half:])
    weights = overlaps / first_squares[:, None]
    remainder = gram[half:, half:] - field.dot(overlaps.T, weights)
    second, second_squares = orthogonalise(remainder, field)
    W = field.zeros(n, n)
    W[:half, :half], W[half:, half:] = first, second
    W[:half, half:] = -field.dot(first, weights, second)
    return W, np.concatenate([first_squares, second_squares])


def complete(Q: Array, width: int, field: Field) -> Array:
    """The columns that extend an orthonormal Q to `width` columns; rational if Q is.

    They are columns of the block reflector that takes signed unit vectors to Q. The signs are
    chosen as in Householder's method, so that no pivot is smaller than 1.
    """
    m, r = Q.shape
    units = field.eye(m, width)
    if r in (0, width):
        return units[:, r:]
    corner, signs = field.midpoints(Q[:r]).astype(np.float64), np.ones(r)
    for k in range(r):
        signs[k] = 1 if corner[k, k] < -1e-9 else -1
        multipliers = corner[k + 1 :, k] / (corner[k, k] - signs[k])
        corner[k + 1 :] -= np.outer(multipliers, corner[k])
    signs = field.lift(signs)
    weights = field.solve(units[:r, :r] - Q[:r].T * signs, Q[r:width].T)
    return np.asarray(units[:, r:] - field.dot(Q - units[:, :r] * signs, weights))


def shortest(G: Array, Z: Array, field: Field) -> Array:
    """The minimum-norm X with G X = Z, for the G of an echelon form (the identity, if square)."""
    if len(G) == G.shape[1]:
        return Z
    gram = field.dot(G, G.T)
    X = field.dot(G.T, field.solve(gram, Z))
    if field is FLOAT:  # wins back what forming G G^T lost
        X += G.T @ field.solve(gram, Z - G @ X)
    return X


def leading_entries(V: Array, field: Field) -> Array:
    """The largest entry of each column; of those that agree to six digits, the first."""
    sizes = np.abs(field.midpoints(V))
    rows = (sizes >= sizes.max(axis=0) * field.lift(_TIED)).argmax(axis=0)
    return np.asarray(V[rows, np.arange(V.shape[1])])


def leading_signs(V: Array, field: Field) -> Array:
    """The factors, 1 or -1, that make each column's leading entry positive."""
    return field.lift(np.where(field.midpoints(leading_entries(V, field)) < 0, -1, 1))
