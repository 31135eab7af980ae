"""Signs that follow from the shape of a term: products, congruences, inverses and sums."""

from __future__ import annotations

from collections.abc import Iterator

from derive.algebra.claims import Kind
from derive.algebra.functions import inverse
from derive.algebra.integers import at_least
from derive.algebra.poly import (
    Poly,
    Word,
    constant,
    content,
    evident_sign,
    flip,
    identity,
    of_parts,
    of_term,
    product,
    turns,
)
from derive.algebra.structure import parts, trace
from derive.expr import nodes
from derive.expr.sizes import ONE
from derive.prover.context import Context, Tactic, found
from derive.prover.factors import peeled, piece, polynomial_factors, shared_prefix
from derive.prover.facts import Fact, by_axiom, by_rule, from_facts
from derive.prover.rewriting import divides, quotient, without_units

SEMIDEFINITE, DEFINITE = Kind.SEMIDEFINITE, Kind.DEFINITE


def times(left: Fact | None, right: Fact | None) -> Fact | None:
    """The sign of a scalar times a scalar or a matrix."""
    if left is None or right is None:
        return None
    if left.poly.value == 1:
        return right
    strict = left.kind == right.kind == DEFINITE
    return from_facts(
        "definite-product" if strict else "semidefinite-product",
        *(each if strict else weakened(each) for each in (left, right)),
    )[0]


def weakened(fact: Fact) -> Fact:
    return from_facts("definiteness", fact)[0] if fact.kind == DEFINITE else fact


def summed(facts: list[Fact]) -> Fact:
    """The sign of a sum, which is definite if any of its terms is."""
    if len(facts) == 1:
        return facts[0]
    strict = next((fact for fact in facts if fact.kind == DEFINITE), None)
    if strict is None:
        return from_facts("semidefinite-sum", *facts)[0]
    facts = list(facts)
    facts.remove(strict)
    return from_facts("definite-sum", strict, summed(list(map(weakened, facts))))[0]


def traced(fact: Fact | None) -> Fact | None:
    if fact is None or fact.poly.is_scalar:
        return fact
    if fact.kind == DEFINITE:
        return from_facts("positive-trace", fact)[0]
    return from_facts("semidefiniteness", fact)[2]


def mirrored(word: Word) -> int:
    """How many letters at the end of a word are the transposes of those at its start."""
    return next((k for k in range(len(word) // 2) if word[k] != word[-1 - k].T), len(word) // 2)


def sandwiches(context: Context, poly: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Pairs M and L with L^T M L equal to the term."""
    for factors in context.written.products(poly):
        last = factors[-1]
        number, common, primitive = content(factors[0].T)
        scale, shared, other = content(last)
        if primitive == other:
            middle = product(factors[1:-1]) if len(factors) > 2 else identity(last.shape.rows)
            yield of_term(common, (), number) * inverse(of_term(shared, (), scale)) * middle, last
    prefix = shared_prefix(poly)
    for k in range(min([len(prefix), *(mirrored(word) for _, _, word in poly)]), 0, -1):
        yield peeled(poly, k, k), of_term((), flip(prefix[:k]))


def _tactics(kind: Kind) -> list[Tactic]:
    """The same reasoning shows that a term is semidefinite or that it is definite."""
    strict = kind == DEFINITE

    def evident(context: Context, poly: Poly, depth: int) -> Fact | None:
        if evident_sign(poly) > strict or at_least(poly, int(strict)):
            return by_axiom("evident-strict-order" if strict else "evident-order", poly)[0]
        return None

    def multiple(context: Context, poly: Poly, depth: int) -> Fact | None:
        """A positive multiple of a known fact."""
        number, common, primitive = content(poly)
        for known in context.multiples(kind, poly):
            scale, shared, _ = content(known.poly)
            ratio = quotient(common, shared).scaled(number / scale)
            needs = without_units(shared)
            if divides(needs, common) and (needs or primitive.atoms):
                if fact := times(context.prove(kind, ratio), known):
                    return fact
        return None

    def scaled(context: Context, poly: Poly, depth: int) -> Fact | None:
        number, common, primitive = content(poly)
        factors = [of_term((each,)) for each in common]
        if poly.is_scalar:
            pieces = (
                polynomial_factors(primitive)
                if primitive.atoms and (depth or context.level)
                else [primitive]
            )
            factors += [each ** pieces.count(each) for each in dict.fromkeys(pieces) if each.atoms]
            number *= product(each for each in pieces if not each.atoms).value
        else:
            factors.append(primitive)
        if len(factors) == 1 and abs(number) == 1:
            return None
        fact = context.prove(kind, constant(abs(number)))
        for factor in factors:
            signs = (
                (factor, -factor)
                if factor is not factors[-1]
                else (factor if number > 0 else -factor,)
            )
            signed = found(
                context.prove(kind, each, depth if len(factor) > 1 else 0) for each in signs
            )
            if signed is None:
                return None
            number, fact = number if signed.poly == factor else -number, times(fact, signed)
        return fact

    def power(context: Context, poly: Poly, depth: int) -> Fact | None:
        if not poly.is_scalar:
            return None
        if len(poly) > 1:
            factors = polynomial_factors(poly)
            half = product(factors[::2])
            return congruent(context, constant(1), half, 0) if half * half == poly else None
        ((c, monomial, _),) = poly
        if c != 1 or len(monomial) != 1 or (count := monomial[0][1]) == 1:
            return None
        atom = monomial[0][0]
        if atom.sign or count % 2 == 0:
            return None
        return congruent(context, atom.poly, of_term(((atom, count // 2),)), depth)

    def congruent(context: Context, middle: Poly, side: Poly, depth: int) -> Fact | None:
        return context.first(
            "strictly-congruent" if strict else "congruent", middle, side, depth=depth
        )

    def congruence(context: Context, poly: Poly, depth: int) -> Fact | None:
        return found(congruent(context, *pair, depth) for pair in sandwiches(context, poly))

    def by_kind(context: Context, poly: Poly, depth: int) -> Fact | None:
        atom = poly.atom
        if atom is None:
            return None
        match atom.kind:
            case "trace":
                return found(
                    of_trace(context, word, depth) for word in dict.fromkeys(turns(atom.word))
                )
            case "sum":
                context.notice([atom])
                body = context.prove(kind, parts(atom)[0], depth)
                return body and by_rule("sum_over", [body], *(i.poly for i in atom.bound))
            case "kronecker" if atom.args[0].shape.is_square:
                return context.first(f"{kind}-product", *parts(atom), depth=depth)
            case "inverse" | "det" if not strict:
                facts = context.use("semidefiniteness", parts(atom)[0], depth=depth)
                return found(fact for fact in facts[1:] if fact.poly == poly)
        return None

    def of_trace(context: Context, word: Word, depth: int) -> Fact | None:
        if word[0].shape.rows is not ONE:
            if fact := traced(context.prove(kind, of_term((), word))):
                return fact
            halves = ((of_term((), word[:k]), of_term((), word[k:])) for k in range(1, len(word)))
            return found(
                context.first("trace-of-product", left, right)
                for left, right in halves
                if left.shape.is_square and not strict
            )
        return found(
            congruent(
                context, piece(word[k:-k], word[-k].shape.rows), of_term((), word[-k:]), depth
            )
            for k in range(mirrored(word), 0, -1)
        )

    def by_terms(context: Context, poly: Poly, depth: int) -> Fact | None:
        if len(poly) < 2 or any(c < 0 for c in poly.terms.values()):
            return None
        terms = [of_parts(poly.shape, monomial, word, c) for c, monomial, word in poly]
        if not all(context.semidefinite(term) for term in terms):
            return None
        facts = [
            (strict and context.definite(term)) or context.semidefinite(term) for term in terms
        ]
        return summed([fact for fact in facts if fact])

    def as_written(context: Context, poly: Poly, depth: int) -> Fact | None:
        """A sum, a norm or an entrywise product that the problem itself has."""
        for expr, scope in (
            context.written.sources(poly) if len(poly) > 1 or "sum" in poly.key else ()
        ):
            match expr:
                case nodes.Add(terms):
                    polys = [scope(term) for term in terms]
                    if poly not in polys and all(context.semidefinite(each) for each in polys):
                        facts = [
                            (strict and context.definite(each)) or context.semidefinite(each)
                            for each in polys
                        ]
                        return summed([fact for fact in facts if fact])
                case nodes.Sum(body, _, nodes.Number(1)):
                    for inner, other in context.written.values(body):
                        (i,) = other.taken - scope.taken or (None,)
                        if (
                            i
                            and (context.notice([i]) or True)
                            and (fact := context.prove(kind, inner))
                        ) and (fact := by_rule("sum_over", [fact], i.poly)).poly == poly:
                            return fact
                case nodes.Hadamard(left, right) if not strict:
                    return context.first("schur-product", scope(left), scope(right))
        return None

    def gram(context: Context, poly: Poly, depth: int) -> Fact | None:
        """A squared norm, or a projection."""
        if poly.is_scalar:
            for side in context.written.squares if len(poly) > 1 else ():
                if content(square := trace(side.T * side))[2] == content(poly)[2]:
                    ratio = quotient(content(poly)[1], content(square)[1]).scaled(
                        content(poly)[0] / content(square)[0]
                    )
                    norm = traced(congruent(context, identity(side.shape.rows), side, 0))
                    return times(context.prove(kind, ratio), norm) if evident_sign(ratio) else None
            return None
        if strict or len(poly) > 6 or (not context.rewriter.rules and len(poly) < 2):
            return None
        if context.normal(poly.T * poly - poly)[0]:
            return None
        return context.restate(congruent(context, identity(poly.shape.rows), poly, 0), poly)

    def invertible(context: Context, poly: Poly, depth: int) -> Fact | None:
        return context.first("invertible-semidefinite", poly, depth=depth)

    shared: list[Tactic] = [
        evident,
        multiple,
        scaled,
        by_kind,
        congruence,
        by_terms,
        as_written,
        power,
        gram,
    ]
    return [*shared, invertible] if strict else shared


TACTICS = {kind: _tactics(kind) for kind in (SEMIDEFINITE, DEFINITE)}
