import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from numeric.errors import DamagedBaseline
from numeric.testing import baselines
from numeric.testing.fixture import Precision

SUITE = """
import os, pytest

ERROR = float(os.environ["ERROR"])

@pytest.mark.parametrize("size", range(1, 7))
def test_sum(precision, size):
    precision.check(size * (1 + ERROR), size)

class TestGroup:
    def test_named(self, precision):
        precision.check(1 + ERROR, 1, name="first")
        assert ERROR < 1e-6
"""
LATE_FAILURES = """
import os, pytest

ERROR = float(os.environ["ERROR"])

@pytest.fixture
def checked_afterwards():
    yield
    assert ERROR < 1e-6

def test_teardown(precision, checked_afterwards):
    precision.check(1 + ERROR, 1)

def test_parts(precision, subtests):
    with subtests.test():
        precision.check(1 + ERROR, 1)
    with subtests.test():
        assert ERROR < 1e-6
"""
VERSION_1 = b'{"version": 1, "tests": {"test_a[x]": {"1": 9.4, "residual": "exact"}}}'


def run(folder, *options, error=3e-12):
    environment = {**os.environ, "ERROR": str(error), "PYTEST_ADDOPTS": ""}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *options]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return done.returncode, done.stdout


def test_the_life_of_a_baseline(tmp_path):
    (tmp_path / "test_it.py").write_text(SUITE)
    path = tmp_path / "test_it.precision.json"
    status, output = run(tmp_path)
    assert status == 1 and "pytest --precision-update" in output and not path.exists()

    assert run(tmp_path, "--precision-update", "-n", "2")[0] == 0
    recorded = json.loads(path.read_text())["tests"]
    assert len(recorded) == 7 and recorded["TestGroup::test_named"] == {"first": 11.5}
    assert run(tmp_path, error=1e-11)[0] == 0
    status, output = run(tmp_path, error=3e-9)
    assert status == 1 and "fell from 11.5 to 8.5" in output and "they part at digit" in output

    # Only the selected test that passes is recorded again.
    _, output = run(tmp_path, "--precision-update", "-k", "named or 6", error=3e-5)
    assert "lowered from 11.5 to 4.5" in output
    assert json.loads(path.read_text())["tests"] == {**recorded, "test_sum[6]": {"1": 4.5}}

    path.write_text("<<<<<<< HEAD")
    status, output = run(tmp_path, "--precision-update")
    assert status == 1 and "is damaged" in output and path.read_text() == "<<<<<<< HEAD"


@pytest.mark.parametrize("prefix", [b"", b"\xef\xbb\xbf\r\n"])
def test_version_1_files_stay_readable(tmp_path, prefix):
    (path := tmp_path / "b.json").write_bytes(prefix + VERSION_1)
    baselines.update(path, {"test_b": {"1": 3.0}})
    assert baselines.load(path) == {
        "test_a[x]": {"1": 9.4, "residual": float("inf")},
        "test_b": {"1": 3.0},
    }
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"[]",
        b"\xff\xfe\xfd",
        VERSION_1[:-3],
        VERSION_1.replace(b"9.4", b"NaN"),
        VERSION_1.replace(b"9.4", b'"9"'),
        VERSION_1.replace(b"residual", b"1"),
        VERSION_1.replace(b"9.4", b'{"pooled": 9.4}'),
        VERSION_1.replace(b'n": 1', b'n": 3'),
    ],
)
def test_an_unreadable_file_is_reported_and_kept(tmp_path, content):
    (path := tmp_path / "b.json").write_bytes(content)
    with pytest.raises(DamagedBaseline, match=r"b\.json"):
        baselines.update(path, {"test_b": {"1": 3.0}})
    assert path.read_bytes() == content


def test_luck_is_not_recorded_and_neither_is_nan():
    precision = Precision("test", Path("b.json"), {}, updating=True)
    precision.check(0.5, "0.5")
    with pytest.raises(AssertionError, match="nan"):
        precision.check(float("nan"), 1)
    assert precision.measured == {"1": 15.9}


def test_a_failure_in_teardown_or_in_a_subtest_keeps_the_entry(tmp_path):
    pytest.importorskip("pytest", minversion="9", reason="subtests came with pytest 9")
    (tmp_path / "test_it.py").write_text(LATE_FAILURES)
    assert run(tmp_path, "--precision-update")[0] == 0
    path = tmp_path / "test_it.precision.json"
    recorded = path.read_bytes()
    assert len(json.loads(recorded)["tests"]) == 2
    assert run(tmp_path, "--precision-update", error=1e-3)[0] == 1
    assert path.read_bytes() == recorded


def test_a_baseline_that_the_release_wrote_still_serves(tmp_path):
    """Commit cbc7e66 wrote released/suite.precision.json for released/suite.py."""
    released, path = Path(__file__).parent / "released", tmp_path / "test_it.precision.json"
    (tmp_path / "test_it.py").write_bytes((released / "suite.py").read_bytes())
    path.write_bytes((released / "suite.precision.json").read_bytes())
    before = baselines.load(path)
    status, output = run(tmp_path)
    assert status == 0 and "pools the problems, and the worst now has 6.0" in output

    # Recording one test migrates the file, and the others are held to the same counts as before.
    assert run(tmp_path, "--precision-update", "-k", "single")[0] == 0
    assert json.loads(path.read_text())["version"] == 2 and baselines.load(path) == before
    assert run(tmp_path)[0] == 0
    status, output = run(tmp_path, error=3e-9)
    assert status == 1 and "5 failed, 1 passed" in output

    _, output = run(tmp_path, "--precision-update")
    assert "lowered from 11.5 to 6.0" in output and "0.3 correct digits, too few" in output
    assert baselines.load(path)["test_unlike_scales"] == {"1": 6.0}


def test_a_small_problem_cannot_hide_behind_a_large_one():
    references = [np.array([1e12, 3e12]), np.array([1e-6, 2e-6, 3e-6])]
    precision = Precision("test", Path("b.json"), {"1": 15.9}, updating=False)
    with pytest.raises(AssertionError, match=r"fell from 15\.9 to 4\.0"):
        precision.check([references[0], references[1] * 1.00009], references, normwise=True)


@pytest.mark.parametrize(("actual", "slack"), [(1.5, 1), (1.5, 0), (1.001, 4)])
def test_a_count_that_could_never_fail_is_not_recorded(actual, slack):
    with pytest.raises(AssertionError, match=r"too few to record(.|\n)*they part at digit"):
        Precision("test", Path("b.json"), {}, updating=True).check(actual, 1, slack=slack)


VANISHING = """
import os, pytest

STILL = float(os.environ["ERROR"]) < 1e-6

@pytest.fixture
def afterwards(precision):
    yield
    precision.check(0.1, "0.1")

def test_in_teardown(afterwards):
    pass

def test_one_of_two(precision):
    precision.check(0.1, "0.1")
    if STILL:
        precision.check(0.1, "0.1", name="second")

def test_without_the_fixture(request):
    if STILL:
        request.getfixturevalue("precision").check(0.1, "0.1")

def test_skipped(precision):
    if not STILL:
        pytest.skip()
    precision.check(0.1, "0.1")
"""


def test_a_check_that_stops_running_fails_and_an_update_lists_it(tmp_path):
    (tmp_path / "test_it.py").write_text(VANISHING)
    assert run(tmp_path, "--precision-update")[0] == 0
    status, output = run(tmp_path, error=1)
    assert status == 1 and "check second, which did not run" in output
    assert "1 failed, 2 passed, 1 skipped, 1 error" in output
    status, output = run(tmp_path, "--precision-update", error=1)
    assert status == 0 and "test_one_of_two, check second: dropped" in output
    assert "test_without_the_fixture, check 1: dropped" in output
    kept = baselines.load(tmp_path / "test_it.precision.json")
    assert list(kept) == ["test_in_teardown", "test_one_of_two", "test_skipped"]


@pytest.mark.parametrize(
    ("module", "launch"),
    [("numeric.py", ["-m", "pytest"]), ("numeric/__init__.py", ["-I", "-m", "pytest"])],
)
def test_a_project_with_its_own_numeric_runs_as_if_we_were_not_there(tmp_path, module, launch):
    (tmp_path / module).parent.mkdir(exist_ok=True)
    (tmp_path / module).write_text("OURS = False")
    (tmp_path / "test_it.py").write_text("import numeric\ndef test_it(): assert not numeric.OURS")
    done = subprocess.run([sys.executable, *launch], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "precision baselines" not in done.stdout
