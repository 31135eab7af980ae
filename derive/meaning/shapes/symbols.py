"""Gives each symbol its meaning: a variable, a member of a family, or what it is defined as."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from derive.expr import nodes
from derive.expr.nodes import Domain, Expr
from derive.expr.sizes import ONE, Size
from derive.meaning.errors import Clash, Unsupported
from derive.meaning.scope import letters
from derive.meaning.scope.context import Declaration, Definition, Kind, shown
from derive.meaning.scope.usage import role_key
from derive.meaning.shapes.terms import Term, constant
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.shapes.elaborate import Elaborator

MAX_DEFINITION_DEPTH = 30
_ONE = constant(nodes.number(1))


class Symbols:
    def __init__(self, owner: Elaborator) -> None:
        self.owner = owner
        self.context = owner.context
        self.shapes = owner.shapes
        self.bound: dict[str, Term] = {}  # indices of sums, and parameters of functions
        self.ranges: dict[str, tuple[Syntax, Syntax]] = {}  # of the bound indices
        self.sizes: set[str] = set(self.context.sizes)
        self.indices: dict[str, None] = {}  # the free ones
        self.undeclared: set[str] = set()
        self.keys: dict[str, set[str]] = {}  # for the name in the expression, its context keys
        self.defined: dict[str, Term] = {}
        self._variables: dict[str, Term] = {}
        self._expanding: list[str] = []

    @contextmanager
    def binding(self, values: Mapping[str, Term]) -> Iterator[None]:
        saved = self.bound
        self.bound = {**saved, **values}
        try:
            yield
        finally:
            self.bound = saved

    def is_vague(self, name: str) -> bool:
        """Whether the author may have left something unsaid of a symbol."""
        context, keys = self.context, self.keys.get(name, {name})
        marks = (context.vague, context.unread, context.dependent)
        return name in self.undeclared or any(key in marked for key in keys for marked in marks)

    # Names

    def name(self, node: Syntax, symbol: str) -> Term:
        if symbol in self.bound:
            return self.bound[symbol]
        if symbol in self.context.definitions and symbol not in self.owner.variant.frozen:
            return self._defined(symbol)
        may_be_builtin = not self.context.knows(symbol) or letters.is_builtin(symbol)
        if may_be_builtin and (builtin := self.builtin(symbol)):
            return builtin
        return self.variable(node, symbol)

    def builtin(self, symbol: str, sizes: Sequence[Size] = ()) -> Term | None:
        plain, shapes = letters.unbold(symbol).replace(r"\mathbb{", "").rstrip("}"), self.shapes
        if symbol == r"\pi" and symbol not in self.context.usage.alone:
            return constant(nodes.Constant("pi"))
        if symbol == r"\infty":
            raise Unsupported("infinity is not a real number")
        if plain not in ("I", "1", "0") or symbol in self.context.unread:
            return None
        declared = self.context.declarations.get(symbol)
        if declared and not sizes:
            if declared.kind in ("scalar", "size", "index", "function"):
                return None
            sizes = [self.owner.extents.size(size) for size in declared.sizes]
        rows = sizes[0] if sizes else shapes.fresh(may_be_one=True)
        if plain == "I":
            return Term(rows, rows, lambda: nodes.Identity(shapes.resolve(rows)))
        columns = sizes[1] if len(sizes) > 1 else ONE
        if plain == "0" and len(sizes) < 2:
            columns = shapes.fresh(may_be_one=True)
        filled = nodes.Ones if plain == "1" else nodes.Zero
        term: Term = Term(rows, columns, lambda: filled(shapes.of(term)))
        return term

    def variable(self, node: Syntax, symbol: str) -> Term:
        declared = self.context.declarations.get(symbol)
        if declared and declared.kind == "function":  # written without its arguments
            return self.owner.opaque.unreadable(Syntax("opaque", symbol))
        if symbol not in self._variables:
            shaped = self._shaped(node, symbol, declared)

            def build() -> Expr:
                return nodes.Var(symbol, self.shapes.of(shaped), self._domain(symbol, shaped))

            self._variables[symbol] = replace(shaped, build=cache(build))
        self.owner.derivatives.note_use(symbol)
        return self._variables[symbol]

    def _domain(self, name: str, term: Term) -> Domain:
        if not self.shapes.is_scalar(term):
            return Domain.REAL
        if name in self.sizes:
            return Domain.SIZE
        return Domain.INDEX if name in self.indices else Domain.REAL

    def _shaped(self, node: Syntax, name: str, declared: Declaration | None) -> Term:
        """A term with the declared or guessed shape, and nothing to build yet."""
        self.keys[name] = self.context.keys(node) if node.kind == "sub" else {name}
        if self.keys[name] & self.context.not_real:
            raise Unsupported(f"`{shown(name)}` is complex, and only real entries are understood")
        guesses: frozenset[str] = frozenset()
        if declared is None or declared.kind == "function":
            self.undeclared.add(name)
            kind, guesses = self.owner.guess(f"kind {name}", self._likely_kinds(node, name))
        else:
            kind = declared.kind
        if kind == "size":
            self.sizes.add(name)
        elif kind == "index":
            self.indices[name] = None
        if kind in ("scalar", "size", "index"):
            return replace(_ONE, guesses=guesses)
        sizes = [self.owner.extents.size(size) for size in declared.sizes] if declared else []
        first = sizes[0] if sizes else self.shapes.fresh()
        if kind == "matrix":
            return Term(first, sizes[1] if sizes else self.shapes.fresh(), _ONE.build, guesses)
        rows, columns = {"vector": (first, ONE), "row": (ONE, first)}.get(kind, (first, first))
        return Term(rows, columns, _ONE.build, guesses)

    def _likely_kinds(self, node: Syntax, name: str) -> tuple[Kind, ...]:
        usage, role, head = self.context.usage, role_key(node), node.head
        if name in self.sizes or name in usage.bounds or usage.is_index(name):
            return ("scalar",)
        if letters.is_bold(head):
            return ("matrix", "vector") if letters.is_capital(head) else ("vector", "row")
        if (
            role in self.owner.survey.arrays
            and "T" not in usage.values | usage.bounds
            and len(node.args) < 3
        ):
            return (
                ("matrix", "vector", "row")
                if letters.is_capital(head)
                else ("vector", "matrix", "row")
            )
        if self.owner.scalars_only:
            return ("scalar",)
        vector = usage.vectors[role] > usage.scalars[role]
        if letters.is_word(head) and not vector:
            return ("scalar", "matrix", "vector")
        if not letters.is_capital(head):
            return ("vector", "scalar", "matrix", "row") if vector else ("scalar", "vector", "row")
        indexed = len(node.args) == 3 and all(usage.is_index(i.text) for i in node.args[1:])
        if not vector and (usage.scalars[role] or indexed):
            return ("scalar", "matrix")
        return ("matrix", "vector", "scalar", "row")

    # Definitions

    def _defined(self, symbol: str) -> Term:
        definition = self.context.definitions[symbol]
        if self.bound or symbol not in self.defined:
            term = self.expand(symbol, definition, {})
            if self.owner.variant.abstract and not self._varies(definition):
                self.keys[symbol] = {symbol}
                variable = replace(term, build=lambda: nodes.Var(symbol, self.shapes.of(term)))
                return self._variables.setdefault(symbol, variable)
            if self.bound:
                return term
            self.defined[symbol] = term
        return self.defined[symbol]

    def _form(self, definition: Definition) -> Syntax:
        form = self.owner.variant.form
        if form == "disowned" and definition.disowned:
            return definition.disowned
        return definition.forms[0 if form == "first" else -1]

    def _varies(self, definition: Definition) -> bool:
        if not self.bound:
            return False
        keys = self.context.reach(*definition.forms)
        return any(name in key for name in self.bound for key in keys)

    def expand(self, key: str, definition: Definition, values: Mapping[str, Term]) -> Term:
        """A definition's body. It sees the bindings at its use, so `f(z)` reaches the `x` in a
        name that the body of `f(x)` uses."""
        if key in self._expanding:
            raise Unsupported(f"`{key}` is defined through itself")
        if len(self._expanding) > MAX_DEFINITION_DEPTH:
            raise Unsupported(f"definitions nest more than {MAX_DEFINITION_DEPTH} deep")
        self._expanding.append(key)
        try:
            with self.binding(values):
                term = self.owner.term(self._form(definition))
        finally:
            self._expanding.pop()
        declared = self.context.declarations.get(key)
        if declared and declared.kind != "function":
            shaped = self._shaped(Syntax("name", key), key, declared)
            try:
                self.shapes.need_alike(shaped, term, f"the declared and the defined `{key}`")
            except Clash as clash:
                # A later definition may take a special case, or the name for something else.
                if (declared.sizes and declared.sentence == definition.sentence) or clash.guesses:
                    raise
        return replace(term, build=cache(term.build))

    # Families

    def member(self, node: Syntax, indices: Sequence[Syntax], key: str) -> Term:
        positions = [self.owner.subscripts.index(index) for index in indices]
        definition = self.context.definitions.get(key)
        if definition is not None:
            return self.expand(
                key, definition, dict(zip(definition.indices, positions, strict=True))
            )
        name = node.head
        if key not in self._variables:
            self._variables[key] = self._shaped(node, key, self.context.declarations.get(key))
            self.keys[name] = self.keys.get(name, set()) | self.keys[key]
            if key in self.undeclared:
                self.undeclared.add(name)
        shaped = self._variables[key]
        self.owner.derivatives.note_use(key)

        def build() -> Expr:
            built = tuple(position.build() for position in positions)
            return nodes.Member(name, built, self.shapes.of(shaped), self._domain(key, shaped))

        return replace(shaped, build=build)
