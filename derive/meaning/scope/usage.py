"""What the way that a section uses its symbols suggests about them. None of it is certain."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from derive.expr.signatures import NAMED_OPERATORS
from derive.meaning.scope import letters
from derive.meaning.scope.trees import is_inverted, is_transposed, kinds, made, stems, transposed
from derive.read.formula.syntax import Syntax
from derive.read.formula.vocabulary import KETS

_MATRIX_FUNCTIONS = frozenset({*NAMED_OPERATORS, "logdet"})
_ANGLES = frozenset({r"\pi", r"\theta", r"\phi", r"\varphi", r"\omega", r"\Omega"})
_MOMENTS = frozenset("E Var var Cov cov SD Corr".split())

Use = Literal[
    # By `role_key`.
    "vector",  # more often than a scalar
    "array",  # at least once
    "scalar",  # at least once
    "transposed",
    "inverted",
    "value",  # it occurs with no bracket after it
    "daggered",
    "conjugated",  # as both letters of `g h g^{-1}`, which nobody writes of numbers
    "crossed with a vector",  # by `role_key`
    "crossed",  # it is a factor of a `\times`
    "varies",  # it is differentiated on its own: the key is that of `varies_key`
    # By symbol.
    "whole",  # it occurs without a subscript
    "alone",  # it is a whole side or formula
    "function",
    "conditional",  # a function with a `|` among its arguments
    "index",
    "bound",
    "size",
    "sample size",  # the one `n` or `N` beside sums over `i` that have no bounds
    "last factor",  # so `d` and `\Delta` are values, not increments
    "first factor",  # so a macro is no postfix operator
    "random",
    "given a value",  # of `I` and `I_`, so it is no identity matrix
    "differentiated",
    "primed",  # both alone, as in `u'`, and within a bracket, as in `(u v)'`
    "takes",  # a function, at a lone symbol: the key is that of `varies_key`
    "phase",  # it multiplies an angle in an exponent, as the imaginary unit does
    "dimension",  # of a normal density, which `(2 \pi)^{n/2}` shows
    # Of the section, under the key "".
    "matrices",
    "computed",  # formulas are to be worked out, so a declared symbol is no unknown function
    "probability",
    "double-struck mean",  # so a plain `E(w)` is none
    "imaginary unit",  # so a bar or a star is a conjugate
    "quantum",  # it has kets or Planck's constant
    "commutator",
    "state variables",  # it has the differentials of thermodynamics, and no matrices
    "cross product",  # its words speak of one
    "adjoint",  # it has its own mark, `^H`
]
TIME = Syntax("name", "t")
PATH = Syntax("name", r"\varsigma")  # the parameter of a differential


@dataclass(frozen=True)
class Usage:
    uses: frozenset[tuple[Use, str]] = frozenset()
    ends: tuple[tuple[str, Syntax], ...] = ()  # for an index, where some sum says that it ends

    def shows(self, use: Use, key: str = "") -> bool:
        return (use, key) in self.uses

    def is_index(self, name: str) -> bool:
        return name in letters.INDEX_LETTERS or ("index", name) in self.uses

    def is_an_operator(self, symbol: Syntax) -> bool:
        """It need not commute though its letter is small, as in a group or in quantum mechanics."""
        if self.shows("conjugated", role_key(symbol)):
            return True
        if not self.shows("quantum"):
            return False
        is_pauli = symbol.head == r"\sigma" and symbol.kind == "sub"
        is_marked = symbol.head.startswith(r"\hat") or self.shows("daggered", role_key(symbol))
        return is_pauli or is_marked or symbol.head == r"\rho"

    def is_a_variable(self, name: str) -> bool:
        """As an indicator or a current `I` is, which is then no identity."""
        return self.shows("random", name) or self.shows("differentiated", name)

    def end_of(self, index: str) -> Syntax | None:
        return next((end for name, end in self.ends if name == index), None)

    @cached_property
    def _by_letter(self) -> dict[str, list[tuple[Use, str]]]:
        found = defaultdict(list)
        for use in self.uses:
            found[letters.letter(use[1]).lower()].append(use)
        return found

    def about(self, stems: Iterable[str], also: Iterable[tuple[Use, str]] = ()) -> Usage:
        """The part that bears on some symbols."""
        own = {"", "i", *(letters.letter(each).lower() for each in stems)}
        uses = frozenset(use for letter in own for use in self._by_letter.get(letter, ()))
        return Usage(uses.union(also), tuple(each for each in self.ends if each[0].lower() in own))


def role_key(symbol: Syntax) -> str:
    """Symbols that differ only in their subscripts are taken to be of one kind."""
    return symbol.head + "_" * (len(symbol.args) - 1 or symbol.kind == "sub")


def varies_key(symbol: Syntax, variable: Syntax) -> str:
    return f"{letters.stem(symbol.head)}^{letters.stem(variable.head)}"


def shows_matrices(node: Syntax) -> bool:
    return (
        node.kind in ("postfix", "matrix", "norm", "inner")
        or (node.kind == "function" and node.text in _MATRIX_FUNCTIONS)
        or (node.kind == "name" and letters.is_bold(node.text))
    )


def is_argument_list(group: Syntax) -> bool:
    """Brackets that nobody would write around a factor, so what precedes them is a function."""
    inner = group.args[0]
    if inner.kind == "neg":
        return inner.args[0].symbol is not None
    listed = ("list", "unread", "number", "relation", "macro", "dots")
    return inner.kind in listed or inner.symbol is not None


def holds_a_script(node: Syntax) -> bool:
    """Whether it is brackets with a superscript, around a symbol that has one too."""
    if node.kind not in ("power", "postfix") or node.args[0].kind != "group":
        return False
    return "^" in (node.args[0].args[0].symbol or "")


def shaped_like(node: Syntax) -> Iterator[Syntax]:
    """The symbols and functions that are no scalars, if this expression is none."""
    node = node.bare
    if node.symbol or node.kind == "macro":
        yield node
    elif node.kind in ("add", "neg"):
        for term in node.args:
            yield from shaped_like(term)
    elif node.kind in ("call", "mean", "series", "frac", "noted"):
        yield from shaped_like(node.args[0])
    elif node.kind == "mul" and not any(map(is_transposed, node.args)):
        last = node.args[-1]
        is_call = last.kind == "group" and is_argument_list(last)
        yield from shaped_like(node.args[-2] if is_call else last)


def usage_of(formulas: Iterable[Syntax], also: Iterable[tuple[Use, str]] = ()) -> Usage:
    formulas = list(formulas)
    tally = _Tally(any(shows_matrices(node) for each in formulas for node in each.walk()))
    for formula in formulas:
        tally.note(formula, alone=True)
    uses = tally.uses | {*also}
    uses |= {("array", key) for key in tally.vectors} | {("scalar", key) for key in tally.scalars}
    uses |= {("vector", key) for key, votes in tally.vectors.items() if votes > tally.scalars[key]}
    for each in (e for e in tally.under_primes - {"x", "t"} if ("value", f"{e}'") in uses):
        uses |= {("primed", each), ("varies", f"{each}^x")}
    uses |= {("commutator", "")} if ("quantum", "") in uses else set()
    varied = [e for e in "PVTS" if ("varies", varies_key(Syntax("name", e), PATH)) in uses]
    uses |= {("state variables", "")} if varied[1:] and not tally.has_matrices else set()
    counts = [e for e in "nN" if ("value", e) in uses and ("array", e) not in uses]
    if len(counts) == 1 and ("index", "i") in uses and "i" not in tally.ends:
        uses |= {("sample size", counts[0]), ("bound", counts[0])}
    return Usage(frozenset(uses), tuple(tally.ends.items()))


class _Tally:
    def __init__(self, has_matrices: bool) -> None:
        self.has_matrices = has_matrices
        self.uses: set[tuple[Use, str]] = {("matrices", "")} if has_matrices else set()
        self.vectors: Counter[str] = Counter()
        self.scalars: Counter[str] = Counter()
        self.ends: dict[str, Syntax] = {}
        self.under_primes: set[str] = set()

    def note(
        self, node: Syntax, *, alone: bool = False, applied: bool = False, last: bool = True
    ) -> None:
        if (symbol := node.symbol) is not None:
            if node.kind == "name":
                self.uses.add(("whole", symbol))
            if symbol == r"\hbar":
                self.uses.add(("quantum", ""))
            if found := letters.dotted(node.head):
                self.uses.add(("varies", varies_key(Syntax("name", found[0]), TIME)))
                self.uses.add(("differentiated", found[0]))
            if symbol.rstrip("'") == "y" != symbol and not self.has_matrices:  # a slope
                self.uses |= {("varies", f"{each}^x") for each in ("y", symbol)}
            if alone:
                self.uses.add(("alone", symbol))
            elif not applied:
                self.uses |= {("value", symbol), ("value", role_key(node))}
            if last and not alone:
                self.uses.add(("last factor", symbol))
            return
        if node.kind == "mul":
            self._product(node.args)
            return
        if node.kind == "macro" and not applied:
            self.uses.add(("first factor", node.text))
        self._votes(node)
        for child in node.args[:1] if node.kind == "call" else ():
            self.uses.add(("function", child.symbol or ""))
        for child in node.args[node.kind == "call" :] if node.kind != "unread" else ():
            self.note(child, alone=node.kind == "derivative" and child is node.args[0])

    def _votes(self, node: Syntax) -> None:
        kind, args = node.kind, node.args
        if kind in ("power", "function"):
            self._exponent(node)
        if (kind, node.text) == ("binary", r"\times"):
            self.uses |= {
                ("crossed", role_key(each)) for side in args for each in shaped_like(side)
            }
            for one, other in (args, args[::-1]):
                if letters.is_bold(one.head) and not letters.is_capital(one.head):
                    capitals = (
                        each for each in shaped_like(other) if letters.is_capital(each.head)
                    )
                    self.uses |= {("crossed with a vector", role_key(each)) for each in capitals}
        if (kind, node.text) == ("opaque", "^'") and not self.has_matrices:
            self.under_primes.update(each.text for each in args[0].symbols() if each.kind == "name")
        if kind == "opaque" and node.text in KETS:
            self.uses.add(("quantum", ""))
        if (kind, node.text) == ("postfix", "+") and args[0].symbol:
            self.uses.add(("daggered", role_key(args[0])))
        if is_transposed(node) or kind in ("norm", "inner"):
            roles = [role_key(each) for operand in args for each in shaped_like(operand)]
            self.vectors.update(roles)
            if kind == "postfix" and args[0].symbol:
                self.uses.add(("transposed", role_key(args[0])))
        elif kind == "power" and args[1].kind == "neg" and letters.is_capital(args[0].head):
            self.uses.add(("inverted", role_key(args[0])))
        elif kind in ("frac", "power"):
            self._vote_scalars(args[1], 2)
        elif kind == "add" and any(each.kind == "number" and each.text != "0" for each in args):
            self._vote_scalars(node, 1)
        elif kind == "function" and node.text in ("log", "sin", "cos", "sqrt"):
            self._vote_scalars(args[0], 1)
        elif kind == "derivative":
            body = args[0].bare
            body = body.args[0] if is_transposed(body) or body.kind == "call" else body
            if body.kind == "mul" and len(body.args) == 2 and body.args[1].kind == "group":
                body = body.args[0] if is_argument_list(body.args[1]) else body
            for variable in (each for by in args[1:] for each in by.symbols() if body.symbol):
                self.uses.add(("varies", varies_key(body, variable)))
                self.uses |= {("differentiated", body.head)} if variable == TIME else set()
        elif kind == "series":
            self._series(node)

    def _exponent(self, node: Syntax) -> None:
        base, exponent = node.args[0].bare, node.args[-1].bare
        if node.text == "exp" or (node.kind == "power" and base.text in ("e", r"\mathrm{e}")):
            own = stems(exponent)
            if not own.isdisjoint(_ANGLES):
                factors = (each.text for each in exponent.symbols() if each.kind == "name")
                self.uses |= {("phase", e) for e in factors if letters.letter(e) in ("i", "j")}
        elif node.kind == "power" and exponent.text == "H":
            self.uses.add(("adjoint", ""))
        elif node.kind == "power" and r"\pi" in stems(base) and base.size < 9:
            self.uses |= {("dimension", each.text) for each in exponent.symbols()}

    def _vote_scalars(self, node: Syntax, votes: int) -> None:
        """Each symbol of a scalar expression that has no sign of a matrix in it."""
        if kinds(node) <= {"name", "sub", "number", "add", "neg", "mul", "group", "power", "frac"}:
            symbols = list(node.symbols())
            if not any(letters.is_bold(each.head) for each in symbols):
                for each in symbols:
                    self.scalars[role_key(each)] += votes if len(symbols) == 1 else 1

    def _series(self, node: Syntax) -> None:
        inner = (each for each in node.args[0].walk() if each.kind == "sub")
        subscripts = {index for each in inner for index in each.args[1:]}
        for limits in node.args[1:]:
            index = limits.args[0]
            if limits.text == "=" or index in subscripts:
                self.uses.add(("index", index.symbol or ""))
            if limits.text == "=":
                upper = limits.args[2]
                self.uses |= {("bound", each.symbol or "") for each in upper.symbols()}
                self.ends.setdefault(index.text, upper)

    def _product(self, factors: tuple[Syntax, ...]) -> None:
        factors = _with_transposed_calls(factors)
        for three in zip(factors, factors[1:], factors[2:], strict=False):
            bases = [each.args[0] if is_inverted(each) else each for each in three]
            is_undone = bases[0] == bases[2] and three[0] != three[2]
            if is_undone and all(e.symbol and not letters.is_capital(e.head) for e in bases):
                self.uses |= {("conjugated", role_key(each)) for each in bases}
        for at, factor in enumerate(factors):
            after = factors[at + 1] if at + 1 < len(factors) else None
            if after and factor.text in ("d", r"\mathrm{d}") and after.symbol:
                self.uses.add(("varies", varies_key(after, PATH)))
            if after and after.text == "log" and r"\pi" in stems(after) and factor.kind == "frac":
                self.uses |= {("dimension", each.text) for each in factor.args[0].symbols()}
            if factor.head == r"\mathbb{E}":
                self.uses.add(("double-struck mean", ""))
            is_apart = after is not None and holds_a_script(after)
            while after and after.kind in ("power", "postfix"):
                after = after.args[0]
            applied = after is not None and after.kind in ("group", "call")
            if after and after.kind == "group" and factor.symbol and not is_apart:
                self._applied(factor, after)
            # In `u^T P (u - v)`, a capital between a row and a bracket is the matrix of a form.
            is_form = at and is_transposed(factors[at - 1]) and letters.is_capital(factor.head)
            applied = bool(at) if factor.kind == "macro" else applied and not is_form
            self.note(factor, applied=applied, last=after is None)
        # Scalars are written in front, so what ends a product of matrices is a vector.
        is_call = factors[-1].kind == "group" and is_argument_list(factors[-1])
        if self.has_matrices and not is_call and _looks_like_a_matrix(factors[-2]):
            self.vectors.update(map(role_key, shaped_like(factors[-1])))

    def _applied(self, function: Syntax, group: Syntax) -> None:
        letter, inner = letters.letter(function.head), group.args[0]
        if is_argument_list(group):
            self.uses.add(("function", function.symbol or ""))
        if inner.kind == "name":
            self.uses.add(("takes", varies_key(function, inner)))
        if inner.kind == "list" and not {"|", "‖"}.isdisjoint(inner.text):
            self.uses |= {("conditional", function.symbol or ""), ("probability", "")}
        is_plain_e = function.head == "E" and group.text == "("
        if letter in _MOMENTS and not is_plain_e:
            self.uses.add(("probability", ""))
        if letter in _MOMENTS or (letter in letters.DENSITIES and inner.kind == "relation"):
            sides = inner.args[:1] if inner.kind == "relation" else group.items[:2]
            sides = sides[:1] if inner.kind == "list" and inner.text[0] != "," else sides
            self.uses |= {("random", each.symbol) for each in sides if each.symbol}
            self.uses |= {("probability", "")} if inner.kind == "relation" else set()


def _with_transposed_calls(factors: tuple[Syntax, ...]) -> tuple[Syntax, ...]:
    """In `f(x)^T`, it is not `x` that is transposed."""
    found = list(factors)
    for at, (name, after) in enumerate(pairwise(factors)):
        is_a_call = is_transposed(after) and after.args[0].kind == "group"
        if name.symbol and is_a_call and is_argument_list(after.args[0]):
            if holds_a_script(after) and letters.letter(name.head) not in letters.FUNCTION_LETTERS:
                continue
            found[at + 1] = transposed(made("call", name, after.args[0]))
    return tuple(found)


def _looks_like_a_matrix(node: Syntax) -> bool:
    if node.kind in ("power", "group", "add"):
        return _looks_like_a_matrix(node.args[0])
    if node.kind == "mul":
        return _looks_like_a_matrix(node.args[-1])
    if node.symbol:
        plain = not letters.is_word(node.head) and letters.letter(node.head) != "E"
        return letters.is_capital(node.head) and plain and len(node.args) < 3
    return node.kind in ("postfix", "matrix")
