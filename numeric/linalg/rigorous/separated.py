"""Proved eigenpairs of A v = value B v, fast, when no two eigenvalues are close.

LAPACK's answer is refined by Newton steps found in float64, which add about 45 bits each. Nothing
in that search is trusted. The proof uses only the last residual R = A X - B X diag(values):

- B^-1 A is similar to diag(values) + F, where F = (B X)^-1 R. Let d bound F's row sums.
- By Gershgorin's theorem each disc of radius d holds one eigenvalue, if the discs are apart.
- Its eigenvector, scaled so that its largest entry is 1, is within d / (gap - d) of a unit vector.
  X takes that to an eigenvector of the pencil.
"""

from dataclasses import dataclass

import numpy as np
from flint import acb, arb

from numeric.arithmetic import BALL, FLOAT, Array
from numeric.arithmetic.complexes import adjoint, conjugate, is_complex, real_part
from numeric.arithmetic.long import WIDTH, Long, inverse_bound, suits, unit, working_limbs
from numeric.linalg.orthogonal import leading_rows

_LEAST_GAP = 2.0**-34  # of the largest eigenvalue


@dataclass(frozen=True)
class Eigenpairs:
    """Balls around distinct values, and vectors of unit B-length with positive leading entries."""

    values: Array
    vectors: Long


def separated_eigenpairs(A: Long, B: Long | None, *, hermitian: bool) -> Eigenpairs | None:
    """None if the method does not apply. Hermitian values rise, and B is then proved definite."""
    metric_places = 0 if B is None else B.first
    places, A = A.first - metric_places, A.shifted(-A.first)
    scaled = None if B is None else B.shifted(-metric_places)
    with np.errstate(all="ignore"):
        start = _lapack_eigenpairs(
            A.floats(), None if scaled is None else scaled.floats(), hermitian
        )
        if start is None or (found := _refined(A, scaled, *start)) is None:
            return None
    values, X, images, residual = found
    bound = inverse_bound(images, X.adjoint() if hermitian else Long.near(start[2]))
    if bound is None:
        return None
    radius, floats = (bound * residual.norm()).upper(), values.floats()
    gap = arb(float(_gaps(floats).min() - np.abs(floats).max() * 2.0**-45)) - unit(values.first + 3)
    if not gap > 5 * radius or (hermitian and (np.diff(floats.real) < 0).any()):
        return None
    X = X.widened(X.norm() * radius / (gap - radius))
    balls = values.widened(radius).shifted(places).balls()
    if hermitian:
        balls = real_part(balls)
    elif is_complex(balls) and not is_complex(A.limbs):  # no other disc could hold its conjugate
        balls[:] = [acb(value.real) if value.imag.contains(0) else value for value in balls]
    return Eigenpairs(balls, _normalised(X, B))


def _lapack_eigenpairs(A: Array, B: Array | None, hermitian: bool) -> tuple[Array, ...] | None:
    """The values, the vectors X and (B X)^-1."""
    from scipy.linalg import eigh

    try:
        values, X = eigh(A, B, check_finite=False) if hermitian else np.linalg.eig(A)
        left = adjoint(X) if hermitian else np.linalg.inv(X)
    except np.linalg.LinAlgError:
        return None
    apart = _gaps(values).min() > _LEAST_GAP * np.abs(values).max()
    return (values, X, left) if apart and np.abs(left).max() < 1 / _LEAST_GAP else None


def _gaps(values: Array) -> Array:
    return np.asarray(np.abs(values - values[:, None]) + np.diag(np.full(len(values), np.inf)))


def _refined(
    A: Long, B: Long | None, guesses: Array, vectors: Array, left: Array
) -> tuple[Long, ...] | None:
    """The values, X, B X and the residual, once that is as small as the precision allows."""
    values, X = Long.near(guesses), Long.near(vectors)
    gaps, last = guesses - guesses[:, None] + np.eye(len(guesses)), X.first + working_limbs() - 1

    def count(left: Long, right: Long) -> int:
        return max(last - left.first - right.first + 1, 1)

    images = X if B is None else B.dot(X, count(B, X))
    residual = A.dot(X, count(A, X)) - images.times(values, count(images, values))
    size = residual.largest()
    while size > residual.radius.max(unit(last - 1)) * 2**WIDTH:
        F = left @ residual.floats(residual.first)
        steps = F / gaps
        np.fill_diagonal(steps, 0)
        if not np.isfinite(steps).all():
            return None
        shift, move = (Long.near(each, residual.first) for each in (F.diagonal(), vectors @ steps))
        values, X = values + shift, X + move
        moved = move if B is None else B.dot(move, count(B, move))
        residual = (
            residual
            + A.dot(move, count(A, move))
            - moved.times(values, count(moved, values))
            - images.times(shift, count(images, shift))
        )
        images = X if B is None else images + moved
        size, previous = residual.largest(), size
        if not size * 256 < previous:
            return (values, X, images, residual) if size < unit(last - 4) else None
    return values, X, images, residual


def _normalised(X: Long, B: Long | None) -> Long:
    squares = X.conjugate().times(X if B is None else B.dot(X)).column_sums().balls()
    rows = leading_rows(X.floats(), FLOAT)
    leads = X[rows, np.arange(len(rows))].balls()
    factors = conjugate(leads) / np.abs(leads) / BALL.sqrt(real_part(squares))
    return X.times(Long.around(factors))


def hermitian_eigenpairs(A: Array, B: Array | None) -> list[Array | Long] | None:
    if not suits(len(A)):
        return None
    metric = None if B is None else Long.around(B)
    found = separated_eigenpairs(Long.around(A), metric, hermitian=True)
    return None if found is None else [found.values, found.vectors]


def singular_triplets(A: Array) -> list[Array | Long] | None:
    """U, s and V^H, if no singular value is repeated or zero."""
    if not suits(min(A.shape)) or not suits(max(A.shape)):
        return None
    tall = Long.around(A if len(A) >= A.shape[1] else adjoint(A))
    found = separated_eigenpairs(tall.adjoint().dot(tall), None, hermitian=True)
    if found is None or not found.values[0] > 0:
        return None
    s, V = BALL.sqrt(found.values[::-1]), found.vectors[:, ::-1]
    U = tall.dot(V.times(Long.around(1 / s)))
    return [U, s, V.adjoint()] if len(A) >= A.shape[1] else [V, s, U.adjoint()]
