"""The ways in which a text adds to what is known, or takes it back."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from derive.meaning.discourse.utterance import Target, is_zero
from derive.meaning.scope import ellipses, letters
from derive.meaning.scope.context import UPDATED, Context, Declaration, Definition, Fact, family_key
from derive.meaning.scope.sets import declaration_of, is_arithmetic, read_shape
from derive.meaning.scope.usage import role_key
from derive.read.formula.clauses import Side
from derive.read.formula.syntax import Syntax

_ALIKE = ({"matrix", "square"}, {"vector", "row"}, {"scalar", "size", "index"}, {"function"})


def listed_symbols(subjects: Sequence[Syntax]) -> list[Syntax]:
    """`x_1, \\dots, x_n` names the family `x_i`."""
    if not any(map(ellipses.is_dots, subjects)):
        return list(subjects)
    members = [each for each in subjects if each.kind == "sub" and len(each.args) == 2]
    family = [replace(each, text="i", args=(each.args[0], Syntax("name", "i"))) for each in members]
    return [each for each in subjects if each.kind == "name"] + list(dict.fromkeys(family))


class Knowledge:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.sentence = 0
        self.supplied: set[int] = set()  # the sentences that are comments or settings
        self.standing: set[int] = set()  # and those that are settings
        self.dropped: set[str] = set()  # keys that took a new meaning, until the history is told

    def forget(self, key: str) -> None:
        self.context.forget(key, keep={self.sentence, *self.standing})
        self.dropped.add(key)

    def misread(self, sides: Sequence[Side], why: str) -> None:
        """Something was said of these symbols that we could not use."""
        context = self.context
        keys = context.keys(*(side.syntax for side in sides if side.syntax))
        keys.update(token.text for side in sides if side.syntax is None for token in side.tokens)
        context.mark_unread(keys - context.definitions.keys(), why)

    # Shapes

    def declare(self, symbol: Syntax, declaration: Declaration, *, anew: bool) -> None:
        """`anew` is for "let" and "for all", which introduce a symbol even if its shape stays."""
        context = self.context
        key = context.key(symbol)
        old, defined = context.declarations.get(key), context.definitions.get(key)
        # A comment above a "let" speaks of the symbol that the "let" introduces.
        own = {self.sentence, *self.supplied}
        anew &= any(each and each.sentence not in own for each in (old, defined))
        if old and _refines(old, declaration):
            if not anew:
                return
            declaration = old if old.sizes else declaration
        differs = old and old != declaration and not _refines(declaration, old)
        if anew or (old and differs and old.sentence != self.sentence):
            self.forget(key)
            if not anew:
                context.borrowed.add(key)
        if key != symbol.symbol:
            context.declarations.pop(symbol.symbol or "", None)
        context.declarations[key] = replace(
            declaration, section=context.section, sentence=self.sentence
        )
        self.note_sizes(*declaration.sizes)

    def note_sizes(self, *sizes: Syntax) -> None:
        context = self.context
        for name in (each for size in sizes for each in size.symbols()):
            key = name.symbol or ""
            context.sizes.add(key)
            if context.is_name(key) and not is_arithmetic(context.definitions[key].forms[0]):
                self.suppose(Fact("=", context.definitions.pop(key).forms[0], name))

    def without_shape_subscripts(self, node: Syntax, *, anew: bool = False) -> Syntax:
        """`A_{m \\times n}` declares `A`, and stands for it."""
        if (
            node.kind == "sub"
            and r"\times" in node.text
            and len(node.args) == 2
            and (shape := read_shape(node.args[1]))
        ):
            base = node.args[0]
            if base.kind == "name" and not letters.is_builtin(base.text):
                self.declare(base, declaration_of(shape), anew=anew)
                return base
        args = tuple(self.without_shape_subscripts(each, anew=anew) for each in node.args)
        same = all(new is old for new, old in zip(args, node.args, strict=True))
        return node if same else replace(node, args=args)

    def with_zeros(self, side: Syntax, seen: Collection[str]) -> Syntax:
        """An `O` that is a whole side or a block, and nothing else, is the zero matrix."""
        if side.kind == "name" and letters.unbold(side.text) == "O":
            is_taken = self.context.knows(side.text) or side.text in seen
            return side if is_taken else replace(side, kind="number", text="0")
        if not any(each.kind == "matrix" for each in side.walk()):
            return side
        if side.kind == "matrix":
            rows = (
                replace(r, args=tuple(self.with_zeros(c, seen) for c in r.args)) for r in side.args
            )
            return replace(side, args=tuple(rows))
        return replace(
            side, args=tuple(self.with_zeros(a, seen) if a.args else a for a in side.args)
        )

    # Hypotheses

    def suppose(self, fact: Fact) -> None:
        self.context.hypotheses[fact] = self.sentence
        for subject, other in (fact.sides, fact.sides[::-1]):
            if subject.symbol and (other.kind == "number" or is_zero(other)):
                self._declare_by_comparison(subject, fact.sign)

    def _declare_by_comparison(self, subject: Syntax, sign: str) -> None:
        """`S \\succ 0` makes S a matrix, and `\\lambda > 0` makes that a scalar."""
        context, name = self.context, subject.head
        if any(map(context.knows, context.keys(subject))) or (
            subject.kind == "sub" and context.whole_of(subject)
        ):
            return
        usage, capital = context.usage, letters.is_capital(name)
        counts = name in usage.bounds or name in context.sizes or usage.is_index(name)
        plain = not context.is_family(subject) and not (capital or letters.is_bold(name) or counts)
        if capital and sign in (r"\succ", r"\succeq", r"\prec", r"\preceq"):
            self.declare(subject, Declaration("square"), anew=False)
        elif plain and sign in ("<", ">", r"\le", r"\ge") and not usage.vectors[role_key(subject)]:
            self.declare(subject, Declaration("scalar"), anew=False)

    def covariance(self, subject: Syntax, line: int) -> None:
        if subject.symbol not in self.context.definitions:
            self.suppose(Fact("semidefinite", subject, line=line))
            self.context.vague.add(self.context.key(subject))

    def model(self, fact: Fact, noise: Collection[str]) -> None:
        context = self.context
        context.dependent |= context.keys(fact.right) & {*context.random, *noise}
        for earlier in [each for each in context.hypotheses if each.left == fact.left]:
            del context.hypotheses[earlier]
        self.suppose(fact)

    # Values

    def define(self, target: Target, body: Syntax, *, explicit: bool) -> str:
        context, name = self.context, target.name
        key = target.key(context, body)
        indices: tuple[str, ...] = ()
        if key == family_key(name):
            indices = tuple(index.text for index in name.args[1:])
            if (whole := context.whole_of(name)) and whole not in context.definitions:
                context.mark_unread([whole], "only its entries are defined")
        if key in context.definitions:
            self.forget(key)
        context.unread.pop(key, None)
        context.unread.pop(name.symbol or "", None)
        context.definitions[key] = Definition(
            (body,), target.parameters, indices, explicit, None, context.section, self.sentence
        )
        return key

    def restate(self, key: str, form: Syntax, *, wrong: bool) -> None:
        """A chain has come to another formula for a defined name."""
        context = self.context
        definition = context.definitions.get(key)
        if definition is None or key in context.reach(form):
            return
        first = definition.forms[0]
        reached = context.reach(first)
        shows_all = all(context.keys(each) & reached for each in definition.parameters or ())
        if wrong:
            context.definitions[key] = replace(definition, disowned=form)
        elif shows_all and not context.is_opaque(first):
            context.definitions[key] = replace(definition, forms=(first, form))
        else:  # only the new form shows how it depends on its symbols
            context.definitions[key] = replace(definition, forms=(form, first))

    def update(self, name: Syntax) -> None:
        """After `x \\gets x - g`, x keeps its shape and nothing else."""
        context = self.context
        for key in sorted(context.keys(name)):
            declared = context.declarations.get(key)
            self.forget(key)
            if declared:
                context.declarations[key] = declared
            context.mark_unread([key], UPDATED)


def _refines(old: Declaration, new: Declaration) -> bool:
    """Whether `new` says nothing of the shape that `old` does not."""
    alike = any({old.kind, new.kind} <= kinds for kinds in _ALIKE)
    if old.kind == "matrix" and new.kind in ("vector", "row"):
        alike = any(size.text == "1" for size in old.sizes)
    narrower = (new.kind == "square" and not old.sizes) or new.kind in ("size", "index")
    return alike and not new.sizes and (old == new or not (narrower or new.arbitrary))
