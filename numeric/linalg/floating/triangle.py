"""The triangular factor of a data matrix, taken in blocks of rows so that it is never copied."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from numeric.arithmetic import Array
from numeric.arithmetic.arrays import ldexp
from numeric.arithmetic.inputs import require_finite
from numeric.arithmetic.roundoff import EPSILON, Roundoff, coarsest

# Up to here, refining a Cholesky solve gains six digits a step and beats Householder's method.
REFINABLE = 1e5
_BLOCK_ENTRIES = 2**17
_NARROW = 16
_SAFE_SQUARE = 2.0**400
# Correcting a Gram matrix for its means loses this factor at most; else the rows are shifted first.
_MAX_CANCELLATION = 4
_SAMPLE_ROWS = 1024
_FEW_GROUPS = 4


@cache
def lapack() -> Any:
    """SciPy's LAPACK, imported late because it is slow to load."""
    from scipy.linalg import lapack

    return lapack


def row_blocks(m: int, n: int) -> Iterator[slice]:
    """Runs of rows that stay in cache, yet are tall enough for BLAS."""
    height = max(_BLOCK_ENTRIES // n, 256)
    return (slice(start, start + height) for start in range(0, m, height))


def block_of(A: Array, rows: slice) -> Array:
    """Those rows. A narrow block is laid out by columns, since NumPy is slow on short rows."""
    return np.asfortranarray(A[rows]) if A.shape[1] < _NARROW else A[rows]


def scale_columns(A: Array) -> tuple[Array, Array]:
    """A with each column's largest entry brought into [1/2, 1), and the powers of 2 taken out."""
    sizes = np.maximum(np.abs(A.real), np.abs(A.imag)) if A.dtype.kind == "c" else A
    exponents = np.frexp(np.maximum(sizes.max(axis=0), -sizes.min(axis=0)))[1]
    return ldexp(A, -exponents), exponents


def column_squares(A: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->j", A, A))


class Triangle:
    """R and C = Q^T B, for Q R = A less the mean of each row's group.

    R comes from a Cholesky factorisation, which is several times faster, when `sensitivity` is at
    most `tolerated`; by default, when that costs next to no accuracy. Otherwise it is
    Householder's. A wide matrix is its own R, and may share its memory.

    Columns of extreme size are divided by `2**exponents` first, and every attribute is in those
    units. The last columns of `exponents`, `norms`, `shifts` and `offsets` are B's.
    """

    R: Array
    C: Array
    norms: Array  # of the columns before centring: the scale of their rounding errors
    shifts: Array  # a group's mean is its shift plus its offset, which keeps more digits
    offsets: Array
    spreads: Array  # the squared norms of the columns after centring
    sensitivity: float = np.inf  # about the condition number of R with unit columns
    squared: bool = False  # whether R came from the Gram matrix

    def __init__(
        self,
        A: Array,
        B: Array | None = None,
        *,
        groups: Array | None = None,
        tolerated: float | None = None,
        roundoff: Roundoff = EPSILON,
        name: str = "A",
    ) -> None:
        m, n = A.shape
        self.A, self.B, self.groups = A, A[:, :0] if B is None else B, groups
        self.roundoff = roundoff
        self.counts = np.array([m]) if groups is None else np.bincount(groups)
        self.exponents = np.zeros(n + self.B.shape[1], np.int32)
        with np.errstate(all="ignore"):
            products = self._accumulate()
            if not self._in_range():
                require_finite(A, name)
                (self.A, left), (self.B, right) = scale_columns(A), scale_columns(self.B)
                self.exponents = np.concatenate([left, right])
                products = self._accumulate()
            if products is None:
                blocks = zip(*self._centred_blocks(), strict=True)
                self.R, self.C = (np.vstack(part) if part[1:] else part[0] for part in blocks)
            elif not self._cholesky(*products, tolerated or mild_sensitivity(n)):
                self._householder()

    def _in_range(self) -> bool:
        squares = self.norms**2
        if not squares.max() < _SAFE_SQUARE:
            return False
        n = self.A.shape[1]
        tiny = np.flatnonzero(squares < 1 / _SAFE_SQUARE)
        return not any((self.A[:, j] if j < n else self.B[:, j - n]).any() for j in tiny)

    def _accumulate(self) -> tuple[Array, Array] | None:
        """Find the means and norms; for a tall A, return the centred A^T A and A^T B."""
        self.shifts = self._guess_shifts()
        products, squares = self._pass()
        if self.groups is not None and (squares > _MAX_CANCELLATION * self.spreads).any():
            self.shifts = self.shifts + self.offsets
            products, _ = self._pass()
        between = self.counts @ (self.shifts + self.offsets) ** 2
        self.norms = np.sqrt(np.abs(self.spreads) + between)
        return products

    def _guess_shifts(self) -> Array:
        """Group means of a sample of rows, or zeros if they are too small to matter."""
        zeros = np.zeros((len(self.counts), len(self.exponents)))
        if self.groups is None:
            return zeros
        some = slice(None, None, 1 + len(self.A) // _SAMPLE_ROWS)
        sample, groups = np.hstack([self.A[some], self.B[some]]), self.groups[some]
        counts = np.bincount(groups, minlength=len(zeros))
        means = (self._indicator(groups) @ sample) / np.maximum(counts, 1)[:, None]
        if (2 * counts @ means**2 <= column_squares(sample)).all():
            return zeros
        means[counts == 0] = sample.mean(axis=0)
        return np.asarray(means)

    def _pass(self) -> tuple[tuple[Array, Array] | None, Array]:
        (m, n), k = self.A.shape, self.B.shape[1]
        tall = m >= n
        gram, moment = np.zeros((n, n) if tall else 0), np.zeros((n, k))
        squares, sums = np.zeros(n + k), np.zeros_like(self.shifts)
        for rows, left, right in self._shifted_blocks(self.shifts):
            if tall:
                gram += left.T @ left
            else:
                squares[:n] += column_squares(left)
            if k:
                moment += left.T @ right
                squares[n:] += column_squares(right)
            if self.groups is not None:
                indicator = self._indicator(self.groups[rows])
                sums[:, :n] += indicator @ left
                if k:
                    sums[:, n:] += indicator @ right
        if tall:
            squares[:n] = gram.diagonal()
        self.offsets = sums / self.counts[:, None]
        self.spreads = squares - (sums * self.offsets).sum(axis=0)
        if not tall:
            return None, squares
        if self.groups is not None:
            gram -= sums[:, :n].T @ self.offsets[:, :n]
            moment -= sums[:, :n].T @ self.offsets[:, n:]
        return (gram, moment), squares

    def _indicator(self, groups: Array) -> Any:
        """The matrix that adds up rows by group."""
        k, m = len(self.counts), len(groups)
        if k <= _FEW_GROUPS:
            return (groups == np.arange(k)[:, None]).astype(np.float64)
        from scipy.sparse import csc_array

        return csc_array((np.ones(m), groups, np.arange(m + 1)), shape=(k, m))

    def _shifted_blocks(self, shifts: Array) -> Iterator[tuple[slice, Array, Array]]:
        n = self.A.shape[1]
        shifted = shifts.any()
        parts = np.ascontiguousarray(shifts[:, :n]), np.ascontiguousarray(shifts[:, n:])
        for rows in row_blocks(len(self.A), n + 8):
            left, right = block_of(self.A, rows), self.B[rows]
            if shifted:
                left, right = self._less(left, parts[0], rows), self._less(right, parts[1], rows)
            yield rows, left, right

    def _less(self, block: Array, by_group: Array, rows: slice) -> Array:
        if self.groups is None or len(by_group) == 1:
            return np.asarray(block - by_group)
        by_row = by_group.take(self.groups[rows], axis=0)
        return np.asarray(np.subtract(block, by_row, out=by_row))

    def _centred_blocks(self) -> Iterator[tuple[Array, Array]]:
        n = self.A.shape[1]
        for rows, left, right in self._shifted_blocks(self.shifts):
            if self.groups is not None:
                left = self._less(left, self.offsets[:, :n], rows)
                right = self._less(right, self.offsets[:, n:], rows)
            yield left, right

    def _cholesky(self, gram: Array, moment: Array, tolerated: float) -> bool:
        if not (found := cholesky(gram, tolerated)):
            return False
        (self.R, self.sensitivity), self.squared = found, True
        self.C = solve_upper(self.R, moment, transposed=True)
        return True

    def _householder(self) -> None:
        n, k = self.A.shape[1], self.B.shape[1]
        R, C = np.zeros((n, n), order="F"), np.zeros((n, k), order="F")
        for left, right in self._centred_blocks():
            R, reflectors, T, _ = lapack().dtpqrt(0, min(n, 16), R, left)
            if k:
                C = lapack().dtpmqrt(0, reflectors, T, C, right, trans="T")[0]
        self.R, self.C = R, C
        self.sensitivity = sensitivity(R, np.sqrt(column_squares(R)))


def cholesky(gram: Array, tolerated: float) -> tuple[Array, float] | None:
    """R with R^T R = gram and its `sensitivity`, unless that is more than `tolerated`."""
    R, failed = lapack().dpotrf(gram)
    if failed or not (found := sensitivity(R, np.sqrt(gram.diagonal()))) <= tolerated:
        return None
    return R, found


def gram_factor(A: Array) -> Array | None:
    """R with R^T R = A^T A, if the columns are plainly independent and of no extreme size."""
    if len(A) < A.shape[1]:
        return None
    with np.errstate(all="ignore"):
        gram = A.T @ A
    squares = gram.diagonal().tolist()
    if not all(1 / _SAFE_SQUARE < square < _SAFE_SQUARE for square in squares):
        return None
    found = cholesky(gram, REFINABLE)
    return found[0] if found else None


def is_plainly_independent(A: Array, roundoff: Roundoff) -> bool:
    """A quick test that most real matrices of full column rank pass."""
    return coarsest(roundoff) == EPSILON and A.dtype.kind != "c" and gram_factor(A) is not None


def mild_sensitivity(n: int) -> float:
    """The most for n columns at which squaring it costs next to no accuracy."""
    return float((1000 + 10 * n) ** 0.5)


def sensitivity(R: Array, norms: Array) -> float:
    """An upper estimate of 1 / (least singular value) for a triangle's columns over `norms`."""
    with np.errstate(all="ignore"):
        inverse, singular = lapack().dtrtri(R / norms)
        size = float(np.linalg.norm(inverse))
    return np.inf if singular or np.isnan(size) else size


def solve_upper(R: Array, B: Array, *, transposed: bool = False) -> Array:
    """X with R X = B, or R^T X = B, for an upper triangle with no zero on its diagonal."""
    return np.asarray(lapack().dtrtrs(R, B, trans=int(transposed))[0]) if B.size else B
