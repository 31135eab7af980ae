"""Sums and products over ranges and sets, and the vectors and matrices that dots fill."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from derive.expr import nodes
from derive.expr.nodes import Domain, Expr, Var
from derive.expr.sizes import ONE, SCALAR, Size
from derive.meaning import ellipses
from derive.meaning.errors import Misfit, Unsupported
from derive.meaning.letters import letter
from derive.meaning.symbols import transposed
from derive.meaning.terms import Term, constant, scalar
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.elaborate import Elaborator


@dataclass(frozen=True)
class Binder:
    index: Var
    lower: Term
    upper: Term


def series(owner: Elaborator, sign: str, body: Syntax, ranges: Sequence[Syntax]) -> Term:
    if not ranges:
        return owner.term(body)
    with binding(owner, ranges[0]) as binder:
        inner = series(owner, sign, body, ranges[1:])
    node: Callable[[Expr, Var, Expr, Expr], Expr] = nodes.Sum
    if sign == r"\prod":
        if not owner.shapes.is_scalar(inner) and not inner.guesses:
            raise Unsupported("a product of a varying number of matrices")
        node, inner = nodes.Product, owner.shapes.need_scalar(inner, "a factor of the product")
    return replace(
        inner,
        build=lambda: node(inner.build(), binder.index, binder.lower.build(), binder.upper.build()),
    )


@contextmanager
def binding(owner: Elaborator, limits: Syntax) -> Iterator[Binder]:
    """Binds the index of a `range` while the body is read."""
    symbols, name = owner.symbols, limits.args[0].symbol or ""
    limits = _as_interval(limits)
    member = limits.text == "in" and not owner.is_subscript(name)
    index = owner.fresh_index("i" if member or name == ellipses.INDEX.text else name)
    value, lower = constant(index), constant(nodes.number(1))
    saved = symbols.ranges
    symbols.ranges = {key: each for key, each in saved.items() if key != name}
    if limits.text == "=":
        lower, upper = _bound(owner, limits.args[1]), _bound(owner, limits.args[2])
        symbols.ranges[name] = limits.args[1], limits.args[2]
    elif limits.text == "in":
        value, upper = _element(owner, limits.args[0], limits.args[1], index, member)
    else:
        upper = owner.implicit_bound(name, value)
    try:
        with symbols.binding({name: value}), owner.holding(index):
            yield Binder(index, lower, upper)
    finally:
        symbols.ranges = saved


def _as_interval(limits: Syntax) -> Syntax:
    """`i \\in \\{1, \\dots, n\\}` and `i \\in [n]` are `i = 1` to `n`."""
    if limits.text != "in":
        return limits
    index, members = limits.args
    if bounds := interval(members):
        return Syntax("range", "=", (index, *bounds))
    if members.symbol is None:
        raise Unsupported("cannot read the set that a sum runs over")
    return limits


def interval(members: Syntax) -> tuple[Syntax, Syntax] | None:
    """The bounds of `1, \\dots, n` or `[n]`."""
    items = members.items
    if members.kind == "group" and members.text == "[" and len(items) == 1:
        return Syntax("number", "1"), items[0]
    if len(items) not in (3, 4) or items[-2].kind != "dots":
        return None
    if len(items) == 4 and (items[0].text, items[1].text) not in (("1", "2"), ("0", "1")):
        return None
    return items[0], items[-1]


def _bound(owner: Elaborator, node: Syntax) -> Term:
    if node.text == r"\infty":
        # Sums that agree term by term agree in the limit, but the converse is false.
        owner.doubt("an infinite sum is only compared term by term")
        owner.equalities_only = True
        return constant(Var(r"\infty", SCALAR, Domain.SIZE))
    owner.mark_sizes(node)
    return owner.shapes.need_scalar(owner.term(node), "a bound")


def _element(
    owner: Elaborator, name: Syntax, members: Syntax, index: Var, is_value: bool
) -> tuple[Term, Term]:
    """A set is listed in some order: the element at `index`, and how many there are."""
    symbols = owner.symbols
    varying = members.kind == "sub" and owner.is_summed(members)
    labels = [symbols.index(each) for each in members.args[1:]] if varying else []
    title = members.head if varying else members.symbol or ""
    family = owner.sets.setdefault(title, f"{letter(name.head)}^{{({title})}}")

    def count() -> Expr:
        if not labels:
            return Var(f"|{title}|", SCALAR, Domain.SIZE)
        return nodes.Member(f"|{title}|", tuple(t.build() for t in labels), SCALAR, Domain.SIZE)

    shaped = symbols.variable(name, name.symbol or "") if is_value else constant(index)

    def element() -> Expr:
        indices = (*(label.build() for label in labels), index)
        domain = Domain.REAL if is_value else Domain.INDEX
        return nodes.Member(family, indices, owner.shapes.of(shaped), domain)

    return replace(shaped, build=element), scalar(count)


def dotted(owner: Elaborator, node: Syntax, sign: str) -> list[Term]:
    """The terms of a sum or the factors of a product, with any run of dots as one series."""
    run = ellipses.find_run(node.args)
    whole = Syntax("series", sign, (run.term, run.limits))
    items = (*node.args[: run.start], whole, *node.args[run.end :])
    return [owner.term(item) for item in items]


def line_up(owner: Elaborator, items: Sequence[Syntax], *, vertical: bool) -> Term:
    """One row or one column of blocks."""
    if any(map(ellipses.is_dots, items)):
        run = ellipses.find_run(items)
        terms = [owner.term(item) for item in items[: run.start]]
        terms.append(_stack(owner, run, vertical))
        terms += [owner.term(item) for item in items[run.end :]]
    else:
        terms = [owner.block_entry(item) for item in items]
    if len(terms) == 1:
        return terms[0]
    return owner.shapes.block([[term] for term in terms] if vertical else [terms])


def _stack(owner: Elaborator, run: ellipses.Run, vertical: bool) -> Term:
    index = owner.fresh_index("i")
    height: Size = owner.size(run.upper) + (run.lower.text == "0")
    position: Expr = index
    if run.lower.text == "0":
        position = nodes.Add((index, nodes.Neg(nodes.number(1))))
    with owner.symbols.binding({ellipses.INDEX.text: constant(position)}), owner.holding(index):
        item = owner.term(run.term)
    row = item if vertical or owner.shapes.is_scalar(item) else transposed(item)
    if not owner.shapes.unify(row.rows, ONE):
        if not row.guesses:
            raise Unsupported("a varying number of blocks")
        raise Misfit("dots can only fill a matrix row by row or column by column", row.guesses)
    stack = Term(height, row.columns, lambda: nodes.Stack(row.build(), index, height), row.guesses)
    return stack if vertical else transposed(stack)
