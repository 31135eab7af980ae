"""The notation of probabilities: `p(x, y | z)`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from derive.meaning.scope import letters, trees
from derive.meaning.scope.usage import Usage
from derive.read.formula.syntax import Syntax


def is_probability(call: Syntax, usage: Usage) -> bool:
    function, inner = call.args[0], call.args[1].args[0]
    if function.symbol is None or letters.letter(function.head) not in ("p", "q", "P", "Pr"):
        return False
    separators = inner.text if inner.kind == "list" else ""
    is_plain = separators.count("|") < 2 and set(separators) <= set(",;|")
    has_dots = any(each.kind == "dots" for each in call.args[1].items)
    return is_plain and not has_dots and usage.shows("conditional", function.symbol)


@lru_cache(1 << 12)
def as_joints(call: Syntax) -> tuple[Syntax, Syntax | None]:
    """The probability of all its arguments, and that of its conditions if it has any."""
    function, group = call.args
    separators = group.args[0].text if group.args[0].kind == "list" else ""
    free = 1 + len(separators) - len(separators.lstrip(","))
    given = group.items[free:]
    return _joint(function, group.items), _joint(function, given) if given else None


def _joint(function: Syntax, items: Sequence[Syntax]) -> Syntax:
    ordered = sorted(set(items), key=lambda each: each.outline)
    listed = trees.made("list", *ordered, text="," * (len(ordered) - 1))
    return trees.made(
        "call", function, trees.made("group", listed if ordered[1:] else ordered[0], text="(")
    )
