"""The operators of one operand: how each is spelled, shaped, printed, computed elsewhere and
differentiated.

This is one of an operator's three homes. Its algebra is in `derive.algebra` and its value in
`derive.trial`; neither reads a signature, so each checks it. SymPy is not imported, since `check`
runs without it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

from derive.expr.base import Unary, square_shape
from derive.expr.sizes import ONE, Shape, ShapeError

# For y = op(x) and a constant w of y's shape: the gradient by x of the inner product of w and y.
# `*` and `/` act entry by entry or scale, and a divisor is positive. `x.to("cos")` is cos(x).
Pullback = Callable[[Any, Any, Any], Any]
# The result's rows and columns, from the operand's and the size 1, in any type of sizes.
ShapeRule = Callable[[Any, Any, Any], tuple[Any, Any]]


def _same(rows: Any, columns: Any, one: Any) -> tuple[Any, Any]:
    return rows, columns


def _flipped(rows: Any, columns: Any, one: Any) -> tuple[Any, Any]:
    return columns, rows


def _scalar(rows: Any, columns: Any, one: Any) -> tuple[Any, Any]:
    return one, one


class Signature(NamedTuple):
    spellings: str  # as words in a formula; the first is the reader's name for the operator
    latex: str  # a name, or a superscript after its `^`; empty if the printer lays it out
    # The name of a class in SymPy. If it has none: the value at a `Matrix`, given the module.
    sympy: str | Callable[[Any, Any], Any]
    numpy: str  # code for it, of the operand `{}`
    pullback: Pullback | str  # or why there is none
    rule: str = ""  # what a book calls that
    explicit: str = ""  # code for it in stock SymPy, of a `Matrix` of symbols, if that is quick
    plain: str = ""  # in a terminal, if that is not its first spelling
    shape: ShapeRule = _same
    square: str = ""  # what to call it, if its operand must be square
    of_number: Callable[[float], float] | None = float  # in floating point, where that is plain
    counts: bool = False  # its value is 0, 1, 2, ...
    breaks: bool = False  # it has a jump, a kink or a pole inside its domain
    is_smooth: bool = True  # it is analytic wherever it exists, and exists on an open set

    @property
    def name(self) -> str:
        return self.spellings.partition(" ")[0]

    @property
    def gives_scalar(self) -> bool:
        return self.shape is _scalar


def _function(spellings: str, pullback: Pullback | str, **own: Any) -> Signature:
    name = spellings.split()[0]
    usual = Signature(spellings, f"\\{name}", name, f"np.{name}({{}})", pullback)
    of_number = getattr(math, own.get("sympy", name), None)
    return usual._replace(**{"rule": "entrywise chain rule", "of_number": of_number, **own})


def _word(name: str) -> str:
    return rf"\operatorname{{{name}}}"


_PIECEWISE = {"breaks": True, "is_smooth": False}

# By the `function` of a `Call`.
FUNCTIONS = {
    "exp": _function("exp", lambda x, y, w: w * y),
    "log": _function("log ln Ln", lambda x, y, w: w / x, of_number=lambda x: math.log(abs(x))),
    "sqrt": _function(
        "sqrt",
        lambda x, y, w: w / y / 2,
        latex="",
        of_number=lambda x: math.sqrt(abs(x)),
        is_smooth=False,
    ),
    "abs": _function(
        "abs", lambda x, y, w: w * x.to("sign"), latex=_word("abs"), sympy="Abs", **_PIECEWISE
    ),
    "sign": _function(
        "sign sgn",
        lambda x, y, w: w * 0,
        latex=_word("sign"),
        of_number=lambda x: math.copysign(1, x),
        **_PIECEWISE,
    ),
    "step": _function(
        "step",
        lambda x, y, w: w * 0,
        latex="",
        numpy="np.heaviside({}, 0)",
        of_number=lambda x: float(x > 0),
        **_PIECEWISE,
    ),
    "sin": _function("sin sen", lambda x, y, w: w * x.to("cos")),
    "cos": _function("cos", lambda x, y, w: w * -x.to("sin")),
    "tan": _function("tan tg", lambda x, y, w: w * (1 + y * y), breaks=True),
    "sinh": _function("sinh", lambda x, y, w: w * x.to("cosh")),
    "cosh": _function("cosh", lambda x, y, w: w * x.to("sinh")),
    "tanh": _function("tanh", lambda x, y, w: w * (1 - y * y)),
    "arcsin": _function(
        "arcsin", lambda x, y, w: w / (1 - x * x).to("sqrt"), sympy="asin", is_smooth=False
    ),
    "arccos": _function(
        "arccos", lambda x, y, w: -(w / (1 - x * x).to("sqrt")), sympy="acos", is_smooth=False
    ),
    "arctan": _function("arctan", lambda x, y, w: w / (1 + x * x), sympy="atan"),
    "erf": _function(
        "erf",
        lambda x, y, w: w * (-(x * x)).to("exp") * 2 / x.pi.to("sqrt"),
        latex=_word("erf"),
        numpy="np.vectorize(math.erf)({})",
    ),
    "gamma": _function(
        "gamma",
        lambda x, y, w: w * y * x.to("digamma"),
        latex=r"\Gamma",
        plain="Γ",
        numpy="np.vectorize(math.gamma)({})",
        breaks=True,
    ),
    "digamma": _function(
        "digamma",
        "its derivative, the trigamma function, has no notation here",
        latex=r"\psi",
        plain="ψ",
        numpy="digamma({})",
        breaks=True,
    ),
}


OPERATORS: dict[str, type[Operator]] = {}  # by the name of the class


class Operator(Unary):
    """A function of a whole matrix. A minus sign is arithmetic, and is not one."""

    signature: ClassVar[Signature]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        OPERATORS[cls.__name__] = cls

    def _shape(self) -> Shape:
        if self.signature.square:
            square_shape(self.operand, self.signature.square)
        return Shape(*self.signature.shape(*self.operand.shape, ONE))


class Transpose(Operator):
    signature = Signature(
        "",
        r"^\top",
        "Transpose",
        "np.transpose({})",
        lambda x, y, w: w.T,
        explicit="{}.T",
        plain="T",
        shape=_flipped,
    )


class Conjugate(Operator):
    """Entry by entry."""

    signature = Signature(
        "",
        "",
        "conjugate",
        "np.conj({})",
        "a conjugate has no complex derivative",
        explicit="{}.conjugate()",
    )


class Inverse(Operator):
    """Exists where the operand is invertible."""

    signature = Signature(
        "",
        "^-1",
        "Inverse",
        "np.linalg.inv({})",
        lambda x, y, w: -(y.T @ w @ y.T),
        rule="derivative of an inverse",
        explicit="inverse({})",
        plain="-1",
        square="an inverse",
        of_number=None,
    )


class PseudoInverse(Operator):
    """The Moore-Penrose inverse, which always exists."""

    signature = Signature(
        "",
        "^+",
        lambda sp, matrix: matrix.pinv(),
        "np.linalg.pinv({})",
        "a pseudoinverse jumps where the rank changes; write it with an inverse",
        explicit="{}.pinv()",
        plain="+",
        shape=_flipped,
        of_number=None,
        is_smooth=False,
    )


class MatrixExp(Operator):
    # SymPy's own `exp` of a matrix symbol has no shape.
    signature = Signature(
        "",
        "",
        lambda sp, matrix: matrix.exp(),
        "expm({})",
        "a matrix exponential must be of a varying scalar times a fixed matrix, or under a trace",
        plain="expm",
        square="a matrix exponential",
        of_number=math.exp,
    )


class Trace(Operator):
    signature = Signature(
        "trace tr Tr Trace",
        _word("tr"),
        "Trace",
        "np.trace({})",
        lambda x, y, w: w @ x.identity,
        rule="trace of a product",
        explicit="{}.trace()",
        plain="tr",
        shape=_scalar,
        square="a trace",
    )


class Det(Operator):
    signature = Signature(
        "det Det",
        r"\det",
        "Determinant",
        "np.linalg.det({})",
        lambda x, y, w: w @ y @ x.to("Inverse").T,
        rule="Jacobi's formula",
        explicit='{}.det(method="berkowitz")',
        shape=_scalar,
        square="a determinant",
    )


class TopEigenvalue(Operator):
    """The largest eigenvalue of the symmetric part of a real matrix."""

    signature = Signature(
        "top-eigenvalue",  # no word: `\lambda_{\max}` is read as this only of a symmetric matrix
        r"\lambda_{\max}",
        lambda sp, matrix: sp.Max(*((matrix + matrix.T) / 2).eigenvals()),
        "(lambda a: np.linalg.eigvalsh(a + a.T)[-1] / 2)({})",
        "the largest eigenvalue has a kink where two meet",
        shape=_scalar,
        plain="λmax",
        square="an eigenvalue",
        is_smooth=False,
    )


class Rank(Operator):
    signature = Signature(
        "rank Rank rk",
        _word("rank"),
        lambda sp, matrix: sp.Integer(matrix.rank()),
        "np.linalg.matrix_rank({})",
        "a rank is constant wherever it is differentiable",
        explicit="sp.Integer({}.rank())",
        shape=_scalar,
        of_number=lambda x: float(x != 0),
        counts=True,
        is_smooth=False,
    )


class Diag(Operator):
    """The diagonal matrix with this column on its diagonal."""

    signature = Signature(
        "diag Diag",
        _word("diag"),
        lambda sp, column: sp.ImmutableMatrix(sp.diag(*column)),
        "np.diagflat({})",
        lambda x, y, w: w.to("Diagonal"),
        explicit="sp.diag(*{})",
        shape=lambda rows, columns, one: (rows, rows),
    )

    def _shape(self) -> Shape:
        if self.operand.shape.columns is not ONE:
            raise ShapeError(f"diag needs a column, not {self.operand.shape}")
        return super()._shape()


class Diagonal(Operator):
    """The diagonal of a square matrix, as a column."""

    signature = Signature(
        "diag Diag",
        _word("diag"),
        lambda sp, matrix: matrix.diagonal().T,
        "np.diag({})[:, None]",
        lambda x, y, w: w.to("Diag"),
        explicit="{}.diagonal().T",
        shape=lambda rows, columns, one: (rows, one),
        square="diag",
    )


class Vec(Operator):
    """The columns, stacked."""

    signature = Signature(
        "vec Vec",
        _word("vec"),
        lambda sp, matrix: matrix.vec(),
        "np.reshape({}, (-1, 1), order='F')",
        "a stacked matrix must stand in an inner product with another, or in a norm",
        explicit="{}.vec()",
        shape=lambda rows, columns, one: (rows * columns, one),
    )


# By the reader's name: those that are written as a word.
NAMED_OPERATORS = {kind.signature.name: kind for kind in OPERATORS.values() if kind.signature.name}
NAMED = {name: kind.signature for name, kind in NAMED_OPERATORS.items()} | FUNCTIONS

# The `ord` of NumPy's `norm` for each kind of `Norm`.
NORM_ORDERS = {"F": "None", "1": "1", "2": "2", "inf": "np.inf", "nuclear": "'nuc'"}


def signature_of(node: Any) -> Signature | None:
    """Of a `Call` or an `Operator`."""
    if isinstance(node, Operator):
        return node.signature
    return FUNCTIONS[node.function] if type(node).__name__ == "Call" else None


def is_smooth(node: Any) -> bool:
    """False of an operator or a function that is pieced together, or has an edge."""
    signature = signature_of(node)
    return signature is None or signature.is_smooth
