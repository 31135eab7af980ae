"""Whether a stationary point is the optimum. It is called so only when that has been proved."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE
from derive.expr.statements import Relation, Sign, Statement, definite, positive
from derive.expr.walk import substitute, walk
from derive.generate.errors import GenerationError
from derive.generate.gradient import hessian_of, write_hessian
from derive.generate.page import Page
from derive.generate.stationary import Constraint
from derive.generate.symbolic.build import ZERO, depends, fresh_name, literal, sub, zero
from derive.generate.symbolic.simplify import Simplifier, euclidean

_SIGNS = {"minimum": (Sign.GE, Sign.SUCCEQ), "maximum": (Sign.LE, Sign.PRECEQ)}


@dataclass(frozen=True)
class Candidate:
    objective: n.Apply
    function: n.Apply  # the Lagrangian, or else the objective again
    stationary: Relation
    constraints: Sequence[Constraint]


def write_optimality(page: Page, sought: str, candidate: Candidate) -> None:
    """A point that is best for the Lagrangian, and feasible, is best among the feasible."""
    other = "maximum" if sought == "minimum" else "minimum"
    for kind in (sought, other):
        if write_comparison(page, kind, candidate) or _write_curvature(page, kind, candidate):
            if candidate.constraints:
                text = "Where the constraints hold, @ and @ agree."
                page.say(text, candidate.function, candidate.objective)
            among = " under the constraints" if candidate.constraints else ""
            instead = "" if kind == sought else f", and not the {sought} that was asked for"
            page.say(f"So such a point is a global {kind}{among}{instead}.")
            return
    page.say(f"Such a point is only shown to be stationary; whether it is a {sought} is left open.")


def write_comparison(page: Page, kind: str, candidate: Candidate) -> bool:
    """For a quadratic, the rise from a stationary point to any other is its quadratic part."""
    function = candidate.function
    variable: n.Var = function.children[0]
    known = (*page.definitions, *page.definitions.values(), *page.hypotheses)
    name = fresh_name("zuv" if variable.shape.columns is ONE else "ZUV", *known)
    other = n.Var(name, variable.shape)
    body = page.unfold(function, function)
    if _degree(body, variable) != 2:
        return False
    square = substitute(
        Simplifier().simplify(_leading(body, variable)), {variable: sub(other, variable)}
    )
    sign = _SIGNS[kind][0]
    rise = sub(substitute(function, {variable: other}), function)
    if not page.proves(Relation(sign, square, ZERO)):
        return False
    if not page.proves(Relation(Sign.EQ, rise, square), [candidate.stationary]):
        return False
    page.let(other, be="any other point")
    page.chain(
        "Hence",
        rise,
        (square, "the gradient vanishes"),
        (sign, ZERO, ""),
        using=[candidate.stationary],
    )
    return True


def _degree(expr: Expr, variable: n.Var) -> int | None:
    """The degree as written, or `None` for what is no polynomial in the variable."""
    if not depends(expr, variable):
        return 0
    if expr == variable:
        return 1
    parts: Sequence[Expr] = expr.children
    match expr:
        case n.Power(base, exponent) if literal(exponent) == 2:
            parts = [base if (inside := euclidean(base)) is None else inside] * 2
        case n.Div(_, below) if not depends(below, variable):
            pass
        case n.Add() | n.Mul() | n.Neg() | n.Transpose() | n.Trace() | n.Sum() | n.Entry():
            pass
        case n.Hadamard() | n.Diag() | n.Diagonal():
            pass
        case _:
            return None
    degrees = [degree for part in parts if (degree := _degree(part, variable)) is not None]
    if len(degrees) < len(parts):
        return None
    return max(degrees) if isinstance(expr, n.Add) else sum(degrees)


def _leading(expr: Expr, variable: n.Var) -> Expr:
    """A polynomial with only its terms of the highest degree, at every depth."""
    if not depends(expr, variable):
        return expr
    if isinstance(expr, n.Add):
        degree = _degree(expr, variable)
        kept = [_leading(t, variable) for t in expr.terms if _degree(t, variable) == degree]
        return n.Add(tuple(kept)) if len(kept) > 1 else kept[0]
    leading = expr.map(lambda part: _leading(part, variable))
    if isinstance(leading, n.Norm) and isinstance(leading.operand, n.Neg):
        return n.Norm(leading.operand.operand, leading.kind)
    return leading


def _write_curvature(page: Page, kind: str, candidate: Candidate) -> bool:
    """A Hessian of one sign, on a convex domain, makes every stationary point global."""
    function, gradient = candidate.function, candidate.stationary.left
    variable: n.Var = function.children[0]
    body = page.unfold(function)
    if variable.shape.columns is not ONE or _degree(body, variable) in (0, 1, 2):
        return False
    limits = [fact for fact in page.hypotheses if depends(page.unfold(fact), variable)]
    if not all(_is_convex(page.unfold(fact), variable) for fact in limits):
        return False
    try:
        hessian = hessian_of(gradient, variable, page.algebra())[-1]
    except GenerationError:
        return False
    curved = Relation(_SIGNS[kind][not variable.is_scalar], hessian, zero(hessian.shape))
    if not (page.proves(curved) and _is_smooth(page, body, variable)):
        return False
    write_hessian(page, function, variable, gradient)
    page.claim("Then", curved)
    page.say(f"This makes the function {'convex' if kind == 'minimum' else 'concave'}.")
    return True


def _is_convex(fact: Statement, variable: n.Var) -> bool:
    if not isinstance(fact, Relation) or fact.sign is Sign.NE:
        return False
    return all(_degree(side, variable) in (0, 1) for side in fact.children)


def _is_smooth(page: Page, body: Expr, variable: n.Var) -> bool:
    """Whether it has a Hessian wherever the hypotheses hold, so that no pole divides its domain."""
    for part in walk(body):
        needs: Statement | None = None
        match part:
            case _ if not depends(part, variable):
                pass
            case n.Call("log" | "sqrt", inside) | n.Div(_, inside) if depends(inside, variable):
                needs = positive(inside)
            case n.Inverse(inside):
                needs = definite(inside)
            case n.Power(base, exponent) if base != n.Constant("e"):
                k = literal(exponent)
                needs = None if k and k > 0 and k.denominator == 1 else positive(base)
            case n.Call("abs" | "sign" | "tan") | n.Extreme():
                return False
            case n.Norm():
                squares = (n.Power(part, n.number(2)),)
                users = (user for user in walk(body) if part in user.children)
                if body == part or euclidean(part) is None or any(u not in squares for u in users):
                    return False
        if needs is not None and not page.proves(needs):
            return False
    return True
