"""The way into the reader: a file, a text or one formula, as items."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from derive.read.comments import assumption
from derive.read.document import Assume, Formula, Item, ReadError, Source, Span, Unreadable
from derive.read.macros.table import Table
from derive.read.maths import Maths, trimmed
from derive.read.sources import Sheet, load, source_of

if TYPE_CHECKING:
    from derive.read.tex.roots import Roots

SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".tex", ".txt", ".ipynb")
_WRAPPERS = (("$$", "$$"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)"))


@dataclass(frozen=True)
class Document:
    name: str
    items: list[Item]
    sheets: tuple[Sheet, ...] = ()  # its text or its cells, if it is Markdown
    included: frozenset[Path] = frozenset()  # the real paths of the other files that it read
    ignore: tuple[str, ...] = ()  # the codes of the alarms that its project's settings silence


def read_document(
    source: Source, suffix: str, roots: Roots | None = None, table: Table | None = None
) -> Document:
    """With `roots`, the source is a file on disk. `table` holds the project's own macros."""
    # Each kind of reader compiles its own patterns, so only the one that is needed is loaded.
    table = table or Table()
    if suffix == ".tex":
        from derive.read.tex.includes import Includes
        from derive.read.tex.reader import TexReader

        path = Path(source.file)
        folder, inherited, given = roots.context(path, source) if roots else (Path(), Table(), ())
        inherited.macros = table.macros | inherited.macros
        includes = Includes(path, folder)
        items = [*given, *TexReader(includes, inherited).read(source)]
        return Document(source.file, items, included=frozenset(includes.reached))
    if suffix == ".txt":
        from derive.read.plain import read_plain

        return Document(source.file, read_plain(source, Maths(table)))
    from derive.read.markdown.notebook import markdown_cells
    from derive.read.markdown.scan import read_markdown

    cells = markdown_cells(source) if suffix == ".ipynb" else [source]
    maths = Maths(table)
    read = [read_markdown(cell, maths) for cell in cells]
    items = [item for cell_items, _ in read for item in cell_items]
    return Document(source.file, items, tuple(sheet for _, sheet in read))


def open_document(path: Path, roots: Roots | None = None, table: Table | None = None) -> Document:
    source, suffix = load(path), path.suffix.lower()
    if suffix not in SUFFIXES:
        raise ReadError(f"{path}: not a kind of file that derive reads ({', '.join(SUFFIXES)})")
    if suffix == ".tex" and roots is None:
        from derive.read.tex.roots import Roots

        roots = Roots()
    return read_document(source, suffix, roots, table)


def read_file(path: Path) -> list[Item]:
    return open_document(path).items


def read_text(text: str, name: str, suffix: str = ".md") -> list[Item]:
    return read_document(source_of(text, name), suffix).items


def read_formula(latex: str, name: str) -> Formula:
    """One formula, as on the command line. Raises `ReadError` if its macros fail."""
    source = source_of(latex, name)
    span = trimmed(source, 0, len(source.text))
    for opener, closer in _WRAPPERS:
        inside = span.text[len(opener) : -len(closer)]
        if span.text == opener + inside + closer and closer not in inside:
            span = trimmed(source, span.start + len(opener), span.end - len(closer))
            break
    for item in Maths().formula(span, display=True):
        if isinstance(item, Unreadable):
            raise ReadError(f"{name}: {item.reason}")
        return item
    raise ReadError(f"{name}: the formula is empty")


def read_given(text: str, name: str) -> Assume:
    """A bare formula, or a sentence with formulas in it. Raises `ReadError` like `read_formula`."""
    source = source_of(text, name)
    item = assumption(Span(source, 0, len(source.text)), Maths())
    if isinstance(item, Unreadable):
        raise ReadError(f"{name}: {item.reason}")
    return item
