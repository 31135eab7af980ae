"""How sure we are that the author asserts a relation, and does not impose or define by it."""

from __future__ import annotations

from derive.meaning.claims import Confidence
from derive.meaning.discourse.utterance import Utterance, has_derivative, is_zero
from derive.meaning.scope import letters
from derive.meaning.scope.context import Context, Fact
from derive.read.formula.syntax import Syntax

UNSURE, LIKELY, SURE = Confidence
_CONDITION = "it does not hold in general, and may be a condition that the text imposes"
_NEW_EQUATION = "it does not follow from what comes before it, and may be a new equation"
_NEW_DEFINITION = "it differs from the earlier formula for that name, and may be a new definition"


def confidence_in(
    said: Utterance, *, restates: bool, continues: bool, has_premises: bool
) -> tuple[Confidence, str]:
    """The confidence, and what else the relation may be."""
    if said.state.forced:
        return SURE, ""
    if excuse := _never_an_alarm(said):
        return UNSURE, excuse
    if restates:
        return _restatement(said), _NEW_DEFINITION
    context, fact = said.context, said.fact
    left, right = _letters(fact.left, context), _letters(fact.right, context)
    # The unknown that a consequence solves for takes its shape from the premise.
    undeclared = _has_undeclared(fact, context, fact.left if has_premises else None)
    if continues:
        is_a_size = fact.right.symbol in context.sizes
        ends_in_a_constant = not right and fact.right.kind in ("number", "name") and not is_a_size
        open_ended = left != right and has_premises and undeclared
        doubtful = open_ended or (ends_in_a_constant and not said.is_asserted)
        return LIKELY if doubtful else SURE, _CONDITION
    if has_derivative(fact.left) and right:
        return SURE, ""
    if has_premises:
        derives = said.is_asserted or (said.row_above is not None and said.row_above.derived)
        return SURE if derives and not undeclared else LIKELY, _NEW_EQUATION
    if said.state.zeroing:
        return UNSURE, _NEW_EQUATION
    return _on_its_own(said, left == right, undeclared), _CONDITION


def _never_an_alarm(said: Utterance) -> str:
    context, fact = said.context, said.fact
    if "inexact" in said.flags:
        return "the text may mean it only approximately"
    if words := said.state.sentence.confinement:
        return f'it is stated for a case that is not understood ("{words[:60]}")'
    if said.link.has_reason:
        return "it may rest on the note beside it, which is not read"
    if said.mention.chain.links[0].sign.text == ":" and not is_balanced(fact, context):
        return "it has a name, as a hypothesis to be tested has"
    if said.is_alternative:
        return 'it is one side of an "or"'
    if said.cue == "reason":
        return "it is given as a reason, but does not hold in general"
    if "exists" in said.flags:
        return "the text may mean it only for some values"
    if fact.sign == r"\neq":
        return r"`\neq` may only mean that the sides can differ"
    if fact.sign == "=" and fact.left.symbol in context.sizes and fact.right.kind == "number":
        return "it may fix a size for a special case"
    bounds_a_symbol = fact.sign not in ("=", "minimises") and (
        fact.left.symbol or fact.right.symbol
    )
    is_circular = fact.left.symbol in context.keys(fact.right) - context.definitions.keys()
    if is_circular and not said.is_asserted and not said.position.link:
        return "it may be an update, or a condition on its symbols"
    if bounds_a_symbol and said.cue != "follows" and not context.definitions_in(*fact.sides):
        return "it may be a condition on its symbols"
    return ""


def _restatement(said: Utterance) -> Confidence:
    context, fact = said.context, said.fact
    related = [
        side for f in context.bearing_on([fact.left], context.hypotheses) for side in f.sides
    ]
    left = set().union(*(_letters(side, context) for side in (fact.left, *related)))
    right = _letters(fact.right, context)
    if "updates" in said.flags or not said.is_asserted or not right <= left:
        return UNSURE
    own = context.definitions.get(said.position.defines or "")
    stale = own is not None and own.section != context.section
    return LIKELY if stale or (left != right and _has_undeclared(fact, context)) else SURE


def _on_its_own(said: Utterance, balanced: bool, undeclared: bool) -> Confidence:
    context, fact, mention = said.context, said.fact, said.mention
    if "equation" in said.flags:
        return LIKELY if context.bearing_on(fact.sides, context.hypotheses) else UNSURE
    previous = said.state.previous
    if said.cue == "follows" and "constrains" in previous.flags and not previous.has_relations:
        return LIKELY  # it follows from words, as in "each column sums to zero"
    if said.is_asserted:
        return SURE if balanced or not _is_reasoned_in_words(said) else LIKELY
    words = said.state.sentence.text.replace(mention.mark, "").strip(" ,.")
    stands_out = mention.chain.formula.display or not words or not context.undefined(*fact.sides)
    if balanced and stands_out and not undeclared:
        return SURE
    return LIKELY if balanced or context.definitions_in(*fact.sides) else UNSURE


def _is_reasoned_in_words(said: Utterance) -> bool:
    """As in "x lies on the boundary, so ...": the words may be all that makes it true."""
    context, mention = said.context, said.mention
    named = [
        each.chain.first.syntax
        for each in said.state.sentence.mentions
        if each.mark < mention.mark and not each.chain.links and not each.cue
    ]
    keys = context.keys(*filter(None, named)) & context.undefined(*said.fact.sides)
    return bool(keys) and mention.cue in ("follows", "so_that")


def reason_to_assume(said: Utterance, confidence: Confidence) -> str:
    """Why the relation is taken as given if it does not hold by itself, or nothing."""
    position, fact, context = said.position, said.fact, said.context
    if position.arrow_from:
        return ""
    if said.mention.leads_on and not position.link and not said.row_above:
        return "the premise of an implication" * (len(said.mention.chain.links) == 1)
    if said.state.forced:
        return ""
    if _zeroes_a_derivative(said):
        return "a derivative is set to zero"
    if said.is_hypothesis:
        left, right = _letters(fact.left, context), _letters(fact.right, context)
        rewrites = position.link and fact.sign == "=" and right and right <= left
        return "" if rewrites else "a hypothesis"
    if position.link or has_derivative(fact.left):
        return ""
    if said.cue == "imposes" and not (said.row_above and said.row_above.derived):
        return "an imposed equation"
    if said.cue == "reason":
        is_new = _has_undeclared(fact, context) or not is_balanced(fact, context)
        return "the text takes it as given" * is_new
    if said.cue == "either" or (said.cue == "so_that" and not context.definitions_in(*fact.sides)):
        return "the text takes it as given"
    return "a derivative is set to zero" if said.state.zeroing and confidence is UNSURE else ""


def _zeroes_a_derivative(said: Utterance) -> bool:
    fact, state = said.fact, said.state
    if fact.sign != "=" or not any(map(is_zero, fact.sides)):
        return False
    other = fact.right if is_zero(fact.left) else fact.left
    if any(each.fact.left == other for each in state.history.gradients):
        return True
    is_set = said.position.link > 0 or state.zeroing or not said.is_asserted
    return is_set and has_derivative(said.position.first.syntax)


def is_balanced(fact: Fact, context: Context) -> bool:
    """An identity has the same symbols on both sides."""
    return fact.sign == "=" and _letters(fact.left, context) == _letters(fact.right, context)


def may_be_a_slip(said: Utterance) -> bool:
    """ "Consider" and "satisfies" bring in conditions, but also identities that may be wrong."""
    flags, fact = said.flags, said.fact
    is_weak = "considers" in flags and not flags & {"supposes", "introduces", "equation", "turns"}
    is_plain = is_balanced(fact, said.context) and not _has_undeclared(fact, said.context)
    # A short equation in free symbols, such as `A^T A = A A^T`, is how conditions look.
    is_plain &= (
        said.is_long or has_derivative(fact.left) or bool(said.context.definitions_in(fact.left))
    )
    return is_weak and is_plain and not _never_an_alarm(said) and said.mention.under != "local"


def _letters(side: Syntax, context: Context) -> set[str]:
    """The letters of the undefined symbols that a side comes down to; `a_{ij}` counts as `A`."""
    names = (key for key in context.undefined(side) if not letters.is_builtin(key))
    names = (key for key in names if key not in context.usage.bounds or context.knows(key))
    return {letters.letter(name).lower() for name in names}


def _has_undeclared(fact: Fact, context: Context, apart_from: Syntax | None = None) -> bool:
    sizes = context.sizes | context.usage.bounds
    for node in (each for side in fact.sides for each in side.symbols()):
        counts = node.text in sizes or context.usage.is_index(node.text)
        keys = context.keys(node) | {letters.undecorated(node.symbol or "")}
        is_plain = letters.is_builtin(node.head) or (counts and node.kind == "name")
        if node != apart_from and not is_plain and not any(map(context.knows, keys)):
            return True
    return False
