"""How long what is known lasts: through a section, a theorem and its proof, or one sentence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from derive.meaning.discourse.events import Open, Retract, Section, Speak
from derive.meaning.discourse.ledger import Ledger, Origin
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import LAW_SIGNS, About, Declaration, Fact, Remark, Standing
from derive.meaning.shapes.statements import PROPERTIES
from derive.read.formula.syntax import Syntax

_NEGATED = {"<": r"\ge", ">": r"\le", r"\le": ">", r"\ge": "<", "=": r"\neq", r"\neq": "="}
_NEGATED |= {
    "positive": r"\le",
    "nonnegative": "<",
    "negative": r"\ge",
    "even": "odd",
    "odd": "even",
}
_EXCLUDES = {"=": (r"\neq", "<", ">"), r"\neq": ("=",), r"\le": (">",), r"\ge": ("<",)}
_EXCLUDES |= {"<": ("=", ">", r"\ge"), ">": ("=", "<", r"\le")}
_ALIKE = (
    {"matrix", "square"},
    {"vector", "row"},
    {"scalar", "size", "index"},
    {"function", "density"},
)


@dataclass
class _Part:
    """A section or a block that is still open."""

    kind: str
    level: int
    fact: int  # the number of the last fact before it
    sentence: int
    marked: bool = True
    lasts: bool = False  # what it introduces outlasts it
    has_claims: bool = False
    # The declarations that it made, and what each replaced.
    declared: dict[str, tuple[Declaration, Origin] | None] = field(default_factory=dict)


class Lifetimes:
    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.sentence = 0
        self.speech = Speak(keeps_conditions=False)
        self._latest_claim = -1  # the number of its sentence
        self._before_sentence = 0  # the number of the last fact before it
        self._sections: list[_Part] = []
        self._blocks: list[_Part] = []
        self._theorem: _Part | None = None  # a statement that has ended, until its proof has too
        self._case: int | None = None  # the last fact before an example or a case
        self._conditions: list[int] = []  # the facts that an "if" supposes
        self._in_passing: list[int] = []  # values that are only named, until their paragraph ends
        self._provisional: list[int] = []
        self._under_the_null: list[int] = []
        self._declared_in_passing: dict[str, Declaration | None] = {}  # with what each replaced

    def origin(self) -> Origin:
        return Origin(self.sentence, self.speech.supplied)

    @property
    def in_statement(self) -> bool:
        return bool(self._blocks) and self._blocks[-1].kind == "statement"

    def note_claim(self) -> None:
        self._latest_claim = self.sentence
        for part in self._sections[-1:]:
            part.has_claims = True

    # Sentences

    def speak(self, speech: Speak) -> None:
        if not speech.supplied:
            if not speech.keeps_conditions:
                self._conditions += self._concluded() if speech.opens_with_if else ()
                self._retire(self._conditions, certain=speech.opens_with_if)
                self._restore_declarations()
            if speech.opens_paragraph:
                self._retire(self._in_passing, certain=False)
            if speech.moves_on:
                self._retire(self._provisional, certain=False)
            if "alternative" in speech.flags:
                self._retire(self._under_the_null, certain=False)
            if self._theorem and not self._blocks:
                self._end_theorem()
        if "aside" in self.speech.flags:
            said = self.ledger.since(self._before_sentence)
            self._retire([each.number for each in said], certain=False)
        self.speech, self._before_sentence = speech, self.ledger.count
        self.sentence += 1

    def add(
        self, fact: Fact, *, passing: bool = False, named: bool = False, derived: bool = False
    ) -> int:
        """`passing` is for what an "if" supposes, and `named` for a value in running text."""
        ledger, origin = self.ledger, self.origin()
        origin.is_derived = derived
        keys = [each.symbol or "" for side in fact.sides for each in side.symbols()]
        declared = [ledger.declared_at[key] for key in keys if key in ledger.declarations]
        is_later = bool(declared) and all(each.sentence < self.sentence for each in declared)
        origin.is_a_case = not origin.supplied and (is_later or fact.is_special_value)
        number = ledger.add(fact, origin)
        is_supposed = fact.standing is Standing.STATED and not fact.definition
        if "provisional" in self.speech.flags and (is_supposed or fact.is_special_value):
            origin.is_a_case = True
            self._provisional.append(number)
        if passing and not self.in_statement and not origin.supplied:
            self._conditions.append(number)
            named = fact.is_special_value
        if "null" in self.speech.flags and not (fact.definition and fact.right.size > 3):
            self._under_the_null.append(number)  # unlike a test statistic, which keeps its name
        if named:
            self._in_passing.append(number)
        return number

    def _concluded(self) -> list[int]:
        """What the last sentence says under its "if", which the next "if" does not share."""
        said = self.ledger.since(self._before_sentence)
        first = min(self._conditions, default=self.ledger.count)
        return [e.number for e in said if e.number > first and e.standing is Standing.EARLIER]

    def _retire(self, numbers: list[int], *, certain: bool) -> None:
        """End some hypotheses, and with them what was derived while they held."""
        ledger = self.ledger
        ended = [ledger.facts[number] for number in numbers if number in ledger.facts]
        numbers.clear()
        for fact in (*ended, *self._derived_from(ended)):
            if certain:
                ledger.remove(fact.number)
            else:
                ledger.lower(fact.number, Standing.LAPSED)

    def _restore_declarations(self) -> None:
        while self._declared_in_passing:
            key, old = self._declared_in_passing.popitem()
            self.ledger.declarations.pop(key, None)
            if old:
                self.ledger.set_declaration(key, old, self.origin())

    def _derived_from(self, ended: list[Fact]) -> Iterator[Fact]:
        ledger = self.ledger
        for hypothesis in (each for each in ended if each.standing <= Standing.LAPSED):
            stems = set(ledger.names.values(*hypothesis.sides) or hypothesis.stems)
            own = ledger.origins[hypothesis.number].sentence
            for fact in ledger.since(hypothesis.number)[:200]:
                key = fact.definition.key if fact.definition else ""
                is_first_value = bool(key) and ledger.defined[key][0] == fact.number
                is_for_it = (
                    hypothesis.is_special_value and ledger.origins[fact.number].sentence == own
                )
                reaches = stems & fact.stems or (key and not is_first_value)
                is_derived = fact.standing is not Standing.STATED and not is_first_value
                if is_for_it or (reaches and is_derived):
                    yield fact

    def retract(self, event: Retract) -> None:
        ledger = self.ledger
        about = None if event.about is None else self._reach(event.about)
        recent = ledger.since(max(ledger.count - 200, 0))
        found = [
            fact
            for fact in (recent if about is None else ledger.mentioning(about))
            if self._is_retracted(fact, event, about)
        ]
        if event.only_cases and event.certain and self._case is not None:
            found += [each for each in ledger.since(self._case) if self._is_a_case(each)]
            self._case = None
        found = found[-1:] if event.only_last else found
        self._retire([each.number for each in found], certain=event.certain)
        if event.negate and found and found[0].sign in _NEGATED:
            opposite = Fact(_NEGATED[found[0].sign], *found[0].sides, line=found[0].line)
            self.add(opposite, passing=True)

    def end_opposites(self, new: Fact) -> None:
        """`i \\neq j` after `i = j` opens the other case."""
        opposites = [
            each.number
            for each in self.ledger.mentioning(new.mentions)
            if each.standing in (Standing.STATED, Standing.LAPSED)
            if not self.ledger.origins[each.number].supplied
            if each.sides == new.sides and new.sign in _EXCLUDES.get(each.sign, ())
        ]
        self._retire(opposites, certain=True)

    def _reach(self, roots: Iterable[Syntax]) -> set[str]:
        stems = set(trees.stems_of(roots))
        keys = {key for root in roots for key in trees.keys(root)}
        return stems.union(*(f.stems for key in keys for f in self.ledger.values_of(key)))

    def _is_a_case(self, fact: Fact) -> bool:
        is_supposed = (
            fact.standing is Standing.STATED and self.ledger.origins[fact.number].is_a_case
        )
        is_a_value = fact.definition is None or fact.is_special_value
        return (
            (is_supposed and is_a_value)
            or fact.standing is Standing.LAPSED
            or fact.number in self._conditions
        )

    def _is_an_example(self, fact: Fact) -> bool:
        """`x = 0`, or `x^0 = (1, 2)`."""
        is_literal = fact.sign == "=" and len(fact.stems) == 1 and not trees.stems(fact.right)
        is_own = fact.number in self.ledger.facts and not self.ledger.origins[fact.number].supplied
        return (
            is_own and is_literal and fact.left.size < 6 and "postfix" not in trees.kinds(fact.left)
        )

    def _is_retracted(self, fact: Fact, event: Retract, about: set[str] | None) -> bool:
        origin = self.ledger.origins[fact.number]
        if origin.supplied or origin.sentence == self.sentence:
            return False
        if event.properties & {"law", "moments"}:
            signs = LAW_SIGNS if "law" in event.properties else ("distributed", "mean", "variance")
            return fact.sign in signs and trees.stems(fact.left) <= (about or set())
        if about is not None and not (self.ledger.names.values(*fact.sides) or fact.stems) <= about:
            return False
        if event.only_cases:
            return self._is_a_case(fact)
        if fact.standing not in (Standing.STATED, Standing.LAPSED):
            return False
        if fact.definition and not fact.is_special_value:
            return False
        return not event.properties or any(_may_say(fact, each) for each in event.properties)

    # Symbols

    def declare(
        self, symbol: Syntax, new: Declaration, *, anew: bool, passing: bool = False
    ) -> None:
        ledger = self.ledger
        key = ledger.names.key(symbol)
        old, origin = ledger.declarations.get(key), ledger.declared_at.get(key)
        # A comment above a "let" speaks of the symbol that the "let" introduces.
        is_own = origin is not None and (origin.sentence == self.sentence or bool(origin.supplied))
        anew &= not is_own and (
            old is not None or key in ledger.defined or self._is_discussed(symbol)
        )
        if old and _refines(old, new) and (old.firm or not anew):
            if not anew:
                return
            new = old if old.sizes else new
        differs = old and replace(old, firm=True) != new and not _refines(new, old) and not is_own
        # Parts (a) and (b) of a question may each declare it, before either is answered.
        is_one_of_two = origin is not None and self._latest_claim < origin.sentence
        if anew or differs:
            self.forget(symbol)
        if differs and old and old.firm and (is_one_of_two or not anew):
            new = replace(new, firm=False)  # it may have this shape only in passing
        for part in (*self._sections[-1:], *self._blocks[-1:]):
            part.declared.setdefault(key, (old, origin) if old and origin else None)
        if passing and not self.in_statement:
            self._declared_in_passing.setdefault(key, old)
        if key != symbol.symbol:
            ledger.declarations.pop(symbol.symbol or "", None)
        ledger.set_declaration(key, new, self.origin())

    def _is_discussed(self, symbol: Syntax) -> bool:
        return bool(self.ledger.mentioning([letters.stem(symbol.head)], 1))

    def forget(
        self, symbol: Syntax, *, keep_hypotheses: bool = False, only_earlier: bool = False
    ) -> None:
        """The symbol means something else now, or than it did in the sections before."""
        heading = max((part.fact for part in self._sections), default=0)
        ledger, stem, names = self.ledger, letters.stem(symbol.head), self.ledger.names
        key = names.key(symbol)
        for fact in ledger.mentioning([stem], None):
            origin = ledger.origins[fact.number]
            is_kept = origin.sentence == self.sentence or origin.supplied == "setting"
            is_kept |= origin.supplied == "comment" and key not in ledger.declarations
            is_kept |= keep_hypotheses and fact.standing is Standing.STATED and fact.sign != "="
            is_kept |= only_earlier and fact.number > heading
            own = fact.definition.parameters or () if fact.definition else ()
            written = (each for side in fact.sides for each in side.symbols() if each not in own)
            if not is_kept and any(self._is_of(each, symbol, key) for each in written):
                ledger.remove(fact.number)
        if not only_earlier and (symbol.kind == "name" or key != symbol.symbol):
            remarks = ledger.remarks[stem]
            ledger.remarks[stem] = {each: at for each, at in remarks.items() if at == self.sentence}

    def _is_of(self, written: Syntax, symbol: Syntax, key: str) -> bool:
        names = self.ledger.names
        if key in (written.symbol, trees.family_key(written)):
            return True
        is_a_part = written.kind == "sub" and not names.knows(written.symbol or "")
        return (
            is_a_part
            and not names.knows(trees.family_key(written))
            and key in trees.wholes(written)
        )

    # Blocks and sections

    def _part(self, kind: str, level: int = 0, *, marked: bool = True) -> _Part:
        return _Part(kind, level, self.ledger.count, self.sentence, marked)

    def open(self, event: Open) -> None:
        self._retire(self._conditions, certain=False)
        blocks = self._blocks
        if event.part == "case":
            if self._case is not None:
                cases = filter(self._is_a_case, self.ledger.since(self._case))
                self._retire([each.number for each in cases], certain=False)
            self._case = self.ledger.count
        elif not event.marked and blocks and blocks[-1].marked:  # the block's own name
            blocks[-1].lasts |= event.part == "convention"
            blocks[-1].kind = "convention" if blocks[-1].lasts else blocks[-1].kind
        else:
            if blocks and not blocks[-1].marked:
                self.close()
            if event.part == "proof":
                self._begin_proof()
            else:
                self._end_theorem()
            if event.part != "convention":
                blocks.append(self._part(event.part, marked=event.marked))

    def _begin_proof(self) -> None:
        """A proof may not use the statement that it proves."""
        for fact in self.ledger.since(self._theorem.fact) if self._theorem else ():
            if self.ledger.origins[fact.number].is_derived:
                self.ledger.lower(fact.number, Standing.DOUBTED)

    def close(self) -> None:
        if not self._blocks:
            return
        self._retire(self._conditions, certain=False)
        block = self._blocks.pop()
        if block.kind == "statement":
            self._end_theorem()
            self._theorem = block
        elif not block.lasts:
            self._end(block)
            if not self._blocks:
                self._end_theorem()

    def _end_theorem(self) -> None:
        theorem, self._theorem = self._theorem, None
        if theorem:
            self._end(theorem)

    def _end(self, block: _Part) -> None:
        ledger = self.ledger
        facts = [
            each for each in ledger.since(block.fact) if not ledger.origins[each.number].supplied
        ]
        supposed = (each for each in facts if each.standing in (Standing.STATED, Standing.LAPSED))
        self._retire(
            [f.number for f in supposed if not f.definition or f.is_special_value], certain=True
        )
        for fact in facts:
            ledger.lower(fact.number, Standing.DISTANT)
        for key, old in block.declared.items():
            if old:
                ledger.set_declaration(key, *old)
            else:
                ledger.unsettle(key)

    def section(self, event: Section) -> None:
        ledger = self.ledger
        if self._blocks and not self._blocks[-1].marked:
            self.close()
        self._retire(self._conditions, certain=event.is_general)
        self._retire(self._in_passing, certain=False)
        self._case = None
        while self._sections and self._sections[-1].level >= event.level:
            self._end_section(self._sections.pop(), certain=event.is_general)
        for part in self._sections[-1:]:
            self._put_behind(part, definitions=False)
        self._sections.append(self._part("case" if event.is_a_case else "section", event.level))
        self._sections[-1].lasts = event.sets_the_scene and not event.is_a_case
        ledger.usage = event.usage
        ledger.conventions = {name: True for name, lasts in ledger.conventions.items() if lasts}
        for stem, remarks in list(ledger.remarks.items()):
            ledger.remarks[stem] = {
                r: at
                for r, at in remarks.items()
                if r.about is not About.MENTIONED and not self._is_passing(r)
            }

    def _is_passing(self, remark: Remark) -> bool:
        """What is said of a symbol with no declaration ends a page or so later, at a heading."""
        is_open = remark.about in (About.UNKNOWN, About.NOT_REAL, About.DEPENDS)
        lasts = self.sentence - self.ledger.remarks[remark.stem][remark] < 40
        return is_open and not lasts and remark.stem not in self.ledger.declarations

    def _put_behind(self, part: _Part, *, definitions: bool) -> None:
        for fact in self.ledger.since(part.fact):
            is_own = fact.definition is None and fact.standing is Standing.EARLIER
            is_value = definitions and fact.definition is not None
            if (is_own or is_value) and not self.ledger.origins[fact.number].supplied:
                self.ledger.lower(fact.number, Standing.DISTANT)

    def _end_section(self, part: _Part, *, certain: bool) -> None:
        ledger = self.ledger
        lasts = part.kind != "case" and (part.lasts or not part.has_claims)
        facts = ledger.since(part.fact)
        self._retire([f.number for f in facts if f.standing is Standing.LAPSED], certain=True)
        examples = [each for each in facts if self._is_an_example(each)]
        self._retire([each.number for each in examples if not part.lasts], certain=True)
        if not lasts:
            cases = [each for each in ledger.since(part.fact) if self._is_a_case(each)]
            cases += [
                f
                for f in ledger.since(part.fact)
                if f.standing is Standing.STATED
                and f.sign == "="
                and not f.definition
                and not ledger.origins[f.number].supplied
            ]
            self._retire([each.number for each in cases], certain=certain)
            for key in part.declared:
                if key in ledger.declarations and not ledger.declared_at[key].supplied:
                    ledger.unsettle(key)
        self._put_behind(part, definitions=not lasts)


def _may_say(fact: Fact, name: str) -> bool:
    """Whether a hypothesis may be the one that a word such as "symmetric" speaks of."""
    if fact.sign in PROPERTIES:
        return name[:5] in fact.sign or (name == "symmetric" and "definite" in fact.sign)
    if fact.sign == "=":
        has_transpose = any("postfix" in trees.kinds(side) for side in fact.sides)
        return has_transpose == (name in ("symmetric", "orthogonal", "skew"))
    if fact.sign in (r"\succ", r"\succeq", r"\prec", r"\preceq"):
        return name == "symmetric" or "definite" in name
    return name in ("positive", "negative", "nonnegative", "nonzero")


def _refines(old: Declaration, new: Declaration) -> bool:
    """Whether `new` says nothing of the shape that `old` does not."""
    alike = any({old.kind, new.kind} <= kinds for kinds in _ALIKE)
    if old.kind == "matrix" and new.kind in ("vector", "row"):
        alike = any(size.text == "1" for size in old.sizes)
    narrower = (new.kind == "square" and not old.sizes) or new.kind in ("size", "index")
    is_same = replace(old, firm=True) == new
    narrower |= (old.kind, new.kind) == ("vector", "row")
    says_more = narrower or new.arbitrary or new.is_complex or new.domain is not None
    return alike and not new.sizes and (is_same or not says_more)
