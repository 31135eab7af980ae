"""What SymPy calls our operators and symbols."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, get_args

import sympy as sp
from sympy.printing.latex import greek_letters_set

from derive.expr import extensions as ext
from derive.expr import nodes as n
from derive.expr.statements import Sign

FUNCTIONS = {name: getattr(sp, "Abs" if name == "abs" else name) for name in get_args(n.Elementary)}
# Functions that SymPy knows and we do not.
FOREIGN = {
    r"\arcsin": sp.asin,
    r"\arccos": sp.acos,
    r"\arctan": sp.atan,
    r"\operatorname{LambertW}": sp.LambertW,
}
MATRIX_OPERATORS: dict[Any, Any] = {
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


def sympy_only(values: Iterable[Any]) -> list[Any]:
    values = (each.as_immutable() if isinstance(each, sp.MatrixBase) else each for each in values)
    return [each for each in values if isinstance(each, sp.Basic)]
