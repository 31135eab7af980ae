"""Optima over vectors of a fixed length, or matrices with orthonormal columns.

An existence theorem is cited for the eigenvectors or the singular vectors. That they are best is
then proved, by writing the difference from any other feasible point as a sum of squares.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from derive.expr import nodes as n
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE, Shape, Size
from derive.expr.statements import (
    Pattern,
    Relation,
    Sign,
    Statement,
    definite,
    equal,
    orthonormal_columns,
    positive,
    semidefinite,
    zero_like,
)
from derive.generate.audit import moved
from derive.generate.errors import GenerationError
from derive.generate.optima.lagrangian import Stationarity, write_gradients, write_stationarity
from derive.generate.optima.task import Answer, Sought, Spectrum, Standing, Task
from derive.generate.page import Move
from derive.generate.symbolic import build
from derive.generate.symbolic.build import (
    HALF,
    TWO,
    UNIT,
    ZERO,
    T,
    add,
    depends,
    form,
    identity,
    inner,
    is_zero,
    mul,
    neg,
    squared_norm,
    sub,
)
from derive.generate.symbolic.eigen import Quadratic, eigenproblem_in, quadratic_in
from derive.generate.symbolic.linear import opened
from derive.generate.symbolic.terms import written

_SPECTRAL_THEOREM = "the spectral theorem"


@dataclass(frozen=True)
class _Sphere:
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


def on_spheres(task: Task) -> Answer | None:
    spheres = [_sphere(task, each) for each in task.variables]
    found = [each for each in spheres if each is not None]
    if task.inequalities or not len(found) == len(spheres) == len(task.equations) or task.domain:
        return None
    try:
        reduced = _reduced(task, found)
    except GenerationError:
        return None
    if len(found) == 2:
        return _canonical_correlation(task, reduced, *found)
    shape = (
        quadratic_in(reduced, found[0].variable, task.page.algebra()) if len(found) == 1 else None
    )
    if shape is None or is_zero(shape.matrix) == is_zero(shape.slope):
        return None
    if not _open(task, reduced, found):
        return None
    if is_zero(shape.slope):
        return _eigenvectors(task, found[0], shape)
    if found[0].variable.shape.columns is ONE:
        return _direction(task, found[0], shape.slope)
    return _procrustes(task, found[0], shape.slope)


def _sphere(task: Task, variable: Expr) -> _Sphere | None:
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
    # A matrix that measures length is taken to be symmetric, which `_open` will say.
    written_as = left.factors[1] if isinstance(left, n.Mul) and len(left.factors) == 3 else UNIT
    for metric in (UNIT, written_as, shape.matrix):
        fits = metric == UNIT or metric.shape == shape.matrix.shape
        if fits and page.proves(equal(left, form(metric, variable))):
            return _Sphere(variable, metric, level, constraint)
    return None


def _reduced(task: Task, spheres: list[_Sphere]) -> Expr:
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


def _open(task: Task, reduced: Expr, spheres: list[_Sphere]) -> bool:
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


def _conclude(task: Task, rivals: dict[Expr, Expr], best: Expr, *moves: Move) -> None:
    """The chain from the difference of two values down to zero."""
    facts = [*task.equations, *task.introduce(rivals, feasible=True)]
    other = moved(task.function, rivals)
    lead = sub(other, best) if task.sought is Sought.MINIMUM else sub(best, other)
    first, *rest = moves
    task.page.chain("Then", lead, first._replace(using=[*first.using, *facts]), *rest)
    task.page.say(
        f"So this is a global {task.sought}{' under the constraints' * bool(task.equations)}."
    )


def _eigenvectors(task: Task, sphere: _Sphere, shape: Quadratic) -> Answer:
    page, W, B = task.page, sphere.variable, sphere.metric
    weight, S = shape.weighted(page.algebra())
    largest = (task.sought is Sought.MAXIMUM) == (weight > 0)
    quadratic = form(S, W) if W.shape.columns is ONE else n.Trace(form(S, W))
    own = replace(task, equations=(sphere.equation,))
    if not is_zero(page.algebra().expand(sub(quadratic, task.body))):
        page.say(f"So we seek the {'greatest' if largest else 'least'} value of a quadratic form.")
        own = replace(own, function=page.function(page.fresh("g", "h", "q"), W, quadratic))
    found = write_gradients(own)
    write_stationarity(own, found)
    value = found.multipliers[0].symbol
    right = mul(value, B, W) if value.is_scalar else mul(B, W, value)
    problem = page.claim("Hence", equal(mul(S, W), right), *found.equations)
    _name_eigenproblem(own, W, value, B != UNIT)
    page.grant(sphere.equation, lead="Now assume the constraint")
    size = mul(value, sphere.level) if value.is_scalar else n.Trace(value)
    attained = page.claim("Hence", equal(quadratic, size), problem, sphere.equation)
    end = "largest" if largest else "smallest"
    page.say(
        f"So the best of these points belongs to the {end} eigenvalue{'s' * (not value.is_scalar)}."
    )

    def toward(greater: Expr, less: Expr) -> Expr:
        return sub(greater, less) if largest else sub(less, greater)

    rivals, scale = task.rivals(), n.number(abs(weight))
    Z = rivals[W]
    if value.is_scalar:
        N = toward(sphere.times(value), S)
        page.cite(_SPECTRAL_THEOREM, semidefinite(N), lasting=False)
        square = Move(Sign.EQ, mul(scale, form(N, Z)), "the constraint", [attained])
        _conclude(task, rivals, task.function, square, Move(Sign.GE, ZERO, "", [semidefinite(N)]))
    else:
        t = n.Var(page.fresh("t", r"\tau", "c"))
        page.let(t, be=f"the {'least' if largest else 'greatest'} of those eigenvalues")
        P = page.define(
            page.fresh("P", "D", "E"), toward(form(S, W), mul(t, identity(value.shape)))
        )
        spread = mul(B, W, P, T(W), B)
        N = page.define(page.fresh("N", "M", "K"), add(toward(sphere.times(t), S), spread))
        page.say("These measure how far the chosen eigenvalues and the others are from it.")
        signs = [semidefinite(P), semidefinite(N)]
        page.cite(_SPECTRAL_THEOREM, *signs, lasting=False)
        facts = [*task.equations, *task.introduce(rivals, feasible=True)]
        R = page.define(page.fresh("R", "E", "F"), sub(W, mul(Z, T(Z), B, W)))
        squares = mul(scale, add(n.Trace(form(N, Z)), n.Trace(mul(T(R), B, R, P))))
        other = moved(task.function, rivals)
        lead = (
            sub(other, task.function)
            if task.sought is Sought.MINIMUM
            else sub(task.function, other)
        )
        first = Move(Sign.EQ, squares, "multiply out, with the constraints", facts)
        page.chain("Then", lead, first, Move(Sign.GE, ZERO, "", signs, [P, N, R]))
        page.say(f"So this is a global {task.sought} under the constraints.")
    conditions = (problem, sphere.equation, *([semidefinite(N)] if value.is_scalar else signs))
    spectrum = Spectrum(W, S, sphere.times(UNIT), largest)
    lagrangian = page.unfold(found.function, found.function)
    return Answer(
        Standing.GLOBAL, {}, {W: problem}, conditions, lagrangian, found.gradients, spectrum
    )


def _name_eigenproblem(task: Task, variable: Expr, value: Expr, generalised: bool) -> None:
    kind = "a generalised eigenvalue problem" if generalised else "an eigenvalue problem"
    text = f"This is {kind}: the columns of @ span an invariant subspace, on which it acts as @."
    if value.is_scalar:
        each = "@" if variable.shape.columns is ONE else "each column of @"
        text = f"This is {kind}: {each} is an eigenvector, with eigenvalue @."
    task.page.say(text, variable, value)


def write_eigenproblem(task: Task, found: Stationarity) -> Answer | None:
    """If the equation is A x = s B x, where s is a multiplier or depends on x, say so."""
    page, (variable, *others) = task.page, task.variables
    if others or not isinstance(variable, n.Var) or variable.is_scalar:
        return None
    algebra, stationary = page.algebra(), found.equations[0]
    unknowns = [variable, *(m.symbol for m in found.multipliers if isinstance(m.symbol, n.Var))]
    if (eigen := eigenproblem_in(stationary.left, unknowns, algebra)) is None:
        return None
    value = eigen.value
    problem = page.claim("Hence", eigen.equation, stationary)
    _name_eigenproblem(task, variable, value, eigen.right != variable)
    page.suppose(*task.equations, lead="Now assume the constraint")
    answer = Answer(Standing.STATIONARY, {}, {variable: problem}, (problem, *task.equations))
    size = value if value.is_scalar else n.Trace(value)
    for attained in (size, n.Neg(size)):
        if page.proves(equal(task.function, attained), [problem]):
            page.claim("Hence", equal(task.function, attained), problem)
            largest = (task.sought is Sought.MAXIMUM) == (attained is size)
            end, which = "largest" if largest else "smallest", "s" * (not value.is_scalar)
            page.say(f"So the best of these points belongs to the {end} eigenvalue{which}.")
            sides = [
                quadratic_in(inner(variable, s), variable, algebra)
                for s in (eigen.left, eigen.right)
            ]
            if not task.equations and value.is_scalar and sides[0] and sides[1]:
                spectrum = Spectrum(variable, sides[0].matrix, sides[1].matrix, largest)
                if (extreme := _rayleigh_quotient(task, spectrum)) is not None:
                    return Answer(
                        Standing.GLOBAL, {}, answer.equations, (problem, extreme), spectrum=spectrum
                    )
            break
    page.say(f"This shows only which points are stationary, and not that a {task.sought} exists.")
    return answer


def _rayleigh_quotient(task: Task, spectrum: Spectrum) -> Statement | None:
    page, x, A, B = task.page, spectrum.variable, spectrum.matrix, spectrum.metric
    if x.shape.columns is not ONE or not page.proves(definite(B)):
        return None
    rivals = task.rivals()
    value = page.define(page.fresh(r"\lambda", r"\rho", r"\mu"), n.Div(form(A, x), form(B, x)))
    N = sub(mul(value, B), A) if spectrum.largest else sub(A, mul(value, B))
    page.cite(_SPECTRAL_THEOREM, semidefinite(N), lasting=False)
    square = Move(Sign.EQ, n.Div(form(N, rivals[x]), form(B, rivals[x])))
    _conclude(
        task, rivals, task.function, square, Move(Sign.GE, ZERO, "", [semidefinite(N)], [value])
    )
    return semidefinite(N)


def _uphill(task: Task, slope: Expr) -> tuple[Expr, Expr]:
    """The direction in which the objective improves, and by what multiple of it."""
    algebra = task.page.algebra()
    term = algebra.single(slope if task.sought is Sought.MAXIMUM else neg(slope))
    size = abs(term.coefficient)
    return n.number(size), written([term.scaled(1 / size)], slope.shape)


def _direction(task: Task, sphere: _Sphere, slope: Expr) -> Answer:
    """A linear function on a sphere: the inequality of Cauchy and Schwarz."""
    page, x, B, algebra = task.page, sphere.variable, sphere.metric, task.page.algebra()
    scale, a = _uphill(task, slope)
    image = a if B == UNIT else mul(n.Inverse(B), a)
    plain = a.operand if isinstance(a, n.Neg) else a
    length = n.Norm(plain) if B == UNIT else n.Call("sqrt", algebra.simplify(inner(a, image)))
    radius = sphere.level if sphere.level == UNIT else n.Call("sqrt", sphere.level)
    if (
        isinstance(sphere.level, n.Power)
        and sphere.level.exponent == TWO
        and page.proves(positive(sphere.level.base))
    ):
        radius = sphere.level.base
    page.suppose(Relation(Sign.NE, plain, zero_like(a)), lead="Assume that")
    page.say("On the feasible points the objective is linear, so go as far as they allow.")
    value = algebra.simplify(mul(radius, n.Div(image, length)))
    c = page.define(page.fresh("c", "s", r"\gamma"), algebra.simplify(n.Div(length, radius)))
    best = page.define(rf"\hat{{{x.name}}}", algebra.simplify(n.Div(image, c)))
    feasible = page.claim("Then", moved(sphere.constraint, {x: best}))
    parallel = page.claim("We also have", equal(a, mul(c, B, best)))
    rivals = task.rivals()
    away = sub(rivals[x], best)
    weight = algebra.simplify(mul(HALF, scale, c))
    gap = mul(weight, squared_norm(away) if B == UNIT else form(B, away))
    square = Move(Sign.EQ, gap, "complete the square", [feasible, parallel], [best, c])
    last = Move(Sign.GE, ZERO, "", (), [best])
    _conclude(task, rivals, moved(task.function, {x: best}), square, last)
    return Answer(Standing.GLOBAL, {x: value})


def _procrustes(task: Task, sphere: _Sphere, slope: Expr) -> Answer | None:
    """A linear function of a matrix with orthonormal columns."""
    page, Q = task.page, sphere.variable
    if sphere.metric != UNIT:
        return None
    scale, M = _uphill(task, slope)
    square = Shape(Q.shape.columns, Q.shape.columns)
    U = n.Var(page.fresh("U", "P", "F"), Q.shape)
    D, V = (n.Var(page.fresh(*letters), square) for letters in ("DSE", "VGH"))
    page.let(U, D, V)
    factored = equal(M, mul(U, D, T(V)))
    orthonormal = [orthonormal_columns(U), orthonormal_columns(V)]
    facts = (factored, *orthonormal, Pattern(D, "diagonal"), semidefinite(D))
    page.cite("the singular value decomposition theorem", *facts, lasting=False)
    best = page.define(rf"\hat{{{Q.name}}}", mul(U, T(V)))
    page.claim("Then", moved(sphere.constraint, {Q: best}), *orthonormal)
    rivals = task.rivals()
    away = sub(mul(rivals[Q], V), U)
    linear = mul(scale, n.Trace(mul(T(sub(best, rivals[Q])), M)))
    gap = mul(page.algebra().simplify(mul(HALF, scale)), n.Trace(mul(away, D, T(away))))
    moves = (
        Move(Sign.EQ, linear, "multiply out, with the constraints", orthonormal),
        Move(Sign.EQ, gap, "complete the square", [*facts, moved(sphere.constraint, rivals)]),
        Move(Sign.GE, ZERO, "", [semidefinite(D)]),
    )
    _conclude(task, rivals, moved(task.function, {Q: best}), *moves)
    return Answer(Standing.GLOBAL, {Q: mul(U, T(V))}, conditions=facts, polar=M)


def _canonical_correlation(
    task: Task, reduced: Expr, first: _Sphere, second: _Sphere
) -> Answer | None:
    """The greatest a^T C b, where each of the two vectors has length 1 in a metric of its own."""
    page, algebra = task.page, task.page.algebra()
    (a, A), (b, B) = ((each.variable, each.metric) for each in (first, second))
    by_a = quadratic_in(reduced, a, algebra)
    if by_a is None or not is_zero(by_a.matrix) or first.level != UNIT or second.level != UNIT:
        return None
    terms = opened(by_a.slope, b, algebra)
    if not terms or any(t.chain[-1:] != (b,) or task.varies(mul(*t.chain[:-1])) for t in terms):
        return None
    shape = Shape(a.shape.rows, b.shape.rows)
    C = written([term.with_chain(term.chain[:-1], shape) for term in terms], shape)
    if not is_zero(algebra.expand(sub(reduced, inner(a, mul(C, b))))) or not _open(
        task, reduced, [first, second]
    ):
        return None
    found = write_gradients(task)
    write_stationarity(task, found)
    page.grant(*task.equations, lead="Now assume the constraints")
    rho = page.define(page.fresh(r"\rho", "r", r"\kappa"), inner(a, mul(C, b)))
    pulls = [
        page.claim(
            "Hence",
            equal(mul(side, other), mul(rho, sphere.metric, sphere.variable)),
            equation,
            sphere.constraint,
        )
        for side, other, sphere, equation in zip(
            (C, T(C)), (b, a), (first, second), found.equations, strict=True
        )
    ]
    inverse = UNIT if B == UNIT else n.Inverse(B)
    S, square = page.algebra().simplify(mul(C, inverse, T(C))), n.Power(rho, TWO)
    problem = page.claim("Hence", equal(mul(S, a), mul(square, A, a)), *pulls)
    _name_eigenproblem(task, a, square, A != UNIT)
    page.say("So the best of these points belongs to the largest eigenvalue.")
    N = sub(first.times(square), S)
    sign = Relation(Sign.GT if task.sought is Sought.MAXIMUM else Sign.LT, rho, ZERO)
    page.say("We can change the sign of one vector, and leave aside an objective of zero.")
    page.grant(sign)
    partner = page.claim("Hence", equal(b, n.Div(mul(inverse, T(C), a), rho)), pulls[1], sign).right
    page.cite(_SPECTRAL_THEOREM, semidefinite(N), lasting=False)
    rivals = task.rivals()
    miss = sub(mul(rho, rivals[b]), mul(inverse, T(C), rivals[a]))
    below = mul(TWO, rho if task.sought is Sought.MAXIMUM else neg(rho))
    gap = n.Div(add(form(N, rivals[a]), form(B, miss)), below)
    last = Move(Sign.GE, ZERO, "", [semidefinite(N), sign], [rho])
    _conclude(task, rivals, rho, Move(Sign.EQ, gap, "complete the square", (), [rho]), last)
    conditions = (*pulls, *task.equations, sign, semidefinite(N))
    spectrum = Spectrum(a, S, first.times(UNIT), True)
    lagrangian = page.unfold(found.function, found.function)
    del page.definitions[rho]  # the result speaks of it by name
    return Answer(
        Standing.GLOBAL,
        {b: partner},
        {a: problem},
        conditions,
        lagrangian,
        found.gradients,
        spectrum,
    )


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
