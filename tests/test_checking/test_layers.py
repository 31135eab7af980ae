from pathlib import Path

from importlinter.cli import lint_imports


def test_imports_follow_the_layers():
    settings = Path(__file__).parents[2] / "pyproject.toml"
    assert lint_imports(config_filename=str(settings), no_cache=True) == 0
