"""The equations that a section has imposed or derived so far, which later steps may build on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from derive.meaning.context import Context, Fact
from derive.read.formula.clauses import Side
from derive.read.formula.syntax import Syntax

REMEMBERED = 12


@dataclass(frozen=True)
class Equation:
    fact: Fact
    group: int  # equations of one display, or of one sentence, share it
    usable: bool = True  # else it only keeps what agrees with it from being refuted
    derived: bool = False
    wrong: bool = False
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
    endings: dict[Syntax, Ending] = field(default_factory=dict)
    # Each derivative that was worked out, as the equation that sets it to zero.
    gradients: list[Equation] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)  # symbols written so far

    def add(self, equation: Equation) -> None:
        self.equations = [each for each in self.equations if each.fact != equation.fact]
        self.equations.append(equation)
        del self.equations[:-REMEMBERED]

    def latest_group(self, before: int | None = None) -> list[Equation]:
        earlier = [each for each in self.equations if each.usable and each.group != before]
        return [each for each in earlier if each.group == earlier[-1].group]

    def drop(self, keys: Iterable[str], context: Context) -> None:
        """Forget what was said of symbols that now mean something else."""
        dropped = set(keys)

        def kept(equations: Sequence[Equation]) -> list[Equation]:
            return [each for each in equations if not dropped & context.keys(*each.fact.sides)]

        self.equations, self.gradients = kept(self.equations), kept(self.gradients)
        self.endings = {
            left: ending
            for left, ending in self.endings.items()
            if ending.side.syntax and not dropped & context.keys(left, ending.side.syntax)
        }
