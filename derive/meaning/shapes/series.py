"""Sums and products over ranges and over sets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from derive.expr import nodes
from derive.expr.nodes import Domain, Expr, Var
from derive.expr.sizes import SCALAR
from derive.meaning.errors import Misfit, Unsupported
from derive.meaning.scope import ellipses, letters
from derive.meaning.scope.sets import interval
from derive.meaning.scope.usage import role_key
from derive.meaning.shapes.terms import Term, constant, scalar
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.shapes.elaborate import Elaborator


@dataclass(frozen=True)
class Binder:
    index: Var
    lower: Term
    upper: Term


class Series:
    def __init__(self, owner: Elaborator) -> None:
        self.owner = owner
        self.symbols = owner.symbols
        self.open: list[Var] = []  # the indices of the sums being read
        self.sets: dict[str, str] = {}  # for each set summed over, the family of its members
        self.infinite = False

    def term(self, sign: str, body: Syntax, ranges: Sequence[Syntax]) -> Term:
        if not ranges:
            return self.owner.term(body)
        with self.binding(ranges[0]) as binder:
            inner = self.term(sign, body, ranges[1:])
        if sign == r"\prod" and not self.owner.shapes.try_scalar(inner):
            raise Misfit("a product of a varying number of matrices", inner.guesses)
        node = nodes.Product if sign == r"\prod" else nodes.Sum

        def build() -> Expr:
            return node(inner.build(), binder.index, binder.lower.build(), binder.upper.build())

        return replace(inner, build=build)

    def dotted(self, node: Syntax) -> Term:
        """A sum or a product written out with dots."""
        run = ellipses.find_run(node.args)
        whole = Syntax(
            "series", r"\sum" if node.kind == "add" else r"\prod", (run.term, run.limits)
        )
        items = (*node.args[: run.start], whole, *node.args[run.end :])
        return self.owner.term(replace(node, args=items) if len(items) > 1 else whole)

    @contextmanager
    def fresh_index(self, name: str) -> Iterator[Var]:
        taken = {each.name for each in self.open} | self.symbols.indices.keys() | self.symbols.sizes
        context = self.owner.context
        while name in taken or context.is_name(name) or context.is_array(name):
            name += "'"
        self.open.append(nodes.index(name))
        try:
            yield self.open[-1]
        finally:
            self.open.pop()

    @contextmanager
    def binding(self, limits: Syntax) -> Iterator[Binder]:
        """Binds the index of a `range` while the body is read."""
        symbols, limits = self.symbols, _as_interval(limits)
        name = limits.args[0].symbol or ""
        is_value = limits.text == "in" and name not in self.owner.survey.subscripts
        saved = symbols.ranges
        with self.fresh_index("i" if is_value or name == ellipses.INDEX.text else name) as index:
            value, lower = constant(index), constant(nodes.number(1))
            symbols.ranges = {key: each for key, each in saved.items() if key != name}
            if limits.text == "=":
                lower, upper = self._bound(limits.args[1]), self._bound(limits.args[2])
                symbols.ranges[name] = limits.args[1], limits.args[2]
            elif limits.text == "in":
                value = self._element(limits.args[0], limits.args[1], index, is_value)
                upper = self.count(limits.args[1])
            else:
                upper = self.owner.extents.implicit_bound(name, value)
            try:
                with symbols.binding({name: value}):
                    yield Binder(index, lower, upper)
            finally:
                symbols.ranges = saved

    def _bound(self, node: Syntax) -> Term:
        if node.text == r"\infty":
            # Sums that agree term by term agree in the limit, but the converse is false.
            self.owner.doubt("an infinite sum is only compared term by term")
            self.infinite = True
            return constant(Var(r"\infty", SCALAR, Domain.SIZE))
        self.owner.extents.mark_sizes(node)
        return self.owner.shapes.need_scalar(self.owner.term(node), "a bound")

    def _which_set(self, members: Syntax) -> tuple[str, list[Term]]:
        """Its name, and its indices if it is one of a family of sets."""
        if members.kind == "sub" and role_key(members) in self.owner.survey.summed:
            return members.head, [self.owner.subscripts.index(each) for each in members.args[1:]]
        return members.symbol or "", []

    def count(self, members: Syntax) -> Term:
        title, labels = self._which_set(members)
        if not labels:
            return constant(Var(f"|{title}|", SCALAR, Domain.SIZE))
        return scalar(
            lambda: nodes.Member(
                f"|{title}|", tuple(t.build() for t in labels), SCALAR, Domain.SIZE
            )
        )

    def _element(self, name: Syntax, members: Syntax, index: Var, is_value: bool) -> Term:
        """A set is listed in some order, and this is the element at `index`."""
        title, labels = self._which_set(members)
        family = self.sets.setdefault(title, f"{letters.letter(name.head)}^{{({title})}}")
        shaped = self.symbols.variable(name, name.symbol or "") if is_value else constant(index)

        def build() -> Expr:
            indices = (*(label.build() for label in labels), index)
            domain = Domain.REAL if is_value else Domain.INDEX
            return nodes.Member(family, indices, self.owner.shapes.of(shaped), domain)

        return replace(shaped, build=build)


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
