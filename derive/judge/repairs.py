"""Looks for one small edit, or one missing hypothesis, after which a failing step checks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from derive.expr import statements
from derive.expr.nodes import Expr, Member, Mul
from derive.expr.sizes import ONE
from derive.expr.statements import ForAll, Problem, Statement
from derive.expr.walk import free_vars
from derive.judge.decide import decide
from derive.judge.edits import Edit, Editor
from derive.judge.verdict import Verdict
from derive.meaning.claims import Claim
from derive.meaning.errors import Clash, Unsupported
from derive.meaning.shapes.readings import Obligation, Reader
from derive.read.formula.clauses import Side
from derive.read.formula.syntax import Syntax
from derive.trial.outcome import Agreement, Effort
from derive.trial.search import try_out

MAX_EDITS = 300
MAX_WELL_FORMED_EDITS = 100
MAX_EDITED_TOKENS = 400
_CHECKS = (Verdict.PROVED, Verdict.TESTED)


@dataclass(frozen=True)
class Repair:
    side: str
    latex: str
    trivial: bool  # it only makes the two sides the same


def holds_at_a_glance(problem: Problem) -> bool:
    outcome = try_out(problem, Effort.GLANCE)
    return isinstance(outcome, Agreement) and not outcome.degenerate


def find_repair(claim: Claim, obligation: Obligation) -> Repair | None:
    site, goal = claim.site, obligation.goal
    if (site.left.syntax, site.right.syntax) != goal.sides:
        return None
    trivial, tried = None, 0
    for which, edit, syntax in islice(_edited_sides(claim), MAX_EDITS):
        edited = replace(goal, left=syntax) if which == "left" else replace(goal, right=syntax)
        side = site.left if which == "left" else site.right
        if edited.left == edited.right:
            trivial = trivial or Repair(which, edit.spelled(side), trivial=True)
            continue
        try:
            problem = Reader(replace(obligation, goal=edited), claim.context).read({}).problem
        except (Clash, Unsupported):
            continue
        if holds_at_a_glance(problem) and decide(problem).verdict in _CHECKS:
            return Repair(which, edit.spelled(side), trivial=False)
        if (tried := tried + 1) == MAX_WELL_FORMED_EDITS:
            break
    return trivial


def _edited_sides(claim: Claim) -> Iterator[tuple[str, Edit, Syntax]]:
    sides = {"right": claim.site.right, "left": claim.site.left}
    if sum(len(side.tokens) for side in sides.values()) > MAX_EDITED_TOKENS:
        return
    # The symbols that one might have been meant for another are the defined ones.
    names = [key for key in claim.context.definitions if claim.context.is_name(key)][-3:]
    editors = (
        Editor(sides["right"], sides["left"], names),
        Editor(sides["left"], sides["right"], names),
    )
    seen = {(which, side.syntax) for which, side in sides.items()}
    for rounds in zip(*(editor.rounds() for editor in editors), strict=True):
        for (which, side), edits in zip(sides.items(), rounds, strict=True):
            for edit in edits:
                syntax = Side.read(edit.apply(side.tokens), side.source, claim.habits).syntax
                if syntax is not None and (which, syntax) not in seen:
                    seen.add((which, syntax))
                    yield which, edit, syntax


def plain_assumptions(symbol: Expr) -> Iterator[Statement]:
    rows, columns = symbol.shape
    if symbol.is_scalar:
        yield statements.positive(symbol)
    elif rows is columns:
        yield statements.symmetric(symbol)
        yield statements.full_column_rank(symbol)
        yield statements.definite(symbol)
        yield statements.orthonormal_columns(symbol)
    elif rows is not ONE:
        yield statements.full_column_rank(symbol)
        if columns is not ONE:
            yield statements.full_row_rank(symbol)
        yield statements.orthonormal_columns(symbol)


def find_assumption(
    problem: Problem, symbols: Sequence[Expr], *, commuting: bool = False
) -> list[Statement]:
    """One plain assumption under which the step checks: on one symbol, else on all of a kind."""
    each = [[_for_every_member(fact, s)] for s in symbols[:8] for fact in plain_assumptions(s)]
    squares = [s for s in symbols if s.shape.is_square and not s.is_scalar]
    scalars = [s for s in symbols if s.is_scalar]
    together = [
        [_for_every_member(property_of(symbol), symbol) for symbol in group]
        for group, property_of in (
            (squares, statements.symmetric),
            (squares, statements.definite),
            (scalars, statements.positive),
        )
        if len(group) > 1
    ]
    if commuting and len(squares) == 2 and squares[0].shape == squares[1].shape:
        a, b = squares
        each.append([statements.equal(Mul((a, b)), Mul((b, a)))])
    for added in each + ([] if commuting else together):
        stronger = replace(problem, hypotheses=(*problem.hypotheses, *added))
        if holds_at_a_glance(stronger) and decide(stronger).verdict in _CHECKS:
            return added
    return []


def _for_every_member(fact: Statement, symbol: Expr) -> Statement:
    if isinstance(symbol, Member):
        for index in free_vars(symbol):
            fact = ForAll(fact, index)
    return fact
