"""Draw a sample, then mend it until it meets every hypothesis.

A property of one symbol is built in as the symbol is drawn. Any other hypothesis that fails
becomes an equation and is solved: `A ⪰ B`, for one, becomes `A - B = S` for some drawn `S ⪰ 0`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from flint import fmpq

from derive.expr.nodes import Domain, Member
from derive.expr.statements import Relation, Sign, Statement
from derive.trial.evaluate import OutOfRange, Scope
from derive.trial.limits import Imprecise, Meter, NoValue, Undefined
from derive.trial.samples import affine, newton
from derive.trial.samples.equations import Condition, System
from derive.trial.samples.sample import Plan, Sample, add_trait
from derive.trial.samples.survey import Survey
from derive.trial.samples.traits import ATOMS, Kind, Traits
from derive.trial.symbols import Slot
from derive.trial.truth import Truth, inside, instances, is_open_ended, sign_of
from derive.trial.values.elementary import as_integer
from derive.trial.values.matrices import Matrix, is_exact, scalar

_INTEGER_ROUNDS = 12
_REAL_ROUNDS = 4
_FACTORS = (fmpq(1, 4), 4, -1, fmpq(1, 30), 30, fmpq(1, 1000))
_LINEAR = (Kind.SYMMETRY, Kind.PATTERN)


class Unmet(NoValue):
    """The sample could not be made to meet a hypothesis."""

    def __init__(self, hypothesis: Statement) -> None:
        self.hypothesis = hypothesis


class Sampler:
    def __init__(self, survey: Survey, rng: Random, meter: Meter) -> None:
        self.survey, self.rng, self.meter = survey, rng, meter
        self.nonlinear: set[Any] = set()
        # How far below 1, and beyond the greatest size, families have been read.
        self.margins = (0, 0)

    def sample(self, plan: Plan) -> tuple[Sample, Scope]:
        """A sample, and the scope in which all the hypotheses were last found to hold."""
        self.meter.charge(15)
        sample = Sample(plan, self.rng, self.meter, self.survey.domains)
        self._fix_integers(sample)
        scope = Scope(sample)
        for clue in self.survey.needed:
            sample.note(clue, scope)
        return sample, self._fix_reals(sample, self._conditions(sample, self.survey.on_reals))

    def _conditions(self, sample: Sample, statements: Sequence[Statement]) -> list[Condition]:
        scope, conditions = Scope(sample), []
        for hypothesis in statements:
            for statement, bindings in instances(hypothesis, scope, sample.window):
                clue = self.survey.clues[statement]
                slot = sample.note(clue, inside(scope, bindings)) if clue else None
                conditions.append(Condition(sample, statement, bindings, clue, slot))
                self.meter.charge(6)
        return conditions

    def _open_window(self, sample: Sample) -> None:
        lengths = map(Scope(sample).size, self.survey.lengths)
        greatest = max([1, *lengths, *sample.integer_values(Domain.SIZE)])
        below, above = (margin + self.survey.shift for margin in self.margins)
        sample.window = range(1 - below, greatest + above + 1)

    def cover(self, sample: Sample, scope: Scope) -> None:
        """Make sure that the window held every member which `scope` or a bounded hypothesis
        reads. If it did not, widen it for the samples to come."""
        for condition in self._conditions(sample, self.survey.on_integers + self.survey.on_reals):
            if not any(is_open_ended(binder) for binder, _ in condition.bindings):
                condition.truth(scope)
        members = [slot for slot in scope.reads if isinstance(sample.leaves[slot], Member)]
        indices = [index for _, key in members for index in key]
        below = sample.window[0] + self.survey.shift - min(indices, default=1)
        above = max(indices, default=1) + self.survey.shift - sample.window[-1]
        if below > 0 or above > 0:
            self.margins = (self.margins[0] + max(below, 0), self.margins[1] + max(above, 0))
            raise Undefined("a family is read beyond the indices at which it was sampled")

    def _fix_integers(self, sample: Sample) -> None:
        survey = self.survey
        conditions = self._conditions(sample, survey.on_integers)
        for name in survey.sizes:
            sample.size(name)
        for _ in range(_INTEGER_ROUNDS):
            if survey.open_ended:
                self._open_window(sample)
            if survey.quantified:
                conditions = self._conditions(sample, survey.on_integers)
            scope = Scope(sample)
            failing = next((c for c in conditions if c.truth(scope) is not Truth.HOLDS), None)
            if failing is None:
                return
            self._raise_integer(sample, failing)
        raise Unmet(failing.statement if failing else survey.on_integers[0])

    def _raise_integer(self, sample: Sample, failing: Condition) -> None:
        """Set one side to the other, or add to an integer on the side that is too small."""
        assert isinstance(failing.statement, Relation)
        relation = failing.statement.oriented
        options = [(relation.left, relation.right)]
        if relation.sign in (Sign.EQ, Sign.NE):
            options.append((relation.right, relation.left))
        for side, other in sorted(options, key=lambda pair: not isinstance(pair[0], ATOMS)):
            scope = inside(Scope(sample), failing.bindings)
            value = scope.value(side)[0, 0]
            slots = [s for s in scope.reads if s in sample.integers and s not in sample.plan.frozen]
            wanted = scope.value(other)
            if not slots:
                continue
            slot, whole = self.rng.choice(slots), as_integer(wanted)
            if isinstance(side, ATOMS) and whole is not None:
                if relation.sign is Sign.EQ:
                    sample.assigned.add(slot)
                else:
                    whole += self.rng.randrange(2) + (relation.sign is not Sign.GE)
                if whole >= 1 or sample.integers[slot] is Domain.INDEX:
                    return sample.change(slot, scalar(whole))
            elif value <= wanted[0, 0]:
                return sample.change(slot, sample.values[slot] + scalar(1))
        raise Unmet(failing.statement)

    def _fix_reals(self, sample: Sample, conditions: list[Condition]) -> Scope:
        held: list[Condition] = []
        for _ in range(_REAL_ROUNDS):
            scope, mended = Scope(sample), None
            sample.doubtful = self.survey.endless
            for condition in conditions:
                found = condition.truth(scope)
                if found is Truth.CLOSE:
                    sample.doubt()
                if found < Truth.CLOSE:
                    self._mend(sample, condition, held, conditions)
                    scope, mended = Scope(sample), condition
                if _is_equation(condition) and condition not in held:
                    held.append(condition)
            if mended is None:
                return scope
        raise Unmet(mended.statement if mended else conditions[0].statement)

    def _mend(
        self, sample: Sample, failing: Condition, held: list[Condition], every: list[Condition]
    ) -> None:
        if not _is_equation(failing) or (
            failing.clue and failing.clue.kind is Kind.ORTHONORMAL and failing.slot is None
        ):
            self._aim(sample, failing)
        guards: dict[Slot, list[Condition]] = {}
        for condition in every:
            if condition.slot is not None:
                guards.setdefault(condition.slot, []).append(condition)
        held[:] = [each for each in held if each is not failing and _exists(each)]
        system = System(sample, failing, held, guards, [], self.nonlinear)
        movable = [s for s in failing.reads if s not in sample.integers]
        movable = [s for s in movable if s not in sample.plan.frozen]

        def reluctance(slot: Slot) -> float:
            traits = sample.traits.get(slot)
            fragile = traits is not None and bool(traits.definite or traits.rank or traits.bounds)
            shared = len(system.involving([slot])) > 1
            return (
                self.rng.random() + 0.6 * fragile + 0.5 * shared + (slot[0] in self.survey.pinned)
            )

        system.candidates = sorted(movable, key=reluctance)
        if affine.assign(system):
            return
        # Where zero is the only solution in one unknown, another unknown may offer more.
        trivial = None
        for values in affine.solutions(system, self.survey.inverted):
            if not _collapsed(sample, values):
                return system.adopt(values)
            trivial = trivial or values
        system.candidates = [s for s in system.candidates if s[0] not in self.survey.pinned]
        if failing.target is not None and _rescale(system):
            return
        if sample.plan.iterate and newton.solve(system, _collapsed(sample, trivial or {})):
            return
        trivial = trivial or affine.zero_solution(system)
        if trivial is None:
            raise Unmet(failing.statement)
        system.adopt(trivial)

    def _aim(self, sample: Sample, failing: Condition) -> None:
        """Draw a value for the clue's subject that has the trait."""
        if failing.clue is None or failing.slot is not None:
            raise Unmet(failing.statement)
        scope, traits = inside(Scope(sample), failing.bindings), Traits()
        add_trait(traits, failing.clue, scope)
        failing.target = sample.draw(traits, *scope.dimensions(failing.clue.subject.shape))


def _collapsed(sample: Sample, values: Mapping[Slot, Matrix]) -> list[Slot]:
    """The slots that the new values would make zero."""
    return [
        slot for slot, x in values.items() if is_exact(x) and not x and x != sample.values[slot]
    ]


def _rescale(system: System) -> bool:
    """Meet an inequality, such as a bound on a norm, by making one symbol smaller or larger."""
    for slot in system.candidates[:3]:
        for factor in _FACTORS if len(system.involving([slot])) == 1 else ():
            values = {slot: system.sample.values[slot] * factor}
            with suppress(Undefined, Imprecise):
                found = system.failing.truth(Scope(system.sample).bind(values))
                if found is Truth.HOLDS and system.admits(values):
                    system.failing.target = None
                    system.adopt(values)
                    return True
    return False


def _is_equation(condition: Condition) -> bool:
    """Whether solving must keep it. Symmetry and patterns of a slot keep themselves."""
    if condition.target is not None:
        return True
    if sign_of(condition.statement) is not Sign.EQ:
        return False
    if condition.clue is None:
        return True
    kind = condition.clue.kind
    return kind is not Kind.RANK and (condition.slot is None or kind not in _LINEAR)


def _exists(condition: Condition) -> bool:
    try:
        return bool(condition.reads)
    except OutOfRange:
        return False
