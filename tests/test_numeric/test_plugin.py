import json
import os
import subprocess
import sys
from pathlib import Path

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
        VERSION_1.replace(b'n": 1', b'n": 2'),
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
