"""Removes what only affects the look of a formula, and spells each thing one way."""

from __future__ import annotations

from collections.abc import Sequence

from derive.read.document import Token
from derive.read.formula import vocabulary as words
from derive.read.formula.syntax import spell

# Notes that ride along as single tokens, with their argument after the prefix.
LABEL = r"\label:"
CITES = r"\cites:"
IMPOSED = r"\imposed"
REASON = r"\reason"  # a note on the page gives a reason, which is not read
NOTES = (CITES, IMPOSED, REASON)
DIFFERENTIAL = r"\mathrm{d}"
DIFFERENTIALS = ("d", DIFFERENTIAL, r"\partial")

_PAIRS = {(":", "="): ":=", ("=", ":"): "=:", (r"\not", "="): r"\neq", (r"\not", r"\in"): r"\notin"}
_PAIRS |= {("<", "="): r"\le", (">", "="): r"\ge", ("=", "="): "=", (r"\arg", r"\min"): r"\argmin"}
_PAIRS |= {(r"\arg", r"\max"): r"\argmax", (r"\operatorname", "*"): r"\operatorname"}
_SIZED_BARS = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert")}
_SIZED_BARS |= dict.fromkeys("<>", (r"\langle", r"\rangle"))


def argument_end(tokens: Sequence[Token], at: int) -> int:
    """Just past the braced group or single token that starts here."""
    depth = 0
    for position in range(at, len(tokens)):
        depth += (tokens[position].text == "{") - (tokens[position].text == "}")
        if depth <= 0:
            return position + 1
    return len(tokens)


def argument(tokens: Sequence[Token], at: int) -> tuple[Sequence[Token], int]:
    """The argument that starts here, without its braces, and the position after it."""
    end = argument_end(tokens, at)
    braced = end - at > 1 and tokens[at].text == "{"
    return tokens[at + 1 : end - 1] if braced else tokens[at:end], end


def environment(token: Token) -> str | None:
    if token.text.startswith((r"\begin{", r"\end{")):
        return token.text[token.text.index("{") + 1 : -1].rstrip("*")
    return None


def _gives_reason(note: Sequence[Token]) -> bool:
    """Not a mere mark, such as `(a)` or `3.1`."""
    texts = [token.text for token in note]
    return any(text in words.SIGNS for text in texts) or sum(map(str.isalpha, texts)) > 3


def clean(tokens: Sequence[Token]) -> list[Token]:
    return _Cleaner(tokens).run()


class _Cleaner:
    def __init__(self, tokens: Sequence[Token]) -> None:
        # A stack with the next token last, so that an argument can be put back to be read.
        self.pending = list(reversed(tokens))
        self.out: list[Token] = []

    def run(self) -> list[Token]:
        while self.pending:
            token = self.pending.pop()
            self.read(token._replace(text=words.SYNONYMS.get(token.text, token.text)))
        return self.out

    def peek(self, ahead: int = 0) -> str:
        return self.pending[-1 - ahead].text if ahead < len(self.pending) else ""

    def take_argument(self) -> list[Token]:
        """The next argument, with its braces."""
        taken, depth = [], 0
        while self.pending:
            taken.append(self.pending.pop())
            depth += (taken[-1].text == "{") - (taken[-1].text == "}")
            if depth <= 0:
                break
        return taken

    def take_inner(self) -> list[Token]:
        return list(argument(self.take_argument(), 0)[0])

    def put_back(self, tokens: Sequence[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def skip_option(self) -> None:
        """Pass over a length or a placement in square brackets, such as `[2pt]` or `[t]`."""
        ahead = "".join(self.peek(count) for count in range(10))
        option = ahead[1 : ahead.find("]")] if ahead.startswith("[") and "]" in ahead else ""
        if option in ("t", "b", "c", "r", "l") or option.endswith(("pt", "mm", "cm", "em", "ex")):
            while self.pending.pop().text != "]":
                pass

    def read(self, token: Token) -> None:
        text = token.text
        if text in words.INVISIBLE:
            if self.pending and text not in (r"\!", r"\limits"):
                self.pending[-1] = self.pending[-1]._replace(spaced=True)
        elif text in words.DROPS_ARGUMENT:
            if self.peek() == "*":
                self.pending.pop()
            note = self.take_argument()
            if text == r"\tag":
                self.note_reason(token, note)
        elif text in words.KEEPS_ARGUMENT:
            self.put_back(self.take_inner())
        elif text in words.OPENING_SIZES or text in words.CLOSING_SIZES:
            self.delimiter(token)
        elif text in (r"\label", r"\eqref", r"\ref"):
            prefix = LABEL if text == r"\label" else CITES
            self.out.append(token._replace(text=prefix + spell(self.take_inner(), spaces=False)))
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            self.stacked(token)
        elif text in (r"\underbrace", r"\overbrace"):
            self.brace(token)
        elif text in words.TEXTS or text == r"\intertext":
            self.upright(token)
        elif text == "{" and self.peek() in words.OLD_FONTS:
            font = self.pending.pop()
            self.put_back([token._replace(text=words.OLD_FONTS[font.text]), token])
        elif text == "{" and self.peek() in words.TEXTS and not self.wants_argument():
            self.pending.append(token)
            inner = self.take_inner()
            alone = argument_end(inner, 1) == len(inner)  # as in `{\mathrm{tr}}`
            self.put_back(inner if alone else [*inner, token._replace(text="}")])
            self.out += [] if alone else [token]
        elif text == "{" and self.peek() == "}" and not self.wants_argument():
            self.pending.pop()
        elif text == "." and self.peek() == self.peek(1) == ".":
            while self.peek() == ".":
                token = token._replace(end=self.pending.pop().end)
            self.out.append(token._replace(text=words.DOTS))
        elif (name := environment(token)) is not None:
            self.boundary(token, name)
        elif self.out and (joined := _PAIRS.get((self.out[-1].text, text))):
            self.out[-1] = self.out[-1]._replace(text=joined, end=token.end)
        else:
            self.out.append(token)
            if text == r"\\":
                self.skip_option()

    def wants_argument(self) -> bool:
        return bool(self.out) and self.out[-1].text in ("^", "_", r"\frac", "}")

    def delimiter(self, size: Token) -> None:
        if not self.pending:
            return
        bracket = self.pending.pop()
        text = words.SYNONYMS.get(bracket.text, bracket.text)
        if text == "|" and self.peek() == size.text and self.peek(1) == "|":
            del self.pending[-2:]
            text = r"\|"
        if text in _SIZED_BARS:
            text = _SIZED_BARS[text][size.text in words.CLOSING_SIZES]
        if text != ".":
            self.out.append(Token(text, size.start, bracket.end, size.spaced))

    def stacked(self, token: Token) -> None:
        """A note over a relation sign says why it holds; one under an operator is its subscript."""
        note, base = self.take_argument(), self.take_inner()
        if len(base) != 1 or words.SYNONYMS.get(base[0].text, base[0].text) not in (
            words.SIGNS | words.ARROWS
        ):
            script = token._replace(text="_" if token.text == r"\underset" else "^")
            self.put_back([*base, script, *note])
            return
        said = spell(note, spaces=False)
        sign = token._replace(text=base[0].text, end=base[0].end)
        if sign.text == "=" and ("def" in said.split("ref")[0] or said.strip("{}") == r"\Delta"):
            sign = sign._replace(text=":=")
        notes = [each for each in clean(note) if each.text.startswith(CITES)]
        if said.strip("{}") in ("!", "?", r"\text{set", r"\mathrm{set"):
            notes.append(token._replace(text=IMPOSED))
        elif not notes and sign.text != ":=" and _gives_reason(note):
            notes.append(token._replace(text=REASON))
        self.put_back([sign, *notes])

    def brace(self, token: Token) -> None:
        braced = self.take_argument()
        if self.peek() in ("_", "^"):
            self.pending.pop()
            if self.peek() in words.TEXTS:
                self.pending.pop()
            note = self.take_argument()
            if any(each.text in words.SIGNS for each in note) or spell(note).strip("{}") in "0I":
                self.out.append(token._replace(text=REASON))
        self.put_back(braced)

    def note_reason(self, token: Token, note: Sequence[Token]) -> None:
        if _gives_reason(note):
            self.out.append(token._replace(text=REASON))

    def upright(self, token: Token) -> None:
        if self.peek() == "*":
            self.pending.pop()
        braced = self.take_argument()
        inner = argument(braced, 0)[0]
        if [each.text for each in inner] == ["d"]:
            self.out.append(token._replace(text=DIFFERENTIAL, end=braced[-1].end))
        elif token.text in (r"\text", r"\intertext"):
            self.out += [token, *braced] if inner else []
        else:
            self.out.append(token)
            self.put_back(braced)

    def boundary(self, token: Token, name: str) -> None:
        if token.text.startswith(r"\begin"):
            self.skip_option()
            if name in ("array", "alignat", "alignedat", "IEEEeqnarray"):
                self.take_argument()
        if name not in words.ALIGNMENTS:
            self.out.append(token)
