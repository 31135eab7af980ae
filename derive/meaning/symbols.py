"""Gives each symbol its meaning: a variable, a definition, an entry or a member of a family."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from derive.expr import nodes
from derive.expr.nodes import Domain, Expr
from derive.expr.sizes import ONE, Size
from derive.meaning import letters
from derive.meaning.context import Declaration, Definition, Kind, family_key
from derive.meaning.errors import Clash, Misfit, Unsupported
from derive.meaning.terms import Term, constant, flipped, scalar
from derive.meaning.usage import role_key
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.elaborate import Elaborator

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
        self.zero_based: set[str] = set()
        self.extents: list[tuple[Size, Size]] = []  # an axis, and the length of a sum along it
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

    # Names

    def name(self, node: Syntax, symbol: str) -> Term:
        if symbol in self.bound:
            return self.bound[symbol]
        if symbol in self.context.definitions and self.owner.expands(symbol):
            return self._defined(symbol)
        if not self.context.knows(symbol) or letters.letter(symbol) in ("1", "0", "I"):
            if (builtin := self._builtin(symbol)) is not None:
                return builtin
        return self.variable(node, symbol)

    def _builtin(self, symbol: str, sizes: Sequence[Size] = ()) -> Term | None:
        plain, shapes = letters.unbold(symbol).replace(r"\mathbb{", "").rstrip("}"), self.shapes
        if symbol == r"\pi":
            return constant(nodes.Constant("pi"))
        if symbol == r"\infty":
            raise Unsupported("infinity is not a real number")
        if plain not in ("I", "1", "0") or symbol in self.context.unread:
            return None
        declared = self.context.declarations.get(symbol)
        if declared and not sizes:
            if declared.kind in ("scalar", "size", "index", "function"):
                return None
            sizes = [self.owner.size(size) for size in declared.sizes]
        rows = sizes[0] if sizes else shapes.fresh(may_be_one=True)
        if plain == "I":
            return Term(rows, rows, lambda: nodes.Identity(shapes.resolve(rows)))
        columns = sizes[1] if len(sizes) > 1 else ONE
        if plain == "0" and len(sizes) < 2:
            columns = shapes.fresh(may_be_one=True)
        filled = nodes.Ones if plain == "1" else nodes.Zero
        term: Term = Term(rows, columns, lambda: filled(shapes.of(term)))
        return term

    def variable(self, node: Syntax, symbol: str, like: Declaration | None = None) -> Term:
        if symbol not in self._variables:
            declared = self.context.declarations.get(symbol, like)
            shaped = self._shaped(node, symbol, declared)

            def build() -> Expr:
                return nodes.Var(symbol, self.shapes.of(shaped), self._domain(symbol, shaped))

            self._variables[symbol] = replace(shaped, build=cache(build))
        self.owner.note_use(symbol)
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
        sizes = [self.owner.size(size) for size in declared.sizes] if declared else []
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
                term = self.owner.term(self.owner.form(definition))
        finally:
            self._expanding.pop()
        declared = self.context.declarations.get(key)
        if declared and declared.kind != "function":
            shaped = self._shaped(Syntax("name", key), key, declared)
            try:
                self.shapes.need_alike(shaped, term, f"the declared and the defined `{key}`")
            except Clash as clash:
                # A later definition may take a special case, or the name for something else.
                if declared.sentence == definition.sentence or clash.guesses:
                    raise
        return replace(term, build=cache(term.build))

    # Subscripts

    def subscripted(self, node: Syntax) -> Term:
        base, indices, symbol = node.args[0], node.args[1:], node.symbol
        if base.kind == "number" or (base.kind == "name" and not self.context.knows(base.text)):
            if (sized := self._sized_builtin(node)) is not None:
                return sized
        if symbol is None or base.kind == "sub":
            return self._entry(self.owner.term(base), indices, base.symbol or "")
        if symbol in self.bound:
            return self.bound[symbol]
        varies = any(each.text in self.bound for index in indices for each in index.walk())
        if any(index.kind == "dots" for index in indices):
            whole = self.context.whole_of(node)
            if whole is None:
                raise Unsupported(f"cannot tell of which matrix `{symbol}` is a row or a column")
            return self._entry(self.name(Syntax("name", whole), whole), indices, whole)
        if not indices and any(name in node.text for name in self.bound):
            raise Unsupported(f"cannot read the subscript of `{symbol}`")
        if (
            not indices
            or symbol in self.context.definitions
            or (self.context.knows(symbol) and not varies)
        ):
            return self.name(node, symbol)
        if base.text == r"\delta" and len(indices) == 2 and not self.context.knows(base.text):
            left, right = map(self.index, indices)
            return scalar(lambda: nodes.Delta(left.build(), right.build()))
        if self.context.knows(family_key(node)):
            return self._member(node, indices, family_key(node))
        outer = replace(node, args=node.args[:2], text=indices[0].text)
        if len(indices) == 2 and self._has_vector_members(outer, node):
            return self._entry(self.subscripted(outer), indices[1:], f"{base.text}_")
        if base.text in self.bound and self._are_indices(indices):
            return self._entry(self.bound[base.text], indices, base.text)
        return self._entry_or_member(node, symbol)

    def _has_vector_members(self, member: Syntax, entry: Syntax) -> bool:
        """Whether `x_{ij}` is entry j of `x_i`."""
        declared = self.context.declarations.get(family_key(member))
        if declared is not None:
            return declared.kind in ("vector", "row")
        if self.context.knows(family_key(member)) or self._instance_of_definition(member):
            return True
        whole = self.context.whole_of(entry)
        built_from_members = whole is None or self._defined_by_parts(whole, member.head)
        return built_from_members and self.context.usage.vectors[role_key(member)] > 0

    def _sized_builtin(self, node: Syntax) -> Term | None:
        """`I_n`, `0_{m \\times n}`, `1_n`."""
        base, sizes = node.args[0], node.args[1:]
        if letters.letter(base.text) not in ("I", "0", "1") or self.context.knows(
            node.symbol or ""
        ):
            return None
        if len(sizes) == 1 and sizes[0].text == r"\times":
            sizes = sizes[0].args
        if not sizes or any(size.text in self.bound for size in sizes):
            return None
        if base.kind == "name" and letters.letter(base.text) == "I" and len(sizes) == 2:
            sizes = sizes[:1] if sizes[0] == sizes[1] else (Syntax("mul", "", sizes),)
        return self._builtin(base.text, [self.owner.size(size) for size in sizes])

    def _are_indices(self, indices: Sequence[Syntax]) -> bool:
        return all(
            each.text in self.bound
            or each.text in self.sizes
            or self.context.usage.is_index(letters.letter(each.text))
            or self.context.declarations.get(each.text) == Declaration("index")
            or self.context.declarations.get(each.text) == Declaration("size")
            for index in indices
            for each in index.walk()
            if each.kind == "name"
        )

    def _defined_by_parts(self, whole: str, head: str) -> bool:
        """As in `x = (x_1, ..., x_n)`, where the parts cannot be looked up in the whole."""
        definition = self.context.definitions.get(whole)
        return definition is not None and any(
            each.kind == "sub" and letters.unbold(each.head) == letters.unbold(head)
            for each in definition.forms[0].walk()
        )

    def _entry_or_member(self, node: Syntax, symbol: str) -> Term:
        indices, whole = node.args[1:], self.context.whole_of(node)
        if whole is not None and self._defined_by_parts(whole, node.head):
            whole = None
        declared = self.context.declarations.get(whole or "")
        used_whole = whole is not None and (self.context.knows(whole) or whole in self.owner.keys)
        lettered = any(each.kind == "name" for index in indices for each in index.walk())
        plausible = self._are_indices(indices) or (
            declared is not None and all(i.kind == "name" and len(i.text) == 1 for i in indices)
        )
        guesses: frozenset[str] = frozenset()
        if whole is not None and used_whole and plausible:
            options = ("entry", "part")
            if self._looks_like_a_part(node, declared, lettered):
                options = ("part", "entry")
            if declared and self._are_indices(indices) and self._is_surely_an_entry(node, declared):
                options = options[:1]  # type: ignore[assignment]
            reading, guesses = self.owner.guess(f"subscript {role_key(node)}", options)
            if reading == "entry":
                with self.owner.blaming(guesses):
                    term = self._entry(self.name(Syntax("name", whole), whole), indices, whole)
                return replace(term, guesses=term.guesses | guesses)
            self.owner.relate(symbol, whole)
        if (instance := self._instance_of_definition(node)) is not None:
            return instance
        if self._are_indices(indices) and role_key(node) in self.owner.summed:
            term = self._member(node, indices, family_key(node))
        elif varying := [each for i in indices for each in i.walk() if each.text in self.bound]:
            term = self._member(
                replace(node, args=(Syntax("name", f"{{{symbol}}}"), *varying)), varying, symbol
            )
        else:
            term = self.variable(node, symbol)
        return replace(term, guesses=term.guesses | guesses)

    def _looks_like_a_part(self, node: Syntax, whole: Declaration | None, lettered: bool) -> bool:
        """A member, an iterate or a block, which is no scalar."""
        if letters.is_bold(node.head) or self.context.usage.vectors[role_key(node)]:
            return len(node.args) == 2 or whole is None
        if len(node.args) == 2 and letters.is_capital(node.head):
            return whole is None or (whole.kind != "vector" and len(node.text) != 2)
        return not lettered and (whole is None or node.text == "0")

    def _is_surely_an_entry(self, node: Syntax, whole: Declaration) -> bool:
        fits = len(node.args) - 1 == (1 if whole.kind in ("vector", "row") else 2)
        return fits and not self.context.usage.vectors[role_key(node)] and not node.text.isdigit()

    def _instance_of_definition(self, node: Syntax) -> Term | None:
        """A definition of `\\hat x` in `x` gives `\\hat x_i` in `x_i`."""
        definition = self.context.definitions.get(node.head)
        if definition is None or definition.parameters or len(node.args) != 2:
            return None
        for each in definition.forms[0].walk():
            same_letter = letters.letter(each.text) == letters.letter(node.head)
            if each.kind == "name" and same_letter and each.text != node.head:
                member = replace(node, args=(each, node.args[1]))
                family = self.context.knows(family_key(member))
                if family or self.context.usage.vectors[role_key(member)]:
                    return self.expand(node.head, definition, {each.text: self.subscripted(member)})
        return None

    def _member(self, node: Syntax, indices: Sequence[Syntax], key: str) -> Term:
        positions = [self.index(index) for index in indices]
        definition = self.context.definitions.get(key)
        if definition is not None and self.owner.expands(key):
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
        self.owner.note_use(key)

        def build() -> Expr:
            built = tuple(position.build() for position in positions)
            return nodes.Member(name, built, self.shapes.of(shaped), self._domain(key, shaped))

        return replace(shaped, build=build)

    def index(self, node: Syntax) -> Term:
        for each in node.walk():
            if each.kind == "name" and each.text not in self.bound:
                self.indices[each.text] = None
        return self.shapes.need_scalar(self.owner.term(node), "an index")

    def _entry(self, whole: Term, indices: Sequence[Syntax], name: str) -> Term:
        shapes = self.shapes
        is_vector = shapes.is_one(whole.columns) or shapes.is_one(whole.rows)
        if len(indices) == 1 and not is_vector and len(indices[0].text) == 2:
            if indices[0].kind == "number":
                indices = [Syntax("number", digit) for digit in indices[0].text]
        if shapes.is_scalar(whole) or len(indices) != 2 - is_vector:
            if (whole.guesses and name) or self.owner.blamed:
                raise Misfit(f"{shapes.describe(whole)} has no such entry", whole.guesses)
            raise Unsupported(f"cannot tell what a subscript picks from {shapes.describe(whole)}")
        axes = [axis for axis in (whole.rows, whole.columns) if not shapes.is_one(axis)]
        if len(indices) == 2 and "dots" in (indices[0].kind, indices[1].kind):
            return self._line(whole, indices, name)
        positions = [
            self._position(index, axis, f"{name} {at}")
            for at, (index, axis) in enumerate(zip(indices, axes, strict=True))
        ]
        if is_vector:
            positions.insert(shapes.is_one(whole.columns), _ONE)
        row, column = positions
        term = scalar(lambda: nodes.Entry(whole.build(), row.build(), column.build()))
        return replace(term, guesses=whole.guesses)

    def _line(self, whole: Term, indices: Sequence[Syntax], name: str) -> Term:
        """`A_{i,:}` is a row and `A_{:,j}` a column."""
        at = int(indices[0].kind == "dots")
        axis = (whole.rows, whole.columns)[at]
        position = self._position(indices[at], axis, f"{name} {at}")
        unit = Term(axis, ONE, lambda: nodes.Basis(position.build(), self.shapes.resolve(axis)))
        return self.shapes.multiply([whole, unit] if at else [transposed(unit), whole])

    def _position(self, index: Syntax, axis: Size, which: str) -> Term:
        """An index along one axis, moved up by one if the text counts that axis from 0."""
        position = self.index(index)
        lower, upper = self.ranges.get(index.text, (index, index))
        if lower.kind == "number" and lower.text == "0":
            self.zero_based.add(which)
        if index.kind == "name" and index.text in self.ranges and lower.text in ("0", "1"):
            self.owner.note_extent(axis, upper, lower.text == "0")
        elif index.kind == "name" and index.text in self.bound:
            self.owner.note_axis(position, axis)

        def build() -> Expr:
            built = position.build()
            return nodes.Add((built, nodes.number(1))) if which in self.zero_based else built

        return scalar(build)


def transposed(term: Term) -> Term:
    return flipped(nodes.Transpose, term)
