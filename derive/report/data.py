"""JSON: one object, the same for every command."""

from __future__ import annotations

import json

from derive.judge.verdict import Step
from derive.report.outcome import Outcome


def as_data(step: Step, *, proof: bool = False) -> dict[str, object]:
    place = step.place
    data: dict[str, object] = {
        "file": place.file,
        **({} if place.cell is None else {"cell": place.cell}),
        "line": place.line,
        "end_line": place.end_line,
        "column": place.column,
        "end_column": place.end_column,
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
        "assumption": step.assumption,
        "hint": step.hint,
        "trials": step.trials,
        "axioms": step.axioms,
        "requires": step.requires,
    }
    if proof and step.proof:
        lines = [{"latex": line.latex, "reason": line.reason} for line in step.proof.lines]
        data["proof"] = {"hypotheses": step.proof.hypotheses, "lines": lines}
    return data


def render(outcome: Outcome, *, proofs: bool = False, **more: object) -> str:
    steps = [as_data(step, proof=proofs) for step in outcome.steps]
    whole = {"steps": steps, "summary": outcome.summary, "errors": list(outcome.errors), **more}
    return json.dumps(whole, ensure_ascii=False, indent=1) + "\n"
