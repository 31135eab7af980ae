"""What trials can find."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

# A scalar, or a matrix by rows. Entries are exact ("-2/3") or begin with "~" when rounded.
Shown = str | list[list[str]]


class Effort(Enum):
    GLANCE = auto()  # a few generic samples and no shrinking, to sift candidates
    QUICK = auto()  # the safety net under a proof
    THOROUGH = auto()  # when trials are all the evidence there is


class Witness(NamedTuple):
    sizes: dict[str, int]
    values: dict[str, Shown]  # by LaTeX name, defined names included
    left: Shown
    right: Shown


class Counterexample:
    """Values that certainly meet every hypothesis, and at which the goal certainly fails.

    Few are ever shown, so each is shrunk and written out only when it is first read.
    """

    def __init__(self, tell: Callable[[], Witness]) -> None:
        self._tell = tell

    @cached_property
    def witness(self) -> Witness:
        return self._tell()

    @property
    def sizes(self) -> dict[str, int]:
        return self.witness.sizes

    @property
    def values(self) -> dict[str, Shown]:
        return self.witness.values

    @property
    def left(self) -> Shown:
        return self.witness.left

    @property
    def right(self) -> Shown:
        return self.witness.right

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Counterexample) and self.witness == other.witness

    def __repr__(self) -> str:
        return f"Counterexample({self.witness})"


@dataclass(frozen=True)
class Agreement:
    """The goal held on every sample that met the hypotheses."""

    trials: int
    # Each of these makes the trials enough to support a proof, but no evidence by themselves.
    opaque: bool = False  # an unknown term was given made-up values
    degenerate: bool = False  # the only samples found were so trivial that most claims would hold
    only_scalars: bool = False  # every size was 1 in each, though no hypothesis says so
    diverged: bool = False  # at other values that met the hypotheses


@dataclass(frozen=True)
class Inconclusive:
    reason: str
    disagreed: bool = False  # the sides differed, but on a sample that cannot refute
    undefined: bool = False  # wherever the hypotheses were met, something written did not exist


Outcome = Counterexample | Agreement | Inconclusive
