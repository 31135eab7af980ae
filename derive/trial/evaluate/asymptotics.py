"""Limits, infinite sums and products, and orders of growth. All but the order of a polynomial are
estimates: from three very distant values, or by extrapolation from many near ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise
from math import inf
from operator import add

from flint import arb, fmpq

from derive.expr import nodes as n
from derive.expr.statements import OfOrder
from derive.expr.walk import size_names, walk
from derive.trial.evaluate.forms import KINKS, Analysis
from derive.trial.evaluate.scope import Rules, Scope
from derive.trial.limits import Diverges, Imprecise, TooLarge, Undefined, Unsupported
from derive.trial.symbols import infinity, needs
from derive.trial.values import duals, quadrature, sequences
from derive.trial.values.duals import Value, primal, times
from derive.trial.values.estimates import across, certain_magnitude, combination, magnitude
from derive.trial.values.matrices import Real, scalar, zeros

_LENGTHS = (32, 96)  # of a series that is summed
_COUNTS = 24  # values of a size, from which its limit is extrapolated
_FAR = 1 << 20  # a term that shows how a series decays
_LATEST = 30  # the largest number in a series that cannot put off a peak beyond the terms summed
_STEEP = 256
_SAME = fmpq(1, 1024)


def _distant(scope: Scope, index: n.Var) -> list[fmpq]:
    """Three ever larger values, that differ in every small period. Those of an inner limit dwarf
    those of the limits around it."""
    bits = scope.point.smallness * (2 if scope.point.is_careful else 1) * 4**scope.depth
    step = 1 if index.domain.counts else fmpq(137, 100)
    return [fmpq(720720 << bits * k) + k * step for k in (1, 2, 3)]


def _at(scope: Scope, body: n.Expr, index: n.Var, x: Value) -> Value:
    inner = scope.bind({(index.name, None): x})
    inner.depth += 1
    before = scope.meter.used
    found = inner.value(body)
    scope.meter.charge(scope.meter.used - before)  # the numbers are long
    return found


def _prepare(scope: Scope, body: n.Expr, index: n.Var) -> None:
    if not index.is_scalar or index.name in size_names(body):
        raise Unsupported("a limit is taken in a matrix, or in the size of one")
    scope.point.estimate()


def _limit(scope: Scope, node: n.Limit) -> Value:
    body, index, direction = node.body, node.index, infinity(node.target)
    _prepare(scope, body, index)
    if direction:
        if (whole := _without_end(node)) is not None:
            return scope.value(whole)
        if _counts_terms(body, index):
            return _as_a_size_grows(scope, body, index)
        far = [_at(scope, body, index, scalar(direction * x)) for x in _distant(scope, index)]
        return across(sequences.settled, far)
    target = scope.real(node.target)
    if index.domain.counts:
        raise Undefined("an integer tends to a finite target")
    sides, error = [], None
    for sign in {"": (1, -1), "+": (1,), "-": (-1,)}[node.side]:
        try:
            points = (target + scalar(sign / x) for x in _distant(scope, index))
            near = [_at(scope, body, index, x) for x in points]
        except Undefined as outside:  # a limit is taken within the domain
            error = outside
            continue
        sides.append(across(sequences.settled, near))
    if error is not None and not sides:
        raise error
    if certain_magnitude(sides[0] + -sides[-1]) > 0:
        raise Undefined("the limits from the two sides differ")
    return sides[0]


def _without_end(node: n.Limit) -> n.Expr | None:
    """The limit of a partial sum or integral, as an infinite one."""
    body, name = node.body, node.index.name
    if not isinstance(body, n.Series | n.Integral):
        return None
    if body.upper != node.index or name in needs(body.body)[0] | needs(body.lower)[0]:
        return None
    return type(body)(body.body, body.index, body.lower, node.target)


def _counts_terms(body: n.Expr, index: n.Var) -> bool:
    series = (each for each in walk(body) if isinstance(each, n.Series))
    return any(index.name in needs(end)[0] for each in series for end in each.children[2:])


def _as_a_size_grows(scope: Scope, body: n.Expr, index: n.Var) -> Value:
    count = _COUNTS * (2 if scope.point.is_careful else 1)
    values = [scope.at(index, k).value(body) for k in range(2, count + 2)]
    _doubt_the_irregular(scope, body, index)
    steps = [b + -a for a, b in pairwise(values)]
    _require_decay(steps[count // 2 - 2 : count // 2], steps[-2:])
    return across(sequences.extrapolated, values)


def infinite_series(scope: Scope, node: n.Series) -> Value:
    low, high = infinity(node.lower), infinity(node.upper)
    is_sum = isinstance(node, n.Sum)
    combine: Callable[[Value, Value], Value] = add if is_sum else times
    neutral = zeros(*scope.dimensions(node.shape)) if is_sum else scalar(1)
    if low > 0 or high < 0:
        return neutral
    _prepare(scope, node.body, node.index)

    def towards(start: int, sign: int) -> Value:
        def change(k: int) -> Value:
            return _at(scope, node.body, node.index, scalar(start + sign * k)) + -neutral

        try:
            _require_decay(*([change(k), change(k + 1)] for k in (_FAR, 2 * _FAR)))
            is_known_to_converge = True
        except TooLarge:
            is_known_to_converge = False
        terms: list[Value] = []
        for length in _LENGTHS[scope.point.is_careful :]:
            positions = range(start + sign * len(terms), start + sign * length, sign)
            terms += [scope.at(node.index, k).value(node.body) for k in positions]
            scope.meter.charge(10 * length * terms[0].nrows() * terms[0].ncols())
            _doubt_the_irregular(scope, node.body, node.index)
            early, late = ([x + -neutral for x in terms[k - 2 : k]] for k in (length // 2, length))
            if not is_known_to_converge:
                _require_decay(early, late)
            try:
                # Terms that still grow are extrapolated as a divergent series would be.
                if max(map(certain_magnitude, late)) > max(map(magnitude, early)):
                    raise Imprecise("a series has its largest terms too far out")
                return across(sequences.extrapolated, list(accumulate(terms, combine)))
            except Imprecise:
                if length == _LENGTHS[-1]:
                    raise

    if low and high:
        return combine(towards(0, 1), towards(-1, -1))
    return towards(scope.integer(node.upper), -1) if low else towards(scope.integer(node.lower), 1)


def _require_decay(early: list[Value], late: list[Value]) -> None:
    """From two consecutive terms, and two twice as far out. Extrapolation would sum a divergent
    series too."""
    if not max(map(certain_magnitude, late)) > 0:
        return
    if not max(map(magnitude, late)) < max(map(magnitude, early)) * fmpq(99, 100):
        raise Diverges("a series or a sequence diverges")
    if not certain_magnitude(add(*late)) <= magnitude(add(*early)) * fmpq(47, 100):
        raise Diverges("a series or a sequence diverges")


def _doubt_the_irregular(scope: Scope, body: n.Expr, index: n.Var) -> None:
    """Early terms say nothing of what comes after a jump."""
    scope.doubt_scales(body, _LATEST)
    for node in walk(body):
        is_kink = isinstance(node, n.Call) and node.function in KINKS
        if (is_kink or isinstance(node, n.Extreme | n.Delta)) and index.name in needs(node)[0]:
            scope.point.doubt()


# Orders


def excess_terms(scope: Scope, claim: OfOrder) -> Value | None:
    """If the body is a polynomial, the coefficients that the claim needs to be zero."""
    degree = Analysis((claim.index,), False).form(scope, claim.body).as_polynomial
    if degree == inf:
        return None
    name = claim.index.name
    points = quadrature.interior_points(int(degree))
    values = [scope.bind({(name, None): scalar(x)}).value(claim.body) for x in points]
    scope.meter.charge(2 * len(points) ** 2)
    excess = [
        [duals.vec(combination(row, values))]
        for k, row in enumerate(quadrature.interpolation(int(degree)))
        if (claim.is_little if k == claim.power else (k > claim.power) == claim.at_infinity)
    ]
    return duals.block(excess) if excess else scalar(0)


def has_order(scope: Scope, claim: OfOrder) -> bool | None:
    """By the trend of the ratio at three distant points. None if they show none."""
    _prepare(scope, claim.body, claim.index)
    if _counts_terms(claim.body, claim.index):
        raise Unsupported("the order of a sum with ever more terms cannot be estimated")
    lows, highs = zip(*_ratios(scope, claim), strict=True)
    rises = [lows[k + 1] / highs[k] if highs[k] > 0 else arb(0) for k in (0, 1)]  # at least
    falls = [lows[k] / highs[k + 1] if highs[k + 1] > 0 else arb(_STEEP) for k in (0, 1)]
    if _is_turning(scope, claim, rises) or _is_turning(scope, claim, falls):
        return None
    if all(x > _STEEP for x in rises):
        return False
    if all(x >= _STEEP for x in falls) or max(highs[1:]) < arb((1, -scope.point.smallness)):
        return True
    if all(x > 1 - _SAME for x in (rises[1], falls[1])):
        return not claim.is_little
    if _may_oscillate(claim.body):
        is_bounded = highs[2] < _STEEP * max(lows[:2]) and not all(x > 1 for x in rises)
        return True if is_bounded and not claim.is_little else None
    # What is left varies like a logarithm.
    if all(x > fmpq(6, 5) for x in rises):
        return False
    return True if all(x > fmpq(6, 5) for x in falls) else None


def _is_turning(scope: Scope, claim: OfOrder, factors: list[arb]) -> bool:
    """Whether growth by these factors fits a power of a logarithm over a power of the variable,
    which must win in the end."""
    if not all(x > 1 and x != _STEEP for x in factors) or _may_oscillate(claim.body):
        return False
    logs = [arb(x).log() for x in _distant(scope, claim.index)]
    (a, b), (c, d) = ((late - early, (late / early).log()) for early, late in pairwise(logs))
    return bool((factors[0].log() * d - factors[1].log() * b) / (a * d - b * c) < fmpq(-1, 100))


def _ratios(scope: Scope, claim: OfOrder) -> Iterator[tuple[arb, arb]]:
    for far in _distant(scope, claim.index):
        x = far if claim.at_infinity else 1 / far
        value = primal(_at(scope, claim.body, claim.index, scalar(x)))
        gauge = arb(x) ** fmpq(claim.power.numerator, claim.power.denominator)
        yield (certain_magnitude(value) / gauge).lower(), (magnitude(value) / gauge).upper()


def _may_oscillate(body: n.Expr) -> bool:
    return any(
        isinstance(x, n.ImaginaryUnit | n.MatrixExp)
        or (isinstance(x, n.Call) and x.function in ("sin", "cos", "tan"))
        or (isinstance(x, n.Power) and needs(x.exponent)[0])
        for x in walk(body)
    )


def witness_point(claim: OfOrder) -> Real:
    """Far enough out for a reader to see that an order fails."""
    return fmpq(1000) if claim.at_infinity else fmpq(1, 1000)


RULES: Rules = {n.Limit: _limit}
