"""Joins again the runs of tokens that are one chain, or one list."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from derive.read.document import Token
from derive.read.formula import vocabulary as words
from derive.read.formula.cutting import (
    AWAITS_OPERAND,
    ROW,
    Cutter,
    Piece,
    Run,
    Said,
    is_unfinished,
)


def pieces_of(tokens: Sequence[Token], *, in_multline: bool) -> list[Piece]:
    rows = _Rows(in_multline)
    for piece, following in pairwise([*Cutter(tokens).cut(), None]):
        if piece is not None:
            rows.add(piece, following)
    return _join_lists(rows.joined)


class _Rows:
    """Joins the runs of each chain. A row goes on from the main chain of the row above, and not
    from a range or a reason at that row's end."""

    def __init__(self, in_multline: bool) -> None:
        self.joined: list[Piece] = []
        self.in_multline = in_multline
        self.last: Piece | None = None  # what the latest piece became, or became part of
        self.main: Run | None = None
        self.rank = 0  # of this row's claim to hold it: 1 for its first chain, 2 if aligned at `&`
        self.in_remark = False  # whose arrows lead to no new main chain
        self.may_be_left = False  # the latest run has a row to itself, and no sign
        self.has_other_runs = False  # after the main chain

    def add(self, piece: Piece, following: Piece | None) -> None:
        last, self.last = self.last, piece
        if not isinstance(piece, Run):
            self.joined.append(piece)
            if isinstance(piece, Said):
                self.in_remark |= self.rank == 2 and bool(piece.text.strip(" ."))
            elif not self.in_remark:
                self.main, self.rank = None, 0
            return
        leading_words = last if isinstance(last, Said) and last.breaks is piece.breaks else None
        if piece.after(ROW):
            is_remark = leading_words.is_aside if leading_words else self._is_beside_main(piece)
            self.rank, self.in_remark = int(is_remark), is_remark
            if self.main and not leading_words and self._returns_to_main(piece, last):
                last = self.main
        if isinstance(last, Run) and _continues(last, piece, following, self.in_multline):
            is_aligned = piece.after("&") and bool(piece.signs[:1] == [0] or last.signs)
            self._absorb(last, piece)
            last.is_aligned |= is_aligned
        else:
            if last is self.main and self.rank == 1 and not self.in_remark and _is_equation(piece):
                self.rank = 0  # the next of a list of equations
            last, is_aligned = piece, piece.after("&") and piece.signs[:1] == [0]
            piece.is_aligned = is_aligned
            self.joined.append(piece)
        if last.signs and self.rank < 1 + is_aligned:
            self.main, self.rank = last, 1 + is_aligned
        self.may_be_left = last.after(ROW) and not last.signs and not leading_words
        self.last, self.has_other_runs = last, last is not self.main

    def _is_beside_main(self, run: Run) -> bool:
        """Whether a row starts in the column where the main chain has its right sides."""
        if self.main is None or not run.after("&") or run.tokens[0].text in words.SIGNS:
            return False
        return self.main.is_aligned and (self.main.signs[:1] == [0] or not self.main.after("&"))

    def _returns_to_main(self, run: Run, last: Piece | None) -> bool:
        first = run.tokens[0].text
        if isinstance(last, Run) and (is_unfinished(last.tokens) or self.may_be_left):
            return False
        return first in words.OPERATORS or (first in words.SIGNS and self.has_other_runs)

    @staticmethod
    def _absorb(last: Run, run: Run) -> None:
        repeated = run.tokens[0].text == last.tokens[-1].text
        if repeated and is_unfinished(last.tokens) and run.after(ROW):
            last.signs = [sign for sign in last.signs if sign < len(last.tokens) - 1]
            last.tokens.pop()
        last.stands_above |= not last.signs and run.signs[:1] == [0] and run.after(ROW)
        last.absorb(run)


def _starts_link(piece: Piece | None) -> bool:
    """Whether a sign comes next in the same row."""
    return isinstance(piece, Run) and piece.signs[:1] == [0] and not piece.after(ROW)


def _is_equation(run: Run) -> bool:
    """Not a condition, nor the start of a range such as `i = 1`."""
    return bool(run.signs) and run.tokens[run.signs[0]].text == "=" and len(run.tokens) > 3


def _continues(last: Run, run: Run, following: Piece | None, in_multline: bool) -> bool:
    """Whether a break of row or column falls inside one chain."""
    first = run.tokens[0].text
    if is_unfinished(last.tokens) or first in words.SIGNS:
        return True
    if run.after(",", ";"):
        return first in words.OPERATORS and not run.signs and run.after(ROW)
    is_left_column = run.after(ROW) and not run.after("&", r"\quad") and bool(last.signs)
    if first == "-" and is_left_column and _starts_link(following):
        return False
    if first in words.OPERATORS:
        if (
            first != "-"
            or not run.signs
            or (not last.signs and (in_multline or not run.after(ROW)))
        ):
            return True
        if run.after(ROW):  # in an alignment, `&` comes after the left side of a new equation
            is_flush_left = last.after("&") and last.signs[:1] != [0] and not last.stands_above
            return run.after(r"\quad") or (run.after("&") and not (is_flush_left and last.signs))
        return False
    if first == words.DOTS and not run.signs and "+" in (each.text for each in run.tokens[1:2]):
        return True
    if last.last_unit in AWAITS_OPERAND or first in (words.DIFFERENTIAL, *words.CLOSERS):
        return True
    if not run.after(ROW):
        is_narrow = not run.after(r"\quad", "&")
        is_list = isinstance(following, Run) and following.after(",") and bool(last.signs)
        if is_narrow:
            return not (last.signs and (run.signs or is_list))
        return (first in words.PREFIXES and not run.signs) or (
            first == "d" and r"\int" in (t.text for t in last.tokens)
        )
    if in_multline:
        return not (last.signs and run.signs)
    # A product that goes on in the next row, unless that row is the left side of another chain.
    if run.signs or not last.signs or (len(run.tokens) == 1 and first == words.DOTS):
        return False
    if is_left_column and isinstance(following, Run) and not following.after(ROW):
        return False
    if isinstance(following, Said) and len(run.tokens) < 12 and following.text.strip(" ."):
        return False  # a remark on a symbol
    if isinstance(following, Run) and following.tokens[0].text in words.SIGNS:
        is_left = last.stands_above or not following.after(ROW) or len(run.tokens) < 12
        return not is_left or (run.after(r"\quad") and following.after(ROW))
    return run.after("&", r"\quad") or first in ("(", "[") or first in AWAITS_OPERAND


def _join_lists(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for at, piece in enumerate(pieces):
        last = joined[-1] if joined else None
        after_comma = isinstance(piece, Run) and piece.after(",") and not piece.after(ROW)
        if (
            after_comma
            and isinstance(piece, Run)
            and isinstance(last, Run)
            and _in_list(last, pieces, at)
        ):
            last.absorb(piece, next(token for token in piece.breaks if token.text == ","))
        else:
            joined.append(piece)
    return joined


def _in_list(last: Run, pieces: list[Piece], at: int) -> bool:
    """Whether a comma is inside `x, y \\in R` or `i = 1, \\dots, n`, and not between clauses."""
    if not last.signs:
        return True
    if last.tokens[-1].text == words.DOTS and len(last.tokens) > 1:
        return True
    listed: list[Run] = []
    for piece in pieces[at : at + 12]:
        if not isinstance(piece, Run) or not piece.after(",") or piece.after(ROW):
            break
        if piece.signs:
            return any(each.tokens[-1].text == words.DOTS for each in listed[:-1])
        listed.append(piece)
    first = listed[0]
    is_stray = len(listed) == len(first.tokens) == 1 and words.is_unknown_macro(
        first.tokens[0].text
    )
    return not is_stray and not (len(listed) == 1 and first.after(r"\quad", "&"))
