"""The base of every node: a SymPy tree that never evaluates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from inspect import get_annotations
from typing import Any, ClassVar, Self, dataclass_transform

from sympy import Basic


@dataclass_transform(frozen_default=True, eq_default=False)
class Node(Basic):  # type: ignore[misc]
    """An immutable node whose annotated fields are its positional constructor arguments.

    SymPy's own `Mul(x, 1/x)` is 1, and even its unevaluated nodes evaluate when they are
    substituted into or pickled. Both engines would then judge a damaged formula. These nodes
    keep what was written, while `subs`, `xreplace`, `has` and `atoms` work as on any SymPy tree.
    """

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _defaults: ClassVar[tuple[Any, ...]] = ()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        own = tuple(get_annotations(cls))
        cls.__match_args__ += own  # type: ignore[misc]
        cls._defaults += tuple(cls.__dict__[name] for name in own if name in cls.__dict__)

    def __new__(cls, *fields: Any) -> Self:
        missing = len(cls.__match_args__) - len(fields)
        if missing > 0:
            fields += cls._defaults[-missing:]
        node = object.__new__(cls)
        node.__dict__.update(zip(cls.__match_args__, fields, strict=True), _fields=fields)
        node._args = tuple(_nodes_in(fields))
        node._mhash = hash((cls.__name__, fields))
        node._assumptions = cls.default_assumptions
        node._validate()
        return node

    def _validate(self) -> None:
        """Raise `ShapeError` unless the fields fit together."""

    @property
    def children(self) -> tuple[Any, ...]:
        children: tuple[Any, ...] = self._args
        return children

    def map(self, change: Callable[[Any], Any]) -> Self:
        """The same node with `change` applied to each child; itself if none changed."""
        fields = _map_nodes(self._fields, change)
        return self if fields == self._fields else type(self)(*fields)

    @property
    def func(self) -> Callable[..., Node]:
        """SymPy rebuilds a node as `func(*args)`, and `args` holds only the children."""

        def rebuild(*children: Node) -> Node:
            remaining = iter(children)
            return self.map(lambda _: next(remaining))

        return rebuild

    def _hashable_content(self) -> tuple[Any, ...]:
        fields: tuple[Any, ...] = self._fields
        return fields

    def __hash__(self) -> int:
        value: int = self._mhash
        return value

    def __eq__(self, other: Any) -> bool:
        return self is other or (
            type(self) is type(other)
            and self._mhash == other._mhash
            and self._fields == other._fields
        )

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return type(self), self._fields

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._fields))})"

    def __str__(self) -> str:
        return repr(self)

    def _sympystr(self, printer: Any) -> str:
        return repr(self)


def _nodes_in(fields: tuple[Any, ...]) -> Iterator[Node]:
    for field in fields:
        if isinstance(field, Node):
            yield field
        elif type(field) is tuple:
            yield from _nodes_in(field)


def _map_nodes(fields: tuple[Any, ...], change: Callable[[Any], Any]) -> tuple[Any, ...]:
    return tuple(
        change(field)
        if isinstance(field, Node)
        else _map_nodes(field, change)
        if type(field) is tuple
        else field
        for field in fields
    )
