"""Times cseval-fast and its rivals in turn, and keeps the ratios for the closing table."""

import os
import platform
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import cseval_fast
from cseval_fast.base.parallel import thread_count
from cseval_fast.base.terminal import text_table


class Rival(NamedTuple):
    """The ratio is the rival's time over ours. For a floor it is ours over its time."""

    run: Callable
    at_least: float | None = None
    within: float | None = None
    is_floor: bool = False
    rounds: int | None = None
    scale: float = 1
    """For a slow rival that is given this fraction of the work: 10 for a tenth."""
    is_self_timed: bool = False
    """It returns its own time in seconds."""


class Line(NamedTuple):
    case: str
    against: str
    ours: str
    theirs: str
    ratio: str
    target: str
    is_met: bool
    speedup: float = 0


LINES = []


def _duration(seconds):
    return f"{seconds:.3f} s" if seconds >= 0.1 else f"{1000 * seconds:.3f} ms"


class Race:
    def __init__(self, benchmark, rounds):
        self._benchmark = benchmark
        self._rounds = rounds

    def __call__(
        self,
        case,
        ours,
        rivals,
        *,
        rounds=None,
        per=1,
        before=None,
        is_self_timed=False,
        warm_up=True,
    ):
        """Return each contestant's last answer by name, ours under "ours". Times are medians."""
        times = {name: [] for name in rivals}
        answers = {}

        # Rivals run between our rounds, so that a slow minute of the machine slows both.
        def run_rivals():
            for name, rival in rivals.items():
                if len(times[name]) < (rival.rounds or sys.maxsize):
                    if before:
                        before()
                    start = time.perf_counter()
                    answers[name] = rival.run()
                    taken = answers[name] if rival.is_self_timed else time.perf_counter() - start
                    times[name].append(taken * rival.scale)
            if before:
                before()

        our_times = []

        def run_ours():
            answers["ours"] = ours()
            our_times.extend([answers["ours"]] if is_self_timed else [])

        if warm_up:
            ours()
        self._benchmark.pedantic(run_ours, setup=run_rivals, rounds=rounds or self._rounds)
        our_time = statistics.median(our_times or self._benchmark.stats.stats.data)
        for name, rival in rivals.items():
            their_time = statistics.median(times[name])
            self._benchmark.extra_info[name] = their_time
            ratio, target, is_met = f"{their_time / our_time:.1f}x as fast", "", True
            if rival.is_floor:
                ratio = f"{our_time / their_time:.2f}x its time"
            if rival.within:
                target, is_met = f"<= {rival.within}", our_time <= rival.within * their_time
            elif rival.at_least:
                target, is_met = f">= {rival.at_least}", their_time >= rival.at_least * our_time
            ours_text, theirs_text = _duration(our_time / per), _duration(their_time / per)
            LINES.append(
                Line(
                    case, name, ours_text, theirs_text, ratio, target, is_met, their_time / our_time
                )
            )
        return answers


def record_memory(case, megabytes, limit):
    is_met = limit is None or megabytes <= limit
    target = f"<= {limit}" if limit else ""
    LINES.append(Line(case, "peak memory", f"{megabytes:.0f} MB", "", "", target, is_met))


def missed_targets():
    return [line for line in LINES if not line.is_met]


def summary():
    machine = f"{platform.machine()}, {thread_count(None)} cores, {cseval_fast.vector_backend()}"
    rows = [["case", "against", "ours", "theirs", "ratio", "target", ""]]
    for line in LINES:
        verdict = line.target and ("met" if line.is_met else "MISSED")
        rows.append([*line[:6], verdict])
    return f"{machine}, Python {platform.python_version()}\n{text_table(rows, left=(0, 1, 6))}"


def script(name):
    """An installed console script."""
    return shutil.which(name, path=os.path.dirname(sys.executable)) or name


def run(*command, env=None, cwd=None):
    environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
    done = subprocess.run(
        list(map(str, command)), env=environment, cwd=cwd, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def cseval(*arguments, **options):
    return run(script("cseval"), *arguments, **options)


def peak_megabytes(*arguments):
    """Of a `cseval` command. A small launcher starts it: a child inherits its parent's peak."""
    launcher = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(run(sys.executable, "-c", launcher, script("cseval"), *arguments))
    return peak / 1e6 * (1 if sys.platform == "darwin" else 1024)
