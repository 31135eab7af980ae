"""A formula in a TeX file. Its end is found by expansion, since a macro may close it."""

from __future__ import annotations

from collections.abc import Sequence

from derive.read import limits
from derive.read.document import Formula, Source, Token, Unreadable
from derive.read.dollars import is_stray
from derive.read.macros.expander import Expander
from derive.read.maths import DISPLAYS, TOO_LONG, environment, finish, trimmed
from derive.read.stream import PARAGRAPH, MacroError, Stream
from derive.read.tex.vocabulary import CLOSERS, SECTIONS


def read_formula(
    source: Source, expander: Expander, opener: Token
) -> Sequence[Formula | Unreadable]:
    stream = expander.stream
    display = opener.text not in ("$", r"\(", r"\begin{math}")
    if opener.text == "$" and stream.peek() == "$" and not stream.pending[-1].spaced:
        opener, display = opener._replace(text="$$", end=stream.pending.pop().end), True
    expander.in_formula = True
    expander.table.enter()
    tokens, closer, fault = _tokens(expander, opener)
    # Authors define macros inside `$$` for MathJax, where they last.
    expander.table.leave(keep=not tokens)
    expander.in_formula = False
    end = stream.consumed_to() if closer is None else closer.start
    span = trimmed(source, opener.end, end)
    if span.start >= span.end or any(t.start < opener.end for t in tokens[:1]):
        last = max(end, opener.end, *(each.end for each in tokens))
        span = trimmed(source, opener.start, last)  # a macro opened it
    if closer is None and not fault:
        fault = f"`{opener.text}` is never closed"
    if fault or closer is None:
        return [Unreadable(span, fault)]
    whole = [opener, *tokens, closer] if environment(opener) in DISPLAYS else tokens
    return finish(span, whole, display)


def _tokens(expander: Expander, opener: Token) -> tuple[list[Token], Token | None, str]:
    """The tokens, the closer if there is one, and what went wrong if anything did."""
    stream = expander.stream
    closer = CLOSERS.get(opener.text) or opener.text.replace("begin", "end", 1)
    tokens: list[Token] = []
    depth, fault = 0, ""
    while True:
        try:
            token = expander.next()
        except MacroError as error:
            fault, depth = fault or str(error), 0
            if stream.consumed_to() <= opener.end:  # the closer went with the macro
                stream.resume(opener.end)
                return tokens, None, fault
            continue
        if token is None:
            return tokens, None, fault
        text = token.text
        if opener.text == "$" and depth <= 0 and _is_left_open(stream, opener, token):
            stream.push([token])
            return tokens, None, fault
        if text == "$" and closer[0] == "$" and depth <= 0:
            if closer == "$" or stream.take("$"):
                return tokens, token, fault
        elif text == closer and closer != "$":
            return tokens, token, fault
        elif text == PARAGRAPH and _closes_soon(stream, opener.text, closer):
            continue
        elif text == PARAGRAPH or text in SECTIONS or text == r"\end{document}":
            stream.push([token])
            return tokens, None, fault
        depth += (text == "{") - (text == "}")
        if len(tokens) < limits.FORMULA_TOKENS:
            tokens.append(token)
        else:
            fault = TOO_LONG


def _is_left_open(stream: Stream, opener: Token, token: Token) -> bool:
    """Whether another formula opens here, so that the `$` before it never had a partner."""
    if token.text == "$":
        is_typed = stream.text[opener.start : opener.end] == stream.text[token.start : token.end]
        return (
            is_typed
            and token.start > opener.end
            and is_stray(stream.text, opener.start, token.start)
        )
    return token.text == r"\[" or environment(token) in DISPLAYS


def _closes_soon(stream: Stream, opener: str, closer: str) -> bool:
    """TeX allows no blank line in a display, but a draft may have one."""
    ahead = stream.text[stream.position : stream.position + 2000]
    return closer in ahead and opener not in ahead[: ahead.index(closer) + len(opener)]
