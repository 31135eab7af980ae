import pickle

import joblib
import pytest
import sympy

import derive

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"


def test_check(notes):
    report = derive.check("wrong.md")
    assert report.summary == {"refuted": 1}
    assert repr(report) == "<Report: 1 refuted>"
    assert str(report).startswith("refuted[")
    assert "counterexample" in report._repr_html_()
    assert pickle.loads(pickle.dumps(report)) == report


def test_check_raises_only_when_nothing_can_be_read(notes):
    assert derive.check(["absent.md", notes / "right.md"]).errors == [
        "absent.md: no such file or directory"
    ]
    with pytest.raises(ValueError, match="absent"):
        derive.check("absent.md")


def test_check_uses_the_caller_s_joblib_backend(notes):
    class Counting(joblib.parallel.ThreadingBackend):
        calls = 0

        def submit(self, *task, **options):
            Counting.calls += 1
            return super().submit(*task, **options)

    with joblib.parallel_config(backend=Counting(), n_jobs=2):
        report = derive.check(".")
    assert Counting.calls >= 3
    assert report == derive.check(".", jobs=1)


def test_prove_gives_the_first_step_that_is_not_proved_else_the_last():
    step = derive.prove("(AB)^T = B^T A^T = A^T B^T = (BA)^T", given=SQUARE)
    assert (step.verdict, step.latex) == ("refuted", "B^T A^T = A^T B^T")
    assert step.counterexample.keys() == {"A", "B"}
    step = derive.prove("A + A = 2A = A + A + 0", given=[SQUARE])
    assert (step.verdict, step.latex) == ("proved", "2A = A + A + 0")
    assert "<math" in step._repr_html_()


def test_sympy_goes_in_and_comes_out():
    n = sympy.Symbol("n", integer=True, positive=True)
    A, B = (sympy.MatrixSymbol(name, n, n) for name in "AB")
    assert derive.prove(sympy.Eq(A * B, B * A)).verdict == "refuted"
    assert str(derive.parse("A^T B", given=[SQUARE])) == "A.T*B"


def test_function():
    assert derive.function("x^T x", given=r"x \in \mathbb{R}^n")(x=[3, 4], digits=20) == 25
    with pytest.raises(ValueError, match="needs an expression"):
        derive.function("x = y")


def test_every_public_name_loads():
    assert all(callable(getattr(derive, name)) for name in dir(derive))
