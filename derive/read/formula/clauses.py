"""A formula as chains of relations, arrows between them, and words."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.read.document import Formula, Source, Span, Token
from derive.read.formula import vocabulary as words
from derive.read.formula.clean import GAP, Note, cited_in, clean
from derive.read.formula.cutting import ROW, Arrow, Piece, Run, Said, is_unfinished
from derive.read.formula.joining import pieces_of
from derive.read.formula.parser import Habits, parse, unread
from derive.read.formula.printed import as_printed, without_unseen
from derive.read.formula.syntax import BrokenOff, Syntax, Unparsed, spell
from derive.read.formula.units import environment

__all__ = ["Arrow", "Chain", "Clause", "Link", "Side", "Words", "is_unfinished", "read_clauses"]

_AS_BRACKETS = dict(zip(words.UNSEEN, "()", strict=True))
# Words that lead to a range, a condition or a consequence, which is no reason.
_CONDITION = re.compile(
    r"(?i)\W*(?:for|if|when|where|with|and|or|s\.t|subject|such|otherwise|so|then|thus|hence)\b"
    r"|\W*$"
)


@dataclass(frozen=True)
class Side:
    """`syntax` is what the page prints, and its nodes are slices of `tokens`."""

    tokens: tuple[Token, ...]
    source: Source
    syntax: Syntax
    fault: Unparsed | None = None  # it is empty or stops short, and its tree is `unread`
    # With unseen braces read as brackets, where that differs. Its nodes are no slices of `tokens`.
    meant: Syntax | None = None
    meant_latex: str = ""

    @staticmethod
    def read(tokens: Sequence[Token], source: Source, habits: Habits) -> Side:
        has_unseen = any(token.text in words.UNSEEN for token in tokens)
        shown = tuple(without_unseen(tokens) if has_unseen else tokens)
        try:
            side = Side(shown, source, parse(shown, habits))
            meant = parse(tokens, habits) if has_unseen else side.syntax
        except BrokenOff as fault:
            return Side(shown, source, unread(shown, habits), fault.with_traceback(None))
        if meant == side.syntax:
            return side
        bracketed = (each._replace(text=_AS_BRACKETS.get(each.text, each.text)) for each in tokens)
        return replace(side, meant=meant, meant_latex=spell(bracketed))

    @property
    def placeless(self) -> tuple[Token, ...]:
        return tuple([Token(token.text, 0, 0, token.spaced) for token in self.tokens])

    @property
    def written(self) -> str:
        start, end = min(t.start for t in self.tokens), max(t.end for t in self.tokens)
        return " ".join(self.source.text[start:end].split())

    @property
    def is_verbatim(self) -> bool:
        """Whether its source text stands alone, and does not run over the rows of an alignment."""
        text = self.written if self.tokens else "&"
        in_rows = ("&" in text or ROW in text) and not any(map(environment, self.tokens))
        is_paired = len(re.findall(r"\\left\b", text)) == len(re.findall(r"\\right\b", text))
        return text.count("{") == text.count("}") and is_paired and not in_rows

    @property
    def latex(self) -> str:
        return self.written if self.is_verbatim else spell(self.tokens)


@dataclass(frozen=True)
class Link:
    """A relation sign and its right side."""

    sign: Token
    side: Side
    cites: tuple[str, ...] = ()
    imposed: bool = False  # marked so, as by `\overset{!}{=}`
    has_reason: bool = False  # a note on the sign, a tag, or a brace beside it says why it holds
    reason: str = ""  # the note on the sign, the tag and the remark at the row's end, as LaTeX

    @property
    def span(self) -> Span:
        end = max(token.end for token in (self.sign, *self.side.tokens))
        return Span(self.side.source, self.sign.start, end)


@dataclass(frozen=True)
class Chain:
    """`first` alone is an expression. It has no tokens where a chain goes on from the last one."""

    first: Side
    links: tuple[Link, ...]
    formula: Formula
    labels: tuple[str, ...]
    new_row: bool

    @property
    def sides(self) -> list[Side]:
        return [self.first, *(link.side for link in self.links)]

    @property
    def line(self) -> int:
        span = self.formula.span
        start = self.first.tokens[0].start if self.first.tokens else span.start
        return span.source.locate(start)[0]


@dataclass(frozen=True)
class Words:
    text: str


Clause = Chain | Arrow | Words


def read_clauses(formula: Formula, habits: Habits) -> list[Clause]:
    cleaned = clean(formula.tokens)
    tokens = as_printed(cleaned.tokens)
    pieces = pieces_of(tokens, in_multline=cleaned.in_multline or formula.multline)
    labels = tuple(note.text for note in cleaned.notes if note.kind == "label")
    notes = _notes_by_sign(tokens, pieces, cleaned.notes)
    clauses: list[Clause] = []
    for piece in pieces:
        if isinstance(piece, Run):
            clauses.append(_chain(piece, formula, labels, notes, habits))
        else:
            clauses.append(Words(piece.text) if isinstance(piece, Said) else piece)
    return clauses


def _notes_by_sign(
    tokens: Sequence[Token], pieces: Sequence[Piece], notes: Sequence[Note]
) -> dict[int, list[Note]]:
    """By the sign's offset. What a row says goes to the last sign of the row's first chain."""
    by_sign: dict[int, list[Note]] = defaultdict(list)
    runs = [piece for piece in pieces if isinstance(piece, Run) and piece.signs]
    if not runs or not (notes or len(pieces) > 1):
        return by_sign
    inside = {id(token) for run in runs for token in run.tokens}
    breaks = [
        at for at, token in enumerate(tokens) if token.text == ROW and id(token) not in inside
    ]
    row_ends = sorted(tokens[at].start for at in breaks)
    owners: dict[int, tuple[int, int]] = {}  # for each row, the chain and its sign
    for count, run in enumerate(runs):
        for sign in (run.tokens[at].start for at in run.signs):
            if owners.setdefault(row := bisect_right(row_ends, sign), (count, sign))[0] == count:
                owners[row] = count, sign
    rows = sorted(owners)
    every_sign = sorted(run.tokens[at].start for run in runs for at in run.signs)

    def owner(offset: int) -> int:
        return owners[rows[max(bisect_right(rows, bisect_right(row_ends, offset)) - 1, 0)]][1]

    for note in notes:
        if note.kind == "reason" and not note.on_sign:  # a brace, which is beside two signs
            after = bisect_right(every_sign, note.at)
            for sign in every_sign[max(after - 1, 0) : after + 1]:
                by_sign[sign].append(note)
        else:
            by_sign[note.at if note.on_sign else owner(note.at)].append(note)
    remarked = -1
    for piece in pieces:
        if (
            isinstance(piece, Said)
            and piece.at > remarked
            and tokens[piece.at].text != r"\intertext"
        ):
            following = bisect_right(breaks, piece.at)
            end = breaks[following] if following < len(breaks) else len(tokens)
            remark = " ".join(
                spell(
                    t
                    for t in tokens[piece.at : min(end, piece.at + 400)]
                    if t.text not in ("&", GAP)
                ).split()
            )
            is_condition = _CONDITION.match(piece.text) and (
                piece.text.strip() or "\\text" not in remark
            )
            offset = tokens[piece.at].start
            if not is_condition and (sign := owner(offset)) < offset:
                by_sign[sign].append(Note("tag", remark, -1))
                by_sign[sign] += (Note("cites", name, offset) for name in cited_in(remark))
                remarked = end
    return by_sign


def _chain(
    run: Run,
    formula: Formula,
    labels: tuple[str, ...],
    notes: dict[int, list[Note]],
    habits: Habits,
) -> Chain:
    source, links = formula.span.source, []
    for start, end in zip(run.signs, [*run.signs[1:], len(run.tokens)], strict=False):
        sign, right = run.tokens[start], Side.read(run.tokens[start + 1 : end], source, habits)
        if right.fault and _may_go_on(right, formula, end < len(run.tokens)):
            right = replace(right, fault=Unparsed(str(right.fault)))
        links.append(_link(sign, right, notes.get(sign.start, ())))
    first = Side.read(run.tokens[: run.signs[0]] if run.signs else run.tokens, source, habits)
    return Chain(first, tuple(links), formula, labels, run.after(ROW))


def _link(sign: Token, side: Side, notes: Sequence[Note]) -> Link:
    if not notes:
        return Link(sign, side)
    cites = tuple(dict.fromkeys(note.text for note in notes if note.kind == "cites"))
    reasons = [note for note in notes if note.kind in ("reason", "tag")]
    has_reason = any(note.at >= 0 and _gives_reason(note.text) for note in reasons)
    imposed = any(note.kind == "imposed" for note in notes)
    reason = " ".join(note.text for note in reasons if note.text)
    return Link(sign, side, cites, imposed, has_reason, reason)


def _gives_reason(note: str) -> bool:
    """Not a mere mark, such as `(a)` or `3.1`, nor a reference."""
    if cited_in(note):
        return False
    letters = sum(map(str.isalpha, re.sub(r"\\[A-Za-z]+", "", note)))
    return not note or letters > 3 or any(sign in note for sign in "=<>")


def _may_go_on(side: Side, formula: Formula, more_links: bool) -> bool:
    """A formula may end in a sign or an operator and be finished by words or by what follows."""
    if not side.tokens:
        return True
    finished_in_words = not formula.display or side.tokens[-1].end < formula.tokens[-1].start - 2
    return is_unfinished(side.tokens) and finished_in_words and not more_links
