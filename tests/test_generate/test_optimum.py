import pytest

from derive.expr.latex import latex
from derive.generate.errors import GenerationError
from derive.generate.optimum import maximize, minimize

GAUSSIAN = r"-\frac{n}{2}\log\det\Sigma - \frac12\sum_{i=1}^n (x_i-\mu)^T\Sigma^{-1}(x_i-\mu)"
GRAM = r"(A^\top A)^{-1}"

CASES = {
    "ridge": (
        lambda: minimize(r"\|Xw - y\|^2 + \lambda \|w\|^2", "w", given=[r"\lambda > 0"]),
        r"(X^\top X + \lambda I)^{-1} X^\top y",
        "is a global minimum",
    ),
    "weighted": (
        lambda: minimize("(y - Xv)^T W (y - Xv)", "v", given=[r"W \succ 0"]),
        r"(X^\top W X)^{-1} X^\top W y",
        "assume that Xᵀ W X is invertible",
    ),
    "constrained": (
        lambda: minimize(
            r"\|Ax - b\|^2", "x", ["Cx = d"], ["$A$ has full column rank", "$C$ has full row rank"]
        ),
        rf"{GRAM} (A^\top b - C^\top (C {GRAM} C^\top)^{{-1}} (C {GRAM} A^\top b - d))",
        "is a global minimum under the constraints",
    ),
    "least norm": (
        lambda: minimize(r"\|x\|^2", "x", ["Ax = b"]),
        r"A^\top (A A^\top)^{-1} b",
        "is a global minimum",
    ),
    "principal component": (
        lambda: maximize("w^T S w", "w", [r"\|w\| = 1"], ["S = S^T"]),
        r"S w = \lambda w",
        "the largest eigenvalue",
    ),
    "principal subspace": (
        lambda: maximize(r"\operatorname{tr}(W^T S W)", "W", ["W^T W = I"], ["S = S^T"]),
        r"S W = W \Lambda",
        "only which points are stationary",
    ),
    "Rayleigh quotient": (
        lambda: minimize(r"\frac{x^T A x}{x^T B x}", "x", given=["A = A^T", r"B \succ 0"]),
        r"A x = \frac{x^\top A x}{x^\top B x} B x",
        "the smallest eigenvalue",
    ),
    "Gaussian mean": (
        lambda: maximize(GAUSSIAN, r"\mu", given=[r"\Sigma \succ 0"]),
        r"\frac{1}{n} \sum_{i=1}^n x_i",
        "is a global maximum",
    ),
    "Gaussian covariance": (
        lambda: maximize(GAUSSIAN, r"\Sigma", given=[r"\Sigma \succ 0"]),
        r"\frac{1}{n} \sum_{i=1}^n (x_i - \mu) (x_i - \mu)^\top",
        "only shown to be stationary",
    ),
    "Gaussian covariance from its statistic": (
        lambda: maximize(
            r"-\frac{n}{2} (\log\det V + \operatorname{tr}(V^{-1} S))",
            "V",
            given=[r"V \succ 0", r"S \succ 0"],
        ),
        "S",
        "only shown to be stationary",
    ),
    "logistic": (
        lambda: minimize(r"\sum_{i=1}^m (\log(1 + \exp(w^T x_i)) - y_i w^T x_i)", "w"),
        r"\sum_{i=1}^m \left( \frac{\exp(w^\top x_i)}{1 + \exp(w^\top x_i)} - y_i \right) x_i = 0",
        "is a global minimum",
    ),
    "saddle": (
        lambda: minimize("x^T A x - 2 b^T x", "x", given=["A = A^T"]),
        "A^{-1} b",
        "only shown to be stationary",
    ),
    "the wrong way": (
        lambda: maximize(r"\|x - a\|^2", "x"),
        "a",
        "global minimum, and not the maximum",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_results_are_tidy_and_say_what_was_shown(name, read_back):
    solve, expected, conclusion = CASES[name]
    derivation = solve()
    verdicts = [step.verdict for step in derivation.steps]
    assert latex(derivation.formula) == expected
    assert conclusion in " ".join(derivation.text().split())
    assert set(verdicts) == {"proved", "assumed"}
    assert read_back(derivation) == verdicts


def test_a_pole_spoils_convexity():
    # Each branch is convex, but they have different minima.
    assert "global" not in minimize(r"t^2 + t + \frac{1}{t^2}", "t").text()


def test_a_singular_system_is_not_solved():
    assert "singular" in minimize("(a^T x - c)^2", "x").text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("x^T x", "x", [r"a^T x \ge 1"]), "must be an equation"),
        (("y^T y", "x"), "does not depend"),
        (("x^T x", "x", ["a^T a = 1"]), "does not depend"),
    ],
)
def test_what_cannot_be_done_is_said(arguments, message):
    with pytest.raises(GenerationError, match=message):
        minimize(*arguments)


def test_only_a_gradient_has_code():
    with pytest.raises(GenerationError, match="only a gradient"):
        minimize("x^T x", "x").numpy()
