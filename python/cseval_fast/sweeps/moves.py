"""Following runs whose project was moved, copied or mounted elsewhere, or that were renamed."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from cseval_fast.base.files import identity_of, is_absent, nearest_existing
from cseval_fast.base.own_files import is_sweep_folder
from cseval_fast.sweeps.changes import is_found_at, were_moved_out
from cseval_fast.sweeps.records import Record, RunKey, Setup
from cseval_fast.sweeps.store import Index, Store
from cseval_fast.tasks import task_named
from cseval_fast.tasks.protocol import AnyTask
from cseval_fast.tasks.storing import Arrays


class Move(NamedTuple):
    """A move that took everything below the folder `source` to the folder `target`."""

    source: PurePath
    target: PurePath

    @classmethod
    def between(cls, old: str, new: str) -> "Move":
        """Return the move of the outermost folder that would take the path `old` to `new`."""
        source, target = PurePath(old), PurePath(new)
        while source.name and source.name == target.name:
            source, target = source.parent, target.parent
        return cls(source, target)

    def apply(self, path: str) -> str:
        """Return where `path` is after the move. A path outside `source` is unchanged."""
        if not PurePath(path).is_relative_to(self.source):
            return path
        return str(self.target / PurePath(path).relative_to(self.source))

    def undo(self, path: str) -> str:
        return Move(self.target, self.source).apply(path)


def present_path(path: str, old_sweep_folder: str | None, sweep_folder: str) -> str:
    """Return `path` as moved along with the sweep's folder if that exists, or else unchanged."""
    moved = Move.between(old_sweep_folder or sweep_folder, sweep_folder).apply(path)
    return moved if os.path.exists(moved) else path


def follow_project(
    records: Sequence[Record], wanted: Collection[RunKey], index: Index, setup: Setup, folder: str
) -> list[Record]:
    """Return `records` with their paths updated, if the whole project has moved.

    `folder` is the sweep's current absolute path, and `wanted` has the runs that were asked for. A
    new place for the sweep's folder proves nothing, because it may have been moved alone, next to
    other runs of the same names. There must also be a sign that the runs came along.
    """
    task = task_named(setup.task)

    def is_confirmed(move: Move, former_folder: str | None) -> bool:
        """Return whether there is a sign that the runs took part in `move`."""
        truth_came_along = index.setup.gt != setup.gt == move.apply(index.setup.gt)
        whole_tree_left = former_folder and not os.path.exists(os.path.dirname(former_folder))
        return bool(truth_came_along or whole_tree_left) or any(
            move.apply(each.path) != each.path and is_found_at(each, move.apply(each.path), task)
            for each in records
        )

    moves: dict[str | None, Move | None] = {}
    for former in {record.sweep_folder for record in records} - {folder}:
        # Format 1 did not record the sweep's folder, so other paths must suggest the move.
        candidates = (
            [Move.between(former, folder)]
            if former
            else _suggested_moves(records, wanted, index, setup, folder)
        )
        moves[former] = next((move for move in candidates if is_confirmed(move, former)), None)

    taken = {record.key for record in records}

    def with_present_path(record: Record) -> Record:
        """Return `record` with its moved path, or unchanged if the move does not apply to it."""
        if (move := moves.get(record.sweep_folder)) is None:
            return record
        moved = record._replace(path=move.apply(record.path))
        is_wanted_in_place = record.key in wanted and not (
            moved.key in wanted and identity_of(moved.path) == identity_of(record.path)
        )
        # A run outside the project has not moved, so its moved path leads nowhere. Only the run's
        # own folder may be missing, or as much as is missing at the old path, since the predictions
        # may have been deleted.
        is_plausible = _missing_levels(moved.path) <= max(1, _missing_levels(record.path))
        return (
            moved if is_plausible and not is_wanted_in_place and moved.key not in taken else record
        )

    return list(map(with_present_path, records))


def _suggested_moves(
    records: Sequence[Record], wanted: Collection[RunKey], index: Index, setup: Setup, folder: str
) -> list[Move]:
    """Guess how a sweep of format 1, which did not record its own folder, has moved.

    A candidate takes the stored truth or a stored run to a path that was given now. It must also
    have moved the sweep's folder.
    """
    stored = {record.path for record in records}
    by_name: dict[str, list[str]] = {}
    for path in {path for path, _ in wanted} - stored:
        by_name.setdefault(os.path.basename(path), []).append(path)
    pairs = [(index.setup.gt, setup.gt)]
    pairs += [
        (old, new) for old in sorted(stored) for new in by_name.get(os.path.basename(old), ())
    ]
    moves = {Move.between(old, new): old for old, new in pairs if old != new}
    return [
        move
        for move, old in moves.items()
        if (former := move.undo(folder)) != folder
        and (is_sweep_folder(former) or not os.path.exists(old))
    ]


def _missing_levels(path: str) -> int:
    """Count the components at the end of `path` that do not exist."""
    return len(PurePath(path).parts) - len(PurePath(nearest_existing(path)).parts)


def follow_link(record: Record) -> Record:
    """If the run's path is a link that has been redirected, give the record the former target."""
    if record.link_target and os.path.islink(record.path):
        former = os.path.normpath(os.path.join(os.path.dirname(record.path), record.link_target))
        if os.path.realpath(former) != os.path.realpath(record.path):
            return record._replace(path=former, link_target=None)
    return record


def have_same_predictions(old: Record, new: Record) -> bool:
    """Return whether both records have the same predictions and exactly the same scores.

    Format 1 has no digest of the predictions, so there the scores alone decide.
    """
    is_possible = old.predictions_digest in (None, new.predictions_digest)
    return is_possible and repr(old.scores) == repr(new.scores)  # As text, NaN equals NaN.


def _have_same_counts(old: Arrays, new: Arrays) -> bool:
    """Compare the stored arrays, apart from file paths.

    This is a stricter test than equal scores, which different runs can have, as when both score 0.
    """
    names = (name for name in old if not name.endswith("_file"))
    return all(name in new and old[name].tobytes() == new[name].tobytes() for name in names)


def was_renamed(old: Record, new: Record, counts: Arrays, store: Store, task: AnyTask) -> bool:
    """Return whether the run just scored as `new` is the stored run `old` under another path."""
    if old.path == new.path or old.key[1] != new.key[1]:
        return False
    if not have_same_predictions(old, new):
        return False
    if old.predictions_digest is None:
        return is_absent(old.path) and _have_same_counts(store.counts(old), counts)
    # If the predictions were at the new path before `old` was scored, they are another run that
    # happens to be equal. The exception is an equal stamp: then they are the very same files,
    # which a new mount can show at another path with their old times.
    if old.stamp != new.stamp and _arrival_time(new.path, old.path) < old.scored_at:
        return False
    return is_absent(old.path) or were_moved_out(old, store.counts(old), new, task)


def _arrival_time(path: str, former: str) -> float:
    """Estimate when the run arrived at `path`.

    Renaming updates a folder's ctime, so take the latest ctime of `path` and of those of its
    parents that do not also contain `former`.
    """
    own_part = [each for each in Path(path).parents if not PurePath(former).is_relative_to(each)]
    return max(each.stat().st_ctime for each in (Path(path), *own_part))
