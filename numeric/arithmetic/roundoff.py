"""How finely the caller's floats were rounded. Reading them as float64 forgets that."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np

from numeric.arithmetic.arrays import Array

EPSILON = 2.0**-52
# The spacing of floats near 1: one for a whole matrix, or one for each column.
Roundoff: TypeAlias = float | Array

_NARROW = {"bfloat16": 2.0**-7, "float16": 2.0**-10, "float32": 2.0**-23, "complex64": 2.0**-23}


def roundoff_of(value: Any) -> Roundoff:
    """Of an array, a frame or nested lists. It is never finer than float64's."""
    if type(value) is np.ndarray and value.dtype != object:
        return _of_type(value.dtype)
    if hasattr(value, "columns") and hasattr(value, "dtypes"):
        return np.array([_of_type(dtype) for dtype in value.dtypes])
    if isinstance(value, np.ndarray) and value.dtype == object:
        return max(map(_of_type, set(map(type, value.flat))), default=EPSILON)
    if not isinstance(value, list | tuple):
        return _of_type(getattr(value, "dtype", float))
    if set(map(type, value)) <= {int, float, str}:
        return EPSILON
    return max(coarsest(roundoff_of(item)) for item in value)


def coarsest(roundoff: Roundoff) -> float:
    return roundoff if isinstance(roundoff, float) else float(roundoff.max())


def paired(roundoff: Roundoff) -> Roundoff:
    """For the real form of a complex matrix."""
    return roundoff if isinstance(roundoff, float) else roundoff.repeat(2)


@cache
def _of_type(kind: Any) -> float:
    """By name, which NumPy, pandas, Polars and PyTorch all spell alike."""
    name = str(getattr(kind, "numpy_dtype", kind)).lower()
    return next((spacing for word, spacing in _NARROW.items() if word in name), EPSILON)
