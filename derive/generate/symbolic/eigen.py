"""Recognises an eigenproblem in the equation of a stationary point."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from derive.expr.nodes import Expr, Inverse, Var
from derive.expr.statements import Relation, equal
from derive.generate.symbolic.build import depends, mul
from derive.generate.symbolic.simplify import Simplifier
from derive.generate.symbolic.terms import Term, written, written_term
from derive.generate.symbolic.tidy import tidy


@dataclass(frozen=True)
class Eigenproblem:
    """`left` is A x and `right` is B x; `value` is a scalar, or a matrix that follows B x."""

    left: Expr
    value: Expr
    right: Expr

    @property
    def equation(self) -> Relation:
        factors = (self.value, self.right) if self.value.is_scalar else (self.right, self.value)
        return equal(self.left, mul(*factors))


def eigenproblem_in(
    residual: Expr, unknowns: Sequence[Var], algebra: Simplifier
) -> Eigenproblem | None:
    """`unknowns` are the variable and then the multipliers. Only `value` may hold a multiplier."""
    variable = unknowns[0]

    def is_known(expr: Expr) -> bool:
        return not any(depends(expr, unknown) for unknown in unknowns)

    # Each term is a known matrix, times the variable, times a weight that is not known.
    groups: dict[Hashable, list[Term]] = {}
    weights: dict[Hashable, Expr] = {}
    for term in algebra.terms(residual, lambda part: not is_known(part)):
        place = term.chain.index(variable) + 1 if variable in term.chain else 0
        before, after = term.chain[:place], term.chain[place:]
        if not place or not all(map(is_known, before[:-1])) or any(map(is_known, after)):
            return None
        scalars = Term(scalars=tuple(power for power in term.scalars if not is_known(power[0])))
        weight = algebra.times(scalars, *map(Term.of, after))
        weights[weight.key] = written_term(weight)
        groups.setdefault(weight.key, []).append(term.over(scalars).with_chain(before, term.shape))
    if len(groups) != 2:
        return None
    keys = sorted(groups, key=lambda key: any(depends(weights[key], each) for each in unknowns[1:]))
    first, second = (
        algebra.single(tidy(written(groups[k], variable.shape), algebra)) for k in keys
    )
    ratio = algebra.single(mul(weights[keys[1]], Inverse(weights[keys[0]])))
    value = written_term(ratio.scaled(-second.coefficient / first.coefficient))
    left, right = (written_term(side.scaled(1 / side.coefficient)) for side in (first, second))
    return Eigenproblem(left, value, right)
