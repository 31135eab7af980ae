"""Turns what words say of symbols into declarations, hypotheses and remarks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from derive.meaning.discourse.events import Declare, Define, Describe, Event, Note, Retract
from derive.meaning.prose.descriptions import Description
from derive.meaning.prose.sentences import Sentence
from derive.meaning.scope import letters, trees
from derive.meaning.scope.facts import ARRAYS, About, Declaration, Fact, Kind
from derive.meaning.scope.notation import listed_symbols
from derive.meaning.scope.sets import declaration_of
from derive.meaning.scope.trees import ONE, made
from derive.meaning.shapes.statements import PROPERTIES, SQUARE_PROPERTIES
from derive.read.formula.syntax import ZERO, Syntax, kronecker_delta

_NOUN_KINDS: dict[str, Kind] = {
    "row": "row",
    "vector": "vector",
    "matrix": "matrix",
    "square": "square",
    "scalar": "scalar",
    "constant": "scalar",
    "integer": "index",
    "function": "function",
    "density": "density",
    "event": "event",
}
_T = trees.name("t")
_SIGMOID = made("frac", ONE, made("add", ONE, made("function", made("neg", _T), text="exp")))
_COMPLEX = frozenset({"complex", "hermitian", "unitary"})
_OF_MASSES = ("joint", "positive", "probability")
_SAYS_NOTHING = ("projector", "commute", "smooth", "noise", "random", "complex")


def described(found: Description, sentence: Sentence, *, supplied: bool) -> Iterator[Event]:
    subjects = [
        subject
        for subject in listed_symbols(found.subjects)
        if subject.kind not in ("number", "dots")
        and not (subject.symbol and letters.is_builtin(subject.head) and not found.unknown)
    ]
    denied = [*found.negated, *(found.properties if "denies" in sentence.flags else ())]
    if denied or (found.arbitrary and not found.properties and not found.is_attribute):
        yield Retract(certain=True, about=tuple(subjects), properties=frozenset(denied))
    if "integer" in found.negated:
        yield from (Declare(each, Declaration("scalar"), anew=True) for each in subjects)
    if "denies" in sentence.flags:
        return
    if "distribution" in sentence.flags and not found.of_data:
        found = _without_mean(found)
    # "Let A be a matrix ..." starts afresh, and "if A is a matrix ..." does not.
    is_named = bool(found.sizes or (found.noun and "introduces" in sentence.flags))
    anew = not supplied and is_named and found.cue in ("assumes", "local")
    for subject in subjects:
        is_applied = [each.kind for each in subject.args] == ["name", "group"]
        if is_applied and subject.kind == "mul":
            if not {"complex", "spectrum"}.isdisjoint(found.properties):
                yield Declare(subject.args[0], Declaration("function", is_complex=True), anew)
            elif "improper" in found.properties:
                yield Declare(subject.args[0], Declaration("function"), anew)
            elif found.sizes and found.noun != "density":  # whose "shape" is a parameter
                is_free = found.cue in ("assumes", "local") and not found.unknown
                yield Declare(subject.args[0], Declaration("function", found.sizes, is_free), anew)
        if subject.symbol and (declaration := _declaration(found, subject)):
            if found.is_complex or _COMPLEX.intersection(found.properties):
                declaration = replace(declaration, is_complex=True)
            only_fills = found.noun == "constant" or not (declaration.sizes or anew)
            only_fills &= not declaration.is_complex
            is_a_case = found.cue == "local" and found.noun == "integer" and not found.is_attribute
            is_new = anew and found.noun != "constant"
            yield Declare(subject, declaration, is_new, only_fills, passing=is_a_case)
    together = list(_together(subjects, found))
    yield from (_describe(fact, found) for fact in together)
    if together:
        found = replace(found, properties=[p for p in found.properties if "ortho" not in p])
    for subject in subjects:
        yield from _of_one(subject, found)


def _without_mean(found: Description) -> Description:
    """The mean of a distribution can be anything, unlike that of the data."""
    if any(letters.is_decorated(each.head) for each in found.subjects if each.symbol):
        return found
    unknown = [each for each in found.unknown if each not in ("mean", "gaussian", "covariance")]
    return replace(found, properties=[p for p in found.properties if p != "mean"], unknown=unknown)


def _describe(fact: Fact, found: Description) -> Describe:
    event = Describe(replace(fact, line=found.line), passing=found.cue == "local")
    if found.is_hedged:
        return replace(event, force="hinted")
    # In "define the orthogonal matrix H = ...", that H is orthogonal is still to be shown.
    if found.is_supposed and not (found.is_attribute and found.cue == "defines"):
        return event
    if found.cue in ("follows", "defines"):
        return replace(event, force="derived")
    return replace(event, force="stated" if found.verbal else "hinted")


def _of_one(subject: Syntax, found: Description) -> Iterator[Event]:
    names = [
        each.replace("orthonormal", "orthogonal", each == "orthonormal")
        for each in found.properties
    ]
    names += ["symmetric", "idempotent"] * ("projector" in names)
    names += ["deficient_rows"] * ("deficient" in names)
    names += ["orthogonal"] * ("isometry" in names)  # and more, which stays unknown
    if {"noise", "random"} & {*names, *found.unknown}:
        yield Note(subject, About.RANDOM)
        if "mean" in names and subject.text.startswith(r"\bar{"):
            yield Note(_unbarred(subject), About.RANDOM)
    elif found.is_fixed:
        yield Note(subject, About.FIXED)
    if found.noun in ("density", "event"):
        names = [each for each in names if each != "positive"]
        found = replace(found, unknown=[e for e in found.unknown if e not in _OF_MASSES])
    if found.of and (found.noun == "function" or found.unknown or "mean" in names):
        yield Note(subject, About.DEPENDS, on=tuple(found.of))
    if value := _value_in_words(subject, found):
        yield value
        return
    unknown = list(found.unknown)
    for name in names:
        if (name == "covariance" and "between" not in found.prepositions) or name in PROPERTIES:
            yield _describe(Fact(name, subject), found)
        elif name == "positive_diagonal" and subject.kind == "name":
            yield _describe(Fact("positive", diagonal_entry(subject)), found)
        elif name not in _SAYS_NOTHING:
            unknown.append(name)
    if found.rank is not None:
        yield _describe(Fact("=", made("function", subject, text="rank"), found.rank), found)
        yield from (Declare(n, Declaration("size"), if_unknown=True) for n in found.rank.symbols())
    if found.lines and not (lines := _named_lines(subject, *found.lines, found.line)):
        unknown.append(found.lines[0])
    elif found.lines:
        yield from lines
    if unknown and not (found.negated and len(unknown) < 3 and "not" not in unknown[0]):
        yield Note(subject, About.UNKNOWN, (" " if unknown[0].isascii() else "").join(unknown)[:60])
    elif found.role:
        yield Note(subject, About.ROLE)


def diagonal_entry(matrix: Syntax) -> Syntax:
    return made("sub", matrix, trees.name("i"), trees.name("i"), text="ii")


def _value_in_words(subject: Syntax, found: Description) -> Define | None:
    names = found.properties if not found.unknown and subject.kind == "name" else []
    if "sigmoid" in names:
        return Define(made("call", subject, made("group", _T, text="(")), _SIGMOID, found.line)
    if "identity" in names or "ones" in names:
        return Define(
            subject, trees.name("I" if "identity" in names else r"\mathbf{1}"), found.line
        )
    if "mean" in found.properties and subject.text.startswith(r"\bar{"):
        listed = found.of[0].items if found.of else ()
        is_counted = len(listed) > 2 and listed[-1].kind == "sub" and listed[0].text == "1"
        return Define(
            subject, mean_of(subject, listed[-1].args[-1] if is_counted else None), found.line
        )
    return None


def mean_of(barred: Syntax, count: Syntax | None) -> Syntax:
    """`\\frac{\\sum_i x_i}{n}`, for `\\bar x`."""
    index = trees.name("i")
    member = made("sub", _unbarred(barred), index, text="i")
    limits = made("range", index, ONE, count, text="=") if count else made("range", index)
    return trees.averaged(member, limits)


def _unbarred(barred: Syntax) -> Syntax:
    return trees.name(barred.text[len(r"\bar{") : -1])


def _named_lines(matrix: Syntax, which: str, called: Syntax, line: int) -> list[Define]:
    """ "With columns a_1, ..., a_n" defines the family `a_i`, as columns even if they are rows."""
    items = [each.args[0] if trees.is_transposed(each) else each for each in called.items]
    members = listed_symbols(items)
    if matrix.kind != "name" or len(members) != 1 or len(members[0].args) != 2:
        return []
    axes = members[0].args[1], Syntax("dots")
    picked = made("sub", matrix, *(axes if which == "rows" else axes[::-1]), text=f"{which} i")
    return [Define(members[0], trees.transposed(picked) if which == "rows" else picked, line)]


def _together(subjects: Sequence[Syntax], found: Description) -> Iterator[Fact]:
    """ "A and B commute", "u and v are orthogonal"."""
    if "commute" in found.properties:
        for a, b in combinations(subjects, 2):
            yield Fact("=", made("mul", a, b), made("mul", b, a))
    is_normal = "orthonormal" in found.properties
    are_vectors = all(each.symbol and not letters.is_capital(each.head) for each in subjects)
    if not ((is_normal or "orthogonal" in found.properties) and found.is_supposed and are_vectors):
        return
    if all(each.kind == "name" or each.text != "i" for each in subjects):
        yield from (Fact("=", _dot(a, b), ZERO) for a, b in combinations(subjects, 2))
        yield from (Fact("=", _dot(a, a), ONE) for a in subjects if is_normal)
    elif is_normal and len(subjects) == 1:
        (base, index), other = subjects[0].args, trees.name("j")
        twin = made("sub", base, other, text="j")
        yield Fact("=", _dot(subjects[0], twin), kronecker_delta(index, other))


def _dot(left: Syntax, right: Syntax) -> Syntax:
    return made("mul", trees.transposed(left), right)


def _declaration(found: Description, subject: Syntax) -> Declaration | None:
    kind, smooth = _NOUN_KINDS.get(found.noun), "smooth" in found.properties
    if found.noun == "constant" and (found.sizes or letters.is_bold(subject.head)):
        kind = None
    if "improper" in found.properties and kind == "density":
        return Declaration("function")
    if kind == "density":
        return Declaration(kind) if letters.letter(subject.head) in letters.DENSITIES else None
    if kind == "function" or (smooth and kind not in ARRAYS):
        any_will_do = found.cue in ("assumes", "local") and not found.unknown
        any_will_do &= smooth or not found.role
        return Declaration("function", found.sizes if found.sizes[1:] else (), any_will_do)
    if kind == "index" and "positive" in found.properties:
        return Declaration("size")
    if {"even", "odd"} & set(found.properties):
        return Declaration("index")
    if len(found.sizes) == 2:
        return declaration_of(found.sizes)
    if found.sizes and kind in ("matrix", "square"):
        return declaration_of(found.sizes * 2)
    if found.sizes:
        return Declaration("row" if kind == "row" else "vector", found.sizes) if kind else None
    if kind is None and letters.is_capital(subject.head):
        if SQUARE_PROPERTIES.keys() & found.properties:
            return Declaration("square")
        if {"diagonal", "upper", "lower"} & set(found.properties):
            return Declaration("matrix")
    is_a_number = found.is_real or "complex" in found.properties
    if (
        kind is None
        and is_a_number
        and not (letters.is_capital(subject.head) or letters.is_bold(subject.head))
    ):
        return Declaration("scalar")
    return Declaration(kind) if kind else None
