"""The values of symbols, arithmetic, matrix operations, and finite sums."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import add, attrgetter, mul

from flint import arb, fmpq

from derive.expr import nodes as n
from derive.expr.signatures import TopEigenvalue
from derive.trial.evaluate.asymptotics import infinite_series
from derive.trial.evaluate.scope import SAFE_DEPTH, Rules, Scope
from derive.trial.limits import MAX_EXPONENT, TooLarge
from derive.trial.symbols import REACH, Part, Role, imaginary, is_infinite, label
from derive.trial.values import complexes, duals, elementary, matrices, spectra
from derive.trial.values.duals import Value, times
from derive.trial.values.elementary import as_integer
from derive.trial.values.estimates import blurred, magnitude
from derive.trial.values.matrices import Matrix, scalar, unit, zeros

_FAR_EXPONENT = 200  # under a limit, a higher power is taken in balls
_PLAIN = (n.Domain.REAL, n.Domain.INDEX, n.Domain.SIZE)
_LARGE = 8  # rows from which a product or an inverse costs more than the Python around it
_is_scalar = attrgetter("is_scalar")


def _leaf(scope: Scope, node: n.Var | n.Member) -> Value:
    if node.domain in _PLAIN:
        return scope.lookup(scope.name(node), node)
    slot = scope.slot(node)
    found = scope.lookup(slot, node)
    if node.domain is not n.Domain.COMPLEX:
        return found
    return found + times(complexes.I, scope.lookup(imaginary(slot), node))


def _var(scope: Scope, node: n.Var) -> Value:
    if node.domain in _PLAIN:
        return scope.lookup((node.name, None), node)
    return _leaf(scope, node)


def _member(scope: Scope, node: n.Member) -> Value:
    """A family that is read at endlessly many indices halves its way to a limit."""
    if scope.point.tails and label(node) in scope.point.tails:
        indices = list(map(scope.integer, node.indices))
        if beyond := sum(max(abs(k) - REACH, 0) for k in indices):
            nearest = tuple(n.number(max(-REACH, min(k, REACH))) for k in indices)
            last = scope.value(n.Member(node.name, nearest, node.declared, node.domain))
            if node.domain.counts or node.domain is n.Domain.EVENT:
                return last
            limit = scope.lookup((label(node), Part(Role.OFFSET)), node)
            share = fmpq(1, 1 << beyond) if beyond < _FAR_EXPONENT else arb((1, -beyond))
            return limit + times(scalar(share), last - limit)
    return _leaf(scope, node)


def _number(scope: Scope, node: n.Number) -> Matrix:
    found = node.__dict__.get("_matrix")
    if found is None:
        found = node.__dict__["_matrix"] = scalar(fmpq(*node.value.as_integer_ratio()))
    return found


def _ones(scope: Scope, node: n.Ones) -> Matrix:
    rows, columns = scope.dimensions(node.shape)
    return matrices.matrix(rows, columns, [1] * (rows * columns))


def _basis(scope: Scope, node: n.Basis) -> Matrix:
    rows, _ = scope.dimensions(node.shape)
    return unit(rows, 1, scope.position(node.index, rows), 0)


def _add(scope: Scope, node: n.Add) -> Value:
    return reduce(add, map(scope.value, node.terms))


def _mul(scope: Scope, node: n.Mul) -> Value:
    factors = list(map(scope.value, node.factors))
    if len(factors) <= SAFE_DEPTH and all(map(_is_scalar, node.factors)):
        return reduce(mul, factors)
    if len(factors) == 2 and factors[0].nrows() < _LARGE > factors[1].ncols():
        return times(*factors)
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
        if count % SAFE_DEPTH == 0:
            scope.meter.charge(scope.weigh(result))
    return result


def _power(scope: Scope, node: n.Power) -> Value:
    exponent = scope.value(node.exponent)
    if duals.is_complex(exponent):
        if node.base.is_scalar and magnitude(duals.imaginary_part(exponent)) > 0:
            scope.meter.charge(20)
            return elementary.call("exp", exponent * elementary.call("log", scope.real(node.base)))
        exponent = scope.real(node.exponent)
    count = as_integer(exponent)
    if count is None:
        base = scope.value(node.base)
        if base.nrows() == 1:
            base = scope.real(node.base)
            scope.meter.charge(10)
            if _is_fraction(node.exponent):
                return elementary.real_root(base, exponent)
            return elementary.scalar_power(base, exponent)
        scope.meter.charge(10 * base.nrows() ** 3 + 10 * scope.weigh(base))
        return spectra.principal_power(base, exponent, scope.point.doubt)
    if scope.depth and abs(count) > _FAR_EXPONENT:
        base = scope.inverse(scope.value(node.base)) if count < 0 else scope.value(node.base)
        scope.meter.charge(count.bit_length() * base.nrows() ** 2 * 3 ** duals.tag_of(base))
        return duals.integer_power(blurred(base, 0), abs(count))
    if abs(count) > MAX_EXPONENT:
        raise TooLarge(f"an exponent is past the limit of {MAX_EXPONENT:,}")
    root = _radicand(scope, node.base) if count % 2 == 0 else None
    base, count = (scope.value(node.base), count) if root is None else (root, count // 2)
    if count < 0:
        base, count = scope.inverse(base), -count
    if count > 4 or base.nrows() >= _LARGE:
        length = count * (duals.bits(base) + base.nrows() - 2)
        matrices.require_bits(length)
        scope.meter.charge(base.nrows() ** 3 * (count.bit_length() + length // 16) // 16)
    return duals.integer_power(base, count)


def _is_fraction(node: n.Expr) -> bool:
    """Whether an exponent is written as a root. In `x^t`, no value of t makes it one."""
    if isinstance(node, n.Neg):
        return _is_fraction(node.operand)
    return isinstance(node, n.Div | n.Number)


def _radicand(scope: Scope, node: n.Expr) -> Value | None:
    """The square of a Euclidean norm or a modulus, which is rational, and smooth even at zero."""
    if isinstance(node, n.Call) and node.function == "abs" and node.is_scalar:
        operand = scope.value(node.operand)
        return spectra.sum_of_squares(operand) if duals.is_complex(operand) else None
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


def _matrix_exp(scope: Scope, node: n.MatrixExp) -> Value:
    operand = scope.value(node.operand)
    scope.meter.charge(20 + 2 * (operand.nrows() << duals.tag_of(operand)) ** 3)
    return spectra.exponential(operand)


def _top_eigenvalue(scope: Scope, node: TopEigenvalue) -> Value:
    operand = scope.value(node.operand)
    scope.meter.charge(100 + 4 * operand.nrows() ** 3 + 10 * scope.weigh(operand))
    return spectra.top_eigenvalue(operand)


def _norm(scope: Scope, node: n.Norm) -> Value:
    operand = scope.value(node.operand)
    scope.meter.charge(5 + operand.nrows() * operand.ncols())
    count = min(operand.nrows(), operand.ncols())
    if node.kind in ("2", "nuclear") and count > 1:
        scope.meter.charge(100 + 4 * count**3 + 10 * scope.weigh(operand))
    return spectra.norm(operand, node.kind)


def _call(scope: Scope, node: n.Call) -> Value:
    takes_complex = node.function in elementary.OF_COMPLEX
    operand = scope.value(node.operand) if takes_complex else scope.real(node.operand)
    scope.meter.charge(5 * operand.nrows() * operand.ncols())
    return elementary.call(node.function, operand)


def _extreme(scope: Scope, node: n.Extreme) -> Value:
    if node.which == "max":
        return elementary.greatest([scope.real(x) for x in node.operands])
    return -elementary.greatest([-scope.real(x) for x in node.operands])


def _entry(scope: Scope, node: n.Entry) -> Value:
    whole = scope.value(node.matrix)
    row, column = (
        scope.position(node.row, whole.nrows()),
        scope.position(node.column, whole.ncols()),
    )
    return duals.entry(whole, row, column)


def _sum(scope: Scope, node: n.Sum) -> Value:
    if is_infinite(node):
        return infinite_series(scope, node)
    result = zeros(*scope.dimensions(node.shape))
    for position, inner in enumerate(scope.terms(node), 1):
        term = inner.value(node.body)
        result = result + term
        scope.meter.charge(1 if position % 32 else scope.weigh(result, beside=term) * 32)
    return result


def _product(scope: Scope, node: n.Product) -> Value:
    if is_infinite(node):
        return infinite_series(scope, node)
    result = scalar(1)
    for inner in scope.terms(node):
        result = result * inner.value(node.body)
        scope.meter.charge(2 + scope.weigh(result))
    return result


def _stack(scope: Scope, node: n.Stack) -> Value:
    return duals.block([[inner.value(node.body)] for inner in scope.terms(node)])


def _plain(operation: Callable[..., Value]) -> Callable[[Scope, n.Expr], Value]:
    """The rule that applies `operation`, entry by entry in Python, to a node's children."""

    def rule(scope: Scope, node: n.Expr) -> Value:
        scope.dimensions(node.shape)
        return operation(*map(scope.value, node.children))

    return rule


def _block(scope: Scope, node: n.Block) -> Value:
    scope.dimensions(node.shape)
    return duals.block([list(map(scope.value, row)) for row in node.rows])


RULES: Rules = {
    n.Number: _number,
    n.Constant: lambda scope, node: scalar(arb.pi() if node.name == "pi" else arb.const_e()),
    n.ImaginaryUnit: lambda scope, node: complexes.I,
    n.Var: _var,
    n.Member: _member,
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
    n.Conjugate: lambda scope, node: duals.conjugate(scope.value(node.operand)),
    n.Inverse: lambda scope, node: scope.inverse(scope.value(node.operand)),
    n.PseudoInverse: _pseudoinverse,
    n.MatrixExp: _matrix_exp,
    n.Trace: _plain(duals.trace),
    n.Det: _det,
    n.Rank: _rank,
    TopEigenvalue: _top_eigenvalue,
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
}
