"""References that share no code with `numeric`: SymPy's rationals and mpmath at 400 digits."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest


def as_mpf(value):
    if isinstance(value, Fraction) or hasattr(value, "q"):
        return mpmath.mpf(int(value.numerator)) / int(value.denominator)
    return mpmath.mpmathify(value.item() if isinstance(value, np.generic) else value)


class Oracle:
    @staticmethod
    def wide(values):
        """Any numbers as an array of mpf or mpc."""
        values = np.array(values.tolist() if hasattr(values, "rows") else values, object)
        return np.array([as_mpf(v) for v in values.flat], object).reshape(values.shape)

    def keeps_promise(self, actual, truth, digits):
        """Assert the promise of `digits`; for float64, 11 digits of the largest entry."""
        kind = {None: float | complex, "exact": Fraction}.get(digits, mpmath.mpf | mpmath.mpc)
        assert all(isinstance(entry, kind) for entry in np.ravel(actual))
        actual, truth = self.wide(actual), self.wide(truth)
        assert actual.shape == truth.shape
        largest = max(map(abs, truth.flat), default=0)
        unit = mpmath.mpf(10) ** -{None: 11, "exact": 390}.get(digits, digits)
        for found, true in zip(actual.flat, truth.flat, strict=True):
            scale = (largest or 1) if digits is None else max(abs(true), unit * largest)
            assert abs(found - true) <= unit * scale, f"{found} is not {true}"

    def close(self, left, right, digits):
        """Assert an identity between computed factors, to the digits that they promise."""
        left, right = self.wide(left), self.wide(right)
        assert left.shape == right.shape
        unit = mpmath.mpf(10) ** (2 - {None: 15, "exact": 390}.get(digits, digits))
        scale = max(map(abs, right.flat), default=0) or 1
        assert max(map(abs, (left - right).flat), default=0) <= unit * scale


@pytest.fixture
def oracle():
    with mpmath.workdps(400):
        yield Oracle()


@pytest.fixture(params=[None, "exact", 40])
def digits(request):
    return request.param


@pytest.fixture(params=[None, 40])
def real_digits(request):
    """The precisions that can hold an irrational answer."""
    return request.param
