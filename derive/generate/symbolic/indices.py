"""Between sums over entries and matrix notation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce

from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE, Shape, Size
from derive.expr.walk import walk
from derive.generate.errors import GenerationError
from derive.generate.symbolic.build import (
    TWO,
    UNIT,
    T,
    add,
    depends,
    literal,
    mul,
    neg,
    ones,
    squared_norm,
    total,
    unit_vector,
)
from derive.generate.symbolic.simplify import euclidean


class _NoMatrixForm(Exception):
    pass


def by_entries(scalar: Expr, indices: Iterator[n.Var]) -> Expr:
    """A squared norm of sums and products of matrices, as sums over their entries."""

    def entry(expr: Expr, row: Expr, column: Expr) -> Expr:
        match expr:
            case n.Add() | n.Neg():
                return expr.map(lambda part: entry(part, row, column))
            case n.Mul((first, *rest)):
                k = next(indices)
                product = mul(entry(first, row, k), entry(mul(*rest), k, column))
                return total(product, k, first.shape.columns)
        return n.Entry(expr, row, column)

    column = euclidean(scalar.base) if isinstance(scalar, n.Power) else None
    if column is None or scalar != squared_norm(column):
        raise GenerationError("only a squared norm can be written by entries")
    i = next(indices)
    return total(n.Power(entry(column, i, UNIT), TWO), i, column.shape.rows)


def by_matrices(expr: Expr, stacking: bool = False) -> Expr:
    """`expr` with each sum over all of an index written with matrices, where it can be.

    With `stacking`, a family of vectors becomes the rows of a matrix.
    """
    expr = expr.map(lambda child: by_matrices(child, stacking))
    if not (isinstance(expr, n.Sum) and expr.is_scalar and expr.lower == UNIT):
        return expr
    shapes = (part.shape for part in walk(expr.body) if isinstance(part, Expr))
    sizes = [size for shape in shapes for size in shape if n.size_expr(size) == expr.upper]
    try:
        return _Columns(expr.index, sizes[0], stacking).summed(expr.body) if sizes else expr
    except _NoMatrixForm:
        return expr


def without_unit_vectors(expr: Expr) -> Expr:
    """`expr` with each sum of multiples of unit vectors written as one column, where it can be."""
    expr = expr.map(without_unit_vectors)
    if not isinstance(expr, n.Sum) or expr.lower != UNIT:
        return expr
    factors = _factors(expr.body)
    weight = mul(*(factor for factor in factors if factor.is_scalar))
    for size in expr.shape:
        unit = n.Basis(expr.index, size)
        chain = [factor for factor in factors if not factor.is_scalar]
        if n.size_expr(size) == expr.upper and chain in ([unit], [unit, T(unit)]):
            if weight == UNIT and len(chain) == 2:
                return n.Identity(size)
            with suppress(_NoMatrixForm):
                column = _Columns(expr.index, size, entrywise=True).of(weight)
                return n.Diag(column) if len(chain) == 2 else column
    return expr


class _Columns:
    """Turns a scalar that depends on an index into the column of its values."""

    def __init__(
        self, index: n.Var, size: Size, stacking: bool = False, entrywise: bool = False
    ) -> None:
        self.index, self.size = index, size
        self.stacking, self.entrywise = stacking, entrywise

    def summed(self, scalar: Expr) -> Expr:
        match scalar:
            case n.Power(base, exponent) if literal(exponent) == 2:
                return squared_norm(self.of(base))
            case n.Entry(matrix, self.index, self.index) if matrix.shape.rows is self.size:
                if matrix.shape.is_square and not depends(matrix, self.index):
                    return n.Trace(matrix)
            case n.Mul(factors) if all(factor.is_scalar for factor in factors):
                varying = [factor for factor in factors if depends(factor, self.index)]
                if len(varying) > 1:
                    fixed = (factor for factor in factors if factor not in varying)
                    return mul(*fixed, T(self.of(varying[0])), self.of(mul(*varying[1:])))
        return mul(T(ones(Shape(self.size, ONE))), self.of(scalar))

    def of(self, scalar: Expr) -> Expr:
        if not depends(scalar, self.index):
            return mul(scalar, ones(Shape(self.size, ONE)))
        match scalar:
            case n.Add(terms):
                return add(*map(self.of, terms))
            case n.Neg(operand):
                return neg(self.of(operand))
            case n.Call(function, operand) if self.entrywise:
                return n.Call(function, self.of(operand))
            case n.Entry(matrix, row, column):
                down, across = map(unit_vector, (row, column), matrix.shape)
                return self._chain([T(down), matrix, across])
            case n.Mul(factors) if all(factor.is_scalar for factor in factors):
                varying = [factor for factor in factors if depends(factor, self.index)]
                fixed = (factor for factor in factors if factor not in varying)
                return mul(*fixed, reduce(n.Hadamard, map(self.of, varying)))
            case n.Mul(factors):
                return self._chain(list(factors))
        raise _NoMatrixForm

    def _chain(self, factors: list[Expr]) -> Expr:
        flat = mul(*(part for factor in factors for part in _factors(factor)))
        for parts in (_factors(flat), [T(part) for part in reversed(_factors(flat))]):
            first, *rest = parts
            if any(depends(part, self.index) for part in rest):
                continue
            if first == T(n.Basis(self.index, self.size)):
                return mul(*rest)
            if self.stacking and isinstance(T(first), n.Member) and first.shape.rows is ONE:
                return mul(n.Stack(first, self.index, self.size), *rest)
        raise _NoMatrixForm


def _factors(expr: Expr) -> list[Expr]:
    """The factors of a product, with transposes pushed onto them."""
    if isinstance(expr, n.Transpose) and isinstance(expr.operand, n.Mul):
        return [T(part) for part in reversed(_factors(expr.operand))]
    return (
        [p for part in expr.factors for p in _factors(part)] if isinstance(expr, n.Mul) else [expr]
    )
