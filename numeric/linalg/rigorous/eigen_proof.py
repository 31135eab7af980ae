"""Prove how close approximate eigenpairs of a symmetric matrix are.

Let Z = A X - X diag(values), and let the singular values of X lie between 1/2 and 2. Norms are
Frobenius norms.

- By Kahan's theorem the eigenvalues, in order, are within 2 |Z| / (1/2) of the rising `values`.
- By Davis and Kahan's, the part of a cluster's columns Y outside the invariant subspace of its
  eigenvalues is at most leak = |Z| / gap.
- The part inside is within |Y^T Y - I| + leak^2 of its polar factor, which is an exactly
  orthonormal basis of that subspace.
"""

import numpy as np
from flint import arb, ctx, fmpz

from numeric.arithmetic import BALL, Array, NeedsPrecision
from numeric.arithmetic.fixed_point import bit_lengths, from_balls, product, to_balls, to_floats
from numeric.linalg.rigorous.eigen_search import approximate_eigenpairs, runs


def enclose_eigenpairs(A: Array) -> tuple[Array, Array, list[slice]]:
    """Balls around the rising eigenvalues, balls around vectors, and the clusters of both.

    The balls of A hold the symmetric matrix in question. A cluster's vectors enclose an
    orthonormal basis of the invariant subspace of its eigenvalues; for a cluster of one, its
    eigenvector.
    """
    n, bits = len(A), ctx.prec
    integers, exponent = from_balls(A, bits)
    values, X = approximate_eigenpairs(integers, bits)
    if not (_nearly_orthonormal(X, bits) and (values[1:] >= values[:-1]).all()):
        raise NeedsPrecision
    unit = arb((1, exponent))
    # |A - integers * unit| is at most this, and |X| at most 2 in the spectral norm.
    uncertainty = n * (unit + max(map(arb.rad, A.flat)))
    residual = _norm(product(integers, X) - X * values, exponent - bits) + 2 * uncertainty
    radius = (4 * residual).upper()
    gaps = (values[1:] - values[:-1]) * unit - radius
    clusters = runs(gaps > 2 * radius)  # so that even the rounded balls of two clusters are apart
    radii = BALL.zeros(n)
    for cluster in clusters:
        Y = X[:, cluster]
        overlaps = product(Y.T, Y) if Y.shape[1] > 1 else Y.T @ Y
        overlaps[np.diag_indices(len(overlaps))] -= fmpz(1) << 2 * bits
        sides = [gaps[i] for i in (cluster.start - 1, cluster.stop - 1) if 0 <= i < len(gaps)]
        leak = max(((residual / gap).upper() for gap in sides), default=arb(0))
        error = leak + _norm(overlaps, -2 * bits) + leak * leak
        if not error < 1:
            raise NeedsPrecision
        radii[cluster] = arb(0, error.upper())
    return values * unit + arb(0, radius), to_balls(X, -bits) + radii, clusters


def _nearly_orthonormal(X: Array, point: int) -> bool:
    """Whether |X^T X - I| < 3/4. The margin is far more than float64 can lose on the way."""
    if bit_lengths(X).max() > point + 1:
        return False
    floats = to_floats(X >> (point - 50), 50)
    return bool(np.linalg.norm(floats.T @ floats - np.eye(len(X))) < 0.25)


def _norm(integers: Array, exponent: int) -> arb:
    """An upper bound for the norm of a square matrix."""
    return len(integers) * arb((1, int(bit_lengths(integers).max()) + exponent))
