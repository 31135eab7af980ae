from derive.report import text
from derive.report.outcome import Outcome


def test_a_refutation_is_laid_out_like_a_compiler_error(refuted):
    assert text.diagnostic(refuted).split("\n") == [
        "refuted[unequal-sides]: does not hold",
        "  --> notes.md:7:4",
        "   |",
        " 7 | AB = BA",
        "   |    ^^^^",
        "   |",
        "   = counterexample (n = 2, exact):  A = [1 0]   B = [0 -1/2]",
        "                                         [0 0]       [1    0]",
        "   = then  AB = [0 -1/2]   but BA = [0 0]",
        "                [0    0]            [1 0]",
        "   = help: write `AB` on the right instead",
    ]


def test_the_underline_allows_for_wide_characters(make_step):
    lines = text.diagnostic(make_step(line="所以\ta = b")).split("\n")
    assert lines[3:5] == [" 7 | 所以 a = b", "   |        ^^^"]


def test_a_long_line_is_cut_down_to_the_step(make_step):
    source, marks = text.diagnostic(make_step(line="x" * 900 + " = y")).split("\n")[3:5]
    assert len(source) < 120
    assert source[marks.index("^") :] == "= y"


def test_a_document_cannot_send_escapes_to_the_terminal(make_step):
    step = make_step(line="a = \x1b[2J\u202e", file="\x1b.md", message="\x07", fix="\x9b")
    assert text.diagnostic(step).replace("\n", "").isprintable()


def test_the_summary_says_what_was_not_checked(make_step):
    verdicts = ["proved", "proved", "conditional", "assumed", "unchecked"]
    outcome = Outcome([make_step(verdict) for verdict in verdicts])
    assert text.render(outcome).split("\n")[-3:] == [
        "Checked 3 of 4 claims: 2 proved, 1 conditional. Took 1 step as given.",
        "NOT checked: 1 claim (25%). Run with -v to see which, and why.",
        "",
    ]
    strict = outcome.held_to(strict=True)
    pages = text.render(outcome), text.render(strict), text.render(outcome, verbose=True)
    assert [page.count("-->") for page in pages] == [1, 2, 5]


def test_colour_is_added_only_when_asked(refuted):
    assert "\x1b[31m" in text.render(Outcome([refuted]), colour=True)
    assert "\x1b" not in text.render(Outcome([refuted]))


def test_a_hint_is_a_comment_of_the_file_s_own_kind(make_step):
    tex, markdown = (text.diagnostic(make_step(file=f, hint="skip")) for f in ("a.tex", "a.md"))
    assert tex.endswith("`% derive: skip`")
    assert markdown.endswith("`<!-- derive: skip -->`")
