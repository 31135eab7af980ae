"""Folds the events of a document into what is known, and poses each step as it is reached."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derive.meaning.claims import Posed, Settled
from derive.meaning.discourse import events as e
from derive.meaning.discourse import targets
from derive.meaning.discourse.describing import mean_of
from derive.meaning.discourse.echoes import with_echoes
from derive.meaning.discourse.hindsight import Hindsight
from derive.meaning.discourse.ledger import Ledger
from derive.meaning.discourse.lifetimes import Lifetimes
from derive.meaning.discourse.narrative import Narrative
from derive.meaning.discourse.posing import Poser
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import (
    ARRAYS,
    CURVATURE_SIGNS,
    LAW_SIGNS,
    About,
    Fact,
    Remark,
    Standing,
)
from derive.meaning.scope.notation import resolve
from derive.read.document import Item
from derive.read.formula.parser import Habits

_OF_SCALARS = ("positive", "nonnegative", "negative", "unit", "even", "odd")


def steps_of(items: Sequence[Item]) -> Iterator[Posed | Settled | None]:
    """None parts the steps of one sentence from those of the next."""
    narrative = Narrative(items)
    return with_echoes(Discourse(narrative.habits).fold(narrative.events()))


class Discourse:
    def __init__(self, habits: Habits) -> None:
        self.ledger = Ledger()
        self.lifetimes = Lifetimes(self.ledger)
        self.poser = Poser(self.lifetimes, habits)

    def fold(self, events: Iterable[e.Event]) -> Iterator[Posed | Settled | None]:
        hindsight = Hindsight(self.ledger)
        for event in events:
            yield from hindsight.release() if isinstance(event, e.Section | e.Close) else ()
            for step in self._take(event):
                yield from hindsight.hold(step)
        yield from hindsight.release()

    def _take(self, event: e.Event) -> Iterator[Posed | Settled | None]:
        match event:
            case Settled():
                yield event
            case e.Say():
                yield from self.poser.say(event)
            case e.Speak():
                yield None
                self.lifetimes.speak(event)
                self.poser.solving.hear(event.flags)
                if "zeroes" in event.flags:
                    self.poser.set_to_zero(optimises=event.optimises)
            case e.Show():
                self.poser.solving.show(resolve(event.expression, self.ledger.names), event.line)
            case e.Declare():
                self._declare(event)
            case e.Unsettle():
                self.ledger.unsettle(self.ledger.names.key(event.symbol))
            case e.Rename():
                self.lifetimes.forget(event.symbol, only_earlier=not event.is_certain)
            case e.Describe():
                self._describe(event)
            case e.Define():
                self._define(event)
            case e.Note():
                self._note(event)
            case e.Announce():
                self._announce(event)
            case e.Retract():
                self.lifetimes.retract(event)
            case e.Open():
                self.lifetimes.open(event)
            case e.Close():
                self.lifetimes.close()
            case e.Section():
                self.lifetimes.section(event)

    def _declare(self, event: e.Declare) -> None:
        names, kind = self.ledger.names, event.declaration.kind
        key = names.key(event.symbol)
        old = self.ledger.declarations.get(key)
        if event.if_unknown and (
            key in names.defined or (old and old.firm and kind in ("scalar", "size"))
        ):
            return
        if kind == "index" and key in names.sizes and not event.anew:
            return
        declaration = event.declaration
        if kind == "function" and old and old.kind == "function":
            declaration = replace(
                old,
                sizes=declaration.sizes or old.sizes,
                arbitrary=old.arbitrary or declaration.arbitrary,
                domain=declaration.domain or old.domain,
            )
        elif old and old.firm and (old.kind, kind) == ("vector", "row"):
            declaration = replace(old, kind="row")
        elif old and old.firm and declaration.is_complex and not declaration.sizes:
            declaration = replace(old, is_complex=True)
        self.lifetimes.declare(event.symbol, declaration, anew=event.anew, passing=event.passing)

    def _describe(self, event: e.Describe) -> None:
        ledger, names = self.ledger, self.ledger.names
        fact = replace(event.fact, left=resolve(event.fact.left, names))
        subject, sign = fact.left, fact.sign
        if sign in LAW_SIGNS | CURVATURE_SIGNS:
            return self._describe_law(event, replace(fact, right=resolve(fact.right, names)))
        key = names.key(subject) if subject.symbol else ""
        is_matrix = letters.is_capital(subject.head) or not subject.symbol
        is_matrix = names.kind(key) in ("matrix", "square") if names.kind(key) else is_matrix
        is_random = any(r.about is About.RANDOM for r in ledger.remarks.get(subject.head, ()))
        is_matrix &= not (is_random and names.kind(key) not in ARRAYS)
        has_value = not subject.symbol or key in names.defined
        if sign == "covariance":
            fact = replace(fact, sign="semidefinite")
            if not is_matrix or self._is_known(fact):
                return None
            if has_value:
                self.lifetimes.add(replace(fact, standing=Standing.EARLIER))
                return None
        elif (
            (sign in _OF_SCALARS and is_matrix and names.kind(key) in ARRAYS)
            or (sign == "definite" and "unsymmetric_definite" in ledger.conventions)
            or (sign[0].isalpha() and sign not in (*_OF_SCALARS, "nonzero") and not is_matrix)
        ):
            return self._note(e.Note(subject, About.UNKNOWN, sign))
        declared = ledger.declared_at.get(key)
        is_old = (
            key in ledger.declarations and declared and declared.sentence < self.lifetimes.sentence
        )
        if event.force != "supposed" and (has_value or is_old):
            # The next formula often sets out to show what is derived of a name with a value.
            is_open = event.force == "hinted" or (has_value and event.force == "derived")
            fact = replace(fact, standing=Standing.DOUBTED if is_open else Standing.EARLIER)
        self.lifetimes.add(fact, passing=event.passing)
        return None

    def _is_known(self, fact: Fact) -> bool:
        return any(
            (each.sign, each.sides) == (fact.sign, fact.sides) and each.standing < Standing.DISTANT
            for each in self.ledger.mentioning(fact.stems)
        )

    def _describe_law(self, event: e.Describe, fact: Fact) -> None:
        """A symbol has one law, which is the latest."""
        if fact.sign != "independent":
            for old in self.ledger.mentioning(trees.stems(fact.left)):
                if (old.sign, old.left) == (fact.sign, fact.left):
                    self.ledger.remove(old.number)
        has_value = not trees.keys(fact.left).isdisjoint(self.ledger.defined)
        is_derived = event.force != "supposed" or has_value
        standing = Standing.EARLIER if is_derived else Standing.STATED
        # Where a parameter has a law of its own, this one holds only given that parameter.
        others = self.ledger.mentioning(trees.stems(fact.right))
        is_given = any(f.sign == "distributed" and trees.holds(fact.right, f.left) for f in others)
        own = (f for f in self.ledger.mentioning(trees.stems(fact.left)) if f.left == fact.left)
        is_given |= any(f.sign == "distributed" and f.standing is Standing.LAPSED for f in own)
        is_open = event.force == "hinted" or is_given
        fact = replace(fact, standing=Standing.LAPSED if is_open else standing)
        self.lifetimes.add(fact, passing=event.passing)

    def _define(self, event: e.Define) -> None:
        # A mean is of as many values as the section's sums have, if they all have as many.
        ends = {end for _, end in self.ledger.usage.ends}
        if len(ends) == 1 and event.value == mean_of(event.left, None):
            event = replace(event, value=mean_of(event.left, ends.pop()))
        definition = targets.definition_by(event.left, event.value, self.ledger.names)
        if definition and definition.key not in self.ledger.defined:
            self.lifetimes.add(
                Fact("=", event.left, event.value, definition=definition, line=event.line)
            )
        elif definition is None:
            self._note(e.Note(event.left, About.UNKNOWN, "its value in words"))

    def _note(self, event: e.Note) -> None:
        ledger, subject = self.ledger, event.subject
        is_defined = subject.symbol is not None and ledger.names.key(subject) in ledger.defined
        if is_defined and event.about in (About.UNKNOWN, About.MENTIONED, About.DEPENDS):
            # Its definition says all there is to say, unless the words name a factorisation.
            value = ledger.values_of(ledger.names.key(subject))[-1].right
            is_plain = trees.kinds(value) <= {"mul", "name", "postfix"}
            factors = [s for s in value.symbols() if not ledger.names.knows(s.head)]
            if not (is_plain and event.about is About.UNKNOWN):
                return
            subject = trees.made("list", *factors)
        for stem in trees.stems(subject):
            if (
                not ledger.names.counts(stem)
                or event.about is About.NOT_REAL
                or stem in ledger.declarations
            ):
                remark = Remark(stem, event.about, event.words, trees.stems_of(event.on))
                remarks = ledger.remarks[stem]
                remarks.pop(remark, None)  # so that the latest comes last
                if len(remarks) < 8 or all(each.about is not event.about for each in remarks):
                    remarks[remark] = self.lifetimes.sentence

    def _announce(self, event: e.Announce) -> None:
        conventions = self.ledger.conventions
        if event.convention in ("numerator", "denominator"):
            conventions.pop("numerator", None)
            conventions.pop("denominator", None)
        conventions[event.convention] = event.lasting
