"""Expressions. Every value is a matrix, and a scalar is a 1 × 1 one. Entries are real, unless
a complex symbol or the imaginary unit is among its parts.

Constructors check shapes and never simplify. Each docstring gives the node's meaning and says
when its value *exists*; the trial engine and the algebra implement these meanings independently.
"""

from __future__ import annotations

from enum import StrEnum
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from derive.expr.base import Expr as Expr
from derive.expr.base import Unary as Unary
from derive.expr.base import square_shape
from derive.expr.signatures import Conjugate as Conjugate
from derive.expr.signatures import Det as Det
from derive.expr.signatures import Diag as Diag
from derive.expr.signatures import Diagonal as Diagonal
from derive.expr.signatures import Inverse as Inverse
from derive.expr.signatures import MatrixExp as MatrixExp
from derive.expr.signatures import PseudoInverse as PseudoInverse
from derive.expr.signatures import Rank as Rank
from derive.expr.signatures import Trace as Trace
from derive.expr.signatures import Transpose as Transpose
from derive.expr.signatures import Vec as Vec
from derive.expr.sizes import ONE, SCALAR, Shape, ShapeError, Size


def _scalars(what: str, *exprs: Expr) -> Shape:
    for expr in exprs:
        if not expr.is_scalar:
            raise ShapeError(f"{what} must be a scalar, not {expr.shape}")
    return SCALAR


def common_shape(what: str, *exprs: Expr) -> Shape:
    for expr in exprs[1:]:
        if expr.shape != exprs[0].shape:
            raise ShapeError(f"{what} have shapes {exprs[0].shape} and {expr.shape}")
    return exprs[0].shape


# Leaves


class Domain(StrEnum):
    REAL = "real"
    SIZE = "size"  # a positive integer; a `Var` of this domain is the `Size` of the same name
    INDEX = "index"  # an integer
    COMPLEX = "complex"
    RANDOM = "random"  # real, with a value for each outcome of the problem's one probability space
    EVENT = "event"  # the same, and 0 or 1: the indicator of an event

    def __init__(self, word: str) -> None:
        self.counts = word in ("size", "index")
        self.is_random = word in ("random", "event")


class Number(Expr):
    value: Fraction


class Constant(Expr):
    name: Literal["pi", "e"]


class ImaginaryUnit(Expr):
    spelling: str = "i"


class Infinity(Expr):
    """Only a bound or the target of a limit, perhaps under `Neg`."""


class Var(Expr):
    """A symbol. Its name is LaTeX, and within one problem one name means one symbol."""

    name: str
    declared: Shape = SCALAR
    domain: Domain = Domain.REAL

    def _shape(self) -> Shape:
        return self.declared


class Member(Expr):
    """`x_i`: a member of the family `name`, which has one for every tuple of integers.

    A family is unrelated to any `Var`, even one of the same name.
    """

    name: str
    indices: tuple[Expr, ...]
    declared: Shape = SCALAR
    domain: Domain = Domain.REAL

    def _shape(self) -> Shape:
        _scalars("an index", *self.indices)
        return self.declared


class Identity(Expr):
    size: Size

    def _shape(self) -> Shape:
        return Shape(self.size, self.size)


class Filled(Expr):
    """A matrix with one value in every entry."""

    declared: Shape

    def _shape(self) -> Shape:
        return self.declared


class Zero(Filled):
    pass


class Ones(Filled):
    pass


class Basis(Expr):
    """The unit vector `e_index`; exists where 1 <= index <= size."""

    index: Expr
    size: Size

    def _shape(self) -> Shape:
        _scalars("an index", self.index)
        return Shape(self.size, ONE)


class Delta(Expr):
    """1 if the two integers are equal, else 0."""

    left: Expr
    right: Expr

    def _shape(self) -> Shape:
        return _scalars("an index", self.left, self.right)


# Arithmetic


class Add(Expr):
    terms: tuple[Expr, ...]

    def _shape(self) -> Shape:
        return common_shape("the terms of a sum", *self.terms)


class Mul(Expr):
    """A product. Scalar factors scale; the others, in order, must conform."""

    factors: tuple[Expr, ...]

    def _shape(self) -> Shape:
        shape = None
        for factor in self.factors:
            if factor.is_scalar:
                continue
            if shape and shape.columns is not factor.shape.rows:
                raise ShapeError(f"cannot multiply {shape} by {factor.shape}")
            shape = Shape(shape.rows, factor.shape.columns) if shape else factor.shape
        return shape or SCALAR


class Div(Expr):
    """Division by a scalar; exists where that is not zero."""

    numerator: Expr
    denominator: Expr

    def _shape(self) -> Shape:
        _scalars("a denominator", self.denominator)
        return self.numerator.shape


class Power(Expr):
    """An integer power (a negative one needs an inverse; x^0 is 1), or any real power of a
    positive scalar. Zero to a positive power is zero. A matrix to a fraction is the principal
    power, which exists for a symmetric semidefinite matrix (definite, if the fraction is negative).
    """

    base: Expr
    exponent: Expr

    def _shape(self) -> Shape:
        _scalars("an exponent", self.exponent)
        return square_shape(self.base, "a power")


class Neg(Unary):
    pass


class Norm(Expr):
    """`F` is the root of the sum of squares, so also the Euclidean norm of a vector or a row.

    `1`, `2` and `inf` are operator norms (largest column sum, singular value, row sum), which on
    a column are the usual vector norms. `nuclear` is the sum of the singular values.
    """

    operand: Expr
    kind: Literal["F", "1", "2", "inf", "nuclear"] = "F"


class Call(Expr):
    """A function of one number, entry by entry. Of a real number, it exists where it is real and
    finite. Of a complex one, only `exp`, `abs`, and the sines and cosines are taken."""

    function: str  # a key of `signatures.FUNCTIONS`
    operand: Expr

    def _shape(self) -> Shape:
        return self.operand.shape


class Extreme(Expr):
    """The least or greatest of some scalars."""

    which: Literal["min", "max"]
    operands: tuple[Expr, ...]

    def _shape(self) -> Shape:
        return _scalars(f"an argument of {self.which}", *self.operands)


class Hadamard(Expr):
    left: Expr
    right: Expr

    def _shape(self) -> Shape:
        return common_shape("the factors of an entrywise product", self.left, self.right)


class Kronecker(Expr):
    left: Expr
    right: Expr

    def _shape(self) -> Shape:
        left, right = self.left.shape, self.right.shape
        return Shape(left.rows * right.rows, left.columns * right.columns)


# Entries and blocks


class Entry(Expr):
    """One entry, counted from 1; exists where both indices are in range."""

    matrix: Expr
    row: Expr
    column: Expr

    def _shape(self) -> Shape:
        return _scalars("an index", self.row, self.column)


class Block(Expr):
    """A grid of blocks; a literal matrix is a grid of scalars."""

    rows: tuple[tuple[Expr, ...], ...]

    def _shape(self) -> Shape:
        widths = [block.shape.columns for block in self.rows[0]]
        for row in self.rows:
            if [block.shape.columns for block in row] != widths:
                raise ShapeError("the blocks of a column differ in width")
            if any(block.shape.rows is not row[0].shape.rows for block in row):
                raise ShapeError("the blocks of a row differ in height")
        heights = [row[0].shape.rows for row in self.rows]
        return Shape(sum(heights[1:], heights[0]), sum(widths[1:], widths[0]))


# Binders


class Binder(Expr):
    """`index` is bound in `body`, and nowhere else."""

    body: Expr
    index: Var

    def _shape(self) -> Shape:
        _scalars("a bound", *self.children[2:])
        return self.body.shape


class Stack(Binder):
    """The matrix whose row number `index` is `body`, for `index` from 1 to `height`."""

    height: Size

    def _shape(self) -> Shape:
        if self.body.shape.rows is not ONE:
            raise ShapeError(f"only rows and scalars can be stacked, not {self.body.shape}")
        return Shape(self.height, self.body.shape.columns)


class Series(Binder):
    """`body` over the integers from `lower` to `upper`; empty where `upper` is below `lower`.
    With an infinite bound, it exists where it converges."""

    lower: Expr
    upper: Expr


class Sum(Series):
    pass


class Product(Series):
    def _shape(self) -> Shape:
        return _scalars("a bound or a factor of a product", self.lower, self.upper, self.body)


class Integral(Binder):
    """Over a real `index`, from `lower` to `upper`; exists where it converges. The bounds of a
    column are those of each entry, and are infinite."""

    lower: Expr
    upper: Expr


class Limit(Binder):
    """As `index`, a real scalar or a size, tends to `target`; exists where it is finite."""

    target: Expr
    side: Literal["", "+", "-"] = ""


# Calculus, chance and the unknown


class Expectation(Expr):
    """The mean over the outcomes; exists where it is finite. With `given`, it is conditional on
    their values, and so is itself random. No law varies with a symbol that is differentiated."""

    body: Expr
    given: tuple[Expr, ...] = ()

    def _shape(self) -> Shape:
        return self.body.shape


class Derivative(Expr):
    """The derivative by a `Var`, a `Member`, or an `Entry` of either, whose entries vary freely.

    Of a scalar, it has the variable's shape. By a scalar, it has the body's shape. Of a column by
    a column, it is the Jacobian, one row per entry of the body. Other layouts are transposes of
    these. It exists where the body exists all around the point and is differentiable there.
    """

    body: Expr
    variable: Expr

    def _shape(self) -> Shape:
        return derivative_shape(self.body.shape, self.variable.shape)


def derivative_shape(body: Shape, variable: Shape) -> Shape:
    if body == SCALAR:
        return variable
    if variable == SCALAR:
        return body
    if body.columns is ONE and variable.columns is ONE:
        return Shape(body.rows, variable.rows)
    raise ShapeError(f"the derivative of {body} by {variable} is not a matrix")


class Opacity(StrEnum):
    ARBITRARY = "arbitrary"  # any smooth function of its arguments, so a sample of it may refute
    UNKNOWN = "unknown"  # one particular function of its arguments, which we do not know
    HIDDEN = "hidden"  # the same, and it may depend on any variable, so no derivative is known


class Apply(Expr):
    """An opaque term: all that is known is that equal arguments give equal values."""

    name: str
    arguments: tuple[Expr, ...]
    declared: Shape = SCALAR
    opacity: Opacity = Opacity.HIDDEN
    is_positive: bool = False  # a scalar above zero wherever it is applied, such as a density

    def _shape(self) -> Shape:
        return self.declared


class Slope(Expr):
    """The derivative of a function by its arguments at `positions`, counted from 0 and taken in
    turn, where `call` applies it: `f'(g(x))`, or the gradient at `x - h`. Its layout is that of
    `Derivative`."""

    call: Apply
    positions: tuple[int, ...] = (0,)

    def _shape(self) -> Shape:
        shape = self.call.shape
        for at in self.positions:
            shape = derivative_shape(shape, self.call.arguments[at].shape)
        return shape


@lru_cache(256)
def number(value: int | Fraction) -> Number:
    return Number(Fraction(value))


def index(name: str) -> Var:
    return Var(name, SCALAR, Domain.INDEX)


@lru_cache(256)
def size_expr(size: Size) -> Expr:
    """A size, as a scalar expression."""
    terms: list[Expr] = []
    for monomial, c in sorted(size.terms, key=lambda term: (not term[0], term[1] < 0)):
        factors: list[Expr] = [] if abs(c) == 1 and monomial else [number(abs(c))]
        factors += [Var(name, SCALAR, Domain.SIZE) for name in monomial]
        term = factors[0] if len(factors) == 1 else Mul(tuple(factors))
        terms.append(Neg(term) if c < 0 else term)
    return Add(tuple(terms)) if len(terms) > 1 else terms[0] if terms else number(0)
