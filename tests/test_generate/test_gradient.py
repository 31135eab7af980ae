import pytest
import sympy as sp

from derive.expr.latex import latex
from derive.generate import gradient
from derive.generate.errors import GenerationError
from derive.generate.gradient import grad
from derive.generate.symbolic.build import TWO, mul

GAUSSIAN = r"-\frac{n}{2}\log\det\Sigma - \frac12\sum_{i=1}^n (x_i-\mu)^T\Sigma^{-1}(x_i-\mu)"
LOGISTIC = r"\sum_{i=1}^m \log(1 + \exp(-y_i w^T x_i))"
MARGIN = r"\exp(-y_i w^\top x_i)"

GRADIENTS = [
    (r"\|Ax - b\|^2", "x", [], r"2 A^\top (A x - b)"),
    (r"\|Xw - y\|^2 + \lambda \|w\|^2", "w", [], r"2 X^\top (X w - y) + 2 \lambda w"),
    (r"(y - Xv)^T W (y - Xv)", "v", [r"W \succ 0"], r"-2 X^\top W (y - X v)"),
    ("x^T A x", "x", [], r"(A + A^\top) x"),
    ("x^T A x", "x", ["A = A^T"], "2 A x"),
    ("x^T H x", "x", ["H = A^T A"], r"2 A^\top A x"),
    (r"\|AX - B\|_F^2", "X", [], r"2 A^\top (A X - B)"),
    (r"\log\det X - \operatorname{tr}(SX)", "X", [], r"(X^{-1})^\top - S^\top"),
    (r"\log\det(A + tB)", "t", [], r"\operatorname{tr}((A + t B)^{-1} B)"),
    (r"\|x\|", "x", [], r"\frac{x}{\|x\|}"),
    (LOGISTIC, "w", [], rf"-\sum_{{i=1}}^m \frac{{y_i {MARGIN}}}{{1 + {MARGIN}}} x_i"),
    (GAUSSIAN, r"\mu", [r"\Sigma \succ 0"], r"\Sigma^{-1} \sum_{i=1}^n (x_i - \mu)"),
    (
        GAUSSIAN,
        r"\Sigma",
        [r"\Sigma \succ 0"],
        r"-\frac{n}{2} \Sigma^{-1} + \frac{1}{2} \Sigma^{-1} "
        r"\left( \sum_{i=1}^n (x_i - \mu) (x_i - \mu)^\top \right) \Sigma^{-1}",
    ),
    (
        r"\sum_{i=1}^m (\sum_{j=1}^n a_{ij} x_j - b_i)^2",
        "x",
        [r"A \in \mathbb{R}^{m \times n}", r"x \in \mathbb{R}^n", r"b \in \mathbb{R}^m"],
        r"2 A^\top (A x - b)",
    ),
    (r"\|u - v\|^2", "u", [], "2 (u - v)"),
    # A symmetric variable's entries still vary one by one.
    (r"\operatorname{tr}(AX)", "X", ["X = X^T"], r"A^\top"),
]


@pytest.mark.parametrize(("expr", "wrt", "given", "expected"), GRADIENTS)
def test_gradients_are_tidy_and_proved(expr, wrt, given, expected, read_back):
    derivation = grad(expr, wrt, given)
    verdicts = [step.verdict for step in derivation.steps]
    assert latex(derivation.formula) == expected
    assert set(verdicts) == {"proved", "assumed"}
    assert read_back(derivation) == verdicts


@pytest.mark.parametrize(
    ("expr", "wrt", "expected"),
    [
        (r"\|Xw - y\|^2 + \lambda \|w\|^2", "w", r"2 X^\top X + 2 \lambda I"),
        (r"\|x\|", "x", r"\frac{I}{\|x\|} - \frac{x x^\top}{\|x\|^3}"),
        ("c^T x", "x", "0"),
        ("t^3", "t", "6 t"),
        (
            LOGISTIC,
            "w",
            rf"\sum_{{i=1}}^m \frac{{y_i^2 {MARGIN}}}{{(1 + {MARGIN})^2}} x_i x_i^\top",
        ),
    ],
)
def test_hessians(expr, wrt, expected):
    derivation = grad(expr, wrt, hessian=True)
    assert latex(derivation.formula) == expected
    assert {step.verdict for step in derivation.steps} == {"proved", "assumed"}


def test_a_sum_over_entries_ends_as_a_vector():
    derivation = grad(r"\sum_{i=1}^n x_i \log x_i", "x")
    assert latex(derivation.formula) == r"\log(x) + \mathbf{1}"
    assert {step.verdict for step in derivation.steps} == {"proved", "assumed"}
    assert "eᵢ is column i of the identity" in derivation.text()


def test_sympy_in_and_out():
    m, n = sp.symbols("m n")
    A, x, b = sp.MatrixSymbol("A", m, n), sp.MatrixSymbol("x", n, 1), sp.MatrixSymbol("b", m, 1)
    result = grad((A * x - b).T * (A * x - b), x).result
    assert result.doit().expand() == 2 * A.T * A * x - 2 * A.T * b


def test_each_format_gives_the_steps_and_their_reasons():
    derivation = grad(r"\|Ax - b\|^2", "x")
    assert "= 2 Aᵀ (A x - b)" in derivation.text()
    assert r"&= 2 A^\top (A x - b). && \text{(collect factors)}" in derivation.latex(True)
    assert derivation._repr_markdown_() == derivation.markdown()
    assert "documentclass" not in derivation.latex()


@pytest.mark.parametrize(("expr", "wrt"), [("x^T A x", "X"), (r"\|\mathbf{x}\|^2", "x")])
def test_a_variable_that_the_expression_lacks_is_refused(expr, wrt):
    with pytest.raises(GenerationError, match="does not depend on"):
        grad(expr, wrt)


def test_a_wrong_step_is_never_printed(monkeypatch):
    monkeypatch.setattr(gradient, "_shortest", lambda *forms: mul(TWO, forms[0]))
    with pytest.raises(GenerationError, match="failed its check"):
        grad("x^T A x", "x")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((r"\operatorname{rank}(X)", "X"), "cannot differentiate"),
        ((r"\|X\|_*", "X"), "norms"),
        ((r"\operatorname{tr}(X)", "X", [], True), "Hessian needs"),
        ((r"\det(x x^T)", "x"), "rank one"),
        (("x^T x", "2x"), "variable must be"),
        (("x^T x = 1", "x"), "scalar"),
        (("Ax", "x", [r"A \in \mathbb{R}^{m \times n}"]), "scalar"),
    ],
)
def test_what_cannot_be_done_is_said(arguments, message):
    with pytest.raises(ValueError, match=message):
        grad(*arguments)
