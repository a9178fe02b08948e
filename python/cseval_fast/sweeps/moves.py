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
from cseval_fast.tasks.protocol import AnyTask, Arrays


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


def follow_link(record: Record) -> Record:
    """If the run's path is a link that now leads elsewhere, the row goes to where it led."""
    if record.link_target and os.path.islink(record.path):
        former = os.path.normpath(os.path.join(os.path.dirname(record.path), record.link_target))
        if os.path.realpath(former) != os.path.realpath(record.path):
            return record._replace(path=former, link_target=None)
    return record


def have_same_predictions(old: Record, new: Record) -> bool:
    """Format 1 has no digest of them, so there every score must be equal to the last bit."""
    is_possible = old.predictions_digest in (None, new.predictions_digest)
    return is_possible and repr(old.scores) == repr(new.scores)  # As text, NaN equals NaN.


def _have_same_counts(old: Arrays, new: Arrays) -> bool:
    """Different runs can have equal scores, as when both score 0. The paths of files may differ."""
    names = (name for name in old if not name.endswith("_file"))
    return all(name in new and old[name].tobytes() == new[name].tobytes() for name in names)


def was_renamed(old: Record, new: Record, counts: Arrays, store: Store, task: AnyTask) -> bool:
    """Whether the run that was just scored as `new` is the stored run `old` under another path."""
    if old.path == new.path or old.key[1] != new.key[1]:
        return False
    if not have_same_predictions(old, new):
        return False
    if old.predictions_digest is None:
        return is_absent(old.path) and _have_same_counts(store.counts(old), counts)
    # Equal predictions that lay at the new path when `old` was scored are those of another run.
    # An equal stamp means the very same files, which a mount can show anywhere with old times.
    if old.stamp != new.stamp and _arrival_time(new.path, old.path) < old.scored_at:
        return False
    return is_absent(old.path) or were_moved_out(old, store.counts(old), new, task)


def _arrival_time(path: str, former: str) -> float:
    """When anything was last renamed on the part of `path` that `former` does not share."""
    own_part = [each for each in Path(path).parents if not PurePath(former).is_relative_to(each)]
    return max(each.stat().st_ctime for each in (Path(path), *own_part))
