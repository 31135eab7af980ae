"""Notation that only the whole of a document can settle."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.meaning.prose import lexicon
from derive.read.document import Assume, Formula, Item, Prose
from derive.read.formula.parser import Habits

_FONTS = re.compile(r"\\(?:math[a-z]+|boldsymbol|bm|hat|left|right|[,;!])|[{} ]")
# `X'X`, `x'Ax`, `(AB)'`: no derivative or second name is written so.
_PRIMED_PRODUCT = re.compile(
    r"(\\[a-z]+|(?<![a-z])[^\Wfgh\d])'[A-Z]*\1(?!')|\)'[A-Z(]|\([A-Z]{2,}\)'"
)
_MINUS_LABEL = re.compile(r"\^(?:-|\{-\})")


def with_comments(items: Sequence[Item]) -> Iterator[Item]:
    for item in items:
        yield from item.items if isinstance(item, Assume) else (item,)


def habits_of(items: Sequence[Item]) -> Habits:
    primes = signs = False
    for item in with_comments(items):
        if isinstance(item, Prose):
            primes |= lexicon.PRIME_TRANSPOSES.search(item.text.lower()) is not None
        elif isinstance(item, Formula):
            text = "".join(token.text for token in item.tokens)
            text = text.replace(r"^\prime", "'").replace(r"^{\prime}", "'")
            signs |= _MINUS_LABEL.search(text) is not None
            primes |= "'" in text and _PRIMED_PRODUCT.search(_FONTS.sub("", text)) is not None
    return Habits(primes, signs)
