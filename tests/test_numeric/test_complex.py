"""Complex input to the decompositions and least squares."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

import numeric
from numeric.testing import assert_digits


def gaussian(m, n, rank, seed=0):
    rng = np.random.default_rng(seed)
    F, G = (rng.integers(-9, 10, (*shape, 2)) @ [1, 1j] for shape in [(m, rank), (rank, n)])
    return F @ G


def adjoint(A):
    return np.vectorize(mpmath.conj, [object])(A).T


SHAPES = [(5, 3, 3), (3, 5, 3), (5, 4, 2), (3, 4, 1), (1, 1, 1), (2, 2, 0), (12, 10, 10)]


@pytest.mark.parametrize(("m", "n", "rank"), SHAPES)
def test_factors_have_their_defining_properties(m, n, rank, real_digits, oracle):
    A = gaussian(m, n, rank)
    F, G, P, U, Q, R, L, s, Vt = (
        oracle.wide(factor)
        for function in (numeric.full_rank, numeric.qu, numeric.qr, numeric.svd)
        for factor in function(A, digits=real_digits)
    )
    assert numeric.rank(A, digits=real_digits) == len(G) == len(U) == rank
    for product in (F @ G, P @ U, Q @ R, L * s @ Vt):
        oracle.close(product, A, real_digits)
    for basis in (P, Q, L, adjoint(Vt)):
        oracle.close(adjoint(basis) @ basis, np.eye(basis.shape[1]), real_digits)
    assert all(entry.imag == 0 <= entry.real for entry in (*R.diagonal(), *s))
    with mpmath.workdps(100):
        truth = [
            value if k < rank else 0
            for k, value in enumerate(mpmath.svd_c(mpmath.matrix(A), compute_uv=False))
        ]
    oracle.keeps_promise(numeric.svd(A, digits=real_digits)[1], truth, real_digits)


@pytest.mark.parametrize("name", ["qr", "qu", "svd", "full_rank"])
@pytest.mark.parametrize("shape", [(6, 4), (4, 6), (12, 10)])
def test_float64_and_proved_factors_are_the_same_ones(name, shape):
    A, function = gaussian(*shape, 10, seed=3), getattr(numeric, name)
    assert_digits(function(A), function(A, digits=20), 11, normwise=True)


@pytest.mark.parametrize("method", [None, "full-rank", "qu", "svd", "qr"])
@pytest.mark.parametrize(("m", "n", "rank"), SHAPES[:5])
def test_least_squares(m, n, rank, method, real_digits, oracle):
    A, b = gaussian(m, n, rank), gaussian(m, 1, 1, seed=1)[:, 0]
    if method == "qr" and rank < n:
        with pytest.raises(numeric.RankDeficient, match=f"{n} columns and rank {rank}"):
            numeric.lstsq(A, b, method, digits=real_digits)
        return
    F, G = (mpmath.matrix(factor.tolist()) for factor in (A[:, :rank], A[:rank]))
    truth = oracle.wide(G.H * (F.H * mpmath.matrix(A) * G.H) ** -1 * F.H)
    oracle.keeps_promise(numeric.pinv(A, digits=real_digits), truth, real_digits)
    oracle.keeps_promise(numeric.lstsq(A, b, method, digits=real_digits), truth @ b, real_digits)


@pytest.mark.parametrize("n", [1, 4, 10])
@pytest.mark.parametrize("metric", [False, True])
def test_hermitian_eigenproblems(n, metric, real_digits, oracle):
    X, Y = gaussian(n, n, n), gaussian(n + 3, n, 2 * n, seed=1)
    A, B = X + X.conj().T, Y.conj().T @ Y if metric else np.eye(n)
    with mpmath.workdps(100):
        W = mpmath.cholesky(mpmath.matrix(B)).H ** -1
        values, V = mpmath.eighe(W.H * mpmath.matrix(A) * W)
        V = np.array([v / mpmath.sign(max(v, key=abs)) for v in oracle.wide(W * V).T]).T
    found = numeric.eigh(A, B if metric else None, digits=real_digits)
    oracle.keeps_promise(found[0], list(values), real_digits)
    oracle.keeps_promise(found[1], V, real_digits)


def test_a_repeated_hermitian_eigenvalue_has_one_basis_at_every_precision(oracle):
    A = gaussian(4, 1, 1) @ gaussian(4, 1, 1).conj().T + np.eye(4)
    values, V = numeric.eigh(A, digits=90)
    assert values[:3].tolist() == [1, 1, 1]
    oracle.close(V * values @ adjoint(V), A, 90)
    oracle.keeps_promise(numeric.eigh(A, digits=20)[1], V, 20)


@pytest.mark.parametrize(
    "entry",
    [
        0.5 - 2j,
        "0.5-2j",
        "(5e-1-2e+0J)",
        "1/2 - 2j",
        mpmath.mpc(0.5, -2),
        sympy.S.Half - 2 * sympy.I,
    ],
)
def test_the_ways_to_write_a_complex_entry(entry, real_digits):
    assert numeric.solve([[1, 0], [0, 2]], [entry, Fraction(1)], digits=real_digits).tolist() == [
        0.5 - 2j,
        0.5,
    ]


def test_exact_answers_must_be_real():
    assert numeric.det([[2, "0.1j"], ["-0.1j", 1]], digits="exact") == Fraction(199, 100)
    assert numeric.lstsq([[1j], [2j]], [3j, 1j], digits="exact").tolist() == [1]
    with pytest.raises(numeric.Irrational, match="complex"):
        numeric.inv([[1j]], digits="exact")


def test_what_cannot_be_complex_says_so(digits):
    with pytest.raises(numeric.InvalidInput, match="not Hermitian"):
        numeric.eigh([[1, 1j], [1j, 1]], digits=digits)
    with pytest.raises(numeric.InvalidInput, match="only real numbers"):
        numeric.regression([[1j], [2]], [1, 2], digits=digits)
