"""Following runs whose project was moved, copied or mounted elsewhere, or that were renamed."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from cseval_fast.inputs.files import identity_of, nearest_existing
from cseval_fast.inputs.own_files import is_sweep_folder
from cseval_fast.sweeps.changes import is_found_at, were_moved_out
from cseval_fast.sweeps.records import Record, RunKey, Setup
from cseval_fast.sweeps.store import Index, Store
from cseval_fast.sweeps.tasks import Task, task_named


class Move(NamedTuple):
    """All that was below the folder `source` is now below `target`."""

    source: PurePath
    target: PurePath

    @classmethod
    def between(cls, old: str, new: str) -> "Move":
        """The widest move that takes the path `old` to `new`."""
        source, target = PurePath(old), PurePath(new)
        while source.name and source.name == target.name:
            source, target = source.parent, target.parent
        return cls(source, target)

    def apply(self, path: str) -> str:
        if not PurePath(path).is_relative_to(self.source):
            return path
        return str(self.target / PurePath(path).relative_to(self.source))

    def undo(self, path: str) -> str:
        return Move(self.target, self.source).apply(path)


def present_path(path: str, old_sweep_folder: str | None, sweep_folder: str) -> str:
    """Where a recorded path is now, if it has moved along with the sweep's folder."""
    moved = Move.between(old_sweep_folder or sweep_folder, sweep_folder).apply(path)
    return moved if os.path.exists(moved) else path


def follow_project(
    records: Sequence[Record], wanted: Collection[RunKey], index: Index, setup: Setup, folder: str
) -> list[Record]:
    """`records` with their present paths. `folder` is where the sweep is now, as a full path.

    That the sweep's folder is somewhere else is not enough: it may have been moved alone, next to
    other runs of the same names. There must be a sign that the runs came along.
    """
    task = task_named(setup.task)

    def shows(move: Move, former_folder: str | None) -> bool:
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
        moves[former] = next((move for move in candidates if shows(move, former)), None)

    taken = {record.key for record in records}

    def present(record: Record) -> Record:
        if (move := moves.get(record.sweep_folder)) is None:
            return record
        moved = record._replace(path=move.apply(record.path))
        is_wanted_in_place = record.key in wanted and not (
            moved.key in wanted and identity_of(moved.path) == identity_of(record.path)
        )
        # A run outside the project stays where it is. One with no predictions left comes along.
        is_plausible = _missing_levels(moved.path) <= max(1, _missing_levels(record.path))
        return (
            moved if is_plausible and not is_wanted_in_place and moved.key not in taken else record
        )

    return list(map(present, records))


def _suggested_moves(
    records: Sequence[Record], wanted: Collection[RunKey], index: Index, setup: Setup, folder: str
) -> list[Move]:
    """Moves that take the truth or a run to a path given now, and that the sweep took part in."""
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
    return len(PurePath(path).parts) - len(PurePath(nearest_existing(path)).parts)


def was_renamed(old: Record, new: Record, store: Store, task: Task) -> bool:
    """Whether the run that was just scored as `new` is the stored run `old` under another path."""
    if old.path == new.path or old.key[1] != new.key[1]:
        return False
    if old.predictions_digest is None:
        return old.content_digest == new.content_digest and is_absent(old.path)
    if (old.predictions_digest, repr(old.scores)) != (new.predictions_digest, repr(new.scores)):
        return False
    # Equal predictions that lay at the new path when `old` was scored are those of another run.
    # An equal stamp means the very same files, which a mount can show anywhere with old times.
    if old.stamp != new.stamp and _arrival_time(new.path, old.path) < old.scored_at:
        return False
    return is_absent(old.path) or were_moved_out(old, store.counts(old), new, task)


def is_absent(path: str) -> bool:
    """A path that merely cannot be reached, for want of permission, is not absent."""
    try:
        os.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _arrival_time(path: str, former: str) -> float:
    """When anything was last renamed on the part of `path` that `former` does not share."""
    own_part = [each for each in Path(path).parents if not PurePath(former).is_relative_to(each)]
    return max(each.stat().st_ctime for each in (Path(path), *own_part))
