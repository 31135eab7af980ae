"""SARIF 2.1.0, the format that code-scanning services read."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from derive.judge.verdict import Place, Step, Verdict
from derive.report import wording
from derive.report.outcome import Outcome
from derive.report.paths import RepositoryPaths
from derive.report.repairs import repair

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_IGNORE = "If derive is mistaken, put the comment `derive: ignore` on the line."
_REMEDIES = {
    Verdict.TESTED: "Split the step into smaller ones, or state a hypothesis that it needs.",
    Verdict.REFUTED: f"Correct the step, or state the hypothesis that it needs. {_IGNORE}",
    Verdict.ILL_FORMED: f"Correct the formula, or the shapes declared for its symbols. {_IGNORE}",
    Verdict.SUSPECT: f"Compare the step with its repair, and take that if it was meant. {_IGNORE}",
    Verdict.CONDITIONAL: "State the assumption in the text, or in a comment `derive: assume ...`.",
    Verdict.UNCHECKED: "Declare what the message names, or check the step by hand.",
}
_RULES = list(_REMEDIES)
_BRACES = str.maketrans({"{": "{{", "}": "}}"})


def render(outcome: Outcome) -> str:
    findings, paths = outcome.findings(), RepositoryPaths()
    results = [
        _result(step, paths[step.place.file], outcome.fails(step), fingerprint)
        for step, fingerprint in zip(findings, _fingerprints(findings, paths), strict=True)
    ]
    notifications = [{"level": "error", "message": _message([each])} for each in outcome.errors]
    rules = [_rule(verdict) for verdict in _RULES]
    run = {
        "tool": {"driver": {"name": "derive", "version": version("derive-check"), "rules": rules}},
        "invocations": [
            {"executionSuccessful": not outcome.errors, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"summary": outcome.summary},
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return json.dumps(log, ensure_ascii=False, indent=1) + "\n"


def _rule(verdict: Verdict) -> dict[str, object]:
    return {
        "id": verdict.value,
        "name": f"{verdict.title().replace('-', '')}Step",
        "shortDescription": {"text": f"A step is {verdict}"},
        "fullDescription": {"text": wording.MEANINGS[verdict]},
        "help": {"text": _REMEDIES[verdict]},
        "defaultConfiguration": {"level": "error" if verdict.is_alarm else "warning"},
        "properties": {"tags": ["correctness"]},
    }


def _fingerprints(steps: Sequence[Step], paths: RepositoryPaths) -> Iterator[str]:
    """Of a step's file and formula, so that an alert outlives edits around it."""
    seen: Counter[str] = Counter()
    for step in steps:
        identity = ascii([paths[step.place.file].as_posix(), "".join(step.latex.split())])
        seen[identity] += 1
        yield f"{sha256(identity.encode()).hexdigest()[:16]}:{seen[identity]}"


def _message(lines: list[str]) -> dict[str, str]:
    """In SARIF's plain text, `{0}` would be a placeholder and `[a](b)` a link."""
    return {"text": "\n".join(lines).translate(_BRACES).replace("](", "] (")}


def _result(step: Step, path: Path, fails: bool, fingerprint: str) -> dict[str, object]:
    place, lines = step.place, wording.in_lines(step)
    artifact = {"uri": path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))}
    if place.cell is not None:  # a cell's lines are not the file's
        lines[0] = f"cell {place.cell}, line {place.line}: {lines[0]}"
        place = Place(place.file, 1, 1, 1, 2)
    result: dict[str, object] = {
        "ruleId": step.verdict.value,
        "ruleIndex": _RULES.index(step.verdict),
        "level": "error" if fails else "warning",
        "message": _message(lines),
        "locations": [
            {"physicalLocation": {"artifactLocation": artifact, "region": _region(place)}}
        ],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {"code": step.code, "latex": step.latex},
    }
    if (edit := repair(step)) and edit.place.cell is None:
        replacement = {"deletedRegion": _region(edit.place), "insertedContent": {"text": edit.text}}
        change = {"artifactLocation": artifact, "replacements": [replacement]}
        description = _message([wording.printable(wording.advice(step)[0])])
        result["fixes"] = [{"description": description, "artifactChanges": [change]}]
    return result


def _region(place: Place) -> dict[str, int]:
    return {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }
