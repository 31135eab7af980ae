"""Matrices, and the cases of a function."""

from __future__ import annotations

from derive.read.formula import vocabulary as words
from derive.read.formula.cursor import Cursor, Slice
from derive.read.formula.syntax import ZERO, Syntax, Unparsed
from derive.read.formula.units import environment

_LEADS_IN = {"if", "for", "when", "where", "iff", "forall", "若", "当", "如果"}
_OTHERWISE = {
    "otherwise",
    "else",
    "elsewhere",
    "ow",
    "o/w",
    "others",
    "other",
    "其他",
    "其它",
    "否则",
}


def grid(parser: Cursor) -> Syntax:
    start, name = parser.at, environment(parser.tokens[parser.at])
    if start not in parser.partner:
        raise Unparsed(f"`{parser.peek()}` has no partner")
    end = parser.partner[start]
    parser.at = end + 1
    rows = [row for row in parser.split(start + 1, end, r"\\") if row[0] < row[1]]
    if rows and name == "cases":
        return parser.node("cases", start, "", *(_case(parser, row) for row in rows))
    cells = [parser.split(*row, "&") for row in rows]
    if all(first == last for row in cells for first, last in row[1::2]):  # `&&` only widens a gap
        cells = [row[::2] for row in cells] if all(len(row) % 2 for row in cells) else cells
    is_full = all(first < last for row in cells for first, last in row)
    if not rows or name not in words.MATRICES or not (is_full or _is_sparse(parser, cells)):
        return parser.unread(start, end + 1)
    entries = [
        tuple(parser.range(*_trimmed(parser, *cell)) if cell[0] < cell[1] else ZERO for cell in row)
        + (ZERO,) * (0 if is_full else len(cells) - len(row))
        for row in cells
    ]
    if any(each.kind == "unread" and not each.args for row in entries for each in row):
        return parser.unread(start, end + 1)  # rules and bars that draw its rows or columns
    lists = (
        Syntax("list", "&" * (len(row) - 1), row, *at)
        for row, at in zip(entries, rows, strict=True)
    )
    matrix = parser.node("matrix", start, "", *lists)
    if name == "Vmatrix":
        return parser.node("norm", start, "", matrix)
    return parser.node("function", start, "det", matrix) if name == "vmatrix" else matrix


def _is_sparse(parser: Cursor, cells: list[list[Slice]]) -> bool:
    """Whether its blank cells are zeros: it is square, with a full diagonal and no dots."""
    has_dots = words.DOTS in parser.texts[cells[0][0][0] : cells[-1][-1][1]]
    rows_fit = all(
        at < len(row) <= len(cells) and row[at][0] < row[at][1] for at, row in enumerate(cells)
    )
    return rows_fit and not has_dots


def _trimmed(parser: Cursor, start: int, end: int) -> Slice:
    while start + 1 < end and parser.texts[start] in ("&", ","):
        start += 1
    while start + 1 < end and parser.texts[end - 1] in ("&", ",", ".", ";"):
        end -= 1
    return start, end


def _word(parser: Cursor, at: int) -> str:
    if parser.texts[at] not in words.TEXTS:
        return ""
    letters = parser.texts[at + 2 : parser.ends[at] - 1]
    return "".join(each for each in letters if each.isalpha() or each == "/").lower()


def _case(parser: Cursor, row: Slice) -> Syntax:
    start, end = _trimmed(parser, *row)
    cuts = (
        at
        for at in parser.top_level(start, end)[1:]
        if parser.texts[at] in ("&", ",") or _word(parser, at) in _LEADS_IN | _OTHERWISE
    )
    cut = next(cuts, end)
    value = parser.range(start, cut)
    first, end = _trimmed(parser, cut, end)
    if first < end and _word(parser, first) in _LEADS_IN and parser.ends[first] < end:
        first, end = _trimmed(parser, parser.ends[first], end)
    said = "".join(each for each in parser.texts[first:end] if each.isalpha() or each == "/")
    if said.lower() in _OTHERWISE:
        condition = Syntax("name", r"\mathrm{otherwise}", (), first, end)
    else:
        condition = parser.range(first, end) if first < end else parser.unread(*row)
    return Syntax("list", "&", (value, condition), *row)
