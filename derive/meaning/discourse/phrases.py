"""Set phrases that relate several symbols: eigenpairs, curvature, the imaginary unit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.meaning.discourse.distributions import qualified
from derive.meaning.discourse.events import Announce, Declare, Describe, Event, Note
from derive.meaning.discourse.factorisations import decomposition, spectrum
from derive.meaning.discourse.laws_in_words import LawsInWords
from derive.meaning.prose import lexicon
from derive.meaning.prose.descriptions import Description
from derive.meaning.prose.sentences import Mention, Sentence
from derive.meaning.scope import complexes, letters, trees
from derive.meaning.scope.facts import About, Declaration, Fact
from derive.meaning.scope.sets import read_set
from derive.meaning.scope.trees import made
from derive.meaning.scope.unfolding.templates import filled, parsed
from derive.read.formula.syntax import UNWRITTEN, ZERO, Syntax

_CURVATURES = lexicon.scanner(lexicon.CURVATURES)
_MARK = re.compile(lexicon.FORMULA)
_SUPPOSING = ("assumes", "local", "where")


class Phrases:
    def __init__(self, sentence: Sentence, descriptions: Sequence[Description]) -> None:
        self._sentence, self._text = sentence, sentence.text
        self._supposed = {m.mark: m for m in sentence.mentions if m.under in _SUPPOSING}
        self._named = {m.mark: m.chain.first.syntax for m in sentence.mentions}
        laws = LawsInWords(sentence)
        self.events: list[Event] = [*laws.events()]
        # The words and the formulas that no description need account for.
        self.understood, self.objects = laws.understood, laws.objects
        if "denies" not in sentence.flags:
            self.events += [*self._eigenpair(), *self._curvatures()]
            self.events += [*self._dependences(), *self._extremes(), *self._ordinals()]
            for found in filter(None, (spectrum(sentence, descriptions), decomposition(sentence))):
                self.events += found.events
                self.objects |= found.objects
                self._take(found.words)

    def _written(self, mark: str) -> Syntax | None:
        return self._supposed[mark].chain.first.syntax if mark in self._supposed else None

    def _take(self, words: str) -> None:
        self.understood.update(lexicon.EIGEN_WORDS.findall(words), re.findall(r"[a-z-]+", words))

    def _dependences(self) -> Iterator[Event]:
        """ "K depends on t"."""
        for found in lexicon.DEPENDS.finditer(self._text):
            subject, variable = (self._named.get(found[role]) for role in ("subject", "variable"))
            if (
                subject
                and variable
                and subject.symbol
                and not re.search(r"\bnot?\b|n['’]t", found[0])
            ):
                self.objects.add(found["variable"])
                self.understood |= {"depend", "depends", "depending", "smoothly"}
                yield Note(subject, About.DEPENDS, on=variable.items)

    def _extremes(self) -> Iterator[Event]:
        """ "For small h"."""
        for found in lexicon.EXTREMES.finditer(self._text):
            if (variable := self._named.get(found[2])) and variable.symbol:
                yield Note(variable, About.TENDS, "0" if found[1] == "small" else "infinity")

    def _ordinals(self) -> Iterator[Event]:
        """ "The n-th sample"."""
        for each in self._sentence.mentions:
            name = each.chain.first.syntax
            if name.kind == "name" and lexicon.ORDINAL.match(each.after) and name.text in "mn":
                yield Declare(name, Declaration("size"), if_unknown=True)

    def _eigenpair(self) -> Iterator[Event]:
        """ "v is an eigenvector of A with eigenvalue t"."""
        found = next(filter(None, (each.search(self._text) for each in lexicon.EIGENPAIRS)), None)
        if found is None:
            return
        matrix, vector, value = (self._written(found[r]) for r in ("matrix", "vector", "value"))
        if not (matrix and vector and value) or {vector.kind, value.kind} != {"name"}:
            return
        if letters.is_capital(vector.head):
            return
        line = self._supposed[found["vector"]].chain.line
        product = made("mul", matrix if matrix.symbol else made("group", matrix, text="("), vector)
        yield Describe(Fact("=", product, made("mul", value, vector), line=line))
        yield Describe(Fact("nonzero", vector, line=line))
        yield Note(vector, About.SCALED)
        self._take(found[0])

    def _curvatures(self) -> Iterator[Event]:
        """ "f is convex and L-smooth, with minimiser x"."""
        function: Mention | None = None
        for found in _CURVATURES.finditer(self._text):
            marks = _MARK.findall(found[0])
            self.objects.update(marks)
            functions = self._functions_near(found)
            function = functions[-1] if functions else None
            modulus = self._written(marks[0]) if marks else ZERO
            if modulus is None or lexicon.NEGATED_NEXT.search(self._text[: found.start()]):
                continue
            for each in functions:
                name, line = each.chain.first.syntax, each.chain.line
                yield Declare(name, Declaration("function", arbitrary=each.under != "where"))
                fact = Fact(found.lastgroup or "", name, modulus, line=line)
                event = Describe(fact, passing=each.under == "local")
                yield from qualified(event, self._sentence, functions, found.span())
                yield from (
                    Declare(m, Declaration("scalar"), if_unknown=True) for m in modulus.symbols()
                )
                if trees.stems(modulus):
                    yield Describe(Fact(">", modulus, line=line), passing=event.passing)
                self._take(found[0])
        yield from self._minimiser(function) if function else ()

    def _functions_near(self, found: re.Match[str]) -> list[Mention]:
        named = [
            (self._text.index(mark), each)
            for mark, each in self._supposed.items()
            if mark not in self.objects and each.chain.first.syntax.kind == "name"
            if all(link.sign.text in (":", r"\to") for link in each.chain.links)
            if letters.letter(each.chain.first.syntax.text) in letters.FUNCTION_LETTERS
        ]
        if follows := [m for at, m in named if self._text[found.end() : at].strip() == "function"]:
            return follows
        earlier = [(at, each) for at, each in named if at < found.start()]
        if not earlier:
            return []
        at, last = earlier[-1]
        between = (
            self._written(mark) for mark in _MARK.findall(self._text[at + 1 : found.start()])
        )
        if any(
            e and e != last.chain.first.syntax and trees.holds(e, last.chain.first.syntax)
            for e in between
        ):
            return []  # as in "f such that -f is convex"
        is_joined = len(earlier) > 1 and lexicon.JOINS.fullmatch(self._text, earlier[-2][0] + 1, at)
        return [each for _, each in earlier[-2 if is_joined else -1 :]]

    def _minimiser(self, function: Mention) -> Iterator[Event]:
        """Only over the whole space is its gradient zero."""
        found = lexicon.MINIMISER.search(self._text)
        point = found and self._written(found["after"] or found["before"])
        is_free = (
            function.chain.links and r"\mathbb{R}" in function.chain.links[0].side.syntax.outline
        )
        if not (found and point and point.symbol and is_free):
            return
        rest = re.split("[,.;]| and ", self._text[found.end() :])[0].strip()
        own = [
            m
            for m in self._supposed.values()
            if m.chain.first.syntax == function.chain.first.syntax
        ]
        if rest not in ("", *(f"of {m.mark}" for m in own)) or lexicon.CONSTRAINS.search(
            self._text
        ):
            return
        if space := read_set(function.chain.links[0].side.syntax):
            yield Declare(point, space.declaration)
        call = made("call", function.chain.first.syntax, made("group", point, text="("))
        gradient = made("derivative", call, UNWRITTEN, text=r"\nabla")
        yield Describe(Fact("=", gradient, line=function.chain.line))
        if "convex" not in self._text:  # else a point with no gradient is a minimiser
            yield Note(point, About.UNKNOWN, "minimiser")
        self._take(found[0])


def imaginary_units(sentence: Sentence) -> Iterator[Announce]:
    """ "j is the imaginary unit", `i^2 = -1`, or `j = \\sqrt{-1}`."""
    for mention in sentence.mentions:
        sides = [side.syntax for side in mention.chain.sides]
        unit = next(iter(trees.stems(sides[0]) & complexes.UNITS), None)
        if unit and (
            is_a_unit(sides) or lexicon.IMAGINARY_UNIT.search(mention.before + mention.after)
        ):
            yield Announce(complexes.unit_convention(unit))


def is_a_unit(sides: list[Syntax]) -> bool:
    if len(sides) != 2 or not (own := trees.stems(sides[0]) & complexes.UNITS):
        return False
    unit = trees.name(min(own))
    return sides in ([filled("x^2", x=unit), parsed("-1")], [unit, parsed(r"\sqrt{-1}")])
