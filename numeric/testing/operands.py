"""Read a value and its reference exactly, whatever infinities and kinds of float they hold."""

import math
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

import mpmath
import numpy as np

from numeric.arithmetic import RATIONAL, Array, read_array, to_rational
from numeric.arithmetic.arrays import boxed
from numeric.arithmetic.complexes import from_parts, is_complex, parts
from numeric.arithmetic.inputs import as_array
from numeric.errors import Incomparable, InvalidInput

_ANY_SHAPE = tuple(range(33))
_EXTREME_BITS = 100_000


class Operand(NamedTuple):
    """The finite entries as rationals and the others as floats, each with zeros for the rest."""

    values: Array
    specials: Array
    floats: Any  # NumPy's `finfo` of its narrowest floats, or None if it has none


def read_operand(value: object, name: str, *, for_floats: bool = False) -> Operand:
    """`for_floats` admits entries too extreme to hold exactly, since any float is far from them."""
    given = array = as_array(value, name)
    specials = np.zeros(array.shape, complex)
    if array.dtype.kind in "fc":
        specials = np.where(np.isfinite(array), 0, array).astype(complex)
    elif array.dtype.kind in "OU":
        specials = np.array([_special(entry) for entry in array.flat], complex).reshape(array.shape)
        if for_floats:
            array = boxed(map(_clamped, array.flat), array.shape)
    if specials.any():
        array = np.where(specials != 0, 0, array.astype(object))
    try:
        exact = read_array(array, name, exact=True, ndim=_ANY_SHAPE, complex_allowed=True)
    except InvalidInput as error:
        raise Incomparable(str(error)) from None
    return Operand(RATIONAL.lift(exact), specials, narrowest_floats(given))


def _clamped(entry: Any) -> Any:
    if isinstance(entry, mpmath.mpc):
        return mpmath.mp.make_mpc((_clamped(entry.real)._mpf_, _clamped(entry.imag)._mpf_))
    if isinstance(entry, mpmath.mpf) and abs(exponent := entry._mpf_[2]) > _EXTREME_BITS:
        size = exponent + entry._mpf_[3]
        if abs(size) > _EXTREME_BITS:
            return mpmath.ldexp(mpmath.sign(entry), _EXTREME_BITS if size > 0 else -_EXTREME_BITS)
    return entry


def narrowest_floats(array: Array) -> Any:
    types: set[Any] = set(map(type, array.flat)) if array.dtype == object else {array.dtype.type}
    formats = [np.finfo(kind) for kind in types if issubclass(kind, float | complex | np.inexact)]
    return min(formats, key=lambda format: format.nmant, default=None)


def _special(entry: Any) -> complex:
    """NaN or an infinity as a float; zero for anything else."""
    if isinstance(entry, float | complex | np.inexact):
        return 0 if np.isfinite(entry) else complex(entry)
    if isinstance(entry, str | Decimal):
        with suppress(ArithmeticError):
            number = Decimal(entry)
            return 0 if number.is_finite() else math.nan if number.is_nan() else float(number)
        return 0
    if getattr(entry, "is_number", False):  # SymPy's
        return 0 if entry.is_finite else complex(entry)
    if hasattr(entry, "_mpc_"):
        return complex(entry) if _special(entry.real) or _special(entry.imag) else 0
    return float(entry) if hasattr(entry, "_mpf_") and not entry._mpf_[1] else 0


def within_range(reference: Operand, actual: Operand) -> Operand:
    """The reference, rounded wherever it is beyond the actual's floats and those round it rightly.

    No float can do better there, so a zero, a subnormal or an infinity then has full marks.
    """
    if (floats := actual.floats) is None:
        return reference
    values, specials = reference.values.copy(), reference.specials.copy()
    if actual.specials.any():
        limit = to_rational(floats.max) * (1 + to_rational(floats.eps) / 4)
        for index in map(tuple, np.argwhere(np.isinf(actual.specials.real))):
            size = parts(values[(*index, None)])[0][0] * int(np.sign(actual.specials[index].real))
            if size > limit:
                values[index], specials[index] = to_rational(0), actual.specials[index]
    normal, slack = to_rational(floats.smallest_normal), to_rational(floats.smallest_subnormal) / 2

    def rounded(found: Array, wanted: Array) -> Array:
        tiny, wanted = np.abs(found) < normal, wanted.copy()
        right = np.abs(found[tiny] - wanted[tiny]) <= slack
        wanted[tiny] = np.where(right, found[tiny], wanted[tiny])
        return wanted

    found, wanted = actual.values.ravel(), values.ravel()
    if is_complex(found, wanted):
        wanted = from_parts(*map(rounded, parts(found), parts(wanted)))
    else:
        wanted = rounded(found, wanted)
    return Operand(wanted.reshape(values.shape), specials, reference.floats)


def problems(actual: Any, reference: Any, *, by_columns: bool) -> list[tuple[Any, Any]] | None:
    """The pairs to count separately, if these are lists of arrays or stacks of columns."""
    listed = [_is_list_of_arrays(value) for value in (actual, reference)]
    stacked = by_columns and getattr(actual, "ndim", 0) > 2
    # Beside one matrix whose columns are compared, a list of vectors is just its rows.
    rows = by_columns and 2 in (getattr(actual, "ndim", 0), getattr(reference, "ndim", 0))
    if rows or not (any(listed) or stacked):
        return None
    found, wanted = (
        value if isinstance(value, list | tuple) else np.atleast_1d(as_array(value, name))
        for value, name in ((actual, "actual"), (reference, "reference"))
    )
    if len(found) != len(wanted):
        raise Incomparable(f"actual has {len(found)} problems but reference has {len(wanted)}")
    return list(zip(found, wanted, strict=True))


def _is_list_of_arrays(value: object) -> bool:
    if not isinstance(value, list | tuple):
        return False
    if any(getattr(item, "ndim", 0) or hasattr(item, "cols") for item in value):
        return True
    rows = [item for item in value if isinstance(item, list | tuple)]
    return len(set(map(len, rows))) > 1 or any(map(_is_list_of_arrays, rows))
