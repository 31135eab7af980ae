"""A judged step, as reports and the Python interface see it. Plain data: it imports no engine."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    ILL_FORMED = "ill-formed"
    SUSPECT = "suspect"
    CONDITIONAL = "conditional"
    ASSUMED = "assumed"
    UNCHECKED = "unchecked"

    @property
    def is_alarm(self) -> bool:
        return self in (Verdict.REFUTED, Verdict.ILL_FORMED)


# A scalar, or a matrix by rows. Entries are exact ("-2/3") or begin with "~" when rounded.
Value = str | list[list[str]]


@dataclass(frozen=True)
class Place:
    """From the relation sign to the end of its right side. All counts are from 1 except `cell`,
    and `end_column` is just past the last character."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    cell: int | None = None
    # The source lines of the whole step, left side included, with their numbers.
    excerpt: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True)
class ProofLine:
    latex: str  # a formula, or empty
    reason: str  # plain words, with any mathematics between `$`


@dataclass(frozen=True)
class Proof:
    """A proof that the kernel accepted, told for a person."""

    hypotheses: tuple[str, ...]  # LaTeX of those it used
    lines: Sequence[ProofLine]


@dataclass(frozen=True)
class Step:
    verdict: Verdict
    latex: str  # both sides, in the author's notation
    message: str  # one line of plain text, with formulas between backticks
    place: Place
    code: str = ""  # a stable name for the kind of finding, such as "unequal-sides"
    reading: tuple[str, ...] = ()  # how it was read: the formula, shapes and hypotheses
    counterexample: dict[str, Value] | None = None  # by symbol, named in LaTeX
    sizes: dict[str, int] = field(default_factory=dict)  # of the counterexample
    sides: tuple[tuple[str, Value], ...] = ()  # each side's LaTeX and its value there
    fix: str | None = None  # LaTeX that checks, to write in place of the side `fix_side`
    fix_side: str | None = None  # "left" or "right"
    fix_place: Place | None = None  # the text that `fix` replaces, if it stands alone in the source
    assumption: str | None = None  # LaTeX of one hypothesis under which the step checks
    hint: str | None = None  # what follows `derive:` in a comment that would settle the step
    trials: int = 0
    proof: Proof | None = None
    axioms: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()  # existence conditions, in LaTeX
    uses: tuple[int, ...] = ()  # the lines of the hypotheses and equations that a proof needed
    rests_on: str | None = None  # LaTeX of the smaller equation that is left to show
