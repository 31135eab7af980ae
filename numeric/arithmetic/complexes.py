"""Complex entries, in each arithmetic: complex128, `Gaussian` rationals and `acb` balls.

The *real form* of a complex matrix has the block [[a, -b], [b, a]] for each entry a + bi. Sums,
products, adjoints and inverses carry over to it, so the real methods serve complex input.
"""

from typing import Any

import numpy as np
from flint import acb, arb, fmpq, fmpz

from numeric.arithmetic.arrays import Array, boxed

_REAL = (fmpq, fmpz, int)
_ZERO = fmpq(0)


class Gaussian:
    """A complex number with rational parts."""

    __slots__ = ("imag", "real")

    def __init__(self, real: Any, imag: Any = 0) -> None:
        self.real, self.imag = fmpq(real), fmpq(imag)

    def conjugate(self) -> "Gaussian":
        return Gaussian(self.real, -self.imag)

    def __bool__(self) -> bool:
        return bool(self.real or self.imag)

    def __eq__(self, other: object) -> bool:
        return bool((self.real, self.imag) == split(other))

    def __hash__(self) -> int:
        return hash((self.real, self.imag) if self.imag else self.real)

    def __neg__(self) -> "Gaussian":
        return Gaussian(-self.real, -self.imag)

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, (Gaussian, *_REAL)):
            return NotImplemented
        real, imag = split(other)
        return Gaussian(self.real + real, self.imag + imag)

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, (Gaussian, *_REAL)):
            return NotImplemented
        real, imag = split(other)
        return Gaussian(self.real * real - self.imag * imag, self.real * imag + self.imag * real)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __truediv__(self, other: Any) -> Any:
        return self * (fmpq(1) / other)

    def __rtruediv__(self, other: Any) -> Any:
        return self.conjugate() * other * (1 / (self.real**2 + self.imag**2))


_COMPLEX = frozenset({Gaussian, acb, complex})


def split(entry: Any) -> tuple[Any, Any]:
    """The real and imaginary parts of one number."""
    if type(entry) is fmpq:
        return entry, _ZERO
    return getattr(entry, "real", entry), getattr(entry, "imag", 0)


def is_complex(*arrays: Array) -> bool:
    """Whether any entry is of a complex type, whatever its value."""
    return any(
        not _COMPLEX.isdisjoint(map(type, array.flat))
        if array.dtype == object
        else array.dtype.kind == "c"
        for array in arrays
    )


def parts(array: Array) -> tuple[Array, Array]:
    if array.dtype != object:
        return array.real, array.imag
    pairs = list(map(split, array.flat))
    real, imag = (boxed((pair[k] for pair in pairs), array.shape) for k in (0, 1))
    return real, imag


def real_part(array: Array) -> Array:
    return parts(array)[0] if is_complex(array) else array


def from_parts(real: Array, imag: Array) -> Array:
    """Complex entries from two arrays of floats, of rationals or of balls."""
    if real.dtype != object:
        return np.stack([real, imag], axis=-1).view(np.complex128)[..., 0]
    kind = acb if real.size and type(real.flat[0]) is arb else Gaussian
    return boxed(map(kind, real.flat, imag.flat), real.shape)


def conjugate(array: Array) -> Array:
    if not is_complex(array):
        return array
    if array.dtype != object:
        return np.asarray(array.conj())
    return boxed((e.conjugate() if type(e) in _COMPLEX else e for e in array.flat), array.shape)


def adjoint(matrix: Array) -> Array:
    return conjugate(matrix).T


def squared_sizes(array: Array) -> Array:
    if not is_complex(array):
        return np.asarray(array * array)
    real, imag = parts(array)
    return np.asarray(real * real + imag * imag)


def real_form(matrix: Array) -> Array:
    """Of floats or of rationals."""
    real, imag = parts(matrix)
    form = np.empty((2 * len(matrix), 2 * matrix.shape[1]), real.dtype)
    form[::2, ::2] = form[1::2, 1::2] = real
    form[1::2, ::2], form[::2, 1::2] = imag, -imag
    return form


def real_columns(matrix: Array) -> Array:
    """Every other column of the real form, which is enough for a right side."""
    return np.stack(parts(matrix), axis=1).reshape(2 * len(matrix), matrix.shape[1])


def from_real_columns(columns: Array) -> Array:
    return from_parts(columns[::2], columns[1::2])


def from_real_form(form: Array) -> Array:
    return from_real_columns(form[:, ::2])
