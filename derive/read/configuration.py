"""Macro definitions in scripts, templates and YAML, each turned into LaTeX that defines it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

_DEFINES = re.compile(r"\\(?:(?:re)?newcommand|providecommand|[gx]?def|let|Declare[A-Z])")
_MACROS = re.compile(r"(?i)macros\b")
_TABLE = re.compile(r"""(?i)macros["'`\]]*\s*(?::\s*Record<[^>]*>\s*)?[:=]\s*\{""")
_SCRIPT = re.compile(r"<script\b([^>]*+)>(.*?)(?:</script>|\Z)", re.DOTALL | re.IGNORECASE)
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*+|\#[^\n]*+|/\*.*?(?:\*/|\Z))
      | (?P<raw>[rR]|String\.raw)?
        (?P<quote>"{3}|'{3}|["'`])(?P<string>(?:\\.|(?!(?P=quote))[^\\])*+)(?P=quote)?
      | (?P<word>\w++) | (?P<mark>[][{}:,+])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\(?:([\\"'`])|n(?![A-Za-z])|\n)""")
_HEADER_KEY = re.compile(r"(?i)header|before|macros|preamble")
_SCRIPTS = (".js", ".mjs", ".cjs", ".ts", ".mts", ".py", ".json")
_DATA = (".yml", ".yaml", ".toml")


def definitions_in(text: str, suffix: str) -> Iterator[str]:
    if suffix in _DATA:
        for key, value in _entries(text, suffix):
            if isinstance(value, str):
                yield from definitions_in(value, ".html")
            elif isinstance(value, dict) and key.lower().endswith(("macros", "math")):
                yield from filter(None, (_definition(*each) for each in value.items()))
    elif suffix in _SCRIPTS:
        yield from _in_script(text)
    else:
        text = _HTML_COMMENT.sub("", text)
        for kind, script in _SCRIPT.findall(text):
            yield from [script] if "math/tex" in kind else _in_script(script)
        if _DEFINES.search(text):
            yield _SCRIPT.sub("", text)


def files_named_in(text: str, suffix: str) -> Iterator[str]:
    """The headers that YAML includes, as Quarto's `include-in-header` does."""
    for key, value in _entries(text, suffix) if suffix in _DATA else ():
        is_name = isinstance(value, str) and re.fullmatch(r"[\w./ -]{1,200}\.\w{2,4}", value)
        if is_name and _HEADER_KEY.search(key):
            yield str(value)


def _entries(text: str, suffix: str) -> Iterator[tuple[str, object]]:
    """Each value, with the keys that lead to it. YAML's tags construct nothing here."""
    if not re.search(r"(?i)macros|math:|header|include-|\\", text):
        return
    import tomllib

    import yaml

    pending: list[tuple[str, object]] = []
    with suppress(yaml.YAMLError, ValueError, RecursionError):
        is_toml = suffix == ".toml"
        pending.append(("", tomllib.loads(text) if is_toml else yaml.load(text, yaml.BaseLoader)))
    seen: set[int] = set()  # aliases share their values
    while pending:
        key, value = pending.pop()
        if id(value) not in seen:
            seen.add(id(value))
            yield key, value
            if isinstance(value, dict):
                pending += ((f"{key[-40:]}.{name}", each) for name, each in reversed(value.items()))
            elif isinstance(value, list):
                pending += ((key, each) for each in reversed(value))


def _definition(name: object, value: object) -> str:
    """From MathJax's `name: [body, count, default]`, or KaTeX's `\\name: body`."""
    if isinstance(value, dict):  # MyST's long form
        value = value.get("macro")
    body, *rest = value if isinstance(value, list) and value else [value]
    if not isinstance(body, str) or not re.fullmatch(r"\\?[A-Za-z]+", str(name)):
        return ""
    count = str(rest[0]) if rest else max(re.findall(r"(?<!#)#(\d)", body), default="0")
    default = f"[{rest[1]}]" if rest[1:] and isinstance(rest[1], str) else ""
    command = "\\" + str(name).removeprefix("\\")
    return rf"\newcommand{{{command}}}[{count}]{default}{{{body}}}"


def _tokens(text: str, start: int = 0) -> Iterator[tuple[str, str, int]]:
    """The kind, the value and the end of each token of JavaScript, JSON or Python."""
    for found in _TOKEN.finditer(text, start):
        if found["quote"]:
            string = found["string"]
            value = string if found["raw"] else _ESCAPE.sub(lambda m: m[1] or "\n", string)
            yield "string", value, found.end()
        elif not found["comment"]:
            yield found["mark"] or "word", found[0], found.end()


def _in_script(text: str) -> Iterator[str]:
    if _DEFINES.search(text):
        yield from (value for kind, value, _ in _tokens(text) if _DEFINES.search(value))
    position = 0
    while _MACROS.search(text, position) and (table := _TABLE.search(text, position)):
        position = len(text)
        depth, entry = 0, list[str]()
        joins = False  # the next string goes on from the last
        for kind, value, end in _tokens(text, table.end()):
            if depth == 0 and kind in ",}":
                if len(entry) > 1 and (latex := _definition(entry[0], entry[1:])):
                    yield latex
                entry = []
                if kind == "}":
                    position = end
                    break
            elif kind == "string" and joins and len(entry) > 1:
                entry[-1] += value
            elif kind == "string" or (kind == "word" and (not entry or value.isdecimal())):
                entry.append(value)
            depth += (kind in "[{") - (kind in "]}")
            joins = kind in ("+", "string")
