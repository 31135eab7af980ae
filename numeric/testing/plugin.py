"""The pytest plugin: the `precision` fixture and `--precision-update`.

It loads on every pytest run, so it imports the rest only for a test that uses the fixture.
"""

from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from numeric.errors import DamagedBaseline

if TYPE_CHECKING:
    from numeric.testing.baselines import Checks
    from numeric.testing.fixture import Precision

_PRECISION = pytest.StashKey["Precision"]()
_LOADED = pytest.StashKey[dict[Path, Any]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("precision").addoption(
        "--precision-update",
        action="store_true",
        help="record the correct digits of the tests that pass as their new baselines",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("precision_update"):
        config.pluginmanager.register(_Recorder(), "precision-recorder")


@pytest.fixture
def precision(request: pytest.FixtureRequest) -> "Precision":
    """`precision.check(actual, reference)` fails when correct digits fall below their baseline."""
    from numeric.testing import baselines
    from numeric.testing.fixture import Precision

    path = baselines.path_for(request.path)
    # Not the node id, which depends on the root folder and on how xdist groups tests.
    classes = [node.name for node in request.node.listchain() if isinstance(node, pytest.Class)]
    test = "::".join([*classes, request.node.name])
    loaded = request.config.stash.setdefault(_LOADED, {})
    try:
        tests = loaded[path] = loaded.get(path) or baselines.load(path)
    except DamagedBaseline as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    updating = request.config.getoption("precision_update")
    request.node.stash[_PRECISION] = Precision(test, path, tests.get(test, {}), updating=updating)
    found: Precision = request.node.stash[_PRECISION]
    return found


class _Recorder:
    """Measurements ride on the test reports, so under xdist only the controller writes files."""

    def __init__(self) -> None:
        self._files: dict[str, dict[str, Checks]] = defaultdict(dict)
        self._lines: list[str] = []
        self._unfinished: set[str] = set()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        used = item.stash.get(_PRECISION, None)
        if used is not None and used.measured and report.when == "teardown":
            report.precision = [str(used.path), used.test, used.measured, used.recorded]
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "setup":  # the test may be running again
            self._unfinished.discard(report.nodeid)
        if not report.passed:  # in any phase or subtest
            self._unfinished.add(report.nodeid)
        if report.nodeid in self._unfinished or not hasattr(report, "precision"):
            return
        path, test, measured, recorded = report.precision
        self._files[path][test] = measured
        for name, digits in measured.items():
            if digits < recorded.get(name, 0):
                self._lines.append(
                    f"{test}, check {name}: lowered from {recorded[name]} to {digits}"
                )

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        from numeric.testing import baselines

        if hasattr(session.config, "workerinput"):
            return
        for path, tests in sorted(self._files.items()):
            try:
                baselines.update(Path(path), tests)
                self._lines.append(f"recorded {len(tests)} test{'s' * (len(tests) > 1)} in {path}")
            except (DamagedBaseline, OSError) as error:
                self._lines.append(f"could not record {path}: {error}")
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("precision baselines")
        for line in self._lines or ["nothing recorded: no test passed a precision check"]:
            terminalreporter.line(line)
