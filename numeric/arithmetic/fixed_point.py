"""Arrays of integers (`fmpz`) that share one binary point.

FLINT multiplies integer matrices several times faster than matrices of balls, and rounds nothing.
"""

import numpy as np
from flint import arb, fmpz, fmpz_mat

from numeric.arithmetic.arrays import Array, boxed
from numeric.arithmetic.fields import from_flint
from numeric.arithmetic.precision import NeedsPrecision


def from_balls(balls: Array, bits: int) -> tuple[Array, int]:
    """Integers of at most `bits` bits and an exponent; each is within 1 of its ball's centre."""
    if not all(map(arb.is_finite, balls.flat)):
        raise NeedsPrecision
    pairs = [(m, int(e)) for m, e in map(arb.man_exp, map(arb.mid, balls.flat))]
    low = max((e + m.bit_length() for m, e in pairs if m), default=0) - bits
    return boxed((m << e - low if e >= low else m >> low - e for m, e in pairs), balls.shape), low


def to_balls(integers: Array, exponent: int) -> Array:
    return np.asarray(integers * arb((1, exponent)))


def from_floats(floats: Array) -> Array:
    return boxed(map(fmpz, map(int, floats.ravel().tolist())), floats.shape)


def to_floats(integers: Array, point: int = 0) -> Array:
    """The integers over 2**point. They must be under 1,024 bits long."""
    return np.ldexp(integers.astype(np.float64), -point)


def bit_lengths(integers: Array) -> Array:
    lengths = np.fromiter(map(fmpz.bit_length, integers.flat), np.int64, integers.size)
    return lengths.reshape(integers.shape)


def to_flint(integers: Array) -> fmpz_mat:
    return fmpz_mat(*integers.shape, integers.ravel().tolist())


def product(left: Array, right: Array) -> Array:
    return from_flint(to_flint(left) * to_flint(right))
