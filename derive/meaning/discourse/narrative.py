"""Turns the items of a document into events, sentence by sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from derive.meaning.claims import Settled, Site, Tone
from derive.meaning.discourse import events as e
from derive.meaning.discourse.declaring import declarations, index_range
from derive.meaning.discourse.describing import described
from derive.meaning.discourse.entries import Entries
from derive.meaning.discourse.habits import (
    habits_of,
    with_comments,
    with_displays_joined,
    without_row_marks,
)
from derive.meaning.discourse.links import Links, skipped
from derive.meaning.discourse.phrases import Phrases, imaginary_units, is_a_unit
from derive.meaning.discourse.turns import announcements, retractions
from derive.meaning.errors import Gap
from derive.meaning.prose import lexicon
from derive.meaning.prose.descriptions import Description, describe
from derive.meaning.prose.sentences import (
    HYPOTHESIS_CUES,
    Mention,
    Sentence,
    Stream,
    split_sentences,
)
from derive.meaning.scope import complexes, letters, trees
from derive.meaning.scope.facts import About
from derive.meaning.scope.unfolding.templates import filled
from derive.meaning.scope.usage import Use, shows_matrices, usage_of
from derive.read.document import Assume, Begin, End, Formula, Heading, Item, Prose, Skip, Unreadable
from derive.read.formula.clauses import Chain, Clause, Side, read_clauses
from derive.read.formula.syntax import Syntax

_LEAD_IN_ENDS = re.compile(r"\s*[\d.]*\s*(?:\([^)]*\))?\s*(?:[:：]|$)")
_GENERAL, _PROBABILITY, _NOT_REAL = (
    re.compile("|".join(lexicon.pattern(lexicon.FLAGS[name]) for name in names))
    for names in (["general"], ["probability"], ["not_real", "complex"])
)
_LASTING: tuple[Use, ...] = ("probability", "double-struck mean", "adjoint", "quantum")
Supplied = Literal["", "comment", "setting"]


class Narrative:
    def __init__(self, items: Sequence[Item]) -> None:
        self.items = items
        self.habits = habits_of(items)
        self.links = Links()
        self._clauses: dict[int, list[Clause]] = {}  # of each formula in the section
        self._habits: set[tuple[Use, str]] = set()  # that a document keeps once it has shown them
        self._previous = Sentence()
        self._entries = Entries()
        self._has_concluded = False  # since the last supposition
        self._unread_assumption = False  # one in words alone, in this section
        self._unread_case = False  # the text is in a case that only words describe

    def events(self) -> Iterator[e.Event]:
        sections: list[list[Item]] = [[]]
        for item in with_displays_joined(without_row_marks(self.items, self.habits)):
            if isinstance(item, Heading):
                sections.append([])
            sections[-1].append(item)
        for section in sections:
            yield self.section(section)
            yield from self._body(section)

    def section(self, items: Sequence[Item]) -> e.Section:
        formulas = [item for item in with_comments(items) if isinstance(item, Formula)]
        self._clauses = {id(each): read_clauses(each, self.habits) for each in formulas}
        self._unread_assumption = self._unread_case = False
        chains = [c for clauses in self._clauses.values() for c in clauses if isinstance(c, Chain)]
        ranges = [limits for chain in chains for limits in index_range(chain)]
        written = [side for chain in chains for side in _telling_sides(chain)]
        written += [trees.made("series", trees.ONE, each, text=r"\sum") for each in ranges]
        prose = " ".join(item.text.lower() for item in items if isinstance(item, Prose))
        is_random = any(link.sign.text == r"\sim" for chain in chains for link in chain.links)
        if is_random or _PROBABILITY.search(prose):
            self._habits.add(("probability", ""))
        has_unit = any(is_a_unit([side.syntax for side in chain.sides]) for chain in chains)
        if has_unit or lexicon.IMAGINARY_UNIT.search(prose):
            self._habits.add(("imaginary unit", ""))
        self._habits |= {("given a value", each) for each in map(_i_with_a_value, chains) if each}
        if lexicon.COMMUTATOR.search(prose) or any(map(_defines_a_commutator, chains)):
            self._habits.add(("commutator", ""))
        habits = set(self._habits)
        if lexicon.CROSS_PRODUCT.search(prose):  # for this section alone
            habits.add(("cross product", ""))
        usage = usage_of(written, habits)
        self._habits |= {(use, "") for use in _LASTING if usage.shows(use)}
        self._habits |= {use for use in usage.uses if use[0] == "phase"}
        if not items or not isinstance(items[0], Heading):
            return e.Section(0, usage, sets_the_scene=True)
        title = items[0].title.lower()
        found = (
            each.search(title) for each in (lexicon.ONE_CASE, lexicon.SETS_THE_SCENE, _GENERAL)
        )
        return e.Section(items[0].level, usage, *map(bool, found))

    def clauses(self, formula: Formula) -> list[Clause]:
        return self._clauses[id(formula)]

    def stream_of(self, comment: Assume) -> Stream:
        return [i.text if isinstance(i, Prose) else self.clauses(i) for i in comment.items]

    def _body(self, items: Sequence[Item]) -> Iterator[e.Event]:
        stream: Stream = []
        skipping = False
        for item in items:
            if isinstance(item, Prose):
                stream.append(item.text)
            elif isinstance(item, Formula):
                yield from skipped(self.clauses(item)) if skipping else ()
                stream.append(" " if skipping else self.clauses(item))
                skipping = False
            elif isinstance(item, Skip):
                skipping = True
            else:
                sentences, stream = split_sentences(stream), []
                # A comment takes effect before the words that it interrupts.
                if isinstance(item, Assume) and sentences and not sentences[-1].has_relations:
                    stream = sentences.pop().stream
                yield from (event for each in sentences for event in self.sentence(each))
                yield from self._structure(item)
        yield from (event for each in split_sentences(stream) for event in self.sentence(each))

    def _structure(self, item: Item) -> Iterator[e.Event]:
        if isinstance(item, Assume):
            yield from self.supplied(
                self.stream_of(item), "setting" if item.standing else "comment"
            )
        elif isinstance(item, Begin):
            yield e.Open(item.kind)
        elif isinstance(item, End):
            yield e.Close()
        elif isinstance(item, Unreadable):
            nothing = Side((), item.span.source, Syntax("unread", "?"))
            site = Site(item.span, nothing, item.span.text[:80], nothing)
            yield Settled(site, "unchecked", item.reason, Gap.UNREADABLE)
            written = set(letters.written_in(item.span.text[:2000]))
            subjects = trees.made("list", *map(trees.name, sorted(written)))
            yield e.Note(subjects, About.UNKNOWN, "a formula that could not be read")

    def supplied(self, stream: Stream, how: Supplied) -> Iterator[e.Event]:
        """Givens or a `derive: assume` comment, as one sentence."""
        pieces = [p for each in split_sentences(stream) for p in ("; suppose ", *each.pieces)]
        return self.sentence(Sentence(pieces), how)

    def sentence(self, sentence: Sentence, supplied: Supplied = "") -> Iterator[e.Event]:
        flags, mentions, previous = sentence.flags, sentence.mentions, self._previous
        self._previous = sentence
        found = lexicon.LEAD_IN.match(sentence.text)
        if found and _LEAD_IN_ENDS.match(sentence.text, found.end()):
            yield e.Open(found.lastgroup, marked=False)  # type: ignore[arg-type]
            self._unread_case = found.lastgroup == "case" and not mentions
        goes_on = not sentence.has_relations or sentence.continues
        opens_with_if = bool(mentions) and mentions[0].before.strip().startswith("if")
        lasts = previous.opens_with_condition and not previous.states_an_implication
        yield e.Speak(
            keeps_conditions=goes_on and not opens_with_if and lasts,
            opens_with_if=opens_with_if,
            supplied=supplied,
            opens_paragraph=sentence.opens_paragraph,
            moves_on=sentence.moves_on,
            flags=flags - {"aside", "provisional"} if supplied else flags,
            optimises="optimises" in flags | previous.flags,
        )
        yield from announcements(sentence)
        yield from imaginary_units(sentence)
        descriptions = list(describe(sentence)) if mentions else []
        if not supplied:
            yield from retractions(sentence, previous, descriptions, self._has_concluded)
        if "supposes" in flags and (sentence.confinement or not mentions):
            self._unread_assumption = True
        if not mentions:
            return
        yield from self._entries.begin(sentence)
        self._begin_links(sentence, previous, descriptions, supplied)
        for mention in mentions:
            introduces = mention.under in ("assumes", "local") and not supplied
            yield from declarations(mention, anew=introduces)
            named = mention.chain.first.syntax
            if named.symbol and not mention.chain.links and lexicon.NAMES.search(mention.before):
                yield e.Rename(named)
        # Hypotheses come first, also those in a "where ..." after the formula that they qualify.
        main = [each for each in mentions if not each.qualifies]
        claims = (at for at, m in enumerate(main) if _may_be_a_claim(m))
        first_claim = next(claims, len(main))
        words = list(self._words(sentence, descriptions, supplied))
        yield from filter(_says_what_it_is, words)
        yield from self.links.read(
            [each for each in mentions if each.qualifies] + main[:first_claim]
        )
        yield from (each for each in words if not _says_what_it_is(each))
        yield from self.links.read(main[first_claim:])
        self._has_concluded = first_claim < len(main) or (
            self._has_concluded and "supposes" not in flags
        )

    def _begin_links(
        self, sentence: Sentence, previous: Sentence, found: list[Description], supplied: Supplied
    ) -> None:
        said = {name for each in found for name in (*each.properties, *each.negated)}
        hints = {hint for hint in sentence.hints if not any(hint[:5] in name for name in said)}
        hints = set() if "negates" in sentence.flags else hints
        hints |= sentence.borrowed - {"asks", "denies"}
        tones: set[Tone] = set()
        if sentence.has_relations and not supplied:
            before = not previous.has_relations and previous.has_unknown_words
            if before or self._unread_assumption or sentence.has_unknown_words:
                tones.add(Tone.UNHEARD)
            is_the_rest = "replaces" in sentence.flags and "otherwise" not in sentence.flags
            is_the_rest &= all(each.under not in HYPOTHESIS_CUES for each in sentence.mentions)
            is_the_rest &= any(each.under == "local" for each in previous.mentions)
            if self._unread_case or is_the_rest:
                tones.add(Tone.CONFINED)
            if sentence.argues_in_words or (
                before and not previous.mentions and sentence.continues
            ):
                tones.add(Tone.FROM_WORDS)
        self.links.begin(sentence, frozenset(hints), tones)

    def _words(
        self, sentence: Sentence, found: list[Description], supplied: Supplied
    ) -> Iterator[e.Event]:
        phrases = Phrases(sentence, found)
        objects = {m.chain.first.syntax for m in sentence.mentions if m.mark in phrases.objects}
        is_withdrawn = "negates" in sentence.flags and lexicon.HYPOTHESIS_NOUN.search(sentence.text)
        for each in () if is_withdrawn else found:
            each.unknown = [word for word in each.unknown if word not in phrases.understood]
            each.properties = [name for name in each.properties if name not in phrases.understood]
            if not (each.is_attribute and objects.issuperset(each.subjects)):
                yield from described(each, sentence, supplied=bool(supplied))
        yield from phrases.events
        subjects = objects.union(*(each.subjects for each in found))
        mentions, has_relations = sentence.mentions, sentence.has_relations
        for at, mention in enumerate(mentions):
            syntax, is_bare = mention.chain.first.syntax, not mention.chain.links
            is_read = any(syntax.items[0] in d.subjects for d in found if _says_complex(d))
            is_read |= syntax.text in (*complexes.UNITS, "e")
            has_words = "not_real" in sentence.flags or (
                "complex" in sentence.flags and not is_read
            )
            if has_words and syntax.items[0].symbol and _is_not_real(mentions, at):
                if is_bare or mention.chain.links[0].sign.text == "=":
                    yield e.Note(syntax, About.NOT_REAL, "the words around it")
            elif is_bare and "not_real" in sentence.flags and _is_not_real(mentions, at):
                yield e.Note(syntax, About.UNKNOWN, "part of a value that is not real")
            elif is_bare and syntax not in subjects and not has_relations:
                yield e.Note(syntax, About.MENTIONED)


def _i_with_a_value(chain: Chain) -> str:
    """`I`, or `I_` with any subscript, if the chain gives it a value that is no matrix."""
    name, link = chain.first.syntax, next(iter(chain.links), None)
    name = name.args[0] if name.kind == "power" else name
    if name.head != "I" or not name.symbol or not link or link.sign.text not in ("=", ":="):
        return ""
    value = link.side.syntax
    is_a_scalar = bool(trees.of_kinds(value, "integral", "limit", "frac", "function"))
    return (
        "I" + "_" * bool(name.args)
        if is_a_scalar and not any(map(shows_matrices, value.walk()))
        else ""
    )


def _defines_a_commutator(chain: Chain) -> bool:
    pair, *values = (side.syntax for side in chain.sides)
    is_a_pair = (pair.kind, pair.text, len(pair.items)) == ("group", "[", 2)
    return is_a_pair and values[:1] == [filled("x y - y x", x=pair.items[0], y=pair.items[1])]


def _telling_sides(chain: Chain) -> list[Syntax]:
    """That a result is `\\pi` or `e` does not make a variable of that."""
    results = (link.side.syntax for link in chain.links if link.sign.text == "=")
    constants = [each for each in results if each.text in (r"\pi", "e") and each.kind == "name"]
    return [side.syntax for side in chain.sides if not any(side.syntax is e for e in constants)]


def _says_complex(found: Description) -> bool:
    is_said = not {"complex", "hermitian", "unitary"}.isdisjoint(found.properties)
    return is_said and not found.unknown


def _says_what_it_is(event: e.Event) -> bool:
    is_random = isinstance(event, e.Note) and event.about in (About.RANDOM, About.FIXED)
    return is_random or isinstance(event, e.Declare)


def _is_not_real(mentions: Sequence[Mention], at: int) -> bool:
    """Whether the words just before or after a list of symbols say so."""
    first = last = at
    while first and lexicon.JOINS.fullmatch(mentions[first].before):
        first -= 1
    while last + 1 < len(mentions) and lexicon.JOINS.fullmatch(mentions[last].after):
        last += 1
    before = lexicon.IMAGINARY_UNIT.sub("", mentions[first].before).split()[-3:]
    after = re.split("[,，;.]", lexicon.IMAGINARY_UNIT.sub("", mentions[last].after))[0]
    if last + 1 < len(mentions) and r"\times" in mentions[last + 1].chain.first.latex:
        after += mentions[last + 1].after
    is_said = lexicon.PREDICATES.match(after) and _NOT_REAL.search(after)
    return bool(
        is_said
        or _NOT_REAL.search(
            " ".join(before)[-30:]
            if mentions[first].before.isascii()
            else mentions[first].before[-5:]
        )
    )


def _may_be_a_claim(mention: Mention) -> bool:
    is_worked_out = mention.chain.formula.display and len(mention.chain.links) > 1
    return bool(mention.chain.links) and (mention.under not in HYPOTHESIS_CUES or is_worked_out)
