"""Where a formula ends in Markdown or plain text, and whether a `$` begins one at all."""

from __future__ import annotations

import html
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from derive.read.document import Formula, Item, Source, Span, Token, Unreadable
from derive.read.dollars import COMMAND, is_money, is_stray
from derive.read.maths import DISPLAYS, Maths, trimmed

_ENVIRONMENTS = "|".join(
    [*map(re.escape, sorted(DISPLAYS)), "aligned|gathered|split|cases|array|[pbBvV]?matrix"]
)
OPENER = rf"\$\$?|\\\\?[(\[]|\\begin\{{(?:{_ENVIRONMENTS})\}}"

_MARK = re.compile(r"\\(?:begin|end)\{[\w*]+\}|\\\\?[()\[\]]|\\.|\$\$", re.DOTALL)
_INLINE = re.compile(r"\\.|[{}$]|\n[^\S\n]*+(?:>[^\S\n]*+)*+(?=\n|#+ |\Z)", re.DOTALL)
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*+\n|\Z")
_SENTENCE = re.compile(r"\b[A-Za-z][a-z]++ [a-z]{2,}+\b|[\u3040-\u30ff\u4e00-\u9fff]{2}")
_PARAGRAPH_OF_PROSE = re.compile(r"\n[^\S\n]*+\n\s*+(?:#+ |[A-Z][a-z]{2,}+[,:]?\s|[\u4e00-\u9fff])")
_ESCAPES = re.compile(r"\\++.?", re.DOTALL)
_DOUBLED_COMMAND = re.compile(
    r"\\\\(?:frac|sum|math[a-z]+|begin|left|top|in|times|cdot|[a-z]+ta)(?![a-z])"
)
_DISPLAY = re.compile(r"\\\[|\\begin\{(?:equation|align|gather)")
_PARTING = re.compile(r"\\begin|\\end|\\.|[{}]|\n[^\S\n]*+\n")
_SIGNS = re.compile(r"[\\=<>^_]")
_ENTITY = re.compile(r"&(?:lt|gt|amp|nbsp);")
_QUOTES = re.compile(r"(?:[ \t]*+>)*+")


class Found(NamedTuple):
    items: Sequence[Formula | Unreadable]
    end: int


class Delimited:
    """The delimited formulas of one source. `text` is its text with front matter blanked out."""

    def __init__(self, source: Source, text: str, maths: Maths) -> None:
        self.source, self.text, self.maths = source, text, maths
        # Indexed once, so that many unclosed openers do not each search to the end.
        self._marks: dict[str, list[int]] = defaultdict(list)
        for mark in _MARK.finditer(text):
            self._marks[mark[0]].append(mark.start())
        self._paragraph_ends = [blank.start() for blank in _PARAGRAPH_END.finditer(text)]
        self._found: dict[str, tuple[int, int]] = {}  # a string's last search, and what it gave

    def at(self, start: int, opener: str) -> Found | None:
        """The formula that an opener begins, or None if it is only prose."""
        if opener == "$":
            return self._inline(start)
        inside = start + len(opener)
        closer = opener.replace("begin", "end").replace("(", ")").replace("[", "]")
        end = self._next(closer, inside)
        is_environment = opener.startswith(r"\begin")
        if is_environment and end is not None:
            end = self._matching(opener, closer, inside, end)
        elif opener != "$$" and end is not None and (self._next(opener, inside) or end) < end:
            end = None
        if end is None or self._runs_into_prose(self.text[inside:end]):
            return self._unclosed(start, opener)
        if opener.endswith("[") and not _SIGNS.search(self.text, inside, end):
            return None  # Markdown's escaped brackets
        after = end + len(closer)
        if is_environment:
            return Found(self.read(start, after, display=True), after)
        return Found(self.read(inside, end, display=not opener.endswith("(")), after)

    def read(
        self, start: int, end: int, *, display: bool, only: Sequence[tuple[int, int]] = ()
    ) -> Sequence[Formula | Unreadable]:
        """`only` names the stretches that belong to it, as in one column of a table."""
        text = self.text[start:end]
        if only:
            gaps = ["", *("\n".ljust(b[0] - a[1]) for a, b in pairwise(only))]
            text = "".join(gap + self.text[a:b] for gap, (a, b) in zip(gaps, only, strict=True))
        if "\n" in text:
            # In a block quote, the `>` that begins each line is no relation.
            quotes = _QUOTES.match(self.text, self.text.rfind("\n", 0, start) + 1)
            if quotes and (depth := quotes[0].count(">")):
                marks = rf"(?<=\n)(?:[ \t]*+>){{1,{depth}}}"
                text = re.sub(marks, lambda found: " " * len(found[0]), text)
        text = _ENTITY.sub(lambda found: html.unescape(found[0]).ljust(len(found[0])), text)
        text = _undoubled(text)
        start += len(text) - len(text.lstrip())
        text = text.strip()
        return self.maths.formula(Span(self.source, start, start + len(text)), display, text)

    def equations(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The parts of a math directive. A blank line parts them, outside environments."""
        end, depth = min(end, len(self.text)), 0
        for mark in _PARTING.finditer(self.text, start, end):
            depth += (mark[0] in (r"\begin", "{")) - (mark[0] in (r"\end", "}"))
            if mark[0][0] == "\n" and depth <= 0:
                yield start, mark.start()
                start = mark.end()
        yield start, end

    def find(self, string: str, start: int) -> int | None:
        """Like `str.find`, but no stretch is searched twice for one string."""
        since, at = self._found.get(string, (len(self.text) + 1, -1))
        if start < since or 0 <= at < start:
            at = self.text.find(string, start)
            self._found[string] = start, at
        return at if at >= 0 else None

    def paragraph_end(self, start: int) -> int:
        return self._paragraph_ends[bisect_left(self._paragraph_ends, min(start, len(self.text)))]

    def _next(self, mark: str, start: int) -> int | None:
        places = self._marks[mark]
        at = bisect_left(places, start)
        return places[at] if at < len(places) else None

    def _matching(self, opener: str, closer: str, inside: int, end: int) -> int | None:
        """A matrix may hold matrices, but a display that meets another was never closed."""
        inner = self._next(opener, inside)
        while inner is not None and inner < end:
            later = self._next(closer, end + 1)
            if later is None or opener[7:-1] in DISPLAYS:
                return None
            inner, end = self._next(opener, inner + 1), later
        return end

    @staticmethod
    def _runs_into_prose(content: str) -> bool:
        blank = _PARAGRAPH_END.search(content)
        if blank is None or not blank[0]:
            return False
        rest = COMMAND.sub("?", content[blank.start() :])
        return bool(_SENTENCE.search(rest) or _PARAGRAPH_OF_PROSE.search(rest))

    def _unclosed(self, start: int, opener: str) -> Found | None:
        end = self.paragraph_end(start)
        if not _SIGNS.search(self.text, start + len(opener), end):
            return None
        span = trimmed(self.source, start, end)
        return Found([Unreadable(span, f"`{opener}` is never closed")], end)

    def _inline(self, start: int) -> Found | None:
        text = self.text
        end, closed = self._inline_end(start + 1)
        content = text[start + 1 : end]
        if not content.strip() or is_money(text, start, end, closed):
            return None
        if closed and is_stray(text, start, end):
            closed = False
        elif not closed and (display := _DISPLAY.search(text, start, end)):
            end, content = display.start(), text[start + 1 : display.start()]
        if closed:
            ticks = int(len(content) > 2 and content[0] == content[-1] == "`")  # GitHub's form
            return Found(self.read(start + 1 + ticks, end - ticks, display=False), end + 1)
        if not _SIGNS.search(content):
            return None
        return Found([Unreadable(trimmed(self.source, start, end), "`$` is never closed")], end)

    def _inline_end(self, inside: int) -> tuple[int, bool]:
        """The closing `$`, passing one pair in each `\\text{}`, or else the paragraph's end."""
        depth, nested = 0, []
        end = len(self.text)
        for mark in _INLINE.finditer(self.text, inside):
            if mark[0] == "$":
                if depth <= 0:
                    return mark.start(), True
                nested.append(mark.start())
                if len(nested) > 8:
                    break
            elif mark[0][0] == "\n":
                end = mark.start()
                break
            depth += (mark[0] == "{") - (mark[0] == "}")
        return (nested[0], True) if nested else (end, False)


def _undoubled(latex: str) -> str:
    """kramdown and its kin eat one backslash of two, so authors write `\\\\|x\\\\|` for a norm."""
    if "\\\\" not in latex:
        return latex
    runs = [found[0] for found in _ESCAPES.finditer(latex)]
    if _DOUBLED_COMMAND.search(latex) and not any(
        len(run) == 2 and run[1].isalpha() for run in runs
    ):
        return re.sub(r"(?:\\\\)+", lambda found: found[0][::2].rjust(len(found[0])), latex)
    bars = runs.count(r"\\|")
    marks = "|" * (bars > 0 and bars % 2 == 0 and r"\|" not in runs and "&" not in latex)
    marks += "{}" * (runs.count(r"\\}") == runs.count(r"\\{") > 0)
    doubled = {rf"\\{mark}" for mark in marks}
    return _ESCAPES.sub(
        lambda found: " " + found[0][1:] if found[0] in doubled else found[0], latex
    )


def labelled(items: Sequence[Item], name: str) -> Sequence[Item]:
    """Give a formula the label that stands outside it."""
    if not items or not isinstance(formula := items[0], Formula):
        return items
    at = formula.tokens[0].start
    label = (Token(text, at, at) for text in (r"\label", "{", *name, "}"))
    return [replace(formula, tokens=(*label, *formula.tokens))]
