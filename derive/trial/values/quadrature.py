"""Rules that integrate a function given by its values."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count, product
from math import factorial, prod

from flint import arb, ctx, fmpq, fmpq_mat, fmpz_poly

from derive.trial.limits import Diverges, Imprecise
from derive.trial.values.duals import Value, times
from derive.trial.values.estimates import (
    MARGIN,
    TOLERANCE,
    blurred,
    certain_magnitude,
    combination,
    magnitude,
)
from derive.trial.values.matrices import Matrix, Real, column, inverse, scalar

Integrand = Callable[[Real], Value]
Change = Callable[[arb], tuple[arb, arb]]  # of variable: the point, and its derivative

_GAUSS_ORDERS = {False: (7, 12, 21), True: (11, 18, 31)}  # by whether to be careful
_NEGLIGIBLE = arb((1, -36))
_TICKS = 256  # to a unit of the variable of the trapezoid rule
_OFFSET = fmpq(13, 97)  # keeps its points from cancelling in pairs across a pole
_LEAST_REACH, _REACH = 2.5, 6.5


def interior_points(degree: int) -> list[fmpq]:
    return [fmpq(k + 1, degree + 2) for k in range(degree + 1)]


@lru_cache(maxsize=64)
def interpolation(degree: int) -> list[list[fmpq]]:
    """Each row gives a coefficient of a polynomial, from its values at the `interior_points`."""
    powers = [[x**k for k in range(degree + 1)] for x in interior_points(degree)]
    rows: list[list[fmpq]] = fmpq_mat(powers).inv().tolist()
    return rows


@lru_cache(maxsize=64)
def _polynomial_weights(degree: int) -> list[fmpq]:
    columns = zip(*interpolation(degree), strict=True)
    return [sum(x / (k + 1) for k, x in enumerate(each)) for each in columns]


def of_polynomial(function: Integrand, degree: int) -> Value:
    """From 0 to 1, exactly."""
    return combination(_polynomial_weights(degree), list(map(function, interior_points(degree))))


@lru_cache(maxsize=32)
def _hermite(order: int, bits: int) -> list[tuple[arb, arb]]:
    """Points and weights for the standard normal law, the weights divided by its density."""
    x, before, last = fmpz_poly([0, 1]), fmpz_poly([0]), fmpz_poly([1])
    for k in range(order):
        before, last = last, x * last - k * before
    scale = (2 * arb.pi()).sqrt() * factorial(order) / order**2
    roots = [root.real for root, _ in last.complex_roots()]
    return [(z, scale * (z * z / 2).exp() / before(z) ** 2) for z in roots]


def of_gaussian(
    function: Callable[[Matrix], Value], degree: int, centre: Matrix, root: Matrix
) -> Value:
    """Over all columns x, of a polynomial times exp(-|rootᵀ(x - centre)|² / 2). It is exact."""
    spread, weights, values = inverse(root).transpose(), [], []
    for chosen in product(_hermite(degree // 2 + 1, ctx.prec), repeat=centre.nrows()):
        values.append(function(centre + spread * column([z for z, _ in chosen])))
        weights.append(prod(w for _, w in chosen) / root.det())
    return combination(weights, values)


@lru_cache(maxsize=32)
def _legendre(order: int, bits: int) -> list[tuple[arb, arb]]:
    roots = (arb.legendre_p_root(order, k, weight=True) for k in range(order))
    return [((1 + x) / 2, w / 2) for x, w in roots]


def of_smooth(function: Integrand, careful: bool) -> Value | None:
    """From 0 to 1, by Gauss's rule. None if that does not soon settle."""
    earlier = None
    for order in _GAUSS_ORDERS[careful]:
        points, weights = zip(*_legendre(order, ctx.prec), strict=True)
        values = list(map(function, points))
        total = combination(weights, values)
        if earlier is not None:
            size = sum(w * magnitude(x) for w, x in zip(weights, values, strict=True))
            if certain_magnitude(total - earlier) <= size * TOLERANCE:
                return blurred(total, MARGIN * certain_magnitude(total - earlier))
            if certain_magnitude(total - earlier) > size / 100:
                return None
        earlier = total
    return None


def unit_interval(t: arb) -> tuple[arb, arb]:
    growth = (arb.pi() * t.sinh()).exp()
    return growth / (1 + growth), arb.pi() * t.cosh() * growth / (1 + growth) ** 2


def half_line(t: arb) -> tuple[arb, arb]:
    x = (t.sinh() * 3 / 2).exp()
    return x, x * t.cosh() * 3 / 2


def fading_half_line(t: arb) -> tuple[arb, arb]:
    """It needs a third of the points, but only suits what falls off exponentially."""
    fall = (-t * 3 / 2).exp()
    x = (t * 3 / 2 - fall).exp()
    return x, x * (1 + fall) * 3 / 2


def whole_line(t: arb) -> tuple[arb, arb]:
    return t.sinh().sinh(), t.sinh().cosh() * t.cosh()


@lru_cache(maxsize=8192)
def _point(change: Change, tick: int, bits: int) -> tuple[arb, Matrix]:
    x, slope = change(arb(fmpq(tick, _TICKS) + _OFFSET))
    return x, scalar(slope)


def double_exponential(function: Integrand, change: Change, halvings: range) -> Value:
    """The trapezoid rule, after a change of variable that flattens both ends. It copes with
    singularities there, and with infinite ranges. Its stride is halved some number of times."""

    def term(tick: int) -> Value:
        x, slope = _point(change, tick, ctx.prec)
        return times(slope, function(x))

    stride, terms = _TICKS // 2, {0: term(0)}
    tail = sum(_walk_out(term, terms, step) for step in (stride, -stride))
    total, size = sum(list(terms.values())[1:], terms[0]), sum(map(magnitude, terms.values()))
    first, last = min(terms), max(terms)
    for level in range(1, halvings.stop):
        fresh = list(map(term, range(first + stride // 2, last, stride)))
        added, stride = sum(fresh[1:], fresh[0]), stride // 2
        gap = certain_magnitude(added - total)
        total, size = total + added, size + sum(map(magnitude, fresh))
        if level in halvings and gap + tail * 2**level <= size * TOLERANCE:
            width = fmpq(stride, _TICKS)
            return blurred(times(scalar(width), total), MARGIN * (gap * width + tail))
    raise Imprecise("an integral could not be computed closely enough")


def _walk_out(term: Callable[[int], Value], terms: dict[int, Value], step: int) -> arb:
    """Add terms until they are negligible. Gives the size of the last."""
    sizes = [magnitude(terms[0])]
    for tick in _ticks(step):
        try:
            terms[tick] = term(tick)
        except Imprecise:  # too near an end to tell it from the end itself
            break
        sizes.append(magnitude(terms[tick]))
        if abs(tick) >= _LEAST_REACH * _TICKS and sizes[-1] <= max(sizes) * _NEGLIGIBLE:
            return sizes[-1]
    if len(sizes) > 5 and sizes[-1] > sizes[-2] > sizes[-3]:
        raise Diverges("an integral diverges")
    if len(sizes) < 3 or not sizes[-1] <= max(sizes) * TOLERANCE:
        raise Imprecise("an integral could not be computed closely enough")
    return sizes[-1]


def _ticks(step: int) -> Iterator[int]:
    for tick in count(step, step):
        if abs(tick) > _REACH * _TICKS:
            return
        yield tick
