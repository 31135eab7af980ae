"""A derivation as LaTeX and as Markdown."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import wrap

from derive.generate.output.blocks import Block, Display, Paragraph
from derive.generate.output.breaking import broken, width

# In ems: the text of a plain LaTeX article is 34.5 wide, so a fragment fits any usual page.
_FRAGMENT_ROOM = 34.0
_STANDALONE_ROOM = 45.0
_LETTER_WIDTH = 0.5
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amssymb}
\setlength{\textwidth}{460pt}
\setlength{\oddsidemargin}{5pt}
\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt}
\setlength{\emergencystretch}{10em}
\allowdisplaybreaks
\begin{document}
"""


def as_latex(title: str, blocks: Sequence[Block], standalone: bool) -> str:
    room = _STANDALONE_ROOM if standalone else _FRAGMENT_ROOM
    text = ""
    for before, block in zip((None, *blocks), blocks, strict=False):
        if isinstance(block, Display):
            text += f"\\begin{{align*}}\n{_aligned(block, room)}\n\\end{{align*}}\n"
        else:
            text += "\n" * isinstance(before, Paragraph) + _prose(block) + "\n"
    return f"{_PREAMBLE}\\section*{{{title}}}\n{text}\\end{{document}}\n" if standalone else text


def as_markdown(blocks: Sequence[Block]) -> str:
    parts = (
        _prose(block)
        if isinstance(block, Paragraph)
        else f"$$\n\\begin{{aligned}}\n{_aligned(block, _STANDALONE_ROOM)}\n\\end{{aligned}}\n$$"
        for block in blocks
    )
    return "\n\n".join(parts) + "\n"


def _prose(paragraph: Paragraph) -> str:
    return "".join(w if isinstance(w, str) else f"${w.latex}$" for w in paragraph.words)


def _aligned(display: Display, room: float) -> str:
    """Reasons stand in a column of their own where they fit, and else under their rows."""
    left, lines, indent = display.left.latex, [], width(display.left)
    widest = max(width(row.right) for row in display.lines)
    if indent + widest + 2 > room and indent > room / 4:
        first, *more = broken(display.left, room - 3)
        lines = [f"&{first}", *(rf"&\qquad {line}" for line in more)]
        left, indent = "", 0
    room -= indent + 4
    longest = max(len(row.reason) + 2 for row in display.lines) * _LETTER_WIDTH
    for row in display.lines:
        first, *more = broken(row.right, room)
        lines += [f"{left} &{row.sign} {first}".strip(), *(rf"&\qquad {line}" for line in more)]
        left = ""
        if row is display.lines[-1]:
            lines[-1] += "."
        if row.reason and widest + longest <= room:
            lines[-1] += rf" && \text{{({row.reason})}}"
        elif row.reason:
            notes = wrap(row.reason, int(room / _LETTER_WIDTH) - 2)
            lines += [rf"&\qquad \text{{({note})}}" for note in notes]
    return " \\\\\n".join(lines)
