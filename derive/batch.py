"""Checks the documents of a project, in parallel when that pays."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from derive.judge.verdict import Step
from derive.read.document import Formula, Item, ReadError
from derive.read.files import Document
from derive.read.project import Project
from derive.read.sources import real
from derive.report.outcome import Outcome

# Each worker must import SymPy, which costs about as much as checking this much text.
_BYTES_PER_WORKER = 25_000

# FLINT's precision is global, so the threads of one process, as in a Dask worker, take turns.
_ONE_AT_A_TIME = threading.Lock()

Progress = Callable[[float, str], None]


class _Judged(NamedTuple):
    name: str
    steps: list[Step]
    error: str | None = None


def check_project(
    project: Project,
    jobs: int | None = None,
    *,
    keep_documents: bool = False,
    progress: Progress = lambda share, name: None,
) -> Outcome:
    """The outcome is the same for any number of `jobs`: results are taken in the files' order."""
    sizes = [_size(file) for file in project.files]
    total, done = sum(sizes), 0
    documents: list[Document] = []

    def tasks() -> Iterator[tuple[str, Sequence[Item] | ReadError]]:
        for file, document in zip(project.files, project.documents(), strict=True):
            if isinstance(document, ReadError):
                yield str(file), document
                continue
            if keep_documents:
                documents.append(document)
            yield document.name, document.items

    def within(at: int) -> Progress:
        return lambda share, name: progress((done + share * sizes[at]) / total, name)

    workers = _workers(jobs, sizes)
    results: Iterable[_Judged]
    if workers == 1:
        results = (_judge(*task, within(at)) for at, task in enumerate(tasks()))
    else:
        results = _in_parallel(tasks(), workers)
    collected, errors, files = _Steps(project), [], []
    for at, judged in enumerate(results):
        collected.add(at, judged.steps)
        if judged.error:
            errors.append(judged.error)
        else:
            files.append(judged.name)
        done += sizes[at]
        progress(done / total, judged.name)
    included = (s.place.file for s in collected.steps if not s.place.file.endswith(".toml"))
    files = list(dict.fromkeys([*files, *included]))
    return Outcome(collected.steps, [*project.errors, *errors], files, documents)


def _size(file: Path) -> int:
    size = os.path.getsize(file) if os.path.isfile(file) else 0
    # A notebook is mostly code and pictures.
    return 1 + (min(size, _BYTES_PER_WORKER) if file.suffix == ".ipynb" else size)


def _workers(jobs: int | None, sizes: list[int]) -> int:
    if len(sizes) < 2:
        return 1
    if jobs is not None:
        return min(jobs, len(sizes))
    if "joblib" in sys.modules:  # the caller may have chosen a backend, such as Dask's
        chosen: int = sys.modules["joblib"].effective_n_jobs(None)
        if chosen > 1:
            return chosen
    worth = min(len(sizes), (sum(sizes) - max(sizes)) // _BYTES_PER_WORKER)
    if worth < 2:
        return 1
    from joblib import cpu_count

    return min(worth, int(cpu_count()))


def _in_parallel(
    tasks: Iterable[tuple[str, Sequence[Item] | ReadError]], workers: int
) -> Iterable[_Judged]:
    """Workers are sent items, not paths, so they need not share the caller's disk."""
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    streams = get_active_backend()[0].supports_return_generator
    parallel = Parallel(n_jobs=workers, return_as="generator" if streams else "list")
    with _deaf_to_ctrl_c() if streams else nullcontext():
        results: Iterable[_Judged] = parallel(delayed(_judge)(*task) for task in tasks)
    return results


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """Workers started meanwhile stay so, and print no traceback: their parent stops them."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _judge(
    name: str, items: Sequence[Item] | ReadError, progress: Progress | None = None
) -> _Judged:
    if isinstance(items, ReadError):
        return _Judged(name, [], str(items))
    from derive.judge.steps import judge_document

    formulas = (item for item in items if isinstance(item, Formula))
    expected = 1 + sum(token.text == "=" for formula in formulas for token in formula.tokens)
    steps: list[Step] = []
    try:
        with _ONE_AT_A_TIME:
            for step in judge_document(items):
                steps.append(step)
                if progress:
                    progress(min(len(steps) / expected, 1), name)
    except Exception as error:  # a fault of ours in one file must not lose the others
        where = f" after line {steps[-1].place.end_line}" if steps else ""
        return _Judged(name, steps, f"{name}: internal error{where}, a fault in derive: {error!r}")
    return _Judged(name, steps)


class _Steps:
    """A file that is reached twice is reported once, as the first document read it."""

    def __init__(self, project: Project) -> None:
        self.steps: list[Step] = []
        self._project = project
        self._owners: dict[Path, int] = {}

    def add(self, document: int, steps: Sequence[Step]) -> None:
        owned = {
            file
            for file in {step.place.file for step in steps}
            if self._owners.setdefault(real(Path(file)), document) == document
            and not self._project.hides(file)
        }
        distinct = {(step.place, step.latex, step.verdict): step for step in steps}
        self.steps += (step for step in distinct.values() if step.place.file in owned)
