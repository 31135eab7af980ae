"""Judges documents, claims and problems, and writes each result down as a `Step`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from derive.expr.latex import latex
from derive.expr.statements import Problem
from derive.judge.alarms import declared
from derive.judge.claims import weigh
from derive.judge.decide import Finding, decide
from derive.judge.ruling import Ruling
from derive.judge.verdict import Place, Step, Verdict
from derive.meaning.claims import Claim, Outcome, Site
from derive.meaning.discourse.document import Discourse
from derive.meaning.standalone import put_forward
from derive.read.document import Item

MAX_EXCERPT_LINES = 12


def judge_document(items: Sequence[Item]) -> Iterator[Step]:
    record = _Record()
    for _ in Discourse(items, record).read():
        yield from sorted(record.steps, key=lambda step: (step.place.line, step.place.column))
        record.steps.clear()


def judge_claim(claim: Any, given: Sequence[Any]) -> list[Step]:
    record = _Record()
    put_forward(claim, given, record)
    return [step for step in record.steps if step.verdict is not Verdict.ASSUMED] or record.steps


def judge_problem(problem: Problem) -> Step:
    text = latex(problem.goal)
    return _step(decide(problem), text, Place("<derivation>", 1, 1, 1, len(text) + 1))


class _Record:
    """The `Judge` that the reader of a document calls."""

    def __init__(self) -> None:
        self.steps: list[Step] = []

    def check(self, claim: Claim) -> Outcome:
        try:
            ruling = weigh(claim)
        except RecursionError:
            ruling = Ruling(Finding(Verdict.UNCHECKED, "it nests too deeply", "limit"))
        except Exception as fault:  # one step must never stop the rest, nor pass for checked
            why = f"a fault in derive: {fault!r}"
            ruling = Ruling(Finding(Verdict.UNCHECKED, why, "internal-error"))
        site = claim.site
        step = _step(ruling.finding, site.latex, _place(site))
        if (witness := ruling.finding.witness) and not ruling.goal_is_elsewhere:
            step = replace(
                step, sides=((site.left.latex, witness.left), (site.right.latex, witness.right))
            )
        if ruling.repair:
            step = replace(step, fix=ruling.repair.latex, fix_side=ruling.repair.side)
        if reading := ruling.reading:
            problem = reading.problem
            read_as = (
                latex(problem.goal),
                *map(declared, reading.symbols),
                *map(latex, problem.hypotheses),
            )
            step = replace(step, reading=read_as)
        self.steps.append(replace(step, assumption=ruling.assumption, hint=ruling.hint))
        return ruling.outcome

    def assumed(self, site: Site, why: str) -> None:
        self.steps.append(Step(Verdict.ASSUMED, site.latex, why, _place(site)))

    def unchecked(self, site: Site, why: str, code: str) -> None:
        self.steps.append(Step(Verdict.UNCHECKED, site.latex, why, _place(site), code))

    def broken(self, site: Site, why: str) -> None:
        self.steps.append(Step(Verdict.ILL_FORMED, site.latex, why, _place(site), "broken-off"))


def _step(finding: Finding, text: str, place: Place) -> Step:
    return Step(
        finding.verdict,
        text,
        finding.message,
        place,
        finding.code,
        counterexample=finding.counterexample,
        sizes=finding.witness.sizes if finding.witness else {},
        trials=finding.trials,
        proof=finding.proof,
        axioms=finding.axioms,
        requires=finding.requires,
    )


def _place(site: Site) -> Place:
    source, start, end = site.span
    line, column = source.locate(start)
    end_line, end_column = source.locate(end)
    first = line
    if site.left.tokens and site.left.source is source:
        first = min(line, source.locate(site.left.tokens[0].start)[0])
    first = first if line - first < MAX_EXCERPT_LINES else line
    excerpt = tuple((number, source.line(number)) for number in range(first, end_line + 1))
    return Place(source.file, line, column, end_line, end_column, source.cell, excerpt)
