"""Sizes as they are written, and the lengths that sums imply for what they run along."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from derive.expr import nodes
from derive.expr.sizes import ONE, Size
from derive.meaning.errors import Unsupported
from derive.meaning.scope.context import family_key
from derive.meaning.scope.sets import is_arithmetic
from derive.meaning.shapes.terms import Term, scalar
from derive.read.formula.syntax import Syntax

if TYPE_CHECKING:
    from derive.meaning.shapes.elaborate import Elaborator

MAX_SIZE_DEFINITIONS = 8


class Extents:
    def __init__(self, owner: Elaborator) -> None:
        self.owner = owner
        self.shapes = owner.shapes
        self.symbols = owner.symbols
        self.usually_square: list[Term] = []
        self._summed_along: list[tuple[Size, Size]] = []  # an axis, and the length of the sum
        self._unbounded: list[tuple[str, Term, Size]] = []  # each `\\sum_i`: letter, index, length

    def size(self, node: Syntax, depth: int = 0) -> Size:
        node = node.bare
        if (symbol := node.symbol) is not None:
            definition = self.owner.context.definitions.get(symbol)
            form = definition.forms[0] if definition and depth < MAX_SIZE_DEFINITIONS else None
            if form and is_arithmetic(form):
                return self.size(form, depth + 1)
            if definition or any(each.text in self.symbols.bound for each in node.walk()):
                raise Unsupported(f"the size `{symbol}` is not a fixed number")
            if self.owner.context.is_array(symbol):
                symbol = f"{{{symbol}}}"  # as in `d \in R^d`: another thing, that prints the same
            self.symbols.sizes.add(symbol)
            return Size.of(symbol)
        if node.kind == "number" and node.text.isdigit():
            if int(node.text) == 0 and not depth:
                raise Unsupported("a size is 0")
            return Size.of(int(node.text))
        if node.kind == "power" and node.args[1].text in ("2", "3"):
            node = Syntax("mul", "", (node.args[0],) * int(node.args[1].text))
        if node.kind not in ("add", "neg", "mul") and node.text != r"\cdot":
            raise Unsupported("cannot read a size")
        first, *rest = (self.size(each, depth) for each in node.args)
        total = first * (-1 if node.kind == "neg" else 1)
        for each in rest:
            total = total + each if node.kind == "add" else total * each
        return total

    def mark_sizes(self, node: Syntax) -> None:
        """The undeclared symbols in a bound or in a matrix's exponent are positive integers."""
        for each in node.symbols():
            symbol = each.symbol or ""
            if symbol not in self.symbols.bound and not self.owner.context.knows(symbol):
                self.symbols.sizes.update((symbol, family_key(each)))

    def implicit_bound(self, letter: str, index: Term) -> Term:
        """For `\\sum_i`: the length of an axis that `i` indexes, else one size for each letter."""
        length = self.shapes.fresh()
        self._unbounded.append((letter, index, length))
        return scalar(lambda: nodes.size_expr(self.shapes.resolve(length)))

    def note_axis(self, index: Term, axis: Size) -> None:
        for _, own, length in self._unbounded:
            if own is index and not self.shapes.unify(length, axis):
                self.owner.doubt("a sum without bounds runs along axes of different lengths")

    def note_extent(self, axis: Size, upper: Syntax, from_zero: bool) -> None:
        with suppress(Unsupported):
            self._summed_along.append((axis, self.size(upper) + int(from_zero)))

    def settle(self) -> list[str]:
        """Fix every size that is still open, and give the letters made up for them."""
        shapes, survey = self.shapes, self.owner.survey
        for axis, length in self._summed_along:
            if shapes.is_unknown(axis) and shapes.unify(axis, length):
                others = (n for a, n in self._summed_along if shapes.resolve(a) is length)
                if any(other is not length for other in others):
                    self.owner.doubt("sums of different lengths run over a vector of unstated size")
        for term in self.usually_square:
            shapes.unify(term.rows, term.columns)
        for size in filter(shapes.is_loose, shapes.zeros):
            shapes.unify(size, ONE)
        self._settle_unbounded()
        return shapes.name_the_rest(survey.keys | survey.subscripts | self.symbols.sizes)

    def _settle_unbounded(self) -> None:
        shapes = self.shapes
        by_letter: dict[str, Size] = {}
        for letter, _, length in self._unbounded:
            shapes.unify(by_letter.setdefault(letter, length), length)
        for letter, length in by_letter.items():
            if (explicit := self.owner.context.usage.upper_bounds.get(letter)) is not None:
                with suppress(Unsupported):
                    shapes.unify(length, self.size(explicit))
        may_count = self.symbols.undeclared & set("nNmM") or len(by_letter) > 1
        if may_count and any(map(shapes.is_unknown, by_letter.values())):
            self.owner.doubt("the sums do not say what they run over")
