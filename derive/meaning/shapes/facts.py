"""Turns a relation or a named property into a statement."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from derive.expr import nodes, statements
from derive.expr.nodes import Expr
from derive.expr.statements import ForAll, Pattern, Relation, Sign, Statement, zero_like
from derive.meaning.errors import Misfit, Unsupported
from derive.meaning.scope.context import Fact
from derive.meaning.shapes.elaborate import Elaborator
from derive.meaning.shapes.opaque import own_variable
from derive.meaning.shapes.series import Binder
from derive.meaning.shapes.terms import Term
from derive.read.formula.syntax import ZERO, Syntax

SIGNS = {sign.value: sign for sign in Sign}
_ENTRYWISE = (Sign.LT, Sign.LE, Sign.GT, Sign.GE)


def _compared(sign: Sign) -> Callable[[Expr], Statement]:
    return lambda expr: Relation(sign, expr, zero_like(expr))


def _full_rank(matrix: Expr) -> Statement:
    if matrix.shape.is_square:
        return statements.full_column_rank(matrix)
    least = nodes.Extreme("min", tuple(map(nodes.size_expr, matrix.shape)))
    return statements.equal(nodes.Rank(matrix), least)


SQUARE_PROPERTIES: dict[str, Callable[[Expr], Statement]] = {
    "symmetric": statements.symmetric,
    "skew": lambda a: statements.equal(nodes.Transpose(a), nodes.Neg(a)),
    "definite": statements.definite,
    "semidefinite": statements.semidefinite,
    "negative_definite": _compared(Sign.PREC),
    "negative_semidefinite": _compared(Sign.PRECEQ),
    "invertible": statements.full_column_rank,
    "idempotent": lambda a: statements.equal(nodes.Mul((a, a)), a),
}
PROPERTIES = SQUARE_PROPERTIES | {
    "column_rank": statements.full_column_rank,
    "row_rank": statements.full_row_rank,
    "full_rank": _full_rank,
    "orthogonal": statements.orthonormal_columns,
    "orthonormal_columns": statements.orthonormal_columns,
    "orthonormal_rows": lambda a: statements.orthonormal_columns(nodes.Transpose(a)),
    "unit": statements.orthonormal_columns,
    "diagonal": lambda a: Pattern(a, "diagonal"),
    "upper": lambda a: Pattern(a, "upper"),
    "lower": lambda a: Pattern(a, "lower"),
    "positive": statements.positive,
    "nonnegative": _compared(Sign.GE),
    "nonzero": _compared(Sign.NE),
}


@dataclass(frozen=True)
class Pending:
    """A statement that can be built once the sizes are settled."""

    body: Callable[[], Statement]
    binders: list[Binder]

    def for_all(self) -> Statement:
        statement = self.body()
        for binder in reversed(self.binders):
            statement = ForAll(statement, binder.index, binder.lower.build(), binder.upper.build())
        return statement

    def bounds(self) -> list[Statement]:
        """As a goal, it is stated of any one index between its bounds."""
        return [
            Relation(Sign.LE, *pair)
            for binder in self.binders
            for pair in ((binder.lower.build(), binder.index), (binder.index, binder.upper.build()))
        ]


def elaborate_fact(owner: Elaborator, fact: Fact, *, is_goal: bool = False) -> Pending:
    with ExitStack() as stack:
        binders = [stack.enter_context(owner.series.binding(limits)) for limits in fact.ranges]
        if fact.sign == "minimises":
            return Pending((_optimal if is_goal else _stationary)(owner, fact), binders)
        left = owner.fitting(fact.left)
        if fact.sign in PROPERTIES:
            return Pending(_property(owner, fact.sign, left), binders)
        return Pending(_relation(owner, fact, left, owner.fitting(fact.right)), binders)


def _relation(owner: Elaborator, fact: Fact, left: Term, right: Term) -> Callable[[], Statement]:
    sign, shapes = SIGNS[fact.sign], owner.shapes
    for side in (left, right) if sign in _ENTRYWISE else ():
        if not (shapes.is_one(side.columns) or shapes.is_loose(side.columns)):
            why = f"`{sign}` on a matrix may be meant entry by entry or as definiteness"
            raise Misfit(why, side.guesses)
        is_vector = not (shapes.is_one(side.rows) or shapes.is_loose(side.rows))
        if is_vector and any(each.kind == "number" and each != ZERO for each in fact.sides):
            raise Misfit("a vector is compared with a number", side.guesses)
    shapes.need_alike(left, right, "the two sides")
    if sign in statements.SEMIDEFINITE_ORDERS:
        if not left.guesses and shapes.is_one(left.columns) and not shapes.is_one(left.rows):
            sign = _ENTRYWISE[statements.SEMIDEFINITE_ORDERS.index(sign)]  # as in optimisation
        else:
            shapes.need_square(left, f"`{sign}`")
    return lambda: Relation(sign, left.build(), right.build())


def _objective(fact: Fact) -> tuple[Syntax, Syntax]:
    body, *variables = fact.right.args
    if len(variables) != 1 or not variables[0].symbol:
        raise Unsupported(f"`{fact.right.text}` is not over one free variable")
    return body, variables[0]


def _optimal(owner: Elaborator, fact: Fact) -> Callable[[], Statement]:
    """The point is at least as good as any other. That it is the only such point is not claimed."""
    body, variable = _objective(fact)
    point, other = owner.term(fact.left), own_variable(owner, variable)
    owner.shapes.need_alike(point, other, "the point and the variable")
    if any(variable.symbol in owner.context.keys(*f.sides) for f in owner.context.hypotheses):
        owner.doubt(f"what is said of `{variable.symbol}` may be meant as a constraint")
    values = []
    for at in (point, other):
        with owner.symbols.binding({variable.symbol or "": at}):
            values.append(owner.shapes.need_scalar(owner.term(body), "an objective"))
    sign = Sign.LE if fact.right.text == "argmin" else Sign.GE
    return lambda: Relation(sign, values[0].build(), values[1].build())


def _stationary(owner: Elaborator, fact: Fact) -> Callable[[], Statement]:
    """At a free optimum of a polynomial objective, the gradient is zero."""
    body, variable = _objective(fact)
    with owner.symbols.binding({variable.symbol or "": owner.term(fact.left)}):
        gradient = owner.term(Syntax("derivative", r"\nabla", (body, variable)))
    if any(
        variable.symbol in owner.context.keys(*f.sides)
        for f in owner.context.hypotheses
        if f != fact
    ):
        raise Unsupported("the optimum may be constrained")
    owner.doubt("of an optimum, only that its gradient is zero is used")

    def build() -> Statement:
        built = gradient.build()
        if not _is_smooth(built):
            raise Unsupported("the objective need not be differentiable at its optimum")
        return statements.equal(built, zero_like(built))

    return build


def _is_smooth(expr: Expr) -> bool:
    """Differentiable wherever it exists, and existing on an open set."""
    match expr:
        case nodes.Power(nodes.Norm(operand, "F"), nodes.Number(2)):
            return _is_smooth(operand)
        case nodes.Power(base, exponent):
            return (
                isinstance(exponent, nodes.Number)
                and exponent.value.denominator == 1
                and _is_smooth(base)
            )
        case nodes.Norm() | nodes.Extreme() | nodes.Apply() | nodes.Rank() | nodes.PseudoInverse():
            return False
        case nodes.Call("abs" | "sqrt" | "sign"):
            return False
    return all(map(_is_smooth, expr.children))


def _property(owner: Elaborator, name: str, subject: Term) -> Callable[[], Statement]:
    shapes = owner.shapes
    if name in SQUARE_PROPERTIES:
        shapes.need_square(subject, f"being {name.replace('_', ' ')}")
    elif name in ("orthogonal", "diagonal", "upper", "lower"):
        owner.extents.usually_square.append(subject)
    return lambda: PROPERTIES[name](subject.build())
