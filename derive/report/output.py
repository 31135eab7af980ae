"""Writes a report to a file, whole or not at all."""

from __future__ import annotations

from pathlib import Path

from numeric.files import replace_whole


def encode(text: str) -> bytes:
    # A file name or a notebook can hold lone surrogates.
    return text.encode("utf-8", "backslashreplace")


def write_whole(path: Path, text: str) -> None:
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        path.write_bytes(encode(text))
    else:
        replace_whole(path, encode(text))
