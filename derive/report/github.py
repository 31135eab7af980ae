"""Annotations for GitHub Actions: workflow commands, one a line."""

from __future__ import annotations

from derive.judge.verdict import Step
from derive.report import wording
from derive.report.outcome import Outcome

_IN_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render(outcome: Outcome) -> str:
    lines = [
        _annotation(step, "error" if outcome.fails(step) else "warning")
        for step in outcome.findings()
    ]
    lines += (_command("error", {}, wording.printable(error)) for error in outcome.errors)
    lines.append(_command("notice", {}, " ".join(wording.totals(outcome)).strip()))
    return "\n".join(lines) + "\n"


def _annotation(step: Step, level: str) -> str:
    place, lines = step.place, wording.in_lines(step)
    properties: dict[str, object] = {"file": place.file}
    if place.cell is not None:  # a cell's lines are not the file's
        lines[0] = f"cell {place.cell}, line {place.line}: {lines[0]}"
    else:
        properties |= {"line": place.line, "endLine": place.end_line}
        if place.line == place.end_line:  # GitHub takes columns only within one line
            properties |= {
                "col": place.column,
                "endColumn": max(place.column, place.end_column - 1),
            }
    return _command(
        level, properties | {"title": f"derive: {wording.title(step)}"}, "\n".join(lines)
    )


def _command(level: str, properties: dict[str, object], message: str) -> str:
    settings = ",".join(f"{key}={str(v).translate(_IN_PROPERTY)}" for key, v in properties.items())
    return f"::{level} {settings or 'title=derive'}::{message.translate(_IN_DATA)}"
