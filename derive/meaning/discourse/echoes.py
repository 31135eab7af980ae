"""Finds each expression in a chain that stands nowhere else, though a near copy of it does."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import islice, starmap
from typing import NamedTuple

from derive.meaning.claims import Echo, Posed, Settled, Stance
from derive.meaning.scope import copies
from derive.read.formula.syntax import Syntax

LOOK_AHEAD = 60  # steps and sentences
NEAR = 12  # steps
MAX_ECHOES = 8
MAX_SIDE = 600  # nodes
Step = Posed | Settled | None


def with_echoes(steps: Iterable[Step]) -> Iterator[Step]:
    index = _Index()
    waiting: deque[tuple[Step, int]] = deque()
    for step in steps:
        if isinstance(step, Posed) and not step.is_a_brace:
            index.note(step)
        waiting.append((step, index.steps))
        if len(waiting) > LOOK_AHEAD:
            yield index.told(*waiting.popleft())
    yield from starmap(index.told, waiting)


class _Original(NamedTuple):
    piece: Syntax
    line: int
    step: int


class _Index:
    def __init__(self) -> None:
        self._counts: Counter[Hashable] = Counter()  # of the sides that have each piece
        # By what is left of them without signs and marks: the pieces, each at its latest place.
        self._alike: dict[Hashable, dict[Hashable, _Original]] = defaultdict(dict)
        self._last: tuple[int, Syntax] | None = None
        self.steps = 0

    def note(self, posed: Posed) -> None:
        self.steps += 1
        for side in posed.claim.goal.sides:
            if (posed.chain, side) == self._last or side.size > MAX_SIDE:
                continue
            self._last = posed.chain, side
            for form, piece in _pieces(side).items():
                self._counts[form] += 1
                original = _Original(piece, posed.site.line, self.steps)
                self._alike[copies.form(piece, exact=False)][form] = original

    def told(self, step: Step, at: int) -> Step:
        if not isinstance(step, Posed) or step.claim.stance is not Stance.CONTINUED:
            return step
        side = step.claim.goal.right
        if side.size > MAX_SIDE or not (found := list(islice(self._echoes(side, at), MAX_ECHOES))):
            return step
        echoes, lines = zip(*found, strict=True)
        return replace(step, claim=replace(step.claim, echoes=echoes), echoed=lines)

    def _echoes(self, side: Syntax, at: int) -> Iterator[tuple[Echo, int]]:
        """The largest first. A side that has both forms, as `f(x + h) - f(x - h)`, means both."""
        own = _pieces(side)
        alone = (piece for form, piece in own.items() if self._counts[form] == 1 and piece.end)
        for piece in sorted(alone, key=copies.weight, reverse=True):
            alike = self._alike[copies.form(piece, exact=False)]
            for form in islice(reversed(alike), 4):
                if form not in own:
                    original, line, step = alike[form]
                    yield Echo(piece, original, self._counts[form], abs(step - at) <= NEAR), line


def _pieces(side: Syntax) -> dict[Hashable, Syntax]:
    heavy = (each for each in copies.pieces(side) if copies.weight(each) >= copies.MIN_WEIGHT)
    return {copies.form(each): each for each in heavy}
