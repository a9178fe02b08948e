"""Scoring one run, in this process or in a worker."""

import os
import threading
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from cseval_fast._version import version
from cseval_fast.base.errors import refusal
from cseval_fast.base.files import Folder
from cseval_fast.base.snapshots import Snapshot
from cseval_fast.base.sources import as_folder
from cseval_fast.sweeps.changes import file_arrays, predictions_digest
from cseval_fast.sweeps.records import Record, RunKey, Setup
from cseval_fast.sweeps.stamps import stamp_of
from cseval_fast.sweeps.versions import needs_counting_again
from cseval_fast.tasks.ground_truth import GroundTruth, HeldTruth
from cseval_fast.tasks.protocol import AnyTask, Options, score_files
from cseval_fast.tasks.result import Result
from cseval_fast.tasks.storing import Arrays, stored_counts
from cseval_fast.tasks.truth import Truth
from cseval_fast.tasks.work import Work

_lock = threading.Lock()
_cached_truth: dict[Setup, Truth[Any]] = {}
"""The truth that this process decoded last."""


class Job(NamedTuple):
    """Everything that a worker needs to score one run."""

    task: AnyTask
    setup: Setup
    options: Options
    path: str
    stored: Record | None
    threads: int | None
    sweep_id: bytes
    """A random value, so that Dask never reuses an earlier result for files that have changed."""

    @property
    def key(self) -> RunKey:
        return self.path, self.options.match


class Outcome(NamedTuple):
    """What a job returns."""

    record: Record
    counts: Arrays | None
    """The new counts, or None if the stored ones are still valid."""


def load_truth(held: HeldTruth[Any], threads: int | None) -> tuple[Setup, Truth[Any]]:
    """Decode the truth, and cache it in this process for `do_job`."""
    setup = Setup(held.task.name, held.source.path, held.digest(threads))
    _cached_truth.clear()
    truth = _cached_truth[setup] = held.truth()
    return setup, truth


def forget_truth() -> None:
    _cached_truth.clear()


def _truth_for(job: Job) -> Truth[Any]:
    """Return the cached truth. A worker decodes it on its first job, and checks its digest."""
    with _lock:
        if truth := _cached_truth.get(job.setup):
            return truth
        held = HeldTruth(GroundTruth(job.setup.gt), job.task, job.options)
        setup, truth = load_truth(held, job.threads)
    if setup != job.setup:
        raise refusal(job.setup.gt, "has changed since the sweep began; run the sweep again")
    return truth


def score_run(job: Job, files: Folder) -> Result:
    """Score `files` against the job's truth, with the job's options."""
    work = Work(threads=job.threads)
    result: Result = score_files(job.task, _truth_for(job), files, job.options, work)
    return result


def do_job(job: Job) -> Outcome:
    """Score one run, unless its files and settings are those of its stored record."""
    started, task, stored = time.time(), job.task, job.stored
    settings = task.run_settings(job.options)
    files = Snapshot(as_folder(task.open_files(job.path)))
    stamp = stamp_of(job.path, files, task.suffixes)
    link_target = os.readlink(job.path) if os.path.islink(job.path) else None
    if stored and has_settings(stored, settings, task) and not needs_counting_again(stored, task):
        if stored.content_digest == files.digest(task.suffixes):
            if stored.predictions_digest is not None:
                return Outcome(
                    stored._replace(stamp=stamp, outdated=None, link_target=link_target), None
                )
            # Format 1 did not record which files were scored. Score the run once more to find out,
            # but keep its original time.
            started = stored.scored_at
        files.forget_reads()
    result = score_run(job, files)
    scored = files.file_digests()
    counts, details, _ = stored_counts(task, result, _truth_for(job).path, files.path)
    record = record_of(result, task, job.path, job.setup, details)._replace(
        options=settings,
        content_digest=files.digest(task.suffixes),
        stamp=stamp,
        predictions_digest=predictions_digest(scored),
        scored_at=started,
        link_target=link_target,
    )
    return Outcome(record, counts | file_arrays(files.file_digests(), scored))


def record_of(
    result: Result, task: AnyTask, path: str, setup: Setup, details: dict[str, Any]
) -> Record:
    """The record of a result that this release scored. It says nothing of the run's files yet."""
    return Record(
        path=path,
        options={},
        truth_digest=setup.truth_digest,
        content_digest="",
        stamp="",
        scores=result.metrics(),
        details=details,
        deviations=[*result.deviations, *result.cautions],
        scored_at=time.time(),
        release=version,
        counting_version=task.counting_version,
        scoring_version=task.scoring_version,
    )


def has_settings(record: Record, settings: Mapping[str, Any], task: AnyTask) -> bool:
    """Return whether `record` was scored with `settings`.

    A run that was stored before an option existed counts as having that option's default.
    """
    return task.run_settings(task.make_options()) | record.options == settings
