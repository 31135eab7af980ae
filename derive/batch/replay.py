"""Gives a run's outcome again, without reading its documents, if no input has changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from typing import NamedTuple

from derive.batch.cache import Cache, is_worth_storing
from derive.batch.footprint import Fact, Footprint, start_observing, still_hold
from derive.batch.run import Reading
from derive.judge.verdict import Step
from derive.report.outcome import Outcome


class _Record(NamedTuple):
    facts: list[Fact]
    steps: Sequence[Step]
    errors: Sequence[str]
    files: Sequence[str]
    unknown_macros: Mapping[str, int]


def replayed(cache: Cache | None, request: object, run: Callable[[Reading], Outcome]) -> Outcome:
    """`request` is all else that the outcome depends on. `run` must look at the disk only inside
    the context that it is given."""
    if cache is None:
        return run(nullcontext)
    key = f"run {os.getcwd()} {request!r}"
    if (record := cache.get(key, _Record)) and still_hold(record.facts):
        return Outcome(*record[1:])
    if not start_observing():
        return run(nullcontext)
    footprint = Footprint()
    outcome = run(footprint.watching)
    facts = footprint.facts
    if outcome.is_whole and is_worth_storing(outcome.steps) and still_hold(facts):
        cache.put(
            key,
            _Record(facts, outcome.steps, outcome.errors, outcome.files, outcome.unknown_macros),
        )
    return outcome
