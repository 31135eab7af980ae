"""Approximate the eigenpairs of a symmetric integer matrix. Nothing here is trusted.

LAPACK's answer is refined by Ogita and Aishima's Newton step, which doubles the digits of the
eigenvectors that stand apart. A cluster is refined as a subspace; then its own small problem,
shifted and magnified, goes back to LAPACK.
"""

import numpy as np
from flint import fmpz

from numeric.arithmetic import Array, from_flint
from numeric.arithmetic.arrays import boxed
from numeric.arithmetic.fixed_point import bit_lengths, from_floats, product, to_flint, to_floats

_FLOAT_BITS = 54
# A Newton step needs the gap between eigenvalues to exceed their residuals by this many bits.
_SEPARATION_BITS = 12


def approximate_eigenpairs(A: Array, bits: int) -> tuple[Array, Array]:
    """Rising eigenvalues of an A under 2**bits, and unit eigenvectors times 2**bits."""
    search = _Search(A, bits)
    for _ in range(16 + bits // 24):
        if search.step():
            break
    return search.values, search.X


def runs(breaks: Array) -> list[slice]:
    """The slices of a sequence, given whether it breaks between each item and the next."""
    edges = [0, *(np.flatnonzero(breaks) + 1).tolist(), len(breaks) + 1]
    return list(map(slice, edges, edges[1:]))


class _Search:
    """All numbers have `point` fractional bits, and a size is the bit length of such a number."""

    def __init__(self, A: Array, bits: int) -> None:
        self._whole, self._bits = A, bits
        self._noise = len(A).bit_length() + 3  # the size of a product's rounding errors
        self.point = _FLOAT_BITS
        values, self.X = _lapack_eigenpairs(A)
        self.values = values >> (bits - self.point)

    def step(self) -> bool:
        """Improve the eigenpairs, and say whether they are now as good as the bits allow."""
        if more := min(self.point, self._bits - self.point):
            self.point += more
            self.values, self.X = self.values << more, self.X << more
            dropped = self._bits - self.point
            self._A = to_flint(self._whole >> dropped if dropped else self._whole)
        size = self._newton()
        order = np.argsort(self.values, kind="stable")
        self.values, self.X = self.values[order], self.X[:, order]
        return size <= self._noise and self.point == self._bits

    def _residual(self, X: Array, values: Array) -> Array:
        return np.asarray((from_flint(self._A * to_flint(X)) - X * values) >> self.point)

    def _newton(self) -> int:
        """Take the step, and return the size of the error that it should leave."""
        point, vectors = self.point, to_flint(self.X)
        residual = to_flint(self._residual(self.X, self.values))
        F = from_flint(vectors.transpose() * residual)  # with 2 * point fractional bits
        lengths = (fmpz(1) << point) - ((self.X * self.X).sum(axis=0) >> point)
        errors = np.maximum(bit_lengths(F).max(axis=0) - point, self._noise)
        clusters = self._clusters(errors + _SEPARATION_BITS)

        gaps = self.values - self.values[:, None]
        for cluster in clusters:
            gaps[cluster, cluster] = fmpz(1)
        np.fill_diagonal(gaps, fmpz(1))
        E, skew = F // gaps, int(bit_lengths(lengths).max())
        for cluster in clusters:  # within a cluster, only restore orthonormality
            overlaps = product(self.X[:, cluster].T, self.X[:, cluster]) >> point
            np.fill_diagonal(overlaps, fmpz(0))
            E[cluster, cluster] = -overlaps >> 1
            skew = max(skew, int(bit_lengths(overlaps).max()))
        np.fill_diagonal(E, lengths >> 1)
        self.X = self.X + (from_flint(vectors * to_flint(E)) >> point)
        self.values = self.values + (F.diagonal() >> point)

        size = max(int(bit_lengths(E).max() + errors.max()), 2 * skew) - point
        rotated = [self._split(cluster, max(size, self._noise) + 4) for cluster in clusters]
        return point if any(rotated) else size

    def _clusters(self, reach: Array) -> list[slice]:
        """Runs of two or more values whose intervals, of radius `2**reach`, overlap."""
        radii = boxed((fmpz(1) << bits for bits in reach.tolist()), reach.shape)
        highest = np.maximum.accumulate(self.values + radii)
        lowest = np.minimum.accumulate((self.values - radii)[::-1])[::-1]
        return [run for run in runs(highest[:-1] < lowest[1:]) if run.stop - run.start > 1]

    def _split(self, cluster: slice, uncertain: int) -> bool:
        """Rotate a cluster's vectors towards its eigenvectors, if those can be told apart yet."""
        Y, centre = self.X[:, cluster], self.values[(cluster.start + cluster.stop) // 2]
        small = product(Y.T, self._residual(Y, centre)) >> self.point
        if bit_lengths(small).max() <= uncertain:
            return False
        shifts, rotation = _lapack_eigenpairs(small)
        self.values[cluster] = centre + shifts
        self.X[:, cluster] = product(Y, rotation) >> _FLOAT_BITS
        return True


def _lapack_eigenpairs(integers: Array) -> tuple[Array, Array]:
    """Eigenvalues in the matrix's units, and eigenvectors with `_FLOAT_BITS` fractional bits."""
    dropped = max(int(bit_lengths(integers).max()) - 60, 0)
    values, vectors = np.linalg.eigh(to_floats(integers >> dropped))
    return from_floats(values) << dropped, from_floats(np.ldexp(vectors, _FLOAT_BITS))
