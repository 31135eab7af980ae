"""Keep the `digits` promise: raise the working precision until the balls prove it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from numeric.arithmetic.arrays import Array
from numeric.arithmetic.fields import BALL, FLOAT, RATIONAL, Field
from numeric.arithmetic.inputs import Digits
from numeric.arithmetic.long import Long
from numeric.arithmetic.outputs import bits_for, to_fractions, to_mpfs
from numeric.arithmetic.precision import NeedsPrecision, working_precision
from numeric.errors import Irrational, OutOfRange, PrecisionExhausted

GUARD_BITS = 56
_SPARE_BITS = 2**16
_OVERFLOW = "the answer overflows float64; rescale the input or pass digits="


class Rounded(int):
    """Digits to prove on the way to an answer that is then rounded to float64."""


ROUNDED = Rounded(34)


def evaluate(
    compute: Callable[[Field], Sequence[Any]], digits: Digits, *, extra_bits: int = 0
) -> list[Array]:
    """Run `compute` in the arithmetic that `digits` asks for, and give the caller's numbers."""
    if digits is None:
        with np.errstate(all="ignore"):
            try:
                arrays = list(compute(FLOAT))
            except OverflowError:  # from rounding a rational
                raise OutOfRange(_OVERFLOW) from None
        require_in_range(*arrays)
        return arrays
    if digits == "exact":
        return [to_fractions(array) for array in compute(RATIONAL)]
    return certify(
        lambda: compute(BALL), digits, exactly=lambda: compute(RATIONAL), extra_bits=extra_bits
    )


def require_in_range(*arrays: Array) -> None:
    """Raise `OutOfRange` unless every float computed is finite."""
    if not all(np.isfinite(array).all() for array in arrays):
        raise OutOfRange(_OVERFLOW)


def certify(
    enclose: Callable[[], Sequence[Array | Long]],
    digits: int,
    *,
    exactly: Callable[[], Sequence[Array]] | None = None,
    extra_bits: int = 0,
    max_bits: int | None = None,
) -> list[Array]:
    """Arrays of `mpf` that keep the promise of `digits`, each array by itself.

    `enclose` gives arrays of balls (of any dimension, 0 included) around the true answers. It is
    called inside `working_precision`, with more bits each time, and may raise
    `NeedsPrecision`. No ball can show that a whole array is zero, so when one seems to be, or the
    bits run out, `exactly` is asked once for the same arrays in `fmpq`; it may raise `Irrational`.

    `extra_bits` is a loss that the caller foresees, and saves a failed first attempt. Raises
    `PrecisionExhausted` past `max_bits`.
    """
    first = bits = bits_for(digits) + GUARD_BITS + extra_bits
    limit = _SPARE_BITS + 8 * first if max_bits is None else max(max_bits, first)
    while bits <= limit:
        with working_precision(bits):
            seems_zero, step = False, bits
            with suppress(NeedsPrecision):
                found = enclose()
                if (answers := _all_proved(found, digits)) is not None:
                    return answers
                balls = [each.balls() if isinstance(each, Long) else each for each in found]
                seems_zero = bits > first and any(map(_seems_zero, balls))
                if bits == first and (proved := _least_accuracy(balls)) > 0:
                    step = bits_for(digits) - proved + GUARD_BITS // 2
            if exactly is not None and (seems_zero or bits + step > limit):
                with suppress(Irrational):
                    answers = _all_proved([BALL.lift(array) for array in exactly()], digits)
                    if answers is not None:
                        return answers
                exactly = None
        tried, bits = bits, bits + step
    raise PrecisionExhausted(
        f"could not prove {digits} digits with {tried} bits of working precision"
    )


def _all_proved(arrays: Sequence[Array | Long], digits: int) -> list[Array] | None:
    answers = []
    for balls in arrays:
        answer = balls.proved(digits) if isinstance(balls, Long) else None
        if answer is None:
            answer = to_mpfs(balls.balls() if isinstance(balls, Long) else balls, digits)
        if answer is None:
            return None
        answers.append(to_floats(answer) if isinstance(digits, Rounded) else answer)
    return answers


def to_floats(numbers: Array) -> Array:
    """An array of `mpf` or of `mpc`, rounded to nearest."""
    is_complex = numbers.size and hasattr(numbers.flat[0], "_mpc_")
    with np.errstate(all="ignore"):
        floats = numbers.astype(np.complex128 if is_complex else np.float64)
    require_in_range(floats)
    return floats


def _least_accuracy(arrays: Sequence[Array]) -> int:
    return min((ball.rel_accuracy_bits() for balls in arrays for ball in balls.flat), default=0)


def _seems_zero(balls: Array) -> bool:
    unknown = all(ball.is_finite() and ball.contains(0) for ball in balls.flat)
    return unknown and not all(ball.is_zero() for ball in balls.flat)
