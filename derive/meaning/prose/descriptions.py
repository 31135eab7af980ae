"""Finds what a sentence says about its symbols: "let A be symmetric", "an n × p matrix X"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, takewhile
from typing import NamedTuple

from derive.meaning.prose import lexicon
from derive.meaning.prose.sentences import HYPOTHESIS_CUES, Mention, Sentence
from derive.meaning.scope import trees
from derive.meaning.scope.sets import read_set, read_shape
from derive.read.formula.syntax import Syntax

_REST = (
    rf"(?P<formula>{lexicon.FORMULA})|(?P<comma>[,，])|(?P<stop>[;:：；()（）—–]|--|iff\b)"
    r"|(?P<word>\\?[^\W_](?:(?<=[a-z])[a-z'’-]*)?)"
)
_scan = lexicon.remembering(lexicon.scanner(lexicon.DESCRIPTIONS, _REST))
_NOUNS = frozenset(
    {
        "row",
        "vector",
        "matrix",
        "integer",
        "scalar",
        "constant",
        "function",
        "square",
        "event",
        "density",
    }
)
_SIZES = frozenset({"by_size", "length", "shape", "set", "rank", "named_lines"})
_GRAMMAR = frozenset({"verb", "article", "and", "preposition", "filler", "comma", "arbitrary"})
_GRAMMAR |= {"real", "fixed", "integrable"}
_OTHERS = frozenset({"formula", "stop", "word", "cue", "role", "negation", "exception"})
_PROPERTIES = frozenset(lexicon.DESCRIPTIONS) - _NOUNS - _SIZES - _GRAMMAR - _OTHERS
# After "with" or "of", only these still speak of the subject itself.
_OF_THE_SUBJECT = {"column_rank", "row_rank", "full_rank", "unit", "positive_diagonal"}
_OF_THE_SUBJECT |= {"orthonormal_columns", "orthonormal_rows"}
_OF_COLUMNS = {"orthonormal": "orthonormal_{}", "linearly independent": "{}_rank"}


class _Word(NamedTuple):
    kind: str
    text: str
    at: int


@dataclass
class Description:
    subjects: list[Syntax]
    cue: str
    line: int
    noun: str = ""
    sizes: tuple[Syntax, ...] = ()
    rank: Syntax | None = None
    properties: list[str] = field(default_factory=list)
    negated: list[str] = field(default_factory=list)  # properties that it need not have
    prepositions: list[str] = field(default_factory=list)
    lines: tuple[str, Syntax] | None = None  # "rows" or "columns", and what they are called
    verbal: bool = True  # there is a verb or a noun, and not only an adjective
    arbitrary: bool = False
    is_real: bool = False
    is_complex: bool = False
    is_fixed: bool = False  # and so not random
    role: bool = False  # a word such as "weights" was used
    of_data: bool = False  # as in "the sample mean" and "the mean of the points"
    unknown: list[str] = field(default_factory=list)  # words that may constrain it
    is_attribute: bool = (
        False  # the words come before the symbol, so the sentence is not about them
    )
    is_hedged: bool = False  # it is denied, or still to be shown
    of: list[Syntax] = field(default_factory=list)  # the `x` of "the length of x"

    @property
    def is_supposed(self) -> bool:
        return self.cue in HYPOTHESIS_CUES


def describe(sentence: Sentence) -> Iterator[Description]:
    mentions = {mention.mark: mention for mention in sentence.mentions}
    words = list(_words(sentence, mentions))
    respectively = "respectively" in sentence.flags
    at = 0
    while at < len(words):
        if words[at].kind != "formula":
            at += 1
            continue
        end = _end_of_subjects(words, at, mentions)
        group = [mentions[word.text] for word in words[at:end] if word.kind == "formula"]
        hypothesis = group[0].under in HYPOTHESIS_CUES
        before, after = (
            _attribute(words, at, hypothesis),
            _predicate(words, end, group[0].cue in ("assumes", "where", "defines")),
        )
        # In "the entries of A are positive", A is not the subject.
        if at and words[at - 1].kind == "preposition" and after and after[0].kind == "verb":
            after = _of_a_part(words[at - 2].text, after, hypothesis)
        elif not after and at and words[at - 1].text == "let":
            after = _unknown_verb(words, end)
        after = after or _latter(words, end)
        opening = [word.text for word in after[:2]]
        singular = opening[:1] in (["is"], ["has"]) or not {"a", "an"}.isdisjoint(opening)
        if before:
            plural = before[-1].text.endswith("s") or not before[-1].text.isascii()
            found = _share_out(before, group if plural else group[:1], mentions, respectively)
            yield from (replace(each, is_attribute=True) for each in found)
        if after:
            of = _object(words, end + len(after), mentions)
            # Chinese puts the noun after its object.
            beyond = words[end + len(after) + 1 :][:2] if of else []
            if [word.text for word in beyond[:1]] == ["的"] and beyond[-1].kind == "function":
                after = [*after, beyond[-1]]
            found = _share_out(after, group[-1:] if singular else group, mentions, respectively)
            is_hedged = _is_hedged(sentence, words[at].at, after[-1].at)
            yield from (replace(each, of=of, is_hedged=is_hedged) for each in found)
        at = end


def _is_hedged(sentence: Sentence, start: int, end: int) -> bool:
    """As in "nothing shows that A is symmetric" and "H is idempotent, because ..."."""
    following = next((name for at, _, name in sentence.cues if at > end), "")
    is_argued = following == "reason" and sentence.cue_at(start)[1] not in HYPOTHESIS_CUES
    return is_argued or lexicon.HEDGES.search(sentence.text, 0, start) is not None


def _object(words: Sequence[_Word], at: int, mentions: dict[str, Mention]) -> list[Syntax]:
    """The formula that a description ends in, as "a function of x" and "the mass at time t" do."""
    if not 0 < at < len(words) or words[at].kind != "formula":
        return []
    chain = mentions[words[at].text].chain
    last = next((w for w in words[at - 1 :: -1] if w.kind not in ("role", "article")), words[0])
    follows = last.text in ("depends on", "depend on") or words[at - 1].text in ("of", "是", "为")
    is_a_symbol = not chain.links and all(
        e.symbol or e.kind == "dots" for e in chain.first.syntax.items
    )
    follows |= (
        is_a_symbol and last.text in ("of", "at", "from", "with") and last is not words[at - 1]
    )
    return [chain.first.syntax] if follows else []


def _words(sentence: Sentence, mentions: dict[str, Mention]) -> Iterator[_Word]:
    cues = {at for start, end, _ in sentence.cues for at in range(start, end)}
    for found in _scan(sentence.text):
        kind, text = found.lastgroup or "", found[0]
        if kind == "formula" and text in mentions and not mentions[text].chain.links:
            syntax = mentions[text].chain.first.syntax
            if syntax.kind != "mul" and read_shape(syntax):
                kind = "shape"
            elif read_set(syntax):
                kind = "set"
        elif kind == "formula" and text not in mentions:
            kind = "word"
        elif found.start() in cues and kind == "word":
            kind = "cue"
        yield _Word(kind, text, found.start())


def _end_of_subjects(words: Sequence[_Word], at: int, mentions: dict[str, Mention]) -> int:
    def is_equation(word: _Word) -> bool:
        return any(link.sign.text == "=" for link in mentions[word.text].chain.links)

    end = at + 1
    for ahead in range(at + 1, len(words)):
        if words[ahead].kind == "formula":
            if is_equation(words[ahead]) != is_equation(words[at]):
                break
            end = ahead + 1
        elif words[ahead].kind not in ("comma", "and") and not _names_the_next(words, end, ahead):
            break
    return end


def _names_the_next(words: Sequence[_Word], start: int, at: int) -> bool:
    """Within "the weight w and the input x are"."""
    kinds = [each.kind for each in words[start : start + 4]]
    is_plural = [each.text for each in words[start + 4 : start + 5]] == ["are"]
    return at < start + 3 and is_plural and kinds == ["and", "article", "role", "formula"]


def _share_out(
    phrase: list[_Word], group: list[Mention], mentions: dict[str, Mention], respectively: bool
) -> Iterator[Description]:
    """One description for all the subjects, or one each where the words are "respectively"."""
    whole = _read(phrase, group, mentions)
    several = sum(word.kind in ("shape", "by_size", "length", "set") for word in phrase) > 1
    if len(whole.subjects) < 2 or not (respectively or several):
        yield whole
        return
    parts = [
        list(run) for cut, run in groupby(phrase, lambda w: w.kind in ("and", "comma")) if not cut
    ]
    parts = [part for part in parts if any(w.kind not in ("filler", "real", "fixed") for w in part)]
    if len(parts) == 1:
        yield whole
    elif len(parts) == len(whole.subjects):
        for subject, part in zip(whole.subjects, parts, strict=True):
            own = _read(part, group, mentions)
            # In "m × m and n × n orthogonal matrices", the first part has only its size.
            shared = (
                _read(parts[-1], group, mentions)
                if all(w.kind in _SIZES | _GRAMMAR for w in part)
                else own
            )
            yield replace(
                own, subjects=[subject], noun=own.noun or whole.noun, properties=shared.properties
            )
    else:
        yield replace(whole, sizes=(), rank=None, properties=[], unknown=["respectively"])


def _attribute(words: Sequence[_Word], at: int, hypothesis: bool) -> list[_Word]:
    """The noun phrase that ends just before a symbol."""
    start = at
    while start and words[start - 1].kind not in ("formula", "stop", "cue", "verb", "and", "comma"):
        word = words[start - 1]
        foreign = word.kind == "word" and not word.text.isascii()
        if word.text == "with" or (foreign and not hypothesis):
            break
        if word.kind == "preposition" and word.text.isascii():
            break
        start -= 1
        if word.kind == "article":
            break
    phrase = list(words[start:at])
    if not phrase or phrase[-1].kind in _GRAMMAR - {"real"}:
        return []
    if any(
        word.kind in _NOUNS
        or word.kind in _SIZES
        or word.kind in (*_PROPERTIES, "arbitrary", "real")
        for word in phrase
    ):
        return phrase
    # "the minimiser x" describes x, and "minimise x" does not.
    return phrase if hypothesis and len(phrase) > 1 and phrase[0].kind == "article" else []


def _predicate(words: Sequence[_Word], at: int, is_let: bool) -> list[_Word]:
    """The words after a symbol, if they describe it."""
    phrase: list[_Word] = []
    for position in range(at, len(words)):
        word = words[position]
        following = words[position + 1].kind if position + 1 < len(words) else ""
        if word.kind in ("formula", "stop", "cue") or word.text in ("ので", "こ"):
            if word.kind == "formula" and phrase and phrase[-1].kind in _NOUNS:
                phrase = _before_the_object(phrase) if is_let else []
            break
        if word.kind == "comma" and (
            following not in (*_PROPERTIES, "negation") or _has_own_verb(words, position)
        ):
            break
        goes_elsewhere = following in ("article", "cue", "formula") or (
            following == "word" and len(phrase) > 3
        )
        if word.kind == "and" and phrase and goes_elsewhere:
            break
        phrase.append(word)
    opening = next((word for word in phrase if word.kind != "comma"), None)
    if opening is None:
        return []
    nouns = (word for word in takewhile(lambda w: w.kind != "verb", phrase) if word.kind in _NOUNS)
    if phrase[0].kind in _PROPERTIES and any(word.text.endswith("s") for word in nouns):
        return []  # it counts them, as in "k orthonormal vectors"
    describes = opening.kind in ("verb", "negation", *_PROPERTIES) or opening.text in (
        "with",
        "whose",
        "depends on",
        "depend on",
        *(["between"] * is_let),
    )
    sized = (
        len(phrase) > 1
        and opening.kind == "preposition"
        and phrase[1].kind in _SIZES | _OF_THE_SUBJECT
    )
    # "Let w be the weights, t the step size" leaves out its second verb.
    opens = phrase[0].kind == "article" or [w.text for w in phrase[:2]] == ["for", "the"]
    is_elliptic = is_let and opens and all(w.kind != "verb" for w in phrase)
    if is_elliptic and phrase[0].text == "for":  # "write s for the sigmoid"
        return phrase[1:]
    return phrase if describes or sized or is_elliptic else []


def _before_the_object(phrase: list[_Word]) -> list[_Word]:
    """Its last words describe the next symbol, as in "is a matrix that acts on the vector x"."""
    kinds = [each.kind for each in phrase]
    end = max((at for at, kind in enumerate(kinds) if kind == "preposition"), default=0)
    return phrase[:end] if kinds[0] == "verb" and _NOUNS.intersection(kinds[:end]) else []


def _has_own_verb(words: Sequence[_Word], comma: int) -> bool:
    """Whether the words after a comma are a clause, and not more adjectives."""
    clause = takewhile(
        lambda w: w.kind not in ("formula", "stop", "cue", "comma", "and"), words[comma + 1 :]
    )
    return any(word.kind == "verb" for word in clause)


def _latter(words: Sequence[_Word], at: int) -> list[_Word]:
    is_latter = [word.text for word in words[at : at + 3]] == [",", "the", "latter"]
    return [_Word("word", "the latter", at)] if is_latter else []


def _unknown_verb(words: Sequence[_Word], at: int) -> list[_Word]:
    """As in "let X contain a constant"."""
    return list(words[at : at + 1]) if at < len(words) and words[at].kind == "word" else []


def _of_a_part(part: str, phrase: list[_Word], hypothesis: bool) -> list[_Word]:
    said = " ".join(word.text for word in phrase[1:])
    if part in ("columns", "rows") and said in _OF_COLUMNS:
        kind = _OF_COLUMNS[said].format(part if said == "orthonormal" else part[:-1])
        return [_Word(kind, said, phrase[0].at)]
    matters = hypothesis or any(word.kind in _PROPERTIES for word in phrase)
    return (
        [_Word("word", f"{part} {phrase[0].text} {said}", phrase[0].at)] if matters and said else []
    )


def _read(phrase: list[_Word], group: list[Mention], mentions: dict[str, Mention]) -> Description:
    first = group[0]
    subjects = [subject for mention in group for subject in _subjects(mention)]
    found = Description(subjects, first.under, first.chain.line)
    found.verbal = any(word.kind == "verb" or word.kind in _NOUNS for word in phrase)
    found.of_data = any(
        word.text == "of" or word.text.startswith(("sample", "样本")) for word in phrase
    )
    kinds = {word.kind for word in phrase}
    found.is_real, found.is_fixed = "real" in kinds, bool(kinds & {"fixed", "constant"})
    negated = aside = False
    for at, word in enumerate(phrase):
        inside = [
            mentions[mark].chain.first.syntax
            for mark in re.findall(lexicon.FORMULA, word.text)
            if mark in mentions
        ]
        sizes = tuple(size for size in inside if size is not None)
        if word.kind == "negation":
            negated = True
        elif word.kind in ("comma", "and"):
            negated = False
        elif word.text == "between" and not at:
            found.unknown.append(word.text)
        elif (word.kind == "preposition" and word.text.isascii()) or word.text == "with":
            aside = True
            found.prepositions.append(word.text)
        elif word.kind == "arbitrary":
            found.arbitrary = not aside
        elif word.kind == "set" and at and phrase[at - 1].text in ("on", "over"):
            continue  # that is its domain, and not its shape
        elif word.kind in _SIZES and not (aside and found.sizes and word.kind == "length"):
            _note_size(found, word, sizes)
        elif word.kind in _NOUNS:
            is_adjective = (
                word.text == "constant"
                and at + 1 < len(phrase)
                and phrase[at + 1].kind in ("role", "word")
            )
            is_weaker = found.noun == "square" or (found.noun and word.kind == "constant")
            found.negated += [word.kind] * (negated and word.kind == "integer")
            if not (aside or is_adjective or negated or is_weaker):
                found.noun = word.kind
        elif word.kind in _PROPERTIES:
            modified = _is_modified(phrase, at)
            if negated:
                necessarily = phrase[at - 1].text in (
                    "necessarily",
                    "assumed",
                    "不一定",
                    "未必",
                    "be",
                )
                found.negated.append(word.kind)
                found.unknown += [] if necessarily else [f"not {word.text}"]
            elif (aside and word.kind not in _OF_THE_SUBJECT) or (
                modified and word.kind not in ("covariance", "random")
            ):
                found.unknown.append(word.text)
            else:
                found.properties.append(word.kind)
        elif word.kind == "role":
            found.role = True
        elif word.kind in ("word", "exception"):
            found.unknown.append(word.text)
    if any(word.kind == "exception" for word in phrase):
        found.properties.clear()
    return found


def _is_modified(phrase: list[_Word], at: int) -> bool:
    """As in "block diagonal", "definite on the null space" and "orthogonal with respect to"."""
    before, after = phrase[at - 1 : at], phrase[at + 1 : at + 2]
    is_limited = any(word.text in ("on", "to", "with respect to", "in") for word in after)
    is_limited &= not any(word.kind in _SIZES for word in phrase[at + 2 : at + 3])
    return is_limited or any(word.kind == "word" and word.text.isascii() for word in before)


def _subjects(mention: Mention) -> tuple[Syntax, ...]:
    chain = mention.chain
    if chain.links and not all(
        item.symbol or item.kind == "dots" for item in chain.first.syntax.items
    ):
        return ()
    return chain.first.syntax.items if chain.first.syntax.kind == "list" else (chain.first.syntax,)


def _note_size(found: Description, word: _Word, sizes: tuple[Syntax, ...]) -> None:
    if word.kind != "named_lines" and any(
        each.items[1:] or "unread" in trees.kinds(each) for each in sizes
    ):
        return  # "on [0, 1] by x"
    if word.kind == "named_lines":
        found.lines = (word.text.split()[0], sizes[0]) if sizes else None
    elif word.kind == "rank":
        digits = word.text[5:].replace("one", "1")
        found.rank = sizes[0] if sizes else Syntax("number", digits) if digits.isdigit() else None
    elif word.kind == "set" and (space := read_set(sizes[0])):
        found.sizes, found.noun = space.declaration.sizes, found.noun or space.declaration.kind
        found.properties += space.properties
        found.is_complex = space.declaration.is_complex
    elif len(sizes) == 1 and (shape := read_shape(sizes[0])):
        found.sizes = shape
    else:
        found.sizes = sizes
