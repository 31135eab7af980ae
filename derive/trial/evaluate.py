"""The value of an expression, exactly as it is written."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeAlias

from flint import arb, fmpq

from derive.expr import nodes as n
from derive.expr.sizes import Shape, Size
from derive.trial.limits import MAX_EXPONENT, Imprecise, TooLarge, Undefined, Unsupported
from derive.trial.symbols import Point, Slot, label, needs
from derive.trial.values import duals, elementary, matrices, spectra
from derive.trial.values.duals import Dual, Value, primal, split, tag_of, times
from derive.trial.values.elementary import as_integer
from derive.trial.values.matrices import Matrix, scalar, unit, zeros

# Exact numbers can double in length at each level of a tree; below this depth they cannot get far.
_SAFE_DEPTH = 7
_LARGE = 8  # rows from which a product or an inverse costs more than the Python around it

Rules: TypeAlias = Mapping[type, Callable[["Scope", Any], Value]]


class Scope:
    """Evaluates at a point, with some slots bound: indices, and variables being differentiated.

    A value is kept in the outermost scope that it depends on, so a shared subtree, or a mean
    inside a sum, is computed once.
    """

    __slots__ = (
        "bound",
        "directions",
        "labels",
        "memo",
        "meter",
        "parent",
        "point",
        "reads",
        "rules",
    )

    def __init__(self, point: Point, rules: Rules | None = None) -> None:
        self.point, self.rules = point, rules or RULES
        self.meter = point.meter
        self.parent: Scope | None = None
        self.bound: Mapping[Slot, Value] = {}
        self.labels: tuple[str, ...] = ()
        self.directions: tuple[Hashable, ...] = ()  # of the enclosing derivatives, by tag
        self.memo: dict[Any, Any] = {}
        self.reads: dict[Slot, None] = {}  # the slots of the point that were looked at

    def bind(self, bound: Mapping[Slot, Value], direction: Hashable = None) -> Scope:
        """An inner scope. With a `direction`, it has a new tag for duals in `bound`. Hidden
        terms vary along every direction but the empty one."""
        inner = Scope(self.point, self.rules)
        inner.parent, inner.bound, inner.reads = self, bound, self.reads
        inner.labels, inner.directions = tuple(name for name, _ in bound), self.directions
        if direction is not None:
            inner.directions += (direction,)
            inner.labels += (label(None),)
        self.meter.used += 2
        return inner

    def at(self, index: n.Var, position: int) -> Scope:
        return self.bind({(index.name, None): scalar(position)})

    def value(self, node: n.Expr) -> Value:
        found = self.memo.get(node)
        if found is not None:
            return found
        labels, depth = node.__dict__.get("_needs") or needs(node)
        if self.parent is not None and labels.isdisjoint(self.labels):
            return self.parent.value(node)
        try:
            found = self.memo[node] = self.rules[type(node)](self, node)
        except Undefined as error:
            error.culprit = error.culprit or node
            raise
        steps = 2 * 3**found.tag if type(found) is Dual else 2
        if depth > _SAFE_DEPTH and type(node) in _GROWING:
            steps += self.weigh(found)
        self.meter.charge(steps)
        return found

    def weigh(self, x: Value, beside: Value | None = None) -> int:
        """The steps that long numbers add to one operation, on x and itself or a shorter value."""
        words = matrices.bits(primal(x)) // 64
        shorter = words if beside is None else matrices.bits(primal(beside)) // 64
        return int(x.nrows() * x.ncols() * words * (1 + shorter // 32))

    def integer(self, node: n.Expr) -> int:
        found = as_integer(self.value(node))
        if found is None:
            raise Undefined("an index or a bound is not an integer")
        return found

    def position(self, node: n.Expr, count: int) -> int:
        found = self.integer(node)
        if not 1 <= found <= count:
            raise OutOfRange("an index is out of range")
        return found - 1

    def span(self, lower: n.Expr, upper: n.Expr) -> range:
        return self.meter.span(self.integer(lower), self.integer(upper))

    def size(self, size: Size) -> int:
        found: int | None = self.point.lengths.get(size)
        if found is None:
            named = {name: self.point.size(name) for name in size.names}
            found = self.point.lengths[size] = size.evaluate(named)
        if found < 1:
            raise Undefined(f"the size {size} is not positive")
        return found

    def dimensions(self, shape: Shape) -> tuple[int, int]:
        """For a matrix that is about to be made."""
        rows, columns = self.size(shape.rows), self.size(shape.columns)
        self.meter.allocate(rows, columns)
        return rows, columns

    def slot(self, leaf: n.Expr) -> Slot:
        """Where the point keeps the value of a `Var`, a `Member` or an `Apply`."""
        if isinstance(leaf, n.Var):
            return leaf.name, None
        if isinstance(leaf, n.Member):
            return label(leaf), tuple(map(self.integer, leaf.indices))
        assert isinstance(leaf, n.Apply)
        return label(leaf), (_location([primal(self.value(x)) for x in leaf.arguments]), ())

    def lookup(self, slot: Slot, leaf: n.Expr) -> Value:
        scope: Scope | None = self
        while scope is not None:
            if slot in scope.bound:
                return scope.bound[slot]
            scope = scope.parent
        self.reads[slot] = None
        found = self.point.values.get(slot)
        return self.point.fill(slot, leaf, self) if found is None else found

    def inverse(self, x: Value) -> Value:
        self.charge_cubic(x)
        return duals.inverse(x)

    def charge_cubic(self, x: Value) -> None:
        """For an elimination, whose numbers grow as it goes."""
        count = min(x.nrows(), x.ncols())
        if count > 3:
            self.meter.charge(count * (x.nrows() * x.ncols() * count // 30 + self.weigh(x)))


class OutOfRange(Undefined):
    """An index names an entry that the matrix does not have."""


def _leaf(scope: Scope, node: n.Var | n.Member) -> Value:
    return scope.lookup(scope.slot(node), node)


def _number(scope: Scope, node: n.Number) -> Matrix:
    return scalar(fmpq(node.value.numerator, node.value.denominator))


def _ones(scope: Scope, node: n.Ones) -> Matrix:
    rows, columns = scope.dimensions(node.shape)
    return matrices.matrix(rows, columns, [1] * (rows * columns))


def _basis(scope: Scope, node: n.Basis) -> Matrix:
    rows, _ = scope.dimensions(node.shape)
    return unit(rows, 1, scope.position(node.index, rows), 0)


def _add(scope: Scope, node: n.Add) -> Value:
    terms = map(scope.value, node.terms)
    return sum(terms, next(terms))


def _mul(scope: Scope, node: n.Mul) -> Value:
    factors = list(map(scope.value, node.factors))
    # Start from the thinner end: A(Bx) is far cheaper than (AB)x, and equal to it.
    backwards = factors[-1].ncols() < factors[0].nrows()
    result = factors.pop() if backwards else factors.pop(0)
    for count, factor in enumerate(reversed(factors) if backwards else factors, 1):
        a, b = (factor, result) if backwards else (result, factor)
        rows, columns = a.nrows(), b.ncols()
        if rows >= _LARGE or columns >= _LARGE:
            scope.meter.allocate(rows, columns)
            scope.meter.charge(rows * columns * a.ncols() // 50)
        result = times(a, b)
        if count % _SAFE_DEPTH == 0:
            scope.meter.charge(scope.weigh(result))
    return result


def _power(scope: Scope, node: n.Power) -> Value:
    exponent = scope.value(node.exponent)
    count = as_integer(exponent)
    if count is None:
        base = scope.value(node.base)
        if base.nrows() == 1:
            scope.meter.charge(10)
            if _is_fraction(node.exponent):
                return elementary.real_root(base, exponent)
            return elementary.scalar_power(base, exponent)
        scope.meter.charge(10 * base.nrows() ** 3 + 10 * scope.weigh(base))
        return spectra.principal_power(base, exponent, scope.point.doubt)
    if abs(count) > MAX_EXPONENT:
        raise TooLarge(f"an exponent is past the limit of {MAX_EXPONENT:,}")
    root = _radicand(scope, node.base) if count % 2 == 0 else None
    base, count = (scope.value(node.base), count) if root is None else (root, count // 2)
    if count < 0:
        base, count = scope.inverse(base), -count
    if count > 4 or base.nrows() >= _LARGE:
        length = count * (matrices.bits(primal(base)) + base.nrows() - 2)
        matrices.require_bits(length)
        scope.meter.charge(base.nrows() ** 3 * (count.bit_length() + length // 16) // 16)
    return duals.integer_power(base, count)


def _is_fraction(node: n.Expr) -> bool:
    """Whether an exponent is written as a root. In `x^t`, no value of t makes it one."""
    if isinstance(node, n.Neg):
        return _is_fraction(node.operand)
    return isinstance(node, n.Div | n.Number)


def _radicand(scope: Scope, node: n.Expr) -> Value | None:
    """The square of a Euclidean norm, which is rational, and smooth even at zero."""
    if isinstance(node, n.Norm) and node.kind in ("F", "2", "nuclear"):
        operand = scope.value(node.operand)
        if node.kind == "F" or min(operand.nrows(), operand.ncols()) == 1:
            scope.meter.allocate(operand.nrows(), operand.ncols())
            return spectra.sum_of_squares(operand)
    return None


def _det(scope: Scope, node: n.Det) -> Value:
    operand = scope.value(node.operand)
    scope.charge_cubic(operand)
    return duals.det(operand)


def _rank(scope: Scope, node: n.Rank) -> Matrix:
    operand = scope.value(node.operand)
    scope.charge_cubic(operand)
    return scalar(spectra.rank(operand, scope.point.doubt))


def _pseudoinverse(scope: Scope, node: n.PseudoInverse) -> Value:
    operand = scope.value(node.operand)
    scope.charge_cubic(operand)
    scope.meter.charge(10)
    return spectra.pseudoinverse(operand, scope.point.doubt, scope.inverse)


def _norm(scope: Scope, node: n.Norm) -> Value:
    operand = scope.value(node.operand)
    scope.meter.charge(5 + operand.nrows() * operand.ncols())
    count = min(operand.nrows(), operand.ncols())
    if node.kind in ("2", "nuclear") and count > 1:
        scope.meter.charge(100 + 4 * count**3 + 10 * scope.weigh(operand))
    return spectra.norm(operand, node.kind)


def _call(scope: Scope, node: n.Call) -> Value:
    operand = scope.value(node.operand)
    scope.meter.charge(5 * operand.nrows() * operand.ncols())
    return elementary.call(node.function, operand)


def _extreme(scope: Scope, node: n.Extreme) -> Value:
    if node.which == "max":
        return elementary.greatest([scope.value(x) for x in node.operands])
    return -elementary.greatest([-scope.value(x) for x in node.operands])


def _entry(scope: Scope, node: n.Entry) -> Value:
    whole = scope.value(node.matrix)
    row, column = (
        scope.position(node.row, whole.nrows()),
        scope.position(node.column, whole.ncols()),
    )
    return duals.entry(whole, row, column)


def _sum(scope: Scope, node: n.Sum) -> Value:
    result = zeros(*scope.dimensions(node.shape))
    for position in scope.span(node.lower, node.upper):
        term = scope.at(node.index, position).value(node.body)
        result = result + term
        scope.meter.charge(1 if position % 32 else scope.weigh(result, beside=term) * 32)
    return result


def _product(scope: Scope, node: n.Product) -> Value:
    result = scalar(1)
    for position in scope.span(node.lower, node.upper):
        result = result * scope.at(node.index, position).value(node.body)
        scope.meter.charge(2 + scope.weigh(result))
    return result


def _stack(scope: Scope, node: n.Stack) -> Value:
    positions = scope.meter.span(1, scope.size(node.height))
    return duals.block([[scope.at(node.index, i).value(node.body)] for i in positions])


def _derivative(scope: Scope, node: n.Derivative) -> Value:
    variable = node.variable
    leaf = variable.matrix if isinstance(variable, n.Entry) else variable
    if not isinstance(leaf, n.Var | n.Member):
        raise Unsupported("a derivative is taken by something that is not a variable")
    slot, start, tag = scope.slot(leaf), scope.value(leaf), len(scope.directions) + 1
    rows, columns = start.nrows(), start.ncols()

    def slope(row: int, column: int) -> Value:
        moved = Dual(tag, start, unit(rows, columns, row, column))
        return split(scope.bind({slot: moved}, (slot, row, column)).value(node.body), tag)[1]

    if isinstance(variable, n.Entry):
        return slope(scope.position(variable.row, rows), scope.position(variable.column, columns))
    grid = [[slope(i, j) for j in range(columns)] for i in range(rows)]
    return duals.block(grid if node.body.is_scalar else [[row[0] for row in grid]])


def _apply(scope: Scope, node: n.Apply) -> Value:
    """The point holds the value and each partial derivative as a free slot. Some polynomial has
    any finitely many of them, so they are a sample of an arbitrary smooth function."""
    arguments = [scope.value(argument) for argument in node.arguments]
    name, (location, _) = label(node), scope.slot(node)[1]

    def partial(taken: tuple[Any, ...]) -> Value:
        scope.meter.charge(5)
        return scope.lookup((name, (location, tuple(sorted(taken, key=repr)))), node)

    def hidden(tag: int, taken: tuple[Any, ...]) -> Value:
        if not tag:
            return partial(taken)
        value, direction = hidden(tag - 1, taken), scope.directions[tag - 1]
        return Dual(tag, value, hidden(tag - 1, (*taken, direction))) if direction else value

    def smooth(values: list[Value], taken: tuple[Any, ...]) -> Value:
        tag = max(map(tag_of, values), default=0)
        if not tag:
            return partial(taken)
        parts = [split(x, tag) for x in values]
        inner = [value for value, _ in parts]
        terms = [
            times(duals.entry(slope, i, j), smooth(inner, (*taken, (k, i, j))))
            for k, (_, slope) in enumerate(parts)
            if tag_of(values[k]) == tag
            for i in range(slope.nrows())
            for j in range(slope.ncols())
        ]
        return Dual(tag, smooth(inner, taken), sum(terms[1:], terms[0]))

    if node.opacity is n.Opacity.HIDDEN:
        return hidden(len(scope.directions), ())
    return smooth(arguments, ())


def _location(arguments: list[Matrix]) -> tuple[tuple[float, ...], ...]:
    """Arguments rounded to floats, so that equal ones get one key however they were computed."""

    def rounded(x: arb) -> float:
        if x.contains(0) and matrices.is_tight(x):
            return 0.0
        if float(x.lower()) != float(x.upper()):
            raise Imprecise("the argument of a function is not known closely enough")
        return float(x)

    return tuple(tuple(rounded(arb(x)) for x in argument.entries()) for argument in arguments)


def _plain(operation: Callable[..., Value]) -> Callable[[Scope, n.Expr], Value]:
    """The rule that applies `operation`, entry by entry in Python, to a node's children."""

    def rule(scope: Scope, node: n.Expr) -> Value:
        scope.dimensions(node.shape)
        return operation(*map(scope.value, node.children))

    return rule


def _block(scope: Scope, node: n.Block) -> Value:
    scope.dimensions(node.shape)
    return duals.block([list(map(scope.value, row)) for row in node.rows])


_GROWING = frozenset({n.Mul, n.Div, n.Power, n.Inverse, n.Det, n.Hadamard, n.PseudoInverse})
RULES: Rules = {
    n.Number: _number,
    n.Constant: lambda scope, node: scalar(arb.pi() if node.name == "pi" else arb.const_e()),
    n.Var: lambda scope, node: scope.lookup((node.name, None), node),
    n.Member: _leaf,
    n.Identity: lambda scope, node: matrices.identity(scope.dimensions(node.shape)[0]),
    n.Zero: lambda scope, node: zeros(*scope.dimensions(node.shape)),
    n.Ones: _ones,
    n.Basis: _basis,
    n.Delta: lambda scope, node: scalar(int(scope.integer(node.left) == scope.integer(node.right))),
    n.Add: _add,
    n.Mul: _mul,
    n.Div: lambda scope, node: times(
        scope.value(node.numerator), duals.inverse(scope.value(node.denominator))
    ),
    n.Power: _power,
    n.Neg: lambda scope, node: -scope.value(node.operand),
    n.Transpose: lambda scope, node: scope.value(node.operand).transpose(),
    n.Inverse: lambda scope, node: scope.inverse(scope.value(node.operand)),
    n.PseudoInverse: _pseudoinverse,
    n.Trace: _plain(duals.trace),
    n.Det: _det,
    n.Rank: _rank,
    n.Diag: _plain(duals.diag),
    n.Diagonal: _plain(duals.diagonal),
    n.Vec: _plain(duals.vec),
    n.Norm: _norm,
    n.Call: _call,
    n.Extreme: _extreme,
    n.Hadamard: _plain(duals.hadamard),
    n.Kronecker: _plain(duals.kronecker),
    n.Entry: _entry,
    n.Block: _block,
    n.Stack: _stack,
    n.Sum: _sum,
    n.Product: _product,
    n.Derivative: _derivative,
    n.Apply: _apply,
}
