"""Special matrices, their entries and blocks, and functions of a whole matrix."""

from __future__ import annotations

from collections.abc import Callable

from derive.algebra import functions as fn
from derive.algebra import structure, sums
from derive.algebra.poly import (
    UNIT,
    Poly,
    content,
    exponent,
    identity,
    of_term,
    zero,
)
from derive.algebra.registry import OPERATORS
from derive.algebra.scope import Scope, reads
from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE

_UNARY: dict[type[Expr], Callable[[Poly], Poly]] = {
    n.PseudoInverse: fn.inverse,
    n.Trace: structure.trace,
    n.Diag: sums.diag,
    n.Diagonal: sums.diagonal,
    **{operator.node: operator.build for operator in OPERATORS.values()},
}


@reads(*_UNARY)
def _unary(scope: Scope, node: n.Unary) -> Poly:
    return scope.reading.symbols.spelled(_UNARY[type(node)](scope(node.operand)))


@reads(n.Transpose)
def _transpose(scope: Scope, node: n.Transpose) -> Poly:
    return scope(node.operand).T


@reads(n.Inverse)
def _inverse(scope: Scope, node: n.Inverse) -> Poly:
    return fn.inverse(scope.invertible(node.operand))


@reads(n.Identity)
def _identity(scope: Scope, node: n.Identity) -> Poly:
    return scope.reading.symbols.spelled(identity(node.size))


@reads(n.Zero)
def _zero(scope: Scope, node: n.Zero) -> Poly:
    return zero(node.shape)


@reads(n.Ones)
def _ones(scope: Scope, node: n.Ones) -> Poly:
    rows, columns = map(structure.ones, node.shape)
    return scope.reading.symbols.spelled(rows * columns.T)


@reads(n.Basis)
def _basis(scope: Scope, node: n.Basis) -> Poly:
    return structure.basis(scope.position(node.index, node.size), node.size)


@reads(n.Entry)
def _entry(scope: Scope, node: n.Entry) -> Poly:
    rows, columns = node.matrix.shape
    at = scope.position(node.row, rows), scope.position(node.column, columns)
    return structure.entry(scope(node.matrix), *at)


@reads(n.Block)
def _block(scope: Scope, node: n.Block) -> Poly:
    return structure.blocks([list(map(scope, row)) for row in node.rows])


@reads(n.Hadamard)
def _hadamard(scope: Scope, node: n.Hadamard) -> Poly:
    return scope.reading.symbols.spelled(sums.hadamard(scope(node.left), scope(node.right)))


@reads(n.Kronecker)
def _kronecker(scope: Scope, node: n.Kronecker) -> Poly:
    return structure.kronecker(scope(node.left), scope(node.right))


@reads(n.Norm)
def _norm(scope: Scope, node: n.Norm) -> Poly:
    matrix, kind = scope(node.operand), node.kind
    if kind == "F" or (kind in ("2", "nuclear") and ONE in matrix.shape):
        if len(matrix) < 2:
            return fn.magnitude(structure.trace(matrix.T * matrix), exponent(UNIT / 2))
        number, common, primitive = content(matrix)
        scale = fn.magnitude(of_term(common, (), number))
        return scale * scope.root(structure.trace(primitive.T * primitive), UNIT / 2)
    if kind == "1" and matrix.shape.columns is ONE:
        sizes = scope.reading.symbols.spelled(sums.entrywise(fn.magnitude, matrix))
        return structure.ones(matrix.shape.rows).T * sizes
    return fn.norm(matrix, kind)
