"""Generated code runs, and its gradients agree with finite differences."""

import inspect
import random

import numpy as np
import pytest

from derive.generate.gradient import grad

SHAPES = {"A": (3, 3), "B": (3, 2), "X": (3, 3), "a": (3,), "b": (2,), "x": (3,), "t": ()}
GIVEN = [
    r"A, X \in \mathbb{R}^{n \times n}",
    r"B \in \mathbb{R}^{n \times p}",
    r"a, x \in \mathbb{R}^n",
    r"b \in \mathbb{R}^p",
    r"t \in \mathbb{R}",
]
# S stands for a scalar, V for a vector and M for a square matrix. The leaves come first.
GRAMMAR = {
    "S": (
        ["t", "a^T x", r"\det(X)"],
        ["(S) (S)", "S - 2 (S)", r"\frac{S}{2 + (S)^2}", r"\sin(S)", r"\log(1 + \exp(S))",
         r"\sqrt{1 + (S)^2}", r"(V)^\top (V)", r"(V)^\top (M) (V)", r"\|V\|^2", r"\|V + B b\|",
         r"\|B^\top (V) - b\|^2", r"\operatorname{tr}(M)", r"\det(I + M)", r"\|M\|_F^2"],
    ),
    "V": (["x", "X a", "x - t a"], ["(M) (V)", "V + V", "(S) (V)", r"(V) \odot (V)", r"\tanh(V)"]),
    "M": (
        ["X", "A + t X", "A"],
        ["(M) (M)", "M - 3 A", r"(M)^\top", "(9 I + M)^{-1}", r"(V) (V)^\top", "(M)^2",
         r"\operatorname{diag}(V)", r"(M) \odot (M)"],
    ),
}  # fmt: skip


def random_formula(rng, kind="S", depth=2):
    template = rng.choice(GRAMMAR[kind][depth > 0])
    return "".join(random_formula(rng, c, depth - 1) if c in GRAMMAR else c for c in template)


def load(derivation):
    module = {}
    exec(derivation.numpy(), module)
    return module


def differences(function, arguments, name, step=1e-6):
    point, slopes = np.asarray(arguments[name]), []
    for shift in step * np.eye(point.size).reshape(point.size, *point.shape):
        ends = [function(**{**arguments, name: point + sign * shift}) for sign in (1, -1)]
        slopes.append((ends[0] - ends[1]) / (2 * step))
    return np.reshape(slopes, point.shape + np.shape(slopes[0]))


def assert_consistent(module, values, name):
    arguments = {each: values[each] for each in inspect.signature(module["value"]).parameters}
    for function, slope in (("value", "gradient"), ("gradient", "hessian")):
        if slope in module:
            expected = differences(module[function], arguments, name)
            actual = module[slope](**arguments)
            assert np.shape(actual) == expected.shape
            np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("seed", range(40))
def test_random_expressions(seed):
    rng = random.Random(seed)
    formula = random_formula(rng) + " + t"
    variable = rng.choice([name for name in "xX" if name in formula.replace("exp", "")] or ["t"])
    module = load(grad(formula, variable, GIVEN))
    generator = np.random.default_rng(seed)
    values = {name: generator.uniform(-1, 1, shape) for name, shape in SHAPES.items()}
    assert_consistent(module, values, variable)


def test_arguments_are_symbols_and_never_sizes():
    module = load(grad(r"\|Xw - y\|^2 + \lambda \|w\|^2", "w", hessian=True))
    assert list(inspect.signature(module["gradient"]).parameters) == ["X", "w", "y", "lambda_"]
    values = {"X": [[1, 2], [3, 4], [5, 7]], "w": [1, -1], "y": [0, 1, 2], "lambda_": 2}
    assert module["value"](**values) == pytest.approx(25)
    assert_consistent(module, values, "w")


@pytest.mark.parametrize(("wrt", "name"), [(r"\mu", "mu"), (r"\Sigma", "Sigma")])
def test_a_family_is_an_array_and_no_inverse_is_formed(wrt, name):
    text = r"-\frac{n}{2}\log\det\Sigma - \frac12\sum_{i=1}^n (x_i-\mu)^T\Sigma^{-1}(x_i-\mu)"
    derivation = grad(text, wrt)
    assert "linalg.solve" in derivation.numpy()
    assert "inv(" not in derivation.numpy()
    values = {"x": np.arange(10).reshape(5, 2), "mu": [1, 2], "Sigma": [[3, 1], [0.5, 2]]}
    assert_consistent(load(derivation), values, name)


def test_the_logistic_loss_in_both_notations():
    values = {"w": [0.3, -0.2], "y": [1, 0, 1], "x": np.arange(6).reshape(3, 2)}
    values["X"] = values["x"]
    for text in (
        r"\sum_{i=1}^m (\log(1 + e^{w^T x_i}) - y_i w^T x_i)",
        r"\mathbf{1}^T \log(\mathbf{1} + \exp(Xw)) - y^T X w",
    ):
        assert_consistent(load(grad(text, "w", hessian=True)), values, "w")


EXTREMES = [
    (r"\log(1 + \exp(-y w^T x))", "w", {"y": 1, "w": [-800], "x": [1]}, 800, [-1]),
    (r"\log(1 + e^{-t})", "t", {"t": 40}, np.exp(-40), -np.exp(-40)),
    (r"-\log(1 - \sigma(t))", "t", {"t": 800}, 800, 1),
    (r"\log\sum_{k=1}^K \exp(z_k)", "z", {"z": [1000, 1000]}, 1000 + np.log(2), [0.5, 0.5]),
    (r"\log\sum_{k=1}^K c_k \exp(t a_k)", "t", {"c": [3, -2], "a": [1, 1], "t": 900}, 900, 1),
    (r"\log(e^s + e^t)", "t", {"s": -900, "t": -900}, np.log(2) - 900, 0.5),
    (r"\log\cosh t", "t", {"t": 800}, 800 - np.log(2), 1),
    (r"-y^T \log\operatorname{softmax}(z)", "z", {"y": [0, 1], "z": [900, 0]}, 900, [1, -1]),
    (r"\|x\|", "x", {"x": [3e200, -4e200]}, 5e200, [0.6, -0.8]),
    (r"\det X", "X", {"X": [[1, 2], [2, 4]]}, 0, [[4, -2], [-2, 1]]),
    (r"\prod_i x_i", "x", {"x": [2, 0, 3]}, 0, [0, 6, 0]),
]  # fmt: skip


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("text", "wrt", "values", "value", "gradient"), EXTREMES)
def test_extreme_arguments(text, wrt, values, value, gradient):
    module = load(grad(text, wrt))
    np.testing.assert_allclose(module["value"](**values), value, rtol=1e-12)
    np.testing.assert_allclose(module["gradient"](**values), gradient, rtol=1e-11, atol=1e-300)


def test_a_family_has_every_member_that_a_sum_reads():
    module = load(grad(r"\sum_{j=1}^m (u_j - c u_{j-1})^2", "c"))
    assert "u has m + 1 members; the first is number 0" in module["__doc__"]
    assert module["value"](u=[1, 2, 5], c=2) == 1


def test_an_index_outside_its_array_is_an_error():
    module = load(grad(r"\log\sum_{k=1}^K \exp(z_k) - z_c", "z"))
    assert module["gradient"](z=[0, 0], c=2).tolist() == [0.5, -0.5]
    for label in (0, 3):
        with pytest.raises((IndexError, ValueError)):
            module["gradient"](z=[0, 0], c=label)
    with pytest.raises(ValueError, match="shape"):
        load(grad(r"\sum_{i=1}^n (y_i - t x_i)^2", "t"))["value"](y=[1], t=1, x=[1, 2])


def test_a_jacobian_has_a_row_for_each_entry():
    module = load(grad(r"\operatorname{softmax}(\max(0, Wx))", "x"))
    values = {"W": [[1, 2], [3, -4], [1, 1]], "x": [0.3, 0.1]}
    expected = differences(module["value"], values, "x").T
    np.testing.assert_allclose(module["gradient"](**values), expected, atol=1e-8)


def test_labels_pick_members():
    loss = r"\sum_{i=1}^n (\log\sum_{k=1}^K \exp(w_k^T x_i) - w_{y_i}^T x_i)"
    module = load(grad(loss, "w_k"))
    values = {"w": [[900.0], [900.0]], "x": [[1], [2]], "y": [2, 1], "k": 1}
    assert module["value"](**values) == pytest.approx(2 * np.log(2))
    assert module["gradient"](**values) == pytest.approx([-0.5])
