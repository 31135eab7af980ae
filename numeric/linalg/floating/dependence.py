"""Which columns of a float64 matrix depend on which, whatever their units."""

from functools import cached_property

import numpy as np

from numeric.arithmetic import Array
from numeric.arithmetic.roundoff import EPSILON
from numeric.linalg.floating.triangle import (
    Triangle,
    column_squares,
    lapack,
    sensitivity,
    solve_upper,
)

# The error in data that took a few operations in float64 to compute.
_COMPUTED = 8 * EPSILON
# Columns within this many bits of each other cannot hide in one another's rounding errors.
_LIKE_SIZED_BITS = 6
# An earlier column is preferred as a pivot until it is this much smaller than the best.
_PIVOT_THRESHOLD = 0.06


class Dependence:
    """The rank of a triangle's columns after each is divided by `norms`, the scale of its errors.

    Those are the larger of two. The factorisation errs in proportion to the centred column, and
    more with more rows. The data were rounded before centring, by no more for many rows than few.

    `below` are more rows, in the triangle's units. With `columns`, only those are looked at.
    """

    def __init__(
        self, triangle: Triangle, below: Array | None = None, columns: list[int] | None = None
    ) -> None:
        m, n = triangle.A.shape
        # Rounding errors in R grow with the size, but as a random walk does.
        self.noise = EPSILON * max(min(m, n), 2 * m**0.5, 2 * n**0.5)
        self._column_noise = 2 * EPSILON * max(min(m, n), 2 * m**0.5)
        R = triangle.R if below is None else np.vstack([triangle.R, below])
        rounded = triangle.roundoff * (3 + (n / m) ** 0.5)
        rounding = triangle.norms[:n] * np.maximum(rounded, min(self.noise, _COMPUTED)) / self.noise
        norms = np.maximum(np.sqrt(column_squares(R)), rounding)
        norms[norms == 0] = 1
        chosen = slice(n) if columns is None else columns
        self._exponents, self.norms = triangle.exponents[chosen], norms[chosen]
        self.equilibrated = R[:, chosen] / self.norms
        self._plainly_full = m >= n and sensitivity(triangle.R, norms) * self.noise * n**0.5 < 1

    @cached_property
    def _svd(self) -> tuple[Array, Array]:
        """The singular values and left vectors. A wide matrix shares them with a small triangle."""
        rows = self.equilibrated
        if rows.shape[1] > 2 * len(rows):
            rows = np.triu(lapack().dgeqrt(min(len(rows), 16), rows.T)[0][: len(rows)]).T
        U, values, _ = np.linalg.svd(rows, full_matrices=False)
        return values, U

    @cached_property
    def rank(self) -> int:
        if self._plainly_full:
            return len(self.norms)
        values = self._svd[0]
        return int((values > self.noise * values.max(initial=1.0)).sum())

    def clearance(self, rank: int | None = None) -> float:
        """How many times the last singular value of that rank exceeds what is taken for zero."""
        values, rank = self._svd[0], self.rank if rank is None else rank
        if not 0 < rank <= len(values):
            return 0.0
        return float(values[rank - 1] / (self.noise * values.max(initial=1.0)))

    def echelon(self, *, leftmost: bool = False) -> tuple[list[int], Array]:
        """Independent columns, and G with A = A[:, those] G in the caller's units.

        By default the largest columns are chosen, so that G is well conditioned in those units.
        """
        basis, G = self.scaled_echelon(leftmost=leftmost)
        if self._exponents.any():
            with np.errstate(over="ignore"):
                G = np.ldexp(G, self._exponents - self._exponents[basis, None])
        return basis, G

    def scaled_echelon(self, *, leftmost: bool = False) -> tuple[list[int], Array]:
        """The same in the triangle's units, where no entry of G underflows."""
        n, r = len(self.norms), self.rank
        if r in (0, n):
            return list(range(r)), np.eye(r, n)
        values, U = self._svd
        rows = U[:, :r].T @ self.equilibrated
        sizes = np.log2(self.norms) + self._exponents
        if leftmost or np.ptp(sizes[rows.any(axis=0)]) > _LIKE_SIZED_BITS:
            # Dropping less than this from every column cannot lower the rank.
            negligible = self._column_noise, values[r - 1] / (2 * np.sqrt(n))
            pivots, R = _pivoted_rows(rows, None if leftmost else sizes, *negligible)
            pivots, G = sorted(pivots), solve_upper(R[:, pivots], R)[np.argsort(pivots)]
        else:
            pivots, G = _eliminated(rows)
        G *= self.norms
        G /= self.norms[pivots, None]
        G[:, pivots] = np.eye(r)
        return pivots, G


def _eliminated(rows: Array) -> tuple[list[int], Array]:
    """Rising pivot columns and G, by elimination with partial pivoting on orthogonal rows."""
    r, n = rows.shape
    factors, swaps, _ = lapack().dgetrf(rows.T, overwrite_a=True)
    order = np.arange(n)
    for k, other in enumerate(swaps.tolist()):
        order[k], order[other] = order[other], order[k]
    L = np.tril(factors[:r], -1) + np.eye(r)
    factors[:r] = L
    G = solve_upper(L.T, np.eye(r))[np.argsort(order[:r])] @ factors.T
    moved = np.flatnonzero(order != np.arange(n))
    G[:, order[moved]] = G[:, moved]
    return sorted(order[:r].tolist()), G


def _pivoted_rows(
    rows: Array, sizes: Array | None, noise: float, most_dropped: float
) -> tuple[list[int], Array]:
    """Pivot columns and R, by Gram-Schmidt on the columns of a matrix of full row rank.

    The pivot is the largest column left once scaled by `2**sizes`; without `sizes`, the leftmost
    that is not much smaller than the best. What is left of a column is dropped as soon as it is
    only `noise`: otherwise the rounding in a huge column would pass for a multiple of a tiny one.
    """
    rest, R, weights = rows.copy(), np.zeros_like(rows), np.zeros_like(rows)
    pivots: list[int] = []
    for k in range(len(rows)):
        lengths = np.sqrt(column_squares(rest))
        inherited = noise * (1 + np.sqrt(column_squares(weights[:k])))
        spent = lengths <= np.minimum(inherited, most_dropped)
        rest[:, spent] = lengths[spent] = 0
        if sizes is None:
            pivot = int((lengths >= _PIVOT_THRESHOLD * lengths.max()).argmax())
        else:
            with np.errstate(divide="ignore"):
                pivot = int((np.log2(lengths) + sizes).argmax())
        direction = rest[:, pivot] / lengths[pivot]
        R[k] = direction @ rest
        rest -= np.outer(direction, R[k])
        rest[:, pivot] = 0
        # Row i of `weights` is how much of pivot i has been taken from each column.
        weights[k] = R[k] / lengths[pivot]
        weights[:k] -= np.outer(weights[:k, pivot], weights[k])
        pivots.append(pivot)
    return pivots, R
