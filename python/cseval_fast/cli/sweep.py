"""`cseval sweep`."""

import argparse
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cseval_fast.base.errors import missing_extra, printable, refusal
from cseval_fast.base.own_files import SCORES_FILE
from cseval_fast.base.terminal import plural
from cseval_fast.cli import common
from cseval_fast.tasks import task_named


def configure(parser: argparse.ArgumentParser, task_name: str) -> None:
    option = parser.add_argument
    option("gt", metavar="GT", help="the ground truth for all runs")
    option(
        "runs",
        metavar="RUN",
        nargs="+",
        help="a folder or zip of predictions; NAME=PATH also names it",
    )
    option(
        "--out",
        required=True,
        metavar="DIR",
        help="the folder for scores.csv and each run's counts",
    )
    common.add_fields(parser)
    option("--scheduler", metavar="ADDRESS", help="score on this Dask cluster")
    common.add_threads(parser)
    common.add_task(parser)
    common.add_task_options(parser, task_named(task_name), for_sweep=True)


@contextmanager
def _dask_executor(address: str | None) -> Iterator[Any]:
    """Yield an executor for the Dask cluster at `address`, or None if there is no address."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise refusal(None, missing_extra("--scheduler", "distributed", "dask")) from None
    with Client(address) as client:
        yield client.get_executor()


def _runs(arguments: list[str]) -> list[str] | dict[str, str]:
    """Return the runs, by name if they are given as NAME=PATH. A path may contain "=" itself."""
    splits = [_name_and_path(each) for each in arguments]
    if not any(splits):
        return arguments
    named = dict(filter(None, splits))
    if len(named) < len(arguments):
        found = "some runs have no name of their own"
        raise refusal(None, f"{found}; give each as NAME=PATH, or sweep the unnamed ones apart")
    return named


def _name_and_path(argument: str) -> tuple[str, str] | None:
    name, _, path = argument.partition("=")
    return (name, path) if os.path.lexists(path) and not os.path.lexists(argument) else None


def run(args: argparse.Namespace) -> int:
    from cseval_fast.sweeps.running import FailedRunWarning, sweep

    with (
        _dask_executor(args.scheduler) as executor,
        common.progress_bar("run") as progress,
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore", FailedRunWarning)  # They are listed below.
        result = sweep(
            gt=args.gt,
            runs=_runs(args.runs),
            fields=args.fields,
            out=args.out,
            executor=executor,
            threads=args.threads,
            progress=progress,
            task=args.task,
            **common.task_keywords(args),
        )
    for name, error in result.failures.items():
        common.complain(f"the run {printable(name)} was not scored: {error}")
    for remark in result.remarks:
        common.complain(printable(remark))
    task = task_named(args.task)
    if len(result):
        common.show(result.select([*task.means, *task.measure_means]).to_text())
    parts = {"scored": result.scored, "unchanged": result.reused, "failed": result.failures}
    if result.kept:
        parts["kept although predictions are gone"] = result.kept
    counts = ", ".join(f"{len(names)} {word}" for word, names in parts.items())
    table = printable(os.path.join(args.out, SCORES_FILE))
    common.show(f"{plural(len(result), 'run')} in {table} ({counts}). Scores are in percent.")
    return 1 if result.failures else 0
