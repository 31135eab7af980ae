"""Avoid repeating a step that several results of one computation share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from flint import ctx

from numeric.arithmetic.fields import BALL, Field

_Owner = TypeVar("_Owner")
_Result = TypeVar("_Result")


class _Results(dict[Any, Any]):
    def __reduce__(self) -> tuple[Any, ...]:
        return _Results, ()  # balls cannot be pickled, and can be computed again


def remembered(method: Callable[[_Owner, Field], _Result]) -> Callable[[_Owner, Field], _Result]:
    """Keep a method's result for each field, and for balls each precision. Never write to it."""

    @wraps(method)
    def remembering(owner: _Owner, field: Field) -> _Result:
        results = vars(owner).setdefault("_remembered", _Results())
        key = method.__name__, field, ctx.prec if field is BALL else None
        if key not in results:
            results[key] = method(owner, field)
        result: _Result = results[key]
        return result

    return remembering
