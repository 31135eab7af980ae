"""What an accent means by custom, where the text does not say."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import CUSTOM, RENAMING, Definition, Fact, Standing
from derive.meaning.scope.scope import Scope


def assumed_of(goal: Fact, scope: Scope) -> Iterator[Fact]:
    yield from _renamings(goal, scope)
    yield from _means(goal, scope)


def _renamings(goal: Fact, scope: Scope) -> Iterator[Fact]:
    """In a consequence of an equation for `x`, `\\hat x` and `x^*` may stand for `x`."""
    written = {node.symbol or "": node for side in goal.sides for node in side.symbols()}
    sides = (side for f in scope.facts if f.standing > Standing.STATED for side in f.sides)
    earlier = frozenset().union(*map(trees.keys, sides))
    for name, node in written.items():
        plain = letters.undecorated(name)
        if plain not in written and plain in earlier and name not in earlier:
            definition = Definition(plain, node)
            fact = Fact("=", trees.name(plain), node, (), Standing.EARLIER, definition=definition)
            yield replace(fact, number=RENAMING)


def _means(goal: Fact, scope: Scope) -> Iterator[Fact]:
    """Beside a sum of the `x_i`, `\\bar x` may be their mean. No proof rests on that."""
    sums = [n for side in goal.sides for n in side.walk() if n.kind == "series" and not n.args[2:]]
    barred = {n for side in goal.sides for n in side.symbols() if n.text.startswith(r"\bar{")}
    for name in sorted(barred, key=lambda each: each.text):
        if name.kind != "name" or name.text in scope.names.defined:
            continue
        members = (
            (member, total.args[1])
            for total in sums
            for member in total.args[0].symbols()
            if name.text == rf"\bar{{{member.head}}}"
            if total.text == r"\sum" and member.args[1:] == total.args[1].args[:1]
        )
        for member, limits in islice(members, 1):
            mean = trees.averaged(member, limits)
            fact = Fact(
                "=", name, mean, (), Standing.LAPSED, definition=Definition(name.text, mean)
            )
            yield replace(fact, number=CUSTOM)
