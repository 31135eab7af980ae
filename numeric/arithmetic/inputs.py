"""Turn what callers pass into arrays of finite numbers, or say why that cannot be done."""

import math
import numbers
import re
import reprlib
from collections.abc import Callable, Iterable
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from flint import fmpq, fmpz

from numeric.arithmetic.arrays import Array, boxed, place
from numeric.arithmetic.complexes import Gaussian
from numeric.errors import InvalidInput

Digits: TypeAlias = int | Literal["exact"] | None

MAX_DIGITS = 100_000
# "1e999999999" is short to write, but its exact value fills the memory.
MAX_DECIMAL_EXPONENT = 100_000
_LARGEST_SAFE_INTEGER = 2**53
_SHAPE_NAMES = {0: "a number", 1: "a vector (1-D)", 2: "a matrix (2-D)", 3: "a stack of matrices"}
STACKS = tuple(range(2, 33))
_ONLY_REAL = "is complex, but only real numbers are supported here"
# The imaginary part of "1.5e-3-2/7j" starts at the last sign that is not an exponent's.
_COMPLEX_TEXT = re.compile(r"\(?(?P<real>.*[^eE](?=[+-]))?(?P<imag>[^()]*)[jJ]\)?")


def read_digits(digits: object) -> Digits:
    """Check the `digits=` option."""
    if digits is None:
        return None
    if isinstance(digits, str) and digits == "exact":
        return "exact"
    if isinstance(digits, int | np.integer) and digits is not True and 1 <= digits <= MAX_DIGITS:
        return int(digits)
    raise InvalidInput(
        f'digits must be None, "exact" or an integer from 1 to {MAX_DIGITS}, not {digits!r}'
    )


def read_array(
    value: object,
    name: str,
    *,
    exact: bool,
    ndim: int | tuple[int, ...] = (0, 1, 2),
    check_finite: bool = True,
    complex_allowed: bool = False,
) -> Array:
    """Read the argument called `name`. The result may share its memory: never write to it.

    Without `exact`, entries are rounded to float64. With it nothing is rounded: the result holds
    float64, or integers that float64 could hold, or objects that are `fmpq` or `float`. Any
    `Field.lift` takes it from there. Complex entries are complex128, `Gaussian` or `complex`.

    `check_finite=False` saves a pass over a float64 array, for a caller that meets any NaN in its
    own sums and then calls `require_finite`.
    """
    array = as_array(value, name)
    allowed = (ndim,) if isinstance(ndim, int) else ndim
    if array.size == 0:
        raise InvalidInput(f"{name} is empty: its shape is {array.shape}")
    if array.ndim not in allowed:
        wanted = " or ".join(_SHAPE_NAMES[n] for n in allowed if n in _SHAPE_NAMES)
        found = f"has shape {array.shape}" if array.ndim else f"is {reprlib.repr(value)}"
        raise InvalidInput(f"{name} must be {wanted}, but it {found}")
    if array.dtype == object:
        array = _unboxed(array)
    kind = array.dtype.kind
    if kind == "c" and not complex_allowed:
        raise InvalidInput(f"{name} {_ONLY_REAL}")
    if kind == "c" and array.itemsize <= 16:
        require_finite(array, name)
        return array.astype(np.complex128, copy=False)
    if kind in "mMV":
        raise InvalidInput(f"{name} must hold numbers, but its dtype is {array.dtype}")
    if kind == "f" and array.itemsize <= 8:
        if check_finite or exact:
            require_finite(array, name)
        return array.astype(np.float64, copy=False)
    if kind in "biu" and not exact:
        return array.astype(np.float64)
    if kind in "biu" and max(int(array.max()), -int(array.min())) <= _LARGEST_SAFE_INTEGER:
        return array.astype(np.int64, copy=False)
    convert = _to_rational_unless_float if exact else _to_float
    if complex_allowed:
        convert = partial(_convert_parts, convert)
    converted = _convert_entries(array, name, convert)
    return converted if exact else np.array(converted.tolist())


def as_array(value: Any, name: str) -> Array:
    """A rectangular array of `value`'s entries, each as it was given."""
    if isinstance(value, np.ndarray | np.inexact):
        if type(value) is not np.ndarray and np.ma.is_masked(value):
            raise InvalidInput(f"{name} has masked entries; drop or fill them first")
        array = np.asarray(value)
    elif hasattr(value, "toarray"):
        raise InvalidInput(f"{name} is sparse; pass {name}.toarray()")
    elif hasattr(value, "to_numpy"):
        # A frame of unlike columns would be rounded to their common type.
        dtypes = getattr(value, "dtypes", ())
        mixed = isinstance(dtypes, Iterable) and len(set(dtypes)) > 1
        array = np.asarray(value.astype(object) if mixed and hasattr(value, "astype") else value)
    else:
        # NumPy's own choice of type would round a long integer, or print a float, beside others.
        try:
            array = np.array(value.tolist() if hasattr(value, "tolist") else value, dtype=object)
        except ValueError:
            raise InvalidInput(f"{name} is ragged: its rows differ in shape") from None
        _refuse_masked_rows(value, name, array.ndim - 1)
    if array.dtype == object and array.ndim == 1:
        lengths = [len(row) if _is_row(row) else None for row in array]
        for index, length in enumerate(lengths):
            if length != lengths[0]:
                raise InvalidInput(f"{name} is ragged: rows 0 and {index} differ in length")
    return array


def _refuse_masked_rows(value: Any, name: str, depth: int) -> None:
    """NumPy drops the masks of arrays in a list, and keeps the values that they hid."""
    if depth > 0 and isinstance(value, list | tuple):
        for index, row in enumerate(value):
            if isinstance(row, np.ndarray):
                as_array(row, f"{name}[{index}]")
            elif depth > 1:
                _refuse_masked_rows(row, f"{name}[{index}]", depth - 1)


def _is_row(entry: Any) -> bool:
    return isinstance(entry, list | tuple | range) or getattr(entry, "ndim", 0) > 0


def require_finite(array: Array, name: str) -> None:
    """Raise `InvalidInput` at the first NaN or infinity in a float array."""
    finite = np.isfinite(array)
    if not finite.all():
        index = np.unravel_index(int(finite.argmin()), array.shape)
        raise InvalidInput(f"{place(name, index)} {_not_finite(array[index])}")


def holds_floats(array: Array) -> bool:
    """Whether any entry of an array read with `exact=True` was a float, and so may be rounded."""
    if array.dtype == object:
        return any(isinstance(entry, float | complex) for entry in array.flat)
    return array.dtype.kind in "fc"


def to_rational(entry: Any) -> fmpq:
    """The exact value of one number. An `InvalidInput` message continues the entry's name."""
    if isinstance(entry, float | np.floating):
        if not np.isfinite(entry):
            raise InvalidInput(_not_finite(entry))
        return fmpq(*entry.as_integer_ratio())
    if isinstance(entry, int | fmpz | fmpq):
        return fmpq(entry)
    if isinstance(entry, str | Decimal):
        return _from_decimal(entry)
    if isinstance(entry, numbers.Rational):
        return fmpq(int(entry.numerator), int(entry.denominator))
    if isinstance(entry, np.bool_):
        return fmpq(int(entry))
    if isinstance(entry, np.ndarray) and not entry.ndim:
        if np.ma.is_masked(entry):
            raise InvalidInput("is masked; drop or fill it first")
        return to_rational(entry[()])
    if hasattr(entry, "_mpf_"):
        sign, mantissa, exponent, _ = entry._mpf_
        if not mantissa and exponent:
            raise InvalidInput(_not_finite(float(entry)))
        _check_exponent(exponent * 3 // 10)
        return fmpq(int(-mantissa if sign else mantissa)) * fmpq(2) ** int(exponent)
    if isinstance(entry, complex | np.complexfloating) or hasattr(entry, "_mpc_"):
        raise InvalidInput(_ONLY_REAL)
    raise InvalidInput(
        f"is {reprlib.repr(entry)}, not a finite integer, fraction, decimal or float"
    )


def _from_decimal(entry: str | Decimal) -> fmpq:
    try:
        if isinstance(entry, str) and entry.count("/") == 1:
            top, bottom = map(_from_decimal, entry.split("/"))
            return top / bottom
        number = Decimal(entry)
    except (InvalidOperation, ZeroDivisionError):
        raise InvalidInput(f"is {reprlib.repr(entry)}, which is not a number") from None
    if not number.is_finite():
        raise InvalidInput(_not_finite(math.nan if number.is_nan() else math.inf))
    _check_exponent(number.adjusted())
    return fmpq(*number.as_integer_ratio())


def _check_exponent(decimal_exponent: int) -> None:
    if abs(decimal_exponent) > MAX_DECIMAL_EXPONENT:
        raise InvalidInput(f"has an exponent beyond the limit of 1e±{MAX_DECIMAL_EXPONENT}")


def _not_finite(entry: Any) -> str:
    return f"is {'NaN' if np.isnan(entry) else 'infinite'}; every entry must be finite"


def _to_rational_unless_float(entry: Any) -> Any:
    rational = to_rational(entry)
    return float(entry) if isinstance(entry, float | np.float32 | np.float16) else rational


def _convert_parts(convert: Callable[[Any], Any], entry: Any) -> Any:
    if (pair := _complex_parts(entry)) is None:
        return convert(entry)
    real, imag = map(convert, pair)
    if type(real) is type(imag) is float:
        return complex(real, imag)
    return Gaussian(to_rational(real), to_rational(imag))


def _complex_parts(entry: Any) -> tuple[Any, Any] | None:
    if isinstance(entry, np.ndarray) and not entry.ndim and not np.ma.is_masked(entry):
        entry = entry[()]
    if isinstance(entry, str):
        if not (match := _COMPLEX_TEXT.fullmatch(entry.replace(" ", ""))):
            return None
        imag = match["imag"]
        return match["real"] or "0", imag if imag.strip("+-") else f"{imag}1"
    if getattr(entry, "is_number", False):  # SymPy's
        return entry.as_real_imag() if entry.is_real is False and entry.is_finite else None
    if isinstance(entry, complex | np.complexfloating | Gaussian) or hasattr(entry, "_mpc_"):
        return entry.real, entry.imag
    return None


def _to_float(entry: Any) -> float:
    if getattr(entry, "is_number", False) and entry.is_real:
        entry = entry if entry.is_Rational else entry.evalf(30)  # SymPy's sqrt(2), pi and the like
    rational = to_rational(entry)
    try:
        rounded = int(rational.p) / int(rational.q)
    except OverflowError:
        rounded = math.inf
    if math.isinf(rounded) or (rounded == 0 and rational != 0):
        raise InvalidInput("is outside the range of float64; pass digits= to keep it")
    return rounded


def _unboxed(array: Array) -> Array:
    """A machine array in place of an array of Python ints and floats, if nothing is lost."""
    types = set(map(type, array.flat))
    integers = {int, bool, np.int64}
    if not types <= integers | {float, np.float64}:
        return array
    try:
        unboxed = array.astype(np.int64 if types <= integers else np.float64)
    except OverflowError:
        return array
    rounded = unboxed.dtype == np.float64 and types & integers
    return array if rounded and np.abs(unboxed).max() >= _LARGEST_SAFE_INTEGER else unboxed


def _convert_entries(array: Array, name: str, convert: Callable[[Any], Any]) -> Array:
    converted = []
    try:
        for entry in array.flat:
            converted.append(convert(entry))
    except InvalidInput as error:
        index = np.unravel_index(len(converted), array.shape)
        raise InvalidInput(f"{place(name, index)} {error}") from None
    return boxed(converted, array.shape)
