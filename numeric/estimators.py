"""scikit-learn estimators over `numeric.regression` and `numeric.lda`. Needs the `sklearn` extra.

scikit-learn passes floats between its steps, so with `digits` set these compute to that many digits
and then round to float64. The fitted `numeric` model, with all its digits, is `model_`.
"""

from typing import Any, Self

import numpy as np

from numeric.arithmetic import Array, Digits
from numeric.models.discriminant import lda
from numeric.models.regression import regression

try:
    from sklearn.base import (
        BaseEstimator,
        ClassifierMixin,
        ClassNamePrefixFeaturesOutMixin,
        MultiOutputMixin,
        RegressorMixin,
        TransformerMixin,
        is_regressor,
    )
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("numeric.estimators needs scikit-learn: install the sklearn extra") from error


def _floats(values: Any) -> Any:
    return np.asarray(values, np.float64)[()]


def _validated(estimator: Any, X: object, *y: object, **options: Any) -> Any:
    """scikit-learn's checks. It would round exact entries, and forget which were float32."""
    if estimator.digits is None:
        checked = validate_data(estimator, X, *y, **options)
        if not hasattr(X, "columns"):
            return checked
        return (X, checked[1]) if y else X
    try:
        checked = validate_data(estimator, X, *y, **options)
    except (ValueError, OverflowError):  # strings and huge numbers may yet be exact ones
        options |= {"dtype": None, "ensure_all_finite": False} | ({"y_numeric": False} if y else {})
        checked = validate_data(estimator, X, *y, **options)
    return (X, y[0] if is_regressor(estimator) else checked[1]) if y else X


def _new_rows(estimator: Any, X: object) -> Any:
    check_is_fitted(estimator)
    return _validated(estimator, X, reset=False)


class LinearRegression(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Minimum-norm least squares. Fitted: `coef_`, `intercept_`, `rank_` and `model_`."""

    def __init__(self, *, fit_intercept: bool = True, digits: Digits = None) -> None:
        self.fit_intercept = fit_intercept
        self.digits = digits

    def fit(self, X: object, y: object) -> Self:
        X, y = _validated(self, X, y, multi_output=True, y_numeric=True)
        self.model_ = regression(X, y, self.fit_intercept, digits=self.digits)
        self.coef_, self.intercept_ = _floats(self.model_.coef).T, _floats(self.model_.intercept)
        self.rank_ = self.model_.rank
        return self

    def predict(self, X: object) -> Any:
        rows = _new_rows(self, X)
        return _floats(self.model_.predict(rows))


class LinearDiscriminantAnalysis(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    ClassifierMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
):
    """A classifier and a projection. Fitted: `classes_`, `priors_`, `means_` and `model_`."""

    def __init__(
        self,
        *,
        n_components: int | None = None,
        objective: str = "determinant",
        priors: object = None,
        digits: Digits = None,
    ) -> None:
        self.n_components = n_components
        self.objective = objective
        self.priors = priors
        self.digits = digits

    def fit(self, X: object, y: object) -> Self:
        X, y = _validated(self, X, y)
        check_classification_targets(y)
        self.model_ = lda(X, y, self.n_components, self.objective, self.priors, digits=self.digits)
        self.classes_, self.priors_ = self.model_.classes, self.model_.priors
        self.means_ = _floats(self.model_.means)
        self._n_features_out = self.model_.components
        return self

    def transform(self, X: object) -> Any:
        rows = _new_rows(self, X)
        return _floats(self.model_.transform(rows))

    def predict(self, X: object) -> Any:
        rows = _new_rows(self, X)
        return self.model_.predict(rows)

    def predict_log_proba(self, X: object) -> Array:
        rows = _new_rows(self, X)
        return self.model_.log_probabilities(rows)

    def predict_proba(self, X: object) -> Array:
        return np.exp(self.predict_log_proba(X))

    def decision_function(self, X: object) -> Array:
        """Log odds for two classes, else log probabilities; finite even for a class ruled out."""
        logs = np.maximum(self.predict_log_proba(X), -1e12)
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs
