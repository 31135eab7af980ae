"""What refinement needs of the residual r = B - A X - intercepts: A^T r, its sum and |r|^2."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from numeric.arithmetic import Array
from numeric.linalg.floating.triangle import block_of, column_squares, row_blocks


class Rows(NamedTuple):
    """A and B, measured from `origin`, and the norms of A's columns from there."""

    A: Array
    B: Array
    origin: Array
    norms: Array

    def blocks(self, width: int) -> Iterator[tuple[Array, Array]]:
        n, moved = self.A.shape[1], self.origin.any()
        for rows in row_blocks(len(self.A), width):
            left, right = block_of(self.A, rows), self.B[rows]
            yield (left - self.origin[:n], right - self.origin[n:]) if moved else (left, right)


def plain_products(rows: Rows, X: Array, intercepts: Array) -> tuple[Array, ...]:
    """The three in float64."""
    gradient, (total, squares) = np.zeros_like(X), np.zeros((2, X.shape[1]))
    for left, right in rows.blocks(sum(X.shape)):
        r = left @ X
        np.subtract(right, r, out=r)
        if intercepts.any():
            r -= intercepts
        gradient += left.T @ r
        total += np.ones(len(r)) @ r
        squares += column_squares(r)
    return gradient, total, squares


def precise_products(rows: Rows, X: Array, intercepts: Array) -> tuple[Array, ...]:
    """The first two carry some 20 bits more than float64 until their last rounding.

    Each factor is split into a head, on a grid so coarse that BLAS multiplies heads exactly, and a
    small tail.
    """
    n, k = X.shape
    grid = _grid(rows.norms[:, None])
    # Everything is transposed, so that NumPy's loops run along the many rows.
    X_head = _head(X, _grid(grid.T @ np.abs(X)) / grid * 4).T
    X_parts = np.concatenate([X_head, X.T - X_head])
    high, low, squares = np.zeros((k, n + 1)), np.zeros((k, n + 1)), np.zeros(k)
    for left, right in rows.blocks(n + 8 * k):
        block = left.T
        head = _head(block, grid)
        tail = block - head
        fitted = X_parts @ head
        r, error = _two_sum(np.ascontiguousarray(right.T), -fitted[:k])
        if intercepts.any():
            r, more = _two_sum(r, -intercepts[:, None])
            error += more
        r, error = _two_sum(r, error - (fitted[k:] + X.T @ tail))
        block_squares = column_squares(r.T)
        r_head = _head(r, _grid(np.sqrt(block_squares[:, None])) * 4)
        r_parts = np.concatenate([r_head, r - r_head + error])
        products = np.concatenate([r_parts @ head.T, r_parts.sum(axis=1, keepdims=True)], axis=1)
        products[k:, :n] += r @ tail.T
        high, error = _two_sum(high, products[:k])
        low += error + products[k:]
        squares += block_squares
    total = (high + low).T
    return total[:n], total[n], squares


def _grid(bound: Array) -> Array:
    """A power of two above `bound`."""
    return np.asarray(np.ldexp(1.0, np.frexp(bound)[1]))


def _head(values: Array, bound: Array) -> Array:
    """Values of at most `bound`, a power of two, rounded to multiples of `bound / 2**26`."""
    large = bound * (1.5 * 2**26)
    head = values + large
    head -= large
    return np.asarray(head)


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """Knuth's rounded sum and its exact error."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)
