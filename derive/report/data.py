"""JSON: one object, the same for every command."""

from __future__ import annotations

import json

import msgspec

from derive.judge.verdict import Place, Step
from derive.report.outcome import Outcome


def _position(place: Place) -> dict[str, object]:
    return {
        "file": place.file,
        **({} if place.cell is None else {"cell": place.cell}),
        "line": place.line,
        "end_line": place.end_line,
        "column": place.column,
        "end_column": place.end_column,
    }


def as_data(step: Step, *, proof: bool = False) -> dict[str, object]:
    data: dict[str, object] = {
        **_position(step.place),
        "verdict": step.verdict.value,
        "code": step.code,
        "latex": step.latex,
        "message": step.message,
        "reading": step.reading,
        "counterexample": step.counterexample,
        "sizes": step.sizes,
        "sides": [{"latex": latex, "value": value} for latex, value in step.sides],
        "fix": step.fix,
        "fix_side": step.fix_side,
        "fix_place": step.fix_place and _position(step.fix_place),
        "assumption": step.assumption,
        "hint": step.hint,
        "trials": step.trials,
        "axioms": step.axioms,
        "requires": step.requires,
        "uses": step.uses,
        "rests_on": step.rests_on,
    }
    if proof and step.proof:
        lines = [{"latex": line.latex, "reason": line.reason} for line in step.proof.lines]
        data["proof"] = {"hypotheses": step.proof.hypotheses, "lines": lines}
    return data


def render(outcome: Outcome, *, proofs: bool = False, **more: object) -> str:
    steps = [as_data(step, proof=proofs) for step in outcome.steps]
    whole = {"steps": steps, "summary": outcome.summary, "errors": list(outcome.errors), **more}
    if outcome.unknown_macros:
        whole["undefined_macros"] = outcome.unknown_macros
    try:  # the standard library takes ten times as long once it must indent
        return msgspec.json.format(msgspec.json.encode(whole), indent=1).decode() + "\n"
    except UnicodeError:  # a lone surrogate
        return json.dumps(whole, ensure_ascii=False, indent=1) + "\n"
