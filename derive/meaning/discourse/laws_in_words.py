"""What words say of the law of a symbol: "X is Poisson with rate #", "X and Y are independent"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from derive.meaning.discourse.distributions import distributed, independent, of_spread, qualified
from derive.meaning.discourse.events import Describe, Event, Note
from derive.meaning.prose import lexicon
from derive.meaning.prose.sentences import HYPOTHESIS_CUES, Mention, Sentence
from derive.meaning.scope import ellipses, letters, trees
from derive.meaning.scope.facts import About, Fact
from derive.meaning.scope.notation import listed_symbols
from derive.meaning.scope.sets import read_set, read_shape
from derive.meaning.scope.trees import ONE, made
from derive.meaning.scope.unfolding import laws
from derive.meaning.scope.unfolding.templates import filled
from derive.read.formula.syntax import ZERO, Syntax

_PHRASES = lexicon.scanner(lexicon.LAWS)
_NAMES = lexicon.scanner(lexicon.LAW_NAMES)
_MARK = re.compile(lexicon.FORMULA)
_OF_FAMILIES = {
    "independent": ["draws"],
    "uncorrelated": [],
    "alike": ["alike"],
    "iid": ["draws", "alike"],
}


class LawsInWords:
    def __init__(self, sentence: Sentence) -> None:
        self._sentence, self._text = sentence, sentence.text
        self._mentions = {each.mark: each for each in sentence.mentions}
        self._found = list(_PHRASES.finditer(self._text)) if self._mentions else []
        # The formulas that a phrase takes as its object, which are the subject of none.
        self.objects = {mark for each in self._found for mark in _MARK.findall(each[0])}
        self.understood: set[str] = set()

    def events(self) -> Iterator[Event]:
        if self._sentence.flags & {"denies", "asks"}:
            return
        for phrase in self._found:
            before = self._text[: phrase.start()]
            if lexicon.NEGATED_NEXT.search(before):
                self.understood.update(re.findall(r"\w+", phrase[0]))
                continue
            subjects = self._subjects(phrase)
            symbols = [s for each in subjects for s in each.chain.first.syntax.items]
            if not symbols or not all(s.symbol or ellipses.is_dots(s) for s in symbols):
                continue
            if phrase.lastgroup == "named":
                yield from self._named(phrase, subjects)
                continue
            facts = list(self._facts(phrase, symbols, subjects[0].chain.line))
            is_supposed = subjects[0].under in HYPOTHESIS_CUES or not subjects[0].is_consequence
            for fact in facts:
                yield from (Note(each, About.RANDOM) for each in _random(fact, symbols))
                passing = subjects[0].under == "local"
                described = Describe(fact, "supposed" if is_supposed else "derived", passing)
                yield from qualified(described, self._sentence, subjects, phrase.span())
                if fact.sign == "variance":
                    yield from of_spread(fact.right, fact.line)
            self.understood.update(re.findall(r"[\w.-]+", phrase[0]) if facts else ())
            self.understood |= {"distribution"} if facts else set()

    def _named(self, phrase: re.Match[str], subjects: Sequence[Mention]) -> Iterator[Event]:
        written = [item for each in self._written(phrase[0]) for item in each.items]
        written = [ZERO] * bool(re.search("zero mean|mean zero", phrase[0])) + written
        name = next((each.lastgroup for each in _NAMES.finditer(phrase[0])), None)
        is_open = name in ("exponential", "uniform") and lexicon.OWN_DENSITY.search(self._text)
        is_open = is_open or lexicon.NARROWS_A_LAW.match(self._text, phrase.end())
        law = None if is_open else _law(name, written, phrase[0])
        if law is None or not all(each.chain.first.syntax.items[0].symbol for each in subjects):
            return
        self.understood.update(re.findall(r"[\w.-]+", phrase[0]), phrase[0])
        for each in subjects:
            for event in distributed(each.chain.first.syntax, law, each):
                is_a_law = isinstance(event, Describe) and event.fact.sign != ">"
                if isinstance(event, Describe) and is_a_law:
                    yield from qualified(event, self._sentence, subjects, phrase.span())
                else:
                    yield event

    def _subjects(self, phrase: re.Match[str]) -> list[Mention]:
        """The list of formulas that a phrase is said of: just after it, or else the last before."""
        marks = [m for m in _MARK.finditer(self._text) if m[0] in self._mentions]
        marks = [m for m in marks if m[0] not in self.objects and self._may_be_a_subject(m[0])]
        later = [each for each in marks if each.start() >= phrase.end()]
        earlier = [each for each in reversed(marks) if each.start() < phrase.start()]
        is_attribute = later and lexicon.ATTRIBUTE.fullmatch(
            self._text, phrase.end(), later[0].start()
        )
        run = later if is_attribute and not _MARK.search(phrase[0]) else earlier
        if run is earlier and (
            not run or lexicon.NEW_SUBJECT.search(self._between(run[0], phrase))
        ):
            return []
        found = run[:1]
        for last, mark in pairwise(run):
            if not lexicon.JOINS.fullmatch(self._between(last, mark)):
                break
            found.append(mark)
        found.sort(key=re.Match.start)
        is_of_another = lexicon.OF_ANOTHER.search(self._text, 0, found[0].start())
        if is_of_another or lexicon.ITS_OTHER.match(self._text, found[-1].end()):
            return []
        return [self._mentions[each[0]] for each in found]

    def _may_be_a_subject(self, mark: str) -> bool:
        first = self._mentions[mark].chain.first.syntax
        if self._mentions[mark].after.startswith("-"):  # as in "an n-vector"
            return False
        return not (read_set(first) or (first.kind != "mul" and read_shape(first)))

    def _between(self, one: re.Match[str], other: re.Match[str]) -> str:
        first, last = sorted((one, other), key=re.Match.start)
        return self._text[first.end() : last.start()]

    def _written(self, text: str) -> list[Syntax]:
        chains = (self._mentions[m].chain for m in _MARK.findall(text) if m in self._mentions)
        return [each.first.syntax for each in chains]

    def _facts(self, phrase: re.Match[str], symbols: Sequence[Syntax], line: int) -> Iterator[Fact]:
        kind, subjects = phrase.lastgroup or "", listed_symbols(symbols)
        is_a_family = len(subjects) < len(symbols) or (
            len(subjects) == 1 and subjects[0].kind == "sub"
        )
        own, _, condition = lexicon.GIVEN.sub("|", phrase[0]).partition("|")
        objects, given = self._written(own), self._written(condition)
        if own.startswith("conditionally") and not given:
            return
        if kind in ("mean", "variance", "deviation"):
            yield from self._moments(kind, subjects, objects, line)
        elif kind == "correlation" and len(subjects) == 2:
            pair = made("group", made("list", *subjects, text=","), text="(")
            yield Fact("=", made("call", trees.name("corr"), pair), objects[0], line=line)
        elif kind == "disjoint" and not is_a_family and lexicon.EVENTS.search(self._text):
            for both in combinations(subjects, 2):
                yield Fact("=", made("mul", *(made("event", each) for each in both)), line=line)
        elif kind == "independent_of":
            others = [item for each in objects for item in each.items]
            if all(each.symbol for each in (*others, *given)) and self._is_about_chance:
                yield independent([subjects, listed_symbols(others)], given, line)
        elif kind in _OF_FAMILIES:
            yield from _alike_or_independent(kind, subjects, given, line, is_a_family=is_a_family)

    def _moments(
        self, kind: str, subjects: Sequence[Syntax], objects: Sequence[Syntax], line: int
    ) -> Iterator[Fact]:
        """One value for all, or one for each."""
        values = [item for each in objects for item in _members(each)]
        values = values or [ZERO if kind == "mean" else ONE]
        if len(subjects) == 1 and objects[1:]:  # the list goes on to another matter
            values = list(_members(objects[0]))
        if len(values) == 1 and "respectively" not in self._sentence.flags:
            values *= len(subjects)
        for each, value in (
            zip(subjects, values, strict=True) if len(values) == len(subjects) else ()
        ):
            if kind == "deviation":
                yield Fact("variance", each, filled("x^2", x=value), line=line)
                yield from [Fact(r"\ge", value, line=line)] * bool(trees.stems(value))
            else:
                yield Fact(kind, each, value, line=line)

    @property
    def _is_about_chance(self) -> bool:
        """ "c is independent of x" more often says that it is constant in x."""
        return bool(self._sentence.flags & {"probability", "distribution"}) or bool(
            lexicon.GIVEN.search(self._text)
        )


def _random(fact: Fact, subjects: Sequence[Syntax]) -> list[Syntax]:
    if fact.sign == "independent":
        return [each for group in fact.left.args for each in group.items]
    return [] if trees.of_kinds(fact.left, "event") else listed_symbols(subjects)


def _members(written: Syntax) -> Sequence[Syntax]:
    return written.args if written.kind == "list" else (written,)


def _alike_or_independent(
    kind: str, subjects: Sequence[Syntax], given: Sequence[Syntax], line: int, *, is_a_family: bool
) -> Iterator[Fact]:
    listed = made("list", *subjects)
    if kind == "uncorrelated" and not given:
        yield Fact(kind, listed, ONE if is_a_family else ZERO, line=line)
    elif is_a_family and not given:
        yield from (Fact(sign, listed, line=line) for sign in _OF_FAMILIES[kind])
    elif kind in ("independent", "iid") and len(subjects) > 1:
        yield independent([[each] for each in subjects], given, line)


def _law(name: str | None, written: Sequence[Syntax], words: str) -> Syntax | None:
    """With the parameters that its words give it, or as the formula after them spells it."""
    spelled = [each for each in map(laws.after_a_tilde, written) if each and laws.of_call(each)]
    if spelled or name is None:
        return spelled[0] if len(spelled) == len(written) == 1 else None
    if name == "standard":
        return None if written else laws.call("Normal", ZERO, ONE)
    if name == "exponential" and len(written) == 1 and lexicon.BY_ITS_MEAN.search(words):
        return laws.call("Gamma", ONE, filled(r"\frac{1}{x}", x=written[0]))
    if name == "exponential" and len(written) == 1 and lexicon.BY_ITS_RATE.search(words):
        return laws.call("Exp", made("group", written[0], text="("))  # so its letter tells nothing
    is_plain = name != "normal" or not lexicon.OTHER_SPREADS.search(words)
    is_plain &= not any(letters.is_capital(each.head) and name == "uniform" for each in written)
    law = laws.call(name, *written) if written and is_plain else None
    return law if law and laws.of_call(law) else None
