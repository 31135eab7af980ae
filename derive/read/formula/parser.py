"""A recursive-descent parser for one side of a relation.

Letters never commute and nothing is decided that needs a shape: `f(x)` is two factors side by
side, and `x_i` a base with a script. What a bracket holds that we cannot read becomes opaque.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.read.document import Token
from derive.read.formula import vocabulary as words
from derive.read.formula.clean import DIFFERENTIAL, environment
from derive.read.formula.cursor import MAX_NESTING, Cursor
from derive.read.formula.syntax import INDEX_SLOT, BrokenOff, Syntax, Unparsed

MAX_TOKENS = 20_000
MAX_DIGITS = 1_000

_FONT_COMMANDS = re.compile(r"\\(?:math[a-z]+|text|boldsymbol|operatorname)\b|[{} ]")
_FUNCTION_LETTERS = frozenset([*"fghFGJLE", r"\ell", r"\mathcal{L}", r"\phi", r"\psi"])
_PREFIXES = frozenset({r"\sum", r"\prod", r"\nabla", r"\partial", r"\int"})
_D = ("d", DIFFERENTIAL, r"\partial")


@dataclass(frozen=True)
class Habits:
    """Notation that one formula cannot settle, but a whole document does."""

    prime_transposes: bool = False
    signs_label: bool = False  # `P^-` occurs, so `P^+` is its twin and no pseudoinverse


def parse(tokens: Sequence[Token], habits: Habits) -> Syntax:
    if not tokens:
        raise BrokenOff("one side is empty")
    if len(tokens) > MAX_TOKENS:
        raise Unparsed(f"one side has more than {MAX_TOKENS:,} tokens")
    return _Parser(tokens, habits).range(0, len(tokens))


class _Parser(Cursor):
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
        letters = dict.fromkeys(text for text in self.texts[start:end] if _is_letter(text))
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
        for _ in range(MAX_NESTING):
            if self.peek() not in (r"\cdot", r"\times", "*", "/", r"\div"):
                return left
            sign, at = self.take(), self.at
            right = self.node("neg", at, "", self.factors()) if self.accept("-") else self.factors()
            if sign in ("/", r"\div"):
                left = self.slash(start, left, right)
            else:
                left = self.node("binary", start, sign, left, right)
        raise Unparsed(f"more than {MAX_NESTING} explicit product signs follow each other")

    def slash(self, start: int, left: Syntax, right: Syntax) -> Syntax:
        if derivative := self.quotient_of_differentials(start, left, right):
            return derivative
        if right.kind != "mul":
            return self.node("frac", start, "", left, right)
        read = self.node("frac", start, "", left, right)
        if left.kind == right.args[0].kind == "number":
            fraction = self.node("frac", start, "", left, right.args[0])
            read = self.node("mul", start, "", fraction, *right.args[1:])
        return self.node("loose", start, "it is not plain how far the `/` reaches", read)

    def quotient_of_differentials(self, start: int, top: Syntax, low: Syntax) -> Syntax | None:
        if top.kind == low.kind == "mul" and top.args[0].text in _D and low.args[0].text in _D:
            body = replace(top, args=top.args[1:]) if len(top.args) > 2 else top.args[1]
            if len(low.args) == 2:
                return self.node("derivative", start, r"\partial", body, low.args[1])
        return None

    def factors(self, *, as_argument: bool = False) -> Syntax:
        """Factors side by side. An unbracketed argument ends before the next operator."""
        start, factors = self.at, [self.postfixed()]
        while self.starts_factor() and not (as_argument and self.starts_operator()):
            factors.append(self.postfixed())
        if any(a.kind == b.kind == "number" for a, b in zip(factors, factors[1:], strict=False)):
            raise Unparsed("two numbers stand side by side")
        return self.node("mul", start, "", *factors) if len(factors) > 1 else factors[0]

    def starts_factor(self) -> bool:
        text = self.peek()
        if text in ("|", r"\|"):
            later = (self.texts[at] for at in self.top_level(self.at + 1, self.limit))
            return self.bar_here() != self.open_bar and self.open_bar != text and text in later
        return bool(text) and not (
            text in words.OPERATORS or text in words.SIGNS or text in (",", ";", r"\mid")
        )

    def starts_operator(self) -> bool:
        return self.peek() in _PREFIXES or self.operator_name() is not None

    # Scripts

    def postfixed(self) -> Syntax:
        start = self.at
        self.depth += 1
        try:
            if self.depth > MAX_NESTING:
                raise Unparsed(f"the formula nests more than {MAX_NESTING} deep")
            return self.scripts(start, self.atom())
        finally:
            self.depth -= 1

    def scripts(self, start: int, base: Syntax) -> Syntax:
        above: list[tuple[int, int]] = []
        below: tuple[int, int] | None = None
        first = False
        while self.peek() in ("_", "^", "'") and len(above) < 4:
            if self.peek() == "'":
                above.append((self.at, self.at + 1))
                self.take()
            elif self.take() == "^":
                above.append(self.argument("^"))
            elif below:
                raise Unparsed("there are two subscripts on one base")
            else:
                below, first = self.argument("_"), bool(above)
        marks = [_FONT_COMMANDS.sub("", self.spelling(*script)) for script in above]
        while above and (labelled := self.labelled(base, marks[0], above[0])):
            base, marks[0] = labelled
            if not marks[0]:
                del above[0], marks[0]
        if below:
            base = self.subscript(start, base, below)
        for mark, script in zip(marks, above, strict=True):
            base = self.superscript(start, base, mark, script, first)
        if self.accept("!"):
            return self.node("opaque", start, "!", base)
        return base

    def labelled(
        self, base: Syntax, mark: str, script: tuple[int, int]
    ) -> tuple[Syntax, str] | None:
        """A name with this superscript as its label, and what is left of the superscript."""
        if base.kind != "name" or not mark:
            return None
        label, rest = mark, ""
        if split := re.fullmatch(r"([*+-]|\(\w+\))(T|\\top)", mark):
            label, rest = split.groups()
        if label in ("'", r"\prime") and not self.habits.prime_transposes:
            return replace(base, text=base.text + "'", end=self.at), ""
        if re.fullmatch(r"\(.+\)", label) and not label[1:-1].isdigit() and not rest:
            family = replace(base, text=f"{base.text}^{{{INDEX_SLOT}}}")
            return self.subscript(base.start, family, (script[0] + 1, script[1] - 1)), ""
        is_word = self.texts[script[0]] in words.TEXTS and len(mark) > 1 and mark.isalpha()
        is_sign = label in "+-" and (self.habits.signs_label or (label == "-" and not rest))
        is_block = label in ("11", "12", "21", "22") and base.text.lstrip("\\")[0].isupper()
        if is_word or is_sign or is_block or re.fullmatch(r"\*+|\(\d+\)|\\perp|\\circ", label):
            label = rf"\mathrm{{{label}}}" if is_word else label
            text = f"{base.text}^{label}" if len(label) == 1 else f"{base.text}^{{{label}}}"
            return replace(base, text=text, end=self.at), rest
        return None

    def subscript(self, start: int, base: Syntax, script: tuple[int, int]) -> Syntax:
        label = self.spelling(*script)
        if base.kind == "norm":
            return replace(base, text=_FONT_COMMANDS.sub("", label), end=self.at)
        parts = [at for at in range(*script) if self.texts[at] != ","]
        whole_axis = [self.texts[at] in (":", r"\bullet", r"\cdot") for at in parts]
        if len(parts) == 2 and sum(whole_axis) == 1:
            axes = (
                Syntax("dots") if all_of_it else self.plain(at, at + 1)
                for at, all_of_it in zip(parts, whole_axis, strict=True)
            )
            return self.node("sub", start, label, base, *axes)
        try:
            inner = self.plain(*script)
        except Unparsed:
            return self.node("sub", start, label, base)
        if inner.kind == "list" and set(inner.text) != {","}:
            return self.node("sub", start, label, base)
        indices = inner.args if inner.kind in ("mul", "list") else (inner,)
        if inner.kind == "mul" and indices[0].kind == "number" and indices[0].text != "1":
            indices = (self.node("loose", start, f"`{label}` may be one index or two", inner),)
        return self.node("sub", start, label, base, *indices)

    def superscript(
        self, start: int, base: Syntax, mark: str, script: tuple[int, int], first: bool
    ) -> Syntax:
        if mark in ("T", r"\top", "H") or (
            mark in ("'", r"\prime") and self.habits.prime_transposes
        ):
            return self.node("postfix", start, "T", base)
        if mark == "t" and self.texts[script[0]] in (r"\mathrm", r"\mathsf", r"\text"):
            return self.node("postfix", start, "T", base)
        if mark in ("+", r"\dagger"):
            return self.node("postfix", start, "+", base)
        if compound := re.fullmatch(r"(-|\+|\\dagger|-1|2)(?:T|\\top)", mark):
            inner = compound[1]
            if inner in ("+", r"\dagger"):
                return self.node("postfix", start, "T", self.node("postfix", start, "+", base))
            exponent = Syntax("neg", "", (Syntax("number", "1"),))
            if inner != "2":
                return self.node(
                    "postfix", start, "T", self.node("power", start, "", base, exponent)
                )
        try:
            exponent = self.plain(*script)
        except BrokenOff if script[0] == script[1] else ():
            raise BrokenOff("nothing follows `^`") from None
        except Unparsed:
            return self.node("opaque", start, f"^{mark}", base, *self.opaque(*script).args)
        return self.node("power", start, "first" if first else "", base, exponent)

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
        if (operator := self.operator_name()) is not None:
            self.at = operator[1]
            return self.operator(start, operator[0])
        if text in words.BRACKETS:
            return self.bracketed()
        if text in ("|", r"\|"):
            return self.bars()
        if (name := environment(self.tokens[start])) is not None:
            return self.matrix(name)
        self.take()
        if _is_letter(text) or text == DIFFERENTIAL:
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
            return self.fraction(start)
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
            return self.series(start, text)
        if text == r"\nabla" or (text == r"\partial" and self.peek() == "_"):
            return self.gradient(start, text)
        if text == r"\partial":
            return self.node("name", start, text)
        if text in (r"\int", r"\iint", r"\oint", r"\lim"):
            return self.rest_as_opaque(start)
        raise Unparsed(f"cannot read `{text}` here")

    def rest_as_opaque(self, start: int) -> Syntax:
        """An integral or a limit: to the end of its term, or further if its `dx` comes later."""
        ends = [at for at in self.top_level(self.at, self.limit) if self.texts[at] in "+-"]
        ends = [at for at in ends if self.texts[at - 1] not in "_^"]
        closed = (end for end in ends if any(text in _D for text in self.texts[start:end][-6:]))
        self.at = next(closed, self.limit)
        return self.opaque(start, self.at)

    # Operators

    def operator_name(self) -> tuple[str, int] | None:
        """The name of the operator that starts here, and the position after it."""
        text, end = self.peek(), self.at + 1
        if text in words.TEXTS and self.peek(1) == "{":
            end = self.partner[end] + 1
            name = "".join(self.texts[self.at + 2 : end - 1])
        elif word := self.bare_word():
            name, end = word, self.at + len(word)
        elif text.startswith("\\") and text != r"\vec":
            name = text[1:]
        else:
            return None
        known = name in words.FUNCTIONS or name in words.OPTIMA or text in words.UNKNOWN_OPERATORS
        return (name, end) if known else None

    def limits(self) -> tuple[tuple[int, int] | None, tuple[int, int] | None]:
        scripts = {}
        while self.peek() in ("_", "^") and self.peek() not in scripts:
            mark = self.take()
            scripts[mark] = self.argument(mark)
        return scripts.get("_"), scripts.get("^")

    def operator(self, start: int, name: str) -> Syntax:
        below, above = self.limits()
        if name in words.OPTIMA:
            return self.optimum(start, name, below)
        operand = self.operand(words.FUNCTIONS.get(name, name))
        if below or name not in words.FUNCTIONS:
            base = self.opaque(*below) if below else Syntax("opaque")
            applied = self.node("opaque", start, f"{name}_{base.text}", operand, *base.args)
        else:
            applied = self.node("function", start, words.FUNCTIONS[name], operand)
        if above is None:
            return applied
        if name in ("vec", "diag", "Diag") or self.spelling(*above).isdigit():
            mark = _FONT_COMMANDS.sub("", self.spelling(*above))
            return self.superscript(start, applied, mark, above, False)
        return self.node("opaque", start, f"{name}^{self.spelling(*above)}", operand)

    def operand(self, function: str) -> Syntax:
        start = self.at
        if self.peek() in ("(", "[", r"\{"):
            group = self.bracketed()
            # Nobody transposes a trace, so `tr (A - B)^T (A - B)` takes the whole product.
            after = self.scripts(start, group)
            self.at = group.end
            if function not in ("trace", "det") or (after.kind, after.text) != ("postfix", "T"):
                return group
            self.at = start
        if self.peek() in ("-", "+"):
            return self.node("loose", start, "its argument has no brackets", self.signed())
        operand = self.factors(as_argument=True)
        call = operand.kind == "mul" and len(operand.args) == 2 and operand.args[1].kind == "group"
        if operand.kind == "mul" and not call and function not in ("trace", "rank"):
            why = f"it is not plain how far `{function}` reaches"
            return self.node("loose", start, why, operand)
        return operand

    def optimum(self, start: int, name: str, below: tuple[int, int] | None) -> Syntax:
        if below is None and self.peek() in ("(", r"\{") and name in ("min", "max"):
            return self.node("function", start, name, self.bracketed())
        body = self.sum()
        variables = self.range_or_opaque(*below).items if below else ()
        return self.node("optimum", start, name, body, *variables)

    def series(self, start: int, sign: str) -> Syntax:
        below, above = self.limits()
        body = self.signed() if self.peek() == "-" else self.product()
        try:
            ranges = self.ranges(below, self.range(*above) if above else None)
        except Unparsed:
            return self.opaque(start, self.at)
        series = self.node("series", start, sign, body, *ranges)
        if sign == r"\prod" and body.kind == "binary":
            return self.node("loose", start, r"it is not plain how far `\prod` reaches", series)
        return series

    def ranges(self, below: tuple[int, int] | None, upper: Syntax | None) -> list[Syntax]:
        if below is None:
            raise Unparsed("the sum names no index")
        parts = self.split(*below, "=", r"\in", r"\le")
        signs = "".join(self.texts[end] for _, end in parts[:-1])
        read = [self.plain(*part) for part in parts]
        if signs == r"\le\le" and upper is None:
            signs, read, upper = "=", [read[1], read[0]], read[2]
        indices = read[0].args if read[0].kind == "mul" else read[0].items
        if not all(each.symbol for each in indices):
            raise Unparsed("the index of the sum is no name")
        if signs == "=" and upper is not None:
            return [Syntax("range", "=", (each, read[1], upper)) for each in indices]
        if signs == r"\in" and upper is None:
            return [Syntax("range", "in", (each, read[1])) for each in indices]
        if signs:
            raise Unparsed("cannot read the range of the sum")
        if upper is None:
            return [Syntax("range", "", (each,)) for each in indices]
        return [Syntax("range", "=", (each, Syntax("number", "1"), upper)) for each in indices]

    # Derivatives

    def fraction(self, start: int) -> Syntax:
        top, low = self.argument(r"\frac"), self.argument(r"\frac")
        marked = [self.texts[first] in _D for first, _ in (top, low)]
        if all(marked) and low[1] - low[0] > 1:
            try:
                with self.inside(*low):
                    denominator = self.factors()
                    if self.peek():
                        raise Unparsed("more follows the variable")
            except Unparsed:
                denominator = Syntax("opaque")
            if denominator.kind == "mul" and denominator.args[0].text in _D:
                return self.leibniz(start, top, denominator.args)
        if r"\partial" in (self.texts[top[0]], self.texts[low[0]]):
            raise Unparsed(r"only one half of the derivative has a `\partial`")
        return self.node("frac", start, "", self.range(*top), self.range(*low))

    def leibniz(self, start: int, top: tuple[int, int], low: tuple[Syntax, ...]) -> Syntax:
        variables = [each for each in low if each.text not in _D or each.kind != "name"]
        with self.inside(top[0] + 1, top[1]):
            order = self.spelling(*self.argument("^")) if self.accept("^") else "1"
            body = self.range(self.at, top[1]) if self.peek() else None
        if order == "2" and len(variables) == 1 and variables[0].kind == "power":
            variables = [variables[0].args[0]] * 2
        if order != str(len(variables)):
            raise Unparsed("cannot read the order of the derivative")
        return self.node("derivative", start, r"\partial", body or self.product(), *variables)

    def gradient(self, start: int, sign: str) -> Syntax:
        below, above = self.limits()
        if above and self.spelling(*above) != "2":
            raise Unparsed(f"cannot read this power of `{sign}`")
        variables = self.range(*below).items if below else (Syntax("opaque"),)
        if len(variables) == 1 and variables[0].kind == "mul":
            variables = variables[0].args
        if above and len(variables) == 1:
            variables *= 2
        if len(variables) != 1 + bool(above):
            raise Unparsed(f"cannot read the variables of `{sign}`")
        return self.node("derivative", start, sign, self.differentiated(below is None), *variables)

    def differentiated(self, no_variable: bool) -> Syntax:
        """`\\nabla f(x)^T d` takes `f(x)` alone. Anything else is taken to the end of its term."""
        start = self.at
        if _is_letter(self.peek()) or self.peek() in words.FONTS:
            name = self.atom()
            if self.accept("_"):
                name = self.subscript(start, name, self.argument("_"))
            if name.head in _FUNCTION_LETTERS or no_variable:
                if self.peek() == "(":
                    return self.node("mul", start, "", name, self.bracketed())
                if no_variable or name.head in ("f", "g"):
                    return name
            self.at = start
        return self.product()


def _is_letter(text: str) -> bool:
    return (len(text) == 1 and text.isalpha()) or text in words.GREEK


def _matrix_like(node: Syntax) -> list[Syntax]:
    factors = node.args if node.kind == "mul" else (node,)
    return [factor for factor in factors if factor.kind not in ("number", "frac")]
