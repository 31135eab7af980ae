"""Walks a document: its sections, theorems and sentences, and the scope that each opens."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from derive.meaning.claims import Judge, Site
from derive.meaning.context import Context, Fact
from derive.meaning.history import Equation, History
from derive.meaning.knowledge import Knowledge
from derive.meaning.prose import lexicon
from derive.meaning.prose.descriptions import describe
from derive.meaning.prose.sentences import HYPOTHESIS_CUES, Sentence, split_sentences
from derive.meaning.roles import Roles, index_range
from derive.meaning.usage import Usage
from derive.read.document import Assume, Begin, End, Formula, Heading, Item, Prose, Skip, Unreadable
from derive.read.formula.clauses import Chain, Clause, Side, read_clauses
from derive.read.formula.parser import Habits
from derive.read.formula.syntax import Syntax

_FONTS = re.compile(r"\\(?:math[a-z]+|boldsymbol|bm|hat|left|right|[,;!])|[{} ]")
_PRIMED_PRODUCT = re.compile(
    r"(\\[a-z]+|(?<![a-z])[^\Wfgh\d])'[A-Z]*\1(?!')|\)'[A-Z(]|\([A-Z]{2,}\)'"
)
_LEAD_IN_ENDS = re.compile(r"\s*[\d.]*\s*(?:\([^)]*\))?\s*(?:[:：]|$)")
_ASSUMING = re.compile(r"\b(?:assum(?:e|ing)|suppose)\b|假设|假定")


def habits_of(items: Sequence[Item]) -> Habits:
    inner = [each for item in items if isinstance(item, Assume) for each in item.items]
    primes = signs = False
    for item in (*items, *inner):
        if isinstance(item, Prose):
            primes |= lexicon.PRIME_TRANSPOSES.search(item.text.lower()) is not None
        elif isinstance(item, Formula):
            text = "".join(token.text for token in item.tokens).replace(r"^\prime", "'")
            signs |= re.search(r"\^(?:-|\{-\})", text) is not None
            primes |= "'" in text and _PRIMED_PRODUCT.search(_FONTS.sub("", text)) is not None
    return Habits(primes, signs)


def syntax_in(clauses: Sequence[Clause]) -> Iterator[Syntax]:
    for chain in clauses:
        if isinstance(chain, Chain):
            sides = (chain.first, *(link.side for link in chain.links))
            yield from (side.syntax for side in sides if side.syntax is not None)


class Discourse:
    def __init__(self, items: Sequence[Item], judge: Judge) -> None:
        self.items = items
        self.judge = judge
        self.habits = habits_of(items)
        self.knowledge = Knowledge(Context())
        self.roles = Roles(self.knowledge, judge, self.habits)
        self.outer: list[Context | None] = []  # for each open block, what it will restore
        self.theorem: Context | None = None  # of the statement that a proof would prove
        self.before_lead_in: Context | None = None
        self.open_sections: list[tuple[Heading, int]] = []
        self.lasting: set[int] = set()  # sections that say "throughout", or hold a comment
        self.clauses: dict[int, list[Clause]] = {}

    @property
    def context(self) -> Context:
        return self.knowledge.context

    def read(self) -> Iterator[None]:
        """Hand every step to the judge. Yields after each sentence, so that results can stream."""
        sections: list[list[Item]] = [[]]
        for item in self.items:
            if isinstance(item, Heading):
                sections.append([])
            sections[-1].append(item)
        for section in sections:
            self.open_section(section)
            skipping = False
            for is_text, run in groupby(
                section, lambda item: isinstance(item, Prose | Formula | Skip | Assume)
            ):
                if not is_text:
                    for item in run:
                        self.structure(item)
                    continue
                stream: list[str | list[Clause]] = []
                for item in run:
                    if isinstance(item, Assume):
                        # It takes effect before the sentence that it interrupts.
                        *whole, unfinished = [*split_sentences(stream)] or [Sentence()]
                        yield from map(self.sentence, whole)
                        finished = any(
                            isinstance(each, Chain) and each.links for each in unfinished.pieces
                        )
                        if finished:
                            yield self.sentence(unfinished)  # type: ignore[func-returns-value]
                        stream = (
                            []
                            if finished
                            else [p if isinstance(p, str) else [p] for p in unfinished.pieces]
                        )
                        self.assume(item)
                    elif isinstance(item, Formula):
                        if skipping:
                            self.roles.skipped(self.clauses[id(item)])
                        else:
                            stream.append(self.clauses[id(item)])
                        skipping = False
                    elif isinstance(item, Prose):
                        stream.append(item.text)
                    else:
                        skipping = True
                yield from map(self.sentence, split_sentences(stream))
        yield None

    def open_section(self, items: Sequence[Item]) -> None:
        self._leave_lead_in()
        inner = [each for item in items if isinstance(item, Assume) for each in item.items]
        formulas = [item for item in (*items, *inner) if isinstance(item, Formula)]
        self.clauses = {id(formula): read_clauses(formula, self.habits) for formula in formulas}
        written = [node for clauses in self.clauses.values() for node in syntax_in(clauses)]
        inherited = [form for each in self.context.definitions.values() for form in each.forms]
        usage = Usage([*written, *inherited])
        for clauses in self.clauses.values():
            for chain in clauses:
                if isinstance(chain, Chain):
                    usage.indices.update(each.args[0].text for each in index_range(chain))
        closed = self._close_sections(items[0] if items and isinstance(items[0], Heading) else None)
        for context in (self.context, self.theorem, *self.outer):
            if context is not None:
                context.usage, context.unread_assumption = usage, None
                context.section += 1
                context.closed = context.closed | closed if closed else context.closed
        self.roles.history = History()

    def _close_sections(self, heading: Heading | None) -> set[int]:
        closed = set()
        while heading and self.open_sections and self.open_sections[-1][0].level >= heading.level:
            ended, number = self.open_sections.pop()
            sets_the_scene = (
                lexicon.SETS_THE_SCENE.search(ended.title.lower()) or number in self.lasting
            )
            if not sets_the_scene and number in self.roles.sections_with_claims:
                closed.add(number)
        if heading:
            self.open_sections.append((heading, self.context.section + 1))
        return closed

    def structure(self, item: Item) -> None:
        if isinstance(item, Begin):
            self._leave_lead_in()
            self.outer.append(self.context)
            proves = item.kind == "proof" and self.theorem is not None
            self.knowledge.context = (
                self.theorem if proves and self.theorem else self.context
            ).copy()
            self._enter(item.kind, keep_history=proves or len(self.outer) > 1)
        elif isinstance(item, End) and self.outer:
            restored = self.outer.pop()
            self.theorem = self.context if self.roles.in_statement else None
            self.roles.in_statement = False
            if restored is not None:
                self.knowledge.context = restored
                self.roles.history.equations = [
                    replace(each, usable=each.usable and self.theorem is not None)
                    for each in self.roles.history.equations
                    if self.theorem is not None
                ]
        elif isinstance(item, Unreadable):
            nothing = Side((), item.span.source, None)
            self.judge.unchecked(
                Site(item.span, nothing, item.span.text[:80], nothing), item.reason, "unreadable"
            )
            self.context.unread_assumption = "part of the text before it could not be read"

    def _enter(self, kind: str, *, keep_history: bool) -> None:
        self.roles.in_statement = kind == "statement"
        if not keep_history:
            self.roles.history = History()
        if kind == "proof":
            self.roles.withdraw_conclusions()

    def _leave_lead_in(self) -> None:
        if self.before_lead_in is not None:
            self.knowledge.context, self.before_lead_in = self.before_lead_in, None
            self.roles.in_statement = False

    def _lead_in(self, sentence: Sentence) -> None:
        """Markdown marks a theorem or a proof only by a word such as "Theorem:"."""
        found = lexicon.LEAD_IN.match(sentence.text)
        if found is None or not _LEAD_IN_ENDS.match(sentence.text, found.end()):
            return
        if self.outer:
            if found.lastgroup == "convention":  # what it introduces outlasts its block
                self.outer[-1], self.roles.in_statement = None, False
        elif found.lastgroup == "proof":
            self._enter("proof", keep_history=True)
        else:
            self._leave_lead_in()
            if found.lastgroup == "statement":
                self.before_lead_in, self.knowledge.context = self.context, self.context.copy()
                self._enter("statement", keep_history=False)

    def assume(self, comment: Assume) -> None:
        stream = [
            item.text if isinstance(item, Prose) else self.clauses[id(item)]
            for item in comment.items
        ]
        for sentence in split_sentences(stream):
            self.sentence(sentence, supplied=True)

    def sentence(self, sentence: Sentence, *, supplied: bool = False) -> None:
        """`supplied` is for a `derive: assume` comment, which adds to what is known."""
        if supplied:
            sentence = Sentence(["assume ", *sentence.pieces])
        else:
            self._lead_in(sentence)
        knowledge, roles = self.knowledge, self.roles
        knowledge.sentence += 1
        if supplied or "throughout" in sentence.flags:
            self.lasting.add(self.context.section)
        for layout in ("numerator", "denominator"):
            if layout in sentence.flags and len(sentence.flags & {"numerator", "denominator"}) == 1:
                self.context.layout = layout  # type: ignore[assignment]
        roles.begin_sentence(sentence, supplied)
        if not sentence.mentions:
            if (
                _ASSUMING.search(sentence.text)
                and "denies" not in sentence.flags
                and not sentence.flags & {"numerator", "denominator"}
            ):
                self.context.unread_assumption = (
                    f'an assumption in words was not understood ("{sentence.text[:60]}")'
                )
            return
        lasting = self.context
        local = not roles.in_statement and any(each.under == "local" for each in sentence.mentions)
        if local:
            knowledge.context = lasting.copy()
        roles.declarations(sentence)
        # What qualifies a formula comes after it, and must be known before it is judged.
        roles.chains([each for each in sentence.mentions if each.qualifies])
        mentions = [each for each in sentence.mentions if not each.qualifies]
        leading = next(
            (
                at
                for at, each in enumerate(mentions)
                if each.under not in HYPOTHESIS_CUES and each.chain.links
            ),
            len(mentions),
        )
        roles.chains(mentions[:leading])
        self._descriptions(sentence, supplied)
        roles.chains(mentions[leading:])
        if local:
            self._leave_condition(lasting)

    def _descriptions(self, sentence: Sentence, supplied: bool) -> None:
        if "denies" in sentence.flags:
            return
        for found in describe(sentence):
            hypothesis = found.cue in HYPOTHESIS_CUES
            anew = self.roles.introduces(found.cue) and (bool(found.noun) or bool(found.sizes))
            if anew and not found.sizes:  # "let A be a symmetric matrix", but not "if A is ..."
                anew = re.search(r"\b(?:let|for (?:all|any|every))\b|设", sentence.text) is not None
            for fact in self.knowledge.describe(found, hypothesis=hypothesis, anew=anew):
                self.roles.history.add(Equation(fact, -1, usable=False))
        self.roles.drop_redeclared()

    def _leave_condition(self, lasting: Context) -> None:
        """An "if" ends with its sentence. What it declared stays, and what it supposed keeps the
        sentences after it from being refuted."""
        inner, self.knowledge.context = self.context, lasting
        supposed = [fact for fact in inner.hypotheses if fact not in lasting.hypotheses]
        for key, definition in inner.definitions.items():
            if lasting.definitions.get(key) == definition:
                continue
            if key not in self.roles.conditional_definitions:
                lasting.definitions[key] = definition
            elif definition.parameters is None and not definition.indices:
                supposed.append(
                    Fact("=", self.roles.conditional_definitions[key], definition.forms[0])
                )
        for key, declaration in inner.declarations.items():
            if not lasting.knows(key):
                lasting.declarations[key] = declaration
                lasting.vague.add(key)
        lasting.sizes |= inner.sizes
        lasting.random |= inner.random
        lasting.dependent |= inner.dependent
        lasting.unread.update(
            (k, why)
            for k, why in inner.unread.items()
            if k not in lasting.declarations or k in lasting.vague
        )
        group = self.roles.group
        for fact in supposed:
            self.roles.history.equations.insert(0, Equation(fact, group, temporary=True))
