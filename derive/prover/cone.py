"""An inequality as a positive combination of known ones and of instances of classical ones."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import islice

from derive.algebra.claims import Kind
from derive.algebra.poly import UNIT, Poly, Rational, constant, of_parts
from derive.prover.bounds import relevant_bounds
from derive.prover.context import Context
from derive.prover.facts import Fact, by_rule
from derive.prover.rewriting import divides, quotient, without_units
from derive.prover.signs import summed, times, weakened
from derive.prover.simplex import in_cone
from derive.prover.summands import summands

MAX_GENERATORS = 160


def in_the_cone(kind: Kind, context: Context, poly: Poly, depth: int) -> Fact | None:
    target, equation = _standard(context, poly)
    facts: list[Fact] = []
    for more in _generators(context, poly, target):
        facts += more
        if more and (fact := _combination(kind, context, target, facts)):
            return fact.moved(equation)
    return None


def _generators(context: Context, poly: Poly, target: Poly) -> Iterator[list[Fact]]:
    """Inequalities in ever dearer batches: as they are, times monomials, and summed."""
    bounds = _bounds(context, poly)
    yield [fact for fact in bounds if fact.poly.shape == poly.shape]
    yield _multiples(context, bounds, target)
    for i, summand in summands(context, poly) if context.level and poly.is_scalar else ():
        context.notice([i])
        inner = _bounds(context, summand)
        inner += _multiples(context, inner, summand)
        sums = (by_rule("sum_over", [fact], i.poly) for fact in inner if i in fact.poly.free)
        yield [_restated(context, fact) for fact in sums]


def _combination(kind: Kind, context: Context, target: Poly, facts: list[Fact]) -> Fact | None:
    terms = {term for fact in facts for term in fact.poly.terms} | set(target.terms)
    slacks = (of_parts(target.shape, monomial, word) for monomial, word in sorted(terms))
    signs = (context.prove(kind, slack) or context.semidefinite(slack) for slack in slacks)
    facts = [*facts, *filter(None, signs)]
    weights = _weights(kind, context, target, facts)
    if not weights:
        return None
    multiples = [times(context.definite(constant(c)), facts[k]) for k, c in sorted(weights.items())]
    total = summed(list(filter(None, multiples)))
    return total if kind == Kind.DEFINITE else weakened(total)


def _standard(context: Context, poly: Poly) -> tuple[Poly, Fact | None]:
    """The normal form with its sums merged, in which equal terms are the same term."""
    rest, equation = context.normal(poly)
    if not (merged := context.rewriter.merged(rest)):
        return rest, equation
    rest, more = context.normal(rest - merged.poly)
    return rest, merged + equation + more


def _restated(context: Context, fact: Fact) -> Fact:
    context.budget.spend(2 + len(fact.poly))
    equation = _standard(context, fact.poly)[1]
    return fact.moved(equation and -equation)


def _bounds(context: Context, poly: Poly) -> list[Fact]:
    bounds = islice(filter(None, relevant_bounds(context, poly)), MAX_GENERATORS)
    facts = (_restated(context, fact) for fact in {f.claim: f for f in bounds}.values())
    return list({fact.claim: fact for fact in facts if fact.poly}.values())


def _multiples(context: Context, facts: list[Fact], target: Poly) -> list[Fact]:
    products = (
        times(context.definite(factor) or context.semidefinite(factor), fact)
        for fact in facts
        for factor in _multipliers(fact.poly, target)
    )
    return [_restated(context, fact) for fact in islice(filter(None, products), MAX_GENERATORS)]


def _weights(
    kind: Kind, context: Context, target: Poly, facts: list[Fact]
) -> dict[int, Rational] | None:
    vectors: list[dict[Hashable, Rational]] = [dict(fact.poly.terms.items()) for fact in facts]
    goal: dict[Hashable, Rational] = dict(target.terms.items())
    if kind != Kind.DEFINITE:
        return in_cone(goal, vectors, context.budget)
    # Some multiple of the target is a combination whose strict weights sum to 1.
    for vector, fact in zip(vectors, facts, strict=True):
        vector.update({"strict": UNIT} if fact.kind == Kind.DEFINITE else {})
    weights = in_cone(
        {"strict": UNIT}, [*vectors, {k: -c for k, c in goal.items()}], context.budget
    )
    scale = weights and weights.pop(len(vectors), None)
    return {k: c / scale for k, c in weights.items()} if weights and scale else None


def _multipliers(poly: Poly, target: Poly) -> Iterator[Poly]:
    """The monomials that turn a term of an inequality into a term of the target."""
    if any(atom.kind == "rank" for atom in target.atoms):
        return iter(())  # ranks are compared linearly
    found = []
    for _, monomial, word in poly if len(poly) <= 6 else ():
        for _, other, letters in target if monomial or word else ():
            if divides(without_units(monomial), other) and (poly.is_scalar or word == letters):
                if poly.shape == target.shape and other != monomial:
                    found.append(quotient(other, monomial))
                elif poly.is_scalar and not target.is_scalar:
                    found.append(quotient(other, monomial) * of_parts(target.shape, (), letters))
    return islice(dict.fromkeys(found), 6)
