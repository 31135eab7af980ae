"""Which files a TeX document may pull in: regular files inside its project, with no cycle."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from derive.read import limits
from derive.read.document import ReadError, Source
from derive.read.sources import load, real, repository_of

_INCLUDE = re.compile(r"\\(?:input|include|subfile|(?:sub)?import)(?![A-Za-z])")


def has_includes(source: Source) -> bool:
    return bool(_INCLUDE.search(source.text))


class Includes:
    """The files of a document that starts at `file`, and that TeX would compile in `folder`."""

    def __init__(self, file: Path, folder: Path | None = None) -> None:
        self.folder = file.parent if folder is None else folder
        self.project = repository_of(self.folder) or real(self.folder)
        self.reached: Counter[Path] = Counter()
        self.missing: list[Path] = []
        self._open = [file]
        self._characters_again = 0

    @contextmanager
    def open(self, name: str, suffix: str, *, lenient: bool) -> Iterator[Source | None]:
        """The named file, or None for a package that is loaded already."""
        path = self._find(name, suffix)
        target = real(path)
        if suffix != ".tex" and self.reached[target]:
            yield None
            return
        if target in map(real, self._open):
            raise ReadError(f"`{name}` is already being read: the files include each other")
        if len(self._open) > limits.INCLUDE_DEPTH:
            raise ReadError(f"`{name}` is more than {limits.INCLUDE_DEPTH} files deep")
        source = load(path, lenient=lenient)
        if self.reached[target]:
            self._characters_again += len(source.text)
            too_often = self.reached[target] >= limits.INCLUDES_OF_ONE_FILE
            if too_often or self._characters_again > limits.FILE_BYTES:
                raise ReadError(f"`{name}` is included too many times")
        self.reached[target] += 1
        self._open.append(path)
        try:
            yield source
        finally:
            self._open.pop()

    def _find(self, name: str, suffix: str) -> Path:
        if not name.isprintable():
            raise ReadError("the name of the file has unprintable characters")
        names = [name + suffix, name] if suffix == ".tex" else [name + suffix]
        folders = dict.fromkeys((self.folder, self._open[-1].parent))
        paths = [Path(os.path.normpath(folder / each)) for folder in folders for each in names]
        inside = [path for path in paths if real(path).is_relative_to(self.project)]
        for path in inside:
            if os.path.isfile(path):
                return path
        if paths[0] not in inside:
            raise ReadError(f"`{name}` is outside the project, so it is not read")
        if suffix == ".tex":
            self.missing.append(real(paths[0]))
        raise ReadError(f"`{name}` is not a file in the project, so it is not read")
