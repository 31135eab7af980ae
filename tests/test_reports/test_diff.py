"""Each patch is applied by patch itself."""

import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from derive.judge.verdict import Place, Step, Verdict
from derive.report import diff
from derive.report.outcome import Outcome

pytestmark = pytest.mark.skipif(not shutil.which("patch"), reason="needs patch")

TEXT = "所以\n\n$$\n𝐀 é = A^T\n  B^T,\n$$\nand $x \\le(y)$"
MENDED = "所以\n\n$$\n𝐀 é = B^\\top A^\\top,\n$$\nand $x \\le z$"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def wrong(file, cell=None):
    def step(fix, *position):
        lines = tuple(enumerate(TEXT.split("\n"), 1))[position[0] - 1 : position[2]]
        place = Place(str(file), *position, cell)
        return Step(
            Verdict.REFUTED, "", "", replace(place, excerpt=lines), fix=fix, fix_place=place
        )

    return [step(r"B^\top A^\top", 4, 7, 5, 6), step("z", 7, 11, 7, 14)]


def applied(steps, where="."):
    patch = diff.render(Outcome(steps))
    subprocess.run(["patch", "-p1", "-sf", "-F0"], input=patch.content, cwd=where, check=True)
    return patch.notes


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", ["", "\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gb18030"])
def test_a_file_keeps_its_line_ends_and_encoding(line_end, last, encoding):
    def saved(text):
        words = "\n这就证明了我们所需要的结论，下面再看一个例子。" * 3 * (encoding == "gb18030")
        return (text + words + last).replace("\n", line_end).encode(encoding)

    Path("a.tex").write_bytes(saved(TEXT))
    assert applied(wrong("a.tex")) == ["The patch repairs 2 of 2 findings."]
    assert Path("a.tex").read_bytes() == saved(MENDED)


@pytest.mark.parametrize("style", [{"indent": 1, "ensure_ascii": False}, {}])
@pytest.mark.parametrize("split", [lambda text: text.splitlines(True), str])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_notebook_changes_only_in_that_cell(style, split, line_end):
    def notebook(text):
        code = {"cell_type": "code", "outputs": [{"source": '"[{'}], "source": TEXT}
        source = split(text.replace("\n", line_end))
        return {"cells": [code, {"source": source, "cell_type": "markdown"}], "nbformat": 4}

    Path("a.ipynb").write_text(json.dumps(notebook(TEXT), **style), encoding="utf-8")
    applied(wrong("a.ipynb", cell=1))
    assert json.loads(Path("a.ipynb").read_bytes()) == notebook(MENDED)


@pytest.mark.parametrize("name", ["my notes.md", "笔记.md", 'a"\\\n\t\x1b.md', "-x.md"])
def test_any_name(name):
    Path(name).write_text(TEXT, encoding="utf-8")
    applied(wrong(name))
    assert Path(name).read_text("utf-8") == MENDED


def test_a_link_or_a_file_outside_the_current_folder(tmp_path, monkeypatch):
    Path("a.md").write_text(TEXT, encoding="utf-8")
    Path("inner").mkdir()
    Path("inner/link.md").symlink_to("../a.md")
    monkeypatch.chdir("inner")
    assert str(tmp_path) in applied(wrong("link.md"), tmp_path)[-1]
    assert Path("link.md").read_text("utf-8") == MENDED


def test_a_repair_that_is_left_out_is_named_with_the_reason():
    Path("a.md").write_text(TEXT, encoding="utf-8")
    Path("b.md").write_text(TEXT.replace("é", "e"), encoding="utf-8")
    first, second = wrong("a.md")
    steps = [first, first, replace(first, fix="C"), replace(second, fix_place=None)]
    notes = applied([*steps, wrong("b.md")[0], wrong("<stdin>")[0], replace(first, fix=None)])
    assert notes == [
        "a.md:7:11: `z` is not in the patch: "
        "the side that it replaces does not stand alone in the source",
        "a.md:4:7: `C` is not in the patch: another repair changes the same text",
        r"b.md:4:7: `B^\top A^\top` is not in the patch: "
        "the file does not hold the text that was checked",
        r"<stdin>:4:7: `B^\top A^\top` is not in the patch: there is no file to patch",
        "The patch repairs 2 of 7 findings.",
    ]
    assert r"= B^\top A^\top," in Path("a.md").read_text("utf-8")


def test_a_repair_that_the_file_s_encoding_cannot_hold():
    line = "Für alle Größen gilt natürlich, wie früher erwähnt, $a = b$"
    Path("a.tex").write_bytes(line.encode("latin-1"))
    place = Place("a.tex", 1, len(line) - 1, 1, len(line), excerpt=((1, line),))
    steps = [Step(Verdict.REFUTED, "", "", place, fix=fix, fix_place=place) for fix in "βc"]
    assert "cannot be written in the file's encoding" in applied(steps)[0]
    assert Path("a.tex").read_bytes() == line.replace("b$", "c$").encode("latin-1")
