"""Expectations, variances and events.

Where a problem has one law, the engines know its expectations. Where it has several, each is a sum
with unknown weights that add up to 1: that is linear, and nothing about it is refuted.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from derive.expr import nodes
from derive.expr.nodes import Domain, Expr, Opacity, Var
from derive.expr.sizes import SCALAR
from derive.expr.walk import substitute
from derive.meaning.errors import Gap, Unsupported
from derive.meaning.scope import complexes, trees
from derive.meaning.scope.chance import MEANS, label_of
from derive.meaning.scope.degrees import degree
from derive.meaning.scope.facts import About
from derive.meaning.scope.unfolding import laws
from derive.meaning.shapes import symbols
from derive.meaning.shapes.terms import Term, apply, constant, scalar, transposed
from derive.meaning.shapes.workspace import Workspace
from derive.read.formula.syntax import Syntax

_ONE = nodes.number(1)
_OUTCOMES = Var(r"|\Omega|", SCALAR, Domain.SIZE)


def mean(work: Workspace, node: Syntax) -> Term:
    return _by_its_density(work, node, node.args[0]) or _mean(
        work, node, lambda: work.term(node.args[0])
    )


def _by_its_density(work: Workspace, node: Syntax, body: Syntax) -> Term | None:
    """What two moments do not settle, of one random number whose law has a name."""
    chance = work.survey.chance
    if not (work.premises.evaluates and chance.is_native) or node.args[1:]:
        return None
    behind = work.scope.behind(body, among=work.premises.definitions.values())
    written = {s for root in (body, *(f.right for f in behind)) for s in root.symbols()}
    random = [s for s in written if chance.is_random(s) and not work.premises.definition(s.text)]
    stated = (f for f in chance.laws if f.sign == "distributed" and [f.left] == random)
    for fact in stated:
        law, is_plain = (
            laws.of_call(fact.right),
            not any(map(chance.is_random, fact.right.symbols())),
        )
        if law and is_plain and not _has_mean(body) and (behind or degree(body, random) > 2):
            work.used.append(fact)
            return work.term(law.average(body, fact.left))
    return None


def _has_mean(node: Syntax) -> bool:
    return not trees.kinds(node).isdisjoint(MEANS)


def event(work: Workspace, node: Syntax) -> Term:
    (name,) = node.args
    if not work.survey.chance.is_native or name.symbol in work.premises.definitions:
        raise Unsupported("cannot tell which event it is")
    if work.names.kind(work.names.key(name)) != "event":
        work.doubt(f"the text does not say which event `{name.symbol}` is", Gap.UNDETERMINED)
    work.stems[name.symbol or ""] = trees.stems(name)
    indices = [symbols.index(work, each) for each in name.args[1:] if work.names.is_family(name)]
    if indices:
        return scalar(
            lambda: nodes.Member(name.head, tuple(t.build() for t in indices), SCALAR, Domain.EVENT)
        )
    if not work.bound.keys().isdisjoint(trees.mentions(name)):
        raise Unsupported("cannot read the subscript of an event")
    return constant(Var(name.symbol or "", SCALAR, Domain.EVENT))


def covariance(work: Workspace, node: Syntax) -> Term:
    """`Var(x)` is `Cov(x, x)`."""
    pair = node.args[0].args if node.args[0].kind == "list" else node.args[:1] * 2
    if not all(map(work.survey.chance.may_have_a_variance, pair)):
        raise Unsupported("the text does not say what in it is random")

    joint = trees.made("mul", *(trees.bracketed([each]) for each in pair))
    if second := _by_its_density(work, node, joint):
        means = [mean(work, replace(node, kind="mean", args=(each,))) for each in pair]
        return work.shapes.add([second, apply(nodes.Neg, work.shapes.multiply(means))])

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
    # Of complex values, only the moments that have a conjugate in them are those of real ones.
    has_adjoint = any(each.args[1].text == "H" for each in trees.of_kinds(node, "power"))
    if complexes.has_complex([node], work.scope) and not has_adjoint:
        raise Unsupported("a complex random value is not understood")
    variables = trees.stems_of(work.survey.variables)
    if any(r.on & variables for r in work.scope.said(trees.stems(node), About.UNKNOWN)):
        raise Unsupported("its distribution may vary with the variable of the derivative")
    work.granted[r"\text{each expectation is finite}"] = None
    if not work.survey.chance.is_native:
        return _weighted(work, node, body)
    _note_what_is_left_open(work, node)
    given = [work.term(each) for each in node.args[1:]]
    work.in_means += 1
    try:
        inner = body()
    finally:
        work.in_means -= 1
    return apply(lambda value: nodes.Expectation(value, tuple(t.build() for t in given)), inner)


def _note_what_is_left_open(work: Workspace, node: Syntax) -> None:
    chance, body = work.survey.chance, node.args[0]
    events = {each.args[0] for each in trees.of_kinds(body, "event")}
    behind = work.scope.behind(body, among=work.premises.definitions.values())
    written = (each for root in (body, *(f.right for f in behind)) for each in root.symbols())
    random = [each for each in written if chance.is_random(each) and each not in events]
    random = [each for each in random if work.names.kind(each.symbol or "") != "event"]
    for each in random:
        is_said = any(work.scope.said(trees.stems(each), About.RANDOM))
        if not (is_said or any(map(work.premises.definition, trees.keys(each)))):
            work.doubt(f"the text does not say that `{each.symbol}` is random", Gap.UNDETERMINED)
    if any(each.sign == "distributed" for each in chance.laws) and not chance.is_of_second_order:
        work.doubt("of a distribution, only two moments are used", Gap.UNDETERMINED)
    if label_of(node):
        work.doubt("the subscript of an expectation is not used", Gap.UNDETERMINED)


def _weighted(work: Workspace, node: Syntax, body: Callable[[], Term]) -> Term:
    """Outcome 0 takes the weight that the others leave, so the weights add up to 1."""
    law, label = node.text, label_of(node)
    work.unknown.append(node)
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
