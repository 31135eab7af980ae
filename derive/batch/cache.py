"""Plain data that earlier runs left in the user's cache folder.

Each entry is one file, which is replaced whole and begins with a checksum of its key and content.
So runs need no lock, and an entry that is damaged, or cannot be read or written, is merely a miss.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import msgspec

from derive.judge.verdict import Step
from derive.read.document import Item, Source, Span, Token

_BYTES_KEPT = 200_000_000
_ENTRIES_KEPT = 5_000
_QUOTED_CHARACTERS = 20_000_000  # each step of a very long line would repeat it
_OUR_FILES = re.compile(r"[0-9a-f]{64}\.(?:entry|[0-9a-f]{16}\.draft)")

Value = TypeVar("Value")


def user_cache() -> Cache | None:
    """None if the user has turned it off."""
    if os.environ.get("DERIVE_NO_CACHE", "") not in ("", "0"):
        return None
    from platformdirs import user_cache_path

    return Cache(Path(os.environ.get("DERIVE_CACHE_DIR") or user_cache_path("derive", False)))


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._has_grown = False

    def get(self, key: str, kind: type[Value]) -> Value | None:
        path = self._path(key)
        try:
            checksum, _, content = path.read_bytes().partition(b"\n")
            if checksum != _checksum(path, content):
                return None
            with suppress(OSError):
                os.utime(path)  # the entries that were used longest ago are dropped first
            return msgspec.json.decode(content, type=kind)
        except (OSError, msgspec.DecodeError):
            return None

    def put(self, key: str, value: object) -> None:
        path = self._path(key)
        draft = path.with_suffix(f".{os.urandom(8).hex()}.draft")
        with suppress(OSError, UnicodeError):  # a name or a notebook can hold lone surrogates
            content = msgspec.json.encode(value, enc_hook=tuple)  # a proof is a lazy sequence
            self._folder.mkdir(0o700, parents=True, exist_ok=True)  # it quotes private documents
            draft.write_bytes(_checksum(path, content) + b"\n" + content)
            draft.replace(path)
            self._has_grown = True

    def trim(self) -> None:
        if not self._has_grown:
            return
        self._has_grown = False
        with suppress(OSError), os.scandir(self._folder) as listing:
            files = [
                (each.stat(), each.path) for each in listing if _OUR_FILES.fullmatch(each.name)
            ]
            size = 0
            for count, (status, path) in enumerate(sorted(files, key=lambda f: -f[0].st_mtime)):
                size += status.st_size
                if size > _BYTES_KEPT or count >= _ENTRIES_KEPT:
                    os.unlink(path)

    def _path(self, key: str) -> Path:
        return self._folder / f"{sha256(_edition() + ascii(key).encode()).hexdigest()}.entry"


def is_worth_storing(steps: Sequence[Step]) -> bool:
    """A lack of memory came from the machine, and not from the text."""
    quoted = sum(len(line) for step in steps for _, line in step.place.excerpt)
    faults = (step.message for step in steps if step.code == "internal-error")
    return quoted <= _QUOTED_CHARACTERS and not any("MemoryError" in each for each in faults)


def digest_of(items: Sequence[Item]) -> str:
    """Of all that the judge is told: settings, macros and included files are in the items."""
    digest = sha256()
    sources: dict[Source, int] = {}

    def plain(value: object) -> object:
        if isinstance(value, Span):
            return [sources.setdefault(value.source, len(sources)), value.start, value.end]
        if isinstance(value, tuple | list):
            return value if value and isinstance(value[0], Token) else [*map(plain, value)]
        if is_dataclass(value):
            fields = value.__dataclass_fields__
            return [type(value).__name__, *(plain(getattr(value, name)) for name in fields)]
        return value

    content = [plain(items), [(source.file, source.cell, source.text) for source in sources]]
    try:
        digest.update(msgspec.msgpack.encode(content))
    except (UnicodeError, TypeError):
        digest.update(ascii(content).encode())
    return digest.hexdigest()


def _checksum(path: Path, content: bytes) -> bytes:
    return sha256(path.name.encode() + content).hexdigest().encode()


@cache
def _edition() -> bytes:
    """derive's own code, and not its version's number, which a checkout keeps as it changes."""
    digest = sha256(sys.version.encode())
    for (
        place
    ) in sys.path:  # the libraries' versions, far sooner than `importlib.metadata` gives them
        with suppress(OSError):
            installed = (name for name in os.listdir(place) if name.endswith("-info"))
            digest.update("".join(map(ascii, sorted(installed))).encode())
    top = Path(__file__).parents[2]
    for package in ("derive", "numeric"):
        for folder, folders, names in os.walk(top / package):
            folders[:] = sorted(set(folders) - {"__pycache__"})
            for name in sorted(names):
                with suppress(OSError), open(os.path.join(folder, name), "rb") as file:
                    digest.update(file.read())
    return digest.digest()
