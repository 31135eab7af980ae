"""The base of every node: a tree that never evaluates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from inspect import get_annotations
from itertools import chain
from threading import RLock
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform
from weakref import WeakValueDictionary

from derive.expr.sizes import SCALAR, Shape, ShapeError

_LIVE: WeakValueDictionary[tuple[type, tuple[Any, ...]], Any] = WeakValueDictionary()
_ADDING = RLock()


@dataclass_transform(frozen_default=True, eq_default=False)
class Node:
    """An immutable node whose annotated fields are its positional constructor arguments.

    SymPy's own `Mul(x, 1/x)` is 1, and even its unevaluated nodes evaluate when they are
    substituted into or pickled. Both engines would then judge a damaged formula. These nodes
    keep what was written. They owe nothing to SymPy, which takes longer to load than most
    documents take to check; `stock` converts between the two.

    Nodes are interned, so equal trees are one object. Comparing them costs nothing, and what is
    worked out about one serves every formula that holds it.
    """

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[tuple[Any, ...]] = ()
    if TYPE_CHECKING:

        @property
        def children(self) -> tuple[Any, ...]: ...

        @property
        def fields(self) -> tuple[Any, ...]: ...

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = tuple(k for k, kind in get_annotations(cls).items() if "ClassVar" not in str(kind))
        cls.__match_args__ += own  # type: ignore[misc]
        cls._defaults += tuple(cls.__dict__[name] for name in own if name in cls.__dict__)

    def __new__(cls, *fields: Any) -> Self:
        missing = len(cls.__match_args__) - len(fields)
        if missing > 0:
            fields += cls._defaults[-missing:]
        key = cls, fields
        node: Self | None = _LIVE.get(key)
        if node is not None:
            return node
        node = object.__new__(cls)
        own = node.__dict__
        own.update(zip(cls.__match_args__, fields, strict=True))
        own["fields"], own["children"] = fields, _nodes_in(fields)
        node._validate()
        with _ADDING:
            first: Self = _LIVE.setdefault(key, node)
        return first

    def _validate(self) -> None:
        """Raise `ShapeError` unless the fields fit together."""

    def map(self, change: Callable[[Any], Any]) -> Self:
        """The same node with `change` applied to each child; itself if none changed."""
        fields = _map_nodes(self.fields, change)
        return self if fields == self.fields else type(self)(*fields)

    def with_children(self, *children: Node) -> Self:
        remaining = iter(children)
        return self.map(lambda _: next(remaining))

    def has(self, *wanted: Node | type[Node]) -> bool:
        """Whether any part of it, bound or not, is one of these nodes or of one of these types."""
        kinds = tuple(each for each in wanted if isinstance(each, type))
        return any(isinstance(node, kinds) or node in wanted for node in walk(self))

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return type(self), self.fields

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.fields))})"


class Expr(Node):
    if TYPE_CHECKING:

        @property
        def shape(self) -> Shape: ...

        @property
        def is_scalar(self) -> bool: ...

    def _shape(self) -> Shape:
        return SCALAR

    def _validate(self) -> None:
        shape = self._shape()
        self.__dict__.update(shape=shape, is_scalar=shape == SCALAR)


class Unary(Expr):
    operand: Expr

    def _shape(self) -> Shape:
        return self.operand.shape


def square_shape(expr: Expr, what: str) -> Shape:
    if not expr.shape.is_square:
        raise ShapeError(f"{what} needs a square matrix, not {expr.shape}")
    return expr.shape


def walk(*roots: Node) -> Iterator[Any]:
    """Each distinct node, parents first and left to right."""
    if len(roots) == 1:
        return chain(roots, _below(roots[0]))
    return iter(dict.fromkeys(chain.from_iterable(map(walk, roots))))


def _below(root: Node) -> tuple[Node, ...]:
    known: tuple[Node, ...] | None = root.__dict__.get("_below")
    if known is None:
        seen: dict[Node, None] = {}
        pending = list(root.children[::-1])
        while pending:
            node = pending.pop()
            if node not in seen:
                seen[node] = None
                pending += node.children[::-1]
        known = root.__dict__["_below"] = tuple(seen)
    return known


def _nodes_in(fields: tuple[Any, ...]) -> tuple[Node, ...]:
    found: list[Node] = []
    for field in fields:
        if isinstance(field, Node):
            found.append(field)
        elif type(field) is tuple:
            found += _nodes_in(field)
    return tuple(found)


def _map_nodes(fields: tuple[Any, ...], change: Callable[[Any], Any]) -> tuple[Any, ...]:
    return tuple(
        change(field)
        if isinstance(field, Node)
        else _map_nodes(field, change)
        if type(field) is tuple
        else field
        for field in fields
    )
