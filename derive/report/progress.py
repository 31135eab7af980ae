"""A progress bar on standard error, which appears only on a terminal and once a run proves long."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from derive.report.wording import printable

_PATIENCE_SECONDS = 1.0


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None]]:
    """Gives a function to call with the share that is done and the file at hand."""
    started = time.monotonic()
    wanted = sys.stderr is not None and sys.stderr.isatty()
    show: Callable[[float, str], None] | None = None
    with ExitStack() as stack:

        def advance(share: float, name: str) -> None:
            nonlocal show
            if show is None and wanted and time.monotonic() - started > _PATIENCE_SECONDS:
                show = _start(stack)
            if show is not None:
                show(share, name)

        yield advance


def _start(stack: ExitStack) -> Callable[[float, str], None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
    task = bar.add_task("", total=1)
    return lambda share, name: bar.update(task, completed=share, description=printable(name[-50:]))
