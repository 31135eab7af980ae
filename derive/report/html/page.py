"""One self-contained page, which runs no script and fetches nothing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from derive.judge.verdict import Step, Verdict
from derive.report import wording
from derive.report.html import mathml
from derive.report.html.body import Typesetter
from derive.report.outcome import Outcome

# Each verdict has a sign of its own, so that colour is never the only cue.
_SIGNS = {
    Verdict.PROVED: "✓",
    Verdict.TESTED: "~",
    Verdict.REFUTED: "✗",
    Verdict.ILL_FORMED: "!",
    Verdict.SUSPECT: "✗?",
    Verdict.CONDITIONAL: "if",
    Verdict.ASSUMED: "•",
    Verdict.UNCHECKED: "?",
}


def render(outcome: Outcome) -> str:
    typesetter = Typesetter(outcome.steps, _mark)
    bodies = [(document.name, typesetter.document(document)) for document in outcome.documents]
    findings = set(map(id, outcome.findings()))
    return _render(
        "page.html",
        outcome=outcome,
        bodies=bodies,
        findings=[(at, step) for at, step in enumerate(outcome.steps) if id(step) in findings],
        unplaced=typesetter.unplaced.items(),
    )


def fragment(steps: Sequence[Step], *, expanded: bool = False) -> str:
    return _render("fragment.html", steps=steps, expanded=expanded, outcome=None)


def summary_fragment(outcome: Outcome) -> str:
    """For Jupyter: the findings, open, and then the other steps, folded."""
    return _render("fragment.html", steps=outcome.findings(), expanded=True, outcome=outcome)


def _render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def _mark(number: int, step: Step) -> Markup:
    button = Markup(
        '<button class="mark {0}" id="mark-{1}" popovertarget="step-{1}" title="{0}" '
        'aria-label="{0}: show the evidence">{2}</button>'
    )
    return button.format(step.verdict, number, _SIGNS[step.verdict])


def _sentence(text: str, *, literal: bool = False) -> Markup:
    """Words with formulas in them. `literal` leaves those as LaTeX, for the reader to copy."""
    pieces, done = [], 0
    for quoted in wording.QUOTED.finditer(text):
        inside = quoted[quoted.lastindex or 0]
        is_code = literal or quoted[1] or re.fullmatch(r"derive:.*|[$\\\[({}]+", inside)
        pieces += [escape(text[done : quoted.start()])]
        pieces += [mathml.code(inside) if is_code else mathml.inline(inside)]
        done = quoted.end()
    return Markup().join([*pieces, text[done:]])


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("derive.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"maths": mathml.inline, "value": mathml.value, "sentence": _sentence}
    environment.globals |= {"wording": wording, "signs": _SIGNS, "mark": _mark}
    return environment
