"""Orthonormal directions W that maximise tr(W^T S_b W) / tr(W^T S_w W).

Directions with no within-class scatter are taken first. If `count` more are needed, and those taken
have between-class scatter `bonus`, the best ratio is the root of the falling convex function

    surplus(ratio) = bonus + the sum of the `count` largest eigenvalues of S_b - ratio S_w

in the space that is left, and the directions are the eigenvectors there. The trace-ratio iteration
is Newton's method on that function.
"""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from numeric.arithmetic import (
    BALL,
    FLOAT,
    RATIONAL,
    Array,
    Field,
    NeedsPrecision,
    certify,
    exact,
    to_rational,
    working_precision,
)
from numeric.arithmetic.fixed_point import from_balls, to_balls
from numeric.errors import Irrational, OutOfRange
from numeric.linalg.floating.triangle import scale_columns
from numeric.linalg.orthogonal import orthogonalise
from numeric.linalg.rigorous.eigen import Pencil, eigenvalues
from numeric.linalg.rigorous.eigen_proof import enclose_eigenpairs
from numeric.linalg.rigorous.eigen_search import approximate_eigenpairs
from numeric.models.scatter import ExactScatter, FloatScatter

_MAX_STEPS = 400
# The iteration squares the condition number. Past this, it runs in balls even for float64.
_MAX_FLOAT_CONDITION = 1e3
_RATIONAL_SEARCH_BITS = (256, 1024, 4096)


def trace_directions(
    scatter: FloatScatter | ExactScatter, field: Field, count: int
) -> tuple[Array, Array]:
    """Orthogonal directions of any length, and each one's own ratio if it is finite, falling."""
    if isinstance(scatter, FloatScatter):
        still, moving = _float_directions(scatter, count)
        between, within = (((root @ moving) ** 2).sum(axis=0) for root in scatter.roots())
    else:
        still, moving = _exact_directions(scatter, field, count)
        between, within = (
            (field.dot(S, moving) * moving).sum(axis=0)
            for S in (scatter.between(field), scatter.within(field))
        )
    ratios = between / within
    order = sorted(range(len(ratios)), key=ratios.__getitem__, reverse=True)
    return np.hstack([still, moving[:, order]]), ratios[order]


def _iterate(
    between: Array, within: Array, bonus: Any, top_vectors: Callable[[Array], Array], field: Field
) -> tuple[Any, Array]:
    """The ratio at which the iteration stops rising, and the vectors for that ratio."""
    ratio = field.zeros(1)[0]
    for _ in range(_MAX_STEPS):
        W = top_vectors(between - within * ratio)
        above, below = ((field.dot(S, W) * W).sum() for S in (between, within))
        better = (bonus + above) / below
        rising, ratio = better > ratio, field.midpoints(np.array([better]))[0]
        if not rising:
            break
    return ratio, W


def _float_directions(scatter: FloatScatter, count: int) -> tuple[Array, Array]:
    taken = scatter.infinite
    span = np.linalg.qr(scatter.span())[0]
    still = scale_columns(scatter.discriminants(FLOAT, taken).vectors)[0]
    span = span @ np.linalg.qr(span.T @ still, mode="complete")[0]
    between, within = (root @ span for root in scatter.roots())
    _, s, Vt = np.linalg.svd(between[:, :taken], full_matrices=False)
    still = (span[:, :taken] @ Vt.T)[:, :count]
    if count <= taken:
        return still, span[:, :0]
    roots = between[:, taken:], within[:, taken:]
    if np.linalg.cond(roots[1]) < _MAX_FLOAT_CONDITION:
        between, within = (root.T @ root for root in roots)
        top = slice(None, taken - count - 1, -1)
        _, W = _iterate(between, within, s @ s, lambda A: np.linalg.eigh(A)[1][:, top], FLOAT)
    else:
        between, within = map(exact.gram, roots)
        if exact.rank(within) < len(within):
            raise OutOfRange("the features' units are too far apart for float64; pass digits=")
        metric = RATIONAL.eye(len(within))
        problem = _Problem(between, within, metric, to_rational(s @ s), count - taken)
        W = certify(lambda: [problem.directions(BALL)], 17)[0].astype(np.float64)
    return still, span[:, taken:] @ W


def _exact_directions(scatter: ExactScatter, field: Field, count: int) -> tuple[Array, Array]:
    dot, span = RATIONAL.dot, scatter.span()
    between, within = scatter.between(RATIONAL), scatter.within(RATIONAL)
    still = moving = field.zeros(len(span), 0)
    bonus = fmpq(0)
    if scatter.infinite:
        null = dot(span, exact.null_space(dot(within, span)))
        A, B = dot(null.T, between, null), dot(null.T, null)
        still = field.dot(field.lift(null), _top(_pencil(A, B), field, min(count, len(A))))
        bonus, span = RATIONAL.solve(B, A).trace(), dot(span, exact.null_space(dot(null.T, span)))
    if count > scatter.infinite:
        restricted = dot(span.T, between, span), dot(span.T, within, span), dot(span.T, span)
        problem = _Problem(*restricted, bonus, count - scatter.infinite)
        moving = field.dot(field.lift(span), problem.directions(field))
    return still, moving


def _pencil(A: Array, B: Array) -> Pencil:
    return Pencil(lambda field: (field.lift(A), field.lift(B)))


def _top(pencil: Pencil, field: Field, count: int) -> Array:
    spaces = pencil.eigenspaces(field, top=count)
    return np.hstack([space.vectors for space in reversed(spaces)])[:, :count]


class _Problem:
    """The rational problem in a basis whose inner products are `metric`. `within` is definite."""

    def __init__(self, between: Array, within: Array, metric: Array, bonus: fmpq, count: int):
        self.between, self.within, self.metric = between, within, metric
        self._bonus, self._count = bonus, count

    def directions(self, field: Field) -> Array:
        if field is RATIONAL:
            return _top(self._search_for_rational(), field, self._count)
        ratio = self._enclose_ratio()
        return _top(self._if_rational(ratio) or _PencilAtRoot(self, ratio), field, self._count)

    def at(self, ratio: fmpq | int) -> Pencil:
        return _pencil(self.between - self.within * ratio, self.metric)

    def _enclose_ratio(self) -> arb:
        """The surplus falls at least as fast as S_w's least eigenvalue, 1 / tr(S_w^-1) or more."""
        W, squares = orthogonalise(BALL.lift(self.metric), BALL)
        W = W / BALL.sqrt(squares)
        between, within = (BALL.dot(W.T, BALL.lift(S), W) for S in (self.between, self.within))
        ratio, _ = _iterate(between, within, arb(self._bonus), self._approximate_top, BALL)
        values = enclose_eigenpairs(between - within * ratio)[0]
        surplus = self._bonus + values[-self._count :].sum()
        distance = surplus * BALL.solve(within, BALL.eye(len(within))).trace()
        if not distance.is_finite():
            raise NeedsPrecision
        return ratio + arb(0, distance.abs_upper())

    def _approximate_top(self, A: Array) -> Array:
        vectors = approximate_eigenpairs(from_balls(A, ctx.prec)[0], ctx.prec)[1]
        return to_balls(vectors[:, -self._count :], -ctx.prec)

    def _if_rational(self, ratio: arb) -> Pencil | None:
        """The pencil at a short fraction in the ball, if exact arithmetic shows it is the root."""
        centre = ratio.mid().fmpq()
        guess = Fraction(int(centre.p), int(centre.q)).limit_denominator(2 ** (ctx.prec // 3))
        candidate = fmpq(guess.numerator, guess.denominator)
        if not ratio.overlaps(arb(candidate)):
            return None
        pencil = self.at(candidate)
        with suppress(Irrational):
            spaces = pencil.eigenspaces(RATIONAL, top=self._count)
            if self._bonus + eigenvalues(spaces)[-self._count :].sum() == 0:
                return pencil
        return None

    def _search_for_rational(self) -> Pencil:
        for bits in _RATIONAL_SEARCH_BITS:
            with working_precision(bits), suppress(NeedsPrecision):
                if pencil := self._if_rational(self._enclose_ratio()):
                    return pencil
        raise Irrational(
            'the best directions are irrational, or too long for digits="exact" to find; '
            "pass a number of digits"
        )


class _PencilAtRoot(Pencil):
    """S_b - ratio S_w at a ratio known only as a ball, so with no exact matrices to ask."""

    def __init__(self, problem: _Problem, ratio: arb) -> None:
        A = BALL.lift(problem.between) - BALL.lift(problem.within) * ratio
        super().__init__(lambda field: (A, field.lift(problem.metric)))
        self._problem = problem

    @property
    def definite(self) -> bool:
        return True

    def _is_zero(self, cluster: Array) -> bool:
        return False

    def _all_told_apart(self, clusters: int) -> bool:
        """No ratio has more distinct eigenvalues than nearly all do, and at most n (n - 1) have
        fewer: they are the roots of a subresultant."""
        n = len(self._problem.metric)
        return all(self._problem.at(ratio).distinct <= clusters for ratio in range(n * n))
