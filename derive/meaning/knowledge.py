"""Records in the context what declarations, descriptions and definitions say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.meaning import ellipses, letters
from derive.meaning.calculus import function_key
from derive.meaning.context import Context, Declaration, Definition, Fact, Kind, family_key
from derive.meaning.facts import PROPERTIES, SQUARE_PROPERTIES
from derive.meaning.prose.descriptions import Description
from derive.meaning.sets import Space, declaration_of, read_set, read_shape
from derive.meaning.usage import is_argument_list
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
_SIGN_PROPERTIES = ("positive", "nonnegative", "nonzero")
_NORMAL = (r"\mathcal{N}", "N", r"\mathrm{N}", r"\mathcal{MN}", r"\mathrm{Normal}")


def listed_symbols(subjects: Sequence[Syntax]) -> list[Syntax]:
    """`x_1, \\dots, x_n` names the family `x_i`."""
    if not any(map(ellipses.is_dots, subjects)):
        return list(subjects)
    members = [each for each in subjects if each.kind == "sub" and len(each.args) == 2]
    family = [replace(each, text="i", args=(each.args[0], Syntax("name", "i"))) for each in members]
    return [each for each in subjects if each.kind == "name"] + list(dict.fromkeys(family))


def target_of(left: Syntax, context: Context) -> tuple[Syntax, tuple[Syntax, ...] | None] | None:
    """The name that `left = ...` could define, and its parameters if it is a function."""
    if left.symbol:
        builtin = letters.letter(left.head) in ("I", "0", "1") and not context.knows(left.symbol)
        return None if builtin else (left, None)
    if left.kind != "mul" or len(left.args) != 2 or not left.args[0].symbol:
        return None
    name, group = left.args
    declared = context.declarations.get(name.symbol or "")
    if group.kind != "group" or not is_argument_list(group) or "|" in group.args[0].text:
        return None
    if (declared and declared.kind != "function") or group.text != "(":
        return None
    variables = [each.args[0] if each.kind == "power" else each for each in group.items]
    distinct = len(set(variables)) == len(variables)
    return (name, group.items) if distinct and all(each.symbol for each in variables) else None


class Knowledge:
    """The context of the moment, and the ways in which the text adds to it."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.sentence = 0
        self.dropped: set[str] = set()  # keys redeclared since this was last cleared

    def suppose(self, fact: Fact) -> None:
        self.context.hypotheses[fact] = self.sentence

    def forget(self, key: str) -> None:
        self.context.forget(key, self.sentence)
        self.dropped.add(key)

    def declare(self, symbol: Syntax, declaration: Declaration, *, anew: bool) -> None:
        """`anew` is for "let" and "for all", which introduce a symbol even if its shape stays."""
        context = self.context
        key = context.key(symbol)
        old = context.declarations.get(key)
        earlier = old is None or old.sentence != self.sentence
        if (
            old
            and not declaration.sizes
            and (not earlier or not anew)
            and _refines(old, declaration)
        ):
            return
        differs = old is not None and old != declaration and not _refines(declaration, old)
        stale = key in context.definitions and context.definitions[key].sentence != self.sentence
        if earlier and (differs or (anew and (old is not None or stale))):
            self.forget(key)
            if old and not declaration.sizes and _refines(old, declaration):
                declaration = replace(old, kind=declaration.kind if not old.sizes else old.kind)
        if key != symbol.symbol:
            context.declarations.pop(symbol.symbol or "", None)
        context.declarations[key] = replace(
            declaration, section=context.section, sentence=self.sentence
        )
        for size in declaration.sizes:
            context.sizes.update(each.symbol for each in size.walk() if each.symbol)

    def declare_member(
        self, subjects: Sequence[Syntax], space: Space, line: int, *, anew: bool
    ) -> None:
        for subject in listed_symbols(subjects):
            target = target_of(subject, self.context)
            if target and target[1] is not None:
                self.declare(target[0], replace(space.declaration, kind="function"), anew=False)
            elif subject.symbol:
                self.declare(subject, space.declaration, anew=anew)
                for name in space.properties:
                    self.suppose(Fact(name, subject, line=line))
                if not space.certain:
                    self.context.vague.add(self.context.key(subject))

    def without_shape_subscripts(self, node: Syntax, *, anew: bool) -> Syntax:
        """`A_{m \\times n}` declares `A`, and stands for it."""
        if node.kind == "sub" and len(node.args) == 2 and (shape := read_shape(node.args[1])):
            base = node.args[0]
            if base.kind == "name" and letters.letter(base.text) not in ("I", "0", "1"):
                self.declare(base, declaration_of(shape), anew=anew)
                return base
        args = tuple(self.without_shape_subscripts(each, anew=anew) for each in node.args)
        return node if args == node.args else replace(node, args=args)

    def define(
        self, name: Syntax, parameters: tuple[Syntax, ...] | None, body: Syntax, *, explicit: bool
    ) -> str:
        context = self.context
        key, indices = self.definition_key(name, parameters, body), ()
        if key == family_key(name):
            indices = tuple(index.text for index in name.args[1:])
            if (whole := context.whole_of(name)) is not None and whole not in context.definitions:
                context.mark_unread([whole], "only its entries are defined")
        if key in context.definitions:
            self.forget(key)
        context.unread.pop(key, None)
        context.unread.pop(name.symbol or "", None)
        context.definitions[key] = Definition(
            (body,), parameters, indices, explicit, None, context.section, self.sentence
        )
        return key

    def definition_key(
        self, name: Syntax, parameters: tuple[Syntax, ...] | None, body: Syntax
    ) -> str:
        if parameters is not None:
            return function_key(name)
        written = {each.text for each in body.walk()}
        if self.context.is_family(name) and all(i.text in written for i in name.args[1:]):
            return family_key(name)
        return name.symbol or ""

    def distributed(self, subjects: Sequence[Syntax], law: Syntax, line: int) -> None:
        """`x \\sim N(\\mu, \\Sigma)` makes x random and says that `\\Sigma` is a covariance."""
        keys = self.context.keys(*subjects)
        self.context.random |= keys
        if law.kind != "mul" or len(law.args) != 2 or law.args[0].text not in _NORMAL:
            self.context.mark_unread(keys, f"its distribution, on line {line}, may restrict it")
            self.context.vague |= self.context.keys(law)
            return
        self._shape_moments(subjects, law.args[1].items)
        for spread in law.args[1].items[1:]:
            factors = [
                each.bare for each in spread.walk() if each.symbol and each.args[:1] != (each,)
            ]
            capitals = [each for each in dict.fromkeys(factors) if letters.is_capital(each.head)]
            capitals = [
                each for each in capitals if not any(each in other.args for other in capitals)
            ]
            plain = all(each.kind not in ("add", "postfix") for each in spread.walk())
            if len(capitals) == 1 and plain and letters.letter(capitals[0].head) != "I":
                self._covariance(capitals[0], line)

    def _shape_moments(self, subjects: Sequence[Syntax], moments: Sequence[Syntax]) -> None:
        declared = self.context.declarations.get(subjects[0].symbol or "")
        if declared and declared.kind == "vector" and len(subjects) == 1 and len(moments) == 2:
            for moment, sizes in zip(moments, (declared.sizes, declared.sizes * 2), strict=True):
                if sizes and moment.symbol and not self.context.knows(moment.symbol):
                    if letters.letter(moment.head) not in ("I", "0", "1"):
                        self.declare(moment, declaration_of(sizes), anew=False)
                        self.context.vague.add(self.context.key(moment))

    def _covariance(self, subject: Syntax, line: int) -> None:
        if (
            not self.context.knows(subject.symbol or "")
            or subject.symbol in self.context.declarations
        ):
            self.suppose(Fact("semidefinite", subject, line=line))
            self.context.vague.add(self.context.key(subject))

    def describe(self, found: Description, *, hypothesis: bool, anew: bool) -> list[Fact]:
        """Record a description. Give back what it says that should follow from what is known."""
        asserted: list[Fact] = []
        subjects = [self.without_shape_subscripts(each, anew=False) for each in found.subjects]
        subjects = [
            each for each in listed_symbols(subjects) if each.kind not in ("number", "dots")
        ]
        for subject in subjects:
            if (
                subject.symbol in (None, "")
                or letters.letter(subject.head) not in ("I", "0", "1")
                or found.unknown
            ):
                asserted += self._describe_one(subject, found, hypothesis, anew)
        if "commute" in found.properties:
            for at, a in enumerate(subjects):
                for b in subjects[:at]:
                    sides = Syntax("mul", "", (a, b)), Syntax("mul", "", (b, a))
                    self.suppose(Fact("=", *sides, line=found.line))
        return asserted

    def _describe_one(
        self, subject: Syntax, found: Description, hypothesis: bool, anew: bool
    ) -> list[Fact]:
        context = self.context
        key = context.key(subject) if subject.symbol else ""
        was_declared = key in context.declarations
        defined = not key or self._has_value(subject)
        names = [*found.properties]
        if "projector" in names:
            names += ["symmetric", "idempotent"]
        if key and (declaration := _declaration(found, subject)) is not None:
            if not defined or declaration.sizes or anew:
                self.declare(subject, declaration, anew=anew)
                defined = self._has_value(subject)
        unknown = list(found.unknown)
        facts = []
        for name in names:
            if name == "mean" and not defined and self._define_mean(subject):
                return []
            if name == "identity" and key and not unknown:
                self.define(subject, None, Syntax("name", "I"), explicit=True)
            elif name == "covariance" and key and letters.is_capital(subject.head):
                if not defined and "between" not in unknown:
                    self._covariance(subject, found.line)
            elif name in PROPERTIES and self._applies(name, subject, key):
                facts.append(Fact(name, subject, line=found.line))
            elif name not in ("projector", "commute", "smooth"):
                unknown.append(name)
        if found.rank is not None:
            rank = Syntax("function", "rank", (subject,))
            facts.append(Fact("=", rank, found.rank, line=found.line))
            context.sizes.update(each.symbol for each in found.rank.walk() if each.symbol)
        if unknown and (not defined or (not key and hypothesis)):
            said = " ".join(unknown) if unknown[0].isascii() else "".join(unknown)
            why = f'line {found.line} describes it in words that are not understood ("{said[:60]}")'
            context.mark_unread([key] if key else context.keys(subject), why)
        elif (
            key and not defined and (found.role or not (was_declared or found.sizes or hypothesis))
        ):
            context.vague.add(key)
        if not hypothesis and (defined or (was_declared and found.cue == "follows")):
            return facts
        for fact in facts:
            self.suppose(fact)
        return []

    def _has_value(self, subject: Syntax) -> bool:
        context = self.context
        definitions = [
            context.definitions[k] for k in context.keys(subject) if k in context.definitions
        ]
        return any(not context.is_opaque(each.forms[0]) for each in definitions)

    def _applies(self, name: str, subject: Syntax, key: str) -> bool:
        declared = self.context.declarations.get(key)
        if declared is None:
            is_matrix = not key or letters.is_capital(subject.head)
        else:
            is_matrix = declared.kind in ("matrix", "square")
        if name == "nonzero":
            return True
        return not is_matrix if name in (*_SIGN_PROPERTIES, "unit") else is_matrix

    def _define_mean(self, subject: Syntax) -> bool:
        """`\\bar x`, called a mean, is the mean of the `x_i` that some sum runs over."""
        if subject.kind != "name" or not subject.text.startswith(r"\bar{"):
            return False
        head = subject.text[len(r"\bar{") : -1]
        limits = self.context.usage.sums.get(head)
        if limits is None or limits.args[1].text != "1":
            return False
        index = limits.args[0]
        total = Syntax(
            "series", r"\sum", (Syntax("sub", index.text, (Syntax("name", head), index)), limits)
        )
        self.define(subject, None, Syntax("frac", "", (total, limits.args[2])), explicit=True)
        return True

    def maps(self, name: Syntax, codomain: Syntax) -> None:
        """`f : R^n \\to R^m`."""
        space = read_set(codomain)
        old = self.context.declarations.get(name.symbol or "")
        sizes = space.declaration.sizes if space else ()
        self.context.declarations[name.symbol or ""] = Declaration(
            "function", sizes, bool(old and old.arbitrary), self.context.section
        )


def _refines(old: Declaration, new: Declaration) -> bool:
    """Whether `new` says nothing of the shape that `old` does not."""
    families = ({"matrix", "square"}, {"vector", "row"}, {"scalar", "size", "index"}, {"function"})
    alike = any({old.kind, new.kind} <= family for family in families)
    if old.kind == "matrix" and old.sizes and new.kind in ("vector", "row"):
        alike = any(size.text == "1" for size in old.sizes)
    return alike and not new.sizes and not (new.arbitrary and not old.arbitrary)


def _declaration(found: Description, subject: Syntax) -> Declaration | None:
    kind = _NOUN_KINDS.get(found.noun)
    if "smooth" in found.properties or kind == "function":
        arbitrary = found.cue in ("assumes", "local") and not found.unknown
        return Declaration("function", (), arbitrary and "smooth" in found.properties)
    if kind == "index" and "positive" in found.properties:
        return Declaration("size")
    if len(found.sizes) == 2:
        return declaration_of(found.sizes)
    if len(found.sizes) == 1:
        if kind in ("matrix", "square"):
            return declaration_of(found.sizes * 2)
        return Declaration("row" if kind == "row" else "vector", found.sizes) if kind else None
    if kind is None and any(name in SQUARE_PROPERTIES for name in found.properties):
        return Declaration("square") if letters.is_capital(subject.head) else None
    return None if kind is None else Declaration(kind)
