"""Where the values of symbols are kept, and which of them an expression needs."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from derive.expr.base import Node
from derive.expr.nodes import Apply, Expr, Member, Opacity, Var
from derive.expr.sizes import Size
from derive.expr.walk import BINDERS
from derive.trial.limits import Meter
from derive.trial.values.matrices import Matrix

if TYPE_CHECKING:
    from derive.trial.evaluate import Scope

# A label, and a key: None for a `Var`, the indices for a `Member`, and for an `Apply` its
# arguments with the partial derivatives taken.
Slot = tuple[str, Any]


@lru_cache(maxsize=1024)
def label(leaf: Member | Apply | None) -> str:
    """A family or function may share its name with a `Var`. None stands for every variable."""
    if leaf is None:
        return "*"
    if isinstance(leaf, Member):
        return f"{leaf.name}[{leaf.declared.rows},{leaf.declared.columns}]"
    return f"{leaf.name}({leaf.declared.rows},{leaf.declared.columns})"


def needs(node: Node) -> tuple[frozenset[str], int]:
    """The labels that the node's value depends on, and the depth of its tree."""
    known: tuple[frozenset[str], int] | None = node.__dict__.get("_needs")
    if known is not None:
        return known
    below = [needs(child) for child in node.children]
    parts = [labels for labels, _ in below]
    if isinstance(node, BINDERS):
        parts[:2] = [parts[0] - parts[1]]
    elif isinstance(node, Var):
        parts.append(frozenset([node.name]))
    elif isinstance(node, Member | Apply):
        parts.append(frozenset([label(node)]))
        if isinstance(node, Apply) and node.opacity is Opacity.HIDDEN:
            parts.append(frozenset([label(None)]))
    depth = 1 + max((depth for _, depth in below), default=0)
    known = node.__dict__["_needs"] = frozenset().union(*parts), depth
    return known


class Point(ABC):
    """Values of symbols. A family has endlessly many, so slots are filled when first read."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.values: dict[Slot, Matrix] = {}
        self.lengths: dict[Size, int] = {}
        self.doubtful = False

    @abstractmethod
    def size(self, name: str) -> int: ...

    @abstractmethod
    def fill(self, slot: Slot, leaf: Expr, scope: Scope) -> Matrix:
        """Give the empty slot a value, and return it."""

    def doubt(self) -> None:
        """Note that a value rests on a ball being zero, which cannot be shown."""
        self.doubtful = True
