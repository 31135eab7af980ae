import json

import pytest

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["(AB)^T = B^T A^T"], 0),
        (["(AB)^T = B^T A^T = A^T B^T", "--given", SQUARE], 1),
        (["-v^T h = -h^T v"], 0),
        (
            [
                "--given",
                "-a > 0",
                "-o^2 a \\ge 0",
                "--given=o \\in \\mathbb{R}",
                "--format",
                "json",
            ],
            None,
        ),
        (["--", "-(-A) = A"], 0),
        (["A + B"], 2),
        ([r"\def\a{\a} \a = 1"], 2),
        (["A = A", "--standalone"], 2),
        (["A = A", "--gven", "B"], 2),
        (["A = A", "--given"], 2),
    ],
)
def test_prove(run, words, status):
    result = run("prove", *words)
    if status is None:
        assert json.loads(result.stdout)["steps"][0]["latex"] == r"-o^2 a \ge 0"
    else:
        assert result.exit_code == status
        assert bool(result.stderr) == (status == 2)


@pytest.mark.parametrize("form", ["text", "latex", "markdown", "json"])
def test_a_proof_names_its_hypotheses(run, form):
    given = ["--given", SQUARE, "--given", "AB = BA"]
    result = run("prove", "(AB)^2 = A^2 B^2", *given, "--format", form)
    assert result.exit_code == 0
    assert "AB=BA" in result.stdout.replace(" ", "")
    assert "proof" in result.stdout.lower()
