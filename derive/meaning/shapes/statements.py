"""Turns a relation or a named property into a statement."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from derive.expr import nodes, signatures, statements
from derive.expr.nodes import Expr
from derive.expr.statements import ForAll, Pattern, Relation, Sign, Statement, zero_like
from derive.meaning.errors import Misfit, Unsupported
from derive.meaning.scope import trees
from derive.meaning.scope.chance import as_moment
from derive.meaning.scope.facts import CURVATURE_SIGNS, LAW_SIGNS, Fact
from derive.meaning.shapes import laws, orders, series
from derive.meaning.shapes.series import Binder
from derive.meaning.shapes.symbols import own_variable
from derive.meaning.shapes.terms import Term
from derive.meaning.shapes.workspace import Workspace
from derive.read.formula.syntax import ZERO, Syntax

SIGNS = {sign.value: sign for sign in Sign}
_AMBIGUOUS_IF_COMPLEX = ("orthogonal", "orthonormal_columns", "orthonormal_rows", "unit")
_ENTRYWISE = (Sign.LT, Sign.LE, Sign.GT, Sign.GE)


def _compared(sign: Sign) -> Callable[[Expr], Statement]:
    return lambda expr: Relation(sign, expr, zero_like(expr))


def _full_rank(matrix: Expr) -> Statement:
    if matrix.shape.is_square:
        return statements.full_column_rank(matrix)
    least = nodes.Extreme("min", tuple(map(nodes.size_expr, matrix.shape)))
    return statements.equal(nodes.Rank(matrix), least)


def _adjoint(matrix: Expr) -> Expr:
    return nodes.Conjugate(nodes.Transpose(matrix))


SQUARE_PROPERTIES: dict[str, Callable[[Expr], Statement]] = {
    "symmetric": statements.symmetric,
    "skew": lambda a: statements.equal(nodes.Transpose(a), nodes.Neg(a)),
    "definite": statements.definite,
    "semidefinite": statements.semidefinite,
    "negative_definite": _compared(Sign.PREC),
    "negative_semidefinite": _compared(Sign.PRECEQ),
    "invertible": statements.full_column_rank,
    "idempotent": lambda a: statements.equal(nodes.Mul((a, a)), a),
    "hermitian": lambda a: statements.equal(_adjoint(a), a),
    "unitary": lambda a: statements.equal(
        nodes.Mul((_adjoint(a), a)), nodes.Identity(a.shape.rows)
    ),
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
    "negative": _compared(Sign.LT),
    "singular": lambda a: statements.equal(nodes.Det(a), nodes.number(0)),
    "deficient": lambda a: Relation(Sign.LT, nodes.Rank(a), nodes.size_expr(a.shape.columns)),
    "deficient_rows": lambda a: Relation(Sign.LT, nodes.Rank(a), nodes.size_expr(a.shape.rows)),
    "even": lambda n: statements.equal(nodes.Power(nodes.number(-1), n), nodes.number(1)),
    "odd": lambda n: statements.equal(nodes.Power(nodes.number(-1), n), nodes.number(-1)),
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


def elaborate_fact(work: Workspace, fact: Fact, *, is_goal: bool = False) -> Pending:
    with ExitStack() as stack:
        binders = [stack.enter_context(series.binding(work, limits)) for limits in fact.ranges]
        if fact.sign == "minimises":
            return Pending((_optimal if is_goal else _stationary)(work, fact), binders)
        if fact.sign in LAW_SIGNS:
            return Pending(laws.of_a_law(work, fact), binders)
        if fact.sign in CURVATURE_SIGNS:
            return Pending(laws.curvature(work, fact), binders)
        if not is_goal and work.survey.chance.is_native and (moment := as_moment(fact)):
            return Pending(laws.moments(work, *moment), binders)
        if is_goal and work.premises.evaluates and (order := orders.statement(work, fact)):
            return Pending(order, binders)
        left = work.fitting(fact.left)
        if fact.sign in PROPERTIES:
            return Pending(_property(work, fact.sign, left), binders)
        return Pending(_relation(work, fact, left, work.fitting(fact.right)), binders)


def _relation(work: Workspace, fact: Fact, left: Term, right: Term) -> Callable[[], Statement]:
    sign, shapes = SIGNS[fact.sign], work.shapes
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


def _is_constrained(work: Workspace, variable: Syntax, own: Fact) -> bool:
    others = (each for each in work.premises.hypotheses if each.sign != own.sign)
    return any(trees.holds(side, variable) for each in others for side in each.sides)


def _optimal(work: Workspace, fact: Fact) -> Callable[[], Statement]:
    """The point is at least as good as any other. That it is the only such point is not claimed."""
    body, variable = _objective(fact)
    point, other = work.term(fact.left), own_variable(work, variable)
    work.shapes.need_alike(point, other, "the point and the variable")
    if _is_constrained(work, variable, fact):
        work.doubt(f"what is said of `{variable.symbol}` may be meant as a constraint")
    values = []
    for at in (point, other):
        with work.binding({variable.symbol or "": at}):
            values.append(work.shapes.need_scalar(work.term(body), "an objective"))
    sign = Sign.LE if fact.right.text == "argmin" else Sign.GE
    return lambda: Relation(sign, values[0].build(), values[1].build())


def _stationary(work: Workspace, fact: Fact) -> Callable[[], Statement]:
    """At a free optimum of a polynomial objective, the gradient is zero."""
    body, variable = _objective(fact)
    with work.binding({variable.symbol or "": work.term(fact.left)}):
        gradient = work.term(Syntax("derivative", r"\nabla", (body, variable)))
    if _is_constrained(work, variable, fact):
        raise Unsupported("the optimum may be constrained")
    work.doubt("of an optimum, only that its gradient is zero is used")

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
        case nodes.Norm() | nodes.Extreme() | nodes.Apply():
            return False
    return signatures.is_smooth(expr) and all(map(_is_smooth, expr.children))


def _property(work: Workspace, name: str, subject: Term) -> Callable[[], Statement]:
    shapes = work.shapes
    if work.survey.has_complex and name in _AMBIGUOUS_IF_COMPLEX:
        raise Unsupported(f"books differ on when a complex matrix is {name.replace('_', ' ')}")
    if name in SQUARE_PROPERTIES or name == "singular":
        shapes.need_square(subject, f"being {name.replace('_', ' ')}")
    elif name in ("orthogonal", "diagonal", "upper", "lower"):
        work.usually_square.append(subject)
    return lambda: PROPERTIES[name](subject.build())
