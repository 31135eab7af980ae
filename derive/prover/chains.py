"""Orders the multiples of lemmas that make up an equation, so that its sides meet in the middle."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive.algebra.poly import Poly


class Multiple(NamedTuple):
    """`left` times the equation `poly = 0`, which is inference number `source`, times `right`."""

    left: Poly
    poly: Poly
    right: Poly
    source: int

    @property
    def value(self) -> Poly:
        return self.left * self.poly * self.right

    @property
    def T(self) -> Multiple:
        return Multiple(self.right.T, self.poly.T, self.left.T, self.source)


class Rewrite(NamedTuple):
    """A side after these multiples of one lemma have been taken from it."""

    used: tuple[Multiple, ...]
    result: Poly


def meet(sides: tuple[Poly, Poly], multiples: Sequence[Multiple]) -> list[list[Rewrite]]:
    """The rewritings of each side, given multiples that add up to the first less the second.

    A reader simplifies, so the next is always one that shortens a side, by the shortest lemma.
    """
    current, routes = list(sides), [list[Rewrite](), list[Rewrite]()]
    pending = [(each, each.value) for each in multiples]
    while pending:
        options = []
        for place, (each, value) in enumerate(pending):
            for side, after in enumerate((current[0] - value, current[1] + value)):
                gain = _size(current[side]) - _size(after)
                continues = bool(routes[side]) and routes[side][-1].used[0].source == each.source
                rank = (1, continues, -len(each.poly)) if gain > 0 else (0, False, 0)
                options.append(((*rank, gain, -place, -side), after))
        (*_, place, side), after = max(options, key=lambda option: option[0])
        each, route = pending.pop(-place)[0], routes[-side]
        each = each._replace(left=-each.left) if side else each
        earlier = route.pop().used if route and route[-1].used[0].source == each.source else ()
        route.append(Rewrite((*earlier, each), after))
        current[-side] = after
    return routes


def _size(poly: Poly) -> int:
    return sum(1 + len(monomial) + len(word) for _, monomial, word in poly)
