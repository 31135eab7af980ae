"""Cholesky and LU factors, exactly or in proved balls."""

from functools import cached_property

import numpy as np
from flint import arb

from numeric.arithmetic import BALL, RATIONAL, Array, Field, NeedsPrecision
from numeric.arithmetic.complexes import adjoint, is_complex, parts
from numeric.arithmetic.long import WIDTH, Long, inverse_bound, suits, working_limbs
from numeric.linalg.orthogonal import orthogonalise

_MOST_CONDITION = 2.0**36  # beyond it, a float64 step gains too little


def cholesky_triangle(A: Array, field: Field) -> Array | Long:
    """The lower triangle of L with L L^H = A, row by row."""
    lower = np.tril_indices(len(A))
    if field is BALL and suits(len(A)) and (found := _refined_cholesky(Long.around(A))):
        return found[lower]
    lifted = field.lift(A)
    W, squares = orthogonalise(lifted, field)
    roots = field.sqrt(squares)
    L = field.dot(lifted, W) / roots
    np.fill_diagonal(L, roots)
    return np.asarray(L[lower])


def _refined_cholesky(A: Long) -> Long | None:
    """Newton's method in float64 on an exact residual E = A - L L^H, and then a proof.

    With F = L^-1 E L^-H, the true factor is L (I + G), where G + G^H + G G^H = F and G is lower
    triangular with a real diagonal. In the Frobenius norm that gives |G| <= |F| while |F| < 0.4.
    """
    from scipy.linalg import solve_triangular

    places, n = A.first // 2, A.shape[0]
    A = A.shifted(-2 * places)
    try:
        start = np.linalg.cholesky(A.floats())
    except np.linalg.LinAlgError:
        return None
    inverse = solve_triangular(start, np.eye(n), lower=True, check_finite=False)
    if not np.abs(inverse).max() * np.abs(start).max() < _MOST_CONDITION**0.5:
        return None
    L, halves = Long.near(start), np.tri(n) - np.eye(n) / 2
    twice = A - L.dot(L.adjoint())
    twice, last = twice + twice, 2 * L.first + working_limbs() - 1
    size = twice.largest()
    while twice.first < last - 2 and size > twice.radius * 2**WIDTH:
        step = start @ (halves * (inverse @ twice.floats(twice.first) @ adjoint(inverse))) / 2
        np.fill_diagonal(step, step.diagonal().real)
        change = Long.near(step, twice.first)
        moved = L + change
        product = (L + moved).dot(change.adjoint(), max(last - L.first - change.first + 1, 1))
        L, twice = moved, twice - product - product.adjoint()
        size, previous = twice.largest(), size
        if not size * 256 < previous:
            break
    guess = Long.near(inverse)
    bound = inverse_bound(L, guess)
    if bound is None or not (L.floats().diagonal().real > 2.0**-40).all():
        return None
    # Spectral and Frobenius norms are at most sqrt(n) times the row sums, or n times the entries.
    error = n * bound * bound * n * size / 2
    if not error < 0.25:
        return None
    return L.widened(L.norm() * error).shifted(places)


class Elimination:
    """Partial pivoting as LAPACK defines it: the first entry with the largest |re| + |im|."""

    def __init__(self, A: Array) -> None:
        self._A = A

    def factors(self, field: Field) -> list[Array]:
        """P, L and U."""
        try:
            order, packed = (
                self._exact if field is RATIONAL or "_exact" in vars(self) else self._in(BALL)
            )
        except NeedsPrecision:  # no ball can show a tie or a zero
            order, packed = self._exact
        (m, n), k = packed.shape, min(packed.shape)
        packed = field.lift(packed)
        L = np.where(np.tri(m, k, -1, bool), packed[:, :k], field.eye(m, k))
        U = np.where(np.tri(k, n, -1, bool), field.zeros(k, n), packed[:k])
        return [field.eye(m)[:, order], L, U]

    @cached_property
    def _exact(self) -> tuple[Array, Array]:
        return self._in(RATIONAL)

    def _in(self, field: Field) -> tuple[Array, Array]:
        """The order of the rows, and L and U in one matrix."""
        work, order = field.lift(self._A), np.arange(len(self._A))

        def eliminate(start: int, stop: int) -> None:
            """In those columns. Halving puts the work into products."""
            if start >= len(work):
                return
            if stop - start == 1:
                swapped = [start, start + _pivot(work[start:, start])]
                work[swapped], order[swapped] = work[swapped[::-1]], order[swapped[::-1]]
                if work[start, start] != 0:
                    work[start + 1 :, start] /= work[start, start]
                return
            middle = min((start + stop) // 2, len(work))
            eliminate(start, middle)
            left, right = slice(start, middle), slice(middle, stop)
            substitute(left, right)
            work[middle:, right] -= field.dot(work[middle:, left], work[left, right])
            eliminate(middle, stop)

        def substitute(rows: slice, columns: slice) -> None:
            if rows.stop - rows.start > 1:
                middle = (rows.start + rows.stop) // 2
                upper, lower = slice(rows.start, middle), slice(middle, rows.stop)
                substitute(upper, columns)
                work[lower, columns] -= field.dot(work[lower, upper], work[upper, columns])
                substitute(lower, columns)

        eliminate(0, work.shape[1])
        return order, work


def _pivot(column: Array) -> int:
    sizes = np.abs(parts(column)).sum(axis=0) if is_complex(column) else np.abs(column)
    if type(sizes[0]) is not arb:
        return int(sizes.argmax())
    row = int(BALL.midpoints(sizes).argmax())
    best = sizes[row]
    if not (best > 0 and (sizes[:row] < best).all() and (sizes[row + 1 :] <= best).all()):
        raise NeedsPrecision
    return row


def exact_determinant(A: Array) -> Array:
    if not is_complex(A):
        return np.array([RATIONAL.to_flint(RATIONAL.lift(A)).det()])
    P, _, U = Elimination(A).factors(RATIONAL)
    return np.array([U.diagonal().prod() * RATIONAL.to_flint(P).det()])
