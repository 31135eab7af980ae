"""What a formula says of the law of a symbol: its name, its moments, and independence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from derive.meaning.discourse.events import Describe, Event, Note, Retract
from derive.meaning.prose import lexicon
from derive.meaning.prose.sentences import Mention, Sentence
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import About, Fact
from derive.meaning.scope.notation import listed_symbols
from derive.meaning.scope.sets import is_a_whole_space
from derive.meaning.scope.trees import made
from derive.meaning.scope.unfolding import laws
from derive.meaning.scope.unfolding.templates import split
from derive.read.formula.syntax import ZERO, Syntax

_CLAUSE_ENDS = re.compile(
    "[,;:.(]|"
    + lexicon.pattern(lexicon.Words("and|with(?! respect)|where|which|that|we|then|so|for"))
)
# It is slow to compile and seldom needed, so `re` does that at its first use.
_PLAIN_WORDS = "|".join(
    lexicon.pattern(words)
    for words in (
        *lexicon.LAWS.values(),
        *lexicon.CURVATURES.values(),
        lexicon.BESIDE_A_LAW,
        *(lexicon.CUES[each] for each in ("local", "assumes", "where", "reason", "follows")),
        *(w for name, w in lexicon.DESCRIPTIONS.items() if name != "preposition"),
    )
)


def distributed(subject: Syntax, law: Syntax, mention: Mention) -> Iterator[Event]:
    """`x \\sim N(\\mu, \\Sigma)`. A law that is conditional only makes its subject random."""
    line, passing = mention.chain.line, mention.under == "local"
    subjects, given = split(made("group", subject))
    subjects = tuple(listed_symbols(subjects))
    yield from (Note(each, About.RANDOM) for each in subjects)
    if not given:
        yield Retract(certain=True, about=subjects, properties=frozenset({"moments"}))
    call = law if law.kind == "call" else laws.after_a_tilde(law)
    named = call and laws.of_call(call)
    is_altered = lexicon.ALTERS_A_LAW.search(f"{mention.before} {mention.after}")
    if not (call and named) or given or is_altered or not _is_usual(subjects, call, mention):
        labels = tuple(map(trees.name, sorted(trees.mentions(law))))
        yield from (Note(each, About.UNKNOWN, "its distribution", labels) for each in subjects)
        if call and letters.letter(call.args[0].head) == "CN":
            yield from (Note(each, About.NOT_REAL) for each in subjects)
        yield Note(law, About.ROLE)
        return
    for each in subjects:
        yield Describe(Fact("distributed", each, call, line=line), passing=passing)
        for sign, moment in (("mean", named.law.mean), ("variance", named.law.variance)):
            yield Describe(Fact(sign, each, named.formula(moment), line=line), passing=passing)
    spread = named.parameters[-1]
    if named.law is laws.NORMAL and spread.kind == "power" and spread.args[0].head == r"\sigma":
        yield Describe(Fact(">", spread.args[0], line=line), passing=passing)
    if named.law is not laws.NORMAL:
        facts = (Fact(">", named.formula(each), ZERO, line=line) for each in named.law.positive)
        yield from map(Describe, (each for each in facts if each.stems))


def _is_usual(subjects: Sequence[Syntax], law: Syntax, mention: Mention) -> bool:
    """`U\\{1, n\\}` is discrete, and the `\\sigma` of `N(0, \\sigma)` no variance."""
    group = law.args[1]
    last = group.items[-1]
    is_named = not last.args and lexicon.OTHER_SPREADS.search(mention.onward)
    is_a_deviation = is_named or (last.symbol and last.head == r"\sigma")
    return all(each.symbol for each in subjects) and group.text != r"\{" and not is_a_deviation


def qualified(
    event: Describe, sentence: Sentence, subjects: Sequence[Mention], phrase: tuple[int, int]
) -> Iterator[Event]:
    """A set phrase says what it usually does only if no other words bear on it, as they do in
    "independent in pairs", "weakly convex" and "whose sum has mean 0"."""
    text, marks = sentence.text, "".join(each.mark for each in subjects)
    places = [text.index(mark) for mark in marks]
    start, end = min(phrase[0], *places), max(phrase[1], max(places) + 1)
    before = re.split(_CLAUSE_ENDS, text[:start])[-1] if phrase[0] <= start else ""
    after = re.split(_CLAUSE_ENDS, text[end:])[0]
    spaces = (m.mark for m in sentence.mentions if is_a_whole_space(m.chain.first.syntax))
    for mark in spaces:
        after = after.replace(f"on {mark}", "")
    words = re.sub(_PLAIN_WORDS, " ", f"{before} {text[start:end]} {after}")
    is_conditional = lexicon.CONDITIONS.search(text[: phrase[0]])
    if is_conditional or re.search("[a-z]{2}", words):
        yield replace(event, force="hinted")
        yield Note(event.fact.left, About.UNKNOWN, " ".join(re.findall("[a-z]+", words))[:60])
    else:
        yield event


def covariances_in(product: Syntax, line: int) -> Iterator[Event]:
    """Wherever `N(m, S)` or `N(x | m, S)` is written, `S` is a covariance."""
    for function, group in pairwise(product.args):
        if group.kind != "group" or function.kind != "name" or len(group.items) < 2:
            continue
        call = made("call", function, group)
        named = laws.of_call(call) or laws.of_density(call)
        if named and named.law is laws.NORMAL:
            yield from of_spread(group.items[-1], line)
        elif letters.letter(function.text) == "MN" and len(group.items) > 2:  # of a matrix
            yield from (event for each in group.items[-2:] for event in of_spread(each, line))


def of_spread(spread: Syntax, line: int) -> Iterator[Event]:
    matrices = [each for each in spread.symbols() if letters.is_capital(each.head)]
    is_multiple = trees.kinds(spread).isdisjoint(("add", "postfix"))
    if is_multiple and len(matrices) == 1 and not letters.is_builtin(matrices[0].head):
        yield Describe(Fact("covariance", matrices[0], line=line))
    else:
        yield Note(spread, About.ROLE)


def perpendicular(left: Syntax, right: Syntax, line: int) -> Iterator[Event]:
    """`X \\perp Y \\mid Z`. Without a condition, the sign is as often one of orthogonality."""
    others, given = split(made("group", right))
    if given and all(each.symbol for each in (*left.items, *others, *given)):
        yield Describe(independent([left.items, others], given, line))


def independent(groups: Sequence[Sequence[Syntax]], given: Sequence[Syntax], line: int) -> Fact:
    listed = (made("list", *each, text="," * (len(each) - 1)) for each in groups)
    return Fact("independent", made("list", *listed), made("list", *given), line=line)
