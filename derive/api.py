"""The public functions. Each imports its engine when it is first called."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from derive.judge import verdict
from derive.judge.verdict import Verdict
from derive.read.document import ReadError
from derive.report.outcome import Outcome

if TYPE_CHECKING:
    from sympy import Basic

    from derive.generate.derivation import Derivation

Mathematics: TypeAlias = "str | Basic"
Several: TypeAlias = "Mathematics | Iterable[Mathematics]"
PathLike: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Step(verdict.Step):
    """One relation with its verdict and evidence. Printed, it is a diagnostic."""

    def __repr__(self) -> str:
        return f"<Step {self.verdict}: {self.latex}>"

    def __str__(self) -> str:
        from derive.report.text import diagnostic

        return diagnostic(self, proof=True)

    def _repr_html_(self) -> str:
        from derive.report.html.page import fragment

        return fragment([self], expanded=True)


@dataclass(frozen=True, repr=False)
class Report(Outcome):
    """The steps of some documents. Printed, it is what `derive check` prints."""

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {name}" for name, count in self.summary.items())
        errors = f"; {len(self.errors)} could not be read" if self.errors else ""
        return f"<Report: {counts or 'no steps'}{errors}>"

    def __str__(self) -> str:
        from derive.report.text import render

        return "".join(f"error: {error}\n" for error in self.errors) + render(self).rstrip()

    def _repr_html_(self) -> str:
        from derive.report.html.page import summary_fragment

        return summary_fragment(self)


def check(path: PathLike | Iterable[PathLike], *, jobs: int | None = None) -> Report:
    """Check a file, a folder, or several of them.

    Files that cannot be read are listed in the report's `errors`; if none can, that raises a
    `ValueError`. Work goes to joblib's active backend, or to `jobs` processes.
    """
    from derive.batch import check_project
    from derive.read.project import Project

    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    paths = [path] if isinstance(path, str | os.PathLike) else path
    outcome = check_project(Project([Path(each) for each in paths]), jobs)
    if outcome.errors and not outcome.files:
        raise ReadError("\n".join(outcome.errors))
    steps = [Step(**vars(step)) for step in outcome.steps]
    return Report(steps, outcome.errors, outcome.files, outcome.unknown_macros)


def prove(claim: Mathematics, given: Several = ()) -> Step:
    """Judge a claim. Of a chain, this gives the first step that is not proved, else the last."""
    from derive.judge.steps import judge_claim

    steps = judge_claim(claim, _listed(given))
    return Step(**vars(next((s for s in steps if s.verdict is not Verdict.PROVED), steps[-1])))


def parse(latex: Mathematics, given: Several = ()) -> Basic:
    """Read an expression or a relation as SymPy, with shapes from `given` or inferred."""
    from derive.expr.stock import to_sympy
    from derive.meaning.standalone import read_together

    return to_sympy(read_together([latex], _listed(given)).formulas[0])


def function(expr: Mathematics, given: Several = ()) -> Callable[..., Any]:
    """An expression as a function of its symbols: `f(A=..., b=..., digits=50)`."""
    from derive.trial.function import read_function

    return read_function(expr, _listed(given))


def grad(
    expr: Mathematics, wrt: Several, given: Several = (), *, hessian: bool = False
) -> Derivation:
    """Derive a gradient, a Jacobian or a Hessian, with every step checked."""
    from derive.generate import gradient

    return gradient.grad(expr, wrt, _listed(given), hessian=hessian)


def minimize(
    expr: Mathematics, wrt: Several, subject_to: Several = (), given: Several = ()
) -> Derivation:
    """Derive the minimiser of a scalar, with every step checked."""
    from derive.generate import optimum

    return optimum.minimize(expr, wrt, _listed(subject_to), _listed(given))


def maximize(
    expr: Mathematics, wrt: Several, subject_to: Several = (), given: Several = ()
) -> Derivation:
    """Derive the maximiser of a scalar, with every step checked."""
    from derive.generate import optimum

    return optimum.maximize(expr, wrt, _listed(subject_to), _listed(given))


def solve(equations: Several, unknown: Several, given: Several = ()) -> Derivation:
    """Solve some equations for some unknowns, with every step checked."""
    from derive.generate import solving

    return solving.solve(equations, unknown, _listed(given))


def simplify(expr: Mathematics, given: Several = ()) -> Derivation:
    """Find a shorter form of an expression, and prove it equal."""
    from derive.generate import simplifying

    return simplifying.simplify(expr, _listed(given))


def show(name: str) -> Derivation:
    """A derivation from the catalogue."""
    from derive.generate import catalogue

    return catalogue.show(name)


def _listed(formulas: Several) -> list[Mathematics]:
    """One formula may stand for a list of one. A string or a matrix must not be taken apart."""
    is_one = isinstance(formulas, str) or hasattr(formulas, "free_symbols")
    return [formulas] if is_one or not isinstance(formulas, Iterable) else list(formulas)
