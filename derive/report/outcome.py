"""What one run found, which is all that any format shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from derive.judge.verdict import Step, Verdict
from derive.read.files import Document

_ALARMS = frozenset(verdict for verdict in Verdict if verdict.is_alarm)
_WARNINGS = (Verdict.SUSPECT, Verdict.CONDITIONAL)
FINDINGS = (Verdict.REFUTED, Verdict.ILL_FORMED, *_WARNINGS)  # the gravest first
UNKNOWN_COMMENT = "unknown-comment"  # the code of the one unchecked step that is a warning too
_DOUBTS = (*_WARNINGS, Verdict.UNCHECKED)


@dataclass(frozen=True)
class Outcome:
    steps: Sequence[Step]
    errors: Sequence[str] = ()  # one line for each file that could not be checked
    files: Sequence[str] = ()
    unknown_macros: Mapping[str, int] = field(default_factory=dict)  # the commonest first
    # Kept only when they are to be typeset.
    documents: Sequence[Document] = field(default=(), repr=False, compare=False)
    failing: frozenset[Verdict] = _ALARMS
    is_whole: bool = field(default=True, compare=False)  # no fault or killed worker cut it short

    @property
    def summary(self) -> dict[str, int]:
        """How many steps have each verdict that occurs."""
        counts = Counter(step.verdict for step in self.steps)
        return {verdict.value: counts[verdict] for verdict in Verdict if counts[verdict]}

    def held_to(self, fail_on: str | None = None, *, strict: bool = False) -> Self:
        """The same outcome, failing as it does under `--fail-on` and `--strict`."""
        if fail_on is not None and fail_on not in _DOUBTS:
            raise ValueError(f"fail_on must be one of {', '.join(_DOUBTS)}, not {fail_on!r}")
        doubts = _DOUBTS[: _DOUBTS.index(fail_on) + 1] if fail_on else ()
        return replace(
            self, failing=_ALARMS.union((*_DOUBTS, Verdict.TESTED) if strict else doubts)
        )

    def fails(self, step: Step) -> bool:
        return step.verdict in self.failing

    def failures(self) -> list[Step]:
        return [step for step in self.steps if self.fails(step)]

    def is_finding(self, step: Step) -> bool:
        """Whether an author should look at a step: it is a failure or a warning."""
        return self.fails(step) or step.verdict in _WARNINGS or step.code == UNKNOWN_COMMENT

    def findings(self) -> list[Step]:
        return [step for step in self.steps if self.is_finding(step)]
