"""A sweep's folder. docs/sweeps.md describes the format.

Each run is one file that is replaced atomically, so sweeps can share a folder without locks.
"""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from cseval_fast.base.digests import digest_of
from cseval_fast.base.errors import InputError, Problem, refusal
from cseval_fast.base.files import File, StrPath, is_absent, unreadable
from cseval_fast.base.output import replacing, write_text
from cseval_fast.base.own_files import RUNS_FOLDER, SCORES_FILE, SWEEP_FILE
from cseval_fast.sweeps.record_cache import (
    CACHE_FILE,
    FileStamp,
    file_stamp,
    read_cache,
    write_cache,
)
from cseval_fast.sweeps.records import DamagedFile, Record, RunKey, Setup
from cseval_fast.sweeps.run_file import RunFile, write_run_file
from cseval_fast.tasks import task_named
from cseval_fast.tasks.storing import Arrays

FORMAT_VERSION = 2

_RUN_FILE = re.compile(r"[0-9a-f]{8}-.*\.npz")


class _LaterFormat(Exception):
    """A file was written by a later release, in a format that this one cannot read."""


class ReplacedMeanwhile(InputError):
    """Another sweep has scored the run again since its record was read."""


class Index(NamedTuple):
    """The content of sweep.json. Fields that format 1 lacks have defaults."""

    setup: Setup
    folder: str | None = None
    """Where the sweep was when this was written."""
    runs: Mapping[str, RunKey] = {}
    """The run that each stored file holds. This lets us name the run if its file is damaged."""
    scores_digest: str | None = None
    """The digest of the scores.csv that was written last, to detect the user's edits."""
    fields: str | None = None
    """The pattern of fields that a sweep was given last."""
    names: Mapping[str, str] = {}
    """The name under which each stored file's run was shown, so that it keeps that name."""


class Store:
    """Reads and writes the files in a sweep's folder."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = os.fspath(folder)
        self.index_path = os.path.join(self.folder, SWEEP_FILE)
        self.scores_path = os.path.join(self.folder, SCORES_FILE)
        self.runs_folder = os.path.join(self.folder, RUNS_FOLDER)
        self._cache_path = os.path.join(self.folder, CACHE_FILE)
        self._verified: dict[str, tuple[FileStamp, Record]] = {}

    def read_index(self) -> Index | None:
        """Read sweep.json. Return None if no sweep has written to the folder."""
        if is_absent(self.index_path):
            return None
        text = File(self.index_path).read()
        try:
            data = _check_format_version(json.loads(text))
            setup = Setup(*(data[name] for name in Setup._fields))
            task_named(setup.task)
            if not isinstance(setup.gt, str):
                raise ValueError("its gt is not a path")
            if not re.fullmatch("[0-9a-f]{64}", setup.truth_digest):
                raise ValueError("its truth_digest is not a digest")
            runs = {
                name: (str(path), match) for name, (path, match) in data.get("runs", {}).items()
            }
            if not all(name.startswith(setup.truth_digest[:8]) for name in runs):
                raise ValueError("its truth_digest is not that of its runs")
            folder = data.get("folder")
            fields, names = data.get("fields"), data.get("names", {})
            if not all(isinstance(each, str) for each in (fields or "", *names.values())):
                raise ValueError("its fields and names are not all text")
            digest = data.get("scores_digest")
            return Index(setup, folder and os.fspath(folder), runs, digest, fields, names)
        except _LaterFormat as error:
            raise refusal(self.index_path, str(error)) from None
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            message = f"is damaged, or is not a sweep's ({_reason(error)})"
            remedy = "restore it, or move it away and run the sweep again, which keeps the runs"
            raise refusal(self.index_path, f"{message}; {remedy}") from None

    def write_index(self, index: Index) -> None:
        fields = index._asdict()
        data = fields.pop("setup")._asdict() | fields
        write_text(
            self.index_path, json.dumps({"format_version": FORMAT_VERSION, **data}, indent=4)
        )

    def file_names(self) -> list[str]:
        """List the files of all stored runs, whichever truth they were scored against.

        Each name starts with the first eight digits of its truth's digest.
        """
        if is_absent(self.runs_folder):
            return []
        try:
            return sorted(filter(_RUN_FILE.fullmatch, os.listdir(self.runs_folder)))
        except OSError as error:
            raise unreadable(self.runs_folder, error) from None

    def state(self) -> set[tuple[str, int, int]]:
        """Return a value that changes whenever a run is saved or deleted."""
        state = set()
        for name in self.file_names():
            with suppress(FileNotFoundError):
                status = os.lstat(self._path(name))
                state.add((name, status.st_ino, status.st_mtime_ns))
        return state

    def read_records(
        self, truth_digest: str, *, use_cache: bool = False
    ) -> tuple[list[Record], list[DamagedFile]]:
        """Read the runs whose truth digest starts with `truth_digest`, verifying every checksum.

        Return their records, and the files that turned out to be damaged. With `use_cache`, a file
        is not read again if it has not been written to since a sweep verified it.
        """
        known = {**read_cache(self._cache_path), **self._verified} if use_cache else {}
        records: dict[tuple[str, RunKey], Record] = {}
        damaged = []
        for name in self.file_names():
            if not name.startswith(truth_digest[:8]):
                continue
            stamp = file_stamp(self._path(name))
            is_known = name in known and known[name][0] == stamp
            try:
                record = known[name][1] if is_known else self._read(name)[0]
            except InputError as error:
                if not is_absent(self._path(name)):  # If not, it was deleted a moment ago.
                    damaged.append(DamagedFile(name, error.problems[0], self._owner_of(name)))
                continue
            if not record.truth_digest.startswith(truth_digest):
                message = f"is damaged: its truth_digest is not that of {name}; restore it"
                raise refusal(self.index_path, message)
            if stamp:
                self._verified[name] = stamp, record
            # Two sweeps at once, or a copied file, can give one run two files.
            other = records.get((record.truth_digest, record.key), record)
            records[record.truth_digest, record.key] = max(other, record, key=_scored_at)
        return list(records.values()), damaged

    def write_cache(self) -> None:
        """Save the records that have been read, for `read_records` with `use_cache`."""
        write_cache(self._cache_path, self._verified)

    def counts(self, record: Record) -> Arrays:
        """Read a run's arrays. Raise ReplacedMeanwhile if they no longer belong to `record`."""
        assert record.file
        stored, counts = self._read(record.file, with_counts=True)
        if stored.content_digest != record.content_digest:
            message = "was replaced by another sweep while it was in use; try again"
            raise ReplacedMeanwhile([Problem(self._path(record.file), message)])
        return counts

    def _path(self, name: str) -> str:
        return os.path.join(self.runs_folder, name)

    def _read(self, name: str, *, with_counts: bool = False) -> tuple[Record, Arrays]:
        """Return a run's record, and its arrays if `with_counts` is set."""
        path = self._path(name)
        try:
            file = RunFile(path)
            about, frames = _check_format_version(file.about()), sorted(file.frame_names())
            about.setdefault("scored_at", os.path.getmtime(path))
            record = Record(**{key: about[key] for key in Record._fields if key in about})
            _check_types(record, frames)
            # No checksum covers a zip file's list of members, and damage there can hide some.
            if missing := set(about.get("arrays", ())) - file.array_names():
                raise KeyError(min(missing))
            counts = file.arrays() if with_counts else {}
        except _LaterFormat as error:
            raise refusal(path, str(error)) from None
        except MemoryError:
            raise
        except Exception as error:  # Damage makes zipfile and NumPy raise nearly any type.
            # Damage to the disk leaves a file's stamp as it was, so the cache would still hide it.
            self._verified.pop(name, None)
            if name in read_cache(self._cache_path):
                with suppress(OSError):
                    os.unlink(self._cache_path)
            owner = self._owner_of(name)
            whose = f"holds the counts of {owner.path}, but " if owner else ""
            remedy = "restore it, score its run again, or delete it to drop the run"
            raise refusal(path, f"{whose}cannot be read ({_reason(error)}); {remedy}") from None
        digest = digest_of(frames)
        return record._replace(file=name, frames=len(frames), frames_digest=digest), counts

    def _owner_of(self, name: str) -> Record | None:
        """Return a blank record of the run that sweep.json lists for this file, if it lists one."""
        index = self.read_index()
        if index is None or name not in index.runs:
            return None
        path, match = index.runs[name]
        return Record(path, {"match": match}, "", "", "", {}, {}, [], index.folder, file=name)

    def usual_name(self, truth_digest: str, key: RunKey) -> str:
        """Derive a file name from the run, so that concurrent sweeps of it write the same file."""
        return f"{truth_digest[:8]}-{digest_of(key)[:24]}.npz"

    def save(self, record: Record, counts: Arrays, *, update_sweep_folder: bool = True) -> None:
        """Write a run.

        A run that has a file keeps it, even if the run was renamed or moved. `update_sweep_folder`
        records the sweep's current folder with the run. Turn it off if the run's path has not yet
        been adjusted for a move of the project.
        """
        name = record.file or self._free_name(record)
        about = {"format_version": FORMAT_VERSION, **record._asdict()}
        if update_sweep_folder:
            about["sweep_folder"] = os.path.abspath(self.folder)
        about["arrays"] = list(counts)
        del about["file"], about["frames"], about["frames_digest"]
        with replacing(self._path(name)) as file:
            write_run_file(file, about, counts)

    def _free_name(self, record: Record) -> str:
        """Choose a file name for a new run.

        The usual name may be taken by an earlier run at this path that has been renamed since.
        """
        name = self.usual_name(record.truth_digest, record.key)
        while os.path.lexists(self._path(name)):
            with suppress(InputError):
                if self._read(name)[0].key == record.key:
                    break
            name = self.usual_name(record.truth_digest, (name, None))
        return name

    def remove_replaced(self, name: str) -> None:
        """Delete a run's file. Call this only after the run has been stored in another file."""
        with suppress(FileNotFoundError):
            os.unlink(self._path(name))

    def set_aside(self, name: str) -> str:
        """Keep a damaged file under a name that is not read, and return its new path."""
        target = f"{self._path(name)}.damaged"
        while os.path.lexists(target):
            target += "~"
        os.rename(self._path(name), target)
        return target


def _scored_at(record: Record) -> float:
    return record.scored_at


def _reason(error: Exception) -> str:
    """Describe `error` briefly, for a message about a damaged file."""
    if isinstance(error, KeyError):
        return f"it lacks {error}"
    return getattr(error, "strerror", None) or str(error) or type(error).__name__


def _check_format_version(data: dict[str, Any]) -> dict[str, Any]:
    """Return `data`, or raise _LaterFormat if its format is too new for this release."""
    if (version := data["format_version"]) > FORMAT_VERSION:
        found = f"has format {version}, and this release reads up to {FORMAT_VERSION}"
        raise _LaterFormat(f"{found}; upgrade cseval-fast")
    return data


def _check_types(record: Record, frames: list[str]) -> None:
    """Catch a file that was edited and saved again, which its checksums cannot reveal."""
    texts = record.path, record.truth_digest, record.content_digest, *record.deviations
    if not (
        all(isinstance(each, str) for each in texts)
        and isinstance(record.name, str | None)
        and all(isinstance(each, dict) for each in (record.options, record.details))
        and all(isinstance(each, float) for each in record.scores.values())
        and frames
    ):
        raise ValueError("its description is not that of a run")
