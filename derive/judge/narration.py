"""A proof in words. Few are ever shown, so each is told only when it is first read."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from derive.expr.statements import Problem
from derive.judge.verdict import ProofLine
from derive.kernel.certificate import Certificate


class Narration(Sequence[ProofLine]):
    def __init__(self, problem: Problem, certificate: Certificate) -> None:
        self._told_of = problem, certificate

    @cached_property
    def _lines(self) -> tuple[ProofLine, ...]:
        from derive.prover.narrate import narrate

        return tuple(ProofLine(*line) for line in narrate(*self._told_of))

    def __getitem__(self, at: Any) -> Any:
        return self._lines[at]

    def __len__(self) -> int:
        return len(self._lines)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._lines == tuple(other)

    def __hash__(self) -> int:
        return hash(self._lines)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._lines,)

    def __repr__(self) -> str:
        return repr(self._lines)
