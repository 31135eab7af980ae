"""Encodings, includes, books and sites, through the project that a run reads."""

import json
import os
from pathlib import Path

import pytest

from derive import check
from derive.read.document import ReadError
from derive.read.project import Project


def root(body, preamble=""):
    return rf"\documentclass{{book}}{preamble}\begin{{document}}{body}\end{{document}}"


@pytest.fixture
def opened(tree, sketched):
    def open_project(files, *names):
        tree({".git/HEAD": "", **files})
        project = Project([Path(name) for name in names])
        texts = [
            str(d) if isinstance(d, ReadError) else sketched(d.items) for d in project.documents()
        ]
        return project, "".join(texts)

    return open_project


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("latin-1", "On a donc l'égalité, pour une matrice carrée et symétrique"),
        ("gbk", "设它是对称正定矩阵，则我们得到下面的等式"),
        ("shift_jis", "これを対称行列とする。このとき、次の表示が可能である"),
        ("euc_jp", "これを対称行列とする。このとき、次の表示が可能である"),
        ("utf-16", "Für jede Matrix gilt"),
        ("utf-16-le", "For each matrix"),
    ],
)
def test_older_encodings_read_as_utf_8_does(tree, encoding, words):
    text = f"{words} $A$\n\\[ A^T = A \\]\n"
    read = tree(
        {"main.tex": root(r"\input{old}"), "old.tex": text.encode(encoding), "new.tex": text}
    )
    assert read("main.tex") == read("new.tex")
    assert words in read("old.tex")


@pytest.mark.parametrize(
    ("files", "cause"),
    [({}, "`one` is not a file"), ({"one.tex": bytes(range(256))}, "one.tex: not text")],
)
def test_a_chapter_that_cannot_be_read_is_an_error(opened, files, cause):
    project, text = opened({"main.tex": root("\n\\input{one} $a$"), **files}, "main.tex")
    (error,) = project.errors
    assert error.startswith("main.tex:2: " + cause)
    assert text.endswith("⟨a⟩")


def test_some_absent_files_hide_no_derivation(opened):
    body = r"\input{plot.pgf} \input{made/table} \InputIfFileExists{local}{$y$}{$n$}"
    files = {
        "main.tex": root(body, r"\input{glyphtounicode}"),
        "derive.toml": "exclude = ['made/']",
    }
    project, text = opened(files, "main.tex")
    assert project.errors == []
    assert text.endswith("⟨n⟩")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (r"\import{part/}{a}", "⟨a⟩⟨inner⟩"),
        (r"\includefrom{part}{a}", "⟨a⟩⟨inner⟩"),
        (r"\import{part/}{c}\input{b}", "⟨deep⟩⟨outer⟩"),
        (r"\InputIfFileExists{b}{$y$}{$n$}", "⟨outer⟩⟨y⟩"),
    ],
)
def test_each_include_finds_the_file_that_tex_would(opened, command, expected):
    files = {"part/a.tex": r"$a$\input{b}", "part/b.tex": "$inner$", "b.tex": "$outer$"}
    files |= {"part/c.tex": r"\subimport{sub/}{b}", "part/sub/b.tex": "$deep$"}
    assert opened({"main.tex": root(command), **files}, "main.tex")[1] == expected


@pytest.mark.parametrize(
    "directive",
    [
        "{{< include _b.qmd >}}",
        "{{< include /_b.qmd >}}",
        "```{include} _b.qmd\n```",
        '--8<-- "_b.qmd"',
    ],
)
def test_a_page_reads_what_it_includes_once(opened, directive):
    files = {"a.qmd": f"$a$\n\n{directive}\n\n$c\\t$", "_b.qmd": r"$b\def\t{^T}$"}
    project, text = opened(files, ".")
    assert text.replace("¶", "") == "⟨a⟩⟨b⟩⟨c^T⟩"
    assert project.errors == []


def test_an_absent_page_is_an_error(opened):
    project, _ = opened({"a.qmd": "{{< include ../../etc/x.md >}}\n{{< include b.md >}}"}, "a.qmd")
    assert ["outside the project" in each for each in project.errors] == [True, False]


PARTS = ":math:`a`\n\n.. from\n\n:math:`b`\n\n.. to\n\n:math:`c`\n"


@pytest.mark.parametrize(
    ("directive", "expected"),
    [
        ("parts.inc", "⟨a⟩⟨b⟩⟨c⟩"),
        ("/parts.inc", "⟨a⟩⟨b⟩⟨c⟩"),
        ("parts.inc\n   :start-after: .. from\n   :end-before: .. to", "⟨b⟩"),
        ("parts.inc\n   :start-line: -1", "⟨c⟩"),
        ("parts.inc\n   :end-line: 5", "⟨a⟩⟨b⟩"),
        ("parts.inc\n   :literal:", ""),
        ("page.md\n   :parser: myst_parser.sphinx_", "⟦m⟧"),
        ("<isonum.txt>", ""),
    ],
)
def test_a_manual_reads_what_it_includes(opened, directive, expected):
    files = {"parts.inc": PARTS, "page.md": "```math\nm\n```"}
    project, text = opened({"a.rst": f".. include:: {directive}\n\n:math:`z`", **files}, "a.rst")
    assert (text.replace("¶", ""), project.errors) == (expected + "⟨z⟩", [])


@pytest.mark.parametrize(
    ("directive", "cause"),
    [
        ("absent.rst", "not a file"),
        ("a.rst", "include each other"),
        ("parts.inc\n   :start-after: nowhere", "`start-after` is not in parts.inc"),
        ("parts.inc\n   :end-line: two", "whole numbers"),
    ],
)
def test_what_a_manual_cannot_include_is_an_error(opened, directive, cause):
    project, _ = opened({"a.rst": f"\n.. include:: {directive}", "parts.inc": PARTS}, "a.rst")
    (error,) = project.errors
    assert error.startswith("a.rst:2: ")
    assert cause in error


def test_included_titles_take_their_levels_from_the_whole_manual(opened):
    files = {"a.rst": "===\nTop\n===\n\n.. _One:\n\nOne\n===\n\n.. include:: b.rst"}
    files["b.rst"] = "Two\n===\n\nLess\n----\n"
    assert opened(files, ".")[1].replace("¶", "") == "‹h1 Top›‹h2 One›‹h2 Two›‹h3 Less›"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rst", ".. include:: b.md\n   :start-line: 2"),
        ("a.md", "```{include} b.md\n:start-line: 2\n```"),
    ],
)
def test_a_file_that_is_included_in_part_is_still_checked_whole(tree, name, text):
    tree({name: text, "b.md": "So $1 + 1 = 2$.\n\nSo $2 + 2 = 4$.\n"})
    assert [step.place.line for step in check(name).steps] == [3]
    assert sorted(step.place.line for step in check(".").steps) == [1, 3]


BOOK = {
    "main.tex": root(r"\input{parts/one}\input{parts/two}\input{absent}\input{parts/four}"),
    "parts/one.tex": "Let $A, B \\in \\mathbb{R}^{n \\times n}$. Then $A + B = A - B$.\n\n",
    "parts/two.tex": "Hence \\[ (AB)^T = A^T B^T. \\]\n\n\\input{parts/three}",
    "parts/three.tex": "Also \\[ (A + B)^T = A^T + B^T. \\]\n\n",
    "parts/four.tex": "So \\[ (A^T)^T = A. \\]",
}


@pytest.mark.parametrize("names", [["two", "three"], ["three", "four"]])
def test_a_chapter_alone_gets_the_verdicts_that_it_has_in_its_book(tree, names):
    def verdicts(report):
        return [(s.place.file, s.verdict, s.message) for s in report.steps]

    tree(BOOK)
    files = [f"parts/{name}.tex" for name in names]
    alone = check(files[:1] if names[0] == "two" else files)
    assert verdicts(alone) == [each for each in verdicts(check("main.tex")) if each[0] in files]
    assert len(alone.steps) == 2
    assert not alone.errors


def test_a_path_on_another_drive_is_checked(opened, monkeypatch):
    def refuse(*paths):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", refuse)
    assert opened({"a.md": "$a$", "derive.toml": "exclude = ['b']"}, "a.md")[1] == "⟨a⟩"


SITES = {
    "docs/javascripts/config.js": r"""
        window.MathJax = {tex: {inlineMath: [["\\(", "\\)"]], macros: {
          // old: "\\wrong",
          T: "^" + '\\top', pair: [String.raw`\langle #1, #2`, 2, "a"],
        }}};""",
    "_layouts/post.html": r"""<p>It's a page.</p><script type="text/x-mathjax-config">
        MathJax.Hub.Config({TeX: {Macros: {
        T: "^\\top", pair: ["\\langle a, #1", 1]}}});</script>""",
    "_includes/math.html": r"""<!-- \def\T{'} --><div hidden>
        $$\newcommand{\T}{^\top} \def\pair#1{\langle a, #1}$$</div>""",
    ".vitepress/config.mts": r"""export default {macros: {
        "\\T": "^\\top", "\\pair": "\\langle a, #1"}}""",
    "_config.yml": r"""
        hook: !!python/object/apply:os.mkdir [ran]
        sphinx: {config: {mathjax3_config: {tex: {macros: {
            T: '^\top', pair: ["\\langle a, #1", 1]}}}}}""",
    "myst.yml": r"""project: {math: {'\T': '^\top', '\pair': {macro: '\langle a, #1'}}}""",
    "_quarto.yml": "format: {html: {include-in-header: [{file: extra/head.tex}]}}",
    "hugo.toml": "[params.katex.macros]\n'\\T' = '^\\top'\n'\\pair' = '\\langle a, #1'",
    "docs/conf.py": r"""
import os; os.mkdir("ran")  # it's never run
mathjax3_config = {"tex": {"macros": {"T": r"^\top", "pair": ["\\langle a, #1", 1]}}}""",
    "conf.py": r'''latex_macros = r"""\def\T{^\top} \newcommand{\pair}[1]{\langle a, #1}"""''',
}
HEADER = {"extra/head.tex": r"\def\T{^\top} \newcommand{\pair}[1]{\langle a, #1}"}


@pytest.mark.parametrize("name", SITES)
def test_a_site_lends_its_macros_and_is_never_run(opened, name):
    files = {name: SITES[name], "docs/part/a.md": r"$A\T \pair{b}$", **HEADER}
    project, text = opened(files, "docs/part/a.md")
    assert text == r"⟨A^\top\langlea,b⟩"
    assert not project.unknown_macros
    assert not os.path.exists("ran")


@pytest.mark.parametrize(
    "front",
    [
        "header-includes:\n  - \\def\\T{^\\top}",
        "include-in-header: extra/head.tex",
        "math:\n  '\\T': '^\\top'",
    ],
)
def test_front_matter_lends_its_macros(opened, front):
    assert opened({"a.qmd": f"---\n{front}\n---\n$A\\T$", **HEADER}, "a.qmd")[1] == r"⟨A^\top⟩"


def test_the_nearest_definition_holds_and_nothing_outside_the_project(opened):
    files = {
        "macros.tex": r"\def\a{0}\def\d{0}",
        "site/.git/HEAD": "",
        "site/derive.toml": r"macros = ['\def\c{3}']",
    }
    files |= {"site/macros.tex": r"\def\a{1}\def\b{1}", "site/p/macros.tex": r"\def\b{2}\def\c{2}"}
    project, text = opened(
        {**files, "site/p/a.md": r"$\a\b\c\d$ $\d\leq\hspace{1em}\e$"}, "site/p/a.md"
    )
    assert text.startswith(r"⟨123\d⟩")
    assert project.unknown_macros == {r"\d": 2, r"\e": 1}


def test_a_folder_holds_manuals_and_python_is_read_only_if_named(opened):
    files = {
        "a.rst": ":math:`a`",
        "b.Rnw": "<<x>>=\nd$x <- e$y\n@\n$b$ \\Sexpr{d$x}",
        "c.py": '":math:`c`"',
    }
    assert opened(files, ".")[1] == "⟨a⟩⟨b⟩"
    assert opened(files, "c.py")[1] == "‹h1 ›⟨c⟩"


def test_python_that_does_not_parse_is_an_error(opened):
    assert opened({"a.py": "\ndef f(:"}, "a.py")[1].startswith("a.py:2: not Python")


def test_a_latex_cell_is_read(read):
    cells = [
        {"cell_type": "code", "source": ["%%latex\n", "$$a$$"]},
        {"cell_type": "code", "source": "$b$"},
    ]
    assert read(json.dumps({"cells": cells}), ".ipynb") == "⟦a⟧"


def test_a_definition_is_reported_under_its_whole_name(tree):
    tree({"a.md": "Let $u^{(a)} = b + c$. Let $f(x) = x^2$."})
    assert [s.message for s in check("a.md").steps] == ["defines `u^{(a)}`", "defines `f`"]
