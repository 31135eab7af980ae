"""What the way that a section uses its symbols suggests about them. None of it is certain."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from derive.meaning.scope.letters import INDEX_LETTERS, is_bold, is_capital, is_word
from derive.read.formula.syntax import Syntax

_MATRIX_FUNCTIONS = frozenset({"trace", "det", "logdet", "rank", "diag", "vec"})


def role_key(symbol: Syntax) -> str:
    """Symbols that differ only in their subscripts are taken to be of one kind."""
    return symbol.head + "_" * (len(symbol.args) - 1 or symbol.kind == "sub")


def is_transposed(node: Syntax) -> bool:
    return node.kind == "postfix" and node.text == "T"


def notation_of(node: Syntax) -> str:
    """The name of the notation that a node uses, if a text might give that its own meaning."""
    if node.kind in ("binary", "function"):
        return node.text
    return {"inner": r"\langle \cdot, \cdot \rangle", "norm": r"\| \cdot \|"}.get(node.kind, "") * (
        not node.text
    )


def shows_matrices(node: Syntax) -> bool:
    return (
        node.kind in ("postfix", "matrix", "norm", "inner")
        or (node.kind == "function" and node.text in _MATRIX_FUNCTIONS)
        or (node.kind == "name" and is_bold(node.text))
    )


def is_argument_list(group: Syntax) -> bool:
    """Brackets that nobody would write around a factor, so what precedes them is a function."""
    inner = group.args[0]
    if inner.kind == "neg":
        return inner.args[0].symbol is not None
    return inner.kind in ("list", "opaque", "number") or inner.symbol is not None


class Usage:
    def __init__(self, formulas: Sequence[Syntax] = ()) -> None:
        self.vectors: Counter[str] = Counter()  # votes by `role_key`
        self.scalars: Counter[str] = Counter()
        self.wholes: set[str] = set()  # names that occur without a subscript
        self.alone: set[str] = set()  # symbols that are a whole side or formula somewhere
        self.inverted: set[str] = set()  # by `role_key`, the capitals that are inverted
        self.values: set[str] = set()  # symbols that occur with no bracket after them
        self.functions: set[str] = set()
        self.indices: set[str] = set()  # what some sum binds
        self.sums: dict[str, Syntax] = {}  # for a family, the range of a sum over it
        self.bounds: set[str] = set()
        self.upper_bounds: dict[str, Syntax] = {}  # for an index, where some sum says it ends
        self.last_factors: set[str] = set()  # so `d` and `\Delta` are values, not increments
        self._has_matrices = any(shows_matrices(node) for each in formulas for node in each.walk())
        for formula in formulas:
            self._note(formula, alone=True)

    def is_index(self, name: str) -> bool:
        return name in INDEX_LETTERS or name in self.indices

    def _note(
        self, node: Syntax, *, alone: bool = False, applied: bool = False, last: bool = True
    ) -> None:
        if (symbol := node.symbol) is not None:
            if node.kind == "name":
                self.wholes.add(symbol)
            if alone:
                self.alone.add(symbol)
            if not alone and not applied:
                self.values.update((symbol, role_key(node)))
            if last and not alone:
                self.last_factors.add(symbol)
            return
        if node.kind == "mul":
            self._note_product(node.args)
            return
        if is_transposed(node) or node.kind in ("norm", "inner"):
            for operand in node.args:
                self._vote_vector(operand)
        elif node.kind == "power" and node.args[1].kind == "neg" and is_capital(node.args[0].head):
            self.inverted.add(role_key(node.args[0]))
        elif node.kind in ("frac", "power") and node.args[1].symbol:
            self.scalars[role_key(node.args[1])] += 2
        elif node.kind == "series":
            self._note_series(node)
        for child in node.args:
            if node.kind != "opaque" or child.kind != "name":
                self._note(child, alone=node.kind == "derivative")

    def _note_series(self, node: Syntax) -> None:
        for limits in node.args[1:]:
            index = limits.args[0]
            subscripts = (
                each for node in node.args[0].walk() if node.kind == "sub" for each in node.args
            )
            if limits.text != "in" or index in subscripts:
                self.indices.add(index.symbol or "")
            if limits.text != "=":
                continue
            self.bounds.update(each.text for each in limits.args[2].walk() if each.kind == "name")
            self.upper_bounds.setdefault(index.text, limits.args[2])
            for each in node.args[0].walk():
                if each.kind == "sub" and each.args[1:] == (index,):
                    self.sums.setdefault(each.head, limits)

    def _note_product(self, factors: tuple[Syntax, ...]) -> None:
        for at, factor in enumerate(factors):
            after = factors[at + 1] if at + 1 < len(factors) else None
            while after and after.kind in ("power", "postfix"):
                after = after.args[0]
            applied = after is not None and after.kind == "group"
            if after and applied and factor.symbol and is_argument_list(after):
                self.functions.add(factor.symbol)
            # In `u^T P (u - v)`, a capital between a row and a bracket is the matrix of a form.
            applied &= not (at and is_transposed(factors[at - 1]) and is_capital(factor.head))
            self._note(factor, applied=applied, last=after is None)
        # Scalars are written in front, so what ends a product of matrices is a vector.
        if self._has_matrices and _looks_like_a_matrix(factors[-2]):
            self._vote_vector(factors[-1])

    def _vote_vector(self, node: Syntax) -> None:
        self.vectors.update(map(role_key, shaped_like(node)))


def shaped_like(node: Syntax) -> Iterator[Syntax]:
    """The symbols that are no scalars, if this expression is none."""
    node = node.bare
    if node.symbol:
        yield node
    elif node.kind in ("add", "neg"):
        for term in node.args:
            yield from shaped_like(term)
    elif node.kind == "mul" and not any(map(is_transposed, node.args)):
        yield from shaped_like(node.args[-1])


def _looks_like_a_matrix(node: Syntax) -> bool:
    if node.kind in ("power", "group", "add"):
        return _looks_like_a_matrix(node.args[0])
    if node.kind == "mul":
        return _looks_like_a_matrix(node.args[-1])
    if node.symbol:
        return is_capital(node.head) and not is_word(node.head) and len(node.args) < 3
    return node.kind in ("postfix", "matrix")
