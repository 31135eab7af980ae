"""Searches for the most plausible guesses under which some formulas are well formed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from operator import itemgetter
from typing import TypeVar

from derive.expr.sizes import ShapeError
from derive.meaning.errors import Clash, Misfit, Unsupported
from derive.meaning.scope import letters
from derive.meaning.scope.premises import Premises
from derive.meaning.scope.scope import Scope
from derive.meaning.shapes.elaborate import Elaborator
from derive.meaning.shapes.survey import Survey
from derive.meaning.shapes.workspace import (
    MISFITS_ARE_ATOMS,
    OLD_DECLARATIONS,
    SCALARS_ONLY,
    Choices,
    Workspace,
)

MAX_GUESSES = 60
MAX_WORK = 1_200  # syntax nodes that one search may read
T = TypeVar("T")


class Guesser:
    def __init__(self, scope: Scope, premises: Premises, survey: Survey) -> None:
        self.scope, self.premises, self.survey = scope, premises, survey
        self.work = 0  # syntax nodes read in all attempts

    def attempt(self, read: Callable[[Workspace], T], choices: Choices) -> T:
        work = Elaborator(self.scope, self.premises, self.survey, choices)
        try:
            return read(work)
        except Clash as clash:
            if work.shapes.is_informal:
                why = f"{clash}, unless the text leaves something to be understood"
                clash = Misfit(why, clash.guesses)
            clash.options = work.options
            raise clash from None
        except ShapeError as error:
            raise Unsupported(f"its shapes could not be settled: {error}") from None
        finally:
            self.work += work.nodes_read

    def search(self, read: Callable[[Workspace], T], start: Choices | None = None) -> T:
        """Try the likeliest guesses, then change those that each clash blames, fewest first."""
        if start:
            with suppress(Clash, Unsupported):
                return self.attempt(read, start)
        try:
            return self._search(read, {})
        except Misfit:
            if not self.scope.usage.shows("computed"):
                with suppress(Clash, Unsupported):
                    return self._search(read, {MISFITS_ARE_ATOMS: 1})
            raise

    def _search(self, read: Callable[[Workspace], T], base: Choices) -> T:
        try:
            return self.attempt(read, base)
        except Clash as clash:
            first = clash
        scalars = [{**base, SCALARS_ONLY: 1}] if first.guesses else []
        is_of_arrays = self.survey.shows_matrices or self.survey.multiplies_capitals
        likely = [*(() if is_of_arrays else scalars), *_changes(base, first)]
        queue = [(cost(each), each) for each in likely]
        seen: set[frozenset[tuple[str, int]]] = set()
        budget = self.work + MAX_WORK // (1 + len(base))
        while queue and len(seen) < MAX_GUESSES and self.work < budget:
            queue.sort(key=itemgetter(0))
            _, choices = queue.pop(0)
            if (key := frozenset(choices.items())) not in seen:
                seen.add(key)
                try:
                    return self.attempt(read, choices)
                except Clash as clash:
                    queue += [(cost(each), each) for each in _changes(choices, clash)]
                except Unsupported:
                    continue
        for choices in scalars:
            with suppress(Clash, Unsupported):
                return self.attempt(read, choices)
        if first.is_of_named_sizes and not queue:
            first.guesses = frozenset()  # every other guess was tried, so none is to blame
        raise first


def cost(choices: Choices) -> int:
    """To take a capital for less than a matrix is the last resort: it proves too much."""
    narrowed = sum(about.startswith("kind") and letters.is_capital(about[5:]) for about in choices)
    return 2 * sum(choices.values()) + 6 * narrowed - (OLD_DECLARATIONS in choices)


def _changes(choices: Choices, clash: Clash) -> list[dict[str, int]]:
    return [
        {**choices, about: option}
        for about in sorted(clash.guesses - choices.keys())
        for option in range(1, clash.options.get(about, 0))
    ]
