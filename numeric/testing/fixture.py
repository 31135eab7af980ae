"""The object that the `precision` fixture gives to a test."""

from contextlib import suppress
from pathlib import Path

import pytest

from numeric.errors import InvalidInput
from numeric.testing.baselines import Checks, Pooled
from numeric.testing.digits import (
    Comparison,
    UpTo,
    compare,
    compare_pooled,
    require_number,
    round_down,
)

# One algorithm's error differs by up to several times between BLAS kernels.
_SLACK = 1.0


class Precision:
    """Compares one test's correct digits with those recorded for it."""

    def __init__(self, test: str, path: Path, recorded: Checks, *, updating: bool) -> None:
        self.test, self.path, self.recorded = test, path, recorded
        self.measured: Checks = {}
        self.notes: list[str] = []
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
        self.measured[name] = shown = round_down(found.earned)
        if self._updating or name not in self.recorded:
            if _cannot_fail(shown, slack):
                raise AssertionError(
                    f"check {name} has {shown} correct digits, too few to record: a baseline needs "
                    f"one digit, and more than the slack of {slack}, or no loss could fail it\n"
                    f"{found.evidence}"
                )
            if self._updating:
                return found.earned
            pytest.fail(
                f"no precision baseline for check {name} of {self.test}, which has {shown} correct "
                f"digits.\nRecord it with `pytest --precision-update`, and commit {self.path.name}",
                pytrace=False,
            )
        if isinstance(self.recorded[name], Pooled):
            with suppress(InvalidInput):  # problems that differ in size cannot have been pooled
                found = compare_pooled(actual, reference, normwise=normwise, up_to=up_to)
        self._hold_to_record(name, found, slack)
        return found.earned

    def _hold_to_record(self, name: str, found: Comparison, slack: float) -> None:
        __tracebackhide__ = True
        recorded, worst = self.recorded[name], self.measured[name]
        # Version 1 took some float32 values for float64, and let them earn as many digits.
        if (found.digits if isinstance(recorded, Pooled) else found.earned) < recorded - slack:
            raise AssertionError(
                f"precision fell from {recorded} to {round_down(found.earned)} correct digits "
                f"(check {name}; the slack is {slack})\n{found.evidence}\n"
                "If the loss is intended, record it with `pytest --precision-update`"
            )
        if _cannot_fail(recorded, slack):
            self.notes.append(f"check {name}: its baseline of {recorded} digits guards nothing")
        elif isinstance(recorded, Pooled) and worst < round_down(found.earned):
            self.notes.append(
                f"check {name}: its baseline of {recorded} digits pools the problems, and the "
                f"worst now has {worst}. Guard that one with `pytest --precision-update`"
            )


def _cannot_fail(digits: float, slack: float) -> bool:
    return digits < 1 or digits <= slack
