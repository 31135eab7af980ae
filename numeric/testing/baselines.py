"""The file of recorded digits that sits beside a test module.

    {"version": 2, "tests": {"test_solve[hard]": {"1": 9.4, "residual": "exact"}}}

Each test maps its checks, by name or by position, to their digits.

Version 1 counted a list of problems as one array, where version 2 counts the worst of them. The
one count cannot be worked out from the other, so each of version 1 becomes {"pooled": 9.4}, and is
compared as it was measured until its test is recorded again.
"""

import json
import math
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from numeric.errors import DamagedBaseline
from numeric.files import replace_whole

VERSION = 2
_EXACT = "exact"  # JSON has no infinity

Checks: TypeAlias = dict[str, float]


class Pooled(float):
    """A count that took a list of problems as one array."""


def load(path: Path) -> dict[str, Checks]:
    """Each test's checks; none if there is no file."""
    return {
        test: {name: _count(value) for name, value in checks.items()}
        for test, checks in _read(path)["tests"].items()
    }


def _count(value: Any) -> float:
    if isinstance(value, dict):
        return Pooled(_count(value["pooled"]))
    return math.inf if value == _EXACT else float(value)


def update(path: Path, tests: Mapping[str, Checks]) -> None:
    """Replace these tests' entries and keep the rest. A reader sees the old file or the new."""
    path = path.resolve()
    with _locked(path.parent):
        document = _read(path)
        for test, checks in tests.items():
            document["tests"][test] = {
                name: _EXACT if math.isinf(digits) else digits for name, digits in checks.items()
            }
        document["tests"] = {k: checks for k, checks in sorted(document["tests"].items()) if checks}
        replace_whole(path, (json.dumps(document, indent=2) + "\n").encode())


def _read(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        _validate(document, path)
    except FileNotFoundError:
        return {"version": VERSION, "tests": {}}
    except DamagedBaseline:
        raise
    except (OSError, ValueError, RecursionError) as error:
        raise DamagedBaseline(
            f"{path} is damaged: {error}. It was left as it is. Restore it from version control, "
            "or delete it and run pytest --precision-update"
        ) from None
    return _migrated(document)


def _migrated(document: dict[str, Any]) -> dict[str, Any]:
    if document["version"] == 1:
        for checks in document["tests"].values():
            checks.update({name: {"pooled": digits} for name, digits in checks.items()})
    return document | {"version": VERSION}


def _validate(document: Any, path: Path) -> None:
    version = document.get("version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError('it has no valid "version"')
    if version > VERSION:
        raise DamagedBaseline(
            f"{path} has format version {version}, but this release reads up to {VERSION}. "
            "It was left as it is; upgrade to use it"
        )
    if not isinstance(document.get("tests"), dict):
        raise ValueError('it has no "tests" object')
    for test, checks in document["tests"].items():
        if not (isinstance(checks, dict) and all(_is_digits(v, version) for v in checks.values())):
            raise ValueError(f"the entry for {test} does not map each check to its digits")


def _is_digits(value: Any, version: int) -> bool:
    if version > 1 and isinstance(value, dict) and list(value) == ["pooled"]:
        value = value["pooled"]
    return bool(value == _EXACT or (type(value) in (int, float) and 0 <= value < sys.maxsize))


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A careless merge can leave a key twice, and JSON would silently keep the last."""
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key!r} occurs twice")
        mapping[key] = value
    return mapping


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Make separate pytest runs take turns. Locking the folder leaves no file behind."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
