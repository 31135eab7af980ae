"""Cuts from all that is known the part that bears on one claim."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from derive.meaning.discourse.ledger import MAX_HYPOTHESES, Ledger
from derive.meaning.scope import trees
from derive.meaning.scope.facts import Fact, Standing
from derive.meaning.scope.scope import Scope
from derive.meaning.shapes.statements import PROPERTIES
from derive.read.formula.syntax import Syntax

MAX_DEFINITIONS = 60
MAX_EQUATIONS = 12  # the latest that share a symbol with the claim


def scope_of(
    ledger: Ledger, roots: Sequence[Syntax], *, also: Sequence[Fact] = (), but: Collection[int] = ()
) -> Scope:
    cut = _Slice(ledger, but)
    cut.reach(roots)
    cut.take(also)
    cut.take(cut.equations())
    cut.take(cut.properties())
    is_whole = cut.take_hypotheses(roots)
    stems = cut.stems
    written = frozenset().union(*map(trees.spellings, cut.roots))
    return Scope(
        tuple(sorted(ledger.declared_like(stems).items())),
        tuple(cut.facts[number] for number in sorted(cut.facts)),
        tuple(each for stem in sorted(stems) for each in ledger.remarks.get(stem, ())),
        frozenset(ledger.conventions),
        frozenset((stems | written) & ledger.sizes),
        ledger.usage.about(stems | {"T"}),
        is_cut_short=not is_whole or cut.definitions >= MAX_DEFINITIONS,
    )


class _Slice:
    def __init__(self, ledger: Ledger, but: Collection[int]) -> None:
        self.ledger, self.but, self.names = ledger, but, ledger.names
        self.facts: dict[int, Fact] = {}
        self.roots: list[Syntax] = []
        self.stems: set[str] = set()
        self.definitions = 0

    def _is_new(self, fact: Fact) -> bool:
        return fact.number not in self.facts and fact.number not in self.but

    def take(self, facts: Iterable[Fact]) -> None:
        self.reach(self._added(facts))

    def _added(self, facts: Iterable[Fact]) -> list[Syntax]:
        new = [each for each in facts if self._is_new(each)]
        self.facts.update((each.number, each) for each in new)
        return [root for each in new for root in (*each.sides, *each.ranges)]

    def reach(self, roots: Sequence[Syntax]) -> None:
        """Some formulas, with their sizes and the definitions that they use, however deep."""
        ledger = self.ledger
        while roots:
            self.roots += roots
            stems = set().union(*map(trees.mentions, roots)) - self.stems
            sizes = [size for each in ledger.declared_like(stems).values() for size in each.sizes]
            self.stems.update(stems, *map(trees.mentions, sizes))
            keys = set().union(*map(trees.keys, (*roots, *sizes)), *map(trees.wholes, roots))
            keys &= ledger.defined.keys()
            values = [fact for key in sorted(keys) for fact in ledger.values_of(key)]
            values = list(filter(self._is_new, values))[: MAX_DEFINITIONS - self.definitions]
            self.definitions += len(values)
            roots = self._added(values)

    def equations(self) -> list[Fact]:
        near = {each for each in self.stems if not self.names.counts(each)} or self.stems
        found = (
            fact
            for fact in reversed(self.ledger.mentioning(near))
            if fact.standing is not Standing.STATED or fact.definition
            if self._is_new(fact) and not near.isdisjoint(fact.stems)
        )
        return list(islice(found, MAX_EQUATIONS))

    def properties(self) -> list[Fact]:
        """What is said of a name constrains the symbols of its definition."""
        named = {each.left for each in self.facts.values() if each.definition}
        return [
            fact
            for fact in self.ledger.mentioning(trees.stems_of(named))
            if fact.left in named and fact.sign in PROPERTIES and fact.standing < Standing.DISTANT
        ]

    def take_hypotheses(self, roots: Sequence[Syntax]) -> bool:
        """Those that constrain its symbols, directly or through each other, if that is few."""
        # A hypothesis on a matrix, such as full rank, constrains its sizes too.
        self.stems.update(
            m for size in trees.stems_of(roots) for m in self.ledger.oblong.get(size, ())
        )
        room = MAX_HYPOTHESES
        while True:
            found = [
                fact
                for fact in self.ledger.hypotheses_on(self.stems)
                if self._is_new(fact)
                if not self.stems.isdisjoint(self.names.values(*fact.sides) or fact.mentions)
            ]
            self.take(found[max(len(found) - room, 0) :])
            room -= len(found)
            if not found or room < 0:
                return room >= 0
