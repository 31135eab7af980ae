"""What a relation looks like: a law that should hold for all values, or a condition on them."""

from __future__ import annotations

from collections import Counter

from derive.meaning.claims import Claim, Stance, Tone
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import Standing
from derive.read.formula.syntax import Syntax


def _letters(claim: Claim, side: Syntax) -> set[str]:
    """The letters of the undefined symbols that a side comes down to; `a_{ij}` counts as `A`."""
    scope = claim.scope
    definitions = scope.behind(side, among=(f for f in scope.facts if f.standing < Standing.LAPSED))
    bodies = [each.definition.body for each in definitions if each.definition]
    named = trees.stems_of(f.left.args[0] if f.left.kind == "call" else f.left for f in definitions)
    stems = scope.names.values(side, *bodies) - named
    return {letters.letter(each).lower() for each in stems} - {"e", r"\pi"}


def is_balanced(claim: Claim) -> bool:
    """A law has the same symbols on both sides."""
    return _letters(claim, claim.goal.left) == _letters(claim, claim.goal.right)


def only_cancels(claim: Claim) -> bool:
    """A declared expression is said to come down to one of its own symbols, or to a size."""
    left, right = claim.goal.sides
    is_worked_out = claim.stance is Stance.CONTINUED or bool(claim.scope.behind(left))
    is_own = right.symbol in claim.scope.sizes or right in left.symbols()
    return claim.goal.sign == "=" and is_worked_out and is_own and is_declared(claim)


def _leaves(side: Syntax) -> Counter[tuple[str, str]]:
    return Counter((each.kind, each.text) for each in side.walk() if each.kind != "group")


def is_law_like(claim: Claim) -> bool:
    """Unlike `AB = BA` and `P^2 = P`, which is how conditions look."""
    goal, scope = claim.goal, claim.scope
    left, right = (each.bare for each in goal.sides)
    if left.kind == "derivative" or (left.kind == "call" and left.args[0].text.endswith("'")):
        is_known = left.size > 5 or any(scope.behind(left))
        return is_known and bool(trees.stems(right))
    if not trees.stems_of(goal.sides):
        return True  # arithmetic
    are_compound = not left.symbol and not right.symbol and trees.stems(left) and trees.stems(right)
    return bool(are_compound) and _leaves(left) != _leaves(right) and is_balanced(claim)


def is_declared(claim: Claim) -> bool:
    names = claim.scope.names
    symbols = (each for side in claim.goal.sides for each in side.symbols())
    return all(
        letters.is_builtin(each.head)
        or names.counts(each.head)
        or any(map(names.knows, trees.keys(each) | trees.wholes(each)))
        for each in symbols
    )


def is_given(claim: Claim) -> bool:
    """Whether it is a hypothesis, a definition or an imposed equation unless it proves wrong."""
    return claim.is_new or claim.stance <= Stance.IMPOSED


def may_be_wrong(claim: Claim) -> bool:
    """Of what is given, only a law can be: "where" and "satisfies" bring in results too."""
    if not is_given(claim):
        return True
    if claim.is_new or claim.goal.sign != "=":
        return False
    if claim.stance is Stance.IMPOSED and not claim.differentiates:
        is_of_a_name = Tone.RECALLED in claim.tones and claim.scope.behind(claim.goal.left)
        if is_of_a_name or any(each.leads for each in claim.scope.facts):
            return True
    is_set_off = claim.stance is Stance.IMPOSED or bool(
        {Tone.DISPLAYED, Tone.FOR_ALL} & claim.tones
    )
    is_set_off |= trees.has_derivative(claim.goal.left) or Tone.RECALLED in claim.tones
    return is_set_off and is_law_like(claim)


def may_be_a_condition(claim: Claim) -> bool:
    """Whether the text may impose it, or define by it, and not claim it."""
    goal, stance = claim.goal, claim.stance
    if stance is Stance.DEMANDED:
        return False
    if goal.is_special_value and goal.definition and Tone.UNHEARD in claim.tones:
        values = claim.scope.behind(goal.left)
        equations = (f for f in claim.scope.facts if f.sign == "=" and f.stems & goal.stems)
        if all(each.is_special_value for each in values or equations):
            return True  # it names a case, or one number takes the place of another
    is_lone = [bool(side.bare.symbol) or not trees.stems(side) for side in goal.sides]
    is_defined = bool(claim.scope.behind(*goal.sides))
    is_inline = Tone.DISPLAYED not in claim.tones and stance is not Stance.CONTINUED
    if is_inline and all(is_lone) and trees.stems_of(goal.sides) and not is_defined:
        is_unconstrained = all(each.stems.isdisjoint(goal.stems) for each in claim.scope.facts)
        if Tone.FOR_ALL not in claim.tones and (is_unconstrained or Tone.UNHEARD in claim.tones):
            return True  # as `m = 1` and `p > n` name a case
    if stance is Stance.CONTINUED:
        return (
            not trees.stems(goal.right)
            and bool(_letters(claim, goal.left))
            and not is_declared(claim)
        )
    if stance is Stance.ASSERTED:
        is_a_bound = goal.sign not in ("=", "minimises") and all(is_lone) and not is_defined
        is_solved_for = goal.definition is not None and not is_declared(claim)
        return (is_a_bound or is_solved_for) and Tone.UNHEARD in claim.tones
    if Tone.FOR_ALL in claim.tones and is_balanced(claim):
        return False
    if goal.definition and Tone.UNHEARD in claim.tones:
        return True
    if not is_law_like(claim):
        return not (
            is_balanced(claim) and is_defined and not goal.definition and not is_given(claim)
        )
    if (
        trees.has_derivative(goal.left)
        or goal.left.kind == "call"
        or not trees.stems_of(goal.sides)
    ):
        return False
    return is_given(claim) or not is_declared(claim)
