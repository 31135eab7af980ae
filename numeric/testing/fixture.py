"""The object that the `precision` fixture gives to a test."""

from pathlib import Path

import pytest

from numeric.errors import InvalidInput
from numeric.testing.baselines import Checks
from numeric.testing.digits import UpTo, capacity, compare, require_number, round_down

# One algorithm's error differs by up to several times between BLAS kernels.
_SLACK = 1.0


class Precision:
    """Compares one test's correct digits with those recorded for it."""

    def __init__(self, test: str, path: Path, recorded: Checks, *, updating: bool) -> None:
        self.test, self.path, self.recorded = test, path, recorded
        self.measured: Checks = {}
        self._updating, self._unnamed = updating, 0

    def check(
        self,
        actual: object,
        reference: object,
        *,
        name: str | None = None,
        normwise: bool = False,
        up_to: UpTo = None,
        slack: float = _SLACK,
    ) -> float:
        """Fail if `actual` has over `slack` fewer correct digits than recorded; return the count.

        A test's checks are told apart by `name`, or else by their order. `normwise` and `up_to` are
        those of `correct_digits`. Under `--precision-update` the count is recorded instead.
        """
        __tracebackhide__ = True
        require_number(slack, "slack")
        self._unnamed += name is None
        name = str(self._unnamed if name is None else name)
        if name in self.measured:
            raise InvalidInput(f"{self.test} has two checks named {name!r}")
        found = compare(actual, reference, normwise=normwise, up_to=up_to)
        if not found.usable:
            raise AssertionError(f"no digit is correct\n{found.evidence}")
        digits = min(found.digits, capacity(actual))
        self.measured[name] = shown = round_down(digits)
        if self._updating:
            return digits
        if name not in self.recorded:
            pytest.fail(
                f"no precision baseline for check {name} of {self.test}, which has {shown} correct "
                f"digits.\nRecord it with `pytest --precision-update`, and commit {self.path.name}",
                pytrace=False,
            )
        if digits < self.recorded[name] - slack:
            raise AssertionError(
                f"precision fell from {self.recorded[name]} to {shown} correct digits "
                f"(check {name}; the slack is {slack})\n{found.evidence}\n"
                "If the loss is intended, record it with `pytest --precision-update`"
            )
        return digits
