"""The benchmarks. docs/performance.md says how to run them.

Each case states its speed target as a `Rival`'s `at_least` or `within`. The closing table marks the
targets that were missed, and `--strict-targets` makes a miss fail the run.
"""

import pathlib

import pytest

import chart
import racing
import workloads


def pytest_addoption(parser):
    parser.addoption("--gt", help="your own ground truth: a dataset root with gtFine/val")
    parser.addoption("--pred", help="your own predictions, as PNG files of label ids")
    parser.addoption("--frames", type=int, default=500, help="how many frames to generate")
    parser.addoption("--rounds", type=int, default=7)
    parser.addoption("--data", default="build/bench-data", help="where generated files are kept")
    parser.addoption("--chart", metavar="FILE", help="draw the ratios to the reference")
    parser.addoption("--strict-targets", action="store_true", help="fail when a target is missed")


def pytest_generate_tests(metafunc):
    if "encoding" in metafunc.fixturenames:
        is_own = metafunc.config.getoption("pred")
        metafunc.parametrize("encoding", ["own"] if is_own else ["pillow", "opencv", "palette"])


@pytest.fixture(scope="session")
def data(pytestconfig):
    gt, pred = pytestconfig.getoption("gt"), pytestconfig.getoption("pred")
    if bool(gt) != bool(pred):
        raise pytest.UsageError("--gt and --pred go together")
    folder = pathlib.Path(pytestconfig.getoption("data")).resolve()
    return workloads.Workloads(folder, pytestconfig.getoption("frames"), gt, pred)


@pytest.fixture
def race(benchmark, pytestconfig):
    return racing.Race(benchmark, pytestconfig.getoption("rounds"))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("ratios")
    terminalreporter.write_line(racing.summary())


def pytest_sessionfinish(session):
    if path := session.config.getoption("chart"):
        chart.draw(racing.LINES, path)
    if session.config.getoption("strict_targets") and racing.missed_targets():
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
