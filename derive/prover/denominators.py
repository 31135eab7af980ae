"""Multiplying through by denominators that are not zero."""

from __future__ import annotations

from derive.algebra.functions import raised
from derive.algebra.poly import Atom, Known, Poly, constant, of_term
from derive.prover.context import Context
from derive.prover.facts import UNITY, Fact, by_rule, combination

MAX_DEGREE = 12


def denominators(poly: Poly) -> list[Atom]:
    """The reciprocals in a term, outermost first."""
    atoms = (atom for atom in poly.atoms if atom.kind == "inverse" and atom.poly.is_scalar)
    return sorted(atoms, key=lambda atom: (-atom.weight, atom))


def cleared(context: Context, poly: Poly) -> tuple[Poly, Poly, Fact | None] | None:
    """A factor that is not zero, the term times it without reciprocals, and their difference."""
    factor, rest, equation = UNITY, poly, None
    stuck: set[Atom] = set()
    while atom := next((each for each in denominators(rest) if each not in stuck), None):
        stuck.add(atom)
        base = atom.args[0]
        powers = [dict(monomial).get(atom, 0) for _, monomial, _ in rest]
        top = max(powers)
        whole = all(isinstance(k, int) for k in powers) and top <= MAX_DEGREE
        if not (whole or base.atom) or not (cancels := context.first("left-inverse", base)):
            continue
        context.budget.spend(len(rest) * len(base) ** int(min(top, 3)))
        multiples = [(raised(base, top), equation, UNITY)] if equation else []
        for k in sorted(set(powers) - {0}):
            terms = {
                (tuple(f for f in m if f[0] != atom), w): c for c, m, w in rest if (atom, k) in m
            }
            unit = (
                cancels
                if k == 1
                else by_rule("exponentiate", [cancels], cancels.poly + 1, constant(k))
            )
            multiples.append((raised(base, top - k) * Poly(rest.shape, terms), unit, UNITY))
        factor *= raised(base, top)
        equation = combination(multiples)
        rest = factor * poly - equation.poly
    least = {
        a: min(dict(m).get(a, 0) for _, m, _ in rest)
        for a in rest.atoms
        if a.sign == Known.POSITIVE
    }
    if units := tuple((atom, -k) for atom, k in least.items() if k < 0):
        unit_factor = of_term(units)
        return unit_factor * factor, unit_factor * rest, equation and equation.times(unit_factor)
    return (factor, rest, equation) if equation else None
