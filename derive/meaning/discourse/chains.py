"""Walks the chains of a sentence link by link, and carries a chain on over rows and arrows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.meaning.claims import Judge, Site
from derive.meaning.discourse.declarations import index_range, quantifies
from derive.meaning.discourse.effects import take_effect
from derive.meaning.discourse.history import Ending
from derive.meaning.discourse.utterance import (
    Position,
    State,
    Utterance,
    has_derivative,
    is_zero,
    target_of,
)
from derive.meaning.prose.sentences import HYPOTHESIS_CUES, Mention
from derive.meaning.scope.context import Fact, function_key
from derive.read.document import Formula
from derive.read.formula import vocabulary as words
from derive.read.formula.clauses import Chain, Clause, Link, Side, is_unfinished
from derive.read.formula.syntax import ZERO, BrokenOff, Syntax


class Chains:
    def __init__(self, state: State, judge: Judge) -> None:
        self.state = state
        self.judge = judge
        self.group = 0
        self._formula: Formula | None = None  # of the latest relation in this sentence
        self._ranges: list[Syntax] = []  # that this sentence gives its indices
        # The latest chain, which the next may continue or lead on from.
        self._position: Position | None = None
        self._side: Side | None = None
        self._latex = ""

    def begin_sentence(self) -> None:
        mentions = self.state.sentence.mentions
        self._ranges = [
            limits for m in mentions if quantifies(m) for limits in index_range(m.chain)
        ]
        self._formula = None

    def read(self, mentions: Sequence[Mention]) -> None:
        for mention in mentions:
            chain = mention.chain
            if not chain.links:
                self._expression(chain)
            elif not index_range(chain):
                self._chain(mention)
            elif chain.links[0].sign.text != r"\in":
                self.judge.assumed(_site(chain.first, chain.links[-1]), "the range of an index")

    def skip(self, clauses: Sequence[Clause]) -> None:
        for chain in (each for each in clauses if isinstance(each, Chain)):
            for left, link in zip(chain.sides, chain.links, strict=False):
                if link.sign.text not in words.DESCRIBING_SIGNS:
                    why = "it is struck out, or a `derive: skip` comment passes over it"
                    self.judge.assumed(_site(left, link), why)

    def _expression(self, chain: Chain) -> None:
        side = chain.first
        if not chain.formula.display:
            return
        self._position, self._side = None, side
        if isinstance(side.fault, BrokenOff) and not is_unfinished(side.tokens):
            nothing = Side.read((), side.source, self.state.habits)
            self.judge.broken(Site(chain.formula.span, nothing, "", side), str(side.fault))

    def _chain(self, mention: Mention) -> None:
        chain = mention.chain
        left, position = self._start(mention)
        for link in chain.links:
            if link.sign.text == ":":  # what came before was a label
                left, position = link.side, replace(position, first=link.side)
            elif link.sign.text not in words.DESCRIBING_SIGNS:
                position = self._link(left, link, mention, position)
                left = link.side
        if position.link:
            self._position, self._side = position, left
            self._remember(position, left)

    def _start(self, mention: Mention) -> tuple[Side, Position]:
        chain, last = mention.chain, self._position
        same_formula = chain.formula is self._formula
        if not same_formula and (chain.formula.display or self._formula is None):
            self.group += 1
        self._formula = chain.formula
        goes_on = chain.formula.display or not mention.before.strip()
        if not chain.first.tokens and self._side is not None and goes_on:
            last = last or Position(self._side, self.group)
            return self._side, replace(last, group=self.group, link=max(last.link, 1))
        row_above = same_formula and chain.formula.display and chain.new_row
        position = Position(chain.first, self.group, row_above)
        if mention.arrow and last:
            differentiated = has_derivative(last.first.syntax)
            position = replace(position, arrow_from=last.earlier[-1 if differentiated else 0 :])
        return chain.first, position

    def _link(self, left: Side, link: Link, mention: Mention, position: Position) -> Position:
        site = _site(left, link)
        latex = site.latex
        if mention.arrow and not position.link:
            arrow = mention.arrow.sign
            span = site.span._replace(start=min(arrow.start, site.span.start))
            site = replace(site, span=span, premise=f"{self._latex} {arrow.text}".strip())
        self._latex = latex
        if (fact := self._fact(site, mention)) is None:
            after = replace(position, defines=None, earlier=())
        else:
            said = Utterance(site, link, fact, mention, position, self.state)
            after = replace(take_effect(said, self.judge), earlier=(*position.earlier[-8:], fact))
            self.state.history.drop(self.state.knowledge)
        return replace(after, link=position.link + 1, arrow_from=())

    def _remember(self, position: Position, last: Side) -> None:
        history, first, facts = self.state.history, position.first.syntax, position.earlier
        history.seen |= self.state.knowledge.context.keys(*(s for f in facts for s in f.sides))
        if first is None:
            return
        history.endings.pop(first, None)
        all_equal = len(facts) >= min(position.link, 9) and all(f.sign == "=" for f in facts)
        if all_equal and last.syntax and not is_zero(first) and not is_zero(last.syntax):
            history.endings[first] = Ending(last, self.group, position.wrong)
            if has_derivative(first):
                zero = replace(facts[-1], left=last.syntax, right=ZERO)
                history.add_gradient(zero, self.group, wrong=position.wrong)

    def _fact(self, site: Site, mention: Mention) -> Fact | None:
        """The relation, or None once the judge has been told why there is none to check."""
        left, right, sign, line = site.left.syntax, site.right.syntax, site.sign, site.line
        knowledge = self.state.knowledge
        if site.left.fault or site.right.fault:
            self._unreadable(site, mention)
        elif sign == r"\gets":
            self.judge.assumed(site, "an update rule")
            knowledge.update(left)
        elif sign in words.INEXACT_SIGNS:
            self.judge.unchecked(site, f"`{sign}` states no exact relation", "approximate")
            if left.symbol:
                knowledge.misread([site.left], f"line {line} gives it only roughly")
        else:
            left, right = (knowledge.without_shape_subscripts(side) for side in (left, right))
            right = knowledge.with_zeros(right, self.state.history.seen)
            left = knowledge.with_zeros(left, self.state.history.seen) if left.args else left
            ranges = tuple(r for r in self._ranges if any(map(r.args[0].is_free_in, (left, right))))
            sides = (right, left) if sign == "=:" else (left, right)
            return Fact("=" if sign in words.DEFINING_SIGNS else sign, *sides, ranges, line)
        return None

    def _unreadable(self, site: Site, mention: Mention) -> None:
        fault, left = site.right.fault or site.left.fault, site.left.syntax
        if isinstance(site.right.fault, BrokenOff):
            self.judge.broken(site, str(fault))
        else:
            self.judge.unchecked(site, f"cannot be read: {fault}", "unreadable")
        context, why = self.state.knowledge.context, f"line {site.line} could not be read"
        if mention.under in HYPOTHESIS_CUES | {"imposes"} or (left and left.symbol):
            self.state.knowledge.misread(mention.chain.sides, why)
        if left and (target := target_of(left, context)):
            key = function_key(target.name) if target.parameters else target.name.symbol or ""
            if key in context.definitions and mention.under in HYPOTHESIS_CUES:
                self.state.knowledge.forget(key)
            context.mark_unread([key], why)


def _site(left: Side, link: Link) -> Site:
    return Site(link.span, left, link.sign.text, link.side)
