"""Fisher's linear discriminant analysis for two or more classes."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from numeric.arithmetic import (
    BALL,
    RATIONAL,
    Array,
    Digits,
    Field,
    certify,
    evaluate,
    read_array,
    read_digits,
    working_precision,
)
from numeric.arithmetic.memory import remembered
from numeric.errors import InvalidInput, Undefined
from numeric.linalg.least_squares import require_same_rows
from numeric.linalg.matrices import warn_if_nearly_singular
from numeric.linalg.orthogonal import leading_entries, leading_signs
from numeric.models.features import read_labels, read_new_rows
from numeric.models.scatter import ExactScatter, FloatScatter
from numeric.models.trace_ratio import trace_directions

_OBJECTIVES = ("determinant", "trace")
_LEAST_SCORE_DIGITS = 30
# Class means this close, relative to the largest, coincide along the directions that decide first.
_FLOAT_COINCIDENCE = 2.0**-26
_FLOAT_TIE = 2.0**-48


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
    probabilities = _read_priors(priors, classes, codes)

    scatter = FloatScatter(rows, codes) if digits is None else ExactScatter(rows, codes)
    if isinstance(scatter, ExactScatter):
        warn_if_nearly_singular(rows, scatter.within_rank, "X, centred in each class,", codes)
    if scatter.rank == 0:
        raise Undefined("every row of X is the same, so no direction separates the classes")
    count = min(len(classes) - 1, scatter.rank) if components is None else int(components)
    if count > scatter.rank:
        raise InvalidInput(
            f"components={count} is too many: the rows of X vary in only {scatter.rank} "
            "independent directions"
        )
    return LDA(scatter, classes, probabilities, count, objective, digits)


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
        classes: Array,
        priors: Array,
        count: int,
        objective: str,
        digits: Digits,
    ) -> None:
        self.classes, self.priors = classes, priors
        self._scatter, self.components, self._objective = scatter, count, objective
        self._digits = digits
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
        rows = self._read(X)
        if self._digits is not None:
            span = self._scatter.span()  # balls could never show that the answer is all zero
            if not any(RATIONAL.dot(RATIONAL.lift(row[None]), span).any() for row in rows):
                return self._value(lambda field: field.zeros(len(rows), self.components))
        return self._value(lambda field: field.dot(field.view(rows), self._scaled(field)))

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
            f"objective={self._objective!r}, digits={self._digits!r})"
        )

    def _log_odds(self, X: object) -> Array:
        """Of each class against the likeliest."""
        rows = self._read(X)
        if self._digits is None:
            first, second = evaluate(lambda field: self._scores(rows, field), None)
            tie: Any = _FLOAT_TIE
        else:
            digits = max(_LEAST_SCORE_DIGITS, 0 if self._digits == "exact" else self._digits)
            first, second = map(RATIONAL.lift, certify(lambda: self._scores(rows, BALL), digits))
            tie = fmpq(4, 10**digits)
        possible = np.broadcast_to(self.priors > 0, second.shape)
        if self._scatter.infinite:
            slack = np.abs(first).max(axis=1, keepdims=True) * tie
            possible = possible & (first >= _best(first, possible) - slack)
        odds = second - _best(second, possible)
        if self._digits is not None:
            with working_precision(64):
                odds = BALL.lift(odds).astype(np.float64)
        return np.where(possible, odds, -np.inf)

    def _scores(self, rows: Array, field: Field) -> tuple[Array, Array]:
        """How near each row is to each class: along the infinite directions, then the others."""
        scatter, infinite = self._scatter, self._scatter.infinite
        found = scatter.discriminants(field, min(len(self.classes) - 1, scatter.rank))
        V = found.vectors.copy()
        if infinite:
            # Adding a direction without scatter to another changes nothing but how far from every
            # class a new row is. Take them out, so that a feature which decides first is done with.
            scaled = V * scatter.scales(field)[:, None]
            still, moving = scaled[:, :infinite], scaled[:, infinite:]
            overlaps = field.solve(field.dot(still.T, still), field.dot(still.T, moving))
            V[:, infinite:] -= field.dot(V[:, :infinite], overlaps)
        centres = field.dot(scatter.deviations(field), V)
        if infinite and self._digits is None:
            centres[:, :infinite] = _merge_coincident(centres[:, :infinite])
        points = field.dot(field.view(rows) - scatter.centre(field), V)
        weighted = centres / found.squares

        def nearness(part: slice) -> Array:
            halves = (centres * weighted)[:, part].sum(axis=1) / 2
            return np.asarray(field.dot(points[:, part], weighted[:, part].T) - halves)

        logs = field.lift(np.log(np.where(self.priors > 0, self.priors, 0.5)))
        first = nearness(slice(infinite)) if infinite else field.zeros(0)
        return first, nearness(slice(infinite, None)) * int(scatter.counts.sum()) + logs

    @remembered
    def _solve(self, field: Field) -> tuple[Array, Array]:
        if self._objective == "trace":
            return trace_directions(self._scatter, field, self.components)
        found = self._scatter.discriminants(field, self.components)
        return found.vectors, found.ratios

    def _scaled(self, field: Field) -> Array:
        V = self._solve(field)[0]
        if self._objective == "trace":
            return np.asarray(V * leading_signs(V, field) / field.sqrt((V * V).sum(axis=0)))
        return np.asarray(V / leading_entries(V, field))

    def _after_infinities(self, ratios: Array) -> Array:
        infinity: Any = math.inf
        if isinstance(self._digits, int):
            import mpmath

            infinity = mpmath.inf
        return np.concatenate(
            [np.full(self.components - len(ratios), infinity, ratios.dtype), ratios]
        )

    def _read(self, X: object) -> Array:
        return read_new_rows(X, len(self._scatter.span()), self._digits)

    def _value(self, compute: Callable[[Field], Array]) -> Array:
        return evaluate(lambda field: [compute(field)], self._digits)[0]


def _best(scores: Array, possible: Array) -> Array:
    lowest = scores.min(axis=1, keepdims=True)
    return np.asarray(np.where(possible, scores, lowest).max(axis=1, keepdims=True))


def _merge_coincident(centres: Array) -> Array:
    """Each centre replaced by the first from which only rounding parts it."""
    reach = _FLOAT_COINCIDENCE * np.abs(centres).max()
    firsts = [(np.abs(centres - centre).max(axis=1) <= reach).argmax() for centre in centres]
    return centres[firsts]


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


def _read_priors(priors: object, classes: Array, codes: Array) -> Array:
    if priors is None:
        return np.bincount(codes) / len(codes)
    if isinstance(priors, Mapping) or hasattr(priors, "to_dict"):
        by_class = dict(priors.items())  # type: ignore[attr-defined]
        if set(by_class) == set(classes.tolist()):
            priors = [by_class[label] for label in classes.tolist()]
        elif isinstance(priors, Mapping):
            raise InvalidInput(f"priors must name exactly the classes {classes.tolist()}")
    values = read_array(priors, "priors", exact=False, ndim=1)
    if len(values) != len(classes):
        raise InvalidInput(f"priors has {len(values)} entries but y has {len(classes)} classes")
    if values.min() < 0:
        raise InvalidInput(f"priors must not be negative, but one is {values.min()}")
    if abs(values.sum() - 1) > 1e-6:
        raise InvalidInput(f"priors must sum to 1, but they sum to {values.sum()}")
    return values.copy()
