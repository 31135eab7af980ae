"""Derivatives of normal forms.

The chain rule needs each inner function to be differentiable, which the existence of the whole
derivative does not give: `max(x, 0) - max(-x, 0)` is smooth at 0. So each rule records what must
be invertible for it to apply, and the kernel demands a proof of that.
"""

from __future__ import annotations

from collections.abc import Callable

from derive.algebra import functions
from derive.algebra.functions import inverse, power, raised
from derive.algebra.integers import at_least
from derive.algebra.poly import (
    ANYTHING,
    Atom,
    Known,
    Poly,
    Unsupported,
    add,
    constant,
    of_term,
    product,
    zero,
)
from derive.algebra.structure import kronecker, trace, vec
from derive.algebra.substitution import renamed, substitute
from derive.algebra.sums import rebind, total
from derive.expr.nodes import Opacity
from derive.expr.sizes import ONE, Shape


class Differential:
    """The change in any formula as the symbol or family `name` changes by `tangent(atom)`."""

    def __init__(self, name: str, tangent: Callable[[Atom], Poly], taken: frozenset[Atom]) -> None:
        self._names = {name, ANYTHING}
        self._tangent = tangent
        self._taken = taken  # the indices in the tangent, which no sum may capture
        self._done: dict[Atom, Poly] = {}
        self.invertible: list[Poly] = []
        self.positive: list[Poly] = []

    def of(self, poly: Poly) -> Poly:
        terms = []
        for c, monomial, word in poly:
            for k, (atom, count) in enumerate(monomial):
                if change := self._of_atom(atom):
                    if count.denominator != 1 and atom.sign != Known.POSITIVE:
                        self.invertible.append(atom.poly)
                    rest = Poly(poly.shape, {(monomial[:k] + monomial[k + 1 :], word): c})
                    terms.append(constant(count) * raised(atom.poly, count - 1) * change * rest)
            if word:
                terms.append(of_term(monomial, (), c) * self._of_word(word))
        return add(poly.shape, terms)

    def _of_word(self, word: tuple[Atom, ...]) -> Poly:
        terms = [
            product([*(a.poly for a in word[:k]), change, *(a.poly for a in word[k + 1 :])])
            for k, letter in enumerate(word)
            if (change := self._of_atom(letter))
        ]
        return add(Shape(word[0].shape.rows, word[-1].shape.columns), terms)

    def _of_atom(self, atom: Atom) -> Poly:
        if self._names.isdisjoint(atom.names):
            return zero(atom.shape)
        if atom not in self._done:
            self._done[atom] = self._of_atom(atom.T).T if atom.flipped else self._rule(atom)
        return self._done[atom]

    def _rule(self, atom: Atom) -> Poly:
        if atom.kind == "trace":
            return trace(self._of_word(atom.word))
        if atom.bound:
            indices, values = renamed(atom.bound, {}, atom.free | self._taken)
            body = substitute(atom.args[0], values)
            change = self.of(body)
            if atom.kind != "product":
                return rebind(atom, indices, change)
            self.invertible.append(body)
            return atom.poly * total(indices, change * inverse(body))
        if atom.kind == "apply" and atom.data[1] == Opacity.HIDDEN:
            raise Unsupported("no derivative of an unknown term is known")
        changes = [self.of(arg) for arg in atom.args]
        if not any(changes):
            return self._tangent(atom) if atom.kind in ("symbol", "member") else zero(atom.shape)
        inner, change = atom.args[0], changes[0]
        if atom.kind in ("inverse", "abs", "log", "det") and inner.shape.is_square:
            self.invertible.append(inner)
        match atom.kind:
            case "inverse" if inner.shape.is_square:
                return -(atom.poly * change * atom.poly)
            case "abs":
                return atom.poly * inverse(inner) * change
            case "log":
                return inverse(inner) * change
            case "det":
                return atom.poly * trace(inverse(inner) * change)
            case "exp":
                return atom.poly * change
            case "sin":
                return functions.cos(inner) * change
            case "cos":
                return -(functions.sin(inner) * change)
            case "power" if inner.is_scalar:
                count = atom.args[1]
                if not at_least(count, 1):
                    self.positive.append(inner)
                by_exponent = atom.poly * functions.log(inner) * changes[1]
                return count * power(inner, count - 1) * change + by_exponent
            case "kronecker":
                return kronecker(change, atom.args[1]) + kronecker(inner, changes[1])
            case "vec":
                return vec(change)
            case "apply" if atom.data[1] == Opacity.ARBITRARY:
                return add(atom.shape, (_chain(atom, k, d) for k, d in enumerate(changes) if d))
        raise Unsupported(f"no derivative of {atom.kind} is known")


def _chain(atom: Atom, position: int, change: Poly) -> Poly:
    """A smooth function's change through one argument, with its derivative as a new function."""

    def partial(shape: Shape) -> Poly:
        data = (*atom.data, position)
        return Atom("apply", shape, atom.args, data, name=atom.data[0]).poly

    if change.is_scalar:
        return partial(atom.shape) * change
    if atom.poly.is_scalar:
        return trace(partial(change.shape).T * change)
    if atom.shape.columns is ONE is change.shape.columns:
        return partial(Shape(atom.shape.rows, change.shape.rows)) * change
    raise Unsupported("the derivative of a matrix by a matrix is not a matrix")
