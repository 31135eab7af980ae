"""QR, singular value and symmetric eigenvalue decompositions in float64."""

import numpy as np

from numeric.arithmetic import FLOAT, Array
from numeric.errors import NotPositiveDefinite
from numeric.linalg.floating.dependence import EPSILON
from numeric.linalg.floating.triangle import cholesky, gram_factor, solve_upper
from numeric.linalg.orthogonal import leading_signs

# On a matrix that is smaller or squarer than this, Householder's method is as fast as Cholesky's.
_LARGE = 20_000
_TALL = 3


def qr(A: Array) -> tuple[Array, Array]:
    if found := _cholesky_qr(A):
        return found
    Q, R = np.linalg.qr(A)
    signs = np.where(R.diagonal() < 0, -1.0, 1.0)
    Q *= signs
    return Q, np.triu(R * signs[:, None])


def svd(A: Array) -> tuple[Array, Array, Array]:
    if len(A) < A.shape[1]:
        V, s, Ut = svd(A.T)
        return Ut.T, s, V.T
    Q, R = _cholesky_qr(A) or (None, A)
    U, s, Vt = np.linalg.svd(R, full_matrices=False)
    signs = leading_signs(Vt.T, FLOAT)
    U *= signs
    return U if Q is None else Q @ U, s, Vt * signs[:, None]


def eigh(A: Array, B: Array | None) -> tuple[Array, Array]:
    if B is None:
        values, vectors = np.linalg.eigh(A)
    else:
        from scipy.linalg import eigh as generalised

        # Rounding can carry a singular B through its factorisation, so success is not enough.
        if not cholesky(B, (2 * EPSILON) ** -0.5):
            raise NotPositiveDefinite
        try:
            values, vectors = generalised(A, B, check_finite=False)
        except np.linalg.LinAlgError:
            raise NotPositiveDefinite from None
    return values, vectors * leading_signs(vectors, FLOAT)


def _cholesky_qr(A: Array) -> tuple[Array, Array] | None:
    """Backward-stable factors of a large, tall and fairly well conditioned A, else None.

    The first pass leaves Q nearly orthonormal, and the second makes it so to the last digit.
    """
    if A.size < _LARGE or len(A) < _TALL * A.shape[1] or (first := gram_factor(A)) is None:
        return None
    Q = solve_upper(first, A.T, transposed=True).T
    second = np.linalg.cholesky(Q.T @ Q, upper=True)
    return Q @ solve_upper(second, np.eye(len(second))), second @ first
