import doctest
import runpy
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


def test_the_normal_equations_lose_two_digits_a_decade_and_qr_one(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["normal_equations.py", str(tmp_path / "plot.png")])
    result = runpy.run_path(str(DOCS / "examples" / "normal_equations.py"))["result"]
    assert result.slopes == pytest.approx({"normal equations": 2, "QR": 1}, abs=0.2)
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("page", ["numeric.md", "precision-tests.md"])
def test_the_examples_on_the_page_run(page):
    text = (DOCS / page).read_text(encoding="utf-8").replace("```", "")
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    )
    assert result.attempted and not result.failed
