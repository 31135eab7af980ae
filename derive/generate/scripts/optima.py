"""The script of a minimum or a maximum."""

from __future__ import annotations

from collections.abc import Sequence

from derive.expr import nodes as n
from derive.expr.latex import latex
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE, Size
from derive.expr.statements import ForAll, Relation, Statement
from derive.generate.derivative.conditions import kinks
from derive.generate.optima.task import Answer, Sought, Spectrum, Standing, Task
from derive.generate.request.opening import Request
from derive.generate.scripts.script import Script, equation_of
from derive.generate.symbolic.build import UNIT, depends, sub
from derive.generate.symbolic.degree import degree


def optimum_script(request: Request, task: Task, answer: Answer) -> str:
    writer = _Writer(request, task, answer)
    if answer.standing is Standing.NONE:
        writer.none()
        return writer.script.source(f"no {task.sought}")
    if answer.spectrum is not None:
        writer.by_eigenvectors(answer.spectrum)
    elif answer.polar is not None:
        writer.by_singular_vectors(answer.polar)
    elif len(answer.values) == len(task.variables):
        writer.by_solving()
    else:
        writer.by_differentiating()
    said = [equation_of(request.as_asked(u), request.as_asked(v)) for u, v in answer.values.items()]
    rest = [each for variable, each in answer.equations.items() if variable not in answer.values]
    said += [latex(request.as_asked(each)) for each in rest or ([] if said else answer.conditions)]
    return writer.script.source(", ".join(said))


class _Writer:
    def __init__(self, request: Request, task: Task, answer: Answer) -> None:
        self.page, self.task, self.answer = task.page, task, answer
        self.script = Script(task.page.title)
        self.objective = self.page.unfold(task.body)

    def open(self, *formulas: Expr) -> None:
        script, task = self.script, self.task
        constraints = [c for c in task.constraints if not c.has(n.Rank)]
        gaps = {each: self.gap(each) for each in constraints}
        variables = self.script.speller.listed(task.variables)
        sought = [*task.variables, *(each.variable for each in [self.answer.spectrum] if each)]
        script.declare(self.page, [self.objective, *gaps.values(), *formulas], sought)
        script.add(
            f"objective = {script.text(self.objective)}",
            f"unknowns = list(dict.fromkeys(entries({variables})))",
            "data = {key: value for key, value in example.items() if key not in unknowns}",
            comment="What is sought, and what must be zero or at most zero.",
        )
        for name, own in (("equations", task.equations), ("inequalities", task.inequalities)):
            script.add(
                f"{name} = entries({script.speller.listed([gaps[c] for c in own if c in gaps])})"
            )

    def gap(self, constraint: Statement) -> Expr:
        if isinstance(constraint, ForAll) and constraint.lower is not None:
            each = self.gap(constraint.body)
            last = constraint.children[-1]
            size = Size.of(last.name if isinstance(last, n.Var) else int(last.value))
            return n.Stack(each if each.is_scalar else n.Transpose(each), constraint.index, size)
        assert isinstance(constraint, Relation)
        greater, less = constraint.oriented.children
        return self.page.unfold(sub(less, greater))

    def candidates(self) -> None:
        margins = self.script.margins(self.page, self.task.variables)
        self.script.add(
            "points = stationary_points(*at(data, [objective, unknowns, equations, inequalities]))",
            f"margins = at(data, {margins})",
            "points = [p for p in points if all(value > 0 for value in at(p, margins))]",
            comment="SymPy finds the stationary points for the example.",
        )

    def none(self) -> None:
        self.open()
        self.candidates()
        sign = "" if self.task.sought is Sought.MINIMUM else "-"
        self.script.add(
            f"hessian = at(data, sp.hessian({sign}objective, unknowns))",
            "derived = [point for point in points if at(point, hessian).is_positive_definite]",
            "assert not derived",
            comment=f"At none of them does the objective curve as at a {self.task.sought}.",
        )

    def by_solving(self) -> None:
        script, task = self.script, self.task
        values = [self.page.unfold(self.answer.values[each]) for each in task.variables]
        self.open(*values)
        variables, call = (
            f"[{script.speller.listed(task.variables)}]",
            script.function("formula", *values),
        )
        orders = [degree(self.gap(each), task.variables) for each in task.constraints]
        order = degree(self.objective, task.variables)
        is_scalar = all(each.is_scalar for each in task.variables)
        if order == 2 and set(orders) <= {1} and not task.inequalities:
            script.add(
                "system, multipliers = lagrange(objective, unknowns, equations)",
                "point = dict(zip(unknowns, solve_linear(system, unknowns + multipliers, data)))",
                f"derived = at(point, {variables})",
                comment="SymPy differentiates, and solves for where the derivatives vanish.",
            )
        elif self.answer.is_direction:
            script.add(f"derived = {call}", "point = dict(zip(unknowns, derived))")
            self.assert_stationary()
        elif (
            is_scalar
            or kinks(self.objective, task.variables)
            or task.inequalities
            or {order, *orders} <= {1, 2}
        ):
            self.candidates()
            if self.answer.standing is Standing.GLOBAL:
                end = "min" if task.sought is Sought.MINIMUM else "max"
                script.add(
                    f"best = {end}(at(data | point, objective).evalf(70) for point in points)",
                    "points = [p for p in points if agree(at(data | p, objective), best)]",
                )
            script.add(
                f"points = [at(point, {variables}) for point in points]",
                f"derived = next(point for point in points if agree(point, {call}))",
            )
        else:
            script.add(
                f"point = dict(zip(entries({variables}), entries({call})))",
                "point = stationary_near(*at(data, [objective, equations]), point)",
                f"derived = at(point, {variables})",
                comment="SymPy differentiates, and solves the example numerically.",
            )
        script.add(
            f"assert agree(at(example, derived), {call})", comment="It agrees with our formula."
        )

    def by_differentiating(self) -> None:
        self.open(*self.derivatives())
        self.differentiate()

    def derivatives(self) -> Sequence[Expr]:
        if self.answer.lagrangian is None or not self.answer.gradients:
            return ()
        return [
            self.page.unfold(e) for e in (self.answer.lagrangian, *self.answer.gradients.values())
        ]

    def differentiate(self) -> None:
        """Our equations are those of a stationary point."""
        script, (lagrangian, *gradients) = self.script, self.derivatives()
        variables = list(self.answer.gradients)
        if any(self.page.algebra().is_symmetric(v) and not v.is_scalar for v in variables):
            # An entry off the diagonal stands in two places.
            gradients = [
                n.Add((g, n.Transpose(g), n.Neg(n.Diag(n.Diagonal(g)))))
                if self.page.algebra().is_symmetric(v) and not v.is_scalar
                else g
                for v, g in zip(variables, gradients, strict=True)
            ]
        script.add(
            f"lagrangian = {script.text(lagrangian)}",
            "derived = "
            + ", ".join(f"derivative(lagrangian, {script.text(v)})" for v in variables),
            f"assert agree(at(example, derived), {script.function('gradient', *gradients)})",
            comment="SymPy differentiates, and gets what we set to zero.",
        )

    def by_eigenvectors(self, spectrum: Spectrum) -> None:
        script, unfold, text = self.script, self.page.unfold, self.script.text
        W, S, B = spectrum.variable, unfold(spectrum.matrix), unfold(spectrum.metric)
        self.open(S, B, *self.derivatives())
        if self.derivatives():
            self.differentiate()
        own = (e for e in self.task.equations if isinstance(e, Relation) and depends(e, W))
        level = next((each.right for each in own if each.right.is_scalar), UNIT)
        columns = "1" if W.shape.columns is ONE else script.speller.size(W.shape.columns)
        end = "largest" if spectrum.largest else "smallest"
        script.add(
            f"left, right = at(example, [{text(S)}, {text(B)}])",
            f"derived = eigenvectors(left, right, {columns}, largest={spectrum.largest})",
            *[f"derived *= sp.sqrt(at(example, {text(unfold(level))}))"] * (level != UNIT),
            f"point = dict(zip({text(W)}, derived))",
            comment=f"SymPy finds the eigenvectors with the {end} eigenvalues.",
        )
        for variable, value in self.answer.values.items():
            if not isinstance(value, n.Div):  # the projection on them
                call = script.function("formula", unfold(value), point="example | point")
                script.add(
                    "best = (derived.T * left * derived).trace() / left.trace()",
                    f"derived = {call}",
                    "value = at(data | dict(zip(unknowns, derived)), objective)",
                    "left = at(data | dict.fromkeys(unknowns, 0), objective)",
                    "assert agree(value / left, 1 - best)",
                    comment="What is left over is the share of the other eigenvalues.",
                )
                return
            sign = "" if self.task.sought is Sought.MAXIMUM else "-"
            script.add(  # the partner in a canonical correlation
                f"value = at(data | point, {text(unfold(value.numerator))})",
                f"value /= {sign}sp.Rational(sp.sqrt((derived.T * left * derived)[0].evalf(70)))",
                f"point |= dict(zip({text(variable)}, value))",
            )
        self.assert_stationary()

    def assert_stationary(self) -> None:
        self.script.add(
            "assert is_stationary(*at(data, [objective, equations]), point)",
            comment="That point is feasible, and stationary.",
        )

    def by_singular_vectors(self, polar: Expr) -> None:
        script, matrix = self.script, self.page.unfold(polar)
        self.open(matrix)
        script.add(
            f"left, _, right = singular_value_decomposition(at(example, {script.text(matrix)}))",
            "derived = left * right.T",
            comment="SymPy factors the matrix.",
        )
        script.add("point = dict(zip(unknowns, derived))")
        self.assert_stationary()
