"""Options and argument parsing that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from derive.cli.streams import Refusal

_WRITTEN = ("text", "latex", "markdown", "json")

Function = TypeVar("Function", bound=Callable[..., Any])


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


def format_option(*names: str) -> Callable[[Function], Function]:
    choice = click.Choice(names)
    return click.option("--format", "form", type=choice, default="text", help="[default: text]")


def writing_options(*forms: str) -> Callable[[Function], Function]:
    """The options of the commands that write mathematics."""
    standalone = click.option("--standalone", is_flag=True, help="A whole LaTeX document.")
    return lambda command: format_option(*_WRITTEN, *forms)(standalone(output_option(command)))


output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    help="Write to this file, not to standard output.",
)
given_option = click.option(
    "--given", metavar="G", multiple=True, help="A declaration or hypothesis. May be repeated."
)


def check_standalone(form: str, standalone: bool) -> None:
    if standalone and form != "latex":
        raise Refusal("--standalone needs --format latex")
