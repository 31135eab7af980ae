"""The argument that every decomposition shares, from A = F G to the solution of least norm."""

from __future__ import annotations

from derive.expr.nodes import Expr, Inverse
from derive.expr.statements import Relation, Sign, equal
from derive.generate.page import Page
from derive.generate.symbolic.build import ZERO, T, matrix, mul, squared_norm, sub
from derive.generate.symbolic.simplify import Simplifier

b = matrix("b", "m")


def least_norm_script(factors: str, method: str, full_rank: bool = False) -> str:
    """A script in which SymPy's `method` gives the factors, whose names are `factors`."""
    last = "[5, 1, -2, 0]" if full_rank else "[3, 3, 1, 1]"
    arguments = ", ".join(f"{name}={name}" for name in factors)
    return f"""
A = sp.Matrix([[1, 2, 0, 1], [2, 1, 1, 0], {last}]).T
x, b = matrix("x", 3), matrix("b", 4)

# Of the points where the gradient vanishes, the shortest is orthogonal to the null space.
gradient = derivative(sum(entry**2 for entry in A * x - b), x)
derived = at(sp.solve([*gradient, *(v.dot(x) for v in A.nullspace())], list(x)), x)
assert identical(derived, A.pinv() * b)

# The factors give the same, for every b.
{", ".join(factors)} = A.{method}()
assert agree(derived.jacobian(b), formula({arguments}, b=b).jacobian(b))"""


def write_least_norm_solution(page: Page, algebra: Simplifier, A: Expr, F: Expr, G: Expr) -> Expr:
    """`A` is defined as `F` times `G`, of full column and row rank. Gives the solution."""
    x = matrix("x", A.shape.columns)
    page.let(x)
    lead = "The least-squares solutions are those that satisfy the normal equations"
    normal = page.impose(lead, mul(T(A), A, x), mul(T(A), b))
    factored = equal(*(algebra.simplify(page.unfold(side)) for side in normal.children))
    page.claim("Hence", factored, normal, reason="substitute the factors")
    undo = mul(Inverse(mul(T(F), F)), _left_inverse(T(G)))
    reduced = equal(*(algebra.simplify(mul(undo, side)) for side in factored.children))
    page.claim("Hence", reduced, factored, reason="cancel the factors of full rank on the left")
    solution = algebra.simplify(mul(T(_left_inverse(T(G))), reduced.right))
    if G.shape.is_square:
        page.claim("Hence", equal(x, solution), reduced)
        page.say("So there is at most one solution, and there is one, because the following holds.")
        page.claim("We have", equal(mul(T(A), A, solution), normal.right))
        return solution

    best = page.define(r"\hat{x}", solution)
    page.chain(
        "Hence",
        sub(squared_norm(x), squared_norm(best)),
        (squared_norm(sub(x, best)), "the cross term vanishes"),
        (Sign.GE, ZERO, ""),
        using=[reduced],
    )
    page.claim("We also have", Relation(Sign.EQ, mul(T(A), A, best), normal.right))
    page.say("So @ is a least-squares solution, and every other one is longer.", best)
    return solution


def _left_inverse(tall: Expr) -> Expr:
    return Inverse(tall) if tall.shape.is_square else mul(Inverse(mul(T(tall), tall)), T(tall))
