"""Each operator has its three homes: a signature, an algebra and a value."""

import math
import subprocess
import sys
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp

from derive.expr import nodes as n
from derive.expr.latex import latex
from derive.expr.signatures import FUNCTIONS, OPERATORS, signature_of
from derive.expr.sizes import Shape
from derive.expr.statements import Problem, Relation, Sign, equal, positive
from derive.expr.stock import from_sympy, to_sympy
from derive.expr.walk import substitute
from derive.generate.code import helpers
from derive.generate.code.arguments import Arguments
from derive.generate.code.function import Function
from derive.generate.errors import GenerationError
from derive.generate.scripts.helpers import inverse
from derive.generate.symbolic.build import inner, ones
from derive.generate.symbolic.calculus import gradient_of
from derive.kernel.replay import replay
from derive.prover.search import MAX_STEPS, Stuck, find_proof
from derive.trial.outcome import Agreement, Effort
from derive.trial.search import try_out

t, x, A = n.Var("t"), n.Var("x", Shape.of(2)), n.Var("A", Shape.of(2, 2))
VALUES = {t: np.array(0.375), x: np.array([0.25, 0.5]), A: np.array([[0.5, 0.25], [0.125, 0.75]])}
CALLS = [n.Call(name, operand) for name in FUNCTIONS for operand in (t, x, A)]
EVERY = CALLS + [kind(x if kind is n.Diag else A) for kind in OPERATORS.values()]


def with_numpy(formula, symbol, value):
    space = {**vars(helpers), "math": math}
    exec(Function(Arguments([symbol, formula]), [formula]).source("f", [symbol], []), space)
    return space["f"](value)


@pytest.mark.parametrize(
    "node", [each for each in EVERY if signature_of(each).of_number], ids=latex
)
def test_its_value_at_a_number_is_that_of_sympy(node):
    value = to_sympy(node.with_children(n.number(Fraction(3, 8)))).doit()
    found = np.array(value.evalf(), dtype=float).item()
    assert signature_of(node).of_number(0.375) == pytest.approx(found)


def test_the_signatures_are_read_without_sympy():
    code = "import sys, derive.expr.signatures; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("node", EVERY, ids=latex)
def test_sympy_and_numpy_agree(node):
    value = VALUES[node.operand]
    exact = (
        sp.Rational(float(value)) if node.operand is t else sp.Matrix(value).applyfunc(sp.Rational)
    )
    stock = to_sympy(node)
    assert from_sympy(stock, [sp.I]) == node
    results = [stock.subs(to_sympy(node.operand), exact).doit()]
    if code := signature_of(node).explicit:
        results.append(eval(code.format("M"), {"sp": sp, "inverse": inverse, "M": exact}))
    for result in results:
        found = np.array(result.evalf(), dtype=float).squeeze()
        np.testing.assert_allclose(with_numpy(node, node.operand, value), found, rtol=1e-13)


@pytest.mark.parametrize("node", EVERY, ids=latex)
def test_a_written_derivative_is_the_slope_or_is_refused(node):
    symbol, value, h = node.operand, VALUES[node.operand], 1e-6
    total = inner(ones(node.shape), n.Hadamard(node, node))
    if isinstance(reason := signature_of(node).pullback, str):
        with pytest.raises(GenerationError, match=reason):
            gradient_of(total, symbol)
        return
    gradient = with_numpy(gradient_of(total, symbol), symbol, value)
    for step in np.eye(value.size).reshape(-1, *value.shape):
        up, down = (with_numpy(total, symbol, value + k * h * step) for k in (1, -1))
        assert np.sum(gradient * step) == pytest.approx((up - down) / (2 * h), rel=1e-6, abs=1e-8)


@pytest.mark.parametrize("point", [-7.25, -0.5, 1e-9, 0.5, 3, 1e12])
def test_digamma_in_numpy(point):
    assert helpers.digamma(point) == pytest.approx(float(mpmath.digamma(point)), rel=1e-13)


def claim_of_its_derivative(node):
    """That the derivative in the signature is right; where there is none, something plainer."""
    symbol, total = node.operand, inner(ones(node.shape), node)
    if isinstance(signature_of(node).pullback, str):
        return Problem(equal(n.Add((node, node)), n.Mul((n.number(2), node))))
    off_the_kink = (positive(symbol),) if signature_of(node).breaks else ()
    return Problem(equal(n.Derivative(total, symbol), gradient_of(total, symbol)), off_the_kink)


@pytest.mark.parametrize("node", EVERY, ids=latex)
def test_trials_have_its_value_and_its_slope(node):
    symbol, value = node.operand, VALUES[node.operand]
    cells = value.reshape(symbol.shape.rows.literal, -1)
    point = n.Block(tuple(tuple(n.number(Fraction(each)) for each in row) for row in cells))
    total = inner(ones(node.shape), node)
    error = n.Add((total, n.number(-Fraction(with_numpy(total, symbol, value)))))
    is_close = Relation(Sign.LT, n.Call("abs", error), n.number(Fraction(1, 10**12)))
    for problem in (Problem(substitute(is_close, {symbol: point})), claim_of_its_derivative(node)):
        assert isinstance(try_out(problem, Effort.QUICK), Agreement)


@pytest.mark.parametrize(
    "node", [each for each in EVERY if each not in CALLS or each.operand is t], ids=latex
)
def test_the_algebra_proves_its_derivative(node):
    problem = claim_of_its_derivative(node)
    certificate = find_proof(problem, MAX_STEPS)
    assert not isinstance(certificate, Stuck), certificate.reason
    assert replay(problem, certificate)
