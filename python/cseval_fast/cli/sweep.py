"""`cseval sweep`."""

import argparse
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cseval_fast.cli import common, tasks
from cseval_fast.errors import printable, refusal
from cseval_fast.inputs.own_files import SCORES_FILE
from cseval_fast.terminal import plural


def configure(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    option("gt", metavar="GT")
    option("runs", metavar="RUN", nargs="+", help="a folder or zip of predictions")
    option("--out", required=True, metavar="DIR", help="for scores.csv and each run's counts")
    option("--scheduler", metavar="ADDRESS", help="score on this Dask cluster")
    common.add_threads(parser)
    tasks.add_task(parser)


def configure_task(parser: argparse.ArgumentParser, task: str) -> None:
    tasks.command_of(task if task in tasks.TASKS else "pixel").add_reading_options(parser)


@contextmanager
def _dask_executor(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise refusal(
            None, "--scheduler needs Dask; install the 'dask' extra of cseval-fast"
        ) from None
    with Client(address) as client:
        yield client.get_executor()


def run(args: argparse.Namespace) -> int:
    from cseval_fast.sweeps.running import FailedRunWarning, sweep
    from cseval_fast.sweeps.tasks import task_named

    with (
        _dask_executor(args.scheduler) as executor,
        common.progress_bar("run") as progress,
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore", FailedRunWarning)  # They are listed below.
        result = sweep(
            gt=args.gt,
            runs=args.runs,
            out=args.out,
            executor=executor,
            threads=args.threads,
            progress=progress,
            task=args.task,
            **tasks.command_of(args.task).reading_options(args),
        )
    for name, error in result.failures.items():
        common.complain(f"the run {printable(name)} was not scored: {error}")
    for remark in result.remarks:
        common.complain(printable(remark))
    common.show(result.select(task_named(args.task).MEANS).to_text())
    parts = {"scored": result.scored, "unchanged": result.reused, "failed": result.failures}
    parts |= {"kept although predictions are gone": result.kept} if result.kept else {}
    counts = ", ".join(f"{len(names)} {word}" for word, names in parts.items())
    table = printable(os.path.join(args.out, SCORES_FILE))
    common.show(f"{plural(len(result), 'run')} in {table} ({counts}). Scores are in percent.")
    return 1 if result.failures else 0
