"""Walks the chains of a sentence link by link, and carries a chain on over rows and displays."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from derive.meaning.claims import Settled, Site, Stance, Tone
from derive.meaning.discourse.declaring import index_range, quantifies
from derive.meaning.discourse.events import Event, Note, Say, Show
from derive.meaning.discourse.phrases import is_a_unit
from derive.meaning.errors import Gap
from derive.meaning.prose import lexicon
from derive.meaning.prose.sentences import HYPOTHESIS_CUES, Mention, Sentence, hints_in
from derive.meaning.scope import ellipses, letters, trees
from derive.meaning.scope.facts import About, Fact
from derive.read.document import Formula
from derive.read.formula import vocabulary as words
from derive.read.formula.clauses import Chain, Clause, Link, Side, is_unfinished
from derive.read.formula.syntax import BrokenOff, Miswritten, Syntax

_TONES = {
    "denies": Tone.DENIED,
    "inexact": Tone.INEXACT,
    "exists": Tone.FOR_SOME,
    "for_all": Tone.FOR_ALL,
    "holds_fixed": Tone.HELD_FIXED,
    "other_numbers": Tone.OTHER_NUMBERS,
}
_UNREAD = Syntax("unread", "?")


@dataclass
class _Chain:
    number: int
    sides: list[Side]
    signs: list[str] = field(default_factory=list)

    is_indented: bool = False
    has_rows: bool = False

    def add(self, link: Link) -> None:
        """Of a long chain, its first side and its last few are enough."""
        self.sides.append(link.side)
        self.signs.append(link.sign.text)
        if len(self.sides) > 6 and self.signs[1] == "=":
            del self.sides[2], self.signs[1]


class Links:
    def __init__(self) -> None:
        self._group = self._count = 0
        self.demanded = False  # every relation is a claim, whatever it looks like
        self._sentence = Sentence()
        self._tones: frozenset[Tone] = frozenset()
        self._hints: frozenset[str] = frozenset()
        self._ranges: list[Syntax] = []  # that this sentence gives its indices
        self._intervals: tuple[tuple[Syntax, ...], ...] = ()
        self._formula: Formula | None = None  # of the latest relation in this sentence
        # The chains that the next may continue: the latest, and the latest in a display.
        self._latest: _Chain | None = None
        self._displayed: _Chain | None = None
        self._latex = ""
        self._introduced: list[frozenset[str]] = []  # by each of the last sentences

    def begin(self, sentence: Sentence, hints: frozenset[str], tones: set[Tone]) -> None:
        self._sentence, self._hints, self._formula = sentence, hints, None
        tones |= {tone for flag, tone in _TONES.items() if flag in sentence.flags}
        tones |= {Tone.CONFINED} if sentence.has_relations and sentence.confinement else set()
        self._tones = frozenset(tones)
        inline = (m.chain for m in sentence.mentions if not m.chain.formula.display)
        written = (trees.mentions(side.syntax) for chain in inline for side in chain.sides)
        self._introduced = [*self._introduced[-2:], frozenset().union(*written)]
        listed = (mention.chain for mention in sentence.mentions if quantifies(mention))
        self._ranges = [limits for chain in listed for limits in index_range(chain)]
        self._intervals = tuple(filter(None, (_interval(e.chain) for e in sentence.mentions)))

    def read(self, mentions: Sequence[Mention]) -> Iterator[Event]:
        for mention in mentions:
            chain = mention.chain
            if not chain.links:
                yield from self._expression(chain)
            elif not index_range(chain):
                yield from self._chain(mention)
            elif chain.links[0].sign.text != r"\in":
                yield Settled(
                    _site(chain.first, chain.links[-1]), "assumed", "the range of an index"
                )

    def _expression(self, chain: Chain) -> Iterator[Event]:
        side = chain.first
        if side.syntax.size > 5 and not side.fault:
            yield Show(side.syntax, chain.line)
        if not chain.formula.display:
            return
        # A symbol among the words between two rows does not start a chain.
        is_a_remark = chain.formula is self._formula and side.syntax.symbol
        if chain.formula is not self._formula or (chain.new_row and not is_a_remark):
            self._displayed = self._latest = self._started(side)
        if isinstance(side.fault, BrokenOff) and not is_unfinished(side.tokens):
            site = Site(chain.formula.span, Side((), side.source, _UNREAD), "", side)
            yield Settled(site, "ill-formed", str(side.fault), "broken-off")

    def _started(self, first: Side) -> _Chain:
        self._count += 1
        return _Chain(self._count, [first])

    def _chain(self, mention: Mention) -> Iterator[Event]:
        chain, display = mention.chain, mention.chain.formula.display
        same_formula = chain.formula is self._formula
        if not same_formula and (display or self._formula is None):
            self._group += 1
        self._formula = chain.formula
        last = self._displayed if display else None if mention.before.strip() else self._latest
        own = self._latest = last if last and not chain.first.tokens else self._started(chain.first)
        # A range or a reason beside a row does not interrupt the chain that the rows make.
        is_beside = (
            same_formula and not chain.new_row and mention.cue in ("local", "reason", "where")
        )
        last_row = self._displayed
        if (
            same_formula
            and last_row
            and last_row.signs
            and last_row is not own
            and _is_indented(chain)
        ):
            is_beside |= last_row.has_rows or not last_row.is_indented
        own.has_rows |= own is last_row
        own.is_indented |= own is not last_row and _is_indented(chain)
        if display and not is_beside:
            self._displayed = own
        for link, following in zip(chain.links, [*chain.links[1:], None], strict=True):
            if link.sign.text == ":":  # what came before was a label
                own.sides, own.signs = [link.side], []
            elif _leaves_steps_out(own.sides[-1], link, following):
                yield Settled(_site(own.sides[-1], link), "assumed", "steps are left out here")
            elif link.sign.text not in words.DESCRIBING_SIGNS:
                own.add(link)
                after = [following.side] if following and following.sign.text == "=" else []
                is_next_row = same_formula and chain.new_row and not is_beside
                yield from self._link(own, link, mention, after, is_next_row)

    def _link(
        self, own: _Chain, link: Link, mention: Mention, following: list[Side], new_row: bool
    ) -> Iterator[Event]:
        left, sign, opens = own.sides[-2], link.sign.text, len(own.signs) == 1
        site = _site(left, link)
        latex = site.latex
        if mention.arrow and opens:
            arrow = mention.arrow.sign
            span = site.span._replace(start=min(arrow.start, site.span.start))
            site = replace(site, span=span, premise=f"{self._latex} {arrow.text}".strip())
        self._latex = latex
        sides = tuple(each.syntax for each in (*own.sides, *following))
        if is_a_unit(list(sides)):
            yield Settled(site, "assumed", "defines the imaginary unit")
        elif isinstance(link.side.fault, BrokenOff):
            yield Settled(site, "ill-formed", str(link.side.fault), "broken-off")
        elif opens and isinstance(left.fault, Miswritten):
            yield Settled(site, "ill-formed", str(left.fault), "broken-off")
        elif fault := link.side.fault or left.fault:
            yield Settled(site, "unchecked", f"cannot be read: {fault}", Gap.UNREADABLE)
        elif sign in words.INEXACT_SIGNS - {r"\propto"} and not _rounds(left, link):
            yield Settled(site, "unchecked", f"`{sign}` states no exact relation", Gap.APPROXIMATE)
            if sides[0].symbol:
                yield Note(sides[0], About.UNKNOWN, latex[:60])
        else:
            yield Say(
                site,
                self._stance(link, mention, opens=opens),
                self._tones_of(link, mention) | ({Tone.ROUNDED} if _rounds(left, link) else set()),
                self._hints | hints_in(link.reason),
                own.number,
                self._group,
                sides,
                len(own.sides) - 2,
                tuple(own.signs),
                tuple(self._ranges),
                tuple(self._guards(mention)),
                passing=mention.under == "local" and mention.cue != "reason",
                new_row=new_row and opens,
                arrow=mention.arrow.sign.text if mention.arrow and opens else "",
                labels=mention.chain.labels,
                cites=(*link.cites, *self._sentence.citations),
                flags=self._sentence.flags_at(mention),
                variables=self._sentence.variables,
                intervals=self._intervals,
            )

    def _stance(self, link: Link, mention: Mention, *, opens: bool) -> Stance:
        cue = mention.under if mention.cue == "either" else mention.cue
        leads_on = mention.leads_on and len(mention.chain.links) == 1 and not mention.arrow
        is_supposed = cue in HYPOTHESIS_CUES and not mention.arrow
        if link.sign.text in (*words.DEFINING_SIGNS, r"\gets") and not self.demanded:
            return Stance.SUPPOSED
        if link.imposed or (leads_on and not is_supposed):
            return Stance.IMPOSED
        if self.demanded:
            return Stance.SUPPOSED if is_supposed else Stance.DEMANDED
        if not opens:
            is_a_bound = is_supposed and not (
                link.sign.text == "=" and mention.chain.formula.display
            )
            if is_a_bound:
                return Stance.SUPPOSED
            return Stance.IMPOSED if _only_gives_values(mention) else Stance.CONTINUED
        if is_supposed:
            return Stance.SUPPOSED
        if mention.chain.links[0].sign.text == ":":  # it has a name, as a null hypothesis has
            return Stance.IMPOSED
        if mention.arrow or mention.cue in ("follows", "states"):
            return Stance.ASSERTED
        if mention.cue == "so_that" and mention.under in ("assumes", "defines"):
            return Stance.SUPPOSED if not mention.chain.formula.display else Stance.IMPOSED
        is_imposed = mention.cue == "imposes" and self._speaks_of_a_symbol(mention)
        is_named = "equation" in self._sentence.flags
        return Stance.IMPOSED if is_imposed or is_named else Stance.NEUTRAL

    def _speaks_of_a_symbol(self, mention: Mention) -> bool:
        """ "A satisfies ..." constrains A, and "the determinant satisfies ..." states a law."""
        opening = self._sentence.text.partition(mention.mark)[0]
        return not lexicon.STATES_A_LAW.search(opening) or bool(re.search(lexicon.FORMULA, opening))

    def _tones_of(self, link: Link, mention: Mention) -> frozenset[Tone]:
        tones = set(self._tones)
        if mention.chain.formula.display:
            tones.add(Tone.DISPLAYED)
            values = trees.stems_of(side.syntax for side in mention.chain.sides)
            own = {each for each in values if not letters.is_notation(each)}
            if own - _bound_in(mention.chain) <= frozenset().union(*self._introduced):
                tones.add(Tone.INTRODUCED)
        is_satisfied = mention.cue == "imposes" and lexicon.STATES_A_LAW.search(self._sentence.text)
        if mention.cue == mention.under == "where" or (is_satisfied and mention.under != "assumes"):
            tones.add(Tone.RECALLED)
        if "example" in self._sentence.flags and not mention.chain.formula.display:
            tones.add(Tone.EXAMPLE)
        if link.sign.text == "=" and any(
            e.sign.text in words.INEXACT_SIGNS for e in mention.chain.links
        ):
            tones.discard(Tone.INEXACT)  # it has other signs for what is not exact
        if link.has_reason:
            tones.add(Tone.NOTED)
        around = (mention.before.strip(" ,，"), mention.after.strip(" ,，"))
        if mention.cue == "remarks" or any(map(lexicon.OR.fullmatch, around)):
            tones.add(Tone.DENIED)
        return frozenset() if self.demanded else frozenset(tones)

    def _guards(self, mention: Mention) -> Iterator[Fact | None]:
        """The conditions beside a relation that speak only of letters, as `i \\neq j` does."""
        mentions = self._sentence.mentions
        for other in mentions[:40]:
            sides = [side.syntax for side in other.chain.sides]
            if other is mention or len(sides) != 2 or index_range(other.chain):
                continue
            if sides[0].kind == "name" and not letters.is_capital(sides[0].text):
                yield Fact(other.chain.links[0].sign.text, sides[0], sides[1])
        is_plain = mention is not mentions[-1] and lexicon.FOR_EACH.match(mention.after)
        if lexicon.GUARD.match(mention.after) and not is_plain:
            yield None


def _bound_in(chain: Chain) -> set[str]:
    ranges = (each for side in chain.sides for each in trees.of_kinds(side.syntax, "range"))
    return {each.args[0].head for each in ranges}


def _interval(chain: Chain) -> tuple[Syntax, ...]:
    """The letter and the ends of `0 < x < 1` or `x \\in [0, 1]`."""
    sides, signs = [each.syntax for each in chain.sides], [each.sign.text for each in chain.links]
    if signs == [r"\in"] and sides[1].kind == "group" and sides[1].text in "([":
        return (sides[0], *sides[1].items) if len(sides[1].items) == 2 else ()
    is_between = len(signs) == 2 and {*signs} <= {"<", r"\le"}
    return (sides[1], sides[0], sides[2]) if is_between else ()


def _leaves_steps_out(left: Side, link: Link, following: Link | None) -> bool:
    """`a = \\dots = b`, where the next step goes on from `a`."""
    side = link.side.syntax
    are_dots = all(map(ellipses.is_dots, side.args if side.kind == "mul" else [side]))
    if link.sign.text != "=" or not are_dots or left.syntax.symbol:
        return False
    return not (following and ellipses.are_ends_of_a_run(left.syntax, following.side.syntax))


def _only_gives_values(mention: Mention) -> bool:
    """As `m = n = 1` does, in running text that does not infer it."""
    *names, last = (each.syntax for each in mention.chain.sides)
    is_plain = all(each.symbol for each in names) and last.kind == "number"
    return is_plain and not (mention.chain.formula.display or mention.is_consequence)


def _rounds(left: Side, link: Link) -> bool:
    """`13 / 48 \\approx 0.27`."""
    value, worked = link.side.syntax, left.syntax
    is_decimal = value.kind == "number" and "." in value.text
    is_arithmetic = bool(worked.args) and not any(worked.symbols())
    return link.sign.text == r"\approx" and is_decimal and is_arithmetic


def _is_indented(chain: Chain) -> bool:
    """Whether it starts to the right of the `&` at which the rows of its display are aligned."""
    if not chain.first.tokens:
        return False
    span = chain.formula.span
    start = chain.first.tokens[0].start
    return "&" in span.source.text[max(span.start, start - 200) : start].rpartition(r"\\")[2]


def skipped(clauses: Sequence[Clause]) -> Iterator[Settled]:
    for chain in (each for each in clauses if isinstance(each, Chain)):
        for left, link in zip(chain.sides, chain.links, strict=False):
            if link.sign.text not in words.DESCRIBING_SIGNS:
                why = "it is struck out, or a `derive: skip` comment passes over it"
                yield Settled(_site(left, link), "assumed", why)


def _site(left: Side, link: Link) -> Site:
    return Site(link.span, left, link.sign.text, link.side)
