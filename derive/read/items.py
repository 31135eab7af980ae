"""Collects a document's items, joining and tidying the prose between them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal

from derive.read.document import Begin, End, Ignore, Item, Prose

_BLOCKS = {
    **dict.fromkeys(("thm", "theo"), "theorem"),
    "lem": "lemma",
    **dict.fromkeys(("prop", "prp"), "proposition"),
    **dict.fromkeys(("cor", "coro"), "corollary"),
    **dict.fromkeys(("def", "defn", "dfn"), "definition"),
    **dict.fromkeys(("exm", "ex"), "example"),
    "exr": "exercise",
    "cnj": "conjecture",
    "rem": "remark",
    "sol": "solution",
    **dict.fromkeys(("pf", "IEEEproof"), "proof"),
}
_PROOFS = {"proof", "solution", "证明"}
_STATEMENTS = {*_BLOCKS.values(), "claim", "fact", "problem", "property", "observation"}
_STATEMENTS |= {"assumption", "axiom", "criterion", "定理", "引理", "命题", "推论", "定义"}

_BREAK = re.compile(r"(?<!\s)[^\S\n]*+\n[^\S\n]*+\n\s*+")
_SPACE = re.compile(r"\s+")
# Chinese is written without spaces, so a line may break in the middle of a word.
_WRAPPED = re.compile(r"(?<=[\u3000-\u9fff])[^\S\n]*+\n[^\S\n]*+(?=[\u3000-\u9fff])")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff]")


def block_name(name: str) -> str:
    """`Theorem` for `thm` or `theorem*`, and so on; nothing for other kinds of block."""
    name = name.rstrip("*")
    name = _BLOCKS.get(name) or _BLOCKS.get(name.lower(), name.lower())
    return name.capitalize() if name in _STATEMENTS or name in _PROOFS else ""


def tidy(prose: str) -> str:
    paragraphs = _BREAK.split(_INVISIBLE.sub("", prose))
    return "\n\n".join(_SPACE.sub(" ", _WRAPPED.sub("", each)) for each in paragraphs)


class Items:
    def __init__(self) -> None:
        self._items: list[Item] = []
        self._prose: list[str] = []
        self._ignores: list[Ignore] = []
        self._open = 0

    def write(self, prose: str) -> None:
        self._prose.append(prose)

    def paragraph(self) -> None:
        self._prose.append("\n\n")

    def add(self, items: Iterable[Item]) -> None:
        for item in items:
            if isinstance(item, Ignore):
                self._ignores.append(item)
            else:
                self._flush()
                self._items.append(item)

    def begin(self, name: str) -> None:
        """Open a theorem or a proof. Its name leads its text, as it does in print."""
        kind: Literal["statement", "proof"] = "proof" if name.lower() in _PROOFS else "statement"
        self.add([Begin(kind)])
        self.write(f"{name}. ")
        self._open += 1

    def end(self) -> None:
        if self._open:
            self._open -= 1
            self.add([End()])

    def done(self) -> list[Item]:
        while self._open:
            self.end()
        self._flush()
        return [*self._items, *self._ignores]

    def _flush(self) -> None:
        if prose := tidy("".join(self._prose)):
            self._items.append(Prose(prose))
        self._prose.clear()
