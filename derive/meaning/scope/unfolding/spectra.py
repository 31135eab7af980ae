"""The extreme eigenvalues and singular values of a matrix."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.expr.signatures import TopEigenvalue
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import Fact
from derive.meaning.scope.names import Names
from derive.meaning.scope.premises import Premises
from derive.meaning.scope.trees import made
from derive.meaning.scope.unfolding.templates import filled
from derive.read.formula.syntax import Syntax

_EXTREME = re.compile(r"\\(lambda|sigma)_\{?(?:\\|\\mathrm\{)?(max|min)\}*")
_SCALARS = frozenset([*"cht", *(f"\\{each}" for each in "alpha beta eta gamma lambda mu".split())])
_SYMMETRIC = frozenset(
    "symmetric definite semidefinite negative_definite negative_semidefinite".split()
)
_TALL_OR_SQUARE = _SYMMETRIC | {"invertible", "column_rank", "orthonormal_columns"}


def is_extreme(function: Syntax) -> bool:
    return _EXTREME.fullmatch(function.symbol or "") is not None


def unfolded(call: Syntax, premises: Premises, names: Names) -> Syntax | None:
    """Eigenvalues have an order only if they are real, so the matrix must be plainly symmetric."""
    found, (matrix, *others) = _EXTREME.fullmatch(call.args[0].symbol or ""), call.args[1].items
    if found is None or others:
        return None
    if found[1] == "lambda":
        return _extreme(matrix, found[2]) if symmetry(matrix, premises) is not None else None
    if found[2] == "max":
        return made("norm", matrix, text="2")
    least = filled(r"\sqrt{x}", x=_extreme(filled("x^T x", x=matrix), "min"))
    return least if _is_not_wide(matrix, premises, names) else None


def _is_not_wide(matrix: Syntax, premises: Premises, names: Names) -> bool:
    """A wide matrix has fewer singular values than columns, so its least is another."""
    declared = names.declarations.get(matrix.symbol or "")
    sizes = declared.sizes if declared else ()
    if declared and (declared.kind == "square" or (len(sizes) == 2 and sizes[0] == sizes[1])):
        return True
    return any(
        (fact.left == matrix and fact.sign in _TALL_OR_SQUARE)
        or (fact.sign in (">", r"\ge") and fact.sides == sizes)
        or (fact.sign in ("<", r"\le") and fact.sides == sizes[::-1])
        for fact in premises.hypotheses
    )


def _extreme(matrix: Syntax, which: str) -> Syntax:
    if which == "min":
        return made("neg", _extreme(made("neg", matrix), "max"))
    return made("function", matrix, text=TopEigenvalue.signature.name)


def symmetry(node: Syntax, premises: Premises) -> list[Fact] | None:
    """The facts by which a matrix is plainly symmetric, if it is."""
    node = node.bare
    if stated := [f for f in premises.hypotheses if _says_symmetric(f) and f.left.bare == node]:
        return stated[:1]
    if definition := premises.definition(node.symbol or ""):
        return symmetry(definition.body, premises)
    if node.symbol:
        return [] if letters.letter(node.head) == "I" and letters.is_builtin(node.head) else None
    parts = [symmetry(each, premises) for each in _parts(node)]
    is_known = node.kind in ("add", "neg", "mul", "frac", "power") and None not in parts
    return [fact for part in parts for fact in part or ()] if is_known else None


def _says_symmetric(fact: Fact) -> bool:
    is_ordered = fact.sign in (r"\succ", r"\succeq") and trees.is_zero(fact.right)
    return is_ordered or fact.sign in _SYMMETRIC


def _parts(node: Syntax) -> Iterator[Syntax]:
    """Those that must be symmetric: of `c X^T S X`, only `S`."""
    if node.kind != "mul":
        yield from node.args if node.kind == "add" else node.args[:1]
        return
    factors = [e for e in node.args if any(letters.is_capital(s.head) for s in e.symbols())]
    scalars = (each for each in node.args if each not in factors)
    is_scaled = all(each.kind in ("number", "frac") or each.text in _SCALARS for each in scalars)
    while len(factors) > 1 and (
        factors[0] == trees.transposed(factors[-1]) or factors[-1] == trees.transposed(factors[0])
    ):
        factors = factors[1:-1]
    yield from factors if is_scaled and len(factors) < 2 else [made("dots")]
