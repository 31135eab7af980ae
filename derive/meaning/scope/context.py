"""What is known at one point of a document."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

from derive.meaning.scope.letters import letter, wholes_of
from derive.meaning.scope.usage import Usage, is_argument_list
from derive.read.formula.syntax import ZERO, Syntax

Kind = Literal["scalar", "size", "index", "vector", "row", "matrix", "square", "function"]
MAX_HYPOTHESES = 40
IN_UNKNOWN_WORDS = "in terms that are not understood"
UPDATED = "it is updated"


@dataclass(frozen=True)
class Declaration:
    kind: Kind
    sizes: tuple[Syntax, ...] = ()  # rows, then columns; none where the text gives none
    arbitrary: bool = False  # of a function: any will do, so it may be sampled
    section: int = field(default=0, compare=False)
    sentence: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Definition:
    """`forms` holds the defining side, then each later side of its chain that was not proved
    equal to it. `disowned` is a later side that was refuted, from which the author works on."""

    forms: tuple[Syntax, ...]
    parameters: tuple[Syntax, ...] | None = None  # of a function
    indices: tuple[str, ...] = ()  # of a family
    explicit: bool = True  # the text says that it is a definition
    disowned: Syntax | None = None
    section: int = 0
    sentence: int = 0


@dataclass(frozen=True)
class Fact:
    """A relation between two sides, or a named property of `left`."""

    sign: str
    left: Syntax
    right: Syntax = ZERO
    ranges: tuple[Syntax, ...] = ()  # it is stated for each index of these `range`s
    line: int = field(default=0, compare=False)

    @property
    def sides(self) -> tuple[Syntax, Syntax]:
        return self.left, self.right

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset(each.symbol or "" for side in self.sides for each in side.symbols())


def family_key(symbol: Syntax) -> str:
    return f"{symbol.head}_{{{len(symbol.args) - 1}}}*"


def function_key(name: Syntax) -> str:
    return f"{name.symbol}()"


def shown(key: str) -> str:
    """A key, for a message."""
    return key.rsplit("_{", 1)[0] if key.endswith("}*") else key.removesuffix("()")


@dataclass
class Context:
    """Symbols are keyed by their LaTeX, and families also by `family_key`."""

    declarations: dict[str, Declaration] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    hypotheses: dict[Fact, int] = field(default_factory=dict)  # with the sentence that states it
    # Symbols of which the text says something that we could not read, and what it was.
    unread: dict[str, str] = field(default_factory=dict)
    vague: set[str] = field(default_factory=set)  # described by their role, as in "the weights"
    random: set[str] = field(default_factory=set)
    dependent: set[str] = field(default_factory=set)  # tied to others by more than a definition
    not_real: set[str] = field(default_factory=set)
    discussed: set[str] = field(default_factory=set)  # in words that describe nothing we know
    redefined: set[str] = field(default_factory=set)  # notation that the text gives its own meaning
    borrowed: set[str] = field(default_factory=set)  # given another shape in passing
    sizes: set[str] = field(default_factory=set)
    layout: Literal["numerator", "denominator"] | None = None
    unread_assumption: str | None = None  # one that names no symbol
    unread_convention: str | None = None  # one on all matrices or vectors, which outlasts sections
    prepared_data: str | None = None  # words, such as "centred", that constrain unnamed data
    usage: Usage = field(default_factory=Usage)
    section: int = 0
    # Sections that are over, and did not set the scene: their symbols may since have been reused.
    closed: frozenset[int] = frozenset()

    def copy(self) -> Context:
        copied = {name: v.copy() for name, v in vars(self).items() if isinstance(v, dict | set)}
        return replace(self, **copied)  # type: ignore[arg-type]

    def enter_section(self, number: int, usage: Usage, closed: set[int]) -> None:
        known: list[Declaration | Definition] = [
            *self.declarations.values(),
            *self.definitions.values(),
        ]
        self.closed = frozenset({each.section for each in known} & (self.closed | closed))
        self.section, self.usage = number, usage
        self.unread_assumption = self.prepared_data = None
        self.discussed.clear()

    def is_name(self, key: str) -> bool:
        """Whether a key is defined, and neither as a function nor as a family."""
        definition = self.definitions.get(key)
        return definition is not None and definition.parameters is None and not definition.indices

    def is_array(self, key: str) -> bool:
        declared = self.declarations.get(key)
        return declared is not None and declared.kind in ("vector", "row", "matrix", "square")

    def knows(self, key: str) -> bool:
        return key in self.declarations or key in self.definitions

    def counts(self, name: str) -> bool:
        """Whether it is a size or an index, which a letter that is declared otherwise is not."""
        declared = self.declarations.get(name)
        is_index = self.usage.is_index(name) and (
            not declared or declared.kind in ("index", "size")
        )
        return name in self.sizes or (is_index and name not in self.definitions)

    def is_family(self, symbol: Syntax) -> bool:
        """Whether a declared or defined `x_i` speaks of every member, and not of one name."""
        indices = symbol.args[1:] if symbol.kind == "sub" else ()
        return bool(indices) and all(
            index.kind == "name" and self.usage.is_index(index.text) for index in indices
        )

    def key(self, symbol: Syntax) -> str:
        return family_key(symbol) if self.is_family(symbol) else symbol.symbol or ""

    def whole_of(self, symbol: Syntax) -> str | None:
        """The vector or matrix of which a subscripted symbol may be an entry."""
        indices = symbol.args[1:]
        count = 2 if len(indices) == 1 and len(symbol.text) == 2 else len(indices)
        spellings = wholes_of(symbol.head, count)
        if count == 2:  # `a_{ij}` belongs to `A`, even where there is an `a`
            spellings = (*spellings[::-1], symbol.head)
            spellings = (symbol.head, *spellings) if symbol.head[-1].isupper() else spellings
        known = [name for name in spellings if self.knows(name) and not self._is_scalar(name)]
        used = [name for name in spellings if name in self.usage.wholes and not self.knows(name)]
        return next(iter(known + used), None)

    def _is_scalar(self, name: str) -> bool:
        declared = self.declarations.get(name)
        return declared is not None and declared.kind in ("scalar", "size", "index", "function")

    def keys(self, *roots: Syntax) -> set[str]:
        """Every key under which something may be known of the symbols written here."""
        found: set[str] = set()
        pending = list(roots)
        while pending:
            node = pending.pop()
            symbol = node.symbol
            if symbol is None:
                pending += node.args
                continue
            found.add(symbol)
            if f"{symbol}()" in self.definitions:
                found.add(f"{symbol}()")
            if node.kind == "sub" and not self.knows(symbol):
                found.update((family_key(node), f"{node.head}_{{1}}*"))
                found.add(self.whole_of(node) or symbol)
                pending += [each for each in node.args if each.kind == "sub"]
                pending += [each for each in node.args[1:] if self.knows(each.text)]
        return found

    def reach(self, *roots: Syntax) -> set[str]:
        """`keys`, through definitions."""
        found: set[str] = set()
        pending = self.keys(*roots)
        while pending:
            found |= pending
            forms = [f for key in pending if key in self.definitions for f in self._forms(key)]
            pending = self.keys(*forms) - found
        return found

    def _forms(self, key: str) -> tuple[Syntax, ...]:
        return self.definitions[key].forms

    def definitions_in(self, *roots: Syntax) -> list[Definition]:
        return [self.definitions[k] for k in sorted(self.reach(*roots) & self.definitions.keys())]

    def undefined(self, *roots: Syntax) -> set[str]:
        """The keys of the values that these formulas come down to."""
        defined = self.definitions
        return {k for k in self.values(*roots) if k not in defined and f"{k}()" not in defined}

    def is_opaque(self, *roots: Syntax) -> bool:
        """Whether a formula plainly holds something unknown."""
        for node in (each for root in roots for each in root.walk()):
            if node.kind in ("opaque", "optimum") and node.text:
                return True
            for name, group in pairwise(node.args if node.kind == "mul" else ()):
                if not name.symbol or group.kind != "group":
                    continue
                is_call = is_argument_list(group) or (group.text, letter(name.head)) == ("[", "E")
                if is_call and function_key(name) not in self.definitions:
                    return True
        return False

    def values(self, *roots: Syntax) -> set[str]:
        """`reach`, without sizes and indices, which connect everything to everything."""
        keys = self.reach(*roots)
        return {key for key in keys if not self.counts(key)}

    def bearing_on(self, roots: Iterable[Syntax], facts: Iterable[Fact]) -> list[Fact]:
        """The facts that constrain these formulas, directly or through each other."""
        reached = self.reach(*roots)
        # A hypothesis on a matrix, such as full rank, constrains its sizes too.
        if counted := reached & self.sizes:
            oblong = ((k, d) for k, d in self.declarations.items() if len(set(d.sizes)) == 2)
            reached |= {key for key, declared in oblong if counted & self.keys(*declared.sizes)}
        for key in list(reached):
            if key in self.declarations:
                reached |= self.keys(*self.declarations[key].sizes)
        waiting = list(enumerate(facts))
        chosen: dict[int, Fact] = {}
        while True:
            before = len(chosen)
            for at, fact in waiting:
                if not self._is_apart(fact, reached):
                    keys = self.values(*fact.sides) or self.reach(*fact.sides)
                    if keys & reached:
                        reached |= keys
                        chosen[at] = fact
            if len(chosen) == before:
                return [chosen[at] for at in sorted(chosen)]
            waiting = [each for each in waiting if each[0] not in chosen]

    def _is_apart(self, fact: Fact, keys: set[str]) -> bool:
        """A quick way to pass over the many facts that speak only of other, undefined symbols."""
        own = fact.symbols
        is_plain = own <= self.declarations.keys() and self.definitions.keys().isdisjoint(own)
        return is_plain and keys.isdisjoint(own)

    def forget(self, key: str, keep: Container[int] = ()) -> None:
        """Drop what is known of a symbol, but for the hypotheses of the sentences in `keep`."""
        self.declarations.pop(key, None)
        self.definitions.pop(key, None)
        self.unread.pop(key, None)
        for marks in (
            self.vague,
            self.random,
            self.dependent,
            self.borrowed,
            self.not_real,
            self.discussed,
        ):
            marks.discard(key)
        for fact, sentence in list(self.hypotheses.items()):
            if (
                sentence not in keep
                and not self._is_apart(fact, {key})
                and key in self.keys(*fact.sides)
            ):
                del self.hypotheses[fact]
        for name, definition in list(self.definitions.items()):
            own = self.keys(*definition.parameters or ())
            if name in self.definitions and key in self.keys(*definition.forms) - own:
                self.forget(name)
                self.unread[name] = f"its definition used an earlier `{key}`"

    def drop_later_forms(self, keys: set[str]) -> None:
        """A hypothesis on these symbols has ended, and so have the forms that it may have given."""
        for name, definition in self.definitions.items() if keys else ():
            if len(definition.forms) > 1 and keys & self.reach(*definition.forms):
                self.definitions[name] = replace(definition, forms=definition.forms[:1])

    def mark_unread(self, keys: Iterable[str], why: str) -> None:
        for key in keys:
            if not self.usage.is_index(key) or self.knows(key):
                self.unread.setdefault(key, why)

    def mark_letters_unread(self, latex: str, why: str) -> None:
        """For text that could not even be parsed: any symbol spelled with one of its letters."""
        written = set(re.findall(r"\\[A-Za-z]+|[A-Za-z]", latex[:2000]))
        known = self.declarations.keys() | self.usage.wholes
        self.mark_unread(sorted(key for key in known if letter(key) in written), why)

    def is_provisional(self, fact: Fact) -> bool:
        """Whether it was supposed of symbols that had been introduced before, as a case is."""
        declared = [self.declarations.get(key) for key in self.values(*fact.sides)]
        return any(declared) and all(not d or d.sentence < self.hypotheses[fact] for d in declared)

    def instances(self) -> list[str]:
        """The names that were declared first and given a special value later."""
        return [
            key
            for key, definition in self.definitions.items()
            if key in self.declarations and self.declarations[key].sentence < definition.sentence
            if not self.undefined(*definition.forms) - {"I"}
        ]

    def without_stale(self, roots: Iterable[Syntax]) -> Context | None:
        """As if those of these symbols that a closed section introduced meant something new."""
        known: dict[str, Declaration | Definition] = {**self.definitions, **self.declarations}
        stale = sorted(
            k for k in self.reach(*roots) if k in known and known[k].section in self.closed
        )
        fresh = self.copy()
        for key in stale:
            fresh.forget(key)
        return fresh if stale else None
