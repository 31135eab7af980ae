"""Formulas inside sentences."""

from __future__ import annotations

from collections.abc import Sequence

from derive.expr import nodes as n
from derive.expr import statements as s
from derive.expr.latex import latex


def math(formula: n.Expr | s.Statement) -> str:
    return f"${latex(formula)}$"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def in_words(fact: s.Statement) -> str:
    """A hypothesis as an author would state it: in words where there is a word for it."""
    match fact:
        case s.Pattern(matrix, kind):
            return f"{math(matrix)} is {kind}{'' if kind == 'diagonal' else ' triangular'}"
        case s.ForAll(body, index, n.Expr() as lower, n.Expr() as upper):
            return rf"{in_words(body)} for ${index.name} = {latex(lower)}, \dots, {latex(upper)}$"
        case s.ForAll(body, index):
            return f"{in_words(body)} for all {math(index)}"
        case s.Relation(s.Sign.EQ, n.Rank(matrix)) if fact == s.full_column_rank(matrix):
            has = "is invertible" if matrix.shape.is_square else "has full column rank"
            return f"{math(matrix)} {has}"
        case s.Relation(s.Sign.EQ, n.Rank(matrix)) if fact == s.full_row_rank(matrix):
            return f"{math(matrix)} has full row rank"
        case s.Relation(s.Sign.EQ, left, right):
            for matrix in (left, right):
                if {left, right} == {matrix, n.Transpose(matrix)}:
                    return f"{math(matrix)} is symmetric"
    return math(fact)
