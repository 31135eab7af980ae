"""Minima and maxima: the Lagrangian, its stationary points, and what is known of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from derive.expr import nodes as n
from derive.expr.latex import latex
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE
from derive.expr.statements import Relation, equal
from derive.generate.derivation import Derivation
from derive.generate.errors import GenerationError
from derive.generate.gradient import write_gradient
from derive.generate.optimality import Candidate, write_optimality
from derive.generate.page import Page
from derive.generate.request import open_request
from derive.generate.stationary import Constraint, write_eigenproblem, write_solution
from derive.generate.symbolic.build import (
    add,
    depends,
    fresh_name,
    inner,
    is_zero,
    mul,
    neg,
    squared_norm,
    sub,
    zero,
)
from derive.generate.symbolic.calculus import gradient_of
from derive.generate.symbolic.simplify import euclidean


def minimize(
    expr: Any, wrt: Any, subject_to: Sequence[Any] = (), given: Sequence[Any] = ()
) -> Derivation:
    """`.result` is the stationary point if it can be solved for, and else its equation."""
    return _optimize("minimum", expr, wrt, subject_to, given)


def maximize(
    expr: Any, wrt: Any, subject_to: Sequence[Any] = (), given: Sequence[Any] = ()
) -> Derivation:
    """`.result` is the stationary point if it can be solved for, and else its equation."""
    return _optimize("maximum", expr, wrt, subject_to, given)


def _optimize(
    sought: str, expr: Any, wrt: Any, subject_to: Sequence[Any], given: Sequence[Any]
) -> Derivation:
    request = open_request(sought.capitalize(), expr, wrt, subject_to, given)
    page, variable = request.page, request.variable
    if not isinstance(variable, n.Var):
        raise GenerationError(f"the variable must be a whole symbol, not `{latex(variable)}`")
    f = page.function(request.fresh("f", "g", "h", r"\phi"), variable, request.objective)
    result = write_optimum(page, sought, f, request.constraints)
    return Derivation(page, page.unfold(result), request.inputs)


def write_optimum(
    page: Page, sought: str, objective: n.Apply, equations: Sequence[Relation] = ()
) -> Expr | Relation:
    """Seek the minimum or the maximum of a function that the page defines."""
    variable: n.Var = objective.children[0]
    function = objective
    constraints: list[Constraint] = []
    if equations:
        function, constraints = _write_lagrangian(page, objective, variable, equations)
    gradient = write_gradient(page, function, variable)
    if is_zero(gradient):
        page.say("So every point is stationary.")
        return equal(gradient, gradient)
    if not depends(gradient, variable) and not constraints:
        text = f"This does not involve @, so there is no {sought} unless it is zero everywhere."
        page.say(text, variable)
        return equal(gradient, zero(gradient.shape))
    stationary = page.set_to_zero(function, variable, gradient)
    eigenproblem = write_eigenproblem(page, sought, objective, stationary, constraints)
    if eigenproblem is not None:
        return eigenproblem
    result = write_solution(page, variable, stationary, constraints)
    write_optimality(page, sought, Candidate(objective, function, stationary, constraints))
    return result


def _write_lagrangian(
    page: Page, objective: n.Apply, variable: n.Var, equations: Sequence[Relation]
) -> tuple[n.Apply, list[Constraint]]:
    algebra = page.algebra()
    body = page.unfold(objective, objective)
    known: list[Any] = [*page.definitions, *page.definitions.values(), *page.hypotheses, *equations]
    terms, constraints = [body], []
    for equation in equations:
        if not depends(equation.left, variable):
            equation = equal(equation.right, equation.left)
        equation = _without_root(equation)
        gap = sub(equation.left, equation.right)
        vector = [r"\nu", r"\eta", r"\xi"] if ONE in gap.shape else [r"\Lambda", r"\Gamma"]
        names = [r"\lambda", r"\mu", r"\nu"] if gap.is_scalar else vector
        multiplier = n.Var(fresh_name(names, *known), gap.shape)
        known.append(multiplier)
        page.let(multiplier, be="a Lagrange multiplier")
        if not gap.is_scalar and algebra.is_symmetric(gap):
            lead = "Its constraint is symmetric, so we may assume that"
            page.suppose(equal(n.Transpose(multiplier), multiplier), lead=lead)
        term = mul(multiplier, gap) if gap.is_scalar else inner(multiplier, gap)
        is_linear = not depends(algebra.simplify(gradient_of(term, variable)), variable)
        # The sign is free. This one makes the multiplier of a quadratic form an eigenvalue.
        terms.append(term if is_linear or isinstance(body, n.Neg) else neg(term))
        constraints.append(Constraint(equation, multiplier, is_linear))
    name = fresh_name(["L", r"\mathcal{L}"], *known)
    return page.function(name, variable, add(*terms), "Define the Lagrangian"), constraints


def _without_root(equation: Relation) -> Relation:
    """A constraint on a norm is squared, so that its gradient is linear."""
    inside, value = euclidean(equation.left), equation.right
    if inside is None or not isinstance(value, n.Number):
        return equation
    return equal(squared_norm(inside), n.number(value.value**2))
