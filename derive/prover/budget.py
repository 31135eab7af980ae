"""The limit on a search, which counts steps so that a result never depends on the machine."""

from __future__ import annotations

from derive.algebra.poly import Poly


class OutOfSteps(Exception):
    """The search has used its whole budget."""


class Budget:
    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise OutOfSteps

    def spend_on(self, poly: Poly) -> None:
        """Charge for handling a term, by how many factors it has in all."""
        self.spend(sum(1 + len(monomial) + len(word) for monomial, word in poly.terms) // 4)
