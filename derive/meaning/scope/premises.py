"""Sorts the facts that a reading takes by how each is put to use."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from derive.meaning.scope import trees
from derive.meaning.scope.facts import Definition, Fact
from derive.meaning.scope.sets import is_arithmetic
from derive.read.formula.syntax import Syntax


@dataclass
class Premises:
    definitions: dict[str, Fact] = field(default_factory=dict)  # substituted, by key
    # An equation for an unknown term, such as `\nabla f(x)`, replaces it wherever it is written.
    rewrites: dict[Syntax, tuple[Syntax, Fact]] = field(default_factory=dict)
    hypotheses: list[Fact] = field(default_factory=list)  # left to the engines

    def definition(self, key: str) -> Definition | None:
        fact = self.definitions.get(key)
        return fact.definition if fact else None

    def function(self, name: Syntax, group: Syntax | None = None) -> Definition | None:
        """Of `f`, else of the family `f_i`."""
        found = self.definition(trees.function_key(name, group))
        found = found or self.definition(trees.function_key(name))
        if found is None and name.kind == "sub":
            found = self.definition(trees.family_key(name) + "()")
        fits = found and (group is None or len(found.parameters or ()) == len(group.items))
        return found if fits else None

    @property
    def bodies(self) -> Iterator[Syntax]:
        yield from (each.definition.body for each in self.definitions.values() if each.definition)
        yield from (new for new, _ in self.rewrites.values())


def arrange(facts: Sequence[Fact], goal: Fact, sizes: Container[str]) -> Premises:
    """Where two facts define one name, or one would close a circle, the later is an equation."""
    premises, others = Premises(), []
    for fact in facts:
        definition = fact.definition
        if (
            definition
            and definition.key not in premises.definitions
            and (definition.key not in sizes or is_arithmetic(definition.body))
            and not _leads_to(definition.body, definition.key, premises)
        ):
            premises.definitions[definition.key] = fact
        else:
            others.append(fact)
    for fact in others:
        if rewrite := _as_rewrite(fact, [*goal.sides, *premises.bodies], premises):
            premises.rewrites[rewrite[0]] = rewrite[1], fact
        else:
            premises.hypotheses.append(fact)
    return premises


def _leads_to(body: Syntax, key: str, premises: Premises) -> bool:
    seen: set[str] = set()
    pending = set(trees.keys(body))
    while pending and key not in pending:
        seen |= pending
        used = filter(None, map(premises.definition, pending))
        pending = {each for definition in used for each in trees.keys(definition.body)} - seen
    return bool(pending)


def _as_rewrite(
    fact: Fact, written: Sequence[Syntax], premises: Premises
) -> tuple[Syntax, Syntax] | None:
    for old, new in (fact.sides, fact.sides[::-1]) if fact.sign == "=" else ():
        old = old.bare
        is_free = old not in premises.rewrites and not trees.holds(new, old)
        if is_free and trees.has_unknown(old) and any(trees.holds(each, old) for each in written):
            return old, new
    return None
