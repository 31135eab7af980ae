"""Least squares for problems so small that NumPy's overhead would be most of the time."""

from numeric.arithmetic import (
    BALL,
    FLOAT,
    RATIONAL,
    Array,
    Digits,
    Field,
    NeedsPrecision,
    from_flint,
)
from numeric.linalg.floating.triangle import gram_factor

# The entries of A and B at which the general methods catch up.
_FEW_ENTRIES = 400
_FEW_FLOATS = 100


def is_small(A: Array, B: Array, digits: Digits) -> bool:
    """Whether `solve_small` applies: few machine numbers, in plainly independent columns."""
    few = A.size + B.size < (_FEW_FLOATS if digits is None else _FEW_ENTRIES)
    return (
        few and A.dtype != object and B.dtype != object and gram_factor(FLOAT.lift(A)) is not None
    )


def solve_small(A: Array, B: Array, field: Field) -> Array:
    """The normal equations, without leaving FLINT. A float64 answer is the exact one, rounded."""
    if field is BALL:
        left, right = BALL.to_flint(A), BALL.to_flint(B)
    else:
        left, right = (RATIONAL.to_flint(RATIONAL.lift(array)) for array in (A, B))
    transposed = left.transpose()
    try:
        X = from_flint((transposed * left).solve(transposed * right))
    except ZeroDivisionError:
        raise NeedsPrecision from None
    return FLOAT.lift(X) if field is FLOAT else X
