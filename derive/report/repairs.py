"""A step's repair as an edit of its source, for patches, SARIF and editors."""

from __future__ import annotations

import re
from typing import NamedTuple

from derive.judge.verdict import Place, Step

_ENDS_IN_A_COMMAND = re.compile(r"\\[A-Za-z]+\Z")
_LETTER = re.compile("[A-Za-z]")
_LONGEST_COMMAND = 100


class Edit(NamedTuple):
    place: Place
    text: str


def repair(step: Step) -> Edit | None:
    """None if there is no repair, or if the side to replace does not stand alone in the source."""
    place, text = step.fix_place, step.fix
    if place is None or text is None:
        return None
    lines = dict((*step.place.excerpt, *place.excerpt))
    before = lines.get(place.line, "")[: place.column - 1][-_LONGEST_COMMAND:]
    # `\le(x)` must not become `\lex`.
    opening = " " if _ENDS_IN_A_COMMAND.search(before) and _LETTER.match(text) else ""
    runs_on = _LETTER.match(lines.get(place.end_line, ""), place.end_column - 1)
    return Edit(
        place, opening + text + (" " if runs_on and _ENDS_IN_A_COMMAND.search(text) else "")
    )
