"""Orthonormal directions W that maximise tr(W^T S_b W) / tr(W^T S_w W).

Directions with no within-class scatter are taken first, and `trace_iteration` finds the rest in
the space that is left.
"""

import numpy as np
from flint import fmpq

from numeric.arithmetic import FLOAT, RATIONAL, Array, Field, evaluate, exact
from numeric.arithmetic.memory import remembered
from numeric.linalg.floating.triangle import column_squares, scale_columns
from numeric.linalg.rigorous.eigen import Pencil
from numeric.models.scatter import ExactScatter, FloatScatter
from numeric.models.trace_iteration import TraceProblem, iterate

# Orthogonality mixes the features, so their units cannot be scaled away. Where that would magnify
# rounding errors by more than this, a float64 answer is finished in balls.
_MAX_FLOAT_LOSS = 1e6
_FLOAT_DIGITS = 17


class TraceRatio:
    def __init__(self, scatter: FloatScatter | ExactScatter, count: int) -> None:
        self._scatter, self._count = scatter, count

    def directions(self, field: Field) -> tuple[Array, Array]:
        """Orthogonal directions of any length, and the falling ratios of those with finite ones."""
        if isinstance(self._scatter, ExactScatter):
            return self._problem(RATIONAL).directions(field)
        if (found := _float_directions(self._scatter, self._count)) is not None:
            return found
        V, ratios = evaluate(self._within_float_range, _FLOAT_DIGITS)
        return FLOAT.lift(V), FLOAT.lift(ratios)

    def _within_float_range(self, field: Field) -> tuple[Array, Array]:
        V, ratios = self._problem(RATIONAL).directions(field)
        return V / np.abs(field.midpoints(V)).max(axis=0), ratios

    @remembered
    def _problem(self, field: Field) -> "_RationalScatters":
        return _RationalScatters(self._scatter, self._count)


def _float_directions(scatter: FloatScatter, count: int) -> tuple[Array, Array] | None:
    """None if float64 cannot vouch for the answer."""
    taken, roots = scatter.infinite, scatter.roots()
    span = np.linalg.qr(scatter.span())[0]
    largest, least = np.linalg.svd(np.vstack(roots) @ span, compute_uv=False)[[0, -1]]
    if not largest < _MAX_FLOAT_LOSS * least:
        return None
    still = scale_columns(scatter.discriminants(FLOAT, taken).vectors)[0]
    span = span @ np.linalg.qr(span.T @ still, mode="complete")[0]
    _, s, Vt = np.linalg.svd(roots[0] @ span[:, :taken], full_matrices=False)
    still = (span[:, :taken] @ Vt.T)[:, :count]
    if count <= taken:
        return still, np.zeros(0)
    between, within = (root @ span[:, taken:] for root in roots)
    sizes = np.linalg.svd(within, compute_uv=False)
    if not max(largest / sizes[-1], (sizes[0] / sizes[-1]) ** 2) < _MAX_FLOAT_LOSS:
        return None
    top = slice(None, taken - count - 1, -1)
    squares = between.T @ between, within.T @ within
    _, W = iterate(*squares, s @ s, lambda A: np.linalg.eigh(A)[1][:, top], FLOAT, 0.0)
    ratios = column_squares(between @ W) / column_squares(within @ W)
    return _in_order(still, span[:, taken:] @ W, ratios)


class _RationalScatters:
    """The problem for the weights c of a direction `span @ c`, whose entries stay short."""

    def __init__(self, scatter: FloatScatter | ExactScatter, count: int) -> None:
        dot = RATIONAL.dot
        between, within = scatter.basic_scatters()
        self._span, metric = scatter.span(), exact.gram(scatter.span())
        # On the basic features alone, that direction does what `metric @ c` does.
        null = exact.null_space(within)
        self._taken = min(count, null.shape[1])
        self._still, self._rest = RATIONAL.solve(metric, null), exact.null_space(null.T)
        A, B = dot(null.T, between, null), dot(null.T, self._still)
        self._pencil = Pencil.of(A, B)
        self._problem = None
        if count > self._taken:
            basic = dot(metric, self._rest)
            self._problem = TraceProblem(
                dot(basic.T, between, basic),
                dot(basic.T, within, basic),
                dot(self._rest.T, basic),
                bonus=RATIONAL.solve(B, A).trace() if self._taken else fmpq(0),
                count=count - self._taken,
            )

    def directions(self, field: Field) -> tuple[Array, Array]:
        span = field.lift(self._span)
        still = moving = span[:, :0]
        ratios = field.zeros(0)
        if self._taken:
            weights = self._pencil.top_vectors(field, self._taken)
            still = field.dot(span, field.lift(self._still), weights)
        if self._problem is not None:
            weights, ratios = self._problem.solve(field)
            moving = field.dot(span, field.lift(self._rest), weights)
        return _in_order(still, moving, ratios)


def _in_order(still: Array, moving: Array, ratios: Array) -> tuple[Array, Array]:
    order = sorted(range(len(ratios)), key=ratios.__getitem__, reverse=True)
    return np.hstack([still, moving[:, order]]), ratios[order]
