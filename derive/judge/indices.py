"""An index that no sum binds, where that can only be a slip."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.meaning.claims import Claim
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import Standing
from derive.meaning.scope.names import Names
from derive.read.formula.syntax import Syntax


def unbound_index(claim: Claim, *, is_false: bool) -> str | None:
    """One that is free inside a sum on one side only, while the step is false, another sum binds
    the same letter, or the sum around it never uses its own index."""
    goal, names = claim.goal, claim.scope.names
    if "einstein" in claim.scope.conventions:
        return None
    stated = {limits.args[0].text for limits in goal.ranges}
    leading = (side for fact in claim.scope.facts if fact.leads for side in fact.sides)
    stated.update(name for side in leading for name, _ in _free_indices(side, (), names))
    near = (each for each in claim.scope.facts if each.standing < Standing.DISTANT)
    known = {
        *names.declarations,
        *claim.scope.sizes,
        *(f.definition.key for f in near if f.definition),
    }
    for side, other in (goal.sides, goal.sides[::-1]):
        if side is goal.left and claim.left_is_wrong:
            continue
        elsewhere = stated | {name for name, _ in _free_indices(other, (), names)}
        bound_beside = {node.args[0].text for node in side.walk() if node.kind == "range"}
        bound_beside -= {name for name, sums in _free_indices(side, (), names) if not sums}
        for name, sums in _free_indices(side, (), names):
            if sums and _ignores_its_index(sums[-1]) and _ends_at(sums[-1], name):
                if goal.sign == "=":  # a bound may well put the last term for each
                    return name
                continue
            if name in elsewhere or name in known or not sums:
                continue
            # What is said to be 0 is so for each value of a free index.
            is_bound_beside = name in bound_beside and not trees.is_zero(other)
            if is_false or is_bound_beside or _ignores_its_index(sums[-1]):
                return name
    return None


def idle_sum(claim: Claim) -> str | None:
    """The same where nothing is claimed: only a sum that never uses its own index is a slip."""
    name = unbound_index(claim, is_false=False)
    found = (
        each for side in claim.goal.sides for each in _free_indices(side, (), claim.scope.names)
    )
    is_idle = any(own == name and sums and _ignores_its_index(sums[-1]) for own, sums in found)
    return name if is_idle else None


def captured_index(claim: Claim) -> str | None:
    """The `i` of `p_j = \\sum_j f_{ij}`: the sum has taken the other side's index instead."""
    goal, names = claim.goal, claim.scope.names
    for side, other in (goal.sides, goal.sides[::-1]) if goal.sign == "=" else ():
        outer = trees.free_letters(other)
        for series in trees.of_kinds(side, "series"):
            taken = {
                each.args[0].text for each in series.args[1:] if each.text in ("=", "")
            } & outer
            rest = trees.replaced(side, series, trees.ONE)
            known = trees.mentions(other).union(*map(trees.mentions, (rest, *series.args[1:])))
            stray = (_places_in(series.args[0]) & trees.free_letters(side)) - known
            stray -= {limits.args[0].text for limits in goal.ranges}
            for name in sorted(stray) if taken - trees.free_letters(side) else ():
                if names.usage.is_index(name) and not names.knows(name) and name != "t":
                    return name
    return None


def _places_in(body: Syntax) -> set[str]:
    """The letters that stand as subscripts, or alone in square brackets."""
    lists = [each.args[1:] for each in trees.subscripted(body)]
    lists += [each.items for each in trees.of_kinds(body, "group") if each.text == "["]
    return {each.text for places in lists for each in places if each.kind == "name"}


def _ends_at(series: Syntax, name: str) -> bool:
    """As in `\\sum_{i=1}^n x_n`, where the bound has taken the place of the index."""
    is_only = all(
        each.args[1:] == (trees.name(name),) for each in trees.subscripted(series.args[0])
    )
    return is_only and all(each.args[-1].text == name for each in series.args[1:])


def _ignores_its_index(series: Syntax) -> bool:
    written = " ".join(each.text for each in series.args[0].walk() if each.kind != "function")
    used = trees.mentions(series.args[0]).union(letters.written_in(written))
    return all(each.text == "=" and each.args[0].text not in used for each in series.args[1:])


def _free_indices(
    node: Syntax, sums: tuple[Syntax, ...], names: Names
) -> Iterator[tuple[str, tuple[Syntax, ...]]]:
    """Each subscript letter that no sum binds, with the sums around it."""
    ranges = [limits for each in sums for limits in each.args[1:]]
    bound = {limits.args[0].text for limits in ranges}
    # A sum under `i < j` may run over both.
    bound.update(*(trees.mentions(limits) for limits in ranges if limits.text == "if"))
    if node.kind == "sub" and not names.knows(node.symbol or ""):
        own = {limits.args[0] for limits in ranges}  # such as `k_1`
        for each in (e for index in node.args[1:] if index not in own for e in index.walk()):
            if each.kind == "name" and each.text not in bound and names.usage.is_index(each.text):
                yield each.text, sums
    if node.kind in ("unread", "mean") or (node.kind == "sub" and len(node.args) == 1):
        yield from ((letter, ()) for letter in re.sub(r"\\[A-Za-z]+", "", node.text))
    if node.kind == "name" and node.text not in bound:
        yield node.text, ()
    if node.kind == "series":
        if all(each.args[0].symbol for each in node.args[1:]):
            yield from _free_indices(node.args[0], (*sums, node), names)
        for limits in node.args[1:]:
            ends = (found for end in limits.args[1:] for found in _free_indices(end, sums, names))
            yield from ((name, ()) for name, _ in ends)
    else:
        for child in node.args[:1] if node.kind == "sub" else node.args:
            yield from _free_indices(child, sums, names)
