"""Turn FLINT's numbers into the caller's. Nothing here reads or sets mpmath's precision."""

import math
import numbers
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import acb, arb, fmpq

from numeric.arithmetic.arrays import Array, boxed
from numeric.arithmetic.complexes import from_parts, is_complex, parts
from numeric.errors import Irrational

RawFloat: TypeAlias = tuple[int, Any, int, int]  # mpmath's sign, mantissa, exponent and bit count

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
    if is_complex(rationals):
        rationals, imaginary = parts(rationals)
        _require_real(imaginary)
    reduced: Any = map(_LowestTerms, rationals.flat)
    return boxed(map(Fraction, reduced), rationals.shape)


def join_real_columns(columns: Array) -> Array:
    """The complex answer whose parts are alternate rows of a real answer."""
    real, imag = columns[::2], columns[1::2]
    if columns.dtype != object:
        return from_parts(real, imag)
    if isinstance(real.flat[0], Fraction):
        _require_real(imag)
        return real.copy()
    return mpcs([x._mpf_ for x in real.flat], [x._mpf_ for x in imag.flat], real.shape)


def _require_real(imaginary: Array) -> None:
    if any(imaginary.flat):
        raise Irrational(
            'the answer is complex, and digits="exact" holds only real fractions; '
            "pass a number of digits"
        )


def to_mpfs(balls: Array, digits: int) -> Array | None:
    """An array of balls as one of `mpf` or `mpc`, or None if they do not prove the promise.

    The promise: each entry is within 10^-digits of the truth, relative to the larger of its own
    size and 10^-digits of the largest entry. An entry that may be zero is returned as zero, and so
    is such a part of a complex entry.
    """
    entries = balls.ravel().tolist()
    kind = acb if is_complex(balls) else arb
    bits = bits_for(digits) + (kind is acb)
    if kind is acb:
        entries = list(map(acb, entries))
    loose = np.flatnonzero(np.fromiter(map(kind.rel_accuracy_bits, entries), np.int64) < bits)
    if len(loose):
        if not all(map(kind.is_finite, entries)):
            return None
        allowed = max(map(kind.abs_lower, entries)) * arb((1, -2 * bits))
        for index in loose:
            if not entries[index].rad() <= allowed:
                return None
            if entries[index].contains(0):
                entries[index] = kind(0)
    if kind is arb:
        return mpfs(_centres(entries, bits), balls.shape)
    real, imag = (
        _centres([arb(0) if part.contains(0) else part for part in some], bits)
        for some in ([z.real for z in entries], [z.imag for z in entries])
    )
    return mpcs(real, imag, balls.shape)


def _centres(balls: list[arb], bits: int) -> list[RawFloat]:
    pairs = map(arb.man_exp, map(arb.mid, balls))
    return rounded(((int(mantissa), int(exponent)) for mantissa, exponent in pairs), bits)


def rounded(pairs: Iterable[tuple[int, int]], bits: int) -> list[RawFloat]:
    """Each mantissa * 2**exponent. mpmath's rounding would take a fifth of a decomposition."""
    from mpmath.libmp import MPZ

    kept, found = bits + _ROUNDING_BITS, []
    for mantissa, exponent in pairs:
        sign = 0
        if mantissa < 0:
            sign, mantissa = 1, -mantissa
        if (excess := mantissa.bit_length() - kept) > 0:
            mantissa, exponent = ((mantissa >> excess - 1) + 1) >> 1, exponent + excess
        if not mantissa & 1:
            zeros = (mantissa & -mantissa).bit_length() - 1
            mantissa, exponent = (mantissa >> zeros, exponent + zeros) if mantissa else (0, 0)
        found.append((sign, MPZ(mantissa), exponent, mantissa.bit_length()))
    return found


def mpfs(raw: Iterable[RawFloat], shape: tuple[int, ...]) -> Array:
    from mpmath import mp

    return boxed(map(mp.make_mpf, raw), shape)


def mpcs(real: Iterable[RawFloat], imag: Iterable[RawFloat], shape: tuple[int, ...]) -> Array:
    from mpmath import mp

    return boxed(map(mp.make_mpc, zip(real, imag, strict=True)), shape)
