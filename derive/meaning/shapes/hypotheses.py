"""Builds the hypotheses of a problem, and leaves out those that cannot bear on its goal."""

from __future__ import annotations

from collections.abc import Sequence

from derive.expr.nodes import Apply, Delta, Domain, Entry, Expr, Member, Opacity, Var
from derive.expr.sizes import ShapeError
from derive.expr.statements import ForAll, Statement, equal
from derive.expr.walk import free_vars, size_names, symbol_names, walk
from derive.meaning.errors import Clash, Unsupported
from derive.meaning.scope.context import Fact
from derive.meaning.scope.usage import is_transposed
from derive.meaning.shapes.doubts import counted_sizes
from derive.meaning.shapes.elaborate import Elaborator
from derive.meaning.shapes.facts import Pending, elaborate_fact

# Facts about a distribution put no constraint on the values that a formula is tried at.
_PROBABILITY = ("p", "q", "P", "E", r"\mathrm{", r"\mathbb{", r"\mathcal{", r"\langle", r"\int")


def elaborate_hypotheses(owner: Elaborator, facts: Sequence[Fact], lenient: bool) -> list[Pending]:
    """If `lenient`, a fact whose shapes do not fit is left out, and raises a doubt."""
    pending = []
    for fact in facts:
        try:
            pending.append(elaborate_fact(owner, fact))
        except (Clash, Unsupported) as error:
            if isinstance(error, Clash) and not lenient:
                raise
            if not _only_names(fact, owner):
                owner.doubt(
                    f"what line {fact.line} says of its symbols was not understood ({error})"
                )
    return pending


def _only_names(fact: Fact, owner: Elaborator) -> bool:
    """`B^T = ...` constrains nothing if B is new, and the step does not use it."""
    name = (fact.left.args[0] if is_transposed(fact.left) else fact.left).symbol
    is_new = name and not owner.context.knows(name) and name not in owner.survey.claimed
    return fact.sign == "=" and bool(is_new) and name not in owner.context.keys(fact.right)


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
        indexing = {
            c for n in walk(statement) if isinstance(n, Entry | Member | Delta) for c in n.children
        }
        for index in free_vars(statement):
            is_fixed = owner.context.knows(index.name) if fixed is None else index.name in fixed
            if index.domain is Domain.INDEX and index in indexing and not is_fixed:
                statement = ForAll(statement, index)
        built.append(statement)
    return built


def ties(owner: Elaborator) -> list[Statement]:
    return [equal(free.build(), value.build()) for free, value in owner.derivatives.ties.values()]


def without_foreign(
    owner: Elaborator, goal: Statement, hypotheses: list[Statement]
) -> list[Statement]:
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


def connected(goal: Statement, hypotheses: list[Statement]) -> list[Statement]:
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
