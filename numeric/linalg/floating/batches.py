"""Float64 answers for a whole stack of matrices at once, and which of them can be trusted."""

from functools import lru_cache

import numpy as np

from numeric.arithmetic import Array
from numeric.arithmetic.roundoff import EPSILON

# A probe can underestimate a condition number, but by 1e8 only once in 1e8 times.
_MOST_CONDITION = 1e8
_MOST_SQUARED_CONDITION = 1e8
# A condition is kept this far below what the rounding of narrow floats would make singular.
_MARGIN = 0.05
_FEW_COLUMNS = 10
_ENTRIES_AT_ONCE = 2**16


def solve(A: Array, B: Array, roundoff: float) -> tuple[Array, Array]:
    """LAPACK's elimination, with one more right side that measures the condition."""
    count, n, k = B.shape
    sides = np.empty((count, n, k + 1), np.result_type(A, B))
    sides[..., :k], sides[..., k] = B, _probe(n)
    try:
        X = np.linalg.solve(A, sides)
    except np.linalg.LinAlgError:
        return sides[..., :k].copy(), np.zeros(count, bool)
    size = _squares(A)
    trusted = (size * _squares(X[..., k]) < _MOST_CONDITION**2) & (size > 1e-200)
    if roundoff > EPSILON:  # the probe's margin is gone
        trusted &= inv(A, roundoff)[1]
    return X[..., :k].copy(), trusted & np.isfinite(_squares(X))


def inv(A: Array, roundoff: float = EPSILON) -> tuple[Array, Array]:
    try:
        X = np.linalg.inv(A)
    except np.linalg.LinAlgError:
        return np.zeros_like(A), np.zeros(len(A), bool)
    size, most = _squares(A), min(_MOST_CONDITION, _MARGIN / roundoff)
    return X, (size * _squares(X) < most**2) & (size > 1e-200)


def det(A: Array) -> tuple[Array, Array]:
    """NumPy goes through logarithms, which costs digits far from 1; so each matrix is scaled."""
    n, size = A.shape[1], _squares(A)
    exponents = np.frexp(size / n)[1] // 2
    scaled = np.linalg.det(A * np.ldexp(1.0, -exponents)[:, None, None])
    values = scaled * np.ldexp(1.0, exponents * n)
    in_range = (np.abs(values) > 1e-290) & np.isfinite(values) & (size > 1e-200)
    return values, in_range & (np.abs(scaled) > 1e-12)


def least_squares(A: Array, B: Array, roundoff: float) -> tuple[Array, Array]:
    """The normal equations with a step of refinement, which is stable at a modest condition."""
    count, m, n = A.shape
    X, trusted = np.empty((count, n, B.shape[2]), np.result_type(A, B)), np.empty(count, bool)
    most = min(_MOST_SQUARED_CONDITION, (_MARGIN / roundoff) ** 2)
    height = max(_ENTRIES_AT_ONCE // (m * n), 256 if min(m, n) <= _FEW_COLUMNS else 1)
    for start in range(0, count, height):  # a part at a time stays in cache
        some = slice(start, start + height)
        X[some], trusted[some] = _refined_normal_equations(A[some], B[some], most)
    return X, trusted & np.isfinite(_squares(X))


def _refined_normal_equations(A: Array, B: Array, most: float) -> tuple[Array, Array]:
    adjoint, tall = np.conjugate(A.mT, order="C"), A.shape[1] >= A.shape[2]
    gram = adjoint @ A if tall else A @ adjoint
    inverse, trusted = _definite_inverse(gram, most)
    pinv = inverse @ adjoint if tall else adjoint @ inverse
    X = pinv @ B
    X += pinv @ (B - A @ X)
    squares = gram.diagonal(axis1=1, axis2=2).real
    if tall and squares.max() > _MOST_SQUARED_CONDITION * squares.min():
        # The rounding of one huge entry may have swamped what the other columns explain.
        effects = (np.abs(X) ** 2 * squares[..., None]).min(axis=(1, 2))
        trusted &= effects * _MOST_CONDITION**2 >= _squares(B)
    return X, trusted


def _definite_inverse(gram: Array, most: float) -> tuple[Array, Array]:
    """With which ones have a condition under `most`, once scaled to a unit diagonal."""
    n = gram.shape[1]
    squares = gram.diagonal(axis1=1, axis2=2).real.T.copy()
    if n > _FEW_COLUMNS:
        inverse = inv(gram)[0]
    else:  # Gauss-Jordan with the stack innermost, where LAPACK would be all overhead
        work = gram.transpose(1, 2, 0).copy()
        for k in range(n):
            pivot, column = 1 / work[k, k], work[:, k].copy()
            work[:, k], column[k] = 0, 0
            work[k, k] = 1
            work[k] *= pivot
            work -= column[:, None] * work[k]
        inverse = work.transpose(2, 0, 1).copy()
    inflation = inverse.diagonal(axis1=1, axis2=2).real.T * squares
    plain = (inflation > 0.5) & (inflation < most / n) & (squares > 1e-200)
    return inverse, plain.all(axis=0)


def _squares(stack: Array) -> Array:
    rows = stack.reshape(len(stack), -1)
    return np.asarray(np.einsum("ij,ij->i", rows.conj(), rows).real)


@lru_cache(maxsize=16)
def _probe(n: int) -> Array:
    return np.random.default_rng(0).standard_normal(n)
