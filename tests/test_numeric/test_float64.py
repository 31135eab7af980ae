"""`numeric`'s float64 routines against its proved digits, guarded by its own plugin."""

import numpy as np
import pytest

import numeric
from numeric.testing import least_squares_problem, random_matrix

pytestmark = pytest.mark.parametrize("condition", [1e2, 1e6], ids=["easy", "hard"])


def both(function, *arguments, **options):
    return (function(*arguments, **options, digits=digits) for digits in (None, 25))


@pytest.mark.parametrize("method", [None, "full-rank", "qu", "qr", "svd", "normal"])
def test_lstsq(precision, condition, method):
    A, _ = least_squares_problem(80, 12, condition=condition)
    B = A @ random_matrix(12, 12)  # many right sides, so that no single lucky one sets the baseline
    precision.check(*both(numeric.lstsq, A, B, method), normwise=True)


@pytest.mark.parametrize("shape", [(40, 12), (12, 40)], ids=["tall", "wide"])
@pytest.mark.parametrize("rank", [12, 8])
def test_pinv(precision, condition, shape, rank):
    A = random_matrix(*shape, condition=condition, rank=rank)
    precision.check(*both(numeric.pinv, A), name="pinv", normwise=True)
    precision.check(*both(numeric.lstsq, A, np.eye(len(A))), name="lstsq", normwise=True)


@pytest.mark.parametrize("name", ["qr", "qu", "svd", "eigh"])
def test_factors(precision, condition, name):
    A = random_matrix(30, 12, condition=condition)
    for actual, reference in zip(
        *both(getattr(numeric, name), A.T @ A if name == "eigh" else A), strict=True
    ):
        precision.check(actual, reference, normwise=True)


def test_regression(precision, condition):
    X = random_matrix(80, 12, condition=condition) + 1
    models = list(both(numeric.regression, X, random_matrix(80, 20, seed=1)))
    for name in ("coef", "stderr", "r2"):
        precision.check(*(getattr(model, name) for model in models), name=name, normwise=True)


@pytest.mark.parametrize("objective", ["determinant", "trace"])
def test_lda(precision, condition, objective):
    X = random_matrix(80, 12, condition=condition ** (0.5 if objective == "trace" else 1))
    models = both(numeric.lda, X, np.arange(80) % 6, objective=objective)
    precision.check(*(model.directions for model in models), normwise=True)
