import pickle
from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import numeric
from numeric.testing import assert_digits, random_matrix


def blobs(m, n, k, seed=0):
    rng = np.random.default_rng(seed)
    y = np.concatenate([np.arange(k), rng.integers(0, k, m - k)])
    return rng.standard_normal((m, n)) + rng.standard_normal((k, n))[y], y


def crosses(centres, arms):
    """Classes whose points lie at each centre plus or minus each arm, along its axis."""
    steps = np.vstack([np.diag(arms), -np.diag(arms)])
    return np.vstack([steps + c for c in centres]), np.repeat(range(len(centres)), len(steps))


def scatters(X, y):
    means = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])[y]
    return (means - X.mean(axis=0)).T @ (means - X.mean(axis=0)), (X - means).T @ (X - means)


@pytest.mark.parametrize(("n", "k", "decades"), [(4, 2, 0), (4, 3, 20), (2, 5, 10), (3, 4, 0)])
def test_directions_solve_the_generalised_eigenproblem(n, k, decades, oracle):
    X, y = blobs(20, n, k)
    X = np.vectorize(Fraction)(X) @ random_matrix(n, n, condition=10.0**decades, exact=True)
    between, within = scatters(oracle.wide(X), y)
    W = mpmath.cholesky(mpmath.matrix(within.tolist())).T ** -1
    values, vectors = mpmath.eigsy(W.T * mpmath.matrix(between.tolist()) * W)
    count = min(n, k - 1)
    V = np.array((W * vectors).tolist())[:, ::-1][:, :count]
    V = V / [max(column, key=abs) for column in V.T]
    for digits in [40] if decades else [40, None]:
        model = numeric.lda(X, y, digits=digits)
        oracle.keeps_promise(model.eigenvalues, list(values)[::-1][:count], digits)
        oracle.keeps_promise(model.directions, V, digits)
        oracle.keeps_promise(model.transform(X), oracle.wide(X) @ V, digits)
        oracle.keeps_promise(model.within_scatter, within, digits)
        oracle.keeps_promise(model.between_scatter, between, digits)


@pytest.mark.parametrize("priors", [None, [0.9, 0.05, 0.05]])
def test_predictions_are_the_gaussian_ones(priors, digits):
    X, y = blobs(90, 3, 3)
    peer = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y)
    logs = peer.decision_function(X) + (0 if priors is None else np.log(priors / peer.priors_))
    model = numeric.lda(X, y, priors=priors, digits=digits)
    assert (pickle.loads(pickle.dumps(model)).predict(X) == logs.argmax(axis=1)).all()
    assert np.allclose(np.diff(model.log_probabilities(X)), np.diff(logs))


def test_a_feature_without_within_class_scatter_comes_first(digits, oracle):
    X, y = crosses([[0, 1], [90, 2]], [3, 0])
    model = numeric.lda(X, y, priors=[0.999, 0.001], digits=digits)
    oracle.keeps_promise(model.directions, [[0], [1]], digits)
    assert model.eigenvalues.tolist() == [np.inf]
    assert model.predict([[0, "1.6"], [90, "1.4"]]).tolist() == [1, 0]


def test_classes_that_share_their_place_on_such_a_feature_are_told_apart_by_the_rest(digits):
    X, y = crosses([[0, 0], [5, 0], [2, 1]], [1, 0])
    mixing = np.array([[Fraction(1, 3), Fraction(1, 7)], [Fraction(2, 9), -1]])
    model = numeric.lda(X @ mixing, y, digits=digits)
    assert model.eigenvalues[0] == np.inf > model.eigenvalues[1]
    assert model.predict(np.array([[2, 0], [3, 0], [5, 1]]) @ mixing).tolist() == [0, 1, 2]
    assert numeric.lda(X, y, digits=digits).predict([[2, -9], [3, -9]]).tolist() == [0, 1]


def test_the_null_space_of_the_total_scatter_is_dropped(digits, oracle):
    X = [[t, 2 * t, 7] for t in (0, 1, 5, 8)]
    model = numeric.lda(X, list("aabb"), digits=digits)
    oracle.keeps_promise(model.directions, [[Fraction(1, 2)], [1], [0]], digits)
    oracle.keeps_promise(model.eigenvalues, [Fraction(36, 5)], digits)
    assert model.predict(X).tolist() == list("aabb")


def test_rows_in_that_null_space_project_to_exactly_zero():
    X, y = blobs(9, 2, 3)
    model = numeric.lda(np.column_stack([X, X[:, 0]]), y, digits=20)
    assert model.transform([[1, 0, -1]]).tolist() == [[0, 0]]


def test_trace_directions_in_float64_with_unlike_units():
    X, y = blobs(40, 4, 3)
    rounded, precise = (
        numeric.lda(X * [1, 1e3, 1e6, 1e9], y, 2, "trace", digits=d) for d in (None, 20)
    )
    assert_digits(rounded.directions, precise.directions, 12, normwise=True)


def singular_in_unlike_units(seed, bits):
    """Small integers times powers of two, with a mixture of features that each class fixes."""
    rng = np.random.default_rng(seed)
    n, y = 2 + seed % 3, np.arange(12) % (3 + seed % 2)
    X = rng.integers(-30, 30, (12, n)).astype(float)
    X[:, 0] = y**2 + X[:, 1] * (seed % 4 == 0)
    if seed % 5 == 0:
        X = np.column_stack([X, X[:, 0] - X[:, -1]])
    return X * 2.0 ** rng.integers(-bits, bits, X.shape[1]), y


@pytest.mark.parametrize("objective", ["determinant", "trace"])
@pytest.mark.parametrize("bits", [30, 300])
@pytest.mark.parametrize("seed", range(12))
def test_float64_with_singular_scatter_in_unlike_units(seed, bits, objective):
    X, y = singular_in_unlike_units(seed, bits)
    rounded, precise = (numeric.lda(X, y, 2, objective, digits=d) for d in (None, 20))
    assert_digits(rounded.eigenvalues, precise.eigenvalues, 11)
    assert_digits(rounded.directions, precise.directions, 11, normwise=True, up_to="sign")
    assert (rounded.predict(X) == precise.predict(X)).all()


def test_rounding_in_a_tiny_feature_does_not_pass_for_the_direction_without_scatter():
    for seed in range(100):
        X, y = blobs(12, 4, 3, seed)
        X[:, 1] = y * 0.7
        model = numeric.lda(X * [1e-40, 1e40, 1e-9, 1e13], y)
        assert_digits(model.directions[:, 0], [0, 1, 0, 0], 14)


def test_the_trace_iteration_leaps_over_unlike_units(oracle):
    """Newton's method alone would take some 500 steps."""
    X, y = singular_in_unlike_units(1, 1)
    X = X[:, 1:] * [2.0**-250, 2.0**250]
    best = numeric.lda(X, y, 1, digits=40).eigenvalues  # for one direction, the objectives agree
    oracle.keeps_promise(numeric.lda(X, y, 1, "trace", digits=20).eigenvalues, best, 20)
    oracle.keeps_promise(numeric.lda(X, y, 1, "trace").eigenvalues, best, None)


@pytest.mark.parametrize("spread", [0, Fraction(1, 8)])
def test_a_distant_class_does_not_blur_the_near_ones(spread, digits):
    far = 10**10 if digits is None else 10**80
    X = [[0], [spread], [1], [1 + spread], [far], [far + spread]]
    assert numeric.lda(X, list("aabbcc"), digits=digits).predict(X).tolist() == list("aabbcc")


def test_a_row_orthogonal_to_a_trace_direction_projects_to_exactly_zero():
    X, y = [[0, 0], [2, 1], [1, 3], [5, 4], [7, 4], [6, 7]], list("aaabbb")
    model = numeric.lda(X, y, objective="trace", digits=20)
    assert pickle.loads(pickle.dumps(model)).transform([[29, -149]]).tolist() == [[0]]


def test_a_frame_with_its_columns_in_another_order(digits):
    X, y = blobs(30, 3, 3)
    frame = pd.DataFrame(X, columns=list("uvw"))
    for model in (
        numeric.lda(frame, y, digits=digits),
        numeric.regression(frame, y, digits=digits),
    ):
        assert_digits(model.predict(frame[list("vwu")]), model.predict(X), 12)


def test_more_features_than_rows(real_digits):
    X, y = blobs(9, 14, 3)
    model = numeric.lda(X, y, digits=real_digits)
    assert model.eigenvalues.tolist() == [np.inf, np.inf]
    assert (model.predict(X) == y).all()
    assert_digits(numeric.lda(X, y).directions, model.directions, 12, up_to="subspace")


@pytest.mark.parametrize("objective", ["determinant", "trace"])
def test_equal_means_give_a_ratio_of_zero(objective, digits):
    X, y = crosses([[1, 1], [1, 1]], [1, 2])
    model = numeric.lda(X, y, objective=objective, priors=[0.4, 0.6], digits=digits)
    assert model.eigenvalues.tolist() == [0]
    assert model.predict([[5, 5]]).tolist() == [1]


def test_the_trace_ratio_is_not_solved_by_the_top_eigenvectors(digits, oracle):
    X, y = crosses([[6, 0, 0], [-6, 0, 0], [0, 4, 0], [0, -4, 0]], [1, 5, 2])
    axes = np.eye(3, dtype=int)
    oracle.keeps_promise(numeric.lda(X, y, 2, digits=digits).directions, axes[:, :2], digits)
    model = numeric.lda(X, y, 2, "trace", digits=digits)
    oracle.keeps_promise(model.directions, axes[:, [0, 2]], digits)
    oracle.keeps_promise(model.eigenvalues, [54, 0], digits)


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_trace_directions_are_the_top_eigenvectors_at_their_own_ratio(count, oracle):
    X, y = blobs(25, 4, 3)
    between, within = scatters(oracle.wide(X), y)
    W = numeric.lda(X, y, count, "trace", digits=60).directions
    oracle.close(W.T @ W, np.eye(count), 60)
    ratio = np.trace(W.T @ between @ W) / np.trace(W.T @ within @ W)
    _, vectors = mpmath.eigsy(mpmath.matrix((between - ratio * within).tolist()))
    assert_digits(W, vectors[:, 4 - count :], 58, up_to="subspace")
    assert_digits(numeric.lda(X, y, count, "trace").directions, W, 12, normwise=True)


def test_trace_directions_with_singular_scatter():
    X, y = blobs(20, 3, 4)
    X = np.column_stack([X, y**2, 2 * X[:, 0]])
    rounded, precise = (numeric.lda(X, y, 3, "trace", digits=d) for d in (None, 30))
    assert precise.directions[:, 0].tolist() == [0, 0, 0, 1, 0]
    assert precise.eigenvalues[0] == np.inf
    assert_digits(rounded.eigenvalues, precise.eigenvalues, 12)
    assert_digits(rounded.directions, precise.directions, 12, normwise=True)


def test_trace_directions_with_a_repeated_eigenvalue_at_an_irrational_ratio(oracle):
    half, y = blobs(9, 2, 3)
    zeros = np.zeros_like(half)
    X = np.block([[half, zeros], [-half, zeros], [zeros, half], [zeros, -half]])
    model = numeric.lda(X, np.concatenate([y, y + 3, y + 6, y + 9]), 2, "trace", digits=30)
    best = numeric.lda(np.vstack([half, -half]), np.append(y, y + 3), 1, digits=60).eigenvalues
    oracle.keeps_promise(model.eigenvalues, [best[0], best[0]], 30)


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e200), (0, [1e-100, 1, 1e100])])
def test_float64_survives_large_offsets_and_extreme_units(offset, scale):
    X, y = blobs(3000, 3, 6)
    X = X * scale + offset
    assert_digits(numeric.lda(X, y).eigenvalues, numeric.lda(X, y, digits=20).eigenvalues, 12)


@pytest.mark.parametrize(
    "labels",
    [("b", "a"), (1, "1"), ("", (1, 2)), (True, False), (-5, 2**63 + 1), (0.5, 2.0), (3, 1)],
)
@pytest.mark.parametrize("container", [list, lambda y: pd.Series(y, dtype=object)])
def test_labels_come_back_as_they_were_given(labels, container):
    y = [labels[0], labels[0], labels[1], labels[1]]
    found = numeric.lda([[0], [1], [5], [6]], container(y)).predict([[0], [6]]).tolist()
    assert [(label, type(label)) for label in found] == [(label, type(label)) for label in labels]


def test_priors_by_name_and_a_prior_of_zero():
    model = numeric.lda([[0], [0], [5], [5]], list("aabb"), priors={"b": 1, "a": 0})
    assert model.predict([[0]]).tolist() == ["b"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"y": [4, 4, 4, 4]}, "two classes are needed"),
        ({"y": [0, 1, np.nan, 1]}, r"y\[2\] is nan"),
        ({"y": [0, 1]}, "4 rows but y has 2"),
        ({"components": 2}, "rank at most classes - 1 = 1"),
        ({"components": 0}, "positive integer"),
        ({"components": 3, "objective": "trace"}, "only 2 independent"),
        ({"objective": "ratio"}, "objective must be"),
        ({"priors": [0.5, 0.6]}, "sum to 1"),
        ({"priors": [1.5, -0.5]}, "negative"),
        ({"priors": pd.Series({1: 0.9, 2: 0.1})}, "name exactly the classes"),
        ({"priors": [1]}, "1 entries but y has 2"),
        ({"X": [[1, 1]] * 4}, "every row of X is the same"),
        ({"X": np.full((4, 2), np.nan)}, r"X\[0, 0\] is NaN"),
    ],
)
def test_bad_input_names_its_cause(options, cause, digits):
    arguments = {"X": [[0, 1], [1, 0], [4, 4], [5, 7]], "y": [0, 0, 1, 1], **options}
    with pytest.raises(numeric.NumericError, match=cause):
        numeric.lda(**arguments, digits=digits)
