"""A recursive-descent parser for one side of a relation.

Letters never commute and nothing is decided that needs a shape: `f(x)` is two factors side by
side, and `x_i` a base with a script. What a bracket holds that we cannot read becomes opaque.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.read.document import Token
from derive.read.formula import vocabulary as words
from derive.read.formula.clean import DIFFERENTIAL, environment
from derive.read.formula.cursor import MAX_NESTING, Cursor
from derive.read.formula.derivatives import fraction, gradient, quotient_of_differentials
from derive.read.formula.operators import operator, operator_name, rest_as_opaque, series
from derive.read.formula.scripts import scripts
from derive.read.formula.syntax import BrokenOff, Syntax, Unparsed

MAX_TOKENS = 20_000
MAX_DIGITS = 1_000

_PREFIXES = frozenset({r"\sum", r"\prod", r"\nabla", r"\partial", r"\int"})


@dataclass(frozen=True)
class Habits:
    """Notation that one formula cannot settle, but a whole document does."""

    prime_transposes: bool = False
    increments: bool = False  # `\Delta` never stands alone, so `\Delta x` is one name
    labelled: frozenset[str] = frozenset()  # letters declared with a superscript, as `W^1` is
    blocked: frozenset[str] = frozenset()  # letters whose blocks are numbered, as in `S^{12}`
    signs_label: bool = False  # `P^-` occurs, so `P^+` is its twin and no pseudoinverse


def parse(tokens: Sequence[Token], habits: Habits) -> Syntax:
    if not tokens:
        raise BrokenOff("one side is empty")
    if len(tokens) > MAX_TOKENS:
        raise Unparsed(f"one side has more than {MAX_TOKENS:,} tokens")
    return Parser(tokens, habits).range(0, len(tokens))


class Parser(Cursor):
    def __init__(self, tokens: Sequence[Token], habits: Habits) -> None:
        super().__init__(tokens)
        self.habits = habits
        self.font = ""
        self.open_bar = ""  # the plain bar that the next one closes
        self.depth = 0

    # Lists, sums and products

    def range(self, start: int, end: int) -> Syntax:
        """Everything between two positions: an expression, or a list of them."""
        saved, self.open_bar = self.open_bar, ""
        try:
            with self.inside(start, end):
                items, separators = [self.sum()], ""
                while self.peek() in (",", ";", "|", r"\mid"):
                    separators += self.take().replace(r"\mid", "|")
                    items.append(self.sum())
                if self.peek():
                    raise Unparsed(f"cannot read `{self.peek()}` here")
                return self.node("list", start, separators, *items) if separators else items[0]
        finally:
            self.open_bar = saved

    def range_or_opaque(self, start: int, end: int) -> Syntax:
        try:
            return self.range(start, end)
        except Unparsed:
            return self.opaque(start, end)

    def opaque(self, start: int, end: int) -> Syntax:
        letters = dict.fromkeys(text for text in self.texts[start:end] if words.is_letter(text))
        names = tuple(Syntax("name", letter) for letter in letters)
        return Syntax("opaque", self.spelling(start, end), names, start, end)

    def sum(self) -> Syntax:
        start, terms = self.at, [self.signed()]
        while self.peek() in ("+", "-"):
            terms.append(self.signed())
        return self.node("add", start, "", *terms) if len(terms) > 1 else terms[0]

    def signed(self) -> Syntax:
        start, negative = self.at, False
        while self.peek() in ("+", "-"):
            negative ^= self.take() == "-"
        term = self.product()
        return self.node("neg", start, "", term) if negative else term

    def product(self) -> Syntax:
        """Side by side binds tightest, then `\\cdot` and `/`, then `\\circ` and `\\otimes`."""
        start, left = self.at, self.dotted()
        while self.peek() in (r"\circ", r"\otimes"):
            sign, right = self.take(), self.dotted()
            left = self.node("binary", start, sign, left, right)
            if sign == r"\circ" and any(len(_matrix_like(side)) > 1 for side in left.args):
                left = self.node("loose", start, r"`\circ` beside a product needs brackets", left)
        return left

    def dotted(self) -> Syntax:
        start, left = self.at, self.factors()
        while self.peek() in (r"\cdot", r"\times", "*", "/", r"\div"):
            sign, at = self.take(), self.at
            right = self.node("neg", at, "", self.factors()) if self.accept("-") else self.factors()
            if sign in ("/", r"\div"):
                left = self.slash(start, left, right)
            else:
                left = self.node("binary", start, sign, left, right)
        return left

    def slash(self, start: int, left: Syntax, right: Syntax) -> Syntax:
        if derivative := quotient_of_differentials(self, start, left, right):
            return derivative
        if right.kind != "mul":
            return self.node("frac", start, "", left, right)
        read = self.node("frac", start, "", left, right)
        if left.kind == right.args[0].kind == "number":
            ratio = self.node("frac", start, "", left, right.args[0])
            read = self.node("mul", start, "", ratio, *right.args[1:])
        return self.node("loose", start, "it is not plain how far the `/` reaches", read)

    def factors(self, *, as_argument: bool = False) -> Syntax:
        """Factors side by side. An unbracketed argument ends before the next operator."""
        start, factors = self.at, [self.postfixed()]
        while self.starts_factor() and not (as_argument and self.starts_operator()):
            factors.append(self.postfixed())
        if any(a.kind == b.kind == "number" for a, b in itertools.pairwise(factors)):
            raise Unparsed("two numbers stand side by side")
        product = self.node("mul", start, "", *factors) if len(factors) > 1 else factors[0]
        if product.depth == 3 and [each.kind for each in product.walk()] == [
            "mul",
            "number",
            "frac",
            "number",
            "number",
        ]:
            return self.node("loose", start, "it may be a mixed number", product)
        return product

    def starts_factor(self) -> bool:
        text = self.peek()
        if text in ("|", r"\|"):
            later = (self.texts[at] for at in self.top_level(self.at + 1, self.limit))
            return self.bar_here() != self.open_bar and self.open_bar != text and text in later
        return bool(text) and not (
            text in words.OPERATORS or text in words.SIGNS or text in (",", ";", r"\mid")
        )

    def starts_operator(self) -> bool:
        return self.peek() in _PREFIXES or operator_name(self) is not None

    def postfixed(self) -> Syntax:
        start = self.at
        self.depth += 1
        try:
            if self.depth > MAX_NESTING:
                raise Unparsed(f"the formula nests more than {MAX_NESTING} deep")
            return scripts(self, start, self.atom())
        finally:
            self.depth -= 1

    def plain(self, start: int, end: int) -> Syntax:
        """A range to which the surrounding font does not apply."""
        saved, self.font = self.font, ""
        try:
            return self.range(start, end)
        finally:
            self.font = saved

    # Atoms

    def atom(self) -> Syntax:
        start, text = self.at, self.peek()
        if not text:
            last = self.texts[start - 1]
            fault = BrokenOff if start == len(self.texts) and last in words.OPERATORS else Unparsed
            raise fault(f"nothing follows `{last}`")
        if text.isdecimal() or (text == "." and self.peek(1).isdecimal()):
            return self.number()
        if (named := operator_name(self)) is not None:
            self.at = named[1]
            return operator(self, start, named[0])
        if text in words.BRACKETS:
            return self.bracketed()
        if text in ("|", r"\|"):
            return self.bars()
        if (name := environment(self.tokens[start])) is not None:
            return self.matrix(name)
        self.take()
        if text == r"\Delta" and self.habits.increments and (inner := self.atom()).kind == "name":
            return self.node("name", start, f"{text} {inner.text}")
        self.at = start + 1
        if words.is_letter(text) or text == DIFFERENTIAL:
            return self.node("name", start, f"{self.font}{{{text}}}" if self.font else text)
        if text in words.FONTS:
            return self.in_font(start, text)
        if text in words.TEXTS:
            return self.upright(start, text)
        if text in words.ACCENTS:
            return self.accented(start, text, self.range(*self.argument(text)))
        return self.command(start, text)

    def number(self) -> Syntax:
        start, digits = self.at, self.take()
        while self.peek().isdecimal() or (self.peek() == "." and "." not in digits):
            if self.tokens[self.at].spaced:
                break
            digits += self.take()
        if len(digits) > MAX_DIGITS:
            raise Unparsed(f"a number has more than {MAX_DIGITS:,} digits")
        if self.font and digits in ("0", "1"):
            return self.node("name", start, f"{self.font}{{{digits}}}")
        return self.node("number", start, digits)

    def in_font(self, start: int, font: str) -> Syntax:
        first, end = self.argument(font)
        if font in (r"\mathsf", r"\mathtt", r"\mathcal") and end - first > 1:
            return self.node("name", start, f"{font}{{{self.spelling(first, end)}}}")
        saved, self.font = self.font, font
        try:
            inner = self.range(first, end)
        finally:
            self.font = saved
        return replace(inner, start=start, end=self.at)

    def upright(self, start: int, command: str) -> Syntax:
        first, end = self.argument(command)
        word = self.spelling(first, end)
        if command != r"\text" and not word.isalnum():
            return self.range(first, end)
        if word in ("I", "e"):
            return self.node("name", start, word)
        return self.node("name", start, rf"\mathrm{{{word}}}")

    def accented(self, start: int, accent: str, inner: Syntax) -> Syntax:
        if inner.kind == "name":
            return self.node("name", start, f"{accent}{{{inner.text}}}")
        if inner.kind == "sub" and inner.symbol:
            base = self.accented(start, accent, inner.args[0])
            return self.node("sub", start, inner.text, base, *inner.args[1:])
        return self.node("opaque", start, accent, inner)

    def bracketed(self) -> Syntax:
        start, opener = self.at, self.peek()
        end = self.partner[start]
        self.at = end + 1
        if self.texts[end] != words.BRACKETS[opener] or opener in (r"\lfloor", r"\lceil"):
            return self.opaque(start, end + 1)
        if opener == "{" and len(halves := self.split(start + 1, end, r"\over")) == 2:
            return self.node("frac", start, "", *(self.range(*half) for half in halves))
        if opener == "{":
            return self.braced(start, self.range(start + 1, end))
        if any(self.texts[at] in words.SIGNS for at in self.top_level(start + 1, end)):
            return self.node("group", start, opener, self.opaque(start + 1, end))
        inner = self.range_or_opaque(start + 1, end)
        if opener == r"\langle":
            if inner.kind == "list" and inner.text == ",":
                return self.node("inner", start, "", *inner.args)
            return self.node("opaque", start, opener, inner)
        if opener in (r"\lvert", r"\lVert"):
            return self.node("bars" if opener == r"\lvert" else "norm", start, "", inner)
        if inner.kind == "matrix":
            return replace(inner, start=start, end=self.at)
        return self.node("group", start, opener, inner)

    def braced(self, start: int, inner: Syntax) -> Syntax:
        """Braces do not print, so a reader of the page cannot see what they group."""
        if inner.kind == "add" or (inner.kind == "mul" and self.peek() in ("^", "_")):
            why = "braces group a part of it, but do not show on the page"
            return self.node("loose", start, why, self.node("group", start, "{", inner))
        return replace(inner, start=start, end=self.at)

    def bar_here(self) -> str:
        doubled = self.peek() == self.peek(1) == "|" and not self.tokens[self.at + 1].spaced
        return "||" if doubled else self.peek()

    def bars(self) -> Syntax:
        start, bar = self.at, self.bar_here()
        width = 2 if bar == "||" else 1
        self.at += width
        saved, self.open_bar = self.open_bar, bar
        try:
            inner = self.sum()
        finally:
            self.open_bar = saved
        if not self.bar_here().startswith(bar):
            raise Unparsed(f"`{bar}` is never closed")
        self.at += width
        return self.node("bars" if bar == "|" else "norm", start, "", inner)

    def matrix(self, name: str) -> Syntax:
        start, end = self.at, self.partner[self.at]
        self.at = end + 1
        if name not in words.MATRICES:
            return self.opaque(start, end + 1)
        rows = []
        for row in self.split(start + 1, end, r"\\"):
            if row[0] < row[1]:
                cells = self.split(*row, "&")
                if any(first == last for first, last in cells):
                    return self.opaque(start, end + 1)
                entries = tuple(self.range(*cell) for cell in cells)
                rows.append(Syntax("list", "&" * (len(cells) - 1), entries, *row))
        if not rows:
            raise Unparsed("a matrix is empty")
        grid = self.node("matrix", start, "", *rows)
        return self.node("function", start, "det", grid) if name == "vmatrix" else grid

    def command(self, start: int, text: str) -> Syntax:
        if text == words.DOTS:
            return self.node("dots", start)
        if text == r"\frac":
            return fraction(self, start)
        if text == r"\sqrt":
            degree = self.bracketed() if self.peek() == "[" else None
            radicand = self.range(*self.argument(text))
            if degree is None:
                return self.node("function", start, "sqrt", radicand)
            root = self.node("frac", start, "", Syntax("number", "1"), degree)
            return self.node("power", start, "", radicand, root)
        if text == r"\binom":
            parts = self.range(*self.argument(text)), self.range(*self.argument(text))
            return self.node("opaque", start, text, *parts)
        if text in (r"\sum", r"\prod"):
            return series(self, start, text)
        if text == r"\nabla" or (text == r"\partial" and self.peek() == "_"):
            return gradient(self, start, text)
        if text == r"\partial":
            return self.node("name", start, text)
        if text in (r"\int", r"\iint", r"\oint", r"\lim"):
            return rest_as_opaque(self, start)
        raise Unparsed(f"cannot read `{text}` here")


def _matrix_like(node: Syntax) -> list[Syntax]:
    factors = node.args if node.kind == "mul" else (node,)
    return [factor for factor in factors if factor.kind not in ("number", "frac")]
