"""SARIF 2.1.0, the format that code-scanning services read."""

from __future__ import annotations

import json
import os
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from derive.judge.verdict import Step, Verdict
from derive.report import wording
from derive.report.outcome import Outcome

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_RULES: list[Verdict] = [v for v in Verdict if v not in (Verdict.PROVED, Verdict.ASSUMED)]
_BRACES = str.maketrans({"{": "{{", "}": "}}"})


def render(outcome: Outcome) -> str:
    rules = [
        {
            "id": verdict.value,
            "shortDescription": {"text": wording.MEANINGS[verdict]},
            "defaultConfiguration": {"level": "error" if verdict.is_alarm else "warning"},
        }
        for verdict in _RULES
    ]
    notifications = [{"level": "error", "message": _message([each])} for each in outcome.errors]
    run = {
        "tool": {"driver": {"name": "derive", "version": version("derive-check"), "rules": rules}},
        "invocations": [
            {"executionSuccessful": not outcome.errors, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(step, "error" if outcome.fails(step) else "warning")
            for step in outcome.findings()
        ],
        "properties": {"summary": outcome.summary},
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return json.dumps(log, ensure_ascii=False, indent=1) + "\n"


def _message(lines: list[str]) -> dict[str, str]:
    """In SARIF's plain text, `{0}` would be a placeholder and `[a](b)` a link."""
    return {"text": "\n".join(lines).translate(_BRACES).replace("](", "] (")}


def _result(step: Step, level: str) -> dict[str, object]:
    place, lines = step.place, wording.in_lines(step)
    path = Path(place.file)
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    physical: dict[str, object] = {"artifactLocation": {"uri": uri}}
    if place.cell is not None:  # a cell's lines are not the file's
        lines[0] = f"cell {place.cell}, line {place.line}: {lines[0]}"
        physical["region"] = {"startLine": 1}
    else:
        physical["region"] = {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.end_line,
            "endColumn": place.end_column,
        }
    return {
        "ruleId": step.verdict.value,
        "ruleIndex": _RULES.index(step.verdict),
        "level": level,
        "message": _message(lines),
        "locations": [{"physicalLocation": physical}],
        "properties": {"code": step.code, "latex": step.latex},
    }
