"""Scoring many runs."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from functools import partial
from typing import Any

from cseval_fast.base.drafts import remove_abandoned_drafts
from cseval_fast.base.errors import InputError, InputWarning, Problem, refusal
from cseval_fast.base.files import StrPath, identity_of
from cseval_fast.base.guard import guard_outputs
from cseval_fast.base.output import encoded, write_text
from cseval_fast.base.own_files import belongs_to_a_sweep, is_sweep_folder
from cseval_fast.base.parallel import Progress
from cseval_fast.base.tables import Table
from cseval_fast.sweeps.analysis import Sweep
from cseval_fast.sweeps.fields import FieldPattern
from cseval_fast.sweeps.given_names import checked_names, give_names
from cseval_fast.sweeps.migration import adopt_format_1_runs
from cseval_fast.sweeps.names import name_runs
from cseval_fast.sweeps.parent_folders import with_advice
from cseval_fast.sweeps.records import Setup
from cseval_fast.sweeps.scores_file import digest_of_scores, guard_scores_file
from cseval_fast.sweeps.store import Index, Store
from cseval_fast.sweeps.updating import Status, Update
from cseval_fast.sweeps.working import Job, Outcome, do_job, forget_truth, load_truth
from cseval_fast.tasks import task_named
from cseval_fast.tasks.ground_truth import GroundTruth, HeldTruth, as_ground_truth
from cseval_fast.tasks.protocol import AnyTask


class SweepResult(Table):
    """The rows of scores.csv, best first, and a record of what the call to `sweep` did."""

    scored: list[str]
    """The names of the runs that were scored, because they were new or had changed."""
    reused: list[str]
    """The names of the runs that had not changed, so their stored scores were used."""
    kept: list[str]
    """The names of the runs that keep their stored scores although predictions are missing."""
    failures: dict[str, Exception]
    """The error of each run that could not be scored, by the run's name."""
    remarks: list[str]
    """Notes on what the sweep assumed or repaired, such as that a run was renamed."""


class FailedRunWarning(InputWarning):
    """A run of a sweep could not be scored."""


def sweep(
    *,
    gt: StrPath | GroundTruth,
    runs: Iterable[StrPath] | Mapping[str, StrPath],
    out: StrPath,
    fields: str | None = None,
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
        gt: the ground truth, as a folder, a zip archive or a `GroundTruth`.
        runs: the predictions of each run, as a folder or zip archive. A dict also gives each run
            its name, which the sweep remembers.
        out: the sweep's folder. It may hold the runs of earlier sweeps, which stay in the table.
        fields: a pattern such as "{method}/seed{seed}", which the sweep remembers for its tables
            and comparisons. "" makes it forget the pattern.
        task: "pixel", "instance", "panoptic" or "box3d".
        executor: a `concurrent.futures` executor, which is given one job for each run. Its workers
            must see the same files at the same paths. By default, runs are scored one by one.
        threads: the number of threads for the frames of one run. The default is all available, or
            one if there is an executor.
        progress: a function that is called with the number of runs done and their total.
        options: further arguments of the task's `evaluate_...` function.

    Returns:
        The table of all stored runs, with lists of which were scored, reused or failed.

    Raises:
        InputError: if `runs` is empty, if the ground truth cannot be read, or if a file in `out`
            cannot be replaced. Also if a stored run is damaged and was not scored again; the
            other runs are stored even then.
        TypeError: if an option is unknown, or makes sense only for a single run.

    Warns:
        FailedRunWarning: for each run that could not be scored.
    """
    scoring = task_named(task)
    _check_option_names(scoring, options)
    given_names = checked_names(runs) if isinstance(runs, Mapping) else {}
    paths, store = _run_paths(given_names.values() or runs, out), Store(out)
    index = store.read_index()
    if fields:
        pattern = FieldPattern(fields)
        pattern.require_scores_differ(scoring.means)
        earlier = [path for path, _ in index.runs.values()] if index else []
        if fields != (index and index.fields):
            pattern.require_match({path: path for path in (*paths, *earlier)})
    files = [os.fspath(each) for each in options.values() if isinstance(each, str | os.PathLike)]
    source = as_ground_truth(gt)
    guard_sweep_folder(store, paths, [source.path, *files])
    remarks = guard_scores_file(store, index)
    # Workers may have another current folder.
    folders = {
        name: os.path.abspath(options[name]) for name in scoring.truth_folders if options.get(name)
    }
    held = HeldTruth(source, scoring, scoring.make_options(**options | folders))
    try:
        setup, truth = load_truth(held, threads)
        # Write the index first, so that the folder can be opened even if the sweep is killed.
        if index is None:
            store.write_index(index := Index(setup, os.path.abspath(out)))
        if fields is not None:
            store.write_index(index := index._replace(fields=fields or None))
        remove_abandoned_drafts(store.runs_folder)
        if folders:
            adopt_format_1_runs(store, scoring, setup, truth)
        wanted = [(path, held.options.match) for path in paths]
        update = Update(store, scoring, setup, index, wanted)
        if index.setup.truth_digest != setup.truth_digest:
            store.write_index(index._replace(setup=setup, runs={}))
        jobs = update.jobs(held.options, threads or (1 if executor else None))
        _do_jobs(jobs, update, executor, progress)
    finally:
        forget_truth()
    for key, status in update.statuses.items():
        if isinstance(status, Exception):
            update.statuses[key] = with_advice(status, key[0], scoring.suffixes)
    remarks += give_names(store, setup, given_names, held.options.match)
    try:
        stored = write_scores(store, setup)
    except InputError as damage:
        failed = (
            (key[0], each) for key, each in update.statuses.items() if isinstance(each, Exception)
        )
        others = [Problem(path, f"was not scored: {error}") for path, error in failed]
        raise InputError([*damage.problems, *others]) from None
    settled = {record.key: name for name, record in stored.runs.items()}
    for name, path in given_names.items():
        if name not in stored.runs:  # The run has failed.
            settled.setdefault((path, held.options.match), name)
    names = name_runs({*update.statuses, *settled}, settled)
    by_name = {names[key]: status for key, status in update.statuses.items()}
    result = SweepResult(stored.table(fields=""))
    result.scored, result.reused, result.kept = (
        [name for name, status in by_name.items() if status is wanted]
        for wanted in (Status.SCORED, Status.UNCHANGED, Status.KEPT)
    )
    result.failures = {name: each for name, each in by_name.items() if isinstance(each, Exception)}
    result.remarks = [*remarks, *update.remarks, *stored.remarks]
    for name, error in result.failures.items():
        warnings.warn(f"the run {name} was not scored: {error}", FailedRunWarning, stacklevel=2)
    return result


def _check_option_names(task: AnyTask, options: Mapping[str, Any]) -> None:
    """Raise TypeError for an option that the task lacks, or that suits only a single run."""
    known: set[str] = set()
    for name, default in task.make_options()._asdict().items():
        # A group of settings, such as those of the 3D task, is passed field by field.
        known.update(getattr(default, "_fields", [name]))
    for name, value in options.items():
        if name not in known:
            raise TypeError(f"a sweep of the {task.name} task has no option {name!r}")
        if value and name in task.single_run_options:
            raise TypeError(f"a sweep has no option {name!r}, since each of its runs has its own")


def _pending_outcomes(
    jobs: list[Job], executor: Executor | None
) -> Iterator[tuple[Job, Callable[[], Outcome]]]:
    """Yield each job with a function that returns its outcome or raises its error.

    With an executor, jobs come in the order in which they finish. Without one, the function itself
    does the work.
    """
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
    jobs: list[Job], update: Update, executor: Executor | None, progress: Progress | None
) -> None:
    """Run the jobs, and pass each outcome or error to `update` to be stored."""
    storing = None
    # Another thread stores each run while the next one is scored.
    with ThreadPoolExecutor(1) as writer:
        for done, (job, get_outcome) in enumerate(_pending_outcomes(jobs, executor), 1):
            outcome: Outcome | Exception
            try:
                outcome = get_outcome()
            except Exception as error:  # No error in one run may stop the others.
                outcome = error.with_traceback(None)
            if storing:
                storing.result()
            storing = writer.submit(update.take, job, outcome)
            if progress:
                progress(done, len(jobs))
    if storing:
        storing.result()


def write_scores(store: Store, setup: Setup) -> Sweep:
    """Write scores.csv and sweep.json, and again if another sweep has stored a run meanwhile."""
    while True:
        state = store.state()
        stored = Sweep(store.folder, setup)
        text = stored.table(fields="").to_csv()
        owners = {str(record.file): record.key for record in stored.runs.values()}
        digest = digest_of_scores(encoded(text))
        write_text(store.scores_path, text)
        # The names of runs for another truth are kept, as is a pattern that was given meanwhile.
        index = store.read_index() or Index(setup)
        names = {**index.names, **{str(run.file): name for name, run in stored.runs.items()}}
        folder = os.path.abspath(store.folder)
        store.write_index(Index(setup, folder, owners, digest, index.fields, names))
        if state == store.state():
            stored._store.write_cache()
            return stored


def _run_paths(runs: Iterable[StrPath], out: StrPath) -> list[str]:
    """Return the runs' absolute paths, leaving out the sweep's own folder and files."""
    paths = map(os.path.abspath, [runs] if isinstance(runs, str | os.PathLike) else runs)
    # A shell pattern such as runs/* can also match the output of the last sweep.
    own = identity_of(os.fspath(out)) if is_sweep_folder(os.fspath(out)) else None
    kept = [p for p in paths if not (own and identity_of(p) == own) and not belongs_to_a_sweep(p)]
    if not kept:
        raise refusal(None, "the list of runs is empty; there is nothing to score")
    return kept


def guard_sweep_folder(store: Store, runs: list[str], inputs: list[str]) -> None:
    """Raise InputError if the sweep's output cannot be written, or would overwrite an input."""
    if os.path.isfile(store.folder):
        raise refusal(store.folder, "is a file; a sweep needs a folder for its output")
    if os.path.isdir(store.folder) and os.listdir(store.folder):
        for path in runs:
            if identity_of(path) == identity_of(store.folder):
                raise refusal(store.folder, "is also an input; give the sweep a folder of its own")
    guard_outputs([store.index_path, store.scores_path], [*inputs, *runs], by_sweep=True)
