import json
import re
from dataclasses import replace

import pytest

from derive.judge.verdict import Place
from derive.report import data, github, sarif
from derive.report.outcome import Outcome


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_json(refuted, make_step):
    whole = json.loads(data.render(Outcome([refuted, make_step("proved", cell=0)], ["b.md: gone"])))
    first, second = whole["steps"]
    expected = {"file": "notes.md", "line": 7, "end_line": 7, "column": 4, "verdict": "refuted"}
    assert first.items() >= (expected | {"latex": "AB = BA", "fix": "AB"}).items()
    assert first["counterexample"]["A"] == [["1", "0"], ["0", "0"]]
    assert "cell" not in first
    assert (second["cell"], second["axioms"], second["requires"]) == (0, [], [])
    assert (whole["summary"], whole["errors"]) == ({"proved": 1, "refuted": 1}, ["b.md: gone"])


def test_github_annotations(refuted, make_step):
    outcome = Outcome([refuted, make_step("conditional", cell=3), make_step("tested")])
    error, warning, notice = github.render(outcome).splitlines()
    assert error.startswith("::error file=notes.md,line=7,endLine=7,col=4,endColumn=7,title=")
    assert "A = [1 0; 0 0]" in error
    assert warning.startswith("::warning file=notes.md,title=derive%3A conditional::cell 3, line 7")
    assert notice.startswith("::notice title=derive::Checked 3 of 3")
    assert github.render(outcome.held_to(strict=True)).count("::error") == 3


def test_a_document_cannot_write_a_workflow_command(make_step):
    step = make_step(file="a,line=1::x\n::stop", line="a = 5%0A\r\n::add-mask::x")
    annotation, _ = github.render(Outcome([step])).splitlines()
    assert annotation.startswith("::error file=a%2Cline=1%3A%3Ax %3A%3Astop,line=7,")
    assert "5%250A" in annotation


def test_sarif(make_step):
    steps = [make_step(file="my notes/a.md", line="[a](b) = c_{0}"), make_step("unchecked")]
    log = json.loads(sarif.render(Outcome(steps, ["b.md: gone"])))
    (run,) = log["runs"]
    (result,) = run["results"]
    assert log["version"] == "2.1.0"
    assert (
        run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "refuted"
    )
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20notes/a.md"},
        "region": {"startLine": 7, "startColumn": 8, "endLine": 7, "endColumn": 15},
    }
    assert "[a] (b) = c_{{0}}" in result["message"]["text"]
    assert run["invocations"][0]["executionSuccessful"] is False


def test_the_gravest_annotations_come_first(make_step):
    verdicts = ["unchecked", "conditional", "suspect", "ill-formed", "refuted"]
    outcome = Outcome([make_step(v) for v in verdicts], ["b.md: gone"]).held_to("unchecked")
    gone, *lines, _ = github.render(outcome).splitlines()
    assert gone == "::error title=derive::b.md: gone"
    assert [line.split("%3A ")[1].split("::")[0] for line in lines] == verdicts[::-1]


def test_paths_start_from_the_root_of_the_repository(make_step, tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / "book").mkdir()
    monkeypatch.chdir(tmp_path / "book")
    outcome = Outcome([make_step(file="../a.md"), make_step(file=str(tmp_path / "book/b\x1b.md"))])
    assert re.findall("file=(.*?),", github.render(outcome)) == ["a.md", "book/b\ufffd.md"]
    assert re.findall('"uri": "(.*)"', sarif.render(outcome)) == ["a.md", "book/b%1B.md"]


def test_sarif_has_what_code_scanning_needs(make_step):
    step = make_step(fix="A_{1}", fix_place=Place("notes.md", 7, 6, 7, 8))
    moved = replace(step, place=replace(step.place, line=9, end_line=9))
    (run,), (later,) = (
        json.loads(sarif.render(Outcome(steps)))["runs"] for steps in ([step, moved], [moved])
    )
    for rule in run["tool"]["driver"]["rules"]:
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
    first, second, same = (r["partialFingerprints"] for r in run["results"] + later["results"])
    assert first == same != second
    (change,) = run["results"][0]["fixes"][0]["artifactChanges"]
    region = {"startLine": 7, "startColumn": 6, "endLine": 7, "endColumn": 8}
    assert change["replacements"] == [
        {"deletedRegion": region, "insertedContent": {"text": "A_{1}"}}
    ]
