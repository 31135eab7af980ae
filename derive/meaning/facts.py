"""Turns a relation or a named property into a statement."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from derive.expr import nodes, statements
from derive.expr.nodes import Expr
from derive.expr.statements import ForAll, Pattern, Relation, Sign, Statement, zero_like
from derive.meaning import letters, series
from derive.meaning.context import Fact
from derive.meaning.elaborate import Elaborator
from derive.meaning.errors import Misfit, Unsupported
from derive.meaning.terms import Term
from derive.read.formula.syntax import ZERO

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
    binders: list[series.Binder]
    sides: tuple[Term, ...]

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


def elaborate_fact(owner: Elaborator, fact: Fact) -> Pending:
    with ExitStack() as stack:
        binders = [stack.enter_context(series.binding(owner, limits)) for limits in fact.ranges]
        left = owner.block_entry(fact.left)
        if fact.sign in PROPERTIES:
            return Pending(_property(owner, fact.sign, left), binders, (left,))
        right = owner.block_entry(fact.right)
    sign, shapes = SIGNS[fact.sign], owner.shapes
    for side in (left, right) if sign in _ENTRYWISE else ():
        if shapes.is_one(side.columns) or shapes.is_loose(side.columns):
            continue
        if side.guesses and not any(map(letters.is_bold, owner.keys)):
            raise Misfit(f"`{sign}` compares scalars", side.guesses)
        raise Unsupported(f"`{sign}` on a matrix may be meant entry by entry or as definiteness")
    if sign in _ENTRYWISE and "number" in (fact.left.kind, fact.right.kind):
        if not (
            ZERO in fact.sides
            or left.guesses | right.guesses
            or shapes.of(left) == shapes.of(right)
        ):
            raise Unsupported("a vector is compared with a number, perhaps entry by entry")
    shapes.need_alike(left, right, "the two sides")
    if sign in statements.SEMIDEFINITE_ORDERS:
        if not left.guesses and shapes.is_one(left.columns) and not shapes.is_one(left.rows):
            sign = _ENTRYWISE[statements.SEMIDEFINITE_ORDERS.index(sign)]  # as in optimisation
        else:
            shapes.need_square(left, f"`{sign}`")
    return Pending(lambda: Relation(sign, left.build(), right.build()), binders, (left, right))


def _property(owner: Elaborator, name: str, subject: Term) -> Callable[[], Statement]:
    shapes = owner.shapes
    if name in SQUARE_PROPERTIES:
        shapes.need_square(subject, f"being {name.replace('_', ' ')}")
    elif name in ("orthogonal", "diagonal", "upper", "lower"):
        owner.usually_square.append(subject)
    return lambda: PROPERTIES[name](subject.build())
