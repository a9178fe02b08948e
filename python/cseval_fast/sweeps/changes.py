"""What has become of a stored run's predictions: they are the same, gone, or changed."""

import enum
import hashlib
import os
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from cseval_fast.errors import InputError
from cseval_fast.inputs.files import File, Folder, nearest_existing
from cseval_fast.inputs.pairing import FrameNames
from cseval_fast.sweeps.records import Arrays, Record
from cseval_fast.sweeps.snapshots import UNREADABLE, Snapshot, run_stamp
from cseval_fast.sweeps.tasks import Task

_DIGEST_BYTES = 16  # Half of SHA-256 tells files apart, and an instance run has 35,000 of them.


class Fate(enum.Enum):
    SAME = enum.auto()
    """All of the files that were scored are as they were."""
    GONE = enum.auto()
    """Some are missing, and those that are left are as they were."""
    CHANGED = enum.auto()
    UNKNOWN = enum.auto()
    """Some cannot be read at the moment."""


def file_arrays(digests: Mapping[str, bytes], scored: Collection[str]) -> Arrays:
    """The run's files in the form that is stored. `scored` are those that the task has read."""
    packed = b"".join(each[:_DIGEST_BYTES].ljust(_DIGEST_BYTES) for each in digests.values())
    return {
        "file_names": np.frombuffer(b"\0".join(map(os.fsencode, digests)), np.uint8),
        "file_digests": np.frombuffer(packed, np.uint8).reshape(-1, _DIGEST_BYTES),
        "file_scored": np.array([name in scored for name in digests], bool),
    }


def _stored_digests(counts: Arrays) -> tuple[dict[str, bytes], set[str]]:
    names = list(map(os.fsdecode, counts["file_names"].tobytes().split(b"\0")))
    scored = {name for name, flag in zip(names, counts["file_scored"], strict=True) if flag}
    return dict(zip(names, map(bytes, counts["file_digests"]), strict=True)), scored


def predictions_digest(digests: Mapping[str, bytes]) -> str:
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()


def likely_predictions(names: Iterable[str], counts: Arrays, match: str | None) -> set[str]:
    """Those of a run's files that are named for one of its frames."""
    frames = FrameNames(counts["frame"].tolist())
    return {
        name
        for name in names
        # The run itself has an empty name if it is a single file.
        if not name or (frames.frame_of(os.path.basename(name)) and (match or "") in name)
    }


def fate_of(record: Record, counts: Arrays, task: Task) -> Fate:
    """Compare the files at the run's path with those that were scored."""
    try:
        os.stat(record.path)
        files = Snapshot(task.open_files(record.path))
        digests = files.file_digests(task.SUFFIXES)
    except (FileNotFoundError, NotADirectoryError):
        return Fate.GONE
    except OSError:
        return Fate.UNKNOWN
    except InputError:
        # An archive that can be read but not opened is no longer the one that was scored.
        is_broken_archive = os.path.isfile(record.path) and os.access(record.path, os.R_OK)
        return Fate.CHANGED if is_broken_archive else Fate.UNKNOWN
    if files.digest(task.SUFFIXES) == record.content_digest:
        return Fate.SAME
    unreadable = {name for name, digest in digests.items() if digest == UNREADABLE}
    present = {name: digests[name][:_DIGEST_BYTES] for name in digests.keys() - unreadable}
    likely = likely_predictions(present, counts, record.key[1])
    if "file_names" not in counts:
        # Format 1 has no digests of single files, so their times must tell.
        likely |= {name for name in present if _is_result_list(files, name)}
        paths = (os.path.join(files.path, name) if name else record.path for name in likely)
        newest = max((os.path.getmtime(nearest_existing(path)) for path in paths), default=0)
        return Fate.CHANGED if newest > record.scored_at else Fate.GONE
    stored, scored = _stored_digests(counts)
    known = set(stored.values())
    if any(present[name] != stored[name] for name in scored & present.keys()) or any(
        present[name] not in known for name in likely - stored.keys()
    ):
        return Fate.CHANGED
    # A link to a deleted file is a prediction that is gone.
    if any(os.path.exists(os.path.join(files.path, name)) for name in scored & unreadable):
        return Fate.UNKNOWN
    return Fate.SAME if scored <= present.keys() else Fate.GONE


def _is_result_list(files: Folder, name: str) -> bool:
    """Whether the file is JSON with masks or segments, unlike a log or a configuration."""
    start = File(os.path.join(files.path, name)).head(1 << 16) if name.endswith(".json") else b""
    return b'"image_id"' in start


def is_found_at(record: Record, path: str, task: Task) -> bool:
    """Whether `path` holds exactly what the run held when it was scored."""
    try:
        return Snapshot(task.open_files(path)).digest(task.SUFFIXES) == record.content_digest
    except InputError:
        return False


def were_moved_out(old: Record, counts: Arrays, new: Record, task: Task) -> bool:
    """Whether the folder of `old` has lost its predictions, and those of `new` are as old."""
    _, scored = _stored_digests(counts)
    try:
        left = Snapshot(task.open_files(old.path)).file_digests(task.SUFFIXES)
        paths = (nearest_existing(os.path.join(new.path, name)) for name in scored)
        return scored.isdisjoint(left) and max(map(os.path.getmtime, paths)) < old.scored_at
    except (InputError, OSError):
        return False


def was_written_to(record: Record, task: Task) -> bool:
    """A quick test, by sizes and times, for a run that this sweep was not asked to score."""
    try:
        files = task.open_files(record.path)
        return record.stamp != run_stamp(record.path, files, task.SUFFIXES)
    except InputError:
        return True
