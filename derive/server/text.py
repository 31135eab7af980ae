"""An editor's buffer, and its positions."""

from __future__ import annotations

import re
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from derive.judge.verdict import Place

# pygls also ends a line at a form feed and at U+2028, which neither editors nor derive do.
_AFTER_LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?!\n)")


class Text:
    """derive counts characters from 1, and an editor counts code units from 0."""

    def __init__(self, content: str, codec: PositionCodec) -> None:
        self.content = content
        self._codec = codec

    @cached_property
    def _lines(self) -> list[str]:
        return _AFTER_LINE_END.split(self.content)

    @property
    def line_end(self) -> str:
        first = self._lines[0]
        return first[len(first.rstrip("\r\n")) :] or "\n"

    def changed(self, change: types.TextDocumentContentChangeEvent) -> Text:
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return Text(change.text, self._codec)
        start, end = (self._offset(each) for each in (change.range.start, change.range.end))
        return Text(self.content[:start] + change.text + self.content[end:], self._codec)

    def range(self, place: Place) -> types.Range:
        ends = (place.line, place.column), (place.end_line, place.end_column)
        return types.Range(*(self._position(*end) for end in ends))

    def locate(self, position: types.Position) -> tuple[int, int]:
        """The line and column."""
        line = position.line + 1
        return line, self._characters_before(position) + 1 - self._unread(line)

    def _position(self, line: int, column: int) -> types.Position:
        before = self._lines[line - 1][: column - 1 + self._unread(line)]
        return types.Position(line - 1, self._codec.client_num_units(before))

    def _unread(self, line: int) -> int:
        return line == 1 and self.content.startswith("\ufeff")

    def _offset(self, position: types.Position) -> int:
        return sum(map(len, self._lines[: position.line])) + self._characters_before(position)

    def _characters_before(self, position: types.Position) -> int:
        line = "".join(self._lines[position.line : position.line + 1]).rstrip("\r\n")
        units = 0
        for count, character in enumerate(line):
            if units >= position.character:
                return count
            units += self._codec.client_num_units(character)
        return len(line)
