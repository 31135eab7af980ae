import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import numeric
from numeric import testing
from numeric.testing import assert_digits, correct_digits


@pytest.mark.parametrize(
    ("actual", "reference", "expected"),
    [
        (1.001, 1, 3),
        (np.float32(0.1), "0.1", 7.83),
        (0.1, Fraction(1, 10), 16.26),
        ([1000, 1.01], [1000, 1], 2),
        ([100, 1e-8], [100, 0], 10),
        (1e-5, 0, 5),
        (-5, 1, 0),
        ([np.nan, 1], [1, 1], 0),
        ([np.inf, 1.1], [mpmath.inf, 1], 1),
        ("1.001e-5000", "1e-5000", 3),
        (np.ones((2, 2, 2)), np.ones((2, 2, 2)), math.inf),
    ],
)
def test_entrywise_digits(actual, reference, expected):
    assert correct_digits(actual, reference) == pytest.approx(expected, abs=0.01)


def test_normwise_digits():
    assert correct_digits([1000, 1.01], [1000, 1], normwise=True) == pytest.approx(5)


def test_mpmath_values_are_compared_beyond_the_current_precision():
    with mpmath.workdps(100):
        actual = mpmath.matrix([[1 + mpmath.mpf(10) ** -80]])
    assert correct_digits(actual, [[1]]) == pytest.approx(80)


@pytest.mark.parametrize(
    ("actual", "reference"),
    [
        ([np.nan], [1]),
        ([np.nan], [np.nan]),
        ([mpmath.nan], [1]),
        ([np.inf], [1]),
        ([0], [np.inf]),
        ([[1], [1]], [1, 1]),
        (1, [1, 1]),
        ([], []),
        (None, 1),
    ],
)
@pytest.mark.parametrize("up_to", [None, "subspace"])
def test_what_is_not_a_number_of_the_right_shape_never_passes(actual, reference, up_to):
    with pytest.raises(AssertionError):
        assert_digits(actual, reference, 0, up_to=up_to)


def test_columns_up_to_sign_scale_and_subspace():
    V = np.array([[1, 2], [3, -1], [0, 5]])
    assert correct_digits(V * [1, -1], V) == 0
    assert correct_digits(V * [1, -1], V, up_to="sign") == math.inf
    assert correct_digits(V * [2, -3], V, up_to="sign") == 0
    assert correct_digits(V * [2, -3], V, up_to="scale") == math.inf
    assert correct_digits(V @ [[1, 1], [2, 7]], V, up_to="subspace") == math.inf
    assert correct_digits(V @ [[1, 1], [2, 2]], V, up_to="subspace") == 0
    assert correct_digits([1, 1e-9], [-4, 0], up_to="subspace") == pytest.approx(9)
    assert correct_digits([0, 0], [1, 2], up_to="scale") == 0


def test_a_failure_shows_where_the_values_part():
    with pytest.raises(AssertionError) as failure:
        assert_digits([[5, "-123.4561"]], [[5, "-123.4559"]], 10)
    assert str(failure.value).splitlines() == [
        "5.7 correct digits, but 10 are required",
        "  the worst entry is [0, 1]",
        "  actual    -1.2345610000000000e+02",
        "  reference -1.2345590000000000e+02",
        "                   ^ they part at digit 6",
    ]


@pytest.mark.parametrize(("m", "n", "rank"), [(9, 5, 5), (9, 5, 3), (4, 8, 4), (4, 8, 2)])
def test_generated_problems_have_the_condition_rank_and_residual_asked_for(m, n, rank):
    options = {"condition": 1e6, "rank": rank, "residual": 0.5 * (rank < m)}
    problem = testing.least_squares_problem(m, n, **options)
    s = np.linalg.svd(problem.A, compute_uv=False)
    fitted = problem.A @ problem.solution.astype(float)
    assert s[0] / s[rank - 1] == pytest.approx(1e6)
    assert numeric.rank(problem.A, digits="exact") == rank
    residual = np.linalg.norm(problem.b - fitted) / np.linalg.norm(fitted)
    assert residual == pytest.approx(options["residual"], abs=1e-8)
    assert (problem.b == testing.least_squares_problem(m, n, **options).b).all()
    assert (problem.b != testing.least_squares_problem(m, n, seed=1, **options).b).any()


def test_conditions_beyond_float64_need_fractions():
    with pytest.raises(numeric.InvalidInput, match="exact=True"):
        testing.random_matrix(3, 3, condition=1e40)
    s = numeric.svd(testing.random_matrix(3, 3, condition=1e40, exact=True), digits=20)[1]
    assert_digits(s[0] / s[-1], 1e40, 14)


def test_classic_matrices():
    assert testing.hilbert(2, exact=True).tolist() == [[1, 0.5], [0.5, Fraction(1, 3)]]
    assert testing.vandermonde(3).tolist() == [[1, 0, 0], [1, 0.5, 0.25], [1, 1, 1]]
    assert testing.lauchli(2).tolist() == [[1, 1], [1e-8, 0], [0, 1e-8]]
    assert testing.lauchli(1, "0.1", exact=True).tolist() == [[1], [Fraction(1, 10)]]


def test_a_sweep_reports_slopes_errors_and_progress(capsys):
    def spoiled(A):
        value, A[0] = A[0], 0  # the next implementation must not see this
        return [value * (1 + 1e-14 * value**2)]

    def fragile(A):
        if A[0] > 100:
            raise np.linalg.LinAlgError("gave up")
        return A

    result = testing.sweep(
        [spoiled, fragile],
        [1e3, 10, 100],
        problem=lambda condition, seed: np.array([condition]),
        reference=lambda A: A,
        progress=True,
    )
    assert result.slopes == pytest.approx({"spoiled": 2, "fragile": 0}, abs=0.01)
    assert "0.0*" in result.table() and "fragile raised LinAlgError: gave up" in result.table()
    assert "Sweeping" in capsys.readouterr().err


@pytest.mark.parametrize("options", [{"condition": "high"}, {"residual": None}, {"seed": -1}])
def test_a_generator_names_an_option_of_the_wrong_kind(options):
    with pytest.raises(numeric.InvalidInput, match=next(iter(options))):
        testing.least_squares_problem(4, 2, **options)


def test_a_sweep_names_what_it_cannot_use():
    with pytest.raises(numeric.InvalidInput, match="conditions must be a vector"):
        testing.sweep(numeric.lstsq, 10)
    with pytest.raises(ValueError, match="lstsq: actual is ragged"):
        testing.sweep(np.linalg.lstsq, [10])
