"""Formulas that say what a symbol is: `v \\in R^n`, `x \\sim N(0, S)`, `i = 1, ..., n`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.meaning.discourse.knowledge import Knowledge, listed_symbols
from derive.meaning.discourse.utterance import target_of
from derive.meaning.prose.sentences import Mention
from derive.meaning.scope import letters
from derive.meaning.scope.context import IN_UNKNOWN_WORDS, Declaration, Fact
from derive.meaning.scope.sets import Space, declaration_of, interval, read_set
from derive.read.formula import vocabulary as words
from derive.read.formula.clauses import Chain
from derive.read.formula.syntax import Syntax

_NORMAL = (r"\mathcal{N}", "N", r"\mathrm{N}", r"\mathcal{MN}", r"\mathrm{Normal}")


def index_range(chain: Chain) -> list[Syntax]:
    """The `range`s of `i, j = 1, \\dots, n`, `i \\in \\{1, \\dots, n\\}` or `1 \\le i \\le n`."""
    signs = [link.sign.text for link in chain.links]
    sides = [side.syntax for side in chain.sides if side.syntax]
    if not signs or len(sides) <= len(signs):
        return []
    first, second = sides[:2]
    if signs == [r"\le", r"\le"] and first.text == "1":
        indices, bounds = second.items, (first, sides[2])
        if letters.letter(indices[0].text) not in letters.INDEX_LETTERS:
            return []
    elif signs in (["="], [r"\in"]) and (found := interval(second)) and found[0].kind == "number":
        if second.kind == "group" and (signs == ["="] or second.text == "("):
            return []
        indices, bounds = first.items, found
    else:
        return []
    return [Syntax("range", "=", (index, *bounds)) for index in indices if index.kind == "name"]


def quantifies(mention: Mention) -> bool:
    """Whether a range means "for each", and does not fix one index as "let k \\in ..." does."""
    links = mention.chain.links
    fixes = mention.under in ("assumes", "defines") and links and links[0].sign.text != "="
    return not fixes or "for" in mention.before


def declare(mention: Mention, knowledge: Knowledge, *, anew: bool) -> None:
    chain = mention.chain
    line = chain.line
    if ranges := index_range(chain):
        for limits in () if quantifies(mention) else ranges:
            _fix_index(limits, line, knowledge)
        return
    if chain.first.syntax is None:
        return
    subject = knowledge.without_shape_subscripts(chain.first.syntax, anew=anew)
    for link in chain.links:
        sign, right = link.sign.text, link.side.syntax
        if sign == r"\in" and right and (space := read_set(right)):
            subjects = subject.args if subject.kind == "list" else (subject,)
            _member(subjects, space, line, knowledge, anew)
        elif sign == r"\sim" and right:
            labelled = chain.links[0].side.syntax if chain.links[0].sign.text == ":" else None
            _distributed((labelled or subject).items, right, line, knowledge)
        elif sign == r"\to" and right and chain.links[0].sign.text == ":":
            _function(subject, read_set(right), knowledge)
        elif sign == r"\in" and right and any(each.text == r"\mathbb{C}" for each in right.walk()):
            knowledge.context.not_real |= knowledge.context.keys(subject)
        elif sign in words.DESCRIBING_SIGNS - {":", r"\mapsto"}:
            sides = chain.sides[:1] if sign in (r"\in", r"\to") else chain.sides
            knowledge.misread(sides, f"line {line} describes it {IN_UNKNOWN_WORDS}")


def _fix_index(limits: Syntax, line: int, knowledge: Knowledge) -> None:
    index, lower, upper = limits.args
    knowledge.declare(index, Declaration("index"), anew=True)
    knowledge.note_sizes(upper)
    knowledge.suppose(Fact(r"\le", lower, index, line=line))
    knowledge.suppose(Fact(r"\le", index, upper, line=line))


def _member(
    subjects: Sequence[Syntax], space: Space, line: int, knowledge: Knowledge, anew: bool
) -> None:
    for subject in listed_symbols(subjects):
        target = target_of(subject, knowledge.context)
        if target and target.parameters is not None:
            _function(target.name, space, knowledge)
        elif subject.symbol:
            knowledge.declare(subject, space.declaration, anew=anew)
            for name in space.properties:
                knowledge.suppose(Fact(name, subject, line=line))
            if not space.certain:
                knowledge.context.vague.add(knowledge.context.key(subject))


def _function(name: Syntax, values: Space | None, knowledge: Knowledge) -> None:
    declarations = knowledge.context.declarations
    old = declarations.get(name.symbol or "")
    function = old if old and old.kind == "function" else Declaration("function")
    declarations[name.symbol or ""] = replace(
        function,
        sizes=values.declaration.sizes if values else (),
        section=knowledge.context.section,
    )


def _distributed(subjects: Sequence[Syntax], law: Syntax, line: int, knowledge: Knowledge) -> None:
    """`x \\sim N(\\mu, \\Sigma)` makes x random and says that `\\Sigma` is a covariance."""
    context = knowledge.context
    context.random |= context.keys(*subjects)
    if law.kind != "mul" or len(law.args) != 2 or law.args[0].text not in _NORMAL:
        why = f"its distribution, on line {line}, may restrict it"
        context.mark_unread(context.keys(*subjects), why)
        context.vague |= context.keys(law)
        return
    moments = law.args[1].items
    declared = context.declarations.get(subjects[0].symbol or "")
    if declared and declared.kind == "vector" and declared.sizes and len(moments) == 2:
        for moment, sizes in zip(moments, (declared.sizes, declared.sizes * 2), strict=True):
            if moment.symbol and not (
                context.knows(moment.symbol) or letters.is_builtin(moment.head)
            ):
                knowledge.declare(moment, declaration_of(sizes), anew=False)
                context.vague.add(context.key(moment))
    for spread in moments[1:]:
        matrices = [each for each in spread.symbols() if letters.is_capital(each.head)]
        is_multiple = all(each.kind not in ("add", "postfix") for each in spread.walk())
        if is_multiple and len(matrices) == 1 and not letters.is_builtin(matrices[0].head):
            knowledge.covariance(matrices[0], line)
