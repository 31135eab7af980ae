"""Read matrices that must be square, or symmetric."""

import numpy as np

from numeric.arithmetic import RATIONAL, Array, Digits, read_array
from numeric.arithmetic.arrays import place
from numeric.arithmetic.complexes import adjoint, is_complex
from numeric.arithmetic.roundoff import coarsest, roundoff_of
from numeric.errors import InvalidInput

# Computed products and inverses are symmetric only to about this.
_ASYMMETRY = 1e-10
_ROUNDINGS = 32


def read_square(value: object, name: str, digits: Digits, ndim: int | tuple[int, ...] = 2) -> Array:
    A = read_array(value, name, exact=digits is not None, ndim=ndim, complex_allowed=True)
    require_square(A, name)
    return A


def require_square(A: Array, name: str) -> None:
    if A.shape[-1] != A.shape[-2]:
        raise InvalidInput(f"{name} must be square, but it has shape {A.shape}")


def read_symmetric(value: object, name: str, digits: Digits) -> Array:
    """Hermitian, if it is complex. In float64, what rounding can explain is averaged away."""
    A = read_square(value, name, digits)
    if digits is None:
        skew = A / 2 - adjoint(A) / 2
        unlike = _beyond_rounding(np.abs(skew), np.abs(A), coarsest(roundoff_of(value)))
        A = A - skew
    else:
        unlike = asymmetries(A)
    if unlike.any():
        i, j = np.argwhere(unlike)[0]
        kind, of, flipped = "symmetric", "", f"{name}.T"
        if is_complex(A):
            kind, of, flipped = "Hermitian", "the conjugate of ", f"{name}.conj().T"
        raise InvalidInput(
            f"{name} is not {kind}: {place(name, (i, j))} differs from {of}{place(name, (j, i))}. "
            f"If only rounding parts them, pass ({name} + {flipped}) / 2"
        )
    return A


def asymmetries(A: Array) -> Array:
    """Where A differs from its adjoint, exactly."""
    comparable = RATIONAL.lift(A) if A.dtype == object else A
    return np.asarray(comparable != adjoint(comparable))


def _beyond_rounding(skew: Array, sizes: Array, roundoff: float) -> Array:
    """A pair is judged by its own rows and columns, so a large entry elsewhere hides nothing."""
    if not skew.any():
        return skew > 0
    noise = _ROUNDINGS * roundoff
    diagonal, rows = np.sqrt(sizes.diagonal()), np.sqrt(sizes.max(axis=1))
    allowed = max(_ASYMMETRY, noise) * np.maximum(sizes, np.outer(diagonal, diagonal))
    unlike = skew > np.maximum(allowed, noise * np.outer(rows, rows))
    # Small entries may be nothing but rounding errors, if the large ones show errors as large.
    shown = min(_ROUNDINGS * skew[~unlike].max(initial=0), noise * len(skew) * sizes.max())
    return np.asarray(unlike & (skew > shown))
