"""What the equation of a stationary point says: a linear system, or an eigenproblem."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE, SCALAR
from derive.expr.statements import Relation, Sign, definite, equal, full_column_rank
from derive.expr.walk import substitute
from derive.generate.page import Page
from derive.generate.symbolic.build import UNIT, depends, replace, sub, zero
from derive.generate.symbolic.eigen import eigenproblem_in
from derive.generate.symbolic.linear import (
    NotLinear,
    System,
    cleared,
    linear_system,
)
from derive.generate.symbolic.simplify import Simplifier
from derive.generate.symbolic.tidy import tidy


@dataclass(frozen=True)
class Constraint:
    equation: Relation
    multiplier: n.Var
    is_linear: bool


def write_solution(
    page: Page, variable: n.Var, stationary: Relation, constraints: Sequence[Constraint]
) -> Expr | Relation:
    """Solve for the variable and then for each multiplier, as far as the equations are linear."""
    algebra = page.algebra()
    point = _solved(page, algebra, variable, stationary.left, [stationary])
    if point is None:
        page.say("This equation is not solved here: we know no closed form for @.", variable)
        _write_constraints(page, constraints)
        return stationary
    for constraint in constraints:
        equation, multiplier = constraint.equation, constraint.multiplier
        known = equal(variable, point)
        _write_constraints(page, [constraint])
        residual = substitute(sub(equation.left, equation.right), {variable: point})
        value = _solved(page, algebra, multiplier, residual, [known])
        if value is None:
            page.say("This fixes @, for which we know no closed form.", multiplier)
            continue
        point = tidy(substitute(point, {multiplier: value}), algebra)
        page.claim("Hence", equal(variable, point), known, equal(multiplier, value))
    return point


def _write_constraints(page: Page, constraints: Sequence[Constraint]) -> None:
    page.suppose(*(each.equation for each in constraints), lead="Now assume the constraint")


def _solved(
    page: Page, algebra: Simplifier, unknown: n.Var, residual: Expr, premises: list[Relation]
) -> Expr | None:
    system = _as_linear(residual, unknown, algebra)
    if system is None or not system.is_square:
        return None
    linear = page.claim("Hence", system.equation, *premises)
    inverted = [side for side in (system.left, system.right) if side != UNIT]
    if system.unknown != unknown:
        inverted.append(system.constant)
    if any(_has_low_rank(side, algebra) for side in inverted):
        page.say("This system is singular in general, so it does not single out a point.")
        return None
    solution = system.solution(algebra)
    if system.unknown != unknown:
        solution = tidy(n.Inverse(solution), algebra)
    doubtful = [side for side in inverted if not _is_invertible(page, side)]
    page.suppose(*map(_invertible, doubtful), lead="To solve this, assume that")
    return page.claim("Hence", equal(unknown, solution), linear).right


def _as_linear(residual: Expr, unknown: n.Var, algebra: Simplifier) -> System | None:
    """The equation as it is, or as one in the inverse, or else cleared of denominators."""
    inverse, stand_in = n.Var("inverse", unknown.shape), None
    if unknown.shape.is_square and not unknown.is_scalar:
        stand_in = replace(residual, {n.Inverse(unknown): inverse})
    attempts = [(residual, unknown)]
    if stand_in is not None and not depends(stand_in, unknown):
        attempts.append((stand_in, inverse))
    attempts.append((cleared(residual, unknown, algebra), unknown))
    for equation, sought in attempts:
        try:
            system = linear_system(equation, sought, algebra)
        except NotLinear:
            continue
        if sought is inverse:
            return System(system.left, n.Inverse(unknown), system.right, system.constant)
        return system
    return None


def _invertible(factor: Expr) -> Relation:
    return Relation(Sign.NE, factor, zero(SCALAR)) if factor.is_scalar else full_column_rank(factor)


def _is_invertible(page: Page, factor: Expr) -> bool:
    if isinstance(factor, n.Mul) and all(f.is_scalar or f.shape.is_square for f in factor.factors):
        return all(_is_invertible(page, part) for part in factor.factors)
    if isinstance(factor, n.Inverse) or _invertible(factor) in page.hypotheses:
        return True
    return page.proves(_invertible(factor)) or page.proves(definite(factor))


def _has_low_rank(matrix: Expr, algebra: Simplifier) -> bool:
    return any(atom.shape.columns is ONE for atom in algebra.single(matrix).chain)


def write_eigenproblem(
    page: Page,
    sought: str,
    objective: n.Apply,
    stationary: Relation,
    constraints: Sequence[Constraint],
) -> Relation | None:
    """If the equation is A x = s B x, where s is a multiplier or depends on x, say so."""
    variable: n.Var = objective.children[0]
    algebra = page.algebra()
    unknowns = [variable, *(constraint.multiplier for constraint in constraints)]
    found = eigenproblem_in(stationary.left, unknowns, algebra)
    if found is None:
        return None
    value, right = found.value, found.right
    problem = page.claim("Hence", found.equation, stationary)
    kind = "an eigenvalue problem" if right == variable else "a generalised eigenvalue problem"
    if value.is_scalar:
        each = "@" if variable.shape.columns is ONE else "each column of @"
        page.say(f"This is {kind}: {each} is an eigenvector, with eigenvalue @.", variable, value)
    else:
        text = (
            f"This is {kind}: the columns of @ span an invariant subspace, on which it acts as @."
        )
        page.say(text, variable, value)
    _write_constraints(page, constraints)
    size = value if value.is_scalar else n.Trace(value)
    for attained in (size, n.Neg(size)):
        if page.proves(equal(objective, attained), [problem]):
            page.claim("Hence", equal(objective, attained), problem)
            end = "largest" if (sought == "maximum") == (attained is size) else "smallest"
            which = "eigenvalue" if value.is_scalar else "eigenvalues"
            page.say(f"So the best of these points belongs to the {end} {which}.")
            break
    page.say(f"This shows only which points are stationary, and not that a {sought} exists.")
    return problem
