import json

import pytest
from click.testing import CliRunner

from derive.cli import main


def run(*arguments):
    return CliRunner().invoke(main, arguments)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["minimize", "(a - 1)^2 + (b - a)^2", "--wrt", "a", "--wrt", "b"], ["1", "1"]),
        (["minimize", "t^2", "--wrt", "t", "--subject-to", r"t \ge 3"], "3"),
        (["solve", "-s + t = 1", "s + t = 5", "--for", "s", "--for", "t"], ["2", "3"]),
        (["solve", "t^2 = 4", "--for", "t", "--given", "t > 0"], "2"),
        (["simplify", "(A^T)^T"], "A"),
    ],
)
def test_the_result_is_in_the_json(arguments, expected):
    assert json.loads(run(*arguments, "--format", "json").stdout)["result"] == expected


def test_a_script_needs_an_entry():
    assert "import sympy" in run("show", "qr", "--format", "sympy").stdout
    assert run("show", "--format", "sympy").exit_code == 2
