"""The operators that make an atom of their own. Each enters here where its normal form is defined,
and reading, substituting, limits and printing all find it here."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from derive.algebra.poly import Poly
from derive.expr.nodes import Unary

Build = Callable[[Poly], Poly]


class Registered(NamedTuple):
    node: type[Unary]
    build: Build
    is_continuous: bool


OPERATORS: dict[str, Registered] = {}  # by the kind of atom


def operator(node: type[Unary], kind: str, is_continuous: bool = False) -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        OPERATORS[kind] = Registered(node, build, is_continuous)
        return build

    return register


def is_continuous(kind: str) -> bool:
    """Whether an atom of this kind is continuous in its arguments, at every matrix."""
    return kind in ("kronecker", "norm") or (kind in OPERATORS and OPERATORS[kind].is_continuous)
