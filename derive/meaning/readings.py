"""Searches for the most plausible guesses under which an obligation is well formed."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from derive.expr.nodes import Apply, Domain, Expr, Member, Opacity, Var
from derive.expr.sizes import ONE, Shape, ShapeError
from derive.expr.statements import ForAll, Problem, Relation, Sign, Statement, equal
from derive.expr.walk import free_vars, size_names, symbol_names, walk
from derive.meaning import letters
from derive.meaning.context import MAX_HYPOTHESES, Context, Declaration, Fact
from derive.meaning.doubts import counted_sizes, find_doubts
from derive.meaning.elaborate import Elaborator, Survey, Variant
from derive.meaning.errors import Clash, Misfit, Unsupported
from derive.meaning.facts import SQUARE_PROPERTIES, Pending, elaborate_fact
from derive.read.formula.syntax import Syntax

MAX_GUESSES = 60
# Facts about a distribution put no constraint on the values that a formula is tried at.
_PROBABILITY = ("p", "q", "P", "E", r"\mathrm{", r"\mathbb{", r"\mathcal{", r"\langle", r"\int")
T = TypeVar("T")
Choices = Mapping[str, int]


@dataclass(frozen=True)
class Obligation:
    goal: Fact
    premises: tuple[Fact, ...] = ()
    variant: Variant = Variant()


@dataclass(frozen=True)
class Reading:
    problem: Problem
    doubts: tuple[str, ...]  # why a counterexample would not be conclusive
    open_symbols: tuple[Expr, ...]  # of which the author may have left something unsaid
    undeclared: tuple[Expr, ...]
    symbols: tuple[Var | Member, ...]
    choices: Choices
    options: Mapping[str, Sequence[object]]

    @property
    def has_opaque_terms(self) -> bool:
        return any(
            isinstance(node, Apply) for node in walk(self.problem.goal, *self.problem.hypotheses)
        )


def search(attempt: Callable[[Choices], T], *, scalars_early: bool) -> T:
    """Try the likeliest guesses, then change those that each clash blames, fewest changes first."""
    queue: deque[dict[str, int]] = deque([{}])
    seen: set[frozenset[tuple[str, int]]] = set()
    first: Clash | None = None
    scalars: dict[str, int] = {"scalars only": 1}
    while queue and len(seen) < MAX_GUESSES:
        choices = queue.popleft()
        if (key := frozenset(choices.items())) in seen:
            continue
        seen.add(key)
        try:
            return attempt(choices)
        except Clash as clash:
            if first is None and clash.guesses and scalars_early:
                queue.append(scalars)
            first = first or clash
            for about in sorted(clash.guesses - choices.keys()):
                queue.extend({**choices, about: k} for k in range(1, clash.options.get(about, 0)))
        except Unsupported:
            if first is None:
                raise
    assert first is not None
    if first.guesses and not scalars_early:
        try:
            return attempt(scalars)
        except (Clash, Unsupported):
            pass
    if queue:
        raise Unsupported("no shapes were found under which it is well formed")
    raise Unsupported(str(first)) if isinstance(first, Misfit) else first


class Reader:
    """Reads one obligation in one context."""

    def __init__(self, obligation: Obligation, context: Context) -> None:
        self.obligation = obligation
        self.context = context
        facts = (obligation.goal, *obligation.premises)
        roots = [root for fact in facts for root in (*fact.sides, *fact.ranges)]
        self.hypotheses = context.bearing_on(roots, context.hypotheses)
        self.left_out = len(self.hypotheses) > MAX_HYPOTHESES
        del self.hypotheses[:-MAX_HYPOTHESES]
        stated = [root for fact in self.hypotheses for root in (*fact.sides, *fact.ranges)]
        self.survey = Survey.of(roots, stated, context)

    def best(self) -> Reading:
        """Raises `Clash` only if the goal itself is to blame."""
        early = not self.survey.shows_matrices
        try:
            return search(self.read, scalars_early=early)
        except (Clash, Unsupported):
            if not self.hypotheses and not self.obligation.premises:
                raise
        self.lenient = True
        return search(self.read, scalars_early=early)

    lenient = False  # a hypothesis whose shapes do not fit is left out

    def likeliest(self) -> Reading:
        return self.read({})

    def goal_alone(self) -> None:
        """Only check that the goal's shapes can agree."""

        def attempt(choices: Choices) -> None:
            owner = Elaborator(self.context, self.survey, self.obligation.variant, choices)
            with owner.counting_options():
                elaborate_fact(owner, self.obligation.goal)

        search(attempt, scalars_early=not self.survey.shows_matrices)

    def excuse_for_clash(self) -> str | None:
        """Why shapes that do not agree may be our misreading."""
        context, goal = self.context, self.obligation.goal
        for key in sorted(context.reach(*goal.sides) & context.unread.keys()):
            shaped = letters.is_capital(key) or letters.is_bold(key) or context.usage.vectors[key]
            if shaped and key not in context.declarations:
                return f"of `{key}`, {context.unread[key]}"
        forms = [
            f
            for key in context.reach(*goal.sides) & context.definitions.keys()
            for f in context.definitions[key].forms
        ]
        for node in (each for side in (*goal.sides, *forms) for each in side.walk()):
            if node.kind == "loose":
                return node.text
        if any(map(context.is_opaque, (*goal.sides, *forms))):
            return "part of it is not defined, or not understood"
        sizes = [
            fact for fact in self.hypotheses if fact.sign == "=" and not context.values(*fact.sides)
        ]
        squares = [
            fact
            for fact in self.hypotheses
            if fact.sign in SQUARE_PROPERTIES and not self._is_square(fact.left)
        ]
        return (
            "the text relates its sizes in a way that is not understood"
            if sizes or squares
            else None
        )

    def _is_square(self, subject: Syntax) -> bool:
        declared = self.context.declarations.get(subject.symbol or "")
        return not declared or len(declared.sizes) < 2 or declared.sizes[0] == declared.sizes[1]

    def squared(self, reading: Reading) -> Iterator[tuple[str, Problem]]:
        """The problem with each undeclared rectangular matrix taken to be square."""
        for symbol in reading.undeclared:
            if isinstance(symbol, Var) and ONE not in symbol.shape and not symbol.shape.is_square:
                square = replace(
                    self.context,
                    declarations={**self.context.declarations, symbol.name: Declaration("square")},
                )
                try:
                    problem = Reader(self.obligation, square).read(reading.choices).problem
                except (Clash, Unsupported):
                    continue
                rows = symbol.shape.rows
                yield rf"{symbol.name} \in \mathbb{{R}}^{{{rows} \times {rows}}}", problem

    def others(self, reading: Reading, kind: str = "") -> Iterator[tuple[str, Reading]]:
        """The well-formed readings that differ from one in a single guess, with that guess."""
        changes = [
            (about, k)
            for about, options in reading.options.items()
            for k in range(len(options))
            if k != reading.choices.get(about, 0) and about.startswith(kind)
        ]
        if not kind and any(not symbol.is_scalar for symbol in reading.undeclared):
            changes.append(("scalars only", 1))
        for about, k in changes[-MAX_GUESSES:]:
            try:
                yield about, self.read({**reading.choices, about: k})
            except (Clash, Unsupported):
                continue

    def read(self, choices: Choices) -> Reading:
        owner = Elaborator(self.context, self.survey, self.obligation.variant, choices)
        try:
            with owner.counting_options():
                return self._read(owner)
        except ShapeError as error:
            raise Unsupported(f"its shapes could not be settled: {error}") from None

    def _read(self, owner: Elaborator) -> Reading:
        goal = elaborate_fact(owner, self.obligation.goal)
        stated = elaborate_hypotheses(owner, self.hypotheses, self.lenient)
        renamed = {name: owner.term(node) for name, node in self.obligation.variant.renamed}
        with owner.symbols.binding(renamed):
            premises = elaborate_hypotheses(owner, self.obligation.premises, self.lenient)
        made_up = owner.settle()
        statement = goal.body()
        if owner.equalities_only and not (
            isinstance(statement, Relation) and statement.sign is Sign.EQ
        ):
            raise Unsupported("an infinite sum is only compared term by term")
        hypotheses = goal.bounds() + _relevant(owner, statement, build_hypotheses(owner, stated))
        hypotheses += build_hypotheses(owner, premises, fixed=symbol_names(statement))
        hypotheses += [equal(variable.build(), value.build()) for variable, value in owner.ties]
        hypotheses = _connected(statement, hypotheses)
        if self.left_out:
            owner.doubt(f"more than {MAX_HYPOTHESES} hypotheses bear on it")
        problem = Problem(statement, tuple(dict.fromkeys(hypotheses)), definitions_of(owner))
        symbols = _real_symbols(problem)
        return Reading(
            problem,
            tuple(find_doubts(owner, problem, made_up)),
            tuple(each for name, each in symbols.items() if owner.is_vague(name)),
            tuple(each for name, each in symbols.items() if name in owner.symbols.undeclared),
            tuple(symbols.values()),
            owner.choices,
            owner.options,
        )


def elaborate_hypotheses(owner: Elaborator, facts: Sequence[Fact], lenient: bool) -> list[Pending]:
    pending = []
    for fact in facts:
        try:
            pending.append(elaborate_fact(owner, fact))
        except (Clash, Unsupported) as error:
            if isinstance(error, Clash) and not lenient:
                raise
            owner.doubt(f"what line {fact.line} says of its symbols was not understood ({error})")
    return pending


def build_hypotheses(
    owner: Elaborator, pending: Sequence[Pending], fixed: Sequence[str] | None = None
) -> list[Statement]:
    """A free index means "for each", unless the text fixes it or the goal shares it."""
    built = []
    for each in pending:
        try:
            statement = each.for_all()
        except (Unsupported, ShapeError) as error:
            owner.doubt(f"a hypothesis on its symbols was not understood ({error})")
            continue
        for variable in free_vars(statement):
            is_fixed = (
                owner.context.knows(variable.name) if fixed is None else variable.name in fixed
            )
            if variable.domain is Domain.INDEX and not is_fixed:
                if any(
                    isinstance(node, Expr)
                    and not isinstance(node, Var)
                    and variable in node.children
                    and type(node).__name__ in ("Entry", "Member", "Delta")
                    for node in walk(statement)
                ):
                    statement = ForAll(statement, variable)
        built.append(statement)
    return built


def _relevant(owner: Elaborator, goal: Statement, hypotheses: list[Statement]) -> list[Statement]:
    """Without those about opaque terms that the goal lacks, which no sample could meet."""
    shared = {node.name for node in walk(goal) if isinstance(node, Apply)}
    kept = []
    for hypothesis in hypotheses:
        foreign = [n for n in walk(hypothesis) if isinstance(n, Apply) and n.name not in shared]
        if not foreign:
            kept.append(hypothesis)
        elif all(term.opacity is not Opacity.HIDDEN for term in foreign):
            owner.doubt(
                f"a hypothesis on its symbols uses `{foreign[0].name}`, which is not defined"
            )
        elif not any(term.name.startswith(_PROBABILITY) for term in foreign):
            owner.doubt("a hypothesis on its symbols is not understood")
    return kept


def _connected(goal: Statement, hypotheses: list[Statement]) -> list[Statement]:
    reached = {*symbol_names(goal), *size_names(goal)}
    counted = set(counted_sizes(goal))
    waiting = {}
    for each in hypotheses:
        counts = {v.name for v in free_vars(each) if v.domain is not Domain.REAL}
        names = set(symbol_names(each))
        waiting[each] = (
            (names - counts or names) | counted.intersection(size_names(each)),
            names | set(size_names(each)),
        )
    while touching := [each for each, (own, _) in waiting.items() if not own or own & reached]:
        for each in touching:
            reached |= waiting.pop(each)[1]
    return [each for each in hypotheses if each not in waiting]


def definitions_of(owner: Elaborator) -> tuple[tuple[Var, Expr], ...]:
    built = []
    for name, term in owner.symbols.defined.items():
        try:
            value = term.build()
        except (Unsupported, ShapeError):
            continue
        built.append((Var(name, value.shape), value))
    return tuple(built)


def _real_symbols(problem: Problem) -> dict[str, Var | Member]:
    found: dict[str, Var | Member] = {}
    shapes: dict[tuple[type, str], Shape] = {}
    for root in (problem.goal, *problem.hypotheses):
        members = [node for node in walk(root) if isinstance(node, Member)]
        for symbol in (*free_vars(root), *members):
            if symbol.domain is Domain.REAL:
                found.setdefault(symbol.name, symbol)
            if shapes.setdefault((type(symbol), symbol.name), symbol.shape) != symbol.shape:
                raise Unsupported(f"`{symbol.name}` is used with two shapes")
    return found
