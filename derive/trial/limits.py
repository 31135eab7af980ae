"""Why an evaluation can stop, and the count of its work."""

from __future__ import annotations

MAX_EXPONENT = 10_000
MAX_BITS = 100_000  # in the numerator or denominator of one exact number
MAX_ENTRIES = 20_000  # in one matrix
MAX_TERMS = 10_000  # in one sum or product


class NoValue(Exception):
    """The expression has no value here that we can give. The message says why."""

    hypothesis: object = None  # the one that was being met, if any


class Undefined(NoValue):
    """Something written does not exist at this point."""

    culprit: object = None  # the innermost node that has no value


class NoLimit(Undefined):
    """A limit is infinite here, or does not exist."""


class Diverges(Undefined):
    """Of a series, a sequence or an integral."""


class Singular(Undefined):
    """An inverse is taken of a matrix that has none."""


class Imprecise(NoValue):
    """A ball is too wide to tell whether something exists."""


class Unsupported(NoValue):
    """The value may exist, but we cannot compute it."""


class TooLarge(NoValue):
    """A stated limit is passed."""


class OutOfSteps(NoValue):
    """The meter has run out."""


class Meter:
    """Counts steps of about a microsecond, so that results never depend on the clock."""

    __slots__ = ("limit", "max_entries", "max_terms", "used")

    def __init__(
        self, limit: float, max_entries: float = MAX_ENTRIES, max_terms: float = MAX_TERMS
    ) -> None:
        self.used = 0
        self.limit = limit
        self.max_entries = max_entries
        self.max_terms = max_terms

    def charge(self, steps: int) -> None:
        if self.used + steps > self.limit:
            raise OutOfSteps("one sample takes more steps than the limit for trials")
        self.used += steps

    def allocate(self, rows: int, columns: int) -> None:
        """Call before making a matrix entry by entry."""
        if rows * columns > self.max_entries:
            raise TooLarge(
                f"a {rows} × {columns} matrix is past the limit of {self.max_entries:,} entries"
            )
        self.charge(1 + rows * columns // 3)

    def span(self, lower: int, upper: int) -> range:
        if upper - lower >= self.max_terms:
            raise TooLarge(f"an index runs past the limit of {self.max_terms:,} terms")
        return range(lower, upper + 1)
