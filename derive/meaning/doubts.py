"""The reasons why a counterexample to a problem need not be one to what the author meant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.expr.base import Node
from derive.expr.nodes import Derivative, Domain, Entry, Member, Mul, Series, Var
from derive.expr.statements import ForAll, Problem, Relation, Sign
from derive.expr.walk import free_vars, symbol_names, walk
from derive.meaning.context import Context, Fact
from derive.meaning.elaborate import Elaborator
from derive.read.formula.syntax import Syntax


def find_doubts(owner: Elaborator, problem: Problem, made_up: Sequence[str]) -> Iterator[str]:
    context, goal = owner.context, problem.goal
    for key in sorted(owner.survey.keys & context.unread.keys()):
        yield f"`{key.removesuffix('()').split('_{1}*')[0].split('_{2}*')[0]}`: {context.unread[key]}"
    if context.unread_assumption:
        yield context.unread_assumption
    yield from _one_sided(owner, problem)
    yield from owner.doubts
    names = symbol_names(goal)
    for part, whole in owner.related:
        if whole in names and part in symbol_names(goal, *problem.hypotheses):
            yield f"the text does not say how `{part}` and `{whole}` are related"
    if made_up and (counted := counted_sizes(goal)):
        yield f"the text does not say of what `{counted[0]}` is the size"
    if len(owner.sets) > 1 and _sides_differ_in(goal, {f"|{title}|" for title in owner.sets}):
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
        if (name in left) != (name in right) and name not in tied:
            if name in owner.symbols.undeclared and not (name in sizes and name in shaped):
                yield f"`{name}` is not declared or defined, and occurs on one side only"


def unbound_index(goal: Fact, premises: Sequence[Fact], context: Context) -> str | None:
    """An index that is free inside a sum on one side only, where it can only be a slip: another
    sum beside it binds the same letter, or the sum around it never uses its own index."""
    stated = {limits.args[0].text for limits in goal.ranges}
    for premise in premises:
        stated.update(
            name for side in premise.sides for name, _ in _free_indices(side, (), context)
        )
    for side, other in (goal.sides, goal.sides[::-1]):
        elsewhere = stated | {name for name, _ in _free_indices(other, (), context)}
        bound_beside = {node.args[0].text for node in side.walk() if node.kind == "range"}
        for name, sums in _free_indices(side, (), context):
            if name in elsewhere or context.knows(name) or name in context.sizes or not sums:
                continue
            if name in bound_beside or _ignores_its_index(sums[-1]):
                return name
    return None


def _ignores_its_index(series: Syntax) -> bool:
    written = {each.text for each in series.args[0].walk()}
    return all(
        limits.text == "=" and limits.args[0].text not in written for limits in series.args[1:]
    )


def _free_indices(
    node: Syntax, sums: tuple[Syntax, ...], context: Context
) -> Iterator[tuple[str, tuple[Syntax, ...]]]:
    """Each subscript letter that no sum binds, with the sums around it."""
    if node.kind == "sub" and not context.knows(node.symbol or ""):
        bound = {limits.args[0].text for each in sums for limits in each.args[1:]}
        for index in node.args[1:]:
            for each in index.walk():
                if (
                    each.kind == "name"
                    and each.text not in bound
                    and context.usage.is_index(each.text)
                ):
                    yield each.text, sums
    if node.kind == "series":
        yield from _free_indices(node.args[0], (*sums, node), context)
    else:
        for child in node.args[:1] if node.kind == "sub" else node.args:
            yield from _free_indices(child, sums, context)
