"""Ordinary least-squares regression, with standard errors and R²."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from numeric.arithmetic import (
    FLOAT,
    ROUNDED,
    Array,
    Digits,
    Field,
    evaluate,
    exact,
    read_array,
    read_digits,
)
from numeric.arithmetic.memory import remembered
from numeric.arithmetic.roundoff import roundoff_of
from numeric.errors import InvalidInput, Undefined
from numeric.linalg.floating.dependence import Dependence
from numeric.linalg.floating.fit import fit, solution
from numeric.linalg.floating.settling import settle
from numeric.linalg.floating.triangle import Triangle, column_squares, solve_upper
from numeric.linalg.least_squares import require_same_rows
from numeric.linalg.near_singularity import warn_if_nearly_singular
from numeric.linalg.orthogonal import shortest
from numeric.linalg.rigorous.gram import Gram
from numeric.models.features import Features


def regression(
    X: object, y: object, intercept: bool = True, *, digits: Digits = None
) -> "Regression":
    """Fit y = X coef + intercept by least squares. X is (m, n), and y is (m,) or (m, k).

    If columns are dependent, `coef` is the shortest that fits; the intercept is not in that norm.
    """
    digits = read_digits(digits)
    if not isinstance(intercept, bool | np.bool_):
        raise InvalidInput(f"intercept must be True or False, not {intercept!r}")
    rows = read_array(X, "X", exact=digits is not None, ndim=2, check_finite=False)
    targets = read_array(y, "y", exact=digits is not None, ndim=(1, 2))
    require_same_rows(rows, targets, "X", "y")
    Y = targets.reshape(len(rows), -1)
    groups = np.zeros(len(rows), np.int8) if intercept else None
    features, roundoff = Features(X, rows, digits), roundoff_of(X)
    estimates: _FloatEstimates | _ExactEstimates
    if digits is None:
        triangle = Triangle(rows, Y, groups=groups, roundoff=roundoff, name="X")
        dependence = Dependence(triangle)
        if settled := settle(rows, triangle, dependence):
            estimates, digits = _ExactEstimates(settled.entries, Y, intercept), ROUNDED
        else:
            estimates = _FloatEstimates(triangle, dependence)
    else:
        estimates = _ExactEstimates(rows, Y, intercept)
        warn_if_nearly_singular(rows, roundoff, estimates.rank, "X", groups)
    freedom = len(rows) - estimates.rank - int(intercept)
    return Regression(estimates, features, digits, freedom, several=targets.ndim == 2)


class Regression:
    """A fitted linear model. With several targets, each attribute gains a last axis for them.

    Attributes:
        coef: one coefficient for each column of X.
        intercept: zero if none was fitted.
        rank: of X, after centring if there is an intercept.
        degrees_of_freedom: of the residuals.
    """

    def __init__(
        self,
        estimates: "_FloatEstimates | _ExactEstimates",
        features: Features,
        digits: Digits,
        degrees_of_freedom: int,
        *,
        several: bool,
    ) -> None:
        self._estimates, self._digits, self._several = estimates, digits, several
        self._features = features
        self.rank, self.degrees_of_freedom = estimates.rank, degrees_of_freedom
        self.coef, self.intercept = map(self._shaped, evaluate(estimates.coefficients, digits))

    @cached_property
    def stderr(self) -> Any:
        """The standard error of each entry of `coef`."""
        return self._standard_errors(slice(-1))

    @cached_property
    def intercept_stderr(self) -> Any:
        """The standard error of `intercept`."""
        return self._standard_errors(slice(-1, None))[0]

    @cached_property
    def r2(self) -> Any:
        """The share of y's variation that is explained: about zero if there is no intercept."""
        return self._value(self._estimates.r2)

    def predict(self, X: object) -> Any:
        """X coef + intercept, to the model's digits."""
        rows = self._features.read(X)
        return self._value(lambda field: self._estimates.predictions(rows, field))

    def __repr__(self) -> str:
        return f"Regression(coef={self.coef!r}, intercept={self.intercept!r}, rank={self.rank})"

    def _standard_errors(self, which: slice) -> Any:
        freedom = self.degrees_of_freedom
        if freedom <= 0:
            raise Undefined(
                "standard errors need more rows than fitted parameters: this fit passes through "
                "every row, and leaves no residual to estimate the noise from"
            )
        return self._value(lambda field: self._estimates.errors(field, which, freedom))

    def _value(self, compute: Callable[[Field], Array]) -> Any:
        return self._shaped(evaluate(lambda field: [compute(field)], self._digits)[0])

    def _shaped(self, array: Array) -> Any:
        return array if self._several else array.T[0]


class _FloatEstimates:
    """Keeps no reference to the data, and no square that could overflow."""

    def __init__(self, triangle: Triangle, dependence: Dependence) -> None:
        m, n = triangle.A.shape
        self._fit = found = fit(triangle, dependence)
        self.rank = len(found.basis)
        self._exponents, self._target_exponents = np.split(triangle.exponents, [n])
        self._mean_error = np.sqrt((triangle.groups is not None) / m)
        with np.errstate(all="ignore"):
            self._origin, self._levels = np.split(np.ldexp(found.origin, triangle.exponents), [n])
            means = np.ldexp(found.means, self._exponents)
            self._means = self._origin + means
            self._coefficients = solution(triangle, found)
            self._intercepts = np.ldexp(found.intercepts, self._target_exponents)
            if self.rank < n:  # a dependent column may differ from the others by a constant
                basic = found.means[found.basis] @ found.coefficients
                self._intercepts += np.ldexp(basic, self._target_exponents)
                self._intercepts -= means @ self._coefficients

    def coefficients(self, field: Field) -> tuple[Array, Array]:
        moved = self._levels - self._origin @ self._coefficients
        return self._coefficients.copy(), self._intercepts + moved

    def predictions(self, rows: Array, field: Field) -> Array:
        """From the origin of the fit, where a distant column does not cancel the intercept."""
        rows = rows - self._origin if self._origin.any() else rows
        return np.asarray(rows @ self._coefficients + self._intercepts + self._levels)

    def r2(self, field: Field) -> Array:
        explained = column_squares(self._fit.R @ self._fit.coefficients)
        total = explained + self._fit.residual_squares
        return np.where(total > 0, explained / total, 1.0)

    def errors(self, field: Field, which: slice, freedom: int) -> Array:
        """Standard errors of the coefficients and then the intercept."""
        found = self._fit
        inverse = solve_upper(found.R, np.eye(self.rank))
        factor = shortest(found.G, np.ldexp(inverse, -self._exponents[found.basis, None]), FLOAT)
        sizes = np.hypot.reduce(np.vstack([factor, self._means @ factor]), axis=1, initial=0)
        sizes[-1] = np.hypot(sizes[-1], self._mean_error)
        noise = np.ldexp(np.sqrt(found.residual_squares / freedom), self._target_exponents)
        return np.outer(sizes[which], noise)


class _ExactEstimates:
    """Everything follows from the exact sums of products of the centred columns."""

    def __init__(self, X: Array, Y: Array, intercept: bool) -> None:
        m, n = X.shape
        products = exact.gram(X, Y, np.full((m, 1), int(intercept)))
        means = products[-1, :-1] / m
        self._mean_variance = products[-1:, -1] / m**2
        centred = products[:-1, :-1] - np.outer(products[-1, :-1], means)
        self._gram, self._moment = Gram(centred[:n, :n]), centred[:n, n:]
        self._totals = centred.diagonal()[n:]
        self._means, self._target_means = means[None, :n], means[n:]
        self.rank = self._gram.rank

    @remembered
    def coefficients(self, field: Field) -> tuple[Array, Array]:
        found = self._gram.pseudo_solve(field.lift(self._moment), field)
        return found, field.lift(self._target_means) - field.dot(field.lift(self._means), found)[0]

    def predictions(self, rows: Array, field: Field) -> Array:
        coefficients, intercepts = self.coefficients(field)
        return np.asarray(field.dot(field.lift(rows), coefficients) + intercepts)

    def r2(self, field: Field) -> Array:
        constant = field.lift(self._totals == 0)  # such a y is fitted perfectly
        return np.asarray((self._explained(field) + constant) / (self._totals + constant))

    def errors(self, field: Field, which: slice, freedom: int) -> Array:
        inverse = self._gram.pseudo_solve(field.eye(len(self._moment)), field)
        means = field.lift(self._means)
        at_origin = field.dot(means, inverse, means.T)[0] + field.lift(self._mean_variance)
        noise = (field.lift(self._totals) - self._explained(field)) / freedom
        return field.sqrt(np.outer(np.append(inverse.diagonal(), at_origin)[which], noise))

    def _explained(self, field: Field) -> Array:
        return np.asarray((field.lift(self._moment) * self.coefficients(field)[0]).sum(axis=0))
