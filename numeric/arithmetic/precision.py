"""FLINT's working precision, which is one setting for the whole process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import flint
from flint import ctx

# Kept beside the setting that it guards, where the trials of `derive` find it too.
_LOCK = vars(flint).setdefault("_precision_lock", threading.RLock())


class NeedsPrecision(ArithmeticError):
    """Balls are too wide to go on with. `certify` catches this and tries again with more bits."""


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Run ball arithmetic at `bits`, then put back the caller's precision.

    Threads take turns, since interleaved scopes would restore each other's values. Scopes nest.
    """
    with _LOCK:
        before, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            if ctx.prec == bits:  # otherwise a thread of the caller's has chosen its own since
                ctx.prec = before
