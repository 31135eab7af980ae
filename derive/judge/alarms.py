"""Raises an alarm on a step that fails, but only once every reasonable excuse has failed too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from derive.expr.latex import latex, space
from derive.expr.nodes import Expr
from derive.expr.sizes import ONE
from derive.expr.statements import ForAll, Statement
from derive.expr.walk import symbol_names
from derive.judge.decide import Finding, from_trials
from derive.judge.edits import PLAIN_SLIP, WRONG_INDEX
from derive.judge.repairs import (
    find_assumption,
    find_help,
    find_hinted,
    find_ranges,
    find_repair,
    holds_at_a_glance,
)
from derive.judge.ruling import Attempt, Ruling, premises_of, unchecked
from derive.judge.verdict import Value, Verdict
from derive.meaning.claims import Claim, Confidence, Outcome, Shield
from derive.meaning.errors import Clash, Unsupported
from derive.meaning.scope import letters
from derive.meaning.scope.context import IN_UNKNOWN_WORDS, UPDATED, Fact
from derive.meaning.shapes.doubts import ONE_SIDED
from derive.meaning.shapes.readings import Obligation, Reader, Reading, Symbol
from derive.meaning.slips import excuse_for_clash, unbound_index
from derive.trial.outcome import Counterexample, Effort
from derive.trial.search import try_out

MAX_ROUNDED_DIGITS = 10


def declared(symbol: Symbol) -> str:
    return rf"{latex(symbol)} \in {space(symbol)}"


# Formulas that have no meaning


def unbound(claim: Claim, *, is_false: bool) -> Ruling | None:
    route = claim.routes[-1]
    if (name := unbound_index(route.goal, route.premises, claim.context, is_false)) is None:
        return None
    why = f"no sum binds the index `{name}` here, and the other side does not have it"
    finding = Finding(Verdict.ILL_FORMED, why, "unbound-index")
    return Ruling(finding, Outcome.WRONG, repair=find_repair(claim, route, kinds=WRONG_INDEX))


def ill_formed_definition(claim: Claim) -> Ruling | None:
    goal, context = claim.routes[0].goal, claim.context
    if not any(
        context.declarations[key].sizes
        for key in context.reach(goal.left) & context.declarations.keys()
    ):
        return None
    clash = Reader(claim.routes[0], context).clash()
    if clash is None or clash.in_sum or clash.guesses:  # a sum may be meant to broadcast
        return None
    if excuse_for_clash(goal, context) or context.without_stale(goal.sides):
        return None
    return Ruling(Finding(Verdict.ILL_FORMED, str(clash), "shape-mismatch"), Outcome.WRONG)


def ill_formed(claim: Claim, clash: Clash) -> Ruling:
    goal, context = claim.routes[0].goal, claim.context
    if claim.after_wrong and Reader(Obligation(replace(goal, right=goal.left)), context).clash():
        return unchecked("its left side is the ill-formed step before it", "after-error")
    excuse = excuse_for_clash(goal, context)
    if claim.else_assumed and clash.in_sum:
        excuse = "it may be meant to broadcast"
    if claim.confined:
        excuse = "it is stated for a case that is not understood"
    repair = None if excuse else find_repair(claim, claim.routes[-1])
    if not excuse and not repair and not _type_tells(clash.guesses):
        excuse = "the shapes of its symbols are not declared"
    if excuse:
        return unchecked(f"its shapes do not agree as read ({clash}), but {excuse}", "undetermined")
    finding = Finding(Verdict.ILL_FORMED, str(clash), "shape-mismatch")
    return Ruling(finding, Outcome.WRONG, repair=repair)


def _type_tells(guesses: frozenset[str]) -> bool:
    """A text that sets its vectors and matrices in bold has as good as declared their kinds."""
    plain = [about.removeprefix("kind ") for about in guesses if not letters.is_bold(about)]
    small = all(letters.letter(name) == name and not letters.is_capital(name) for name in plain)
    return not guesses or (small and len(plain) < len(guesses))


# Formulas that are false


def refuted(claim: Claim, attempt: Attempt) -> Ruling:
    reading, route = attempt.reading, attempt.route
    if claim.confidence is Confidence.UNSURE:
        return unchecked(claim.why_unsure, "may-be-imposed", reading)
    if reading.doubts and not _is_wrong_whatever_is_meant(claim, attempt):
        return _in_doubt(claim, attempt)
    held = _shields_that_hold(claim)
    if excused := _shielded(held, reading) or _conditional(claim, attempt):
        return excused
    # Many edits make an inequality true, and few of them are what the author meant.
    is_equation = route.goal.sign in ("=", "minimises")
    is_sure = claim.confidence is Confidence.SURE
    repair = find_repair(claim, route, reading.choices) if is_equation or not is_sure else None
    is_a_slip = repair is not None and not repair.trivial
    if held and not is_a_slip:
        return unchecked(held[0].why, "may-follow", reading)
    if not is_sure and not is_a_slip:
        return unchecked(claim.why_unsure, "may-be-imposed", reading)
    if (kin := _undeclared_kin(reading)) and (not is_a_slip or kin.startswith(r"`\bar")):
        return unchecked(f"the text does not say how {kin} are related", "undetermined", reading)
    finding = _with_witness(attempt)
    if finding.witness is None:
        return unchecked("a counterexample could not be confirmed", "no-sample", reading)
    if _only_rounded(route.goal, finding.witness):
        return unchecked("it holds only to the digits that it shows", "approximate", reading)
    helps = find_help(reading.problem, reading.symbols, briefly=is_a_slip) if is_equation else []
    elsewhere = (claim.site.left.syntax, claim.site.right.syntax) != route.goal.sides
    return Ruling(
        _worded(finding, attempt),
        Outcome.WRONG,
        reading,
        repair,
        _spelled(helps),
        None,
        elsewhere,
    )


def _is_wrong_whatever_is_meant(claim: Claim, attempt: Attempt) -> bool:
    """Unknown words may make a term vanish, but not a wrong sign, factor or index right."""
    route = attempt.route
    only_words = all(
        IN_UNKNOWN_WORDS in doubt or UPDATED in doubt for doubt in attempt.reading.doubts
    )
    if not only_words or claim.confidence is not Confidence.SURE or route.goal.sign != "=":
        return False
    repair = find_repair(claim, route, attempt.reading.choices, PLAIN_SLIP)
    return repair is not None and not repair.trivial


def _in_doubt(claim: Claim, attempt: Attempt) -> Ruling:
    reading = attempt.reading
    # One assumption cannot make up for several symbols of which nothing is known.
    if sum(ONE_SIDED in doubt for doubt in reading.doubts) < 2 and (
        ruling := _conditional(claim, attempt)
    ):
        return _shielded(_shields_that_hold(claim), reading) or ruling
    return replace(unchecked(reading.doubts[0], "undetermined", reading), hint=_hint(reading))


def _shields_that_hold(claim: Claim) -> list[Shield]:
    return [shield for shield in claim.shields if not _fails(shield, claim)]


def _shielded(held: list[Shield], reading: Reading) -> Ruling | None:
    return next(
        (unchecked(each.why, "may-follow", reading) for each in held if not each.weak), None
    )


def _with_witness(attempt: Attempt) -> Finding:
    finding, problem = attempt.finding, attempt.reading.problem
    for effort in (Effort.QUICK, Effort.THOROUGH):
        if finding.witness is None:
            finding = from_trials(try_out(problem, effort), problem)
    return finding


def _worded(finding: Finding, attempt: Attempt) -> Finding:
    if attempt.route.premises:
        message = f"does not follow from {premises_of(attempt.route)}"
        return replace(finding, message=message, code="does-not-follow")
    names = [f"`{latex(each)}`" for each in attempt.reading.symbols]
    message = "the two sides differ" if attempt.route.goal.sign == "=" else "does not hold"
    if names:
        listed = f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
        allowed = " that the hypotheses allow" if attempt.reading.problem.hypotheses else ""
        message = f"does not hold for all {listed if len(names) < 5 else 'values'}{allowed}"
    code = "unequal-sides" if attempt.route.goal.sign == "=" else "false-inequality"
    return replace(finding, message=message, code=code)


def _fails(shield: Shield, claim: Claim) -> bool:
    try:
        reading = Reader(shield.obligation, claim.context).best()
    except (Clash, Unsupported):
        return True  # it says nothing of the symbols as they are meant here
    if shield.far_fetched and not holds_at_a_glance(reading.problem):
        return True
    outcomes = (try_out(reading.problem, effort) for effort in (Effort.GLANCE, Effort.THOROUGH))
    return reading.has_opaque_terms or any(isinstance(each, Counterexample) for each in outcomes)


def _only_rounded(goal: Fact, witness: Counterexample) -> bool:
    """As in `\\sqrt{10} = 3.162`: a short decimal, and sides that agree as far as it goes."""
    numbers = (node.text for side in goal.sides for node in side.walk() if node.kind == "number")
    digits = [len(text.replace(".", "").lstrip("0")) for text in numbers if "." in text]
    digits = [count for count in digits if 2 <= count <= MAX_ROUNDED_DIGITS]
    if goal.sign != "=" or not digits:
        return False
    left, right = _entries(witness.left), _entries(witness.right)
    gap = max(abs(a - b) for a, b in zip(left, right, strict=True))
    return bool(gap * 10 ** (min(digits) - 1) < max(map(abs, left)))


def _entries(value: Value) -> list[Fraction]:
    rows = [[value]] if isinstance(value, str) else value
    return [Fraction(entry.lstrip("~")) for row in rows for entry in row]


def _undeclared_kin(reading: Reading) -> str:
    """Such as `\\bar x` beside `x_i`, which is surely their mean."""
    names = symbol_names(reading.problem.goal)
    for symbol in reading.undeclared:
        for name in names if symbol.name in names and letters.is_decorated(symbol.name) else ():
            if name != symbol.name and letters.letter(name) == letters.letter(symbol.name):
                return f"`{symbol.name}` and `{name}`"
    return ""


def _conditional(claim: Claim, attempt: Attempt) -> Ruling | None:
    reading, reader = attempt.reading, attempt.reader
    if missing := _spelled(find_hinted(reading.problem, reading.symbols, claim.hints)):
        return _under(missing, reading)
    if missing := _spelled(find_ranges(reading.problem)):
        return _under(missing, reading)
    if missing := _spelled(find_assumption(reading.problem, reading.open_symbols)):
        return _under(missing, reading)
    for square, other in reader.squared(reading):
        if holds_at_a_glance(other.problem):
            return _under(declared(square), reading)
    before = {each.name: _kind(each) for each in reading.symbols}
    for about, other in reader.others(reading):
        if holds_at_a_glance(other.problem):
            changed = [s for s in other.symbols if before.get(s.name, _kind(s)) != _kind(s)]
            if changed and about.startswith(("kind", "scalars")):
                return _under(", ".join(map(declared, changed)), reading)
            why = f"it depends on the {about.split(' of the tuple')[0]}, which the text leaves open"
            return unchecked(why, "ambiguous", reading)
    return None


def _kind(symbol: Expr) -> tuple[bool, bool]:
    return symbol.shape.rows is ONE, symbol.shape.columns is ONE


def _under(assumption: str, reading: Reading) -> Ruling:
    why = "fails as written, but holds under an assumption that the text does not state"
    finding = Finding(Verdict.CONDITIONAL, why, "missing-hypothesis")
    return Ruling(finding, reading=reading, assumption=assumption, hint=f"assume {assumption}")


def _spelled(statements: Sequence[Statement]) -> str | None:
    bare = []
    for statement in statements:
        while isinstance(statement, ForAll):
            statement = statement.body
        bare.append(latex(statement))
    return ", ".join(bare) or None


def _hint(reading: Reading) -> str | None:
    """Declarations settle a step whose only doubt is that its symbols have none."""
    if reading.undeclared and all(ONE_SIDED in doubt for doubt in reading.doubts):
        return "assume " + ", ".join(map(declared, reading.undeclared))
    return None
