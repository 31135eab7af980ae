"""Fractions, and the ways of writing a derivative."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.read.formula import vocabulary as words
from derive.read.formula.clean import DIFFERENTIALS
from derive.read.formula.operators import limits
from derive.read.formula.scripts import subscript
from derive.read.formula.syntax import Syntax, Unparsed

if TYPE_CHECKING:
    from derive.read.formula.parser import Parser

_FUNCTION_LETTERS = frozenset([*"fghFGJLE", r"\ell", r"\mathcal{L}", r"\phi", r"\psi"])


def fraction(parser: Parser, start: int) -> Syntax:
    top, low = parser.argument(r"\frac"), parser.argument(r"\frac")
    marked = [parser.texts[first] in DIFFERENTIALS for first, _ in (top, low)]
    if all(marked) and low[1] - low[0] > 1:
        try:
            with parser.inside(*low):
                denominator = parser.factors()
                if parser.peek():
                    raise Unparsed("more follows the variable")
        except Unparsed:
            denominator = Syntax("opaque")
        if denominator.kind == "mul" and denominator.args[0].text in DIFFERENTIALS:
            return leibniz(parser, start, top, denominator.args)
    if r"\partial" in (parser.texts[top[0]], parser.texts[low[0]]):
        raise Unparsed(r"only one half of the derivative has a `\partial`")
    return parser.node("frac", start, "", parser.range(*top), parser.range(*low))


def leibniz(parser: Parser, start: int, top: tuple[int, int], low: tuple[Syntax, ...]) -> Syntax:
    variables = [each for each in low if each.text not in DIFFERENTIALS or each.kind != "name"]
    with parser.inside(top[0] + 1, top[1]):
        order = parser.spelling(*parser.argument("^")) if parser.accept("^") else "1"
        body = parser.range(parser.at, top[1]) if parser.peek() else None
    if order == "2" and len(variables) == 1 and variables[0].kind == "power":
        variables = [variables[0].args[0]] * 2
    if order != str(len(variables)):
        raise Unparsed("cannot read the order of the derivative")
    return parser.node("derivative", start, r"\partial", body or parser.product(), *variables)


def gradient(parser: Parser, start: int, sign: str) -> Syntax:
    below, above = limits(parser)
    if above and parser.spelling(*above) != "2":
        raise Unparsed(f"cannot read this power of `{sign}`")
    variables = parser.range(*below).items if below else (Syntax("opaque"),)
    if len(variables) == 1 and variables[0].kind == "mul":
        variables = variables[0].args
    if above and len(variables) == 1:
        variables *= 2
    if len(variables) != 1 + bool(above):
        raise Unparsed(f"cannot read the variables of `{sign}`")
    return parser.node("derivative", start, sign, differentiated(parser, below is None), *variables)


def differentiated(parser: Parser, no_variable: bool) -> Syntax:
    """`\\nabla f(x)^T d` takes `f(x)` alone. Anything else is taken to the end of its term."""
    start = parser.at
    if words.is_letter(parser.peek()) or parser.peek() in words.FONTS:
        name = parser.atom()
        if parser.accept("_"):
            name = subscript(parser, start, name, parser.argument("_"))
        if name.head in _FUNCTION_LETTERS or no_variable:
            if parser.peek() == "(":
                return parser.node("mul", start, "", name, parser.bracketed())
            if no_variable or name.head in ("f", "g"):
                return name
        parser.at = start
    return parser.product()


def quotient_of_differentials(
    parser: Parser, start: int, top: Syntax, low: Syntax
) -> Syntax | None:
    if (
        top.kind == low.kind == "mul"
        and top.args[0].text in DIFFERENTIALS
        and low.args[0].text in DIFFERENTIALS
    ):
        body = replace(top, args=top.args[1:]) if len(top.args) > 2 else top.args[1]
        if len(low.args) == 2:
            return parser.node("derivative", start, r"\partial", body, low.args[1])
    return None
