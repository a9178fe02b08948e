"""Scoring many runs."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from functools import partial
from typing import Any

from cseval_fast.errors import InputError, refusal
from cseval_fast.inputs.files import StrPath
from cseval_fast.output import write_text
from cseval_fast.parallel import Progress
from cseval_fast.sweeps.analysis import Sweep
from cseval_fast.sweeps.snapshots import Snapshot, files_with, stamp_of
from cseval_fast.sweeps.store import Record, Store, name_runs
from cseval_fast.sweeps.tasks import task_named
from cseval_fast.sweeps.working import Job, Outcome, do_job, forget_truth, load_truth
from cseval_fast.tables import Table


class SweepResult(Table):
    """The rows of scores.csv, best first, and what this call did."""

    scored: list[str]
    """The runs that were new or had changed."""
    reused: list[str]
    failures: dict[str, Exception]


def sweep(
    *,
    gt: StrPath,
    runs: Iterable[StrPath],
    out: StrPath,
    task: str = "pixel",
    executor: Executor | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> SweepResult:
    """Score each of `runs` against `gt`, keep their counts in `out`, and write out/scores.csv.

    Only what is new or has changed is scored. A run that fails is listed in the result's
    `failures`, with a warning, and does not stop the others.

    Args:
        executor: takes one job for each run. Its workers must see the same files at the same paths.
        threads: for the frames of one run: every core by default, or one under an executor.
        progress: called with the number of runs done and their total.
        options: those of the task's `evaluate_...` function.

    Raises:
        InputError: if the ground truth cannot be read.
    """
    adapter = task_named(task)
    if unknown := options.keys() - {*adapter.TRUTH_OPTIONS, *adapter.RUN_OPTIONS}:
        raise TypeError(f"a {task} sweep has no option {min(unknown)!r}")
    options = adapter.prepare_options(options)
    paths = dict.fromkeys(
        map(os.path.abspath, [runs] if isinstance(runs, str | os.PathLike) else runs)
    )
    if not paths:
        raise refusal(None, "the list of runs is empty; there is nothing to score")
    store = Store(out)
    try:
        setup = load_truth(task, os.path.abspath(gt), options, threads)
        store.begin(setup)
        stored = {record.key: record for record in store.records(setup.truth_digest)}
        wanted = {(path, options.get("match")): options for path in paths}
        # Earlier runs stay in the table, so those that were written to since are checked too.
        for key, record in stored.items():
            if key not in wanted and _is_outdated(record, task, record.options):
                wanted[key] = options | record.options
        threads = threads or (1 if executor else None)
        sweep_id = os.urandom(16)
        jobs = [
            Job(setup, each, key[0], stored.get(key), threads, sweep_id)
            for key, each in wanted.items()
        ]
        outcomes = _do_jobs(jobs, store, executor, progress)
    finally:
        forget_truth()
    while True:  # until no other sweep has stored a run meanwhile
        state = store.state()
        everything = Sweep(out, setup)
        result = SweepResult(everything.table())
        write_text(os.path.join(out, "scores.csv"), result.to_csv())
        if state == store.state():
            break
    names = name_runs({*wanted, *(record.key for record in everything.runs.values())})
    by_name = {names[key]: outcomes[key] for key in wanted}
    result.scored = [name for name, outcome in by_name.items() if outcome is True]
    result.reused = [name for name, outcome in by_name.items() if outcome is False]
    result.failures = {name: each for name, each in by_name.items() if isinstance(each, Exception)}
    for name, error in result.failures.items():
        warnings.warn(f"the run {name} was not scored: {error}", RuntimeWarning, stacklevel=2)
    return result


def _is_outdated(record: Record, task_name: str, options: dict[str, Any]) -> bool:
    """Never once its predictions are gone: they are often deleted when they have been scored."""
    if not os.path.exists(record.path):
        return False
    task = task_named(task_name)
    try:
        files = Snapshot(task.open_files(record.path))
        return bool(files_with(files, task.SUFFIXES)) and (
            any(options[name] != value for name, value in record.options.items())
            or record.stamp != stamp_of(record.path, files, task.SUFFIXES)
        )
    except InputError:
        return True


def _answers(
    jobs: list[Job], executor: Executor | None
) -> Iterator[tuple[Job, Callable[[], Outcome]]]:
    if executor is None:
        yield from ((job, partial(do_job, job)) for job in jobs)
        return
    futures = {executor.submit(do_job, job): job for job in jobs}
    try:
        for future in as_completed(futures):
            yield futures.pop(future), future.result
    finally:
        for future in futures:
            future.cancel()


def _do_jobs(
    jobs: list[Job], store: Store, executor: Executor | None, progress: Progress | None
) -> dict[tuple[str, str | None], bool | Exception]:
    """For each run: whether it was scored anew, or why it failed."""
    outcomes: dict[tuple[str, str | None], bool | Exception] = {}
    saving = None
    with ThreadPoolExecutor(1) as writer:  # the disk works while the next run is scored
        for job, answer in _answers(jobs, executor):
            key = job.path, job.options.get("match")
            try:
                record, counts = answer()
                outcomes[key] = counts is not None
                if counts is None:
                    record, counts = _verified(job, record, store)
            except Exception as error:  # whatever befalls one run, the others go on
                outcomes[key] = error.with_traceback(None)
                counts = None
                # A worker's failure says nothing against a score that is stored already.
                if job.stored and _is_outdated(job.stored, job.setup.task, job.options):
                    store.discard(job.stored)
            if counts is not None:
                if saving:
                    saving.result()
                saving = writer.submit(store.save, record, counts)
            if progress:
                progress(len(outcomes), len(jobs))
    if saving:
        saving.result()
    return outcomes


def _verified(job: Job, record: Record, store: Store) -> Outcome:
    """For an unchanged run: what must be written, if its file is damaged or its stamp is old."""
    try:
        counts = store.counts(record)
    except InputError:
        return do_job(job._replace(stored=None))
    return Outcome(record, counts if job.stored and job.stored.stamp != record.stamp else None)
