"""Turns a description in words into declarations and hypotheses."""

from __future__ import annotations

from itertools import combinations

from derive.meaning.discourse.knowledge import Knowledge, listed_symbols
from derive.meaning.discourse.utterance import Target
from derive.meaning.prose.descriptions import Description
from derive.meaning.prose.sentences import HYPOTHESIS_CUES
from derive.meaning.scope import letters
from derive.meaning.scope.context import Context, Declaration, Fact, Kind
from derive.meaning.scope.sets import declaration_of
from derive.meaning.shapes.facts import PROPERTIES, SQUARE_PROPERTIES
from derive.read.formula.syntax import Syntax

_NOUN_KINDS: dict[str, Kind] = {
    "row": "row",
    "vector": "vector",
    "matrix": "matrix",
    "square": "square",
    "scalar": "scalar",
    "integer": "index",
    "function": "function",
}
_NOT_OF_MATRICES = ("positive", "nonnegative", "unit")


def record(found: Description, knowledge: Knowledge, *, anew: bool) -> list[Fact]:
    """Gives back what the words assert, and do not suppose: it should follow from what is known."""
    subjects = [
        subject
        for subject in listed_symbols([*map(knowledge.without_shape_subscripts, found.subjects)])
        if subject.kind not in ("number", "dots")
        and not (subject.symbol and letters.is_builtin(subject.head) and not found.unknown)
    ]
    for a, b in combinations(subjects, 2) if "commute" in found.properties else ():
        sides = Syntax("mul", "", (a, b)), Syntax("mul", "", (b, a))
        knowledge.suppose(Fact("=", *sides, line=found.line))
    retract(found.subjects, found.negated, knowledge.context)
    return [fact for subject in subjects for fact in _record_one(subject, found, knowledge, anew)]


def retract(subjects: list[Syntax], properties: list[str], context: Context) -> None:
    """ "A need not be symmetric" ends every hypothesis that says more than A's shape."""
    for fact in list(context.hypotheses) if properties else ():
        own = context.keys(*fact.sides) - context.sizes
        implies = (
            fact.sign in properties or fact.sign not in PROPERTIES or "symmetric" in properties
        )
        if implies and any(own == context.keys(subject) for subject in subjects):
            del context.hypotheses[fact]


def _record_one(
    subject: Syntax, found: Description, knowledge: Knowledge, anew: bool
) -> list[Fact]:
    context, supposed = knowledge.context, found.cue in HYPOTHESIS_CUES
    key = context.key(subject) if subject.symbol else ""
    was_declared = key in context.declarations
    declaration = _declaration(found, subject) if key else None
    if declaration and (declaration.sizes or anew or not _has_value(subject, context)):
        knowledge.declare(subject, declaration, anew=anew)
    has_value = _has_value(subject, context)
    if not has_value and _define_by_words(subject, found, knowledge):
        return []
    facts, unknown = _facts(subject, found, knowledge, has_value)
    if unknown and (not has_value or (supposed and not key)):
        said = (" " if unknown[0].isascii() else "").join(unknown)[:60]
        why = f'line {found.line} describes it in words that are not understood ("{said}")'
        context.mark_unread([key] if key else context.keys(subject), why)
    elif not has_value and (found.role or not (was_declared or found.sizes or supposed)):
        context.vague.add(key)
    if not supposed and (has_value or (was_declared and found.cue in ("follows", "states"))):
        return facts
    for fact in facts:
        knowledge.suppose(fact)
    return []


def _has_value(subject: Syntax, context: Context) -> bool:
    definitions = (context.definitions.get(key) for key in context.keys(subject))
    known = any(each and not context.is_opaque(each.forms[0]) for each in definitions)
    return known or not subject.symbol


def _facts(
    subject: Syntax, found: Description, knowledge: Knowledge, has_value: bool
) -> tuple[list[Fact], list[str]]:
    """The facts that the words state, and the words that state none that we can use."""
    declared = knowledge.context.declarations.get(knowledge.context.key(subject))
    is_matrix = letters.is_capital(subject.head) or not subject.symbol
    is_matrix = declared.kind in ("matrix", "square") if declared else is_matrix
    names = [*found.properties, *(("symmetric", "idempotent") * ("projector" in found.properties))]
    facts, unknown = [], list(found.unknown)
    for name in names:
        if name == "covariance" and is_matrix:
            if not has_value and "between" not in found.prepositions:
                knowledge.covariance(subject, found.line)
        elif name == "nonzero" or (name in PROPERTIES and is_matrix != (name in _NOT_OF_MATRICES)):
            facts.append(Fact(name, subject, line=found.line))
        elif name not in ("projector", "commute", "smooth"):
            unknown.append(name)
    if found.rank is not None:
        facts.append(Fact("=", Syntax("function", "rank", (subject,)), found.rank, line=found.line))
        knowledge.note_sizes(found.rank)
    return facts, unknown


def _define_by_words(subject: Syntax, found: Description, knowledge: Knowledge) -> bool:
    value = None
    if "identity" in found.properties and not found.unknown:
        value = Syntax("name", "I")
    elif "mean" in found.properties and subject.text.startswith(r"\bar{"):
        value = _mean(subject.text[len(r"\bar{") : -1], knowledge.context)
    if value is not None:
        knowledge.define(Target(subject), value, explicit=True)
    return value is not None


def _mean(head: str, context: Context) -> Syntax | None:
    """The mean of the `x_i` that some sum in the section runs over."""
    limits = context.usage.sums.get(head)
    if limits is None or limits.args[1].text != "1":
        return None
    index = limits.args[0]
    member = Syntax("sub", index.text, (Syntax("name", head), index))
    return Syntax("frac", "", (Syntax("series", r"\sum", (member, limits)), limits.args[2]))


def _declaration(found: Description, subject: Syntax) -> Declaration | None:
    kind, smooth = _NOUN_KINDS.get(found.noun), "smooth" in found.properties
    if smooth or kind == "function":
        any_will_do = smooth and found.cue in ("assumes", "local") and not found.unknown
        return Declaration("function", (), any_will_do)
    if kind == "index" and "positive" in found.properties:
        return Declaration("size")
    if len(found.sizes) == 2:
        return declaration_of(found.sizes)
    if found.sizes and kind in ("matrix", "square"):
        return declaration_of(found.sizes * 2)
    if found.sizes:
        return Declaration("row" if kind == "row" else "vector", found.sizes) if kind else None
    if kind is None and SQUARE_PROPERTIES.keys() & found.properties:
        return Declaration("square") if letters.is_capital(subject.head) else None
    return Declaration(kind) if kind else None
