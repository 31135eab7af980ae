"""Between our inert trees and the expressions that SymPy's users build and expect."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, get_args

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.symbol import Str
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.latex import greek_letters_set

from derive.expr import extensions as ext
from derive.expr import nodes as n
from derive.expr import statements as s
from derive.expr.nodes import Domain, Expr
from derive.expr.sizes import SCALAR, Shape, Size
from derive.expr.statements import Relation, Sign, Statement


class ConversionError(ValueError):
    """A SymPy expression holds something that has no meaning here."""


_FUNCTIONS = {
    name: getattr(sp, "Abs" if name == "abs" else name) for name in get_args(n.Elementary)
}
_MATRIX_OPERATORS: dict[Any, Any] = {
    n.Transpose: sp.Transpose,
    n.Inverse: sp.Inverse,
    n.PseudoInverse: ext.PseudoInverse,
    n.Trace: sp.Trace,
    n.Det: sp.Determinant,
    n.Rank: ext.Rank,
    n.Diag: ext.Diag,
    n.Diagonal: ext.Diagonal,
    n.Vec: ext.Vec,
}
_RELATIONS = {
    Sign.EQ: sp.Eq,
    Sign.NE: sp.Ne,
    Sign.LT: sp.Lt,
    Sign.LE: sp.Le,
    Sign.GT: sp.Gt,
    Sign.GE: sp.Ge,
}
_PATTERNS: dict[Any, str] = {
    "diagonal": "diagonal",
    "upper": "upper_triangular",
    "lower": "lower_triangular",
}
_SIGNS = {
    "positive": Sign.GT,
    "negative": Sign.LT,
    "zero": Sign.EQ,
    "nonnegative": Sign.GE,
    "nonpositive": Sign.LE,
    "nonzero": Sign.NE,
}
_NODE_OF = {stock: ours for ours, stock in _MATRIX_OPERATORS.items()}
_NODE_OF |= {sp.Adjoint: n.Transpose, sp.DiagMatrix: n.Diag, sp.DiagonalOf: n.Diagonal}
_FUNCTION_OF = {stock: name for name, stock in _FUNCTIONS.items()}
_SIGN_OF = {stock: sign for sign, stock in _RELATIONS.items()}

_GREEK = greek_letters_set - {"omicron"} | {"varepsilon", "varphi", "vartheta", "ell"}
_GREEK |= {"Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"}
_SYMPY_NAME = re.compile(r"([a-zA-Z]+)(?:_?([0-9]+)|_([a-zA-Z0-9_]+))?")
_BOUND = "_bound_"  # marks the variable of a derivative, so that substitution passes it by


def to_sympy(node: Expr | Statement, like: Iterable[Any] = ()) -> Any:
    """Stock SymPy, unevaluated wherever evaluation would do more than reorder.

    The symbols of the SymPy expressions in `like` are reused, with their assumptions.
    """
    return _Writer(like).write(node)


def from_sympy(expr: Any, beside: Iterable[Any] = ()) -> Expr | Statement:
    """The tree of a SymPy expression, relation or predicate.

    Expressions that share symbols should each name the others in `beside`, since a symbol is a
    size or an index everywhere if it is one anywhere.
    """
    reader = _Reader([expr, *beside])
    if isinstance(expr, sp.Expr | sp.MatrixBase):
        return reader.read(expr)
    return reader.statement(expr)


def assumptions_of(*exprs: Any) -> tuple[Statement, ...]:
    """What the symbols say of themselves, as in `Symbol("t", positive=True)`."""
    reader = _Reader(exprs)
    facts = []
    for symbol in sp.ordered(set().union(*(each.free_symbols for each in _sympy_only(exprs)))):
        known = [sign for name, sign in _SIGNS.items() if getattr(symbol, f"is_{name}", None)]
        if known and isinstance(symbol, sp.Symbol) and reader.domain(symbol) is not Domain.SIZE:
            facts.append(Relation(known[0], reader.read(symbol), n.number(0)))
    return tuple(facts)


def latex_name(name: str) -> str:
    r"""The LaTeX for a SymPy name: `mu0` and `mu_0` give `\mu_0`."""
    parts = _SYMPY_NAME.fullmatch(name.removeprefix(_BOUND).replace("lamda", "lambda"))
    if parts is None:
        return name.removeprefix(_BOUND)
    stem, label = parts[1], (parts[2] or parts[3] or "").replace("_", ",")
    stem = "\\" + stem if stem in _GREEK else stem if len(stem) == 1 else rf"\mathrm{{{stem}}}"
    if label in _GREEK:
        return f"{stem}_\\{label}"
    return stem + (f"_{{{label}}}" if len(label) > 1 else f"_{label}" if label else "")


def _sympy_name(name: str) -> str:
    plain = re.sub(r"\\mathrm|[\\{}]", "", name)
    return plain if latex_name(plain) == name else name


def _sympy_only(values: Iterable[Any]) -> list[Any]:
    values = (each.as_immutable() if isinstance(each, sp.MatrixBase) else each for each in values)
    return [each for each in values if isinstance(each, sp.Basic)]


def _kept(build: Any, *args: Any) -> Any:
    """`build(*args)`, in SymPy's canonical form unless that would cancel or combine something."""
    inert = build(*args, evaluate=False)
    evaluated = build(*args)
    same = evaluated.func == inert.func and len(evaluated.args) == len(inert.args)
    return evaluated if same and set(evaluated.args) == set(inert.args) else inert


def _times(*factors: Any) -> Any:
    flat = [
        part
        for factor in factors
        for part in (factor.args if isinstance(factor, sp.Mul) else (factor,))
    ]
    coefficient = sp.Mul(*(part for part in flat if part.is_Rational))
    rest = [part for part in flat if not part.is_Rational]
    if not rest:
        return coefficient
    rest.sort(key=lambda part: bool(part.is_Matrix))
    parts = rest if coefficient == 1 else [coefficient, *rest]
    if len(parts) == 1:
        return parts[0]
    return sp.MatMul(*parts) if parts[-1].is_Matrix else _kept(sp.Mul, *parts)


class _Writer:
    def __init__(self, like: Iterable[Any]) -> None:
        atoms = [each.atoms(sp.Symbol, sp.MatrixSymbol) for each in _sympy_only(like)]
        self.known = {latex_name(atom.name): atom for group in atoms for atom in sp.ordered(group)}
        self.done: dict[Expr | Statement, Any] = {}

    def write(self, node: Expr | Statement) -> Any:
        if node not in self.done:
            value = self.expr(node) if isinstance(node, Expr) else self.statement(node)
            is_scalar = isinstance(node, Expr) and node.is_scalar
            self.done[node] = ext.Scalar(value) if is_scalar and value.is_Matrix else value
        return self.done[node]

    def matrix(self, expr: Expr) -> Any:
        return ext.as_matrix(self.write(expr))

    def sizes(self, *sizes: Size) -> list[Any]:
        return [self.write(n.size_expr(size)).doit() for size in sizes]

    def symbol(self, var: n.Var) -> Any:
        if var.name in self.known:
            return self.known[var.name]
        name = _sympy_name(var.name)
        if not var.is_scalar:
            return sp.MatrixSymbol(name, *self.sizes(*var.shape))
        if var.domain is Domain.SIZE:
            return sp.Symbol(name, integer=True, positive=True)
        return sp.Symbol(name, integer=True) if var.domain is Domain.INDEX else sp.Symbol(name)

    def expr(self, expr: Expr) -> Any:
        write = self.write
        match expr:
            case n.Number(value):
                return sp.Rational(value.numerator, value.denominator)
            case n.Constant(name):
                return sp.pi if name == "pi" else sp.E
            case n.Var():
                return self.symbol(expr)
            case n.Member(name, indices) if expr.is_scalar:
                facts = {} if expr.domain is Domain.REAL else {"integer": True}
                facts |= {"positive": True} if expr.domain is Domain.SIZE else {}
                return sp.IndexedBase(_sympy_name(name), **facts)[tuple(map(write, indices))]
            case n.Apply(name, arguments) if expr.is_scalar:
                return sp.Function(_sympy_name(name))(*map(write, arguments))
            case n.Member(name, arguments) | n.Apply(name, arguments):
                kind = ext.MatrixMember if isinstance(expr, n.Member) else ext.MatrixFunction
                inside = sp.Tuple(*map(write, arguments))
                return kind(Str(_sympy_name(name)), inside, *self.sizes(*expr.shape))
            case n.Identity(size):
                return sp.Identity(*self.sizes(size))
            case n.Filled(shape):
                filled = sp.ZeroMatrix if isinstance(expr, n.Zero) else sp.OneMatrix
                return filled(*self.sizes(*shape))
            case n.Basis(position, size):
                row = sp.Symbol("_row", integer=True)
                return ext.Stack(sp.KroneckerDelta(row, write(position)), row, *self.sizes(size))
            case n.Delta(left, right):
                return sp.KroneckerDelta(write(left), write(right))
            case n.Add(terms):
                parts = list(map(write, terms))
                if expr.is_scalar:
                    return _kept(sp.Add, *parts)
                unsized = any(part.has(sp.Identity, sp.OneMatrix) for part in parts)
                return (ext.FittedAdd if unsized else sp.MatAdd)(*parts)
            case n.Mul(factors):
                scalars = [write(factor) for factor in factors if factor.is_scalar]
                matrices = [write(factor) for factor in factors if not factor.is_scalar]
                if expr.is_scalar and matrices:
                    matrices = [ext.Scalar(_times(*matrices))]
                return _times(*scalars, *matrices)
            case n.Neg(operand):
                return _times(sp.S.NegativeOne, write(operand))
            case n.Div(numerator, denominator):
                return _times(write(numerator), self.reciprocal(denominator))
            case n.Inverse(operand) if operand.is_scalar:
                return self.reciprocal(operand)
            case n.Power(base, exponent) if not base.is_scalar:
                return sp.MatPow(write(base), write(exponent))
            case n.Power(n.Constant("e"), exponent):
                return _kept(sp.exp, write(exponent))
            case n.Power(base, exponent):
                return _kept(sp.Pow, write(base), write(exponent))
            case n.Transpose(operand) if operand.is_scalar:
                return write(operand)
            case n.Unary(operand):
                return _MATRIX_OPERATORS[type(expr)](self.matrix(operand))
            case n.Norm(operand, order):
                return ext.Norm(self.matrix(operand), order)
            case n.Call(function, operand):
                apply = _kept if operand.is_scalar else ext.entrywise
                return apply(_FUNCTIONS[function], write(operand))
            case n.Extreme(which, operands):
                return (sp.Min if which == "min" else sp.Max)(*map(write, operands), evaluate=False)
            case n.Hadamard(left, right):
                return sp.HadamardProduct(self.matrix(left), self.matrix(right))
            case n.Kronecker(left, right):
                return sp.KroneckerProduct(self.matrix(left), self.matrix(right))
            case n.Entry(matrix, row, column):
                return MatrixElement(self.matrix(matrix), *(write(k) - 1 for k in (row, column)))
            case n.Block(rows) if all(block.is_scalar for row in rows for block in row):
                return sp.ImmutableMatrix([list(map(write, row)) for row in rows])
            case n.Block(rows):
                return sp.BlockMatrix([list(map(self.matrix, row)) for row in rows])
            case n.Stack(body, index, height):
                return ext.Stack(write(body), write(index), *self.sizes(height))
            case n.Series(body, index, lower, upper):
                limits = write(index), write(lower), write(upper)
                if not body.is_scalar:
                    return ext.MatrixSum(write(body), *limits)
                return (sp.Sum if isinstance(expr, n.Sum) else sp.Product)(write(body), limits)
            case n.Derivative(body, n.Entry(matrix, row, column)) if body.is_scalar:
                return write(n.Entry(n.Derivative(body, matrix), row, column))
            case n.Derivative():
                return self.derivative(expr)
        raise TypeError(f"not an expression: {expr!r}")

    def reciprocal(self, scalar: Expr) -> Any:
        value = self.write(scalar)
        return 1 / value if value.is_Rational and value else _kept(sp.Pow, value, sp.S.NegativeOne)

    def derivative(self, derivative: n.Derivative) -> Any:
        bound = point = self.write(derivative.variable)
        if isinstance(point, sp.MatrixSymbol):
            bound = sp.MatrixSymbol(_BOUND + point.name, *point.shape)
        elif isinstance(point, sp.Symbol):
            bound = sp.Symbol(_BOUND + point.name)
        kind = ext.ScalarDerivative if derivative.is_scalar else ext.MatrixDerivative
        return kind(self.write(derivative.body).subs(point, bound), bound, point)

    def statement(self, statement: Statement) -> Any:
        match statement:
            case Relation(sign, left, right) if sign in _RELATIONS:
                return _RELATIONS[sign](self.write(left), self.write(right), evaluate=False)
            case Relation():
                order = statement.oriented
                gap = n.Add((order.left, n.Neg(order.right)))
                matrix = self.matrix(order.left if order.right == s.zero_like(gap) else gap)
                strict = order.sign is Sign.SUCC
                return (sp.Q.positive_definite if strict else ext.PositiveSemidefinite)(matrix)
            case s.Pattern(matrix, kind):
                return getattr(sp.Q, _PATTERNS[kind])(self.matrix(matrix))
        return ext.ForAll(*map(self.write, statement.children))


def _product(factors: Sequence[Expr]) -> Expr:
    return n.Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else n.number(1)


class _Reader:
    def __init__(self, exprs: Iterable[Any]) -> None:
        self.size_symbols: set[Any] = set()
        self.index_symbols: set[Any] = set()
        self.symbols: dict[str, Any] = {}
        self.dummies: dict[Any, str] = {}
        for expr in _sympy_only(exprs):
            for part in sp.preorder_traversal(expr):
                self.note_roles(part)

    def note_roles(self, part: Any) -> None:
        if isinstance(part, sp.MatrixExpr):
            self.size_symbols.update(*(sp.S(size).free_symbols for size in part.shape))
        if isinstance(part, MatrixElement | sp.Indexed):
            self.index_symbols.update(*(index.free_symbols for index in part.args[1:]))
        elif isinstance(part, sp.Sum | sp.Product):
            self.index_symbols.update(part.variables)
            for limit in part.limits:
                self.size_symbols.update(limit[-1].free_symbols - self.index_symbols)

    def domain(self, symbol: Any) -> Domain:
        if symbol in self.size_symbols:
            return Domain.SIZE
        if symbol in self.index_symbols:
            return Domain.INDEX
        if symbol.is_integer:
            return Domain.SIZE if symbol.is_positive else Domain.INDEX
        return Domain.REAL

    def name(self, symbol: Any) -> str:
        name = latex_name(symbol.name)
        if isinstance(symbol, sp.Dummy):
            return self.dummies.setdefault(symbol, rf"\iota_{{{len(self.dummies) + 1}}}")
        if not symbol.name.startswith(_BOUND) and self.symbols.setdefault(name, symbol) != symbol:
            raise ConversionError(f"two different SymPy symbols are both called {symbol.name}")
        return name

    def size(self, value: Any) -> Size:
        if value.is_Integer:
            return Size.of(int(value))
        if value.is_Symbol:
            return Size.of(self.name(value))
        if value.is_Add or value.is_Mul:
            return reduce(
                Size.__add__ if value.is_Add else Size.__mul__, map(self.size, value.args)
            )
        if value.is_Pow and value.exp.is_Integer and 0 < value.exp < 10:
            return reduce(Size.__mul__, [self.size(value.base)] * int(value.exp))
        raise ConversionError(f"a size must be a polynomial in symbols, not {value}")

    def shape(self, matrix: Any) -> Shape:
        return Shape(*(self.size(sp.S(size)) for size in matrix.shape))

    def each(self, values: Iterable[Any]) -> tuple[Expr, ...]:
        return tuple(map(self.read, values))

    def index(self, symbol: Any) -> n.Var:
        self.index_symbols.add(symbol)
        return n.index(self.name(symbol))

    def read(self, expr: Any) -> Expr:
        read = self.read
        match expr:
            case sp.Rational() | sp.Float():
                # A float means the decimal that it prints as, as it would in LaTeX.
                value = Fraction(expr.p, expr.q) if expr.is_Rational else Fraction(str(expr))
                return n.Neg(n.number(-value)) if value < 0 else n.number(value)
            case sp.NumberSymbol() if expr in (sp.pi, sp.E):
                return n.Constant("pi" if expr == sp.pi else "e")
            case sp.Symbol() if expr.is_commutative and expr.is_real is not False:
                return n.Var(self.name(expr), SCALAR, self.domain(expr))
            case sp.Idx():
                return self.index(expr.label)
            case sp.MatrixSymbol():
                return n.Var(self.name(expr), self.shape(expr))
            case sp.Indexed():
                name = latex_name(expr.base.name)
                return n.Member(name, self.each(expr.indices), SCALAR, self.domain(expr))
            case ext.MatrixMember() | ext.MatrixFunction():
                kind = n.Member if isinstance(expr, ext.MatrixMember) else n.Apply
                return kind(
                    latex_name(expr.args[0].name), self.each(expr.args[1]), self.shape(expr)
                )
            case AppliedUndef():
                return n.Apply(
                    latex_name(expr.name), self.each(expr.args), SCALAR, n.Opacity.UNKNOWN
                )
            case sp.Identity():
                return n.Identity(self.shape(expr).rows)
            case sp.ZeroMatrix() | sp.OneMatrix():
                return (n.Zero if expr.is_ZeroMatrix else n.Ones)(self.shape(expr))
            case sp.MatrixBase() if len(expr):
                return n.Block(tuple(map(self.each, expr.tolist())))
            case sp.BlockMatrix():
                return n.Block(tuple(map(self.each, expr.blocks.tolist())))
            case sp.KroneckerDelta():
                return n.Delta(*self.each(expr.args[:2]))
            case sp.Add():
                terms = list(self.each(expr.args))
                # SymPy sorts `A*x - b` as `-b + A*x`, which nobody wrote.
                first = next((k for k, t in enumerate(terms) if not isinstance(t, n.Neg)), 0)
                return n.Add((terms.pop(first), *terms))
            case sp.Mul():
                return self.product(expr.args)
            case ext.Scalar() | sp.conjugate():
                return read(expr.args[0])
            case _ if type(expr) in _NODE_OF:
                operator: type[n.Unary] = _NODE_OF[type(expr)]
                return operator(read(expr.args[0]))
            case sp.Pow() if expr.exp.is_Rational and expr.exp < 0:
                return self.product([expr])
            case sp.Pow() if expr.exp == sp.S.Half:
                return n.Call("sqrt", read(expr.base))
            case sp.Pow() | sp.MatPow():
                return n.Power(read(expr.base), read(expr.exp))
            case ext.Norm():
                return n.Norm(read(expr.args[0]), expr.args[1].name)
            case _ if type(expr) in _FUNCTION_OF and len(expr.args) == 1:
                return n.Call(_FUNCTION_OF[type(expr)], read(expr.args[0]))
            case ext.Entrywise():
                return self.entrywise(expr.args[1], read(expr.args[0]))
            case ElementwiseApplyFunction():
                return self.entrywise(expr.function, read(expr.expr))
            case sp.Min() | sp.Max():
                return n.Extreme("min" if isinstance(expr, sp.Min) else "max", self.each(expr.args))
            case sp.HadamardProduct():
                return reduce(n.Hadamard, self.each(expr.args))
            case sp.KroneckerProduct():
                return reduce(n.Kronecker, self.each(expr.args))
            case MatrixElement():
                return n.Entry(read(expr.parent), read(expr.i + 1), read(expr.j + 1))
            case sp.Sum() | sp.Product():
                return self.series(expr)
            case ext.MatrixSum():
                index = self.index(expr.args[1])
                return n.Sum(read(expr.args[0]), index, *self.each(expr.args[2:]))
            case ext.Stack():
                index = self.index(expr.args[1])
                return n.Stack(read(expr.args[0]), index, self.size(expr.args[2]))
            case ext.ScalarDerivative() | ext.MatrixDerivative() if read(expr.args[1]) == read(
                expr.args[2]
            ):
                return n.Derivative(read(expr.args[0]), read(expr.args[1]))
            case sp.Derivative():
                variables = [by for by, times in expr.variable_count for _ in range(times)]
                return reduce(n.Derivative, self.each(variables), read(expr.expr))
        raise ConversionError(f"SymPy's {type(expr).__name__} is not supported: {expr}")

    def product(self, factors: Iterable[Any]) -> Expr:
        above: list[Expr] = []
        below: list[Expr] = []
        negative = False
        for factor in factors:
            if factor.is_Number and factor.is_negative:
                negative, factor = not negative, -factor
            if isinstance(factor, sp.Pow) and factor.exp.is_Rational and factor.exp < 0:
                positive = sp.Pow(factor.base, -factor.exp, evaluate=False)
                below.append(self.read(factor.base if factor.exp == -1 else positive))
            elif factor != 1:
                above.append(self.read(factor))
        product = n.Div(_product(above), _product(below)) if below else _product(above)
        return n.Neg(product) if negative else product

    def entrywise(self, function: Any, operand: Expr) -> Expr:
        (entry,) = function.variables
        for name, stock in _FUNCTIONS.items():
            if function.expr == stock(entry):
                return n.Call(name, operand)
        raise ConversionError(f"{function.expr} cannot be applied entry by entry")

    def series(self, series: Any) -> Expr:
        *inner, (symbol, lower, upper) = series.limits
        body = series.func(series.function, *inner) if inner else series.function
        if lower == 0 and body.has(MatrixElement):  # SymPy counts entries from 0
            body, lower, upper = body.subs(symbol, symbol - 1), sp.S.One, upper + 1
        kind = n.Sum if isinstance(series, sp.Sum) else n.Product
        index = self.index(getattr(symbol, "label", symbol))
        return kind(self.read(body), index, self.read(lower), self.read(upper))

    def statement(self, claim: Any) -> Statement:
        if claim is sp.true or claim is True:
            return s.equal(n.number(0), n.number(0))
        if claim is sp.false or claim is False:
            raise ConversionError(
                "SymPy has already evaluated this relation to False; build it with evaluate=False"
            )
        if type(claim) in _SIGN_OF:
            left, right = self.each(claim.args)
            left = s.zero_like(right) if left == n.number(0) else left
            right = s.zero_like(left) if right == n.number(0) else right
            return Relation(_SIGN_OF[type(claim)], left, right)
        if isinstance(claim, ext.PositiveSemidefinite):
            return s.semidefinite(self.read(claim.args[0]))
        if isinstance(claim, ext.ForAll):
            index = self.index(claim.args[1])
            return s.ForAll(self.statement(claim.args[0]), index, *self.each(claim.args[2:]))
        if isinstance(claim, sp.AppliedPredicate) and len(claim.arguments) == 1:
            return _predicate(str(claim.function.name), self.read(claim.arguments[0]))
        raise ConversionError(f"not a SymPy expression, relation or predicate: {claim!r}")


def _predicate(name: str, subject: Expr) -> Statement:
    if name in _SIGNS:
        return Relation(_SIGNS[name], subject, s.zero_like(subject))
    for kind, spelled in _PATTERNS.items():
        if name == spelled:
            return s.Pattern(subject, kind)
    match name:
        case "symmetric" | "hermitian":
            return s.symmetric(subject)
        case "positive_definite":
            return s.definite(subject)
        case "orthogonal" | "unitary":
            return s.orthonormal_columns(subject)
        case "normal":
            transposed = n.Transpose(subject)
            return s.equal(n.Mul((transposed, subject)), n.Mul((subject, transposed)))
        case "singular":
            return s.equal(n.Det(subject), n.number(0))
        case "invertible" | "fullrank" if subject.shape.is_square:
            return s.full_column_rank(subject)
        case "fullrank":
            smaller = n.Extreme("min", tuple(map(n.size_expr, subject.shape)))
            return s.equal(n.Rank(subject), smaller)
    raise ConversionError(f"Q.{name} is not supported for a matrix of shape {subject.shape}")
