"""Expectations and integrals, as sums with unknown weights.

That keeps what is true of every such operator: it is linear, and it commutes with finite sums. An
expectation also leaves a constant as it is. Nothing else about it can be proved, and since the
weights are unknown terms, nothing about it is refuted.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from derive.expr import nodes
from derive.expr.nodes import Domain, Expr, Opacity, Var
from derive.expr.sizes import SCALAR
from derive.expr.walk import substitute
from derive.meaning.errors import Unsupported
from derive.meaning.scope import letters, trees
from derive.meaning.shapes import symbols
from derive.meaning.shapes.kinds import shape_of
from derive.meaning.shapes.terms import Term, apply, constant, transposed
from derive.meaning.shapes.workspace import Workspace
from derive.read.formula.syntax import Syntax

_ONE = nodes.number(1)
_OUTCOMES = Var(r"|\Omega|", SCALAR, Domain.SIZE)


def mean(work: Workspace, node: Syntax) -> Term:
    return _mean(work, node, lambda: work.term(node.args[0]))


def covariance(work: Workspace, node: Syntax) -> Term:
    """`Var(x)` is `Cov(x, x)`."""
    pair = node.args[0].args if node.args[0].kind == "list" else node.args[:1] * 2

    def centred(each: Syntax) -> Term:
        average = _mean(work, node, lambda: work.term(each))
        return work.shapes.add([work.term(each), apply(nodes.Neg, average)])

    def product() -> Term:
        left, right = map(centred, pair)
        is_column = work.shapes.is_one(right.columns) and not work.shapes.is_one(right.rows)
        if not (is_column or work.shapes.is_scalar(right)):
            work.shapes.need_scalar(right, "the argument of a variance")
        return work.shapes.multiply([left, transposed(right) if is_column else right])

    return _mean(work, node, product)


def _mean(work: Workspace, node: Syntax, body: Callable[[], Term]) -> Term:
    """Outcome 0 takes the weight that the others leave, so the weights add up to 1."""
    law = node.text
    work.unknown.append(node)
    work.granted[r"\text{each expectation is finite}"] = None
    label = law.partition("|")[0]
    rests_on = [work.term(each) for each in node.args[1:]]
    rests_on += [term for name, term in work.bound.items() if name in label]
    rests_on += [constant(outcome) for other, outcome in work.laws if other != law and label]
    rests_on += symbols.hidden_arguments(work, node, always=True) if law else []
    with work.fresh_index(r"\omega") as outcome:
        work.laws.append((law, outcome))
        try:
            inner = body()
        finally:
            work.laws.pop()
    title = rf"\Pr_{{{Syntax('opaque', law).placeholder}}}" if law else r"\Pr"

    def build() -> Expr:
        value, arguments = inner.build(), (outcome, *(each.build() for each in rests_on))
        weight = nodes.Apply(title, arguments, SCALAR, Opacity.UNKNOWN)
        total = nodes.Sum(weight, outcome, _ONE, _OUTCOMES)
        first = substitute(value, {outcome: nodes.number(0)})
        others = nodes.Sum(nodes.Mul((weight, value)), outcome, _ONE, _OUTCOMES)
        return nodes.Add((others, nodes.Mul((nodes.Add((_ONE, nodes.Neg(total))), first))))

    return replace(inner, build=build)


def integral(work: Workspace, node: Syntax) -> Term:
    work.unknown.append(node)
    work.granted[r"\text{each integral converges, and may be exchanged with the others}"] = None
    return _over(work, node.args[0], node.args[1:])


def _over(work: Workspace, body: Syntax, ranges: Sequence[Syntax]) -> Term:
    if not ranges:
        return work.term(body)
    variable, *limits = ranges[0].args
    if variable.symbol is None:
        raise Unsupported("an integral names no variable")
    # Two integrals share their points if they have the same limits or, with none, the same letter.
    finite = [each for each in limits if r"\infty" not in trees.stems(each)]
    ends = [work.term(each) for each in finite if ranges[0].text == "="]
    ends += [
        term
        for name, term in work.bound.items()
        for each in limits
        if name in trees.mentions(each) and ranges[0].text != "="
    ]
    marks = [each.outline if each not in finite or ranges[0].text != "=" else "" for each in limits]
    domain = Syntax("opaque", ";".join(marks) if limits else letters.stem(variable.symbol))
    label = domain.placeholder.removeprefix(r"\square_")
    like = shape_of(work, variable, variable.symbol)
    with work.fresh_index("k") as index:

        def at(title: str, shaped: Term) -> Expr:
            arguments = (index, *(each.build() for each in ends))
            return nodes.Apply(title, arguments, work.shapes.of(shaped), Opacity.UNKNOWN)

        point = replace(like, build=lambda: at(rf"\xi_{label}", like))
        with work.binding({variable.symbol: point}):
            inner = _over(work, body, ranges[1:])

    def build() -> Expr:
        weighted = nodes.Mul((at(f"w_{label}", constant(_ONE)), inner.build()))
        return nodes.Sum(weighted, index, _ONE, Var(f"N_{label}", SCALAR, Domain.SIZE))

    return replace(inner, build=build)
