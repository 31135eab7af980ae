"""Data on which a float64 method is apt to be wrong without a word."""

import warnings
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import numeric
from numeric.estimators import LinearDiscriminantAnalysis, LinearRegression
from numeric.testing import assert_digits

pytestmark = pytest.mark.filterwarnings("error")
PEOPLE = pd.DataFrame({"age": [20, 31, 45, 52, 38], "income": [3.0, 9, 4, 8, 1]})


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


@pytest.mark.parametrize("fit", [numeric.regression, numeric.lda])
def test_named_columns_are_never_taken_by_position(fit, digits):
    model = fit(PEOPLE, [0, 1, 0, 1, 0], digits=digits)
    expected = model.predict(PEOPLE).tolist()
    for same in (PEOPLE[["income", "age"]], PEOPLE.to_numpy(), pd.DataFrame(PEOPLE.to_numpy())):
        assert model.predict(same).tolist() == expected
    with pytest.raises(numeric.InvalidInput, match="lacks 'age', and the model has no 'Age'"):
        model.predict(PEOPLE[["income", "age"]].rename(columns={"age": "Age"}))
    with pytest.raises(numeric.InvalidInput, match="has no 'id'"):
        model.predict(PEOPLE.assign(id=1))


@pytest.mark.parametrize("rows", [50, 5000])
@pytest.mark.parametrize(
    "container",
    [
        np.asarray,
        list,
        pd.DataFrame,
        lambda X: [list(row) for row in X],
        lambda X: pd.DataFrame(X).astype({0: float}),
    ],
)
@pytest.mark.parametrize("width", [np.float32, np.float16])
def test_narrow_floats_are_ranked_by_their_own_precision(width, container, rows):
    X = (normal(rows, 3) + 1).astype(width)
    X[:, 2] = X[:, 0] + X[:, 1]
    y, given = X[:, 2].astype(float), container(X)
    assert (
        numeric.rank(given) == len(numeric.qu(given)[1]) == numeric.regression(given, y).rank == 2
    )
    shortest = np.array([1, 1, 2]) / 3
    for x in (numeric.lstsq(given, y), numeric.pinv(given) @ y, numeric.regression(given, y).coef):
        assert_digits(x, shortest, 2)
    labels = np.arange(rows) % 2
    v = numeric.lda(given, labels).directions[:, 0]
    assert abs(v @ [1, 1, -1]) < 0.01
    for function in (numeric.lstsq, numeric.regression, numeric.lda):
        with pytest.warns(numeric.NearlySingularWarning, match="rank 3 .* rank 2"):
            function(given, labels, digits=20)


def test_a_float32_column_does_not_coarsen_the_others():
    t, u = normal(2, 40)
    frame = pd.DataFrame({"t": t, "near": t + 1e-10 * u, "narrow": np.float32(t * u)})
    assert numeric.rank(frame) == 3


@pytest.mark.parametrize("repeats", [1, 10, 100, 3000])
def test_a_distant_column_counts_however_many_rows_there_are(repeats):
    y = np.tile(np.arange(100.0), repeats)
    X = 1.7e15 + y[:, None]
    model = numeric.regression(X, y)
    assert (model.rank, model.coef[0], model.intercept) == (1, 1, -1.7e15)
    assert_digits(numeric.lstsq(np.hstack([X, X**0]), y), [1, -1.7e15], 10)
    noisy = y / 3 + normal(len(y))
    rounded, precise = numeric.regression(X, noisy), numeric.regression(X, noisy, digits=25)
    assert_digits(rounded.coef, precise.coef, 14)
    assert_digits(rounded.predict(X[50:60]), precise.predict(X[50:60]), 13)
    assert (numeric.lda(X, y > 49).predict(X) == (y > 49)).all()


@pytest.mark.parametrize("rows", [10, 10_000])
def test_a_column_that_is_constant_but_for_rounding_is_dropped(rows):
    shares = np.abs(normal(rows, 30))
    total = (shares / shares.sum(axis=1, keepdims=True)).sum(axis=1, keepdims=True)
    assert np.ptp(total) and numeric.regression(total, normal(rows)).rank == 0


@pytest.mark.parametrize("method", [None, "qr", "qu", "svd", "normal", "full-rank"])
@pytest.mark.parametrize("size", [1e12, 1e15, 1e20, 1e200])
@pytest.mark.parametrize("large", [[3, 1, 2], [1, 1, 0], [1e-30, 1, 1]])
def test_one_huge_row_does_not_drown_the_rest(large, size, method):
    A, b = normal(9, 3), normal(9, seed=1)
    A[4], b[4] = np.multiply(large, size), size
    assert numeric.rank(A) == 3
    method = method if size > 1e16 else None  # below that, a named method has its textbook accuracy
    assert_digits(numeric.lstsq(A, b, method), numeric.lstsq(A, b, digits=20), 12)


def test_rows_in_unlike_units(digits):
    A = np.array([[1e-9, 2e-9], [3e9, 1e9]])
    assert numeric.rank(A, digits=digits) == 2
    assert_digits(numeric.lstsq(A, A @ [1, 1], digits=digits), [1, 1], 14)
    assert_digits(numeric.pinv(A, digits=digits), [[-2e8, 4e-10], [6e8, -2e-10]], 14)
    assert_digits(numeric.lstsq(np.hstack([A, A]), A @ [2, 2], digits=digits), [1] * 4, 14)


@pytest.mark.parametrize("dependent", [False, True])
def test_models_survive_a_huge_row(dependent):
    X = np.rint(normal(30, 3) * 2**20) / 2**20
    X[7] = np.rint(X[7] * 99) * 2.0**66
    y, labels = X @ [1, 2, 3] + normal(30, seed=1), np.arange(30) % 2
    exact = X = np.column_stack([X, X[:, 0] + X[:, 1]]) if dependent else X
    X = X / 3
    exact = np.vectorize(Fraction)(exact) / 3
    rounded, precise = numeric.regression(X, y), numeric.regression(exact, y, digits=30)
    assert rounded.rank == 3 and rounded.coef.dtype == float
    assert_digits(rounded.coef, precise.coef, 11)
    assert_digits(rounded.stderr, precise.stderr, 11)
    rounded, precise = numeric.lda(X, labels), numeric.lda(exact, labels, digits=30)
    assert_digits(rounded.directions, precise.directions, 11)
    assert rounded.predict(X[:7]).tolist() == precise.predict(exact[:7]).tolist()


def test_a_row_of_rounding_errors_does_not_raise_the_rank():
    x = np.array([0.1, 0.2, 0.4, 0.6, 0.7])
    X = np.column_stack([x, 0.3 * x + 0.7])
    X -= X.mean(axis=0)
    X[2] = 5.5e-17, -1.1e-16  # what centring can leave of a row at the mean
    assert numeric.rank(X) == 1


def test_estimators_keep_exact_input():
    start = 1_700_000_000_000_000_000
    steps = np.array([0, 130, 410, 777, 1200])
    frame = pd.DataFrame({"time": start + steps, "other": [0.5, 0.25, 2, 1, 3]})
    y = [Fraction(int(step), 10) for step in steps]
    for X in (frame, [[Fraction(start + int(step))] for step in steps]):
        fitted = LinearRegression(digits="exact").fit(X, y)
        assert fitted.model_.coef[0] == Fraction(1, 10)
        assert fitted.predict(X).tolist() == (steps / 10).tolist()
    X, labels = start + np.array([[0], [1], [10], [11]]), [0, 0, 1, 1]
    assert LinearDiscriminantAnalysis(digits=20).fit(X, labels).predict(X).tolist() == labels


@pytest.mark.parametrize(
    "X",
    [
        list(np.ma.masked_equal([[1, 2], [3, 99], [4, 7]], 99)),
        [[1, 2], [3, np.ma.masked], [4, 7]],
        [[1, 2], [3, None], [4, 7]],
        pd.DataFrame([[1, 2], [3, None], [4, 7]], dtype="Int64"),
    ],
)
def test_missing_entries_are_refused(X, digits):
    with pytest.raises(numeric.InvalidInput, match=r"X\[1"):
        numeric.regression(X, [1, 2, 3], digits=digits)


@pytest.mark.parametrize("gap", [None, np.ma.masked, pd.NA, np.nan, np.ma.array([0], mask=True)])
def test_missing_labels_are_refused(gap):
    with pytest.raises(numeric.InvalidInput, match=r"missing|masked"):
        numeric.lda([[0], [1], [5], [6]], ["a", "a", "b", gap])


@pytest.mark.parametrize("large", [1e12, 1e30])
@pytest.mark.parametrize("edge", [0, 1])
def test_a_large_entry_hides_no_asymmetry(large, edge):
    with pytest.raises(numeric.InvalidInput, match=r"A\[1, 2\] differs"):
        numeric.eigh([[large, edge, edge], [edge, 1, 50], [edge, -50, 1]])


@pytest.mark.parametrize("seed", range(8))
def test_asymmetry_from_rounding_is_averaged_away(seed):
    X = normal(3, 8, seed=seed)
    S = X.T @ X
    values, Q = np.linalg.eigh(S)
    with warnings.catch_warnings(action="ignore"):
        narrow = np.float32(Q) * np.float32(values) @ np.float32(Q).T
    for computed in (Q.T @ S @ Q, Q * values @ Q.T, narrow):
        assert numeric.eigh(computed)[0] == pytest.approx(values, abs=1e-4)
    assert numeric.eigh(np.linalg.inv(S + 1e-4 * np.eye(8)))[0][-1] == pytest.approx(1e4)


@pytest.mark.parametrize("shape", [(40, 3), (2, 3)])
@pytest.mark.parametrize("size", [1e13, 1e40])
def test_one_huge_entry_does_not_swamp_the_other_coefficients(shape, size):
    A, b = normal(*shape), normal(shape[0], seed=1)
    A[1, -1], b[1] = size, size / 3
    assert_digits(numeric.lstsq(A, b), numeric.lstsq(A, b, digits=50), 12)
    assert_digits(numeric.lstsq([A, A], b)[1], numeric.lstsq(A, b), 12)
    rounded, precise = numeric.regression(A, b), numeric.regression(A, b, digits=50)
    assert_digits(rounded.coef, precise.coef, 12)
