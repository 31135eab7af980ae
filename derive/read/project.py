"""From the paths that a user names to the documents of one run, each read once."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from derive.read import limits
from derive.read.document import ReadError
from derive.read.files import SUFFIXES, Document, open_document, read_document
from derive.read.settings import Settings, settings_in
from derive.read.sources import decode, load, real, repository_of, source_of
from derive.read.tex.includes import has_includes

if TYPE_CHECKING:
    from derive.read.tex.roots import Roots

STDIN = Path("-")
_GENERATED_FOLDERS = {"node_modules", "site-packages", "__pycache__", "_build", "_site", "_book"}
_NOT_NOTES = re.compile(r"(?:.*requirements.*|constraints.*|cmakelists|licen[cs]e.*|robots)\.txt")


class Project:
    """`files` are the documents to check, in order. A file that another includes is not one."""

    def __init__(
        self, paths: Sequence[Path], *, stdin_name: str | None = None, force_exclude: bool = False
    ) -> None:
        self.errors: list[str] = []
        self._stdin_name = stdin_name
        self._settings: dict[Path, Settings | None] = {}
        self._read_ahead: dict[Path, Document] = {}
        self._inputs: set[Path] = set()
        named: dict[Path, Path] = {}
        for path in paths:
            is_folder = path != STDIN and os.path.isdir(path)
            for file in self._walk(path) if is_folder else [path]:
                if is_folder or not (force_exclude and self.excludes(file)):
                    named.setdefault(real(file), file)
        self._named = set(named)
        self.files = self._without_included(list(named.values()))

    def documents(self) -> Iterator[Document | ReadError]:
        """One for each of `files`, read only when it is asked for."""
        for file in self.files:
            try:
                ahead = self._read_ahead.pop(file, None)
                yield ahead or self._read(file)
            except ReadError as error:
                yield error

    def has_input(self, path: Path) -> bool:
        """Whether the run has read this file so far, or is sure to."""
        roots = self.__dict__.get("_roots")
        inputs = (*self._named, *self._inputs, *(roots.inputs if roots else ()))
        return os.path.exists(path) and any(
            os.path.exists(each) and os.path.samefile(each, path) for each in inputs
        )

    def hides(self, file: str) -> bool:
        """Whether the settings exclude a file that a document included."""
        return real(Path(file)) not in self._named and self.excludes(Path(file))

    def excludes(self, path: Path) -> bool:
        settings = self._settings_for(path.parent)
        return settings is not None and settings.excludes(path)

    @cached_property
    def _roots(self) -> Roots:
        from derive.read.tex.roots import Roots

        return Roots()

    def _settings_for(self, folder: Path) -> Settings | None:
        """The nearest settings, or None if they are broken, which is reported once."""
        folder = real(folder)
        passed = []
        settings: Settings | None = Settings()
        for each in (folder, *folder.parents):
            if each in self._settings:
                settings = self._settings[each]
                break
            passed.append(each)
            try:
                found = settings_in(Path(os.path.relpath(each)))
            except ReadError as error:
                self.errors.append(str(error))
                settings = None
                break
            if found and found.file:
                self._inputs.add(found.file)
            if found or os.path.exists(each / ".git"):
                settings = found or settings
                break
        self._settings.update(dict.fromkeys(passed, settings))
        return settings

    def _walk(self, top: Path) -> list[Path]:
        def complain(error: OSError) -> None:
            self.errors.append(f"{error.filename}: {(error.strerror or 'unreadable').lower()}")

        project = repository_of(top) or real(top)
        files, seen = [], False
        for name, folders, names in os.walk(top, onerror=complain):
            folder = Path(name)
            seen = seen or any(self.excludes(folder / each) for each in folders)
            folders[:] = [each for each in sorted(folders) if self._is_searched(folder / each)]
            for file in (folder / each for each in sorted(names) if _is_document(each)):
                seen = True
                if self.excludes(file):
                    continue
                if real(file).is_relative_to(project):
                    files.append(file)
                else:
                    self.errors.append(f"{file}: a link that leaves the project; name its target")
        if not seen:
            self.errors.append(f"{top}: holds no file to check ({', '.join(SUFFIXES)})")
        return files

    def _is_searched(self, folder: Path) -> bool:
        generated = folder.name.startswith(".") or folder.name in _GENERATED_FOLDERS
        return not (generated or os.path.exists(folder / "pyvenv.cfg") or self.excludes(folder))

    def _without_included(self, files: list[Path]) -> list[Path]:
        """Read ahead the TeX files that include others, roots first, to learn what they reach."""
        parents = []
        for file in files:
            if file.suffix.lower() == ".tex" and len(files) > 1:
                with suppress(ReadError):  # it is reported when its turn comes
                    if has_includes(source := load(file)):
                        parents.append((r"\documentclass" not in source.text, file))
        included: set[Path] = set()
        for _, file in sorted(parents, key=lambda parent: parent[0]):
            if real(file) not in included:
                with suppress(ReadError):
                    self._read_ahead[file] = self._read(file)
                    included |= self._read_ahead[file].included
        return [file for file in files if real(file) not in included]

    def _read(self, file: Path) -> Document:
        settings = self._settings_for(file.parent)
        if settings is None:
            raise ReadError(f"{file}: not checked, since the project's settings cannot be read")
        table = settings.macros.copy() if settings.macros else None
        if file == STDIN:
            name = self._stdin_name or "<stdin>"
            data = sys.stdin.buffer.read(limits.NOTEBOOK_BYTES + 1) if sys.stdin else b""
            source = source_of(decode(data, name), name)
            suffix = Path(name).suffix.lower() or (
                ".tex" if source.text.lstrip().startswith(r"\documentclass") else ".md"
            )
            roots = self._roots if self._stdin_name and suffix == ".tex" else None
            document = read_document(source, suffix, roots, table)
        else:
            roots = self._roots if file.suffix.lower() == ".tex" else None
            document = open_document(file, roots, table)
        self._inputs |= document.included
        items = [*settings.assumptions, *document.items]
        return replace(document, items=items, ignore=settings.ignore)


def _is_document(name: str) -> bool:
    name = name.lower()
    return name.endswith(SUFFIXES) and name[0] != "." and not _NOT_NOTES.fullmatch(name)
