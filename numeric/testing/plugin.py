"""The pytest plugin: the `precision` fixture and `--precision-update`.

It loads on every pytest run, also in projects that have a `numeric` of their own. So it is
installed as a top-level module, and imports `numeric` only for a test that has baselines.
"""

from collections import defaultdict
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from numeric.testing.baselines import Checks
    from numeric.testing.fixture import Precision

_PRECISION = pytest.StashKey["Precision"]()
_LOADED = pytest.StashKey[dict[Path, dict[str, "Checks"]]]()
_CHECKS_LATE = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("precision").addoption(
        "--precision-update",
        action="store_true",
        help="record the correct digits of the tests that pass as their new baselines",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_Keeper(config.getoption("precision_update")), "precision-keeper")


@pytest.fixture
def precision(request: pytest.FixtureRequest) -> "Precision":
    """`precision.check(actual, reference)` fails when correct digits fall below their baseline."""
    try:
        from numeric.testing.fixture import Precision

        recorded = _recorded(request.node)
    except ImportError as error:
        message = f"the precision fixture needs derive's `numeric`, and another hides it: {error}"
        raise pytest.fail.Exception(message, pytrace=False) from None
    except ValueError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    item, updating = request.node, request.config.getoption("precision_update")
    found = item.stash[_PRECISION] = Precision(
        _name(item), _path(item), recorded, updating=updating
    )
    return found


def _path(item: pytest.Item) -> Path:
    return item.path.with_suffix(".precision.json")


def _name(item: pytest.Item) -> str:
    """Not the node id, which depends on the root folder and on how xdist groups tests."""
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    return "::".join([*classes, item.name])


def _recorded(item: pytest.Item) -> "Checks":
    loaded = item.config.stash.setdefault(_LOADED, {})
    if item.path not in loaded:
        tests = {}
        if _path(item).exists():
            from numeric.testing import baselines

            tests = baselines.load(_path(item))
        loaded[item.path] = tests
    return loaded[item.path].get(_name(item), {})


def _counts(item: pytest.Item) -> tuple["Checks", "Checks"]:
    """What was measured and what is recorded, whether or not the test still has the fixture."""
    if (used := item.stash.get(_PRECISION, None)) is not None:
        return used.measured, used.recorded
    with suppress(ImportError, ValueError):  # then the file may not be ours
        return {}, _recorded(item) if isinstance(item, pytest.Function) else {}
    return {}, {}


class _Keeper:
    """Measurements ride on the test reports, so under xdist only the controller writes files."""

    def __init__(self, updating: bool) -> None:
        self._updating = updating
        self._files: dict[str, dict[str, Checks]] = defaultdict(dict)
        self._lines: list[str] = []
        self._unfinished: set[str] = set()

    def pytest_fixture_setup(self, fixturedef: Any, request: pytest.FixtureRequest) -> None:
        """A fixture that can reach `precision` may make its checks in teardown."""
        if fixturedef.argname != "precision" and {"precision", "request"} & {*fixturedef.argnames}:
            request.node.stash[_CHECKS_LATE] = True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        if report.when != "teardown" or not report.passed:
            return report
        measured, recorded = _counts(item)
        if why := self._missing(item):
            report.outcome, report.longrepr = "failed", why
        elif (measured or recorded) and not item.config.getoption("setuponly", False):
            notes = getattr(item.stash.get(_PRECISION, None), "notes", [])
            plain = {name: float(digits) for name, digits in recorded.items()}
            report.precision = [str(_path(item)), _name(item), measured, plain, notes]
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, Any, Any]:
        result = yield
        code = getattr(getattr(item, "function", None), "__code__", None)
        finalises = code is not None and "request" in code.co_varnames
        if not (finalises or item.stash.get(_CHECKS_LATE, False)) and (why := self._missing(item)):
            pytest.fail(why, pytrace=False)
        return result

    def _missing(self, item: pytest.Item) -> str | None:
        only_setup = item.config.getoption("setuponly", False)
        if self._updating or only_setup or item.nodeid in self._unfinished:
            return None
        measured, recorded = _counts(item)
        if not (names := [name for name in recorded if name not in measured]):
            return None
        return (
            f"{_name(item)} has a precision baseline for check {', '.join(names)}, which did not "
            "run.\nIf that is intended, drop it with `pytest --precision-update`"
        )

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "setup":  # the test may be running again
            self._unfinished.discard(report.nodeid)
        if not report.passed:  # in any phase or subtest
            self._unfinished.add(report.nodeid)
        if report.nodeid in self._unfinished or not hasattr(report, "precision"):
            return
        path, test, measured, recorded, notes = report.precision
        self._lines += [f"{test}, {note}" for note in notes]
        if not self._updating:
            return
        self._files[path][test] = measured
        for name, digits in recorded.items():
            if name not in measured:
                self._lines.append(f"{test}, check {name}: dropped, since it did not run")
            elif measured[name] < digits:
                self._lines.append(
                    f"{test}, check {name}: lowered from {digits} to {measured[name]}"
                )

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(session.config, "workerinput"):
            return
        for path, tests in sorted(self._files.items()):
            from numeric.testing import baselines

            try:
                baselines.update(Path(path), tests)
                self._lines.append(f"recorded {len(tests)} test{'s' * (len(tests) > 1)} in {path}")
            except (ValueError, OSError) as error:
                self._lines.append(f"could not record {path}: {error}")
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._updating or self._lines:
            terminalreporter.section("precision baselines")
            for line in self._lines or ["nothing recorded: no test passed a precision check"]:
                terminalreporter.line(line)
