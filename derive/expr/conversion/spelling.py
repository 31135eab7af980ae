"""What SymPy calls our operators and symbols."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import sympy as sp
from sympy.printing.latex import greek_letters_set

from derive.expr import extensions as ext
from derive.expr import nodes as n
from derive.expr import signatures
from derive.expr.statements import Sign


class ConversionError(ValueError):
    """A formula holds something that has no meaning on the other side."""


def _stock(name: str, signature: signatures.Signature) -> Any:
    called = name if callable(signature.sympy) else signature.sympy
    return getattr(sp, called, None) or getattr(ext, called)


FUNCTIONS = {name: _stock(name, each) for name, each in signatures.FUNCTIONS.items()}
MATRIX_OPERATORS: dict[type[n.Unary], Any] = {
    kind: _stock(name, kind.signature) for name, kind in signatures.OPERATORS.items()
}
LAMBERT_W = r"\operatorname{LambertW}"  # which SymPy knows, and we do not
RELATIONS = {
    Sign.EQ: sp.Eq,
    Sign.NE: sp.Ne,
    Sign.LT: sp.Lt,
    Sign.LE: sp.Le,
    Sign.GT: sp.Gt,
    Sign.GE: sp.Ge,
}
PATTERNS: dict[Any, str] = {
    "diagonal": "diagonal",
    "upper": "upper_triangular",
    "lower": "lower_triangular",
}
SIGNS = {
    "positive": Sign.GT,
    "negative": Sign.LT,
    "zero": Sign.EQ,
    "nonnegative": Sign.GE,
    "nonpositive": Sign.LE,
    "nonzero": Sign.NE,
}

_GREEK = greek_letters_set - {"omicron"} | {"varepsilon", "varphi", "vartheta", "ell"}
_GREEK |= {"Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"}
_SYMPY_NAME = re.compile(r"([a-zA-Z]+)(?:_?([0-9]+)|_([a-zA-Z0-9_]+))?")
BOUND = "_bound_"  # marks the variable of a derivative, so that substitution passes it by


def latex_name(name: str) -> str:
    r"""The LaTeX for a SymPy name: `mu0` and `mu_0` give `\mu_0`."""
    parts = _SYMPY_NAME.fullmatch(name.removeprefix(BOUND).replace("lamda", "lambda"))
    if parts is None:
        return name.removeprefix(BOUND)
    stem, label = parts[1], (parts[2] or parts[3] or "").replace("_", ",")
    stem = "\\" + stem if stem in _GREEK else stem if len(stem) == 1 else rf"\mathrm{{{stem}}}"
    if label in _GREEK:
        return f"{stem}_\\{label}"
    return stem + (f"_{{{label}}}" if len(label) > 1 else f"_{label}" if label else "")


def sympy_name(name: str) -> str:
    plain = re.sub(r"\\mathrm|[\\{}]", "", name)
    return plain if latex_name(plain) == name else name


def function_of(value: Any) -> tuple[Any, Any] | None:
    """Our name for the function that a SymPy expression applies, and its argument."""
    if isinstance(value, sp.Heaviside) and value.args[1] == 0:
        return "step", value.args[0]
    if isinstance(value, sp.polygamma) and value.args[0] == 0:
        return "digamma", value.args[1]
    names = (name for name, stock in FUNCTIONS.items() if type(value) is stock)
    return next(((name, value.args[0]) for name in names if len(value.args) == 1), None)


def is_of_stats(value: Any) -> bool:
    """Asked by name, since `sympy.stats` is slow to import."""
    return str(type(value).__module__).startswith("sympy.stats.")


def sympy_only(values: Iterable[Any]) -> list[Any]:
    values = (each.as_immutable() if isinstance(each, sp.MatrixBase) else each for each in values)
    return [each for each in values if isinstance(each, sp.Basic)]
