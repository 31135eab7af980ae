"""Fisher's linear discriminant analysis for two or more classes."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from numeric.arithmetic import (
    RATIONAL,
    ROUNDED,
    Array,
    Digits,
    Field,
    evaluate,
    read_array,
    read_digits,
)
from numeric.arithmetic.memory import remembered
from numeric.arithmetic.roundoff import roundoff_of
from numeric.errors import InvalidInput, Undefined
from numeric.linalg.floating.settling import settle
from numeric.linalg.floating.triangle import Triangle
from numeric.linalg.least_squares import require_same_rows
from numeric.linalg.near_singularity import warn_if_nearly_singular
from numeric.linalg.orthogonal import leading_entries, with_positive_leads
from numeric.models.classifier import log_odds, read_priors
from numeric.models.features import Features, read_labels
from numeric.models.scatter import ExactScatter, FloatScatter
from numeric.models.trace_ratio import TraceRatio

_OBJECTIVES = ("determinant", "trace")


def lda(
    X: object,
    y: object,
    components: int | None = None,
    objective: str = "determinant",
    priors: object = None,
    *,
    digits: Digits = None,
) -> "LDA":
    """Find the directions that best separate the classes `y` of the rows of X.

    `objective` is "determinant", for the eigenvectors of S_b v = ratio S_w v, or "trace", for the
    orthonormal W with the largest tr(W^T S_b W) / tr(W^T S_w W). `components` defaults to one fewer
    than the classes, or the rank of the centred X if that is less. `priors` are probabilities in
    the order of the sorted classes, or a mapping from class; they affect only prediction.
    """
    digits = read_digits(digits)
    if not (isinstance(objective, str) and objective in _OBJECTIVES):
        raise InvalidInput(f"objective must be one of {list(_OBJECTIVES)}, not {objective!r}")
    rows = read_array(X, "X", exact=digits is not None, ndim=2, check_finite=False)
    classes, codes = read_labels(y)
    require_same_rows(rows, codes, "X", "y")
    if len(classes) < 2:
        raise InvalidInput(f"two classes are needed, but y has only one class: {classes[0]}")
    _check_components(components, len(classes), objective)
    probabilities = read_priors(priors, classes, codes)

    features, roundoff = Features(X, rows, digits), roundoff_of(X)
    scatter: FloatScatter | ExactScatter
    if digits is None:
        triangle = Triangle(rows, groups=codes, roundoff=roundoff, name="X")
        if settled := settle(rows, triangle):
            scatter, digits = ExactScatter(settled.entries, codes), ROUNDED
        else:
            scatter = FloatScatter(triangle)
    else:
        scatter = ExactScatter(rows, codes)
        name = "X, centred in each class,"
        warn_if_nearly_singular(rows, roundoff, scatter.within_rank, name, codes)
    if scatter.rank == 0:
        raise Undefined("every row of X is the same, so no direction separates the classes")
    count = min(len(classes) - 1, scatter.rank) if components is None else int(components)
    if count > scatter.rank:
        raise InvalidInput(
            f"components={count} is too many: the rows of X vary in only {scatter.rank} "
            "independent directions"
        )
    return LDA(scatter, features, classes, probabilities, count, objective, digits)


class LDA:
    """A fitted discriminant analysis.

    Attributes:
        classes: the labels, sorted where they can be.
        components: how many directions there are.
        priors: the classes' probabilities, as floats.
    """

    def __init__(
        self,
        scatter: FloatScatter | ExactScatter,
        features: Features,
        classes: Array,
        priors: Array,
        count: int,
        objective: str,
        digits: Digits,
    ) -> None:
        self.classes, self.priors = classes, priors
        self._scatter, self.components, self._objective = scatter, count, objective
        self._features, self._digits, self._trace = features, digits, TraceRatio(scatter, count)
        if digits != "exact":  # an exact model can predict even if these two are irrational
            self.directions, ratios = evaluate(
                lambda f: [self._scaled(f), self._solve(f)[1]], digits
            )
            self.eigenvalues = self._after_infinities(ratios)

    @cached_property
    def directions(self) -> Array:
        """The directions, as columns. Each one's largest entry is 1; for "trace", its length is."""
        return self._value(self._scaled)

    @cached_property
    def eigenvalues(self) -> Array:
        """Each direction's between-class scatter over its within-class scatter, falling."""
        return self._after_infinities(self._value(lambda field: self._solve(field)[1]))

    @cached_property
    def means(self) -> Array:
        """The class means, as rows."""
        return self._value(lambda f: self._scatter.centre(f) + self._scatter.deviations(f))

    @cached_property
    def within_scatter(self) -> Array:
        """S_w: the sum over rows of (x - its class's mean)(x - its class's mean)^T."""
        return self._value(self._scatter.within)

    @cached_property
    def between_scatter(self) -> Array:
        """S_b: the sum over classes of size * (class mean - mean)(class mean - mean)^T."""
        return self._value(self._scatter.between)

    def transform(self, X: object) -> Array:
        """X times `directions`, to the model's digits."""
        rows = self._features.read(X)
        if self._digits is not None:
            span = self._scatter.span()  # balls could never show that the answer is all zero
            if not any(RATIONAL.dot(RATIONAL.lift(row[None]), span).any() for row in rows):
                return self._value(lambda field: field.zeros(len(rows), self.components))

        def projected(field: Field) -> Array:
            if field is RATIONAL and not field.dot(field.lift(rows), self._solve(field)[0]).any():
                return field.zeros(len(rows), self.components)  # even if a length is irrational
            return field.dot(field.view(rows), self._scaled(field))

        return self._value(projected)

    def predict(self, X: object) -> Array:
        """The likeliest class of each row, for Gaussian classes with covariance S_w / m.

        Distance along directions with no within-class scatter decides first. Every discriminant
        counts, whatever `components` and `objective` were.
        """
        return np.asarray(self.classes[self._log_odds(X).argmax(axis=1)])

    def log_probabilities(self, X: object) -> Array:
        """The log of each class's probability for each row, in float64 whatever the digits."""
        odds = self._log_odds(X)
        return np.asarray(odds - np.log(np.exp(odds).sum(axis=1, keepdims=True)))

    def __repr__(self) -> str:
        return (
            f"LDA(classes={self.classes.tolist()!r}, components={self.components}, "
            f"objective={self._objective!r}, digits={self._features.digits!r})"
        )

    def _log_odds(self, X: object) -> Array:
        return log_odds(self._scatter, self._features.read(X), self.priors, self._digits)

    @remembered
    def _solve(self, field: Field) -> tuple[Array, Array]:
        if self._objective == "trace":
            return self._trace.directions(field)
        found = self._scatter.discriminants(field, self.components)
        return found.vectors, found.ratios

    def _scaled(self, field: Field) -> Array:
        V = self._solve(field)[0]
        if self._objective == "trace":
            return np.asarray(with_positive_leads(V, field)[0] / field.sqrt((V * V).sum(axis=0)))
        return np.asarray(V / leading_entries(V, field))

    def _after_infinities(self, ratios: Array) -> Array:
        infinity: Any = math.inf
        if self._digits != "exact" and ratios.dtype == object:
            import mpmath

            infinity = mpmath.inf
        return np.concatenate(
            [np.full(self.components - len(ratios), infinity, ratios.dtype), ratios]
        )

    def _value(self, compute: Callable[[Field], Array]) -> Array:
        return evaluate(lambda field: [compute(field)], self._digits)[0]


def _check_components(components: object, classes: int, objective: str) -> None:
    if components is None:
        return
    if (
        isinstance(components, bool)
        or not isinstance(components, int | np.integer)
        or components < 1
    ):
        raise InvalidInput(f"components must be a positive integer or None, not {components!r}")
    if objective == "determinant" and components >= classes:
        raise InvalidInput(
            f"components={components} is too many: the between-class scatter of {classes} classes "
            f"has rank at most classes - 1 = {classes - 1}, so further directions separate "
            'nothing. Ask for fewer, or use objective="trace"'
        )
