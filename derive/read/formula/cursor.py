"""A position in the tokens of one side, with its brackets matched."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from derive.read.document import Token
from derive.read.formula import vocabulary as words
from derive.read.formula.clean import environment
from derive.read.formula.syntax import BrokenOff, Kind, Syntax, Unparsed, spell

MAX_NESTING = 40


class Cursor:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.texts = [token.text for token in tokens]
        self.at = 0
        self.limit = len(tokens)
        self.partner = self._match_brackets()

    def _match_brackets(self) -> dict[int, int]:
        partner, opened = {}, []
        for at, token in enumerate(self.tokens):
            if token.text in words.BRACKETS or token.text.startswith(r"\begin{"):
                opened.append(at)
                if len(opened) > MAX_NESTING:
                    raise Unparsed(f"brackets nest more than {MAX_NESTING} deep")
            elif token.text in words.CLOSERS or environment(token):
                if not opened:
                    raise Unparsed(f"`{token.text}` closes no bracket")
                partner[opened.pop()] = at
        if opened:
            raise Unparsed(f"`{self.texts[opened[-1]]}` is never closed")
        return partner

    def peek(self, ahead: int = 0) -> str:
        return self.texts[self.at + ahead] if self.at + ahead < self.limit else ""

    def take(self) -> str:
        self.at += 1
        return self.texts[self.at - 1]

    def accept(self, *texts: str) -> bool:
        found = self.peek() in texts
        self.at += found
        return found

    def node(self, kind: Kind, start: int, text: str = "", *args: Syntax) -> Syntax:
        node = Syntax(kind, text, args, start, self.at)
        if node.depth > 2 * MAX_NESTING:
            raise Unparsed(f"its operations nest more than {2 * MAX_NESTING} deep")
        return node

    def spelling(self, start: int, end: int) -> str:
        return spell(self.tokens[start:end], spaces=False)

    def top_level(self, start: int, end: int) -> Iterator[int]:
        """The positions in a range that are outside its brackets."""
        while start < end:
            yield start
            start = self.partner.get(start, start) + 1

    def split(self, start: int, end: int, *separators: str) -> list[tuple[int, int]]:
        cuts = [at for at in self.top_level(start, end) if self.texts[at] in separators]
        return list(zip([start, *(cut + 1 for cut in cuts)], [*cuts, end], strict=True))

    def argument(self, after: str) -> tuple[int, int]:
        """Pass over one argument, as TeX would, and give the range inside its braces."""
        start, text = self.at, self.peek()
        if text in ("", "^", "_", "&") or text in words.CLOSERS:
            raise BrokenOff(f"nothing follows `{after}`")
        if text == "{":
            self.at = self.partner[start] + 1
            return start + 1, self.at - 1
        if text in words.BRACKETS or environment(self.tokens[start]):
            raise Unparsed(f"a bracket follows `{after}` without braces")
        if self.tokens[start].spaced and (word := self.bare_word()):
            raise BrokenOff(f"nothing follows `{after}`, so TeX takes a letter of `{word}` for it")
        self.at += 1
        while text in words.FONTS or text in words.TEXTS or text in words.ACCENTS:
            text = self.peek()
            self.at = self.partner.get(self.at, self.at) + bool(text)
        return start, self.at

    def bare_word(self) -> str | None:
        """An operator that starts here and is written without its backslash, as in `rank(A)`."""
        if len(self.peek()) != 1 or len(self.peek(1)) != 1 or self.tokens[self.at + 1].spaced:
            return None
        ahead = "".join(text[0] for text in self.texts[self.at : min(self.at + 5, self.limit)])
        for word in words.BARE_WORDS:
            if ahead.startswith(word):
                letters = self.tokens[self.at + 1 : self.at + len(word)]
                after = self.peek(len(word))
                applied = after in ("(", "[", r"\{") or after in words.FONTS or after.isupper()
                if applied and not any(token.spaced for token in letters):
                    return word
        return None

    @contextmanager
    def inside(self, start: int, end: int) -> Iterator[None]:
        """Read another range, then come back."""
        saved = self.at, self.limit
        self.at, self.limit = start, end
        try:
            yield
        finally:
            self.at, self.limit = saved
