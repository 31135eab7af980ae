"""A value that is said to solve a problem must at least satisfy it.

That it does proves nothing, since there may be other solutions. That it does not is an error.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from derive.judge import costs, decimals, doubts
from derive.judge.candidates import Candidates
from derive.judge.changes import is_same
from derive.judge.costs import Slip
from derive.judge.decide import counterexample
from derive.judge.edits import Edit, Editor
from derive.judge.inquiry import Inquiry
from derive.judge.rare_edits import RareEditor
from derive.judge.supports import Support
from derive.meaning.claims import Claim, Tone, ToSolve
from derive.meaning.scope import letters, substitutes, trees
from derive.meaning.scope.facts import About, Fact, Standing
from derive.meaning.shapes.readings import Reading
from derive.read.formula.syntax import Syntax
from derive.trial.outcome import Counterexample

_PLAIN = (Slip.SIGN, Slip.FACTOR, Slip.SQUARE, Slip.INVERSE, Slip.TRANSPOSE, Slip.ORDER, Slip.MARK)
_CONSTANTS = "ABCc"  # of integration
MAX_EDITS = 150
MAX_TRIED = 12  # edits that the shadow cannot rule out


@dataclass(frozen=True)
class Unsolved:
    which: int  # of the claim's problems
    edit: Edit | None = None  # after which it is a solution
    witness: tuple[Reading, Counterexample] | None = None


class _Check:
    """One condition, with one value put in."""

    def __init__(self, problem: ToSolve, condition: Fact, left: Syntax, value: Syntax) -> None:
        unknown, scope = problem.unknown, problem.scope
        left = unknown if left.kind == "optimum" else left
        marked = left if left.kind == "call" else trees.unmarked(left)

        def put(fact: Fact) -> Fact:
            sides = (substitutes.put(e, unknown, value, problem.variable) for e in fact.sides)
            return replace(fact, left=next(sides), right=next(sides))

        if problem.is_an_optimum or marked != left:  # nothing is put in under a derivative
            given = [Fact("=", trees.replaced(left, marked, unknown), value), *problem.beside]
        else:
            condition, given = put(condition), [*map(put, problem.beside)]
        scope = replace(scope, facts=(*scope.facts, *given))
        self._is_of_an_optimum = problem.is_an_optimum
        self.goal, self.inquiry = condition, Inquiry(Claim(condition, scope))

    @cached_property
    def support(self) -> Support:
        """With all else that is known nearby, which can only help it."""
        supports = self.inquiry.supports
        near = [each for each in supports.extras if each.standing is Standing.EARLIER]
        near = [each for each in near if not any(map(trees.has_derivative, each.sides))]
        chosen = (*supports.full.chosen, *supports.customs, *near[:3])
        return supports.of(chosen, supports.near_values)

    @property
    def agrees(self) -> bool | None:
        return self.inquiry.shadow(self.support).agrees()

    @property
    def fails(self) -> bool:
        return self.inquiry.look(self.goal, self.support.facts).fails

    @property
    def holds(self) -> bool:
        return self.inquiry.hold_edited(self.goal, self.support, None) is not None

    def refutation(self) -> tuple[Reading, Counterexample] | None:
        reading = self.inquiry.look(self.goal, self.support.facts).reading
        if reading is None or reading.work.doubts or reading.has_odd_shapes:
            return None
        # A system may be meant to have a solution, which a sample of its coefficients need not.
        if not (self._is_of_an_optimum or all(each.is_scalar for each in reading.symbols)):
            return None
        witness = counterexample(reading.problem)
        return (reading, witness) if witness else None


class Solutions:
    def __init__(self, edits: Candidates) -> None:
        self._edits, self._claim, self._goal = edits, edits.claim, edits.goal

    def _checks(self, problem: ToSolve, value: Syntax) -> list[_Check]:
        # A constant of integration is not yet fitted to the initial values.
        count = 1 if self._foreign(problem) else None
        return [
            _Check(problem, each, self._goal.left, value) for each in problem.conditions[:count]
        ]

    @cached_property
    def _as_written(self) -> list[list[_Check]]:
        return [self._checks(each, self._goal.right) for each in self._claim.to_solve]

    @cached_property
    def solved(self) -> int | None:
        """The first of its problems that it satisfies in a few trials."""
        for at, checks in enumerate(self._as_written):
            if all(
                each.inquiry.look(each.goal, each.support.facts).is_borne_out for each in checks
            ):
                return at
        return None

    def unsolved(self) -> Unsolved | None:
        claim = self._claim
        if self.solved is not None or any(doubts.not_real(claim)) or doubts.imaginary_unit(claim):
            return None
        if decimals.written_in(self._goal.right):
            return None  # it may be rounded
        failing = [at for at, own in enumerate(self._as_written) if any(e.fails for e in own)]
        undecided = [each for at, each in enumerate(claim.to_solve) if at not in failing]
        for at in failing:
            problem = claim.to_solve[at]
            edit = self._edit_for(problem)
            is_certain = self._is_meant(problem) and not any(map(self._is_meant, undecided))
            found = (each.refutation() for each in self._as_written[at] if is_certain)
            witness = next(filter(None, found), None)
            if edit or witness:
                return Unsolved(at, edit, witness)
        return None

    def _letters(self, problem: ToSolve, *roots: Syntax) -> set[str]:
        stems = problem.scope.names.values(*roots, *(f.right for f in problem.scope.behind(*roots)))
        return {letters.undecorated(each) for each in stems} - {"e", r"\pi"}

    def _foreign(self, problem: ToSolve) -> set[str]:
        """The symbols that the value has, and the problem has not."""
        own = self._letters(problem, *_sides(problem), *filter(None, [problem.variable]))
        return self._letters(problem, self._goal.right) - own

    def _is_meant(self, problem: ToSolve) -> bool:
        """Words say that it solves something, and it is made of this problem's symbols."""
        claim, value = self._claim, self._goal.right
        is_doubted = any(each.gap in costs.NEVER_SOLVED for each in doubts.of_the_text(claim))
        is_doubted |= any(problem.scope.said(trees.stems(value), About.DEPENDS, About.TENDS))
        # A symbol that it lacks may be another unknown, and one that it adds has its own story.
        given, shown = _givens(problem), _values_in(problem, value)
        added = shown - _values_in(problem, *_sides(problem))
        added -= {each for each in added if problem.variable and each[0] in _CONSTANTS}
        is_made_of = not added and (given <= shown or bool(problem.beside))
        is_made_of &= not any(decimals.written_in(f.right) for f in problem.scope.facts)
        is_doubted |= Tone.CONFINED in claim.tones or problem.is_qualified
        if not trees.stems(value):  # a number may be the edge of a range, or rounded
            is_doubted |= problem.is_an_optimum or any(map(decimals.written_in, _sides(problem)))
        # The entries of an optimum are often tied by a constraint that goes without saying.
        is_doubted |= problem.is_an_optimum and problem.unknown.kind == "sub"
        return problem.is_announced and is_made_of and not is_doubted

    def _edit_for(self, problem: ToSolve) -> Edit | None:
        tried = 0
        for edit in islice(self._candidates(problem), MAX_EDITS):
            value = self._edits.right_side_after(edit)
            if value is None or is_same(value, self._goal.right):
                continue
            checks = self._checks(problem, value)
            agrees = [each.agrees for each in checks]
            if False in agrees:
                continue
            if not any(each.fails for each in checks) and all(each.holds for each in checks):
                return edit
            if (tried := tried + 1) == MAX_TRIED:
                break
        return None

    def _candidates(self, problem: ToSolve) -> Iterator[Edit]:
        goal = self._goal
        if not self._edits.are_few or not trees.stems(goal.right) or goal.right.symbol:
            return  # one edit turns a number or a letter into many another
        editor = Editor(self._claim.wording.right, [goal.right], goal.left, self._edits.transpose)
        pool = [(each, 2.0) for each in dict.fromkeys(problem.conditions[0].left.symbols())]
        rare = RareEditor(editor, pool if problem.is_announced else [], lambda _: True)
        edits = chain(editor.edits(), rare.multipliers() if pool else ())
        yield from (each for each in edits if problem.is_announced or each.slip in _PLAIN)


def _sides(problem: ToSolve) -> list[Syntax]:
    return [side for each in (*problem.conditions, *problem.beside) for side in each.sides]


def _values_in(problem: ToSolve, *roots: Syntax) -> set[str]:
    """The symbols that have no value and count nothing, but for the problem's own."""
    names = problem.scope.names
    own = {*map(names.key, problem.unknown.symbols()), "e", r"\pi", "n", "N"}
    own |= {problem.variable.head} if problem.variable else set()
    roots += tuple(each.right for each in problem.scope.behind(*roots))
    own |= {e.args[0].head for root in roots for e in trees.of_kinds(root, "range")}
    found = (substitutes.plain(each) for root in roots for each in root.symbols())
    keys = {
        names.key(e)
        for e in found
        if not (names.counts(e.symbol or "") or letters.is_builtin(e.head))
    }
    return {each for each in keys - own if each not in names.defined}


def _givens(problem: ToSolve) -> set[str]:
    """Those on which a solution depends. A term without the unknown does not move an optimum."""
    if not problem.is_an_optimum:
        return _values_in(problem, *_sides(problem))
    terms = trees.terms(problem.conditions[0].left.args[0])
    return _values_in(problem, *(each for each in terms if trees.holds(each, problem.unknown)))
