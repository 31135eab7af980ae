"""Writes a report to a file, whole or not at all."""

from __future__ import annotations

import os
import shutil
from pathlib import Path


def encode(text: str) -> bytes:
    # A file name or a notebook can hold lone surrogates.
    return text.encode("utf-8", "backslashreplace")


def write_whole(path: Path, text: str) -> None:
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        path.write_bytes(encode(text))
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".derive-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(encode(text))
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
