"""The syntax tree: what was written, before any symbol has a shape or a meaning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from derive.read.document import Token

Kind = Literal[
    "number",  # text: the digits
    "name",  # text: LaTeX with its font, accents and any superscript label
    "dots",
    "add",  # args: the terms
    "neg",
    "mul",  # args: factors side by side
    "binary",  # text: \cdot, \times, \circ or \otimes
    "frac",
    "group",  # text: the opening bracket
    "list",  # text: the separators, one character each
    "matrix",  # args: one list per row
    "sub",  # text: the script as a label; args: the base, then the indices if it has any
    "power",
    "postfix",  # text: T, +, or '; "T first" if it was written before a subscript
    "norm",  # text: the subscript
    "bars",
    "inner",
    "function",  # text: the operator's name
    "series",  # text: \sum or \prod; args: the body, one `range` per index
    "range",  # text: "=", "in" or ""; args: the index, then the bounds or the set
    "derivative",  # text: \partial or \nabla; args: the body, then the variables
    "optimum",  # text: min, max, argmin or argmax; args: the body, then the variables
    "loose",  # its one argument was ambiguous as written; text: why
    "opaque",  # text: its spelling; args: the parts that it depends on
]


@dataclass(frozen=True, slots=True)
class Syntax:
    kind: Kind
    text: str = ""
    args: tuple[Syntax, ...] = ()
    # The slice of its side's tokens. Equal subtrees compare equal wherever they stand.
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)

    # Facts are looked up by their trees all the time, so each tree works these out once.
    symbol: str | None = field(init=False, compare=False, repr=False)  # a name with its subscript
    depth: int = field(init=False, compare=False, repr=False)
    _hash: int = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "symbol", self._symbol())
        object.__setattr__(self, "depth", 1 + max([each.depth for each in self.args], default=0))
        object.__setattr__(self, "_hash", hash((self.kind, self.text, self.args)))

    def __hash__(self) -> int:
        return self._hash

    def walk(self) -> Iterator[Syntax]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.args))

    def is_free_in(self, node: Syntax) -> bool:
        if node.kind == "series" and any(limits.args[0] == self for limits in node.args[1:]):
            return False
        return node == self or any(map(self.is_free_in, node.args))

    def symbols(self) -> Iterator[Syntax]:
        """The names, each with its subscript, and not what is in the subscripts."""
        if self.symbol is not None:
            yield self
        else:
            for each in self.args:
                yield from each.symbols()

    @property
    def outline(self) -> str:
        """A string that is the same for equal trees, and only for them."""
        inner = ", ".join(each.outline for each in self.args)
        return f"{self.text or self.kind}({inner})" if inner else self.text or self.kind

    @property
    def placeholder(self) -> str:
        """LaTeX to stand for it, which tells it from any other tree."""
        import hashlib  # slow to load, and seldom needed

        return rf"\square_{{{hashlib.sha256(self.outline.encode()).hexdigest()[:16]}}}"

    @property
    def bare(self) -> Syntax:
        """Without the brackets around it."""
        node = self
        while node.kind == "group" and node.args[0].kind != "list":
            node = node.args[0]
        return node

    @property
    def items(self) -> tuple[Syntax, ...]:
        """The members of a list, bracketed or not; anything else is a list of one."""
        node = self.args[0] if self.kind == "group" else self
        return node.args if node.kind == "list" else (node,)

    def _symbol(self) -> str | None:
        if self.kind == "name":
            return self.text
        if self.kind != "sub" or (base := self.args[0].symbol) is None:
            return None
        if INDEX_SLOT in base:
            return base.replace(INDEX_SLOT, f"({self.text})")
        return f"{base}_{self.text}" if len(self.text) == 1 else f"{base}_{{{self.text}}}"

    @property
    def head(self) -> str:
        """The name that a symbol's subscripts hang from."""
        return self.args[0].head if self.kind == "sub" else self.text


# `x^{(i)}` is read as the family `x^{(\cdot)}` with the index i.
INDEX_SLOT = r"(\cdot)"
ZERO = Syntax("number", "0")


class Unparsed(Exception):
    """LaTeX that we do not understand. It may well be right."""


class BrokenOff(Unparsed):
    """LaTeX that stops where something must follow."""


def spell(tokens: Iterable[Token], *, spaces: bool = True) -> str:
    """LaTeX for some tokens. Without `spaces`, equal tokens are spelled alike."""
    text, after_word = "", False
    for token in tokens:
        if text and ((spaces and token.spaced) or (after_word and token.text[0].isalpha())):
            text += " "
        text += token.text
        after_word = token.text[0] == "\\" and token.text[-1].isalpha()
    return text


def kronecker_delta(*indices: Syntax) -> Syntax:
    return Syntax("sub", "".join(i.text for i in indices), (Syntax("name", r"\delta"), *indices))
