"""A recursive-descent parser for one side of a relation.

Letters never commute and nothing is decided that needs a shape: `f(x)` is two factors side by
side, and `x_i` a base with a script. A term that cannot be read is `unread`, and the rest is kept.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

from derive.read.document import Token
from derive.read.formula import atoms
from derive.read.formula import vocabulary as words
from derive.read.formula.cursor import Cursor, Habits, Slice, factors_of, product_of
from derive.read.formula.derivatives import quotient, quotient_of_differentials
from derive.read.formula.functions import first_operand, operator_name
from derive.read.formula.scripts import scripts
from derive.read.formula.syntax import BrokenOff, Syntax, Unparsed
from derive.read.formula.units import MAX_NESTING

__all__ = ["Habits", "parse", "unread"]

_SEPARATORS = {",", ";", *words.BARS}
_ENDS_FACTORS = words.OPERATORS | words.SIGNS | _SEPARATORS | {""}
_DIVIDES = _SEPARATORS | words.SIGNS | words.ARROWS | words.UNKNOWN_INFIXES | words.CLOSERS
_DIVIDES |= words.GENERALISED_FRACTIONS | {r"\text"}
_STARTS_SYMBOL = words.FONTS | words.ACCENTS | words.TEXTS
# What follows one of these may be within its reach, however many terms on.
_REACHES_ON = {
    *words.INTEGRALS,
    *words.BRACKETS,
    *words.BARS,
    *(f"\\{name}" for name in words.OPTIMA),
}


def parse(tokens: Sequence[Token], habits: Habits) -> Syntax:
    """The tree of cleaned tokens. Raises `BrokenOff` if they stop where something must follow."""
    if not tokens:
        raise BrokenOff("one side is empty")
    return Parser(tokens, habits).range(0, len(tokens))


def unread(tokens: Sequence[Token], habits: Habits) -> Syntax:
    return Parser(tokens, habits).unread(0, len(tokens))


class Parser(Cursor):
    def __init__(self, tokens: Sequence[Token], habits: Habits) -> None:
        super().__init__(tokens, habits)
        self._depth = 0
        # Some rules try one reading and go back, which must not cost twice at each level.
        self._ranges: dict[Slice, Syntax | BrokenOff] = {}
        self._unread: dict[Slice, Syntax] = {}
        self._budget = 200 + 40 * len(tokens)

    # Lists, relations and unknown operators

    def range(self, start: int, end: int) -> Syntax:
        if (start, end) not in self._ranges:
            try:
                self._ranges[start, end] = self.within(start, end, self._whole)
            except BrokenOff as fault:
                self._ranges[start, end] = fault
            except Unparsed:
                self._ranges[start, end] = self.unread(start, end)
        found = self._ranges[start, end]
        if isinstance(found, BrokenOff):
            raise type(found)(str(found))
        return found

    def _whole(self) -> Syntax:
        start, end, texts = self.at, self.limit, self.texts
        cuts = [
            at for at in self.top_level(start, end) if texts[at] in _DIVIDES and self._divides(at)
        ]
        if not cuts:
            return self.sum()
        self.at = end
        halves = [at for at in cuts if texts[at] in words.GENERALISED_FRACTIONS]
        if halves[-1:] == [end - 1]:
            raise Unparsed(f"nothing follows `{texts[end - 1]}`")
        if len(halves) == 1 and texts[halves[0]] == r"\over":
            return quotient(self, start, (start, halves[0]), (halves[0] + 1, end))
        if halves:
            text = r"\binom" if texts[halves[0]] == r"\choose" else texts[halves[0]]
            return self.node("opaque", start, text, *self._between(start, end, halves))
        said = {
            "".join(filter(str.isalpha, texts[at + 1 : self.ends[at]]))
            for at in cuts
            if texts[at] == r"\text"
        }
        if said - {"and"}:
            raise Unparsed("words stand among the mathematics")
        if separators := [at for at in cuts if texts[at] in _SEPARATORS or texts[at] == r"\text"]:
            return self._list(start, end, separators)
        if signs := [at for at in cuts if texts[at] in words.SIGNS or texts[at] in words.ARROWS]:
            sides = self._between(start, end, signs)
            return self.node("relation", start, " ".join(texts[at] for at in signs), *sides)
        if strays := [at for at in cuts if texts[at] in words.CLOSERS]:
            return self._after_stray(start, end, strays[-1])
        return self._unknown_operation(start, end)

    def _divides(self, at: int) -> bool:
        text, after = self.texts[at], self.ends[at]
        if text in words.BARS:
            return at not in self.bars and not self._evaluates(at)
        if text != r"\text":
            return True
        inside = self.tokens[at + 2 : after]
        is_prose = any(each.spaced or each.text in words.SPACES for each in inside)
        is_prose |= self.spelling(at + 2, after - 1) in words.CONNECTIVES
        following = self.texts[after] if after < self.limit else ""
        touches = following not in _ENDS_FACTORS and following not in ("(", "[", "_", "^", r"\{")
        is_alone = at == self.at or self.texts[at - 1] in _ENDS_FACTORS
        is_operator = self.spelling(at + 2, after - 1) in {
            *words.FUNCTIONS,
            *words.OPTIMA,
            *words.NAMED,
            "arg",
        }
        return (
            is_prose and not is_operator and (touches or not (is_alone or following in ("(", "[")))
        )

    def _evaluates(self, at: int) -> bool:
        is_bar = at < self.limit and words.BARS.get(self.texts[at]) == "|" and at not in self.bars
        return is_bar and at + 1 < self.limit and self.texts[at + 1] in ("_", "^")

    def _between(self, start: int, end: int, cuts: Sequence[int]) -> list[Syntax]:
        parts = list(zip([start, *(cut + 1 for cut in cuts)], [*cuts, end], strict=True))
        if any(first >= last for first, last in parts):
            raise Unparsed("nothing stands on one side of a separator")
        return [self.range(*part) for part in parts]

    def _list(self, start: int, end: int, cuts: Sequence[int]) -> Syntax:
        items, marks = [], ""
        for cut in (*cuts, end):
            mark = words.BARS.get(self.texts[cut], self.texts[cut]) if cut < end else ""
            mark = "," if mark == r"\text" else mark  # which is "and"
            if cut > start:
                items.append(self.range(start, cut))
                marks += mark
            elif mark == "|" and marks.endswith("|"):
                marks = marks[:-1] + "‖"
            else:
                raise Unparsed("a member of a list is missing")
            start = self.ends[cut] if cut < end else end
        return self.node("list", items[0].start, marks, *items)

    def _after_stray(self, start: int, end: int, stray: int) -> Syntax:
        """A bracket that closes nothing may have opened anywhere before, but later terms stand."""
        self.at = stray
        self.at = self._term_end()
        terms = [self.unread(start, self.at)]
        while self.peek() in ("+", "-"):
            terms.append(self._term())
        return self.node("add", start, "", *terms) if len(terms) > 1 else terms[0]

    def _unknown_operation(self, start: int, end: int) -> Syntax:
        """Its reach is not known, so each term is an argument, and none is regrouped."""
        units = self.top_level(start, end)
        cuts = [
            at
            for before, at in itertools.pairwise([-1, *units])
            if self.texts[at] in words.UNKNOWN_INFIXES
            or (
                self.texts[at] in "+-" and before >= 0 and self.texts[before] not in words.OPERATORS
            )
        ]
        if cuts[-1] == end - 1 == len(self.texts) - 1 and end - start > 1:
            raise BrokenOff(f"nothing follows `{self.texts[-1]}`")
        signs = [self.texts[at] for at in cuts]
        is_prefix = cuts[0] == start and signs[0] in (r"\pm", r"\mp")
        operands = self._between(start + is_prefix, end, cuts[is_prefix:])
        reach = ("binary", "series", "integral", "optimum", "derivative", "limit", "unread")
        is_additive = set(signs) <= {"+", "-", r"\pm", r"\mp"}
        if not is_additive and any(factors_of(each)[-1].kind in reach for each in operands[:-1]):
            raise Unparsed("it is not plain which operator binds closer")
        return self.node("opaque", start, " ".join(signs), *operands)

    def unread(self, start: int, end: int) -> Syntax:
        if (start, end) not in self._unread:
            text = self.spelling(start, end) or "{}"
            self._unread[start, end] = Syntax("unread", text, (), start, end)  # for a second call
            self._unread[start, end] = Syntax("unread", text, self._symbols(start, end), start, end)
        return self._unread[start, end]

    def _symbols(self, start: int, end: int) -> tuple[Syntax, ...]:
        found: dict[Syntax, None] = {}
        saved = self.at, self.limit
        self.at, self.limit = start, end
        while text := self.peek():
            at = self.at
            if named := operator_name(self):
                self.at = named[1]
            elif words.is_letter(text) or text in _STARTS_SYMBOL or words.is_unknown_macro(text):
                node: Syntax | None
                try:
                    node = self.postfixed()
                except Unparsed:
                    node = Syntax("name", text, (), at, at + 1) if words.is_letter(text) else None
                found |= (
                    dict.fromkeys(e for e in node.walk() if e.symbol or e.kind == "macro")
                    if node
                    else {}
                )
                self.at = max(node.end if node else 0, at + 1)
            else:
                self.at += 1
        self.at, self.limit = saved
        return tuple(found)

    # Sums and products

    def sum(self) -> Syntax:
        start, terms = self.at, [self._term()]
        while self.peek() in ("+", "-"):
            terms.append(self._term())
        return self.node("add", start, "", *terms) if len(terms) > 1 else terms[0]

    def _term(self) -> Syntax:
        start = self.at
        try:
            term = self.signed()
            if self.peek() not in ("", "+", "-"):
                raise Unparsed(f"cannot read `{self.peek()}` here")
            return term
        except BrokenOff:
            raise
        except Unparsed:
            if start >= self.limit:
                raise
            self.at = start
            if self.peek() == "-" and self.peek(1) not in ("", "+", "-"):
                self.at += 1
                first, self.at = self.at, self._term_end()
                return self.node("neg", start, "", self.unread(first, self.at))
            self.at += self.peek() == "+" and self.peek(1) != ""
            first, self.at = self.at, self._term_end()
            return self.unread(first, self.at)

    def _term_end(self) -> int:
        before = "+"
        for at in self.ahead():
            text = self.texts[at]
            if text in ("+", "-") and before not in words.OPERATORS:
                return at
            if text in _REACHES_ON and self.ends[at] == at + 1:
                break
            before = text
        return self.limit

    def signed(self) -> Syntax:
        start, negative = self.at, False
        while self.peek() in ("+", "-"):
            negative ^= self.take() == "-"
        first, term = self.at, self.product()
        while self._evaluates(self.at):
            self.take()
            bounds = dict(zip("_^", self.limits(), strict=True))
            text = "|" + "".join(mark for mark, each in bounds.items() if each)
            term = self.node(
                "opaque", first, text, term, *(self.range(*e) for e in bounds.values() if e)
            )
            if self.starts_factor() or self.accept(r"\cdot"):
                term = self.node("mul", first, "", term, *factors_of(self.product()))
        return self.node("neg", start, "", term) if negative else term

    def product(self) -> Syntax:
        """Side by side binds tightest, then `\\cdot` and `/`, then `\\circ` and `\\otimes`."""
        start, left = self.at, self._dotted()
        while self.peek() in (r"\circ", r"\otimes"):
            sign, right = self.take(), self._negatable(self._dotted)
            whole = self.node("binary", start, sign, left, right)
            if sign == r"\circ" and any(len(_matrix_like(side)) > 1 for side in whole.args):
                *before, near_left = factors_of(left)
                near_right, *after = factors_of(right)
                near = Syntax(
                    "binary", sign, (near_left, near_right), near_left.start, near_right.end
                )
                splits_call = any(
                    first_operand(each) > 1 for each in (factors_of(left)[-2:], factors_of(right))
                )
                other = None if splits_call else product_of([*before, near, *after])
                whole = self.loose(start, r"`\circ` beside a product needs brackets", whole, other)
            left = whole
        return left

    def _negatable(self, rule: Callable[[], Syntax]) -> Syntax:
        start = self.at
        return self.node("neg", start, "", rule()) if self.accept("-") else rule()

    def _dotted(self) -> Syntax:
        start, left = self.at, self.factors()
        while self.peek() in (r"\cdot", r"\times", "*", "/", r"\div"):
            sign = self.take()
            if sign not in ("/", r"\div"):
                left = self.node("binary", start, sign, left, self._negatable(self.factors))
                continue
            is_braced = self.peek() == "{"
            right = self._negatable(
                self.atom if is_braced else lambda: self.factors(as_argument=True)
            )
            left = self._slash(start, left, right, is_braced)
            if self.starts_factor():
                left = self.node("mul", start, "", left, *factors_of(self.factors()))
        return left

    def _slash(self, start: int, left: Syntax, right: Syntax, is_braced: bool) -> Syntax:
        if derivative := quotient_of_differentials(self, start, left, right):
            return derivative
        whole, why = (
            self.node("frac", start, "", left, right),
            "it is not plain how far the `/` reaches",
        )
        *before, last = factors_of(left)
        factors = factors_of(right)
        count = first_operand(factors)
        if count < len(factors) and not is_braced:
            divisor = product_of(factors[:count])
            near = product_of(
                [Syntax("frac", "", (left, divisor), start, divisor.end), *factors[count:]]
            )
            is_ratio = left.kind == "number" and (
                divisor.kind == "number" or factors[count].kind == "group"
            )
            return self.loose(start, why, *((near, whole) if is_ratio else (whole, near)))
        is_open = (
            last.kind == "function"
            and last.end == last.args[0].end
            and last.args[0].kind != "group"
        )
        if is_open and last.text not in ("sqrt", "det", "trace") and right.kind != "function":
            inside = self.node("frac", last.args[0].start, "", last.args[0], right)
            other = product_of([*before, self.node("function", last.start, last.text, inside)])
            return self.loose(start, why, whole, other)
        return whole

    def factors(self, *, as_argument: bool = False) -> Syntax:
        start, factors = self.at, [*self._spread(self.postfixed())]
        while self.starts_factor() and not (as_argument and self._starts_operator()):
            factors += self._spread(self.postfixed())
        if len(factors) == 1:
            return factors[0]
        if any(a.kind == b.kind == "number" for a, b in itertools.pairwise(factors)):
            raise Unparsed("two numbers stand side by side")
        product = self.node("mul", start, "", *factors)
        kinds = [each.kind for each in product.walk()] if product.size == 5 else []
        if kinds == ["mul", "number", "frac", "number", "number"]:
            return self.loose(
                start, "it may be a mixed number", product, self.node("add", start, "", *factors)
            )
        return product

    @staticmethod
    def _spread(factor: Syntax) -> tuple[Syntax, ...]:
        """A product of products gives several factors."""
        return (
            factor.args
            if factor.kind == "mul" and factor.start == factor.args[0].start
            else (factor,)
        )

    def starts_factor(self) -> bool:
        return self.peek() not in _ENDS_FACTORS or (self.at < self.limit and self.at in self.bars)

    def _starts_operator(self) -> bool:
        return self.peek() in words.PREFIXES or operator_name(self) is not None

    def postfixed(self) -> Syntax:
        start = self.at
        return self._nested(lambda: scripts(self, start, atoms.atom(self)))

    def atom(self) -> Syntax:
        return self._nested(lambda: atoms.atom(self))

    def _nested(self, rule: Callable[[], Syntax]) -> Syntax:
        self._depth += 1
        self._budget -= 1
        try:
            if self._depth > MAX_NESTING or self._budget < 0:
                raise Unparsed(f"the formula nests more than {MAX_NESTING} deep")
            return rule()
        finally:
            self._depth -= 1


def _matrix_like(node: Syntax) -> list[Syntax]:
    factors = factors_of(node)
    is_call = len(factors) == first_operand(factors)
    return [] if is_call else [each for each in factors if each.kind not in ("number", "frac")]
