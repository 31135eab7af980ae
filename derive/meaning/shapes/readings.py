"""Reads an obligation as a problem for the engines, in the likeliest way and in the others."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from derive.expr.nodes import Apply, Domain, Member, Var
from derive.expr.sizes import ONE, Shape
from derive.expr.statements import Problem, Relation, Sign
from derive.expr.walk import free_vars, symbol_names, walk
from derive.meaning.errors import Clash, Unsupported
from derive.meaning.scope.context import MAX_HYPOTHESES, Context, Declaration, Fact
from derive.meaning.shapes import hypotheses
from derive.meaning.shapes.doubts import find_doubts
from derive.meaning.shapes.elaborate import SCALARS_ONLY, Choices, Elaborator
from derive.meaning.shapes.facts import elaborate_fact
from derive.meaning.shapes.guessing import MAX_GUESSES, Guesser
from derive.meaning.shapes.ranges import implied_ranges
from derive.meaning.shapes.survey import Survey, Variant

Symbol = Var | Member


@dataclass(frozen=True)
class Obligation:
    goal: Fact
    premises: tuple[Fact, ...] = ()
    variant: Variant = field(default_factory=Variant)

    def varied(self, **changes: Any) -> Obligation:
        return replace(self, variant=replace(self.variant, **changes))


class Reading:
    """One way to read an obligation. Most are only tried, so the rest is worked out on demand."""

    def __init__(self, problem: Problem, owner: Elaborator, made_up: list[str]) -> None:
        self.problem = problem
        self.choices = owner.choices
        self.options = owner.options
        self.symbols = _real_symbols(problem)
        self._owner, self._made_up = owner, made_up

    @cached_property
    def doubts(self) -> tuple[str, ...]:
        """Why a counterexample would not be conclusive."""
        return tuple(find_doubts(self._owner, self.problem, self._made_up))

    @property
    def open_symbols(self) -> list[Symbol]:
        """Those of which the author may have left something unsaid."""
        return [each for each in self.symbols if self._owner.symbols.is_vague(each.name)]

    @property
    def undeclared(self) -> list[Symbol]:
        return [each for each in self.symbols if each.name in self._owner.symbols.undeclared]

    @property
    def has_opaque_terms(self) -> bool:
        problem = self.problem
        return any(isinstance(node, Apply) for node in walk(problem.goal, *problem.hypotheses))


class Reader:
    def __init__(self, obligation: Obligation, context: Context) -> None:
        self.obligation = obligation
        self.context = context
        facts = (obligation.goal, *obligation.premises)
        roots = [root for fact in facts for root in (*fact.sides, *fact.ranges)]
        bearing = context.bearing_on(roots, context.hypotheses)
        self.hypotheses, self._left_out = bearing[-MAX_HYPOTHESES:], bearing[:-MAX_HYPOTHESES]
        stated = [root for fact in self.hypotheses for root in (*fact.sides, *fact.ranges)]
        self._guesser = Guesser(context, Survey.of(roots, stated, context), obligation.variant)
        self._lenient = False

    def best(self, start: Choices | None = None) -> Reading:
        """`start` holds guesses that served before. `Clash` means that the goal is to blame."""
        if self.hypotheses or self.obligation.premises:
            with suppress(Clash, Unsupported):
                return self._guesser.search(self._read, start)
            self._lenient = True
        return self._guesser.search(self._read, start)

    def read(self, choices: Choices) -> Reading:
        return self._guesser.attempt(self._read, choices)

    def clash(self) -> Clash | None:
        """Why the goal's shapes cannot agree, whatever the hypotheses."""
        try:
            self._guesser.search(
                lambda owner: elaborate_fact(owner, self.obligation.goal, is_goal=True)
            )
        except Clash as clash:
            return clash
        except Unsupported:
            pass
        return None

    def others(self, reading: Reading, kind: str = "") -> Iterator[tuple[str, Reading]]:
        """The well-formed readings that differ from one in a single guess, with that guess."""
        changes = [
            (about, option)
            for about, count in reading.options.items()
            for option in range(count)
            if option != reading.choices.get(about, 0) and about.startswith(kind)
        ]
        if not kind and any(not symbol.is_scalar for symbol in reading.undeclared):
            changes.append((SCALARS_ONLY, 1))
        for about, option in changes[-MAX_GUESSES:]:
            with suppress(Clash, Unsupported):
                yield about, self.read({**reading.choices, about: option})

    def squared(self, reading: Reading) -> Iterator[tuple[Var, Reading]]:
        """For each undeclared rectangular matrix, the reading in which it is square."""
        for symbol in reading.undeclared:
            if isinstance(symbol, Var) and ONE not in symbol.shape and not symbol.shape.is_square:
                context = self.context.copy()
                context.declarations[symbol.name] = Declaration("square")
                square = Var(symbol.name, Shape(symbol.shape.rows, symbol.shape.rows))
                with suppress(Clash, Unsupported):
                    yield square, Reader(self.obligation, context).read(reading.choices)

    def _read(self, owner: Elaborator) -> Reading:
        obligation, lenient = self.obligation, self._lenient
        pending = elaborate_fact(owner, obligation.goal, is_goal=True)
        stated = hypotheses.elaborate_hypotheses(owner, self.hypotheses, lenient)
        renamed = {name: owner.term(node) for name, node in obligation.variant.renamed}
        with owner.symbols.binding(renamed):
            premises = hypotheses.elaborate_hypotheses(owner, obligation.premises, lenient)
        made_up = owner.extents.settle()
        goal = pending.body()
        if owner.series.infinite and not (isinstance(goal, Relation) and goal.sign is Sign.EQ):
            raise Unsupported("an infinite sum is only compared term by term")
        if self._left_out:
            owner.doubt(f"more than {MAX_HYPOTHESES} hypotheses bear on it")
        given = [
            *pending.bounds(),
            *hypotheses.without_foreign(owner, goal, hypotheses.build_hypotheses(owner, stated)),
            *hypotheses.build_hypotheses(owner, premises, fixed=symbol_names(goal)),
            *hypotheses.ties(owner),
        ]
        given = hypotheses.connected(goal, list(dict.fromkeys(given)))
        given += implied_ranges(owner, goal, given)
        problem = Problem(goal, tuple(given), hypotheses.definitions_of(owner))
        return Reading(problem, owner, made_up)


def _real_symbols(problem: Problem) -> list[Symbol]:
    found: dict[str, Var | Member] = {}
    shapes: dict[tuple[type, str], Shape] = {}
    for root in (problem.goal, *problem.hypotheses):
        members = [node for node in walk(root) if isinstance(node, Member)]
        for symbol in (*free_vars(root), *members):
            if symbol.domain is Domain.REAL:
                found.setdefault(symbol.name, symbol)
            if shapes.setdefault((type(symbol), symbol.name), symbol.shape) != symbol.shape:
                raise Unsupported(f"`{symbol.name}` is used with two shapes")
    return list(found.values())
