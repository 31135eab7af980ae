"""Removes what only affects the look of a formula, and spells each thing one way."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from derive.read.document import Token
from derive.read.formula import vocabulary as words
from derive.read.formula.syntax import spell
from derive.read.formula.units import MAX_NESTING, environment

GAP = r"\enspace"  # a run of small spaces, which parts two equations and nothing else
_DROPPED = r"\begin{aligned}"  # which is taken out with the other alignments

_PAIRS = {(":", "="): ":=", ("=", ":"): "=:", (r"\not", "="): r"\neq", (r"\not", r"\in"): r"\notin"}
_PAIRS |= {("<", "="): r"\le", (">", "="): r"\ge", ("=", "="): "=", (r"\arg", r"\min"): r"\argmin"}
_PAIRS |= {(r"\arg", r"\max"): r"\argmax", (r"\operatorname", "*"): r"\operatorname"}
_PAIRS |= {("=", ">"): r"\Rightarrow", (r"\le", ">"): r"\iff", ("-", ">"): r"\to"}
_PAIRS |= {("+", "="): "+=", ("-", "="): "-=", ("<", "<"): r"\ll", (">", ">"): r"\gg"}
_PAIRS |= {(r"\perp", r"\perp"): r"\perp", (":", ":"): ":"}
_SIZED = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert")}
_SIZED |= dict.fromkeys("<>", (r"\langle", r"\rangle"))
_LONG_SIGNS = {r"\xlongequal": "=", r"\xrightarrow": r"\to", r"\xleftarrow": r"\gets"}
_LONG_SIGNS |= {r"\xRightarrow": r"\Rightarrow", r"\xLeftrightarrow": r"\iff"}
_STACKED_ACCENTS = {r"\wedge": r"\hat", r"\sim": r"\tilde", r"\to": r"\vec", r"\cdot": r"\dot"}
_STACKED_ACCENTS |= {r"\land": r"\hat", "-": r"\bar", ".": r"\dot", r"\rightharpoonup": r"\vec"}
_LARGE = {r"\Sigma": r"\sum", r"\Pi": r"\prod", r"\cup": r"\bigcup", r"\cap": r"\bigcap"}
_EM = {"em": 1.0, "ex": 0.43, "pt": 0.1, "px": 0.07, "mm": 0.28, "cm": 2.8, "in": 7.2, "mu": 0.055}
_LENGTH = re.compile(rf"(-?(?:\d+\.?\d*|\.\d+))({'|'.join(_EM)})")
_MARKUP = re.compile(r"\\(?:text[a-z]*|math[a-z]+|rm|tiny|small|scriptsize)(?![a-z])|[{}. ]")
_PROSE = re.compile(r"\\text[a-z]*\{[^{}]*\}(?![(\[_]|\\left)|(?<![\\a-z{])[A-Za-z][a-z]{3}|[^ -~]")
_WITHOUT_SCRIPTS = re.compile(r"[_^]\{(?:[^{}]|\{[^{}]*\})*\}|_\\text\{[^{}]*\}")
_BARE_CONNECTIVE = re.compile(r"(?:s\.t\.?|i\.e\.|where|when|with|and|for|then|if|otherwise)$")
_JOINERS = words.SIGNS | words.OPERATORS
_LEADS_IN = _JOINERS | set(words.BRACKETS) | {"^", "_"}


class Note(NamedTuple):
    """Something said of a relation sign, which is no part of either side."""

    kind: Literal["label", "cites", "imposed", "reason", "tag"]
    text: str
    at: int  # its offset in the source
    on_sign: bool = False  # then the offset is the sign's, and otherwise it belongs to its row


class Cleaned(NamedTuple):
    tokens: list[Token]
    notes: list[Note]
    in_multline: bool


def clean(tokens: Sequence[Token]) -> Cleaned:
    cleaner = _Cleaner(tokens)
    return Cleaned(cleaner.run(), cleaner.notes, cleaner.in_multline)


def unknown_macros(tokens: Sequence[Token]) -> set[str]:
    """The commands that neither the document nor the reader defines."""
    commands = {_usual(token) for token in tokens if token.text[0] == "\\"}
    return {each for each in commands - _RULES.keys() if words.is_unknown_macro(each)}


def argument_end(tokens: Sequence[Token], at: int) -> int:
    """Just past the braced group or single token that starts here."""
    depth = 0
    for position in range(at, len(tokens)):
        depth += (tokens[position].text == "{") - (tokens[position].text == "}")
        if depth <= 0:
            return position + 1
    return len(tokens)


def _unbraced(argument: list[Token]) -> list[Token]:
    return argument[1:-1] if argument and argument[0].text == "{" else argument


def _usual(token: Token) -> str:
    return words.SYNONYMS.get(token.text, token.text)


def _in_braces(tokens: Sequence[Token], whole: Token) -> list[Token]:
    return [whole._replace(text="{"), *tokens, whole._replace(text="}", spaced=False)]


class _Cleaner:
    def __init__(self, tokens: Sequence[Token]) -> None:
        # A stack with the next token last, so that an argument can be put back to be read.
        self.pending = list(reversed(tokens))
        self.out: list[Token] = []
        self.notes: list[Note] = []
        self.in_multline = False
        self.taken_to = 0  # the offset just past the last argument
        self._environments: list[int] = []  # where each open one begins in `out`
        self._boxes: dict[str, list[Token]] = {}
        self._work = 50 * len(tokens)  # nested arguments are taken again at each level

    def run(self) -> list[Token]:
        while self.pending:
            token = self.pending.pop()
            if token.text in words.SYNONYMS:
                token = token._replace(text=words.SYNONYMS[token.text])
            if (rule := _RULES.get(token.text)) and self._work > 0:
                rule(self, token)
            elif (name := environment(token)) is not None:
                self.boundary(token, name)
            elif not (token.text in "siwaofte" and self.bare_connective(token)):
                self.emit(token)
        return [each for at, each in enumerate(self.out) if not self.is_layout(at)]

    def emit(self, token: Token) -> None:
        joined = _PAIRS.get((self.last(), token.text))
        is_split = token.spaced and self.last() in "+-<>" and self.last() != ""
        if joined and not is_split and self.last(1) not in ("^", "_"):
            self.out[-1] = self.out[-1]._replace(text=joined, end=token.end)
        elif self.last() == r"\not" and token.text in words.SIGNS:
            self.out[-1] = self.out[-1]._replace(text=r"\nequiv", end=token.end)
        else:
            self.out.append(token)

    def is_layout(self, at: int) -> bool:
        return environment(self.out[at]) in words.ALIGNMENTS

    def last(self, back: int = 0) -> str:
        return self.out[-1 - back].text if back < len(self.out) else ""

    def peek(self, ahead: int = 0) -> str:
        return _usual(self.pending[-1 - ahead]) if ahead < len(self.pending) else ""

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.pending.pop())

    def take_argument(self) -> list[Token]:
        """The next argument, with its braces."""
        taken, depth = [], 0
        while self.pending and (depth or self.peek() != "}"):
            taken.append(token := self.pending.pop())
            self.taken_to = token.end
            depth += (token.text == "{") - (token.text == "}")
            if depth <= 0 and words.ARITY.get(_usual(token)) != 1:
                break
        self._work -= len(taken)
        return taken

    def take_inner(self) -> list[Token]:
        return _unbraced(self.take_argument())

    def take_option(self) -> list[Token]:
        ahead = [self.peek(count) for count in range(60)] if self.peek() == "[" else []
        return [self.pending.pop() for _ in range(ahead.index("]") + 1)] if "]" in ahead else []

    def put_back(self, tokens: Sequence[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def whole(self, command: Token) -> Token:
        """A command, stretched over the arguments that it has taken."""
        return command._replace(end=max(command.end, self.taken_to))

    def skip_placement(self) -> None:
        """Pass over a length or a placement in square brackets, such as `[2pt]` or `[t]`."""
        option = self.take_option()
        said = spell(option[1:-1], spaces=False)
        if said not in ("t", "b", "c") and not _LENGTH.fullmatch(said) and "skip" not in said:
            self.put_back(option)

    # Spaces, colours and boxes

    def invisible(self, token: Token) -> None:
        if token.text in words.TAKES_OPTION:
            self.take_option()
        if token.text[1:4].lower() == "big" and self.peek() == "." != self.peek(1):
            self.pending.pop()
        if self.pending and token.text not in (r"\!", r"\limits"):
            self.pending[-1] = self.pending[-1]._replace(spaced=True)

    def space(self, token: Token) -> None:
        width = words.SPACES[token.text]
        while self.peek() in words.SPACES:
            width += words.SPACES[self.pending.pop().text]
        self.leave_gap(token, GAP if width >= 0.8 else "")

    def skip(self, token: Token) -> None:
        self.accept("*")
        if self.peek() == "{":
            said = spell(self.take_inner(), spaces=False)
        else:
            found = _LENGTH.match("".join(self.peek(count) for count in range(12)))
            said = found[0] if found else ""
            del self.pending[len(self.pending) - len(said) :]
            if self.peek(self.peek() == "-") == r"\nulldelimiterspace":
                del self.pending[-1 - (self.peek() == "-") :]
        length = _LENGTH.fullmatch(said)
        width = float(length[1]) * _EM[length[2]] if length else 0
        self.leave_gap(token, r"\quad" if width >= 1.5 else GAP if width >= 0.8 else "")

    def leave_gap(self, token: Token, gap: str) -> None:
        if gap:
            self.out.append(token._replace(text=gap))
        if self.pending:
            self.pending[-1] = self.pending[-1]._replace(spaced=True)

    def drop(self, token: Token) -> None:
        self.accept("*")
        if token.text in words.TAKES_OPTION:
            self.take_option()
        for _ in range(words.DROPS_ARGUMENTS[token.text]):
            self.take_argument()
        if self.peek() == "{" and token.text.endswith(("color", "box")):
            self.keep(token)

    def keep(self, token: Token) -> None:
        if token.text in words.TAKES_OPTION:
            self.take_option()
        inner = [each for each in self.take_inner() if each.text != "$"]
        is_operator = token.text == r"\mathop"
        if is_operator and len(inner) > 1 and all(each.text.isalpha() for each in inner):
            self.put_back([token._replace(text=r"\mathrm"), *_in_braces(inner, self.whole(token))])
        else:
            self.put_back(inner if is_operator else _in_braces(inner, self.whole(token)))

    def register(self, token: Token) -> None:
        """Macros that size their brackets keep the contents in TeX's boxes, and measure those."""
        number = self.pending.pop().text if self.peek().isdigit() else ""
        if token.text in (r"\box", r"\copy"):
            self.put_back(self._boxes.pop(number, ()))
        elif self.accept("=") and token.text == r"\setbox":
            has_content = self.accept(r"\text")
            self._boxes[number] = [t for t in self.take_inner() if has_content and t.text != "$"]

    def end_mark(self, token: Token) -> None:
        ends_row = self.peek() in ("", r"\\") or self.peek().startswith(r"\end")
        if self.last() in _LEADS_IN or not ends_row:
            self.out.append(token)

    def script(self, token: Token) -> None:
        if self.peek() == "{" and self.peek(1) == "}":  # it prints nothing
            del self.pending[-2:]
        elif self.last() == "=" and self.last(1) not in ("^", "_"):  # a note on the sign
            self.noted_sign(self.out.pop(), self.take_inner())
        else:
            self.out.append(token)

    def real_part(self, token: Token) -> None:
        """`\\Re^n` is the space."""
        if self.peek() == "^" or self.last() in (r"\in", r"\to"):
            self.out += [token._replace(text=text) for text in (r"\mathbb", "{", "R", "}")]
        else:
            self.out.append(token)

    def row_break(self, token: Token) -> None:
        self.out.append(token)
        if self.peek() == "*" and not self.pending[-1].spaced:
            self.pending.pop()
        self.skip_placement()

    def dots(self, token: Token) -> None:
        if token.text != words.DOTS and not self.peek() == self.peek(1) == token.text:
            self.out.append(token._replace(text=r"\cdot") if self.multiplies(token) else token)
            return
        leader = token.text == self.peek() == words.DOTS
        while self.peek() == token.text:
            token = token._replace(end=self.pending.pop().end)
        # A line of dots leads the eye to the number of an equation.
        leads = leader and self.peek() == "(" and self.last() not in _JOINERS
        self.out.append(token._replace(text=r"\quad" if leads else words.DOTS))

    def multiplies(self, dot: Token) -> bool:
        """`a.b` is a product, unlike `i.e.`, `0.5`, `A.T` and the end of a sentence."""
        after = self.peek()
        starts = (words.is_letter(after) and after != "T") or after in ("(", r"\left", *words.ARITY)
        is_tight = starts and after not in words.TEXTS and not self.pending[-1].spaced
        return is_tight and bool(self.out) and "." not in (self.peek(1), self.last(1))

    def delimiter(self, size: Token) -> None:
        if not self.pending:
            return
        bracket = self.pending.pop()
        text = _usual(bracket)
        if text == "|" and self.peek() == size.text and self.peek(1) == "|":
            bracket, text = self.pending[-2], r"\|"
            del self.pending[-2:]
        elif text == "|" == self.peek() and size.text in words.OPENING_SIZES:
            self.out.append(Token(text, size.start, bracket.end, size.spaced))
            return  # `\left||x|\right|`
        if text in _SIZED:
            text = _SIZED[text][size.text in words.CLOSING_SIZES]
        if text != ".":
            self.out.append(Token(text, size.start, bracket.end, size.spaced))

    def angle(self, token: Token) -> None:
        """`<x, y>` is an inner product, but `0 < x, y > 0` is not."""
        leads = not self.out or self.last() in _LEADS_IN or self.last() in ("&", r"\\", "|", ",")
        depth, has_comma = 0, False
        for ahead in range(min(len(self.pending), 120)):
            text = self.peek(ahead)
            depth += (text in words.BRACKETS) - (text in words.CLOSERS)
            if depth < 0 or (depth == 0 and (text in words.SIGNS or text in (r"\\", r"\quad"))):
                after = self.peek(ahead + 1)
                opens = after.isalnum() or after in words.GREEK or after in words.ARITY
                closes = not opens or after in ("^", "_") or (leads and not after.isdigit())
                if text == ">" and has_comma and closes and (leads or not self.peek().isdigit()):
                    closer = self.pending[-1 - ahead]
                    self.pending[-1 - ahead] = closer._replace(text=r"\rangle")
                    token = token._replace(text=r"\langle")
                break
            has_comma |= depth == 0 and text == ","
        self.emit(token)

    def small_operator(self, token: Token) -> None:
        """`\\Sigma_{i=1}^n` and `\\cup_i` stand for the large operators that they look like."""
        script = [self.peek(count) for count in range(6)]
        if token.text in words.GREEK:
            is_large = script[:2] == ["_", "{"] and script[3] in ("=", r"\in") and script[2] != "y"
        else:
            is_large = script[0] == "_" and (not self.out or self.last() in _LEADS_IN)
        self.out.append(token._replace(text=_LARGE[token.text]) if is_large else token)

    def substack(self, token: Token) -> None:
        rows = [t._replace(text=",") if t.text == r"\\" else t for t in self.take_inner()]
        self.put_back(_in_braces(rows, self.whole(token)))

    # Notes

    def reference(self, token: Token) -> None:
        name = spell(inner := self.take_inner(), spaces=False)
        if token.text == r"\label":
            self.notes.append(Note("label", name, token.start))
            return
        self.notes.append(Note("cites", name, token.start))
        if self.last() == "(" and self.accept(")"):
            self.out.pop()
        if self.last() in _JOINERS or self.peek() in _JOINERS:  # it stands for a side
            self.out += [token._replace(text=r"\text"), *_in_braces(inner, self.whole(token))]

    def tag(self, token: Token) -> None:
        self.accept("*")
        self.say(self.take_inner(), token.start, on_sign=False)

    def say(self, note: Sequence[Token], at: int, *, on_sign: bool) -> None:
        said = spell(note)
        self.notes.append(Note("reason" if on_sign else "tag", said, at, on_sign))
        self.notes += (Note("cites", name, at, on_sign) for name in cited_in(said))

    def long_sign(self, token: Token) -> None:
        below = self.take_option()[1:-1]
        note = [*self.take_inner(), *below]
        self.noted_sign(self.whole(token)._replace(text=_LONG_SIGNS[token.text]), note)

    def buildrel(self, token: Token) -> None:
        ahead = [self.peek(count) for count in range(40)]
        if r"\over" in ahead:
            note = [self.pending.pop() for _ in range(ahead.index(r"\over") + 1)][:-1]
            self.put_back([token._replace(text=r"\overset"), *_in_braces(note, token)])

    def noted_sign(self, sign: Token, note: Sequence[Token]) -> None:
        said = _MARKUP.sub("", spell(note))
        if sign.text == "=" and said.lower() in ("def", "defn", "df", r"\delta", r"\triangle"):
            sign = sign._replace(text=":=")
        elif sign.text == "=" and said in ("d", "D", "law", "dist", "+c", "+C"):
            sign = sign._replace(text=r"\approx")  # in distribution, or up to a constant
        elif said in ("!", "?", "set", "want"):
            self.notes.append(Note("imposed", said, sign.start, on_sign=True))
        else:
            self.say(note, sign.start, on_sign=True)
        self.out.append(sign)

    def stacked(self, token: Token) -> None:
        """A note over a relation sign says why it holds; one under an operator is its subscript."""
        note, base = self.take_inner(), self.take_inner()
        whole, under = self.whole(token), token.text == r"\underset"
        texts = [_usual(each) for each in base if each.text not in ("{", "}")]
        marks = [_usual(each) for each in note]
        is_symbol = len([text for text in texts if text not in words.FONTS]) == 1
        if len(texts) == 1 and texts[0] in words.SIGNS | words.ARROWS:
            self.noted_sign(whole._replace(text=texts[0]), note)
        elif _is_operator(texts) or (under and is_symbol and not _is_prose(note)):
            script = whole._replace(text="_" if under else "^", spaced=False)
            first = [each._replace(start=token.start) for each in base[:1]]
            self.put_back([*first, *base[1:], script, *_in_braces(note, whole)])
        elif not under and len(marks) == 1 and marks[0] in _STACKED_ACCENTS:
            accent = token._replace(text=_STACKED_ACCENTS[marks[0]])
            self.put_back([accent, *_in_braces(base, whole)])
        elif under or _is_prose(note):
            self.put_back(_in_braces(base, whole))
        else:
            self.out.append(token._replace(text=r"\overset"))
            self.put_back([*_in_braces(note, whole), *_in_braces(base, whole)])

    def brace(self, token: Token) -> None:
        braced, label = self.take_inner(), []
        self.accept(r"\limits")
        if self.accept("_") or self.accept("^"):
            label = self.take_inner()
        whole = self.whole(token)
        if value := _value_in(label, counts=any(_usual(each) == words.DOTS for each in braced)):
            self.out.append(token._replace(text=r"\underbrace"))
            mark = whole._replace(text="_", spaced=False)
            self.put_back([*_in_braces(braced, whole), mark, *_in_braces(value, whole)])
        else:
            self.put_back(_in_braces(braced, whole))
        if any(each.text in words.SIGNS for each in label) or spell(label) in ("0", "I"):
            self.notes.append(Note("reason", "", token.start))

    # Words

    def upright(self, token: Token) -> None:
        self.accept("*")
        braced = self.take_argument()
        inner = _unbraced(braced)
        said = spell(inner, spaces=False)
        has_sign = "$" in said and any(_usual(each) in words.SIGNS for each in inner)
        if token.text == r"\textbf":
            is_text = re.search(r"(?<![\\a-z])[a-z]{3}|[^ -~]", said)
            token = token._replace(text=r"\text" if is_text else r"\mathbf")
        if said == "d" and token.text != r"\mathbf":
            self.out.append(self.whole(token)._replace(text=words.DIFFERENTIAL))
        elif token.text not in (r"\text", r"\intertext"):
            self.out.append(token)
            self.put_back(braced)
        elif all(each.text in words.SPACES for each in inner):
            self.leave_gap(token, "")
        elif len(inner) == 1 and said in ",;.=+-()":
            self.put_back(inner)
        elif said.count("$") == 2 and said[0] == said[-1] == "$":
            self.put_back(_in_braces(inner[1:-1], self.whole(token)))
        elif (
            said.count("$") >= 2
            and has_sign
            and token.text == r"\text"
            and self.last() not in _LEADS_IN
        ):
            self.put_back(_words_and_formulas(token, inner))
        else:
            self.out += [token, *(braced if braced[0].text == "{" else _in_braces(braced, token))]

    def bare_connective(self, token: Token) -> bool:
        """A word such as `where`, typed among the mathematics with spaces around it."""
        if not (token.spaced or self.last() in ("", "&", ",", r"\\")) or self.last() in _LEADS_IN:
            return False
        letters = [token]
        for ahead in self.pending[:-10:-1]:
            if ahead.spaced or not (ahead.text.isalpha() or ahead.text == "."):
                break
            letters.append(ahead)
        if not _BARE_CONNECTIVE.match("".join(each.text for each in letters)):
            return False
        after = self.pending[-len(letters)] if len(letters) <= len(self.pending) else None
        if after and (
            after.text in _JOINERS | {"^", "_"} or (after.text, len(letters)) == ("(", 2)
        ):
            return False
        del self.pending[len(self.pending) - len(letters) + 1 :]
        whole = token._replace(end=letters[-1].end)
        self.out += [whole._replace(text=r"\text"), *_in_braces(letters, whole)]
        return True

    # Environments

    def boundary(self, token: Token, name: str) -> None:
        if token.text.startswith(r"\begin"):
            self.skip_placement()
            if name in ("array", "subarray", "alignat", "alignedat", "IEEEeqnarray"):
                self.take_argument()
            self.in_multline |= name.startswith("multline")
            self._environments.append(len(self.out))
        elif self._environments:
            begin = self._environments.pop()
            role = self.role_of(begin, name) if len(self._environments) < MAX_NESTING else name
            self.out[begin] = self.out[begin]._replace(text=rf"\begin{{{role}}}")
            token = token._replace(text=rf"\end{{{role}}}")
        self.out.append(token)

    def role_of(self, begin: int, name: str) -> str:
        """An array may be a matrix, the cases of a function, or only rows of equations."""
        if name == "subarray":
            rows = self.out[begin:]
            self.out[begin:] = [t._replace(text=",") if t.text == r"\\" else t for t in rows]
            return "aligned"
        if name not in words.ALIGNMENTS | words.CASES | {"array", "matrix"}:
            return name
        before = [at for at in range(max(begin - 6, 0), begin) if self.out[at].text not in "{&"]
        lead = self.out[before[-1]].text if before else ""
        closes = r"\}" in (self.peek(), self.peek(1), self.peek(2))
        has_signs = any(each.text in words.SIGNS for each in self.out[begin:])
        if name in words.CASES or (lead == r"\{" and not closes):
            if name not in words.CASES:
                brace = before.pop()
                self.out[brace] = self.out[brace]._replace(text=_DROPPED)
                lead = self.out[before[-1]].text if before else ""
            has_value = lead not in ("", r"\\", r"\quad", ":", ",", r"\to", *words.ARROWS)
            is_value = has_value and not self.follows_words(before[-1])
            return "cases" if is_value or not self.starts_with_relation(begin) else "aligned"
        is_bracketed = lead in words.BRACKETS or lead in words.BARS
        if name in words.ALIGNMENTS:
            return "matrix" if is_bracketed and lead in "([" and self.is_column(begin) else name
        return "aligned" if has_signs and not is_bracketed else name

    def starts_with_relation(self, begin: int) -> bool:
        """Whether a sign comes in the first cell of an environment, or straight after it."""
        texts = [each.text for each in self.out[begin + 1 : begin + 300]]
        stop = next(
            (at for at, text in enumerate(texts) if at and text in ("&", r"\\")), len(texts)
        )
        return not words.SIGNS.isdisjoint(texts[: stop + 2])

    def is_column(self, begin: int) -> bool:
        """Whether the rows of an alignment in brackets are entries, and not one broken line."""
        texts = [each.text for each in self.out[begin + 1 :] if each.text != "&"]
        breaks = [at for at, text in enumerate(texts[:-1]) if text == r"\\" and at]
        joins = (texts[at - 1] in _JOINERS or texts[at + 1] in _JOINERS for at in breaks)
        return bool(breaks) and not any(joins)

    def follows_words(self, at: int) -> bool:
        recent = [each.text for each in self.out[max(at - 30, 0) : at + 1]]
        return (
            recent[-1] == "}" and r"\text" in recent and "=" not in recent[recent.index(r"\text") :]
        )


def cited_in(latex: str) -> list[str]:
    return re.findall(r"\\(?:eq|c|C|auto)?ref\{([^{}]*)\}", latex)


def _is_operator(texts: Sequence[str]) -> bool:
    if any(text in words.PREFIXES for text in (*texts[:1], *texts[-1:])):
        return True
    name = "".join(text.lstrip("\\") for text in texts[:30] if text not in words.TEXTS)
    return re.search(r"(?:min|max|sup|inf|lim|mi[sz]e)$", name) is not None


def _is_prose(note: Sequence[Token]) -> bool:
    said = spell([each._replace(text=_usual(each)) for each in note])
    return _PROSE.search(_WITHOUT_SCRIPTS.sub("", said)) is not None


def _value_in(label: Sequence[Token], *, counts: bool) -> Sequence[Token]:
    """What a brace says that its content equals, unless it gives a name, a shape or a count."""
    texts = [_usual(each) for each in label]
    lead = next((at for at, text in enumerate(texts) if text not in _EQUALS), len(texts))
    said = spell(label[lead:], spaces=False)
    is_mark = re.fullmatch(r"\((?:\w{1,3}|\*|\\\w+)\)|\W+|\\(?:star|ast|dagger)", said)
    is_shape = not lead and r"\times" in texts
    if is_mark or is_shape or (counts and not lead) or _is_prose(label):
        return ()
    depth = 0
    for text in texts[lead:]:
        depth += (text in words.BRACKETS) - (text in words.CLOSERS)
        if depth == 0 and (text in words.SIGNS or text in (",", r"\substack")):
            return ()
    return label[lead:]


def _words_and_formulas(command: Token, inner: Sequence[Token]) -> list[Token]:
    """`\\text{if $x > 0$}` as `\\text{if } x > 0`."""
    parts: list[list[Token]] = [[]]
    for token in inner:
        if token.text == "$":
            parts.append([])
        else:
            parts[-1].append(token)
    tokens: list[Token] = []
    for count, part in enumerate(parts):
        if count % 2:
            tokens += part
        elif part:
            place = part[0]._replace(spaced=True)
            tokens += [place._replace(text=command.text), *_in_braces([place, *part[1:]], place)]
    return tokens


_EQUALS = {"=", ":", ":=", "=:", r"\equiv", *words.SPACES}
_RULES: dict[str, Callable[[_Cleaner, Token], None]] = {
    text: rule
    for texts, rule in (
        (words.INVISIBLE, _Cleaner.invisible),
        (words.SPACES, _Cleaner.space),
        (words.SKIPS, _Cleaner.skip),
        (words.DROPS_ARGUMENTS, _Cleaner.drop),
        (words.KEEPS_ARGUMENT, _Cleaner.keep),
        (words.REGISTERS, _Cleaner.register),
        (words.END_MARKS, _Cleaner.end_mark),
        (words.OPENING_SIZES | words.CLOSING_SIZES, _Cleaner.delimiter),
        (words.TEXTS | {r"\intertext", r"\textbf"}, _Cleaner.upright),
        (words.BRACES | {r"\underbracket", r"\overbracket"}, _Cleaner.brace),
        (_LARGE, _Cleaner.small_operator),
        (_LONG_SIGNS, _Cleaner.long_sign),
        ((r"\overset", r"\stackrel", r"\underset"), _Cleaner.stacked),
        ((r"\label", r"\eqref", r"\ref", r"\cref", r"\Cref", r"\autoref"), _Cleaner.reference),
        ((r"\tag", r"\eqno"), _Cleaner.tag),
        ((r"\buildrel",), _Cleaner.buildrel),
        ((r"\substack",), _Cleaner.substack),
        ((r"\\",), _Cleaner.row_break),
        ((".", r"\cdot", words.DOTS), _Cleaner.dots),
        ("^_", _Cleaner.script),
        ("<", _Cleaner.angle),
        ((r"\Re",), _Cleaner.real_part),
    )
    for text in texts
}
