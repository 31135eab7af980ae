"""What the text puts forward, as the judge receives it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import NamedTuple, Protocol

from derive.meaning.scope.context import Context, Fact
from derive.meaning.shapes.readings import Obligation
from derive.read.document import Span
from derive.read.formula.clauses import Side
from derive.read.formula.parser import Habits


@dataclass(frozen=True)
class Site:
    """Where a step stands: `span` runs from its sign to the end of its right side."""

    span: Span
    left: Side
    sign: str
    right: Side
    premise: str = ""  # LaTeX of what stands before an arrow, and the arrow

    @property
    def line(self) -> int:
        return self.span.source.locate(self.span.start)[0]

    @property
    def latex(self) -> str:
        return " ".join(filter(None, (self.premise, self.left.latex, self.sign, self.right.latex)))


class Confidence(IntEnum):
    """How sure we are that the author asserts a formula, and does not impose or define by it."""

    UNSURE = auto()  # a counterexample is no alarm
    LIKELY = auto()  # it is one if a small edit mends the formula
    SURE = auto()


class Shield(NamedTuple):
    """A counterexample must be one to this too. If it is not, `why` says so."""

    obligation: Obligation
    why: str
    weak: bool = False  # it does not excuse a formula that a small edit mends
    far_fetched: bool = False  # it needs evidence: that no sample meets its premises will not do


@dataclass(frozen=True)
class Claim:
    site: Site
    context: Context
    habits: Habits
    routes: tuple[Obligation, ...]  # it holds if any of these does; the plainest comes first
    shortcuts: tuple[Obligation, ...] = ()  # stronger statements, of which a proof will do
    shields: tuple[Shield, ...] = ()
    confidence: Confidence = Confidence.SURE
    why_unsure: str = ""
    else_assumed: str = ""  # if it does not hold, it is assumed, for this reason
    nearest_premises: tuple[Fact, ...] = ()
    hints: frozenset[str] = frozenset()  # plain assumptions that its words suggest
    confined: bool = False  # it is stated for a case that we do not understand
    defines: bool = False  # it is a definition, of which only the shapes can be wrong
    after_wrong: bool = False  # its left side is the right side of a step that raised an alarm
    converse: Claim | None = None  # the other direction of an equivalence


class Outcome(Enum):
    IDENTITY = auto()  # it holds by the first route
    FOLLOWS = auto()  # it holds, given its premises
    OPEN = auto()
    DIFFERS = auto()  # its sides differ as read, but that is no alarm
    WRONG = auto()


class Judge(Protocol):
    """What a formula may be used for depends on its verdict, so the judge answers as we read."""

    def check(self, claim: Claim) -> Outcome: ...

    def assumed(self, site: Site, why: str) -> None: ...

    def unchecked(self, site: Site, why: str, code: str) -> None: ...

    def broken(self, site: Site, why: str) -> None: ...
