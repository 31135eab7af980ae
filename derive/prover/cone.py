"""An inequality as a positive combination of known ones and of instances of classical ones."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import combinations_with_replacement, islice, permutations

from derive.algebra.claims import Kind
from derive.algebra.functions import inverse
from derive.algebra.poly import (
    UNIT,
    Atom,
    Poly,
    Rational,
    constant,
    flip,
    identity,
    of_parts,
    of_term,
    product,
    turns,
)
from derive.algebra.structure import trace
from derive.expr import nodes
from derive.expr.sizes import ONE
from derive.kernel.axioms import NORMS
from derive.prover.context import Context
from derive.prover.factors import piece
from derive.prover.facts import Fact, by_axiom, from_facts
from derive.prover.ranks import rank_bounds
from derive.prover.rewriting import divides, quotient, without_units
from derive.prover.signs import mirrored, summed, times, traced, weakened
from derive.prover.simplex import in_cone
from derive.prover.squares import readings

MAX_GENERATORS = 160
MAX_MULTIPLIED = 6  # known inequalities, up to which their products in pairs are tried


def in_the_cone(kind: Kind, context: Context, poly: Poly, depth: int) -> Fact | None:
    base = list(islice(filter(None, _inequalities(context, poly)), MAX_GENERATORS))
    if not base:
        return None
    target, equation = context.normal(poly)
    generators: dict[tuple[Poly, Kind], Fact] = {}

    def include(fact: Fact | None) -> None:
        if fact and len(generators) < MAX_GENERATORS:
            context.budget.spend(2)
            rest, used = context.normal(fact.poly)
            if rest:
                generators.setdefault((rest, fact.kind), fact.moved(used and -used))

    for fact in base:
        include(fact)
    for fact in list(generators.values()):
        for factor in _multipliers(fact.poly, target):
            include(times(context.definite(factor) or context.semidefinite(factor), fact))
    facts = [fact for fact in generators.values() if fact.poly.shape == poly.shape]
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


def _inequalities(context: Context, poly: Poly) -> Iterator[Fact | None]:
    strict = {fact.poly for fact in context.facts(Kind.DEFINITE)}
    known = [
        fact
        for fact in context.facts(Kind.DEFINITE, Kind.SEMIDEFINITE)
        if fact.kind == Kind.DEFINITE or fact.poly not in strict
        if fact.poly.free <= poly.free
    ]
    scalars = [fact for fact in known if fact.poly.is_scalar]
    yield from scalars
    if len(scalars) <= MAX_MULTIPLIED and any(sum(k for _, k in m) > 1 for _, m, _ in poly):
        yield from (times(*pair) for pair in combinations_with_replacement(scalars, 2))
    letters = dict.fromkeys(each for atom in poly.atoms for each in (atom, *atom.word))
    for atom in letters:
        if atom.kind == "norm" and atom.data == ("2",):
            bound, below_trace = by_axiom("spectral-norm", atom.args[0])
            known.append(bound)
            yield below_trace
    for fact in known:
        if len(fact.poly) > 1 and not fact.poly.is_scalar:
            yield from _in_context(context, fact, poly)
    if poly.is_scalar:
        others = [atom for fact in scalars for atom in fact.poly.atoms]
        atoms = list(dict.fromkeys([*poly.atoms, *others]))
        if ranks := [atom for atom in atoms if atom.kind == "rank"]:
            yield from rank_bounds(context, ranks)
        for atom in atoms:
            yield from _bounds(context, atom)
        yield from _between_traces(context, poly)
        yield from _on_logarithms(context, poly)
        for side in context.written.squares if len(poly) > 2 else ():
            if side.free <= poly.free and len(side) < 8:
                yield traced(context.first("congruent", identity(side.shape.rows), side))
    elif any(atom.kind == "trace" for atom in poly.atoms):
        for c, _, word in poly:
            if c < 0 and word:
                yield from context.use("semidefiniteness", of_term((), word))[4:]


def _in_context(context: Context, fact: Fact, poly: Poly) -> Iterator[Fact | None]:
    """A known matrix inequality, between the letters that surround one of its words in a goal."""
    if fact.poly.shape == poly.shape:
        yield fact
    own, seen = {word for _, _, word in fact.poly}, set()
    if poly.is_scalar:
        yield traced(fact)
    for _, _, words in readings(poly):
        for word in words:
            for k in range(1, mirrored(word) + 1):
                side = word[-k:]
                if (
                    word[k:-k] in own
                    and side[0].shape.rows is fact.poly.shape.rows
                    and side not in seen
                ):
                    seen.add(side)
                    inner = context.first("congruent", fact.poly, of_term((), side))
                    yield traced(inner) if poly.is_scalar else inner
            for k in range(1, len(word)) if poly.is_scalar else ():
                if word[:k] in own and word[0].shape.rows is not ONE:
                    yield context.first("trace-of-product", fact.poly, of_term((), word[k:]))


def _bounds(context: Context, atom: Atom) -> Iterator[Fact | None]:
    inner = atom.args[0] if atom.args else atom.poly
    match atom.kind:
        case "abs":
            yield from by_axiom("absolute-value", inner)[1:]
        case "exp":
            yield from (by_axiom("exp-is-convex", each)[0] for each in (inner, -inner))
        case "symbol" | "size" | "member" if atom.integer and atom.sign:
            yield context.semidefinite(atom.poly - 1)
            yield (
                context.semidefinite(inner - atom.poly)
                if atom.kind == "symbol" and atom.args
                else None
            )
        case "norm":
            choice = NORMS.index(atom.data[0])
            for pair in context.written.splits(inner):
                yield by_axiom("norm-of-product", *pair)[choice]
            for part in context.written.polys if len(inner) > 1 else ():
                if part.shape == inner.shape and part != inner:
                    yield by_axiom("triangle-inequality", part, inner - part)[choice]
        case "det" if len(inner) > 1:
            for c, monomial, word in inner:
                part = of_parts(inner.shape, monomial, word, c)
                yield context.first("det-is-monotone", part, inner - part)


def _between_traces(context: Context, poly: Poly) -> Iterator[Fact | None]:
    """Cauchy-Schwarz, for a squared trace and for a product of traces."""
    for c, monomial, _ in poly:
        traces = [(atom, k) for atom, k in monomial if atom.kind == "trace"]
        for atom, k in traces if c < 0 else ():
            word = atom.word
            for start, end in (
                combinations_with_replacement(range(len(word) + 1), 2)
                if k >= 2 and len(word) < 6
                else ()
            ):
                rows = word[0].shape.rows
                if end - start > 1 or (rows is ONE and not 0 < start <= end < len(word)):
                    continue
                left, right = piece(flip(word[:start]), rows), piece(word[end:], rows)
                if left.shape == right.shape:
                    middle = piece(word[start:end], right.shape.rows)
                    yield context.first("cauchy-schwarz", middle, left, right)
                    for weight in context.facts(Kind.DEFINITE) if start == end else ():
                        if weight.poly.shape == middle.shape:
                            yield context.first(
                                "cauchy-schwarz", weight.poly, left, inverse(weight.poly) * right
                            )
                            yield context.first(
                                "cauchy-schwarz", weight.poly, inverse(weight.poly) * left, right
                            )
            for turn in dict.fromkeys(turns(word)) if len(word) < 8 else ():
                cyclic = (
                    [turn]
                    if turn[0].shape.rows is not ONE
                    else [turn[j:] + turn[:j] for j in range(1, len(turn))]
                )
                for each in cyclic:
                    for j in range(1, len(each)):
                        left, right = (
                            product(a.poly for a in part) for part in (each[:j], each[j:])
                        )
                        if (
                            left.shape.is_square
                            and left == left.T
                            and right == right.T
                            and not left.is_scalar
                        ):
                            yield from context.use("trace-of-product", left, right)[1:]


def _on_logarithms(context: Context, poly: Poly) -> Iterator[Fact | None]:
    """log x <= x - 1, for what the problem takes logarithms of and for ratios of those."""
    if not any(atom.kind == "log" for atom in poly.atoms):
        return
    inner = [atom.args[0] for atom in poly.atoms if atom.kind == "log"]
    inner += [
        scope(expr.operand)
        for expr, _, scope in context.written.parts
        if isinstance(expr, nodes.Call) and expr.function == "log" and expr.is_scalar
    ]
    values = [
        each.atom.args[0] if each.atom and each.atom.kind == "det" else each for each in inner
    ]
    values = [each for each in dict.fromkeys(values) if each.free <= poly.free][:4]
    for value in values:
        for each in (value, inverse(value)):
            yield context.first("log-det-bound", each, identity(value.shape.rows))
    for left, right in permutations(values, 2):
        if left.shape == right.shape:
            yield context.first("log-det-bound", inverse(left), right)
