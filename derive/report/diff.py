"""The repairs as a unified diff. It is of bytes, so that it fits each file as it was saved."""

from __future__ import annotations

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import diff_bytes, unified_diff
from pathlib import Path
from typing import NamedTuple

from derive.judge.verdict import Step
from derive.read.sources import real
from derive.report import wording
from derive.report.outcome import Outcome
from derive.report.repairs import repair
from derive.report.saved import SavedFile, Splice, Unfit

_NEEDS_QUOTES = re.compile(rb'["\\\x00-\x1f\x7f]')


class Patch(NamedTuple):
    content: bytes
    notes: list[str]  # what it leaves out and why, and what it holds


def render(outcome: Outcome) -> Patch:
    by_file: dict[Path, list[Step]] = defaultdict(list)
    findings = outcome.findings()
    notes: list[str] = []
    for step in findings:
        if step.fix is not None:
            by_file[real(Path(step.place.file))].append(step)  # patch follows no link
    # patch refuses a name that is absolute, or that climbs out of its folder.
    here = real(Path())
    base = Path(os.path.commonpath([here, *(path.parent for path in by_file)]))
    content, left_out = b"", 0
    for path, steps in by_file.items():
        old, new, unfit = _repaired(path, steps)
        content += b"".join(_diff(old, new, path.relative_to(base)))
        left_out += len(unfit)
        notes += (
            f"{wording.location(step.place)}: `{step.fix}` is not in the patch: {why}"
            for step, why in unfit
        )
    mended = sum(map(len, by_file.values())) - left_out
    notes.append(f"The patch repairs {mended:,} of {wording.plural(len(findings), 'finding')}.")
    if content and base != here:
        notes.append(f"Its paths start from {base}, so apply it there.")
    return Patch(content, notes)


def _repaired(path: Path, steps: Sequence[Step]) -> tuple[bytes, bytes, list[tuple[Step, str]]]:
    """A file as it is, the same with its repairs, and the steps whose repairs were left out."""
    try:
        file = SavedFile(path)
    except Unfit as why:
        return b"", b"", [(step, str(why)) for step in steps]
    splices: dict[Splice, Step] = {}
    unfit = []
    for step in steps:
        try:
            if (edit := repair(step)) is None:
                raise Unfit("the side that it replaces does not stand alone in the source")
            file.confirm(step.place)
            splices.setdefault(file.splice(edit), step)
        except Unfit as why:
            unfit.append((step, str(why)))
    taken: list[Splice] = []
    for splice in sorted(splices, key=lambda splice: splice.start):
        if taken and splice.start < taken[-1].end:
            unfit.append((splices[splice], "another repair changes the same text"))
        else:
            taken.append(splice)
    return file.data, file.with_splices(taken), unfit


def _diff(old: bytes, new: bytes, path: Path) -> Iterator[bytes]:
    before, after = (io.BytesIO(data).readlines() for data in (old, new))
    for line in diff_bytes(unified_diff, before, after, _name("a", path), _name("b", path)):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _name(side: str, path: Path) -> bytes:
    """As git writes it, and patch reads it."""
    name = os.fsencode(f"{side}/{path.as_posix()}")
    if _NEEDS_QUOTES.search(name):
        return b'"%s"' % _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % found[0][0], name)
    return name + b"\t" * (b" " in name)
