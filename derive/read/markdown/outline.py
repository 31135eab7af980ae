"""Reads the text that the scan leaves: headings, blocks, paragraphs and their markup."""

from __future__ import annotations

import html
import re
from collections.abc import Sequence

from derive.read.document import Heading, Ignore, Item, Skip
from derive.read.items import Items, block_name, tidy

MARKER = "\0"  # stands for what the scan took out
LINK_END = "\2"  # stands for the address of a link

_CONTAINER = re.compile(r"\s*+(?:>\s*+)*+(?P<item>(?:[-+*]|\d{1,3}[.)])\s++)?")
_HEADING = re.compile(r"(#{1,6})(?:\s++|$)(.*)|<h([1-6])\b[^>]*+>(.*)")
_UNDERLINE = re.compile(r"\s*+(?:=+|-{2,})\s*+")
_DIVISION = re.compile(r":::+\s*+(.*)")
_BLOCK = re.compile(r"\{(?:prf:)?([a-z]+)\}|[{ ]\.([a-z]+)|#([a-z]+)-|^([a-z]+)$")
_NOT_PROSE = re.compile(r"[-*_|:=\s]*+|\([\w:.-]+\)=|\[[^\]^\0]+\]:\s[^\0]*|:[\w-]+:(?:\s[^\0]*)?")
_MARKUP = [
    (re.compile(r"</?(?:p|br|li|td|th|tr|div)\b[^<>\0]*+>"), "\n\n"),
    (re.compile(r"</?[a-z][a-z0-9]*+(?:\s[^<>=\0]*+=[^<>\0]*+)?/?>"), ""),
    (
        re.compile(
            r"\[\^[^\[\]\0]*+\]:?|\{[#.][^{}\0]*+\}|\{[%{][^{}\0]*+[%}]\}|^%%(?:latex|markdown)"
        ),
        "",
    ),
    (re.compile(r"!?\[([^\[\]]*+)\](?:\x02|\[[^\[\]\0]*+\])"), r"\1"),
    (re.compile(r"\x02|~~|(?<![\s\\])\*++|(?<![\\*])\*++(?!\s)"), ""),
    (re.compile(r"(?<![A-Za-z0-9\\_])_++|(?<![\\_])_++(?![A-Za-z0-9])"), ""),
    (re.compile(r"@(eq-[\w-]+)"), r"\\eqref{\1}"),
    (re.compile(r"\\([\s!-/:-@\[-`{-~])"), r"\1"),
]


class Outline:
    """`found` holds the items that each marker stands for."""

    def __init__(self, found: Sequence[Sequence[Item]]) -> None:
        self._found = iter(found)
        self._items = Items()
        self._lines: list[str] = []
        self._blocks: list[bool] = []  # for each open `:::`, whether it is a theorem or proof

    def read(self, text: str) -> list[Item]:
        for line in text.split("\n"):
            container = _CONTAINER.match(line)
            assert container is not None
            rest = line[container.end() :]
            is_title = len(self._lines) == 1 and not self._lines[0].startswith(MARKER)
            if is_title and _UNDERLINE.fullmatch(line):
                self._heading(1 if "=" in line else 2, self._lines.pop())
            elif heading := _HEADING.fullmatch(rest):
                level = len(heading[1]) if heading[1] else int(heading[3])
                self._heading(level, (heading[2] or heading[4] or "").rstrip("# "))
            elif division := _DIVISION.fullmatch(rest):
                self._division(division[1].strip())
            elif _NOT_PROSE.fullmatch(rest.rstrip()):
                self._end_paragraph()
            elif rest.startswith("|"):
                for cell in re.split(r"(?<!\\)\|", rest):
                    self._end_paragraph()
                    self._lines.append(cell)
                self._end_paragraph()
            else:
                if container["item"]:
                    self._end_paragraph()
                self._lines.append(rest)
        self._end_paragraph()
        return self._items.done()

    def _end_paragraph(self) -> None:
        if not self._lines:
            return
        text = "\n".join(self._lines)
        struck = _struck(text)
        first, *others = _plain(text).split(MARKER)
        self._lines.clear()
        self._items.write(first)
        for prose, is_struck in zip(others, struck, strict=True):
            self._items.add([Skip()] * is_struck)
            found = next(self._found)
            self._items.add(found)
            # The line that such a comment stood on must not be left as a blank one.
            is_unseen = all(isinstance(item, Ignore) for item in found)
            self._items.write(" " + prose.lstrip() if is_unseen and prose else prose)
        self._items.paragraph()

    def _heading(self, level: int, title: str) -> None:
        self._end_paragraph()
        # The heading of a theorem's block is only its name, and must not end its scope.
        if not any(self._blocks):
            self._items.add([Heading(level, tidy(_plain(title)).replace(MARKER, "…").strip())])
        if MARKER in title or any(self._blocks):
            self._lines.append(title)
            self._end_paragraph()

    def _division(self, attributes: str) -> None:
        self._end_paragraph()
        if not attributes:
            if self._blocks and self._blocks.pop():
                self._items.end()
            return
        names = (block_name("".join(groups)) for groups in _BLOCK.findall(attributes))
        name = next(filter(None, names), "")
        self._blocks.append(bool(name))
        if name:
            self._items.begin(name)
        if MARKER in attributes:
            self._lines.append(" ".join(MARKER * attributes.count(MARKER)))
            self._end_paragraph()


def _struck(text: str) -> list[bool]:
    """For each marker, whether the author has struck it out, and so no longer claims it."""
    parts = text.split("~~")
    closed = range(1, len(parts) - 1, 2)
    return [at in closed for at, part in enumerate(parts) for _ in range(part.count(MARKER))]


def _plain(text: str) -> str:
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    return html.unescape(text)


def literal(text: str) -> str:
    """Text that is to come through the removal of markup unchanged."""
    return re.sub(r"[*_|<&\[\]\\]", lambda special: f"&#{ord(special[0])};", text)
