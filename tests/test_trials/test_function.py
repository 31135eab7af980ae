"""`derive.function`, and through it the evaluator, against NumPy, SciPy and mpmath."""

import inspect
import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import scipy.linalg

import derive
from numeric import errors
from numeric.testing import assert_digits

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
        (r"\exp(A)", {"A": A}, "exp needs a square matrix"),
        (r"\exp(t)", {"t": 1000}, "too large for float64"),
    ],
)
def test_bad_input_is_explained(formula, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(formula)(**arguments)


@pytest.mark.parametrize(
    ("formula", "arguments", "expected"),
    [
        ("A^{-1} b", {"A": B, "b": x}, np.linalg.solve(B, x)),
        ("A^{-1} b", {"A": B, "b": X}, np.linalg.solve(B, X)),
        ("A^{-1} b", {"A": B, "b": 2}, 2 * np.linalg.inv(B)),
        ("A b + c", {"A": A, "b": x, "c": b}, A @ x + b),
        ("a b", {"a": A, "b": B}, A @ B),
        ("X Y", {"X": 2, "Y": x}, 2 * x),
        (r"(A^T A + \lambda I)^{-1} A^T y", {"A": A, "lambda_": 0, "y": A}, np.eye(3)),
        (r"\|x\|_F", {"x": A}, np.linalg.norm(A)),
        (r"\sum_{i=1}^n x_i", {"x": A}, A.sum(axis=0)),
    ],
)
def test_shapes_come_from_the_arguments(formula, arguments, expected):
    f = pickle.loads(pickle.dumps(derive.function(spelled(formula), [])))
    assert f(**arguments) == pytest.approx(expected)


def test_given_shapes_prevail_over_the_arguments():
    solve = derive.function("A^{-1} b", [r"A \in \mathbb{R}^{n \times n}"])
    assert solve(A=B, b=x) == pytest.approx(np.linalg.solve(B, x))
    with pytest.raises(errors.InvalidInput, match=r"b has shape \(4,\) .* n = 3"):
        solve(A=B, b=b)
    with pytest.raises(errors.InvalidInput, match="b must be a number"):
        derive.function("A^{-1} b", [r"b \in \mathbb{R}"])(A=B, b=x)


Z, W, z = A + 1j * A[::-1], B + 1j * X, x + 1j * b[:3]
COMPLEX = [
    r"Z \in \mathbb{C}^{m \times n}",
    r"W \in \mathbb{C}^{n \times n}",
    r"z \in \mathbb{C}^n",
]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("W^{-1} z", np.linalg.solve(W, z)),
        ("Z^H Z z", Z.conj().T @ Z @ z),
        (r"z^\top W^{-2} z", z @ np.linalg.matrix_power(W, -2) @ z),
        (r"W^{-H} W^{\mathsf{H}} + W^\mathrm{H}", np.eye(3) + W.conj().T),
        ("Z^+", np.linalg.pinv(Z)),
        (
            r"\det(W) \operatorname{tr}(W) / \operatorname{rank}(Z)",
            np.linalg.det(W) * W.trace() / 3,
        ),
        (
            r"\|z\|^2 + \|Z\|_F + \|Z\|_1",
            sum(np.linalg.norm(Z, k) for k in ("fro", 1)) + z.conj() @ z,
        ),
        (r"\|Z\|_2 + \|Z\|_*", np.linalg.norm(Z, 2) + np.linalg.norm(Z, "nuc")),
        (r"\begin{bmatrix} W \circ W & z \end{bmatrix}", np.column_stack([W * W, z])),
        (r"\sum_{i=1}^n |z_i| \log(z_i) z_i^{1/3}", (abs(z) * np.log(z) * z ** (1 / 3)).sum()),
        (r"\exp(W) + \log(W)", scipy.linalg.expm(W) + scipy.linalg.logm(W)),
        ("(Z^H Z)^{1/2}", scipy.linalg.sqrtm(Z.conj().T @ Z)),
    ],
)
def test_complex_arguments(formula, expected):
    f, values = derive.function(formula, COMPLEX), {"Z": Z, "W": W, "z": z}
    arguments = {name: values[name] for name in inspect.signature(f).parameters if name in values}
    assert f(**arguments) == pytest.approx(expected, rel=1e-9)
    assert_digits(f(**arguments), f(**arguments, digits=30), 15)


def test_what_complex_arguments_rule_out():
    with pytest.raises(ValueError, match="every transpose"):
        derive.function(r"z^H W^\top z", COMPLEX)(W=W, z=z)
    with pytest.raises(ValueError, match="dagger is ambiguous"):
        derive.function(r"W^\dagger", COMPLEX)(W=W)
    with pytest.raises(ValueError, match="derivative needs real"):
        derive.function(r"\nabla_z \|z\|^2", COMPLEX)(z=z)
    with pytest.raises(errors.RankDeficient):
        derive.function("W^{-1}", COMPLEX)(W=[[1, 1j], [1j, -1]], digits=20)
    definite = derive.function("z^H W z", [*COMPLEX, r"W \succ 0"])
    assert definite(W=[[2, 1j], [-1j, 2]], z=[1, 1j], digits="exact") == 2
    with pytest.raises(errors.InvalidInput, match="do not meet"):
        definite(W=[[2, 3j], [-3j, 2]], z=[1, 1j])


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        (r"\Gamma(t)", mpmath.gamma),
        (
            r"\operatorname{erf}(t) + \operatorname{erfc}(9 t)",
            lambda t: mpmath.erf(t) + mpmath.erfc(9 * t),
        ),
        ("t!", mpmath.factorial),
        (r"\binom{t}{3} + \binom{5}{t}", lambda t: mpmath.binomial(t, 3) + mpmath.binomial(5, t)),
        (r"\frac{d^2}{dt^2} \Gamma(t)", lambda t: mpmath.diff(mpmath.gamma, t, 2)),
        (r"\frac{d}{dt} \operatorname{erf}(t)", lambda t: mpmath.diff(mpmath.erf, t)),
    ],
)
def test_special_functions(formula, truth):
    with mpmath.workdps(70):
        assert_digits(function(formula, "t:")(t=t, digits=50), truth(mpmath.mpf(t)), 50)


def test_special_functions_at_whole_numbers():
    assert function(r"\frac{k!}{\Gamma(k)} + \binom{k}{2}", "k:")(k=30, digits="exact") == 465
    assert function(r"\binom{k}{7}", "k:")(k=3, digits=20) == 0
    with pytest.raises(errors.Undefined, match="pole"):
        function(r"\Gamma(t)")(t=-2)


def test_matrix_functions():
    S, step = A.T @ A + X / 9, rng.standard_normal((3, 3)) * 1e-6
    assert value(r"e^{t B} x") == pytest.approx(scipy.linalg.expm(t * B) @ x)
    assert value(r"\log(\pi S)", S=S) == pytest.approx(scipy.linalg.logm(np.pi * S))
    assert value(r"\sqrt{S}", S=S) == pytest.approx(scipy.linalg.sqrtm(S))
    assert function(r"\sqrt{S}")(S=[[4, 1], [0, 4]], digits="exact").tolist() == [[2, 0.25], [0, 2]]
    for inner in (r"\exp(S)", r"\log(S)", r"\sqrt{S}"):
        formula = rf"\tr(B {inner})"
        change = (value(formula, S=S + step) - value(formula, S=S - step)) / 2
        assert np.sum(value(rf"\nabla_S ({formula})", S=S) * step) == pytest.approx(
            change, rel=1e-6
        )
    with pytest.raises(errors.BranchCut, match="eigenvalue -1 on the branch cut"):
        value(r"\log(S)", S=-np.eye(3))
