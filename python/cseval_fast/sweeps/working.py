"""Scoring one run, in this process or in a worker."""

import threading
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from cseval_fast._version import version
from cseval_fast.errors import refusal
from cseval_fast.inputs.sources import open_folder
from cseval_fast.sweeps.changes import file_arrays, predictions_digest
from cseval_fast.sweeps.records import Arrays, Record, Setup
from cseval_fast.sweeps.snapshots import Snapshot, digest_of, run_stamp
from cseval_fast.sweeps.tasks import task_named
from cseval_fast.sweeps.versions import needs_counting_again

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
    counts: Arrays | None
    """None if the stored ones still hold."""


FOLDER_OPTIONS = ("disparity", "camera")
"""Options that name more of the truth. A table depends on their files, and not on their paths."""


def truth_digest(task_name: str, files_digest: str, options: Mapping[str, Any]) -> str:
    settings = [options[name] for name in task_named(task_name).TRUTH_OPTIONS if name != "split"]
    return digest_of([task_name, files_digest, settings])


def load_truth(
    task_name: str, gt: str, options: dict[str, Any], threads: int | None
) -> tuple[Setup, str]:
    """Decode the truth and keep it for `do_job`. Also returns the digest of its files."""
    task = task_named(task_name)
    files = Snapshot(task.open_files(gt))
    folders = {n: Snapshot(open_folder(options[n])) for n in FOLDER_OPTIONS if options.get(n)}
    truth = task.load_truth(files, options | folders, threads)
    digests = {name: folder.digest() for name, folder in folders.items()}
    setup = Setup(task_name, gt, truth_digest(task_name, files.digest(), options | digests))
    _kept.clear()
    _kept[setup] = truth
    return setup, files.digest()


def forget_truth() -> None:
    _kept.clear()


def _truth_for(job: Job) -> Any:
    with _lock:
        truth = _kept.get(job.setup)
        while truth is None:
            if load_truth(job.setup.task, job.setup.gt, job.options, job.threads)[0] != job.setup:
                raise refusal(
                    job.setup.gt, "differs from the ground truth that the sweep began with"
                )
            truth = _kept.get(job.setup)
        return truth


def do_job(job: Job) -> Outcome:
    started = time.time()
    task = task_named(job.setup.task)
    options = {name: job.options[name] for name in task.RUN_OPTIONS}
    files = Snapshot(task.open_files(job.path))
    stamp = run_stamp(job.path, files, task.SUFFIXES)
    stored = job.stored
    if stored and stored.options == options and not needs_counting_again(stored, task):
        if stored.content_digest == files.digest(task.SUFFIXES):
            if stored.predictions_digest is not None:
                return Outcome(stored._replace(stamp=stamp, outdated=None), None)
            # A run of format 1 is scored once more, since only that shows which files matter.
            started = stored.scored_at
        files.forget_reads()
    scores, counts, details, deviations = task.score(
        _truth_for(job), files, job.options, job.threads
    )
    scored = files.file_digests()
    record = Record(
        job.path,
        options,
        job.setup.truth_digest,
        files.digest(task.SUFFIXES),
        stamp,
        scores,
        details,
        deviations,
        predictions_digest=predictions_digest(scored),
        scored_at=started,
        release=version,
        counting_version=task.COUNTING_VERSION,
        scoring_version=task.SCORING_VERSION,
    )
    return Outcome(record, counts | file_arrays(files.file_digests(), scored))
