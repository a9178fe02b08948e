"""A run that is stopped, killed or out of room leaves the last result whole."""

import os
import signal
import subprocess
import sys

import pytest

from cseval_fast.base.output import replacing
from support.command import cseval, cseval_process, resource_limit
from support.datasets import frame_of, write_dataset

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

LAST_RESULT = '{"from": "the last run"}'

# Reports each image as it is inflated, and presses Ctrl-C at the third.
CTRL_C_WHILE_READING = """
import deflate, itertools, os, signal, time
signal.signal(signal.SIGINT, signal.default_int_handler)
inflate, count = deflate.deflate_decompress, itertools.count(1)
def slow_inflate(*arguments):
    os.write(1, b".")
    if next(count) == 3:
        os.kill(os.getpid(), signal.SIGINT)
    time.sleep(0.002)
    return inflate(*arguments)
deflate.deflate_decompress = slow_inflate
"""


@pytest.fixture
def result(tmp_path):
    path = tmp_path / "output" / "result.json"
    path.parent.mkdir()
    path.write_text(LAST_RESULT)
    return path


def score(dataset, result, *options, prelude):
    arguments = ("pixel", dataset.root, dataset.pred, "--json", result, *options)
    return cseval_process(*arguments, prelude=prelude)


def test_out_of_room(dataset, result):
    # Load the extension first: an editable install rebuilds it then, which the limit would break.
    prelude = f"import cseval_fast._core; {resource_limit('RLIMIT_FSIZE', 1000)}"
    status, out, err = score(dataset, result, prelude=prelude)
    assert status == 1
    assert err.startswith(f"cseval: {result}: ")
    assert "mean of classes" in out
    assert [path.read_text() for path in result.parent.iterdir()] == [LAST_RESULT]


def test_killed_while_writing(dataset, result):
    kill = "import os, signal; os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)"
    assert score(dataset, result, prelude=kill).status == -signal.SIGKILL
    assert result.read_text() == LAST_RESULT


def test_refused_input(dataset, result):
    dataset.pred_paths[0].unlink()
    assert cseval("pixel", dataset.root, dataset.pred, "--json", result).status == 1
    assert result.read_text() == LAST_RESULT


@pytest.mark.parametrize("threads", [1, 4])
def test_ctrl_c_stops_quietly_without_reading_the_rest(tmp_path, result, threads):
    dataset = write_dataset(tmp_path, [frame_of([26], [26])] * 300)
    status, out, err = score(dataset, result, "--threads", threads, prelude=CTRL_C_WHILE_READING)
    assert (status, err) == (130, "")
    assert set(out) == {"."} and len(out) < 3 * 150
    assert result.read_text() == LAST_RESULT


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_polite_signal_leaves_nothing_behind(dataset, result, name):
    number = getattr(signal, name)
    stop = f"import os, signal; signal.signal({number}, signal.SIG_DFL)"
    stop += f"; os.fsync = lambda _: os.kill(os.getpid(), {number})"
    status, _, err = score(dataset, result, prelude=stop)
    assert (status, err) == (128 + number, "")
    assert [path.read_text() for path in result.parent.iterdir()] == [LAST_RESULT]


def test_a_later_run_removes_the_drafts_of_a_killed_one_only(dataset, result):
    (result.parent / "download.part").touch()
    with replacing(result.with_name("other.json")):
        to_stay = set(result.parent.iterdir())
        kill = "import os, signal; os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)"
        score(dataset, result, prelude=kill)
        assert set(result.parent.iterdir()) > to_stay
        assert score(dataset, result, prelude=None).status == 0
        assert set(result.parent.iterdir()) == to_stay


def test_a_program_that_runs_the_module_keeps_its_own_exit(dataset):
    host = (
        "import contextlib, runpy, sys\n"
        "with contextlib.suppress(SystemExit):\n"
        "    runpy.run_module('cseval_fast', run_name='__main__')\n"
        "sys.exit(3)"
    )
    command = [sys.executable, "-c", host, "pixel", dataset.root, dataset.pred]
    assert subprocess.run(command, capture_output=True).returncode == 3
