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
from derive.judge.edits import Editor
from derive.judge.verdict import Verdict
from derive.meaning.claims import Claim
from derive.meaning.errors import Clash, Unsupported
from derive.meaning.readings import Obligation, Reader
from derive.read.document import Token
from derive.read.formula.clauses import Side
from derive.read.formula.syntax import Syntax, spell
from derive.trial.outcome import Agreement, Effort
from derive.trial.search import try_out

MAX_EDITS = 160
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
    trivial = None
    for which, side in islice(_edited_sides(claim), MAX_EDITS):
        assert side.syntax is not None
        edited = replace(goal, **{which: side.syntax})  # type: ignore[arg-type]
        repair = Repair(which, spell(side.tokens), edited.left == edited.right)
        if repair.trivial:
            trivial = trivial or repair
            continue
        try:
            problem = Reader(replace(obligation, goal=edited), claim.context).likeliest().problem
        except (Clash, Unsupported):
            continue
        if holds_at_a_glance(problem) and decide(problem).verdict in _CHECKS:
            return repair
    return trivial


def _edited_sides(claim: Claim) -> Iterator[tuple[str, Side]]:
    left, right = claim.site.left, claim.site.right
    if len(left.tokens) + len(right.tokens) > MAX_EDITED_TOKENS:
        return
    names = _names(claim)
    editors = {"right": Editor(right, left, names), "left": Editor(left, right, names)}
    seen: set[tuple[str, Syntax | None]] = {("left", left.syntax), ("right", right.syntax)}
    for rounds in zip(*(editor.rounds() for editor in editors.values()), strict=True):
        for which, side, edits in zip(editors, (right, left), rounds, strict=True):
            for edit in edits:
                edited = Side.read(edit.apply(side.tokens), side.source, claim.habits)
                if edited.syntax is not None and (which, edited.syntax) not in seen:
                    seen.add((which, edited.syntax))
                    yield which, edited


def _names(claim: Claim) -> list[Sequence[Token]]:
    """The symbols that one might have been meant for another: the defined ones."""
    from derive.read.stream import tokenize

    defined = [key for key in claim.context.definitions if not key.endswith(("*", ")"))]
    return [list(tokenize(name)) for name in defined[-3:]]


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
