"""A file as a coverage report shows it: its numbered lines, with the formulas typeset in place.

TeX's prose is shown as it was typed, since no library renders it faithfully.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup, escape

from derive.read.document import Formula, Source, Span, Unreadable
from derive.report.html.steps import Typesetter

_OPENER = re.compile(r"(?:\$\$?|\\[(\[]|\\begin\{[\w*]+\}|:math:`)\s*\Z")
_CLOSER = re.compile(r"\s*(?:\$\$?|\\[)\]]|\\end\{[\w*]+\}|`)")
_LONGEST_OPENER = 60
_HEADING = re.compile(r"\s*\\(?:part|chapter|(?:sub)*section)\b")
_MARKUP = re.compile(r"\\(?:begin|end|label)\{[^{}]*\}|\\[A-Za-z]+")
_LINES_OF_CONTEXT = 8


class _Row(NamedTuple):
    line: int
    content: Markup
    kind: str = ""
    has_formula: bool = False


def listing(source: Source, items: Sequence[Formula | Unreadable], setter: Typesetter) -> Markup:
    rows = list(_rows(source, items, setter))
    written: list[Markup] = []
    for has_formula, group in groupby(rows, lambda row: row.has_formula):
        run = list(group)
        if has_formula or len(run) <= 3 * _LINES_OF_CONTEXT:
            written += map(_written, run)
            continue
        folded = run[_LINES_OF_CONTEXT:-_LINES_OF_CONTEXT]
        fold = Markup('<details class="fold"><summary>lines {} to {}</summary>{}</details>')
        written += map(_written, run[:_LINES_OF_CONTEXT])
        written.append(
            fold.format(folded[0].line, folded[-1].line, Markup().join(map(_written, folded)))
        )
        written += map(_written, run[-_LINES_OF_CONTEXT:])
    return Markup('<div class="listing">{}</div>').format(Markup().join(written))


def _rows(
    source: Source, items: Sequence[Formula | Unreadable], setter: Typesetter
) -> Iterator[_Row]:
    pieces: list[Markup] = []
    line, has_formula, done = 1, False, 0

    def flush(unless_blank: bool = False) -> Iterator[_Row]:
        nonlocal has_formula
        content, typed = Markup().join(pieces), source.line(line)
        kind = "heading" if _HEADING.match(typed) else "remark" * typed.lstrip().startswith("%")
        if content.strip() or not unless_blank:
            yield _Row(line, content, kind, has_formula)
        pieces.clear()
        has_formula = False

    def prose(start: int, end: int, after_display: bool) -> Iterator[_Row]:
        nonlocal line
        for count, text in enumerate(source.text[start:end].split("\n")):
            if count:
                yield from flush(unless_blank=after_display and count == 1)
                line = source.locate(start)[0] + count
            pieces.append(Markup(_MARKUP.sub(r"<i>\g<0></i>", str(escape(text)))))

    after_display = False
    for item in items:
        start, end = _delimited(item.span) if isinstance(item, Formula) else item.span[1:]
        yield from prose(done, max(done, start), after_display)
        done, after_display = max(done, end), isinstance(item, Formula) and item.display
        if after_display:
            yield from flush(unless_blank=True)
            typed = Markup(
                '<details class="typed"><summary>source</summary><pre>{}</pre></details>'
            )
            content = setter.formula(item) + typed.format(source.text[start:end])
            yield _Row(source.locate(start)[0], content, "shown", True)
            line = source.locate(done)[0]
        else:
            pieces.append(setter.formula(item))
            has_formula = True
    yield from prose(done, len(source.text), after_display)
    yield from flush(unless_blank=True)


def _delimited(span: Span) -> tuple[int, int]:
    """A formula's stretch with its delimiters, if it has both."""
    text = span.source.text
    opener = _OPENER.search(text, max(0, span.start - _LONGEST_OPENER), span.start)
    closer = _CLOSER.match(text, span.end)
    if not opener or not closer:
        return span.start, span.end
    # In `$a$$b$`, two signs are not one delimiter.
    dollars = abs(opener[0].count("$") - closer[0].count("$"))
    has_more = opener[0].count("$") > closer[0].count("$")
    return opener.start() + dollars * has_more, closer.end() - dollars * (not has_more)


def _written(row: _Row) -> Markup:
    line = Markup('<div class="line {}" data-line="{}">{}</div>\n')
    return line.format(row.kind, row.line, row.content)
