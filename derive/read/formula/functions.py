"""Named functions, and how far one reaches when its argument has no brackets."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.read.formula import vocabulary as words
from derive.read.formula.bare import bare_word
from derive.read.formula.cursor import Cursor, factors_of, product_of
from derive.read.formula.scripts import scripts, superscript, without_fonts
from derive.read.formula.syntax import Syntax

_OPERATORS = {*words.FUNCTIONS, *words.OPTIMA, "lim", "limsup", "liminf"}
_OPERATORS |= {name[1:] for name in words.UNKNOWN_OPERATORS}
_SYNONYMS = {"minimize": "min", "minimise": "min", "maximize": "max", "maximise": "max"}
_TRIGONOMETRIC = ("sin", "cos", "tan")
_ANGLES = (r"\theta", r"\phi", r"\varphi", r"\psi", r"\alpha", r"\beta")
_CALLED = frozenset([*"fghpqFGHJLPQZE", r"\Gamma", r"\pi", r"\sigma", r"\phi", r"\Phi", r"\ell"])
OPENERS = ("(", "[", r"\{")


def operator_name(parser: Cursor) -> tuple[str, int] | None:
    """The name of the operator that starts here, and the position after it."""
    text, end = parser.peek(), parser.at + 1
    if text in words.TEXTS and parser.peek(1) == "{":
        end = parser.ends[parser.at]
        name = "".join(
            each for each in parser.texts[parser.at + 2 : end - 1] if each not in words.SPACES
        )
    elif text.startswith("\\"):
        name = text[1:] if text != r"\vec" or parser.peek(1) == "(" else ""
    elif parser.peek(1).isalpha() and (word := bare_word(parser)):
        name, end = word, parser.at + len(word)
    else:
        return None
    name = _SYNONYMS.get(name, name)
    return (name, end) if name in _OPERATORS else None


def function(parser: Cursor, start: int, name: str) -> Syntax:
    below, above = parser.limits()
    known = words.FUNCTIONS.get(name, name)
    power = parser.spelling(*above) if above else ""
    base = parser.range(*below) if below else None

    def applied(argument: Syntax) -> Syntax:
        end, parser.at = parser.at, max(argument.end, start + 1)
        if base is not None:
            node = parser.node("opaque", start, f"{known}_", argument, base)
        elif name in words.FUNCTIONS:
            node = parser.node("function", start, known, argument)
        else:
            node = parser.node("opaque", start, f"{known}_", argument)
        if above and (
            known in ("vec", "diag")
            or power.isdigit()
            or (known in _TRIGONOMETRIC and power in ("n", "m", "k"))
        ):
            node = superscript(parser, start, node, above)
        elif power == "-1" and known in _TRIGONOMETRIC:
            inverse = parser.node("opaque", start, f"arc{known}_", argument)
            node = parser.loose(start, f"`{known}^{{-1}}` may also be a reciprocal", inverse)
        elif above:
            node = parser.node("opaque", start, f"^{power}", node, *parser.unread(*above).args)
        parser.at = end
        return node

    return _reach(parser, start, known, applied)


def _reach(parser: Cursor, start: int, name: str, applied: Callable[[Syntax], Syntax]) -> Syntax:
    first, why = parser.at, f"it is not plain how far `{name}` reaches"
    if parser.peek() == "{":  # the page leaves it open, and the braces say what was meant
        return applied(parser.atom())
    if parser.peek() in OPENERS and first in parser.partner:
        group = parser.atom()
        scripted = scripts(parser, first, group)
        if name == "log" and scripted.kind == "power":
            outside = parser.node("power", start, "", applied(group), scripted.args[1])
            if scripted.args[1].text == "2":
                return parser.loose(start, why, outside, applied(scripted))
            return parser.loose(start, why, applied(scripted), outside)
        # Nobody transposes a trace, so `tr (A - B)^T (A - B)` takes the whole product.
        is_transposed = (scripted.kind, scripted.text) == ("postfix", "T")
        parser.at = first if name in ("trace", "det") and is_transposed else group.end
        if parser.at > first:
            return applied(group)
    if parser.peek() in ("-", "+"):
        return parser.loose(start, "its argument has no brackets", applied(parser.signed()))
    run = parser.factors(as_argument=True)
    factors = factors_of(run)
    count = 1 if name in _TRIGONOMETRIC else first_operand(factors)
    is_plain = factors[0].kind == "number" and all(each.kind != "group" for each in factors)
    if count == len(factors) or is_plain or name in ("trace", "rank"):
        return applied(run)
    near = product_of([applied(product_of(factors[:count])), *factors[count:]])
    is_angle = factors[0].head in _ANGLES or (factors[1].kind == "group" and factors[0].symbol)
    # Nobody takes the sine of a bracket of sines.
    is_nested = any(each.text in _TRIGONOMETRIC for each in factors[1].walk())
    if name in _TRIGONOMETRIC and (is_angle or is_nested):
        return parser.loose(start, why, near, applied(run))
    return parser.loose(start, why, applied(run), near)


def first_operand(factors: Sequence[Syntax]) -> int:
    """How many of these factors make the first operand: two, if they are a call such as `p(x)`."""
    if len(factors) < 2:
        return 1
    head, group = factors[:2]
    while head.kind in ("power", "postfix"):
        head = head.args[0]
    while group.kind in ("power", "postfix", "sub"):
        group = group.args[0]
    if group.kind != "group" or not (head.symbol or head.kind == "macro"):
        return 1
    inside = group.args[0].args[0] if group.args[0].kind == "power" else group.args[0]
    is_function = head.head in _CALLED or len(without_fonts(head.head)) > 1 or "{" in head.head
    return 1 + bool(is_function or inside.symbol or inside.kind in ("list", "relation"))
