"""Finds the general term of `a_1 + \\dots + a_n` and `(x_1, \\dots, x_n)`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.meaning.errors import Unsupported
from derive.meaning.scope.progressions import progression
from derive.meaning.scope.trees import factors, number
from derive.read.formula.syntax import Syntax

# A name that no author can have written.
INDEX = Syntax("name", r"\iota'")


@dataclass(frozen=True)
class Run:
    """The items from `start` to `end` are `term`, as `INDEX` goes from `lower` to `upper`."""

    term: Syntax
    lower: Syntax
    upper: Syntax
    start: int
    end: int

    @property
    def limits(self) -> Syntax:
        return Syntax("range", "=", (INDEX, self.lower, self.upper))


def is_dots(node: Syntax) -> bool:
    return node.kind == "dots" or (node.kind == "neg" and node.args[0].kind == "dots")


def as_series(node: Syntax) -> Syntax:
    """A sum or a product that is written out with dots."""
    try:
        run = find_run(node.args)
        if (
            node.kind == "add"
            and len({e.kind == "neg" for e in node.args[run.start : run.end]}) > 1
        ):
            raise Unsupported("the sign before the dots is not that of the terms")
    except Unsupported:
        if node.kind != "add":
            raise
        run = _progression(node.args)
    term, sign = _without_places(run.term), r"\sum" if node.kind == "add" else r"\prod"
    place = node.args[run.start].start, node.args[run.end - 1].end
    whole = Syntax("series", sign, (term, run.limits), *place)
    items = (*node.args[: run.start], whole, *node.args[run.end :])
    return replace(node, args=items) if len(items) > 1 else whole


def as_product(node: Syntax) -> Syntax | None:
    """`a_1 \\cdot \\dots \\cdot a_n`."""
    written = tuple(factors(node)) if (node.kind, node.text) == ("binary", r"\cdot") else ()
    if not any(map(is_dots, written)):
        return None
    try:
        return as_series(replace(node, kind="mul", text="", args=written))
    except Unsupported:
        return None


def joined(items: Sequence[Syntax]) -> list[Syntax]:
    """With `y_{1:n}` for `y_1, \\dots, y_n`, whose last comma is often left out."""
    items = [e for item in items for e in (item.args if _opens_with_dots(item) else [item])]
    at = next((at for at, item in enumerate(items) if is_dots(item)), 0)
    if not 0 < at < len(items) - 1:
        return list(items)
    last = items[at + 1]
    kin = [each.kind == "sub" and len(each.args) == 2 and each.head == last.head for each in items]
    start = at - 1 - (at > 1 and kin[at - 2] and items[at - 2].text.isdigit())
    if not (kin[at - 1] and kin[at + 1]):
        return list(items)
    ends = Syntax("relation", ":", (items[start].args[1], last.args[1]))
    run = Syntax("sub", f"{items[start].text}:{last.text}", (last.args[0], ends))
    return [*items[:start], run, *joined(items[at + 2 :])]


def _opens_with_dots(item: Syntax) -> bool:
    return item.kind == "mul" and len(item.args) == 2 and is_dots(item.args[0])


def are_ends_of_a_run(first: Syntax, last: Syntax) -> bool:
    """As in `f(x_1) = \\dots = f(x_n)`."""
    differences: set[tuple[Syntax, Syntax]] = set()
    _generalise(first, last, differences)
    return all(own.kind in ("number", "name") for own, _ in differences)


def _progression(items: Sequence[Syntax]) -> Run:
    try:
        term, last, start = progression(items, INDEX)
    except Unsupported:
        if is_dots(items[0]) or is_dots(items[-1]):
            raise
        term, last, start = progression(items[::-1], INDEX)  # as in `x^n + \dots + x + 1`
        return Run(term, number(0), last, 0, len(items) - start)
    return Run(term, number(0), last, start, len(items))


def _without_places(node: Syntax) -> Syntax:
    """The general term is not on the page, so no repair can be made in it."""
    return Syntax(node.kind, node.text, tuple(map(_without_places, node.args)))


def find_run(items: Sequence[Syntax]) -> Run:
    at = next((at for at, item in enumerate(items) if is_dots(item)), 0)
    if at == 0 or at == len(items) - 1:
        raise Unsupported("the dots have no first or no last term")
    differences: set[tuple[Syntax, Syntax]] = set()
    term = _generalise(items[at - 1], items[at + 1], differences)
    lower = next(iter(differences))[0] if len(differences) == 1 else INDEX
    if lower.kind != "number" or not lower.text.isdigit():
        raise Unsupported("cannot tell what the dots stand for")
    upper, first, start, end = next(iter(differences))[1], int(lower.text), at - 1, at + 2
    while start > 0 and first > 0 and _is_instance(items[start - 1], term, number(first - 1)):
        start, first = start - 1, first - 1
    if end < len(items):
        later: set[tuple[Syntax, Syntax]] = set()
        if _generalise(items[at - 1], items[end], later) == term and len(later) == 1:
            following = next(iter(later))[1]
            if upper != Syntax("add", "", (following, Syntax("neg", "", (number(1),)))):
                raise Unsupported("cannot tell what the dots stand for")
            upper, end = following, end + 1
    # `1 + 3 + \dots + n` and `x + x^2 + \dots + x^n` do not start where the pattern is first seen.
    if start > 0 and not any(each.kind == "sub" for each in term.walk()):
        raise Unsupported("cannot tell what the dots stand for")
    if first > 1:
        raise Unsupported("cannot tell where the dots start")
    return Run(term, number(first), upper, start, end)


def _is_instance(item: Syntax, term: Syntax, value: Syntax) -> bool:
    differences: set[tuple[Syntax, Syntax]] = set()
    _generalise(term, item, differences)
    return differences == {(INDEX, value)}


def _generalise(a: Syntax, b: Syntax, differences: set[tuple[Syntax, Syntax]]) -> Syntax:
    if a == b:
        return a
    a, b = _split_digits(a, b), _split_digits(b, a)
    if (
        a.kind == b.kind
        and len(a.args) == len(b.args) > 0
        and (a.text == b.text or a.kind == "sub")
    ):
        args = tuple(_generalise(x, y, differences) for x, y in zip(a.args, b.args, strict=True))
        text = ",".join(each.text for each in args[1:]) if a.kind == "sub" else a.text
        return replace(a, args=args, text=text)
    differences.add((a, b))
    return INDEX


def _split_digits(node: Syntax, other: Syntax) -> Syntax:
    """`a_{11}` has two indices when it stands beside `a_{1n}`."""
    is_pair = node.kind == other.kind == "sub" and (len(node.args), len(other.args)) == (2, 3)
    if is_pair and node.text.isdigit() and len(node.text) == 2:
        return replace(node, args=(node.args[0], *(number(int(d)) for d in node.text)))
    return node
