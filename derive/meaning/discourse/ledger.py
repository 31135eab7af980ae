"""What is known at one point of a document, indexed by symbol."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

from derive.meaning.scope import letters
from derive.meaning.scope.facts import Declaration, Fact, Remark, Standing
from derive.meaning.scope.names import Names
from derive.meaning.scope.usage import Usage

MAX_HYPOTHESES = 40
_LOOK_BACK = 40  # facts, for each symbol


@dataclass
class Origin:
    """Where a fact or a declaration comes from, which decides how long it lasts."""

    sentence: int
    supplied: str = ""  # by a comment or a setting
    is_derived: bool = False  # the text puts it forward as a result
    is_a_case: bool = False  # it was supposed of symbols that had been introduced before


class Ledger:
    def __init__(self) -> None:
        self.declarations: dict[str, Declaration] = {}
        self.declared_at: dict[str, Origin] = {}
        self.facts: dict[int, Fact] = {}
        self.origins: dict[int, Origin] = {}
        self.defined: dict[str, list[int]] = {}  # the facts that give each key a value
        self.remarks: dict[str, dict[Remark, int]] = defaultdict(dict)  # with their sentences
        self.conventions: dict[str, bool] = {}  # and whether each outlasts its section
        self.sizes: set[str] = set()
        self.oblong: dict[str, list[str]] = defaultdict(list)  # the latest matrices of each size
        self.usage = Usage()
        self.count = 0  # of the facts so far
        self._mentioning: dict[str, dict[int, None]] = defaultdict(dict)
        self._hypotheses: dict[str, dict[int, None]] = defaultdict(dict)
        self._declared_stems: dict[str, dict[str, None]] = defaultdict(dict)

    @property
    def names(self) -> Names:
        return Names(self.declarations, self.defined, self.sizes, self.usage)

    # Changes

    def add(self, fact: Fact, origin: Origin) -> int:
        self.count += 1
        fact = self.facts[self.count] = replace(fact, number=self.count)
        self.origins[self.count] = origin
        if fact.definition:
            self.defined.setdefault(fact.definition.key, []).append(self.count)
        for stem in fact.mentions:
            self._mentioning[stem][self.count] = None
            if fact.standing is Standing.STATED and not fact.definition:
                self._hypotheses[stem][self.count] = None
        if fact.definition and fact.definition.key.endswith("'"):  # `f' = f` is true of few `f`
            self.unsettle(fact.definition.key.rstrip("'"))
        return self.count

    def remove(self, number: int) -> None:
        if (fact := self.facts.pop(number, None)) is None:
            return
        del self.origins[number]
        for stem in fact.mentions:
            del self._mentioning[stem][number]
            self._hypotheses[stem].pop(number, None)
        if fact.definition:
            self.defined[fact.definition.key].remove(number)
            if not self.defined[fact.definition.key]:
                del self.defined[fact.definition.key]

    def lower(self, number: int, standing: Standing) -> None:
        if (fact := self.facts.get(number)) and fact.standing < standing:
            self.facts[number] = replace(fact, standing=standing)
            for stem in fact.mentions:
                self._hypotheses[stem].pop(number, None)

    def set_declaration(self, key: str, declaration: Declaration, origin: Origin) -> None:
        self.declarations[key], self.declared_at[key] = declaration, origin
        self._declared_stems[letters.letter(key).lower()][key] = None
        for name in (each.symbol or "" for size in declaration.sizes for each in size.symbols()):
            self.sizes.add(name)
            if len(set(declaration.sizes)) == 2:
                self.oblong[name] = [*self.oblong[name][-7:], letters.stem(key)]

    def unsettle(self, key: str) -> None:
        if key in self.declarations:
            self.declarations[key] = replace(self.declarations[key], firm=False, arbitrary=False)

    # Questions

    def since(self, number: int) -> list[Fact]:
        """The facts after one, oldest first."""
        found = []
        for fact in reversed(self.facts.values()):
            if fact.number <= number:
                break
            found.append(fact)
        return found[::-1]

    def mentioning(self, stems: Iterable[str], most: int | None = _LOOK_BACK) -> list[Fact]:
        lists = (reversed(self._mentioning[stem]) for stem in stems if stem in self._mentioning)
        numbers = {number for each in lists for number in islice(each, most)}
        return [self.facts[number] for number in sorted(numbers)]

    def hypotheses_on(self, stems: Iterable[str]) -> list[Fact]:
        lists = (reversed(self._hypotheses[stem]) for stem in stems if stem in self._hypotheses)
        numbers = {number for each in lists for number in islice(each, MAX_HYPOTHESES + 1)}
        return [self.facts[number] for number in sorted(numbers)]

    def values_of(self, key: str) -> list[Fact]:
        """The first and the last few of the facts that give a key a value."""
        numbers = self.defined.get(key, [])
        return [self.facts[number] for number in dict.fromkeys(numbers[:1] + numbers[-3:])]

    def declared_like(self, stems: Iterable[str]) -> dict[str, Declaration]:
        """The declarations of every symbol that has the letter of one of these."""
        keys = (k for s in stems for k in self._declared_stems.get(letters.letter(s).lower(), ()))
        return {key: self.declarations[key] for key in keys if key in self.declarations}
