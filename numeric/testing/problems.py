"""Seeded test problems with a chosen condition number, rank and residual, and the classic ones."""

import math
import warnings
from fractions import Fraction
from numbers import Real
from typing import NamedTuple

import numpy as np

from numeric.arithmetic import FLOAT, RATIONAL, Array, read_array, to_fractions
from numeric.errors import InvalidInput, NearlySingularWarning
from numeric.linalg.least_squares import lstsq

# Rounding the entries to float64 moves a singular value that is any smaller than this allows.
_MAX_FLOAT_CONDITION = 1e15
_REFERENCE_DIGITS = 50


class Problem(NamedTuple):
    """A least-squares problem. Unpacks as `A, b`."""

    A: Array
    b: Array

    @property
    def solution(self) -> Array:
        """The minimum-norm solution for these very entries, to 50 proved digits."""
        with warnings.catch_warnings(action="ignore", category=NearlySingularWarning):
            return lstsq(self.A, self.b, digits=_REFERENCE_DIGITS)


def random_matrix(
    m: int,
    n: int,
    *,
    condition: float = 10.0,
    rank: int | None = None,
    seed: int = 0,
    exact: bool = False,
) -> Array:
    """An m by n matrix whose nonzero singular values fall geometrically from 1 to 1 / condition.

    Its rank is exactly `rank`, rounding included. `exact` gives `Fraction`s, which allow conditions
    beyond float64's 1e15. A matrix of rank 1 has condition 1 whatever is asked.
    """
    return _random_factors(m, n, condition, rank, _generator(seed), exact)[0]


def least_squares_problem(
    m: int,
    n: int,
    *,
    condition: float = 10.0,
    rank: int | None = None,
    residual: float = 0.0,
    seed: int = 0,
    exact: bool = False,
) -> Problem:
    """A `random_matrix` and b = A x + r, for a random x.

    The residual r is orthogonal to the range of A, and |r| = residual * |A x|.
    """
    rng = _generator(seed)
    A, U = _random_factors(m, n, condition, rank, rng, exact)
    if not (isinstance(residual, Real) and 0 <= residual < math.inf):
        raise InvalidInput(f"residual must be finite and not negative, not {residual!r}")
    if residual and U.shape[1] == m:
        raise InvalidInput(
            f"a matrix with {m} rows and rank {m} fits every b, so residual must be 0"
        )
    x, r = rng.standard_normal(n), rng.standard_normal(m)
    fitted = A.astype(np.float64) @ x
    for _ in range(2):  # once more removes what rounding left
        r -= U @ (U.T @ r)
    r *= residual and residual * (np.linalg.norm(fitted) or 1.0) / np.linalg.norm(r)
    return Problem(A, A @ _fractions(x) + _fractions(r) if exact else fitted + r)


def definite_matrix(
    n: int, *, condition: float = 10.0, seed: int = 0, exact: bool = False
) -> Array:
    """Exactly symmetric, with eigenvalues that fall geometrically from 1 to 1 / condition."""
    _require_sizes(n=n)
    _require_condition(condition, exact)
    Q, values = _orthonormal(n, n, _generator(seed)), np.geomspace(1, 1 / condition, n)
    A = RATIONAL.dot(*map(RATIONAL.lift, (Q, np.diag(values), Q.T)))
    return to_fractions(A) if exact else FLOAT.lift(A)


def orthogonal_matrix(m: int, n: int | None = None, *, seed: int = 0, exact: bool = False) -> Array:
    """n orthonormal columns, uniformly distributed. As `Fraction`s they are exactly orthonormal."""
    n = m if n is None else n
    _require_sizes(m=m, n=n)
    if n > m:
        raise InvalidInput(f"{m} rows leave room for only {m} orthonormal columns, not {n}")
    Q = _orthonormal(m, n, _generator(seed))
    return to_fractions(_exactly_orthonormal(Q)) if exact else Q


def nonnormal_matrix(
    n: int, *, condition: float = 10.0, seed: int = 0, exact: bool = False
) -> Array:
    """Eigenvalues 1/n, 2/n, ... 1, and a matrix of eigenvectors with this condition number.

    Rounding to float64 moves the eigenvalues by about 1e-16 times the square of that.
    """
    V = RATIONAL.lift(random_matrix(n, n, condition=condition, seed=seed, exact=exact))
    A = RATIONAL.solve(V.T, (V * (RATIONAL.lift(np.arange(1, n + 1)) / n)).T).T
    return to_fractions(A) if exact else FLOAT.lift(A)


def hilbert(n: int, *, exact: bool = False) -> Array:
    """The entries 1 / (i + j + 1). Each further row multiplies the condition number by about 30."""
    _require_sizes(n=n)
    entries = [[Fraction(1, i + j + 1) for j in range(n)] for i in range(n)]
    return np.array(entries, object if exact else np.float64)


def vandermonde(m: int, n: int | None = None, *, exact: bool = False) -> Array:
    """The powers 0 to n - 1 of m evenly spaced points from 0 to 1: polynomial fitting."""
    n = m if n is None else n
    _require_sizes(m=m, n=n)
    entries = [[Fraction(i, max(m - 1, 1)) ** j for j in range(n)] for i in range(m)]
    return np.array(entries, object if exact else np.float64)


def lauchli(n: int, epsilon: object = 1e-8, *, exact: bool = False) -> Array:
    """A row of ones above epsilon times the identity. At 1e-8, A^T A is singular in float64."""
    _require_sizes(n=n)
    A = np.vstack([np.ones(n, int), np.eye(n, dtype=int)])
    small = read_array(epsilon, "epsilon", exact=exact, ndim=0)
    A, small = (_fractions(A), _fractions(small)) if exact else (A.astype(np.float64), small)
    A[1:] *= small
    return A


def _random_factors(
    m: int, n: int, condition: float, rank: int | None, rng: np.random.Generator, exact: bool
) -> tuple[Array, Array]:
    """The matrix, and an orthonormal basis of its range."""
    _require_sizes(m=m, n=n)
    rank = min(m, n) if rank is None else rank
    if not (isinstance(rank, int | np.integer) and 0 <= rank <= min(m, n)):
        raise InvalidInput(f"rank must be an integer from 0 to {min(m, n)}, not {rank!r}")
    _require_condition(condition, exact)
    U = _orthonormal(m, rank, rng)
    s = np.geomspace(1, 1 / condition, rank)
    if exact:
        factors = map(RATIONAL.lift, (U, np.diag(s), _orthonormal(n, rank, rng).T))
        return to_fractions(RATIONAL.dot(*factors)), U
    if rank in (0, min(m, n)):
        return U * s @ _orthonormal(n, rank, rng).T, U
    # A rounded product would have full rank. So each dependent column is a signed sum of at most
    # two others, and those are rounded just enough for the sums to be exact.
    G = np.eye(rank, n)
    for column in G.T[rank:]:
        column[rng.choice(rank, min(rank, 2), replace=False)] = rng.choice([-1, 1], min(rank, 2))
    F = U * s @ _orthonormal(rank, rank, rng).T @ np.linalg.inv(np.linalg.cholesky(G @ G.T))
    unit = 2 * np.spacing(np.abs(F).max())
    return (np.rint(F / unit) * unit @ G)[:, rng.permutation(n)], U


def _generator(seed: int) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InvalidInput(f"seed must be an integer that is not negative, not {seed!r}") from None


def _orthonormal(m: int, n: int, rng: np.random.Generator) -> Array:
    Q, R = np.linalg.qr(rng.standard_normal((m, n)))
    return np.asarray(Q * np.sign(R.diagonal()))


def _exactly_orthonormal(Q: Array) -> Array:
    """Rationals within rounding of Q: its Householder reflections, multiplied without rounding."""
    reflections, n = np.linalg.qr(Q, mode="raw")[0], Q.shape[1]
    product = RATIONAL.eye(*Q.shape)
    for k in reversed(range(n)):
        v = RATIONAL.lift(np.concatenate([np.zeros(k), [1], reflections[k, k + 1 :]])[:, None])
        product = product - RATIONAL.dot(v * (2 / (v * v).sum()), v.T, product)
    return np.asarray(product * np.where((FLOAT.lift(product) * Q).sum(axis=0) < 0, -1, 1))


def _fractions(array: Array) -> Array:
    return to_fractions(RATIONAL.lift(array))


def _require_sizes(**sizes: object) -> None:
    for name, size in sizes.items():
        if not (isinstance(size, int | np.integer) and size >= 1):
            raise InvalidInput(f"{name} must be a positive integer, not {size!r}")


def _require_condition(condition: float, exact: bool) -> None:
    if not (isinstance(condition, Real) and 1 <= condition < math.inf):
        raise InvalidInput(f"condition must be finite and at least 1, not {condition!r}")
    if condition > _MAX_FLOAT_CONDITION and not exact:
        raise InvalidInput(
            f"float64 cannot hold a matrix of condition {condition:g}; the limit is "
            f"{_MAX_FLOAT_CONDITION:g}. Pass exact=True for Fractions"
        )
