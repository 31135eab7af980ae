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

_wrt = click.option("--wrt", metavar="X", required=True, help="The variable.")


@click.command(cls=FormulaCommand)
@click.argument("expr")
@_wrt
@given_option
@click.option("--hessian", is_flag=True, help="The second derivative.")
@writing_options("numpy")
def grad(expr: str, wrt: str, given: tuple[str, ...], hessian: bool, **how: Any) -> None:
    """Derive the gradient of a scalar."""
    from derive import api

    _write(lambda: api.grad(expr, wrt, given, hessian=hessian), **how)


def _optimiser(name: str, noun: str) -> click.Command:
    @click.command(name, cls=FormulaCommand, help=f"Derive the {noun} of a scalar.")
    @click.argument("expr")
    @_wrt
    @click.option(
        "--subject-to", metavar="EQ", multiple=True, help="A constraint. May be repeated."
    )
    @given_option
    @writing_options()
    def optimise(
        expr: str, wrt: str, subject_to: tuple[str, ...], given: tuple[str, ...], **how: Any
    ) -> None:
        from derive import api

        _write(lambda: getattr(api, name)(expr, wrt, subject_to, given), **how)

    return optimise


@click.command()
@click.argument("name", required=False)
@writing_options()
def show(name: str | None, **how: Any) -> None:
    """Print a derivation from the catalogue, or list them."""
    from derive.generate import catalogue

    if name is not None:
        _write(lambda: catalogue.show(name), **how)
        return
    titles = catalogue.names()
    if how["form"] == "json":
        from derive.report import data
        from derive.report.outcome import Outcome

        emit(data.render(Outcome([]), names=titles), how["output"])
    else:
        width = max(map(len, titles))
        emit("\n".join(f"{key:{width}}  {title}" for key, title in titles.items()), how["output"])


def _write(
    derive: Callable[[], Derivation], form: str, standalone: bool, output: Path | None
) -> None:
    from derive.expr.latex import latex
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
        "json": lambda: data.render(outcome, result=latex(derivation.formula)),
    }
    emit(writers[form](), output)
    sys.exit(FAILED if outcome.failures() else PASSED)


COMMANDS = (grad, _optimiser("minimize", "minimiser"), _optimiser("maximize", "maximiser"), show)
