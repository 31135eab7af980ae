"""Faults that show in the syntax alone, and the excuses for shapes that do not agree."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.meaning.scope import letters
from derive.meaning.scope.context import Context, Fact, shown
from derive.meaning.shapes.facts import SQUARE_PROPERTIES
from derive.read.formula.syntax import Syntax


def excuse_for_clash(goal: Fact, context: Context) -> str | None:
    """Why shapes that do not agree may be our own misreading."""
    if context.unread_convention:
        return context.unread_convention
    for key in sorted(context.reach(*goal.sides) & context.unread.keys()):
        shaped = letters.is_capital(key) or letters.is_bold(key) or context.usage.vectors[key]
        if shaped and key not in context.declarations:
            return f"of `{shown(key)}`, {context.unread[key]}"
    for key in sorted(context.reach(*goal.sides) & context.borrowed):
        return f"`{shown(key)}` is declared with more than one shape"
    roots = [*goal.sides, *(f for each in context.definitions_in(*goal.sides) for f in each.forms)]
    for node in (each for root in roots for each in root.walk()):
        if node.kind == "loose":
            return node.text
        if node.kind == "mul" and any(_may_be_adjoint(each, context) for each in node.args):
            return "a star may stand for the conjugate transpose"
    if context.is_opaque(*roots):
        return "part of it is not defined, or not understood"
    for fact in context.bearing_on(goal.sides, context.hypotheses):
        declared = context.declarations.get(fact.left.symbol or "")
        oblong = declared is not None and len(set(declared.sizes)) == 2
        of_sizes = fact.sign == "=" and not context.values(*fact.sides)
        if of_sizes or (oblong and fact.sign in SQUARE_PROPERTIES):
            return "the text relates its sizes in a way that is not understood"
    return None


def _may_be_adjoint(factor: Syntax, context: Context) -> bool:
    return "^*" in (factor.symbol or "") and not any(map(context.knows, context.keys(factor)))


def unbound_index(
    goal: Fact, premises: Sequence[Fact], context: Context, is_false: bool
) -> str | None:
    """An index that is free inside a sum on one side only, where it can only be a slip: the step
    is false, another sum binds the same letter, or the sum around it never uses its own index."""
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
            if is_false or name in bound_beside or _ignores_its_index(sums[-1]):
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
    if node.kind == "opaque" or (node.kind == "sub" and len(node.args) == 1):  # it was not parsed
        yield from ((letter, ()) for letter in re.sub(r"\\[A-Za-z]+", "", node.text))
    if node.kind == "series":
        yield from _free_indices(node.args[0], (*sums, node), context)
    else:
        for child in node.args[:1] if node.kind == "sub" else node.args:
            yield from _free_indices(child, sums, context)
