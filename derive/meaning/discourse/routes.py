"""What a claim may rest on, and what could excuse it if it fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.meaning.claims import Claim, Confidence, Shield
from derive.meaning.discourse.confidence import confidence_in, may_be_a_slip, reason_to_assume
from derive.meaning.discourse.history import Equation
from derive.meaning.discourse.utterance import Utterance, has_derivative, is_zero
from derive.meaning.scope import letters
from derive.meaning.scope.context import Context, Fact
from derive.meaning.shapes.readings import Obligation
from derive.meaning.shapes.survey import Variant
from derive.read.formula.syntax import ZERO, Syntax

MAX_SHIELDS = 5
Premises = tuple[Fact, ...]


def claim_of(said: Utterance, *, restates: bool) -> Claim:
    context, fact, position, site = said.context, said.fact, said.position, said.site
    goals, shields, neighbours, after_wrong = [fact], [], False, position.wrong
    opens = fact.sign == "=" and not position.link and not position.arrow_from
    ending = said.state.history.endings.get(fact.left) if opens else None
    if ending and ending.side.syntax and ending.side.syntax != fact.right:
        # A repeated left side continues the chain before it.
        onward = replace(fact, left=ending.side.syntax)
        neighbours = ending.group == position.group
        if neighbours:
            goals, site, after_wrong = [onward, fact], replace(site, left=ending.side), ending.wrong
        elif ending.wrong:
            shields.append(Shield(Obligation(onward), "it continues from a step that is refuted"))
        else:
            goals = [onward] if context.is_opaque(fact.left) else [fact, onward]

    if position.wrong and position.earlier and fact.sign == position.earlier[-1].sign == "=":
        skipping = Obligation(replace(fact, left=position.earlier[-1].left))
        why = "its left side is refuted, and its right side agrees with the one before that"
        shields.append(Shield(skipping, why, far_fetched=True))

    premise_sets = list(_premise_sets(said))
    routes = [Obligation(goal) for goal in goals]
    for premises in premise_sets:
        routes += [_given(goal, premises, context) for goal in goals[: 1 if neighbours else 2]]
    shields += _shields(said, goals[0], routes[-1])
    if _works_out_a_derivative(said) and (solved := _solved_variables(said)):
        shields.append(
            Shield(routes[-1], "it holds only at the value that the text has found", True)
        )
        routes = [route.varied(frozen=solved) for route in routes]
    if any(len(each.forms) > 1 for each in context.definitions_in(*fact.sides)):
        routes += [r.varied(form="last") for r in routes if r.goal == fact]

    confidence, why = confidence_in(
        replace(said, fact=goals[0]),
        restates=restates and not neighbours,
        continues=neighbours or position.link > 0,
        has_premises=bool(premise_sets),
    )
    if fact not in goals:
        confidence, why = Confidence.UNSURE, "it differs from the earlier formula for its left side"
    if _repeats_unproved(said):
        confidence, why = Confidence.UNSURE, "it repeats a step that is not confirmed"
    if assumed := reason_to_assume(said, confidence):
        confidence = Confidence.LIKELY if may_be_a_slip(said) else Confidence.UNSURE
    claim = Claim(
        site,
        context,
        said.state.habits,
        tuple(dict.fromkeys(routes)),
        shortcuts=tuple(r.varied(abstract=True) for r in routes if _can_abstract(r, said)),
        shields=tuple(shields),
        confidence=confidence,
        hints=said.state.hints,
        confined=bool(said.state.sentence.confinement),
        why_unsure=why,
        else_assumed=assumed,
        nearest_premises=premise_sets[0] if premise_sets else (),
        after_wrong=after_wrong,
    )
    return _directed(claim, said)


def _directed(claim: Claim, said: Utterance) -> Claim:
    arrow, before = said.mention.arrow, said.position.arrow_from
    if arrow is None or not before or arrow.sign.text == r"\Rightarrow":
        return claim
    backward = Obligation(before[-1], (said.fact,))
    shields = tuple(_shields(said, before[-1], backward))
    converse = replace(claim, routes=(backward,), shortcuts=(), shields=shields)
    return converse if arrow.sign.text == r"\Leftarrow" else replace(claim, converse=converse)


def _can_abstract(route: Obligation, said: Utterance) -> bool:
    """What holds whatever the defined names stand for is quicker to check, and to read."""
    context = said.context
    sides = [side for fact in (route.goal, *route.premises) for side in fact.sides]
    names = context.keys(*sides) & context.definitions.keys()
    if said.state.forced or route.variant.form != "first" or not any(map(context.is_name, names)):
        return False
    forms = [form for each in context.definitions_in(*sides) for form in each.forms]
    return not any(map(has_derivative, (*sides, *forms)))


# Premises


def _premise_sets(said: Utterance) -> Iterator[Premises]:
    """The sets of earlier equations from which the text may mean it to follow, smallest first."""
    context, position = said.context, said.position
    above = said.row_above
    if above and above.fact.left == said.fact.left and not is_zero(above.fact.left):
        above = None if context.is_opaque(above.fact.left) else above  # its chain goes on
    base = position.arrow_from or (
        (above.fact,) if above and not above.wrong else position.premises
    )
    given: set[Premises] = set()
    for extra in ((), *_further_premises(said, base)):
        usable = (f for f in extra if f not in position.earlier)
        candidate = dict.fromkeys((*base, *(f for f in usable if not context.is_opaque(*f.sides))))
        candidate = {
            fact: None for fact in candidate if fact != said.fact or not _repeats_unproved(said)
        }
        plain = [Syntax("name", name) for name, _ in _renamed(said.fact, [*candidate], context)]
        relevant = tuple(context.bearing_on([*said.fact.sides, *plain], candidate))
        if position.arrow_from and not extra:
            relevant = base
        if relevant and relevant not in given:
            given.add(relevant)
            yield relevant


def _works_out_a_derivative(said: Utterance) -> bool:
    """Its formula must hold at every point: at a solution, even the wrong sign would do."""
    return has_derivative(said.position.first.syntax) and not any(map(is_zero, said.fact.sides))


def _solved_variables(said: Utterance) -> frozenset[str]:
    """The variables of its derivatives for which the text has given a value, but no definition."""
    derivatives = (node for node in said.fact.left.walk() if node.kind == "derivative")
    names = {each.symbol or "" for node in derivatives for each in node.args[1:]}
    context = said.context
    return frozenset(n for n in names if context.is_name(n) and not context.definitions[n].explicit)


def _repeats_unproved(said: Utterance) -> bool:
    """Saying it twice proves nothing."""
    return any(each.unproved and each.fact == said.fact for each in said.state.history.equations)


def _further_premises(said: Utterance, base: Premises) -> Iterator[Premises]:
    history, position = said.state.history, said.position
    if _works_out_a_derivative(said):
        return
    if said.state.zeroing and not position.link:
        gradients = _sound(history.gradients)
        if not base:
            yield from ((each,) for each in reversed(gradients))
        yield gradients if history.gradients or base else _stationary_point(said.context)
    labels = (*said.link.cites, *said.state.sentence.citations)
    cited = [each for label in labels for each in history.labelled.get(label, ())]
    yield from ((each.fact,) for each in cited[-4:])
    # An implication does not rest on its own conclusion, stated earlier.
    usable = [
        e
        for e in history.equations
        if e.usable and not (position.arrow_from and e.fact == said.fact)
    ]
    here = [each for each in usable if each.group == position.group]
    before = [each for each in usable if each.group != position.group]
    # A recurrence gives the value of its left side wherever that is written.
    given = {e.fact.left: e.fact for e in usable if not e.derived and e.fact.left.kind == "sub"}
    recurrences = tuple(
        f
        for left, f in given.items()
        if left.symbol in said.fact.symbols and left != said.fact.left
    )
    yield recurrences
    if _is_a_consequence(said):
        latest = _sound([each for each in before if each.group == before[-1].group])
        yield latest[-1:]
        yield (nearby := latest[-3:] + _sound(here)[-3:])
        constraints = [each for each in before if each.constraint]
        standing = recurrences + _sound(
            [e for e in constraints if e.group == constraints[-1].group]
        )
        yield standing + nearby
    if not position.link and said.fact in _sound(before):  # the text takes it up again
        yield (said.fact,)


def _is_a_consequence(said: Utterance) -> bool:
    return said.row_above is not None or said.mention.is_consequence


def _sound(equations: Sequence[Equation]) -> Premises:
    return tuple(each.fact for each in equations if not (each.wrong or each.local))


def _stationary_point(context: Context) -> Premises:
    """For "setting the gradient to zero", where no gradient has been written out."""
    function = next((f for f in reversed(context.definitions.values()) if f.parameters), None)
    if function is None or function.parameters is None or len(function.parameters) != 1:
        return ()
    gradient = Syntax("derivative", r"\nabla", (function.forms[0], function.parameters[0]))
    return (Fact("=", gradient, ZERO),)


def _given(goal: Fact, premises: Premises, context: Context) -> Obligation:
    return Obligation(goal, premises, Variant(renamed=_renamed(goal, premises, context)))


def renames(said: Utterance) -> bool:
    """Whether the left side is a new name, such as `\\hat x`, for the `x` of a premise."""
    return letters.undecorated(said.fact.left.symbol or "") != said.fact.left.symbol and any(
        node == said.fact.left
        for premises in _premise_sets(said)
        for _, node in _renamed(said.fact, premises, said.context)
    )


def _renamed(
    goal: Fact, premises: Sequence[Fact], context: Context
) -> tuple[tuple[str, Syntax], ...]:
    written = {node.symbol or "": node for side in goal.sides for node in side.symbols()}
    decorated = {name: node for name, node in written.items() if letters.undecorated(name) != name}
    if not premises or not decorated:
        return ()
    in_premises = context.reach(*(side for each in premises for side in each.sides))
    only_there = in_premises - context.keys(*goal.sides)
    return tuple(
        (letters.undecorated(name), node)
        for name, node in decorated.items()
        if letters.undecorated(name) in only_there and name not in in_premises
    )


# Excuses


def _shields(said: Utterance, goal: Fact, strongest: Obligation) -> Iterator[Shield]:
    context, history = said.context, said.state.history
    if any(each.disowned for each in context.definitions_in(*goal.sides)):
        yield Shield(strongest.varied(form="disowned"), "it follows from a step that is refuted")
    equations = {
        each.fact: each
        for each in (*history.equations, *(history.gradients if said.state.zeroing else ()))
        if each.fact not in strongest.premises and each.fact != goal
    }
    plain = [
        Syntax("name", letters.undecorated(s.symbol or "")) for x in goal.sides for s in x.symbols()
    ]
    bearing = context.bearing_on([*goal.sides, *plain], equations)[-MAX_SHIELDS:]
    for fact in reversed(bearing):
        where = f"line {fact.line}" if fact.line else "an earlier formula"
        if equations[fact].wrong:
            why = f"it follows from {where}, which is refuted"
            yield Shield(
                _given(goal, (fact,), context), why, far_fetched=not _is_a_consequence(said)
            )
        else:
            why = f"it may need {where}, and the text does not say that it follows from that"
            weak = (
                _works_out_a_derivative(said)
                and equations[fact].usable
                and not equations[fact].temporary
            )
            yield Shield(_given(goal, (*strongest.premises, fact), context), why, weak)
    imposed = [fact for fact in bearing if not (equations[fact].wrong or equations[fact].derived)]
    if len(imposed) > 1:
        why = "it may need earlier equations, and the text does not say that it follows from them"
        yield Shield(Obligation(goal, (*strongest.premises, *imposed)), why)
    for key in sorted(context.reach(*goal.sides)) if has_derivative(goal.left) else ():
        if context.is_name(key) and not context.definitions[key].explicit:
            why = f"it holds if `{key}` is held fixed, but not if it varies as its formula says"
            yield Shield(strongest.varied(frozen=frozenset([key])), why)
