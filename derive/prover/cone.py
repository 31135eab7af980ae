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
    facts = _generators(context, poly, target)
    for i, summand in summands(context, poly) if context.level and poly.is_scalar else ():
        context.notice([i])
        inner = (f for f in _generators(context, summand, summand) if i in f.poly.free)
        facts += [_restated(context, by_rule("sum_over", [fact], i.poly)) for fact in inner]
    if not facts:
        return None
    terms = {term for fact in facts for term in fact.poly.terms} | set(target.terms)
    for monomial, word in sorted(terms):
        slack = of_parts(poly.shape, monomial, word)
        fact = (kind == Kind.DEFINITE and context.definite(slack)) or context.semidefinite(slack)
        facts += [fact] if fact else []
    weights = _weights(kind, context, target, facts)
    if not weights:
        return None
    multiples = [times(context.definite(constant(c)), facts[k]) for k, c in sorted(weights.items())]
    total = summed([each for each in multiples if each])
    return (total if kind == Kind.DEFINITE else weakened(total)).moved(equation)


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


def _generators(context: Context, poly: Poly, target: Poly) -> list[Fact]:
    bounds = islice(filter(None, relevant_bounds(context, poly)), MAX_GENERATORS)
    unique = {fact.claim: fact for fact in bounds if fact.poly}
    facts = [_restated(context, fact) for fact in unique.values()]
    for fact in list(facts):
        for factor in _multipliers(fact.poly, target) if len(facts) < MAX_GENERATORS else ():
            if multiple := times(context.definite(factor) or context.semidefinite(factor), fact):
                facts.append(_restated(context, multiple))
    return list({f.claim: f for f in facts if f.poly and f.poly.shape == poly.shape}.values())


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
    found = []
    for _, monomial, word in poly if len(poly) <= 6 else ():
        for _, other, letters in target if monomial or word else ():
            if divides(without_units(monomial), other) and (poly.is_scalar or word == letters):
                if poly.shape == target.shape and other != monomial:
                    found.append(quotient(other, monomial))
                elif poly.is_scalar and not target.is_scalar:
                    found.append(quotient(other, monomial) * of_parts(target.shape, (), letters))
    return islice(dict.fromkeys(found), 6)
