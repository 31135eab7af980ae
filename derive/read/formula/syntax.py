"""The syntax tree: what was written, before any symbol has a shape or a meaning."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from derive.read.document import Token

Kind = Literal[
    "number",  # text: the digits
    "name",  # text: LaTeX with its font, accents and any superscript label
    "macro",  # text: an unknown macro with no argument, which is a factor or a postfix operator
    "dots",
    "add",  # args: the terms
    "neg",
    "mul",  # args: factors side by side
    "binary",  # text: \cdot, \times, *, \circ or \otimes
    "frac",
    "group",  # text: the opening bracket; "{" only in what an author may have meant
    "list",  # text: the separators, one character each, of , ; | ‖ &
    "relation",  # inside brackets or a script. text: the signs, joined by spaces; args: the sides
    "matrix",  # args: one list per row
    "cases",  # args: one list per row, of its value and its condition
    "sub",  # text: the script as a label; args: the base, then the indices if it has any
    "power",  # text: "first" if it was written before a subscript. `^H` is a power too
    "postfix",  # text: T or +
    "norm",  # text: the subscript
    "bars",
    "inner",
    "function",  # text: the operator's name
    "series",  # text: \sum or \prod; args: the body, one `range` per index
    "integral",  # args: the integrand without its differentials, one `range` per variable
    # text: "=", "in", "if" or ""; args: the index, then the bounds, the set or the condition.
    # An index that is not written is `UNWRITTEN`.
    "range",
    "limit",  # args: the body, the variable, the target
    "derivative",  # text: \partial or \nabla; args: the body, then the variables
    "optimum",  # text: min, argmax and so on; args: the body, then the variables or their ranges
    "noted",  # args: what is printed, and what a brace or an arrow says that it equals
    "loose",  # ambiguous on the page. text: why; args: the usual reading, and any other
    "opaque",  # text: an operator whose meaning is not known; args: its operands
    "unread",  # text: the whole spelling; args: the symbols in it
    # The parser makes none of these: only what the text says of its symbols can tell them.
    "call",  # args: the function, and the group of its arguments
    "mean",  # text: its law; args: the body, then what is given
    "covariance",
    "event",  # the indicator of the event that its symbol names
    "spread",  # args: a variance, which is taken as a matrix of the size of the vector after it
    "provided",  # args: a value, then what must be positive for it to exist
    # text: + or *, or d for a side with an indefinite integral; args: the side, which is known up
    # to what is constant in the variables after it
    "modulo",
]


@dataclass(slots=True)  # never changed; but to freeze it would make each twice as slow to build
class Syntax:
    kind: Kind
    text: str = ""
    args: tuple[Syntax, ...] = ()
    # The slice of its side's tokens. Equal subtrees compare equal wherever they stand.
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)

    # Facts are looked up by their trees all the time, so each tree works these out once.
    symbol: str | None = field(init=False, compare=False, repr=False)  # a name with its subscript
    head: str = field(init=False, compare=False, repr=False)  # what its subscripts hang from
    depth: int = field(init=False, compare=False, repr=False)
    size: int = field(init=False, compare=False, repr=False)
    _hash: int = field(init=False, compare=False, repr=False)
    _form: tuple[object, ...] = field(init=False, compare=False, repr=False)  # quick to compare
    _nodes: tuple[Syntax, ...] | None = field(init=False, compare=False, repr=False)  # below it

    def __post_init__(self) -> None:
        depth = size = 0
        form: list[object] = [self.kind, self.text]
        for each in self.args:
            depth, size = each.depth if each.depth > depth else depth, size + each.size
            form.append(each._form)
        self.symbol = self._symbol()
        self.head = self.args[0].head if self.kind == "sub" else self.text
        self.depth, self.size = depth + 1, size + 1
        self._hash = hash((self.kind, self.text, self.args))
        self._form, self._nodes = tuple(form), None

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is Syntax and self._hash == other._hash and self._form == other._form

    def __reduce__(self) -> tuple[type[Syntax], tuple[object, ...]]:
        """Without its hash, which another process would work out otherwise."""
        return Syntax, (self.kind, self.text, self.args, self.start, self.end)

    def walk(self) -> Iterator[Syntax]:
        if (below := self._nodes) is None:
            found, pending = [], list(self.args[::-1])
            while pending:
                found.append(node := pending.pop())
                pending += node.args[::-1]
            below = self._nodes = tuple(found)
        return iter((self, *below))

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
        return _outline(self)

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
        for slot in (INDEX_SLOT, LAYER_SLOT):
            if slot in base:
                return base.replace(slot, slot[0] + self.text + slot[-1], 1)
        return f"{base}_{self.text}" if len(self.text) == 1 else f"{base}_{{{self.text}}}"


@lru_cache(1 << 12)
def _outline(node: Syntax) -> str:
    inner = ", ".join(map(_outline, node.args))
    return f"{node.text or node.kind}({inner})" if inner else node.text or node.kind


# `x^{(i)}` is read as the family `x^{(\cdot)}` with the index i.
INDEX_SLOT = r"(\cdot)"
LAYER_SLOT = r"[\cdot]"
UNWRITTEN = Syntax("opaque")
ZERO = Syntax("number", "0")


class Unparsed(Exception):
    """LaTeX that we do not understand. It may well be right."""


class BrokenOff(Unparsed):
    """LaTeX that stops where something must follow."""


class Miswritten(BrokenOff):
    """LaTeX that lacks a mark, whatever words or formulas stand around it."""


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
