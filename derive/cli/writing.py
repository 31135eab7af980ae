"""The commands that write derivations."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from derive.cli.options import FormulaCommand, check_standalone, given_option, writing_options
from derive.cli.streams import FAILED, PASSED, emit

if TYPE_CHECKING:
    from derive.generate.derivation import Derivation

_wrt = click.option(
    "--wrt", metavar="X", required=True, multiple=True, help="A variable. May be repeated."
)


@click.command(cls=FormulaCommand)
@click.argument("expr")
@_wrt
@given_option
@click.option("--hessian", is_flag=True, help="The second derivative.")
@writing_options("numpy", "sympy")
def grad(
    expr: str, wrt: tuple[str, ...], given: tuple[str, ...], hessian: bool, **how: Any
) -> None:
    """Derive the gradient of a scalar, or the Jacobian of a vector."""
    from derive import api

    _write(lambda: api.grad(expr, _one_or_all(wrt), given, hessian=hessian), **how)


def _optimiser(name: str, noun: str) -> click.Command:
    @click.command(name, cls=FormulaCommand, help=f"Derive the {noun} of a scalar.")
    @click.argument("expr")
    @_wrt
    @click.option(
        "--subject-to",
        metavar="C",
        multiple=True,
        help="An equation or inequality. May be repeated.",
    )
    @given_option
    @writing_options("sympy")
    def optimise(
        expr: str,
        wrt: tuple[str, ...],
        subject_to: tuple[str, ...],
        given: tuple[str, ...],
        **how: Any,
    ) -> None:
        from derive import api

        _write(lambda: getattr(api, name)(expr, _one_or_all(wrt), subject_to, given), **how)

    return optimise


@click.command(cls=FormulaCommand)
@click.argument("equations", metavar="EQUATION...", nargs=-1, required=True)
@click.option(
    "--for",
    "unknowns",
    metavar="X",
    required=True,
    multiple=True,
    help="An unknown. May be repeated.",
)
@given_option
@writing_options("sympy")
def solve(
    equations: tuple[str, ...], unknowns: tuple[str, ...], given: tuple[str, ...], **how: Any
) -> None:
    """Solve equations for scalars, vectors or matrices."""
    from derive import api

    _write(lambda: api.solve(equations, _one_or_all(unknowns), given), **how)


@click.command(cls=FormulaCommand)
@click.argument("expr")
@given_option
@writing_options("sympy")
def simplify(expr: str, given: tuple[str, ...], **how: Any) -> None:
    """Find a shorter form of an expression, and prove it equal."""
    from derive import api

    _write(lambda: api.simplify(expr, given), **how)


@click.command()
@click.argument("name", required=False)
@writing_options("sympy")
def show(name: str | None, **how: Any) -> None:
    """Print a derivation from the catalogue, or list them."""
    from derive.generate import catalogue

    if name is not None:
        _write(lambda: catalogue.show(name), **how)
        return
    if how["form"] == "sympy":
        raise ValueError("--format sympy needs the name of an entry")
    titles = catalogue.names()
    if how["form"] == "json":
        from derive.report import data
        from derive.report.outcome import Outcome

        emit(data.render(Outcome([]), names=titles), how["output"])
    else:
        width = max(map(len, titles))
        emit("\n".join(f"{key:{width}}  {title}" for key, title in titles.items()), how["output"])


def _one_or_all(variables: tuple[str, ...]) -> str | tuple[str, ...]:
    """One variable gets one result, and not a list of one."""
    return variables[0] if len(variables) == 1 else variables


def _write(
    derive: Callable[[], Derivation], form: str, standalone: bool, output: Path | None
) -> None:
    from derive.report import data
    from derive.report.outcome import Outcome

    check_standalone(form, standalone)
    derivation = derive()
    outcome = Outcome(derivation.steps)
    writers: dict[str, Callable[[], str]] = {
        "text": derivation.text,
        "latex": lambda: derivation.latex(standalone=standalone),
        "markdown": derivation.markdown,
        "numpy": derivation.numpy,
        "sympy": derivation.sympy,
        "json": lambda: data.render(outcome, result=derivation.result_latex),
    }
    emit(writers[form](), output)
    sys.exit(FAILED if outcome.failures() else PASSED)


COMMANDS = (
    grad,
    _optimiser("minimize", "minimiser"),
    _optimiser("maximize", "maximiser"),
    solve,
    simplify,
    show,
)
