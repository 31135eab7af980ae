"""`derive.function`, and through it the evaluator, against NumPy, SciPy and mpmath."""

import inspect
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import scipy.linalg

import derive
from numeric import errors

from .shorthand import givens, spelled

rng = np.random.default_rng(0)
A, B, X = rng.standard_normal((4, 3)), rng.standard_normal((3, 3)), rng.standard_normal((3, 3))
x, b, t = rng.standard_normal(3), rng.standard_normal(4), 0.7
VALUES = {"A": A, "B": B, "X": X, "S": A.T @ A, "x": x, "b": b, "t": t}
GIVEN = r"A:m,n; B X S:n,n; x:n; b:m; t:"


def function(formula, given=GIVEN):
    return derive.function(spelled(formula), given=givens(given))


def value(formula, **changed):
    f = function(formula)
    names = [name for name in inspect.signature(f).parameters if name != "digits"]
    return f(**{name: (VALUES | changed)[name] for name in names})


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (r"A^+ b", np.linalg.lstsq(A, b)[0]),
        (r"(A A^T)^+", np.linalg.pinv(A @ A.T, hermitian=True, rtol=1e-10)),
        (r"x^T B^{-2} X", x @ np.linalg.matrix_power(B, -2) @ X),
        (r"\det(B) \tr(X) \rank(A A^T)", np.linalg.det(B) * np.trace(X) * 3),
        (r"A \otimes B", np.kron(A, B)),
        (r"\vec(B \circ X)", (B * X).ravel("F")),
        (r"\diag(x) \diag(B)", x * np.diag(B)),
        (
            r"\begin{bmatrix} A & b \\ B & x \end{bmatrix}",
            np.block([[A, b[:, None]], [B, x[:, None]]]),
        ),
        (r"\|A\|_1", np.linalg.norm(A, 1)),
        (r"\|A\|_2", np.linalg.norm(A, 2)),
        (r"\|A\|_\infty", np.linalg.norm(A, np.inf)),
        (r"\|A\|_*", np.linalg.norm(A, "nuc")),
        (r"\|A\|_F^3", np.linalg.norm(A) ** 3),
        (r"(A^T A)^{1/2}", scipy.linalg.sqrtm(A.T @ A)),
        (r"t^{t} + \max(t, \pi) - \min(t, 1)", t**t + np.pi - t),
        (r"\sum_{i=1}^n \prod_{j=1}^i B_{ij}", sum(B[i, : i + 1].prod() for i in range(3))),
        (r"\nabla_x^2 \|A x - b\|^2", 2 * A.T @ A),
    ],
)
def test_values(formula, expected):
    assert value(formula) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    "formula",
    [
        r"\tr(B X^{-1} X^T) \det(X)",
        r"b^T ((A X)^+)^T x",
        r"\|X\|_F + \|X\|_1 + \|X x\|_\infty",
        r"\tr((X \otimes X)^2) + x^T (X \circ X) x",
        r"\sin(X_{11}) \cos(X_{12}) + \tan(X_{13}) + \tanh(X_{21}) \sinh(X_{22}) \cosh(X_{23})",
        r"\log(1 + \exp(\tr X)) + \sqrt{1 + X_{12}^2} + |X_{21}|^{X_{33}} + |X_{11}|^{1/3}",
        r"\det \begin{bmatrix} X & B \\ I & X^T \end{bmatrix}",
        r"\|\nabla_X \det(X + B)\|_F^2",
    ],
)
def test_gradients_match_differences(formula):
    step = rng.standard_normal((3, 3)) * 1e-6
    change = (value(formula, X=X + step) - value(formula, X=X - step)) / 2
    assert np.sum(value(rf"\nabla_X ({formula})") * step) == pytest.approx(change, rel=1e-6)


def test_a_determinant_is_differentiable_where_it_is_zero():
    gradient = function(r"\nabla_X \det(X)")(X=[[1, 2], [2, 4]], digits="exact")
    assert gradient.tolist() == [[4, -2], [-2, 1]]


def test_three_kinds_of_digits_on_an_ill_conditioned_system():
    solve = function(r"B^{-1} x")
    hilbert = [[Fraction(1, i + j + 1) for j in range(30)] for i in range(30)]
    exact = solve(B=hilbert, x=[1] * 30, digits="exact")
    assert (np.array(hilbert) @ exact).tolist() == [1] * 30
    assert solve(B=hilbert, x=[1] * 30).tolist() == [float(each) for each in exact]
    rounded = solve(B=hilbert, x=[1] * 30, digits=60)
    assert all(isinstance(each, mpmath.mpf) for each in rounded)
    assert [int(each) for each in rounded] == exact.tolist()


def test_cancellation_costs_no_digits():
    found = function(r"\sqrt{1 + t} - 1")(t="1e-200", digits=40)
    with mpmath.workdps(50):
        assert abs(found / mpmath.mpf("5e-201") - 1) < mpmath.mpf("1e-40")


def test_an_all_zero_answer_is_exactly_zero():
    residual = function(r"A^T (b - A A^+ b)")
    for digits in (None, "exact", 30):
        assert residual(A=A, b=b, digits=digits).tolist() == [0, 0, 0]


def test_families_keywords_and_sizes():
    mean = function(r"\frac{\lambda}{n} \sum_{i=1}^n x_i", r"x_i:d; \lambda:")
    assert mean(x=[[1, 2], [3, 5]], lambda_="0.1", digits="exact").tolist() == [
        Fraction(1, 5),
        Fraction(7, 20),
    ]
    assert function(r"\sum_{i=1}^n i^2", "")(n=3) == 14


def test_hypotheses_allow_for_the_rounding_of_floats_only():
    rotate = function(r"Q^T b", r"Q:m,n; b:m; Q^T Q = I")
    Q = np.linalg.qr(A)[0]
    assert rotate(Q=Q, b=b) == pytest.approx(Q.T @ b)
    for wrong in (Q * (1 + 1e-8), Q.astype(str)):
        with pytest.raises(errors.InvalidInput, match=r"do not meet `Q\^\\top Q = I`"):
            rotate(Q=wrong, b=b)


@pytest.mark.parametrize("size", [3, 40])
def test_definiteness_is_checked(size):
    trace = function(r"\tr(S)", r"S:n,n; S \succ 0")
    nearly = np.ones((size, size))
    assert trace(S=nearly + np.eye(size) * 2**-30) == pytest.approx(size)
    for wrong in (nearly, nearly - np.eye(size) * 2**-30, np.triu(nearly)):
        with pytest.raises(errors.InvalidInput, match="do not meet"):
            trace(S=wrong)


@pytest.mark.parametrize("digits", [None, "exact", 20])
def test_a_singular_inverse_is_named(digits):
    with pytest.raises(errors.RankDeficient, match=r"singular .* `\(A\^\\top A\)\^\{-1\}`"):
        function(r"B^{-1} (A^T A)^{-1}")(A=[["0.1", "0.2"], [3, 6]], B=np.eye(2), digits=digits)


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("A^T b", {"A": A, "b": x}, r"b has shape \(3,\) .* m = 4, since A has shape \(4, 3\)"),
        ("A^T b", {"A": b, "b": b}, "A must be m × n"),
        ("A^T b", {"A": A}, "b is missing"),
        ("A^T b", {"A": A, "b": b, "c": 1}, "there is no symbol c"),
        ("A^T b", {"A": A, "b": b * np.nan}, r"b\[0\] is NaN"),
        ("A^T b", {"A": A, "b": b, "digits": 0}, "digits must be"),
        (r"\det(B)", {"B": A}, r"B has shape \(4, 3\) and is n × n"),
        (r"\|x\|", {"x": [1, 1], "digits": "exact"}, "not known to be rational"),
        (r"\log t", {"t": -1}, "logarithm needs a positive number"),
        (r"\nabla_x \|x\|", {"x": [0, 0]}, "not differentiable"),
        (r"\exp(t)", {"t": 1000}, "too large for float64"),
    ],
)
def test_bad_input_is_explained(formula, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(formula)(**arguments)
