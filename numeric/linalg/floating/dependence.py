"""Which columns of a float64 matrix depend on which, whatever their units."""

from functools import cached_property

import numpy as np

from numeric.arithmetic import Array
from numeric.linalg.floating.triangle import (
    Triangle,
    column_squares,
    lapack,
    sensitivity,
    solve_upper,
)

EPSILON = 2.0**-52
# Columns within this many bits of each other cannot hide in one another's rounding errors.
_LIKE_SIZED_BITS = 6
# An earlier column is preferred as a pivot until it is this much smaller than the best.
_PIVOT_THRESHOLD = 0.06


class Dependence:
    """The rank of a triangle's columns after each is divided by its norm before centring.

    `below` are more rows, in the triangle's units.
    """

    def __init__(self, triangle: Triangle, below: Array | None = None) -> None:
        m, n = triangle.A.shape
        self._exponents = triangle.exponents[:n]
        self.norms = np.where(triangle.norms[:n] > 0, triangle.norms[:n], 1.0)
        R = triangle.R if below is None else np.vstack([triangle.R, below])
        self.equilibrated = R / self.norms
        # Rounding errors in the data and in R grow with the size, but as a random walk does.
        self._noise = EPSILON * max(min(m, n), 2 * np.sqrt(max(m, n)))
        self._plainly_full = (
            m >= n and sensitivity(triangle.R, self.norms) * self._noise * np.sqrt(n) < 1
        )

    @cached_property
    def _svd(self) -> tuple[Array, Array]:
        return np.linalg.svd(self.equilibrated, full_matrices=False)[1:]

    @cached_property
    def _tolerance(self) -> float:
        return float(self._noise * max(self._svd[0][0], 1.0))

    @cached_property
    def rank(self) -> int:
        if self._plainly_full:
            return len(self.norms)
        return int((self._svd[0] > self._tolerance).sum())

    def echelon(self, *, leftmost: bool = False) -> tuple[list[int], Array]:
        """Independent columns, and G with A = A[:, those] G in the caller's units.

        By default the largest columns are chosen, so that G is well conditioned in those units.
        """
        n, r = len(self.norms), self.rank
        if r in (0, n):
            return list(range(r)), np.eye(r, n)
        values, Vt = self._svd
        rows = values[:r, None] * Vt[:r] * self.equilibrated.any(axis=0)
        sizes = np.log2(self.norms) + self._exponents
        if leftmost or np.ptp(sizes[rows.any(axis=0)]) > _LIKE_SIZED_BITS:
            # Dropping less than this from every column cannot lower the rank.
            negligible = self._tolerance, values[r - 1] / (2 * np.sqrt(n))
            pivots, R = _pivoted_rows(rows, None if leftmost else sizes, *negligible)
        else:
            R, order, *_ = lapack().dgeqp3(rows)
            pivots, R = (order[:r] - 1).tolist(), np.triu(R)[:, np.argsort(order)]
        G = solve_upper(R[:, pivots], R) * self.norms / self.norms[pivots, None]
        G = np.ldexp(G, self._exponents - self._exponents[pivots, None])
        G[:, pivots] = np.eye(r)
        return sorted(pivots), G[np.argsort(pivots)]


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
