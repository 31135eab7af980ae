from hypothesis import given, settings
from hypothesis import strategies as st

from derive.read.document import Begin, End, Formula, Unreadable
from derive.read.files import read_text

PIECES = [
    *"${}[]()#%&`*_>|-=1aA中²√\u0302\0\1\\ \n",
    *["$$", "\n\n", "\n    ", "```", "```{note}", "```{math}", ":::", ":::{proof}", "---\na: b\n"],
    *["<!--", "-->", "derive: assume ", "derive: skip", "](x)", "\n# ", "\n1、", "{math}", "#1"],
    *[r"\(", r"\)", r"\[", r"\]", r"\def", r"\let", r"\newcommand", r"\a", r"\def\a", r"\norm"],
    *[r"\iffalse", r"\ifx", r"\else", r"\fi", r"\expandafter", r"\csname", r"\endcsname", r"\qty"],
    *[
        r"\section",
        r"\paragraph",
        r"\input",
        r"\verb",
        r"\label",
        r"\ensuremath",
        r"\newenvironment",
        r"\newif",
        r"\text",
    ],
    *[rf"\{edge}{{{name}}}" for edge in ("begin", "end") for name in ("alignat", "proof", "a")],
]


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from([".md", ".tex", ".txt"]))
def test_any_text_gives_well_formed_items(pieces, suffix):
    text = "".join(pieces)
    depth = 0
    for item in read_text(text, "doc", suffix):
        depth += isinstance(item, Begin) - isinstance(item, End)
        assert depth >= 0
        if isinstance(item, Formula | Unreadable):
            assert 0 <= item.span.start <= item.span.end <= len(text)
        if isinstance(item, Formula):
            assert all(t.text and 0 <= t.start <= t.end <= len(text) for t in item.tokens)
    assert depth == 0
