import re

import pytest

from derive.meaning.standalone import problems_of


def _declaration(text):
    """`A:mxn`, `x:n` and `t:` declare a matrix, a vector and a scalar."""
    if not (match := re.fullmatch(r"([^:]+):(\w*)", text)):
        return text
    size = match[2].replace("x", r" \times ")
    return rf"{match[1]} \in \mathbb{{R}}" + (f"^{{{size}}}" if size else "")


@pytest.fixture
def problem_of():
    """The problem for a line such as `A:nxn; A^T = A |- A A^T = A^2`."""

    def read(line):
        given, claim = line.split(" |- ")
        (problem,) = problems_of(claim, [_declaration(each.strip()) for each in given.split(";")])
        return problem

    return read
