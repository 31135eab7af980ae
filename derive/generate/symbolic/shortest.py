"""Guesses short formulas that have a given value at one point. Each must then be proved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from flint import nmod_mat

from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.expr.sizes import Shape
from derive.generate.symbolic.build import add, mul, neg, sub
from derive.generate.symbolic.tidy import length

_PRIME = 2**61 - 1
_MAX_LEAVES = 4  # in one half of a formula
_MAX_FORMULAS = 3_000
Entries = list[list[Fraction]]


class _Known(NamedTuple):
    formula: Expr
    value: Any


def guesses(leaves: Mapping[Expr, Entries], shape: Shape, value: Entries, most: int) -> list[Expr]:
    """Formulas of few leaves are listed, and then pairs of them are matched from both ends.

    None has more than `most` leaves.
    """
    pool = _Pool()
    for leaf, entries in leaves.items():
        pool.admit(1, partial(mul, leaf), leaf.shape, _residues(entries))
    target = _residues(value)
    views: list[tuple[Any, Any]] = [(lambda formula: formula, target)]
    if shape.is_square and target.det() != 0:
        views.append((n.Inverse, target.inv()))
    for size in range(1, min(_MAX_LEAVES, max(most - 1, 1)) + 1):
        pool.grow(size)
        found = [outer(each) for outer, wanted in views for each in pool.matches(shape, wanted)]
        if short := [each for each in found if length(each) <= most]:
            return short
    return []


def _residues(entries: Entries) -> Any:
    flat = [x.numerator * pow(x.denominator, -1, _PRIME) % _PRIME for row in entries for x in row]
    return nmod_mat(len(entries), len(entries[0]), flat, _PRIME)


def _key(shape: Shape, value: Any) -> tuple[Shape, int]:
    """At a generic point, the corners tell matrices apart."""
    last, across = value.nrows() - 1, value.ncols() - 1
    return shape, int(
        value[0, 0] + 3 * value[0, across] + 11 * value[last, 0] + 37 * value[last, across]
    )


class _Pool:
    def __init__(self) -> None:
        self.by_value: dict[tuple[Shape, int], _Known] = {}
        self.by_size: dict[int, list[_Known]] = {}

    def admit(self, size: int, build: Callable[[], Expr], shape: Shape, value: Any) -> None:
        key = _key(shape, value)
        if key in self.by_value or len(self.by_value) >= _MAX_FORMULAS:
            return
        known = self.by_value[key] = _Known(build(), value)
        self.by_size.setdefault(size, []).append(known)
        if shape.is_square and value.det() != 0:
            self.admit(size, lambda: n.Inverse(known.formula), shape, value.inv())

    def grow(self, size: int) -> None:
        for first in range(1, size):
            for a, b in product(*(list(self.by_size.get(k, ())) for k in (first, size - first))):
                if len(self.by_value) < _MAX_FORMULAS:
                    self._join(size, a, b)

    def _join(self, size: int, a: _Known, b: _Known) -> None:
        (x, p), (y, q) = a, b
        if x.is_scalar and not y.is_scalar:
            self.admit(size, lambda: mul(x, y), y.shape, q * p[0, 0])
        elif x.shape.columns is y.shape.rows and (x.is_scalar or not y.is_scalar):
            self.admit(size, lambda: mul(x, y), Shape(x.shape.rows, y.shape.columns), p * q)
        if x.shape == y.shape:
            self.admit(size, lambda: add(x, y), x.shape, p + q)
            self.admit(size, lambda: sub(x, y), x.shape, p - q)

    def matches(self, shape: Shape, wanted: Any) -> Iterator[Expr]:
        def find(value: Any) -> list[Expr]:
            known = self.by_value.get(_key(shape, value))
            return [known.formula] if known else []

        yield from find(wanted)
        yield from map(neg, find(-wanted))
        for formula, value in list(self.by_value.values()):
            if formula.shape == shape:
                yield from (add(formula, rest) for rest in find(wanted - value))
                yield from (sub(formula, rest) for rest in find(value - wanted))
            if formula.shape.is_square and value.det() != 0:
                if formula.shape.rows is shape.rows:
                    yield from (mul(formula, rest) for rest in find(value.inv() * wanted))
                if formula.shape.rows is shape.columns:
                    yield from (mul(rest, formula) for rest in find(wanted * value.inv()))
