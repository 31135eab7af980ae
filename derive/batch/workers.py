"""Hands documents to other processes, when there is enough work to pay for starting them."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import chain, islice

from derive.batch.judging import Judged, Task, judge

# Each worker must import SymPy, which costs about as much as judging this many tokens.
_TOKENS_PER_WORKER = 4_000
_SECONDS_BETWEEN_LOOKS_AT_THE_PARENT = 0.5


class WorkerLost(Exception):
    """A worker was killed, and the others with it."""


def judge_all(
    tasks: Iterator[Task], jobs: int | None, progress: Callable[[float], None]
) -> Iterator[Judged]:
    """In order. Tasks are drawn as they are needed, so that few documents are held at once."""
    workers, drawn = _workers(tasks, jobs)
    if workers < 2:
        return (judge(task, progress) for task in chain(drawn, tasks))
    return _in_parallel(chain(drawn, tasks), workers)


def _workers(tasks: Iterator[Task], jobs: int | None) -> tuple[int, list[Task]]:
    """How many to start, and the tasks that were drawn to learn that."""
    if jobs is None and "joblib" in sys.modules:  # the caller may have chosen a backend, as Dask's
        chosen: int = sys.modules["joblib"].effective_n_jobs(None)
        jobs = chosen if chosen > 1 else None
    if jobs is not None:
        drawn = list(islice(tasks, jobs))
        return len(drawn), drawn
    drawn, total, largest, worth = [], 0, 0, 0
    while worth < (os.cpu_count() or 1) and (task := next(tasks, None)):
        drawn.append(task)
        total, largest = total + task.size, max(largest, task.size)
        worth = min(len(drawn), (total - largest) // _TOKENS_PER_WORKER)
    if worth < 2:
        return 1, drawn
    from joblib import cpu_count  # which heeds a container's limits

    return min(worth, int(cpu_count())), drawn


def _in_parallel(tasks: Iterable[Task], workers: int) -> Iterator[Judged]:
    """Workers are sent items, not paths, so they need not share the caller's disk."""
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, delayed
    from joblib.parallel import LokyBackend, get_active_backend

    backend = get_active_backend()[0]
    streams = backend.supports_return_generator
    ours = {"initializer": _end_with, "initargs": (os.getpid(),)}
    parallel = Parallel(
        n_jobs=workers,
        return_as="generator" if streams else "list",
        **(ours if isinstance(backend, LokyBackend) else {}),
    )
    warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # on an early end
    try:
        with _deaf_to_ctrl_c() if streams else nullcontext():
            results = parallel(delayed(judge)(task) for task in tasks)
        yield from results
    except BrokenExecutor:
        raise WorkerLost from None


def _end_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers, so each watches for that."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_LOOKS_AT_THE_PARENT)
        os._exit(1)

    if os.name == "posix":  # elsewhere, an orphan still names its old parent
        threading.Thread(target=watch, daemon=True).start()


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
