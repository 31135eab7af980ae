"""A formula as a Python function whose digits are guaranteed: `derive.function`."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import arb, arb_mat

from derive.expr import nodes as n
from derive.expr.latex import latex
from derive.expr.sizes import ONE, SCALAR
from derive.expr.statements import SEMIDEFINITE_ORDERS, Sign, Statement
from derive.expr.walk import size_names, walk
from derive.trial import limits
from derive.trial.arguments import Arguments, parameters
from derive.trial.evaluate import OutOfRange, Scope
from derive.trial.symbols import Point, Slot, needs
from derive.trial.truth import (
    STRICT,
    Truth,
    compare,
    excess,
    inside,
    instances,
    is_open_ended,
    sides,
    sign_of,
    truth,
)
from derive.trial.values.matrices import Matrix, identity, is_exact, largest, scalar
from numeric import errors
from numeric.arithmetic import (
    RATIONAL,
    Array,
    Digits,
    NeedsPrecision,
    certify,
    from_flint,
    read_digits,
    to_fractions,
    working_precision,
)
from numeric.arithmetic.inputs import holds_floats

_FLOAT_DIGITS = 17
_UNDERFLOW = arb((1, -1080))
_CHECKING_BITS = 256
# Floats seldom meet an equation exactly: no rounded rotation is orthogonal.
_ROUNDING = arb((1, -36))
_MAX_WORK = 10**7  # entries of one matrix, and terms of one sum
_TRIES_IN_BALLS = 2


class UnmetHypothesis(errors.InvalidInput):
    """The arguments do not meet something that was given."""


def make_function(expr: n.Expr, hypotheses: Sequence[Statement]) -> Function:
    return Function(expr, hypotheses)


class Function:
    """Call it with one keyword for each symbol, and `digits` as in `numeric`."""

    def __init__(self, expr: n.Expr, hypotheses: Sequence[Statement]) -> None:
        for node in walk(expr):
            if isinstance(node, n.Apply):
                raise errors.InvalidInput(f"`{latex(node)}` is not defined, so it has no value")
        self.expr = expr
        self.hypotheses = [
            h for h in hypotheses if not any(isinstance(x, n.Apply) for x in walk(h))
        ]
        sizes = [n.Var(name, SCALAR, n.Domain.SIZE) for name in size_names(expr)]
        self.parameters = parameters([expr, *self.hypotheses], optional=sizes)
        # Sizes are inferred, and a symbol of the hypotheses alone is only checked if it is passed.
        self.required = [
            name
            for name, parameter in self.parameters.items()
            if parameter.label in needs(expr)[0]
            and (parameter.key is None or expr.has(parameter.leaf))
            and not (isinstance(parameter.leaf, n.Var) and parameter.leaf.domain is n.Domain.SIZE)
        ]
        keyword = inspect.Parameter.KEYWORD_ONLY
        self.__signature__ = inspect.Signature(
            [inspect.Parameter(name, keyword) for name in self.required]
            + [inspect.Parameter("digits", keyword, default=None)]
        )

    def __repr__(self) -> str:
        return f"<function{self.__signature__}: {latex(self.expr)}>"

    def __call__(self, /, *positional: Any, digits: Digits = None, **given: Any) -> Any:
        takes = f"the formula takes {', '.join(self.required) or 'no argument'}"
        if positional:
            raise errors.InvalidInput(f"pass each argument by name: {takes}")
        if unknown := [name for name in given if name not in self.parameters]:
            raise errors.InvalidInput(f"there is no symbol {unknown[0]}: {takes}")
        if missing := [name for name in self.required if name not in given]:
            raise errors.InvalidInput(f"{missing[0]} is missing: {takes}")
        digits, call = read_digits(digits), _Call(self.expr, Arguments(self.parameters, given))
        try:
            with working_precision(_CHECKING_BITS):
                for hypothesis in self.hypotheses:
                    call.check(hypothesis)
            result = call.result(digits)
        except limits.Undefined as error:
            where = f" in `{latex(error.culprit)}`" if isinstance(error.culprit, n.Expr) else ""
            singular = isinstance(error, limits.Singular)
            raise (errors.RankDeficient if singular else errors.Undefined)(
                f"{error}{where}"
            ) from None
        except limits.NoValue as error:
            raise errors.NumericError(f"the formula cannot be evaluated: {error}") from None
        if self.expr.is_scalar:
            return result.item()
        return result.ravel() if ONE in self.expr.shape else result


class MissingValue(errors.InvalidInput):
    """Something is read that the caller did not pass."""


class _Inputs(Point):
    """The arguments as exact matrices or, which is far faster for large ones, as balls."""

    def __init__(self, arguments: Arguments, exact: bool) -> None:
        super().__init__(limits.Meter(float("inf"), _MAX_WORK, _MAX_WORK))
        self.arguments, self.exact = arguments, exact

    def size(self, name: str) -> int:
        if name not in self.arguments.sizes:
            raise MissingValue(f"no argument shows the size {name}; pass it too")
        return self.arguments.sizes[name]

    def fill(self, slot: Slot, leaf: n.Expr, scope: Scope) -> Matrix:
        array = self.arguments.arrays.get(slot)
        if array is None and isinstance(leaf, n.Var) and leaf.domain is n.Domain.SIZE:
            value = scalar(self.size(leaf.name))
        elif array is None:
            raise MissingValue(f"`{latex(leaf)}` is read at {slot[1]}, where it has no member")
        elif self.exact or array.size == 1:
            value = RATIONAL.to_flint(RATIONAL.lift(array))
        else:
            value = arb_mat(*array.shape, array.ravel().tolist())
        self.values[slot] = value
        return value


class _Call:
    def __init__(self, expr: n.Expr, arguments: Arguments) -> None:
        self.expr, self.arguments = expr, arguments
        self.exact = _Inputs(arguments, exact=True)
        self.balls = _Inputs(arguments, exact=False)
        self.tries = 0

    def in_balls(self) -> Scope:
        """Floats are exact as balls, so only the other arguments are converted afresh."""
        arrays, self.balls.doubtful = self.arguments.arrays, False
        self.balls.values = {
            slot: value
            for slot, value in self.balls.values.items()
            if slot in arrays and arrays[slot].dtype != object
        }
        return Scope(self.balls)

    def check(self, hypothesis: Statement) -> None:
        passed = {name for name, _ in self.arguments.arrays} | set(self.arguments.sizes)
        if not needs(hypothesis)[0] <= passed:
            return
        keys = [index for _, key in self.arguments.arrays for index in key or ()]
        lengths = [length for array in self.arguments.arrays.values() for length in array.shape]
        window = range(min([1, *keys]), max([1, *keys, *lengths]) + 1)
        balls, exact = self.in_balls(), Scope(self.exact)
        for statement, bindings in instances(hypothesis, exact, window):
            try:
                if _certainly(statement, inside(balls, bindings)):
                    continue
                scope = inside(exact, bindings)
                if truth(statement, scope) >= Truth.CLOSE or self.nearly(statement, scope):
                    continue
            except MissingValue:
                continue
            except OutOfRange:
                if any(is_open_ended(binder) for binder, _ in bindings):
                    continue
                raise
            at = "".join(f" at {binder.index.name} = {k}" for binder, k in bindings)
            raise UnmetHypothesis(f"the arguments do not meet `{latex(statement)}`{at}")

    def nearly(self, statement: Statement, scope: Scope) -> bool:
        """Whether the rounding of float arguments accounts for the failure."""
        labels, sign = needs(statement)[0], sign_of(statement)
        arrays = {s: x for s, x in self.arguments.arrays.items() if s[0] in labels}
        if sign is Sign.NE or not any(map(holds_floats, arrays.values())):
            return False
        left, right = sides(statement, scope)
        scale = largest(left).max(largest(right))
        ranks = any(isinstance(node, n.Rank) for node in walk(statement))
        if sign is Sign.EQ and not ranks and (largest(left) == 0 or largest(right) == 0):
            # Beside zero, only the arguments tell how large the terms that cancelled were.
            scale = max(largest(x) for slot, x in self.exact.values.items() if slot in arrays)
        difference, slack = excess(sign, left, right), (scale * _ROUNDING).upper()
        if sign is Sign.EQ:
            return bool(largest(difference) <= slack)
        allowed = 0 if sign in STRICT else slack.fmpq()
        if sign not in SEMIDEFINITE_ORDERS:
            return all(x > -allowed for x in difference.entries())
        even = (difference + difference.transpose()) / 2
        shifted = even + identity(even.nrows()) * allowed
        return largest(difference - even) <= slack and compare(sign, shifted, 1) >= Truth.CLOSE

    def result(self, digits: Digits) -> Array:
        if digits == "exact":
            return to_fractions(self.rationals()[0])
        if digits is not None:
            return certify(self.enclose, digits, exactly=self.rationals)[0]
        floats = certify(self.enclose_floats, _FLOAT_DIGITS, exactly=self.rationals)[0]
        result = floats.astype(np.float64)
        if not np.isfinite(result).all():
            raise errors.OutOfRange("the value is too large for float64; pass digits= to keep it")
        return result

    def rationals(self) -> list[Array]:
        with working_precision(_CHECKING_BITS):
            try:
                value = self.evaluate_exactly()
            except NeedsPrecision:
                value = None
        if not is_exact(value):
            raise errors.Irrational("the value is not known to be rational; pass digits=50, say")
        return [from_flint(value)]

    def evaluate_exactly(self) -> Matrix:
        """Exact as far as the formula is rational, and in balls from there on."""
        self.exact.doubtful = False
        try:
            value = Scope(self.exact).value(self.expr)
        except limits.Imprecise:
            raise NeedsPrecision from None
        if self.exact.doubtful:
            raise limits.Unsupported("it needs the rank or the symmetry of an irrational matrix")
        return value

    def enclose(self) -> list[Array]:
        self.tries += 1
        if self.tries <= _TRIES_IN_BALLS:
            try:
                value = self.in_balls().value(self.expr)
                if not self.balls.doubtful:
                    return [from_flint(arb_mat(value))]
            except limits.Imprecise:
                raise NeedsPrecision from None
            except limits.NoValue:
                pass  # only exact arguments can settle it
        return [from_flint(arb_mat(self.evaluate_exactly()))]

    def enclose_floats(self) -> list[Array]:
        """What float64 would round to zero need not be shown to be zero."""
        [balls] = self.enclose()
        return [np.where([[abs(x) < _UNDERFLOW for x in row] for row in balls], arb(0), balls)]


def _certainly(statement: Statement, scope: Scope) -> bool:
    try:
        return truth(statement, scope) is Truth.HOLDS and not scope.point.doubtful
    except limits.NoValue:
        return False
