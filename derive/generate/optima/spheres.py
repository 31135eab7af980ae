"""Constraints that fix the length of a vector, or make the columns of a matrix orthonormal."""

from __future__ import annotations

from dataclasses import dataclass

from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE, Shape
from derive.expr.statements import (
    Relation,
    Statement,
    definite,
    equal,
    positive,
)
from derive.generate.audit import moved
from derive.generate.optima.task import Sought, Task
from derive.generate.page import Move
from derive.generate.symbolic import build
from derive.generate.symbolic.build import (
    UNIT,
    T,
    depends,
    form,
    identity,
    is_zero,
    mul,
    sub,
)
from derive.generate.symbolic.eigen import quadratic_in
from derive.generate.symbolic.terms import written


@dataclass(frozen=True)
class Sphere:
    """That `variable^T metric variable` is `level`. A metric of 1 is the identity."""

    variable: n.Var
    metric: Expr
    level: Expr
    constraint: Relation

    @property
    def equation(self) -> Relation:
        return equal(form(self.metric, self.variable), self.level)

    def times(self, scalar: Expr) -> Expr:
        """A multiple of the metric, as a matrix."""
        rows = self.variable.shape.rows
        return mul(scalar, identity(Shape(rows, rows)) if self.metric == UNIT else self.metric)


def sphere_of(task: Task, variable: Expr) -> Sphere | None:
    own = [each for each in task.equations if depends(each, variable)]
    if not isinstance(variable, n.Var) or variable.is_scalar or len(own) != 1:
        return None
    (constraint,), page = own, task.page
    if not isinstance(constraint, Relation) or task.varies(constraint.right):
        return None
    left, level = constraint.children
    is_vector = variable.shape.columns is ONE
    if not (level.is_scalar if is_vector else level == n.Identity(variable.shape.columns)):
        return None
    shape = quadratic_in(left if is_vector else n.Trace(left), variable, page.algebra())
    if shape is None or not is_zero(shape.slope) or task.varies(shape.matrix):
        return None
    # A matrix that measures length is taken to be symmetric, which `write_reduction` will say.
    written_as = left.factors[1] if isinstance(left, n.Mul) and len(left.factors) == 3 else UNIT
    weight, rest = shape.weighted(page.algebra())
    if is_vector and weight > 0 and weight != 1 and not isinstance(rest, n.Add):
        left, level = (page.algebra().simplify(n.Div(e, n.number(weight))) for e in (left, level))
    for metric in (UNIT, written_as, rest, shape.matrix):
        fits = metric == UNIT or metric.shape == shape.matrix.shape
        if fits and page.proves(equal(left, form(metric, variable))):
            return Sphere(variable, metric, level, constraint)
    return None


def reduced_on(task: Task, spheres: list[Sphere]) -> Expr:
    """The objective, with the constraints used to shorten it."""
    rules = [each.equation for each in spheres if not each.level.is_scalar]
    for each in spheres:
        if each.variable.shape.is_square and each.metric == UNIT:
            rules.append(equal(mul(each.variable, T(each.variable)), each.level))
    plain, algebra = task.page.algebra(), task.page.algebra(*rules)
    terms = algebra.terms(task.body, task.varies)
    lengths = {algebra.simplify(e.equation.left): e.level for e in spheres if e.level.is_scalar}
    reduced = algebra.expand(build.replace(written(terms, task.body.shape), lengths), task.varies)
    unchanged = is_zero(plain.expand(sub(reduced, task.body)))
    return task.body if unchanged else reduced


def write_reduction(task: Task, reduced: Expr, spheres: list[Sphere]) -> bool:
    page = task.page
    facts: list[Statement] = [definite(each.metric) for each in spheres if each.metric != UNIT]
    facts += [positive(each.level) for each in spheres if each.level.is_scalar]
    doubtful = [fact for fact in facts if not page.proves(fact)]
    if doubtful and not page.allows(*doubtful):
        return False
    page.suppose(*doubtful, because="The feasible points must be bounded.")
    if reduced != task.body:
        page.grant(*task.equations)
        page.chain(
            "Then",
            task.function,
            (reduced, "multiply out, with the constraint"),
            using=task.equations,
        )
    return True


def write_gap(task: Task, rivals: dict[Expr, Expr], best: Expr, *moves: Move) -> None:
    """The chain from the difference of two values down to zero."""
    facts = [*task.equations, *task.introduce(rivals, feasible=True)]
    other = moved(task.function, rivals)
    lead = sub(other, best) if task.sought is Sought.MINIMUM else sub(best, other)
    first, *rest = moves
    task.page.chain("Then", lead, first._replace(using=[*first.using, *facts]), *rest)
    task.page.say(
        f"So this is a global {task.sought}{' under the constraints' * bool(task.equations)}."
    )
