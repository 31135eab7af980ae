import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

import numeric
from numeric.testing import assert_digits

X = [[1, 4], [2, -1], [4, 3], [7, 7], [8, 2], [9, 5]]
Y = [3, 1, 4, 11, 5, 9]


@pytest.mark.parametrize("intercept", [True, False])
def test_the_textbook_formulas(intercept, digits, oracle):
    A, y = sympy.Matrix([row + [1] * intercept for row in X]), sympy.Matrix(Y)
    inverse = (A.T * A).inv()
    beta = inverse * A.T * y
    residual = (y - A * beta).norm() ** 2
    total = y.dot(y) - intercept * sum(y) ** 2 / 6
    model = pickle.loads(pickle.dumps(numeric.regression(X, Y, intercept, digits=digits)))
    oracle.keeps_promise(model.coef, beta[:2], digits)
    oracle.keeps_promise(model.intercept, beta[2] if intercept else 0, digits)
    oracle.keeps_promise(model.r2, 1 - residual / total, digits)
    oracle.keeps_promise(model.predict(X), list(A * beta), digits)
    if digits == "exact":
        with pytest.raises(numeric.Irrational):
            _ = model.stderr
        return
    errors = [*map(mpmath.sqrt, oracle.wide(list(inverse.diagonal() * residual / (6 - A.cols)))), 0]
    oracle.keeps_promise(model.stderr, errors[:2], digits)
    oracle.keeps_promise(model.intercept_stderr, errors[2], digits)


def test_the_intercept_is_outside_the_norm_and_the_rank(digits, oracle):
    rows = [[Fraction(t, 10), Fraction(2 * t + 73, 10), Fraction(3, 10)] for t in (1, 3, 4, 9, 6)]
    model = numeric.regression(rows, [1, 3, 4, 9, 6], digits=digits)
    assert model.rank == 1
    oracle.keeps_promise(model.coef, [2, 4, 0], digits)
    oracle.keeps_promise(model.intercept, Fraction(-146, 5), digits)


def test_dependent_columns_have_the_errors_of_the_shortest_estimate():
    rows = [[a, b, a + b + 5] for a, b in X]
    rounded, precise = numeric.regression(rows, Y), numeric.regression(rows, Y, digits=30)
    for name in ("coef", "intercept", "stderr", "intercept_stderr", "r2"):
        assert_digits(getattr(rounded, name), getattr(precise, name), 13)


def test_one_indicator_for_every_group_is_found_among_many_rows():
    groups = np.arange(200_000) % 7
    assert numeric.regression(np.eye(7)[groups] * 0.1, groups).rank == 6


def test_a_perfect_fit_has_no_error():
    model = numeric.regression([["0.1"], ["0.2"], ["0.7"]], ["0.3", "0.6", "2.1"], digits=30)
    assert (model.coef[0], model.intercept, model.stderr[0], model.r2) == (3, 0, 0, 1)


def test_a_constant_target_is_fitted_perfectly(digits):
    model = numeric.regression(X, [0.1] * 6, digits=digits)
    assert (model.coef.tolist(), model.intercept, model.r2) == ([0, 0], 0.1, 1)


def test_standard_errors_need_a_spare_row(digits):
    with pytest.raises(numeric.Undefined, match="more rows"):
        _ = numeric.regression(X[:3], Y[:3], digits=digits).stderr


def test_several_targets(real_digits):
    both = numeric.regression(X, np.column_stack([Y, Y[::-1]]), digits=real_digits)
    second = numeric.regression(X, Y[::-1], digits=real_digits)
    for name in ("coef", "intercept", "stderr", "intercept_stderr", "r2"):
        assert_digits(getattr(both, name)[..., 1], getattr(second, name), 14)


@pytest.mark.parametrize(("offset", "scale"), [(1.7e9, 1), (0, 1e200), (1e-190, 1e-200)])
def test_float64_survives_large_offsets_and_extreme_units(offset, scale):
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((3000, 3)) * scale + offset
    y = rows @ [1, 2, 3] + rng.standard_normal(3000) * scale
    rounded, precise = numeric.regression(rows, y), numeric.regression(rows, y, digits=30)
    for name in ("coef", "stderr", "intercept_stderr", "r2"):
        assert_digits(getattr(rounded, name), getattr(precise, name), 11)


def test_predict_checks_the_columns():
    with pytest.raises(numeric.InvalidInput, match="3 columns but the model was fitted on 2"):
        numeric.regression(X, Y).predict([[1, 2, 3]])
