"""Deciding what each run's outcome means for the stored runs.

Stored counts are discarded only when the same run has been scored again successfully.
"""

import enum
import os
from collections.abc import Collection, Sequence
from contextlib import nullcontext, suppress
from functools import partial

from cseval_fast._version import version
from cseval_fast.base.errors import InputError
from cseval_fast.base.files import identity_of, is_absent
from cseval_fast.sweeps.changes import Fate, fate_of, was_written_to
from cseval_fast.sweeps.moves import follow_link, follow_project, have_same_predictions, was_renamed
from cseval_fast.sweeps.records import Record, RunKey, Setup
from cseval_fast.sweeps.store import Index, ReplacedMeanwhile, Store
from cseval_fast.sweeps.versions import needs_counting_again, recomputed
from cseval_fast.sweeps.working import Job, Outcome, has_settings, score_run
from cseval_fast.tasks.protocol import AnyTask, Options
from cseval_fast.tasks.storing import Arrays

_CHANGED = "some of its predictions have changed since it was scored"


class Status(enum.Enum):
    """What a sweep did with a run that did not fail."""

    SCORED = enum.auto()
    UNCHANGED = enum.auto()
    KEPT = enum.auto()
    """Predictions are missing, so the stored row was kept."""


class Update:
    """One sweep's changes to a store. `jobs` says what to score, and `take` stores each outcome."""

    def __init__(
        self, store: Store, task: AnyTask, setup: Setup, index: Index, wanted: Sequence[RunKey]
    ) -> None:
        self.statuses: dict[RunKey, Status | Exception] = {}
        self.remarks: list[str] = []
        """Notes for the user on what was assumed or repaired."""
        self._store, self._setup, self._task = store, setup, task
        folder = os.path.abspath(store.folder)
        records, self._damaged = store.read_records(setup.truth_digest)
        owners = [each.record for each in self._damaged if each.record]
        followed = follow_project([*records, *owners], set(wanted), index, setup, folder)
        self._damaged_run_keys = {each.file: each.key for each in followed[len(records) :]}
        self._stored: dict[RunKey, Record] = {}
        taken = {each.key for each in followed}
        for old, record in zip(records, followed, strict=False):
            if (linked := follow_link(record)).key not in taken:
                record = linked
            record = recomputed(record, store, self._task, setup.gt)
            if record != old or old.sweep_folder not in (None, folder):
                with suppress(ReplacedMeanwhile):
                    store.save(record, store.counts(old))
            self._stored[record.key] = record
        self._wanted = _without_aliases(wanted, self._stored)

    def jobs(self, options: Options, threads: int | None) -> list[Job]:
        """List the jobs: one for each requested run, and for each stored run that may be stale.

        Runs of earlier sweeps stay in the table, so they are checked again if their files were
        written to, or if this release counts differently.
        """
        earlier = {
            key: self._task.with_run_settings(options, record.options)
            for key, record in self._stored.items()
            if key not in self._wanted
            and (needs_counting_again(record, self._task) or was_written_to(record, self._task))
        }
        sweep_id = os.urandom(16)
        wanted = {
            key: _with_stored_measures(options, self._stored.get(key)) for key in self._wanted
        }
        return [
            Job(self._task, self._setup, each, key[0], self._stored.get(key), threads, sweep_id)
            for key, each in (wanted | earlier).items()
            if key in self._wanted or not is_absent(key[0])
        ]

    def take(self, job: Job, outcome: Outcome | Exception) -> None:
        """Store a job's outcome or handle its error, and record the run's status."""
        key = job.key
        # An earlier job may have found this run under a new name, and taken over its row.
        if job.stored and key not in self._stored:
            job = job._replace(stored=None)
            if isinstance(outcome, Exception) and key not in self._wanted:
                return
        try:
            if isinstance(outcome, Exception):
                status = self._take_failure(job, outcome)
            elif outcome.counts is None:
                status = self._keep(outcome.record, Status.UNCHANGED)
            else:
                status = self._take_counts(job, outcome.record, outcome.counts)
        except ReplacedMeanwhile:
            # Another sweep has just stored this run, so nothing is left to do.
            status = outcome if isinstance(outcome, Exception) else Status.SCORED
        if key in self._wanted or status not in (Status.UNCHANGED, Status.KEPT):
            self.statuses[key] = status

    def _keep(self, record: Record, status: Status | Exception) -> Status | Exception:
        """Keep the stored counts, save `record` if it has changed, and return `status`."""
        old = self._stored.get(record.key, record)
        if record != old:
            # A new stamp only saves time later, so it does not matter if the file is read-only. A
            # change to `outdated` must be saved.
            with suppress(InputError) if record.outdated == old.outdated else nullcontext():
                self._store.save(record, self._store.counts(record))
            self._stored[record.key] = record
        return status

    def _fate_of(self, job: Job, stored: Record) -> Fate:
        """Find out what has happened to the predictions of `stored`."""
        options = self._task.with_run_settings(job.options, stored.options | {"subset": True})
        score_rest = partial(score_run, job._replace(options=options))
        return fate_of(stored, self._store.counts(stored), self._task, score_rest)

    def _take_failure(self, job: Job, error: Exception) -> Status | Exception:
        """Handle a run that could not be scored. Its stored row, if it has one, always stays."""
        if (stored := job.stored) is None:
            return error
        fate = self._fate_of(job, stored)
        if fate is Fate.CHANGED:
            return self._keep(stored._replace(outdated=_CHANGED), error)
        if fate is Fate.SAME:
            # The same files with the same options can be refused only by a stricter release.
            is_refused_now = (
                isinstance(error, InputError)
                and stored.release != version
                and has_settings(stored, self._task.run_settings(job.options), self._task)
            )
            reason = f"cseval-fast {stored.release} scored it, and this release refuses it"
            return self._keep(stored._replace(outdated=reason if is_refused_now else None), error)
        # If the user asks for other `pred_ids` than the stored row used, report the error. Keeping
        # the row silently would suggest that it follows the new setting.
        has_other_ids = getattr(job.options, "pred_ids", None) not in (
            None,
            stored.options.get("pred_ids"),
            stored.details.get("reading", {}).get("pred_ids"),
        )
        return Status.KEPT if fate is Fate.GONE and not has_other_ids else error

    def _take_counts(self, job: Job, new: Record, counts: Arrays) -> Status | Exception:
        """Store new counts. If the run turns out to be a renamed one, it takes over that row."""
        if stored := job.stored:
            old_counts = self._store.counts(stored)
            # If most predictions were deleted, `subset=True` would score the few that are left.
            # That must not replace the scores of the whole run.
            has_lost_frames = not set(old_counts["frame"].tolist()) <= set(counts["frame"].tolist())
            if has_lost_frames and self._fate_of(job, stored) is Fate.GONE:
                return Status.KEPT
        is_same = stored is not None and _is_same_row(stored, new)
        is_known = stored is not None and have_same_predictions(stored, new)
        candidates = () if is_known else self._stored.values()
        former = next(
            (r for r in candidates if was_renamed(r, new, counts, self._store, self._task)), None
        )
        replaced = former or stored
        file, name = (replaced.file, replaced.name) if replaced else (None, None)
        self._store.save(new := new._replace(file=file, name=name), counts)
        if stored:
            self._stored[new.key] = new
        if former:
            del self._stored[former.key]
            self.statuses.pop(former.key, None)
            self.remarks.append(
                f"{new.path} has the predictions of {former.path}, and takes its row"
            )
            if stored and stored.file:
                self._store.remove_replaced(stored.file)
        self._set_damaged_file_aside(new)
        return Status.UNCHANGED if is_same or former else Status.SCORED

    def _set_damaged_file_aside(self, new: Record) -> None:
        """If the run that was just stored also has a damaged file, rename that and say so."""
        usual_name = self._store.usual_name(new.truth_digest, new.key)
        for name, problem, owner in list(self._damaged):
            # If sweep.json does not list the file, only its name can tell whose it is.
            is_this_run = self._damaged_run_keys[name] == new.key if owner else name == usual_name
            if is_this_run:
                path = self._store.set_aside(name)
                self._damaged = [each for each in self._damaged if each.file != name]
                found = f"{problem.file} was damaged, so {new.path} was scored again"
                self.remarks.append(f"{found}; the damaged file is kept as {path}")


def _with_stored_measures(options: Options, stored: Record | None) -> Options:
    """Add the measures that a run already has, so that asking for others never drops them.

    They take the new ratio, unless no measure is asked for.
    """
    if not stored or not stored.options.get("measures"):
        return options
    asked = options._asdict()
    widened: Options = options._replace(
        measures=sorted({*asked["measures"], *stored.options["measures"]}),
        boundary_ratio=(asked if asked["measures"] else stored.options)["boundary_ratio"],
    )
    return widened


def _is_same_row(old: Record, new: Record) -> bool:
    # Scores are compared as text, because NaN differs from itself.
    return (
        old.content_digest == new.content_digest
        and old.counting_version == new.counting_version
        and repr(old.scores) == repr(new.scores)
    )


def _without_aliases(wanted: Sequence[RunKey], stored: Collection[RunKey]) -> list[RunKey]:
    """Keep one key for each run, however many links lead to it.

    A path that is already stored is preferred, and then one that is not a link.
    """

    def identity(key: RunKey) -> object:
        return identity_of(key[0]) or key[0], key[1]

    chosen: dict[object, RunKey] = {}
    known = [key for key in wanted if key in stored]
    for key in (*known, *stored, *sorted(wanted, key=lambda key: os.path.islink(key[0]))):
        chosen.setdefault(identity(key), key)
    return list(dict.fromkeys(key if key in stored else chosen[identity(key)] for key in wanted))
