"""A user's tests, as they stood when the first release recorded their baselines."""

import os
from fractions import Fraction

import numpy as np

ERROR = float(os.environ["ERROR"])


def test_single(precision):
    precision.check(1 + ERROR, 1)


def test_unlike_scales(precision):
    references = [np.array([1e12, 3e12]), np.array([1e-6, 2e-6])]
    answers = [references[0] * (1 + ERROR), references[1] * (1 + 9e-7)]
    precision.check(answers, references, normwise=True)


def test_zeros_in_a_list(precision):
    references = [np.array([1e6, 0]), np.array([1.0, 0])]
    precision.check([each + np.array([0, ERROR]) * 1e6 for each in references], references)


class TestGroup:
    def test_exact(self, precision):
        precision.check(Fraction(1, 3) + round(ERROR * 1e9), "1/3", name="third")

    def test_rows_up_to_sign(self, precision):
        rows = [np.array([3.0, 4]), np.array([4.0, -3])]
        precision.check([row * [1 + ERROR, -1] for row in rows], rows, up_to="sign")


def test_hopeless(precision):
    precision.check(1.5, 1)
