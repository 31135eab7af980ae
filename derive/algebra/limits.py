"""Limits of normal forms: by continuity, by Taylor coefficients, and by what decays fastest.

Every limit is brought to one form, in which a positive point `h` tends to zero. As with
derivatives, what a step needs (a denominator that is not zero, a rate that is positive) is
recorded, and the kernel demands a proof of it. The limit then exists.
"""

from __future__ import annotations

from collections.abc import Container
from math import ceil

from derive.algebra.calculus import Differential
from derive.algebra.claims import Claim, Grant, definite, injective, vanishes
from derive.algebra.elementary import FUNCTIONS
from derive.algebra.functions import exp, inverse, log, magnitude, raised
from derive.algebra.integers import at_least
from derive.algebra.integrals import is_tame
from derive.algebra.poly import (
    UNIT,
    Atom,
    Exponent,
    Monomial,
    Poly,
    Unsupported,
    add,
    atoms_within,
    constant,
    content,
    identity,
    of_parts,
    of_term,
    product,
    zero,
)
from derive.algebra.registry import is_continuous
from derive.algebra.structure import trace
from derive.algebra.substitution import map_atoms, rebind, rebuild, substitute
from derive.expr.nodes import Opacity
from derive.expr.sizes import SCALAR

MAX_ORDER = 8  # of a pole, or of the zero of a denominator


class Approach:
    """`smooth` names the unknown functions that may be taken as smooth; None allows them all."""

    def __init__(self, h: Atom, smooth: Container[str] | None) -> None:
        self._h = h
        self._log = log(h.poly).atoms[0]
        self._smooth = smooth
        self._expanding = False
        self.obligations: list[Claim] = []
        self.granted: set[Grant] = set()

    def limit(self, poly: Poly) -> Poly:
        if self._h not in poly.free:
            return poly
        orders: dict[Exponent, Poly] = {0: zero(poly.shape)}
        for c, monomial, word in map_atoms(poly, self._split_logarithm):
            for order, value in self._orders(monomial, of_parts(poly.shape, (), word, c)):
                orders[order] = orders.get(order, zero(poly.shape)) + value
        self.obligations += [vanishes(value) for order, value in orders.items() if order < 0]
        return orders[0]

    def _split_logarithm(self, atom: Atom) -> Poly | None:
        if atom.kind != "log" or atom == self._log or self._h not in atom.free:
            return None
        if not (k := dict(content(atom.args[0])[1]).get(self._h)):
            return None
        rest = atom.args[0] * raised(self._h.poly, -k)
        self.obligations.append(injective(self.limit(rest)))
        return constant(k) * self._log.poly + log(rest)

    def _powers(self, scalar: Poly) -> tuple[dict[Exponent, Poly], Poly, Poly]:
        """The coefficients of its bare negative powers of h, that of log h, and the rest."""
        poles: dict[Exponent, Poly] = {}
        logs = rest = constant(0)
        for c, monomial, _ in scalar:
            moving = [factor for factor in monomial if self._h in factor[0].free]
            coefficient = of_term(tuple(f for f in monomial if f not in moving), (), c)
            if moving == [(self._log, 1)]:
                logs += coefficient
            elif len(moving) == 1 and moving[0][0] == self._h and moving[0][1] < 0:
                poles[moving[0][1]] = poles.get(moving[0][1], constant(0)) + coefficient
            else:
                rest += of_term(monomial, (), c)
        return poles, logs, rest

    def _growth(self, scalar: Poly) -> Poly | None:
        """The leading coefficient of what grows as a power of 1/h."""
        poles, _, rest = self._powers(scalar)
        if not poles:
            return None
        self.limit(rest)
        return poles[min(poles)]

    def _orders(self, monomial: Monomial, matrix: Poly) -> list[tuple[Exponent, Poly]]:
        """The coefficients of the powers of h in one term, as far as they do not tend to zero."""
        factors = dict(monomial)
        order, logs = factors.pop(self._h, 0), factors.pop(self._log, 0)
        moving = [atom for atom in factors if self._h in atom.free]
        exponentials = (a.args[0] * constant(factors.pop(a)) for a in moving if a.kind == "exp")
        poles, symbolic, rest = self._powers(add(SCALAR, exponentials))
        rates = [-poles[min(poles)]] if poles else []
        for atom in moving:
            is_geometric = atom.kind == "power" and self._h not in atom.args[0].free
            if is_geometric and (growth := self._growth(atom.args[1])):
                rates += [growth, -atom.args[0] * atom.args[0] + 1]
                del factors[atom]
        if not rates and symbolic:
            rates = [symbolic + constant(order)]
        zeros = {} if rates else {a: self._zero_of(a) for a in moving if a.kind == "inverse"}
        order -= sum(degree * factors[atom] for atom, degree in zeros.items())
        if rates or order > 0:
            self.obligations += map(definite, rates)
            bounded = [a for a in factors if a.kind in ("sin", "cos", "above") or zeros.get(a)]
            others = tuple(factor for factor in factors.items() if factor[0] not in bounded)
            self._continuously(others, rest, matrix)
            return []
        if logs or -order > MAX_ORDER or (order and self._expanding):
            raise Unsupported("a limit may be infinite, or is past what is expanded")
        count = ceil(-order)
        for atom, degree in zeros.items():
            if degree:
                kept = self._taylor(atom.args[0], degree + count)[degree:]
                near = add(SCALAR, (each * self._h.poly**k for k, each in enumerate(kept)))
                matrix *= raised(inverse(near), factors.pop(atom))
        others = tuple(factors.items())
        if not order and not any(zeros.values()):
            return [(0, self._continuously(others, rest, matrix))]
        coefficients = self._taylor(of_term(others) * exp(rest) * matrix, count)
        return [(order + k, value) for k, value in enumerate(coefficients)]

    def _zero_of(self, reciprocal: Atom) -> int:
        """The order to which a denominator vanishes."""
        (base,) = reciprocal.args
        for degree in range(0 if self.limit(base) or self._expanding else MAX_ORDER):
            if leading := self._taylor(base, degree)[degree]:
                self.obligations.append(injective(leading))
                return degree
        return 0

    def _taylor(self, poly: Poly, degree: int) -> list[Poly]:
        """Each derivative must exist near zero, and have a limit there."""
        was, self._expanding = self._expanding, True
        coefficients = [self.limit(poly)]
        for k in range(1, degree + 1):
            differential = Differential.along(self._h)
            poly = differential.of(poly).scaled(UNIT / k)
            self.granted |= differential.granted
            self.obligations += [Claim(kind, self.limit(p)) for kind, p in differential.obligations]
            coefficients.append(self.limit(poly))
        self._expanding = was
        return coefficients

    def _continuously(self, monomial: Monomial, exponent: Poly, matrix: Poly) -> Poly:
        terms = []
        for c, own, word in matrix:
            values = [exp(self.limit(exponent)).scaled(c)]
            for atom, count in (*monomial, *own):
                value = self._of_atom(atom)
                if count < 0 and self._h in atom.free:
                    self.obligations.append(injective(value))
                values.append(raised(value, count))
            letters = map(self._of_atom, word) if word else [identity(matrix.shape.rows)]
            terms.append(product([*values, product(letters)]))
        return add(matrix.shape, terms)

    def _of_atom(self, atom: Atom) -> Poly:
        if self._h not in atom.free:
            return atom.poly
        if function := FUNCTIONS.get(atom.kind):
            if function.at_infinity and (growth := self._growth(atom.args[0])):
                self.obligations.append(injective(growth))
                return function.at_infinity * growth * magnitude(growth, -1)
            value = self.limit(atom.args[0])
            self.obligations += [] if function.is_continuous else function.smooth(value)
            return function.build(value, *atom.data)
        match atom.kind:
            case "trace":
                return trace(product(map(self._of_atom, atom.word)))
            case "sum" | "product" | "family" if all(self._h not in i.free for i in atom.bound):
                return rebind(atom, atom.bound, self.limit(atom.args[0]))
            case "integral" if is_tame(atom.poly, frozenset([self._h])):
                self._grant(atom.poly)
                return substitute(atom.poly, {self._h: constant(0)})
            case "power" if atom.poly.is_scalar:
                return self._of_power(atom, *atom.args)
            case "inverse" if atom.shape.is_square:
                self.obligations.append(injective(self.limit(atom.args[0])))
            case "apply":
                self._grant(atom.poly)
            case kind if is_continuous(kind):
                pass
            case _:
                raise Unsupported(f"no limit of {atom.kind} is known")
        return rebuild(atom, [self.limit(arg) for arg in atom.args])

    def _grant(self, poly: Poly) -> None:
        for atom in atoms_within(poly):
            if atom.kind == "apply" and atom.free and atom.data[1] != Opacity.ARBITRARY:
                is_smooth = self._smooth is None or atom.data[0] in self._smooth
                if atom.data[1] == Opacity.HIDDEN or not is_smooth:
                    raise Unsupported("an unknown function is not known to be continuous")
                self.granted.add(Grant.CONTINUITY)

    def _of_power(self, atom: Atom, base: Poly, count: Poly) -> Poly:
        value = self.limit(base)
        if self._h in count.free:
            self.obligations.append(definite(value))
            return exp(self.limit(count * log(base)))
        if not at_least(count, 0):
            self.obligations.append(definite(value or count))
            if not value:
                return value
        return rebuild(atom, [value, count])
