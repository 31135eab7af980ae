"""Subscripts and superscripts, which may be labels, indices, powers or operators."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.read.formula import vocabulary as words
from derive.read.formula.syntax import INDEX_SLOT, BrokenOff, Syntax, Unparsed

if TYPE_CHECKING:
    from derive.read.formula.parser import Parser

_FONT_COMMANDS = re.compile(r"\\(?:math[a-z]+|text|boldsymbol|operatorname)\b|[{} ]")


def without_fonts(latex: str) -> str:
    return _FONT_COMMANDS.sub("", latex)


def scripts(parser: Parser, start: int, base: Syntax) -> Syntax:
    above: list[tuple[int, int]] = []
    below: tuple[int, int] | None = None
    first = False
    while parser.peek() in ("_", "^", "'") and len(above) < 4:
        if parser.peek() == "'":
            above.append((parser.at, parser.at + 1))
            parser.take()
        elif parser.take() == "^":
            above.append(parser.argument("^"))
        elif below:
            raise Unparsed("there are two subscripts on one base")
        else:
            below, first = parser.argument("_"), bool(above)
    marks = [without_fonts(parser.spelling(*script)) for script in above]
    while above and (named := labelled(parser, base, marks[0], above[0])):
        base, marks[0] = named
        if not marks[0]:
            del above[0], marks[0]
    if below:
        base = subscript(parser, start, base, below)
    for mark, script in zip(marks, above, strict=True):
        base = superscript(parser, start, base, mark, script, first)
    if parser.accept("!"):
        return parser.node("opaque", start, "!", base)
    return base


def labelled(
    parser: Parser, base: Syntax, mark: str, script: tuple[int, int]
) -> tuple[Syntax, str] | None:
    """A name with this superscript as its label, and what is left of the superscript."""
    if base.kind != "name" or not mark:
        return None
    label, rest = mark, ""
    if split := re.fullmatch(r"([*+-]|\(\w+\))(T|\\top)", mark):
        label, rest = split.groups()
    if without_fonts(base.text) in parser.habits.labelled and re.fullmatch(
        r"[\da-z]|[a-z][+-]1", label
    ):
        if not label.isdigit():
            family = replace(base, text=f"{base.text}^{{{INDEX_SLOT}}}")
            return subscript(parser, base.start, family, script), ""
        return replace(base, text=f"{base.text}^{{({label})}}", end=parser.at), ""
    if label in ("'", r"\prime") and not parser.habits.prime_transposes:
        return replace(base, text=base.text + "'", end=parser.at), ""
    if re.fullmatch(r"\(.+\)", label) and not label[1:-1].isdigit() and not rest:
        family = replace(base, text=f"{base.text}^{{{INDEX_SLOT}}}")
        return subscript(parser, base.start, family, (script[0] + 1, script[1] - 1)), ""
    is_word = parser.texts[script[0]] in words.TEXTS and len(mark) > 1 and mark.isalpha()
    is_sign = label in "+-" and (parser.habits.signs_label or (label == "-" and not rest))
    is_block = label in ("11", "12", "21", "22") and any(
        map(without_fonts(base.text).endswith, parser.habits.blocked)
    )
    if is_word or is_sign or is_block or re.fullmatch(r"\*+|\(\d+\)|\\perp|\\circ", label):
        label = rf"\mathrm{{{label}}}" if is_word else label
        text = f"{base.text}^{label}" if len(label) == 1 else f"{base.text}^{{{label}}}"
        return replace(base, text=text, end=parser.at), rest
    return None


def subscript(parser: Parser, start: int, base: Syntax, script: tuple[int, int]) -> Syntax:
    label = parser.spelling(*script)
    if base.kind == "norm":
        return replace(base, text=without_fonts(label), end=parser.at)
    parts = [at for at in range(*script) if parser.texts[at] != ","]
    whole_axis = [parser.texts[at] in (":", r"\bullet", r"\cdot") for at in parts]
    if len(parts) == 2 and sum(whole_axis) == 1:
        axes = (
            Syntax("dots") if all_of_it else parser.plain(at, at + 1)
            for at, all_of_it in zip(parts, whole_axis, strict=True)
        )
        return parser.node("sub", start, label, base, *axes)
    try:
        inner = parser.plain(*script)
    except Unparsed:
        return parser.node("sub", start, label, base)
    if inner.kind == "list" and set(inner.text) != {","}:
        return parser.node("sub", start, label, base)
    indices = inner.args if inner.kind in ("mul", "list") else (inner,)
    if inner.kind == "mul" and indices[0].kind == "number" and indices[0].text != "1":
        indices = (parser.node("loose", start, f"`{label}` may be one index or two", inner),)
    return parser.node("sub", start, label, base, *indices)


def superscript(
    parser: Parser, start: int, base: Syntax, mark: str, script: tuple[int, int], first: bool
) -> Syntax:
    if mark in ("T", r"\top", "H") or (mark in ("'", r"\prime") and parser.habits.prime_transposes):
        return parser.node("postfix", start, "T", base)
    if mark == "t" and parser.texts[script[0]] in (r"\mathrm", r"\mathsf", r"\text"):
        return parser.node("postfix", start, "T", base)
    if mark in ("+", r"\dagger"):
        return parser.node("postfix", start, "+", base)
    if compound := re.fullmatch(r"(-|\+|\\dagger|-1|2)(?:T|\\top)", mark):
        inner = compound[1]
        if inner in ("+", r"\dagger"):
            return parser.node("postfix", start, "T", parser.node("postfix", start, "+", base))
        exponent = Syntax("neg", "", (Syntax("number", "1"),))
        if inner != "2":
            return parser.node(
                "postfix", start, "T", parser.node("power", start, "", base, exponent)
            )
    if script[0] == script[1]:
        raise BrokenOff("nothing follows `^`")
    try:
        exponent = parser.plain(*script)
    except Unparsed:
        return parser.node("opaque", start, f"^{mark}", base, *parser.opaque(*script).args)
    return parser.node("power", start, "first" if first else "", base, exponent)
