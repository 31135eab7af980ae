import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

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
    with pytest.raises(ValueError, match="lstsq: actual has 4 problems but reference has 8"):
        testing.sweep(np.linalg.lstsq, [10])


@pytest.mark.parametrize("normwise", [False, True])
def test_the_worst_of_a_list_of_problems_counts_whatever_its_scale_and_size(normwise):
    references = [np.array([1e12, 3e12]), np.array([1e-6, 2e-6, 0])]
    answers = [references[0], references[1] * 1.0001]
    assert correct_digits(answers, references, normwise=normwise) == pytest.approx(4)
    with pytest.raises(AssertionError, match="the worst problem is number 1"):
        assert_digits([each.tolist() for each in answers], references, 10, normwise=normwise)


@pytest.mark.parametrize(
    ("actual", "reference"),
    [
        (0.0, "1e-400"),
        ([1.0, 1e-320], [1, "1e-320"]),
        (np.float32(0), 1e-60),
        (np.array([1 + 0j]), ["1+1e-400j"]),
        (np.array([-np.inf, 2]), ["-inf", 2]),
        (-np.inf, -sympy.oo),
        ([-np.inf, 0.0], [mpmath.ninf, mpmath.exp(-(10**9))]),
        (np.float32(np.inf), 1e39),
    ],
)
def test_the_best_that_a_float_can_do_has_full_marks(actual, reference):
    assert correct_digits(actual, reference) == math.inf


@pytest.mark.parametrize(
    ("actual", "reference"), [(0.0, "1e-320"), (0, "1e-400"), (np.inf, "-1e400"), (np.inf, 1e308)]
)
def test_a_needless_underflow_or_overflow_has_none(actual, reference):
    assert correct_digits(actual, reference) == 0


def test_complex_values_count_by_their_modulus():
    assert correct_digits([3 + 4.005j], [mpmath.mpc(3, 4)]) == pytest.approx(3)
    assert correct_digits(np.array([2 + 2e-9j]), [2]) == pytest.approx(9)
    assert correct_digits([complex("nan")], [1j]) == 0
    V = np.array([[1, 2j], [3 + 1j, -1], [0, 5]])
    assert correct_digits(V * [1j, -1], V, up_to="sign") == math.inf
    assert 15 < correct_digits(V * np.exp([1j, 2j]), V, up_to="sign") < 17
    assert correct_digits(V * [2j, 1], V, up_to="sign") == 0
    assert correct_digits(V * [2j, 1 + 1j], V, up_to="scale") == math.inf
    assert correct_digits(V @ [[1, 1j], [2, 7]], V, up_to="subspace") == math.inf
    assert correct_digits([1j, 2, -1.001j], [-1j, 1j, 2], up_to="order") == pytest.approx(3)


@pytest.mark.parametrize(
    ("actual", "reference", "said"),
    [
        (1 + 3 * 2.0**-52, 1, "3 ulps of float64"),
        (np.float32(0.1), "0.1", "0.2 ulps of float32"),
        (np.array([4 + 1.5j]), [4 + 1j], r"imaginary part(.|\n)*5.6e\+14 ulps of float64"),
    ],
)
def test_a_failure_gives_the_error_in_ulps(actual, reference, said):
    with pytest.raises(AssertionError, match=said):
        assert_digits(actual, reference, 20)


@pytest.mark.parametrize("exact", [False, True])
def test_definite_orthogonal_and_nonnormal_matrices(exact):
    A = testing.definite_matrix(6, condition=1e6, exact=exact)
    assert (A == A.T).all()
    assert np.linalg.eigvalsh(A.astype(float)) == pytest.approx(np.geomspace(1e-6, 1, 6))
    for shape in [(5, 5), (6, 2), (1, 1)]:
        Q = testing.orthogonal_matrix(*shape, exact=exact)
        assert np.abs(Q.T @ Q - np.eye(shape[1], dtype=int)).max() <= (0 if exact else 1e-15)
        assert Q.astype(float) == pytest.approx(testing.orthogonal_matrix(*shape))
    values, V = np.linalg.eig(testing.nonnormal_matrix(5, condition=1e4, exact=exact).astype(float))
    assert sorted(values) == pytest.approx([0.2, 0.4, 0.6, 0.8, 1])
    assert 2e3 < np.linalg.cond(V) < 3e4
