"""Look for a counterexample, and say how much agreement was found instead."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count, islice
from random import Random

from derive.expr.nodes import Div, Expr, Member, Mul, Series
from derive.expr.statements import Problem, Relation, Sign, Statement, equal
from derive.expr.walk import walk
from derive.trial import plans, relevance
from derive.trial.budgets import budget_for
from derive.trial.descent import branch_conditions, descend, jumps, margin
from derive.trial.limits import (
    Diverges,
    Meter,
    NoLimit,
    NoValue,
    OutOfSteps,
    TooLarge,
    Undefined,
    Unsupported,
)
from derive.trial.outcome import Agreement, Counterexample, Effort, Inconclusive, Outcome, Witness
from derive.trial.samples.functions import with_hidden_arguments
from derive.trial.samples.mend import Unmet
from derive.trial.samples.sample import Plan
from derive.trial.samples.sampler import Sampler
from derive.trial.samples.survey import Survey
from derive.trial.samples.textures import ones
from derive.trial.samples.traits import ATOMS, is_zero
from derive.trial.shrink import shrink
from derive.trial.trial import Trial, run
from derive.trial.truth import STRICT, Truth, body_of, sign_of
from derive.trial.values.estimates import certain_magnitude
from derive.trial.values.precision import working_precision
from derive.trial.witness import witness_of

_LARGE_SAMPLE_STEPS = 6_000
_LONG_SUM_STEPS = 15_000_000
_DESCENT_STEPS = 25_000
_DESCENTS = 4
_SHRINKING_STEPS = 9_000
_REMEMBERED = 1_024  # outcomes; the readings and repairs of nearby steps often pose one problem
_LOST = 2  # samples, from which a hypothesis counts as hard to meet
_FEW = 3
_REFUSED = (TooLarge, OutOfSteps, Unsupported)
_REFUSALS = 6  # samples past a limit, with none within it, before giving up


@lru_cache(maxsize=_REMEMBERED)
def try_out(problem: Problem, effort: Effort) -> Outcome:
    """The same problem and effort always give the same outcome. Do not change it: it is shared."""
    try:
        problem, survey = _surveyed(problem)
        with working_precision(survey.precision):
            return _Search(problem, survey, effort).run()
    except Unsupported as error:
        return Inconclusive(str(error))
    except RecursionError:
        return Inconclusive("the formula is nested too deeply to evaluate")


@lru_cache(maxsize=32)  # for a second effort at the same problem
def _surveyed(problem: Problem) -> tuple[Problem, Survey]:
    problem = with_hidden_arguments(problem)
    hypotheses = relevance.relevant(problem.goal, problem.hypotheses)
    is_relaxed = len(hypotheses) < len(problem.hypotheses)
    hypotheses = relevance.without_idle_laws(problem.goal, hypotheses)
    survey = Survey(problem.goal, hypotheses)
    survey.opaque |= is_relaxed
    return replace(problem, hypotheses=tuple(hypotheses)), survey


def _found_again(problem: Problem, survey: Survey, effort: Effort) -> Witness:
    """A search is repeatable, and takes too much memory to keep for the few that are shown."""
    with working_precision(survey.precision):
        search = _Search(problem, survey, effort)
        search.run()
        return search.witness()


class _Search:
    def __init__(self, problem: Problem, survey: Survey, effort: Effort) -> None:
        self.problem, self.survey, self.effort = problem, survey, effort
        self.budget = budget_for(survey, effort)
        self.thorough = effort is Effort.THOROUGH and not survey.opaque
        self.meter = Meter(self.budget.limit)
        self.rng = Random(effort.value)
        self.sampler = Sampler(survey, self.rng, self.meter)
        self.held: list[Trial] = []
        self.fruitful: list[Plan] = []  # to draw the like of each sample that was not degenerate
        self.dear = False  # whether a sample has cost so much that sizes should stay small
        self.iterating = 0  # steps on plans that allow Newton's method, which must leave a share
        self.failure: Trial | None = None
        self.obstacles: Counter[tuple[type[NoValue], str]] = Counter()
        self.hard: Counter[object] = Counter()  # the hypotheses at which samples were lost
        self.may_relax = survey.opaque

    def run(self) -> Outcome:
        for plan in self.schedule():
            before = self.meter.used
            # Where a cheaper way remains, one sample must not take the whole budget.
            flexible = plan.iterate or (self.survey.sizes and not self.dear)
            self.attempt(plan, before + self.budget.limit // 4 if flexible else self.budget.limit)
            if plan.iterate:
                self.iterating += self.meter.used - before
            else:
                self.dear |= self.meter.used - before > self.budget.limit // 8
            if self.may_relax and not self.held and (found := self.relaxed()):
                return found
        if self.thorough and self.held:
            self.probe()
        if self.failure is None:
            return self.agreement() if self.held else self.obstacle()
        if self.survey.opaque:
            return Inconclusive("the sides may differ, but they hold a term we do not know", True)
        if not self.failure.refutes:
            reason = "the sides differ on a sample that is not certain to meet the hypotheses"
            return Inconclusive(reason, True)
        return Counterexample(partial(_found_again, self.problem, self.survey, self.effort))

    def witness(self) -> Witness:
        assert self.failure is not None
        if self.effort is not Effort.GLANCE:
            steps = _SHRINKING_STEPS * (3 if self.survey.is_costly else 1)
            self.failure = shrink(self.sampler, self.problem.goal, self.failure, steps)
        self.meter.limit = self.meter.used + _SHRINKING_STEPS
        return witness_of(self.problem, self.failure)

    def relaxed(self) -> Agreement | None:
        """Agreement without a hypothesis on unknown terms that keeps costing samples."""
        hard = next((each for each, lost in self.hard.items() if lost >= _LOST), None)
        fewer = relevance.without(self.problem.hypotheses, hard)
        if self.failure is not None or len(fewer) == len(self.problem.hypotheses):
            return None
        self.may_relax = False
        found = try_out(Problem(self.problem.goal, tuple(fewer)), Effort.GLANCE)
        if isinstance(found, Agreement) and self.effort is not Effort.GLANCE:
            found = try_out(Problem(self.problem.goal, tuple(fewer)), self.effort)
        return replace(found, opaque=True) if isinstance(found, Agreement) else None

    @property
    def is_settled(self) -> bool:
        return self.failure is not None and (self.failure.refutes or self.survey.opaque)

    def schedule(self) -> Iterator[Plan]:
        budget, thorough = self.budget, self.thorough
        cycled = plans.standard(self.survey.constants if thorough else None)
        if self.survey.is_analytic:
            cycled = plans.gentle()
        standard = (replace(plan, turn=turn) for turn, plan in enumerate(cycled))
        for attempts in count():
            convinced = len(self.fruitful) >= budget.telling
            if self.is_settled or self.is_stuck(attempts):
                return
            if convinced and (len(self.held) >= budget.trials or self.meter.used >= budget.steps):
                return
            # Few plans suit some problems, such as those full of logarithms.
            scarce = self.fruitful and 2 * len(self.fruitful) < attempts
            plan = self.rng.choice(self.fruitful) if scarce and attempts % 2 else next(standard)
            if self.survey.dependence:
                plan = replace(plan, sizes=[min(size, 3) for size in plan.sizes])
            if self.dear and attempts % 4:
                plan = replace(plan, sizes=[min(size, 2) for size in plan.sizes], preset={})
            wanted = attempts >= 3 and (not convinced or (thorough and attempts % 7 == 0))
            yield replace(plan, iterate=wanted and self.iterating <= self.meter.used * 3 // 4)

    def is_stuck(self, attempts: int) -> bool:
        last = self.budget.patience if self.held else self.budget.limit
        if self.meter.used >= last or (attempts and self.survey.is_constant):
            return True
        is_undefined = not self.hard and all(issubclass(x, Undefined) for x, _ in self.obstacles)
        most = self.budget.undefined if is_undefined else self.budget.attempts
        if attempts >= most and not self.held:
            return True
        refused = sum(n for (kind, _), n in self.obstacles.items() if kind in _REFUSED)
        return refused >= _REFUSALS and refused == attempts

    def attempt(self, plan: Plan, limit: int, sampler: Sampler | None = None) -> None:
        self.meter.limit = limit
        self.meter.used += 10
        try:
            trial = run(sampler or self.sampler, self.problem.goal, plan)
        except NoValue as error:
            self.obstacles[type(error), str(error)] += 1
            if error.hypothesis is not None:
                self.hard[error.hypothesis] += _LOST if isinstance(error, _REFUSED) else 1
            return
        if trial.truth is Truth.FAILS:
            self.failure = trial
            return
        self.held.append(trial)
        if trial.is_telling:
            self.fruitful.append(replace(plan, preset=trial.sample.sizes()))

    def try_far_out(self) -> None:
        earlier = self.failure
        is_cheap = self._is_of_scalars and not self.problem.goal.has(Series) and self.survey.sizes
        for plan in (*plans.far(), *(plans.far_counts() if is_cheap else ())):
            if self.is_settled:
                return
            self.attempt(plan, self.meter.used + _LARGE_SAMPLE_STEPS)
            if not self.is_settled:
                self.failure = earlier  # so far out, rounding can swamp a hypothesis

    @property
    def _is_of_scalars(self) -> bool:
        nodes = (each for each in walk(self.problem.goal) if isinstance(each, Expr))
        return all(each.is_scalar and not isinstance(each, Member) for each in nodes)

    def try_a_long_sum(self) -> None:
        if self._is_of_scalars and self.problem.goal.has(Series):
            self.meter.max_terms = plans.LONG_SUM
            self.attempt(Plan((plans.LONG_SUM,), [ones]), self.meter.used + _LONG_SUM_STEPS)

    def probe(self) -> None:
        """Go where random samples do not: large sizes, edges, and the least of an inequality."""
        starts, goal = list(self.held), self.problem.goal
        if self.survey.sizes and not self.survey.is_analytic:
            last = self.meter.used + self.budget.steps // 2
            for plan in plans.large(self.survey.constants):
                if not self.is_settled and self.meter.used < last:
                    self.attempt(plan, self.meter.used + _LARGE_SAMPLE_STEPS)
        sign = sign_of(body_of(goal))
        if self.survey.is_constant:
            return
        if not self.survey.is_analytic:
            self.try_far_out()
            if sign is not Sign.EQ and self.survey.sizes and not self.is_settled:
                self.try_a_long_sum()
        for condition in islice(branch_conditions(goal), _DESCENTS):
            self.cross(condition, starts[0])
        for jump in islice(jumps(goal), _DESCENTS):
            self.try_where(jump)
        if sign is Sign.EQ:
            return
        if isinstance(goal, Relation) and (sign is Sign.NE or sign in STRICT):
            self.try_where(equal(goal.left, goal.right))
        if sign is not Sign.NE:
            # The first samples are generic, and the closest calls are often degenerate.
            telling = [trial for trial in starts if not trial.vanishing] or starts
            closest = sorted(telling[:60], key=lambda trial: margin(trial, relative=True))
            for turn, start in enumerate([*telling[:2], *closest][:_DESCENTS]):
                if not self.is_settled:
                    steps = _DESCENT_STEPS // _DESCENTS
                    found = descend(self.sampler, goal, start, steps, relative=turn % 2 == 1)
                    self.failure = found or self.failure

    def try_where(self, equation: Relation) -> None:
        """Try the goal on an edge, which random samples miss."""
        survey = Survey(self.problem.goal, [*self.problem.hypotheses, equation])
        edge = Sampler(survey, self.rng, self.meter)
        last = self.meter.used + _DESCENT_STEPS // 3
        for plan in self.fruitful[:8]:
            if not self.is_settled:
                self.attempt(replace(plan, iterate=True), last, edge)

    def cross(self, condition: Relation, start: Trial) -> None:
        """Try the goal at a point where the condition fails, if one can be reached."""
        if self.is_settled:
            return
        steps = _DESCENT_STEPS // _DESCENTS
        self.meter.limit = self.meter.used + steps
        with suppress(NoValue):
            first = run(self.sampler, condition, start.again())
            if beyond := descend(self.sampler, condition, first, steps, relative=False):
                self.attempt(beyond.again(), self.meter.used + steps)

    def agreement(self) -> Agreement:
        # One lucky sample among many that missed the hypotheses is too narrow a view of them.
        narrow = self.thorough and len(self.fruitful) < _FEW < self.obstacles[Unmet, ""]
        # So are the few values, such as 0 and 1, at which an infinite limit happens to be finite.
        lost = sum(n for (kind, _), n in self.obstacles.items() if kind is NoLimit)
        telling = bool(self.fruitful) and not narrow and lost <= len(self.held)
        # That a symbol is zero in every sample is the very point of a claim that it is.
        if _says_a_symbol_is_zero(body_of(self.problem.goal)):
            telling |= not all(trial.is_scalar_case for trial in self.held)
        if self.thorough and _equates_two_products(body_of(self.problem.goal)):
            # A factor that is zero in every sample hides all the others.
            telling &= any(certain_magnitude(trial.sides[0]) > 0 for trial in self.held)
        only_scalars = all(trial.is_scalar_case for trial in self.held)
        diverged = any(kind is Diverges for kind, _ in self.obstacles)
        return Agreement(len(self.held), self.survey.opaque, not telling, only_scalars, diverged)

    def obstacle(self) -> Inconclusive:
        """Why no sample could be judged. A limit explains more than bad luck does."""
        met = [obstacle for obstacle, _ in self.obstacles.most_common()]
        kind, reason = next((each for each in met if each[0] in (TooLarge, Unsupported)), met[0])
        if kind is Unmet:
            return Inconclusive("no sample was found that meets the hypotheses")
        if kind in _REFUSED:
            return Inconclusive(reason)
        why = f"no sample could be evaluated: {reason}"
        return Inconclusive(why, undefined=issubclass(kind, Undefined))


def _equates_two_products(goal: Statement) -> bool:
    if not isinstance(goal, Relation) or goal.sign is not Sign.EQ:
        return False
    return all(isinstance(side, Mul | Div) for side in (goal.left, goal.right))


def _says_a_symbol_is_zero(goal: Statement) -> bool:
    if not isinstance(goal, Relation) or goal.sign is not Sign.EQ:
        return False
    pairs = ((goal.left, goal.right), (goal.right, goal.left))
    return any(isinstance(symbol, ATOMS) and is_zero(other) for symbol, other in pairs)
