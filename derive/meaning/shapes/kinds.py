"""The shape of a symbol: as it is declared, or as its spelling and its use suggest."""

from __future__ import annotations

from dataclasses import replace

from derive.expr import nodes
from derive.expr.sizes import ONE
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import ARRAYS, About, Declaration, Kind
from derive.meaning.scope.usage import role_key
from derive.meaning.shapes.extents import declared_size
from derive.meaning.shapes.terms import Term, constant
from derive.meaning.shapes.workspace import OLD_DECLARATIONS, Workspace
from derive.read.formula.syntax import Syntax

_ONE = constant(nodes.number(1))


def shape_of(work: Workspace, node: Syntax, key: str) -> Term:
    """A term with the symbol's shape, and nothing to build."""
    if key not in work.shaped:
        work.stems[key] = trees.stems(node)
        declared, guesses = _declared(work, node, key)
        if declared is None:
            work.undeclared.add(key)
            kind, guessed = work.guess(f"kind {key}", _likely_kinds(work, node, key))
            declared, guesses = Declaration(kind), guesses | guessed
        work.shaped[key] = of_kind(work, declared, key).resting_on(guesses)
    return work.shaped[key]


def value_shape(work: Workspace, function: Syntax, key: str, of_matrices: bool) -> Term:
    """The same for the values of an unknown function."""
    if key in work.shaped:
        return work.shaped[key]
    declared, head = work.names.declarations.get(function.symbol or ""), function.head
    if declared and declared.domain and declared.domain.sizes and not declared.sizes:
        return _ONE
    if declared and declared.kind == "function" and declared.sizes:
        kind: Kind = "vector" if len(declared.sizes) == 1 else "matrix"
        return work.shaped.setdefault(key, of_kind(work, Declaration(kind, declared.sizes), key))
    if letters.is_builtin(head) and letters.letter(head) == "1":
        return _ONE  # an indicator
    is_sure = role_key(function) in work.survey.arrays or letters.is_bold(head)
    is_array = is_sure or work.usage.shows("vector", role_key(function))
    is_scalar = letters.is_statistic(head) or letters.is_word(head)
    is_scalar |= letters.letter(head) in (*"fLJ", r"\ell", r"\Gamma") or not of_matrices
    if is_array:
        capital = letters.is_capital(head)
        kinds: list[Kind] = ["matrix", "vector"] if capital else ["vector", "matrix"]
        kind, guesses = work.guess(f"kind {key}", kinds if is_sure else [*kinds, "scalar"])
        shaped = of_kind(work, Declaration(kind), key).resting_on(guesses)
    else:
        shaped = any_shape(work, key, likely_scalar=is_scalar)
    return work.shaped.setdefault(key, shaped)


def any_shape(work: Workspace, key: str, *, likely_scalar: bool) -> Term:
    if work.scalars_only and not work.survey.shows_matrices:
        return _ONE
    likely_scalar |= not work.survey.shows_matrices
    kind, guesses = work.guess(f"value of {key}", ("scalar", "any")[:: 1 if likely_scalar else -1])
    if kind == "scalar":
        return _ONE.resting_on(guesses)
    rows, columns = (work.shapes.fresh(may_be_one=True) for _ in range(2))
    return Term(rows, columns, _ONE.build, guesses)


def _declared(work: Workspace, node: Syntax, key: str) -> tuple[Declaration | None, frozenset[str]]:
    declared = work.names.declarations.get(key)
    if declared is None or declared.kind in ("function", "density"):
        return None, frozenset()
    options: list[Declaration] = [declared]
    if declared.kind == "vector" and "rows" in work.scope.conventions:
        options.insert(0, replace(declared, kind="row"))
    elif declared.kind == "vector" and _may_be_a_row(work, node):
        options.append(replace(declared, kind="row"))
    chosen, guesses = work.guess(f"direction of {key}", options)
    if declared.firm:
        return chosen, guesses
    # An old declaration yields to what the symbol is plainly used as now.
    likely = _likely_kinds(work, node, key)
    if (declared.kind in ARRAYS) != (likely[0] in ARRAYS) and (
        likely[0] in ARRAYS or not likely[1:]
    ):
        return None, frozenset()
    if declared.kind in ("matrix", "square") and likely[0] == "vector" and not declared.sizes:
        return None, frozenset()
    is_kept, old = work.guess(OLD_DECLARATIONS, (True, False))
    return (chosen, guesses | old) if is_kept else (None, frozenset())


def _may_be_a_row(work: Workspace, node: Syntax) -> bool:
    """Words that are not read, such as "a distribution", may say so, if nobody transposes it."""
    is_described = any(work.scope.said(trees.stems(node), About.UNKNOWN))
    is_described |= letters.letter(node.head) == r"\pi"
    return is_described and not work.usage.shows("transposed", role_key(node))


def of_kind(work: Workspace, declared: Declaration, key: str) -> Term:
    kind = declared.kind
    if kind == "size":
        work.sizes.add(key)
    elif kind == "index":
        work.indices[key] = None
    if kind in ("scalar", "size", "index", "event"):
        return _ONE
    sizes = [declared_size(work, each) for each in declared.sizes]
    first = sizes[0] if sizes else work.shapes.fresh()
    if kind == "matrix":
        return Term(first, sizes[1] if sizes else work.shapes.fresh(), _ONE.build)
    rows, columns = {"vector": (first, ONE), "row": (ONE, first)}.get(kind, (first, first))
    return Term(rows, columns, _ONE.build)


def _likely_kinds(work: Workspace, node: Syntax, key: str) -> tuple[Kind, ...]:
    usage, role, head = work.usage, role_key(node), node.head
    capital = letters.is_capital(head)
    is_transposed = role in work.survey.arrays and not usage.shows("value", "T")
    if (key in work.sizes or work.names.counts(key)) and not is_transposed:
        return ("scalar",)
    is_crossed = usage.shows("crossed", role) and not usage.shows("inverted", role)
    if (
        letters.is_bold(head)
        and capital
        and (r"\vec" in head or (is_crossed and not is_transposed))
    ):
        return ("vector", "matrix", "row")
    if usage.shows("crossed with a vector", role) and not (is_transposed or letters.is_bold(head)):
        return ("vector", "matrix")
    if letters.is_bold(head):
        return ("matrix", "vector", "row") if capital else ("vector", "row", "matrix")
    if is_transposed and not usage.shows("bound", "T") and len(node.args) < 3:
        return ("matrix", "vector", "row") if capital else ("vector", "matrix", "row")
    if work.scalars_only:
        return ("scalar",)
    if usage.is_an_operator(node):
        return ("square", "scalar")
    vector = usage.shows("vector", role)
    if letters.is_word(head) and not vector:
        return ("scalar", "matrix", "vector")
    if not capital and vector:
        return ("vector", "scalar", "matrix", "row")
    if not capital:
        # A text that sets its vectors in bold has as good as declared the rest to be scalars.
        is_plain = work.survey.has_bold and not letters.is_macro(head) and len(node.args) < 2
        is_plain &= not _has_a_plain_vector(work)
        return ("scalar",) if is_plain and not usage.shows("array", role) else ("scalar", "vector")
    indexed = len(node.args) == 3 and all(usage.is_index(i.text) for i in node.args[1:])
    is_of_numbers = usage.shows("probability") or usage.shows("state variables")
    is_a_variate = is_of_numbers and not work.survey.shows_matrices
    if not vector and (usage.shows("scalar", role) or indexed or is_a_variate):
        return ("scalar", "matrix", "vector")
    return ("matrix", "vector", "scalar", "row")


def _has_a_plain_vector(work: Workspace) -> bool:
    vectors = (key for key, each in work.scope.declarations if each.kind == "vector")
    return not all(map(letters.is_bold, vectors))
