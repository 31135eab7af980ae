"""How long what is known lasts: through a section, a theorem and its proof, or one sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from derive.meaning.discourse.history import Equation
from derive.meaning.discourse.utterance import State
from derive.meaning.prose import lexicon
from derive.meaning.prose.sentences import Sentence
from derive.meaning.scope.context import Context, Fact
from derive.meaning.scope.usage import Usage
from derive.read.document import Heading
from derive.read.formula.syntax import Syntax

_LEAD_IN_ENDS = re.compile(r"\s*[\d.]*\s*(?:\([^)]*\))?\s*(?:[:：]|$)")


class Scopes:
    def __init__(self, state: State) -> None:
        self.state = state
        self.knowledge = state.knowledge
        self.lasting: set[int] = set()  # sections that say "throughout", or hold no claim
        self._sections: list[tuple[Heading, int]] = []  # the open ones, with their numbers
        self._first_sentences: dict[int, int] = {}  # of each section
        self.case_began: int | None = None  # the sentence that opened a case or an example
        self._blocks: list[Context | None] = []  # for each open block, what it will restore
        self._theorem: Context | None = None  # of the statement that a proof would prove
        self._before_lead_in: Context | None = None

    def open_section(self, heading: Heading | None, usage: Usage) -> None:
        self._leave_lead_in()
        number = self.knowledge.context.section
        if not self.state.history.has_claims:
            self.lasting.add(number)
        closed, ended_since = set(), None
        self._first_sentences[number + 1] = self.knowledge.sentence + 1
        while heading and self._sections and self._sections[-1][0].level >= heading.level:
            ended, its_number = self._sections.pop()
            title = ended.title.lower()
            if lexicon.ONE_CASE.search(title):
                self.lasting.discard(its_number)
                self._forget_values_of(its_number)
            elif lexicon.SETS_THE_SCENE.search(title):
                continue
            closed.add(its_number)
            if its_number not in self.lasting:
                ended_since = self._first_sentences[its_number]
        if heading:
            self._sections.append((heading, number + 1))
        for context in filter(None, (self.knowledge.context, self._theorem, *self._blocks)):
            context.enter_section(number + 1, usage, closed - self.lasting)
        self.state.history = replace(self.state.history.restarted(), has_claims=False)
        if ended_since is not None:
            self.end_cases(
                since=ended_since, excused=not (heading and lexicon.is_general(heading.title))
            )

    def _forget_values_of(self, section: int) -> None:
        context = self.knowledge.context
        for key in [key for key, each in context.definitions.items() if each.section == section]:
            if key in context.definitions and not context.undefined(
                *context.definitions[key].forms
            ):
                del context.definitions[key]

    def end_cases(self, *, since: int = 0, about: set[str] | None = None, excused: bool) -> None:
        """End what was supposed of symbols after they were introduced. If it is not certain that
        the text means that, it stays as an excuse: it proves nothing, but bars an alarm."""
        context, ended = self.knowledge.context, []
        for fact, sentence in list(context.hypotheses.items()):
            concerned = about is None or context.values(*fact.sides) <= about
            if sentence >= since and concerned and context.is_provisional(fact):
                del context.hypotheses[fact]
                ended.append(fact)
        for key in context.instances():
            if context.definitions[key].sentence >= since and (about is None or key in about):
                ended.append(Fact("=", Syntax("name", key), context.definitions.pop(key).forms[0]))
        context.drop_later_forms(context.keys(*(side for fact in ended for side in fact.sides)))
        for fact in ended if excused else ():
            self.state.history.excuse(fact)

    def begin(self, kind: str) -> None:
        self._leave_lead_in()
        self._blocks.append(self.knowledge.context)
        proved = self._theorem if kind == "proof" else None
        self.knowledge.context = (proved or self.knowledge.context).copy()
        self._enter(kind, restart=proved is None and len(self._blocks) == 1)

    def end(self) -> None:
        if not self._blocks:
            return
        state, outer = self.state, self._blocks.pop()
        self._theorem = self.knowledge.context if state.in_statement else None
        if outer is not None:
            self.knowledge.context = outer
            state.history = state.history if state.in_statement else state.history.restarted()
        state.in_statement = False
        state.history.drop_conditions()

    def lead_in(self, text: str) -> None:
        """Markdown marks a theorem or a proof only by a word such as "Theorem:"."""
        found = lexicon.LEAD_IN.match(text)
        if found is None or not _LEAD_IN_ENDS.match(text, found.end()):
            return
        if found.lastgroup == "case":
            self.leave_case()
            self.case_began = self.knowledge.sentence
        elif self._blocks:
            if found.lastgroup == "convention":  # what it introduces outlasts its block
                self._blocks[-1], self.state.in_statement = None, False
        elif found.lastgroup == "proof":
            self._enter("proof", restart=False)
        else:
            self._leave_lead_in()
            if found.lastgroup == "statement":
                self._before_lead_in = self.knowledge.context
                self.knowledge.context = self.knowledge.context.copy()
                self._enter("statement", restart=True)

    def generalise(self) -> None:
        """The text leaves its passing conditions, and the case or example that it was in."""
        self.state.history.drop_conditions()
        self.leave_case()

    def widen(self, sentence: Sentence) -> None:
        """ "For general x" also ends whatever was supposed of x."""
        self.generalise()
        self.end_cases(about=self.knowledge.context.values(*sentence.written), excused=False)

    def leave_case(self) -> None:
        if self.case_began is not None:
            self.end_cases(since=self.case_began, excused=False)
        self.case_began = None

    def _enter(self, kind: str, *, restart: bool) -> None:
        state = self.state
        state.in_statement = kind == "statement"
        if restart:
            state.history = state.history.restarted()
        if kind == "proof":
            state.history.begin_proof(self.knowledge.context)

    def _leave_lead_in(self) -> None:
        if self._before_lead_in is not None:
            self.knowledge.context, self._before_lead_in = self._before_lead_in, None
            self.state.in_statement = False

    @contextmanager
    def condition(self, *, aside: bool) -> Iterator[None]:
        """An "if" ends with its sentence. What it declared stays, and what it supposed serves
        only the sentence that is said to follow from it."""
        outer, history = self.knowledge.context, self.state.history
        inner = self.knowledge.context = outer.copy()
        history.suppositions.clear()
        yield
        self.knowledge.context = outer
        supposed = [fact for fact in inner.hypotheses if fact not in outer.hypotheses]
        # What is defined for one value of a symbol, as in "when t = 0", ends with that value.
        values = (inner.definitions.get(key) for key in history.suppositions)
        is_special = aside or any(each and not inner.undefined(*each.forms) for each in values)
        for key, definition in inner.definitions.items():
            is_passing = key in history.suppositions or (
                is_special and key not in outer.definitions
            )
            old = outer.definitions.get(key)
            if not is_passing and old and old.sentence == definition.sentence:
                # A form that it takes under the condition says nothing of it elsewhere.
                is_free = not supposed and not history.suppositions
                outer.definitions[key] = definition if is_free else old
            elif not is_passing:
                outer.definitions[key] = definition
            elif inner.is_name(key):
                name = history.suppositions.get(key, Syntax("name", key))
                supposed.append(Fact("=", name, definition.forms[0]))
        for key, declaration in inner.declarations.items():
            if not outer.knows(key):
                outer.declarations[key] = declaration
                outer.vague.add(key)
        for key, why in inner.unread.items():
            if key not in outer.declarations or key in outer.vague:
                outer.unread[key] = why
        outer.discussed |= inner.discussed
        outer.sizes |= inner.sizes
        outer.random |= inner.random
        outer.dependent |= inner.dependent
        group = history.equations[-1].group if history.equations else -1
        recent = [
            each for each in history.equations if each.fact.line in {f.line for f in supposed}
        ]
        group = group if recent else -2 - self.knowledge.sentence
        usable = not aside and self.state.sentence.opens_with_condition
        for fact in supposed:
            history.add(Equation(fact, group, usable=usable, temporary=True))
