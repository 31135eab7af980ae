"""Words that relate several symbols: "A and B commute", "v is an eigenvector of A for t"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from derive.meaning.discourse.knowledge import Knowledge
from derive.meaning.prose import lexicon
from derive.meaning.prose.descriptions import Description
from derive.meaning.prose.sentences import Sentence
from derive.meaning.scope import letters
from derive.meaning.scope.context import IN_UNKNOWN_WORDS, Context, Fact
from derive.read.formula.syntax import ZERO, Syntax, kronecker_delta

UNDESCRIBED_FACTOR = f"it is a factor of a decomposition that is named {IN_UNKNOWN_WORDS}"
_ONE = Syntax("number", "1")


def among_subjects(
    subjects: Sequence[Syntax], found: Description, knowledge: Knowledge
) -> Description:
    """Suppose what the words say of their subjects together, and give back the rest."""
    context = knowledge.context
    facts: list[Fact] = []
    if "commute" in found.properties:
        facts += [Fact("=", _times(a, b), _times(b, a)) for a, b in combinations(subjects, 2)]
    is_normal = "orthonormal" in found.properties
    properties = ["orthogonal" if each == "orthonormal" else each for each in found.properties]
    are_vectors = all(_is_a_vector(each, found, context) for each in subjects)
    if "orthogonal" in properties and found.is_supposed and are_vectors:
        products = list(_inner_products(subjects, context, is_normal))
        properties = [each for each in properties if each != "orthogonal" or not products]
        facts += products
    for fact in facts:
        knowledge.suppose(replace(fact, line=found.line))
    return replace(found, properties=properties)


def _is_a_vector(subject: Syntax, found: Description, context: Context) -> bool:
    declared = context.declarations.get(context.key(subject))
    return bool(subject.symbol) and (declared.kind if declared else found.noun) == "vector"


def _inner_products(vectors: Sequence[Syntax], context: Context, is_normal: bool) -> Iterator[Fact]:
    if not any(map(context.is_family, vectors)):
        yield from (Fact("=", _dot(a, b), ZERO) for a, b in combinations(vectors, 2))
        yield from (Fact("=", _dot(a, a), _ONE) for a in vectors if is_normal)
    elif is_normal and len(vectors) == 1 and len(vectors[0].args) == 2:
        base, index = vectors[0].args
        other = Syntax("name", "j" if index.text != "j" else "i")
        twin = Syntax("sub", other.text, (base, other))
        yield Fact("=", _dot(vectors[0], twin), kronecker_delta(index, other))


def suppose_eigenpair(sentence: Sentence, knowledge: Knowledge) -> frozenset[str]:
    """Gives back the words that it has understood."""
    found = next(filter(None, (each.search(sentence.text) for each in lexicon.EIGENPAIRS)), None)
    if found is None or "denies" in sentence.flags:
        return frozenset()
    mentions = {each.mark: each for each in sentence.mentions}
    named = [mentions.get(found[role]) for role in ("matrix", "vector", "value")]
    symbols = [
        each.chain.first.syntax
        for each in named
        if each and each.under in ("assumes", "local", "where")
    ]
    if len(symbols) < 3 or None in symbols:
        return frozenset()
    matrix, vector, value = filter(None, symbols)
    if vector.kind != "name" or value.kind != "name" or letters.is_capital(vector.head):
        return frozenset()
    line = mentions[found["vector"]].chain.line
    product = _times(matrix if matrix.symbol else Syntax("group", "(", (matrix,)), vector)
    knowledge.suppose(Fact("=", product, _times(value, vector), line=line))
    knowledge.suppose(Fact("nonzero", vector, line=line))
    knowledge.context.vague.add(vector.text)  # many authors take it to have length 1
    return frozenset(lexicon.EIGEN_WORDS.findall(found[0]))


def note_factors(sentence: Sentence, context: Context) -> None:
    """The name of a decomposition says what its factors are, where the text does not."""
    described = context.keys(
        *(side for fact in context.hypotheses if fact.sign != "=" for side in fact.sides)
    )
    for side in sentence.written:
        if side.kind == "mul":
            factors = context.keys(side) - described - context.definitions.keys()
            context.mark_unread(sorted(filter(letters.is_capital, factors)), UNDESCRIBED_FACTOR)


def _times(left: Syntax, right: Syntax) -> Syntax:
    return Syntax("mul", "", (left, right))


def _dot(left: Syntax, right: Syntax) -> Syntax:
    return _times(Syntax("postfix", "T", (left,)), right)
