"""Slopes, the special functions and the matrix exponential."""

import pytest

from derive.expr import nodes as n
from derive.expr.signatures import FUNCTIONS, OPERATORS
from derive.expr.statements import Statement
from derive.trial.evaluate import RULES
from derive.trial.outcome import Effort, Inconclusive

from .trees import (
    D,
    N,
    Tree,
    calls,
    det,
    exp,
    expm,
    eye,
    function,
    gamma,
    holds,
    inv,
    log,
    make,
    num,
    outcome,
    pi,
    slope,
    sqrt,
    step,
    symbols,
    tr,
    twins,
)

x, y, t = symbols("x y t")
u, v = symbols("u v", "d")
A, B = symbols("A B", "d", "d")
f, g, F = function("f"), function("g"), function("F", "m")
arcsin, arccos, arctan, erf, digamma = calls("arcsin arccos arctan erf digamma")

TWINS = [
    (D(f(g(x)), x) == slope(f(g(x))) * slope(g(x)), D(f(g(x)), x) == slope(f(x)) * slope(g(x))),
    (D(slope(f(x * x)), x) == 2 * x * slope(f(x * x), 0, 0), slope(f(x), 0, 0) == slope(f(x))),
    (D(f(A * u), u) == A.T * slope(f(A * u)), D(f(A * u), u) == A * slope(f(A * u))),
    (D(F(A * u), u) == slope(F(A * u)) * A, D(F(A * u), u) == slope(F(u)) * A),
    (D(D(f(u, v), u), v) == slope(f(u, v), 0, 1), D(D(f(u, v), u), v) == slope(f(u, v), 1, 0)),
    (D(f(A), A) == slope(f(A)), D(f(A), A) == slope(f(A)).T),
    (gamma(x + 1) == x * gamma(x), gamma(N + 1) == (N + 1) * gamma(N)),
    (gamma(num(1, 2)) == sqrt(pi), gamma(num(3, 2)) == sqrt(pi)),
    (D(gamma(x), x) == gamma(x) * digamma(x), D(gamma(x), x) == digamma(x)),
    (D(digamma(x + 1) - digamma(x), x) == -1 / x**2, digamma(x + 1) == digamma(x) - 1 / x),
    (arcsin(x) + arccos(x) == pi / 2, arcsin(x) == arccos(x)),
    (D(arccos(x), x) == -1 / sqrt(1 - x**2), D(arcsin(x), x) == -1 / sqrt(1 - x**2)),
    (D(arctan(x), x) == 1 / (1 + x**2), arctan(x) + arctan(1 / x) == pi / 2),
    (D(erf(x), x) == 2 * exp(-(x**2)) / sqrt(pi), D(erf(x), x) == exp(-(x**2)) / sqrt(pi)),
    (x * step(x) == (x + abs(x)) / 2, step(7 * x - 100 * y - 1) + step(1 + 100 * y - 7 * x) == 1),
    (D(x * step(x), x) == step(x), step(x + 500) == 1),
    (det(expm(A)) == exp(tr(A)), expm(A + B) == expm(A) * expm(B)),
    (D(D(expm(t * A), t), t) == A * A * expm(t * A), D(expm(A + t * B), t) == B * expm(A + t * B)),
    (D(tr(expm(A)), A) == expm(A).T, expm(A) * expm(-A.T) == eye("d")),
]


@pytest.mark.parametrize("claims", TWINS)
def test_a_true_claim_agrees_and_its_twin_is_refuted(claims):
    twins(*claims)


def test_the_slope_of_an_unknown_function_is_its_derivative():
    h = function("h", opacity=n.Opacity.UNKNOWN)
    assert holds(D(h(2 * x), x) == 2 * slope(h(2 * x)))


def test_a_factorial_is_exact():
    assert outcome(gamma(num(6)) == 24).left == "120"


def test_what_trials_do_not_know_is_inconclusive():
    class Novel(n.Expr):
        pass

    class Rumour(Statement):
        pass

    for effort in Effort:
        assert isinstance(outcome(type(x)(Novel()) == x, effort=effort), Inconclusive)
        assert isinstance(outcome(x == y, Rumour(), effort=effort), Inconclusive)


def test_every_kind_of_expression_has_a_value():
    kinds = [x for x in vars(n).values() if isinstance(x, type) and issubclass(x, n.Expr)]
    kinds += OPERATORS.values()
    concrete = {kind for kind in kinds if not any(kind in other.__bases__ for other in kinds)}
    assert concrete == set(RULES)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_has_the_derivative_that_its_values_imply(name):
    [call] = calls(name)
    quotient = (call(x + t) - call(x)) / t
    assert holds(D(call(x), x) == make(n.Limit, quotient, t, 0))


def test_unknown_matrices_are_not_symmetric():
    X = function("X", "d", "d", n.Opacity.UNKNOWN)(t)
    assert holds(D(log(det(X)), t) == tr(inv(X) * D(X, t)))
    assert outcome(D(log(det(X)), t) == tr(inv(X).T * D(X, t)), effort=Effort.GLANCE).disagreed
    assert holds(X ** num(1, 2) * X ** num(1, 2) == X)


def test_unknown_numbers_are_sometimes_probabilities():
    p = function("p", opacity=n.Opacity.UNKNOWN)(x)
    assert holds(log(p * (1 - p)) == log(p) + log(1 - p), effort=Effort.GLANCE)


def test_a_positive_function_is_positive_but_its_slope_need_not_be():
    p = Tree(n.Apply("p", (x.node,), x.node.shape, n.Opacity.ARBITRARY, True))
    twins(p > 0, D(p, x) > 0)
    assert isinstance(outcome(x == y, p == -1), Inconclusive)


def test_a_hard_hypothesis_on_unknown_terms_spoils_nothing():
    h, p = (function(name, opacity=n.Opacity.UNKNOWN) for name in "hp")
    for hard in (exp(h(t)) + h(t) ** 2 == -1, exp(h(x)) + h(x) ** 2 == -1):
        found = outcome(p(x) * y == 2 * p(x), y == 2, hard, effort=Effort.GLANCE)
        assert found.opaque and not found.degenerate
    assert not outcome(x == 1, exp(h(x)) + (x - 1) ** 2 <= 0).disagreed


def test_an_irrational_equation_is_not_met_by_a_rounded_zero():
    h = function("h", opacity=n.Opacity.UNKNOWN)
    assert not holds(h(y) * x == x, (y - exp(t)) * x == 0)
