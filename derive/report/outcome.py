"""What one run found, which is all that any format shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from derive.judge.verdict import Step, Verdict
from derive.read.files import Document


@dataclass(frozen=True)
class Outcome:
    steps: Sequence[Step]
    errors: Sequence[str] = ()  # one line for each file that could not be checked
    files: Sequence[str] = ()
    # Kept only when they are to be typeset.
    documents: Sequence[Document] = field(default=(), repr=False, compare=False)

    @property
    def summary(self) -> dict[str, int]:
        """How many steps have each verdict that occurs."""
        counts = Counter(step.verdict for step in self.steps)
        return {verdict.value: counts[verdict] for verdict in Verdict if counts[verdict]}

    def failures(self, *, strict: bool = False) -> list[Step]:
        """The alarms; with `strict`, every step that is neither proved nor assumed."""
        passing = (Verdict.PROVED, Verdict.ASSUMED)
        return [
            s for s in self.steps if s.verdict.is_alarm or (strict and s.verdict not in passing)
        ]

    def findings(self, *, strict: bool = False) -> list[Step]:
        """The steps that an author should look at: failures and conditionals."""
        failing = set(map(id, self.failures(strict=strict)))
        return [s for s in self.steps if id(s) in failing or s.verdict is Verdict.CONDITIONAL]
