"""What limits or widens a hypothesis: "for i \\neq j", "for all x", "for some k"."""

from __future__ import annotations

from dataclasses import replace

from derive.meaning.discourse.declarations import index_range
from derive.meaning.discourse.utterance import Utterance
from derive.meaning.prose import lexicon
from derive.meaning.prose.sentences import Mention
from derive.meaning.scope.context import Fact
from derive.read.formula.syntax import Syntax, kronecker_delta


def guarded(said: Utterance) -> Fact | None:
    """The fact as far as it is stated, or None if we cannot tell for which indices that is."""
    fact, usage = said.fact, said.context.usage
    subscripts = (
        i for side in fact.sides for n in side.walk() if n.kind == "sub" for i in n.args[1:]
    )
    indices = {
        i for i in subscripts if usage.is_index(i.text) and any(i.is_free_in(s) for s in fact.sides)
    }
    if said.is_alternative:
        return None
    if not indices:
        return fact
    mentions = said.state.sentence.mentions
    for other in mentions:
        sides = [side.syntax for side in other.chain.sides if side.syntax]
        written = {each for side in sides for each in side.symbols()}
        restricts = other.chain.links and written & indices and not index_range(other.chain)
        if restricts and other is not said.mention and all(_counts(each, said) for each in written):
            is_unequal = [link.sign.text for link in other.chain.links] == [r"\neq"]
            if not (is_unequal and fact.sign == "=" and len(sides) == 2 and set(sides) <= indices):
                return None
            fact = _off_the_diagonal(fact, sides)
        elif other.chain.links and set(sides[:1]) <= indices and not index_range(other.chain):
            return None  # such as `i \in S`
    after = said.mention.after
    is_plain = said.mention is not mentions[-1] and lexicon.FOR_EACH.match(after)
    unclear = lexicon.GUARD.match(after) and not is_plain
    return None if unclear or "exists" in said.flags else fact


def restricts_indices(said: Utterance) -> bool:
    return all(_counts(each, said) for side in said.fact.sides for each in side.symbols())


def _counts(symbol: Syntax, said: Utterance) -> bool:
    context = said.context
    is_size = symbol.text in context.sizes or symbol.text in context.usage.bounds
    return symbol.kind == "name" and (context.usage.is_index(symbol.text) or is_size)


def _off_the_diagonal(fact: Fact, indices: list[Syntax]) -> Fact:
    delta = kronecker_delta(*indices)
    factor = Syntax("add", "", (Syntax("number", "1"), Syntax("neg", "", (delta,))))
    difference = Syntax("add", "", (fact.left, Syntax("neg", "", (fact.right,))))
    return replace(
        fact, left=Syntax("binary", r"\cdot", (factor, difference)), right=Syntax("number", "0")
    )


def for_all_values(said: Utterance) -> bool:
    """Whether it is supposed of every value of a symbol, which says more than we can use."""
    keys = said.context.values(*said.fact.sides)
    return any(
        _is_quantified(each)
        and each.chain.first.syntax
        and keys & said.context.values(each.chain.first.syntax)
        for each in said.state.sentence.mentions
        if each is not said.mention and (each.mark > said.mention.mark or "supposes" in said.flags)
    )


def _is_quantified(mention: Mention) -> bool:
    return lexicon.FOR_ALL.search(mention.before + mention.mark) is not None
