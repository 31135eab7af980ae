"""Decides what a relation is for: a hypothesis, a definition, an imposed equation or a claim."""

from __future__ import annotations

import re
from enum import Enum, auto

from derive.meaning.discourse.guards import restricts_indices
from derive.meaning.discourse.routes import renames
from derive.meaning.discourse.utterance import Target, Utterance, has_derivative, is_zero, target_of
from derive.meaning.scope import letters
from derive.meaning.scope.context import Context, Fact, family_key, function_key
from derive.meaning.scope.sets import is_arithmetic
from derive.read.formula.syntax import Syntax

NOISE = frozenset({r"\epsilon", r"\varepsilon"})


class Role(Enum):
    DENIED = auto()
    HYPOTHESIS = auto()
    GUARD = auto()  # it says for which indices a hypothesis is stated
    IMPOSED = auto()  # it serves only the steps that are presented as its consequences
    MODEL = auto()  # a hypothesis with a random term, through which no derivative passes
    DEFINITION = auto()
    ABBREVIATION = auto()  # a new name at the end of a chain
    UPDATE = auto()
    SOLUTION = auto()  # a name for whatever solves a problem
    CLAIM = auto()
    RESTATEMENT = auto()  # a claim about a defined name, which may turn out to redefine it
    RESULT = auto()  # a claim that solves for a new name, and then defines it


def role_of(said: Utterance) -> Role:
    fact, position = said.fact, said.position
    if said.mention.qualifies and said.state.sentence.only_supposes and restricts_indices(said):
        return Role.GUARD
    if ("denies" in said.flags or said.cue == "remarks") and not said.state.forced:
        return Role.DENIED
    if _is_arg(fact.right) and len(fact.left.items) > 1:
        return Role.SOLUTION
    target = target_of(fact.left, said.context) if fact.sign == "=" else None
    if position.link and not said.defining_sign:
        role = _later_link(said, target)
    else:
        role = _named(said, target) if target else None
    return role or _unnamed(said)


def _later_link(said: Utterance, target: Target | None) -> Role | None:
    context, fact, position = said.context, said.fact, said.position
    if target and target.parameters is not None and position.link == 1 and position.defines:
        old = context.definitions.get(target.key(context, fact.right))
        if old is None or old.section != context.section:
            return Role.DEFINITION  # of `f`, in `y = f(x) = x^2`
    is_name = fact.sign == "=" and fact.right.symbol and target_of(fact.right, context)
    is_new = not said.knows(fact.right) and fact.right.symbol not in context.sizes
    if is_name and is_new and not (said.state.forced or said.is_hypothesis):
        return Role.ABBREVIATION
    return None


def _unnamed(said: Utterance) -> Role:
    position, fact = said.position, said.fact
    supposed = said.is_hypothesis and not position.defines and not said.has_row_above
    if supposed and not _may_be_an_identity(said):
        return (
            Role.IMPOSED if fact.sign == "=" and _is_there_to_be_solved(said) else Role.HYPOTHESIS
        )
    opens = not (position.link or said.has_row_above or position.arrow_from)
    imposed = said.cue == "imposes" and opens and not _may_be_an_identity(said)
    if said.marked_imposed or imposed:
        return Role.IMPOSED
    return Role.CLAIM


def _may_be_an_identity(said: Utterance) -> bool:
    """Words such as "consider" and "for" come before results too."""
    fact = said.fact
    if said.state.supplied or fact.sign != "=" or is_zero(fact.right):
        return False
    is_a_property = said.cue == "imposes" and "considers" in said.flags
    if defines_notation(said) or is_a_property:
        return True
    same_symbols = said.context.undefined(fact.left) == said.context.undefined(fact.right)
    return has_derivative(said.position.first.syntax) or (said.is_long and same_symbols)


def defines_notation(said: Utterance) -> bool:
    """`\\langle x, y \\rangle = x^T M y`, which a text may define as it likes."""
    left, context = said.fact.left, said.context
    is_pattern = left.kind in ("inner", "norm") and all(each.symbol for each in left.args)
    return is_pattern and said.defines and context.keys(left) <= context.keys(said.fact.right)


def _is_there_to_be_solved(said: Utterance) -> bool:
    state = said.state
    if state.supplied:
        return False
    if said.cue == "defines" or has_derivative(said.fact.left):
        return True
    local = state.in_statement or said.mention.under == "local"
    return "equation" in said.flags and "supposes" not in said.flags and not local


def _named(said: Utterance, target: Target) -> Role | None:
    """The role of `name = ...`, or None if it is like any other equation."""
    context, fact, name = said.context, said.fact, target.name
    key = target.key(context, fact.right)
    is_function, known = target.parameters is not None, said.knows(name)
    if said.state.forced and not said.is_hypothesis and (is_function or known):
        return None
    if said.is_alternative and not said.is_hypothesis:
        return None
    is_premise = said.mention.leads_on and len(said.mention.chain.links) == 1 and known
    if not said.defining_sign and (is_premise or (is_function and is_zero(fact.right))):
        return None
    if is_function and not said.defines and _is_a_statistic(target, fact.right, context):
        return None
    if key in context.sizes and not is_arithmetic(fact.right):
        return None
    if _is_circular(said, target, key):
        return _circular(said, name)
    if (whole := entry_of(name, context)) is not None:
        is_open = whole not in context.definitions and not _is_constrained(said, name)
        return Role.HYPOTHESIS if is_open else None
    if key in context.definitions or (family_key(name) in context.definitions and not said.defines):
        return _defined_again(said, target, key)
    if not is_function and function_key(name) in context.definitions and said.is_asserted:
        return Role.RESTATEMENT  # of a function, written without its arguments
    has_noise = "noise" in said.flags and fact.right.kind == "add" and fact.right.args[-1].symbol
    if (has_noise or is_model(fact, context, "model" in said.flags)) and not said.defining_sign:
        return Role.MODEL
    if said.cue == "imposes" and known and not said.defining_sign and "model" not in said.flags:
        return None
    if _is_arg(fact.right):
        return Role.SOLUTION
    if not said.is_hypothesis and not said.defining_sign:
        if said.position.arrow_from or (
            _is_constrained(said, name) and not _is_literal(fact.right)
        ):
            return None
        if renames(said):
            return Role.RESULT
    return Role.DEFINITION


def _is_a_statistic(target: Target, body: Syntax, context: Context) -> bool:
    """`E(y) = \\mu` and `p(x) = ...` are facts about one variable, and define no function."""
    name = letters.letter(target.name.head)
    if not letters.is_statistic(name) or function_key(target.name) in context.definitions:
        return False
    reached = context.reach(body)
    uses_all = all(context.keys(each) & reached for each in target.parameters or ())
    is_plain = target.name.head in ("E", "H", "h", "V", "q") and not context.is_opaque(body)
    return not (uses_all and is_plain)


def _defined_again(said: Utterance, target: Target, key: str) -> Role | None:
    context, old = said.context, said.context.definitions.get(key)
    if old is None or said.has_row_above or old.forms[0] == said.fact.right:
        return Role.RESTATEMENT
    if said.is_hypothesis and old.sentence == said.state.knowledge.sentence:
        return None  # "suppose x = a and x = b"
    if said.fact.right.kind == "optimum":
        return None
    other_arity = len(old.parameters or ()) != len(target.parameters or ())
    reused = said.is_hypothesis and old.section != context.section
    return Role.DEFINITION if said.defines or other_arity or reused else Role.RESTATEMENT


def _is_circular(said: Utterance, target: Target, key: str) -> bool:
    context, name, right = said.context, target.name, said.fact.right
    own = {key, name.symbol}
    if name.kind == "sub" and any(context.usage.is_index(each.text) for each in name.walk()):
        own.add(family_key(name))
    if own & context.keys(right):
        return True
    # A defined name may well be written in terms of names that were defined through it.
    return key not in context.definitions and key in context.reach(right)


def _circular(said: Utterance, name: Syntax) -> Role | None:
    fact = said.fact
    if name.kind == "sub" and name.symbol not in said.context.keys(fact.right):  # a recurrence
        is_given = not (said.is_hypothesis or said.has_row_above) and said.cue != "follows"
        return Role.IMPOSED if is_given and not said.context.knows(name.symbol or "") else None
    steps_on = fact.right.kind == "add" and fact.right.args[0] == fact.left
    if said.defining_sign or "updates" in said.flags or (steps_on and not said.is_asserted):
        return Role.UPDATE
    return None


def entry_of(name: Syntax, context: Context) -> str | None:
    """The known vector or matrix whose entry this is."""
    if name.kind != "sub" or letters.is_bold(name.head):
        return None
    if context.knows(name.symbol or "") or context.knows(family_key(name)):
        return None
    whole = context.whole_of(name)
    indexed = context.is_family(name) or (name.text.isdigit() and name.text != "0")
    return whole if indexed and context.knows(whole or "") else None


def is_model(fact: Fact, context: Context, called_a_model: bool = True) -> bool:
    """`y = X \\beta + \\varepsilon`: the noise, not y, is what changes with the parameters."""
    if fact.right.kind != "add" or not fact.left.symbol or not fact.right.args[-1].symbol:
        return False
    last = fact.right.args[-1]
    keys = context.keys(last)
    is_noise = letters.letter(last.head) in NOISE and not keys & context.definitions.keys()
    return bool(keys & context.random) or (is_noise and called_a_model)


def _is_constrained(said: Utterance, name: Syntax) -> bool:
    """Whether an equation already speaks of a name, so that `name = ...` solves for it."""
    context, history = said.context, said.state.history
    own = context.keys(name) if context.is_family(name) else {name.symbol or ""}
    equations = [*history.equations, *(history.gradients if said.state.zeroing else ())]
    facts = [each.fact for each in equations if each.usable]
    for fact in context.hypotheses:
        states_a_rank = fact.left.kind == "function" and fact.left.text == "rank"
        if fact.sign in ("=", "minimises") and not states_a_rank and not is_model(fact, context):
            facts.append(fact)
    return any(own & context.reach(*fact.sides) for fact in facts)


def _is_arg(node: Syntax) -> bool:
    """An argmin or an argmax, whether or not its variables could be read."""
    return (
        node.kind in ("optimum", "opaque") and re.match(r"(\\\w+\{|\\)?arg", node.text) is not None
    )


def _is_literal(node: Syntax) -> bool:
    return node.kind == "matrix" and not any(each.kind == "name" for each in node.walk())
