"""What a relation looks like: a law that should hold for all values, or a condition on them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from derive.meaning.claims import Claim, Stance, Tone
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import CURVATURE_SIGNS, LAW_SIGNS, About, Fact, Standing
from derive.meaning.scope.unfolding import events, laws, spectra
from derive.meaning.scope.unfolding.templates import separators, split
from derive.meaning.scope.usage import PATH
from derive.meaning.shapes.survey import is_of_a_name
from derive.read.formula.syntax import Syntax

_ACCOUNTING = {*LAW_SIGNS, *CURVATURE_SIGNS, "unitary", "orthogonal", "orthonormal_columns", "="}
_BOUNDING = {"positive", "nonnegative", "<", ">", r"\le", r"\ge"}
_OPERATORS = ("integral", "limit", "optimum", "mean", "covariance", "derivative", "call", "opaque")


def _letters(claim: Claim, side: Syntax) -> set[str]:
    """The letters of the undefined symbols that a side comes down to; `a_{ij}` counts as `A`."""
    scope = claim.scope
    definitions = scope.behind(side, among=(f for f in scope.facts if f.standing < Standing.LAPSED))
    bodies = [each.definition.body for each in definitions if each.definition]
    named = trees.stems_of(f.left.args[0] if f.left.kind == "call" else f.left for f in definitions)
    stems = scope.names.values(side, *bodies) - named - trees.stems_of(_bound_in(side))
    calls = (each for root in (side, *bodies) for each in trees.of_kinds(root, "call"))
    stems -= trees.stems_of(each.args[0] for each in calls if _is_standard(each))
    stems -= {each.head for each in side.symbols() if each.head == r"\delta" and each.args[2:]}
    stems -= {each for each in stems if letters.letter(each) == "otherwise"}
    if "entropy" in scope.conventions:
        stems -= {each.args[0].head for each in trees.of_kinds(side, "call")} & {"H"}
    return {letters.letter(each).lower() for each in stems} - {"e", r"\pi", r"\infty"}


def _bound_in(side: Syntax) -> Iterator[Syntax]:
    for node in trees.of_kinds(side, "integral", "series", "limit", "optimum", "derivative"):
        own = node.args[1:2] if node.kind == "limit" else node.args[1:]
        variables = (each.args[0] if each.kind == "range" else each for each in own)
        yield from (each for each in variables if node.kind != "derivative" or each == PATH)
    for call in (each for each in trees.of_kinds(side, "call") if separators(each.args[1]) == "‖"):
        density = call.args[1].items[0]
        yield from (
            split(density.args[1])[0]
            if density.kind == "call" and not laws.of_call(density)
            else ()
        )


def _is_standard(call: Syntax) -> bool:
    """Its function is a piece of notation, and no symbol of the text."""
    function = call.args[0]
    is_named = laws.of_density(call) or laws.of_call(call) or trees.is_an_order(call)
    is_named = is_named or events.shows_events(call) or spectra.is_extreme(function)
    return bool(is_named) or letters.is_word(function.head) or function.head in (r"\Gamma", "D")


def is_balanced(claim: Claim) -> bool:
    """A law has the same symbols on both sides."""
    left, right = (_letters(claim, side) for side in claim.goal.sides)
    return left == right or is_worked_out(claim)


def _has_a_value(node: Syntax) -> bool:
    """An operator that the engines can work out, unlike an unknown function or its derivative."""
    if node.kind == "call":
        is_a_law = laws.of_density(node) or "‖" in separators(node.args[1])
        return bool(is_a_law)
    if node.kind == "integral":
        return node.args[1].text == "=" or any(map(laws.of_density, trees.of_kinds(node, "call")))
    if node.kind == "derivative":
        return not is_of_a_name(node)
    return node.kind != "opaque" or node.text in ("Re_", "Im_", r"\bar")


def is_worked_out(claim: Claim) -> bool:
    """An integral, a mean or the like is said to equal a formula in its own symbols."""
    goal = claim.goal
    has_operator = [any(map(_has_a_value, trees.of_kinds(s, *_OPERATORS))) for s in goal.sides]
    if not has_operator[0] or goal.definition:
        return False
    left, right = (_letters(claim, side) for side in goal.sides)
    if not right:  # it may fix one of its symbols, as a normalisation does
        return not left or goal.left.kind == "limit"
    reach = claim.scope.reach(goal.left)
    stated = (f for f in claim.scope.facts if f.standing is Standing.STATED and not f.definition)
    tied = (f for f in stated if f.sign in ("=", *LAW_SIGNS) and trees.stems(f.left) <= reach)
    known = left.union(*(_letters(claim, each.right) for each in tied))
    return right <= known or (has_operator[1] and left <= right)


def keeps_to_its_symbols(claim: Claim) -> bool:
    """So that no words near it are needed to say where a symbol comes from, or goes."""
    return is_balanced(claim) or _only_cancels(claim) or is_general(claim) or _is_a_result(claim)


def _is_a_result(claim: Claim) -> bool:
    """Its symbols are brought in for it, and a hypothesis accounts for each that one side lacks."""
    goal, scope = claim.goal, claim.scope
    if Tone.INTRODUCED not in claim.tones or is_given(claim) or is_bare(claim):
        return False
    # A name may be given a new value, and a function a new formula.
    if goal.sign == "=" and (goal.definition or any(side.bare.symbol for side in goal.sides)):
        return False
    left, right = (_letters(claim, side) for side in goal.sides)
    signs = _ACCOUNTING | (_BOUNDING if goal.sign != "=" else set())
    stated = [f for f in scope.facts if f.standing is Standing.STATED and f.sign in signs]
    stated = [each for each in stated if not each.definition]
    known = set().union(*(_letters(claim, side) for f in stated for side in f.sides))
    curved = trees.stems_of(f.left for f in stated if f.sign in CURVATURE_SIGNS)
    calls = (e for side in goal.sides for e in trees.of_kinds(side, "call"))
    known = known.union(*(_letters(claim, e) for e in calls if e.args[0].head in curved))
    is_compound = bool(left and right) and _leaves(goal.left) != _leaves(goal.right)
    # With one letter and plain arithmetic, it is an equation to solve.
    is_compound &= len(left | right) > 1 or any(map(trees.has_unknown, goal.sides))
    return is_compound and left ^ right <= known and (left != right or is_law_like(claim))


def is_general(claim: Claim) -> bool:
    """A formula for a derivative, or a rule of probability, is meant of any values."""
    left, right = (_letters(claim, side) for side in claim.goal.sides)
    is_a_slope = _is_a_slope(claim.goal.left) and is_law_like(claim) and right <= left
    return (is_a_slope and claim.before is None) or relates_probabilities(claim)


def _only_cancels(claim: Claim) -> bool:
    """A declared expression is said to come down to one of its own symbols, or to a size."""
    left, right = claim.goal.sides
    is_worked_out = claim.stance is Stance.CONTINUED or bool(claim.scope.behind(left))
    is_own = right.symbol in claim.scope.sizes or right in left.symbols()
    return claim.goal.sign == "=" and is_worked_out and is_own and is_declared(claim)


def _leaves(side: Syntax) -> Counter[tuple[str, str]]:
    return Counter((each.kind, each.text) for each in side.walk() if each.kind != "group")


def relates_probabilities(claim: Claim) -> bool:
    """One probability is given by several of the same kind, as in Bayes' rule."""
    left, right = claim.goal.sides
    if left.kind != "call" or letters.letter(left.args[0].head) not in letters.DENSITIES:
        return False
    functions = [each.args[0] for each in trees.of_kinds(right, "call")]
    return functions.count(left.args[0]) > 1


def has_an_event(goal: Fact) -> bool:
    calls = (each for side in goal.sides for each in trees.of_kinds(side, "call"))
    return any(item.kind == "relation" for each in calls for item in each.args[1].items)


def takes_a_mean(goal: Fact) -> bool:
    """Only one side has expectations, so the other may have a parameter for what is random."""
    return len({bool(trees.of_kinds(side, "mean", "covariance")) for side in goal.sides}) == 2


def is_a_factorisation(goal: Fact) -> bool:
    """A joint probability as a product with one factor for each variable, which is a model."""
    calls = [goal.left, *trees.factors(goal.right)]
    if not calls[2:] or any(e.kind != "call" or e.args[0] != goal.left.args[0] for e in calls):
        return False
    (joint, given), *factors = (split(each.args[1]) for each in calls)
    is_closed = all({*parents} <= {*joint, *given} - {*own} for own, parents in factors)
    return is_closed and Counter(joint) == Counter(e for own, _ in factors for e in own)


def is_law_like(claim: Claim) -> bool:
    """Unlike `AB = BA`, `(AB)^T = AB` and `P^2 = P`, which is how conditions look."""
    goal, scope = claim.goal, claim.scope
    left, right = (each.bare for each in goal.sides)
    if _is_a_slope(left):
        is_known = left.size > 5 or any(scope.behind(left))
        return is_known and bool(trees.stems(right))
    if not trees.stems_of(goal.sides) or is_worked_out(claim) or relates_probabilities(claim):
        return True
    negated = right.args[0].bare if right.kind == "neg" else None
    if negated and (_leaves(left) == _leaves(negated) or _is_marked(left, negated)):
        return False  # `AB = -BA`, `A^T = -A`
    if Tone.DISPLAYED not in claim.tones and (_is_marked(left, right) or _is_marked(right, left)):
        return False
    are_compound = not left.symbol and not right.symbol and trees.stems(left) and trees.stems(right)
    has_a_function = any(trees.of_kinds(side, "function") for side in goal.sides)
    is_reordered = _leaves(left) == _leaves(right) and not has_a_function
    return bool(are_compound) and not is_reordered and is_balanced(claim)


def _is_a_slope(side: Syntax) -> bool:
    return side.kind == "derivative" or (side.kind == "call" and side.args[0].text.endswith("'"))


def _is_marked(side: Syntax, other: Syntax) -> bool:
    """It is the other side with a transpose or a star."""
    return side.kind in ("postfix", "opaque") and [each.bare for each in side.args] == [other]


def is_bare(claim: Claim) -> bool:
    """Like `k \\le N`, `p = 1 + 1/p` and `2x + y = 3`, which is how a case, a range or an equation
    to solve looks, and no law."""
    goal = claim.goal
    values = (f for f in claim.scope.behind(*goal.sides) if f.standing < Standing.DISTANT)
    is_universal = Tone.FOR_ALL in claim.tones and Tone.UNHEARD not in claim.tones
    if is_universal or not any(any(side.symbols()) for side in goal.sides):
        return False
    if not all(map(is_a_case, values)):
        return False
    is_a_link = claim.stance is Stance.CONTINUED and goal.sign == "="
    is_a_link &= Tone.DISPLAYED in claim.tones
    is_lone = [bool(side.bare.symbol) or not any(side.symbols()) for side in goal.sides]
    if is_a_link:
        return all(is_lone)
    is_linear = all(map(_is_affine, goal.sides)) and (any(is_lone) or goal.sign != "=")
    written = {each.symbol or "" for side in goal.sides for each in side.symbols()}
    is_of_one_array = len(written) == 1 and claim.scope.names.is_array(min(written))
    is_linear &= not (is_of_one_array and all(map(trees.stems, goal.sides)))  # nobody solves that
    pairs = (goal.sides, goal.sides[::-1])
    is_a_fixed_point = any(one.symbol and set(other.symbols()) == {one} for one, other in pairs)
    is_unheard = Tone.UNHEARD in claim.tones and claim.stance < Stance.CONTINUED
    return is_linear or (is_a_fixed_point and is_unheard)


def compares_letters(fact: Fact) -> bool:
    return fact.is_special_value or all(each.symbol for each in fact.sides)


def is_a_case(fact: Fact) -> bool:
    """`m = 1`, or `m = n` where the text does not suppose it."""
    return fact.is_special_value or (compares_letters(fact) and fact.standing > Standing.STATED)


def _is_affine(node: Syntax) -> bool:
    varying = [each for each in node.args if any(each.symbols())]
    if node.symbol or not varying:
        return True
    is_scaled = node.kind in ("mul", "binary") and not varying[1:]
    is_scaled |= node.kind == "frac" and varying == [node.args[0]]
    return (is_scaled or node.kind in ("add", "neg", "group")) and all(map(_is_affine, varying))


def is_declared(claim: Claim) -> bool:
    names = claim.scope.names
    symbols = (each for side in claim.goal.sides for each in side.symbols())
    calls = (each for side in claim.goal.sides for each in trees.of_kinds(side, "call"))
    known = {r"\pi", "e", r"\infty", *(each.args[0].head for each in calls if _is_standard(each))}
    known |= {each.head for side in claim.goal.sides for each in _bound_in(side)}
    known |= {"H"} if claim.scope.usage.shows("adjoint") else set()
    known |= {each.stem for each in claim.scope.remarks if each.about is About.RANDOM}
    return all(
        letters.is_builtin(each.head)
        or each.head in known
        or names.counts(each.head)
        or any(map(names.knows, trees.keys(each) | trees.wholes(each)))
        for each in symbols
    )


def is_rearranged(claim: Claim) -> bool:
    """A displayed equation of two long sides, of which one has no symbol of its own."""
    left, right = (_letters(claim, side) for side in claim.goal.sides)
    are_long = all(side.size > 4 for side in claim.goal.sides) and Tone.DISPLAYED in claim.tones
    return are_long and not is_given(claim) and (left <= right or right <= left)


def is_plain(claim: Claim) -> bool:
    """Each symbol is declared, and nothing is said of any that we cannot use."""
    unknown = claim.scope.said(claim.goal.stems, About.UNKNOWN, About.MENTIONED, About.DEPENDS)
    return is_declared(claim) and not any(unknown)


def is_given(claim: Claim) -> bool:
    """Whether it is a hypothesis, a definition or an imposed equation unless it proves wrong."""
    return claim.is_new or claim.stance <= Stance.IMPOSED


def may_be_wrong(claim: Claim) -> bool:
    """Of what is given, only a law can be: "where" and "satisfies" bring in results too."""
    if not is_given(claim):
        return True
    if claim.is_new or claim.goal.sign != "=":
        return not claim.is_new and claim.goal.sign == "minimises" and _is_an_evaluation(claim)
    if claim.after and trees.is_zero(claim.after) and claim.goal.right.kind == "derivative":
        return False  # each side is set to zero
    if claim.stance is Stance.IMPOSED and not claim.differentiates:
        is_of_a_name = Tone.RECALLED in claim.tones and claim.scope.behind(claim.goal.left)
        if is_of_a_name or any(each.leads for each in claim.scope.facts):
            return True
    is_set_off = claim.stance is Stance.IMPOSED or bool(
        {Tone.DISPLAYED, Tone.FOR_ALL} & claim.tones
    )
    is_set_off |= trees.has_derivative(claim.goal.left) or _is_a_slope(claim.goal.left)
    is_set_off |= Tone.RECALLED in claim.tones
    return is_set_off and is_law_like(claim)


def taken_from_itself(claim: Claim) -> Syntax | None:
    """The `u_{i+1}` of a definition that has `u_{i+1} - u_{i+1}`. A chain may well come to that."""
    is_put = claim.is_new and not (claim.before or claim.after) and Tone.DENIED not in claim.tones
    is_put &= claim.goal.left.kind != "call"  # `f(x_0)` puts `x_0` for the `x` of `x - x_0`
    pairs = (each.args for each in trees.of_kinds(claim.goal.right, "add") if not each.args[2:])
    for first, second in pairs if is_put else ():
        is_marked = bool(first.args and trees.stems(first)) and not trees.has_order(first)
        is_plain = trees.kinds(first).isdisjoint(("unread", "dots", "opaque", "macro"))
        is_inner = claim.goal.right.bare.args != (first, second)
        if is_marked and is_plain and is_inner and second == trees.made("neg", first):
            return first
    return None


def _is_an_evaluation(claim: Claim) -> bool:
    """A sum, an integral or an optimum of known terms is given in closed form, in the same symbols.
    Nobody supposes that, whatever the words before it."""
    left, right = claim.goal.sides[:: -1 if claim.goal.sign == "minimises" else 1]
    is_known = not any(trees.of_kinds(e, "call", "mean", "unread") for e in (left, right))
    is_known &= not (trees.subscripted(left) or trees.of_kinds(right, left.kind))
    is_one = left.kind in ("series", "integral", "optimum") and right.size > 3
    return is_one and is_known and is_balanced(claim) and Tone.DISPLAYED in claim.tones


def may_be_a_condition(claim: Claim) -> bool:
    """Whether the text may impose it, or define by it, and not claim it."""
    goal, stance = claim.goal, claim.stance
    if stance is Stance.DEMANDED or (is_worked_out(claim) and stance is not Stance.SUPPOSED):
        return False
    if _is_a_result(claim) or _is_an_evaluation(claim):
        return False
    if trees.has_order(goal.right) and is_balanced(claim) and not is_given(claim):
        return False  # nobody imposes an expansion
    if goal.is_special_value and goal.definition and Tone.UNHEARD in claim.tones:
        values = claim.scope.behind(goal.left)
        equations = (f for f in claim.scope.facts if f.sign == "=" and f.stems & goal.stems)
        if all(each.is_special_value for each in values or equations):
            return True  # it names a case, or one number takes the place of another
    is_lone = [bool(side.bare.symbol) or not trees.stems(side) for side in goal.sides]
    is_defined = any(not each.is_special_value for each in claim.scope.behind(*goal.sides))
    is_defined |= Tone.UNHEARD not in claim.tones and bool(claim.scope.behind(*goal.sides))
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
