"""What the text puts forward, as the judge receives it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import Literal

from derive.meaning.scope.facts import Fact
from derive.meaning.scope.notation import Company
from derive.meaning.scope.scope import Scope
from derive.read.document import Span, Token
from derive.read.formula.clauses import Side
from derive.read.formula.parser import Habits
from derive.read.formula.syntax import Syntax


class Stance(IntEnum):
    """How firmly the words before a relation put it forward. The mathematics can overrule them."""

    SUPPOSED = auto()  # "let", "if", "where"
    IMPOSED = auto()  # "solve", "subject to", a derivative set to zero
    NEUTRAL = auto()
    ASSERTED = auto()  # "then", "we have", an arrow
    CONTINUED = auto()  # a later link of a chain
    DEMANDED = auto()  # the user says that it is a claim


class Tone(Enum):
    """What else the page shows around a relation."""

    DISPLAYED = auto()
    EXAMPLE = auto()  # in running text, after "for example" or "in particular"
    FOR_ALL = auto()
    FOR_SOME = auto()
    DENIED = auto()
    INEXACT = auto()
    ROUNDED = auto()  # its sign is `\approx`, between some arithmetic and a decimal
    CONFINED = auto()  # to a case that is put in words
    NOTED = auto()  # a note on its sign gives a reason
    UNHEARD = auto()  # there are words near it that we do not know
    FROM_WORDS = auto()  # it is said to follow from a sentence with no formula
    HELD_FIXED = auto()
    OTHER_NUMBERS = auto()  # "in binary", "in floating point"
    INTRODUCED = auto()  # the last few sentences bring in each of its symbols, in running text
    RECALLED = auto()  # "where", "with" or "satisfies" brings it in, as they do results


@dataclass(frozen=True)
class Wording:
    """The two sides as tokens, in which a repair is made, and what it takes to read them again."""

    left: tuple[Token, ...] = ()
    right: tuple[Token, ...] = ()
    habits: Habits = field(default_factory=Habits)
    company: Company = field(default_factory=Company)
    # With brackets for the braces that do not show, if that would read differently.
    meant: tuple[Syntax | None, Syntax | None] = (None, None)
    is_swapped: bool = False  # the goal has the sides the other way round than the page


@dataclass(frozen=True)
class Echo:
    """A piece of a right side that stands nowhere else, and a near copy that does."""

    piece: Syntax
    original: Syntax
    count: int  # of the sides that have the original
    is_near: bool  # one of them is only a few steps away


@dataclass(frozen=True)
class ToSolve:
    """A problem just before a value, which that may be meant to solve."""

    conditions: tuple[Fact, ...]  # an equation, then its initial values
    unknown: Syntax
    scope: Scope
    variable: Syntax | None = None  # of a differential equation
    is_announced: bool = False  # words say that something is solved here
    is_an_optimum: bool = False  # the equation is that of a stationary point
    beside: tuple[Fact, ...] = ()  # the rest of a system, which fixes its other unknowns
    is_qualified: bool = False  # by words that may make it an iterate, say, or change its units


@dataclass(frozen=True)
class Claim:
    """A closed value: equal claims get equal rulings, wherever they stand."""

    goal: Fact
    scope: Scope
    stance: Stance = Stance.DEMANDED
    tones: frozenset[Tone] = frozenset()
    hints: frozenset[str] = frozenset()  # properties that its words name, but of no symbol
    wording: Wording = Wording()
    before: Syntax | None = None  # the side before its left one in a chain of equations
    after: Syntax | None = None  # and the one after its right one
    is_new: bool = False  # it gives a value to something that has had none
    differentiates: bool = False  # its chain works out a derivative
    variables: frozenset[str] = frozenset()  # of the function that its chain works out
    converse: Claim | None = None  # the other direction of an equivalence
    echoes: tuple[Echo, ...] = ()
    to_solve: tuple[ToSolve, ...] = ()
    # What the steps before it have settled.
    left_is_wrong: bool = False
    layouts: tuple[tuple[str, int], ...] = ()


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


@dataclass(frozen=True)
class Posed:
    """A claim in its place. Facts are known by their numbers."""

    site: Site
    claim: Claim
    chain: int
    yields: tuple[int, ...] = ()  # the facts that are as good as it is
    rivals: tuple[int, ...] = ()  # earlier values of its left side, which end unless it agrees
    echoed: tuple[int, ...] = ()  # the line of the original of each echo
    is_a_brace: bool = False  # it may be only a label, so it is a step of its own only if wrong


@dataclass(frozen=True)
class Settled:
    """A step with nothing to judge."""

    site: Site
    verdict: Literal["assumed", "unchecked", "ill-formed"]
    why: str
    code: str = ""
