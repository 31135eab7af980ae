"""A Markdown file or cell, rendered by markdown-it, with its formulas typeset."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from derive.read.document import Assume, Formula, Heading, Ignore, Item, Prose, Skip, Unreadable
from derive.read.items import block_name
from derive.read.sources import Sheet
from derive.report.html import mathml
from derive.report.html.steps import Typesetter

_SLOT = re.compile("\ue000(\\d+)\ue001")
_REFERENCE = re.compile(r"\\(?:eq)?ref\{([^{}]*)\}")
_DIVISION = re.compile(r"^[ \t]*:::+(.*)$", re.MULTILINE)
_LAYOUT_TAG = re.compile(r"</?(?:br|p|div|span|center|a|b|i|u|em|strong|font|img)\b[^<>\ue000]*+>")


def rendered(sheet: Sheet, setter: Typesetter) -> Markup:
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
        start, end, items = sheet.taken[number] if number < len(sheet.taken) else (0, 0, ())
        if any(isinstance(i, Formula) and i.span.source.file != sheet.source.file for i in items):
            return mathml.code(text[start:end])  # an included file, which is listed by itself
        return "".join(_item(item, setter) for item in items)

    return Markup(_SLOT.sub(fill, page))


def _item(item: Item, setter: Typesetter) -> Markup:
    comment = Markup('<span class="comment">derive: {}</span>')
    match item:
        case Formula() | Unreadable():
            return setter.formula(item)
        case Assume(items):
            return comment.format("assume " + Markup().join(_item(each, setter) for each in items))
        case Skip() | Ignore():
            return comment.format("skip" if isinstance(item, Skip) else "ignore")
        case Heading(_, title):
            return Markup('<span class="title">{}</span>').format(title)
        case Prose(text):
            return escape(text)
    return Markup()


def _division_title(division: re.Match[str]) -> str:
    name = next(filter(None, map(block_name, re.findall(r"[a-z]+", division[1]))), "")
    return f"\n**{name}.**" if name else "\n" + " ".join(s[0] for s in _SLOT.finditer(division[1]))


@cache
def _parser() -> MarkdownIt:
    """Markdown that can neither run anything nor fetch anything, nor put text in an attribute."""

    def plain(written: Callable[[Any], str]) -> Callable[..., str]:
        return lambda renderer, tokens, at, options, env: written(tokens[at])

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # A `<p>` would end at the first panel inside it.
    parser.add_render_rule("paragraph_open", plain(lambda t: '<div class="p">' * (not t.hidden)))
    parser.add_render_rule("paragraph_close", plain(lambda t: "</div>\n" * (not t.hidden)))
    parser.add_render_rule("link_open", plain(lambda token: "<u>"))
    parser.add_render_rule("link_close", plain(lambda token: "</u>"))
    parser.add_render_rule("image", plain(lambda t: f"<em>[picture: {escape(t.content)}]</em>"))
    parser.add_render_rule("fence", plain(lambda t: f"<pre>{escape(t.content)}</pre>\n"))
    return parser
