"""Writes a file whole or not at all."""

import os
import shutil
from pathlib import Path


def replace_whole(path: Path, content: bytes) -> None:
    """A link stays a link, and the file keeps its permissions."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".derive-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
