"""Tells `f(x)` from `a(x + y)`, and applies the functions that the text defines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.expr import nodes
from derive.expr.nodes import Opacity
from derive.meaning.scope import letters
from derive.meaning.scope.context import Definition, family_key, function_key
from derive.meaning.scope.usage import is_argument_list, role_key
from derive.meaning.shapes.terms import Term, apply
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.shapes.elaborate import Elaborator

_SCALAR_VALUED = frozenset([*"pqfgPLJNB", "Pr", r"\Gamma", r"\ell", r"\psi", "Gam", "KL", "MN"])


def product(owner: Elaborator, node: Syntax) -> Term:
    factors, terms, at = node.args, [], 0
    while at < len(factors):
        applied = _applied(owner, factors[at], factors[at + 1]) if at + 1 < len(factors) else None
        terms.append(applied or owner.term(factors[at]))
        at += 2 if applied else 1
    return owner.shapes.multiply(terms)


def by_name(owner: Elaborator, node: Syntax) -> Term | None:
    """`f` alone, for the `f(x)` that the text defines."""
    definition, symbol = owner.context.definitions.get(function_key(node)), node.symbol or ""
    if definition is None or owner.context.knows(symbol) or symbol in owner.symbols.bound:
        return None
    return owner.symbols.expand(function_key(node), definition, {})


def _applied(owner: Elaborator, name: Syntax, after: Syntax) -> Term | None:
    """`f(x)`, `f(x)^T`, `f^2(x)` or `dx`, if that is what two factors are."""
    if name.kind == "name" and _is_increment(owner, name.text, after):
        return owner.opaque.applied(name.text, [after])
    if name.kind == "power" and is_call(owner, name.args[0], after):
        usage, function = owner.context.usage, name.args[0].symbol
        if function in usage.functions or function not in usage.values or after.args[0].symbol:
            return owner.opaque.applied(name.placeholder, after.items)
    group = after
    while group.kind in ("power", "postfix", "sub") and not group.symbol:
        group = group.args[0]
    if not is_call(owner, name, group):
        return None
    if group is after:
        return _call(owner, name, group)
    return owner.term(_with_base(after, group, Syntax("mul", "", (name, group))))


def _with_base(node: Syntax, base: Syntax, new: Syntax) -> Syntax:
    if node is base:
        return new
    return replace(node, args=(_with_base(node.args[0], base, new), *node.args[1:]))


def _is_increment(owner: Elaborator, name: str, after: Syntax) -> bool:
    context = owner.context
    if name in (r"\partial", r"\mathrm{d}"):
        return True
    if context.knows(name) or name in owner.symbols.bound:
        return False
    if name in owner.symbols.sizes:  # `d` counts dimensions in `d I`, but not in `x^T dx`
        is_vector = (
            after.symbol
            and not letters.is_capital(after.head)
            and context.usage.vectors[role_key(after)]
        )
        return name == "d" and bool(
            is_vector or (after.kind == "group" and after.bare.kind == "mul")
        )
    return name in (r"\Delta", "d", r"\delta") and name not in context.usage.last_factors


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
    is_factor = context.is_family(name) or (
        letters.is_capital(symbol) and owner.survey.shows_matrices
    )
    is_factor &= letters.letter(symbol) not in letters.FUNCTION_LETTERS and not letters.is_word(
        symbol
    )
    is_entry = name.kind == "sub" and context.knows(context.whole_of(name) or "")
    if is_entry or (is_factor and symbol not in context.usage.functions):
        return False
    if symbol in context.usage.functions and symbol not in owner.symbols.sizes:
        return True
    return role_key(name) not in context.usage.values and symbol not in owner.symbols.sizes


def _call(owner: Elaborator, name: Syntax, group: Syntax) -> Term:
    symbol, items, key = name.symbol or "", group.items, function_key(name)
    definition = owner.context.definitions.get(key)
    if definition and fits(definition, group):
        return owner.symbols.expand(key, definition, _arguments(owner, definition, items))
    unprimed = Syntax("name", symbol.removesuffix("'"))
    if symbol.endswith("'") and len(items) == 1 and only_parameter(owner, unprimed):
        body = Syntax("mul", "", (unprimed, group))
        return owner.term(Syntax("derivative", "'", (body, Syntax("opaque"))))
    declared, letter = owner.context.declarations.get(symbol), letters.letter(symbol)
    opacity = Opacity.HIDDEN if letters.is_statistic(symbol) else Opacity.UNKNOWN
    if declared and declared.arbitrary:
        opacity = Opacity.ARBITRARY
    separators = group.args[0].text if group.args[0].kind == "list" else ""
    slots = "".join(rf"\cdot {separator} " for separator in separators)
    title = rf"{symbol}({slots}\cdot)" if separators.strip(",") else symbol
    labels = [each for each in name.walk() if each is not name and each.text in owner.symbols.bound]
    return owner.opaque.applied(
        title, [*items, *labels], opacity, scalar_valued=letter in _SCALAR_VALUED
    )


def fits(definition: Definition, group: Syntax) -> bool:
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


def only_parameter(owner: Elaborator, function: Syntax) -> Syntax | None:
    """The one variable of a defined or declared function."""
    definition = owner.context.definitions.get(function_key(function))
    if definition and definition.parameters and len(definition.parameters) == 1:
        return definition.parameters[0]
    declared = owner.context.declarations.get(function.symbol or "")
    return Syntax("name", "z") if declared and declared.arbitrary else None
