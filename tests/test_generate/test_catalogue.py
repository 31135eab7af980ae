import os
import subprocess
import sys
from pathlib import Path

import pytest
import sympy as sp

from derive.generate import catalogue
from derive.generate.errors import GenerationError

PAGE = Path(__file__).parents[2] / "docs" / "catalogue.md"
INTRODUCTION = """# The catalogue

`derive show NAME` computes each of these derivations and checks every step. Only definitions,
hypotheses, imposed conditions and cited theorems are assumed. This page is generated;
[Writing derivations](generating.md#the-catalogue) says how to add an entry and update it.
"""


@pytest.mark.parametrize("name", catalogue.names())
def test_every_step_is_proved_and_reads_back_alike(name, show, read_back):
    derivation = show(name)
    verdicts = [step.verdict for step in derivation.steps]
    assert set(verdicts) == {"proved", "assumed"}
    assert read_back(derivation) == verdicts
    assert isinstance(derivation.result, sp.Basic)


@pytest.mark.parametrize("name", ["full-rank-pseudoinverse", "qu", "qr", "svd"])
def test_decompositions_are_cited(name, show):
    cited = [step for step in show(name).steps if step.message.startswith("cited: ")]
    assert cited
    assert {step.verdict for step in cited} == {"assumed"}


def test_markdown_reads_back_too(show, read_back):
    derivation = show("normal-equations")
    assert read_back(derivation, ".md") == [step.verdict for step in derivation.steps]


def test_an_unknown_name_lists_the_known():
    with pytest.raises(GenerationError, match=r"no `lu`.*normal-equations"):
        catalogue.show("lu")


def test_listing_needs_no_sympy():
    code = "import sys, derive.generate.catalogue as c; c.names(); print('sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_page_in_the_docs_is_current(show):
    titles = catalogue.names()
    table = "".join(f"| [`{name}`](#{name}) | {title} |\n" for name, title in titles.items())
    entries = (
        f"## {name}\n\n{title}.\n\n{show(name).markdown()}" for name, title in titles.items()
    )
    text = "\n".join([INTRODUCTION, f"| Name | Shows |\n|---|---|\n{table}", *entries])
    if os.environ.get("UPDATE_DOCS"):
        PAGE.write_text(text, encoding="utf-8")
    assert PAGE.read_text(encoding="utf-8") == text, "run this test with UPDATE_DOCS=1"
