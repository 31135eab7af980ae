"""The author's macros, for evidence that quotes them.

A macro may change its meaning at any point of a document. So each call is learnt from the formula
that holds it, whose expanded tokens say which stretch of the source they came from.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from derive.read.document import Formula, Token
from derive.read.formula.clean import argument_end
from derive.read.stream import spell, tokenize

_ANY_GROUP = "{}"
_LONGEST = 4_000  # tokens
_DEEPEST = 30

Call = tuple[str, ...]
Expansion = Sequence[Token | int]  # a number stands for what is in that group of the call


class Notation:
    def __init__(self) -> None:
        # By a macro's name: its calls as they were written, and with any text in their groups.
        self._calls: dict[str, dict[Call, Expansion]] = defaultdict(dict)

    def learn(self, formula: Formula) -> None:
        if len(formula.tokens) > _LONGEST:
            return
        start = formula.span.start
        written = [
            token._replace(start=token.start + start, end=token.end + start)
            for token in tokenize(formula.span.text)
        ]
        starts = [token.start for token in written]
        made: dict[int, list[Token]] = defaultdict(list)
        for token in formula.tokens:
            made[token.start].append(token)
        seen: set[str] = set()
        for at, name in enumerate(written):
            own = made.get(name.start, [])
            if not (name.text[0] == "\\" and name.text[1:].isalpha()) or [t.text for t in own] == [
                name.text
            ]:
                continue
            end = bisect_left(starts, max(token.end for token in own)) if own else at + 1
            while not own and end < len(written) and written[end].text == "{":
                end = argument_end(written, end)
            if not (expansion := _within(written[at:end], formula.tokens)):
                continue  # it may be a part of a definition, or of an argument that was dropped
            if name.text not in seen:  # what it meant in earlier formulas may no longer hold
                seen.add(name.text)
                self._calls[name.text].clear()
            self._learn(written[at:end], expansion)

    def expand(self, latex: str) -> str:
        tokens = tokenize(latex)
        if len(tokens) > _LONGEST or not any(token.text in self._calls for token in tokens):
            return latex
        return spell(list(self._expanded(tokens, 0)))

    def _learn(self, call: Sequence[Token], expansion: Sequence[Token]) -> None:
        shape, groups = _shape(call)
        general: list[Token | int] = []
        for token in expansion:
            inside = (number for number, group in enumerate(groups) if _within(group, [token]))
            part = next(inside, token)
            if isinstance(part, Token) or general[-1:] != [part]:
                general.append(part)
        calls = self._calls[call[0].text]
        calls[tuple(token.text for token in call)] = expansion
        if groups and all(_is_copied(g, expansion, general.count(n)) for n, g in enumerate(groups)):
            calls[shape] = general

    def _expanded(self, tokens: Sequence[Token], depth: int) -> Iterator[Token]:
        at = 0
        while at < len(tokens):
            calls = self._calls.get(tokens[at].text) if depth < _DEEPEST else None
            found = calls and _match(calls, tokens[at:])
            if not found:
                yield tokens[at]
                at += 1
                continue
            expansion, groups, length = found
            for part in expansion:
                yield from (
                    [part] if isinstance(part, Token) else self._expanded(groups[part], depth + 1)
                )
            at += length


def _within(stretch: Sequence[Token], tokens: Sequence[Token]) -> list[Token]:
    return [each for each in tokens if stretch and stretch[0].start <= each.start < stretch[-1].end]


def _is_copied(group: Sequence[Token], expansion: Sequence[Token], times: int) -> bool:
    """If not, the macro may have looked into it, and would treat other text in another way."""
    copied = [token.start for token in _within(group, expansion)]
    letter = next((token.start for token in group if token.text.isalnum()), None)
    return times > 0 and copied.count(letter or -1) in (0, times)


def _shape(call: Sequence[Token]) -> tuple[Call, list[Sequence[Token]]]:
    shape, groups, at = [], [], 0
    while at < len(call):
        end = argument_end(call, at)
        shape.append(_ANY_GROUP if end - at > 1 else call[at].text)
        groups += [call[at + 1 : end - 1]] * (end - at > 1)
        at = end
    return tuple(shape), groups


def _match(
    calls: dict[Call, Expansion], tokens: Sequence[Token]
) -> tuple[Expansion, list[Sequence[Token]], int] | None:
    """The longest call with which some tokens begin: its expansion, its groups and its length."""
    ends = [1]
    while ends[-1] < len(tokens) and len(ends) < _DEEPEST:
        ends.append(argument_end(tokens, ends[-1]))
    for end in reversed(ends):
        shape, groups = _shape(tokens[:end])
        for call in (tuple(token.text for token in tokens[:end]), shape):
            if call in calls:
                return calls[call], groups, end
    return None
