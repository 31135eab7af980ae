"""A formula past a limit is one unchecked step, and the rest of its document is still checked."""

import pytest

from derive.judge.steps import judge_document
from derive.read.files import read_text

OPENING = r"Let $A, B \in \mathbb{R}^{n \times n}$ and $t \in \mathbb{R}$. Then"
DOUBLING = " ".join(f"Define $C_{{{k + 1}}} = C_{{{k}}} C_{{{k}}} + A$." for k in range(200))
HOSTILE = {
    "brackets": "$$" + "(" * 5000 + "A" + ")" * 5000 + " = B$$",
    "braces": "$$" + r"\frac{1}{" * 300 + "t" + "}" * 300 + " = 2$$",
    "operators": "$$" + r"\log " * 3000 + "t = 2$$",
    "signs": "$$" + r"A \otimes " * 3000 + "A = B$$",
    "accents": "$$" + r"\hat" * 3000 + " t = 2t$$",
    "bars": "$$" + "|" * 3001 + "t = 2$$",
    "scripts": "$$A" + "^{T}" * 2000 + " = B$$",
    "nested scripts": "$$" + "t^{" * 38 + "t" + "}" * 38 + " = 2t$$",
    "exponent": "$$A^{1000000000} = B^{1000000000} A$$",
    "tower": "$$9^{9^{9^{9}}} = 8^{8^{8^{8}}}$$",
    "digits": "$$" + "7" * 9000 + " = 3t$$",
    "size": r"Let $M \in \mathbb{R}^{1000000 \times 1000000}$. Then $$M M^T = M^T M$$",
    "long sum": r"$$\sum_{i=1}^{10^{12}} i^2 = 5$$",
    "many sums": "$$" + "".join(rf"\sum_{{{c}=1}}^n " for c in "abcdefghijklmopq") + "t = t$$",
    "expansion": "$$" + "(A + B + A^T + B^T)" * 14 + " = (A + B + A^T + B^T)^{14}$$",
    "definitions": DOUBLING + r" Then $$C_{200}^T = C_{200} + \nabla_A \operatorname{tr} C_{199}$$",
    "derivatives": "$$" + r"\frac{d}{dt}" * 30 + r"\exp(\sin t) = t$$",
}


@pytest.mark.parametrize("text", HOSTILE.values(), ids=HOSTILE)
def test_the_rest_is_still_checked(text):
    document = f"{OPENING}\n{text}\n\nHence $(A + B)^T = B^T + A^T$.\n"
    *hostile, last = judge_document(read_text(document, "limits.md"))
    assert last.verdict == "proved"
    assert hostile
    assert all(step.message and step.code != "internal-error" for step in hostile)
