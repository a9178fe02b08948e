"""The progress bar, with a clock that makes any run a long one."""

import os
import subprocess
from contextlib import suppress

import pytest

from support.command import PATIENCE_SECONDS, command_line, cseval_process

pytest.importorskip("termios")

RACING_CLOCK = "import itertools, time; time.monotonic = itertools.count(step=2).__next__"
STOPPED_CLOCK = "import time; time.monotonic = lambda: 0"


def shown_on_a_terminal(dataset, clock):
    screen, terminal = os.openpty()
    command = command_line("pixel", dataset.root, dataset.pred, "--threads", 1, prelude=clock)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while more := os.read(screen, 4096):
                shown += more
        os.close(screen)
        assert process.communicate(timeout=PATIENCE_SECONDS)[0].startswith(b"Scored 3 frames")
    return shown


def test_long_work_shows_a_bar_and_clears_it(dataset):
    shown = shown_on_a_terminal(dataset, RACING_CLOCK)
    assert b"1/3" in shown
    assert shown.endswith(b" \r")


def test_short_work_shows_none(dataset):
    assert shown_on_a_terminal(dataset, STOPPED_CLOCK) == b""


def test_a_log_file_gets_none(dataset):
    outcome = cseval_process("pixel", dataset.root, dataset.pred, prelude=RACING_CLOCK)
    assert (outcome.status, outcome.err) == (0, "")
