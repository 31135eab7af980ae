"""Terms that we do not understand. Each is an unknown function of all that it might depend on, so
that none is taken for a constant by a sum or a derivative."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.expr import nodes
from derive.expr.nodes import Expr, Opacity
from derive.meaning.errors import Unsupported
from derive.meaning.scope import trees
from derive.meaning.shapes import symbols
from derive.meaning.shapes.kinds import any_shape
from derive.meaning.shapes.terms import Term, apply, constant
from derive.meaning.shapes.workspace import Workspace
from derive.read.formula.syntax import Syntax


def applied(
    work: Workspace,
    node: Syntax,
    title: str,
    arguments: Sequence[Term],
    shaped: Term,
    opacity: Opacity = Opacity.UNKNOWN,
) -> Term:
    if opacity is not Opacity.ARBITRARY:
        work.unknown.append(node)
    outcome = work.outcome(node)

    def build() -> Expr:
        built = (*(each.build() for each in arguments), *outcome)
        return nodes.Apply(title, built, work.shapes.of(shaped), opacity)

    return Term(shaped.rows, shaped.columns, build, shaped.guesses)


def entrywise(work: Workspace, node: Syntax, title: str, term: Term) -> Term:
    """An unknown function that keeps the shape."""
    return applied(work, node, title, [term], term)


def of_parts(
    work: Workspace, node: Syntax, title: str, parts: Sequence[Syntax], *, scalar: bool = False
) -> Term:
    """An unknown operator, whose operands could be read."""
    arguments = [work.term(each) for each in parts]
    scalar |= all(map(work.shapes.is_scalar, arguments))
    return applied(work, node, title, arguments, _shape(work, node, scalar))


def by_spelling(work: Workspace, node: Syntax) -> Term:
    """Equal only to what is spelled alike."""
    arguments = []
    written = {each.symbol: each for each in node.symbols()}
    for each in written.values():
        try:
            arguments.append(
                work.term(each) if each is not node else symbols.name(work, each, each.head)
            )
        except Unsupported:
            continue
    mentioned = trees.mentions(node)
    text = node.outline
    arguments += [t for name, t in work.bound.items() if name in mentioned or name in text]
    scalar = node.kind in ("relation", "limit", "optimum")
    return applied(work, node, node.placeholder, arguments, _shape(work, node, scalar))


def unique(work: Workspace, node: Syntax) -> Term:
    """`O(h)`, dots or infinity, which is not even equal to itself."""
    title = rf"\square_{{{len(work.unknown)}}}"
    work.reasons[node] = "it stands for no one value"
    shaped = any_shape(work, title, likely_scalar=False)
    indices = [constant(each) for each in work.open]
    hidden = symbols.hidden_arguments(work, node, always=True)
    return applied(work, node, title, [*indices, *hidden], shaped)


def optimum(work: Workspace, node: Syntax) -> Term:
    """`min g` is `g(v) + min (g - g(v))` for any `v`, which takes out what is constant in `g`. The
    variables are its own, so no hypothesis applies to them."""
    body, *domain = node.args
    variables = [each.args[0] if each.kind == "range" else each for each in domain]
    if not all(each.symbol for each in variables):
        raise Unsupported("cannot read its variables")
    values, limits = [], []
    for copy in (1, 2):
        own = {each.symbol or "": symbols.own_variable(work, each, copy) for each in variables}
        with work.binding(own):
            values.append(work.shapes.need_scalar(work.term(body), "an objective"))
            limits += [by_spelling(work, each) for each in domain if each.kind == "range"]
    is_greatest = node.text.endswith(("max", "sup"))
    gain = work.shapes.add([values[is_greatest], apply(nodes.Neg, values[not is_greatest])])
    is_a_point, names = node.text.startswith("arg"), ", ".join(v.symbol or "" for v in variables)
    title = rf"\operatorname{{{'argmin' if is_a_point else 'inf'}}}_{{{names}}}"
    if is_a_point and len(variables) > 1:
        return applied(work, node, title, [gain, *limits], _shape(work, node, False))
    if is_a_point:
        return applied(work, node, title, [gain, *limits], symbols.own_variable(work, variables[0]))
    least = applied(work, node, title, [gain, *limits], gain)
    return work.shapes.add([values[1], apply(nodes.Neg, least) if is_greatest else least])


def limit(work: Workspace, node: Syntax) -> Term:
    body, variable, target = node.args
    if not variable.symbol:
        raise Unsupported("cannot read its variable")
    with work.binding({variable.symbol: symbols.own_variable(work, variable)}):
        inner = work.term(body)
    title = rf"\lim_{{{variable.symbol} \to {target.placeholder}}}"
    targets = [work.term(each) for each in target.symbols() if each.text != r"\infty"]
    return applied(work, node, title, [inner, *targets], inner)


def _shape(work: Workspace, node: Syntax, scalar: bool) -> Term:
    key = node.outline
    if key not in work.shaped:
        work.shaped[key] = any_shape(work, node.placeholder, likely_scalar=scalar)
    return replace(work.shaped[key])
