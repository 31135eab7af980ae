"""A derivation as Unicode text, for a terminal."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from textwrap import fill

from derive.generate.output.blocks import Block, Display
from derive.generate.output.breaking import cells, group_end, tokens_of

_COLUMNS = 96
_SYMBOLS = {"top": "T", "nabla": "∇", "partial": "∂", "sum": "∑", "prod": "∏", "|": "‖", "in": "∈"}
_SYMBOLS |= {"le": "≤", "ge": "≥", "neq": "≠", "succ": "≻", "succeq": "⪰", "prec": "≺", "ell": "ℓ"}
_SYMBOLS |= {"preceq": "⪯", "times": "×", "cdot": "·", "odot": "⊙", "otimes": "⊗", "infty": "∞"}
_SYMBOLS |= {"dots": "…", "vdots": "⋮", "lambda": "λ", "Lambda": "Λ", "varepsilon": "ε"}
_ACCENTS = {r"\hat": "\u0302", r"\bar": "\u0304", r"\tilde": "\u0303"}
_FONTS = re.compile(r"\\(math[a-z]+|operatorname|text|boldsymbol|bm)")
_SCRIPTS = {
    "^": dict(zip("0123456789+-Tijkmnd*N", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀⁱʲᵏᵐⁿᵈ*ᴺ", strict=True)),
    "_": dict(zip("0123456789=ijkmnx", "₀₁₂₃₄₅₆₇₈₉₌ᵢⱼₖₘₙₓ", strict=True)),
}
_GLUE = "\u00a0"  # a space at which a line must not break


def as_text(title: str, blocks: Sequence[Block]) -> str:
    parts = [
        _display(block) if isinstance(block, Display) else _paragraph(block.text)
        for block in blocks
    ]
    return "\n\n".join([title, *parts]) + "\n"


def plain(latex: str) -> str:
    text = _converted(tokens_of(latex.replace(r"\mathbb{R}", "ℝ").replace(r"\mathbb{N}", "ℕ")))
    return re.sub(r"(?<=\() | (?=\))", "", text)


def _paragraph(text: str) -> str:
    text = re.sub(r"\$(.+?)\$", lambda found: plain(found[1]).replace(" ", _GLUE), text)
    return fill(text, _COLUMNS, break_long_words=False, break_on_hyphens=False).replace(_GLUE, " ")


def _display(display: Display) -> str:
    left, lines = "    " + plain(display.left), []
    sides = [f"{plain(row.sign)} {plain(row.right)}" for row in display.rows]
    widest = max(map(len, sides))
    if len(left) > _COLUMNS // 4 and len(left) + widest >= _COLUMNS:
        lines, left = [_wrapped(left.strip(), "    ")], "     "
    margin = " " * (len(left) + 1)
    for row, side in zip(display.rows, sides, strict=True):
        lines.append(_wrapped(side, left + " "))
        left = margin[1:]
        if row.reason and len(margin) + widest + len(row.reason) + 6 <= _COLUMNS:
            lines[-1] += " " * (widest - len(side) + 4) + f"({row.reason})"
        elif row.reason:
            lines.append(_wrapped(f"({row.reason})", margin + "    "))
    return "\n".join(lines)


def _wrapped(text: str, start: str) -> str:
    hanging = " " * (len(start) + 4)
    return fill(
        text, _COLUMNS, initial_indent=start, subsequent_indent=hanging, break_on_hyphens=False
    )


def _converted(tokens: list[str]) -> str:
    text, at = "", 0
    while at < len(tokens):
        token, end = tokens[at], group_end(tokens, at)
        if token == r"\frac":
            middle = group_end(tokens, end)
            above, end = _converted(tokens[end:middle]), group_end(tokens, middle)
            quotient = f"{_grouped(above)}/{_grouped(_converted(tokens[middle:end]))}"
            is_factor = end + 1 < len(tokens) and tokens[end + 1] not in ("+", "-", r"\right)")
            text += f"({quotient})" if is_factor else quotient
        elif token in (*_SCRIPTS, *_ACCENTS, r"\sqrt"):
            start = end + (tokens[end : end + 1] == [" "])
            end = group_end(tokens, start)
            text += _marked(token, _converted(tokens[start:end]))
        elif token.startswith(r"\begin"):
            rows = ([_converted(cell).strip() for cell in row] for row in cells(tokens[at:end]))
            text += "[" + "; ".join(", ".join(row) for row in rows) + "]"
        elif token == "{":
            text += _converted(tokens[at + 1 : end - 1])
        else:
            text += _symbol(token)
        at = end
    return text


def _marked(mark: str, operand: str) -> str:
    if mark in _ACCENTS:
        return operand + _ACCENTS[mark]
    if mark not in _SCRIPTS:
        return "√" + _grouped(operand)
    if all(each in _SCRIPTS[mark] for each in operand):
        return "".join(map(_SCRIPTS[mark].__getitem__, operand))
    return mark + (operand if len(operand) == 1 else f"({operand.replace(' × ', '×')})")


def _grouped(text: str) -> str:
    outside, found = text.replace("∂ ", "∂"), 1
    while found:
        outside, found = re.subn(r"\([^()]*\)|‖[^‖]*‖", "", outside)
    return f"({text})" if " " in outside or "/" in outside else text.replace("∂ ", "∂")


def _symbol(token: str) -> str:
    name = re.sub(r"^\\(left|right)(?![a-z])", "", token)
    if not name.startswith("\\") or _FONTS.fullmatch(name):
        return "" if name.startswith("\\") else name
    name = name[1:]
    try:
        case = "CAPITAL" if name[:1].isupper() else "SMALL"
        return _SYMBOLS.get(name) or unicodedata.lookup(f"GREEK {case} LETTER {name}")
    except KeyError:
        return name
