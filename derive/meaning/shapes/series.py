"""Sums and products over ranges and over sets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from derive.expr import nodes
from derive.expr.nodes import Domain, Expr, Var
from derive.expr.sizes import SCALAR
from derive.meaning.errors import Gap, Misfit, Unsupported
from derive.meaning.scope import ellipses, letters, trees
from derive.meaning.scope.sets import interval
from derive.meaning.scope.usage import role_key
from derive.meaning.shapes import extents, symbols
from derive.meaning.shapes.kinds import shape_of
from derive.meaning.shapes.terms import Term, constant, scalar
from derive.meaning.shapes.workspace import Workspace
from derive.read.formula.syntax import Syntax, kronecker_delta


@dataclass(frozen=True)
class Binder:
    index: Var
    lower: Term
    upper: Term


def series(work: Workspace, node: Syntax) -> Term:
    body, *ranges = node.args
    for at, limits in enumerate(ranges):
        if node.text == r"\sum" and (other := _left_out(limits)):
            kept = trees.minus(trees.ONE, kronecker_delta(limits.args[0], other))
            body = trees.made("mul", kept, body)
            ranges[at] = trees.made("range", limits.args[0])
    return _over(work, node.text, body, ranges)


def _left_out(limits: Syntax) -> Syntax | None:
    """The `i` of `\\sum_{j \\neq i}`."""
    index, condition = limits.args[0], limits.args[-1]
    if limits.text == "if" and (condition.kind, condition.text) == ("relation", r"\neq"):
        own, other = condition.args
        return other if own == index and other.kind == "name" else None
    return None


def _over(work: Workspace, sign: str, body: Syntax, ranges: Sequence[Syntax]) -> Term:
    if not ranges:
        return work.term(body)
    with binding(work, ranges[0]) as binder:
        inner = _over(work, sign, body, ranges[1:])
    if sign == r"\prod" and not work.shapes.try_scalar(inner):
        if inner.guesses and not work.survey.shows_matrices:
            raise Misfit("a product of a varying number of matrices", inner.guesses)
        raise Unsupported("a product of a varying number of matrices")
    node = nodes.Product if sign == r"\prod" else nodes.Sum

    def build() -> Expr:
        return node(inner.build(), binder.index, binder.lower.build(), binder.upper.build())

    return replace(inner, build=build)


@contextmanager
def binding(work: Workspace, limits: Syntax) -> Iterator[Binder]:
    """Binds the index of a `range` while the body is read."""
    if limits.text == "in" and (bounds := interval(limits.args[1])):
        limits = Syntax("range", "=", (limits.args[0], *bounds))
    variable = limits.args[0]
    if (name := variable.symbol) is None:
        raise Unsupported("the sum names no index")
    is_value = limits.text != "=" and name not in work.survey.subscripts
    is_value &= limits.text != "" or not work.usage.is_index(name)
    saved = work.ranges
    is_written = not is_value and variable != ellipses.INDEX
    with work.fresh_index(name if is_written else "i", is_written=is_written) as index:
        value, lower = constant(index), constant(nodes.number(1))
        work.ranges = {key: each for key, each in saved.items() if key != name}
        if limits.text == "=":
            lower, upper = _bound(work, limits.args[1]), _bound(work, limits.args[2])
            work.ranges[name] = limits.args[1], limits.args[2]
        elif limits.text or is_value:
            members = limits.args[1] if limits.text else trees.name(rf"\{{{name}\}}")
            value = _element(work, variable, members, index, is_value)
            upper = count(work, members, variable)
        else:
            upper = extents.implicit_bound(work, name, value)
        try:
            with work.binding({name: value}):
                yield Binder(index, lower, upper)
        finally:
            work.ranges = saved


def _bound(work: Workspace, node: Syntax) -> Term:
    if r"\infty" in trees.stems(node):
        if work.premises.evaluates and work.survey.is_explicit:
            return infinite(node)
        # Sums that agree term by term agree in the limit, but the converse is false.
        work.doubt("an infinite sum is only compared term by term", Gap.UNSUPPORTED)
        work.infinite = True
        end = Var(r"\infty", SCALAR, Domain.SIZE)
        return constant(nodes.Neg(end) if node.kind == "neg" else end)
    if any(map(work.survey.chance.has_a_law, node.symbols())):
        raise Unsupported("its number of terms is random")
    extents.mark_sizes(work, node)
    return work.shapes.need_scalar(work.term(node), "a bound")


def infinite(node: Syntax) -> Term:
    if node.bare.kind not in ("neg", "name"):
        raise Unsupported("cannot read an infinite bound")
    return constant(nodes.Neg(nodes.Infinity()) if node.bare.kind == "neg" else nodes.Infinity())


def _which_set(work: Workspace, members: Syntax, own: Syntax | None) -> tuple[str, list[Term]]:
    """Its name, and its indices if it is one of a family of sets."""
    if members.kind == "sub" and members.args[1:] and role_key(members) in work.survey.summed:
        return members.head, [symbols.index(work, each) for each in members.args[1:]]
    if members.kind == "name":
        return members.text, []
    others = dict.fromkeys(each for each in members.walk() if each.kind == "name" and each != own)
    labels = [each for each in others if each.text in work.bound or work.usage.is_index(each.text)]
    if any(each.text in work.bound and each.text not in work.survey.subscripts for each in labels):
        raise Unsupported("cannot read the set that a sum runs over")
    if not members.symbol:
        work.doubt("the range of a sum is not understood", Gap.UNSUPPORTED)
    return members.symbol or members.placeholder, [symbols.index(work, each) for each in labels]


def count(work: Workspace, members: Syntax, own: Syntax | None = None) -> Term:
    title, labels = _which_set(work, members, own)
    if not labels:
        return constant(Var(f"|{title}|", SCALAR, Domain.SIZE))
    return scalar(
        lambda: nodes.Member(f"|{title}|", tuple(t.build() for t in labels), SCALAR, Domain.SIZE)
    )


def _element(work: Workspace, name: Syntax, members: Syntax, index: Var, is_value: bool) -> Term:
    """A set is listed in some order, and this is the element at `index`."""
    title, labels = _which_set(work, members, name)
    family = work.sets.setdefault(title, f"{letters.letter(name.head)}^{{({title})}}")
    shaped = shape_of(work, name, name.symbol or "") if is_value else constant(index)

    def build() -> Expr:
        indices = (*(label.build() for label in labels), index)
        domain = Domain.REAL if is_value else Domain.INDEX
        return nodes.Member(family, indices, work.shapes.of(shaped), domain)

    return replace(shaped, build=build)
