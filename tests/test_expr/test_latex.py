import pytest

from derive.expr.latex import latex
from derive.expr.names import python_name
from derive.meaning.standalone import read_together

GIVEN = [
    r"A, B \in \mathbb{R}^{n \times n}",
    r"x, y \in \mathbb{R}^n",
    r"s, t \in \mathbb{R}",
    r"v_i \in \mathbb{R}^n",
]


@pytest.mark.parametrize(
    "text",
    [
        r"2 A^\top (A x - y)",
        "A - (B - A)",
        "-(-s)",
        "(A B) x",
        r"(A^{-1})^\top",
        r"(x^\top y) A",
        r"(x^\top y)^2",
        r"(\operatorname{tr}(A))^2",
        r"\operatorname{tr}(I_n)",
        r"2 \cdot 3",
        r"\frac{s + t}{2} x",
        r"\left( \frac{s}{t} \right)^2",
        r"A^{1/2} A^+",
        r"\|x\|^2 + \|A\|_F^2 + \|x\|_1 + \|A\|_2",
        r"\left| |s| - t \right|",
        r"s \log \det(A) + \exp(t)",
        r"(A B) \odot A",
        r"A \otimes (A + B)",
        r"\sum_{i=1}^n A_{ii} x_i + s",
        r"\left( \sum_{i=1}^m v_i \right) x^\top",
        r"\sum_{i=1}^n (A x)_i",
        r"\nabla_x (x^\top A x)",
        r"\nabla_x^2 \|x\|",
        r"\frac{\partial}{\partial t} (A + t B)^{-1}",
        r"\begin{bmatrix} A & x \\ y^\top & s \end{bmatrix}",
        r"A^\top A \succeq 0",
    ],
)
def test_what_is_read_is_printed_back(text):
    (formula,) = read_together([text], GIVEN).formulas
    assert latex(formula) == text


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        (r"\lambda", "lambda_"),
        (r"\Sigma", "Sigma"),
        ("S_{w}", "S_w"),
        (r"\mu_0", "mu_0"),
        (r"\hat{\mathbf{x}}", "x_hat"),
        ("W^{(1)}", "W_1"),
        ("x^*", "x_star"),
    ],
)
def test_python_names(symbol, name):
    assert python_name(symbol) == name
