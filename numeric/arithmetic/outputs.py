"""Turn FLINT's numbers into the caller's. Nothing here reads or sets mpmath's precision."""

import math
import numbers
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, fmpq

from numeric.arithmetic.inputs import Array, boxed

# Few enough that an answer such as 2 comes out as 2, not as its ball's centre.
_ROUNDING_BITS = 4


def bits_for(digits: int) -> int:
    """Bits of relative accuracy that keep an error under a quarter of 10^-digits."""
    return math.ceil(digits * math.log2(10)) + 2


@numbers.Rational.register
class _LowestTerms:
    """Lets `Fraction` skip a gcd that FLINT has already taken, the main cost for long numbers."""

    def __init__(self, rational: fmpq) -> None:
        self.numerator, self.denominator = int(rational.p), int(rational.q)


def to_fractions(rationals: Array) -> Array:
    """An array of `fmpq` as an array of `Fraction`."""
    reduced: Any = map(_LowestTerms, rationals.flat)
    return boxed(map(Fraction, reduced), rationals.shape)


def to_mpfs(balls: Array, digits: int) -> Array | None:
    """An array of `arb` as an array of `mpf`, or None if the balls do not prove the promise.

    The promise: each entry is within 10^-digits of the truth, relative to the larger of its own
    size and 10^-digits of the largest entry. An entry that may be zero is returned as zero.
    """
    from mpmath import mp
    from mpmath.libmp import MPZ

    bits = bits_for(digits)
    entries = balls.ravel().tolist()
    loose = np.flatnonzero(np.fromiter(map(arb.rel_accuracy_bits, entries), np.int64) < bits)
    if len(loose):
        if not all(entry.is_finite() for entry in entries):
            return None
        allowed = max(entry.abs_lower() for entry in entries) * arb((1, -2 * bits))
        for index in loose:
            if not entries[index].rad() <= allowed:
                return None
            if entries[index].contains(0):
                entries[index] = arb(0)
    kept, rounded = bits + _ROUNDING_BITS, []
    # mpmath's own rounding would take a fifth of the time of a whole decomposition.
    for odd, exponent in map(arb.man_exp, map(arb.mid, entries)):
        signed = int(odd)
        mantissa, shift = abs(signed), 0
        if (excess := mantissa.bit_length() - kept) > 0:
            mantissa, shift = ((mantissa >> excess - 1) + 1) >> 1, excess
            if not mantissa & 1:
                zeros = (mantissa & -mantissa).bit_length() - 1
                mantissa, shift = mantissa >> zeros, excess + zeros
        sign = 1 if signed < 0 else 0
        rounded.append((sign, MPZ(mantissa), int(exponent) + shift, mantissa.bit_length()))
    return boxed(map(mp.make_mpf, rounded), balls.shape)
