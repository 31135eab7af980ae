"""Turns evidence into a verdict. Every way to each verdict is on this page."""

from __future__ import annotations

from derive.judge import costs, looks
from derive.judge import rulings as say
from derive.judge.evidence import ANY_COST, Evidence
from derive.judge.inquiry import Held
from derive.judge.rulings import Ruling
from derive.judge.verdict import Verdict
from derive.meaning.claims import Claim, Stance, Tone
from derive.meaning.scope.facts import Standing


def rule(claim: Claim) -> Ruling:
    """A pure function of the claim."""
    evidence = Evidence(claim)
    if evidence.misshapen:
        return say.ill_formed(evidence, evidence.repair(ANY_COST))
    if evidence.repeated and evidence.repeated.standing <= Standing.DISTANT:
        return say.repeats(evidence, evidence.repeated)

    held = evidence.held
    if held and held.weakest is None:
        return _holds(evidence, held)
    if not looks.may_be_wrong(claim):
        if unsolved := evidence.solutions.unsolved():
            return say.unsolved(evidence, unsolved)
        if term := looks.taken_from_itself(claim):
            return say.cancels(term, evidence)
        return say.unbound(evidence, None) if evidence.unbound_index else say.assumed(evidence)
    if held:  # but only by a fact that may not be relied on
        cheaper = evidence.repair(
            min(held.cost - 1, costs.SUSPICION - evidence.weight_of_doubts) - 1
        )
        return say.suspect(evidence, cheaper) if cheaper else say.rests_on_doubtful(evidence, held)

    if evidence.is_rounded:
        return say.rounded(evidence)
    if evidence.unbound_index:
        return say.unbound(evidence, evidence.repair_of_index())
    if evidence.tacit and not evidence.is_given:
        return say.conditional(evidence, evidence.tacit)
    if evidence.is_closed and evidence.counterexample and not evidence.open_equation:
        return say.refuted(evidence, evidence.repair(ANY_COST))
    if (free := evidence.of_any_function) and free.is_closed and free.counterexample:
        return say.refuted(free, evidence.repair(ANY_COST))
    limit = -1 if evidence.tacit else costs.SUSPICION - evidence.weight_of_doubts
    if repair := evidence.repair(limit):
        return say.suspect(evidence, repair)
    if unsolved := evidence.solutions.unsolved():
        return say.unsolved(evidence, unsolved)
    other = evidence.as_complex if evidence.fails_either_way else None
    if other and (repair := other.repair(costs.SUSPICION - other.weight_of_doubts)):
        return say.suspect(other, repair)
    if clue := evidence.clue(limit):
        return say.suspect_in_part(evidence, clue)
    return say.assumed(evidence) if evidence.is_given else say.unchecked(evidence)


def _holds(evidence: Evidence, held: Held) -> Ruling:
    claim = evidence.claim
    if evidence.inquiry.is_its_own_premise(held) and not any(
        each.is_unwritten for each in held.facts
    ):
        return say.repeats(evidence, held.facts[-1])
    if claim.converse:
        backward = rule(claim.converse)
        if backward.verdict not in (Verdict.PROVED, Verdict.ASSUMED):
            return say.fails_backwards(evidence, backward)
        # An equivalence is lost where only one of its sides exists.
        if condition := evidence.narrower_domain(held, of_signs_only=False):
            return say.exists_only_if(evidence, held, condition)
    is_universal = Tone.FOR_ALL in claim.tones and claim.stance > Stance.IMPOSED
    if is_universal and (condition := evidence.narrower_domain(held, of_signs_only=True)):
        return say.may_not_exist(evidence, condition)
    if any(dict(claim.layouts).get(about, way) != way for about, way in held.layouts):
        return say.changes_layout(evidence, held)
    return say.proved(evidence, held)
