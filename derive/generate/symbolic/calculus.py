"""Gradients by the chain rule, from the outside in, and the rules that they used."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from derive.expr import nodes as n
from derive.expr.latex import latex
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE, Shape, Size
from derive.expr.walk import free_vars, substitute
from derive.generate.errors import GenerationError
from derive.generate.symbolic.build import (
    HALF,
    TWO,
    UNIT,
    T,
    add,
    depends,
    fresh_name,
    inner,
    literal,
    mul,
    neg,
    ones,
    sub,
    total,
    unit_vector,
    zero,
)
from derive.generate.symbolic.simplify import MAX_POWER, euclidean

_NO_FORMULA: dict[type[Expr], str] = {
    n.Rank: "a rank is constant wherever it is differentiable",
    n.PseudoInverse: "a pseudoinverse jumps where the rank changes; write it with an inverse",
    n.Apply: "the function is not defined; define it in a given",
    n.Power: f"a matrix must be raised to a whole number up to {MAX_POWER}",
    n.Norm: "of the norms, only Euclidean, Frobenius and a vector's 1-norm are supported",
}


def gradient_of(scalar: Expr, variable: Expr) -> Expr:
    return Differentiator(variable).gradient(scalar)


def chain_rule(scalar: Expr, variable: Expr) -> list[tuple[Expr, Expr]] | None:
    """If `scalar` is a function of other scalars: each of them, after the slope in it."""
    match scalar:
        case n.Call("log", n.Det()):
            return None
        case n.Power(base, exponent) if euclidean(base) is not None and literal(exponent) == 2:
            return None
        case n.Call(_, operand):
            slopes = [(_through(scalar, UNIT), operand)]
        case n.Inverse(operand):
            slopes = [(neg(n.Div(UNIT, n.Power(operand, TWO))), operand)]
        case n.Div(above, below):
            slopes = [(n.Div(UNIT, below), above), (neg(n.Div(above, n.Power(below, TWO))), below)]
        case n.Power(n.Constant("e"), exponent):
            slopes = [(scalar, exponent)]
        case n.Power(base, exponent):
            lower = mul(exponent, n.Power(base, sub(exponent, UNIT)))
            if (k := literal(exponent)) is not None:
                lower = mul(exponent, n.Power(base, n.number(k - 1)))
            slopes = [(lower, base), (mul(scalar, n.Call("log", base)), exponent)]
        case n.Extreme(which, (first, second)):
            side = n.Call("sign", sub(first, second) if which == "max" else sub(second, first))
            slopes = [(mul(HALF, add(UNIT, side)), first), (mul(HALF, sub(UNIT, side)), second)]
        case _:
            return None
    return [(slope, inside) for slope, inside in slopes if depends(inside, variable)]


class Differentiator:
    def __init__(self, variable: Expr) -> None:
        self.variable = variable
        self.rules: dict[str, None] = {}  # the names of those used, in order

    def gradient(self, scalar: Expr) -> Expr:
        return self._pull(scalar, UNIT)

    def _pull(self, expr: Expr, weight: Expr) -> Expr:
        """The gradient of the inner product of `expr` with a constant `weight` of its shape."""
        variable, pull = self.variable, self._pull
        if expr == variable:
            return weight
        if not depends(expr, variable):
            return zero(variable.shape)
        if expr.is_scalar and (slopes := chain_rule(expr, variable)) is not None:
            self._note("chain rule")
            return add(*(pull(inside, mul(weight, slope)) for slope, inside in slopes))
        match expr:
            case n.Var() | n.Member() if isinstance(variable, n.Entry):
                picked = Differentiator(variable.matrix)._pull(expr, weight)
                return n.Entry(picked, variable.row, variable.column)
            case n.Member(_, indices) if isinstance(variable, n.Member):
                return mul(*_deltas(indices, variable.indices), weight)
            case n.Entry(matrix, row, column):
                if isinstance(variable, n.Entry) and matrix == variable.matrix:
                    return mul(*_deltas((row, column), (variable.row, variable.column)), weight)
                down, across = map(unit_vector, (row, column), matrix.shape)
                return pull(matrix, mul(weight, down, T(across)))
            case n.Add(terms):
                return add(*(pull(term, weight) for term in terms))
            case n.Neg(operand):
                return pull(operand, neg(weight))
            case n.Transpose(operand):
                return pull(operand, T(weight))
            case n.Mul(factors):
                return self._product(factors, weight)
            case n.Div(above, below):
                return self._product((n.Inverse(below), above), weight)
            case n.Power(base) if expr.is_scalar and (inside := euclidean(base)) is not None:
                self._note("squared norm")
                return pull(inside, mul(TWO, weight, inside))
            case n.Power(base, exponent) if (k := literal(exponent)) is not None:
                if k.denominator == 1 and abs(k) <= MAX_POWER:
                    return self._product([base if k > 0 else n.Inverse(base)] * abs(int(k)), weight)
            case n.Inverse(operand):
                self._note("derivative of an inverse")
                return pull(operand, neg(mul(T(expr), weight, T(expr))))
            case n.Trace(operand):
                self._note("trace of a product")
                unit = UNIT if operand.is_scalar else n.Identity(operand.shape.rows)
                return pull(operand, mul(weight, unit))
            case n.Call("log", n.Det(operand)):
                self._note("Jacobi's formula")
                return pull(operand, mul(weight, T(n.Inverse(operand))))
            case n.Det(operand):
                self._note("Jacobi's formula")
                return pull(operand, mul(weight, expr, T(n.Inverse(operand))))
            case n.Norm(operand) if euclidean(expr) is not None:
                self._note("gradient of a norm")
                return pull(operand, mul(weight, n.Div(operand, expr)))
            case n.Norm(operand, "1") if operand.shape.columns is ONE:
                self._note("sum of absolute values")
                return pull(operand, mul(weight, n.Call("sign", operand)))
            case n.Call(_, operand):
                self._note("entrywise chain rule")
                return pull(operand, _through(expr, weight))
            case n.Hadamard(left, right):
                return add(
                    pull(left, n.Hadamard(weight, right)), pull(right, n.Hadamard(weight, left))
                )
            case n.Diag(operand):
                return pull(operand, n.Diagonal(weight))
            case n.Diagonal(operand):
                return pull(operand, n.Diag(weight))
            case n.Block(rows):
                return self._blocks(rows, weight)
            case n.Stack(body, index, height):
                return pull(total(mul(n.Basis(index, height), body), index, height), weight)
            case n.Series():
                return self._series(expr, weight)
            case n.Derivative(body, by) if body.is_scalar:
                return pull(gradient_of(body, by), weight)
        reason = _NO_FORMULA.get(type(expr), "there is no rule for it")
        raise GenerationError(f"cannot differentiate `{latex(expr)}`: {reason}")

    def _note(self, rule: str) -> None:
        self.rules[rule] = None

    def _product(self, factors: Sequence[Expr], weight: Expr) -> Expr:
        parts = [zero(self.variable.shape)]
        varying = [k for k, factor in enumerate(factors) if depends(factor, self.variable)]
        if len(varying) > 1:
            self._note("product rule")
        for k in varying:
            before, after = factors[:k], factors[k + 1 :]
            if factors[k].is_scalar:
                share = inner(weight, mul(*before, *after))
            else:
                scalars = [factor for factor in factors if factor.is_scalar]
                left, right = (
                    mul(*(T(factor) for factor in reversed(side) if not factor.is_scalar))
                    for side in (before, after)
                )
                share = mul(*scalars, left, weight, right)
            parts.append(self._pull(factors[k], share))
        return add(*parts)

    def _series(self, series: n.Series, weight: Expr) -> Expr:
        body, index = series.body, series.index
        if index in (*free_vars(weight), *free_vars(self.variable)):
            index = n.index(fresh_name("jklpq", series, weight, self.variable))
            body = substitute(body, {series.index: index})
        if isinstance(series, n.Product):
            self._note("product rule")
            weight = mul(weight, n.Div(series, body))
        return n.Sum(self._pull(body, weight), index, series.lower, series.upper)

    def _blocks(self, rows: Sequence[Sequence[Expr]], weight: Expr) -> Expr:
        heights = [row[0].shape.rows for row in rows]
        widths = [block.shape.columns for block in rows[0]]
        return add(
            *(
                self._pull(
                    rows[r][c], mul(T(_embedding(heights, r)), weight, _embedding(widths, c))
                )
                for r, c in product(range(len(heights)), range(len(widths)))
            )
        )


def _deltas(left: Sequence[Expr], right: Sequence[Expr]) -> list[Expr]:
    return [
        n.number(0) if isinstance(i, n.Number) and isinstance(j, n.Number) else n.Delta(i, j)
        for i, j in zip(left, right, strict=True)
        if i != j
    ]


def _embedding(sizes: Sequence[Size], place: int) -> Expr:
    """The column of blocks with an identity at `place`, and zeros elsewhere."""
    if len(sizes) == 1:
        return UNIT
    own = UNIT if sizes[place] is ONE else n.Identity(sizes[place])
    return n.Block(
        tuple(
            (own if k == place else zero(Shape(size, sizes[place])),)
            for k, size in enumerate(sizes)
        )
    )


def _through(call: n.Call, weight: Expr) -> Expr:
    """`weight` times the function's slope, entry by entry."""
    u, unit = call.operand, ones(call.shape)
    match call.function:
        case "log":
            return _divided(weight, u)
        case "sqrt":
            return mul(HALF, _divided(weight, call))
        case "sign":
            slope = zero(call.shape)
        case "exp":
            slope = call
        case "cos":
            slope = neg(n.Call("sin", u))
        case "tan":
            slope = add(unit, _times(call, call))
        case "tanh":
            slope = sub(unit, _times(call, call))
        case "abs":
            slope = n.Call("sign", u)
        case "sin":
            slope = n.Call("cos", u)
        case "sinh":
            slope = n.Call("cosh", u)
        case "cosh":
            slope = n.Call("sinh", u)
    return _times(weight, slope)


def _times(left: Expr, right: Expr) -> Expr:
    return mul(left, right) if left.is_scalar else n.Hadamard(left, right)


def _divided(above: Expr, below: Expr) -> Expr:
    """The entrywise quotient, where `below` is positive."""
    if below.is_scalar:
        return n.Div(above, below)
    if below.shape.columns is ONE:
        return mul(n.Inverse(n.Diag(below)), above)
    return n.Hadamard(above, n.Call("exp", neg(n.Call("log", below))))
