"""Warn when floats, taken exactly, have a higher rank than their rounding errors can vouch for."""

import inspect
import warnings
from contextlib import suppress

import numpy as np

from numeric.arithmetic import Array, exact, read_array
from numeric.arithmetic.inputs import holds_floats
from numeric.arithmetic.roundoff import EPSILON, Roundoff
from numeric.errors import InvalidInput, NearlySingularWarning
from numeric.linalg.floating.settling import rank_of
from numeric.linalg.floating.triangle import is_plainly_independent


def float_rank(entries: Array, roundoff: Roundoff, groups: Array | None = None) -> int:
    """The rank in float64 if floats are among the entries and could decide it, else the most."""
    with suppress(InvalidInput):  # other entries are beyond float64's range
        if holds_floats(entries):
            floats = read_array(entries, "", exact=False, complex_allowed=True)
            if groups is not None or not is_plainly_independent(floats, roundoff):
                return rank_of(floats, roundoff, groups) + _lost_by_us(entries, floats, groups)
    return int(min(entries.shape))


def _lost_by_us(entries: Array, floats: Array, groups: Array | None) -> int:
    """The rank that exact columns lose by being rounded here, which is no fault of the caller's."""
    if entries.dtype != object:
        return 0
    chosen = [j for j, column in enumerate(entries.T) if not holds_floats(column)]
    if not chosen:
        return 0
    leading = [] if groups is None else [np.eye(groups.max() + 1)[groups]]
    rank = exact.rank(exact.gram(*leading, entries[:, chosen])) - sum(e.shape[1] for e in leading)
    return max(rank - rank_of(floats[:, chosen], EPSILON, groups), 0)


def warn_if_nearly_singular(
    entries: Array, roundoff: Roundoff, rank: int, name: str, groups: Array | None = None
) -> None:
    """Warn if `entries`, centred by `groups`, hold floats and have a lower rank in float64."""
    if (rounded := float_rank(entries, roundoff, groups)) < rank:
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
