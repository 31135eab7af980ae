from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import numeric
from numeric.arithmetic import BALL, RATIONAL, working_precision
from numeric.linalg.rigorous import eigen_proof
from numeric.testing import random_matrix

seeded = settings(
    max_examples=20,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
MATRICES = {
    "tall": [[2, -1], [0, 3], [5, 1], [1, 1]],
    "wide": [[2, 0, 5, 1], [-1, 3, 1, 1]],
    "dependent": [[1, 2, 0, 3], [2, 4, 1, 7], [3, 6, 5, 14], [1, 2, 1, 4], [0, 0, 2, 2]],
    "wide and dependent": [[0, 1, 1, 2], [0, 2, 2, 4], [0, 3, 3, 7]],
    "zero": [[0, 0], [0, 0], [0, 0]],
    "repeated": [[1, 1, 0], [1, -1, 0], [0, 0, 0]],
    "single": [[-3]],
}


def reflector(*v):
    v = np.array([Fraction(entry) for entry in v])
    return np.eye(len(v), dtype=int) - 2 * np.outer(v, v) / (v @ v)


def signed(vectors):
    columns = np.array(vectors.tolist()).T
    return np.array([column * mpmath.sign(max(column, key=abs)) for column in columns]).T


@pytest.mark.parametrize("A", MATRICES.values(), ids=MATRICES)
def test_factors_have_their_defining_properties(A, real_digits, oracle):
    (m, n), r = np.shape(A), np.linalg.matrix_rank(A)
    k = min(m, n)

    def factors(function):
        return map(oracle.wide, function(A, digits=real_digits))

    F, G = factors(numeric.full_rank)
    P, U = factors(numeric.qu)
    Q, R = factors(numeric.qr)
    L, s, Vt = factors(numeric.svd)
    assert (F.shape, U.shape, R.shape, Vt.shape) == ((m, r), (r, n), (k, n), (k, n))
    for product in (F @ G, P @ U, Q @ R, L * s @ Vt):
        oracle.close(product, A, real_digits)
    for basis in (P, Q, L, Vt.T):
        oracle.close(basis.T @ basis, np.eye(basis.shape[1]), real_digits)
    assert not np.tril(R, -1).any() and min(R.diagonal()) >= 0
    assert list(s) == sorted(s, reverse=True)
    assert real_digits is None or not s[r:].any()


def test_full_rank_is_the_echelon_form(digits, oracle):
    F, G = numeric.full_rank(MATRICES["dependent"], digits=digits)
    oracle.keeps_promise(F, np.array(MATRICES["dependent"])[:, [0, 2]], digits)
    oracle.keeps_promise(G, [[1, 2, 0, 3], [0, 0, 1, 1]], digits)


@seeded
@given(st.integers(1, 5), st.integers(0, 40), st.integers(1, 80), st.integers(0, 999))
def test_qr_and_svd_keep_the_promise_up_to_condition_1e40(oracle, n, decades, digits, seed):
    A = random_matrix(n + 1, n, condition=10.0**decades, seed=seed, exact=True)
    wide = mpmath.matrix(oracle.wide(A).tolist())
    R = mpmath.cholesky(wide.T * wide).T
    for found, truth in zip(numeric.qr(A, digits=digits), (wide * R**-1, R), strict=True):
        oracle.keeps_promise(found, truth, digits)
    _, s, Vt = mpmath.svd_r(wide)
    s, V = np.array(list(s)), signed(Vt.T)
    truths = oracle.wide(A) @ V / s, s, V.T
    for found, truth in zip(numeric.svd(A, digits=digits), truths, strict=True):
        oracle.keeps_promise(found, truth, digits)


@seeded
@given(st.integers(1, 5), st.integers(0, 20), st.integers(1, 80), st.integers(0, 999))
def test_eigh_keeps_the_promise_up_to_condition_1e40(oracle, n, decades, digits, seed):
    A = random_matrix(n, n, seed=seed + 1)
    root = random_matrix(n, n, condition=10.0**decades, seed=seed, exact=True)
    W = mpmath.matrix(oracle.wide(root).tolist()) ** -1
    values, vectors = mpmath.eigsy(W.T * mpmath.matrix((A + A.T).tolist()) * W)
    found = numeric.eigh(A + A.T, root.T @ root, digits=digits)
    oracle.keeps_promise(found[0], list(values), digits)
    oracle.keeps_promise(found[1], signed(W * vectors), digits)


@pytest.mark.parametrize("gap", [8, 16, 17, 45, 300])
def test_clustered_eigenvalues_get_their_own_vectors(gap, oracle):
    tiny = Fraction(1, 10**gap)
    values = np.array([-2, 0, tiny, 1, 1 + tiny * tiny, 1 + tiny])
    Q = reflector(1, 2, 3, 5, 8, 14) @ reflector(3, -1, 4, 1, -5, 9)
    found = numeric.eigh(Q * values @ Q.T, digits=30)
    oracle.keeps_promise(found[0], values, 30)
    oracle.keeps_promise(found[1], signed(oracle.wide(Q)), 30)


@pytest.mark.parametrize(("gap", "digits"), [(1, 5), (1, 300), (9, 60), (30, 60)])
def test_larger_eigenproblems_keep_the_promise(gap, digits, oracle):
    values = np.array([*range(-6, 6), 5 + Fraction(1, 10**gap)])
    Q = reflector(*range(1, 14)) @ reflector(*(k**3 % 17 - 7 for k in range(13)))
    found = numeric.eigh(Q * values @ Q.T, digits=digits)
    oracle.keeps_promise(found[0], values, digits)
    oracle.keeps_promise(found[1], signed(oracle.wide(Q)), digits)


def test_repeated_irrational_eigenvalues_have_one_basis_at_every_precision(oracle):
    Q = reflector(1, 2, 3, 4, 5, 6)
    A = Q @ np.kron(np.eye(3, dtype=int), [[1, 1], [1, -1]]) @ Q.T
    values, V = numeric.eigh(A, digits=120)
    oracle.keeps_promise(values, np.repeat([-mpmath.sqrt(2), mpmath.sqrt(2)], 3), 120)
    oracle.close(V * values @ V.T, A, 120)
    oracle.close(V.T @ V, np.eye(6), 120)
    oracle.keeps_promise(numeric.eigh(A, digits=20)[1], V, 20)


def test_that_basis_does_not_depend_on_precision_when_b_has_unlike_scales(oracle):
    A, B = np.ones((4, 4), int), np.diag([1, 2.0**-200, 2.0**150, 3])
    oracle.keeps_promise(numeric.eigh(A, B, digits=15)[1], numeric.eigh(A, B, digits=200)[1], 15)


@pytest.mark.parametrize("spoiled", [0, 1], ids=["values", "vectors"])
def test_the_proof_encloses_the_truth_however_poor_the_search(spoiled, monkeypatch):
    search = eigen_proof.approximate_eigenpairs

    def careless(A, bits):
        found = list(search(A, bits))
        errors = np.random.default_rng(0).integers(-99, 99, found[spoiled].shape)
        found[spoiled] = found[spoiled] + errors.astype(object) * 2 ** (bits - 40)
        return found

    monkeypatch.setattr(eigen_proof, "approximate_eigenpairs", careless)
    values = RATIONAL.lift(np.array([-3, 1, Fraction(10001, 10000), 7]))
    Q = RATIONAL.lift(reflector(1, 2, 3, 5))
    with working_precision(200):
        found, V, clusters = eigen_proof.enclose_eigenpairs(BALL.lift(Q * values @ Q.T))
        assert len(clusters) == 4
        pairs = zip([*found, *np.abs(V).flat], [*values, *np.abs(Q).flat], strict=True)
        assert all(ball.contains(truth) for ball, truth in pairs)


def test_rational_factors_are_exact():
    Q = reflector(1, 2, 2)
    for A in (Q, Q * [3, 0, 0] @ Q.T, Q * [1, 2, 5] @ Q.T):
        values, V = numeric.eigh(A, digits="exact")
        U, s, Vt = numeric.svd(A, digits="exact")
        assert (V * values @ V.T == A).all() and (np.eye(3) == V.T @ V).all()
        assert (U * s @ Vt == A).all() and (np.eye(3) == U.T @ U).all()
    A = np.array([[1, 2, 3], [2, 4, 6], [2, 4, 6]])
    Q, R = numeric.qr(A, digits="exact")
    assert (Q @ R == A).all() and (np.eye(3) == Q.T @ Q).all()


@pytest.mark.parametrize("function", [numeric.qr, numeric.qu, numeric.svd, numeric.eigh])
def test_irrational_factors_ask_for_a_number(function):
    with pytest.raises(numeric.Irrational, match="pass a number"):
        function([[1, 1], [1, 2]], digits="exact")


@pytest.mark.parametrize(
    "B",
    [
        [[1, 0, 0], [0, -1, 0], [0, 0, 1]],
        [[1, 1, 0], [1, 1, 0], [0, 0, 1]],
        [["0.1", "0.1", 0], ["0.1", "0.1", 1], [0, 1, 1]],
    ],
)
def test_b_must_be_definite(B, digits):
    with pytest.raises(numeric.NotPositiveDefinite, match="B is not positive definite"):
        numeric.eigh(np.eye(3), B, digits=digits)


def test_eigh_refuses_what_is_not_symmetric(digits):
    with pytest.raises(numeric.InvalidInput, match=r"A\[0, 1\] differs from A\[1, 0\]"):
        numeric.eigh([[1, 2], [3, 4]], digits=digits)
    with pytest.raises(numeric.InvalidInput, match="square"):
        numeric.eigh([[1, 2]], digits=digits)


@pytest.mark.parametrize("condition", [1, 1e4, 1e9])
def test_float64_factors_of_a_large_tall_matrix_are_backward_stable(condition):
    A = random_matrix(1500, 16, condition=condition)
    (Q, R), (U, s, Vt) = numeric.qr(A), numeric.svd(A)
    assert (np.triu(R) == R).all() and (R.diagonal() > 0).all()
    for left, product in ((Q, Q @ R), (U, U * s @ Vt)):
        assert np.linalg.norm(left.T @ left - np.eye(16), 2) < 1e-14
        assert np.linalg.norm(product - A, 2) < 1e-14
    for inverse in (numeric.pinv(A), numeric.pinv(A.T).T):
        assert np.linalg.norm(inverse - np.linalg.pinv(A), 2) < 1e-14 * condition**2


def test_float64_factors_at_the_ends_of_the_range():
    A = np.array([[1e308, 1e308], [1e308, -1e308]])
    assert np.allclose(numeric.qr(A)[1] / 1e308, np.eye(2) * 2**0.5)
    assert np.allclose(numeric.pinv(A) @ A, np.eye(2))
    assert np.allclose(numeric.qu([[1e-200, 1e200]])[1], [[1e-200, 1e200]], atol=0)


@pytest.mark.parametrize("entry", range(1, 9))
def test_a_singular_metric_is_refused_however_it_rounds(entry):
    with pytest.raises(numeric.NotPositiveDefinite):
        numeric.eigh(np.eye(2), np.full((2, 2), entry))
