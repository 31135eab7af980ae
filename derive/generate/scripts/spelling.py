"""A formula as Python source, in which a matrix is an explicit `sympy.Matrix`."""

from __future__ import annotations

from collections.abc import Sequence

from derive.expr import nodes as n
from derive.expr.conversion.spelling import LAMBERT_W
from derive.expr.nodes import Expr
from derive.expr.signatures import FUNCTIONS, Operator, signature_of
from derive.expr.sizes import Size
from derive.expr.walk import walk
from derive.generate.errors import GenerationError, quoted
from derive.generate.output.source import Binding, Code, Names, signed_sum
from derive.generate.symbolic.build import literal
from derive.generate.symbolic.simplify import euclidean

# SymPy would give their derivatives as impulses.
_JUMPS = {
    "sign": "(lambda u: sp.Piecewise((1, u > 0), (-1, u < 0), (0, True)))",
    "step": "(lambda u: sp.Piecewise((1, u > 0), (0, True)))",
}
_NORMS = {"1": "1", "2": "2", "inf": "sp.oo"}


class Speller:
    def __init__(self, names: Names) -> None:
        self._names = names
        self.random: list[str] = []  # the names that each of the script's `outcomes` gives a value

    def name(self, symbol: n.Var | n.Member | n.Apply) -> str:
        return self._names.of((type(symbol), symbol.name), symbol.name)

    def text(self, expr: Expr) -> str:
        return self.code(expr).text

    def listed(self, exprs: Sequence[Expr]) -> str:
        return ", ".join(map(self.text, exprs))

    def size(self, size: Size) -> str:
        return self.text(n.size_expr(size))

    def matrix(self, expr: Expr) -> str:
        return (
            f"sp.Matrix([{self.text(expr)}])"
            if expr.is_scalar
            else self.code(expr).at(Binding.ATOM)
        )

    def exact(self, expr: Expr, binding: Binding) -> str:
        """Python's own integers would divide into floats."""
        has_symbols = any(isinstance(part, n.Var | n.Member) for part in walk(expr))
        return self.code(expr).at(binding) if has_symbols else f"sp.S({self.text(expr)})"

    def code(self, expr: Expr) -> Code:
        code, text = self.code, self.text
        match expr:
            case n.Number(value) if value.denominator == 1:
                return Code(str(value), Binding.ATOM if value >= 0 else Binding.SUM)
            case n.Number() | n.Div() if (fraction := literal(expr)) is not None:
                return Code(f"sp.Rational({fraction.numerator}, {fraction.denominator})")
            case n.Constant(name):
                return Code("sp.pi" if name == "pi" else "sp.E")
            case n.Var():
                return Code(self.name(expr))
            case n.Member(_, indices):
                return Code(f"{self.name(expr)}[{self.listed(indices)}]")
            case n.Identity(size):
                return _shaped(expr, f"sp.eye({self.size(size)})")
            case n.Filled(shape):
                fill = "zeros" if isinstance(expr, n.Zero) else "ones"
                return _shaped(expr, f"sp.{fill}({', '.join(map(self.size, shape))})")
            case n.Basis(index, size):
                return Code(f"sp.eye({self.size(size)})[:, {text(index)} - 1]")
            case n.Delta(left, right):
                return Code(f"sp.KroneckerDelta({text(left)}, {text(right)})")
            case n.Add() | n.Neg():
                return signed_sum(expr, code)
            case n.Mul(factors):
                return self._product(factors, expr.is_scalar)
            case n.Div(above, below):
                sides = code(above).at(Binding.PRODUCT), self.exact(below, Binding.POWER)
                return Code(" / ".join(sides), Binding.PRODUCT)
            case n.Power(base, n.Number(2)) if (inside := euclidean(base)) is not None:
                return Code(f"sum(entry**2 for entry in {self.matrix(inside)})")
            case n.Power(base, exponent):
                sides = self.exact(base, Binding.ATOM), code(exponent).at(Binding.ATOM)
                return Code(" ** ".join(sides), Binding.POWER)
            case n.MatrixExp(operand):
                return _shaped(expr, f"exponential({self.matrix(operand)})")
            case n.Expectation(body, given):
                return self._mean(body, given)
            case n.Unary(operand) if (signature := signature_of(expr)) and signature.explicit:
                return _shaped(expr, signature.explicit.format(self.matrix(operand)))
            case n.Norm(operand) if euclidean(expr) is not None:
                return Code(f"sp.sqrt({text(n.Power(expr, n.number(2)))})")
            case n.Norm(operand, kind) if kind in _NORMS:
                return Code(f"{self.matrix(operand)}.norm({_NORMS[kind]})")
            case n.Apply(name, (operand,)) if name == LAMBERT_W:
                return Code(f"sp.LambertW({text(operand)})")
            case n.Call(name, operand):
                function = _JUMPS.get(name) or f"sp.{FUNCTIONS[name].sympy}"
                if operand.is_scalar:
                    return Code(f"{function}({self.exact(operand, Binding.SUM)})")
                return Code(f"{self.matrix(operand)}.applyfunc({function})")
            case n.Apply():
                return Code(f"{self.name(expr)}({self.listed(expr.arguments)})")
            case n.Slope(call, positions):
                point = self.listed(call.arguments)
                return Code(f"slope({self.name(call)}, [{point}], {list(positions)})")
            case n.Derivative(body, variable):
                return Code(f"derivative({text(body)}, {text(variable)})")
            case n.Extreme(which, operands):
                return Code(f"sp.{which.capitalize()}({self.listed(operands)})")
            case n.Hadamard(left, right):
                return _shaped(
                    expr, f"{self.matrix(left)}.multiply_elementwise({self.matrix(right)})"
                )
            case n.Kronecker(left, right):
                return _shaped(
                    expr, f"sp.kronecker_product({self.matrix(left)}, {self.matrix(right)})"
                )
            case n.Entry(matrix, row, column):
                places = [
                    str(k - 1) if (k := literal(i)) else f"{text(i)} - 1" for i in (row, column)
                ]
                return Code(f"{self.matrix(matrix)}[{', '.join(places)}]")
            case n.Block(rows) if all(cell.is_scalar for row in rows for cell in row):
                return _shaped(
                    expr, f"sp.Matrix([{', '.join(f'[{self.listed(r)}]' for r in rows)}])"
                )
            case n.Block(rows):
                across = (f"sp.Matrix.hstack({', '.join(map(self.matrix, row))})" for row in rows)
                return Code(f"sp.Matrix.vstack({', '.join(across)})")
            case n.Stack(body, index, height):
                loop = f"{self.matrix(body)} for {text(index)} in span(1, {self.size(height)})"
                return Code(f"sp.Matrix.vstack(*({loop}))")
            case n.Series(body, index, lower, upper):
                loop = f"({text(body)} for {text(index)} in span({text(lower)}, {text(upper)}))"
                if expr.is_scalar:
                    return Code(f"sp.{'Add' if isinstance(expr, n.Sum) else 'Mul'}(*{loop})")
                return Code(f"sum({loop}, {text(n.Zero(expr.shape))})")
        raise GenerationError(f"{quoted(expr)} cannot be written in stock SymPy")

    def _mean(self, body: Expr, given: Sequence[Expr]) -> Code:
        if not self.random:
            return self.code(body)
        loop, value = f"for chance, {', '.join(self.random)} in outcomes", self.text(body)
        if not given:
            return Code(f"mean((chance, {value}) {loop})")
        # Only the outcomes count in which what is given has the value that it has outside.
        known = f"[{self.listed(given)}]"
        weight = f"chance * indicator({known}, known)"
        return Code(f"mean(({weight}, {value}) for known in [{known}] {loop})")

    def _product(self, factors: Sequence[Expr], is_scalar: bool) -> Code:
        scalars = [self.code(f).at(Binding.PRODUCT) for f in factors if f.is_scalar]
        chain = [self.code(f).at(Binding.POWER) for f in factors if not f.is_scalar]
        if chain and is_scalar:
            chain = [f"({' * '.join(chain)})[0]"]
        parts = [*scalars, *chain]
        return Code(" * ".join(parts), Binding.PRODUCT if len(parts) > 1 else Binding.ATOM)


def _shaped(expr: Expr, text: str) -> Code:
    """What SymPy gives as a matrix of one entry is a scalar here."""
    gives_scalar = isinstance(expr, Operator) and expr.signature.gives_scalar
    return Code(text + "[0]" * (expr.is_scalar and not gives_scalar))
