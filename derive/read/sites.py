"""The macros that a site or a book keeps in its configuration. It is read as data, never run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from derive.read import limits
from derive.read.configuration import definitions_in, files_named_in
from derive.read.document import ReadError, Source
from derive.read.macros.table import Table
from derive.read.maths import Maths
from derive.read.sources import folders_above, load, real, repository_of
from derive.read.tex.styles import forget_typesetting

_FILES = """preamble.sty preamble.tex macros.tex mathjax.js _config.yml _config.yaml _output.yml
_quarto.yml _metadata.yml myst.yml mkdocs.yml hugo.toml hugo.yaml config.toml conf.py
docusaurus.config.js docusaurus.config.ts .vscode/settings.json""".split()
# Where generators keep the scripts and the templates of every page.
_FOLDERS = """javascripts javascript js assets/js assets/javascripts static/js _static _includes
_layouts _templates layouts overrides theme .vitepress .vuepress""".split()
_FRONT_MATTER = re.compile(r"\s*+---[^\S\n]*\n(.{1,20000}?)\n---", re.DOTALL)
_VENDORED = re.compile(r"(?i)node_modules|dist|cache|vendor|mathjax.*|katex.*")
_ASSET = re.compile(r"(?!.*\.(?:min|bundle)\.).*\.(?:[cm]?[jt]s|html?|liquid|njk|tex|sty|md)")


class Sites:
    """Reads each folder's configuration once, however many pages lie under it."""

    def __init__(self) -> None:
        self.inputs: set[Path] = set()  # the files that gave macros
        self._definitions: dict[Path, list[str]] = {}
        self._tables: dict[Path, Table] = {}

    def table(self, folder: Path) -> Table:
        """The macros of a page in this folder. The nearest definition of each holds."""
        if folder not in self._tables:
            maths = Maths()
            for each in reversed(list(folders_above(folder))):
                for latex in self._defined_in(each):
                    maths.define_all(Source("", latex))
            forget_typesetting(maths.table, {})
            self._tables[folder] = maths.table
        return self._tables[folder].copy()

    def add_headers(self, table: Table, page: Source) -> None:
        """The macros of the files that a page's front matter names."""
        front = _FRONT_MATTER.match(page.text)
        folder = Path(page.file).parent
        for name in files_named_in(front[1], ".yml") if front else ():
            for latex in self._read(folder / name, repository_of(folder) or real(folder)):
                Maths(table).define_all(Source("", latex))

    def _defined_in(self, folder: Path) -> list[str]:
        if (key := real(folder)) not in self._definitions:
            project = repository_of(folder) or key
            files = [*_assets(folder), *(folder / name for name in _FILES)]
            self._definitions[key] = [
                latex for file in files for latex in self._read(file, project, follow=True)
            ]
        return self._definitions[key]

    def _read(self, file: Path, project: Path, *, follow: bool = False) -> Iterator[str]:
        """With `follow`, also the headers that it names."""
        if not os.path.isfile(file) or not real(file).is_relative_to(project):
            return
        with suppress(ReadError, OSError):  # its macros are then reported as unknown
            if os.path.getsize(file) > limits.CONFIGURATION_BYTES:
                return
            text = load(file).text
            for name in files_named_in(text, file.suffix) if follow else ():
                yield from self._read(file.parent / name, project)
            for latex in definitions_in(text, file.suffix):
                self.inputs.add(file)
                yield latex


def _assets(folder: Path) -> Iterator[Path]:
    tops = (folder / name for name in _FOLDERS if os.path.isdir(folder / name))
    return islice((file for top in tops for file in _files_under(top)), limits.CONFIGURATION_FILES)


def _files_under(top: Path) -> Iterator[Path]:
    for name, folders, files in os.walk(top):
        is_deep = len(Path(name).parts) - len(top.parts) >= 2
        folders[:] = (
            [] if is_deep else sorted(each for each in folders if not _VENDORED.fullmatch(each))
        )
        yield from (Path(name, each) for each in sorted(files) if _ASSET.fullmatch(each))
