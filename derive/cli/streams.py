"""What a command gives back: its output, its complaints and its exit status."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

PASSED, FAILED, COULD_NOT_RUN = 0, 1, 2


class Refusal(click.ClickException):
    exit_code = COULD_NOT_RUN

    def show(self, file: object = None) -> None:
        complain(self.message)


def in_colour(output: Path | None) -> bool:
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


def emit(content: str | bytes, output: Path | None) -> None:
    from derive.report.output import encode, write_whole

    if isinstance(content, str):
        content = encode(content if content.endswith("\n") else content + "\n")
    if output is None or output == Path("-"):
        with _writing("standard output"):
            click.echo(content, nl=False)
    else:
        with _writing(output):
            write_whole(output, content)


def complain(message: str) -> None:
    remark(f"error: {message}")


def remark(message: str) -> None:
    from derive.report.wording import printable

    click.echo(printable(message), err=True)
