"""Code blocks and fenced directives in Markdown, as markdown-it finds them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from derive.read import limits

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Most short notes have none, and are spared the import.
_MAY_HOLD_CODE = re.compile(r"```|~~~|(?:\A|\n[ \t>]*+\n|^#.*\n)[> ]*?(?: {4}|\t)", re.MULTILINE)
_DIRECTIVE = re.compile(r"\{([A-Za-z][\w:-]*)\}\s*(.*)")
_WITH_PROSE = re.compile(
    r"prf:.*|admonition|note|tip|hint|important|warning|caution|attention|danger|error|seealso"
    r"|margin|sidebar|aside|dropdown|toggle|topic|card|tab-.*|tabbed|figure|table|list-table"
    r"|exercise|solution|proof|theorem|lemma|div|grid.*|epigraph"
)
_INDENTED_MATHS = re.compile(r"\s*(?:\$\$|\\\[|\\begin\{|\$[^\s$\d{(][^$\n]*\$)")
_ADMONITION = re.compile(r"\s*(?:!!!|\?\?\?)")


class Fence(NamedTuple):
    """Lines `first` to `last`, counted from 0."""

    kind: Literal["code", "maths", "directive"]
    first: int
    last: int
    closed: bool = False  # whether the last line is a closing fence
    name: str = ""
    title: str = ""


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "text_join", "html_block", "reference"])


def fences(text: str, first_line: int = 0, depth: int = 0) -> Iterator[Fence]:
    if not _MAY_HOLD_CODE.search(text):
        return
    previous = ""
    for token in _parser().parse(text):
        if token.type == "inline":
            previous = token.content
        if token.type not in ("fence", "code_block") or token.map is None:
            continue
        first, last = token.map[0] + first_line, token.map[1] - 1 + first_line
        if token.type == "code_block":
            if not _INDENTED_MATHS.match(token.content) and not _ADMONITION.match(previous):
                yield Fence("code", first, last)
            continue
        closed = len(token.content.split("\n")) - token.content.endswith("\n") < last - first
        closed = closed or (not token.content and last > first)
        directive = _DIRECTIVE.fullmatch(token.info.strip())
        name, title = directive.groups() if directive else (token.info.strip(), "")
        if name == "math":
            yield Fence("maths", first, last, closed)
        elif directive and _WITH_PROSE.fullmatch(name) and depth < limits.DIRECTIVE_DEPTH:
            yield Fence("directive", first, last, closed, name, title)
            yield from fences(token.content, first + 1, depth + 1)
        else:
            yield Fence("code", first, last)
