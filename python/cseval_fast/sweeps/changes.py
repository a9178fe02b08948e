"""Finding out whether a stored run's predictions are unchanged, gone or changed."""

import enum
import hashlib
import os
from collections.abc import Callable, Collection, Mapping

from cseval_fast.base.errors import InputError
from cseval_fast.base.files import Folder, nearest_existing
from cseval_fast.base.snapshots import UNREADABLE, Snapshot, files_with
from cseval_fast.base.sources import JPEG_SUFFIXES, as_folder
from cseval_fast.datasets.names import FrameNames
from cseval_fast.sweeps.records import Record
from cseval_fast.sweeps.stamps import stamp_of
from cseval_fast.tasks.protocol import AnyTask
from cseval_fast.tasks.result import Result
from cseval_fast.tasks.storing import Arrays, StoredCounts

# Half of a SHA-256 is enough to tell files apart. Space matters, because an instance run has about
# 35,000 files.
_DIGEST_BYTES = 16


class Fate(enum.Enum):
    """What has happened to a run's predictions since they were scored."""

    SAME = enum.auto()
    """All of the files that were scored are as they were."""
    GONE = enum.auto()
    """Some are missing, and those that are left are as they were."""
    CHANGED = enum.auto()
    """Some have other content."""
    UNKNOWN = enum.auto()
    """Some cannot be read at the moment."""


def file_arrays(digests: Mapping[str, bytes], scored: Collection[str]) -> Arrays:
    """Pack the names and digests of a run's files for storing.

    `scored` names those that were read.
    """
    import numpy as np  # A table uses this module too, and must start without NumPy.

    packed = b"".join(each[:_DIGEST_BYTES].ljust(_DIGEST_BYTES) for each in digests.values())
    return {
        "file_names": np.frombuffer(b"\0".join(map(os.fsencode, digests)), np.uint8),
        "file_digests": np.frombuffer(packed, np.uint8).reshape(-1, _DIGEST_BYTES),
        "file_scored": np.array([name in scored for name in digests], bool),
    }


def _stored_digests(counts: Arrays) -> tuple[dict[str, bytes], set[str]]:
    """Undo `file_arrays`: return the digests by file name, and the names of the scored files."""
    names = list(map(os.fsdecode, counts["file_names"].tobytes().split(b"\0")))
    scored = {name for name, flag in zip(names, counts["file_scored"], strict=True) if flag}
    return dict(zip(names, map(bytes, counts["file_digests"]), strict=True)), scored


def predictions_digest(digests: Mapping[str, bytes]) -> str:
    """Combine the files' digests without their names, so that renaming changes nothing."""
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()


def fate_of(
    record: Record, counts: Arrays, task: AnyTask, score_rest: Callable[[Folder], Result]
) -> Fate:
    """Compare the files at the run's path with those that were scored.

    `score_rest` scores whichever frames a folder still has predictions for.
    """
    try:
        os.stat(record.path)
        files = Snapshot(as_folder(task.open_files(record.path)))
        digests = files.file_digests(task.suffixes)
    except (FileNotFoundError, NotADirectoryError):
        return Fate.GONE
    except OSError:
        return Fate.UNKNOWN
    except InputError:
        # An archive that can be read but not opened is no longer the one that was scored.
        is_broken_archive = os.path.isfile(record.path) and os.access(record.path, os.R_OK)
        return Fate.CHANGED if is_broken_archive else Fate.UNKNOWN
    if files.digest(task.suffixes) == record.content_digest:
        return Fate.SAME
    unreadable = {name for name, digest in digests.items() if digest == UNREADABLE}
    present = {name: digests[name][:_DIGEST_BYTES] for name in digests.keys() - unreadable}
    if "file_names" not in counts:
        return _fate_in_format_1(record, counts, task, files, score_rest)
    stored, scored = _stored_digests(counts)
    if any(present[name] != stored[name] for name in scored & present.keys()):
        return Fate.CHANGED
    # A link to a deleted file is a prediction that is gone.
    if any(os.path.exists(os.path.join(files.path, name)) for name in scored & unreadable):
        return Fate.UNKNOWN
    return Fate.SAME if scored <= present.keys() else Fate.GONE


def _fate_in_format_1(
    record: Record,
    counts: Arrays,
    task: AnyTask,
    files: Snapshot,
    score_rest: Callable[[Folder], Result],
) -> Fate:
    """Format 1 has no digests of single files, so what is left is counted again and compared."""
    try:
        old = task.restore(StoredCounts(counts, record.details)).counts_by_frame()
        new = score_rest(files).counts_by_frame()
    except (InputError, KeyError):
        # What is left cannot be scored, so only the times of its files can tell.
        frames = FrameNames(counts["frame"].tolist())
        paths = (
            nearest_existing(file.path)
            for file in files_with(files, task.suffixes - JPEG_SUFFIXES)
            if frames.frame_of(file.name) or b'"image_id"' in file.head(1 << 16)
        )
        is_newer = max(map(os.path.getmtime, paths), default=0) > record.scored_at
        return Fate.CHANGED if is_newer else Fate.GONE
    if any(old[frame] != new[frame] for frame in old.keys() & new.keys()):
        return Fate.CHANGED
    return Fate.SAME if old.keys() <= new.keys() else Fate.GONE


def is_found_at(record: Record, path: str, task: AnyTask) -> bool:
    """Return whether `path` holds exactly the files that the run had when it was scored."""
    try:
        return (
            Snapshot(as_folder(task.open_files(path))).digest(task.suffixes)
            == record.content_digest
        )
    except InputError:
        return False


def were_moved_out(old: Record, counts: Arrays, new: Record, task: AnyTask) -> bool:
    """Return whether the predictions were moved from the folder of `old` to that of `new`.

    That is assumed if the old folder has none of them left, and the files in the new one were
    written before `old` was scored.
    """
    _, scored = _stored_digests(counts)
    try:
        left = Snapshot(as_folder(task.open_files(old.path))).file_digests(task.suffixes)
        paths = (nearest_existing(os.path.join(new.path, name)) for name in scored)
        return scored.isdisjoint(left) and max(map(os.path.getmtime, paths)) < old.scored_at
    except (InputError, OSError):
        return False


def was_written_to(record: Record, task: AnyTask) -> bool:
    """Return whether the run's files may have changed, judging only by sizes and times.

    This is the quick check for stored runs that the current sweep was not asked to score.
    """
    try:
        files = as_folder(task.open_files(record.path))
        return record.stamp != stamp_of(record.path, files, task.suffixes)
    except InputError:
        return True
