"""Annotations for GitHub Actions: workflow commands, one a line."""

from __future__ import annotations

from pathlib import Path

from derive.judge.verdict import Step
from derive.report import wording
from derive.report.outcome import FINDINGS, Outcome
from derive.report.paths import RepositoryPaths

_IN_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_DATA | str.maketrans({":": "%3A", ",": "%2C"})


def render(outcome: Outcome) -> str:
    """GitHub shows only the first ten errors and ten warnings, so the gravest come first."""
    paths = RepositoryPaths()
    lines = [_command("error", {}, wording.printable(error)) for error in outcome.errors]
    lines += (
        _annotation(step, paths[step.place.file], "error" if outcome.fails(step) else "warning")
        for step in sorted(outcome.findings(), key=_mildness)
    )
    summary = [*wording.totals(outcome), wording.unknown_macros(outcome)]
    lines.append(_command("notice", {}, " ".join(filter(None, summary))))
    return "\n".join(lines) + "\n"


def _mildness(step: Step) -> int:
    return FINDINGS.index(step.verdict) if step.verdict in FINDINGS else len(FINDINGS)


def _annotation(step: Step, path: Path, level: str) -> str:
    place, lines = step.place, wording.in_lines(step)
    properties: dict[str, object] = {"file": wording.printable(path.as_posix())}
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
