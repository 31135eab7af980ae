"""The catalogue. Each public module here is one entry: its docstring is the title, and its
`write(page)` writes the derivation and returns the final formula. Its `SCRIPT` derives the same
with SymPy, and compares that with a function `formula`, which is made from the final formula."""

from __future__ import annotations

import ast
from importlib import import_module
from importlib.resources import files
from typing import TYPE_CHECKING

from derive.generate.errors import GenerationError

if TYPE_CHECKING:
    from derive.generate.derivation import Derivation


def names() -> dict[str, str]:
    """Each entry's name and title, found without importing it, or SymPy."""
    titles = {}
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".py") and not file.name.startswith("_"):
            title = ast.get_docstring(ast.parse(file.read_text(encoding="utf-8"))) or ""
            titles[file.name.removesuffix(".py").replace("_", "-")] = title.removesuffix(".")
    return titles


def show(name: str) -> Derivation:
    titles = names()
    if name not in titles:
        raise GenerationError(f"the catalogue has no `{name}`; it has {', '.join(titles)}")
    from derive.generate.derivation import Derivation
    from derive.generate.page import Page

    page = Page(titles[name])
    entry = import_module(f"{__name__}.{name.replace('-', '_')}")
    result = entry.write(page)

    def script() -> str:
        from derive.expr.latex import latex
        from derive.generate.scripts.script import Script

        written = Script(page.title)
        written.function("formula", result)
        written.add(entry.SCRIPT)
        return written.source(latex(result))

    return Derivation(page, result, script=script)
