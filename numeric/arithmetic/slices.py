"""Exact products of float64 matrices at the speed of BLAS.

A column is scaled by a power of two and cut into *limbs*: integers of 22 bits, most significant
first. Products of 2,048 pairs of limbs add up within 53 bits, so BLAS rounds nothing, in any order.
"""

from dataclasses import dataclass

import numpy as np

from numeric.arithmetic.arrays import Array

WIDTH = 22
BASE = 2**WIDTH
_ROWS_AT_ONCE = 2048
# Three limbs hold nearly every row of ordinary data; only the other rows pay for more.
_LIMB_COUNTS = (3, 4, 6, 9, 13)
_FEW_ENTRIES = 10_000
_CARRY_LIMBS = 3
_MAX_EXPONENT = 990


@dataclass(frozen=True)
class Sliced:
    """A matrix of integers, of which `limbs[:, i, j]` are the digits in base `BASE`.

    No limb is larger than `BASE` in size. Column j stands for its integers times
    `2**exponents[j]`; in a Gram matrix, so does row j.
    """

    limbs: Array
    exponents: Array


def join(limbs: Array, width: int = WIDTH) -> Array:
    """Python integers from int64 limbs along the first axis."""
    weights = np.array([1 << (width * k) for k in reversed(range(len(limbs)))], object)
    joined = limbs.reshape(len(limbs), -1).T.astype(object).dot(weights)
    return np.asarray(joined).reshape(limbs.shape[1:])


def slice_matrix(A: Array) -> Sliced | None:
    """A itself in limbs, or None if a column spans too many orders of magnitude."""
    if (scaled := _scale_columns([A])) is None:
        return None
    rest, exponents = scaled
    for count in _LIMB_COUNTS[1:]:
        limbs, unfinished = _cut(rest, count)
        if not unfinished.any():
            exponents = exponents - WIDTH * (count - 1)
            return Sliced(limbs.transpose(0, 2, 1), exponents)
    return None


def slice_gram(*blocks: Array) -> Sliced | None:
    """A^T A in limbs for the blocks side by side, or None if a column spans too much."""
    if (scaled := _scale_columns(list(blocks))) is None:
        return None
    columns, exponents = scaled
    n = len(columns)
    total = np.zeros((_CARRY_LIMBS, n, n), np.int64)
    for count in _LIMB_COUNTS[columns.size < _FEW_ENTRIES :]:
        more = np.zeros((_CARRY_LIMBS + 2 * count - 1 - len(total), n, n), np.int64)
        total, left_over = np.concatenate([total, more]), []
        for turn, start in enumerate(range(0, columns.shape[1], _ROWS_AT_ONCE), 1):
            block = columns[:, start : start + _ROWS_AT_ONCE]
            limbs, unfinished = _cut(block, count)
            left_over.append(block[:, unfinished])
            limbs[:, :, unfinished] = 0
            flat = limbs.reshape(count * n, -1)
            products = (flat @ flat.T).astype(np.int64).reshape(count, n, count, n)
            for k, row in enumerate(products, _CARRY_LIMBS):
                total[k : k + count] += row.transpose(1, 0, 2)
            if turn % 8 == 0:  # long before int64 could overflow
                _carry(total)
        columns = np.concatenate(left_over, axis=1)
        if not columns.size:
            _carry(total)
            _carry(total)
            exponents = exponents - WIDTH * (count - 1)
            leading = int(total.any(axis=(1, 2)).argmax())
            return Sliced(total[leading:], exponents)
    return None


def _scale_columns(blocks: list[Array]) -> tuple[Array, Array] | None:
    """The columns as rows, each divided exactly by a power of two to lie within BASE / 2."""
    columns = np.empty((sum(block.shape[1] for block in blocks), len(blocks[0])))
    np.concatenate([block.T for block in blocks], out=columns)
    largest = np.maximum(columns.max(axis=1), -columns.min(axis=1))
    exponents = np.frexp(largest)[1].astype(np.int64) - (WIDTH - 1)
    if np.abs(exponents).max() > _MAX_EXPONENT:
        return None
    try:
        with np.errstate(under="raise"):
            columns *= np.ldexp(1.0, -exponents)[:, None]
    except FloatingPointError:
        return None
    return columns, exponents


def _cut(scaled: Array, count: int) -> tuple[Array, Array]:
    """The first `count` limbs, and which positions along the last axis need more."""
    limbs = np.empty((count, *scaled.shape))
    rest, source = limbs[-1], scaled
    for limb in limbs[:-1]:
        np.rint(source, out=limb)
        source = np.subtract(source, limb, out=rest)
        rest *= BASE
    return limbs, (np.rint(rest) != rest).any(axis=0)


def _carry(limbs: Array) -> None:
    """Move each limb's excess up one place. Two passes bring any int64 within BASE."""
    excess = (limbs[1:] + BASE // 2) >> WIDTH
    limbs[1:] -= excess << WIDTH
    limbs[:-1] += excess
