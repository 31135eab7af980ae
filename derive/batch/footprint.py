"""All that reading a project learnt from the disk. While that holds, reading it again is waste.

A document also depends on files that are absent, such as a settings file or an `\\input`. So the
reader's calls are observed, as a build tool would, and the reader need keep no list of them.
"""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from hashlib import sha256
from pathlib import Path
from typing import Any

from derive.read import limits

Fact = tuple[str, str, str]  # what was asked, of which path, and the answer

_QUESTION_OF_EVENT = {"open": "content", "os.scandir": "names", "os.listdir": "names"}
_watcher: ContextVar[Footprint | None] = ContextVar("watcher", default=None)
_stat, _lstat = os.stat, os.lstat


class Footprint:
    def __init__(self) -> None:
        self._answers: dict[tuple[str, str], str] = {}

    @property
    def facts(self) -> list[Fact]:
        return [(*asked, answer) for asked, answer in self._answers.items()]

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Only this thread is watched."""
        outer = _watcher.set(self)
        try:
            yield
        finally:
            _watcher.reset(outer)

    def note(self, question: str, path: object) -> None:
        if not isinstance(path, str | bytes | os.PathLike):
            return
        asked = question, os.fsdecode(path)
        if asked not in self._answers and not asked[1].endswith(".pyc"):
            self._answers[asked] = ""  # so that answering is not noted in its turn
            self._answers[asked] = _answer(*asked)


def still_hold(facts: Iterable[Fact]) -> bool:
    return all(_answer(question, path) == answer for question, path, answer in facts)


@cache
def start_observing() -> bool:
    """For the rest of the process. False where Python has ways to a file that cannot be seen."""
    sys.addaudithook(_on_event)
    os.stat, os.lstat = _observed(_stat), _observed(_lstat)  # these raise no audit event
    tests = os.path.exists, os.path.isfile, os.path.isdir, os.path.realpath, Path.is_file
    for test in tests:
        with (probe := Footprint()).watching():
            test(Path(__file__))
        if not probe.facts:
            return False
    return True


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _QUESTION_OF_EVENT and (watcher := _watcher.get()):
        watcher.note(_QUESTION_OF_EVENT[event], arguments[0])


def _observed(function: Callable[..., os.stat_result]) -> Any:
    @wraps(function)
    def observed(path: Any, *arguments: Any, **options: Any) -> os.stat_result:
        if watcher := _watcher.get():
            watcher.note("kind", path)
        return function(path, *arguments, **options)

    for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        if function in able:
            able.add(observed)
    return observed


def _answer(question: str, path: str) -> str:
    try:
        if question == "kind":
            target = os.readlink(path) if stat.S_ISLNK(_lstat(path).st_mode) else ""
            return f"{_stat(path).st_mode} {target!a}"
        if question == "names":
            with os.scandir(path) as entries:
                names = sorted((each.name, each.is_dir(), each.is_symlink()) for each in entries)
            return sha256(ascii(names).encode()).hexdigest()
        if not stat.S_ISREG(_stat(path).st_mode):
            return os.urandom(16).hex()  # what a pipe gave, it will not give again
        with open(path, "rb") as file:
            size = min(_stat(path).st_size, limits.NOTEBOOK_BYTES) + 1
            return sha256(file.read(size)).hexdigest()
    except (OSError, ValueError) as error:
        return type(error).__name__
