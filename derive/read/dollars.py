"""Tells a `$` that opens a formula from a price, or from one that has lost its partner."""

from __future__ import annotations

import re

COMMAND = re.compile(r"\\(?:text|mbox|mathrm|operatorname|intertext)\w*\s*\{[^{}]*\}|\\\w+|%.*")
_CJK = "\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(rf"\b[A-Za-z][a-z]{{2,}}\b|\b(?:or|to|is|so|if)\b|[{_CJK}]")
_OPENS = re.compile(rf"[\s({_CJK}，。：]\$[^\s.,;:){_CJK}，。]")
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*+\n")
_DOLLAR = re.compile(r"\\.|\$", re.DOTALL)
_LOOKAHEAD = 4_000


def is_stray(text: str, start: int, end: int) -> bool:
    """Whether the `$` at `start` is odd, so that the one at `end` opens a formula of its own."""
    if not _OPENS.match(text, end - 1):
        return False
    has_words = _WORD.search(COMMAND.sub("", text[start + 1 : end]))
    if not has_words and not text[end - 1].isspace():
        return False
    blank = _PARAGRAPH_END.search(text, end, end + _LOOKAHEAD)
    later = _DOLLAR.findall(text, end, blank.start() if blank else end + _LOOKAHEAD)
    return later.count("$") % 2 == 0


def is_money(text: str, start: int, end: int, closed: bool) -> bool:
    """`end` is the next `$` if it is `closed`, and otherwise the end of the paragraph."""
    content = text[start + 1 : end]
    if text[start - 1 : start].isdigit() and content[0] in " \n,.;)":
        return True
    if content[0].isspace():
        return False
    words = _WORD.search(COMMAND.sub("", content))
    # The second `$` is spaced like an opener and the first is not: `$HOME and $x$`.
    reopens = closed and text[end - 1] in " \t\n(" and bool(_OPENS.match(text, end - 1))
    if not content[0].isdigit():
        return reopens and words is not None and not re.search(r"[\\=^]", content)
    if not closed or "\\" in content:
        return not closed
    is_sentence = words is not None and (content[-1].isspace() or not words[0].isascii())
    return bool(reopens and words) or is_sentence or text[end + 1 : end + 2].isdigit()
