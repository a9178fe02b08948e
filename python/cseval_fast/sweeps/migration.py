"""Upgrading runs of format 1, where filling in defaults is not enough.

Format 1 identified extra folders of the truth, such as the disparity images, by their paths and
times. The digest under which it stored such runs cannot be computed again, so they have to be
recognised by their counts.
"""

from contextlib import suppress
from typing import Any

from cseval_fast.sweeps.records import Setup
from cseval_fast.sweeps.store import Store
from cseval_fast.tasks.protocol import AnyTask
from cseval_fast.tasks.storing import StoredCounts
from cseval_fast.tasks.truth import Truth


def adopt_format_1_runs(store: Store, task: AnyTask, setup: Setup, truth: Truth[Any]) -> None:
    """Store under the current digest each run of format 1 that was counted against `truth`."""
    for digest_prefix in {name[:8] for name in store.file_names()} - {setup.truth_digest[:8]}:
        for record in store.read_records(digest_prefix)[0]:
            if record.sweep_folder is not None or not record.file:
                continue
            counts = store.counts(record)
            with suppress(KeyError, TypeError):  # It is a run of another task.
                if task.was_counted_against(
                    task.restore(StoredCounts(counts, record.details)), truth
                ):
                    adopted = record._replace(truth_digest=setup.truth_digest, file=None)
                    store.save(adopted, counts, update_sweep_folder=False)
                    store.remove_replaced(record.file)
