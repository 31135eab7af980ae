"""Warn when floats, taken exactly, have a higher rank than their rounding errors can vouch for."""

import inspect
import warnings
from contextlib import suppress

from numeric.arithmetic import Array, read_array
from numeric.arithmetic.inputs import holds_floats
from numeric.errors import InvalidInput, NearlySingularWarning
from numeric.linalg.floating.dependence import Dependence
from numeric.linalg.floating.triangle import Triangle, gram_factor


def float_rank(entries: Array, groups: Array | None = None) -> int:
    """The rank in float64 if floats are among the entries and could decide it, else the most."""
    with suppress(InvalidInput):  # other entries are beyond float64's range
        if holds_floats(entries):
            floats = read_array(entries, "", exact=False)
            if groups is not None or gram_factor(floats) is None:
                return Dependence(Triangle(floats, groups=groups)).rank
    return int(min(entries.shape))


def warn_if_nearly_singular(
    entries: Array, rank: int, name: str, groups: Array | None = None
) -> None:
    """Warn if `entries`, centred by `groups`, hold floats and have a lower rank in float64."""
    if (rounded := float_rank(entries, groups)) < rank:
        warnings.warn(
            f"{name} has rank {rank} with its floats taken exactly, but is within rounding of rank "
            f"{rounded}, so the answer may be decided by rounding errors. If the entries stand "
            "for decimals or fractions, pass them as strings or Fractions.",
            NearlySingularWarning,
            stacklevel=_frames_in_package() + 1,
        )


def _frames_in_package() -> int:
    frame, count = inspect.currentframe(), -1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("numeric."):
        frame, count = frame.f_back, count + 1
    return count
