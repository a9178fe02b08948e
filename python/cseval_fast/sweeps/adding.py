"""Adding a result to a sweep's folder, for a run that never wrote its predictions to files."""

import os
from pathlib import PurePath

from cseval_fast.base.digests import digest_of
from cseval_fast.base.errors import refusal
from cseval_fast.base.files import StrPath
from cseval_fast.sweeps.names import name_stored_runs
from cseval_fast.sweeps.records import Setup
from cseval_fast.sweeps.running import guard_sweep_folder, write_scores
from cseval_fast.sweeps.scores_file import guard_scores_file
from cseval_fast.sweeps.store import Index, Store
from cseval_fast.sweeps.working import record_of
from cseval_fast.tasks.result import Result
from cseval_fast.tasks.storing import stored_counts

_PLACE = "added"
"""Runs are known by their paths. An added run gets one in this subfolder, which is never made."""


def add_to_sweep(result: Result, *, out: StrPath, name: str, replace: bool = False) -> None:
    """Store a result as a run of a sweep, so that it can be tabled, compared and reported.

    Args:
        result: from a scorer that was given `gt=`, or from scoring files against a `GroundTruth`.
        out: the sweep's folder. It is created if it does not exist.
        name: the run's name. It may have several parts, as "baseline/seed1" does.
        replace: allow it to take the place of another result that was added under this name.

    Raises:
        InputError: if the result has no frames or no known truth, if the sweep is of another truth
            or task, or if the name is taken.
    """
    if not isinstance(result, Result):
        raise TypeError(f"pass a result, such as `scorer.compute()`, not a {type(result).__name__}")
    held, store = result._held_truth, Store(out)
    if held is None:
        remedy = "give the scorer `gt=`, or score against a GroundTruth"
        raise refusal(None, f"the result does not say which ground truth it is of; {remedy}")
    if not result.frames:
        raise refusal(None, "the result has no frames; add it before the scorer is reset")
    parts = PurePath(name).parts
    if not parts or PurePath(name).anchor or ".." in parts:
        raise refusal(None, f"{name!r} cannot be a run's name; use one such as 'baseline/seed1'")
    index, folder = store.read_index(), os.path.abspath(out)
    guard_sweep_folder(store, [], [held.source.path])
    guard_scores_file(store, index)
    setup = Setup(held.task.name, held.source.path, held.digest())
    if index and index.setup.truth_digest != setup.truth_digest:
        found = f"holds {index.setup.task} runs for other truth or settings, from {index.setup.gt}"
        raise refusal(store.folder, f"{found}; add the result to a folder of its own")

    path = os.path.join(folder, _PLACE, *parts)
    counts, details, _ = stored_counts(held.task, result, held.truth().path, "")
    name, digest = "/".join(parts), digest_of([each.tobytes() for each in counts.values()])
    record = record_of(result, held.task, path, setup, details)._replace(
        options=held.task.run_settings(held.options) | {"added_as": name},
        content_digest=digest,
        # Without this, a later sweep would take files that score alike for this run, renamed.
        predictions_digest=digest,
    )
    stored = store.read_records(setup.truth_digest, use_cache=True)[0]
    shown_names = name_stored_runs(stored, index.names if index else {})
    for old in stored:
        # The name is compared, because the path is out of date if the sweep has moved.
        if old.options.get("added_as") == name:
            if old.content_digest != digest and not replace:
                remedy = "choose another name, or pass `replace=True`"
                raise refusal(store.folder, f"already has a run named '{name}'; {remedy}")
            record = record._replace(file=old.file)
        elif shown_names[old.key] == name and "added_as" not in old.options:
            found = f"already has a run named '{name}', which was scored from {old.path}"
            raise refusal(store.folder, f"{found}; choose another name")
    if index is None:
        store.write_index(Index(setup, folder))
    store.save(record, counts)
    write_scores(store, setup)
