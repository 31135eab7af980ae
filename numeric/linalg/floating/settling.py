"""A second opinion on matrices whose float64 factors cannot be trusted.

Factors are accurate column by column, and their errors grow with the number of rows. That misjudges
two kinds of data: rows in very unlike units, where the large ones drown the rest, and a column so
far from zero that it looks constant. Such a matrix is *settled*: replaced by exact
entries within rounding of it that have its true rank. The exact methods then give the answer.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from numeric.arithmetic import RATIONAL, Array, exact
from numeric.arithmetic.complexes import is_complex, real_form
from numeric.arithmetic.roundoff import EPSILON, Roundoff, coarsest, paired
from numeric.linalg.floating.dependence import Dependence
from numeric.linalg.floating.triangle import REFINABLE, Triangle, row_blocks, solve_upper

# Rows are to blame if their sizes span this, and evening them out gains this in condition.
_UNLIKE_ROWS = 2.0**20
_GAIN = 1e4
# From here on they cost digits even in a well-conditioned problem, so it is settled if that is
# quick: with this many entries for a solution, and this few for whole factors.
_VERY_UNLIKE_ROWS = 2.0**30
_MANY, _FEW = 10**6, 10**4
_SAMPLE_ROWS = 32
_SWEEPS = 8
# From this condition on, refinement mends few digits of a solution; the exact route is worth its
# time unless the columns are many.
_UNREFINABLE = 1e12
_FEW_COLUMNS = 100


@dataclass(frozen=True)
class Settled:
    """`rank` is that of A, after centring by `groups` if there are any."""

    A: Array
    rank: int
    balanced: "_Balanced | None" = None
    groups: Array | None = None

    @cached_property
    def entries(self) -> Array:
        m, n = self.A.shape
        if self.balanced is None or self.rank == min(n, m - self.balanced.leading):
            return self.A
        entries = self.balanced.imposed_on(self.A)
        if self.groups is not None and self.groups.any():  # a relation may hold across the groups
            overall = _best_balanced(self.A, np.zeros_like(self.groups), self.balanced.roundoff)
            entries = overall.imposed_on(entries)
        return entries


def settle(A: Array, triangle: Triangle, dependence: Dependence | None = None) -> Settled | None:
    """None if the triangle of A can be trusted, as it nearly always can."""
    if triangle.sensitivity <= REFINABLE and not _has_faint_effects(triangle):
        return None
    if (spread := _row_spread(triangle)) > _UNLIKE_ROWS:
        dependence = dependence or Dependence(triangle)
        cheap = min(A.shape) <= _FEW_COLUMNS and A.size <= (_MANY if triangle.B.size else _FEW)
        if settled := _by_balancing(A, triangle, dependence, cheap and spread > _VERY_UNLIKE_ROWS):
            return settled
    if triangle.groups is None and _is_just_independent(triangle, dependence):
        return Settled(A, A.shape[1])
    return None


def rank_of(A: Array, roundoff: Roundoff, groups: Array | None = None) -> int:
    """The rank of real or complex floats, after both opinions."""
    if is_complex(A):
        return (rank_of(real_form(A), paired(roundoff)) + 1) // 2
    triangle = Triangle(A, groups=groups, roundoff=roundoff)
    dependence = Dependence(triangle)
    return (settle(A, triangle, dependence) or dependence).rank


def balancing_exponents(A: Array) -> tuple[Array, Array]:
    """Powers of two to take out of the rows and the columns, so that the entries are alike.

    The columns' are Curtis and Reid's least-squares fit to the exponents, which unlike a column's
    norm is not at the mercy of one huge row.
    """
    present = A != 0
    logs = np.frexp(np.abs(A))[1].astype(np.float64)
    row_counts, column_counts = (np.maximum(present.sum(axis=axis), 1) for axis in (1, 0))
    row_sums, column_sums, weights = logs.sum(axis=1), logs.sum(axis=0), present.astype(np.float64)
    columns = np.zeros(A.shape[1])
    for _ in range(_SWEEPS):
        rows = (row_sums - weights @ columns) / row_counts
        columns = (column_sums - rows @ weights) / column_counts
    columns = np.rint(columns).astype(np.int32)
    return _row_exponents(A, columns), columns


def _row_exponents(A: Array, columns: Array) -> Array:
    logs = np.frexp(np.abs(A))[1] - columns
    return np.asarray(logs.max(axis=1, where=A != 0, initial=logs.min()))


def _has_faint_effects(triangle: Triangle) -> bool:
    """Whether some column explains so little of B that the rounding of huge rows could swamp it."""
    if not triangle.B.size:
        return False
    columns, sides = np.split(np.sqrt(np.abs(triangle.spreads)), [triangle.A.shape[1]])
    effects = np.abs(solve_upper(triangle.R, triangle.C)) * columns[:, None]
    faint = max(1 / _VERY_UNLIKE_ROWS, 16 * EPSILON * triangle.sensitivity**2)
    return bool((effects < faint * sides).any())


def _row_spread(triangle: Triangle) -> float:
    """The largest row over the least.

    In the triangle's units, or in those typical of each column. Nothing large is allocated.
    """
    A = triangle.A
    if triangle.exponents.any():  # scaling the columns may have flushed whole rows to zero
        return np.inf
    sample = A[:: 1 + len(A) // _SAMPLE_ROWS]
    typical = np.frexp(sample)[1].sum(axis=0) / np.maximum(np.count_nonzero(sample, axis=0), 1)
    weights = np.stack([np.ones(A.shape[1]), np.exp2(-typical.clip(-500, 500))])
    sizes = np.hstack([weights @ np.abs(A[rows]).T for rows in row_blocks(*A.shape)])
    if triangle.groups is not None:  # the intercept is a column too
        sizes[1] += 1
    least = sizes.min(axis=1, where=sizes > 0, initial=np.inf)
    with np.errstate(over="ignore"):
        return float((sizes.max(axis=1) / least).max())


class _Balanced:
    """The groups' indicators and A side by side, with rows of like size."""

    def __init__(self, design: Array, rows: Array, columns: Array, roundoff: Array) -> None:
        self.design, self.rows, self.columns, self.roundoff = design, rows, columns, roundoff
        self.leading = design.shape[1] - len(roundoff)
        self.scaled = np.ldexp(design, -rows[:, None] - columns)
        self._spacings = np.concatenate([np.full(self.leading, EPSILON), roundoff])
        self.dependence = Dependence(Triangle(self.scaled, roundoff=self._spacings))

    def clearance(self, rank: int) -> float:
        return self.dependence.clearance(self.leading + rank)

    def is_drowned(self, below: float) -> bool:
        """Whether the large rows depend on one another only to within rounding.

        Their rounding errors then outweigh the rows that are smaller by the factor `below`, which
        may well be such errors themselves.
        """
        large = self.rows >= self.rows[self.scaled.any(axis=1)].max() + np.log2(below)
        rounded = Dependence(Triangle(self.scaled[large], roundoff=self._spacings)).rank
        block = self.design[large]
        if rounded == min(block.shape):
            return False
        return rounded < exact.rank(exact.gram(block if len(block) > block.shape[1] else block.T))

    def imposed_on(self, entries: Array) -> Array:
        """The entries, with each dependent column made exactly what the others imply."""
        basis, G = self.dependence.echelon(leftmost=True)
        if len(basis) == G.shape[1]:
            return entries
        units = RATIONAL.lift(np.full(1, 2)) ** self.columns.astype(object)
        design = np.hstack([RATIONAL.lift(self.design[:, : self.leading]), RATIONAL.lift(entries)])
        weights = RATIONAL.lift(G) * units / units[basis, None]
        return RATIONAL.dot(design[:, basis], weights[:, self.leading :])


def _best_balanced(A: Array, groups: Array | None, roundoff: Array) -> _Balanced:
    design = A if groups is None else np.hstack([np.eye(groups.max() + 1)[groups], A])
    plain = np.zeros(design.shape[1], np.int32)
    scalings = (_row_exponents(design, plain), plain), balancing_exponents(design)
    candidates = [_Balanced(design, rows, columns, roundoff) for rows, columns in scalings]
    return max(candidates, key=lambda c: (c.dependence.rank, c.dependence.clearance()))


def _by_balancing(
    A: Array, triangle: Triangle, dependence: Dependence, regardless: bool
) -> Settled | None:
    """`regardless` of any gain in condition, so long as both find the rank full."""
    balanced = _best_balanced(A, triangle.groups, np.broadcast_to(triangle.roundoff, A.shape[1:]))
    rank = balanced.dependence.rank - balanced.leading
    if rank < max(dependence.rank, 1):
        return None
    if regardless and rank == dependence.rank == min(A.shape[1], len(A) - balanced.leading):
        return Settled(A, rank, balanced, triangle.groups)
    # Narrow floats leave less room for a gain.
    needed = _GAIN ** (np.log2(coarsest(triangle.roundoff)) / np.log2(EPSILON))
    if balanced.clearance(rank) < needed * max(dependence.clearance(rank), 1):
        return None
    if rank > dependence.rank and balanced.is_drowned(coarsest(triangle.roundoff) * needed):
        return None
    return Settled(A, rank, balanced, triangle.groups)


def _is_just_independent(triangle: Triangle, dependence: Dependence | None) -> bool:
    """Whether the columns are independent, but too nearly dependent for float64 to serve."""
    A, (m, n) = triangle.A, triangle.A.shape
    if m < n:
        return False
    if (dependence or Dependence(triangle)).rank == n:
        return triangle.B.size > 0 and triangle.sensitivity > _UNREFINABLE and n <= _FEW_COLUMNS
    # Beside a constant column, a distant one is judged as a model judges it: after centring.
    sample = A[:: 1 + m // _SAMPLE_ROWS]
    level = np.flatnonzero(np.ptp(sample, axis=0) * _UNLIKE_ROWS < np.abs(sample[0]))
    if len(level) < 2 or all(np.ptp(A[:, j]) for j in level):
        return False
    centred = Triangle(A, groups=np.zeros(m, np.int8), roundoff=triangle.roundoff)
    return bool(Dependence(centred).rank == n - 1)
