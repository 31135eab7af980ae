import pytest

from derive.judge.verdict import Place, Step, Verdict


@pytest.fixture
def make_step():
    """A step over the text from `=` to the end of a line, with no engine behind it."""

    def make(verdict="refuted", line="AB = BA", file="notes.md", cell=None, **fields):
        place = Place(file, 7, line.index("=") + 1, 7, len(line) + 1, cell, ((7, line),))
        return Step(Verdict(verdict), line, fields.pop("message", "why"), place, **fields)

    return make


@pytest.fixture
def refuted(make_step):
    return make_step(
        message="does not hold",
        code="unequal-sides",
        counterexample={"A": [["1", "0"], ["0", "0"]], "B": [["0", "-1/2"], ["1", "0"]]},
        sizes={"n": 2},
        sides=(("AB", [["0", "-1/2"], ["0", "0"]]), ("BA", [["0", "0"], ["1", "0"]])),
        fix="AB",
        fix_side="right",
    )
