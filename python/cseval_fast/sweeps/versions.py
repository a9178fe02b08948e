"""Updating rows that an earlier release scored, where this release would give other numbers."""

from cseval_fast.sweeps.records import Record
from cseval_fast.sweeps.store import Store
from cseval_fast.tasks.protocol import AnyTask
from cseval_fast.tasks.storing import StoredCounts, restored_result


def needs_counting_again(record: Record, task: AnyTask) -> bool:
    """Return whether the run's files must be scored again. Apply `recomputed` to `record` first."""
    return (
        record.counting_version < task.counting_version
        or record.scoring_version < task.scoring_version
    )


def recomputed(record: Record, store: Store, task: AnyTask, gt: str) -> Record:
    """Return `record` with this release's scores, if its stored counts suffice to compute them."""
    if record.scoring_version >= task.scoring_version:
        return record
    try:
        result = restored_result(task, StoredCounts(store.counts(record), record.details, gt))
    except KeyError:  # The stored counts lack something that the scoring now needs.
        return record
    notes = [*result.deviations, *result.cautions]
    return record._replace(
        scores=result.metrics(), deviations=notes, scoring_version=task.scoring_version
    )


def as_shown(record: Record, store: Store, task: AnyTask, gt: str) -> Record:
    """Return `record` for display: recomputed if possible, or else marked as outdated."""
    record = recomputed(record, store, task, gt)
    if needs_counting_again(record, task) and not record.outdated:
        reason = f"cseval-fast {record.release} scored it, and this release may give other numbers"
        return record._replace(outdated=reason)
    return record
