"""Weighs a claim: every route by which it may hold, and every excuse before an alarm."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

from derive.expr.latex import latex
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE
from derive.expr.statements import ForAll, Statement
from derive.judge.decide import Finding, fails, from_trials, try_harder, try_to_prove
from derive.judge.repairs import Repair, find_assumption, find_repair, holds_at_a_glance
from derive.judge.verdict import Verdict
from derive.meaning.claims import Claim, Confidence, Outcome
from derive.meaning.context import Fact
from derive.meaning.doubts import unbound_index
from derive.meaning.errors import Clash, Unsupported
from derive.meaning.readings import Obligation, Reader, Reading
from derive.trial.outcome import Counterexample, Effort
from derive.trial.search import try_out

MAX_ROUNDED_DIGITS = 10


@dataclass(frozen=True)
class Ruling:
    finding: Finding
    outcome: Outcome = Outcome.OPEN
    reading: Reading | None = None
    repair: Repair | None = None
    assumption: str | None = None
    hint: str | None = None
    backward: bool = False  # it concerns the converse


@dataclass
class _Attempt:
    route: Obligation
    reader: Reader
    reading: Reading
    finding: Finding


def unchecked(why: str, code: str, reading: Reading | None = None) -> Ruling:
    return Ruling(Finding(Verdict.UNCHECKED, why, code), reading=reading)


def weigh(claim: Claim) -> Ruling:
    if not claim.routes:
        return _definition(claim)
    ruling = _weigh(claim)
    if ruling.outcome in (Outcome.IDENTITY, Outcome.FOLLOWS):
        return _both_ways(ruling, _weigh(claim.converse)) if claim.converse else ruling
    route = claim.routes[-1]
    if name := unbound_index(route.goal, route.premises, claim.context):
        why = f"the index `{name}` is not bound by any sum, and the other side does not have it"
        if not claim.else_assumed:
            finding = Finding(Verdict.ILL_FORMED, why, "unbound-index")
            return Ruling(finding, Outcome.WRONG, repair=find_repair(claim, route))
    if claim.else_assumed and ruling.outcome is not Outcome.WRONG:
        return Ruling(Finding(Verdict.ASSUMED, claim.else_assumed), ruling.outcome)
    return ruling


def _both_ways(forward: Ruling, backward: Ruling) -> Ruling:
    if backward.finding.verdict is Verdict.PROVED:
        both = tuple(dict.fromkeys(forward.finding.axioms + backward.finding.axioms))
        needs = tuple(dict.fromkeys(forward.finding.requires + backward.finding.requires))
        return replace(forward, finding=replace(forward.finding, axioms=both, requires=needs))
    said = f"it holds forwards; backwards, {backward.finding.message}"
    finding = replace(backward.finding, message=said)
    return replace(backward, finding=finding, outcome=Outcome.FOLLOWS, repair=None, backward=True)


def _definition(claim: Claim) -> Ruling:
    route = claim.shields[0][0]
    try:
        Reader(route, claim.context).goal_alone()
    except Clash as clash:
        # A sum whose shapes differ may be meant to broadcast.
        excused = _excuse_for_clash(claim, route) or claim.context.without_stale(route.goal.sides)
        if not clash.in_sum and not clash.guesses and not excused:
            return Ruling(Finding(Verdict.ILL_FORMED, str(clash), "shape-mismatch"), Outcome.WRONG)
    except Unsupported:
        pass
    return Ruling(Finding(Verdict.ASSUMED, claim.else_assumed))


def _weigh(claim: Claim) -> Ruling:
    attempts: list[_Attempt] = []
    for route in claim.routes:
        if proved := _by_shortcut(claim, route):
            return proved
        reader = Reader(route, claim.context)
        try:
            reading = reader.best()
        except Clash as clash:
            if route is claim.routes[0] and (ruling := _ill_formed(claim, route, clash)):
                return ruling
            continue
        except Unsupported as why:
            if route.goal == claim.routes[-1].goal and not attempts:
                return unchecked(str(why), "unsupported")
            continue
        sure_to_be_shown = len(claim.routes) == 1 and not reading.doubts
        attempt = _Attempt(route, reader, reading, _first_look(reading, sure_to_be_shown))
        if attempt.finding.verdict is not Verdict.PROVED:
            attempt = _in_other_layout(attempt) or attempt
        if attempt.finding.verdict is Verdict.PROVED:
            return _holds(attempt)
        attempts.append(attempt)
    for attempt in attempts:
        if not attempt.finding.final:
            attempt.finding = try_harder(attempt.reading.problem, attempt.finding)
            if attempt.finding.verdict is Verdict.TESTED:
                return _holds(attempt)
    if not attempts:
        return unchecked("no shapes were found under which it is well formed", "unsupported")
    return _failed(claim, attempts)


def _by_shortcut(claim: Claim, route: Obligation) -> Ruling | None:
    shortcut = replace(route, variant=replace(route.variant, abstract=True))
    if shortcut not in claim.shortcuts:
        return None
    reader = Reader(shortcut, claim.context)
    try:
        reading = reader.best()
    except (Clash, Unsupported):
        return None
    attempt = _Attempt(shortcut, reader, reading, _first_look(reading, False))
    return _holds(attempt) if attempt.finding.verdict is Verdict.PROVED else None


def _first_look(reading: Reading, sure_to_be_shown: bool) -> Finding:
    if not sure_to_be_shown and fails(outcome := try_out(reading.problem, Effort.GLANCE)):
        return replace(from_trials(outcome, reading.problem), witness=None)
    return try_to_prove(reading.problem)


def _in_other_layout(attempt: _Attempt) -> _Attempt | None:
    """Where the text states no layout, `\\partial` may take either."""
    if not attempt.finding.final:
        return None
    for _, reading in attempt.reader.others(attempt.reading, "layout"):
        if holds_at_a_glance(reading.problem):
            return replace(attempt, reading=reading, finding=try_to_prove(reading.problem))
    return None


def _holds(attempt: _Attempt) -> Ruling:
    finding, premises = attempt.finding, attempt.route.premises
    if premises and finding.verdict is Verdict.PROVED:
        lines = sorted({each.line for each in premises if each.line})
        source = (
            f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}" if lines else "its premise"
        )
        finding = replace(finding, message=f"follows from {source}, for all sizes")
    return Ruling(finding, Outcome.FOLLOWS if premises else Outcome.IDENTITY, attempt.reading)


def _failed(claim: Claim, attempts: list[_Attempt]) -> Ruling:
    """No route holds. It is an alarm only if every reasonable excuse fails too."""
    own = [each for each in attempts if each.route.goal == attempts[0].route.goal]
    for attempt in reversed(own):
        if attempt.finding.verdict is not Verdict.REFUTED:
            return Ruling(attempt.finding, reading=attempt.reading)
    ruling = _refuted(claim, own[-1])
    return ruling if ruling.outcome is Outcome.WRONG else replace(ruling, outcome=Outcome.DIFFERS)


def _refuted(claim: Claim, attempt: _Attempt) -> Ruling:
    reading = attempt.reading
    if claim.else_assumed or claim.confidence is Confidence.UNSURE:
        return unchecked(claim.why_unsure, "may-be-imposed", reading)
    for shield, why in claim.shields:
        if not _is_refuted(shield, claim):
            return unchecked(why, "may-follow", reading)
    if (conditional := _conditional(attempt)) is not None:
        return conditional
    if reading.doubts:
        return replace(unchecked(reading.doubts[0], "undetermined", reading), hint=_hint(reading))
    repair = find_repair(claim, attempt.route)
    if claim.confidence is Confidence.LIKELY and (repair is None or repair.trivial):
        return unchecked(claim.why_unsure, "may-be-imposed", reading)
    finding = attempt.finding
    if finding.witness is None:
        outcome = try_out(reading.problem, Effort.QUICK)
        if not isinstance(outcome, Counterexample):
            outcome = try_out(reading.problem, Effort.THOROUGH)
        finding = from_trials(outcome, reading.problem)
        if finding.verdict is not Verdict.REFUTED:
            return unchecked("a counterexample could not be confirmed", "no-sample", reading)
    if finding.witness and _only_rounded(attempt.route.goal, finding.witness):
        return unchecked("it holds only to the digits that it shows", "approximate", reading)
    if attempt.route.premises:
        lines = ", ".join(
            str(line) for line in sorted({p.line for p in attempt.route.premises}) if line
        )
        finding = replace(
            finding,
            message=f"does not follow from {f'line {lines}' if lines else 'its premise'}",
            code="does-not-follow",
        )
    elif attempt.route.goal.sign != "=":
        finding = replace(finding, code="false-inequality")
    missing = find_assumption(reading.problem, reading.symbols, commuting=True)
    return Ruling(finding, Outcome.WRONG, reading, repair, _spelled(missing) or None)


def _only_rounded(goal: Fact, witness: Counterexample) -> bool:
    """As in `\\sqrt{10} = 3.162`: a short decimal, and sides that agree as far as it goes."""
    numbers = (node.text for side in goal.sides for node in side.walk() if node.kind == "number")
    digits = [len(text.replace(".", "").lstrip("0")) for text in numbers if "." in text]
    digits = [count for count in digits if 2 <= count <= MAX_ROUNDED_DIGITS]
    if goal.sign != "=" or not digits:
        return False
    left, right = (
        [
            Fraction(entry.lstrip("~"))
            for row in ([[side]] if isinstance(side, str) else side)
            for entry in row
        ]
        for side in (witness.left, witness.right)
    )
    gap = max(abs(a - b) for a, b in zip(left, right, strict=True))
    return bool(gap * 10 ** (min(digits) - 1) < max(map(abs, left)))


def _is_refuted(obligation: Obligation, claim: Claim) -> bool:
    try:
        reading = Reader(obligation, claim.context).best()
    except (Clash, Unsupported):
        return True  # it says nothing of the symbols as they are meant here
    if reading.has_opaque_terms:
        return True
    return any(
        isinstance(try_out(reading.problem, effort), Counterexample)
        for effort in (Effort.GLANCE, Effort.THOROUGH)
    )


def _conditional(attempt: _Attempt) -> Ruling | None:
    reading = attempt.reading
    if missing := find_assumption(reading.problem, reading.open_symbols):
        return _under(_spelled(missing), reading)
    for about, other in attempt.reader.others(reading):
        if holds_at_a_glance(other.problem):
            before = {each.name: each for each in reading.symbols}
            changed = [
                each
                for each in other.symbols
                if each.name in before
                and each.shape.columns is ONE
                and _kind(each) != _kind(before[each.name])
            ]
            if changed and (about.startswith("kind") or about == "scalars only"):
                return _under(", ".join(map(declared, changed)), reading)
            return unchecked(
                f"it depends on the {about}, which the text leaves open", "ambiguous", reading
            )
    for shape, other in attempt.reader.squared(reading):
        if holds_at_a_glance(other):
            return _under(shape, reading)
    return None


def _kind(symbol: Expr) -> tuple[bool, bool]:
    return symbol.shape.rows is ONE, symbol.shape.columns is ONE


def _under(assumption: str, reading: Reading) -> Ruling:
    why = "fails as written, but holds under an assumption that the text does not state"
    finding = Finding(Verdict.CONDITIONAL, why, "missing-hypothesis")
    return Ruling(finding, reading=reading, assumption=assumption, hint=f"assume {assumption}")


def _spelled(statements: list[Statement]) -> str:
    bare = []
    for statement in statements:
        while isinstance(statement, ForAll):
            statement = statement.body
        bare.append(latex(statement))
    return ", ".join(bare)


def declared(symbol: Expr) -> str:
    rows, columns = symbol.shape
    size = (
        ""
        if symbol.is_scalar
        else f"^{{{rows}}}"
        if columns is ONE
        else rf"^{{{rows} \times {columns}}}"
    )
    return rf"{latex(symbol)} \in \mathbb{{R}}{size}"


def _hint(reading: Reading) -> str | None:
    """Declarations settle a step whose only doubt is that its symbols have none."""
    if reading.undeclared and all("is not declared" in doubt for doubt in reading.doubts):
        return "assume " + ", ".join(map(declared, reading.undeclared))
    return None


def _ill_formed(claim: Claim, route: Obligation, clash: Clash) -> Ruling | None:
    if fresh := claim.context.without_stale(route.goal.sides):
        return _weigh(replace(claim, context=fresh))
    if claim.after_wrong and _clashes(claim, replace(route.goal, right=route.goal.left), route):
        return unchecked("its left side is the ill-formed step before it", "after-error")
    if excuse := _excuse_for_clash(claim, route):
        return unchecked(f"its shapes do not agree as read ({clash}), but {excuse}", "undetermined")
    if clash.guesses and (claim.confidence is Confidence.UNSURE and not claim.routes[-1].premises):
        return unchecked(
            f"no shapes were found under which it is well formed ({clash})", "undetermined"
        )
    if claim.else_assumed and clash.in_sum:
        return unchecked(f"{clash}; it may be meant to broadcast", "undetermined")
    finding = Finding(Verdict.ILL_FORMED, str(clash), "shape-mismatch")
    return Ruling(finding, Outcome.WRONG, repair=find_repair(claim, claim.routes[-1]))


def _clashes(claim: Claim, goal: object, route: Obligation) -> bool:
    try:
        Reader(replace(route, goal=goal), claim.context).goal_alone()  # type: ignore[arg-type]
    except Clash:
        return True
    except Unsupported:
        return False
    return False


def _excuse_for_clash(claim: Claim, route: Obligation) -> str | None:
    return Reader(route, claim.context).excuse_for_clash()
