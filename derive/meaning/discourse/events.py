"""What a sentence does. Events are found from the page alone, without asking what is known."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from derive.meaning.claims import Settled, Site, Stance, Tone
from derive.meaning.scope.facts import About, Declaration, Fact
from derive.meaning.scope.usage import Usage
from derive.read.formula.syntax import Syntax


@dataclass(frozen=True)
class Declare:
    symbol: Syntax
    declaration: Declaration
    anew: bool = False  # "let" and "for all" introduce a symbol even if its shape stays
    if_unknown: bool = False  # it only fills a gap
    passing: bool = False  # an "if" supposes it


@dataclass(frozen=True)
class Unsettle:
    """A symbol is declared again, in a way that we cannot read."""

    symbol: Syntax


@dataclass(frozen=True)
class Rename:
    """Words give a symbol to something, as in "denote the residual by r"."""

    symbol: Syntax
    is_certain: bool = False  # what this very section has said of it ends too


@dataclass(frozen=True)
class Describe:
    """A property in words."""

    fact: Fact
    # What the text does not suppose is a hypothesis only of a symbol that it introduces.
    force: Literal["supposed", "stated", "derived", "hinted"] = "supposed"
    passing: bool = False


@dataclass(frozen=True)
class Define:
    """A value in words: "the identity", "the sigmoid"."""

    left: Syntax
    value: Syntax
    line: int


@dataclass(frozen=True)
class Note:
    subject: Syntax
    about: About
    words: str = ""
    on: tuple[Syntax, ...] = ()


@dataclass(frozen=True)
class Announce:
    convention: str
    lasting: bool = True  # else it ends with its section


@dataclass(frozen=True)
class Say:
    """One link of a chain."""

    site: Site
    stance: Stance
    tones: frozenset[Tone]
    hints: frozenset[str]
    chain: int
    group: int  # chains of one display, or of one sentence, share it
    sides: tuple[Syntax, ...]  # of its whole chain
    at: int  # the place of its left side among them
    signs: tuple[str, ...]  # of its chain, up to its own
    ranges: tuple[Syntax, ...] = ()
    guards: tuple[Fact | None, ...] = ()  # that limit its indices; None for one in words
    passing: bool = False  # it is supposed by an "if"
    new_row: bool = False
    arrow: str = ""  # that leads to its chain
    labels: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    flags: frozenset[str] = frozenset()  # of its sentence
    variables: tuple[Syntax, ...] = ()  # in which its sentence says that something is constant
    intervals: tuple[tuple[Syntax, ...], ...] = ()  # of its sentence: a letter and its two ends


@dataclass(frozen=True)
class Show:
    """An expression stands alone, as an objective may."""

    expression: Syntax
    line: int


@dataclass(frozen=True)
class Speak:
    """A sentence begins."""

    keeps_conditions: bool  # it goes on from an "if" before it
    opens_with_if: bool = False
    supplied: Literal["", "comment", "setting"] = ""
    opens_paragraph: bool = False
    moves_on: bool = False  # in words that may leave such a case
    flags: frozenset[str] = frozenset()  # of its words
    optimises: bool = False  # it, or the sentence before, speaks of a derivative or an optimum


@dataclass(frozen=True)
class Retract:
    """Hypotheses end, or may have."""

    certain: bool
    about: tuple[Syntax, ...] | None = None  # only those on these symbols
    properties: frozenset[str] = frozenset()  # only those that may say one of these
    only_cases: bool = False  # not those that came with their symbols
    only_last: bool = False
    negate: bool = False  # "otherwise"


Part = Literal["statement", "proof", "convention", "case"]


@dataclass(frozen=True)
class Open:
    part: Part
    marked: bool = True  # a `Close` will follow; else it is only a word such as "Theorem:"


@dataclass(frozen=True)
class Close:
    pass


@dataclass(frozen=True)
class Section:
    level: int  # 0 before the first heading
    usage: Usage
    is_a_case: bool = False
    sets_the_scene: bool = False
    is_general: bool = False


Event = (
    Declare
    | Unsettle
    | Rename
    | Describe
    | Define
    | Note
    | Announce
    | Say
    | Show
    | Speak
    | Retract
    | Open
    | Close
    | Section
    | Settled
)
