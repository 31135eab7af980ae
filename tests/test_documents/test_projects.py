import os
from pathlib import Path

import pytest

from derive.read import limits
from derive.read.document import Formula, ReadError
from derive.read.files import read_file
from derive.read.project import Project


def root(body, preamble=""):
    return rf"\documentclass{{book}}{preamble}\begin{{document}}{body}\end{{document}}"


BOOK = {
    "main.tex": root(
        r"\def\dir{parts}\input{\dir/one}\def\t{'}\include{parts/two}", r"\usepackage{amsmath,mine}"
    ),
    "mine.sty": r"\def\t{^T} stray $x$",
    "parts/one.tex": r"$A\t$\input parts/three ",
    "parts/two.tex": r"$B\t$",
    "parts/three.tex": r"$C\t$",
}


def test_a_root_reads_its_chapters_under_their_own_names(tree):
    tree(BOOK)
    formulas = [item for item in read_file(Path("main.tex")) if isinstance(item, Formula)]
    assert [(each.span.source.file, "".join(t.text for t in each.tokens)) for each in formulas] == [
        ("parts/one.tex", "A^T"),
        ("parts/three.tex", "C^T"),
        ("parts/two.tex", "B'"),
    ]


def test_a_chapter_has_the_macros_in_force_where_it_is_included(tree):
    read = tree(BOOK)
    assert (read("parts/one.tex"), read("parts/two.tex")) == ("⟨A^T⟩⟨C^T⟩", "⟨B'⟩")


def test_a_chapter_has_what_the_preamble_assumes(tree):
    read = tree({"main.tex": root(r"\input{one}", "% derive: assume a > 0\n"), "one.tex": "$a$"})
    assert read("one.tex") == "‹assume ⟨a>0⟩›⟨a⟩"


def test_a_class_gives_its_notation_but_not_its_typesetting(tree):
    journal = r"""
        \input{size10.clo}
        \def\j@box#1{\hbox{#1}} \def\hat{\j@box}
        \def\j@t{^T} \def\t{\j@t}
        \renewenvironment{eqnarray}{\halign}{\egroup}
    """
    main = root(r"\begin{eqnarray}\hat A\t\end{eqnarray}").replace("book", "journal")
    assert tree({"journal.cls": journal, "main.tex": main})("main.tex") == r"⟦\hatA^T⟧"


def test_a_root_that_does_not_include_a_file_lends_it_nothing(tree):
    assert tree({**BOOK, "other.tex": r"$A\t$"})("other.tex") == r"⟨A\t⟩"


def test_a_root_may_be_named_or_reach_its_chapter_through_an_absent_file(tree):
    read = tree(
        {
            "main.tex": root(r"\input{part/index}", r"\def\t{^T}"),
            "part/deep/one.tex": r"$A\t$",
            "other/two.tex": "% !TEX root = ../main.tex\n$B\\t$",
        }
    )
    assert (read("part/deep/one.tex"), read("other/two.tex")) == ("⟨A^T⟩", "⟨B^T⟩")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("main", "include each other"),
        ("../secret", "outside the project"),
        ("link", "outside the project"),
        ("{absolute}", "outside the project"),
        ("absent", "not a file in the project"),
        ("pipe", "not a file in the project"),
        ("loop", "not a file in the project"),
        ("x" * 5000, "not a file in the project"),
        ("binary", "not text"),
    ],
    ids=lambda each: each[:12],
)
def test_a_refused_include_leaves_the_rest(tree, tmp_path, name, reason):
    name = name.format(absolute=tmp_path / "secret.tex")
    main = root(rf"\input{{{name}}} $a$")
    read = tree({"book/main.tex": main, "secret.tex": "$s$", "book/binary.tex": bytes(range(256))})
    os.symlink("../secret.tex", "book/link.tex")
    os.symlink("loop.tex", "book/loop.tex")
    os.mkfifo("book/pipe.tex")
    result = read("book/main.tex")
    assert reason in result
    assert result.endswith("› ⟨a⟩")


def test_a_repository_is_one_project(tree):
    read = tree({".git/HEAD": "", "book/main.tex": root(r"\input{../common}"), "common.tex": "$s$"})
    assert read("book/main.tex") == "⟨s⟩"


def test_includes_that_double_at_each_level_are_cut_short(tree):
    files = {f"{n}.tex": rf"\input{{{n + 1}}}" * 2 for n in range(30)}
    result = tree({**files, "30.tex": "$a$", "main.tex": root(r"\input{0}$b$")})("main.tex")
    assert "included too many times" in result
    assert result.endswith("⟨b⟩")


def test_an_oversized_file_is_refused(tree):
    with pytest.raises(ReadError, match="larger than the limit"):
        tree({"a.md": "x" * (limits.FILE_BYTES + 1)})("a.md")


@pytest.mark.parametrize("suffix", [".md", ".tex", ".txt"])
def test_a_file_as_people_save_it_reads_the_same(tree, suffix):
    clean = "Let $A = B$ be real.\n\nThen\n$$\nA + B = 2 A\n$$\n"
    saved = ["\ufeff" + clean, *(clean.replace("\n", end) for end in ("\r\n", "\r", " \n"))]
    saved += [clean.replace(" ", space) for space in ("\t", "\u00a0", "  ")]
    read = tree({f"{n}{suffix}": text for n, text in enumerate([clean, *saved])})
    results = {read(f"{n}{suffix}").replace(" ¶", "¶") for n in range(len(saved) + 1)}
    assert len(results) == 1


def files(*paths, **options):
    project = Project([Path(path) for path in paths], **options)
    return [file.as_posix() for file in project.files], project.errors


def test_a_folder_gives_each_document_once(tree):
    others = ["b.md", "a.txt", "requirements.txt", "x.py", ".hidden/a.md", "node_modules/a.md"]
    tree(BOOK | dict.fromkeys([*others, "env/pyvenv.cfg", "env/a.md"], ""))
    assert files(".", "b.md", "parts/two.tex") == (["a.txt", "b.md", "main.tex"], [])


def test_files_that_include_each_other_are_still_checked(tree):
    tree({"a.tex": r"\input{b}", "b.tex": r"\input{a}"})
    assert files(".") == (["a.tex"], [])


def test_a_folder_with_nothing_to_check_is_an_error(tree):
    tree({"x.py": ""})
    assert "holds no file to check" in files(".")[1][0]


@pytest.mark.parametrize(
    ("name", "head"), [("derive.toml", ""), ("pyproject.toml", "[tool.derive]\n")]
)
def test_settings(tree, sketched, name, head):
    settings = r"""
        macros = ['\newcommand{\t}{^T}']
        assume = ['S\t = S', '$Q$ is orthogonal']
        exclude = ['drafts/', 'notes/*.old.md']
    """
    tree(
        {
            name: head + settings,
            "notes/a.md": r"$A\t$",
            "notes/b.old.md": "",
            "notes/drafts/c.md": "",
        }
    )
    assert files(".") == (["notes/a.md"], [])
    assert files("notes/b.old.md") == (["notes/b.old.md"], [])
    assert files("notes/b.old.md", force_exclude=True) == ([], [])
    (document,) = Project([Path("notes/a.md")]).documents()
    assert sketched(document.items) == "‹assume ⟨S^T=S⟩›‹assume ⟨Q⟩ is orthogonal›⟨A^T⟩"


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ("exlude = []", "unknown setting `exlude`"),
        ("assume = 'A'", "must be a list of strings"),
        ('assume = ["A \\in B"]', "single quotes"),
        ('assume = ["m \\times n"]', "single quotes"),
        ("macros = ['x']", "no definition"),
    ],
)
def test_broken_settings_stop_the_files_under_them(tree, settings, reason):
    tree({"derive.toml": settings, "a.md": "$a$"})
    project = Project([Path("a.md")])
    assert [type(each) for each in project.documents()] == [ReadError]
    assert reason in project.errors[0]
