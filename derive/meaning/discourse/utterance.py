"""One relation as the text utters it: its sides, its place in its chain, and its cues."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from derive.meaning.claims import Site
from derive.meaning.discourse.history import Equation, History
from derive.meaning.prose import lexicon
from derive.meaning.prose.sentences import HYPOTHESIS_CUES, Mention, Sentence
from derive.meaning.scope import letters
from derive.meaning.scope.context import Context, Fact, family_key, function_key
from derive.meaning.scope.usage import is_argument_list
from derive.read.formula import vocabulary as words
from derive.read.formula.clauses import Link, Side
from derive.read.formula.parser import Habits
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.discourse.knowledge import Knowledge


@dataclass
class State:
    """How far the reading of a document has got."""

    knowledge: Knowledge
    habits: Habits
    history: History = field(default_factory=History)
    sentence: Sentence = field(default_factory=Sentence)
    previous: Sentence = field(default_factory=Sentence)
    hints: frozenset[str] = frozenset()  # properties that the sentence names, but of no symbol
    in_statement: bool = False  # of a theorem
    supplied: bool = False  # the sentence is a given or a `derive: assume` comment
    forced: bool = False  # the user says that it is a claim
    zeroing: bool = False  # the text has just set a derivative to zero


@dataclass(frozen=True)
class Position:
    """Where a relation stands in its chain, and what the links before it established."""

    first: Side
    group: int  # chains of one display, or of one sentence, share it
    row_above: bool = False  # another chain comes before it in the same display
    link: int = 0
    defines: str | None = None  # the key of the name to which the chain gives a value
    arrow_from: tuple[Fact, ...] = ()
    premises: tuple[Fact, ...] = ()  # from which its first link followed
    earlier: tuple[Fact, ...] = ()  # its own links so far
    wrong: bool = False


@dataclass(frozen=True)
class Utterance:
    site: Site
    link: Link
    fact: Fact
    mention: Mention
    position: Position
    state: State

    @property
    def context(self) -> Context:
        return self.state.knowledge.context

    @property
    def flags(self) -> frozenset[str]:
        return self.state.sentence.flags

    @property
    def cue(self) -> str:
        return self.mention.cue

    @property
    def defining_sign(self) -> bool:
        return self.link.sign.text in words.DEFINING_SIGNS

    @property
    def marked_imposed(self) -> bool:
        return self.link.imposed

    @property
    def has_row_above(self) -> bool:
        return self.position.row_above

    @property
    def row_above(self) -> Equation | None:
        """The equation just before it in the same display or sentence, if that is no identity."""
        equations = self.state.history.equations
        last = equations[-1] if equations and not self.position.link else None
        return last if last and last.usable and last.group == self.position.group else None

    @property
    def defines(self) -> bool:
        """The text says outright that it gives a name its value."""
        return self.defining_sign or self.cue in ("defines", "assumes", "local")

    @property
    def is_hypothesis(self) -> bool:
        cue = self.mention.under if self.cue == "either" else self.cue
        return cue in HYPOTHESIS_CUES and not self.position.arrow_from

    @property
    def is_alternative(self) -> bool:
        """It is one of two relations that an "or" joins."""
        mention = self.mention
        return any(
            lexicon.OR.fullmatch(each.strip(" ,，")) for each in (mention.before, mention.after)
        )

    @property
    def is_long(self) -> bool:
        return self.mention.chain.formula.display and len(list(self.fact.right.walk())) > 4

    @property
    def is_asserted(self) -> bool:
        return self.cue in ("follows", "states", "so_that") or self.mention.arrow is not None

    def knows(self, name: Syntax) -> bool:
        context = self.context
        return any(map(context.knows, context.keys(name))) or name.symbol in self.state.history.seen


class Target(NamedTuple):
    """What `left = ...` could define."""

    name: Syntax
    parameters: tuple[Syntax, ...] | None = None  # of a function

    def key(self, context: Context, body: Syntax) -> str:
        if self.parameters is not None:
            return function_key(self.name)
        written = {each.text for each in body.walk()}
        # With `P_{k-1}` declared, `P_k = ...` gives one more name, and no rule for every k.
        kin = (
            each for each in body.symbols() if each.kind == "sub" and each.head == self.name.head
        )
        if any(context.knows(each.symbol or "") for each in kin):
            return self.name.symbol or ""
        if context.is_family(self.name) and all(i.text in written for i in self.name.args[1:]):
            return family_key(self.name)
        return self.name.symbol or ""


def target_of(left: Syntax, context: Context) -> Target | None:
    if left.symbol:
        return (
            None
            if letters.is_builtin(left.head) and not context.knows(left.symbol)
            else Target(left)
        )
    if left.kind != "mul" or len(left.args) != 2 or not left.args[0].symbol:
        return None
    name, group = left.args
    if group.kind != "group" or group.text != "(" or not is_argument_list(group):
        return None
    declared = context.declarations.get(name.symbol or "")
    if (
        name.text.endswith("'")
        and function_key(Syntax("name", name.text.rstrip("'"))) in context.definitions
    ):
        return None
    if (declared and declared.kind != "function") or "|" in group.args[0].text:
        return None
    variables = [each.args[0] if each.kind == "power" else each for each in group.items]
    distinct = len(set(variables)) == len(variables)
    return Target(name, group.items) if distinct and all(v.symbol for v in variables) else None


def has_derivative(node: Syntax | None) -> bool:
    return node is not None and any(each.kind == "derivative" for each in node.walk())


def is_zero(node: Syntax) -> bool:
    return node.kind in ("number", "name", "sub") and letters.letter(node.head) == "0"
