"""Pairs the brackets and bars that the page shows, which TeX does not ask to be paired."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.read.formula import vocabulary as words

_BEFORE_NO_BAR = words.OPERATORS | words.SIGNS | {",", ";", "&", r"\\"}
_AFTER_NO_BAR = (_BEFORE_NO_BAR - {"+", "-"}) | words.CLOSERS | {"^", "_", ""}
_PLACEHOLDERS = (r"\cdot", r"\bullet")
_MAX_STEPS = 2_000
_MAX_BARS = 200

_Opened = tuple[tuple[int, int], ...]  # the position and width of each bar that is open


def pair_brackets(
    texts: Sequence[str], ends: Sequence[int], *, rows: bool = False
) -> dict[int, int]:
    """The position of each opener's closer. A bracket without a partner is left out.

    No pair crosses a brace or an environment, nor with `rows` the start of a row that is a link.
    """
    partner: dict[int, int] = {}
    opened: list[int] = []
    scopes: list[
        tuple[int, list[int]]
    ] = []  # where each open group ends, and what was open outside
    for at, text in enumerate(texts):
        if scopes and at == scopes[-1][0]:
            opened = scopes.pop()[1]
        elif text.isalnum():
            continue
        elif ends[at] > at + 1 and (text == "{" or text.startswith(r"\begin{")):
            partner[at] = ends[at] - 1
            scopes.append((ends[at] - 1, opened))
            opened = []
        elif text in words.BRACKETS and text != "{":
            opened.append(at)
        elif text in words.CLOSERS and opened:
            if _closes(texts, opened[-1], at):
                partner[opened.pop()] = at
            elif any(words.BRACKETS[texts[each]] == text for each in opened[-4:]):
                while words.BRACKETS[texts[opened[-1]]] != text:
                    opened.pop()
                partner[opened.pop()] = at
        elif rows and text == r"\\" and not scopes:
            lead = next((each for each in texts[at + 1 : at + 4] if each != "&"), "")
            opened = [] if lead in words.SIGNS else opened
    return partner


def _closes(texts: Sequence[str], opener: int, closer: int) -> bool:
    if words.BRACKETS[texts[opener]] == texts[closer]:
        return True
    is_interval = texts[opener] in "([" and texts[closer] in ")]" and closer - opener < 40
    return is_interval and "," in texts[opener:closer]


class Bars(NamedTuple):
    """A pair of bars. Each is `width` tokens wide, as `||` is two."""

    closer: int
    width: int


class BarPairing:
    """The bars among some units. Those left over part a list, or mark an evaluation."""

    def __init__(self, texts: Sequence[str], units: Sequence[int], end: int) -> None:
        self.texts, self.end = texts, end
        self.first = units[0]
        self.bars = [at for at in units if texts[at] in words.BARS]
        # No pair holds a comma or a relation sign.
        self.stretch, count = {}, 0
        for at in units:
            count += texts[at] in (",", ";", "&", r"\\") or texts[at] in words.SIGNS
            self.stretch[at] = count
        self.before = dict(zip(units[1:], (texts[at] for at in units), strict=False))
        self.steps = 0
        self.is_strict = True

    def pairs(self) -> dict[int, Bars]:
        """The reading that leaves fewest over, heeding `\\left` and `\\right` if it can."""
        if len(self.bars) > _MAX_BARS:
            return {}
        for spare in range(min(len(self.bars), 4) + 1):
            for is_strict in (True, False):
                self.steps, self.is_strict = 0, is_strict
                if (found := self._from(0, (), spare)) is not None:
                    return found
        return {}

    def _from(self, count: int, opened: _Opened, spare: int) -> dict[int, Bars] | None:
        if count == len(self.bars):
            return None if opened else {}
        self.steps += 1
        at = self.bars[count]
        for width, still_open, left in self._moves(count, opened, spare):
            if self.steps > _MAX_STEPS:
                break
            if (found := self._from(count + width, still_open, left)) is not None:
                closes = len(still_open) < len(opened)
                return found | {opened[-1][0]: Bars(at, width)} if closes else found
        return None

    def _moves(self, count: int, opened: _Opened, spare: int) -> Iterator[tuple[int, _Opened, int]]:
        """A bar closes, opens or is left over: how many tokens it takes, and the state after it."""
        at, texts = self.bars[count], self.texts
        is_double = self.bars[count + 1 : count + 2] == [at + 1] and self._prints(at, 2) == "‖"
        widths = (2, 1) if is_double else (1,)
        if opened and opened[-1][1] in widths and self._closes(*opened[-1], at):
            yield opened[-1][1], opened[:-1], spare
        for width in widths:
            after = texts[at + width] if at + width < self.end else ""
            may_open = after not in _AFTER_NO_BAR or after in _PLACEHOLDERS
            if may_open and not (self.is_strict and texts[at] in (r"\rvert", r"\rVert")):
                yield width, (*opened, (at, width)), spare
        if opened or at == self.first:
            return
        if at + 1 < self.end and texts[at + 1] in ("_", "^"):
            yield 1, (), spare
        elif spare and self.before[at] not in _BEFORE_NO_BAR - {r"\cdot"}:
            yield from ((width, (), spare - 1) for width in widths)

    def _prints(self, at: int, width: int) -> str:
        printed = "".join(words.BARS[text] for text in self.texts[at : at + width])
        return "‖" if printed == "||" else printed

    def _closes(self, opener: int, width: int, at: int) -> bool:
        before = self.before[at]
        holds_placeholder = at == opener + width + 1 and before in _PLACEHOLDERS
        if at == opener + width or (before in _BEFORE_NO_BAR and not holds_placeholder):
            return False
        if self.is_strict and self.texts[at + width - 1 : at + width] in ([r"\lvert"], [r"\lVert"]):
            return False
        # `p(a \mid b) ... |x|` has no pair of `\mid` and `|`.
        if (self.texts[opener] == r"\mid") != (self.texts[at] == r"\mid") and self.is_strict:
            return False
        is_alike = words.BARS[self.texts[opener]] == words.BARS[self.texts[at]]
        return is_alike and self.stretch[opener] == self.stretch[at]
