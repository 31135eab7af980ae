"""Runs the documents in tests/cases.

A file holds many cases, each opened by a line `case: NAME` in a comment. A comment `expect: ...`
at the end of a line lists, in order, the verdicts of the steps whose signs are on that line. A
verdict may carry its code, as `refuted[unequal-sides]`, and `unchecked` must, so that no case
passes because derive gave up for another reason. `; fix: LATEX` gives the repair. Steps on other
lines must be `assumed`.
"""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from derive.judge.steps import judge_document
from derive.read.files import read_text

CASE = re.compile(r"^(?:<!--|%) case: (\S+).*\n", re.MULTILINE)
EXPECT = re.compile(r" *(?:<!--|%) expect: (.*?)(?:; fix: (.*?))?(?: -->)?$")


def cases():
    for path in sorted((Path(__file__).parents[1] / "cases").iterdir()):
        _, *parts = CASE.split(path.read_text(encoding="utf-8"))
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            yield pytest.param(text, path.suffix, id=f"{path.stem}/{name}")


@pytest.mark.parametrize(("text", "suffix"), list(cases()))
def test_case(text, suffix):
    lines = text.splitlines()
    expected = {at: found for at, line in enumerate(lines, 1) if (found := EXPECT.search(line))}
    assert expected, "a case must expect something"
    document = "\n".join(EXPECT.sub("", line) for line in lines)
    by_line = defaultdict(list)
    for step in judge_document(read_text(document, f"case{suffix}", suffix)):
        assert step.code != "internal-error", step.message
        by_line[step.place.line].append(step)

    for line in sorted(by_line.keys() | expected.keys()):
        steps = by_line[line]
        said = [f"{step.verdict}[{step.code}] {step.latex}: {step.message}" for step in steps]
        wanted = expected[line][1].split(", ") if line in expected else ["assumed"] * len(steps)
        assert len(steps) == len(wanted), (line, said)
        for step, verdict in zip(steps, wanted, strict=True):
            assert verdict != "unchecked", "name the code"
            assert verdict in (step.verdict, f"{step.verdict}[{step.code}]"), (line, said)
        if line in expected and expected[line][2]:
            assert steps[-1].fix == expected[line][2]
