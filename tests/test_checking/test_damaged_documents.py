"""Whatever is done to a document, the reader and the judge give verdicts and raise nothing."""

import re
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from derive.judge.steps import judge_document
from derive.read.files import read_text

PIECE = re.compile(r"\\[A-Za-z]+|[A-Za-z]{3,}|.", re.DOTALL)
DOCUMENTS = [
    (path.suffix, PIECE.findall(re.sub(r" *(<!--|%) expect:.*", "", case)))
    for path in sorted((Path(__file__).parents[1] / "cases").iterdir())
    for case in re.split(r"(?m)^.*case: .*\n", path.read_text(encoding="utf-8"))[1:]
]
PIECES = sorted({piece for _, pieces in DOCUMENTS for piece in pieces})
# A place, how many pieces to take out there, and what to put in.
DAMAGE = st.tuples(
    st.integers(0, 10**6), st.integers(0, 2), st.lists(st.sampled_from(PIECES), max_size=2)
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(DOCUMENTS), st.lists(DAMAGE, min_size=1, max_size=4))
def test_every_step_gets_a_verdict_and_a_reason(document, damage):
    suffix, pieces = document[0], list(document[1])
    for place, removed, added in damage:
        at = place % len(pieces)
        pieces[at : at + removed] = added
    text = "".join(pieces)
    for step in judge_document(read_text(text, f"damaged{suffix}", suffix)):
        assert step.code != "internal-error", (text, step.message)
        assert step.message
        assert 1 <= step.place.line <= text.count("\n") + 1
