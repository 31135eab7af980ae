"""Finds what a value may be meant to solve: an equation or an objective just before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from derive.meaning.claims import ToSolve
from derive.meaning.discourse import customs
from derive.meaning.discourse.lifetimes import Lifetimes
from derive.meaning.discourse.slicing import scope_of
from derive.meaning.scope import letters, substitutes, trees
from derive.meaning.scope.degrees import degree
from derive.meaning.scope.facts import CUSTOM, Fact, Standing
from derive.meaning.scope.sets import is_a_whole_space
from derive.meaning.scope.usage import TIME
from derive.read.formula.syntax import ZERO, Syntax

MAX_SENTENCES = 4  # between a problem and its solution
MAX_PROBLEMS = 4
MAX_SIZE = 200  # nodes


class Solving:
    def __init__(self, lifetimes: Lifetimes) -> None:
        self._lifetimes, self._ledger = lifetimes, lifetimes.ledger
        self._shown: list[tuple[int, Fact]] = []  # expressions with no name, and their sentences
        self._said: dict[str, int] = {}  # the last sentence with each flag

    def hear(self, flags: frozenset[str]) -> None:
        self._said |= dict.fromkeys(flags, self._lifetimes.sentence)

    def show(self, expression: Syntax, line: int) -> None:
        is_an_optimum = expression.kind == "optimum" and len(expression.args) == 2
        body = expression.args[0] if is_an_optimum else expression
        own = self._lifetimes.sentence, Fact("objective", ZERO, body, line=line)
        self._shown = [*self._shown[-7:], own]

    def _is_said(self, flag: str, sentences: int) -> bool:
        return self._lifetimes.sentence - self._said.get(flag, -9) <= sentences

    def _is_announced(self, flag: str) -> bool:
        is_set_apart = any(self._is_said(each, 0) for each in ("negates", "replaces"))
        return self._is_said(flag, 0) and not is_set_apart

    def problems(self, goal: Fact, *, is_inferred: bool) -> tuple[ToSolve, ...]:
        """The latest first."""
        if goal.left.kind == "optimum":
            return tuple(self._of_its_own(goal))
        name = trees.unmarked(goal.left)
        is_a_name = name.symbol or (name.kind == "call" and name.args[0].symbol)
        if not is_a_name or trees.holds(goal.right, name) or goal.right.size > MAX_SIZE:
            return ()
        if self._is_said("guesses", 0):
            return ()
        recent = self._recent()
        found = [*self._equations(goal, recent, is_inferred), *self._objectives(goal, recent)]
        # A problem that has had its solution is over.
        origins, now = self._ledger.origins, self._lifetimes.sentence
        values = [f for f in recent if origins[f.number].sentence < now and _is_a_value(f, name)]
        found = [e for e in found if not any(v.line >= e.conditions[0].line for v in values)]
        return tuple(sorted(found, key=lambda each: -each.conditions[0].line)[:MAX_PROBLEMS])

    def _of_its_own(self, goal: Fact) -> Iterator[ToSolve]:
        """`\\arg\\max_p f = v`, where no constraint can hold `p` on an edge."""
        body, *variables = goal.left.args
        is_one = len(variables) == 1 and goal.left.text.startswith("arg")
        if not is_one or _is_clipped(goal.right) or self._is_said("constrained", 1):
            return
        unknown, *limits = variables[0].args if variables[0].kind == "range" else variables
        is_open = all(set(e.text.split()) <= {"<", ">"} and e.kind == "relation" for e in limits)
        if unknown.symbol and (is_open or is_a_whole_space(limits[0])):
            yield from self._stationary(goal, body, unknown, goal.line, is_announced=True)

    def _stationary(
        self, goal: Fact, objective: Syntax, unknown: Syntax, line: int, is_announced: bool
    ) -> Iterator[ToSolve]:
        if degree(objective, [unknown]) > 1:
            slope = trees.made("derivative", trees.bracketed([objective]), unknown, text=r"\nabla")
            own = self._posed(goal, (Fact("=", slope, line=line),), unknown, None, is_announced)
            yield replace(own, is_an_optimum=True)

    def _recent(self) -> list[Fact]:
        ledger, first = self._ledger, self._lifetimes.sentence - MAX_SENTENCES
        return [
            fact
            for fact in ledger.since(max(ledger.count - 16, 0))[::-1]
            if fact.sign == "=" and fact.standing is not Standing.DISTANT
            if ledger.origins[fact.number].sentence >= first
            if fact.left.size + fact.right.size < MAX_SIZE
        ]

    def _equations(self, goal: Fact, recent: list[Fact], is_inferred: bool) -> Iterator[ToSolve]:
        for fact in recent:
            unknown = _unknown_in(fact, goal.left)
            if unknown is None or fact.is_unwritten or fact.is_special_value:
                continue
            others = _system(fact, recent, unknown, goal.right)
            if _gives_another(fact, unknown, goal) and not (others and unknown in fact.sides):
                continue
            age = self._lifetimes.sentence - self._ledger.origins[fact.number].sentence
            is_meant = self._is_announced("solves") or (is_inferred and age <= 1)
            variable = substitutes.variable_of(fact, unknown, goal)
            has_slopes = any(map(trees.has_derivative, fact.sides))
            if variable:
                starts = (f for f in recent if substitutes.is_a_start(f, unknown, variable))
                yield self._posed(goal, (fact, *starts), unknown, variable, is_meant)
            elif has_slopes and self._is_announced("rests"):  # a constant solution
                yield self._posed(goal, (fact,), unknown, TIME, is_announced=True)
            elif goal.left.kind != "call" and not has_slopes:
                yield self._posed(goal, (fact,), unknown, None, is_meant, others)
            elif goal.left.kind == "call" and any(trees.holds(e, goal.left) for e in fact.sides):
                yield self._posed(goal, (fact,), goal.left, None, is_meant)

    def _objectives(self, goal: Fact, recent: list[Fact]) -> Iterator[ToSolve]:
        is_starred = "^*" in goal.left.head or goal.left.text.endswith(("opt", "opt}"))
        is_a_point = goal.left.kind != "call" and not _is_clipped(goal.right)
        if not (is_a_point and (is_starred or self._is_said("optimum", MAX_SENTENCES))):
            return
        is_meant = self._is_announced("optimum") and not self._is_said("constrained", MAX_SENTENCES)
        first = self._lifetimes.sentence - MAX_SENTENCES
        named = (f for f in recent if f.left.symbol or "call" in trees.kinds(f.left))
        for fact in (*named, *(each for at, each in self._shown[::-1] if at >= first)):
            unknown = _unknown_in(replace(fact, left=ZERO), goal.left)
            if unknown is None or trees.has_derivative(fact.left) or fact.left == unknown:
                continue
            if not letters.is_decorated(fact.left.head):  # else it is an estimate itself
                yield from self._stationary(goal, fact.right, unknown, fact.line, is_meant)

    def _posed(
        self,
        goal: Fact,
        conditions: tuple[Fact, ...],
        unknown: Syntax,
        variable: Syntax | None,
        is_announced: bool,
        others: Sequence[Fact] = (),
    ) -> ToSolve:
        """Further equations on the unknown are left out, since they may be this one again."""
        roots = [goal.right, *(side for each in (*conditions, *others) for side in each.sides)]
        scope = scope_of(self._ledger, roots, but=[each.number for each in (*conditions, *others)])
        name = unknown.args[0] if unknown.kind == "call" else unknown
        stems = trees.stems(name)
        # The values of its other unknowns come after it. Earlier ones are of another example.
        near = [
            f
            for f in scope.facts
            if f.standing is not Standing.DISTANT
            if not (f.is_special_value and f.definition and f.number < conditions[0].number)
        ]
        behind = [f for f in scope.behind(*roots, among=near) if not trees.holds(f.left, name)]
        facts = [
            replace(f, standing=Standing.STATED) if f in behind else f
            for f in near
            if f in behind or not stems & f.stems or (f.sign != "=" and f.left.bare.symbol)
        ]
        # With the unknown put in, `x_0` is a constant and no entry of it.
        uses = (
            e for e in scope.usage.uses if not (e[0] == "varies" and e[1].split("^")[0] in stems)
        )
        scope = replace(scope, facts=tuple(facts), usage=replace(scope.usage, uses=frozenset(uses)))
        whole = Fact("=", trees.made("add", *roots[1:]), goal.right)
        facts += (each for each in customs.assumed_of(whole, scope) if each.number == CUSTOM)
        own, beside = (
            tuple(Fact("=", *f.sides, f.ranges, line=f.line, source=f.number) for f in each)
            for each in (conditions, others)
        )
        scope = replace(scope, facts=tuple(facts))
        is_qualified = self._is_said("says_more", 0)
        return ToSolve(
            own, unknown, scope, variable, is_announced, beside=beside, is_qualified=is_qualified
        )


def _system(equation: Fact, recent: Sequence[Fact], unknown: Syntax, value: Syntax) -> list[Fact]:
    """One more equation for each symbol that the solution has done away with, if there is one."""

    def symbols(fact: Fact) -> set[Syntax]:
        return {each for side in fact.sides for each in side.symbols()} - {
            unknown,
            *value.symbols(),
        }

    found: list[Fact] = []
    plain = [f for f in recent if f is not equation and not any(map(trees.has_unknown, f.sides))]
    plain = [each for each in plain if not each.is_special_value]
    for symbol in sorted(symbols(equation), key=str)[:MAX_PROBLEMS]:
        usable = (f for f in plain if f not in found and symbol in symbols(f) <= symbols(equation))
        found += islice(usable, 1)
    return found if len(found) == len(symbols(equation)) else []


def _is_clipped(value: Syntax) -> bool:
    return not trees.kinds(value).isdisjoint(("cases", "optimum")) or value.text in ("min", "max")


def _is_a_value(fact: Fact, name: Syntax) -> bool:
    """Of the same unknown, perhaps under another accent."""
    own = trees.unmarked(fact.left)
    is_kin = letters.letter(own.head) == letters.letter(name.head) and own.args[1:] == name.args[1:]
    return bool(own.symbol) and is_kin and not trees.holds(fact.right, own)


def _gives_another(equation: Fact, unknown: Syntax, solution: Fact) -> bool:
    """It gives the unknown a value, or gives one to a name that the solution does not use."""
    left, right = (each.bare for each in equation.sides)
    if solution.left.kind == "call" and solution.left in (left, right):
        return True
    if unknown in (left, right):
        return not all(trees.holds(each, unknown) for each in (left, right))
    name = left.args[0] if left.kind == "call" else left
    is_a_name = name.symbol is not None and substitutes.plain(name) != unknown
    return is_a_name and not trees.holds(solution.right, left)


def _unknown_in(fact: Fact, name: Syntax) -> Syntax | None:
    """The name itself, or the one symbol that it marks, as `\\hat\\theta` and `x_p` do."""
    name = trees.unmarked(name.args[0] if name.kind == "call" else name)
    if substitutes.plain(name) != name:  # a rate is no mark on its function
        return None
    written = dict.fromkeys(substitutes.plain(s) for side in fact.sides for s in side.symbols())
    if name in written:
        return name
    kin = [each for each in written if letters.letter(each.head) == letters.letter(name.head)]
    kin = [e for e in kin if e.kind == "name" or e.args[1:] == name.args[1:]]
    is_numbered = name.kind == "sub" and name.text[:1] in "0ijktnh"  # a start, an iterate, a part
    is_marked = len(kin) == 1 and not letters.is_decorated(kin[0].head)
    return kin[0] if is_marked and not (is_numbered and kin[0].kind == "name") else None
