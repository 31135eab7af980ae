"""The reasons why a counterexample to a problem need not be one to what the author meant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.expr.base import Node
from derive.expr.nodes import Derivative, Domain, Entry, Member, Mul, Series, Var
from derive.expr.statements import ForAll, Problem, Relation, Sign
from derive.expr.walk import free_vars, symbol_names, walk
from derive.meaning.scope.context import shown
from derive.meaning.shapes.elaborate import Elaborator

ONE_SIDED = "is not declared or defined, and occurs on one side only"


def find_doubts(owner: Elaborator, problem: Problem, made_up: Sequence[str]) -> Iterator[str]:
    context, goal = owner.context, problem.goal
    for key in sorted(owner.survey.keys & context.unread.keys()):
        yield f"`{shown(key)}`: {context.unread[key]}"
    yield from filter(None, (context.unread_assumption, context.unread_convention))
    yield from _one_sided(owner, problem)
    yield from owner.doubts
    names = symbol_names(goal)
    for part, whole in owner.subscripts.related:
        if whole in names and part in symbol_names(goal, *problem.hypotheses):
            yield f"the text does not say how `{part}` and `{whole}` are related"
    if made_up and (counted := counted_sizes(goal)):
        yield f"the text does not say of what `{counted[0]}` is the size"
    if len(owner.series.sets) > 1 and _sides_differ_in(
        goal, {f"|{title}|" for title in owner.series.sets}
    ):
        yield "the text does not say how the sets that it sums over are related"
    free = set(free_vars(goal))
    if isinstance(goal, Relation):
        for variable in free_vars(goal):
            lopsided = _sides_differ_in(goal, {variable.name}) and not context.knows(variable.name)
            if variable.domain is Domain.INDEX and lopsided and _repeats(goal, variable):
                yield f"the repeated index `{variable.name}` may be summed over"
    for hypothesis in problem.hypotheses:
        indexed = any(isinstance(node, Entry | Member) for node in walk(hypothesis))
        for variable in free_vars(hypothesis):
            if indexed and variable.domain is Domain.INDEX and variable not in free:
                yield f"a hypothesis may be meant for every `{variable.name}`"


def counted_sizes(root: Node) -> list[str]:
    """The sizes that occur as numbers, and not only as bounds or indices."""
    found, pending, seen = [], [root], set()
    while pending:
        node = pending.pop()
        if node in seen or isinstance(node, Member):
            continue
        seen.add(node)
        if isinstance(node, Var) and node.domain is Domain.SIZE:
            found.append(node.name)
        pending += node.children[:1] if isinstance(node, Series | Entry) else node.children
    bounds = {
        name for node in walk(root) if isinstance(node, Series) for name in symbol_names(node.upper)
    }
    return [name for name in found if name not in bounds]


def _repeats(goal: Relation, index: Var) -> bool:
    products = (node for node in walk(goal) if isinstance(node, Mul))
    in_sums = {node for each in walk(goal) if isinstance(each, Series) for node in walk(each.body)}
    return any(
        sum(index in free_vars(factor) for factor in product.factors) > 1
        for product in products
        if product not in in_sums
    )


def _sides_differ_in(goal: object, names: set[str]) -> bool:
    if not isinstance(goal, Relation):
        return False
    return bool(names & (set(symbol_names(goal.left)) ^ set(symbol_names(goal.right))))


def _one_sided(owner: Elaborator, problem: Problem) -> Iterator[str]:
    goal = problem.goal
    if not isinstance(goal, Relation):
        return
    left, right = symbol_names(goal.left), symbol_names(goal.right)
    tied: set[str] = set()
    # An equation may hold for every value of a variable, which a derivative would not see.
    differentiates = any(isinstance(node, Derivative) for node in walk(goal))
    for hypothesis in () if differentiates else problem.hypotheses:
        while isinstance(hypothesis, ForAll):
            hypothesis = hypothesis.body
        names = symbol_names(hypothesis)
        if isinstance(hypothesis, Relation) and hypothesis.sign is Sign.EQ and len(names) > 1:
            tied.update(names)
    sizes = {v.name for v in walk(goal) if isinstance(v, Var) and v.domain is not Domain.REAL}
    bounds = {
        name for node in walk(goal) if isinstance(node, Series) for name in symbol_names(node.upper)
    }
    shaped = owner.context.sizes | bounds | owner.symbols.indices.keys()
    for name in (*left, *right):
        if (name in left) == (name in right) or name in tied or (name in sizes and name in shaped):
            continue
        if name in owner.symbols.undeclared:
            yield f"`{name}` {ONE_SIDED}"
        elif owner.symbols.keys.get(name, set()) & owner.context.discussed:
            yield f"`{name}` occurs on one side only, and the text speaks of it in unknown words"
        elif owner.context.prepared_data:
            yield owner.context.prepared_data
