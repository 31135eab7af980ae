"""Discriminant analysis for many classes: the determinant ratio and the trace ratio."""

from derive.expr.nodes import Block, Det, Div, Expr, Inverse, Trace, number
from derive.expr.statements import (
    Pattern,
    Relation,
    Sign,
    definite,
    equal,
    full_column_rank,
    symmetric,
)
from derive.expr.stock import from_sympy, to_sympy
from derive.expr.walk import substitute
from derive.generate.derivative.steps import write_gradient
from derive.generate.page import Page
from derive.generate.symbolic.build import T, form, matrix, mul, sub, zero
from derive.generate.symbolic.eigen import eigenproblem_in

SCRIPT = """
S_b, S_w, W = symmetric("S_b", 3), symmetric("S_w", 3), matrix("W", 3, 2)
multipliers = symmetric("Lambda", 2)

# The Lagrangian is stationary where S_b W = S_w W Lambda.
lagrangian = (W.T * S_b * W - multipliers * (W.T * S_w * W - sp.eye(2))).trace()
left, right = formula(S_b=S_b, V=W, S_w=S_w, Lambda=multipliers)
assert identical(derivative(lagrangian, W), 2 * (left - right))

# Its leading eigenvectors make the determinant ratio stationary, and not the trace ratio.
example = assign((S_b, "5 2 1  2 4 -1  1 -1 3"), (S_w, "4 1 0  1 3 1  0 1 2"))
derived = eigenvectors(*at(example, [S_b, S_w]), 2, largest=True)
between, within = at(example, [W.T * S_b * W, W.T * S_w * W])
point = dict(zip(W, derived))
assert is_stationary(between.det(method="berkowitz") / within.det(method="berkowitz"), [], point)
assert not is_stationary(between.trace() / within.trace(), [], point)"""


def write(page: Page) -> Relation:
    S_b, S_w, W = matrix("S_b", "n", "n"), matrix("S_w", "n", "n"), matrix("W", "n", "d")
    page.let(S_b, S_w, W)
    page.suppose(symmetric(S_b), definite(S_w), definite(form(S_b, W)))
    conditions = []
    for name, measure, title in (("R", Trace, "trace"), ("J", Det, "determinant")):
        body = Div(measure(form(S_b, W)), measure(form(S_w, W)))
        ratio = page.function(name, W, body, f"Define the {title} ratio")
        gradient = write_gradient(page, ratio, W)
        stationary = page.set_to_zero(ratio, W, gradient)
        found = eigenproblem_in(gradient, [W], page.algebra())
        assert found is not None
        conditions.append(page.claim("Hence", found.equation, stationary))
    assert found is not None

    M = page.define("M", found.value)
    B = matrix("B", "d", "d")
    page.let(B, be="a change of basis")
    page.suppose(full_column_rank(B))
    diagonal = page.define(r"\Lambda", mul(Inverse(B), M, B))
    V = page.define("V", mul(W, B))
    result = page.claim("Hence", equal(mul(S_b, V), mul(S_w, V, diagonal)), conditions[1])
    page.chain(
        "We also have", substitute(ratio, {W: V}), (ratio, "the determinant of the basis cancels")
    )
    page.say("The basis is ours to choose.")
    page.cite(
        "the theorem on diagonalising two quadratic forms at once", Pattern(diagonal, "diagonal")
    )
    page.say("So the columns of @ are generalised eigenvectors, each with its own eigenvalue.", V)
    page.end_paragraph()

    page.say("The trace ratio asks for one eigenvalue shared by all columns, which is more.")
    _write_counterexample(page)
    return result


def _write_counterexample(page: Page) -> None:
    page.say("For a counterexample, let the within-class scatter be the identity.")
    P = page.define(
        "P", _literal((2, 0, 0), (0, 1, 0), (0, 0, 0)), "Define the between-class scatter"
    )
    E = page.define("E", _literal((1, 0), (0, 1), (0, 0)), "Define the directions")
    between, within = form(P, E), mul(T(E), E)
    page.say("The determinant ratio is stationary there, and the trace ratio is not.")
    page.claim("We have", equal(mul(P, E), mul(E, Inverse(within), between)))
    residual = sub(mul(P, E), mul(Div(Trace(between), Trace(within)), E))
    value = from_sympy(to_sympy(page.unfold(residual)).doit())
    assert isinstance(value, Expr)
    page.chain("We also have", residual, (value, ""), (Sign.NE, zero(value.shape), ""))


def _literal(*rows: tuple[int, ...]) -> Block:
    return Block(tuple(tuple(map(number, row)) for row in rows))
