"""Count the correct digits of numerical code, and notice when a change loses some.

>>> from numeric.testing import correct_digits
>>> round(correct_digits(3.1416, "3.14159265358979"), 1)
5.6
"""

from typing import TYPE_CHECKING

from numeric.lazy import lazy_names

if TYPE_CHECKING:
    from numeric.testing.digits import assert_digits, correct_digits
    from numeric.testing.problems import (
        Problem,
        definite_matrix,
        hilbert,
        lauchli,
        least_squares_problem,
        nonnormal_matrix,
        orthogonal_matrix,
        random_matrix,
        vandermonde,
    )
    from numeric.testing.sweeps import Sweep, sweep

__all__ = [
    "Problem",
    "Sweep",
    "assert_digits",
    "correct_digits",
    "definite_matrix",
    "hilbert",
    "lauchli",
    "least_squares_problem",
    "nonnormal_matrix",
    "orthogonal_matrix",
    "random_matrix",
    "sweep",
    "vandermonde",
]

__getattr__, __dir__ = lazy_names(
    __name__,
    {
        "digits": ["assert_digits", "correct_digits"],
        "problems": [
            "Problem",
            "definite_matrix",
            "hilbert",
            "lauchli",
            "least_squares_problem",
            "nonnormal_matrix",
            "orthogonal_matrix",
            "random_matrix",
            "vandermonde",
        ],
        "sweeps": ["Sweep", "sweep"],
    },
)
