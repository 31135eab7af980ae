"""Integrals, and infinite series as integrals over a point that counts.

The pieces of a convergent integral need not converge. So each atom here means one fixed linear
extension of the integral to all functions: linearity and the splitting of a range then hold without
conditions, and every other law must have convergence among its premises.
"""

from __future__ import annotations

from functools import lru_cache

from derive.algebra import points
from derive.algebra.elementary import FUNCTIONS
from derive.algebra.functions import oriented
from derive.algebra.integers import at_least
from derive.algebra.linear import Linear
from derive.algebra.points import Measure
from derive.algebra.poly import (
    CACHE,
    Atom,
    Known,
    Poly,
    Unsupported,
    evident_sign,
    of_parts,
    zero,
)
from derive.algebra.registry import is_continuous
from derive.algebra.substitution import BINDERS, renamed, substitute
from derive.expr.nodes import Opacity

_GATHERING = ("trace", "sum", "product", "family")  # continuous where their parts are


def _is_backwards(length: Poly) -> bool:
    """One of a range's two directions, chosen so that `1` to `b` is forwards."""
    is_negative = evident_sign(-length) or length.terms[max(length.terms)] < 0
    return bool(is_negative) and not evident_sign(length)


def _check_binding(x: Atom, body: Poly) -> None:
    if x.kind != "point" or x.flipped or points.measure_of(x) == Measure.EVERY:
        raise Unsupported("an integral needs a point to bind")
    if any(x in other.free for other in body.free - {x}):
        raise Unsupported("a variable would outlive the integral on which its range depends")


def _canonical(x: Atom, body: Poly) -> tuple[Atom, Poly]:
    (y,), values = renamed([x], {}, body.free - {x})
    return y, body if y == x else substitute(body, values)


@lru_cache(CACHE)
def integral(x: Atom, body: Poly) -> Poly:
    """From the point's lower end to its upper one."""
    _check_binding(x, body)
    lower, upper = points.ends(x)
    length = None if lower is None or upper is None else upper - lower
    if length is not None and not length:
        return zero(body.shape)
    if length is not None and _is_backwards(length):
        y = points.point(upper, lower, body.free - {x})
        return -integral(y, substitute(body, {x: y.poly}))

    def wrap(core: Poly) -> Poly:
        if length is not None and not core.atoms:
            return length * core
        y, core = _canonical(x, core)
        if len(core) != 1:
            raise Unsupported("renaming the variable of an integral changes its form")
        ((c, monomial, word),) = core
        return oriented(
            of_parts(core.shape, monomial, word),
            lambda m, same: Atom("integral", m.shape, (m,), bound=(y,), symmetric=same),
        ).scaled(c)

    return Linear(lambda atom: x in atom.free, wrap, x.free)(body)


BINDERS["integral"] = lambda _, bound, body: integral(bound[0], body)


def convergence(x: Atom, body: Poly) -> Poly:
    """That the integral converges."""
    _check_binding(x, body)
    y, body = _canonical(x, body)
    return Atom("property", args=(body,), data=("converges",), bound=(y,)).poly


def is_tame(poly: Poly, variables: frozenset[Atom]) -> bool:
    """Whether its form shows it continuous all over the ranges of these points, ends included,
    granting that of unknown functions."""

    def is_so(atom: Atom) -> bool:
        if atom.free.isdisjoint(variables) or atom.kind == "point":
            return True
        parts = [*atom.args, *(letter.poly for letter in atom.word)]
        inner = variables
        match atom.kind:
            case "apply":
                continuous = atom.data[1] != Opacity.HIDDEN
            case "integral":
                continuous = len(atom.bound[0].args) == 2
                parts, inner = [*parts, *atom.bound[0].args], variables.union(atom.bound)
            case "inverse":
                (base,) = parts
                continuous = base.is_scalar and _stays_positive(base, variables)
            case "power":
                continuous = parts[1].free.isdisjoint(variables) and at_least(parts[1], 0)
            case kind if kind in FUNCTIONS:
                continuous = FUNCTIONS[kind].is_continuous
            case kind:
                continuous = (kind in _GATHERING or is_continuous(kind)) and all(
                    i.free.isdisjoint(inner) for i in atom.bound
                )
        return continuous and all(is_tame(part, inner) for part in parts)

    return all(map(is_so, poly.atoms)) and all(
        k > 0 or atom.kind in ("exp", "apply") or atom.free.isdisjoint(variables)
        for _, monomial, _ in poly
        for atom, k in monomial
    )


def _stays_positive(scalar: Poly, variables: frozenset[Atom]) -> bool:
    """Even at the ends of their ranges, where a positive point may reach zero."""
    sure = {
        (monomial, word): c
        for c, monomial, word in scalar
        if all(a.kind == "exp" or a.free.isdisjoint(variables) for a, _ in monomial)
    }
    return bool(evident_sign(scalar)) and evident_sign(Poly(scalar.shape, sure)) == Known.POSITIVE
