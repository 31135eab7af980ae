"""The judging of one document, which is what a worker is given to do."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from derive.judge.verdict import Step
from derive.read.document import Formula, Item

if TYPE_CHECKING:
    from derive.judge.docket import Rule

# FLINT's precision is global, so the threads of one process, as in a Dask worker, take turns.
_ONE_AT_A_TIME = threading.Lock()


class Task(NamedTuple):
    name: str
    items: Sequence[Item]
    proofs: bool  # telling a proof costs about as much as finding it, and few are shown
    beyond: frozenset[str] = frozenset()  # judging stops at the first step in one of these files
    rule: Rule | None = None

    @property
    def size(self) -> int:
        return sum(len(item.tokens) for item in self.items if isinstance(item, Formula))


class Judged(NamedTuple):
    steps: list[Step]
    error: str | None = None


def judge(task: Task, progress: Callable[[float], None] = lambda share: None) -> Judged:
    from derive.judge.steps import judge_document

    formulas = (item for item in task.items if isinstance(item, Formula))
    expected = 1 + sum(token.text == "=" for formula in formulas for token in formula.tokens)
    steps: list[Step] = []
    try:
        with _ONE_AT_A_TIME:
            for step in judge_document(task.items, task.rule):
                if step.place.file in task.beyond:
                    break
                steps.append(replace(step, proof=None) if step.proof and not task.proofs else step)
                progress(min(len(steps) / expected, 1))
    except Exception as error:  # a fault of ours in one file must not lose the others
        where = f" after line {steps[-1].place.end_line}" if steps else ""
        return Judged(steps, f"{task.name}: internal error{where}, a fault in derive: {error!r}")
    return Judged(steps)
