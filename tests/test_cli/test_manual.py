"""The examples of docs/checking.md and the README run as they are printed."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs" / "checking.md").read_text(encoding="utf-8")
README = (ROOT / "README.md").read_text(encoding="utf-8")


def examples(language, page=MANUAL):
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def test_examples(run):
    Path("notes.md").write_text(examples("markdown")[0])
    exec(examples("python")[0], {})  # the other needs Dask
    Path("pyproject.toml").write_text(examples("toml")[0])
    for command in "".join(examples("sh")).splitlines():
        _, name, *words = shlex.split(command)
        result = run(name, *words)
        assert (result.exit_code, "error" in result.stderr) == (int(name == "check"), False), (
            command
        )


def test_the_readme_shows_what_the_example_prints(run, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert run("check", "docs/examples/ridge.md").stdout == examples("text", README)[0]


def test_the_other_examples_of_the_readme(run):
    exec(examples("python", README)[0], {})
    for command in examples("sh", README)[-1].splitlines():
        assert run(*shlex.split(command, comments=True)[1:]).exit_code == 0, command


def test_links_lead_to_files():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\(([\w./-]+\.(?:md|png|py))[#)]", page.read_text("utf-8")):
            assert (page.parent / target).is_file(), (page.name, target)
