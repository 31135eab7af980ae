"""Fractions, and the ways of writing a derivative."""

from __future__ import annotations

from collections.abc import Sequence

from derive.read.formula import vocabulary as words
from derive.read.formula.binders import term
from derive.read.formula.cursor import Cursor, Slice, factors_of, product_of
from derive.read.formula.functions import first_operand
from derive.read.formula.scripts import subscript
from derive.read.formula.syntax import UNWRITTEN, Miswritten, Syntax, Unparsed

_FUNCTION_LETTERS = frozenset([*"fghFGJLE", r"\ell", r"\mathcal{L}", r"\phi", r"\psi"])
_MAX_ORDER = 8


def fraction(parser: Cursor, start: int) -> Syntax:
    return quotient(parser, start, parser.argument(r"\frac"), parser.argument(r"\frac"))


def quotient(parser: Cursor, start: int, top: Slice, low: Slice) -> Syntax:
    if top[0] in parser.numerators:
        rest = parser.numerators[top[0]]
        numerator = parser.range(*rest) if rest[0] < rest[1] else Syntax("number", "1")
        return parser.node("frac", start, "", numerator, parser.range(*low))
    marks = [
        _mark(parser, *each) if len(parser.split(*each, "/")) < 2 else "" for each in (top, low)
    ]
    is_marked = all(mark in words.DIFFERENTIALS for mark in marks) and low[1] - low[0] > 1
    is_an_operator = marks == [r"\delta"] * 2 and top[1] - top[0] == 1 < low[1] - low[0]
    if (is_marked or is_an_operator) and (derivative := _leibniz(parser, start, top, low)):
        return derivative
    if marks == [r"\delta"] * 2 and low[1] - low[0] > 1 and parser.texts[low[0] + 1] not in "^+-":
        parts = parser.range(*top), parser.range(*low)
        return parser.node("opaque", start, r"\frac\delta\delta", *parts)
    if r"\partial" in marks and _lacks_its_mark(parser, top, low):
        raise Miswritten(r"a derivative has only one of its two `\partial`")
    if marks.count(r"\partial") == 1 or (is_marked and marks[1] != "d"):
        return parser.unread(start, parser.at)
    return parser.node("frac", start, "", parser.range(*top), parser.range(*low))


def _lacks_its_mark(parser: Cursor, top: Slice, low: Slice) -> bool:
    """As `\\frac{f}{\\partial x}` and `\\frac{\\partial f}{x}` do. `\\partial f / 2` need not."""
    texts = parser.texts[slice(*top)] + parser.texts[slice(*low)]
    marks = [e for e in texts if e in (*words.DIFFERENTIALS, "D", r"\delta", r"\Delta", r"\nabla")]
    if marks[1:] or any(map(words.is_unknown_macro, texts)):
        return False
    if parser.texts[low[0]] == r"\partial":
        return low[1] - low[0] > 1 and any(parser.range(*top).symbols())
    return parser.range(*low).symbol is not None and top[1] - top[0] > 1


def _mark(parser: Cursor, start: int, end: int) -> str:
    """What one half of a fraction begins with, unless that is a name such as `d_1`."""
    after = parser.texts[start + 1] if start + 1 < end else ""
    return parser.texts[start] if start < end and after not in ("_", "'") else ""


def _order(parser: Cursor, at: int, end: int) -> tuple[str, int]:
    """The power on the `d` that stands before this position, and the position after it."""
    if at < end and parser.texts[at] == "^":
        return parser.spelling(at + 1, parser.ends[at]).strip("{}"), parser.ends[at]
    return "1", at


def _leibniz(parser: Cursor, start: int, top: Slice, low: Slice) -> Syntax | None:
    order, first = _order(parser, top[0] + 1, top[1])
    mark = parser.texts[low[0]]
    written: list[tuple[Syntax, str]] = []  # each variable, and the power on its own `d`
    for begin, end in parser.split(*low, mark)[1:]:
        power, begin = _order(parser, begin, end)
        if begin >= end or parser.texts[begin] == "+":
            return None
        written.append((parser.range(begin, end), power))
    variables = [variable for variable, _ in written]
    is_distance = mark == "d" and any(each.items != (each.bare,) for each in variables)
    if is_distance or any(each.kind in ("add", "neg", "unread", "number") for each in variables):
        return None
    if order != str(len(variables)):
        variables = _repeated(written, order) or []
    if not variables and (order == "1" or (mark == "d" and order.isdigit())):
        return None

    def of(body: Syntax) -> Syntax:
        end = max(body.end, after)
        if variables:
            return Syntax("derivative", r"\partial", (body, *variables), start, end)
        parts = (body, *(variable for variable, _ in written), parser.range(top[0] + 1 + 1, first))
        powers = " ".join(power for _, power in written)
        return Syntax("opaque", rf"\partial^{order}/{powers}", parts, start, end)

    after = parser.at
    if first < top[1]:
        return of(parser.range(first, top[1]))
    body = term(parser)
    near = _nearest(body)
    if near is None:
        return of(body)
    other = product_of([of(near[0]), *near[1:]])
    usual, other = (other, of(body)) if near[1].kind == "derivative" else (of(body), other)
    return parser.loose(start, "it is not plain how far the derivative reaches", usual, other)


def _repeated(written: Sequence[tuple[Syntax, str]], order: str) -> list[Syntax] | None:
    """`x, x, y` for `\\partial x^2 \\partial y`, if that is of the stated order."""
    variables: list[Syntax] = []
    for variable, power in written:
        if power == "1" and variable.kind == "power" and variable.args[1].kind == "number":
            variable, power = variable.args[0], variable.args[1].text
        if not power.isdecimal() or len(power) > 1 or int(power) > _MAX_ORDER:
            return None
        variables += [variable] * int(power)
    return variables if order == str(len(variables)) else None


def _nearest(body: Syntax) -> list[Syntax] | None:
    """A product as its first operand and the other factors, where brackets set that one apart."""
    factors = factors_of(body)
    count = first_operand(factors)
    if count == len(factors):
        return None
    is_closed = factors[0].kind == "function" or (count == 1 and factors[0].kind == "group")
    if is_closed or factors[count].kind == "derivative":
        return [product_of(factors[:count]), *factors[count:]]
    return None


def gradient(parser: Cursor, start: int, sign: str) -> Syntax:
    below, above = parser.limits()
    if parser.peek() in (r"\cdot", r"\times"):  # a divergence or a curl
        text = sign + parser.take()
        scripts = [parser.range(*each) for each in (below, above) if each]
        return parser.node("opaque", start, text, parser.factors(as_argument=True), *scripts)
    variables = parser.range(*below).items if below else (UNWRITTEN,)
    if len(variables) == 1 and variables[0].kind == "mul" and first_operand(variables[0].args) == 1:
        variables = variables[0].args
    order = parser.spelling(*above) if above else "1"
    if order == "2" and len(variables) == 1:
        variables *= 2
    body = _differentiated(parser, below is None)
    if order != str(len(variables)):
        parts = [each for each in variables if each != UNWRITTEN]
        return parser.node("opaque", start, f"{sign}^{order}", body, *parts)
    whole = parser.node("derivative", start, sign, body, *variables)
    if (near := _nearest(body)) is None:
        return whole
    first = Syntax("derivative", sign, (near[0], *variables), start, near[0].end)
    why = "it is not plain how far the derivative reaches"
    return parser.loose(start, why, whole, product_of([first, *near[1:]]))


def _differentiated(parser: Cursor, no_variable: bool) -> Syntax:
    """`\\nabla f(x)^T d` takes `f(x)` alone. Anything else is taken to the end of its term."""
    start = parser.at
    if words.is_letter(parser.peek()) or parser.peek() in words.FONTS | words.ACCENTS:
        name = parser.atom()
        if parser.accept("_"):
            name = subscript(parser, start, name, parser.argument("_"))
        if name.symbol and (name.head in _FUNCTION_LETTERS or no_variable):
            if parser.peek() == "(":
                return parser.node("mul", start, "", name, parser.atom())
            if (no_variable or name.head in ("f", "g")) and not _is_labelled(parser):
                return name
        parser.at = start
    return term(parser)


def _is_labelled(parser: Cursor) -> bool:
    """Whether a superscript that is part of a name comes next, as in `f^*(y)`."""
    after = parser.ends[parser.at] if parser.peek() in ("^", "'") else parser.limit
    return (
        after < parser.limit
        and parser.texts[after] == "("
        and "T" not in parser.spelling(parser.at, after).upper()
    )


def quotient_of_differentials(
    parser: Cursor, start: int, top: Syntax, low: Syntax
) -> Syntax | None:
    if top.text == r"\partial" and top.kind == "name":
        raise Unparsed("it is not plain what the derivative is of")
    if top.kind != "mul" or low.kind != "mul":
        return None
    marks = [each for each in top.args if each.kind == "name" and each.text in words.DIFFERENTIALS]
    if len(marks) != 1 or top.args[-1] is marks[0] or low.args[0] != marks[0]:
        return None
    at = top.args.index(marks[0])
    if marks[0].text == "d" and (at or len(low.args) > 2):
        return None
    count = 1 + first_operand(low.args[1:])
    parts = product_of(top.args[at + 1 :]), product_of(low.args[1:count])
    derivative = Syntax("derivative", r"\partial", parts, marks[0].start, parts[1].end)
    return product_of([*top.args[:at], derivative, *low.args[count:]])
