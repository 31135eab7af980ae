"""Ranges that go without saying: `x_k` beside a sum over the `x_i` is one of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.expr.base import Node
from derive.expr.nodes import (
    Add,
    Domain,
    Expr,
    Member,
    Number,
    Series,
    Stack,
    Var,
    number,
    size_expr,
)
from derive.expr.statements import Relation, Sign, Statement
from derive.expr.walk import free_vars, size_names, walk
from derive.meaning.shapes.workspace import Workspace


def ranges_beside(member: Member, root: Node) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Each index of a member, between the bounds of each sum that runs over its place."""
    for node in walk(root):
        if isinstance(node, Series):
            index, lower, upper = node.index, node.lower, node.upper
        elif isinstance(node, Stack):
            index, lower, upper = node.index, number(1), size_expr(node.height)
        else:
            continue
        for other in walk(node.body):
            if isinstance(other, Member) and other.name == member.name:
                pairs = zip(other.indices, member.indices, strict=False)
                yield from ((lower, own, upper) for place, own in pairs if place == index)


def within(lower: Expr, index: Expr, upper: Expr) -> list[Relation]:
    return [Relation(Sign.LE, lower, index), Relation(Sign.LE, index, upper)]


def implied_ranges(work: Workspace, goal: Statement, stated: Sequence[Statement]) -> list[Relation]:
    """For each free index of the goal that the text does not bound itself."""
    free = set(free_vars(goal))
    if not any(each.domain is Domain.INDEX for each in free):
        return []
    bounded = {
        v
        for each in stated
        if isinstance(each, Relation) and each.sign is not Sign.EQ
        for v in (each.left, each.right)
    }
    bounds = {
        v
        for node in walk(goal)
        if isinstance(node, Series)
        for end in (node.lower, node.upper)
        for v in free_vars(end)
    }
    sizes = size_names(goal)
    indices = {
        v for v in free - bounded - bounds if v.domain is Domain.INDEX and v.name not in sizes
    }
    found: dict[Expr, dict[tuple[Expr, Expr], None]] = {}
    for member in walk(goal) if indices else ():
        if isinstance(member, Member) and indices.intersection(member.indices):
            for lower, index, upper in ranges_beside(member, goal):
                ends = (*free_vars(lower), *free_vars(upper))
                if index in indices and all(v in free or v.domain is Domain.SIZE for v in ends):
                    found.setdefault(index, {})[lower, upper] = None
    facts = []
    for index, ((lower, upper), *others) in found.items():
        if others:
            work.doubt("the text does not say in which of the sums a free index lies")
        else:
            facts += within(lower, index, upper)
    return facts


def tacit_ranges(goal: Statement) -> list[Relation]:
    """What authors take for granted: that no sum is empty, that `x_2` is among the summed `x_i`,
    and that a free index is at neither end of a sum over neighbours."""
    free, facts = set(free_vars(goal)), []
    sums = [node for node in walk(goal) if isinstance(node, Series)]
    bound = {each.index for each in sums} - free
    for each in sums:
        if not (each.lower in (number(0), number(1)) and isinstance(each.upper, Var)):
            facts.append(Relation(Sign.LE, each.lower, each.upper))
    members = [node for node in walk(goal) if isinstance(node, Member)]
    shifted = {m.name for m in members if any(isinstance(at, Add) for at in m.indices)}
    for member in members:
        for lower, index, upper in ranges_beside(member, goal):
            if isinstance(index, Number) and index != lower:
                facts.append(Relation(Sign.LE, index, upper))
            elif (
                isinstance(index, Var)
                and index in free
                and index.domain is Domain.INDEX
                and member.name in shifted
            ):
                facts += [Relation(Sign.LT, lower, index), Relation(Sign.LT, index, upper)]
    return [fact for fact in dict.fromkeys(facts) if bound.isdisjoint(free_vars(fact))]
