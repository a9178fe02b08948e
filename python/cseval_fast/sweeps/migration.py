"""The one step from format 1 that is more than filling in defaults.

Format 1 told disparity and camera files by their paths and times, so its runs of the instance task
with distances are filed under another digest of the truth.
"""

from typing import Any

from cseval_fast.errors import InputError
from cseval_fast.inputs.sources import open_folder
from cseval_fast.sweeps.records import Setup
from cseval_fast.sweeps.snapshots import stamp_of
from cseval_fast.sweeps.store import Store
from cseval_fast.sweeps.working import FOLDER_OPTIONS, truth_digest


def adopt_format_1_runs(
    store: Store, setup: Setup, files_digest: str, options: dict[str, Any]
) -> None:
    paths = {name: options[name] for name in FOLDER_OPTIONS if options.get(name)}
    if not paths or all(name.startswith(setup.truth_digest[:8]) for name in store.file_names()):
        return
    stamps = {
        name: [path, stamp_of(path, open_folder(path), frozenset({"json", "png"}))]
        for name, path in paths.items()
    }
    records, damaged = store.read_records(truth_digest(setup.task, files_digest, options | stamps))
    if damaged:
        raise InputError(each.problem for each in damaged)
    for record in records:
        assert record.file
        store.save(
            record._replace(truth_digest=setup.truth_digest, file=None), store.counts(record)
        )
        store.remove_replaced(record.file)
