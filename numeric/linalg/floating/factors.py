"""QR, singular value and symmetric eigenvalue decompositions in float64."""

import numpy as np

from numeric.arithmetic import FLOAT, Array
from numeric.arithmetic.complexes import adjoint, from_real_form, is_complex, real_form
from numeric.arithmetic.roundoff import EPSILON
from numeric.errors import NotPositiveDefinite
from numeric.linalg.floating.triangle import cholesky, gram_factor, solve_upper
from numeric.linalg.orthogonal import with_positive_leads

# On a matrix that is smaller or squarer than this, Householder's method is as fast as Cholesky's.
_LARGE = 20_000
_TALL = 3


def qr(A: Array) -> tuple[Array, Array]:
    if found := _cholesky_qr(A):
        return found
    Q, R = np.linalg.qr(A)
    signs = np.where(R.diagonal().real < 0, -1.0, 1.0)  # LAPACK's diagonal is real
    Q *= signs
    return Q, np.triu(R * signs[:, None])


def svd(A: Array) -> tuple[Array, Array, Array]:
    if len(A) < A.shape[1]:
        V, s, Ut = svd(adjoint(A))
        return adjoint(Ut), s, adjoint(V)
    Q, R = _cholesky_qr(A) or (None, A)
    U, s, Vt = np.linalg.svd(R, full_matrices=False)
    V, signs = with_positive_leads(adjoint(Vt), FLOAT)
    U *= signs
    return U if Q is None else Q @ U, s, adjoint(V)


def eigh(A: Array, B: Array | None, roundoff: float = EPSILON) -> tuple[Array, Array]:
    """`roundoff` is B's."""
    if B is None:
        values, vectors = np.linalg.eigh(A)
    else:
        from scipy.linalg import eigh as generalised

        require_definite(B, roundoff)
        try:
            values, vectors = generalised(A, B, check_finite=False)
        except np.linalg.LinAlgError:
            raise NotPositiveDefinite from None
    return values, with_positive_leads(vectors, FLOAT)[0]


def require_definite(A: Array, roundoff: float) -> Array:
    """L with L L^H = A. Rounding can carry a singular A through, so success is not enough."""
    form, copies = (real_form(A), 2) if is_complex(A) else (A, 1)
    if not (found := cholesky(form, (copies / (2 * roundoff)) ** 0.5)):
        raise NotPositiveDefinite
    if copies == 1:
        return found[0].T
    L = from_real_form(found[0].T)
    np.fill_diagonal(L, L.diagonal().real)
    return L


def _cholesky_qr(A: Array) -> tuple[Array, Array] | None:
    """Backward-stable factors of a large, tall and fairly well conditioned A, else None.

    The first pass leaves Q nearly orthonormal, and the second makes it so to the last digit.
    """
    suitable = A.size >= _LARGE and len(A) >= _TALL * A.shape[1] and not is_complex(A)
    if not suitable or (first := gram_factor(A)) is None:
        return None
    Q = solve_upper(first, A.T, transposed=True).T
    second = np.linalg.cholesky(Q.T @ Q, upper=True)
    return Q @ solve_upper(second, np.eye(len(second))), second @ first
