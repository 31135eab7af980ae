"""A document as the reader hands it on: a flat list of prose, formulas and structure."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple


@dataclass(frozen=True, eq=False)
class Source:
    """The text of one file, or of one notebook cell, with `\\n` line ends."""

    file: str
    text: str
    cell: int | None = None

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._lines)]

    @cached_property
    def _lines(self) -> list[str]:
        # Shared by the excerpts of all the steps on a line, however long it is.
        return self.text.split("\n")

    def locate(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both counted from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def offset(self, line: int, column: int) -> int:
        return self._line_starts[line - 1] + column - 1

    def line(self, number: int) -> str:
        return self._lines[number - 1]


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]


class Token(NamedTuple):
    """One character or one control sequence (with its backslash) of core LaTeX.

    A token from a macro's body has the offsets of the whole call; one from an argument keeps its
    own. `\\begin{name}` and `\\end{name}` are single tokens, spelled so. White space is not a
    token: `spaced` says that some came just before.
    """

    text: str
    start: int
    end: int
    spaced: bool = False


@dataclass(frozen=True)
class Prose:
    """Running text with the markup removed. A blank line in it ends a paragraph; list items and
    table cells begin new paragraphs. `\\eqref{name}` and `\\ref{name}` stay, spelled so."""

    text: str


@dataclass(frozen=True)
class Formula:
    """Mathematics with its macros expanded and its Unicode spelled as LaTeX.

    The `$`, `\\[` or outermost display environment is not among the tokens. Everything inside
    is: `&`, `\\\\`, `\\label`, `\\text`, `\\intertext`, inner environments.
    """

    span: Span
    tokens: tuple[Token, ...]
    display: bool
    multline: bool = False  # its rows are one long line, broken


@dataclass(frozen=True)
class Heading:
    level: int  # 1 is the outermost
    title: str


@dataclass(frozen=True)
class Begin:
    """The start of a theorem-like block or of a proof; an `End` always follows."""

    kind: Literal["statement", "proof"]


@dataclass(frozen=True)
class End:
    pass


@dataclass(frozen=True)
class Assume:
    """A `derive: assume ...` comment, or a declaration from the project's settings.

    It holds a bare formula, or a sentence with `$` formulas in it.
    """

    items: tuple[Prose | Formula, ...]
    standing: bool = False  # a setting, which holds however often its symbols are declared


@dataclass(frozen=True)
class Skip:
    """A `derive: skip` comment."""


@dataclass(frozen=True)
class Ignore:
    """A `derive: ignore` comment. It acts by its place, so it comes after all the other items of
    its file or cell, and parts no sentence or formula."""

    span: Span
    alone: bool  # nothing else is on its line


@dataclass(frozen=True)
class Unreadable:
    """Something that could not be read. It is reported as one unchecked step."""

    span: Span
    reason: str


Item = Prose | Formula | Heading | Begin | End | Assume | Skip | Ignore | Unreadable


class ReadError(ValueError):
    """A whole file cannot be read. The message names the file and the cause, on one line."""
