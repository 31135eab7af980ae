"""The examples of docs/checking.md run as they are printed."""

import re
import shlex
from pathlib import Path

MANUAL = (Path(__file__).parents[2] / "docs" / "checking.md").read_text(encoding="utf-8")


def examples(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


def test_examples(run):
    Path("notes.md").write_text(examples("markdown")[0])
    exec(examples("python")[0], {})  # the other needs Dask
    Path("pyproject.toml").write_text(examples("toml")[0])
    for command in "".join(examples("sh")).splitlines():
        _, name, *words = shlex.split(command)
        result = run(name, *words)
        assert (result.exit_code, result.stderr) == (int(name == "check"), ""), command
