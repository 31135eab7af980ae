"""Cuts a formula into chains of relations, arrows between them, and words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from derive.read.document import Formula, Source, Span, Token
from derive.read.formula import vocabulary as words
from derive.read.formula.clean import (
    CITES,
    IMPOSED,
    LABEL,
    NOTES,
    REASON,
    argument,
    clean,
    environment,
)
from derive.read.formula.parser import Habits, parse
from derive.read.formula.syntax import BrokenOff, Syntax, Unparsed, spell

_BREAKS = frozenset({r"\\", r"\quad", "&", ",", ";"})
_JOINERS = words.SIGNS | words.OPERATORS


@dataclass(frozen=True)
class Side:
    tokens: tuple[Token, ...]
    source: Source
    syntax: Syntax | None
    fault: Unparsed | None = None

    @staticmethod
    def read(tokens: Sequence[Token], source: Source, habits: Habits) -> Side:
        try:
            return Side(tuple(tokens), source, parse(tokens, habits))
        except Unparsed as fault:
            return Side(tuple(tokens), source, None, fault.with_traceback(None))

    @property
    def written(self) -> str:
        start, end = min(t.start for t in self.tokens), max(t.end for t in self.tokens)
        return " ".join(self.source.text[start:end].split())

    @property
    def is_verbatim(self) -> bool:
        """Whether its source text stands alone, and does not run over the rows of an alignment."""
        text = self.written if self.tokens else "&"
        in_rows = ("&" in text or r"\\" in text) and not any(map(environment, self.tokens))
        return text.count("{") == text.count("}") and not in_rows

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
    has_reason: bool = False  # a note on the sign, or under a term beside it, says why it holds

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
        return span.source.locate(self.first.tokens[0].start if self.first.tokens else span.start)[
            0
        ]


@dataclass(frozen=True)
class Arrow:
    sign: Token


@dataclass(frozen=True)
class Words:
    text: str


Clause = Chain | Arrow | Words


@dataclass
class _Run:
    """Tokens between two places where a clause might end."""

    breaks: list[Token]
    tokens: list[Token] = field(default_factory=list)
    signs: list[int] = field(default_factory=list)

    def after(self, *texts: str) -> bool:
        return any(token.text in texts for token in self.breaks)

    def absorb(self, other: _Run, *between: Token) -> None:
        self.tokens += between
        self.signs += [len(self.tokens) + at for at in other.signs]
        self.tokens += other.tokens


Piece = _Run | Arrow | Words


def read_clauses(formula: Formula, habits: Habits) -> list[Clause]:
    tokens = clean(formula.tokens)
    labels = tuple(t.text.removeprefix(LABEL) for t in tokens if t.text.startswith(LABEL))
    tokens = _without_outer_array([t for t in tokens if not t.text.startswith(LABEL)])
    clauses: list[Clause] = []
    for piece in _join(list(_cut(tokens))):
        clauses.append(_chain(piece, formula, labels, habits) if isinstance(piece, _Run) else piece)
    return clauses


def _without_outer_array(tokens: list[Token]) -> list[Token]:
    """An array that is the whole formula and holds relations is an alignment."""
    ends = [at for at, token in enumerate(tokens) if environment(token) == "array"]
    whole = ends and ends[0] == 0 and all(t.text in ".," for t in tokens[ends[-1] + 1 :])
    if whole and not any(t.text in words.SIGNS for t in tokens[ends[1] : ends[-2] + 1][1:-1]):
        return tokens[1 : ends[-1]] + tokens[ends[-1] + 1 :]
    return tokens


def _cut(tokens: list[Token]) -> Iterator[Piece]:
    run, depth, grids, at = _Run([]), 0, 0, 0
    while at < len(tokens):
        token, text = tokens[at], tokens[at].text
        at += 1
        if depth > 0 or grids > 0:
            if text == r"\quad" or (not grids and text in ("&", r"\\")):
                continue
        elif text in _BREAKS:
            if run.tokens:
                yield run
                run = _Run([])
            run.breaks.append(token)
            continue
        elif text in words.SIGNS:
            run.signs.append(len(run.tokens))
        elif separator := _separator(tokens, at - 1, run):
            if run.tokens:
                yield run
            clause, at = separator
            yield clause
            run = _Run([t for t in run.breaks if not run.tokens])
            if text == r"\intertext":
                run.breaks.append(token._replace(text=r"\\"))
            continue
        if environment(token):
            grids += 1 if text.startswith(r"\begin") else -1
        depth = max(0, depth + (text in words.BRACKETS) - (text in words.CLOSERS))
        run.tokens.append(token)
    if run.tokens:
        yield run


def _separator(tokens: list[Token], at: int, run: _Run) -> tuple[Arrow | Words, int] | None:
    """The arrow, punctuation or words that start here, and the position after them."""
    token = tokens[at]
    following = tokens[at + 1].text if at + 1 < len(tokens) else ""
    if token.text in words.ARROWS:
        return Arrow(token), at + 1
    if token.text in (r"\forall", r"\exists", r"\land", r"\wedge", r"\lor", r"\vee"):
        said = {r"\forall": "for all", r"\exists": "for some", r"\lor": "or", r"\vee": "or"}
        return Words(f" {said.get(token.text, 'and')} "), at + 1
    if token.text == "." and not following.isdigit():
        return Words(". "), at + 1
    if token.text == "(" and run.after(r"\quad", "&") and not run.tokens:
        return _aside(tokens, at)
    if token.text == r"\intertext" or token.text in words.TEXTS:
        inner, end = argument(tokens, at + 1)
        text = spell(inner)
        padded = bool(inner) and (inner[0].spaced or tokens[end - 1].spaced)
        operand = is_unfinished(run.tokens) or any(t.text in "_^" for t in run.tokens[-1:])
        after = next((each.text for each in tokens[end : end + 3] if each.text != "&"), "")
        is_a_note = not run.tokens and run.after("&") and after in ("", r"\\")
        is_words = (
            is_a_note
            or text.lower().strip(" ,:") in words.CONNECTIVES
            or (
                token.text == r"\text"
                and not operand
                and text not in words.FUNCTIONS
                and not (after in words.SIGNS or after in ("(", "[", "_"))
                and (padded or " " in text or text.startswith("(") or not text.isascii())
            )
        )
        if token.text == r"\intertext" or is_words:
            return Words(f" {text} "), end
    if token.text > "\u2e7f":
        return Words(token.text), at + 1
    return None


def _aside(tokens: list[Token], at: int) -> tuple[Words, int] | None:
    """A bracketed remark set off at the end of a row: `\\quad (i = 1, \\dots, n)`, `\\quad (3)`."""
    end = next((k for k in range(at, len(tokens)) if tokens[k].text == r"\\"), len(tokens))
    while tokens[end - 1].text in (".", ","):
        end -= 1
    inner = tokens[at + 1 : end - 1]
    if at == 0 or tokens[end - 1].text != ")" or not inner:
        return None
    if any(token.text in words.SIGNS for token in inner) and _balanced(inner):
        del tokens[end - 1]
        return Words(" for "), at + 1
    if any(t.text == r"\text" for t in inner) or all(t.text in "0123456789.*" for t in inner):
        return Words(f" ({spell(inner)}) "), end
    return None


def _balanced(tokens: Sequence[Token]) -> bool:
    depth = 0
    for token in tokens:
        depth += (token.text in words.BRACKETS) - (token.text in words.CLOSERS)
        if depth < 0:
            return False
    return depth == 0


def _join(pieces: list[Piece]) -> list[Piece]:
    return _join_lists(_join_rows(pieces))


def _join_rows(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        if not (isinstance(piece, _Run) and isinstance(last, _Run) and _continues(last, piece)):
            joined.append(piece)
            continue
        repeated = piece.tokens[0].text == last.tokens[-1].text
        if repeated and is_unfinished(last.tokens) and piece.after(r"\\"):
            last.signs = [sign for sign in last.signs if sign < len(last.tokens) - 1]
            last.tokens.pop()
        last.absorb(piece)
    return joined


def _join_lists(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for at, piece in enumerate(pieces):
        last = joined[-1] if joined else None
        after_comma = isinstance(piece, _Run) and piece.after(",") and not piece.after(r"\\")
        if (
            after_comma
            and isinstance(piece, _Run)
            and isinstance(last, _Run)
            and _in_list(last, pieces, at)
        ):
            last.absorb(piece, next(token for token in piece.breaks if token.text == ","))
        else:
            joined.append(piece)
    return joined


def is_unfinished(tokens: Sequence[Token]) -> bool:
    """Whether it ends in a sign or an operator, and not in a script such as that of `A^+`."""
    texts = ["", "", *(token.text for token in tokens[-2:])]
    return texts[-1] in _JOINERS and texts[-2] not in ("^", "_")


def _continues(last: _Run, run: _Run) -> bool:
    """Whether a break of row or column falls inside one chain."""
    first = run.tokens[0].text
    if is_unfinished(last.tokens) or first in words.SIGNS or first.startswith(NOTES):
        return True
    if run.after(",", ";"):
        return first in words.OPERATORS and not run.signs and run.after(r"\\")
    if first in words.OPERATORS:
        return first != "-" or not run.signs or run.after("&", r"\quad")
    return False


def _in_list(last: _Run, pieces: list[Piece], at: int) -> bool:
    """Whether a comma is inside `x, y \\in R` or `i = 1, \\dots, n`, and not between clauses."""
    if not last.signs:
        return True
    if last.tokens[-1].text == words.DOTS and len(last.tokens) > 1:
        return True
    listed: list[str] = []
    for piece in pieces[at : at + 12]:
        if not isinstance(piece, _Run) or not piece.after(","):
            break
        if piece.signs:
            return words.DOTS in listed[:-1]
        listed.append(piece.tokens[-1].text)
    return True


def _chain(run: _Run, formula: Formula, labels: tuple[str, ...], habits: Habits) -> Chain:
    source = formula.span.source

    def side(tokens: list[Token]) -> Side:
        kept = [t for t in tokens if not t.text.startswith(NOTES)]
        return Side.read(kept, source, habits)

    links, previous = [], 0
    for start, end in zip(run.signs, [*run.signs[1:], len(run.tokens)], strict=False):
        tokens = run.tokens[start + 1 : end]
        cites = tuple(t.text.removeprefix(CITES) for t in tokens if t.text.startswith(CITES))
        right = side(tokens)
        if isinstance(right.fault, BrokenOff) and _may_go_on(right, formula, end < len(run.tokens)):
            right = Side(right.tokens, source, None, Unparsed(str(right.fault)))
        imposed = any(token.text == IMPOSED for token in tokens)
        around = run.tokens[previous:end]
        has_reason = any(token.text == REASON for token in around)
        links.append(Link(run.tokens[start], right, cites, imposed, has_reason))
        previous = start + 2
    first = side(run.tokens[: run.signs[0]] if run.signs else run.tokens)
    return Chain(first, tuple(links), formula, labels, run.after(r"\\"))


def _may_go_on(side: Side, formula: Formula, more_links: bool) -> bool:
    """A formula may end in a sign or an operator and be finished by words or by what follows."""
    if not side.tokens:
        return True
    finished_in_words = not formula.display or side.tokens[-1].end < formula.tokens[-1].start - 2
    return is_unfinished(side.tokens) and finished_in_words and not more_links
