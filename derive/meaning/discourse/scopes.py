"""How long what is known lasts: through a section, a theorem and its proof, or one sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from derive.meaning.discourse.history import Equation
from derive.meaning.discourse.utterance import State
from derive.meaning.prose import lexicon
from derive.meaning.scope.context import Context, Fact
from derive.meaning.scope.usage import Usage
from derive.read.document import Heading

_LEAD_IN_ENDS = re.compile(r"\s*[\d.]*\s*(?:\([^)]*\))?\s*(?:[:：]|$)")


class Scopes:
    def __init__(self, state: State) -> None:
        self.state = state
        self.knowledge = state.knowledge
        self.lasting: set[int] = set()  # sections that say "throughout", or hold no claim
        self._sections: list[tuple[Heading, int]] = []  # the open ones, with their numbers
        self._blocks: list[Context | None] = []  # for each open block, what it will restore
        self._theorem: Context | None = None  # of the statement that a proof would prove
        self._before_lead_in: Context | None = None

    def open_section(self, heading: Heading | None, usage: Usage) -> None:
        self._leave_lead_in()
        number = self.knowledge.context.section
        if not self.state.history.has_claims:
            self.lasting.add(number)
        closed = set()
        while heading and self._sections and self._sections[-1][0].level >= heading.level:
            ended, its_number = self._sections.pop()
            if not lexicon.SETS_THE_SCENE.search(ended.title.lower()):
                closed.add(its_number)
        if heading:
            self._sections.append((heading, number + 1))
        for context in filter(None, (self.knowledge.context, self._theorem, *self._blocks)):
            context.enter_section(number + 1, usage, closed - self.lasting)
        self.state.history = replace(self.state.history.restarted(), has_claims=False)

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

    def lead_in(self, text: str) -> None:
        """Markdown marks a theorem or a proof only by a word such as "Theorem:"."""
        found = lexicon.LEAD_IN.match(text)
        if found is None or not _LEAD_IN_ENDS.match(text, found.end()):
            return
        if self._blocks:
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
    def condition(self) -> Iterator[None]:
        """An "if" ends with its sentence. What it declared stays, and what it supposed serves
        only the sentence that is said to follow from it."""
        outer, history = self.knowledge.context, self.state.history
        inner = self.knowledge.context = outer.copy()
        history.suppositions.clear()
        yield
        self.knowledge.context = outer
        supposed = [fact for fact in inner.hypotheses if fact not in outer.hypotheses]
        for key, definition in inner.definitions.items():
            if key not in history.suppositions:
                outer.definitions[key] = definition
            elif inner.is_name(key):
                supposed.append(Fact("=", history.suppositions[key], definition.forms[0]))
        for key, declaration in inner.declarations.items():
            if not outer.knows(key):
                outer.declarations[key] = declaration
                outer.vague.add(key)
        for key, why in inner.unread.items():
            if key not in outer.declarations or key in outer.vague:
                outer.unread[key] = why
        outer.sizes |= inner.sizes
        outer.random |= inner.random
        outer.dependent |= inner.dependent
        group = history.equations[-1].group if history.equations else -1
        recent = [
            each for each in history.equations if each.fact.line in {f.line for f in supposed}
        ]
        group = group if recent else -2 - self.knowledge.sentence
        for fact in supposed:
            history.add(Equation(fact, group, temporary=True))
