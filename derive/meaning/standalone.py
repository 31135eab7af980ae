"""Formulas that come with a list of givens instead of a document."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from derive.expr.nodes import Expr, Var
from derive.expr.statements import Problem, Statement
from derive.meaning.claims import Claim, Judge, Outcome, Site
from derive.meaning.discourse.document import Discourse
from derive.meaning.errors import Clash, InputError, Unsupported
from derive.meaning.prose.sentences import split_sentences
from derive.meaning.scope.context import Fact
from derive.meaning.scope.usage import role_key
from derive.meaning.shapes import hypotheses
from derive.meaning.shapes.elaborate import Elaborator
from derive.meaning.shapes.facts import SIGNS, elaborate_fact
from derive.meaning.shapes.guessing import Guesser
from derive.meaning.shapes.readings import Reader
from derive.meaning.shapes.survey import Survey, Variant
from derive.read.document import Formula, Item, ReadError
from derive.read.files import read_formula, read_given
from derive.read.formula.clauses import Chain, Words
from derive.read.formula.syntax import Syntax


@dataclass(frozen=True)
class Reading:
    formulas: tuple[Expr | Statement, ...]
    hypotheses: tuple[Statement, ...]
    definitions: tuple[tuple[Var, Expr], ...]


@dataclass
class _Collector:
    """A judge that decides nothing. A given that it cannot use is an error."""

    claims: list[Claim] = field(default_factory=list)

    def check(self, claim: Claim) -> Outcome:
        if not claim.else_assumed:
            self.claims.append(claim)
        return Outcome.OPEN

    def assumed(self, site: Site, why: str) -> None:
        pass

    def unchecked(self, site: Site, why: str, code: str) -> None:
        raise InputError(f"`{site.latex}`: {why}")

    def broken(self, site: Site, why: str) -> None:
        raise InputError(f"`{site.latex}`: {why}")


def _as_latex(formulas: Sequence[Any], given: Sequence[Any]) -> tuple[list[str], list[str]]:
    """SymPy input joins LaTeX by being printed, with its shapes as further givens."""
    foreign = [each for each in (*formulas, *given) if not isinstance(each, str)]
    if not foreign:
        return list(formulas), list(given)
    from derive.meaning.foreign import declarations, spelled

    written = [text for each in given for text in spelled(each, foreign)]
    return [" , ".join(spelled(each, foreign)) for each in formulas], declarations(
        foreign
    ) + written


def setting(
    formulas: Sequence[str], given: Sequence[str], judge: Judge
) -> tuple[Discourse, list[Formula]]:
    """A discourse that has read the givens, and the formulas that it is ready for."""
    try:
        read = [read_formula(text, "<formula>") for text in formulas]
        comments = [read_given(text, "<given>") for text in given]
    except ReadError as error:
        raise InputError(str(error)) from None
    items: list[Item] = [*comments, *read]
    discourse = Discourse(items, _Collector())
    discourse.open_section(items)
    for text, comment in zip(given, comments, strict=True):
        stream = discourse.stream_of(comment)
        chains = [
            c for each in stream if not isinstance(each, str) for c in each if isinstance(c, Chain)
        ]
        has_words = any(
            each.strip() if isinstance(each, str) else any(isinstance(c, Words) for c in each)
            for each in stream
        )
        if not has_words and not any(c.links or r"\times" in c.first.latex for c in chains):
            raise InputError(
                f"the given `{text}` states nothing: write a relation, or words with `$` formulas"
            )
    discourse.suppose([piece for each in comments for piece in (*discourse.stream_of(each), ". ")])
    discourse.chains.judge = judge
    return discourse, read


def put_forward(claim: Any, given: Sequence[Any], judge: Judge) -> None:
    """Hand each relation of a claim to the judge."""
    formulas, written = _as_latex([claim], given)
    discourse, (formula,) = setting(formulas, written, judge)
    clauses = discourse.clauses(formula)
    if not any(isinstance(each, Chain) and each.links for each in clauses):
        fault = next(
            (c.first.fault for c in clauses if isinstance(c, Chain) and c.first.fault), None
        )
        raise InputError(f"`{formulas[0]}` is no claim: {fault or 'it has no relation sign'}")
    discourse.state.forced = True
    for sentence in split_sentences(["then ", clauses]):
        discourse.sentence(sentence)


def problems_of(claim: str, given: Sequence[str]) -> list[Problem]:
    collector = _Collector()
    put_forward(claim, given, collector)
    claims = [each for claim in collector.claims for each in (claim, claim.converse) if each]
    try:
        return [Reader(each.routes[-1], each.context).best().problem for each in claims]
    except (Clash, Unsupported) as error:
        raise InputError(f"`{claim}`: {error}") from None


def read_together(
    formulas: Sequence[Any], given: Sequence[Any] = (), *, objective: bool = False
) -> Reading:
    """Expressions and relations in one setting. `objective` makes the first a scalar."""
    texts, written = _as_latex(formulas, given)
    discourse, read = setting(texts, written, _Collector())
    context = discourse.context
    if context.unread:
        key, why = next(iter(context.unread.items()))
        raise InputError(f"a given on `{key}` cannot be used: {why.replace('line 1', 'it')}")
    parts = [
        _one_part(discourse.clauses(each), text) for each, text in zip(read, texts, strict=True)
    ]
    roots = [root for part in parts for root in (part.sides if isinstance(part, Fact) else (part,))]
    if objective and len(roots) > 1 and roots[1].symbol:  # the variable is no mere factor
        context.usage.values.add(role_key(roots[1]))
    facts = context.bearing_on(roots, context.hypotheses)
    survey = Survey.of(
        roots, [side for fact in facts for side in (*fact.sides, *fact.ranges)], context
    )

    def read_all(owner: Elaborator) -> Reading:
        builders: list[Callable[[], Expr | Statement]] = []
        for part in parts:
            if isinstance(part, Fact):
                builders.append(elaborate_fact(owner, part).body)
                continue
            term = owner.term(part)
            if objective and not builders:
                owner.shapes.need_scalar(term, "the objective")
            builders.append(term.build)
        pending = hypotheses.elaborate_hypotheses(owner, facts, lenient=False)
        owner.extents.settle()
        built = tuple(build() for build in builders)
        given = (*hypotheses.build_hypotheses(owner, pending), *hypotheses.ties(owner))
        return Reading(built, given, hypotheses.definitions_of(owner))

    try:
        return Guesser(context, survey, Variant()).search(read_all)
    except (Clash, Unsupported) as error:
        raise InputError(f"`{texts[0]}`: {error}") from None


def _one_part(clauses: Sequence[object], text: str) -> Syntax | Fact:
    chain = clauses[0] if len(clauses) == 1 else None
    if not isinstance(chain, Chain) or len(chain.links) > 1:
        raise InputError(f"`{text}` must be one expression or one relation")
    sides = chain.sides
    for side in sides:
        if side.fault:
            raise InputError(f"cannot read `{text}`: {side.fault}")
    left, *right = (side.syntax for side in sides if side.syntax)
    if not right:
        return left
    if chain.links[0].sign.text not in SIGNS:
        raise InputError(
            f"`{text}`: `{chain.links[0].sign.text}` is not a relation that can be used"
        )
    return Fact(chain.links[0].sign.text, left, right[0])
