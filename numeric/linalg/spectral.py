"""Eigenvalues of any square matrix, and the functions of a matrix that depend on them."""

import warnings
from contextlib import suppress

import numpy as np

from numeric.arithmetic import FLOAT, ROUNDED, Array, Digits, evaluate, exact, read_digits
from numeric.arithmetic.complexes import adjoint, is_complex
from numeric.arithmetic.roundoff import EPSILON, Roundoff, coarsest, roundoff_of
from numeric.linalg.floating import factors
from numeric.linalg.floating.settling import rank_of
from numeric.linalg.near_singularity import warn_if_nearly_singular
from numeric.linalg.orthogonal import with_positive_leads
from numeric.linalg.rigorous.functions import Principal, exponential, on_the_cut
from numeric.linalg.rigorous.spectrum import Spectrum
from numeric.linalg.square import SMALL, require_invertible
from numeric.linalg.symmetry import asymmetries, read_square

# Rounding splits a defective eigenvalue by 1e-8 or more, and leaves its vectors that near parallel.
_CLOSE = 1e-6
# Up to here few squarings are needed. Many can lose far more digits than the problem does.
_MILD_NORM = 40
_NEAR_THE_CUT = 1e-3  # in radians


def eig(A: object, *, digits: Digits = None) -> tuple[Array, Array]:
    """Eigenvalues by real part and then imaginary, and eigenvectors V with A V = V diag(values).

    Both are real if A and its eigenvalues are. Each column of V has length 1 and its largest entry
    positive; with `digits="exact"` that entry is 1 instead. Raises `Defective` if there is no V.
    """
    digits = read_digits(digits)
    matrix = read_square(A, "A", digits)
    found = _float_eig(matrix) if digits is None else None
    values, V = found or evaluate(Spectrum(matrix).eigenpairs, digits or ROUNDED)
    return values, V


def expm(A: object, *, digits: Digits = None) -> Array:
    """The matrix exponential."""
    digits = read_digits(digits)
    matrix = read_square(A, "A", digits)
    if digits is None and (
        len(matrix) > SMALL or np.abs(matrix / _MILD_NORM).sum(axis=0).max() <= 1
    ):
        import scipy.linalg

        return evaluate(lambda _: [scipy.linalg.expm(matrix)], None)[0]
    return evaluate(lambda field: [exponential(matrix, field)], digits or ROUNDED)[0]


def logm(A: object, *, digits: Digits = None) -> Array:
    """The principal logarithm. No eigenvalue of A may be zero, or real and negative."""
    return _principal(A, read_digits(digits), logarithm=True)


def sqrtm(A: object, *, digits: Digits = None) -> Array:
    """The principal square root. No eigenvalue of A may be real and negative, or a defective 0."""
    return _principal(A, read_digits(digits), logarithm=False)


def _principal(A: object, digits: Digits, *, logarithm: bool) -> Array:
    matrix, roundoff = read_square(A, "A", digits), roundoff_of(A)
    if logarithm:
        require_invertible(matrix, roundoff, digits, "logarithm")
        if digits is not None:
            warn_if_nearly_singular(matrix, roundoff, len(matrix), "A")
    if digits is None and (found := _float_principal(matrix, roundoff, logarithm)) is not None:
        return found
    function = Principal(matrix, logarithm=logarithm)
    return evaluate(lambda field: [function.value(field)], digits or ROUNDED)[0]


def _float_eig(A: Array) -> list[Array] | None:
    """None if LAPACK's vectors may fail to be a basis."""
    if not asymmetries(A).any():
        values, V = evaluate(lambda _: factors.eigh(A, None), None)
        return [values.astype(A.dtype), V]
    values, V = evaluate(lambda _: np.linalg.eig(A), None)
    sizes, spread = np.abs(values), np.linalg.svd(V, compute_uv=False)
    dependent = spread[-1] < _CLOSE * spread[0]
    close = np.abs(values / 2 - values[:, None] / 2) <= _CLOSE * sizes.max()
    if dependent and len(A) <= SMALL:
        return None
    if (dependent or close.sum() > len(A)) and not exact.has_distinct_eigenvalues(A):
        if dependent or len(A) <= SMALL:
            return None
        if not exact.seems_diagonalisable(A):
            Spectrum(A).require_diagonalisable()
    order = np.argsort(values.real, kind="stable")
    if is_complex(values):  # real parts that only rounding parts are tied, as the proved ones are
        slack = 8 * len(A) * EPSILON * np.maximum(sizes[order][1:], sizes[order][:-1])
        runs = np.concatenate([[0], np.cumsum(np.diff(values.real[order]) > slack)])
        values.real[order] = values.real[order][np.searchsorted(runs, runs)]
        order = np.lexsort([values.imag, values.real])
    return [values[order], with_positive_leads(V[:, order], FLOAT)[0]]


def _float_principal(A: Array, roundoff: Roundoff, logarithm: bool) -> Array | None:
    """None if an eigenvalue is too near the cut or zero for float64 to place it."""
    import scipy.linalg

    if not asymmetries(A).any():
        values, V = evaluate(lambda _: np.linalg.eigh(A), None)
        noise = 4 * len(A) * coarsest(roundoff) * np.abs(values).max()
        if values[0] < -noise:
            raise on_the_cut(values[0], logarithm=logarithm)
        if values[0] <= noise and (logarithm or rank_of(A, roundoff) == len(A)):
            return None
        images = np.log(values) if logarithm else np.sqrt(np.where(values > noise, values, 0))
        X = V * images @ adjoint(V)
        return np.asarray(X / 2 + adjoint(X) / 2)
    [values] = evaluate(lambda _: [np.linalg.eigvals(A)], None)
    sizes = np.abs(values)
    tiny = sizes <= _CLOSE**2 * np.abs(A).max()
    near = (values.real < 0) & (np.abs(values.imag) < _NEAR_THE_CUT * sizes)
    if len(A) > SMALL and not is_complex(A) and (on := near & ~tiny & (values.imag == 0)).any():
        raise on_the_cut(values[on][0], logarithm=logarithm)
    if near.any() or sizes.min() <= (_CLOSE if len(A) <= SMALL else _CLOSE**2) * np.abs(A).max():
        return None
    if not 1e-100 < np.abs(A).max() < 1e100:  # SciPy's steps would leave the range
        return None
    # SciPy refuses the NaNs that it makes of a nearly defective zero.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), suppress(ValueError):
        X = scipy.linalg.logm(A) if logarithm else scipy.linalg.sqrtm(A)
        X = X if is_complex(A) else X.real
        residual = np.abs((scipy.linalg.expm(X) if logarithm else X @ X) - A).max()
        if residual <= 1000 * len(A) * EPSILON * np.abs(A).max():
            return np.asarray(X, A.dtype)
    return None
