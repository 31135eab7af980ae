"""How TeX groups tokens: braces, environments, and the arguments of commands."""

from __future__ import annotations

from collections.abc import Sequence

from derive.read.document import Token
from derive.read.formula import vocabulary as words

MAX_NESTING = 40
_NEVER_AN_ARGUMENT = frozenset({"^", "_", "&", r"\\", "}"})


def environment(token: Token) -> str | None:
    if token.text[-1] == "}" and token.text.startswith((r"\begin{", r"\end{")):
        return token.text[token.text.index("{") + 1 : -1].rstrip("*")
    return None


def unit_ends(texts: Sequence[str]) -> list[int]:
    """For each position, the one after what starts there: a group, or a command with its arguments.

    A script is a unit apart from its base. A brace that has no partner is a unit by itself.
    """
    ends = list(range(1, len(texts) + 1))
    closers: list[int] = []
    for at in range(len(texts) - 1, -1, -1):
        text = texts[at]
        if len(text) == 1 and text not in "{}^_":
            continue
        if text == "}" or text.startswith(r"\end{"):
            closers.append(at)
        elif text == "{" or text.startswith(r"\begin{"):
            if closers and (text == "{") == (texts[closers[-1]] == "}"):
                ends[at] = closers.pop() + 1
        elif text in words.ARITY:
            end = at + 1
            if text == r"\sqrt" and texts[end : end + 1] == ["["] and "]" in texts[end : end + 40]:
                end = texts.index("]", end) + 1
            for _ in range(words.ARITY[text]):
                if end < len(texts) and is_argument(texts[end]):
                    end = ends[end]
            ends[at] = end
        elif words.is_unknown_macro(text):
            end = at + 1
            while end < len(texts) and texts[end] == "{":
                end = ends[end]
            ends[at] = end
    return ends


def is_argument(text: str) -> bool:
    """Whether a token can be the argument of a command. In `x^(i)` the bracket is a slip."""
    is_bracket = text in words.CLOSERS or (text in words.BRACKETS and text != "{")
    return not (is_bracket or text in _NEVER_AN_ARGUMENT or text.startswith(r"\end{"))
