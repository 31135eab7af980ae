"""Formulas as a NumPy module.

Inside a function every matrix is 2-D and every scalar is 0-D; vectors are 1-D only as arguments
and results. No inverse is formed where a system can be solved instead.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from derive.expr import nodes as n
from derive.expr.latex import latex
from derive.expr.names import python_name
from derive.expr.nodes import Domain, Expr
from derive.expr.sizes import ONE, Size
from derive.expr.walk import free_vars, walk
from derive.generate.errors import GenerationError
from derive.generate.symbolic.build import UNIT, ZERO, T, literal, sub


class _Binding(IntEnum):
    SUM = 0
    PRODUCT = 1
    POWER = 2
    ATOM = 3


class _Code(NamedTuple):
    text: str
    binding: _Binding = _Binding.ATOM

    def at(self, binding: _Binding) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


_CALLS: dict[type[Expr], str] = {
    n.Trace: "np.trace({})",
    n.Det: "np.linalg.det({})",
    n.Rank: "np.linalg.matrix_rank({})",
    n.PseudoInverse: "np.linalg.pinv({})",
    n.Diag: "np.diagflat({})",
    n.Diagonal: "np.diag({})[:, None]",
    n.Vec: "np.reshape({}, (-1, 1), order='F')",
}
_NORMS = {"F": "", "1": ", 1", "2": ", 2", "inf": ", np.inf", "nuclear": ", 'nuc'"}
_RESERVED = ("np", "sum", "range", "float")


def as_module(functions: Mapping[str, Expr]) -> str:
    """One function for each formula. All take the same arguments."""
    symbols = _Symbols(list(functions.values()))
    parts = ['"""Written by derive. Vectors are 1-D arrays."""\n\nimport numpy as np']
    parts += [_Function(symbols, formula).source(name) for name, formula in functions.items()]
    return "\n\n\n".join(parts) + "\n"


class _Symbols:
    """The arguments, and where each size can be read off them."""

    def __init__(self, formulas: Sequence[Expr]) -> None:
        free = {var for formula in formulas for var in free_vars(formula)}
        found: dict[tuple[type, str], n.Var | n.Member] = {}
        for part in walk(*formulas):
            if isinstance(part, n.Member) or (isinstance(part, n.Var) and part in free):
                found.setdefault((type(part), part.name), part)
        self.sizes: dict[str, str] = {}
        self.names: dict[tuple[type, str], str] = {}
        for key, symbol in found.items():
            self.names[key] = self.fresh(python_name(symbol.name))
        for symbol in found.values():
            lead = len(symbol.indices) if isinstance(symbol, n.Member) else 0
            for axis, size in enumerate((size for size in symbol.shape if size is not ONE), lead):
                self._note(size.name, symbol, axis)
        for series in (part for part in walk(*formulas) if isinstance(part, n.Series)):
            for member in (part for part in walk(series.body) if isinstance(part, n.Member)):
                if series.index in member.indices and series.lower == ZERO:
                    raise GenerationError(f"NumPy code needs `{latex(member)}` counted from 1")
                if series.index in member.indices and isinstance(series.upper, n.Var):
                    self._note(series.upper.name, member, member.indices.index(series.index))
        self.arguments = [
            symbol
            for symbol in found.values()
            if not (isinstance(symbol, n.Var) and symbol.name in self.sizes)
        ]
        for name in self.sizes:
            if (n.Var, name) not in self.names:
                self.names[n.Var, name] = self.fresh(python_name(name))

    def _note(self, size: str | None, symbol: n.Var | n.Member, axis: int) -> None:
        if size is not None:
            self.sizes.setdefault(size, f"{self.name(symbol)}.shape[{axis}]")

    def name(self, symbol: n.Var | n.Member) -> str:
        return self.names[type(symbol), symbol.name]

    def fresh(self, name: str) -> str:
        while name in _RESERVED or name in self.names.values():
            name += "_"
        return name


class _Function:
    def __init__(self, symbols: _Symbols, formula: Expr) -> None:
        self.symbols, self.formula = symbols, formula
        self.uses = Counter(child for part in walk(formula) for child in part.children)
        self.lines: list[str] = []
        self.shared: dict[Expr, _Code] = {}
        self.indices: dict[n.Var, str] = {}
        self.sizes: dict[str, None] = {}

    def source(self, name: str) -> str:
        code = self.code(self.formula)
        result = code.text
        if self.formula.is_scalar:
            result = f"float({result})"
        elif ONE in self.formula.shape:
            result = f"{code.at(_Binding.ATOM)}.ravel()"
        names = list(map(self.symbols.name, self.symbols.arguments))
        start = []
        for argument, symbol in zip(names, self.symbols.arguments, strict=True):
            if symbol.domain is Domain.REAL:
                start.append(f"{argument} = np.asarray({argument}, dtype=float)")
        start += [f"{self.symbols.names[n.Var, s]} = {self.symbols.sizes[s]}" for s in self.sizes]
        for argument, symbol in zip(names, self.symbols.arguments, strict=True):
            if not symbol.is_scalar and ONE in symbol.shape:
                axes = "..., None" if symbol.shape.columns is ONE else "..., None, :"
                start.append(f"{argument} = {argument}[{axes}]")
        body = "\n".join(f"    {line}" for line in (*start, *self.lines, f"return {result}"))
        return f"def {name}({', '.join(names)}):\n{body}"

    def code(self, expr: Expr) -> _Code:
        """A subformula that occurs twice is computed once, unless a loop varies it."""
        if expr in self.shared:
            return self.shared[expr]
        code = self._code(expr)
        costly = isinstance(expr, n.Add | n.Mul | n.Det | n.Norm | n.Call | n.Series)
        if costly and self.uses[expr] > 1 and not set(free_vars(expr)) & set(self.indices):
            name = self.symbols.fresh(f"t{len(self.shared) + 1}")
            self.lines.append(f"{name} = {code.text}")
            code = self.shared[expr] = _Code(name)
        return code

    def text(self, expr: Expr) -> str:
        return self.code(expr).text

    def matrix(self, expr: Expr) -> str:
        return f"np.atleast_2d({self.text(expr)})" if expr.is_scalar else self.text(expr)

    def size(self, size: Size) -> str:
        return self._code(n.size_expr(size)).text

    def position(self, index: Expr) -> str:
        k = literal(index)
        return str(k - 1) if k is not None else self._code(sub(index, UNIT)).text

    def _code(self, expr: Expr) -> _Code:
        code, text = self.code, self.text
        match expr:
            case n.Number(value):
                plain = value >= 0 and value.denominator == 1
                return _Code(str(value), _Binding.ATOM if plain else _Binding.SUM)
            case n.Constant(name):
                return _Code(f"np.{name}")
            case n.Var():
                return _Code(self._variable(expr))
            case n.Member(_, indices):
                return _Code(f"{self.symbols.name(expr)}[{', '.join(map(self.position, indices))}]")
            case n.Identity(size):
                return _Code(f"np.eye({self.size(size)})")
            case n.Filled((rows, columns)):
                fill = "zeros" if isinstance(expr, n.Zero) else "ones"
                return _Code(f"np.{fill}(({self.size(rows)}, {self.size(columns)}))")
            case n.Basis(index, size):
                return _Code(f"np.eye(1, {self.size(size)}, {self.position(index)}).T")
            case n.Delta(left, right):
                return _Code(f"float({text(left)} == {text(right)})")
            case n.Add((first, *rest)):
                signed = [("-", t.operand) if isinstance(t, n.Neg) else ("+", t) for t in rest]
                tail = "".join(f" {sign} {code(t).at(_Binding.PRODUCT)}" for sign, t in signed)
                return _Code(text(first) + tail, _Binding.SUM)
            case n.Neg(operand):
                return _Code("-" + code(operand).at(_Binding.PRODUCT), _Binding.SUM)
            case n.Mul(factors):
                return self._product(factors)
            case n.Div(above, below):
                quotient = f"{code(above).at(_Binding.PRODUCT)} / {code(below).at(_Binding.POWER)}"
                return _Code(quotient, _Binding.PRODUCT)
            case n.Inverse(operand) if operand.is_scalar:
                return self._code(n.Div(UNIT, operand))
            case n.Power(n.Constant("e"), exponent):
                return _Code(f"np.exp({text(exponent)})")
            case n.Power(base, exponent) if base.is_scalar:
                sides = (code(side).at(_Binding.ATOM) for side in (base, exponent))
                return _Code(" ** ".join(sides), _Binding.POWER)
            case n.Power(base, exponent) if (k := literal(exponent)) is not None:
                if k.denominator == 1 and k >= 0:
                    return _Code(f"np.linalg.matrix_power({text(base)}, {k})")
                if k.denominator == 1:
                    return self._product([expr])
            case n.Inverse():
                return self._product([expr])
            case n.Transpose(operand):
                return (
                    code(operand)
                    if expr.is_scalar
                    else _Code(code(operand).at(_Binding.ATOM) + ".T")
                )
            case n.Unary(operand):
                return _Code(_CALLS[type(expr)].format(self.matrix(operand)))
            case n.Norm(operand, kind):
                return _Code(f"np.linalg.norm({self.matrix(operand)}{_NORMS[kind]})")
            case n.Call("log", n.Det(operand)):
                return _Code(f"np.linalg.slogdet({self.matrix(operand)}).logabsdet")
            case n.Call(
                "log", n.Add((n.Number(1), n.Call("exp", u) | n.Power(n.Constant("e"), u)))
            ):
                return _Code(f"np.logaddexp(0, {text(u)})")
            case n.Call(function, operand):
                return _Code(f"np.{function}({text(operand)})")
            case n.Extreme(which, operands):
                return _Code(f"np.{which}([{', '.join(map(text, operands))}])")
            case n.Hadamard(left, right):
                sides = (code(side).at(_Binding.POWER) for side in (left, right))
                return _Code(" * ".join(sides), _Binding.PRODUCT)
            case n.Kronecker(left, right):
                return _Code(f"np.kron({text(left)}, {text(right)})")
            case n.Entry(matrix, row, column):
                place = f"[{self.position(row)}, {self.position(column)}]"
                return (
                    code(matrix)
                    if matrix.is_scalar
                    else _Code(code(matrix).at(_Binding.ATOM) + place)
                )
            case n.Block(rows):
                grid = ", ".join(f"[{', '.join(map(text, row))}]" for row in rows)
                return _Code(f"np.block([{grid}])" + ("[0, 0]" if expr.is_scalar else ""))
            case n.Stack(body, index, height):
                return _Code(f"np.vstack([{self._loop(body, index, UNIT, n.size_expr(height))}])")
            case n.Series(body, index, lower, upper):
                loop = self._loop(body, index, lower, upper)
                return _Code(f"sum({loop})" if isinstance(expr, n.Sum) else f"np.prod([{loop}])")
        raise GenerationError(f"`{latex(expr)}` cannot be written as NumPy code")

    def _variable(self, var: n.Var) -> str:
        if var in self.indices:
            return self.indices[var]
        if var.name in self.symbols.sizes:
            self.sizes[var.name] = None
        elif (n.Var, var.name) not in self.symbols.names:
            raise GenerationError(f"the size `{var.name}` cannot be read off any argument")
        return self.symbols.name(var)

    def _loop(self, body: Expr, index: n.Var, lower: Expr, upper: Expr) -> str:
        span = f"range({self._code(lower).text}, {self._code(upper).text} + 1)"
        name = self.symbols.fresh(python_name(index.name))
        outer, self.indices = self.indices, {**self.indices, index: name}
        loop = f"{self.text(body)} for {name} in {span}"
        self.indices = outer
        return loop

    def _product(self, factors: Sequence[Expr]) -> _Code:
        parts = [self.code(f).at(_Binding.PRODUCT) for f in factors if f.is_scalar]
        chain = [part for f in factors if not f.is_scalar for part in _unrolled(f)]
        if chain:
            product = self._chain(chain)
            if chain[0].shape.rows is ONE and chain[-1].shape.columns is ONE:
                product = _Code(product.at(_Binding.ATOM) + "[0, 0]")
            if not parts:
                return product
            parts.append(product.at(_Binding.POWER))
        return _Code(" * ".join(parts), _Binding.PRODUCT)

    def _chain(self, chain: Sequence[Expr]) -> _Code:
        """From the right, so that a product that ends in a vector never multiplies matrices."""
        first, *rest = chain
        if (undone := _inverted(chain[-1])) is not None and rest:
            left = self._chain(chain[:-1]).at(_Binding.ATOM)
            return _Code(f"np.linalg.solve({self.text(T(undone))}, {left}.T).T")
        undone = _inverted(first)
        if undone is None and not rest:
            return self.code(first)
        right = self._chain(rest) if rest else self._code(n.Identity(first.shape.rows))
        if isinstance(undone, n.Diag) or isinstance(first, n.Diag):
            sign = "*" if undone is None else "/"
            weights = self.code((undone or first).children[0]).at(_Binding.POWER)
            return _Code(f"{right.at(_Binding.POWER)} {sign} {weights}", _Binding.PRODUCT)
        if undone is not None:
            return _Code(f"np.linalg.solve({self.text(undone)}, {right.text})")
        left = self.code(first).at(_Binding.POWER)
        return _Code(f"{left} @ {right.at(_Binding.POWER)}", _Binding.PRODUCT)


def _unrolled(factor: Expr) -> list[Expr]:
    """A negative power as a run of inverses."""
    if (
        isinstance(factor, n.Power)
        and (k := literal(factor.exponent))
        and k < 0
        and k.denominator == 1
    ):
        return [n.Inverse(factor.base)] * int(-k)
    return [factor]


def _inverted(factor: Expr) -> Expr | None:
    """The matrix that `factor` is the inverse of."""
    match factor:
        case n.Inverse(operand):
            return operand
        case n.Transpose(n.Inverse(operand)):
            return T(operand)
    return None
