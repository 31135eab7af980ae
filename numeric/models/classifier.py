"""Choose among Gaussian classes that share the covariance S_w / m.

Distance along the directions with no within-class scatter decides first, and the other directions
decide among the classes that tie.
"""

from collections.abc import Mapping

import numpy as np
from flint import arb

from numeric.arithmetic import (
    BALL,
    FLOAT,
    RATIONAL,
    Array,
    Digits,
    Field,
    NeedsPrecision,
    certify,
    evaluate,
    read_array,
)
from numeric.arithmetic.promise import require_in_range
from numeric.errors import InvalidInput
from numeric.models.scatter import ExactScatter, FloatScatter

_LEAST_SCORE_DIGITS = 30


def read_priors(priors: object, classes: Array, codes: Array) -> Array:
    """The classes' probabilities as floats, from a sequence, a mapping or a pandas series."""
    if priors is None:
        return np.bincount(codes) / len(codes)
    if isinstance(priors, Mapping) or hasattr(priors, "to_dict"):
        by_class = dict(priors.items())  # type: ignore[attr-defined]
        if set(by_class) == set(classes.tolist()):
            priors = [by_class[label] for label in classes.tolist()]
        elif isinstance(priors, Mapping) or list(by_class) != list(range(len(by_class))):
            raise InvalidInput(f"priors must name exactly the classes {classes.tolist()}")
    values = read_array(priors, "priors", exact=False, ndim=1)
    if len(values) != len(classes):
        raise InvalidInput(f"priors has {len(values)} entries but y has {len(classes)} classes")
    if values.min() < 0:
        raise InvalidInput(f"priors must not be negative, but one is {values.min()}")
    if abs(values.sum() - 1) > 1e-6:
        raise InvalidInput(f"priors must sum to 1, but they sum to {values.sum()}")
    return values.copy()


def log_odds(
    scatter: FloatScatter | ExactScatter, rows: Array, priors: Array, digits: Digits
) -> Array:
    """Of each class against the likeliest, for each row, in float64."""
    possible = np.broadcast_to(priors > 0, (len(rows), len(priors)))
    logs = np.log(np.where(priors > 0, priors, 0.5))
    if scatter.infinite:
        with np.errstate(all="ignore"):
            possible = _nearest_classes(scatter, rows, possible)

    def odds(field: Field) -> list[Array]:
        V, squares = _moving_directions(scatter, field)
        points, centres = _project(scatter, rows, V, field)
        variances = squares / int(scatter.counts.sum())
        scores = _nearness(points, centres, variances, possible, field) + field.lift(logs)
        return [scores - _best(field.midpoints(scores), possible)]

    def rounded_odds() -> list[Array]:
        """Odds need absolute accuracy, however far away the least likely class is."""
        [balls] = odds(BALL)
        if not max(map(arb.rad, balls.flat)) * 10**places < 1:
            raise NeedsPrecision
        balls[np.vectorize(arb.contains)(balls, BALL.zeros(1))] = arb(0)  # so that ties stay ties
        return [BALL.midpoints(balls)]

    if digits is None:
        [found] = evaluate(odds, None)
    else:
        places = max(_LEAST_SCORE_DIGITS, 0 if digits == "exact" else int(digits))
        found = FLOAT.lift(certify(rounded_odds, places)[0])
    return np.where(possible, found, -np.inf)


def _nearest_classes(scatter: FloatScatter | ExactScatter, rows: Array, possible: Array) -> Array:
    """Which possible classes are nearest along the directions with no within-class scatter."""
    field = FLOAT if isinstance(scatter, FloatScatter) else RATIONAL
    V, squares = scatter.still_directions
    points, centres = _project(scatter, rows, V, field)
    scores = _nearness(points, centres, squares, possible, field)
    slack: Array | int = 0
    if isinstance(scatter, FloatScatter):  # where only rounding parts two classes, they tie
        require_in_range(scores)
        reach = scatter.still_errors
        firsts = [(np.abs(centres - centre) <= reach).all(axis=1).argmax() for centre in centres]
        scores, centres = scores[:, firsts], centres[firsts]
        slacks = np.array([np.abs(centres - centre) @ reach for centre in centres])
        slack = slacks[_masked(scores, possible).argmax(axis=1)]
    return np.asarray(possible & (scores >= _best(scores, possible) - slack))


def _moving_directions(scatter: FloatScatter | ExactScatter, field: Field) -> tuple[Array, Array]:
    """The discriminants that have within-class scatter, and how much each has."""
    found = scatter.discriminants(field, min(len(scatter.counts) - 1, scatter.rank))
    still, moving = np.hsplit(found.vectors, [scatter.infinite])
    if still.size and moving.size:
        # Adding a direction without scatter to another changes nothing but how far from every
        # class a new row is. Take them out, so that a feature which decides first is done with.
        scales = scatter.scales(field)[:, None]
        scaled = (still * scales).T
        overlaps = field.solve(field.dot(scaled, scaled.T), field.dot(scaled, moving * scales))
        moving = moving - field.dot(still, overlaps)
    return moving, found.squares[scatter.infinite :]


def _project(
    scatter: FloatScatter | ExactScatter, rows: Array, V: Array, field: Field
) -> tuple[Array, Array]:
    """The rows and the class means along V, from the mean of all."""
    centred = field.view(rows) - scatter.centre(field)
    return field.dot(centred, V), field.dot(scatter.deviations(field), V)


def _nearness(
    points: Array, centres: Array, variances: Array, possible: Array, field: Field
) -> Array:
    """Minus half of each point's squared distance to each centre, plus a constant for the point."""

    def scores(points: Array, centres: Array) -> Array:
        weighted = centres / variances
        return np.asarray(field.dot(points, weighted.T) - (centres * weighted).sum(axis=1) / 2)

    if not len(variances):
        return field.zeros(*possible.shape)
    found = scores(points, centres)
    if field is FLOAT:  # a distant class would swamp the rest, so measure again from a near one
        nearest = _masked(found, possible).argmax(axis=1)
        for number in np.flatnonzero(np.bincount(nearest)):
            some = np.flatnonzero(nearest == number)
            found[some] = scores(points[some] - centres[number], centres - centres[number])
    return found


def _masked(scores: Array, possible: Array) -> Array:
    return np.where(possible, scores, -np.inf)


def _best(scores: Array, possible: Array) -> Array:
    lowest = scores.min(axis=1, keepdims=True)
    return np.asarray(np.where(possible, scores, lowest).max(axis=1, keepdims=True))
