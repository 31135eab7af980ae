"""The command line: arguments in, exit status out. Engines are imported only by what needs them."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from derive.generate.derivation import Derivation
    from derive.read.project import Project
    from derive.report.outcome import Outcome

PASSED, FAILED, COULD_NOT_RUN = 0, 1, 2
_ALLOCATIONS_BETWEEN_COLLECTIONS = 300_000  # more than it takes to import the engines
_WRITTEN = ("text", "latex", "markdown", "json")

Function = TypeVar("Function", bound=Callable[..., Any])


class Refusal(click.ClickException):
    exit_code = COULD_NOT_RUN

    def show(self, file: object = None) -> None:
        _complain(self.message)


class Commands(click.Group):
    def __call__(self, *args: Any, **options: Any) -> Any:
        """Run as the whole process, in which searching SymPy's objects for garbage is wasted."""
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)  # or Python searches them again as it exits
        return super().__call__(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        """End as the shell expects of a signal, where click would give 1, which means an alarm."""
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            # Python flushes standard output once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(141)
        except ValueError as error:  # every refusal of bad input is one
            raise Refusal(str(error)) from None
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            raise Refusal(f"internal error, a fault in derive: {error!r}") from None


class FormulaCommand(click.Command):
    """Its argument is LaTeX, which may begin with a minus sign as an option does."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        takes_value = {name: not option.is_flag for option in options for name in option.opts}
        named: list[str] = []
        formulas: list[str] = []
        rest = iter(args)
        for word in rest:
            if word == "--":
                formulas += rest
            elif takes_value.get(word):
                if (value := next(rest, None)) is None:
                    return super().parse_args(ctx, [*named, word])
                named += [word, value]
            elif word in takes_value or (word[:2] == "--" and word[2:4].isalpha()):
                named.append(word)
            else:
                formulas.append(word)
        return super().parse_args(ctx, [*named, "--", *formulas])


def _format(*names: str) -> Callable[[Function], Function]:
    choice = click.Choice(names)
    return click.option("--format", "form", type=choice, default="text", help="[default: text]")


def _writes(*forms: str) -> Callable[[Function], Function]:
    """The options of the commands that write mathematics."""
    standalone = click.option("--standalone", is_flag=True, help="A whole LaTeX document.")
    return lambda command: _format(*_WRITTEN, *forms)(standalone(_output(command)))


_output = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write to this file, not to standard output.",
)
_given = click.option(
    "--given", metavar="G", multiple=True, help="A declaration or hypothesis. May be repeated."
)
_wrt = click.option("--wrt", metavar="X", required=True, help="The variable.")


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="derive-check", prog_name="derive")
def main() -> None:
    """Check matrix derivations in Markdown and LaTeX, and write checked ones.

    Exit status: 0 no alarm, 1 an alarm, 2 could not run.
    """


@main.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@_format("text", "json", "html", "github", "sarif")
@click.option("--strict", is_flag=True, help="Fail unless every step is proved or assumed.")
@click.option(
    "-j",
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="Processes to use. [default: as many as pay]",
)
@click.option("-v", "--verbose", is_flag=True, help="Show every step and how it was read.")
@_output
@click.option("--stdin-name", metavar="NAME", help="The name, and so the kind, of the text at -.")
@click.option("--force-exclude", is_flag=True, help="Apply `exclude` to named files too.")
def check(
    paths: tuple[str, ...],
    form: str,
    strict: bool,
    jobs: int | None,
    verbose: bool,
    output: Path | None,
    stdin_name: str | None,
    force_exclude: bool,
) -> None:
    """Judge every step of some documents.

    PATH is a .md, .qmd, .tex, .txt or .ipynb file, a folder, or - for standard input.
    """
    from derive.batch import check_project
    from derive.read.project import Project
    from derive.report.progress import progress_bar

    if not all(paths):
        raise Refusal("an empty string is not a path")
    project = Project(list(map(Path, paths)), stdin_name=stdin_name, force_exclude=force_exclude)
    _guard_output(output, project)
    with progress_bar() as progress:
        outcome = check_project(project, jobs, keep_documents=form == "html", progress=progress)
    for error in outcome.errors:
        _complain(error)
    _guard_output(output, project)  # by now, all that the documents include is known
    if outcome.files or not outcome.errors or form != "text":
        _emit(_report(outcome, form, strict, verbose, _in_colour(output)), output)
    failed = FAILED if outcome.failures(strict=strict) else PASSED
    sys.exit(COULD_NOT_RUN if outcome.errors else failed)


@main.command(cls=FormulaCommand)
@click.argument("claim")
@_given
@_writes()
@click.option("-v", "--verbose", is_flag=True, help="Show how the claim was read.")
def prove(
    claim: str,
    given: tuple[str, ...],
    form: str,
    standalone: bool,
    output: Path | None,
    verbose: bool,
) -> None:
    """Prove a claim for all sizes, or refute it.

    The exit status is 0 only if it is proved.
    """
    from derive.judge.steps import judge_claim
    from derive.judge.verdict import Verdict
    from derive.report import data, proofs, text
    from derive.report.outcome import Outcome

    _check_standalone(form, standalone)
    steps = judge_claim(claim, given)
    if form == "json":
        written = data.render(Outcome(steps), proofs=True)
    elif form == "latex":
        written = proofs.latex(steps, standalone=standalone)
    elif form == "markdown":
        written = proofs.markdown(steps)
    else:
        colour = _in_colour(output)
        blocks = (text.diagnostic(s, verbose=verbose, proof=True, colour=colour) for s in steps)
        written = "\n\n".join(blocks)
    _emit(written, output)
    sys.exit(PASSED if all(step.verdict is Verdict.PROVED for step in steps) else FAILED)


@main.command(cls=FormulaCommand)
@click.argument("expr")
@_wrt
@_given
@click.option("--hessian", is_flag=True, help="The second derivative.")
@_writes("numpy")
def grad(expr: str, wrt: str, given: tuple[str, ...], hessian: bool, **how: Any) -> None:
    """Derive the gradient of a scalar."""
    from derive import api

    _write(lambda: api.grad(expr, wrt, given, hessian=hessian), **how)


def _optimiser(name: str, noun: str) -> None:
    @main.command(name, cls=FormulaCommand, help=f"Derive the {noun} of a scalar.")
    @click.argument("expr")
    @_wrt
    @click.option(
        "--subject-to", metavar="EQ", multiple=True, help="A constraint. May be repeated."
    )
    @_given
    @_writes()
    def optimise(
        expr: str, wrt: str, subject_to: tuple[str, ...], given: tuple[str, ...], **how: Any
    ) -> None:
        from derive import api

        _write(lambda: getattr(api, name)(expr, wrt, subject_to, given), **how)


_optimiser("minimize", "minimiser")
_optimiser("maximize", "maximiser")


@main.command()
@click.argument("name", required=False)
@_writes()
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

        _emit(data.render(Outcome([]), names=titles), how["output"])
    else:
        width = max(map(len, titles))
        _emit("\n".join(f"{key:{width}}  {title}" for key, title in titles.items()), how["output"])


def _report(outcome: Outcome, form: str, strict: bool, verbose: bool, colour: bool) -> str:
    match form:
        case "json":
            from derive.report import data

            return data.render(outcome, proofs=verbose)
        case "html":
            from derive.report.html import page

            return page.render(outcome)
        case "github":
            from derive.report import github

            return github.render(outcome, strict=strict)
        case "sarif":
            from derive.report import sarif

            return sarif.render(outcome, strict=strict)
    from derive.report import text

    return text.render(outcome, strict=strict, verbose=verbose, colour=colour)


def _write(
    derive: Callable[[], Derivation], form: str, standalone: bool, output: Path | None
) -> None:
    from derive.expr.latex import latex
    from derive.report import data
    from derive.report.outcome import Outcome

    _check_standalone(form, standalone)
    derivation = derive()
    outcome = Outcome(derivation.steps)
    writers: dict[str, Callable[[], str]] = {
        "text": derivation.text,
        "latex": lambda: derivation.latex(standalone=standalone),
        "markdown": derivation.markdown,
        "numpy": derivation.numpy,
        "json": lambda: data.render(outcome, result=latex(derivation.formula)),
    }
    _emit(writers[form](), output)
    sys.exit(FAILED if outcome.failures() else PASSED)


def _check_standalone(form: str, standalone: bool) -> None:
    if standalone and form != "latex":
        raise Refusal("--standalone needs --format latex")


def _guard_output(output: Path | None, project: Project) -> None:
    if output is not None and project.has_input(output):
        raise Refusal(f"{output}: is an input of this run, so it is not overwritten")
    if output is not None and not os.path.isdir(output.parent):
        raise Refusal(f"{output}: its folder does not exist")


def _in_colour(output: Path | None) -> bool:
    if output is not None or os.environ.get("NO_COLOR"):
        return False
    on_terminal = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return on_terminal or bool(os.environ.get("FORCE_COLOR"))


@contextmanager
def _writing(name: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Refusal(f"{name}: cannot be written: {(error.strerror or '').lower()}") from None


def _emit(text: str, output: Path | None) -> None:
    from derive.report.output import encode, write_whole

    text = text if text.endswith("\n") else text + "\n"
    if output is None or output == Path("-"):
        with _writing("standard output"):
            click.echo(encode(text), nl=False)
    else:
        with _writing(output):
            write_whole(output, text)


def _complain(message: str) -> None:
    from derive.report.wording import printable

    click.echo(f"error: {printable(message)}", err=True)
