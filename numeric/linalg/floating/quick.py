"""Least squares for modest, well-conditioned problems, in as few calls to NumPy as can be.

The Gram matrix of [A B] is formed with some 20 extra bits, from heads that BLAS multiplies exactly
and small tails. One step of refinement on it then leaves the answer all but correctly rounded.
"""

import math

import numpy as np

from numeric.arithmetic import Array
from numeric.linalg.floating.triangle import lapack

_MOST_ENTRIES = 20_000
_MOST_SIDES = 8
# The normal equations magnify errors by the squared condition number. The extra bits cover this.
_MOST_MAGNIFICATION = 2.0**14
# A column that explains less of B than this would be left with too few of them.
_FAINTEST = 2.0**-24
_ROUNDER = 1.5 * 2**26


def quick_solution(A: Array, B: Array) -> Array | None:
    """None if the problem is not of that kind, or holds a NaN."""
    (m, n), k = A.shape, B.shape[1]
    if m < n or A.size > _MOST_ENTRIES or k > _MOST_SIDES:
        return None
    with np.errstate(all="ignore"):
        columns = np.concatenate((A.T, B.T), out=np.empty((n + k, m)))
        squares = np.vecdot(columns, columns)
        listed = squares.tolist()
        if not (min(listed) > 1e-100 and sum(listed) < 1e100):
            return None
        scales = np.ldexp(1.0, -np.frexp(np.sqrt(squares))[1])[:, None]
        columns *= scales  # to lengths between 1/2 and 1
        head = columns + _ROUNDER
        head -= _ROUNDER
        tail = columns - head
        high = head[:n].dot(head.T)
        columns += head
        low = tail.dot(columns.T)
        low = (low[:n] + low.T[:n]) * 0.5
        gram = high + low
        root, failed = lapack().dpotrf(gram[:, :n])
        inverse = lapack().dtrtri(root, overwrite_c=True)[0].T
        if failed or not np.vdot(inverse, inverse) < _MOST_MAGNIFICATION:
            return None
        inverse = inverse.T.dot(inverse)
        X = inverse.dot(gram[:, n:])
        # Cut to 26 bits, X has exact products with the heads of `high`, and the step restores it.
        size = math.ldexp(2 * _ROUNDER, math.frexp(np.vdot(X, X) * n)[1] // 2 + 1)
        X += size
        X -= size
        top = high + _ROUNDER
        top -= _ROUNDER
        high -= top
        high += low
        residual = (top[:, n:] - top[:, :n].dot(X)) + (high[:, n:] - high[:, :n].dot(X))
        X += inverse.dot(residual)
        if np.abs(X).min() < _FAINTEST:
            return None
        return np.asarray(X * (scales[:n] / scales[n:].T))
