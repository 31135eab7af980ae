"""What `derive:` comments and the setting `ignore` do to steps that are already judged."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from derive.judge.verdict import Place, Step, Verdict
from derive.read.document import Ignore, Source, Unreadable
from derive.read.files import Document
from derive.report.outcome import FINDINGS, UNKNOWN_COMMENT

_DIRECTIVE = re.compile(r"[\s%]*derive\s*[:：]", re.IGNORECASE)
_WITHIN_A_ROW = re.compile(r"[\s&]*")


def heed_comments(steps: Sequence[Step], document: Document) -> list[Step]:
    heeded = [
        _ignored(step, "the setting `ignore`") if step.code in document.ignore else step
        for step in steps
    ]
    numbers: dict[tuple[str, int | None], list[int]] = defaultdict(list)
    for number, step in enumerate(steps):
        numbers[step.place.file, step.place.cell].append(number)
    sheets = {key: _Sheet(steps, on_sheet) for key, on_sheet in numbers.items()}
    for item in document.items:
        if not isinstance(item, Ignore | Unreadable):
            continue
        source = item.span.source
        if (sheet := sheets.get((source.file, source.cell))) is None:
            continue
        line, column = source.locate(item.span.start)
        if isinstance(item, Ignore):
            for number in sheet.row_after(line, source) if item.alone else sheet.on(line):
                heeded[number] = _ignored(heeded[number], "`derive: ignore`")
        elif _DIRECTIVE.match(source.text, item.span.start):
            for number in sheet.beginning_at(line, column):
                if UNKNOWN_COMMENT not in document.ignore:
                    heeded[number] = replace(steps[number], code=UNKNOWN_COMMENT)
    return heeded


def _ignored(step: Step, by: str) -> Step:
    if step.verdict not in FINDINGS:
        return step
    why = f"silenced by {by}; it would be {step.verdict}"
    return Step(Verdict.UNCHECKED, step.latex, why, step.place, "ignored", step.reading)


class _Sheet:
    """The steps of one file or cell, by position. Its methods give their numbers."""

    def __init__(self, steps: Sequence[Step], numbers: list[int]) -> None:
        self._numbers = sorted(numbers, key=lambda number: _start(steps[number].place))
        self._places = [steps[number].place for number in self._numbers]
        self._reach = list(accumulate((place.end_line for place in self._places), max))

    def beginning_at(self, line: int, column: int) -> list[int]:
        first = bisect_left(self._places, (line, column), key=_start)
        return self._numbers[first : bisect_right(self._places, (line, column), key=_start)]

    def on(self, line: int) -> list[int]:
        """Those whose sign or right side is on a line, or else the one whose left side is."""
        after = self._after(line)
        reaching = range(bisect_left(self._reach, line), after)
        found = [self._numbers[at] for at in reaching if self._places[at].end_line >= line]
        if not found and after < len(self._places) and line in dict(self._places[after].excerpt):
            return [self._numbers[after]]
        return found

    def row_after(self, line: int, source: Source) -> Iterator[int]:
        """Those of the next line that has any, and of the lines on which its row runs on."""
        previous = None
        for at in range(self._after(line), len(self._places)):
            place = self._places[at]
            if previous and place.line != previous.line:
                end = source.offset(previous.end_line, previous.end_column)
                if not _WITHIN_A_ROW.fullmatch(source.text[end : source.offset(*_start(place))]):
                    return
            yield self._numbers[at]
            previous = place

    def _after(self, line: int) -> int:
        return bisect_left(self._places, (line + 1, 0), key=_start)


def _start(place: Place) -> tuple[int, int]:
    return place.line, place.column
