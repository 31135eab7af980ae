"""A project's settings: `[tool.derive]` in a pyproject.toml, or the whole of a derive.toml."""

from __future__ import annotations

import os
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from derive.read.comments import assumption
from derive.read.document import Assume, ReadError, Source, Span, Unreadable
from derive.read.macros.table import Table
from derive.read.maths import Maths
from derive.read.sources import load, real, relative

_KEYS = ("assume", "exclude", "ignore", "macros")


@dataclass(frozen=True)
class Settings:
    file: Path | None = None
    assumptions: tuple[Assume, ...] = ()
    exclude: tuple[str, ...] = ()
    macros: Table | None = None
    ignore: tuple[str, ...] = ()  # the codes of the alarms to silence

    def excludes(self, path: Path) -> bool:
        """As in .gitignore, a pattern with no `/` inside matches a name at any depth."""
        if self.file is None or not self.exclude:
            return False
        parts = relative(real(path.parent) / path.name, real(self.file.parent)).parts
        prefixes = ["/".join(parts[: count + 1]) for count in range(len(parts))]
        for pattern in (each.rstrip("/") for each in self.exclude):
            anchored = pattern.removeprefix("./").removeprefix("/")
            spellings = {anchored, anchored.replace("**/", "")}
            names = prefixes if "/" in pattern else parts
            if any(fnmatchcase(name, spelling) for name in names for spelling in spellings):
                return True
        return False


def settings_in(folder: Path) -> Settings | None:
    """The settings that this very folder holds."""
    for name in ("derive.toml", "pyproject.toml"):
        file = folder / name
        if not os.path.isfile(file):
            continue
        source = load(file)
        if name == "pyproject.toml" and "derive" not in source.text:
            continue
        content = _parse(source)
        match content:
            case {"tool": {"derive": table}}:
                return _settings(file, source, table)
            case _ if name == "derive.toml":
                return _settings(file, source, content)
    return None


def _parse(source: Source) -> dict[str, object]:
    import tomllib

    try:
        return tomllib.loads(source.text)
    except (ValueError, RecursionError) as error:
        advice = "; put LaTeX in single quotes" if "\\" in str(error) else ""
        raise ReadError(f"{source.file}: not valid TOML: {error}{advice}") from None


def _settings(file: Path, source: Source, table: object) -> Settings:
    if not isinstance(table, dict):
        raise ReadError(f"{file}: `tool.derive` must be a table")
    for key, value in table.items():
        if key not in _KEYS:
            raise ReadError(f"{file}: unknown setting `{key}`; there are {', '.join(_KEYS)}")
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise ReadError(f"{file}: `{key}` must be a list of strings")
        # In double quotes, TOML turns the `\t` of `\times` into a tab.
        if any(control in each for each in value for control in "\t\b\f\r"):
            raise ReadError(
                f"{file}: `{key}` holds a control character; put LaTeX in single quotes"
            )
    maths = Maths()
    for text in table.get("macros", ()):
        for item in maths.formula(_span(source, text), display=False):
            reason = item.reason if isinstance(item, Unreadable) else f"`{text}` is no definition"
            raise ReadError(f"{file}: in `macros`: {reason}")
    assumptions = []
    for text in table.get("assume", ()):
        assumed = assumption(_span(source, text), maths)
        if isinstance(assumed, Unreadable):
            raise ReadError(f"{file}: in `assume`: {assumed.reason}")
        assumptions.append(Assume(assumed.items, standing=True))
    exclude, ignore = (tuple(table.get(key, ())) for key in ("exclude", "ignore"))
    return Settings(file, tuple(assumptions), exclude, maths.table, ignore)


def _span(source: Source, text: str) -> Span:
    at = source.text.find(text)
    if at < 0:  # it was written with escapes
        return Span(Source(source.file, text), 0, len(text))
    return Span(source, at, at + len(text))
