import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import numeric
from numeric.linalg import least_squares
from numeric.testing import (
    assert_digits,
    correct_digits,
    hilbert,
    least_squares_problem,
    random_matrix,
)

METHODS = [None, "full-rank", "qu", "qr", "svd", "normal"]
seeded = settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture(autouse=True, params=["any route", "general route"])
def route(request, monkeypatch):
    """Most problems here are small, and would otherwise never reach the methods for large ones."""
    if request.param == "general route":
        monkeypatch.setattr(least_squares, "is_small", lambda *_: False)


def rational(A):
    return sympy.Matrix(np.vectorize(sympy.Rational, [object])(np.array(A, object)).tolist())


def true_pinv(A):
    F, G = rational(A).rank_decomposition()
    return (
        G.T * (G * G.T).inv() * (F.T * F).inv() * F.T
        if F.cols
        else sympy.zeros(*G.shape[1:], F.rows)
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("m", "n", "rank"),
    [(6, 3, 3), (3, 3, 3), (3, 5, 3), (6, 4, 2), (3, 3, 1), (3, 6, 2), (3, 2, 0)],
)
def test_every_method_gives_the_minimum_norm_solution(m, n, rank, method, digits, oracle):
    rng = np.random.default_rng(m + n)
    A = rng.integers(-9, 10, (m, rank)) @ rng.integers(-9, 10, (rank, n))
    B = rng.integers(-9, 10, (m, 2))
    if method in ("qr", "normal") and rank < n:
        with pytest.raises(numeric.RankDeficient, match=f"{n} columns and rank {rank}"):
            numeric.lstsq(A, B, method, digits=digits)
        return
    truth = true_pinv(A)
    oracle.keeps_promise(numeric.lstsq(A, B, method, digits=digits), truth * rational(B), digits)
    oracle.keeps_promise(numeric.pinv(A, digits=digits), truth, digits)
    assert numeric.lstsq(A, B[:, 0], method, digits=digits).shape == (n,)
    assert numeric.rank(A, digits=digits) == rank


@seeded
@given(
    shape=st.tuples(st.integers(1, 6), st.integers(1, 5)),
    deficiency=st.integers(0, 1),
    decades=st.integers(0, 40),
    digits=st.integers(1, 120),
    method=st.sampled_from([None, "full-rank", "qu", "svd"]),
    seed=st.integers(0, 999),
)
def test_promised_digits_hold_up_to_condition_1e40(
    shape, deficiency, decades, digits, method, seed, oracle
):
    rank = min(shape) - deficiency
    A, b = least_squares_problem(
        *shape, condition=10.0**decades, rank=rank, residual=rank < shape[0], seed=seed, exact=True
    )
    truth = list(true_pinv(A) * rational(b))
    oracle.keeps_promise(numeric.lstsq(A, b, method, digits=digits), truth, digits)


@seeded
@pytest.mark.filterwarnings("ignore::numeric.NearlySingularWarning")
@given(
    rows=st.sampled_from([4, 9]),
    decades=st.integers(0, 15),
    spread=st.sampled_from([0, 10, 100]),
    digits=st.integers(1, 120),
    seed=st.integers(0, 999),
)
def test_promised_digits_hold_for_floats(rows, decades, spread, digits, seed, oracle):
    A, b = least_squares_problem(rows, 4, condition=10.0**decades, seed=seed)
    A = A * 10.0 ** np.random.default_rng(seed).integers(-spread, spread + 1, 4)
    truth = list(true_pinv(A) * rational(b))
    oracle.keeps_promise(numeric.lstsq(A, b, digits=digits), truth, digits)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("unit", [1, Fraction(1, 3)])
def test_zeros_in_an_answer_are_exact(method, unit):
    A = np.array([[3, 1], [3, -2], [3, 1]]) * unit
    assert numeric.lstsq(A, [1, 0, -1], method, digits=30).tolist() == [0, 0]
    assert numeric.lstsq(A, [1, 1, 1], method, digits=30)[1] == 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1e-300, 1e-160, 1e160, 1e300])
def test_float64_does_not_depend_on_units(method, scale):
    A, b = least_squares_problem(9, 3, residual=1)
    units = np.array([scale, 1, 1 / scale])
    assert numeric.rank(A * units) == 3
    assert_digits(numeric.lstsq(A * units, b, method) * units, numeric.lstsq(A, b), 11)


@pytest.mark.parametrize("method", [None, "full-rank", "qu", "svd"])
@pytest.mark.parametrize("scale", [2.0**-80, 2.0**20, 2.0**80])
def test_rounding_in_large_dependent_columns_does_not_swamp_small_ones(method, scale):
    u, v, b = np.random.default_rng(3).integers(-99, 99, (3, 8)).astype(float)
    A = np.column_stack([u, v, (u + v) * scale, 3 * (u + v) * scale, v / scale])
    truth = numeric.lstsq(A, b, digits=30)
    assert_digits(numeric.lstsq(A, b, method), truth, 12, normwise=True)
    assert_digits(A @ numeric.lstsq(A, b, method), A @ truth.astype(float), 12, normwise=True)


@pytest.mark.parametrize("condition", [1e2, 1e5, 1e8])
def test_the_default_beats_a_backward_stable_method_on_a_large_residual(condition):
    problem = least_squares_problem(3000, 50, condition=condition, residual=1)
    stable = 16 - 2 * np.log10(condition)
    assert_digits(numeric.lstsq(*problem), problem.solution, min(stable + 4, 15), normwise=True)


def test_floats_near_a_lower_rank_give_a_warning_at_the_callers_line():
    with pytest.warns(numeric.NearlySingularWarning, match="rank 2 .* rank 1") as caught:
        numeric.lstsq([[0.1, 0.3], [0.7, 2.1], [0.9, 2.7]], [1, 2, 3], digits=20)
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_exact_input_gives_no_warning():
    assert numeric.rank(hilbert(20, exact=True), digits=20) == 20


def test_an_answer_beyond_float64_is_an_error():
    with pytest.raises(numeric.OutOfRange):
        numeric.lstsq([[1e-300]], [1e300])


def test_an_unknown_method_is_refused():
    with pytest.raises(numeric.InvalidInput, match="method must be"):
        numeric.lstsq([[1]], [1], "lu")


@pytest.mark.parametrize("function", [numeric.lstsq, numeric.regression, numeric.lda])
@pytest.mark.parametrize("dependent", [False, True])
def test_tall_float_input_is_never_copied(function, dependent):
    X = np.random.default_rng(0).standard_normal((100_000, 20)) + 50
    X[:, 0] = X[:, 1] if dependent else X[:, 0]
    y = np.arange(len(X)) % 5
    function(X[:99], y[:99])
    tracemalloc.start()
    function(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


@pytest.mark.parametrize("method", [None, "full-rank", "qu", "svd"])
def test_a_dependent_column_too_small_to_divide_by_its_pivot(method):
    assert_digits(numeric.lstsq([[1e200, 1e-200]], [1e200], method), [1, 0], 14)


def test_an_answer_beyond_float64_is_refused():
    with pytest.raises(numeric.OutOfRange):
        numeric.lstsq([[1e-50]], [1e300])


def test_entries_may_be_arrays_of_no_dimension(digits):
    assert numeric.lstsq([[2], [2]], [np.array(1.0), np.array(3)], digits=digits).tolist() == [1]


@pytest.mark.parametrize("condition", [3, 20, 1e4])
@pytest.mark.parametrize("rank", [8, 5])
def test_many_right_sides_are_as_accurate_as_lapack(condition, rank):
    A = random_matrix(60, 8, condition=condition, rank=rank)
    B = A @ random_matrix(8, 20, seed=1) + random_matrix(60, 20, seed=2) / 100
    truth = numeric.lstsq(A, B, digits=20)
    theirs = correct_digits(np.linalg.lstsq(A, B, 1e-12)[0], truth, normwise=True)
    assert_digits(numeric.lstsq(A, B), truth, theirs - 0.5, normwise=True)
    rounded, precise = (numeric.regression(A, B + 1, digits=d) for d in (None, 20))
    for name in ("coef", "intercept", "stderr"):
        assert_digits(getattr(rounded, name), getattr(precise, name), 11, normwise=True)
