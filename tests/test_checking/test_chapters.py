"""Accuracy on whole chapters, written as people write: with few declarations and much prose.

Every step in tests/chapters is right. Slips are planted by a rule that knows nothing of derive.
"""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

from derive.judge.steps import judge_document
from derive.read.files import read_text

CHAPTERS = sorted((Path(__file__).parents[1] / "chapters").iterdir())
ALARMS = {"refuted", "ill-formed", "suspect"}
CONFIRMED = {"proved", "tested"}
SLIPS = {
    r" \+ ": " - ",
    r" - ": " + ",
    r"(?<=[ {-])2 (?=[a-zA-Z\\(])": "",
    r"\^2": "",
    r"\^\\top|\\T\b": " ",
    r"\^\{-1\}": "",
}
ROUNDS = 5


def verdicts_by_line(text, suffix):
    steps = judge_document(read_text(text, f"chapter{suffix}", suffix))
    return [(step.place.line, str(step.verdict)) for step in steps]


def last_rows(lines):
    """Of each chain of two rows or more, so that no two slips meet."""
    rows = [at for at, line in enumerate(lines) if line.lstrip().startswith("&=")]
    return [at for at in rows if not lines[at].rstrip().endswith(r"\\")]


def planted(line, rng):
    places = [(found, new) for old, new in SLIPS.items() for found in re.finditer(old, line)]
    if not places:
        return None
    found, new = rng.choice(places)
    return line[: found.start()] + new + line[found.end() :]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.name)
def test_a_right_chapter_is_confirmed_and_raises_no_alarm(path):
    verdicts = verdicts_by_line(path.read_text(encoding="utf-8"), path.suffix)
    assert not [each for each in verdicts if each[1] in ALARMS]
    claims = [verdict for _, verdict in verdicts if verdict != "assumed"]
    assert len(claims) >= 15
    assert sum(verdict in CONFIRMED for verdict in claims) >= 0.9 * len(claims)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.name)
def test_planted_slips_are_caught_and_never_confirmed(path):
    rng, outcomes = random.Random(0), Counter()
    for _ in range(ROUNDS):
        lines = path.read_text(encoding="utf-8").splitlines()
        slips = {at: slip for at in last_rows(lines) if (slip := planted(lines[at], rng))}
        text = "\n".join(slips.get(at, line) for at, line in enumerate(lines))
        found = dict(verdicts_by_line(text, path.suffix))
        for at, slip in slips.items():
            assert found[at + 1] not in CONFIRMED, slip
            outcomes[found[at + 1] in ALARMS] += 1
    assert outcomes.total() >= 30
    assert outcomes[True] >= 0.8 * outcomes.total(), outcomes
