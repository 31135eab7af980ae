import pytest
from click.testing import CliRunner

from derive.cli import main

SQUARE = "Let $A, B \\in \\mathbb{R}^{n \\times n}$. Then\n\n$$%s$$\n"


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("DERIVE_CACHE_DIR", str(folder))
    monkeypatch.delenv("DERIVE_NO_CACHE", raising=False)
    return folder


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """The current folder, with a right, a wrong and an unreadable step in a file each."""
    monkeypatch.chdir(tmp_path)
    claims = {"right": "(AB)^T = B^T A^T", "wrong": "(AB)^T = A^T B^T", "odd": r"AB = \frob A"}
    for name, claim in claims.items():
        (tmp_path / f"{name}.md").write_text(SQUARE % claim)
    return tmp_path


@pytest.fixture
def run(notes):
    return lambda *words, **options: CliRunner().invoke(
        main, words, catch_exceptions=False, **options
    )
