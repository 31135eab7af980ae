"""Groups prose and formulas into sentences, and finds the cue that each formula stands under."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from derive.meaning.prose import lexicon
from derive.read.document import Token
from derive.read.formula.clauses import Arrow, Chain, Clause, Words
from derive.read.formula.syntax import Syntax

_CUES = lexicon.scanner(lexicon.CUES)
_FLAGS = {name: re.compile(lexicon.pattern(words)) for name, words in lexicon.FLAGS.items()}
_cues_in = lexicon.remembering(_CUES)
_conventions_in = lexicon.remembering(lexicon.scanner(lexicon.CONVENTIONS))
_SOLVES = ("solves", "optimum", "optimises", "rests")
_ONLY_HINTS = ("aside", "couples", "null", "alternative", "guesses", *_SOLVES)
_KNOWN_WORDS = re.compile(
    "|".join(
        lexicon.pattern(each)
        for table in (
            lexicon.LAWS,
            lexicon.CURVATURES,
            lexicon.CUES,
            lexicon.DESCRIPTIONS,
            lexicon.FLAGS,
        )
        for each in table.values()
        if all(each is not lexicon.FLAGS[name] for name in _ONLY_HINTS)
    )
)
_OF_SOLVING = re.compile(
    "|".join(map(lexicon.pattern, (lexicon.OF_SOLVING, *map(lexicon.FLAGS.__getitem__, _SOLVES))))
)
_HINTS = lexicon.scanner(lexicon.HINTS)
_ARROWS = {sign: re.compile(lexicon.pattern(words)) for sign, words in lexicon.ARROWS.items()}
_ABBREVIATION = r"(?<!\bi\.e)(?<!\be\.g)(?<!\bs\.t)(?<!\b[Ee]q)(?<!w\.r\.t)(?<!\bcf)(?<!i\.i\.d)"
_BOUNDARY = re.compile(rf"({_ABBREVIATION}[.!?][)”]?(?=\s|$)|[。！？．]|\n[ \t]*\n)")
_GOES_ON = re.compile(r"\s*(?:[a-z,;，]|Here|Where|其中|这里|式中|ここで|ただし|と)")
_QUALIFIES = re.compile(r"\s*(?:[Ww]here|Here|with|for|其中|这里|式中|ここで|ただし)")
_IN_BRACKETS = re.compile("[(（][^()（）]{1,60}[)）]")
_CITATION = re.compile(r"\\(?:eq)?ref\{([^}]*)\}")
PASSING_CUES = frozenset({"either", "so_that", "reason"})  # they keep the cue before them in force
CONSEQUENCE_CUES = PASSING_CUES | {"follows"}
HYPOTHESIS_CUES = frozenset({"assumes", "defines", "where", "local"})
MAX_FORMULAS = 500
Stream = list[str | list[Clause]]  # prose, and the clauses of each formula


@dataclass(frozen=True)
class Mention:
    """A chain in its sentence."""

    chain: Chain
    mark: str  # the character that stands for it in the sentence's text
    cue: str  # a key of `lexicon.CUES`, or "" for none
    under: str  # the last cue that was not "either"
    before: str  # the words since the previous formula
    after: str  # and those up to the next
    onward: str  # and those that follow, past the next
    arrow: Arrow | None  # that leads to it
    leads_on: bool  # an arrow follows
    qualifies: bool  # it is in a clause, such as "where ...", that bears on what came before

    @property
    def is_consequence(self) -> bool:
        return bool(self.arrow or {self.cue, self.under} & CONSEQUENCE_CUES)


@dataclass
class Sentence:
    pieces: list[str | Chain | Arrow] = field(default_factory=list)
    inherited: Sentence | None = None  # words that introduce it, but end in a full stop
    opens_paragraph: bool = False
    is_a_question: bool = False
    # Flags and hints from the next sentence, if that speaks of this.
    borrowed: frozenset[str] = frozenset()

    @cached_property
    def text(self) -> str:
        """In lower case, with one private character for each chain."""
        marks = map(chr, range(lexicon.FIRST_FORMULA, lexicon.LAST_FORMULA))
        parts = (
            next(marks) if isinstance(piece, Chain) else piece if isinstance(piece, str) else " "
            for piece in self.pieces
        )
        return lexicon.ITEM_LABEL.sub("", " ".join("".join(parts).lower().split()))

    @property
    def has_relations(self) -> bool:
        return any(isinstance(piece, Chain) and piece.links for piece in self.pieces)

    @property
    def written(self) -> list[Syntax]:
        return [side.syntax for each in self.mentions for side in each.chain.sides]

    @property
    def is_fragment(self) -> bool:
        """A symbol and a word or two, as in a table's cell."""
        return (
            re.fullmatch(f"{lexicon.FORMULA}(?: [a-z-]+){{1,2}}", self.text) is not None
            and " is " not in self.text
        )

    @cached_property
    def confinement(self) -> str:
        """Words with no formula that confine it to a case: "for a small step", "at the origin"."""
        for found in lexicon.CONFINES.finditer(self.text):
            clause = re.split("[,，;:：]| then ", self.text[found.end() :])[0]
            marks = re.findall(lexicon.FORMULA, clause)
            sizes = [
                m
                for m in self.mentions
                if m.mark in marks and r"\times" in m.chain.first.latex and not m.chain.links
            ]
            if len(marks) == len(sizes) and (sizes or lexicon.CONFINES_NOTHING.sub("", clause)):
                return found[0] + re.sub(lexicon.FORMULA, "...", clause)
        return self.inherited.confinement if self.inherited else ""

    @property
    def continues(self) -> bool:
        """It is presented as a consequence of what came before."""
        return any(each.is_consequence for each in self.mentions)

    @property
    def argues_in_words(self) -> bool:
        """Words that are not read say something of its symbols, and lead to its first relation."""
        first = next((each for each in self.mentions if each.chain.links), None)
        found = first and lexicon.REASON_IN_WORDS.match(self.text.partition(first.mark)[0])
        words = found[found.lastgroup or 0] if found else ""
        is_of_them = found and (found["property"] or lexicon.REFERS_BACK.search(words))
        return bool(is_of_them) and _has_unknown_words(words)

    @property
    def moves_on(self) -> bool:
        """Words that are not read start a paragraph, or set a scene before a comma."""
        opening = re.split(lexicon.FORMULA, self.text)[0]
        is_set_off = self.opens_paragraph or bool(re.search("[,，]", opening))
        return is_set_off and _has_unknown_words(opening) and not self.continues

    @property
    def opens_with_condition(self) -> bool:
        """Unlike "A is symmetric if ...", which supposes nothing that a "then" could take up."""
        at = next((start for start, _, name in self.cues if name == "local"), 0)
        opening = self.text[:at]
        is_brief = len(opening.split()) < 3 or opening.rstrip().endswith((",", "，"))
        return is_brief and not re.search(lexicon.FORMULA + "| is ", opening)

    @property
    def states_an_implication(self) -> bool:
        """ "Recall that P implies Q" asserts neither."""
        first = next((each for each in self.mentions if each.chain.links), None)
        is_cited = first is not None and (first.cue == "states" or "replaces" in self.flags)
        return first is not None and first.leads_on and is_cited

    @property
    def stream(self) -> Stream:
        return [piece if isinstance(piece, str) else [piece] for piece in self.pieces]

    @cached_property
    def flags(self) -> frozenset[str]:
        own = _flags_in(self.text)
        # "(we do not assume symmetry)" denies nothing outside its brackets.
        outside = _IN_BRACKETS.sub(lambda found: "" if hints_in(found[0]) else found[0], self.text)
        if "denies" in own and not _FLAGS["denies"].search(outside):
            own -= {"denies"}
        own |= set(self._hypotheses_named())
        if _has_unknown_words(_OF_SOLVING.sub(" ", self.text)):
            own |= {"says_more"}  # than that something is solved, or follows
        own |= self.borrowed | ({"denies"} if self.is_a_question else set())
        return own | self.inherited.flags if self.inherited else own

    def _hypotheses_named(self) -> Iterator[str]:
        """As in "under `H_0`"."""
        for words, piece in itertools.pairwise(self.pieces):
            is_under = isinstance(words, str) and words.lower().split()[-1:] == ["under"]
            name = piece.first.syntax if is_under and isinstance(piece, Chain) else None
            if name and name.kind == "sub" and name.head in ("H", r"\mathcal{H}"):
                yield "null" if name.text == "0" else "alternative"

    def flags_at(self, mention: Mention) -> frozenset[str]:
        """A negation reaches no further than its own clause."""
        flags = self.flags | ({"recalls"} if self.states_an_implication else set())
        flags |= {"follows"} if mention.cue == "follows" or mention.arrow else set()
        if mention.cue == "remarks":
            return flags | {"negates"}
        if "negates" in flags:
            clauses = lexicon.NEW_SUBJECT.split(self.text)
            if not any(mention.mark in c and _FLAGS["negates"].search(c) for c in clauses):
                return flags - {"negates"}
        return flags

    @cached_property
    def hints(self) -> frozenset[str]:
        own = hints_in(self.text)
        introduction = self.inherited if self.inherited and not self.inherited.mentions else None
        return own | introduction.hints if introduction else own

    @property
    def conventions(self) -> list[str]:
        return [found.lastgroup or "" for found in _conventions_in(self.text)]

    @cached_property
    def has_unknown_words(self) -> bool:
        """Whether it may say something that we do not hear."""
        return _has_unknown_words(self.text) or (
            self.inherited is not None and self.inherited.has_unknown_words
        )

    @cached_property
    def variables(self) -> tuple[Syntax, ...]:
        """Those after words such as "as a function of"."""
        marks = "".join(found[0] for found in lexicon.VARIES.finditer(self.text))
        named = (each.chain.first.syntax for each in self.mentions if each.mark in marks)
        own = tuple(item for each in named for item in each.items if item.symbol)
        return own or (self.inherited.variables if self.inherited else ())

    @cached_property
    def citations(self) -> list[str]:
        prose = "".join(piece for piece in self.pieces if isinstance(piece, str))
        return _CITATION.findall(prose) + (self.inherited.citations if self.inherited else [])

    @cached_property
    def cues(self) -> list[tuple[int, int, str]]:
        found = _cues_in(self.text)
        return [(*each.span(), each.lastgroup or "") for each in found if not self._is_idle(each)]

    def _is_idle(self, cue: re.Match[str]) -> bool:
        """In "the estimate for x" and "multiply with A", the words introduce no hypothesis."""
        if cue[0] not in ("for", "with", "at"):
            return False
        if not re.match(f" ?{lexicon.FORMULA}", self.text[cue.end() : cue.end() + 2]):
            return False
        if cue[0] != "at" and not self.text[: cue.start()].strip(" ,;("):
            return False
        marks = re.findall(lexicon.FORMULA, self.text[: cue.end() + 2])
        chains = [piece for piece in self.pieces if isinstance(piece, Chain)]
        return len(marks) <= len(chains) and not chains[len(marks) - 1].links

    def cue_at(self, position: int) -> tuple[str, str]:
        """The cue in force at a place in the text, and the last one that was not "either"."""
        cue = under = ""
        since = 0
        if (lead := self.inherited) and not lead.has_relations:
            last = lead.cue_at(len(lead.text))
            # "Let A be square." is complete in itself, and "Solve for x." is not.
            cue, under = last if not lead.mentions or last[0] == "follows" else (cue, under)
        for at, _, name in self.cues:
            if at >= position:
                break
            # "Let A satisfy ..." states a hypothesis, and "let A have ..." states no result.
            new_clause = name == "states" and self.text[:at].rstrip().endswith((",", "，"))
            if name in ("imposes", "states", "where") and under == "assumes" and not new_clause:
                continue
            # "We get the system ..." only names what follows.
            if (
                name == "imposes"
                and cue in ("follows", "reason")
                and not re.search("[,，;]", self.text[since:at])
            ):
                continue
            since = at
            cue, under = name, under if name in PASSING_CUES else name
        return cue, under

    @cached_property
    def mentions(self) -> list[Mention]:
        places = [found.start() for found in re.finditer(lexicon.FORMULA, self.text)]
        chains = [at for at, piece in enumerate(self.pieces) if isinstance(piece, Chain)]
        relations = [at for at in chains if self._chain(at).links]
        mentions: list[Mention] = []
        stated = False  # a formula has been put forward, so a hypothesis now looks back
        left_clause = False  # the last formula stood outside the clause of the cue before it
        for number, (at, place) in enumerate(zip(chains, places, strict=False)):
            chain = self._chain(at)
            before = self.text[places[number - 1] + 1 if number else 0 : place]
            cue, under = self.cue_at(place)
            same_formula = mentions and mentions[-1].chain.formula is chain.formula
            subordinate = cue in ("local", "where", "either", "reason") and not stated
            subordinate |= chain.formula.display and self._is_after_a_participle(place)
            ends_sentence = chain.formula.display or at in relations[-1:]
            is_uncued = not _CUES.search(before)
            follows_main = left_clause and is_uncued and chain.formula.display
            left_clause = False
            if (same_formula and not before.strip()) or follows_main:
                cue, under = mentions[-1].cue, mentions[-1].under
                left_clause = follows_main
            elif subordinate and ends_sentence and _is_main_clause(chain, before):
                cue = under = "follows" if under == "follows" else "states"
                left_clause = True
            elif cue in HYPOTHESIS_CUES and _is_after_the_clause(
                chain,
                before,
                "local" if self.text.startswith("with ") else cue,
                is_last=at in relations[-1:],
            ):
                cue = under = ""
                left_clause = True
            elif chain.formula.display and cue == "assumes" and self._is_weak_cue(place):
                cue = under = ""
            if chain.formula.display and not chain.first.tokens:  # it goes on with a chain
                shown = [each for each in mentions if each.chain.formula.display]
                cue, under = (shown[-1].cue, shown[-1].under) if shown else (cue, under)
            if lexicon.TRAILING_DEFINES.match(self.text, place + 1):
                cue = under = "defines"
            if lexicon.BEFORE_A_CENTRE.search(before) and not chain.formula.display:
                cue = "remarks"
            qualifies = stated and cue in ("where", "local", "reason")
            stated |= (
                bool(chain.links)
                and not qualifies
                and cue != "reason"
                and under not in ("local", "where")
            )
            arrow, leads_on = self._arrow(at, -1), self._arrow(at, 1) is not None
            mark = self.text[place]
            after = self.text[place + 1 : [*places, None][number + 1]]
            onward = self.text[place + 1 : place + 200]
            mentions.append(
                Mention(chain, mark, cue, under, before, after, onward, arrow, leads_on, qualifies)
            )
        return mentions

    def _is_after_a_participle(self, place: int) -> bool:
        """As in "Setting [formula], [display]", where the display must be the main clause."""
        cues = [(at, end) for at, end, _ in self.cues if at < place]
        is_one = len(cues) == 1 and not cues[0][0] and self.text[: cues[0][1]].endswith("ing")
        return is_one and not re.search(lexicon.FORMULA, self.text[place + 1 :])

    def _is_weak_cue(self, place: int) -> bool:
        """Whether the words that suppose a formula stand apart from it, and are weak ones."""
        cues = [(at, end) for at, end, name in self.cues if at < place and name == "assumes"]
        is_weak = all(self.text[at:end] in lexicon.WEAK_CUES for at, end in cues)
        return bool(cues) and is_weak and len(self.text[cues[-1][1] : place].strip()) > 2

    def _chain(self, at: int) -> Chain:
        piece = self.pieces[at]
        assert isinstance(piece, Chain)
        return piece

    def _arrow(self, at: int, direction: int) -> Arrow | None:
        at += direction
        while 0 <= at < len(self.pieces):
            piece = self.pieces[at]
            if not isinstance(piece, str) or piece.strip(" \n,"):
                return piece if isinstance(piece, Arrow) else None
            at += direction
        return None


@lru_cache(lexicon.REMEMBERED)
def _flags_in(text: str) -> frozenset[str]:
    return frozenset(name for name, words in _FLAGS.items() if words.search(text))


@lru_cache(lexicon.REMEMBERED)
def _has_unknown_words(text: str) -> bool:
    return bool(lexicon.CONFINES_NOTHING.sub("", _KNOWN_WORDS.sub(" ", text)))


@lru_cache(lexicon.REMEMBERED)
def hints_in(words: str) -> frozenset[str]:
    return frozenset(found.lastgroup or "" for found in _HINTS.finditer(words.lower()))


def _is_main_clause(chain: Chain, before: str) -> bool:
    """In "For any A, [formula]", a comma is all that ends the hypothesis."""
    states = chain.links and chain.links[0].sign.text not in (r"\in", r"\sim", ":")
    return bool(states) and before.rstrip().endswith((",", ":", "，", "："))


def _is_after_the_clause(chain: Chain, before: str, cue: str, *, is_last: bool) -> bool:
    """As in "For any x, the theorem says [display]" and "For an input x the loss is [formula]"."""
    if not _is_main_clause(chain, ",") or cue == "defines":
        return False
    if cue == "local" and is_last and lexicon.NAMES_A_VALUE.match(before):
        return not _CUES.search(before)
    clause = (lexicon.NEW_CLAUSE if cue == "local" else lexicon.LEADS_TO_A_FORMULA).search(before)
    return chain.formula.display and clause is not None and not _CUES.search(clause[0])


def split_sentences(stream: Stream) -> list[Sentence]:
    sentences = list(_sentences(stream))
    for sentence, following in itertools.pairwise(sentences):
        opening = re.split(lexicon.FORMULA, following.text)[0]
        if lexicon.LOOKS_BACK.match(opening) and _FLAGS["denies"].search(opening):
            sentence.borrowed |= {"denies"}
        is_an_item = following.opens_paragraph and following.has_relations
        if is_an_item and (_FLAGS["asks"].search(sentence.text) or "asks" in sentence.borrowed):
            following.borrowed |= set() if following.continues else {"asks", "denies"}
        explains = lexicon.EXPLAINS.match(opening) or following.is_fragment
        if explains and not following.has_relations:
            sentence.borrowed |= following.hints
    return sentences


def _sentences(stream: Stream) -> Iterator[Sentence]:
    sentence, previous = Sentence(), None
    pause = ""  # a full stop or a blank line, whose effect depends on what comes next
    after_display = blank_line = False
    for piece in _pieces(stream):
        if isinstance(piece, str) and _BOUNDARY.fullmatch(piece):
            pause = (pause or "¶") if piece.isspace() else "."
            blank_line = piece.isspace()
            sentence.is_a_question |= piece[0] in "?？"
            continue
        if isinstance(piece, str) and not piece.strip():
            sentence.pieces.append(" ")
            continue
        display = isinstance(piece, Arrow) or (isinstance(piece, Chain) and piece.formula.display)
        if isinstance(piece, _Inner):
            ends = pause == "."
        elif isinstance(piece, str) and after_display:
            ends = not (_QUALIFIES if pause == "." else _GOES_ON).match(piece)
        else:
            ends = pause == "." or (pause == "¶" and not display)
        if isinstance(piece, str) and (turn := _next_case(sentence, piece)):
            ends, piece = True, piece[turn.end() :]
        if (ends or len(sentence.pieces) > 3 * MAX_FORMULAS) and sentence.pieces:
            yield sentence
            previous = sentence if not after_display else None
            leads_in = previous is not None and previous.text == "assumption"
            sentence = Sentence([], previous if display or leads_in else None, blank_line)
        if isinstance(piece, Chain) and piece.links:
            _spell_arrow(sentence, piece)
        sentence.pieces += [" ", piece] if pause or display else [piece]
        pause, blank_line = "", False
        after_display = display or (after_display and isinstance(piece, _Inner))
    if sentence.pieces:
        yield sentence


def _next_case(sentence: Sentence, words: str) -> re.Match[str] | None:
    """In "if P then Q, and otherwise R", each case is as good as a sentence."""
    if not (turn := lexicon.NEXT_CASE.match(words)):
        return None
    opening = "".join(piece for piece in sentence.pieces[:2] if isinstance(piece, str))
    relations = sum(isinstance(piece, Chain) and bool(piece.links) for piece in sentence.pieces)
    return turn if relations > 1 and lexicon.FIRST_CASE.search(opening.strip().lower()) else None


def _spell_arrow(sentence: Sentence, chain: Chain) -> None:
    """Put an arrow in place of words such as "if and only if" between two relations."""
    pieces = sentence.pieces
    at = next((at for at in reversed(range(len(pieces))) if not isinstance(pieces[at], str)), -1)
    before = pieces[at] if at >= 0 else None
    said = " ".join("".join(p for p in pieces[at + 1 :] if isinstance(p, str)).lower().split())
    for sign, words in _ARROWS.items():
        if isinstance(before, Chain) and before.links and words.fullmatch(said.strip(" ,，")):
            start = chain.links[0].sign.start
            pieces[at + 1 :] = [Arrow(Token(sign, start, start))]


class _Inner(str):
    """Words inside a formula. They end a sentence only with a full stop."""


def _pieces(stream: Stream) -> Iterator[str | Chain | Arrow]:
    for item in stream:
        if isinstance(item, str):
            yield from filter(None, _BOUNDARY.split(item))
            continue
        for clause in item:
            if isinstance(clause, Words):
                for part in filter(None, _BOUNDARY.split(clause.text)):
                    yield part if _BOUNDARY.fullmatch(part) else _Inner(part)
            else:
                yield clause
