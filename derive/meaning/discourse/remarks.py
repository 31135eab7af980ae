"""What a sentence does to the context as a whole: conventions, cases, and things taken back."""

from __future__ import annotations

from derive.meaning.discourse.scopes import Scopes
from derive.meaning.discourse.utterance import State
from derive.meaning.prose.descriptions import Description
from derive.meaning.prose.sentences import HYPOTHESIS_CUES, Sentence
from derive.meaning.scope.context import Context
from derive.meaning.scope.usage import notation_of
from derive.read.formula.syntax import Syntax

_BARE_NOTATION = {
    r"\|\cdot\|": notation_of(Syntax("norm")),
    r"\lVert\cdot\rVert": notation_of(Syntax("norm")),
    r"\langle\cdot,\cdot\rangle": notation_of(Syntax("inner")),
    r"\otimes": r"\otimes",
    r"\circ": r"\circ",
}


def note_conventions(sentence: Sentence, context: Context) -> None:
    flags, said = sentence.flags, f'("{sentence.words[:60]}")'
    if "denies" in flags or "not " in sentence.text:
        return
    if len(layouts := flags & {"numerator", "denominator"}) == 1:
        context.layout = "numerator" if "numerator" in layouts else "denominator"
    elif "supposes" in flags and (sentence.confinement or not sentence.mentions) and not layouts:
        context.unread_assumption = f"an assumption in words was not understood {said}"
    if "blanket" in flags and not sentence.mentions and (sentence.hints or "row" in sentence.text):
        context.unread_convention = f"a convention was not understood {said}"
    if "prepared" in flags:
        context.prepared_data = f"words that may constrain its symbols were not understood {said}"
    if "other_base" in flags and "log" in sentence.text:
        context.redefined.add("log")
    for mention in () if "standard" in flags else sentence.mentions:
        spelled = "".join(token.text for token in mention.chain.first.tokens)
        if not mention.chain.links and spelled in _BARE_NOTATION:
            context.redefined.add(_BARE_NOTATION[spelled])


def note_turns(sentence: Sentence, state: State, scopes: Scopes) -> None:
    """End the hypotheses that a sentence takes back, or puts another case in place of."""
    flags, context = sentence.flags, state.knowledge.context
    about = context.values(*sentence.written)
    supposes = any(each.under in ("assumes", "local") for each in sentence.mentions)
    if "general" in flags:
        scopes.generalise()
        if not supposes:
            scopes.end_cases(about=about, excused="always" in sentence.text)
    withdraws = "withdraws" in flags and sentence.hints
    if withdraws or "replaces" in flags:
        state.history.drop_conditions()
    if withdraws or ("replaces" in flags and supposes):
        for fact in list(context.hypotheses):
            if (own := context.values(*fact.sides)) and own <= about:
                del context.hypotheses[fact]
                context.drop_later_forms(own)
                if "withdraws" not in flags and "instead" not in sentence.text:
                    state.history.excuse(fact)
    # A new "suppose" opens another case once something has been concluded from the last, or
    # where each heads an item of a list.
    is_listed = sentence.opens_paragraph and "opens_supposing" in state.previous.flags
    starts_over = "opens_supposing" in flags and (state.history.has_claims or is_listed)
    if supposes and "adds" not in flags and (starts_over or flags & {"turns", "replaces"}):
        scopes.end_cases(about=about, excused="replaces" not in flags)


def note_discussion(sentence: Sentence, found: list[Description], context: Context) -> None:
    """A symbol that prose speaks of, in no way that we understand, may be constrained by it."""
    described = {subject for each in found for subject in each.subjects}
    asserts = any(m.chain.links and m.under not in HYPOTHESIS_CUES for m in sentence.mentions)
    for mention in () if asserts else sentence.mentions:
        syntax = mention.chain.first.syntax
        if syntax is not None and not mention.chain.links and syntax not in described:
            context.discussed |= context.keys(syntax) - context.definitions.keys()
