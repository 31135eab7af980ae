"""Recognises quadratic forms, and an eigenproblem in the equation of a stationary point."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from derive.expr.nodes import Expr, Inverse, Var
from derive.expr.sizes import ONE, Shape
from derive.expr.statements import Relation, equal
from derive.generate.symbolic.build import depends, mul
from derive.generate.symbolic.calculus import gradient_of
from derive.generate.symbolic.degree import degree
from derive.generate.symbolic.linear import NotLinear, coefficient, opened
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


@dataclass(frozen=True)
class Quadratic:
    """The scalar tr(W^T matrix W) + tr(slope^T W) + a constant, with a symmetric matrix."""

    matrix: Expr
    slope: Expr

    def weighted(self, algebra: Simplifier) -> tuple[Fraction, Expr]:
        """The matrix, as a number times what is left."""
        term = algebra.single(self.matrix)
        return term.coefficient, written_term(term.scaled(1 / term.coefficient))


def quadratic_in(scalar: Expr, variable: Var, algebra: Simplifier) -> Quadratic | None:
    if degree(scalar, [variable]) not in (1, 2):
        return None
    terms = opened(gradient_of(scalar, variable), variable, algebra)
    varying = [
        term.scaled(Fraction(1, 2)) for term in terms if depends(written_term(term), variable)
    ]
    fixed = [term for term in terms if not depends(written_term(term), variable)]
    square = Shape(variable.shape.rows, variable.shape.rows)
    matrix = written(
        [
            term.with_chain(term.chain[:-1], square)
            for term in varying
            if term.chain[-1:] == (variable,)
        ],
        square,
    )
    if variable.shape.columns is ONE and varying:
        try:
            matrix = coefficient(varying, variable, algebra)
        except NotLinear:
            return None
    elif any(term.chain[-1:] != (variable,) for term in varying) or depends(matrix, variable):
        return None
    return Quadratic(tidy(matrix, algebra), tidy(written(fixed, variable.shape), algebra))
