"""Solve a sliced system to any precision by refining float64 solves with exact residuals.

For any matrix C, if alpha = |I - C M| < 1 then M is invertible, and an approximation with residual
r is within |C r| / (1 - alpha) of the solution (infinity norms). C is LAPACK's inverse, alpha is
bounded with allowance for every rounding, and r is exact, so the balls are rigorous.
"""

import math

import numpy as np
from flint import arb, ctx

from numeric.arithmetic.arrays import Array, boxed
from numeric.arithmetic.slices import BASE, WIDTH, Sliced, join

_ROUNDOFF = 2.0**-53
_MAX_ALPHA = 1 / 16
_STEP_BITS = 2 * WIDTH - 2  # a correction fits in two limbs
_TERMS_AT_ONCE = 1024  # this many products of a matrix limb and a correction limb sum exactly
_UNUSED_BITS = 24  # of the working precision: no rounding follows, so the guard bits can be fewer


class Refinement:
    """The solution X of M X = C, where [M C] is the first `n` rows of a sliced matrix."""

    def __init__(self, system: Sliced, n: int) -> None:
        self._limbs = np.ascontiguousarray(system.limbs[:, :n, :n], np.float64)
        self._exponents = system.exponents[n:] - system.exponents[:n, None]
        self._inverse = _proved_inverse(self._limbs)
        # Invariant: the residual is C 2^shift - M solution, all in integers.
        self._residual = join(system.limbs[:, :n, n:].astype(np.int64, copy=False))
        self._solution = np.zeros(self._residual.shape, object)
        self._shift = 0

    @property
    def converges(self) -> bool:
        """Whether M is proved invertible, and well enough conditioned for float64 steps."""
        return self._inverse is not None

    def enclose(self) -> Array:
        """Balls around X, about as tight as the working precision. Continues from the last call."""
        assert self._inverse is not None
        wanted = ctx.prec - _UNUSED_BITS
        while True:
            residual = self._residual.astype(np.float64)
            if self._shift >= wanted or not residual.any():
                # The factor 2 covers 1 / (1 - alpha) and the rounding of this line.
                radii = 2 * (np.abs(self._inverse) @ np.abs(residual)).max(axis=0)
                size = int(np.abs(self._solution).max()).bit_length()
                if not radii.any() or size - math.frexp(radii.max())[1] >= wanted:
                    return self._balls(radii)
            self._step(self._inverse @ residual)

    def _step(self, correction: Array) -> None:
        shift = _STEP_BITS - math.frexp(np.abs(correction).max())[1]
        whole = np.rint(np.ldexp(correction, shift))
        high = np.rint(whole / BASE)
        halves = np.concatenate([high, whole - high * BASE], axis=1)
        (count, n, _), k = self._limbs.shape, whole.shape[1]
        product = np.zeros((count + 1, n, k), np.int64)
        for start in range(0, n, _TERMS_AT_ONCE):
            terms = slice(start, start + _TERMS_AT_ONCE)
            partial = (self._limbs[:, :, terms] @ halves[terms]).astype(np.int64)
            product[:-1] += partial[:, :, :k]
            product[1:] += partial[:, :, k:]
        change, step = join(product), whole.astype(np.int64).astype(object)
        if shift < 0:
            change, step, shift = change << -shift, step << -shift, 0
        self._residual = (self._residual << shift) - change
        self._solution = (self._solution << shift) + step
        self._shift += shift

    def _balls(self, radii: Array) -> Array:
        errors = [arb(0, radius) for radius in radii.tolist()]
        exponents = (self._exponents - self._shift).tolist()
        entries = (
            (error + value) * arb((1, exponent))
            for values, row in zip(self._solution.tolist(), exponents, strict=True)
            for value, exponent, error in zip(values, row, errors, strict=True)
        )
        return boxed(entries, self._solution.shape)


def _proved_inverse(limbs: Array) -> Array | None:
    count, n, _ = limbs.shape
    weights = np.ldexp(1.0, WIDTH * np.arange(count - 1, -1, -1))
    matrix = (weights @ limbs.reshape(count, -1)).reshape(n, n)
    row_sizes = weights @ np.abs(limbs).sum(axis=2)
    with np.errstate(all="ignore"):
        try:
            inverse = np.linalg.inv(matrix)
        except np.linalg.LinAlgError:
            return None
        defect = inverse @ matrix
        defect.flat[:: n + 1] -= 1
        rounding = 2 * (n + count) * _ROUNDOFF * (np.abs(inverse) @ row_sizes)
        alpha = (np.abs(defect).sum(axis=1) + rounding).max()
    return inverse if alpha < _MAX_ALPHA else None
