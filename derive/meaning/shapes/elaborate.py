"""Turns syntax into shaped terms, under one set of guesses about what the text leaves open."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import TypeVar

from derive.expr import nodes
from derive.expr.nodes import Expr
from derive.expr.sizes import SCALAR
from derive.meaning.errors import Clash, Unsupported
from derive.meaning.scope import ellipses
from derive.meaning.scope.context import Context
from derive.meaning.scope.usage import notation_of
from derive.meaning.shapes import arrays, functions, operators
from derive.meaning.shapes.derivatives import Derivatives
from derive.meaning.shapes.extents import Extents
from derive.meaning.shapes.opaque import Opaque
from derive.meaning.shapes.series import Series
from derive.meaning.shapes.subscripts import Subscripts
from derive.meaning.shapes.survey import Survey, Variant
from derive.meaning.shapes.symbols import Symbols
from derive.meaning.shapes.terms import Shapes, Term, apply, constant
from derive.read.formula.syntax import ZERO, Syntax

MAX_NODES = 20_000
SCALARS_ONLY = "scalars only"  # the guess that every plain undeclared symbol is a scalar
T = TypeVar("T")
Choices = Mapping[str, int]


class Elaborator:
    """One pass over the formulas of a problem. Its parts each keep what one construct needs."""

    def __init__(
        self, context: Context, survey: Survey, variant: Variant, choices: Choices
    ) -> None:
        self.context = context
        self.survey = survey
        self.variant = variant
        self.choices = choices
        self.scalars_only = SCALARS_ONLY in choices
        self.options: dict[str, int] = {}  # for each guess that was made, how many ways it can go
        self.doubts: list[str] = []  # reasons why a counterexample would not be conclusive
        self.blamed: frozenset[str] = frozenset()
        self.shapes = Shapes()
        self.symbols = Symbols(self)
        self.subscripts = Subscripts(self)
        self.extents = Extents(self)
        self.series = Series(self)
        self.derivatives = Derivatives(self)
        self.opaque = Opaque(self)
        self.nodes_read = 0

    def guess(self, about: str, options: Sequence[T]) -> tuple[T, frozenset[str]]:
        """The option chosen for now, and the guesses that a term resting on it depends on."""
        if len(options) == 1:
            return options[0], frozenset()
        self.options[about] = len(options)
        return options[min(self.choices.get(about, 0), len(options) - 1)], frozenset([about])

    @contextmanager
    def blaming(self, guesses: frozenset[str]) -> Iterator[None]:
        saved, self.blamed = self.blamed, guesses
        try:
            yield
        except Clash as clash:
            clash.guesses |= guesses
            raise
        finally:
            self.blamed = saved

    def doubt(self, why: str) -> None:
        if why not in self.doubts:
            self.doubts.append(why)

    def term(self, node: Syntax) -> Term:
        self.nodes_read += 1
        if self.nodes_read > MAX_NODES:
            raise Unsupported(f"with its definitions written out, it has over {MAX_NODES:,} parts")
        if self.context.redefined and notation_of(node) in self.context.redefined:
            return self.opaque.applied(notation_of(node), node.args)
        match node.kind:
            case "number":
                return constant(nodes.Number(Fraction(node.text)))
            case "name":
                return functions.by_name(self, node) or self.symbols.name(node, node.text)
            case "sub":
                return functions.by_name(self, node) or self.subscripts.term(node)
            case "add" | "mul" if any(map(ellipses.is_dots, node.args)):
                return self.series.dotted(node)
            case "add":
                return self.shapes.add([self.fitting(each) for each in node.args])
            case "neg":
                return apply(nodes.Neg, self.fitting(node.args[0]))
            case "group" if node.args[0].kind == "list":
                return arrays.from_tuple(self, node, ("column", "row"))
            case "group" | "loose" | "noted":
                if node.kind == "loose":
                    self.doubt(node.text)
                return self.term(node.args[0])
            case "series" | "optimum" if any(
                e.text == "if" or e.kind == "opaque"
                for r in node.args[1:]
                for e in (r, *r.args[:1])
            ) or (node.kind == "optimum" and not all(e.symbol for e in node.args[1:])):
                return self.opaque.applied(node.placeholder, list(node.symbols()))
            case "integral" | "limit" | "cases" | "relation":
                return self.opaque.unreadable(
                    Syntax("opaque", node.placeholder, tuple(node.symbols()))
                )
            case "macro" | "unread":
                raise Unsupported(f"cannot read `{node.text[:40]}`")
            case "series":
                return self.series.term(node.text, node.args[0], node.args[1:])
            case "derivative":
                return self.derivatives.term(node)
            case "optimum":
                return self.opaque.optimum(node)
            case "opaque":
                return self.opaque.unreadable(node)
            case "dots":
                raise Unsupported("cannot tell what the dots stand for")
            case "list" | "range":
                raise Unsupported("a list stands where one value is needed")
        return _OPERATORS[node.kind](self, node)

    def fitting(self, node: Syntax) -> Term:
        """A term in a place where `0` takes the shape that fits."""
        if node != ZERO:
            return self.term(node)
        rows, columns = (self.shapes.fresh(may_be_one=True) for _ in range(2))
        self.shapes.zeros += [rows, columns]

        def build() -> Expr:
            shape = self.shapes.of(zero)
            return nodes.number(0) if shape == SCALAR else nodes.Zero(shape)

        zero = Term(rows, columns, build)
        return zero


_OPERATORS = {
    "mul": functions.product,
    "matrix": arrays.matrix,
    "binary": operators.binary,
    "frac": operators.fraction,
    "power": operators.power,
    "postfix": operators.postfix,
    "norm": operators.norm,
    "bars": operators.bars,
    "inner": operators.inner,
    "function": operators.function,
}
