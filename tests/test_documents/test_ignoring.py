from pathlib import Path

import pytest

from derive.read.project import Project


@pytest.mark.parametrize(
    ("suffix", "text", "place"),
    [
        (".md", "So\n<!-- derive: ignore -->\nthen $$a=2$$", "after 2"),
        (".md", "So then $$a=2$$ <!-- derive: ignore -->", "on 1"),
        (".md", "So then $$a\n% derive: ignore\n=2$$", "after 2"),
        (".md", "So then $$a=2% derive: ignore\n$$", "on 1"),
        (".md", "So then $$a <!-- derive: ignore -->\n=2$$", "on 1"),
        (".md", "So then\n```math\na=2 % derive: ignore\n```", "on 3"),
        (".tex", "So % derive: ignore\nthen \\[a=2\\]", "on 1"),
        (".tex", "So then \\[a\n  % derive: ignore\n=2\\]", "after 2"),
        (".txt", "So then $$a=2 % derive: ignore\n$$", "on 1"),
        (".txt", "So then\na=2 % derive: ignore", "on 2"),
    ],
)
def test_an_ignore_comment_is_kept_and_parts_nothing(read, suffix, text, place):
    page, _, mark = read(text, suffix).partition("‹")
    assert page.replace("¶", "").replace("then ", "then").strip() == "So then⟦a=2⟧"
    assert mark == f"ignore {place}›"


def test_a_document_carries_the_codes_that_its_settings_ignore(tree):
    tree({"derive.toml": "ignore = ['unequal-sides']", "a.md": "$a$"})
    (document,) = Project([Path("a.md")]).documents()
    assert document.ignore == ("unequal-sides",)
