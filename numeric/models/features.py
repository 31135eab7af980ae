"""Read the rows and labels that models are fitted on and applied to."""

from contextlib import suppress
from typing import Any

import numpy as np

from numeric.arithmetic import Array, Digits, read_array
from numeric.arithmetic.arrays import boxed
from numeric.errors import InvalidInput

_NAMES_SHOWN = 8


class Features:
    """The columns that a model was fitted on: `given` by the caller, and read as `rows`."""

    def __init__(self, given: object, rows: Array, digits: Digits) -> None:
        self._names, self._count, self.digits = _column_names(given), rows.shape[1], digits

    def read(self, X: object) -> Array:
        """New rows. Where these and the fitted ones both name their columns, names decide."""
        names, order = _column_names(X), None
        if names and self._names and names != self._names:
            order = self._order_of(names)
        rows = read_array(X, "X", exact=self.digits is not None, ndim=2)
        if rows.shape[1] != self._count:
            raise InvalidInput(
                f"X has {rows.shape[1]} columns but the model was fitted on {self._count}"
            )
        return rows if order is None else rows[:, order]

    def _order_of(self, names: list[Any]) -> list[int] | None:
        places, fitted = {name: j for j, name in enumerate(names)}, set(self._names)
        if len(places) == len(names) == self._count and set(names) == fitted:
            return [places[name] for name in self._names]
        if any(each == list(range(len(each))) for each in (names, self._names)):
            return None  # pandas numbers the columns that have no names
        faults = {
            "it lacks": [name for name in self._names if name not in places],
            "the model has no": [name for name in names if name not in fitted],
        }
        said = [f"{fault} {_listed(found)}" for fault, found in faults.items() if found]
        raise InvalidInput(
            f"X has other columns than the model was fitted on, {_listed(self._names)}: "
            f"{', and '.join(said) or 'a name is repeated, so the order must be the same'}"
        )


def _listed(names: list[Any]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(map(repr, names[:_NAMES_SHOWN])) + more


def _column_names(X: Any) -> list[Any]:
    return list(getattr(X, "columns", ())) if hasattr(X, "to_numpy") else []


def read_labels(y: Any) -> tuple[Array, Array]:
    """The classes, sorted if they can be and else as first seen, and each label's class number."""
    labels = _label_array(y)
    if labels.dtype.kind in "iu" and 0 <= labels.min() <= labels.max() < len(labels):
        present = np.bincount(labels.astype(np.intp)) > 0  # many times faster than sorting
        return np.flatnonzero(present).astype(labels.dtype), (present.cumsum() - 1)[labels]
    if labels.dtype != object:
        classes, codes = np.unique(labels, return_inverse=True)
    else:
        try:
            distinct = list(dict.fromkeys(labels))
        except TypeError as error:
            raise InvalidInput(f"y must hold one hashable label for each row: {error}") from None
        with suppress(TypeError):
            distinct = sorted(distinct)
        numbers = {label: number for number, label in enumerate(distinct)}
        classes = boxed(distinct, (len(distinct),))
        codes = np.fromiter(map(numbers.__getitem__, labels), np.intp, len(labels))
    for number, label in enumerate(classes):
        # NaN is unequal to itself, and pandas's NA will not say.
        if label is None or str(label == label) != "True":
            raise InvalidInput(f"y[{(codes == number).argmax()}] is {label}, a missing label")
    return classes, codes


def _label_array(y: Any) -> Array:
    listed = isinstance(y, list | tuple)
    kinds = set(map(type, y)) if listed else {type(y)}
    maskable = any(issubclass(kind, np.ma.MaskedArray) for kind in kinds)
    if maskable and any(map(np.ma.is_masked, y if listed else [y])):
        raise InvalidInput("y has masked labels; drop those rows first")
    if listed:
        # NumPy would turn 1 into "1" beside a string, tuples into rows, and long integers
        # into floats.
        plain = len(kinds) == 1 and isinstance(y[0], int | float | str | np.generic)
        plain = plain and (kinds != {int} or max(map(abs, y)) < 2**63)
        labels = np.array(y) if plain else boxed(y, (len(y),))
        if kinds == {list} and all(len(row) == 1 for row in y):
            return _label_array([row[0] for row in y])
    elif hasattr(y, "tolist") and not hasattr(y, "dtype"):
        return _label_array(y.tolist())
    else:
        labels = np.asarray(y)
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or not labels.size:
        raise InvalidInput(f"y must be a sequence of labels, but it has shape {labels.shape}")
    return labels
