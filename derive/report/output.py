"""Reports as files."""

from __future__ import annotations

import re
from pathlib import Path

from numeric.files import replace_whole

_ENDS = 4096  # bytes
_SUMMARY = r"(?:Checked [\d,]+ of [\d,]+ claims?|Found no claim to check)\b.*\n(?:.+\n){0,2}"
# How each format begins and ends. Notes that merely quote a report match neither.
_REPORTS = (
    (rf"[a-z-]+(?:\[[\w-]+\])?: .*\n +--> |{_SUMMARY}\Z", rf"^{_SUMMARY}"),
    (r'\{\n "steps": \[', r"^\}\n"),
    (r'\{\n "\$schema": "[^"]*sarif', r"^\}\n"),
    (r"::(?:error|warning|notice) ", r"^::notice title=derive::.*\n"),
    (r"<!doctype html>\n(?:.*\n)*?<title>derive: ", r"^</html>\n"),
    (r'--- "?a/.*\n\+\+\+ "?b/.*\n@@ ', r"^[-+ \\].*\n"),
    (r"\Z", r"\A"),  # an empty patch
)


def encode(text: str) -> bytes:
    # A file name or a notebook can hold lone surrogates.
    return text.encode("utf-8", "backslashreplace")


def write_whole(path: Path, content: bytes) -> None:
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        path.write_bytes(content)
    else:
        replace_whole(path, content)


def is_report(path: Path) -> bool:
    """Whether a file holds what `derive check` wrote, and nothing else."""
    try:
        data = path.read_bytes() if path.is_file() else b"?"
    except OSError:
        return False
    head, tail = (end.decode("utf-8", "replace") for end in (data[:_ENDS], data[-_ENDS:]))
    return any(
        re.match(opening, head) and re.search(closing + r"\Z", tail, re.MULTILINE)
        for opening, closing in _REPORTS
    )
