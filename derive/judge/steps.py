"""Judges documents, claims and problems, and writes each result down as a `Step`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from derive.expr.latex import latex
from derive.expr.statements import Problem
from derive.judge import edits, policy
from derive.judge.decide import decide
from derive.judge.docket import WRONG, Docket, Rule
from derive.judge.rulings import LINES, TERM, Ruling, Slices
from derive.judge.verdict import Place, Step, Verdict
from derive.meaning.claims import Posed, Settled, Site
from derive.meaning.discourse.document import steps_of
from derive.meaning.standalone import steps_of_claim
from derive.read.document import Item, Span
from derive.read.formula.clauses import Side

MAX_EXCERPT_LINES = 12


def judge_document(items: Sequence[Item], rule: Rule | None = None) -> Iterator[Step]:
    """In the order of the text, though a "where ..." is judged before the formula above it.

    `rule` stands in for `policy.rule`, which is pure, so that a caller can remember its answers.
    """
    return judge_steps(steps_of(items), rule)


def judge_steps(
    steps: Iterable[Posed | Settled | None], rule: Rule | None = None
) -> Iterator[Step]:
    waiting: list[Step] = []
    for step in _judged(steps, rule):
        if step is not None:
            waiting.append(step)
        else:
            yield from sorted(waiting, key=lambda each: (each.place.line, each.place.column))
            waiting.clear()


def judge_claim(claim: Any, given: Sequence[Any]) -> list[Step]:
    steps = [each for each in _judged(steps_of_claim(claim, given)) if each]
    return [step for step in steps if step.verdict is not Verdict.ASSUMED] or steps


def judge_problem(problem: Problem) -> Step:
    text, finding = latex(problem.goal), decide(problem)
    witness = finding.witness
    return Step(
        finding.verdict,
        text,
        finding.message,
        Place("<derivation>", 1, 1, 1, len(text) + 1),
        str(finding.code),
        counterexample=witness.values if witness else None,
        sizes=witness.sizes if witness else {},
        trials=finding.trials,
        proof=finding.proof,
        axioms=finding.axioms,
        requires=tuple(map(latex, finding.requires)),
    )


def _judged(
    steps: Iterable[Posed | Settled | None], rule: Rule | None = None
) -> Iterator[Step | None]:
    docket = Docket(rule or policy.rule)
    for step in steps:
        if isinstance(step, Posed):
            posed, ruling = docket.judge(step)
            if not step.is_a_brace or ruling.verdict in WRONG:
                yield _step(posed, ruling)
        elif isinstance(step, Settled):
            site = step.site
            yield Step(Verdict(step.verdict), site.latex, step.why, _place(site), str(step.code))
        else:
            yield None
    yield None


def _step(posed: Posed, ruling: Ruling) -> Step:
    site, facts = posed.site, posed.claim.scope.facts
    is_swapped = posed.claim.wording.is_swapped
    sides = (site.right, site.left) if is_swapped else (site.left, site.right)
    uses = tuple(sorted({facts[at].line for at in ruling.uses if facts[at].line}))
    if ruling.echo is not None:
        uses = (posed.echoed[ruling.echo],)
    if ruling.problem is not None:
        uses = (posed.claim.to_solve[ruling.problem].conditions[0].line,)
    lines = f"line{'s' * (len(uses) > 1)} {', '.join(map(str, uses))}"
    is_elsewhere = uses and uses != (site.line,) and site.span.source.file[:1] != "<"
    message = ruling.message.replace(LINES, lines if is_elsewhere else "its premise")
    term = "".join(_quoted(*each) for each in zip(sides, ruling.term, strict=False))
    shown = [_quoted(*each) or "0" for each in zip(sides, ruling.rests_on, strict=False)]
    step = Step(
        ruling.verdict,
        site.latex,
        message.replace(TERM, term if len(term) < 80 else f"{term[:76]} ..."),
        _place(site),
        str(ruling.code),
        ruling.reading,
        ruling.counterexample,
        ruling.sizes,
        tuple(zip(shown or [each.latex for each in sides], ruling.values, strict=False)),
        assumption=ruling.assumption,
        hint=ruling.hint,
        trials=ruling.trials,
        proof=ruling.proof,
        axioms=ruling.axioms,
        requires=ruling.requires,
        uses=uses,
        rests_on=f" {site.sign} ".join(shown) or None,
    )
    if ruling.fix_side is None:
        return step
    which = "left" if (ruling.fix_side == "left") != is_swapped else "right"
    side = site.left if which == "left" else site.right
    fix = edits.spelled(ruling.fix, side) if ruling.fix else side.meant_latex
    return replace(step, fix=fix, fix_side=which, fix_place=_place_of(side))


def _quoted(side: Side, slices: Slices) -> str:
    text, last = "", None
    for start, end in slices:
        piece = edits.excerpt(side, start, end)
        is_a_term = last is not None and start and side.tokens[start - 1].text == "+"
        text, last = f"{text} {'+ ' * bool(is_a_term)}{piece}".strip(), end
    return text.removeprefix("+").strip()


def _place(site: Site) -> Place:
    source, start, _ = site.span
    first = line = source.locate(start)[0]
    if site.left.tokens and site.left.source is source:
        first = min(line, source.locate(site.left.tokens[0].start)[0])
    return _place_in(site.span, first if line - first < MAX_EXCERPT_LINES else line)


def _place_of(side: Side) -> Place | None:
    if not side.is_verbatim:
        return None
    start, end = min(t.start for t in side.tokens), max(t.end for t in side.tokens)
    return _place_in(Span(side.source, start, end), side.source.locate(start)[0])


def _place_in(span: Span, first_line: int) -> Place:
    source = span.source
    (line, column), (end_line, end_column) = source.locate(span.start), source.locate(span.end)
    excerpt = tuple((number, source.line(number)) for number in range(first_line, end_line + 1))
    return Place(source.file, line, column, end_line, end_column, source.cell, excerpt)
