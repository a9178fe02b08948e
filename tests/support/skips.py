"""A pytest plugin whose option `--allow-skips` fails a run that skips a test for another reason.

CI uses it, so that a missing program or package cannot turn tests off unnoticed.
"""

import re

import pytest

REASONS = {
    "gpu": r"no GPU",
    "data": r"\.\./shared/data is absent",
    "tex": r"no TeX",
    # The first is what `pytest.importorskip` says.
    "frameworks": r"could not import .*|needs the frameworks extra",
}


def pytest_addoption(parser):
    parser.addoption(
        "--allow-skips",
        metavar="KINDS",
        help=f"fail if a test is skipped, except for want of some of these: {','.join(REASONS)}",
    )


def pytest_configure(config):
    if (option := config.getoption("allow_skips")) is None:
        return
    kinds = [kind for kind in option.split(",") if kind]
    if not REASONS.keys() >= set(kinds):
        raise pytest.UsageError(f"--allow-skips takes some of {','.join(REASONS)}, not {option}")
    config.pluginmanager.register(SkipCheck([REASONS[kind] for kind in kinds]))


class SkipCheck:
    def __init__(self, patterns):
        self._patterns = patterns
        self._unexpected = {}

    def pytest_runtest_logreport(self, report):
        # Pytest reports an expected failure as skipped, too.
        if report.skipped and not hasattr(report, "wasxfail"):
            reason = report.longrepr[2].removeprefix("Skipped: ")
            if not any(re.match(pattern, reason) for pattern in self._patterns):
                self._unexpected[report.nodeid] = reason

    pytest_collectreport = pytest_runtest_logreport  # a whole file may be skipped

    def pytest_sessionfinish(self, session):
        if self._unexpected and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        for test, reason in self._unexpected.items():
            terminalreporter.line(f"ERROR: {test} must run here, but skipped: {reason}", red=True)
