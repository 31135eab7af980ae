"""Turns a description in words into declarations and hypotheses."""

from __future__ import annotations

from dataclasses import replace

from derive.meaning.discourse.knowledge import Knowledge, listed_symbols
from derive.meaning.discourse.relations import UNDESCRIBED_FACTOR, among_subjects
from derive.meaning.discourse.utterance import Target
from derive.meaning.prose.descriptions import Description
from derive.meaning.scope import letters
from derive.meaning.scope.context import IN_UNKNOWN_WORDS, Context, Declaration, Fact, Kind
from derive.meaning.scope.sets import declaration_of
from derive.meaning.scope.usage import is_transposed, role_key
from derive.meaning.shapes.facts import PROPERTIES, SQUARE_PROPERTIES
from derive.read.formula.syntax import Syntax

_NOUN_KINDS: dict[str, Kind] = {
    "row": "row",
    "vector": "vector",
    "matrix": "matrix",
    "square": "square",
    "scalar": "scalar",
    "constant": "scalar",
    "integer": "index",
    "function": "function",
}
_T, _ONE = Syntax("name", "t"), Syntax("number", "1")
_DECAY = Syntax("function", "exp", (Syntax("neg", "", (_T,)),))
_SIGMOID = Syntax("frac", "", (_ONE, Syntax("add", "", (_ONE, _DECAY))))
_NOT_OF_MATRICES = ("positive", "nonnegative", "unit")


def record(found: Description, knowledge: Knowledge, *, anew: bool) -> list[Fact]:
    """Gives back what the words assert, and do not suppose: it should follow from what is known."""
    named = listed_symbols([*map(knowledge.without_shape_subscripts, found.subjects)])
    found = among_subjects(named, found, knowledge)
    subjects = [
        subject
        for subject in named
        if subject.kind not in ("number", "dots")
        and not (subject.symbol and letters.is_builtin(subject.head) and not found.unknown)
    ]
    retract(found.subjects, found.negated, knowledge.context)
    return [fact for subject in subjects for fact in _record_one(subject, found, knowledge, anew)]


def free_the_mean(found: Description) -> None:
    """The mean of a distribution can be anything, unlike that of the data."""
    if not found.of_data and not any(
        letters.is_decorated(each.head) for each in found.subjects if each.symbol
    ):
        found.properties = [each for each in found.properties if each != "mean"]
        found.unknown = [
            each for each in found.unknown if each not in ("mean", "gaussian", "covariance")
        ]


def retract(subjects: list[Syntax], properties: list[str], context: Context) -> None:
    """ "A need not be symmetric" ends each hypothesis on A alone that may say so."""
    for fact in list(context.hypotheses) if properties else ():
        implies = (
            fact.sign in properties or fact.sign not in PROPERTIES or "symmetric" in properties
        )
        if implies and any(context.values(*fact.sides) == context.keys(each) for each in subjects):
            del context.hypotheses[fact]


def _record_one(
    subject: Syntax, found: Description, knowledge: Knowledge, anew: bool
) -> list[Fact]:
    context, supposed = knowledge.context, found.is_supposed
    key = context.key(subject) if subject.symbol else ""
    was_declared = key in context.declarations
    if found.noun == "constant" and (was_declared or found.sizes or letters.is_bold(subject.head)):
        found = replace(found, noun="")  # a vector or a matrix can be constant too
    declaration = _declaration(found, subject) if key else None
    if declaration and (declaration.sizes or anew or not _has_value(subject, context)):
        knowledge.declare(subject, declaration, anew=anew)
    has_value = _has_value(subject, context)
    if "complex" in found.properties:
        context.not_real.update(context.keys(subject))
    if "noise" in found.properties:
        context.random.add(key)
    if found.lines and key and _name_lines(subject, *found.lines, knowledge):
        found = replace(found, lines=None)
    if not has_value and _define_by_words(subject, found, knowledge):
        return []
    facts, unknown = _facts(subject, found, knowledge, has_value)
    if facts and context.unread.get(key) == UNDESCRIBED_FACTOR:
        del context.unread[key]
    if unknown and (not has_value or (supposed and not key)):
        said = (" " if unknown[0].isascii() else "").join(unknown)[:60]
        why = f'line {found.line} describes it {IN_UNKNOWN_WORDS} ("{said}")'
        context.mark_unread([key] if key else context.keys(subject), why)
    elif not has_value and (found.role or not (was_declared or found.sizes or supposed)):
        context.vague.add(key)
    is_asserted = was_declared and (found.cue in ("follows", "states") or not found.verbal)
    if not supposed and (has_value or is_asserted):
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
    names += ["orthogonal"] * ("isometry" in names)  # and more, which stays unknown
    facts, unknown = [], [*found.unknown, *(found.lines[:1] if found.lines else ())]
    for name in names:
        if name == "covariance" and is_matrix:
            if not has_value and "between" not in found.prepositions:
                knowledge.covariance(subject, found.line)
        elif name == "nonzero" or (name in PROPERTIES and is_matrix != (name in _NOT_OF_MATRICES)):
            facts.append(Fact(name, subject, line=found.line))
        elif name not in ("projector", "commute", "smooth", "noise"):
            unknown.append(name)
    if found.rank is not None:
        facts.append(Fact("=", Syntax("function", "rank", (subject,)), found.rank, line=found.line))
        knowledge.note_sizes(found.rank)
    return facts, unknown


def _define_by_words(subject: Syntax, found: Description, knowledge: Knowledge) -> bool:
    value = None
    if "sigmoid" in found.properties and subject.kind == "name" and not found.unknown:
        knowledge.define(Target(subject, (_T,)), _SIGMOID, explicit=True)
        return True
    if "identity" in found.properties and not found.unknown:
        value = Syntax("name", "I")
    elif "ones" in found.properties and not found.unknown:
        value = Syntax("name", r"\mathbf{1}")
    elif "mean" in found.properties and subject.text.startswith(r"\bar{"):
        value = _mean(subject.text[len(r"\bar{") : -1], knowledge.context)
    if value is not None:
        knowledge.define(Target(subject), value, explicit=True)
    return value is not None


def _name_lines(matrix: Syntax, which: str, called: Syntax, knowledge: Knowledge) -> bool:
    """ "With columns a_1, ..., a_n" defines the family `a_i`."""
    items = [each.args[0] if is_transposed(each) else each for each in called.items]
    members = listed_symbols(items)
    if matrix.kind != "name" or len(members) != 1 or not knowledge.context.is_family(members[0]):
        return False
    axes = members[0].args[1], Syntax("dots")
    line = Syntax(
        "sub", f"{which} {axes[0].text}", (matrix, *(axes if which == "rows" else axes[::-1]))
    )
    as_column = which == "rows" and (
        items != list(called.items) or knowledge.context.usage.vectors[role_key(members[0])]
    )
    knowledge.define(
        Target(members[0]), Syntax("postfix", "T", (line,)) if as_column else line, explicit=True
    )
    return True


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
    if kind is None and {"diagonal", "upper", "lower"} & set(found.properties):
        return Declaration("matrix") if letters.is_capital(subject.head) else None
    return Declaration(kind) if kind else None
