"""Numbers in, numbers out, and the three arithmetics in between.

Matrices travel as NumPy arrays: of float64, or of objects that are FLINT rationals (`fmpq`) or
balls (`arb`). A computation that keeps the `digits` promise looks like this:

    >>> A = read_array([[2, 0], [0, "0.1"]], "A", exact=True, ndim=2)
    >>> [inverse] = evaluate(lambda field: [field.solve(field.lift(A), field.eye(2))], 30)
    >>> inverse[1, 1]
    mpf('10.0')
"""

from numeric.arithmetic.arrays import Array
from numeric.arithmetic.fields import BALL, FLOAT, RATIONAL, Field, from_flint
from numeric.arithmetic.inputs import Digits, read_array, read_digits, to_rational
from numeric.arithmetic.outputs import bits_for, to_fractions, to_mpfs
from numeric.arithmetic.precision import NeedsPrecision, working_precision
from numeric.arithmetic.promise import ROUNDED, certify, evaluate

__all__ = [
    "BALL",
    "FLOAT",
    "RATIONAL",
    "ROUNDED",
    "Array",
    "Digits",
    "Field",
    "NeedsPrecision",
    "bits_for",
    "certify",
    "evaluate",
    "from_flint",
    "read_array",
    "read_digits",
    "to_fractions",
    "to_mpfs",
    "to_rational",
    "working_precision",
]
