import json

import pytest

VECTOR = r"x \in \mathbb{R}^n"


@pytest.mark.parametrize("command", ["grad", "maximize"])
def test_a_derivation_of_a_negated_expression(run, command):
    result = run(command, "-x^T x", "--wrt", "x", "--given", VECTOR, "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["summary"].keys() - {"assumed"}) == (
        0,
        {"proved"},
    )


def test_grad_as_numpy_and_minimize_as_a_document(run):
    assert "def gradient(" in run("grad", "x^T x", "--wrt", "x", "--format", "numpy").stdout
    words = ["x^T x", "--wrt", "x", "--given", VECTOR, "--format", "latex", "--standalone"]
    assert r"\begin{document}" in run("minimize", *words).stdout


def test_show_lists_names_that_it_can_show(run):
    name = run("show").stdout.split()[0]
    assert run("show", name, "--format", "markdown").stdout.count("$$") >= 2
    assert run("show", "no-such-thing").exit_code == 2
