"""A faster search for eigenpairs when no eigenvalues are close. Nothing here is trusted.

Each Newton correction is found in float64 and adds about 45 bits. Long numbers are arrays of
limbs, limb k counting units of 2**(-16 k), so updating the residual is all BLAS and NumPy, and
rounds nothing: no Python number is made until the end.
"""

import numpy as np
from flint import fmpz

from numeric.arithmetic import Array
from numeric.arithmetic.arrays import boxed

_WIDTH = 16  # whole bytes, so that Python's integers convert by a copy
_BASE = 2.0**_WIDTH
_FLOAT_LIMBS = 5
_GUARD_LIMBS = 3  # spoiled by the products that are left out
_WEIGHTS = _BASE ** -np.arange(_FLOAT_LIMBS)
_LEAST_GAP = 2.0**-34
_MIN_SIZE = 10  # below this, NumPy's overhead costs more than Python's integers
_MAX_BITS = 2048  # the work grows as the square of the bits, so doubling them wins in the end


def separated_eigenpairs(A: Array, bits: int) -> tuple[Array, Array] | None:
    """What `approximate_eigenpairs` gives, or None if this method does not apply."""
    if bits > _MAX_BITS or len(A) < _MIN_SIZE:
        return None
    count = 2 + (bits - 1) // _WIDTH
    spare = _WIDTH * (count - 1) - bits
    pairs = _Eigenpairs(_to_limbs(A, count, spare))
    values, vectors = np.linalg.eigh(_to_floats(pairs.A))
    if (np.diff(values) < _LEAST_GAP).any():
        return None
    pairs.correct(values, vectors, 0)
    for _ in range(count):
        # The first limb that is not yet zero. Corrections are in its units, to stay in range.
        unsettled = pairs.residual.any(axis=(1, 2)) | pairs.lengths.any(axis=1)
        first = int(unsettled.argmax())
        if not unsettled[:count].any():
            return _to_integers(pairs.values, spare), _to_integers(pairs.X, spare)
        X = _to_floats(pairs.X)
        F = X.T @ _to_floats(pairs.residual[first:])
        leading = pairs.values[:_FLOAT_LIMBS]
        E = F / (_to_floats(leading[:, None, :] - leading[:, :, None]) + np.eye(len(X)))
        np.fill_diagonal(E, _to_floats(pairs.lengths[first:]) / 2)
        pairs.correct(F.diagonal(), X @ E, first)
    return None


class _Eigenpairs:
    """Keeps residual = A X - X diag(values) and lengths = 1 - |column of X|^2, from X = 0 on."""

    def __init__(self, A: Array) -> None:
        self.A = np.concatenate([A, np.zeros_like(A[:_GUARD_LIMBS])])
        self.X, self.residual = np.zeros_like(self.A), np.zeros_like(self.A)
        self.values, self.lengths = np.zeros((2, *self.A.shape[:2]))
        self.lengths[0] = 1

    def correct(self, values: Array, vectors: Array, place: int) -> None:
        """Add corrections that are in units of limb `place`."""
        count, n = self.values.shape
        for k, limb in _cut(vectors, place, count):
            kept = count - k
            self.residual[k:] += (self.A[:kept].reshape(-1, n) @ limb).reshape(kept, n, n)
            self.residual[k:] -= limb * self.values[:kept, None, :]
            self.lengths[k:] -= 2 * np.einsum("kij,ij->kj", self.X[:kept], limb)
            if k < kept:
                self.lengths[2 * k] -= (limb * limb).sum(axis=0)
            self.X[k] += limb
        for k, limb in _cut(values, place, count):
            self.residual[k:] -= self.X[: count - k] * limb
            self.values[k] += limb
        for limbs in (self.residual, self.lengths):
            _carry(limbs[max(place - _FLOAT_LIMBS, 0) :])


def _cut(floats: Array, place: int, count: int) -> list[tuple[int, Array]]:
    """The leading limbs of floats that are in units of limb `place`, each with its own place."""
    size = int(np.frexp(np.abs(floats).max())[1])
    first = max(place - size // _WIDTH, 0)
    rest, limbs = np.ldexp(floats, _WIDTH * (first - place)), []
    for k in range(first, min(first + _FLOAT_LIMBS - 1, count)):
        limbs.append((k, limb := np.rint(rest)))
        rest = (rest - limb) * _BASE
    return limbs


def _carry(limbs: Array) -> None:
    """Bring each limb but the first within half the base, so that leading ones cancel to zero."""
    for k in range(len(limbs) - 1, 0, -1):
        excess = np.rint(limbs[k] / _BASE)
        limbs[k] -= excess * _BASE
        limbs[k - 1] += excess


def _to_floats(limbs: Array) -> Array:
    leading = limbs[:_FLOAT_LIMBS]
    flat = _WEIGHTS[: len(leading)] @ leading.reshape(len(leading), -1)
    return np.asarray(flat.reshape(limbs.shape[1:]))


def _to_limbs(integers: Array, count: int, spare: int) -> Array:
    raw = b"".join([(int(v) << spare).to_bytes(2 * count, signed=True) for v in integers.flat])
    limbs = np.frombuffer(raw, ">u2").reshape(-1, count).T.astype(np.float64, order="C")
    limbs[0] -= _BASE * (limbs[0] >= _BASE / 2)
    _carry(limbs)
    return limbs.reshape(count, *integers.shape)


def _to_integers(limbs: Array, spare: int) -> Array:
    digits = limbs.reshape(len(limbs), -1).astype(np.int64)
    for k in range(len(digits) - 1, 0, -1):
        digits[k - 1] += digits[k] >> _WIDTH
    kept = digits[:-_GUARD_LIMBS]
    raw, size = kept.T.astype(">u2").tobytes(), 2 * len(kept)
    pieces = (raw[start : start + size] for start in range(0, len(raw), size))
    return boxed((fmpz(int.from_bytes(p, signed=True) >> spare) for p in pieces), limbs.shape[1:])
