"""Collecting factors: the shortest form that a greedy search finds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import sympy as sp

from derive.expr import nodes as n
from derive.expr.base import Node
from derive.expr.nodes import Expr
from derive.expr.sizes import SCALAR, Shape
from derive.generate.symbolic.build import add, depends, mul, rewritten
from derive.generate.symbolic.simplify import Simplifier
from derive.generate.symbolic.terms import (
    Chain,
    Term,
    collected,
    positive_first,
    written,
    written_term,
)

_MAX_FACTORED_TERMS = 16
_MAX_FRACTION_ATOMS = 6


def length(node: Node) -> int:
    """How many symbols a reader has to take in. Numbers are free."""
    known: int | None = node.__dict__.get("_length")
    if known is None:
        counts = isinstance(node, n.Var | n.Member | n.Identity | n.Ones | n.Call | n.Series)
        below = () if isinstance(node, n.Member) else node.children
        known = node.__dict__["_length"] = counts + sum(map(length, below))
    return known


def tidy(expr: Expr, algebra: Simplifier) -> Expr:
    """Like terms added and common factors taken out, at every depth."""
    return written(_factored(algebra.terms(_inside(expr, algebra)), algebra), expr.shape)


def plus_first(expr: Expr) -> Expr:
    """With D - C for -C + D, at every depth."""

    def rule(node: Any) -> Any:
        terms = list(node.terms) if isinstance(node, n.Add) else []
        first = next((k for k, term in enumerate(terms) if not isinstance(term, n.Neg)), 0)
        return n.Add((terms.pop(first), *terms)) if first else node

    return rewritten(expr, rule)


def _inside(expr: Expr, algebra: Simplifier) -> Expr:
    if isinstance(expr, n.Derivative):
        return expr
    whole = isinstance(expr, n.Series)
    return expr.map(
        lambda child: (tidy if whole or isinstance(child, n.Add) else _inside)(child, algebra)
    )


def _factored(terms: Sequence[Term], algebra: Simplifier) -> list[Term]:
    terms = collected(terms)
    if len(terms) > _MAX_FACTORED_TERMS:
        return terms
    for group in _groups(terms):
        # Among plain scalars, a bracket costs a reader more than a repeated symbol does.
        price = 2 if group[0].shape == SCALAR and len(group) > 1 else 0
        for joined in _joined(group, algebra):
            if _length(joined) + price < _length(group):
                place = terms.index(group[0])
                rest = [term for term in terms if term not in group]
                return _factored([*rest[:place], *joined, *rest[place:]], algebra)
    return terms


def _length(terms: Sequence[Term]) -> int:
    return sum(length(written_term(term)) for term in terms)


def _groups(terms: Sequence[Term]) -> list[list[Term]]:
    """The sets of terms that share something, the most promising first."""
    sharing: dict[tuple[str, Any], list[Term]] = {}
    for term in terms:
        sharing.setdefault(("chain", term.chain), []).append(term)
        if term.chain:
            sharing.setdefault(("left", term.chain[:1]), []).append(term)
            sharing.setdefault(("right", term.chain[-1:]), []).append(term)
        if (series := _lone_sum(term)) is not None:
            sharing.setdefault(("range", series.children[1:]), []).append(term)
        for base, exponent in term.scalars:
            sharing.setdefault(("above" if exponent > 0 else "below", (base,)), []).append(term)
    savings = {
        tuple(group): (len(group) - 1) * sum(map(length, shared))
        for (_, shared), group in sharing.items()
        if len(group) > 1
    }
    groups = [list(group) for group in sorted(savings, key=lambda group: -savings[group])]
    groups.sort(key=lambda group: not _are_like_fractions(group))
    return groups + [[term] for term in terms if _has_compound_denominator([term])]


def _joined(group: Sequence[Term], algebra: Simplifier) -> Iterator[list[Term]]:
    first = group[0]
    sums = [series for term in group if (series := _lone_sum(term)) is not None]
    if len(sums) == len(group) > 1 and len({series.children[1:] for series in sums}) == 1:
        pairs = zip(group, sums, strict=True)
        body = add(*(mul(written_term(term.weight), series.body) for term, series in pairs))
        yield algebra.terms(n.Sum(tidy(body, algebra), *sums[0].children[1:]))
    if _are_like_fractions(group):
        bare = Term(first.shape, chain=first.chain)
        for weight in sorted(_fractions([term.weight for term in group], algebra), key=length):
            terms = algebra.terms(weight)
            if first.shape == SCALAR:
                yield terms
            else:
                yield [algebra.times(algebra.bracket(positive_first(terms), SCALAR), bare)]
    if len(group) < 2:
        return
    left = _common_start([term.chain for term in group])
    right = _common_start([term.chain[len(left) :][::-1] for term in group])[::-1]
    common = _common_scalars(group)
    if not (left or right or common.scalars):
        return
    shape = Shape(
        left[-1].shape.columns if left else first.shape.rows,
        right[0].shape.rows if right else first.shape.columns,
    )
    cores = [term.chain[len(left) : len(term.chain) - len(right)] for term in group]
    shape = shape if any(cores) else SCALAR
    inside = [t.over(common).with_chain(core, shape) for t, core in zip(group, cores, strict=True)]
    inside = algebra.terms(written(inside, shape))
    core = algebra.bracket(positive_first(_factored(inside, algebra)), shape)
    joined = algebra.times(common, *map(Term.of, left), core, *map(Term.of, right))
    yield [joined.with_chain(joined.chain, first.shape)]


def _lone_sum(term: Term) -> n.Sum | None:
    """The sum of matrices that a term is a multiple of, if its index is not in the weight."""
    match term.chain:
        case (n.Sum() as series,) if not depends(written_term(term.weight), series.index):
            return series
    return None


def _common_start(chains: Sequence[Chain]) -> Chain:
    size = 0
    while all(size < len(chain) and chain[size] == chains[0][size] for chain in chains):
        size += 1
    return chains[0][:size]


def _common_scalars(terms: Sequence[Term]) -> Term:
    common = []
    for base, _ in terms[0].scalars:
        exponents = [dict(term.scalars).get(base, 0) for term in terms]
        if min(exponents) > 0 or max(exponents) < 0:
            common.append((base, min(exponents, key=abs)))
    return Term(scalars=tuple(common))


def _are_like_fractions(terms: Sequence[Term]) -> bool:
    return len({term.chain for term in terms}) == 1 and _has_compound_denominator(terms)


def _has_compound_denominator(terms: Sequence[Term]) -> bool:
    return any(isinstance(base, n.Add) and k < 0 for term in terms for base, k in term.scalars)


def _fractions(weights: Sequence[Term], algebra: Simplifier) -> list[Expr]:
    """Other ways to write a sum of scalar fractions, found by SymPy's polynomial arithmetic."""
    symbols: dict[Expr, Any] = {}

    def rational(terms: Sequence[Term]) -> Any:
        return sum(
            sp.Rational(term.coefficient) * sp.Mul(*(atom(base) ** k for base, k in term.scalars))
            for term in terms
        )

    def atom(base: Expr) -> Any:
        if isinstance(base, n.Add):
            return rational(algebra.terms(base))
        return symbols.setdefault(base, sp.Symbol(f"t{len(symbols):03}"))

    def tree(value: Any) -> Expr:
        if value.is_Rational:
            return n.number(Fraction(value.p, value.q))
        if value.is_Pow:
            return n.Power(tree(value.base), tree(value.exp))
        if value.is_Symbol:
            return atoms[value]
        return (add if value.is_Add else mul)(*map(tree, value.args))

    total = rational(weights)
    if len(symbols) > _MAX_FRACTION_ATOMS or any(abs(k) > 4 for w in weights for _, k in w.scalars):
        return []
    atoms = {symbol: base for base, symbol in symbols.items()}
    whole = sp.factor(total)
    above, below = sp.fraction(whole)
    forms = [whole]
    # Split by the symbols that are not in the denominator, as in 1/(1 + e) - y.
    loose = [symbol for symbol in atoms if above.has(symbol) and not below.has(symbol)]
    if loose:
        parts = sp.Poly(above, *loose).terms()
        monomials = (sp.Mul(*map(pow, loose, powers)) for powers, _ in parts)
        weighted = zip(monomials, parts, strict=True)
        forms.append(sp.Add(*(monomial * sp.factor(c / below) for monomial, (_, c) in weighted)))
    return [algebra.simplify(tree(each)) for each in forms]
