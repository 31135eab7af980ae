"""The equations that a section has imposed or derived so far, which later steps may build on."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from derive.meaning.scope.context import Context, Fact
from derive.read.formula.clauses import Side
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.discourse.knowledge import Knowledge

REMEMBERED = 12


@dataclass(frozen=True)
class Equation:
    fact: Fact
    group: int = -1  # equations of one display, or of one sentence, share it
    usable: bool = True  # else it only keeps what agrees with it from being refuted
    derived: bool = False
    unproved: bool = False  # it was derived, but we could not confirm that
    local: bool = False  # only the row below may build on it
    wrong: bool = False
    constraint: bool = False  # of an optimisation problem
    temporary: bool = False  # the "if" of an earlier sentence


@dataclass(frozen=True)
class Ending:
    """The last side of a chain, to which a later chain with the same left side is compared."""

    side: Side
    group: int
    wrong: bool


@dataclass
class History:
    equations: list[Equation] = field(default_factory=list)
    labelled: dict[str, list[Equation]] = field(default_factory=dict)
    endings: dict[Syntax, Ending] = field(default_factory=dict)
    # Each derivative that the latest display worked out, as the equation that sets it to zero.
    gradients: list[Equation] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)  # symbols written so far
    conclusions: dict[str, Syntax] = field(default_factory=dict)  # names that a theorem evaluates
    suppositions: dict[str, Syntax] = field(default_factory=dict)  # names that an "if" defines
    has_claims: bool = False

    def restarted(self) -> History:
        """Only what can be cited by its label outlasts a section or a theorem."""
        return History(labelled=self.labelled, has_claims=self.has_claims)

    def add(self, equation: Equation, labels: Iterable[str] = ()) -> None:
        self.equations = [each for each in self.equations if each.fact != equation.fact]
        self.equations.append(equation)
        del self.equations[:-REMEMBERED]
        for label in labels:
            self.labelled.setdefault(label, []).append(equation)

    def drop_conditions(self) -> None:
        self.equations = [each for each in self.equations if not each.temporary]

    def suspend_conditions(self) -> None:
        """The text has gone on to something else, so they prove nothing, but may still excuse."""
        self.equations = [replace(e, usable=False) if e.temporary else e for e in self.equations]

    @property
    def is_conditional(self) -> bool:
        return any(each.temporary and each.usable for each in self.equations)

    def make_conditional(self, kept: Collection[Equation], *, usable: bool = True) -> None:
        """All equations but `kept` hold only under a passing condition, and end with it."""
        self.equations = [
            each if each in kept else replace(each, temporary=True, usable=each.usable and usable)
            for each in self.equations
        ]

    def excuse(self, fact: Fact) -> None:
        """Remember a fact that proves nothing, but may be what a later step relies on."""
        self.equations.insert(0, Equation(fact, usable=False))

    def add_gradient(self, zero: Fact, group: int, *, wrong: bool) -> None:
        self.gradients = [each for each in self.gradients if each.group == group][-3:]
        self.gradients.append(Equation(zero, group, wrong=wrong))

    def begin_proof(self, context: Context) -> None:
        """A proof may not use the statement that it proves."""
        self.equations = [replace(e, usable=e.usable and not e.derived) for e in self.equations]
        self.endings.clear()
        for key, name in self.conclusions.items():
            definition = context.definitions.pop(key, None)
            self.seen.discard(name.symbol or "")
            if definition and definition.parameters is None:
                self.excuse(Fact("=", name, definition.forms[0]))
        self.conclusions.clear()

    def drop(self, knowledge: Knowledge) -> None:
        """Forget what was said of the symbols that now mean something else."""
        if not knowledge.dropped:
            return

        def stays(*sides: Syntax | None) -> bool:
            return not knowledge.dropped & knowledge.context.keys(*filter(None, sides))

        self.equations = [each for each in self.equations if stays(*each.fact.sides)]
        self.gradients = [each for each in self.gradients if stays(*each.fact.sides)]
        self.endings = {k: end for k, end in self.endings.items() if stays(k, end.side.syntax)}
        for label in list(self.labelled)[-REMEMBERED * 4 :]:
            self.labelled[label] = [e for e in self.labelled[label] if stays(*e.fact.sides)]
        for label in list(self.labelled)[: -REMEMBERED * 4]:
            del self.labelled[label]
        knowledge.dropped.clear()
