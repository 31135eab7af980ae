"""Files as text."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from derive.read import limits
from derive.read.document import Item, ReadError, Source


class Taken(NamedTuple):
    """A stretch of a Markdown file that is not Markdown, such as a formula, and its items."""

    start: int
    end: int
    items: Sequence[Item]


class Sheet(NamedTuple):
    """A Markdown file or cell, with what is needed to typeset it."""

    source: Source
    taken: Sequence[Taken]


def source_of(text: str, name: str, cell: int | None = None) -> Source:
    return Source(name, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), cell)


def decode(data: bytes, name: str, *, lenient: bool = False) -> str:
    """`lenient` suits a file that is wanted only for its macros."""
    limit = limits.NOTEBOOK_BYTES if name.lower().endswith(".ipynb") else limits.FILE_BYTES
    if len(data) > limit:
        raise ReadError(f"{name}: larger than the limit of {limit // 1_000_000} MB")
    try:
        return data.decode("utf-8-sig", "replace" if lenient else "strict")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ReadError(f"{name}:{line}: not UTF-8 text; save the file as UTF-8") from None


def load(path: Path, *, lenient: bool = False) -> Source:
    try:
        if path.exists() and not path.is_file():
            raise ReadError(f"{path}: not a regular file")
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size, limits.NOTEBOOK_BYTES) + 1)
    except OSError as error:
        raise ReadError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
    return source_of(decode(data, str(path), lenient=lenient), str(path))


def real(path: Path) -> Path:
    """Like `Path.resolve`, but a loop of links is no error until the file is opened."""
    return Path(os.path.realpath(path))


def repository_of(folder: Path) -> Path | None:
    folder = real(folder)
    return next((up for up in (folder, *folder.parents) if os.path.exists(up / ".git")), None)
