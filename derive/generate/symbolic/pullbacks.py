"""Writes out the derivatives that `derive.expr.signatures` gives."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.expr.signatures import FUNCTIONS, OPERATORS, signature_of
from derive.expr.sizes import ONE
from derive.generate.errors import GenerationError, quoted
from derive.generate.symbolic import build
from derive.generate.symbolic.build import add, mul, neg, ones, sub, zero


def pulled_back(expr: n.Call | n.Unary, weight: Expr) -> tuple[Expr, str]:
    """The gradient by its operand of the inner product of `expr` with `weight`, and the rule."""
    signature = signature_of(expr)
    assert signature is not None
    if isinstance(signature.pullback, str):
        raise GenerationError(f"cannot differentiate {quoted(expr)}: {signature.pullback}")
    found: _Term = signature.pullback(*map(_Term, (expr.operand, expr, weight)))
    return found.expr, signature.rule


@dataclass(frozen=True)
class _Term:
    """An expression with the arithmetic that the table is written in."""

    expr: Expr

    @property
    def T(self) -> _Term:
        return _Term(build.T(self.expr))

    @property
    def identity(self) -> _Term:
        return _Term(build.identity(self.expr.shape))

    @property
    def pi(self) -> _Term:
        return _Term(n.Constant("pi"))

    def to(self, name: Any) -> _Term:
        return _Term(n.Call(name, self.expr) if name in FUNCTIONS else OPERATORS[name](self.expr))

    def __neg__(self) -> _Term:
        return _Term(neg(self.expr))

    def __radd__(self, number: int) -> _Term:
        return _Term(add(mul(n.number(number), ones(self.expr.shape)), self.expr))

    def __rsub__(self, number: int) -> _Term:
        return _Term(sub(mul(n.number(number), ones(self.expr.shape)), self.expr))

    def __matmul__(self, other: _Term) -> _Term:
        return _Term(mul(self.expr, other.expr))

    def __mul__(self, other: _Term | int) -> _Term:
        if isinstance(other, int):
            return _Term(mul(n.number(other), self.expr) if other else zero(self.expr.shape))
        if self.expr.is_scalar or other.expr.is_scalar:
            return self @ other
        return _Term(n.Hadamard(self.expr, other.expr))

    def __truediv__(self, other: _Term | int) -> _Term:
        if isinstance(other, int):
            return _Term(mul(n.number(Fraction(1, other)), self.expr))
        if other.expr.is_scalar:
            return _Term(n.Div(self.expr, other.expr))
        if other.expr.shape.columns is ONE:
            return other.to("Diag").to("Inverse") @ self
        return self * (-other.to("log")).to("exp")  # there is no entrywise quotient
