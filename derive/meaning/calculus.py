"""Functions, their derivatives, and the layouts in which derivatives are written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.expr import nodes
from derive.expr.nodes import Expr, Opacity
from derive.expr.sizes import ONE
from derive.expr.walk import symbol_names, walk
from derive.meaning import letters
from derive.meaning.context import Definition, family_key
from derive.meaning.errors import Misfit, Unsupported
from derive.meaning.symbols import transposed
from derive.meaning.terms import Term, apply, guesses_of
from derive.meaning.usage import is_argument_list, is_transposed, role_key
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.elaborate import Elaborator

# What these give depends on a whole distribution, not on the value of their argument.
_STATISTICS = frozenset("E P Pr Var var V Cov cov Corr KL H h I MSE Bias".split())
_SCALAR_VALUED = frozenset([*"pqfgPLJNB", "Pr", r"\Gamma", r"\ell", r"\psi", "Gam", "KL", "MN"])


def function_key(name: Syntax) -> str:
    return f"{name.symbol}()"


def is_call(owner: Elaborator, name: Syntax, group: Syntax) -> bool:
    """Whether a symbol before a bracket is a function and not a factor."""
    symbol, context = name.symbol, owner.context
    if symbol is None or group.kind != "group" or group.text == "{":
        return False
    declared = context.declarations.get(symbol) or context.declarations.get(family_key(name))
    if function_key(name) in context.definitions or (declared and declared.kind == "function"):
        return True
    if is_argument_list(group):
        return True
    if declared or context.knows(symbol) or symbol in owner.symbols.bound:
        return False
    if letters.letter(symbol) in ("E", "Var", "Cov") and (group.text == "[" or symbol != "E"):
        return not letters.is_bold(symbol)
    if name.kind == "sub" and context.knows(context.whole_of(name) or ""):
        return False
    if symbol in context.usage.functions and symbol not in owner.symbols.sizes:
        return True
    return role_key(name) not in context.usage.values and symbol not in owner.symbols.sizes


def call(owner: Elaborator, name: Syntax, group: Syntax) -> Term:
    symbol, items = name.symbol or "", group.items
    definition = owner.context.definitions.get(function_key(name))
    if definition and owner.expands(function_key(name)) and _fits(definition, group):
        return owner.symbols.expand(
            function_key(name), definition, _arguments(owner, definition, items)
        )
    if symbol.endswith("'") and len(items) == 1:
        plain = Syntax("name", symbol[:-1])
        if _parameter(owner, plain) is not None:
            applied = Syntax("mul", "", (plain, group))
            return derivative(owner, Syntax("derivative", "'", (applied, Syntax("opaque"))))
    declared = owner.context.declarations.get(symbol)
    opacity = Opacity.UNKNOWN
    if declared and declared.arbitrary:
        opacity = Opacity.ARBITRARY
    elif letters.letter(symbol) in _STATISTICS or letters.letter(symbol) in ("p", "q"):
        opacity = Opacity.HIDDEN
    separators = group.args[0].text if group.args[0].kind == "list" else ""
    parts = [*items, *(each for each in name.args[1:] if each.text in owner.symbols.bound)]
    slots = "".join(rf"\cdot {separator} " for separator in separators)
    title = rf"{symbol}({slots}\cdot)" if separators.strip(",") else symbol
    return owner.opaque(
        title, parts, opacity, scalar_valued=letters.letter(symbol) in _SCALAR_VALUED
    )


def _fits(definition: Definition, group: Syntax) -> bool:
    return len(definition.parameters or ()) == len(group.items) and group.args[0].kind != "opaque"


def _arguments(
    owner: Elaborator, definition: Definition, items: Sequence[Syntax]
) -> dict[str, Term]:
    values = {}
    for parameter, item in zip(definition.parameters or (), items, strict=True):
        if parameter == item:
            continue
        if parameter.kind != "power":
            values[parameter.symbol or ""] = owner.term(item)
        elif item.kind == "power" and item.args[1] == parameter.args[1]:
            values[parameter.args[0].symbol or ""] = owner.term(item.args[0])
        else:  # a variance written as `\sigma^2`
            root = apply(lambda value: nodes.Call("sqrt", value), owner.term(item))
            values[parameter.args[0].symbol or ""] = root
    return values


def _parameter(owner: Elaborator, function: Syntax) -> Syntax | None:
    """The one variable of a defined or declared function."""
    definition = owner.context.definitions.get(function_key(function))
    if definition and definition.parameters and len(definition.parameters) == 1:
        return definition.parameters[0]
    declared = owner.context.declarations.get(function.symbol or "")
    return Syntax("name", "z") if declared and declared.arbitrary else None


def derivative(owner: Elaborator, node: Syntax) -> Term:
    body, variables = node.args[0].bare, node.args[1:]
    applied = body.kind == "mul" and len(body.args) == 2 and is_call(owner, *body.args)
    function = body.args[0] if applied else body
    point: Syntax | None = None
    if variables[0].kind == "opaque":  # `\nabla f(x)`, with no variable named
        parameter = _parameter(owner, function) if function.symbol else None
        if parameter is None or (applied and len(body.args[1].items) != 1):
            return owner.opaque(node.text * len(variables), [body], Opacity.HIDDEN)
        variables = (parameter,) * len(variables)
        if applied:
            point = body.args[1].items[0]
            body = Syntax("mul", "", (function, Syntax("group", "(", (parameter,))))
    elif applied:
        body, point = _at_other_point(owner, body, variables[0])
    stripped = [_unmarked(variable) for variable in variables]
    if any(variable.symbol is None for variable in stripped):
        return owner.opaque(r"\partial" * len(variables), [body, *variables], Opacity.HIDDEN)

    values = _stand_ins(owner, stripped, point)
    with owner.symbols.binding(values):
        by = [owner.term(variable) for variable in stripped]
        with owner.differentiating({variable.symbol or "" for variable in stripped}):
            term = owner.term(body)
        for variable, written in zip(by, variables, strict=True):
            term = _differentiate(owner, term, variable, body.symbol is not None)
            if written.kind == "power":
                term = _by_square(owner, term, variable)
    if len(by) > 1:
        return term
    if is_transposed(variables[0]):
        return term if owner.last_was_jacobian else transposed(term)
    return _laid_out(owner, term, by[0], node.text)


def _unmarked(variable: Syntax) -> Syntax:
    """The symbol in `x^T` and in `\\sigma^2`."""
    variable = variable.bare
    squared = variable.kind == "power" and variable.args[1].text == "2"
    return variable.args[0] if is_transposed(variable) or squared else variable


def _at_other_point(owner: Elaborator, body: Syntax, by: Syntax) -> tuple[Syntax, Syntax | None]:
    """`\\partial f(\\hat x) / \\partial x` is the derivative of `f` at `\\hat x`."""
    function, group = body.args
    definition = owner.context.definitions.get(function_key(function))
    if not definition or not _fits(definition, group) or by not in (definition.parameters or ()):
        return body, None
    at = (definition.parameters or ()).index(by)
    point, items = group.items[at], list(group.items)
    if owner.context.keys(by) & owner.context.keys(point):
        return body, None
    if by.kind == "power" and _unmarked(point) == point:
        raise Unsupported("the derivative by a square is taken at another point")
    items[at] = by
    arguments = Syntax("group", "(", (Syntax("list", "," * (len(items) - 1), tuple(items)),))
    return Syntax("mul", "", (function, arguments)), _unmarked(
        point
    ) if by.kind == "power" else point


def _stand_ins(owner: Elaborator, variables: list[Syntax], point: Syntax | None) -> dict[str, Term]:
    """A variable that has a value, as a defined name has, is replaced under the derivative by a
    free one, which a hypothesis then ties to that value."""
    values: dict[str, Term] = {}
    for variable in variables:
        name = variable.symbol or ""
        if variable.kind == "sub" and not owner.context.knows(name):
            whole = owner.context.whole_of(variable)
            name = whole if whole in owner.context.definitions else name  # type: ignore[assignment]
        if name in values:
            continue
        if point is not None and point != variable:
            values[name] = owner.stand_in(name, owner.term(point))
        elif name in owner.context.definitions or name in owner.symbols.bound:
            values[name] = owner.stand_in(name, owner.term(Syntax("name", name)))
    return values


def _differentiate(owner: Elaborator, body: Term, variable: Term, is_symbol: bool) -> Term:
    shapes = owner.shapes
    owner.last_was_jacobian = False
    if shapes.is_scalar(variable):
        rows, columns = body.rows, body.columns
    elif shapes.is_scalar(body) or (shapes.is_unknown(body.rows) and shapes.try_scalar(body)):
        rows, columns = variable.rows, variable.columns
    elif shapes.is_one(variable.columns) and (
        shapes.is_one(body.rows) or shapes.is_one(body.columns)
    ):
        body = transposed(body) if shapes.is_one(body.rows) else body
        rows, columns, owner.last_was_jacobian = body.rows, variable.rows, True
    elif is_symbol and body.guesses:
        raise Misfit("the derivative is not a matrix", guesses_of([body, variable]))
    else:
        raise Unsupported(
            f"the derivative of {shapes.describe(body)} by {shapes.describe(variable)} "
            "is a tensor, not a matrix"
        )

    def build() -> Expr:
        of, by = body.build(), variable.build()
        root = by.matrix if isinstance(by, nodes.Entry) else by
        if not isinstance(root, nodes.Var | nodes.Member):
            raise Unsupported("the variable of a derivative is itself an expression")
        names = symbol_names(of)
        if root.name in names or any(isinstance(each, nodes.Derivative) for each in walk(of)):
            return nodes.Derivative(of, by)
        # Nobody differentiates a constant without saying so: it depends on the variable somehow.
        if is_symbol or any(owner.is_vague(name) for name in names):
            return nodes.Apply(r"\partial", (of, by), shapes.of(term), Opacity.HIDDEN)
        owner.doubt(f"nothing under the derivative is said to depend on `{root.name}`")
        return nodes.Derivative(of, by)

    term = Term(rows, columns, build, guesses_of([body, variable]))
    return term


def _by_square(owner: Elaborator, term: Term, root: Term) -> Term:
    owner.shapes.need_scalar(root, "a squared variable")
    return apply(lambda value: nodes.Div(value, nodes.Mul((nodes.number(2), root.build()))), term)


def _laid_out(owner: Elaborator, term: Term, variable: Term, sign: str) -> Term:
    """`term` is a gradient in its variable's shape, or a Jacobian with a row per output."""
    if owner.shapes.resolve(variable.rows) is owner.shapes.resolve(variable.columns) is ONE:
        return term
    jacobian, layout = owner.last_was_jacobian, owner.context.layout
    if sign != r"\partial" and not jacobian:
        return term
    guesses: frozenset[str] = frozenset()
    if layout is None:
        which = "layout of Jacobians" if jacobian else "layout of gradients"
        usual = ("numerator", "denominator") if jacobian else ("denominator", "numerator")
        layout, guesses = owner.guess(which, usual)  # type: ignore[assignment]
    term = term if (layout == "numerator") == jacobian else transposed(term)
    return replace(term, guesses=term.guesses | guesses)
