"""Integrals: exact for a polynomial, rigorous for one times a Gaussian, and else estimated."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from math import inf

from flint import arb, fmpq

from derive.expr import nodes as n
from derive.expr.walk import walk
from derive.trial.evaluate.forms import KINKS, Analysis, Form, addends, part_of
from derive.trial.evaluate.pieces import Piece, cut
from derive.trial.evaluate.scope import Rules, Scope
from derive.trial.limits import Diverges, Imprecise, Undefined, Unsupported
from derive.trial.symbols import Point, infinity
from derive.trial.values import quadrature, spectra
from derive.trial.values.duals import Value, primal, times
from derive.trial.values.estimates import magnitude
from derive.trial.values.matrices import Matrix, Real, inverse, matrix, scalar, zeros

_WIDEST = 100  # ratio of scales at which no peak or gap can hide between the points
_CENTRES = [fmpq(7 * k + 1, 7) for k in range(-8, 9)]


def _integral(scope: Scope, node: n.Integral) -> Value:
    low, high = infinity(node.lower), infinity(node.upper)
    if low and low == high:
        raise Undefined("both bounds of an integral are the same infinity")
    if low and high and (found := _gaussian(scope, node.body, node.index)) is not None:
        return found if low < high else -found
    if scope.dimensions(node.index.shape) != (1, 1):
        raise Unsupported("an integral over a column is not of a polynomial times a Gaussian")
    lower = None if low else scope.real(node.lower)
    upper = None if high else scope.real(node.upper)
    if lower is None or upper is None:
        is_reversed = low > 0 or high < 0
    else:
        is_reversed = bool(primal(upper)[0, 0] < primal(lower)[0, 0])
    whole = Piece(upper, lower) if is_reversed else Piece(lower, upper)
    # Marks left by the search for kinks must not outlive it, so it gets a scope of its own.
    pieces = cut(scope.bind({}), node, whole)
    form = Analysis((node.index,), True).form(scope, node.body)
    parts = (_over(scope, node, piece, form) for piece in pieces)
    total = sum(parts, next(parts))
    return -total if is_reversed else total


def _gaussian(scope: Scope, body: n.Expr, index: n.Var) -> Value | None:
    """Over the whole space, if the body is a sum of polynomials times Gaussians."""
    degree, bell = Analysis((index,), False).form(scope, body)
    if bell is None or degree == inf:
        terms = [(scope, term) for term in body.terms] if isinstance(body, n.Add) else []
        if isinstance(body, n.Sum):
            terms = [(inner, body.body) for inner in addends(scope, body) or ()]
        with suppress(Undefined):  # the terms may diverge, and yet not their sum
            found: list[Value] = [_gaussian(inner, term, index) for inner, term in terms]
            if found and not any(each is None for each in found):
                return sum(found[1:], found[0])
        return None
    rows, columns = scope.dimensions(index.shape)

    def at(x: Matrix) -> Value:
        return scope.bind({(index.name, None): matrix(rows, columns, x.entries())}).value(body)

    # Each enclosing derivative may bring down a quadratic.
    return quadrature.of_gaussian(at, int(degree) + 2 * len(scope.directions), *_peak(bell))


def _peak(bell: Matrix) -> tuple[Matrix, Matrix]:
    """The mean, and a root of the precision."""
    rest = range(1, bell.nrows())
    precision = -part_of(bell, rest, rest)
    try:
        return inverse(precision) * part_of(bell, rest, [0]), spectra.cholesky(precision)
    except Undefined:
        raise Diverges("an integral diverges") from None


def _over(scope: Scope, node: n.Integral, piece: Piece, form: Form) -> Value:
    origin, stride = piece.chart
    infinite_ends = sum(end is None for end in piece)
    if infinite_ends == 2 and form.bell is not None:
        with suppress(Undefined, Imprecise):
            origin, root = _peak(form.bell)
            stride = inverse(root) * 2

    def at(u: Real) -> Value:
        scope.meter.charge(8)
        return scope.bind({(node.index.name, None): origin + stride * scalar(u)}).value(node.body)

    if form.as_polynomial < inf:
        degree = int(form.degree)
        if not infinite_ends:
            return times(stride, quadrature.of_polynomial(at, degree))
        if any(magnitude(at(u)) > 0 for u in quadrature.interior_points(degree)):
            raise Diverges("an integral diverges")
        return zeros(*scope.dimensions(node.shape))
    scope.point.estimate()
    if infinite_ends == 2 and form.bell is None:  # a peak off the centre needs many more points
        with suppress(Imprecise):
            origin = scalar(max(_CENTRES, key=lambda u: magnitude(primal(at(arb(u))))))
    found = _estimated(at, infinite_ends, scope.point)
    scope.doubt_scales(node.body, _WIDEST)
    if not infinite_ends and not magnitude(primal(stride)) < _WIDEST:
        scope.point.doubt()
    if not magnitude(found) > 0 and _has_hidden_kinks(node.body):
        raise Imprecise("an integrand was zero wherever it was looked at")
    return times(stride, found) if piece.lower is not None or infinite_ends == 2 else found


def _estimated(at: Callable[[Real], Value], infinite_ends: int, point: Point) -> Value:
    """To be careful is to use the other method, unless nesting would square its cost."""
    careful = point.is_careful
    if not infinite_ends and (point.nests_integrals or not careful):
        with suppress(Imprecise):
            if (found := quadrature.of_smooth(at, careful)) is not None:
                return found
    halvings = range(3 if point.nests_integrals else 4, 7) if careful else range(2, 6)
    if infinite_ends == 1 and point.nests_integrals:
        with suppress(Imprecise, Undefined):
            return quadrature.double_exponential(at, quadrature.fading_half_line, halvings)
    change = (quadrature.unit_interval, quadrature.half_line, quadrature.whole_line)[infinite_ends]
    return quadrature.double_exponential(at, change, halvings)


def _has_hidden_kinks(body: n.Expr) -> bool:
    """Under an inner integral, where the range was not cut at them."""
    inner = walk(*(each for each in walk(body) if isinstance(each, n.Integral)))
    return any(
        isinstance(x, n.Extreme) or (isinstance(x, n.Call) and x.function in KINKS) for x in inner
    )


def _infinite(scope: Scope, node: n.Infinity) -> Value:
    raise Unsupported("infinity stands where a number should")


RULES: Rules = {n.Integral: _integral, n.Infinity: _infinite}
