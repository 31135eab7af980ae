"""Weighs a claim: tries each route by which it may hold, the cheapest evidence first."""

from __future__ import annotations

from dataclasses import replace

from derive.judge.alarms import ill_formed, ill_formed_definition, refuted, unbound
from derive.judge.decide import Finding, fails, from_trials, try_harder, try_to_prove
from derive.judge.repairs import holds_at_a_glance
from derive.judge.ruling import Attempt, Ruling, premises_of, unchecked
from derive.judge.verdict import Verdict
from derive.meaning.claims import Claim, Outcome
from derive.meaning.errors import Clash, Unsupported
from derive.meaning.scope.context import Fact
from derive.meaning.shapes.readings import Obligation, Reader, Reading
from derive.trial.outcome import Effort, Inconclusive
from derive.trial.search import try_out

_HOLDS = (Outcome.IDENTITY, Outcome.FOLLOWS)
# A route whose premises are hard to sample is searched for a proof only after the others.
_PUT_OFF = Finding(Verdict.UNCHECKED, "no sample meets its hypotheses", "no-sample", final=False)


def weigh(claim: Claim) -> Ruling:
    assumed = Finding(Verdict.ASSUMED, claim.else_assumed)
    if claim.defines:
        return ill_formed_definition(claim) or Ruling(assumed)
    ruling = _by_any_route(claim)
    if ruling.outcome in _HOLDS:
        return _both_ways(ruling, _by_any_route(claim.converse)) if claim.converse else ruling
    if claim.else_assumed and ruling.outcome is not Outcome.WRONG:
        return Ruling(assumed, ruling.outcome)
    return unbound(claim, is_false=ruling.finding.verdict is Verdict.REFUTED) or ruling


def _both_ways(forward: Ruling, backward: Ruling) -> Ruling:
    there, back = forward.finding, backward.finding
    if back.verdict is Verdict.PROVED:
        axioms = tuple(dict.fromkeys(there.axioms + back.axioms))
        requires = tuple(dict.fromkeys(there.requires + back.requires))
        return replace(forward, finding=replace(there, axioms=axioms, requires=requires))
    finding = replace(back, message=f"it holds forwards; backwards, {back.message}")
    return replace(
        backward, finding=finding, outcome=Outcome.FOLLOWS, repair=None, goal_is_elsewhere=True
    )


def _by_any_route(claim: Claim) -> Ruling:
    attempts: list[Attempt] = []
    obstacles: dict[Fact, str] = {}
    for route in claim.routes:
        if route.goal in obstacles and route.variant.form == "first":
            continue
        reader = Reader(route, claim.context)
        try:
            reading = reader.best(attempts[-1].reading.choices if attempts else None)
        except Clash as clash:
            if route is claim.routes[0]:
                return _despite_clash(claim, clash)
            continue
        except Unsupported as why:
            obstacles.setdefault(route.goal, str(why))
            continue
        attempt = _by_shortcut(claim, route, reading) or _attempt(claim, route, reader, reading)
        if attempt.finding.verdict is Verdict.PROVED:
            return _holds(attempt)
        attempts.append(attempt)
    for at, attempt in sorted(enumerate(attempts), key=lambda each: len(each[1].route.premises)):
        if attempt.finding is _PUT_OFF:
            finding = try_to_prove(attempt.reading.problem, briefly=bool(claim.else_assumed))
            attempts[at] = replace(attempt, finding=finding)
            if finding.verdict is Verdict.PROVED:
                return _holds(attempts[at])
    # What is only taken as given is not worth a long search for evidence.
    for at, attempt in enumerate(() if claim.else_assumed else attempts):
        if not attempt.finding.final:
            finding = try_harder(attempt.reading.problem, attempt.finding)
            attempts[at] = replace(attempt, finding=finding)
            if finding.verdict is Verdict.TESTED:
                return _holds(attempts[at])
    own = [each for each in attempts if each.route.goal == claim.routes[0].goal]
    if not own:
        return unchecked(obstacles[claim.routes[0].goal], "unsupported")
    for attempt in own:
        if attempt.finding.verdict is not Verdict.REFUTED:
            return Ruling(attempt.finding, reading=attempt.reading)
    ruling = refuted(claim, own[-1])
    return ruling if ruling.outcome is Outcome.WRONG else replace(ruling, outcome=Outcome.DIFFERS)


def _despite_clash(claim: Claim, clash: Clash) -> Ruling:
    if fresh := claim.context.without_stale(claim.routes[0].goal.sides):
        return _by_any_route(replace(claim, context=fresh))
    return ill_formed(claim, clash)


def _by_shortcut(claim: Claim, route: Obligation, full: Reading) -> Attempt | None:
    shortcut = route.varied(abstract=True)
    if shortcut not in claim.shortcuts:
        return None
    reader = Reader(shortcut, claim.context)
    try:
        reading = reader.read(full.choices)
    except (Clash, Unsupported):
        return None
    # It is the stronger statement, so a glance at either can rule it out.
    problems = (reading.problem, full.problem) if route.premises else (reading.problem,)
    if any(fails(try_out(each, Effort.GLANCE)) for each in problems):
        return None
    finding = try_to_prove(reading.problem, briefly=True)
    return (
        Attempt(shortcut, reader, reading, finding) if finding.verdict is Verdict.PROVED else None
    )


def _attempt(claim: Claim, route: Obligation, reader: Reader, reading: Reading) -> Attempt:
    will_be_shown = claim.routes == (route,) and not reading.doubts and not claim.else_assumed
    finding = _first_look(reading, will_be_shown=will_be_shown, briefly=bool(claim.else_assumed))
    if finding.verdict is not Verdict.PROVED and finding.final:
        # Where the text states no layout, a derivative may take either.
        for _, other in reader.others(reading, "layout"):
            if holds_at_a_glance(other.problem):
                return Attempt(route, reader, other, try_to_prove(other.problem))
    return Attempt(route, reader, reading, finding)


def _first_look(reading: Reading, *, will_be_shown: bool, briefly: bool) -> Finding:
    """A counterexample that nobody will see need not be shrunk."""
    if not will_be_shown:
        outcome = try_out(reading.problem, Effort.GLANCE)
        if fails(outcome):
            return replace(from_trials(outcome, reading.problem), witness=None)
        # With symbols that nothing explains, premises too hard to sample are not what it needs.
        if isinstance(outcome, Inconclusive) and len(reading.doubts) > 1:
            return Finding(Verdict.UNCHECKED, reading.doubts[0], "undetermined")
        if isinstance(outcome, Inconclusive):
            return _PUT_OFF
    return try_to_prove(reading.problem, briefly=briefly)


def _holds(attempt: Attempt) -> Ruling:
    finding, route = attempt.finding, attempt.route
    if not route.premises:
        return Ruling(finding, Outcome.IDENTITY, attempt.reading)
    if finding.verdict is Verdict.PROVED:
        finding = replace(finding, message=f"follows from {premises_of(route)}, for all sizes")
    return Ruling(finding, Outcome.FOLLOWS, attempt.reading)
