"""solve, inv, det, cholesky and lu, against mpmath and SymPy."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
import scipy.linalg
import sympy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import numeric
from numeric.testing import assert_digits, definite_matrix, hilbert, random_matrix

seeded = settings(
    max_examples=25,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
SINGULAR = [
    [[1, 2, 3], [4, 5, 6], [7, 8, 9]],
    [["0.1", "0.2"], ["0.3", "0.6"]],
    [[1, 1j], [1j, -1]],
    [[0]],
]


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


@seeded
@given(
    st.sampled_from([1, 2, 5, 10, 21]),
    st.sampled_from([0, 3, 8, 14, 40]),
    st.integers(1, 90),
    st.booleans(),
    st.integers(0, 999),
)
def test_solve_inv_and_det_keep_the_promise(oracle, n, decades, digits, imaginary, seed):
    A = oracle.wide(random_matrix(n, n, condition=10.0**decades, seed=seed, exact=True))
    A = A * (1 + 2j * np.arange(n)) if imaginary else A
    B, wide = normal(n, 2, seed=seed), mpmath.matrix(A.tolist())
    inverse = oracle.wide(wide**-1)
    oracle.keeps_promise(numeric.inv(A, digits=digits), inverse, digits)
    oracle.keeps_promise(numeric.solve(A, B, digits=digits), inverse @ B, digits)
    oracle.keeps_promise(numeric.det(A, digits=digits), mpmath.det(wide), digits)


def test_small_systems_at_every_precision(digits, oracle):
    A = sympy.Matrix([[0, 2, 1], [3, -1, 4], [5, 2, 2]])
    oracle.keeps_promise(numeric.inv(A, digits=digits), A.inv(), digits)
    oracle.keeps_promise(numeric.solve(A, [1, 0, 0], digits=digits), list(A.inv()[:, 0]), digits)
    oracle.keeps_promise(numeric.det(A, digits=digits), A.det(), digits)


@pytest.mark.parametrize("A", SINGULAR)
def test_a_singular_matrix_is_named(A, digits):
    for call in (numeric.inv, numeric.logm, lambda A, **o: numeric.solve(A, [1] * len(A), **o)):
        with pytest.raises(numeric.RankDeficient, match=f"singular.*rank {len(A) - 1} of {len(A)}"):
            call(A, digits=digits)
    assert numeric.det(A, digits=digits) == 0


@pytest.mark.parametrize("n", [3, 50])
def test_float64_does_not_depend_on_the_units_of_rows_or_columns(n):
    A, b, units = normal(n, n), normal(n, seed=1), 2.0 ** np.linspace(-200, 200, n).round()
    scaled = A * units[:, None] / units[::-1]
    assert_digits(numeric.solve(scaled, b * units) / units[::-1], np.linalg.solve(A, b), 10)
    assert_digits(numeric.det(scaled), np.linalg.det(A), 11)


def test_a_determinant_beyond_float64_is_refused():
    for scale in (1e-200, 1e200):
        with pytest.raises(numeric.OutOfRange):
            numeric.det(np.eye(2) * scale)
    assert numeric.det(np.diag([1e300] * 20 + [1e-300] * 20)) == pytest.approx(1)


@seeded
@given(
    st.sampled_from([1, 2, 5, 12]),
    st.sampled_from([0, 3, 8, 12, 40]),
    st.integers(1, 90),
    st.booleans(),
    st.integers(0, 999),
)
def test_cholesky_keeps_the_promise(oracle, n, decades, digits, imaginary, seed):
    A = oracle.wide(definite_matrix(n, condition=10.0**decades, seed=seed, exact=True))
    turns = 1j ** np.arange(n) if imaginary else np.ones(n)
    A = A * np.outer(turns, turns.conj()) * 2.0 ** (seed - 500)
    truth = mpmath.cholesky(mpmath.matrix(A.tolist()), tol=0)
    oracle.keeps_promise(numeric.cholesky(A, digits=digits), truth, digits)


def test_cholesky_of_a_banded_matrix_has_exact_zeros():
    L = numeric.cholesky(2 * np.eye(12) - np.eye(12, k=1) - np.eye(12, k=-1), digits=30)
    assert not np.tril(L, -2).any() and not np.triu(L, 1).any()


def test_cholesky_exactly_and_in_float64():
    assert numeric.cholesky([[4, 1], [1, "5/4"]], digits="exact").tolist() == [[2, 0], [0.5, 1]]
    with pytest.raises(numeric.Irrational):
        numeric.cholesky([[2]], digits="exact")
    X = normal(9, 4) + 1j * normal(9, 4, seed=1)
    for A in (X.conj().T @ X, X.real.T @ X.real):
        assert numeric.cholesky(A) == pytest.approx(np.linalg.cholesky(A))


@pytest.mark.parametrize("n", [2, 12])
@pytest.mark.parametrize("corner", [-1, 0])
def test_cholesky_refuses_what_is_not_definite(n, corner, digits):
    X = np.random.default_rng(0).integers(-9, 9, (n, n))
    with pytest.raises(numeric.NotPositiveDefinite, match="A is not positive definite"):
        numeric.cholesky(X * ([1] * (n - 1) + [corner]) @ X.T, digits=digits)


@pytest.mark.parametrize("shape", [(1, 1), (7, 7), (7, 3), (3, 7)])
@pytest.mark.parametrize("imaginary", [0, 1j])
def test_lu_pivots_as_lapack_does_and_keeps_the_promise(shape, imaginary, oracle):
    A = normal(*shape) + imaginary * normal(*shape, seed=1)
    P, L, U = numeric.lu(A, digits=40)
    assert (scipy.linalg.lu(A)[0] == P).all()
    work = oracle.wide(P.astype(float).T @ A)
    k = min(shape)
    for j in range(k):
        work[j + 1 :, j] /= work[j, j]
        work[j + 1 :, j + 1 :] -= np.outer(work[j + 1 :, j], work[j, j + 1 :])
    oracle.keeps_promise(L, np.tril(work[:, :k], -1) + np.eye(len(A), k), 40)
    oracle.keeps_promise(U, np.triu(work[:k]), 40)


@pytest.mark.parametrize("A", [*SINGULAR[:2], [[0, 1], [0, 2]], [["1/3", 1], ["-1/3", 2]], [[0]]])
def test_lu_with_ties_and_zero_pivots(A, digits, oracle):
    P, L, U = map(oracle.wide, numeric.lu(A, digits=digits))
    oracle.close(P @ L @ U, np.vectorize(Fraction)(np.array(A, object)), digits)
    assert np.abs(L).max() == 1 and not np.tril(U, -1).any()
    assert (numeric.lu(A, digits="exact")[0] == P).all()


@pytest.mark.parametrize("imaginary", [0, 1j])
@pytest.mark.parametrize("shape", [(3, 3), (12, 12), (8, 3), (3, 8), (30, 12)])
def test_a_stack_gives_what_its_members_give(shape, imaginary, real_digits):
    m, n = shape
    A, B = normal(2, 3, m, n) + imaginary * normal(m, n, seed=2), normal(3, m, 2, seed=1)
    A[0, 1] = random_matrix(m, n, condition=1e9)
    A[1, 0] *= 1e-20
    for function in [numeric.lstsq] + [numeric.solve] * (m == n):
        found = function(A, B, digits=real_digits)
        assert function(A, B[0, :, 0], digits=real_digits).shape == (2, 3, n)
        for i, j in np.ndindex(2, 3):
            least = 5 if (i, j) == (0, 1) else 12
            assert_digits(found[i, j], function(A[i, j], B[j], digits=20), least, normwise=True)
    for function in [numeric.inv, numeric.det] * (m == n):
        assert_digits(function(A, digits=real_digits), function(A, digits=20), 5)


def test_hard_members_of_a_stack_get_the_same_care():
    A = np.array([np.eye(2), [[1, 2], [2, 4]], [[1e-9, 2e-9], [3e9, 1e9]], np.eye(2) * 1e-200])
    x = numeric.lstsq(A, A @ np.ones((2, 1)))[..., 0]
    assert_digits(x, [[1, 1], ["0.6", "1.2"], [1, 1], [1, 1]], 14)
    assert_digits(numeric.det(A[:3]), [1, 0, -5], 14)
    with pytest.raises(numeric.RankDeficient, match=r"problem \[1\] of the stack: A is singular"):
        numeric.inv(A)
    with pytest.raises(numeric.InvalidInput, match="do not match"):
        numeric.solve(A, np.ones((3, 2, 1)))
    with pytest.raises(numeric.InvalidInput, match=r"b\[\.\.\., None\]"):
        numeric.solve(A, np.ones((4, 2)))


def test_hilbert_matrices():
    A = hilbert(20, exact=True)
    assert (numeric.inv(A, digits="exact") == scipy.linalg.invhilbert(20, exact=True)).all()
    with pytest.raises(numeric.RankDeficient, match="within rounding"):
        numeric.inv(hilbert(20))
    with pytest.warns(numeric.NearlySingularWarning):
        numeric.inv(hilbert(20), digits=20)


@pytest.mark.parametrize("name", ["inv", "det", "cholesky", "eig", "expm", "logm", "sqrtm"])
def test_bad_input_is_named(name, digits):
    with pytest.raises(numeric.InvalidInput, match="must be square"):
        getattr(numeric, name)([[1, 2]], digits=digits)
    with pytest.raises(numeric.InvalidInput, match=r"A\[0, 1\] is NaN"):
        getattr(numeric, name)(np.array([[1, np.nan], [0, 1]]), digits=digits)


def test_short_exact_answers_survive_the_long_route():
    A, b = 1j * np.eye(11)[::-1], np.arange(1, 12)
    for digits in (3, 12, 45):
        assert numeric.solve(A, b, digits=digits).tolist() == (-1j * b[::-1]).tolist()


def test_a_stack_of_narrow_floats_is_ranked_by_their_precision():
    A = np.float32(normal(4, 3, 3))
    A[2, :, 2] = A[2, :, 0] + A[2, :, 1]
    assert_digits(numeric.lstsq(A, A[..., 2:])[2, :, 0], np.array([1, 1, 2]) / 3, 5)
    for call in (numeric.inv, lambda A: numeric.solve(A, [1, 2, 3])):
        with pytest.raises(numeric.RankDeficient, match=r"problem \[2\]"):
            call(A)
