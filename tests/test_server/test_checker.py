import pytest

import derive
from derive.server import checker
from derive.server.checker import Stale, check_text

ROWS = [f"# Part\nLet $x \\in \\R$. Then $${k} (x + 1) = {k} x + {k}$$" for k in range(2, 11)]


@pytest.fixture
def ruled():
    """How many claims have been ruled on afresh."""
    checker._known_ruling.cache_clear()
    return lambda: checker._known_ruling.cache_info().misses


def test_stale_work_stops_at_the_next_claim(tmp_path, ruled):
    with pytest.raises(Stale):
        check_text(tmp_path / "a.md", "\n\n".join(ROWS), lambda: ruled() > 0)
    assert ruled() == 1


def test_an_edit_judges_only_what_changed_and_to_the_same_effect(tmp_path, ruled, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check_text(tmp_path / "a.md", "\n\n".join(ROWS), bool)
    before = ruled()
    edited = "A new first line.\n\n" + "\n\n".join(ROWS).replace("10 x + 10", "10 x - 10")
    steps = check_text(tmp_path / "a.md", edited, bool).outcome.steps
    assert (before, ruled() - before) == (len(ROWS), 1)
    (tmp_path / "a.md").write_text(edited)
    assert list(map(vars, steps)) == list(map(vars, derive.check("a.md").steps))


def test_the_chapters_after_the_open_one_are_not_judged(tmp_path, ruled):
    (tmp_path / "main.tex").write_text(r"\documentclass{a}\begin{document}\input{a}\input{b}")
    (tmp_path / "a.tex").write_text("")
    (tmp_path / "b.tex").write_text("\n\n".join(ROWS).replace("# Part", r"\section{Part}"))
    assert len(check_text(tmp_path / "a.tex", "So $1 + 1 = 2$.", bool).outcome.steps) == 1
    assert ruled() <= 2
