"""Finds a place in a file as it was saved: with its own encoding, line ends and JSON escapes."""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from derive.judge.verdict import Place
from derive.read.document import ReadError, Source
from derive.read.sources import ENCODINGS, decode
from derive.report.repairs import Edit

_LINE_END = re.compile(r"\r\n?|\n")
_DROPPED = re.compile(r"\A\ufeff|\r(?=\n)")  # by the reader
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[][{},:]')
_JSON_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.")
_CHANGED = "the file does not hold the text that was checked"


class Unfit(Exception):
    """Why an edit cannot be made."""


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class _Stored:
    """The text of a file or cell, and where each of its characters begins and ends in the file."""

    def __init__(self, text: str, starts: Sequence[int], ends: Sequence[int]) -> None:
        self.source = Source("", _LINE_END.sub("\n", text.removeprefix("\ufeff")))
        self.line_end = found[0] if (found := _LINE_END.search(text)) else "\n"
        self._starts, self._ends = starts, ends
        # For each dropped character, the offset in the source of the one that follows it.
        self._dropped = [each.start() - at for at, each in enumerate(_DROPPED.finditer(text))]

    def stretch(self, place: Place) -> tuple[int, int]:
        first = self.source.offset(place.line, place.column)
        last = self.source.offset(place.end_line, place.end_column) - 1
        first, last = (at + bisect_left(self._dropped, at + 1) for at in (first, last))
        return self._starts[first], self._ends[last]


class SavedFile:
    def __init__(self, path: Path) -> None:
        try:
            self.data = path.read_bytes() if path.is_file() else b""
            if not self.data:
                raise Unfit("there is no file to patch")
            self._encoding = _encoding(self.data, decode(self.data, path.name))
        except (OSError, ReadError):
            raise Unfit(_CHANGED) from None
        self._text = self.data.decode(self._encoding)
        self._parts: dict[int | None, _Stored] = {}

    def confirm(self, place: Place) -> None:
        """That the file has the lines that were judged, which unsaved text need not."""
        try:
            source = self._part(place.cell).source
            is_same = all(source.line(number) == line for number, line in place.excerpt)
        except (LookupError, ValueError):
            is_same = False
        if not is_same:
            raise Unfit(_CHANGED)

    def splice(self, edit: Edit) -> Splice:
        part = self._part(edit.place.cell)
        text = edit.text.replace("\n", part.line_end)
        if edit.place.cell is not None:
            text = json.dumps(text, ensure_ascii=False)[1:-1]
        try:
            text.encode(self._encoding)
            return Splice(*part.stretch(edit.place), text)
        except UnicodeError:
            raise Unfit(f"it cannot be written in the file's encoding, {self._encoding}") from None
        except IndexError:
            raise Unfit(_CHANGED) from None

    def with_splices(self, splices: Iterable[Splice]) -> bytes:
        pieces, done = [], 0
        for start, end, text in splices:
            pieces += [self._text[done:start], text]
            done = end
        return "".join([*pieces, self._text[done:]]).encode(self._encoding)

    def _part(self, cell: int | None) -> _Stored:
        if cell not in self._parts:
            self._parts[cell] = self._whole() if cell is None else self._cell(cell)
        return self._parts[cell]

    def _whole(self) -> _Stored:
        return _Stored(self._text, range(len(self._text)), range(1, len(self._text) + 1))

    def _cell(self, number: int) -> _Stored:
        """An edit over several of a cell's strings joins them, which a notebook allows."""
        strings = self._cell_strings[number]
        characters = [
            character.span()
            for string in strings
            for character in _JSON_CHARACTER.finditer(
                self._text, string.start() + 1, string.end() - 1
            )
        ]
        text = "".join(json.loads(string[0]) for string in strings)
        return _Stored(text, [start for start, _ in characters], [end for _, end in characters])

    @cached_property
    def _cell_strings(self) -> dict[int, list[re.Match[str]]]:
        cells: dict[int, list[re.Match[str]]] = {}
        for keys, string in _strings_in(self._text):
            match keys:
                case ["cells", int(number), "source", *_]:
                    cells.setdefault(number, []).append(string)
        return cells


def _encoding(data: bytes, text: str) -> str:
    """One in which the text that the reader saw is written back byte for byte."""
    for encoding in ("utf-8", *ENCODINGS):
        with suppress(UnicodeError):
            if data in (text.encode(encoding), f"\ufeff{text}".encode(encoding, "ignore")):
                return encoding
    raise Unfit("the file's encoding would change other text in it")


def _strings_in(text: str) -> Iterator[tuple[list[str | int | None], re.Match[str]]]:
    """Each string value of a JSON text, with the keys that lead to it. `json` gives no places."""
    keys: list[str | int | None] = []  # None where a key comes next
    for token in _JSON_TOKEN.finditer(text):
        match token[0][0], keys[-1] if keys else "":
            case "{", _:
                keys.append(None)
            case "[", _:
                keys.append(0)
            case "}" | "]", _:
                keys.pop()
            case ",", last:
                keys[-1] = last + 1 if isinstance(last, int) else None
            case '"', None:
                keys[-1] = json.loads(token[0])
            case '"', _:
                yield keys, token
