"""Takes the claims of a document in order, and tells each what earlier rulings have settled."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from derive.judge.rulings import Ruling
from derive.judge.verdict import Verdict
from derive.meaning.claims import Claim, Posed
from derive.meaning.errors import Gap, PastLimit
from derive.meaning.scope import trees
from derive.meaning.scope.facts import Fact, Standing

Rule = Callable[[Claim], Ruling]
WRONG = (Verdict.REFUTED, Verdict.ILL_FORMED, Verdict.SUSPECT)
_HOLDS = (Verdict.PROVED, Verdict.TESTED)


class Docket:
    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._standings: dict[int, Standing | None] = {}  # by number; None if it tells nothing new
        self._chains: dict[int, list[tuple[Posed, Ruling]]] = {}  # the last few
        self._layouts: dict[str, int] = {}
        self._clashes: list[tuple[str, frozenset[str]]] = []  # that no small edit mends

    def judge(self, posed: Posed) -> tuple[Posed, Ruling]:
        links = self._chains.setdefault(posed.chain, [])
        for number in list(self._chains)[:-8]:
            del self._chains[number]
        last = links[-1][1] if links else None
        left_is_wrong = last is not None and last.verdict in WRONG and last.fix_side != "left"
        claim = replace(self._updated(posed.claim), left_is_wrong=left_is_wrong)
        posed = replace(posed, claim=claim)
        ruling = self._once(claim, _safely(self._rule, claim))
        links[:] = [*links[-1:], (posed, ruling)]
        self._note(posed, ruling, links[0] if len(links) > 1 else None)
        return posed, ruling

    def _updated(self, claim: Claim) -> Claim:
        facts = tuple(filter(None, map(self._as_it_stands, claim.scope.facts)))
        sources = (self._standings.get(each.conditions[0].source) for each in claim.to_solve)
        return replace(
            claim,
            scope=replace(claim.scope, facts=facts),
            to_solve=() if Standing.WRONG in sources else claim.to_solve,  # it has had its alarm
            converse=claim.converse and self._updated(claim.converse),
            layouts=tuple(sorted(self._layouts.items())) * _has_derivative(claim),
        )

    def _as_it_stands(self, fact: Fact) -> Fact | None:
        if self._standings.get(fact.source) is Standing.WRONG:
            return replace(fact, standing=Standing.WRONG)
        standing = self._standings.get(fact.number, fact.standing)
        if standing is None:
            return None
        return replace(fact, standing=standing) if standing > fact.standing else fact

    def _once(self, claim: Claim, ruling: Ruling) -> Ruling:
        """One wrong row, or one wrong declaration, gets one alarm."""
        if ruling.verdict not in WRONG:
            return ruling
        if claim.left_is_wrong and self._is_the_same_error(claim, ruling):
            why = "its left side is the wrong row before it"
            return Ruling(Verdict.UNCHECKED, why, Gap.AFTER_ERROR)
        if ruling.code == "shape-mismatch" and ruling.fix_side is None:
            declared = frozenset(
                key for key, each in claim.scope.declarations if each.sizes
            ) & claim.scope.reach(*claim.goal.sides)
            if any(stems & declared and why == ruling.message for why, stems in self._clashes):
                return Ruling(
                    Verdict.UNCHECKED, f"as in an earlier step, {ruling.message}", Gap.AFTER_ERROR
                )
            self._clashes = [*self._clashes[-15:], (ruling.message, declared)]
        return ruling

    def _is_the_same_error(self, claim: Claim, ruling: Ruling) -> bool:
        if ruling.code == "unbound-index":
            return False
        may_be_on_the_left = ruling.fix_side != "right" and (
            ruling.fix_side or claim.before is None or ruling.verdict is Verdict.ILL_FORMED
        )
        return bool(may_be_on_the_left) or self._skips_the_wrong_row(claim)

    def _skips_the_wrong_row(self, claim: Claim) -> bool:
        if claim.before is None:
            return False
        goal = replace(claim.goal, left=claim.before)
        return _safely(self._rule, Claim(goal, claim.scope)).verdict in (*_HOLDS, Verdict.ASSUMED)

    def _note(self, posed: Posed, ruling: Ruling, previous: tuple[Posed, Ruling] | None) -> None:
        before = (
            [self._standings.get(n, Standing.STATED) for n in previous[0].yields]
            if previous
            else [None]
        )
        standing: Standing | None = Standing.STATED
        if ruling.verdict in WRONG or Standing.WRONG in before:
            standing = Standing.WRONG
        elif (
            ruling.is_no_law
            or ruling.verdict is Verdict.CONDITIONAL
            or ruling.code in (Gap.MAY_NOT_EXIST, Gap.NOT_ASSERTED)
        ):
            standing = Standing.DOUBTED
        elif (
            ruling.code == Gap.MAY_FOLLOW
            and ruling.uses
            and posed.claim.scope.facts[ruling.uses[0]].standing > Standing.LAPSED
            and not _may_define(posed.claim, ruling)
        ):
            standing = posed.claim.scope.facts[ruling.uses[0]].standing
        elif (
            ruling.verdict is Verdict.PROVED
            and not ruling.uses
            and set(before) == {None}
            and not posed.claim.goal.definition
        ):
            standing = None  # an identity
        self._standings.update(dict.fromkeys(posed.yields, standing))
        if previous and ruling.fix_side == "left":
            self._standings.update(dict.fromkeys(previous[0].yields, Standing.WRONG))
        if ruling.verdict not in (*_HOLDS, *WRONG) and not ruling.uses:
            lapsed = (
                each for each in posed.rivals if self._standings.get(each) is not Standing.WRONG
            )
            self._standings.update(dict.fromkeys(lapsed, Standing.LAPSED))
        if ruling.verdict in _HOLDS:
            self._layouts = dict(ruling.layouts) | self._layouts


def _has_derivative(claim: Claim) -> bool:
    behind = (each.right for each in claim.scope.behind(*claim.goal.sides))
    return any(map(trees.has_derivative, (*claim.goal.sides, *behind)))


def _may_define(claim: Claim, ruling: Ruling) -> bool:
    """A proof may bring in a name of which its theorem has already said something."""
    source = claim.scope.facts[ruling.uses[0]]
    return (
        claim.goal.definition is not None
        and source.standing is Standing.DOUBTED
        and not claim.before
    )


def _safely(rule: Rule, claim: Claim) -> Ruling:
    """One step must never stop the rest, nor pass for checked."""
    try:
        return rule(claim)
    except PastLimit as limit:
        return Ruling(Verdict.UNCHECKED, str(limit), Gap.LIMIT)
    except RecursionError:
        return Ruling(Verdict.UNCHECKED, "it nests too deeply", Gap.LIMIT)
    except Exception as fault:
        return Ruling(Verdict.UNCHECKED, f"a fault in derive: {fault!r}", "internal-error")
