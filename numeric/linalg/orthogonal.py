"""Orthogonal bases and projections, the same in every arithmetic."""

from contextlib import suppress

import numpy as np

from numeric.arithmetic import FLOAT, Array, Field, NeedsPrecision
from numeric.arithmetic.complexes import adjoint, conjugate, is_complex, real_part, squared_sizes
from numeric.errors import NotPositiveDefinite

# Entries this close count as tied, so that rounding does not choose between 1 and -1.
_TIED = np.array([1 - 2.0**-20])


def orthogonalise(gram: Array, field: Field) -> tuple[Array, Array]:
    """Gram-Schmidt from inner products: a unit upper triangular W and d, W^H gram W = diag(d).

    It takes no square roots, so it is exact in rationals. Halving puts the work into products.
    """
    n = len(gram)
    if n <= 1:
        squares = real_part(gram.diagonal()).copy()
        if n and not squares[0] > 0:
            raise NotPositiveDefinite() if squares[0] <= 0 else NeedsPrecision()
        return field.eye(n), squares
    half = n // 2
    first, first_squares = orthogonalise(gram[:half, :half], field)
    overlaps = field.dot(adjoint(first), gram[:half, half:])
    weights = overlaps / first_squares[:, None]
    remainder = gram[half:, half:] - field.dot(adjoint(overlaps), weights)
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
    corner, signs = FLOAT.lift(field.midpoints(Q[:r])), np.ones(r)
    for k in range(r):
        signs[k] = 1 if corner[k, k].real < -1e-9 else -1
        multipliers = corner[k + 1 :, k] / (corner[k, k] - signs[k])
        corner[k + 1 :] -= np.outer(multipliers, corner[k])
    signs = field.lift(signs)
    weights = field.solve(units[:r, :r] - adjoint(Q[:r]) * signs, adjoint(Q[r:width]))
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


def leading_rows(V: Array, field: Field) -> Array:
    """Where each column's largest entry is; of those that agree to six digits, the first."""
    if field is not FLOAT:  # floats are enough to choose, once the columns are in their range
        with suppress(OverflowError), np.errstate(all="ignore"):
            floats = FLOAT.lift(V)
            largest = np.abs(floats).max(axis=0)
            if ((largest > 1e-250) & (largest < 1e250)).all():
                return leading_rows(floats, FLOAT)
        sizes, tied = field.midpoints(squared_sizes(V)), field.lift(_TIED**2)
    else:
        sizes, tied = np.abs(V), _TIED
    return np.asarray((sizes >= sizes.max(axis=0) * tied).argmax(axis=0))


def leading_entries(V: Array, field: Field) -> Array:
    return np.asarray(V[leading_rows(V, field), np.arange(V.shape[1])])


def with_positive_leads(V: Array, field: Field) -> tuple[Array, Array]:
    """V times the factors of size 1 that make each column's leading entry positive, and those."""
    places = leading_rows(V, field), np.arange(V.shape[1])
    leads = V[places]
    if not is_complex(V):
        negative, V = field.midpoints(leads) < 0, V.copy()
        V[:, negative] = -V[:, negative]
        return V, field.lift(np.where(negative, -1, 1))
    sizes = np.abs(leads) if field is FLOAT else field.sqrt(squared_sizes(leads))
    factors = conjugate(leads) / sizes
    V = V * factors
    V[places] = sizes
    return V, factors
