"""A whole document, typeset, with a mark on each step."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from derive.judge.verdict import Step
from derive.read.document import (
    Assume,
    Begin,
    End,
    Formula,
    Heading,
    Item,
    Prose,
    Skip,
    Span,
    Unreadable,
)
from derive.read.files import Document
from derive.read.items import block_name
from derive.read.sources import Sheet
from derive.report.html import mathml

_SLOT = re.compile("\ue000(\\d+)\ue001")
_REFERENCE = re.compile(r"\\(?:eq)?ref\{([^{}]*)\}")
_DIVISION = re.compile(r"^[ \t]*:::+(.*)$", re.MULTILINE)
_LAYOUT_TAG = re.compile(r"</?(?:br|p|div|span|center|a|b|i|u|em|strong|font|img)\b[^<>\ue000]*+>")


class Typesetter:
    """`unplaced` holds, by number, the steps that no formula has taken yet."""

    def __init__(self, steps: Sequence[Step], mark: Callable[[int, Step], Markup]) -> None:
        self.unplaced = dict(enumerate(steps))
        self._mark = mark
        self._places: dict[tuple[str, int | None], list[tuple[int, int, int]]] = defaultdict(list)
        for number, step in enumerate(steps):
            place = step.place
            self._places[place.file, place.cell].append((place.line, place.column, number))
        for places in self._places.values():
            places.sort()

    def document(self, document: Document) -> Markup:
        if document.sheets:
            return Markup().join(map(self._markdown, document.sheets))
        return Markup("".join(self._blocks(document.items)))

    def _markdown(self, sheet: Sheet) -> Markup:
        text = re.sub("[\ue000\ue001]", " ", sheet.source.text)
        pieces, done = [], 0
        for number, (start, end, items) in enumerate(sheet.taken):
            kept = f"\ue000{number}\ue001" if items else ""
            pieces += [text[done:start], kept, "\n\n" * text.endswith("\n", start, end)]
            done = end
        skeleton = _DIVISION.sub(_division_title, "".join([*pieces, text[done:]]))
        page: str = _parser().render(_REFERENCE.sub(r"(\1)", _LAYOUT_TAG.sub("", skeleton)))

        def fill(slot: re.Match[str]) -> str:
            number = int(slot[1])  # an entity in the text can spell a slot, too
            items = sheet.taken[number].items if number < len(sheet.taken) else ()
            return "".join(map(self._inline, items))

        return Markup(_SLOT.sub(fill, page))

    def _blocks(self, items: Sequence[Item]) -> Iterator[str]:
        paragraph: list[str] = []

        def close() -> str:
            text = "".join(paragraph).strip()
            paragraph.clear()
            return text and f"<p>{text}</p>\n"

        for item in items:
            match item:
                case Prose(text):
                    first, *others = _REFERENCE.sub(r"(\1)", text).split("\n\n")
                    paragraph.append(escape(first))
                    for other in others:
                        yield close()
                        paragraph.append(escape(other))
                case Heading(level, title):
                    tag = f"h{min(level, 6)}"
                    yield f"{close()}<{tag}>{escape(title)}</{tag}>\n"
                case Begin(kind):
                    yield f'{close()}<section class="{kind}">\n'
                case End():
                    yield f"{close()}</section>\n"
                case _:
                    paragraph.append(self._inline(item))
        yield close()

    def _inline(self, item: Item) -> Markup:
        match item:
            case Formula(span, _, display):
                written = mathml.typeset(item, self._marks(span))
                return (
                    Markup('<span class="display">{}</span>').format(written)
                    if display
                    else written
                )
            case Unreadable(span, _):
                return mathml.code(span.text[:500]) + Markup().join(self._marks(span).values())
            case Assume(items):
                said = Markup().join(map(self._inline, items))
                return Markup('<span class="comment">derive: assume {}</span>').format(said)
            case Skip():
                return Markup('<span class="comment">derive: skip</span>')
            case Heading(_, title):
                return Markup('<span class="title">{}</span>').format(title)
            case Prose(text):
                return escape(text)
        return Markup()

    def _marks(self, span: Span) -> dict[int, Markup]:
        """The marks of the steps that begin in a span, by offset."""
        source = span.source
        places = self._places[source.file, source.cell]
        first = bisect_left(places, (*source.locate(span.start), -1))
        last = bisect_left(places, (*source.locate(max(span.end, span.start + 1)), -1))
        marks: dict[int, Markup] = defaultdict(Markup)
        for line, column, number in places[first:last]:
            if step := self.unplaced.pop(number, None):
                marks[source.offset(line, column)] += self._mark(number, step)
        return marks


def _division_title(division: re.Match[str]) -> str:
    name = next(filter(None, map(block_name, re.findall(r"[a-z]+", division[1]))), "")
    return f"\n**{name}.**" if name else "\n" + " ".join(s[0] for s in _SLOT.finditer(division[1]))


@cache
def _parser() -> MarkdownIt:
    """Markdown that can neither run anything nor fetch anything, nor put text in an attribute."""

    def plain(written: Callable[[Any], str]) -> Callable[..., str]:
        return lambda renderer, tokens, at, options, env: written(tokens[at])

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.add_render_rule("link_open", plain(lambda token: "<u>"))
    parser.add_render_rule("link_close", plain(lambda token: "</u>"))
    parser.add_render_rule("image", plain(lambda t: f"<em>[picture: {escape(t.content)}]</em>"))
    parser.add_render_rule("fence", plain(lambda t: f"<pre>{escape(t.content)}</pre>\n"))
    return parser
