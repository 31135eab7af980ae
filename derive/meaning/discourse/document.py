"""Reads a document sentence by sentence, and hands every step to the judge."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from derive.meaning.claims import Judge, Site
from derive.meaning.discourse import properties
from derive.meaning.discourse.chains import Chains
from derive.meaning.discourse.declarations import declare, index_range
from derive.meaning.discourse.habits import habits_of, with_comments, with_displays_joined
from derive.meaning.discourse.knowledge import Knowledge
from derive.meaning.discourse.relations import note_factors, suppose_eigenpair
from derive.meaning.discourse.remarks import note_conventions, note_discussion, note_turns
from derive.meaning.discourse.scopes import Scopes
from derive.meaning.discourse.utterance import State, has_derivative
from derive.meaning.prose.descriptions import describe
from derive.meaning.prose.sentences import HYPOTHESIS_CUES, Sentence, Stream, split_sentences
from derive.meaning.scope.context import Context
from derive.meaning.scope.usage import Usage
from derive.read.document import Assume, Begin, End, Formula, Heading, Item, Prose, Skip, Unreadable
from derive.read.formula.clauses import Chain, Clause, Side, read_clauses


class Discourse:
    def __init__(self, items: Sequence[Item], judge: Judge) -> None:
        self.items = items
        self.state = State(Knowledge(Context()), habits_of(items))
        self.scopes = Scopes(self.state)
        self.chains = Chains(self.state, judge)
        self._clauses: dict[int, list[Clause]] = {}  # of each formula in the section

    @property
    def context(self) -> Context:
        return self.state.knowledge.context

    def read(self) -> Iterator[None]:
        """Yields after each sentence, so that results can stream."""
        sections: list[list[Item]] = [[]]
        for item in with_displays_joined(self.items):
            if isinstance(item, Heading):
                sections.append([])
            sections[-1].append(item)
        for section in sections:
            self.open_section(section)
            yield from self._section(section)

    def open_section(self, items: Sequence[Item]) -> None:
        formulas = [item for item in with_comments(items) if isinstance(item, Formula)]
        self._clauses = {id(each): read_clauses(each, self.state.habits) for each in formulas}
        chains = [c for clauses in self._clauses.values() for c in clauses if isinstance(c, Chain)]
        written = [side.syntax for chain in chains for side in chain.sides if side.syntax]
        usage = Usage(
            [*written, *(f for d in self.context.definitions_in(*written) for f in d.forms)]
        )
        for index, _, upper in (limits.args for chain in chains for limits in index_range(chain)):
            usage.indices.add(index.text)
            usage.upper_bounds.setdefault(index.text, upper)
        heading = items[0] if items and isinstance(items[0], Heading) else None
        self.scopes.open_section(heading, usage)

    def clauses(self, formula: Formula) -> list[Clause]:
        return self._clauses[id(formula)]

    def stream_of(self, comment: Assume) -> Stream:
        return [i.text if isinstance(i, Prose) else self.clauses(i) for i in comment.items]

    def _section(self, items: Sequence[Item]) -> Iterator[None]:
        stream: Stream = []
        skipping = False
        for item in items:
            if isinstance(item, Prose):
                stream.append(item.text)
            elif isinstance(item, Formula):
                if skipping:
                    self.chains.skip(self.clauses(item))
                stream.append(" " if skipping else self.clauses(item))
                skipping = False
            elif isinstance(item, Skip):
                skipping = True
            else:
                sentences, stream = split_sentences(stream), []
                # A comment takes effect before the words that it interrupts.
                if isinstance(item, Assume) and sentences and not sentences[-1].has_relations:
                    stream = sentences.pop().stream
                yield from map(self.sentence, sentences)
                self._structure(item)
        yield from map(self.sentence, split_sentences(stream))
        yield None

    def _structure(self, item: Item) -> None:
        if isinstance(item, Assume):
            if item.standing:
                self.state.knowledge.standing.add(self.state.knowledge.sentence + 1)
            self.suppose(self.stream_of(item))
        elif isinstance(item, Begin):
            self.scopes.begin(item.kind)
        elif isinstance(item, End):
            self.scopes.end()
        elif isinstance(item, Unreadable):
            nothing = Side.read((), item.span.source, self.state.habits)
            site = Site(item.span, nothing, item.span.text[:80], nothing)
            self.chains.judge.unchecked(site, item.reason, "unreadable")
            self.context.mark_letters_unread(item.span.text, "a formula with it could not be read")

    def suppose(self, stream: Stream) -> None:
        """Add givens or a `derive: assume` comment to what is known, as one sentence."""
        pieces = [p for each in split_sentences(stream) for p in ("; suppose ", *each.pieces)]
        self.scopes.lasting.add(self.context.section)
        self.sentence(Sentence(pieces), supplied=True)

    def sentence(self, sentence: Sentence, *, supplied: bool = False) -> None:
        state = self.state
        state.zeroing = "zeroes" in sentence.flags or (
            state.zeroing and not state.sentence.has_relations
        )
        state.previous, state.sentence, state.supplied = state.sentence, sentence, supplied
        state.knowledge.sentence += 1
        if supplied:
            state.knowledge.supplied.add(state.knowledge.sentence)
        self.scopes.lead_in(sentence.text)
        note_conventions(sentence, self.context)
        if "throughout" in sentence.flags:
            self.scopes.lasting.add(self.context.section)
        if "example" in sentence.flags and self.scopes.case_began is None:
            self.scopes.case_began = state.knowledge.sentence
        # The "for all i" of "let ... for all i" does not make what is let a passing condition.
        lasts = state.in_statement or sentence.only_supposes
        local = not lasts and any(each.under == "local" for each in sentence.mentions)
        aside = "aside" in sentence.flags and not supplied
        if local and any(each.before.strip().startswith("if") for each in sentence.mentions[:1]):
            state.history.drop_conditions()
        if sentence.has_relations and not sentence.continues:
            state.history.suspend_conditions()
        if not (supplied or aside) and "widens" in sentence.flags:
            self.scopes.widen(sentence)
        earlier = list(state.history.equations)
        with self.scopes.condition(aside=aside) if local or aside else nullcontext():
            if not supplied:
                note_turns(sentence, state, self.scopes)
            self._formulas(sentence)
        if _states_an_implication(sentence):
            state.history.make_conditional(earlier, usable=False)
        elif state.history.is_conditional and not sentence.only_supposes:
            state.history.make_conditional(earlier)

    def _formulas(self, sentence: Sentence) -> None:
        state, mentions = self.state, sentence.mentions
        self.chains.begin_sentence()
        for mention in mentions:
            declare(mention, state.knowledge, anew=self._introduces(mention.under))
        state.history.drop(state.knowledge)
        # Hypotheses come first, also those in a "where ..." after the formula that they qualify.
        main = [each for each in mentions if not each.qualifies]
        claims = (
            at for at, m in enumerate(main) if m.chain.links and m.under not in HYPOTHESIS_CUES
        )
        first_claim = next(claims, len(main))
        self.chains.read([each for each in mentions if each.qualifies] + main[:first_claim])
        self._descriptions(sentence)
        self.chains.read(main[first_claim:])
        if "factorises" in sentence.flags:
            note_factors(sentence, self.context)

    def _introduces(self, cue: str) -> bool:
        return cue in ("assumes", "local") and not self.state.supplied

    def _descriptions(self, sentence: Sentence) -> None:
        state = self.state
        descriptions = list(describe(sentence))
        understood = suppose_eigenpair(sentence, state.knowledge)
        for each in descriptions:
            each.unknown = [word for word in each.unknown if word not in understood]
            if "distribution" in sentence.flags:
                properties.free_the_mean(each)
        said = {name for each in descriptions for name in (*each.properties, *each.negated)}
        state.hints = frozenset(
            hint for hint in sentence.hints if not any(hint[:5] in name for name in said)
        )
        state.hints |= sentence.borrowed - {"asks", "denies"}
        if "withdraws" in sentence.flags:
            state.hints = frozenset()
        note_discussion(sentence, descriptions, self.context)
        for found in () if "withdraws" in sentence.flags and sentence.hints else descriptions:
            if "denies" in sentence.flags:
                properties.retract(found.subjects, found.properties + found.negated, self.context)
                continue
            # "Let A be a matrix ..." starts afresh, and "if A is a matrix ..." does not.
            named = found.sizes or (found.noun and "introduces" in sentence.flags)
            anew = found.arbitrary or (bool(named) and self._introduces(found.cue))
            for fact in properties.record(found, state.knowledge, anew=anew and not state.supplied):
                state.history.excuse(fact)
        state.history.drop(state.knowledge)


def _states_an_implication(sentence: Sentence) -> bool:
    """ "Recall that P implies Q" asserts neither. A derivative set to zero opens a derivation."""
    first = next((each for each in sentence.mentions if each.chain.links), None)
    if first is None or not first.leads_on or has_derivative(first.chain.first.syntax):
        return False
    return first.cue == "states" or "replaces" in sentence.flags
