"""Every format shows every verdict and every field, and fails as it is asked to."""

import json

import pytest

from derive.api import Report
from derive.judge.verdict import Place, Verdict
from derive.report import data, github, proofs, sarif, text
from derive.report.html import page
from derive.report.outcome import Outcome

FORMATS = [text.render, data.render, github.render, sarif.render, page.render]


@pytest.mark.parametrize(
    ("fail_on", "strict", "more"),
    [
        (None, False, ""),
        ("suspect", False, "suspect"),
        ("conditional", False, "suspect conditional"),
        ("unchecked", False, "suspect conditional unchecked"),
        ("suspect", True, "suspect conditional unchecked tested"),
    ],
)
def test_what_fails_and_what_is_shown(make_step, fail_on, strict, more):
    outcome = Outcome([make_step(v) for v in Verdict]).held_to(fail_on, strict=strict)
    failing = {"refuted", "ill-formed", *more.split()}
    assert {step.verdict for step in outcome.failures()} == failing
    assert {step.verdict for step in outcome.findings()} == failing | {"suspect", "conditional"}
    assert github.render(outcome).count("::error") == len(failing)


def test_only_a_doubt_can_be_failed_on():
    with pytest.raises(ValueError, match="suspect, conditional, unchecked, not 'proved'"):
        Outcome([]).held_to("proved")


@pytest.mark.parametrize("render", FORMATS)
@pytest.mark.parametrize("verdict", ["refuted", "ill-formed", "suspect", "conditional"])
def test_a_finding_is_shown_by_default_with_its_repair(make_step, render, verdict):
    shown = render(Outcome([make_step(verdict, message="because", fix="Q_7", fix_side="left")]))
    assert all(part in shown for part in (verdict, "because", "Q_7"))


def test_a_suspect_step_is_a_warning_and_is_counted(make_step):
    outcome = Report([make_step("suspect", fix="AB"), make_step("proved")])
    assert str(outcome).endswith("Checked 2 of 2 claims: 1 proved, 1 suspect.")
    assert repr(outcome) == "<Report: 1 proved, 1 suspect>"
    assert github.render(outcome).startswith("::warning ")
    assert json.loads(sarif.render(outcome))["runs"][0]["results"][0]["level"] == "warning"
    assert "suspect" in outcome._repr_html_()


@pytest.mark.parametrize("render", [text.render, github.render, sarif.render, page.render])
def test_what_a_step_uses_and_what_is_left(make_step, render):
    steps = [make_step("conditional", uses=(2, 3, 5)), make_step("unchecked", rests_on="f = g")]
    shown = render(Outcome(steps).held_to("unchecked"))
    assert "lines 2, 3 and 5" in shown
    assert "left to show" in shown
    assert "left to show that\n\n$$\nf = g" in proofs.markdown(steps)


def test_json_has_the_fields_as_data(make_step):
    step = make_step(fix="AB", fix_place=Place("a.md", 7, 6, 7, 8), uses=(2,), rests_on="f = g")
    full, bare = json.loads(data.render(Outcome([step, make_step()])))["steps"]
    where = {"file": "a.md", "line": 7, "end_line": 7, "column": 6, "end_column": 8}
    assert [full[key] for key in ("fix_place", "uses", "rests_on")] == [where, [2], "f = g"]
    assert [bare[key] for key in ("fix_place", "uses", "rests_on")] == [None, [], None]
