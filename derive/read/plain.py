"""Plain text, in which LaTeX stands bare between the words or on lines of its own."""

from __future__ import annotations

import re
from itertools import accumulate

from derive.read.comments import comment, comments_in
from derive.read.delimiters import Delimited
from derive.read.document import Heading, Item, Source, Span
from derive.read.items import Items
from derive.read.maths import Maths

_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_NUMBER = re.compile(
    r"[^\S\n]*+(?:(?:\d{1,3}|[一二三四五六七八九十]{1,3})、"
    rf"|\d{{1,3}}(?:\.\d{{1,3}})*+[.．)](?=[^\S\n]*+[{_CJK}]|[^\S\n]++[A-Z][a-z]{{2}})"
    rf"|\d{{1,3}}(?:\.\d{{1,3}})++(?=[^\S\n]++[{_CJK}])|#++(?= ))"
)
_COMMENT = re.compile(r"[^\S\n]*+(?:%(.*)|<!--(.*)-->[^\S\n]*+$)", re.MULTILINE)
_SHORT_WORDS = "an|as|at|be|by|do|if|in|is|it|no|of|on|or|so|to|we|As|By|If|In|It|So|To|We"
_FUNCTIONS = "rank|trace|det|diag|vec|exp|log|sin|cos|tan|min|max|argmin|argmax|arg|sup|inf|dim"
_LETTERS = rf"(?=[A-Za-z]*[aeiou])[A-Za-z][a-z]{{2,}}+|{_SHORT_WORDS}|[Ww]hy"
_WORD = rf"(?!(?:{_FUNCTIONS})\b(?![ ]of\b|[,.]))(?:{_LETTERS})(?:[-'][a-z]++)*+\b"
_ARTICLE = r"(?:(?:^|(?<=[.:][ ]))A|a)[ ](?!(?:is|be|has|and|or|in|are)\b)"
_BEFORE = rf"(?<![^\s{_CJK}，。（])"
_AFTER = rf"(?![^\s{_CJK},.:;!?，。）])"
_PIECE = re.compile(
    rf"""(?P<delimiter>\$\$?|\\[(\[])
       | (?P<opens>\{{|\\begin\{{[\w*]+\}}) | (?P<closes>\}}|\\end\{{[\w*]+\}})
       | \\[A-Za-z]+ | \\.
       | (?P<remark>%[ ]*derive:.*|<!--[ ]*derive:[^<\n]*-->)
       | (?P<prose>[{_CJK}，。、；：！？“”《》「」【】]++
           | https?://[!-~]++
           | {_BEFORE}(?:\({_WORD}(?:[ ]{_WORD})++\)?
               | (?:{_ARTICLE})?{_WORD}(?:[ ]a(?=[ ][a-z]{{3}}))?) {_AFTER})
       | (?P<newline>\n) | [A-Za-z]++""",
    re.VERBOSE | re.MULTILINE,
)
_OPERATORS = "=+*/^_<>"
_BLANK_LINE = re.compile(r"\n[^\S\n]*+(?:\n|\Z)")


def read_plain(source: Source, maths: Maths) -> list[Item]:
    return _Reader(source, maths).read()


class _Reader:
    def __init__(self, source: Source, maths: Maths) -> None:
        self.source, self.text, self.maths = source, source.text, maths
        self.formulas = Delimited(source, source.text, maths)
        self.items = Items()

    def read(self) -> list[Item]:
        position = 0
        while position < len(self.text):
            if remark := _COMMENT.match(self.text, position):
                inside = Span(self.source, *remark.span(remark.lastindex or 0))
                self.items.add(comment(inside, self.maths))
                position = remark.end() + 1
                continue
            if number := _NUMBER.match(self.text, position):
                self.items.add([Heading(1, number[0].strip())])
                position = number.end()
            position = self._line(position)
            self.items.paragraph()
        return self.items.done()

    def _line(self, start: int) -> int:
        """Read one line, or several while an environment is open, and say where the next starts."""
        text = self.text
        run = position = start  # the current run of LaTeX begins at `run`
        braces = environments = 0
        while piece := _PIECE.search(text, position):
            position = piece.end()
            if piece["newline"]:
                if environments <= 0 or _BLANK_LINE.match(text, piece.start()):
                    self._run(run, piece.start(), alone=run == start)
                    return position
            elif piece["opens"] or piece["closes"]:
                step = 1 if piece["opens"] else -1
                braces += step * (len(piece[0]) == 1)
                environments += step * (len(piece[0]) > 1)
            elif braces > 0 or environments > 0:
                continue
            elif piece["remark"]:
                self._run(run, piece.start(), alone=run == start)
                self.items.add(comments_in(Span(self.source, *piece.span()), self.maths))
                run = position
            elif piece["prose"] and not self._is_operand(piece):
                self._run(run, piece.start())
                self.items.write(piece[0])
                run = position
            elif piece["delimiter"]:
                found = self.formulas.at(piece.start(), piece[0])
                self._run(run, piece.start())
                if found:
                    self.items.add(comments_in(Span(self.source, position, found.end), self.maths))
                    self.items.add(found.items)
                    position = found.end
                else:
                    self.items.write(piece[0])
                run = position
        self._run(run, len(text), alone=run == start)
        return len(text)

    def _is_operand(self, word: re.Match[str]) -> bool:
        """Whether letters that look like a word are a product: `abc = cab`."""
        before = self.text[max(word.start() - 3, 0) : word.start()].rstrip(" ")[-1:]
        after = self.text[word.end() : word.end() + 3].lstrip(" ")[:1]
        return word[0].isascii() and any(c and c in _OPERATORS for c in (before, after))

    def _run(self, start: int, end: int, *, alone: bool = False) -> None:
        """Punctuation at either end belongs to the prose, as do brackets that open or close it."""
        run = self.text[start:end]
        latex = run.lstrip().lstrip(",.;:!?)）").lstrip()
        unclosed = sum(map(latex.count, "(（")) - sum(map(latex.count, ")）"))
        depths = accumulate((c in "(（") - (c in ")）") for c in latex)
        if latex and all(depth > 0 for depth in depths):
            latex, unclosed = latex[1:].lstrip(), unclosed - 1
        first = end - len(latex)
        latex = latex.rstrip()
        if not latex.endswith(("...", r"\right.", r"\,", r"\;")):
            latex = latex.rstrip(",.;:?").rstrip()
        if latex.endswith(("(", "（")) or (unclosed < 0 and latex.endswith((")", "）"))):
            latex = latex[:-1].rstrip()
        if not any(character.isalnum() for character in latex):
            self.items.write(run)
            return
        self.items.write(self.text[start:first])
        self.items.add(comments_in(Span(self.source, first, end), self.maths))
        self.items.add(self.maths.formula(Span(self.source, first, first + len(latex)), alone))
        self.items.write(self.text[first + len(latex) : end])
