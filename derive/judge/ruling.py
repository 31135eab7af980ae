"""What the judge concludes of a claim, and the attempts on the way there."""

from __future__ import annotations

from dataclasses import dataclass

from derive.judge.decide import Finding
from derive.judge.repairs import Repair
from derive.judge.verdict import Verdict
from derive.meaning.claims import Outcome
from derive.meaning.shapes.readings import Obligation, Reader, Reading


@dataclass(frozen=True)
class Ruling:
    finding: Finding
    outcome: Outcome = Outcome.OPEN
    reading: Reading | None = None
    repair: Repair | None = None
    assumption: str | None = None
    hint: str | None = None
    goal_is_elsewhere: bool = False  # the counterexample is to another relation than the step's own


@dataclass(frozen=True)
class Attempt:
    route: Obligation
    reader: Reader
    reading: Reading
    finding: Finding


def unchecked(why: str, code: str, reading: Reading | None = None) -> Ruling:
    return Ruling(Finding(Verdict.UNCHECKED, why, code), reading=reading)


def premises_of(route: Obligation) -> str:
    lines = sorted({each.line for each in route.premises if each.line})
    if not lines or lines == [route.goal.line]:
        return "its premise"
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
