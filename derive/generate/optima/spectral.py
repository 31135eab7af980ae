"""Optima over vectors of a fixed length, or matrices with orthonormal columns.

An existence theorem is cited for the eigenvectors or the singular vectors. That they are best is
then proved, by writing the difference from any other feasible point as a sum of squares.
"""

from __future__ import annotations

from dataclasses import replace

from derive.expr import nodes as n
from derive.expr.sizes import ONE, Shape, Size
from derive.expr.statements import (
    Relation,
    Sign,
    equal,
    orthonormal_columns,
)
from derive.generate.audit import moved
from derive.generate.errors import GenerationError
from derive.generate.optima.directions import by_normalising, by_singular_vectors
from derive.generate.optima.eigenvectors import by_canonical_correlation, by_eigenvectors
from derive.generate.optima.spheres import reduced_on, sphere_of, write_reduction
from derive.generate.optima.task import Answer, Sought, Task
from derive.generate.symbolic.build import (
    ZERO,
    T,
    is_zero,
    mul,
    neg,
    squared_norm,
    sub,
)
from derive.generate.symbolic.eigen import quadratic_in


def on_spheres(task: Task) -> Answer | None:
    spheres = [sphere_of(task, each) for each in task.variables]
    found = [each for each in spheres if each is not None]
    if task.inequalities or not len(found) == len(spheres) == len(task.equations) or task.domain:
        return None
    try:
        reduced = reduced_on(task, found)
    except GenerationError:
        return None
    if len(found) == 2:
        return by_canonical_correlation(task, reduced, *found)
    shape = (
        quadratic_in(reduced, found[0].variable, task.page.algebra()) if len(found) == 1 else None
    )
    if shape is None or is_zero(shape.matrix) == is_zero(shape.slope):
        return None
    if not write_reduction(task, reduced, found):
        return None
    if is_zero(shape.slope):
        return by_eigenvectors(task, found[0], shape)
    if found[0].variable.shape.columns is ONE:
        return by_normalising(task, found[0], shape.slope)
    return by_singular_vectors(task, found[0], shape.slope)


def of_low_rank(task: Task) -> Answer | None:
    """The nearest matrix of a given rank is the projection on the best subspace of rows."""
    page, (X, *others) = task.page, task.variables
    (limit, *more) = task.constraints or (None,)
    if others or more or not isinstance(limit, Relation) or not isinstance(X, n.Var):
        return None
    rank = limit.right if limit.sign in (Sign.EQ, Sign.LE) else limit.left
    shape = quadratic_in(task.body, X, page.algebra())
    if n.Rank(X) not in limit.children or shape is None or task.sought is Sought.MAXIMUM:
        return None
    weight, S = shape.weighted(page.algebra())
    if not isinstance(S, n.Identity) or weight <= 0 or not isinstance(rank, n.Var | n.Number):
        return None
    A = page.algebra().simplify(n.Div(neg(shape.slope), n.number(2 * weight)))
    count = Size.of(int(rank.value) if isinstance(rank, n.Number) else rank.name)
    V = n.Var(page.fresh("V", "W", "Q"), Shape(X.shape.columns, count))
    page.let(V, be="a basis for the rows of @", about=[X])
    facts = [orthonormal_columns(V), equal(mul(X, V, T(V)), X)]
    page.grant(*facts, lead="We may assume that")
    projected = mul(A, V, T(V))
    g = page.function(page.fresh("g", "h"), V, moved(task.body, {X: projected}))
    square = mul(n.number(weight), squared_norm(sub(X, projected)))
    page.chain(
        "Then", sub(task.function, g), (square, "Pythagoras"), (Sign.GE, ZERO, ""), using=facts
    )
    page.say("So the best matrix for these columns is @, and it remains to choose them.", projected)
    answer = on_spheres(Task(page, task.sought, g, (V,), (facts[0],)))
    if limit.sign is Sign.EQ:
        page.say("Its rank is as asked, unless that of @ is less.", A)
    return answer and replace(answer, values={X: projected}, equations={})
