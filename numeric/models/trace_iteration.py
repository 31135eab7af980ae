"""The trace-ratio iteration, for a definite within-class scatter.

If `count` directions are needed, and those already taken have between-class scatter `bonus`, the
best ratio is the root of the falling convex function

    surplus(ratio) = bonus + the sum of the `count` largest eigenvalues of S_b - ratio S_w

and the directions are the eigenvectors there. The iteration is Newton's method on that function.
"""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from numeric.arithmetic import BALL, RATIONAL, Array, Field, NeedsPrecision, working_precision
from numeric.arithmetic.fixed_point import from_balls, to_balls
from numeric.errors import Irrational
from numeric.linalg.orthogonal import orthogonalise
from numeric.linalg.rigorous.eigen import Pencil, eigenvalues
from numeric.linalg.rigorous.eigen_proof import enclose_eigenpairs
from numeric.linalg.rigorous.eigen_search import approximate_eigenpairs

_MAX_STEPS = 400
_RATIONAL_SEARCH_BITS = (256, 1024, 4096)


def iterate(
    between: Array,
    within: Array,
    bonus: Any,
    top_vectors: Callable[[Array], Array],
    field: Field,
    guess: Any,
) -> tuple[Any, Array]:
    """The ratio at which the iteration stops rising, and the vectors for that ratio.

    With features in unlike units, Newton's steps may only double, for hundreds of steps. So while
    they grow, the next trial is the geometric mean of a step and the distance to an upper bound.
    """

    def centre(value: Any) -> Any:
        return field.midpoints(np.array([value]))[0]

    high = step = centre(field.solve(within, between + field.eye(len(within)) * bonus).trace())
    low, trial = field.zeros(1)[0], guess
    for _ in range(_MAX_STEPS):
        W = top_vectors(between - within * trial)
        above, below = ((field.dot(S, W) * W).sum() for S in (between, within))
        reached = (bonus + above) / below  # some directions reach it, so the root is no lower
        if reached > trial:
            leap, step = reached - trial > step, centre(reached - trial)
        elif trial > low:
            leap, high = True, trial
        else:
            return centre(reached), W
        trial = low = max(low, centre(reached))
        if leap and high - low > 4 * step:
            trial = centre(low + step * ((high - low) / step) ** 0.5)
    return low, W


class TraceProblem:
    """The rational problem in a basis whose inner products are `metric`. `within` is definite."""

    def __init__(self, between: Array, within: Array, metric: Array, bonus: fmpq, count: int):
        self.between, self.within, self.metric = between, within, metric
        self._bonus, self._count = bonus, count
        self._guess = arb(0)  # each precision starts from the ratio that the last one found

    def solve(self, field: Field) -> tuple[Array, Array]:
        """The directions, and each one's own ratio."""
        if field is RATIONAL:
            pencil = self._search_for_rational()
        else:
            ratio = self._enclose_ratio()
            pencil = self._if_rational(ratio) or _PencilAtRoot(self, ratio)
        W = pencil.top_vectors(field, self._count)
        above, below = (
            (field.dot(field.lift(S), W) * W).sum(axis=0) for S in (self.between, self.within)
        )
        return W, above / below

    def at(self, ratio: fmpq | int) -> Pencil:
        return Pencil.of(self.between - self.within * ratio, self.metric)

    def _enclose_ratio(self) -> arb:
        """The surplus falls at least as fast as S_w's least eigenvalue, 1 / tr(S_w^-1) or more."""
        W, squares = orthogonalise(BALL.lift(self.metric), BALL)
        W = W / BALL.sqrt(squares)
        between, within = (BALL.dot(W.T, BALL.lift(S), W) for S in (self.between, self.within))
        ratio, _ = iterate(
            between, within, arb(self._bonus), self._approximate_top, BALL, self._guess
        )
        self._guess = ratio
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

    def __init__(self, problem: TraceProblem, ratio: arb) -> None:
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
