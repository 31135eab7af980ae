"""What each role does: what the judge is told, and what later steps may then use."""

from __future__ import annotations

from dataclasses import replace

from derive.meaning.claims import Claim, Judge, Outcome
from derive.meaning.discourse.confidence import is_balanced
from derive.meaning.discourse.guards import for_all_values, guarded
from derive.meaning.discourse.history import Equation
from derive.meaning.discourse.knowledge import listed_symbols
from derive.meaning.discourse.roles import NOISE, Role, defines_notation, entry_of, role_of
from derive.meaning.discourse.routes import claim_of
from derive.meaning.discourse.utterance import (
    Position,
    Target,
    Utterance,
    has_derivative,
    target_of,
)
from derive.meaning.prose.sentences import HYPOTHESIS_CUES
from derive.meaning.scope.context import Fact
from derive.meaning.scope.usage import notation_of
from derive.meaning.shapes.readings import Obligation
from derive.read.formula.syntax import Syntax

_TAKEN_AS_GIVEN = (Role.HYPOTHESIS, Role.IMPOSED, Role.DEFINITION)


def take_effect(said: Utterance, judge: Judge) -> Position:
    """Gives the position that the next link of the chain starts from."""
    site, knowledge = said.site, said.state.knowledge
    role = role_of(said)
    if said.fact.left.kind == "list" and role not in (Role.DENIED, Role.SOLUTION):
        return _listed(said, judge)
    if role in _TAKEN_AS_GIVEN:
        if (stated := guarded(said)) is None:
            judge.assumed(site, "it is stated for only some cases, so it is not used")
            knowledge.misread([site.left, site.right], f"line {site.line} is not understood")
            return said.position
        if stated != said.fact:
            said, role = replace(said, fact=stated), Role.HYPOTHESIS
        if role is not Role.DEFINITION and for_all_values(said):
            why = f"line {site.line} holds for every value of a symbol, and is used for only one"
            knowledge.context.mark_unread(knowledge.context.reach(*stated.sides), why)
    fact = said.fact
    match role:
        case Role.DENIED:
            judge.unchecked(site, "the text does not assert it", "not-asserted")
            if "contradiction" in said.flags:  # the text goes on to reason from it
                said.state.history.excuse(fact)
            elif said.cue != "remarks":
                knowledge.context.hypotheses.pop(fact, None)
        case Role.HYPOTHESIS:
            judge.assumed(site, "a hypothesis")
            _note_dependence(said)
            knowledge.suppose(_as_optimality(said))
        case Role.GUARD:
            judge.assumed(site, "the range of an index")
        case Role.IMPOSED:
            judge.assumed(site, "an imposed equation")
            _note_dependence(said)
            _record(said, fact)
        case Role.MODEL:
            judge.assumed(site, "a model equation")
            knowledge.model(fact, NOISE)
        case Role.UPDATE:
            judge.assumed(site, "an update rule")
            knowledge.update(fact.left)
        case Role.SOLUTION:
            judge.assumed(site, "names the solution of a problem")
            _solution(said)
        case Role.DEFINITION:
            return _define(said, fact, judge)
        case Role.ABBREVIATION:
            return _define(said, replace(fact, left=fact.right, right=fact.left), judge)
        case Role.CLAIM | Role.RESTATEMENT | Role.RESULT:
            return _claim(said, role, judge)
    return said.position


def _target(said: Utterance, fact: Fact) -> Target:
    target = target_of(fact.left, said.context)
    assert target is not None
    return target


def _listed(said: Utterance, judge: Judge) -> Position:
    """`a, b > 0`, or `\\min f(x), g(x) = 1`."""
    subjects = said.fact.left.args
    if not all(each.symbol or each.kind == "dots" for each in subjects):
        judge.assumed(said.site, "an imposed equation")
        _record(said, replace(said.fact, left=subjects[-1]))
    elif said.is_asserted or said.fact.right.kind == "list":
        judge.unchecked(said.site, "a list stands where one value is needed", "unsupported")
        said.context.mark_unread(
            said.context.keys(*subjects), f"line {said.fact.line} was not read"
        )
    else:
        judge.assumed(said.site, "a hypothesis")
        for subject in listed_symbols(subjects):
            said.state.knowledge.suppose(replace(said.fact, left=subject))
    return said.position


def _note_dependence(said: Utterance) -> None:
    """A name that an equation gives a value is no constant under a derivative."""
    name, context = said.fact.left, said.context
    if said.fact.sign == "=" and name.symbol:
        context.dependent.update((entry_of(name, context) or name.symbol, context.key(name)))


def _as_optimality(said: Utterance) -> Fact:
    """`x = \\arg\\min f` says that x minimises f, if no constraint comes with it."""
    fact = said.fact
    sides = sorted(fact.sides, key=lambda side: side.kind == "optimum")
    is_solution = [side.kind == "optimum" and side.text.startswith("arg") for side in sides]
    if fact.sign == "=" and is_solution == [False, True] and "constrained" not in said.flags:
        return replace(fact, sign="minimises", left=sides[0], right=sides[1])
    return fact


def _solution(said: Utterance) -> None:
    context, fact = said.context, _as_optimality(said)
    for key in context.keys(fact.left) & context.definitions.keys():
        said.state.knowledge.forget(key)
    if fact.sign == "minimises" and fact.left.symbol:
        said.state.knowledge.suppose(fact)
    else:
        context.mark_unread(context.keys(fact.left), f"line {fact.line} defines it as a solution")


def _define(said: Utterance, fact: Fact, judge: Judge) -> Position:
    state, context, target = said.state, said.context, _target(said, fact)
    explicit = said.defines or said.is_hypothesis
    key = state.knowledge.define(target, fact.right, explicit=explicit)
    if state.in_statement and not explicit and said.mention.under not in HYPOTHESIS_CUES:
        state.history.conclusions[key] = target.name
    if said.mention.under == "local":
        state.history.suppositions[key] = target.name
    # There is nothing to prove, but its shapes must agree.
    well_formed = Obligation(replace(fact, right=fact.left))
    why = f"defines `{target.name.symbol}`"
    claim = Claim(said.site, context, state.habits, (well_formed,), defines=True, else_assumed=why)
    if judge.check(claim) is Outcome.WRONG:
        del context.definitions[key]
        context.mark_unread([key], f"its definition, on line {fact.line}, is ill-formed")
        return said.position
    return replace(said.position, defines=key)


def _claim(said: Utterance, role: Role, judge: Judge) -> Position:
    state, context, fact = said.state, said.context, said.fact
    if role is Role.RESTATEMENT:
        key = _target(said, fact).key(context, fact.right)
        said = replace(said, position=replace(said.position, defines=key))
    claim = claim_of(replace(said, fact=_as_optimality(said)), restates=role is Role.RESTATEMENT)
    outcome = judge.check(claim)
    state.history.has_claims = True
    position = replace(said.position, wrong=said.position.wrong or outcome is Outcome.WRONG)
    if outcome is Outcome.FOLLOWS and not position.link:
        position = replace(position, premises=claim.nearest_premises)
    if fact.sign != "=":
        position = replace(position, defines=None)

    redefines = role is Role.RESTATEMENT and outcome is Outcome.DIFFERS
    if redefines or (role is Role.RESULT and outcome is not Outcome.WRONG):
        key = state.knowledge.define(_target(said, fact), fact.right, explicit=False)
        return replace(position, defines=key)
    same_symbols = context.undefined(fact.left) == context.undefined(fact.right)
    if position.defines and (outcome is not Outcome.IDENTITY or not same_symbols):
        state.knowledge.restate(position.defines, fact.right, wrong=position.wrong)
    if said.is_alternative:
        state.history.excuse(fact)
    elif role is Role.CLAIM and outcome is not Outcome.IDENTITY:
        _keep(replace(said, position=position), outcome, bool(claim.else_assumed))
    return position


def _keep(said: Utterance, outcome: Outcome, else_assumed: bool) -> None:
    """A relation that is no identity says something, on which later steps may rest."""
    fact, first, state = said.fact, said.position.first.syntax, said.state
    is_given = else_assumed and outcome in (Outcome.OPEN, Outcome.DIFFERS)
    supposes = state.in_statement or said.mention.under == "assumes"
    lasts = said.is_hypothesis or (said.cue in ("either", "so_that") and supposes)
    if is_given and outcome is Outcome.DIFFERS and defines_notation(said):
        said.context.redefined.add(notation_of(fact.left))
    if is_given and lasts and not has_derivative(first) and not state.zeroing:
        state.knowledge.suppose(fact)
        return
    if outcome is Outcome.DIFFERS and not is_given and _is_a_failed_identity(said):
        state.history.add(
            Equation(fact, said.position.group, derived=True, unproved=True, local=True)
        )
        return
    if outcome is Outcome.FOLLOWS and _equates_ends(said, first):
        fact = replace(fact, left=first or fact.left)
    _record(said, fact, None if is_given else outcome)


def _is_a_failed_identity(said: Utterance) -> bool:
    """It has the look of a rule of algebra, and is false as one, so nothing may be proved by it."""
    return is_balanced(said.fact, said.context) and (said.is_asserted or said.cue == "reason")


def _equates_ends(said: Utterance, first: Syntax | None) -> bool:
    position = said.position
    all_equal = all(each.sign == "=" for each in (*position.earlier, said.fact))
    return all_equal and not (position.defines or position.wrong or has_derivative(first))


def _record(said: Utterance, fact: Fact, outcome: Outcome | None = None) -> None:
    """`outcome` is that of an equation which the text derives, and None if it imposes it."""
    derived, wrong = outcome is not None, outcome is Outcome.WRONG
    unproved = derived and outcome is not Outcome.FOLLOWS
    equation = Equation(fact, said.position.group, derived=derived, unproved=unproved, wrong=wrong)
    if not derived and "constrained" in said.flags and not said.state.zeroing:
        equation = replace(equation, constraint=True)
    citable = not wrong and not (said.state.in_statement and derived)
    said.state.history.add(equation, said.mention.chain.labels if citable else ())
