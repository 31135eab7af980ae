"""Tells what a subscript makes: an entry, a member of a family, a size, or only another name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from derive.expr import nodes
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE, Size
from derive.meaning.errors import Misfit, Unsupported
from derive.meaning.scope import letters
from derive.meaning.scope.context import Declaration, family_key
from derive.meaning.scope.usage import role_key
from derive.meaning.shapes.terms import Term, constant, scalar, transposed
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.shapes.elaborate import Elaborator


class Subscripts:
    def __init__(self, owner: Elaborator) -> None:
        self.owner = owner
        self.context = owner.context
        self.shapes = owner.shapes
        self.symbols = owner.symbols
        self.zero_based: set[str] = set()  # the axes that the text counts from 0
        self.related: list[tuple[str, str]] = []  # each part that was read apart from its whole

    def term(self, node: Syntax) -> Term:
        base, indices, symbol = node.args[0], node.args[1:], node.symbol
        if not self.context.knows(base.text) and (sized := self._sized_builtin(node)):
            return sized
        if symbol is None or base.kind == "sub":
            return self._entry(self.owner.term(base), indices, base.symbol or "")
        if symbol in self.symbols.bound:
            return self.symbols.bound[symbol]
        varies = bool(self._varying(node))
        if any(index.kind == "dots" for index in indices):
            whole = self.context.whole_of(node)
            if whole is None:
                raise Unsupported(f"cannot tell of which matrix `{symbol}` is a row or a column")
            return self._entry(self.symbols.name(Syntax("name", whole), whole), indices, whole)
        if not indices and any(name in node.text for name in self.symbols.bound):
            raise Unsupported(f"cannot read the subscript of `{symbol}`")
        if (
            not indices
            or symbol in self.context.definitions
            or (self.context.knows(symbol) and not varies)
        ):
            return self.symbols.name(node, symbol)
        if base.text == r"\delta" and len(indices) == 2 and not self.context.knows(base.text):
            left, right = map(self.index, indices)
            return scalar(lambda: nodes.Delta(left.build(), right.build()))
        if self.context.knows(family_key(node)):
            return self.symbols.member(node, indices, family_key(node))
        outer = replace(node, args=node.args[:2], text=indices[0].text)
        if len(indices) == 2 and self._has_vector_members(outer, node):
            return self._entry(self.term(outer), indices[1:], f"{base.text}_")
        if base.text in self.symbols.bound and self._are_indices(indices):
            return self._entry(self.symbols.bound[base.text], indices, base.text)
        return self._entry_or_member(node, symbol)

    def _varying(self, node: Syntax) -> list[Syntax]:
        """The bound letters in a subscript. The `w` of `S_w` is a label, even inside `J(w)`."""
        bound, is_declared = self.symbols.bound, self.context.knows(node.symbol or "")
        return [
            each
            for index in node.args[1:]
            for each in index.walk()
            if each.text in bound and self.shapes.is_scalar(bound[each.text])
            if not is_declared or self.context.usage.is_index(each.text)
        ]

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
        if (
            base.kind not in ("name", "number")
            or not letters.is_builtin(base.text)
            or self.context.knows(node.symbol or "")
        ):
            return None
        if len(sizes) == 1 and sizes[0].text == r"\times":
            sizes = sizes[0].args
        if not sizes or any(size.text in self.symbols.bound for size in sizes):
            return None
        if base.kind == "name" and letters.letter(base.text) == "I" and len(sizes) == 2:
            sizes = sizes[:1] if sizes[0] == sizes[1] else (Syntax("mul", "", sizes),)
        return self.symbols.builtin(base.text, [self.owner.extents.size(size) for size in sizes])

    def _are_indices(self, indices: Sequence[Syntax]) -> bool:
        return all(
            (
                each.text in self.symbols.bound
                and self.shapes.is_scalar(self.symbols.bound[each.text])
            )
            or each.text in self.symbols.sizes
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
        used_whole = whole is not None and (
            self.context.knows(whole) or whole in self.owner.survey.names
        )
        lettered = any(each.kind == "name" for index in indices for each in index.walk())
        plausible = self._are_indices(indices) or (
            declared is not None and all(i.kind == "name" and len(i.text) == 1 for i in indices)
        )
        guesses: frozenset[str] = frozenset()
        if whole is not None and used_whole and plausible:
            options: tuple[str, ...] = ("entry", "part")
            if self._looks_like_a_part(node, declared, lettered):
                options = ("part", "entry")
            if declared and self._are_indices(indices) and self._is_surely_an_entry(node, declared):
                options = options[:1]
            reading, guesses = self.owner.guess(f"subscript {role_key(node)}", options)
            if reading == "entry":
                with self.owner.blaming(guesses):
                    term = self._entry(
                        self.symbols.name(Syntax("name", whole), whole), indices, whole
                    )
                return replace(term, guesses=term.guesses | guesses)
            self.related.append((symbol, whole))
        if (instance := self._instance_of_definition(node)) is not None:
            return instance
        if self._are_indices(indices) and role_key(node) in self.owner.survey.summed:
            term = self.symbols.member(node, indices, family_key(node))
        elif varying := self._varying(node):
            term = self.symbols.member(
                replace(node, args=(Syntax("name", f"{{{symbol}}}"), *varying)), varying, symbol
            )
        else:
            term = self.symbols.variable(node, symbol)
        return replace(term, guesses=term.guesses | guesses)

    def _looks_like_a_part(self, node: Syntax, whole: Declaration | None, lettered: bool) -> bool:
        """A member, an iterate or a block, which is no scalar."""
        if self._may_be_a_block(node):
            return True
        if letters.is_bold(node.head) or self.context.usage.vectors[role_key(node)]:
            return len(node.args) == 2 or whole is None
        if len(node.args) == 2 and letters.is_capital(node.head):
            return whole is None or (whole.kind != "vector" and len(node.text) != 2)
        return not lettered and (whole is None or node.text == "0")

    def _may_be_a_block(self, node: Syntax) -> bool:
        context = self.context
        summed = any(each.text in self.symbols.bound for each in node.args[1:])
        hinted = role_key(node) in context.usage.inverted or node.head in context.unread
        return (
            hinted and letters.is_capital(node.head) and not summed and not context.is_family(node)
        )

    def _is_surely_an_entry(self, node: Syntax, whole: Declaration) -> bool:
        fits = len(node.args) - 1 == (1 if whole.kind in ("vector", "row") else 2)
        doubtful = self.context.usage.vectors[role_key(node)] or self._may_be_a_block(node)
        return fits and not doubtful and not node.text.isdigit()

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
                    return self.symbols.expand(
                        node.head, definition, {each.text: self.term(member)}
                    )
        return None

    def index(self, node: Syntax) -> Term:
        reused = {}
        for each in node.walk():
            if each.kind == "name" and each.text not in self.symbols.bound:
                self.symbols.indices[each.text] = None
                if not self._counts(each):
                    reused[each.text] = constant(nodes.index(f"{{{each.text}}}"))
        with self.symbols.binding(reused):
            return self.shapes.need_scalar(self.owner.term(node), "an index")

    def _counts(self, name: Syntax) -> bool:
        """Whether a letter's definition, if it has one, could be that of an index."""
        definition = self.context.definitions.get(name.text)
        return definition is None or not self.context.undefined(*definition.forms)

    def _entry(self, whole: Term, indices: Sequence[Syntax], name: str) -> Term:
        shapes = self.shapes
        is_vector = shapes.is_one(whole.columns) or shapes.is_one(whole.rows)
        if len(indices) == 1 and not is_vector and re.fullmatch(r"\d\d", indices[0].text):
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
            positions.insert(shapes.is_one(whole.columns), constant(nodes.number(1)))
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
        lower, upper = self.symbols.ranges.get(index.text, (index, index))
        if lower.kind == "number" and lower.text == "0":
            self.zero_based.add(which)
        if index.kind == "name" and index.text in self.symbols.ranges and lower.text in ("0", "1"):
            self.owner.extents.note_extent(axis, upper, lower.text == "0")
        elif index.kind == "name" and index.text in self.symbols.bound:
            self.owner.extents.note_axis(position, axis)

        def build() -> Expr:
            built = position.build()
            return nodes.Add((built, nodes.number(1))) if which in self.zero_based else built

        return scalar(build)
