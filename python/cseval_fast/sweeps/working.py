"""Scoring one run, in this process or in a worker."""

import threading
from typing import Any, NamedTuple

from cseval_fast.errors import refusal
from cseval_fast.sweeps.snapshots import Snapshot, digest_of, stamp_of
from cseval_fast.sweeps.store import Record, Setup
from cseval_fast.sweeps.tasks import task_named

_lock = threading.Lock()
_kept: dict[Setup, Any] = {}
"""The truth that this process last decoded."""


class Job(NamedTuple):
    setup: Setup
    options: dict[str, Any]
    path: str
    stored: Record | None
    threads: int | None
    sweep_id: bytes
    """Dask answers a job that it has seen before from memory, though the files may have changed."""


class Outcome(NamedTuple):
    record: Record
    counts: dict[str, Any] | None
    """None if the stored ones still hold."""


def load_truth(task_name: str, gt: str, options: dict[str, Any], threads: int | None) -> Setup:
    """Decode the truth and keep it for `do_job`."""
    task = task_named(task_name)
    files = Snapshot(task.open_files(gt))
    truth = task.load_truth(files, options, threads)
    settings = [options[name] for name in task.TRUTH_OPTIONS if name != "split"]
    setup = Setup(task_name, gt, digest_of([task_name, files.digest(), settings]))
    _kept.clear()
    _kept[setup] = truth
    return setup


def forget_truth() -> None:
    _kept.clear()


def _truth_for(job: Job) -> Any:
    with _lock:
        truth = _kept.get(job.setup)
        while truth is None:
            if load_truth(job.setup.task, job.setup.gt, job.options, job.threads) != job.setup:
                raise refusal(
                    job.setup.gt, "differs from the ground truth that the sweep began with"
                )
            truth = _kept.get(job.setup)
        return truth


def do_job(job: Job) -> Outcome:
    task = task_named(job.setup.task)
    options = {name: job.options[name] for name in task.RUN_OPTIONS}
    files = Snapshot(task.open_files(job.path))
    stamp = stamp_of(job.path, files, task.SUFFIXES)
    stored = job.stored
    if (
        stored
        and stored.options == options
        and stored.content_digest == files.digest(task.SUFFIXES)
    ):
        return Outcome(stored._replace(stamp=stamp), None)
    scores, counts, details, deviations = task.score(
        _truth_for(job), files, job.options, job.threads
    )
    digests = job.setup.truth_digest, files.digest(task.SUFFIXES)
    return Outcome(Record(job.path, options, *digests, stamp, scores, details, deviations), counts)
