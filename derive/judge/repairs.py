"""Looks for one small edit, or one missing hypothesis, after which a failing step checks."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice

from derive.expr import statements
from derive.expr.nodes import Expr, Inverse, Member, Mul, Transpose
from derive.expr.sizes import ONE
from derive.expr.statements import ForAll, Problem, Statement
from derive.expr.walk import free_vars, walk
from derive.judge.decide import decide, try_to_prove
from derive.judge.edits import ANY_SLIP, Edit, Editor, Kind
from derive.judge.verdict import Verdict
from derive.meaning.claims import Claim
from derive.meaning.errors import Clash, Unsupported
from derive.meaning.shapes.elaborate import Choices
from derive.meaning.shapes.ranges import tacit_ranges
from derive.meaning.shapes.readings import Obligation, Reader
from derive.read.formula.clauses import Side
from derive.read.formula.syntax import Syntax
from derive.trial.outcome import Agreement, Effort
from derive.trial.search import try_out

MAX_EDITS = 300
MAX_WELL_FORMED_EDITS = 100
MAX_EDITED_TOKENS = 400
MAX_FAILED_SEARCHES = 2


@dataclass(frozen=True)
class Repair:
    side: str
    latex: str
    trivial: bool  # it only makes the two sides the same


def holds_at_a_glance(problem: Problem) -> bool:
    outcome = try_out(problem, Effort.GLANCE)
    return isinstance(outcome, Agreement) and not outcome.degenerate


class _Checker:
    """Sifts candidates by a glance, and spends a search for a proof on only the first few."""

    def __init__(self, *, tested_will_do: bool = False) -> None:
        self.tested_will_do = tested_will_do
        self.failed_searches = 0

    @property
    def is_spent(self) -> bool:
        return self.failed_searches >= MAX_FAILED_SEARCHES

    def checks(self, problem: Problem) -> bool:
        if self.is_spent or not holds_at_a_glance(problem):
            return False
        finding = decide(problem) if self.tested_will_do else try_to_prove(problem, briefly=True)
        self.failed_searches += not finding.final
        return finding.verdict in (Verdict.PROVED, Verdict.TESTED)


def find_repair(
    claim: Claim,
    obligation: Obligation,
    guesses: Choices | None = None,
    kinds: Sequence[Kind] = ANY_SLIP,
) -> Repair | None:
    site, goal = claim.site, obligation.goal
    if (site.left.syntax, site.right.syntax) != goal.sides:
        return None
    trivial, tried, checker = None, 0, _Checker()
    for which, edit, syntax in islice(_edited_sides(claim, kinds), MAX_EDITS):
        edited = replace(goal, left=syntax) if which == "left" else replace(goal, right=syntax)
        side = site.left if which == "left" else site.right
        if edited.left == edited.right:
            trivial = trivial or Repair(which, edit.spelled(side), trivial=True)
            continue
        if (problem := _problem_of(replace(obligation, goal=edited), claim, guesses)) is None:
            continue
        if checker.checks(problem):
            original = _problem_of(obligation, claim, guesses) if edit.inverts else None
            if not (original and _only_assumes_more(problem, original)):
                return Repair(which, edit.spelled(side), trivial=False)
        if (tried := tried + 1) == MAX_WELL_FORMED_EDITS or checker.is_spent:
            break
    return trivial


def _problem_of(obligation: Obligation, claim: Claim, guesses: Choices | None) -> Problem | None:
    try:
        return Reader(obligation, claim.context).read(guesses or {}).problem
    except (Clash, Unsupported):
        return None


def _only_assumes_more(edited: Problem, original: Problem) -> bool:
    """Writing an inverse assumes that it exists, and that alone may be what mends the step."""
    written, free = set(walk(original.goal)), set(free_vars(original.goal))
    added = [
        statements.full_column_rank(node.children[0])
        for node in walk(edited.goal)
        if isinstance(node, Inverse) and node not in written and free.issuperset(free_vars(node))
    ]
    return holds_at_a_glance(replace(original, hypotheses=(*original.hypotheses, *added)))


def _edited_sides(claim: Claim, kinds: Sequence[Kind]) -> Iterator[tuple[str, Edit, Syntax]]:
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
    for kind in kinds:
        for (which, side), editor in zip(sides.items(), editors, strict=True):
            for edit in kind(editor):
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


def find_assumption(problem: Problem, symbols: Sequence[Expr]) -> list[Statement]:
    """One plain assumption under which the step checks: on one symbol, else on all of a kind."""
    squares, scalars = _squares(symbols), [each for each in symbols if each.is_scalar]
    together = [
        [_for_every_member(property_of(symbol), symbol) for symbol in group]
        for group, property_of in (
            (squares, statements.symmetric),
            (squares, statements.definite),
            (scalars, statements.positive),
        )
        if len(group) > 1
    ]
    # A semidefinite matrix that is also orthogonal is the identity, which nobody leaves unsaid.
    absurd = [
        [statements.orthonormal_columns(each)]
        for each in squares
        if {statements.semidefinite(each), statements.definite(each)} & set(problem.hypotheses)
    ]
    candidates = [each for each in _singly(symbols) + together if each not in absurd]
    return _first_that_checks(problem, candidates, _Checker(tested_will_do=True))


def find_ranges(problem: Problem) -> list[Statement]:
    """Bounds that go without saying, if the step fails only outside them."""
    tacit: list[Statement] = [*tacit_ranges(problem.goal)]
    return _first_that_checks(problem, [tacit], _Checker(tested_will_do=True))


def find_help(problem: Problem, symbols: Sequence[Expr], *, briefly: bool) -> list[Statement]:
    """A hypothesis that would prove a refuted step. `briefly` tries only the two usual ones."""
    squares = _squares(symbols)
    candidates = _singly(symbols)
    if briefly:
        candidates = [[_for_every_member(statements.symmetric(s), s)] for s in squares[:3]]
    if len(squares) == 2 and squares[0].shape == squares[1].shape:
        a, b = squares
        candidates.append([statements.equal(Mul((a, b)), Mul((b, a)))])
    return _first_that_checks(problem, candidates, _Checker())


def find_hinted(
    problem: Problem, symbols: Sequence[Expr], hints: Collection[str]
) -> list[Statement]:
    """What words such as "by symmetry" or "by orthogonality" may be said of."""
    candidates: list[list[Statement]] = []
    for hint, property_of in (
        ("symmetric", statements.symmetric),
        ("definite", statements.definite),
        ("orthogonal", statements.orthonormal_columns),
    ):
        each = [_for_every_member(property_of(s), s) for s in _squares(symbols) if hint in hints]
        candidates += [[fact] for fact in each] + [each] * (len(each) > 1)
    for a, b in combinations(symbols[:6] if hints else (), 2):
        if "commute" in hints and a.shape == b.shape and a.shape.is_square:
            candidates.append([statements.equal(Mul((a, b)), Mul((b, a)))])
        if "orthogonal" in hints and a.shape.rows is b.shape.rows is not ONE:
            product = Mul((Transpose(a), b))
            candidates.append([statements.equal(product, statements.zero_like(product))])
    return _first_that_checks(problem, candidates, _Checker(tested_will_do=True))


def _squares(symbols: Sequence[Expr]) -> list[Expr]:
    return [each for each in symbols if each.shape.is_square and not each.is_scalar]


def _singly(symbols: Sequence[Expr]) -> list[list[Statement]]:
    return [[_for_every_member(fact, s)] for s in symbols[:8] for fact in plain_assumptions(s)]


def _first_that_checks(
    problem: Problem, candidates: list[list[Statement]], checker: _Checker
) -> list[Statement]:
    for added in candidates:
        stronger = replace(problem, hypotheses=(*problem.hypotheses, *added))
        if not set(added) <= set(problem.hypotheses) and checker.checks(stronger):
            return added
    return []


def _for_every_member(fact: Statement, symbol: Expr) -> Statement:
    if isinstance(symbol, Member):
        for index in free_vars(symbol):
            fact = ForAll(fact, index)
    return fact
