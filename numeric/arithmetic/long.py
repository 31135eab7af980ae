"""Arrays of long numbers that BLAS multiplies, many times faster than FLINT, with an error bound.

The entries share one binary point and one radius. Each is cut into *limbs*: integers of 20 bits,
held as float64 or complex128, whose products add up exactly. Small entries get fewer correct
digits than large ones, so this suits matrices whose entries are of like size.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from flint import arb, ctx

from numeric.arithmetic.arrays import Array, boxed, ldexp
from numeric.arithmetic.complexes import from_parts, is_complex, parts
from numeric.arithmetic.fields import BALL
from numeric.arithmetic.fixed_point import from_balls
from numeric.arithmetic.outputs import bits_for, mpcs, mpfs, rounded

WIDTH = 20
_BASE = 2.0**WIDTH
_EXACT_TERMS = 2**13  # this many complex products of limbs, and one limb, add up within 53 bits
_FLOAT_LIMBS = 5  # hold a float's worth of digits, even if the first is nearly empty
_WEIGHTS = _BASE ** -np.arange(_FLOAT_LIMBS)
_PAIR_BYTES = 2 * WIDTH // 8
_ZERO = arb(0)
# Below this size FLINT's lower overhead wins, and above these bits its faster multiplication.
_MIN_SIZE = 10
_MAX_BITS = 2048


def suits(size: int) -> bool:
    """Whether long arrays beat balls on matrices of this size, at the working precision."""
    return _MIN_SIZE <= size <= _EXACT_TERMS and bool(ctx.prec <= _MAX_BITS)


def working_limbs() -> int:
    """Enough for the working precision, though a first limb may be nearly empty."""
    return int(ctx.prec) // WIDTH + 3


def unit(place: int) -> arb:
    return arb((1, -WIDTH * place))


@dataclass(frozen=True)
class Long:
    """`limbs[k]` counts units of `unit(first + k)`. Each true entry is within `radius` of that.

    No part of a limb is over half the base in size. Use inside `working_precision`.
    """

    limbs: Array
    first: int
    radius: arb = _ZERO

    @staticmethod
    def near(floats: Array, place: int = 0) -> "Long":
        """Exact numbers that agree with `floats` times `unit(place)` to about 50 bits."""
        cut = _cut(floats, _FLOAT_LIMBS - 1)[0]
        return cut.shifted(place)

    @staticmethod
    def around(array: Array) -> "Long":
        """Encloses floats, rationals or balls, to the working precision."""
        if array.dtype != object:
            try:
                with np.errstate(under="raise"):
                    cut, exact = _cut(array, working_limbs())
                return cut if exact else cut.widened(unit(cut.last))
            except FloatingPointError:
                pass
        balls = BALL.lift(array)
        if not is_complex(balls):
            return _from_balls(balls)
        both = _from_balls(np.stack(parts(balls)))
        return Long(from_parts(both.limbs[:, 0], both.limbs[:, 1]), both.first, 2 * both.radius)

    @staticmethod
    def stack(arrays: Sequence["Long"]) -> "Long":
        first, last = min(a.first for a in arrays), max(a.last for a in arrays)
        kind = np.result_type(*(a.limbs for a in arrays))
        limbs = np.zeros((last - first + 1, len(arrays), *arrays[0].shape), kind)
        for k, array in enumerate(arrays):
            limbs[array.first - first : array.last - first + 1, k] = array.limbs
        return Long(limbs, first, max(a.radius.upper() for a in arrays))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.limbs.shape[1:])

    @property
    def last(self) -> int:
        return self.first + len(self.limbs) - 1

    def __getitem__(self, index: Any) -> "Long":
        index = index if isinstance(index, tuple) else (index,)
        return replace(self, limbs=self.limbs[(slice(None), *index)])

    def reshape(self, *shape: int) -> "Long":
        return replace(self, limbs=self.limbs.reshape(len(self.limbs), *shape))

    def conjugate(self) -> "Long":
        return replace(self, limbs=self.limbs.conj()) if self.limbs.dtype.kind == "c" else self

    def real_part(self) -> "Long":
        return replace(self, limbs=self.limbs.real)

    def adjoint(self) -> "Long":
        return replace(self, limbs=np.conjugate(self.limbs.mT, order="C"))

    def shifted(self, places: int) -> "Long":
        """Times `unit(places)`."""
        return Long(self.limbs, self.first + places, self.radius * unit(places))

    def widened(self, error: arb) -> "Long":
        return replace(self, radius=self.radius + error)

    def __add__(self, other: "Long") -> "Long":
        return self._combined(other, np.add)

    def __sub__(self, other: "Long") -> "Long":
        return self._combined(other, np.subtract)

    def _combined(self, other: "Long", operation: np.ufunc) -> "Long":
        first, last = min(self.first, other.first) - 1, max(self.last, other.last)
        limbs = np.zeros((last - first + 1, *self.shape), np.result_type(self.limbs, other.limbs))
        limbs[self.first - first : self.last - first + 1] = self.limbs
        theirs = limbs[other.first - first : other.last - first + 1]
        operation(theirs, other.limbs, out=theirs)
        return _normalised(limbs, first, self.radius + other.radius)

    def column_sums(self) -> "Long":
        limbs = np.pad(self.limbs.sum(axis=1), [(1, 0), (0, 0)])
        return _normalised(limbs, self.first - 1, self.radius * self.shape[0])

    def dot(self, other: "Long", count: int | None = None) -> "Long":
        """The matrix product, to `count` limbs or the working precision."""
        (m, n), k = self.shape, other.shape[1]

        def multiply(left: Array, right: Array) -> Array:
            rows = left.reshape(-1, n)
            if left.dtype.kind == "f" and right.dtype.kind == "c":  # half the work of two complex
                pairs = np.ascontiguousarray(right).view(np.float64)
                return np.asarray((rows @ pairs).view(np.complex128).reshape(-1, m, k))
            return np.asarray((rows @ right).reshape(-1, m, k))

        product = self._product(other, multiply, (m, k), n, count)
        return product.widened(_inherited(self.norm, other) + _inherited(other._column_norm, self))

    def times(self, other: "Long", count: int | None = None) -> "Long":
        """The entrywise product. `other` may broadcast."""
        product = self._product(other, np.multiply, self.shape, 1, count)
        return product.widened(_inherited(self.largest, other) + _inherited(other.largest, self))

    def _product(
        self,
        other: "Long",
        multiply: Callable[[Array, Array], Array],
        shape: tuple[int, ...],
        terms: int,
        count: int | None,
    ) -> "Long":
        """Of the centres."""
        whole = len(self.limbs) + len(other.limbs) - 1
        count, first = min(count or working_limbs(), whole), self.first + other.first
        limbs = np.zeros((3 + count, *shape), np.result_type(self.limbs, other.limbs))
        for k, limb in enumerate(other.limbs[:count]):
            if k and k % (_EXACT_TERMS // terms) == 0:
                _carry(limbs)
            left = self.limbs[: count - k]
            limbs[3 + k : 3 + k + len(left)] += multiply(left, limb)
        radius = _ZERO
        if count < whole:  # for the pairs of limbs that were left out
            radius = min(len(self.limbs), len(other.limbs)) * unit(first + count - 2)
        return _normalised(limbs, first - 3, terms * radius)

    def floats(self, place: int = 0) -> Array:
        """Approximately, in units of `unit(place)`."""
        leading = self.limbs[:_FLOAT_LIMBS]
        weights = np.ldexp(_WEIGHTS[: len(leading)], WIDTH * (place - self.first))
        return np.asarray(weights @ leading.reshape(len(leading), -1)).reshape(self.shape)

    def largest(self) -> arb:
        """An upper bound for the size of every true entry."""
        return self._bound(float(np.abs(self.floats(self.first)).max()), 1)

    def norm(self) -> arb:
        """An upper bound for the largest sum of sizes along a row of the true matrix."""
        rows = np.abs(self.floats(self.first)).sum(axis=1)
        return self._bound(float(rows.max()), self.shape[1])

    def _column_norm(self) -> arb:
        columns = np.abs(self.floats(self.first)).sum(axis=0)
        return self._bound(float(columns.max()), self.shape[0])

    def _bound(self, size: float, terms: int) -> arb:
        slack = size * 2.0**-30 + terms * _WEIGHTS[-1]  # for rounding, and for the later limbs
        return (arb(size + slack) * unit(self.first) + terms * self.radius).upper()

    def balls(self) -> Array:
        error, scale = arb(0, self.radius.upper()), unit(self.last)
        real, *imag = (
            boxed((scale * value + error for value in integers), self.shape)
            for integers in self._integers()
        )
        return from_parts(real, *imag) if imag else real

    def proved(self, digits: int) -> Array | None:
        """What `to_mpfs` makes of the balls, but much faster, if no entry is near zero."""
        bits, floats = bits_for(digits) + 1, self.floats(self.first)
        least = float(np.abs(floats).min()) - 2 * _WEIGHTS[-1]
        if not arb(least) * unit(self.first) > self.radius * arb((1, bits + 1)):
            return None
        pieces, exponent = self._integers(), -WIDTH * self.last
        if len(pieces) == 1:
            return mpfs(rounded(((value, exponent) for value in pieces[0]), bits), self.shape)
        noise = int((self.radius / unit(self.last)).upper().floor().unique_fmpz())
        real, imag = (
            rounded(((value if abs(value) > noise else 0, exponent) for value in part), bits)
            for part in pieces
        )
        return mpcs(real, imag, self.shape)

    def _integers(self) -> list[list[int]]:
        """In units of the last limb: of the entries, or of both their parts."""
        limbs = self.limbs.reshape(len(self.limbs), -1)
        return [_joined(part) for part in (parts(limbs) if is_complex(limbs) else [limbs])]


def _inherited(size: Callable[[], arb], factor: Long) -> arb:
    """What a product's error gains from one factor's, given the size of the other."""
    return _ZERO if factor.radius.is_zero() else size() * factor.radius


def _cut(floats: Array, count: int) -> tuple[Long, bool]:
    """Up to `count` leading limbs, and whether they leave nothing over."""
    floats = floats.astype(np.result_type(floats, np.float64), copy=False)
    size = max(float(np.abs(part).max()) for part in (floats.real, floats.imag))
    first = -(int(np.frexp(size)[1]) // WIDTH)
    rest = ldexp(floats, WIDTH * first)
    limbs: list[Array] = []
    while len(limbs) < count and (not limbs or rest.any()):
        limbs.append(np.rint(rest))
        rest = (rest - limbs[-1]) * _BASE
    return Long(np.array(limbs), first), not rest.any()


def _from_balls(balls: Array) -> Long:
    integers, exponent = from_balls(balls, WIDTH * (working_limbs() - 1))
    last, spare = -(exponent // WIDTH), exponent % WIDTH
    pairs = working_limbs() // 2 + 2
    raw = b"".join(
        [(int(v) << spare).to_bytes(pairs * _PAIR_BYTES, signed=True) for v in integers.flat]
    )
    digits = np.frombuffer(raw, np.uint8).reshape(-1, pairs, _PAIR_BYTES)
    joined = (digits @ 256.0 ** np.arange(_PAIR_BYTES)[::-1]).T
    joined[0] -= _BASE**2 * (joined[0] >= _BASE**2 / 2)
    limbs = np.zeros((2 * pairs, *balls.shape))
    limbs[1::2] = joined.reshape(pairs, *balls.shape)
    radius = arb((1, exponent)) + max(map(arb.rad, balls.flat))
    return _normalised(limbs, last - 2 * pairs + 1, radius)


def _joined(limbs: Array) -> list[int]:
    digits = np.pad(limbs.astype(np.int64), [(len(limbs) % 2, 0), (0, 0)])
    digits = np.pad((digits[::2] << WIDTH) + digits[1::2], [(1, 0), (0, 0)])
    for k in range(len(digits) - 1, 0, -1):  # to two's complement
        digits[k - 1] += digits[k] >> 2 * WIDTH
    octets = digits.T.astype(">i8", order="C").view(np.uint8).reshape(-1, 8)[:, -_PAIR_BYTES:]
    raw, size, read = octets.tobytes(), _PAIR_BYTES * len(digits), int.from_bytes
    return [read(raw[start : start + size], signed=True) for start in range(0, len(raw), size)]


def _carry(limbs: Array) -> None:
    """Bring each limb but the first within half the base, so that leading ones cancel to zero."""
    rows = limbs.reshape(len(limbs), -1).view(np.float64)
    excess = np.empty_like(rows[0])
    for k in range(len(rows) - 1, 0, -1):
        np.rint(np.multiply(rows[k], 1 / _BASE, out=excess), out=excess)
        rows[k - 1] += excess
        excess *= _BASE
        rows[k] -= excess


def _normalised(limbs: Array, first: int, radius: arb) -> Long:
    """The first limb must have room for what is carried into it."""
    _carry(limbs)
    start = next((k for k, limb in enumerate(limbs) if limb.any()), len(limbs) - 1)
    return Long(limbs[start:], first + start, radius)


def inverse_bound(matrix: Long, guess: Long) -> arb | None:
    """An upper bound for the `norm` of the inverse, if `guess` is near enough to show one."""
    defect = guess.dot(matrix, _FLOAT_LIMBS + 1) - Long.near(np.eye(matrix.shape[0]))
    return 2 * guess.norm() if 2 * defect.norm() < 1 else None
