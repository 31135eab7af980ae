import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier, OutputCodeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from numeric.estimators import LinearDiscriminantAnalysis, LinearRegression


@pytest.mark.parametrize(
    "estimator",
    [
        LinearRegression(),
        LinearRegression(digits=20),
        LinearDiscriminantAnalysis(),
        LinearDiscriminantAnalysis(objective="trace"),
    ],
    ids=repr,
)
def test_scikit_learns_own_checks(estimator):
    assert {result["status"] for result in check_estimator(estimator, on_skip=None)} <= {
        "passed",
        "skipped",
    }


@pytest.mark.parametrize(
    "wrap",
    [
        lambda lda: make_pipeline(StandardScaler(), lda, LinearDiscriminantAnalysis()),
        OneVsOneClassifier,
        OneVsRestClassifier,
        lambda lda: OutputCodeClassifier(lda, code_size=4, random_state=0),
    ],
)
def test_the_classifier_works_inside_others(wrap, real_digits):
    X, y = load_iris(return_X_y=True)
    assert wrap(LinearDiscriminantAnalysis(digits=real_digits)).fit(X, y).score(X, y) > 0.8


def test_exact_regression_is_rounded_for_scikit_learn():
    fitted = LinearRegression(digits="exact").fit([[0], [3], [6]], [1, 2, 3])
    assert fitted.coef_.dtype == np.float64 and fitted.coef_[0] == 1 / 3
    assert fitted.predict([[9]]).tolist() == [4]
