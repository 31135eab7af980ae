"""Lets `sympy.lambdify` print our results for NumPy, where a vector is an array of one column."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import sympy as sp

from derive.expr import extensions as ext
from derive.expr import nodes as n
from derive.expr.conversion.spelling import MATRIX_OPERATORS
from derive.expr.signatures import NORM_ORDERS, OPERATORS

_Method = Callable[[Any, Any], str]
_CALLS = {
    MATRIX_OPERATORS[kind]: kind.signature.numpy
    for kind in OPERATORS.values()
    if kind not in (n.Transpose, n.Inverse, n.Conjugate)  # which SymPy prints
}
_CALLS[ext.Scalar] = "np.asarray({}).item()"
_CALLS[MATRIX_OPERATORS[n.MatrixExp]] = "scipy.linalg.expm({})"
_LIBRARY_NAME = re.compile(r"\b(np|scipy)\.[\w.]+")


def _imported(printer: Any, code: str) -> str:
    return _LIBRARY_NAME.sub(
        lambda name: printer._module_format(name[0].replace("np.", "numpy.")), code
    )


def _numpy(printer: Any, name: str, *arguments: Any) -> str:
    texts = (each if isinstance(each, str) else printer._print(each) for each in arguments)
    return f"{printer._module_format('numpy.' + name)}({', '.join(texts)})"


def _call(printer: Any, expr: Any) -> str:
    return _imported(printer, _CALLS[type(expr)]).format(printer._print(expr.args[0]))


def _loop(printer: Any, body: Any, index: Any, lower: Any, upper: Any) -> str:
    body, index, lower, upper = map(printer._print, (body, index, lower, upper))
    return f"[{body} for {index} in range({lower}, {upper} + 1)]"


def _product(printer: Any, product: Any) -> str:
    *inner, limits = product.limits
    body = product.func(product.function, *inner) if inner else product.function
    return _numpy(printer, "prod", _loop(printer, body, *limits))


def _entrywise(printer: Any, expr: Any) -> str:
    matrix, function = expr.args
    (entry,) = function.variables
    return f"(lambda {entry}: {printer._print(function.expr)})({printer._print(matrix)})"


def _member(printer: Any, member: Any) -> str:
    return f"{printer._print(member.args[0])}[{', '.join(map(printer._print, member.args[1]))}]"


def _fitted(printer: Any, expr: Any) -> str:
    """A size that is no argument of the function is read off a matrix that is."""
    lengths = {}
    for matrix in sp.ordered(expr.atoms(sp.MatrixSymbol)):
        for axis, size in enumerate(matrix.shape):
            if size.is_Symbol:
                lengths[size] = f"{_numpy(printer, 'shape', matrix)}[{axis}]"
    stock = next(kind for kind in type(expr).__mro__ if kind.__module__.startswith("sympy."))
    text = printer._print(stock(*expr.args))
    names = ", ".join(map(printer._print, lengths))
    return f"(lambda {names}: {text})({', '.join(lengths.values())})"


_METHODS: dict[type, _Method] = {
    **dict.fromkeys(_CALLS, _call),
    sp.Product: _product,
    sp.Identity: lambda p, e: _numpy(p, "eye", e.rows),
    ext.Norm: lambda p, e: _numpy(
        p, "linalg.norm", e.args[0], _imported(p, NORM_ORDERS[e.args[1].name])
    ),
    ext.Entrywise: _entrywise,
    ext.MatrixMember: _member,
    ext.MatrixSum: lambda p, e: _numpy(p, "sum", _loop(p, *e.args), "axis=0"),
    ext.Stack: lambda p, e: _numpy(
        p, "vstack", _loop(p, e.args[0], e.args[1], sp.S.One, e.args[2])
    ),
    ext.FittedAdd: _fitted,
    ext.FittedMul: _fitted,
}


def _keep_shapes_when_renaming() -> None:
    r"""An argument such as `\mathbf{x}` needs another name, and would come back as a scalar."""
    from sympy.utilities.lambdify import _EvaluatorPrinter

    if (renamed := getattr(_EvaluatorPrinter, "_subexpr", None)) is None:
        return

    def with_shapes(printer: Any, expr: Any, names: dict[Any, Any]) -> Any:
        matrices = (old for old in names if isinstance(old, sp.MatrixSymbol))
        shaped = {
            old: sp.MatrixSymbol(printer._argrepr(names[old]), *old.shape) for old in matrices
        }
        return renamed(printer, expr, names | shaped)

    _EvaluatorPrinter._subexpr = with_shapes


@cache
def teach_numpy_printer() -> None:
    """Of SymPy's own classes, this touches only what it refuses to print."""
    from sympy.printing.numpy import NumPyPrinter

    _keep_shapes_when_renaming()
    for kind, method in _METHODS.items():
        if kind.__module__ == ext.__name__:
            kind._numpycode = lambda expr, printer, method=method: method(printer, expr)  # type: ignore[attr-defined]
        elif kind is sp.Identity or f"_print_{kind.__name__}" not in vars(NumPyPrinter):
            setattr(NumPyPrinter, f"_print_{kind.__name__}", method)
