"""eig, expm, logm and sqrtm, against mpmath and against matrices built from their answers."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
import scipy.linalg
import sympy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import numeric
from numeric.linalg.rigorous import separated
from numeric.testing import assert_digits, nonnormal_matrix

seeded = settings(
    max_examples=12,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
ROTATION = [[1, -2], [2, 1]]


def normal(n, seed=0, imaginary=False):
    real, imag = np.random.default_rng(seed).standard_normal((2, n, n))
    return real + 1j * imag if imaginary else real


def similar(*blocks):
    """A matrix of small integers or Gaussian integers with these blocks as its canonical form."""
    J = scipy.linalg.block_diag(*blocks)
    L = np.eye(len(J), dtype=int) + np.eye(len(J), k=-1, dtype=int)
    return L @ L.T @ J @ np.linalg.inv(L @ L.T).round().astype(int)


def jordan(value, size):
    return value * np.eye(size, dtype=int) + np.eye(size, k=1, dtype=int)


def true_eigenpairs(A, oracle):
    with mpmath.workdps(160):
        values, V = mpmath.eig(mpmath.matrix(oracle.wide(A).tolist()))
    order = sorted(range(len(A)), key=lambda k: (round(values[k].real, 9), values[k].imag))
    columns = oracle.wide(V).T[order]
    units = [v / mpmath.norm(v) / mpmath.sign(max(v, key=abs)) for v in columns]
    return np.array(values)[order], np.array(units).T


@seeded
@given(st.sampled_from([2, 5, 10]), st.integers(1, 60), st.booleans(), st.integers(0, 999))
def test_eig_keeps_the_promise(oracle, n, digits, imaginary, seed):
    A = normal(n, seed, imaginary)
    truths = true_eigenpairs(A, oracle)
    for precision in (digits, None):
        for found, truth in zip(numeric.eig(A, digits=precision), truths, strict=True):
            oracle.keeps_promise(found, truth, precision)


@pytest.mark.parametrize("n", [3, 10])
@pytest.mark.parametrize("condition", [1e3, 1e30])
def test_eig_of_a_nonnormal_matrix_is_real_and_right(n, condition, oracle):
    A = nonnormal_matrix(n, condition=condition, exact=True)
    values, V = numeric.eig(A, digits=30)
    assert all(type(entry) is mpmath.mpf for entry in (*values, *V.flat))
    oracle.keeps_promise(values, [Fraction(k + 1, n) for k in range(n)], 30)
    oracle.keeps_promise(V, true_eigenpairs(A, oracle)[1], 30)


@pytest.mark.parametrize(
    ("A", "expected"),
    [
        (similar(2, 2, -1), [-1, 2, 2]),
        (similar(ROTATION, ROTATION, 1), [1 - 2j, 1 - 2j, 1, 1 + 2j, 1 + 2j]),
        (similar(1j, 1j, -1j, 0), [-1j, 0, 1j, 1j]),
        (similar([[0, -1], [1, 0]], [[0, -3], [3, 0]]), [-3j, -1j, 1j, 3j]),
        (similar(*[5] * 3, *range(-8, 0)), [*range(-8, 0), 5, 5, 5]),
        (np.zeros((2, 2)), [0, 0]),
        ([[7]], [7]),
    ],
)
def test_repeated_eigenvalues_and_tied_real_parts(A, expected, real_digits, oracle):
    values, V = map(oracle.wide, numeric.eig(A, digits=real_digits))
    oracle.close(values, expected, real_digits)
    oracle.close(A @ V, V * values, real_digits)
    assert numeric.rank(V.astype(complex)) == len(A)
    assert list(values) == sorted(values, key=lambda z: (z.real, z.imag))
    assert_digits(numeric.eig(A, digits=90)[1], V, 12, normwise=True)


def test_exact_eigenvectors_lead_with_one():
    values, V = numeric.eig([[1, 4], [0, 3]], digits="exact")
    assert (values.tolist(), V.tolist()) == ([1, 3], [[1, 1], [0, 0.5]])
    with pytest.raises(numeric.Irrational, match="complex"):
        numeric.eig(ROTATION, digits="exact")


@pytest.mark.parametrize(
    "A",
    [
        jordan(2, 2),
        similar(jordan(2, 3), 5),
        similar(jordan(2 + 0j, 2), 1j),
        similar(jordan(2, 2), *range(3, 36)),
        [[2, 1e-13], [0, 2]],
    ],
)
def test_a_defective_matrix_is_named(A, digits):
    with pytest.raises(numeric.Defective, match="defective: its eigenvalue 2 "):
        numeric.eig(A, digits=digits)


@pytest.mark.parametrize("hermitian", [False, True])
def test_the_proof_encloses_the_truth_however_poor_the_search(hermitian, monkeypatch, oracle):
    A = normal(10)
    A = A + A.T if hermitian else A
    function = numeric.eigh if hermitian else numeric.eig
    truths, refined, calls = function(A, digits=60), separated._refined, []

    def careless(A, B, *start):
        values, X, *_ = refined(A, B, *start)
        calls.append(X := X + X.near(normal(10), 5 + 3 * len(calls)))
        return values, X, X, A.dot(X) - X.times(values)

    monkeypatch.setattr(separated, "_refined", careless)
    for found, truth in zip(function(A, digits=40), truths, strict=True):
        oracle.keeps_promise(found, truth, 40)
    assert len(calls) > 1


@seeded
@given(
    st.sampled_from([1, 4, 10]),
    st.sampled_from([1e-30, 1, 30]),
    st.integers(1, 60),
    st.booleans(),
    st.integers(0, 999),
)
def test_expm_keeps_the_promise(oracle, n, scale, digits, imaginary, seed):
    A = normal(n, seed, imaginary) * scale
    with mpmath.workdps(200):
        truth = mpmath.expm(mpmath.matrix(A.tolist()))
    for precision in (digits, None):
        oracle.keeps_promise(numeric.expm(A, digits=precision), truth, precision)


@seeded
@given(st.sampled_from([1, 4, 10]), st.integers(1, 60), st.booleans(), st.integers(0, 999))
def test_logm_and_sqrtm_undo_exp_and_the_square(oracle, n, digits, imaginary, seed):
    X = normal(n, seed, imaginary)
    X = oracle.wide(X / np.linalg.norm(X, 2) * 2)
    with mpmath.workdps(200):
        A = oracle.wide(mpmath.expm(mpmath.matrix(X.tolist())))
    root = X + 3 * np.eye(n)
    for precision in (digits, None):
        oracle.keeps_promise(numeric.logm(A, digits=precision), X, precision)
        oracle.keeps_promise(numeric.sqrtm(root @ root, digits=precision), root, precision)


@pytest.mark.parametrize(
    "root",
    [
        similar(jordan(2, 3), 1),
        similar(3, 3, 0),
        similar(ROTATION, ROTATION),
        np.array([[2, 1], [1, 1]]),
        np.array([[1, 1], [1, 1]]),
        np.zeros((2, 2), int),
    ],
)
def test_rational_roots_of_awkward_matrices(root, digits, oracle):
    A = np.vectorize(Fraction)(root @ root) / 16
    oracle.keeps_promise(numeric.sqrtm(A, digits=digits), np.vectorize(Fraction)(root) / 4, digits)


def test_functions_of_a_jordan_block(digits, oracle):
    N = sympy.Matrix(similar(jordan(0, 3)))
    oracle.keeps_promise(numeric.expm(N, digits=digits), N.exp(), digits)
    oracle.keeps_promise(numeric.logm(N.exp(), digits=digits), N, digits)
    oracle.keeps_promise(numeric.logm(np.eye(3), digits=digits), np.zeros((3, 3)), digits)


def test_a_defective_complex_matrix_has_a_logarithm(real_digits, oracle):
    truth = [[mpmath.log(2j), 1 / 2j], [0, mpmath.log(2j)]]
    oracle.keeps_promise(numeric.logm(jordan(2j, 2), digits=real_digits), truth, real_digits)


@pytest.mark.parametrize("function", [numeric.expm, numeric.logm, numeric.sqrtm])
def test_irrational_values_ask_for_a_number(function):
    with pytest.raises(numeric.Irrational):
        function([[2, 1], [1, 3]], digits="exact")


@pytest.mark.parametrize("function", [numeric.logm, numeric.sqrtm])
@pytest.mark.parametrize(
    "A",
    [
        -3 * np.eye(2),
        similar(-3, 4),
        similar(jordan(-3, 2), 1),
        similar(-3, 1j),
        similar(-3, *range(1, 35)),
    ],
)
def test_an_eigenvalue_on_the_branch_cut_is_named(function, A, digits):
    with pytest.raises(numeric.BranchCut, match="eigenvalue -3 on the branch cut"):
        function(A, digits=digits)


def test_an_eigenvalue_just_off_the_cut_takes_its_side(real_digits, oracle):
    for side in (1, -1):
        z = complex(-4, side * 1e-80)
        found = numeric.sqrtm([[z, 1], [0, 1]], digits=real_digits)
        oracle.keeps_promise(found[0, 0], mpmath.sqrt(z), real_digits)


@pytest.mark.parametrize("size", [2, 4])
def test_a_defective_zero_has_no_root(size, digits):
    with pytest.raises(numeric.Defective, match="eigenvalue 0 is defective"):
        numeric.sqrtm(similar(jordan(0, size), 1), digits=digits)


def test_float64_roots_of_semidefinite_and_large_matrices():
    X = normal(40)[:5]
    for A in (X.T @ X, normal(40) + 9 * np.eye(40), np.diag([1, 1e-40])):
        root = numeric.sqrtm(A)
        assert root.dtype == float and root @ root == pytest.approx(A, rel=1e-9, abs=0)
    assert numeric.logm(numeric.expm(normal(40) / 9)) == pytest.approx(normal(40) / 9)
    with pytest.raises(numeric.OutOfRange):
        numeric.expm([[1000]])
    with pytest.raises(numeric.InvalidInput, match="the limit for expm"):
        numeric.expm([[1e200]], digits=20)
