"""The SymPy classes that SymPy lacks. Each evaluates in `doit` once its matrices are explicit."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.expr.signatures import OPERATORS, Signature


def explicit(value: Any) -> Any:
    """The entries of an evaluated value, as a matrix; `None` while a matrix symbol remains."""
    if isinstance(value, sp.MatrixBase):
        return value
    if value.has(sp.MatrixSymbol, MatrixMember, MatrixFunction):
        return None
    if not isinstance(value, sp.MatrixExpr):
        return sp.ImmutableMatrix([[value]])
    return value.as_explicit() if all(size.is_Integer for size in value.shape) else None


class _Extension(sp.Basic):  # type: ignore[misc]
    """By default, a function of the matrix that is its first argument."""

    is_superscript = False

    def __new__(cls, *args: Any) -> Any:
        return sp.Basic.__new__(cls, *(sp.sympify(arg, strict=True) for arg in args))

    def doit(self, **hints: Any) -> Any:
        operand = self.args[0].doit(**hints)
        entries = explicit(operand)
        return self.func(operand, *self.args[1:]) if entries is None else self._of(entries)

    def _of(self, matrix: Any) -> Any:
        return self

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        from derive.expr.latex import latex
        from derive.expr.stock import from_sympy

        text = latex(from_sympy(self))
        if exp is None and not (self.is_superscript or isinstance(self, MatrixSum)):
            return text
        return rf"\left({text}\right)" + (f"^{{{exp}}}" if exp else "")


class _Scalar(_Extension, sp.Expr):  # type: ignore[misc]
    is_commutative = True


class _Matrix(_Extension, sp.MatrixExpr):  # type: ignore[misc]
    def _entry(self, row: Any, column: Any, **hints: Any) -> Any:
        return MatrixElement(self, row, column)


class _Binder(_Extension):
    """The second argument is bound in the first."""

    @property
    def free_symbols(self) -> set[Any]:
        body, bound, *others = self.args
        return set().union(body.free_symbols - {bound}, *(each.free_symbols for each in others))

    def _eval_subs(self, old: Any, new: Any) -> Any:
        body, bound, *others = self.args
        if old == bound:
            return self.func(body, bound, *(each.subs(old, new) for each in others))
        return None

    def _instances(self, lower: Any, upper: Any, hints: dict[str, Any]) -> list[Any] | None:
        if not (upper - lower).is_Integer:
            return None
        body, index = self.args[:2]
        return [body.subs(index, lower + k).doit(**hints) for k in range(upper - lower + 1)]


class Scalar(_Scalar):
    """`Scalar(x.T * y)`: the entry of a 1 × 1 matrix."""

    def _of(self, matrix: Any) -> Any:
        return matrix[0, 0]


class Norm(_Scalar):
    """`Norm(A, kind)`, with the kinds of `derive.expr.nodes.Norm`."""

    def __new__(cls, operand: Any, kind: Any = "F") -> Any:
        return super().__new__(cls, operand, Str(str(kind)))

    def _of(self, matrix: Any) -> Any:
        kind = self.args[1].name
        if kind == "F" or (kind in ("2", "nuclear") and 1 in matrix.shape):
            return sp.sqrt(sum(_squared_size(entry) for entry in matrix))
        if kind == "nuclear":
            return sp.Add(*matrix.singular_values())
        if kind == "2":
            return matrix.norm(2)
        lines = matrix.T if kind == "1" else matrix
        return sp.Max(*(sum(map(abs, line)) for line in lines.tolist()))


def _squared_size(entry: Any) -> Any:
    return (
        abs(entry) ** 2 if entry.has(sp.I) or any(map(is_complex, entry.free_symbols)) else entry**2
    )


def is_complex(symbol: Any) -> bool:
    """A symbol is taken to be real unless it was declared with `complex=True`."""
    return bool(symbol.is_complex and not symbol.is_real)


def _lacking(name: str, signature: Signature) -> type:
    """The class for an operator that SymPy has no class for."""
    value, rule = signature.sympy, signature.shape
    assert callable(value)
    members: dict[str, Any] = {"__module__": __name__, "_of": lambda self, m: value(sp, m)}
    members["is_superscript"] = signature.latex.startswith("^")
    if signature.counts:
        members |= {"is_integer": True, "is_nonnegative": True}
    if signature.gives_scalar:
        return type(name, (_Scalar,), members)
    members["shape"] = property(lambda self: rule(self.args[0].rows, self.args[0].cols, sp.S.One))
    return type(name, (_Matrix,), members)


# `Rank`, `Vec`, `Diag`, `PseudoInverse` and the like.
globals().update(
    (name, _lacking(name, kind.signature))
    for name, kind in OPERATORS.items()
    if callable(kind.signature.sympy)
)


class Entrywise(_Matrix):
    """`Entrywise(A, Lambda(t, exp(t)))`. SymPy's own does not evaluate its operand first."""

    @property
    def shape(self) -> Any:
        return self.args[0].shape

    def _of(self, matrix: Any) -> Any:
        return matrix.applyfunc(self.args[1])


class FittedAdd(sp.MatAdd):  # type: ignore[misc]
    """A sum in which `I` takes the size of an explicit term and is added to it.

    SymPy leaves `Matrix(...) + I` as it is, so that nothing around it evaluates either.
    """

    def doit(self, **hints: Any) -> Any:
        terms = [term.doit(**hints) for term in self.args]
        shape = next((term.shape for term in terms if isinstance(term, sp.MatrixBase)), None)
        if shape is not None:
            fitted = [explicit(_resized(term, shape)) for term in terms]
            if all(term is not None for term in fitted):
                return sum(fitted[1:], fitted[0])
        return sp.MatAdd(*terms).doit(**hints)


class FittedMul(sp.MatMul):  # type: ignore[misc]
    """A product with an `I` or a matrix of ones, whose size `lambdify` must find elsewhere."""

    def doit(self, **hints: Any) -> Any:
        return sp.MatMul(*self.args).doit(**hints)


def _resized(matrix: Any, shape: tuple[int, int]) -> Any:
    sizes = zip(map(sp.S, matrix.shape), shape, strict=True)
    return matrix.subs({size: value for size, value in sizes if not size.is_Integer})


class MatrixMember(_Matrix):
    """`MatrixMember(name, indices, rows, columns)`: one of a family of matrices."""

    @property
    def shape(self) -> Any:
        return self.args[2:]

    def doit(self, **hints: Any) -> Any:
        return self

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0]}[{', '.join(map(printer.doprint, self.args[1]))}]"


class MatrixFunction(_Matrix):
    """`MatrixFunction(name, arguments, rows, columns)`: the value of an undefined function."""

    @property
    def shape(self) -> Any:
        return self.args[2:]

    def doit(self, **hints: Any) -> Any:
        return self


class MatrixSum(_Binder, _Matrix):
    """`MatrixSum(body, index, lower, upper)`."""

    @property
    def shape(self) -> Any:
        return self.args[0].shape

    def doit(self, **hints: Any) -> Any:
        terms = self._instances(self.args[2], self.args[3], hints)
        if terms is None:
            return self
        return sp.MatAdd(*terms).doit(**hints) if terms else sp.ZeroMatrix(*self.shape)


class Stack(_Binder, _Matrix):
    """`Stack(row, index, height)`: one row for each index from 1."""

    @property
    def shape(self) -> tuple[Any, Any]:
        return self.args[2], getattr(self.args[0], "cols", sp.S.One)

    def doit(self, **hints: Any) -> Any:
        rows = self._instances(sp.S.One, self.args[2], hints)
        if rows is None:
            return self
        entries = [explicit(row) for row in rows]
        if any(row is None for row in entries):
            return sp.BlockMatrix([[as_matrix(row)] for row in rows])
        return sp.ImmutableMatrix.vstack(*entries)


class _Derivative(_Binder):
    """`(body, variable, point)`, laid out as `derive.expr.nodes.Derivative` is.

    SymPy's matrix derivatives are often silently zero, so this one waits for explicit matrices
    and then works entry by entry.
    """

    def _entries(self, hints: dict[str, Any]) -> Any:
        body, variable, point = self.args
        at = explicit(point.doit(**hints))
        if at is None or not isinstance(variable, sp.Symbol | sp.MatrixSymbol):
            return None
        moving = sp.ImmutableMatrix(*at.shape, lambda *_: sp.Dummy(real=True))
        value = explicit(body.subs(variable, moving if variable.is_Matrix else moving[0]).doit())
        if value is None:
            return None
        if value.shape == (1, 1):
            slopes = moving.applyfunc(value[0].diff)
        else:
            slopes = value.diff(moving[0]) if len(moving) == 1 else value.jacobian(moving)
        return slopes.subs(dict(zip(moving, at, strict=True)))


class ScalarDerivative(_Derivative, _Scalar):
    def doit(self, **hints: Any) -> Any:
        entries = self._entries(hints)
        return self if entries is None else entries[0]


class MatrixDerivative(_Derivative, _Matrix):
    @property
    def shape(self) -> Any:
        body, variable = self.args[:2]
        if body.is_Matrix and variable.is_Matrix:
            return body.rows, variable.rows
        return body.shape if body.is_Matrix else variable.shape

    def doit(self, **hints: Any) -> Any:
        entries = self._entries(hints)
        return self if entries is None else entries


class PositiveSemidefinite(_Extension, Boolean):  # type: ignore[misc]
    """The counterpart of `Q.positive_definite`; it includes symmetry."""

    def _of(self, matrix: Any) -> Any:
        holds = matrix.is_symmetric() and matrix.is_positive_semidefinite
        return self if holds is None else sp.true if holds else sp.false


class ForAll(_Binder, Boolean):  # type: ignore[misc]
    """`ForAll(statement, index)`, or `ForAll(statement, index, lower, upper)`."""

    def doit(self, **hints: Any) -> Any:
        bounds = self.args[2:]
        cases = self._instances(bounds[0], bounds[1], hints) if bounds else None
        return self if cases is None else sp.And(*cases)


def step(value: Any, **options: Any) -> Any:
    return sp.Heaviside(value, 0, **options)


def as_matrix(value: Any) -> Any:
    """A scalar as a 1 × 1 matrix; a matrix as it is."""
    if isinstance(value, Scalar):
        return value.args[0]
    return value if value.is_Matrix else sp.ImmutableMatrix([[value]])


def entrywise(function: Callable[[Any], Any], matrix: Any) -> Any:
    entry = sp.Symbol("_entry")
    return Entrywise(matrix, sp.Lambda(entry, function(entry)))
