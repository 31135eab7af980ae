"""Arrays whose entries may be Python objects."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def boxed(entries: Iterable[Any], shape: tuple[int, ...]) -> Array:
    """An object array of the entries, without NumPy's slow search for sequences among them."""
    return np.fromiter(entries, object, math.prod(shape)).reshape(shape)


def place(name: str, index: Iterable[Any]) -> str:
    """How a message names an entry: `A[2, 0]`, or just `A` for a scalar."""
    position = ", ".join(str(int(i)) for i in index)
    return f"{name}[{position}]" if position else name


def ldexp(floats: Array, exponents: Any) -> Array:
    """NumPy's `ldexp`, for complex128 too."""
    if floats.dtype.kind != "c":
        return np.asarray(np.ldexp(floats, exponents))
    return np.asarray(np.ldexp(floats.real, exponents) + 1j * np.ldexp(floats.imag, exponents))
