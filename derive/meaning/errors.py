"""Why a formula cannot be given a meaning."""

from __future__ import annotations


class InputError(ValueError):
    """A claim, an expression or a given that cannot be used. The message says why, on one line."""


class Unsupported(Exception):
    """Outside what we understand. The formula may well be right."""


class Clash(Exception):
    """Shapes that cannot agree under the present guesses."""

    def __init__(self, message: str, guesses: frozenset[str], *, in_sum: bool = False) -> None:
        super().__init__(message)
        self.guesses = guesses  # those that, made otherwise, might avoid it
        self.options: dict[str, int] = {}  # how many ways each guess can go
        self.in_sum = in_sum  # NumPy-style broadcasting might be meant


class Misfit(Clash):
    """A clash that steers the guesses, but is too likely our own misreading to be reported."""
