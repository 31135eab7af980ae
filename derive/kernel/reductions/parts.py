"""A complex formula as its real and imaginary parts, which exist wherever it does."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from typing import NamedTuple

from derive.algebra.normalise import Reading, Scope
from derive.algebra.poly import Unsupported
from derive.algebra.symbols import Symbols
from derive.expr import nodes as n
from derive.expr import statements as s
from derive.expr.base import Node
from derive.expr.nodes import Expr
from derive.expr.walk import walk

MAX_POWER = 16
PREFIXES = r"\operatorname{Re}", r"\operatorname{Im}"
# Real-linear in their first child, and with no other that may be complex.
_LINEAR = (
    n.Neg, n.Transpose, n.Trace, n.Diag, n.Diagonal, n.Vec, n.Entry, n.Stack, n.Sum, n.Integral,
    n.Limit, n.Derivative,
)  # fmt: skip
# These exist wherever their children do.
_TOTAL = (
    n.Var, n.Member, n.Number, n.Constant, n.ImaginaryUnit, n.Identity, n.Filled, n.Add, n.Neg,
    n.Mul, n.Transpose, n.Conjugate, s.Statement,
)  # fmt: skip
# Of x + iy: the functions of x and y in each part, and the sign of the second.
_WAVES: dict[str, tuple[str, str, str, str, int]] = {
    "sin": ("sin", "cosh", "cos", "sinh", 1),
    "cos": ("cos", "cosh", "sin", "sinh", -1),
    "sinh": ("sinh", "cos", "cosh", "sin", 1),
    "cosh": ("cosh", "cos", "sinh", "sin", 1),
    "exp": ("exp", "cos", "exp", "sin", 1),
}


class Pair(NamedTuple):
    re: Expr
    im: Expr | None = None  # None for a value that is plainly real

    @property
    def both(self) -> tuple[Expr, Expr]:
        return self.re, s.zero_like(self.re) if self.im is None else self.im

    def map(self, change: Callable[[Expr], Expr]) -> Pair:
        return Pair(change(self.re), None if self.im is None else change(self.im))

    @property
    def conjugate(self) -> Pair:
        return Pair(self.re, None if self.im is None else n.Neg(self.im))


def is_complex(*roots: Node) -> bool:
    return any(
        isinstance(node, n.ImaginaryUnit) or getattr(node, "domain", None) == n.Domain.COMPLEX
        for node in walk(*roots)
    )


def existence(node: Node) -> Iterator[s.Statement]:
    """What must be invertible for a complex formula to exist, outside its binders."""
    match node:
        case n.Binder() | s.ForAll() | s.OfOrder():
            return
        case n.Inverse(value) | n.Div(_, value) if is_complex(value):
            nonzero = s.Relation(s.Sign.NE, value, s.zero_like(value))
            yield nonzero if value.is_scalar else s.full_column_rank(value)
    for child in dict.fromkeys(node.children):
        yield from existence(child)


def _sum(*terms: Expr | None) -> Expr | None:
    kept = tuple(term for term in terms if term is not None)
    return n.Add(kept) if len(kept) > 1 else kept[0] if kept else None


def _times(left: Pair, right: Pair, by: Callable[[Expr, Expr], Expr] | None = None) -> Pair:
    def of(a: Expr | None, b: Expr | None) -> Expr | None:
        return None if a is None or b is None else by(a, b) if by else n.Mul((a, b))

    cross = of(left.im, right.im)
    re = _sum(of(left.re, right.re), None if cross is None else n.Neg(cross))
    assert re is not None
    return Pair(re, _sum(of(left.re, right.im), of(left.im, right.re)))


def _entrywise(left: Expr, right: Expr) -> Expr:
    return n.Mul((left, right)) if left.is_scalar else n.Hadamard(left, right)


def _squared_size(value: Pair) -> Expr:
    return n.Add(tuple(_entrywise(part, part) for part in value.both))


def _wave(function: str, value: Pair) -> Pair:
    *names, sign = _WAVES[function]
    a, b, c, d = (n.Call(name, part) for name, part in zip(names, value.both * 2, strict=True))
    return Pair(_entrywise(a, b), _entrywise(c, d) if sign == 1 else n.Neg(_entrywise(c, d)))


def _determinant(matrix: Expr) -> Expr | None:
    """In terms of those of its parts. What is left of it is an unknown function."""
    match matrix:
        case _ if matrix.is_scalar:
            return matrix
        case n.Transpose(operand):
            return n.Det(operand)
        case n.Conjugate(operand) | n.Inverse(operand):
            return type(matrix)(n.Det(operand))
        case n.Mul(factors) if all(each.shape == matrix.shape for each in factors):
            return n.Mul(tuple(map(n.Det, factors)))
    return None


def _is_nothing(expr: Expr) -> bool:
    symbols = Symbols(s.Problem(s.equal(expr, expr)), traits=False, explicit=False)
    reading = Reading(symbols)
    return not Scope(reading)(expr) and not reading.obligations


class Parts:
    """One for each problem. `inverses` collects the equations that its inverses meet."""

    def __init__(self) -> None:
        self.inverses: dict[s.Statement, None] = {}
        self._done: dict[tuple[Expr, bool], Pair] = {}

    def statements(
        self, whole: s.Statement, is_goal: bool, bound: bool = False
    ) -> list[s.Statement]:
        match whole:
            case s.ForAll(body, index, lower, upper):
                parts = self.statements(body, is_goal, True)
                ends = [None if end is None else self._real(end, bound) for end in (lower, upper)]
                # It holds only where all of it exists, which one part alone would not show.
                is_open = not is_goal and any(end is None or end.has(n.Infinity) for end in ends)
                if (
                    is_open
                    and parts != [body]
                    and not all(isinstance(e, _TOTAL) for e in walk(body))
                ):
                    raise Unsupported("a hypothesis for every index may not exist for some")
                return [s.ForAll(each, index, *ends) for each in parts]
            case s.Relation(sign, left, right):
                return self._relation(sign, self.of(left, bound), self.of(right, bound), is_goal)
            case s.Pattern(matrix) | s.OfOrder(matrix):
                value = self.of(matrix, bound or isinstance(whole, s.OfOrder))
                return [
                    whole.with_children(part, *whole.children[1:])
                    for part in value
                    if part is not None
                ]
        if is_complex(whole):
            raise Unsupported(f"{type(whole).__name__} is not known of complex values")
        return [whole]

    def _relation(self, sign: s.Sign, left: Pair, right: Pair, is_goal: bool) -> list[s.Statement]:
        if left.im is None and right.im is None:
            return [s.Relation(sign, left.re, right.re)]
        (a, b), (c, d) = left.both, right.both
        if sign == s.Sign.NE:
            return [s.Relation(sign, n.Block(((a,), (b,))), n.Block(((c,), (d,))))]
        if sign in s.SEMIDEFINITE_ORDERS and not a.is_scalar:
            sides = (n.Block(((x, n.Neg(y)), (y, x))) for x, y in ((a, b), (c, d)))
            return [s.Relation(sign, *sides)]
        real: list[s.Statement] = [s.equal(d, s.zero_like(d))] * (is_goal and sign != s.Sign.EQ)
        return [s.Relation(sign, a, c), s.equal(b, d), *real]

    def _real(self, expr: Expr, bound: bool) -> Expr:
        value = self.of(expr, bound)
        if value.im is not None:
            raise Unsupported("an index, a bound or a variable is complex")
        return value.re

    def of(self, expr: Expr, bound: bool) -> Pair:
        """`bound` is whether it stands under a binder, and so need not exist."""
        if (expr, bound) not in self._done:
            inside = bound or isinstance(expr, n.Binder | n.Derivative)
            self._done[expr, bound] = self._of(expr, lambda part: self.of(part, inside), inside)
        return self._done[expr, bound]

    def _of(self, expr: Expr, of: Callable[[Expr], Pair], bound: bool) -> Pair:
        match expr:
            case n.ImaginaryUnit():
                return Pair(n.number(0), n.number(1))
            case n.Var(name, shape, n.Domain.COMPLEX):
                return Pair(*(n.Var(f"{each}({name})", shape) for each in PREFIXES))
            case n.Member(name, indices, shape, n.Domain.COMPLEX):
                at = tuple(self._real(each, bound) for each in indices)
                return Pair(*(n.Member(f"{each} {name}", at, shape) for each in PREFIXES))
            case n.Apply(name, arguments, _, n.Opacity.HIDDEN, False):
                return _unknown(name, expr, [*map(of, arguments)], n.Opacity.HIDDEN)
        values = list(map(of, expr.children))
        if all(value.im is None for value in values):
            return Pair(expr.map(lambda child: of(child).re))
        first = values[0]
        match expr:
            case n.Conjugate():
                return first.conjugate
            case n.Add():
                return Pair(n.Add(tuple(v.re for v in values)), _sum(*(v.im for v in values)))
            case n.Mul():
                return reduce(_times, values)
            case n.Hadamard() | n.Kronecker():
                return _times(first, values[1], type(expr))
            case n.Block():
                re, im = (expr.with_children(*(value.both[k] for value in values)) for k in (0, 1))
                return Pair(re, im)
            case n.Div() if values[1].im is None:
                return first.map(lambda part: n.Div(part, values[1].re))
            case n.Div():
                return _times(first, self._inverse(values[1], bound))
            case n.Inverse():
                return self._inverse(first, bound)
            case n.Expectation():
                given = tuple(part for value in values[1:] for part in value if part is not None)
                return first.map(lambda part: n.Expectation(part, given))
            case n.Norm(operand, kind) if kind == "F" or (
                kind == "2" and 1 in (size.literal for size in operand.shape)
            ):
                squares = (n.Trace(n.Mul((n.Transpose(part), part))) for part in first.both)
                return Pair(n.Call("sqrt", n.Add(tuple(squares))))
            case n.Det(matrix) if (simpler := _determinant(matrix)) is not None:
                return of(simpler)
            case n.Call("abs"):
                return Pair(n.Call("sqrt", _squared_size(first)))
            case n.Call(function) if function in _WAVES:
                return _wave(function, first)
            case n.Power(base, count) if (value := self._power(base, count, of, bound)) is not None:
                return value
        if isinstance(expr, _LINEAR):
            others = [self._real(child, bound) for child in expr.children[1:]]
            return first.map(lambda part: expr.with_children(part, *others))
        if isinstance(expr, n.Binder | n.Slope | n.Member):
            raise Unsupported(f"{type(expr).__name__} is not known of complex values")
        if all(value.im is None or _is_nothing(value.im) for value in values):
            return Pair(expr.map(lambda child: of(child).re))
        words = [field for field in expr.fields if isinstance(field, str)]
        value = _unknown(" ".join([type(expr).__name__, *words]), expr, values, n.Opacity.UNKNOWN)
        return Pair(value.re) if isinstance(expr, n.Rank | n.Norm) else value

    def _inverse(self, value: Pair, bound: bool) -> Pair:
        if value.re.is_scalar:
            return value.conjugate.map(lambda part: n.Div(part, _squared_size(value)))
        undo = _unknown("inv", value.re, [value], n.Opacity.UNKNOWN)
        eye = Pair(n.Identity(value.re.shape.rows))
        for pair in () if bound else ((value, undo), (undo, value)):
            self.inverses |= dict.fromkeys(self._relation(s.Sign.EQ, _times(*pair), eye, False))
        return undo

    def _power(
        self, base: Expr, count: Expr, of: Callable[[Expr], Pair], bound: bool
    ) -> Pair | None:
        match base, count:
            case n.Constant("e"), _:
                return _wave("exp", of(count))
            case _, n.Neg(n.Number(k)):
                return self._power(base, n.number(-k), of, bound)
            case _, n.Number(k) if k.denominator == 1 and 0 < abs(k) <= MAX_POWER:
                return reduce(
                    _times, [of(base) if k > 0 else self._inverse(of(base), bound)] * abs(int(k))
                )
            case ((n.Power(n.Constant("e"), inner) | n.Call("exp", inner)), n.Var(_, _, domain)):
                if domain.counts and inner.is_scalar:
                    return _wave("exp", _times(Pair(count), of(inner)))
        return None


def _unknown(name: str, like: Expr, values: list[Pair], opacity: n.Opacity) -> Pair:
    arguments = tuple(part for value in values for part in value.both)
    return Pair(*(n.Apply(f"{each} {name}", arguments, like.shape, opacity) for each in PREFIXES))
