import json
from dataclasses import replace
from pathlib import Path

import pytest

from derive.batch.comments import heed_comments
from derive.judge.steps import judge_document
from derive.judge.verdict import Verdict
from derive.read.files import read_document
from derive.read.sources import source_of

OPENING = "Let $A, B \\in \\mathbb{R}^{n \\times n}$. Then\n\n"


def silenced(name, text):
    """For each step of a text, whether it would be silenced if it were an alarm."""
    document = read_document(source_of(OPENING + text, name), Path(name).suffix)
    steps = [replace(s, verdict=Verdict.REFUTED) for s in judge_document(document.items)]
    return [
        step.code == "ignored" for step in heed_comments(steps, document) if step.place.line > 1
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A &= 2A \\\\ % derive: ignore\n&= 3A", [True, False]),
        ("A &= 2A \\\\\n&= 3A % derive: ignore", [False, True]),
        ("A &= 2A \\\\\n% derive: ignore\n&= 3A \\\\\n&= 4A", [False, True, False]),
        ("% derive: ignore\nA &= 2A\n= 3A \\\\\n&= 4A", [True, True, False]),
        ("A &= 2A\n+ A \\\\ % derive: ignore\n&= 4A", [True, False]),
        ("A % derive: ignore\n&= 2A \\\\\n&= 4A", [True, False]),
        ("% derive: ignore\nA + A &= 2A \\\\\n&= 4A", [True, False]),
    ],
)
@pytest.mark.parametrize("name", ["a.tex", "a.md"])
def test_a_comment_silences_its_own_row_or_the_next(name, rows, expected):
    assert silenced(name, f"\\begin{{align}}\n{rows}\n\\end{{align}}\n") == expected


def test_a_comment_before_a_display():
    text = "<!-- derive: ignore -->\n$$\n(AB)^T = A^T B^T\n$$\nand so\n$$(A+B)^2 = A^2 + B^2$$\n"
    assert silenced("a.md", text) == [True, False]


def test_the_setting_silences_a_kind(run):
    (step,) = json.loads(run("check", "wrong.md", "--format", "json").stdout)["steps"]
    Path("derive.toml").write_text(f"ignore = ['{step['code']}']")
    result = run("check", "wrong.md", "--format", "json", "--fail-on", "conditional")
    (step,) = json.loads(result.stdout)["steps"]
    assert (result.exit_code, step["verdict"], step["code"]) == (0, "unchecked", "ignored")
    assert (step["fix"], step["counterexample"]) == (None, None)
    Path("derive.toml").write_text("ignore = ['another-kind']")
    assert run("check", "wrong.md").exit_code == 1


def test_an_unknown_comment_is_shown_by_default(run):
    Path("a.md").write_text("Some words.\n\n<!-- derive: asume x > 0 -->\n")
    result = run("check", "a.md")
    assert (result.exit_code, result.stdout.split(":")[0]) == (0, "unchecked[unknown-comment]")
