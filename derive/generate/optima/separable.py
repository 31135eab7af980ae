"""A sum of functions of single entries, perhaps with one linear constraint, as on a simplex."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE
from derive.expr.statements import ForAll, Relation, equal
from derive.expr.walk import N, free_vars, walk
from derive.generate.audit import moved
from derive.generate.derivative.conditions import kinks
from derive.generate.derivative.steps import neatest
from derive.generate.equations import scalars_on
from derive.generate.errors import GenerationError
from derive.generate.optima.lagrangian import write_lagrangian
from derive.generate.optima.optimality import Candidate, curvature, is_regular
from derive.generate.optima.task import Answer, Sought, Standing, Task
from derive.generate.symbolic.build import (
    UNIT,
    ZERO,
    add,
    depends,
    mul,
    replace,
    rewritten,
    sub,
    total,
)
from derive.generate.symbolic.calculus import gradient_of
from derive.generate.symbolic.degree import degree
from derive.generate.symbolic.indices import entry_of, without_unit_vectors
from derive.generate.symbolic.scalars import NoScalarForm
from derive.generate.symbolic.simplify import Simplifier


def by_entries(task: Task) -> Answer | None:
    (x, *others), page = task.variables, task.page
    is_vector = isinstance(x, n.Var) and x.shape.columns is ONE and not x.is_scalar
    if others or not is_vector or task.inequalities or len(task.equations) > 1:
        return None
    gaps = [sub(e.left, e.right) for e in task.equations if isinstance(e, Relation)]
    if (
        degree(task.body, [x]) is not None
        or kinks(task.body, [x])
        or len(gaps) < len(task.equations)
    ):
        return None
    if any(not gap.is_scalar or degree(gap, [x]) != 1 for gap in gaps):
        return None
    entry, trial = n.Entry(x, n.index("k'"), UNIT), n.Var(r"\lambda'")
    try:  # a rehearsal, so that nothing is written unless all of it can be
        _solution(task, add(task.body, *(mul(trial, gap) for gap in gaps)), entry, trial, gaps)
    except (NoScalarForm, GenerationError):
        return None

    entry = n.Entry(x, k := n.index(page.fresh("k", "j", "l", "i")), UNIT)
    found = write_lagrangian(task)
    multiplier = found.multipliers[0].symbol if gaps else trial
    lagrangian = page.unfold(found.function, found.function)
    slope, root, total_gap, value, final = _solution(task, lagrangian, entry, multiplier, gaps)
    page.chain("Then", n.Derivative(found.function, entry), (slope, "only one term has this entry"))
    stationary = page.set_to_zero(found.function, entry, slope)
    page.claim("Hence", equal(entry, root), stationary)
    if gaps:
        summed = page.impose("Putting this into the constraint, we must solve", total_gap, ZERO)
        solved = page.claim("Hence", equal(multiplier, value), summed)
        page.claim("Hence", equal(root, final), solved)
        page.say("This is the value of @.", entry)

    second = neatest(_slope(slope, entry), page.algebra())
    curved = curvature(task.sought, second)
    assumed = Candidate(task, {}, (), {}, {}, may_assume=True).needs(curved)
    answer = Answer(Standing.STATIONARY, {x: _column(final, k, x)}, lagrangian=lagrangian)
    if assumed is None or not is_regular(task):
        page.say(
            f"This is only shown to be stationary; whether it is a {task.sought} is left open."
        )
    else:
        size = n.size_expr(x.shape.rows)
        for_all = (ForAll(f, k, UNIT, size) if k in free_vars(f) else f for f in assumed)
        page.suppose(*for_all, lead="Assume that")
        twice = n.Derivative(n.Derivative(task.function, entry), entry)
        page.chain("We have", twice, (second, ""), (curved.sign, ZERO, ""), using=assumed)
        shape = "convex" if task.sought is Sought.MINIMUM else "concave"
        page.say(f"No term has two entries, so the function is {shape}.")
        among = " under the constraint" if gaps else ""
        page.say(f"So the point is a global {task.sought}{among}.")
        answer.standing = Standing.GLOBAL
    doubtful = [fact for fact in task.facts_of(answer.values) if page.refutes(fact)]
    page.suppose(*map(_with_entries, doubtful), because="This point must be allowed.")
    return answer


def _solution(
    task: Task, lagrangian: Expr, entry: n.Entry, multiplier: Expr, gaps: list[Expr]
) -> tuple[Expr, Expr, Expr, Expr, Expr]:
    """The derivative, its root, the constraint at that root, the multiplier, and the last root."""
    page, algebra, x = task.page, task.page.algebra(), entry.matrix
    (k,) = free_vars(entry.row)
    slope = algebra.simplify(_slope(lagrangian, entry))
    if depends(replace(slope, {entry: UNIT}), x):
        raise NoScalarForm
    bridge = scalars_on(page, [entry])
    root = _only(bridge.roots([slope]))[entry]
    if not gaps:
        return slope, root, ZERO, ZERO, root
    j = n.index(_bound_letter(task, k))
    split = bridge.changed(root, sp.expand)  # so that the multiplier can leave the sum
    weighted = moved(mul(_slope(gaps[0], entry), split), {k: j})
    offset = algebra.simplify(_with_entries(moved(gaps[0], {x: n.Zero(x.shape)})))
    total_gap = algebra.expand(add(total(weighted, j, x.shape.rows), offset))
    bridge = scalars_on(page, [multiplier])
    value = _only(bridge.roots([total_gap]))[multiplier]
    final = bridge.changed(moved(root, {multiplier: value}), sp.simplify)
    return slope, root, total_gap, value, final


def _bound_letter(task: Task, beside: n.Var) -> str:
    free = {var.name for var in (*free_vars(task.body), beside)}
    return next(letter for letter in "jilpq" if letter not in free)


def _only(roots: list[dict[Expr, Expr]]) -> dict[Expr, Expr]:
    if len(roots) != 1:
        raise NoScalarForm
    return roots[0]


def _slope(scalar: Expr, entry: n.Entry) -> Expr:
    def has_delta(part: Expr) -> bool:
        return any(isinstance(each, n.Delta) for each in walk(part))

    return _with_entries(Simplifier().expand(gradient_of(scalar, entry), has_delta))


def _with_entries(root: N) -> N:
    def rule(node: Any) -> Any:
        is_of_column = isinstance(node, n.Entry) and node.matrix.shape.columns is ONE
        return entry_of(node.matrix, node.row) if is_of_column else node

    return rewritten(root, rule)


def _column(entry: Expr, index: n.Var, like: Expr) -> Expr:
    """The vector with these entries, in matrix notation if it has one."""
    size = like.shape.rows
    if index not in free_vars(entry):
        return mul(entry, n.Ones(like.shape))
    terms = total(mul(entry, n.Basis(index, size)), index, size)
    column = without_unit_vectors(terms)
    return n.Stack(entry, index, size) if column == terms else column
