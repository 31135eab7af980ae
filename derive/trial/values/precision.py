"""FLINT's working precision, which is one setting for the whole process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import flint

# `numeric` finds the same lock here. It is not imported: a user's own module may have that name.
_LOCK = vars(flint).setdefault("_precision_lock", threading.RLock())


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Threads take turns, since interleaved scopes would restore each other's values."""
    with _LOCK, flint.ctx.workprec(bits):
        yield
