"""The general method: find the stationary points of the Lagrangian, and then judge them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.expr import nodes as n
from derive.expr.nodes import Domain, Expr
from derive.expr.sizes import ONE
from derive.expr.statements import Relation, Sign, Statement, equal, zero_like
from derive.expr.walk import walk
from derive.generate.audit import moved
from derive.generate.derivative.conditions import kinks
from derive.generate.derivative.jacobian import jacobian_of
from derive.generate.equations import Point, write_solutions
from derive.generate.errors import GenerationError
from derive.generate.optima.eigenvectors import write_eigenproblem
from derive.generate.optima.inequalities import write_kkt_point
from derive.generate.optima.lagrangian import Stationarity, write_gradients, write_stationarity
from derive.generate.optima.optimality import Candidate, argument_for, curvature
from derive.generate.optima.task import Answer, Standing, Task
from derive.generate.symbolic.build import depends, is_zero, symbols_of
from derive.generate.symbolic.degree import degree
from derive.generate.symbolic.scalars import Scalars
from derive.generate.wording import as_tuple


def by_stationarity(task: Task) -> Answer:
    found = write_gradients(task)
    answer = _without_a_stationary_point(task, found) or _answer(task, found)
    is_flat = all(degree(each.gap, task.variables) == 1 for each in found.multipliers)
    if answer.standing is Standing.NONE and not (is_flat and not found.bounds and _is_plain(task)):
        raise GenerationError(
            f"no stationary point is the {task.sought}; if there is one, it lies at a kink, "
            "at an edge, or where the gradients of the constraints are dependent"
        )
    answer.lagrangian = task.page.unfold(found.function, found.function)
    answer.gradients = found.gradients
    return answer


def _without_a_stationary_point(task: Task, found: Stationarity) -> Answer | None:
    page, gradients = task.page, found.gradients
    if all(map(is_zero, gradients.values())):
        page.say("So every point is stationary.")
        return Answer(Standing.STATIONARY, equations={v: equal(g, g) for v, g in gradients.items()})
    if found.multipliers or not _is_plain(task):
        return None
    for variable, gradient in gradients.items():
        for sign in (Sign.GT, Sign.LT):
            if page.proves(claim := Relation(sign, gradient, zero_like(gradient))):
                page.claim("We have", claim)
                page.say(f"So no point is stationary, and there is no {task.sought}.")
                return Answer(Standing.NONE)
        if len(gradients) == 1 and not task.varies(gradient) and not _is_symmetric(task, variable):
            text = f"This does not involve @, so there is no {task.sought} unless it is zero."
            page.say(text, variable)
            return Answer(
                Standing.STATIONARY, equations={variable: equal(gradient, zero_like(gradient))}
            )
    return None


def _is_plain(task: Task) -> bool:
    """Whether an optimum must be a stationary point."""
    for part in filter(task.varies, walk(task.body)):
        is_root = isinstance(part, n.Call) and part.function == "sqrt"
        if is_root or (isinstance(part, n.Power) and not isinstance(part.exponent, n.Number)):
            if not task.page.proves(Relation(Sign.GT, part.children[0], zero_like(part))):
                return False
        elif isinstance(part, n.Norm) and n.Power(part, n.number(2)) not in walk(task.body):
            return False
    return not kinks(task.body, task.variables)


def _is_symmetric(task: Task, variable: Expr) -> bool:
    return not variable.is_scalar and task.page.algebra().is_symmetric(variable)


def _answer(task: Task, found: Stationarity) -> Answer:
    page = task.page
    write_stationarity(task, found)
    if found.bounds or not all(isinstance(each, Relation) for each in task.equations):
        conditions, point = write_kkt_point(task, found)
        is_numeric = all(each.is_scalar for each in task.variables) and not _parameters(task)
        if is_numeric and not point and not page.allows(*conditions):
            raise GenerationError(
                f"no point was found to meet the KKT conditions, so there may be no {task.sought}"
            )
        return _judged(task, found, conditions, point)
    if (answer := write_eigenproblem(task, found)) is not None:
        return answer
    page.grant(*task.equations, lead="Now assume the constraint" + "s" * (len(task.equations) > 1))
    equations = [*found.equations, *(each for each in task.equations if isinstance(each, Relation))]
    unknowns = [*task.variables, *(each.symbol for each in found.multipliers)]
    solved = write_solutions(page, unknowns, equations)
    if solved.points is not None:
        return _best_of(task, found, solved.points)
    missing = [u for u in unknowns if u not in solved.values]
    values = {u: v for u, v in solved.values.items() if not any(depends(v, m) for m in missing)}
    if solved.stacked is None and not all(each in values for each in task.variables):
        page.say(
            f"This is not solved here: we know no closed form for {', '.join('@' * len(missing))}.",
            *missing,
        )
    elif solved.open and solved.stacked is None:
        algebra = page.algebra()
        needed = [moved(each, solved.values).map(algebra.expand) for each in solved.open]
        if any(depends(each, m) for each in needed for m in missing) or not page.allows(*needed):
            values = {}
        else:
            page.suppose(*needed, because="The constraints must agree.")
    answer = _judged(task, found, equations, values)
    if not solved.is_unique and answer.standing is not Standing.NONE:
        page.say("It is one of many.")
    if solved.stacked is not None:
        answer.equations = {task.variables[0]: solved.stacked}
    return answer


def _judged(
    task: Task, found: Stationarity, conditions: Sequence[Statement], values: Point
) -> Answer:
    """Say what is known of the points that meet the conditions."""
    page = task.page
    point = {each: values[each] for each in task.variables if each in values}
    doubtful = [fact for fact in task.facts_of(point) if not page.proves(fact)]
    if doubtful and not page.allows(*doubtful):
        page.say(f"This point is not allowed, so no {task.sought} is found.")
        return Answer(Standing.NONE)
    page.suppose(*doubtful, because="This point must be allowed.")
    own = {} if found.multipliers else dict(zip(task.variables, found.equations, strict=True))
    answer = Answer(_standing(task, found, values), point, own, tuple(conditions))
    return Answer(Standing.NONE) if answer.standing is Standing.NONE else answer


def _standing(task: Task, found: Stationarity, values: Point) -> Standing:
    """A point that is best for the Lagrangian, and feasible, is best among the feasible."""
    page, sought = task.page, task.sought
    free = Task(page, sought, found.function, task.variables)
    rivals = task.rivals()
    known = [equal(u, v) for u, v in values.items()]
    candidates = [
        Candidate(free, found.gradients, [*found.equations, *found.bounds], rivals, values, True)
    ]
    is_matrix = len(task.variables) == 1 and task.variables[0].shape.columns is not ONE
    if known and is_matrix and degree(free.body, task.variables) is None:
        candidates.append(replace(candidates[0], premises=[*known, *found.bounds]))
    writer = next(filter(None, map(argument_for, candidates)), None)
    is_flat = not found.bounds and all(
        degree(m.gap, task.variables) == 1 for m in found.multipliers
    )
    if not writer and is_flat and _is_plain(task):
        reverse = replace(candidates[0], task=replace(free, sought=sought.other), may_assume=False)
        if writer := argument_for(reverse):
            writer()
            among = " under the constraints" if found.multipliers else ""
            page.say(
                f"So such a point is a global {sought.other}{among}, "
                f"and not the {sought} that was asked for."
            )
            page.say(f"There is no {sought}, unless every allowed point has the same value.")
            return Standing.NONE
    held = len(page.hypotheses)
    if writer:
        writer()
        if found.bounds:
            side = "at most" if sought.rise is Sign.GE else "at least"
            text = f"At any feasible point @ is {side} @, and at this one they agree."
            page.say(text, found.function, task.function)
        elif found.multipliers:
            page.say("Where the constraints hold, @ and @ agree.", found.function, task.function)
        among = " under the constraints" if task.constraints else ""
        proviso = ", with that assumption," if len(page.hypotheses) > held else ""
        page.say(f"So{proviso} such a point is a global {sought}{among}.")
        return Standing.GLOBAL
    if all(each in values for each in task.variables):
        return _by_values(task, found, {each: values[each] for each in task.variables}, rivals)
    page.say(f"Such a point is only shown to be stationary; whether it is a {sought} is left open.")
    return Standing.STATIONARY


def _by_values(task: Task, found: Stationarity, point: Point, rivals: Point) -> Standing:
    """Compare a point that is known outright with every other, or else with those near it."""
    page, sought = task.page, task.sought
    is_beaten = task.is_beaten(point)
    best = moved(task.body, point)
    if all(each.is_scalar for each in point):
        best = Scalars().changed(best, lambda value: value.simplify())
    claim = Relation(sought.rise, moved(task.body, rivals), best)
    if not is_beaten and page.proves(claim, task.facts_of(rivals, feasible=True)):
        page.claim("At this point we have", equal(moved(task.body, point), best))
        page.claim("Hence", claim, *task.introduce(rivals, feasible=True))
        page.say(f"So it is a global {sought}{' under the constraints' * bool(task.constraints)}.")
        return Standing.GLOBAL
    is_numeric = not _parameters(task)
    if (curved := _strict_curvature(task, found, point)) is not None:
        page.claim("At this point the second derivative is", curved)
        page.say(f"So it is a local {sought}.")
        page.say(
            "Other points do better, so it is not a global one."
            if is_beaten and is_numeric
            else "Whether it is a global one is left open."
        )
        return Standing.LOCAL
    if is_beaten and is_numeric:
        page.say(f"Other points do better, so it is not a {sought}, and none is found.")
        return Standing.NONE
    page.say(f"Such a point is only shown to be stationary; whether it is a {sought} is left open.")
    return Standing.STATIONARY


def _parameters(task: Task) -> list[Expr]:
    symbols = symbols_of(task.page.unfold(task.body), *task.constraints)
    return [s for s in symbols if s.domain is Domain.REAL and not task.varies(s)]


def _strict_curvature(task: Task, found: Stationarity, point: Point) -> Relation | None:
    page, variables = task.page, task.variables
    if found.multipliers or not all(each.is_scalar for each in variables):
        return None
    rows = []
    for gradient in found.gradients.values():
        forms = (jacobian_of(gradient, each, page.algebra()) for each in variables)
        cells = (moved(form[1], point) for form in forms if form)
        rows.append(
            tuple(Scalars().changed(cell, lambda value: value.simplify()) for cell in cells)
        )
    claim = curvature(task.sought, n.Block(tuple(rows)) if len(rows) > 1 else rows[0][0], True)
    return claim if page.proves(claim) else None


def _best_of(task: Task, found: Stationarity, points: Sequence[Point]) -> Answer:
    """Trials choose among several stationary points. The one chosen must still be judged."""
    page = task.page
    owns = [{each: point[each] for each in task.variables} for point in points]
    signs: list[Statement] = [
        Relation(Sign.GT, p, zero_like(p))
        for p in _parameters(task)
        if p.is_scalar and isinstance(p, n.Var)
    ]
    best: list[Point] = []
    for assumed in ([], signs) if signs and page.allows(*signs) else ([],):
        pairs = list(zip(points, owns, strict=True))
        best = [point for point in task.best(points) if not task.is_beaten(point, assumed)]
        best = best or task.best([p for p, own in pairs if _strict_curvature(task, found, own)])
        if best:
            page.suppose(*assumed, because="The choice depends on signs.")
            break
    if not best and (not points or not _parameters(task)):
        page.say(
            "Other points do better than each of these." * bool(points)
            or "So no point is stationary."
        )
        page.say(f"There is no {task.sought}.")
        return Answer(Standing.NONE)
    if not best:
        page.say(f"These are only shown to be stationary; which is a {task.sought} is left open.")
        return Answer(Standing.STATIONARY, conditions=(*found.equations, *task.equations))
    chosen = min(best, key=lambda point: [isinstance(point[v], n.Neg) for v in task.variables])
    if len(points) > 1:
        page.say("Take the point @.", as_tuple(list(chosen.values())))
    answer = _judged(task, found, (*found.equations, *task.equations), chosen)
    if len(best) > 1 and answer.standing is Standing.GLOBAL:
        page.say("It need not be the only one.")
    return answer
