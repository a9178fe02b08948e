"""A sweep's folder. docs/sweeps.md describes the format.

Each run is one file that is replaced atomically, so sweeps can share a folder without locks.
"""

import json
import os
import zipfile
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.errors import listing, refusal
from cseval_fast.inputs.files import File, StrPath
from cseval_fast.inputs.text import read_json
from cseval_fast.output import replacing, write_json
from cseval_fast.sweeps.snapshots import digest_of

FORMAT_VERSION = 1

_DAMAGE = (OSError, ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile)


class Setup(NamedTuple):
    """What runs must share to stand in one table."""

    task: str
    gt: str
    truth_digest: str


class Record(NamedTuple):
    """A stored run, without its counts."""

    path: str
    options: dict[str, Any]
    truth_digest: str
    content_digest: str
    stamp: str
    scores: dict[str, float]
    details: dict[str, Any]
    deviations: list[str]

    @property
    def key(self) -> tuple[str, str | None]:
        """One folder holds several runs where `match` picks among its files."""
        return self.path, self.options.get("match")


class Store:
    def __init__(self, folder: StrPath) -> None:
        self.folder = os.fspath(folder)
        self._setup_file = os.path.join(self.folder, "sweep.json")
        self._runs = os.path.join(self.folder, "runs")

    def setup(self) -> Setup:
        """That of the latest sweep."""
        if not os.path.isfile(self._setup_file):
            raise refusal(self.folder, "is not the --out folder of a sweep: it has no sweep.json")
        data = read_json(File(self._setup_file))
        try:
            return Setup(**_checked(data, self._setup_file))
        except (TypeError, KeyError):
            raise refusal(self._setup_file, "is not a sweep's; use another folder") from None

    def begin(self, setup: Setup) -> None:
        if os.path.exists(self._setup_file):
            self.setup()  # never over someone else's file, or a later format
        write_json(self._setup_file, {"format_version": FORMAT_VERSION, **setup._asdict()})

    def _file(self, truth_digest: str, key: tuple[str, str | None]) -> str:
        return os.path.join(self._runs, f"{truth_digest[:8]}-{digest_of(key)[:24]}.npz")

    def save(self, record: Record, counts: dict[str, Any]) -> None:
        about = json.dumps({"format_version": FORMAT_VERSION, **record._asdict()})
        with replacing(self._file(record.truth_digest, record.key)) as file:
            np.savez(file, about=np.frombuffer(about.encode(), np.uint8), **counts)

    def discard(self, record: Record) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self._file(record.truth_digest, record.key))

    def state(self) -> set[tuple[str, int, int]]:
        """Differs whenever a run has been saved or discarded."""
        state = set()
        for name in os.listdir(self._runs) if os.path.isdir(self._runs) else ():
            with suppress(FileNotFoundError):
                status = os.stat(os.path.join(self._runs, name))
                state.add((name, status.st_ino, status.st_mtime_ns))
        return {entry for entry in state if not entry[0].startswith(".")}

    def records(self, truth_digest: str) -> list[Record]:
        """The runs of that truth. A damaged file is passed over, and so is scored again."""
        records = []
        for name in sorted(name for name, _, _ in self.state() if name[:8] == truth_digest[:8]):
            path = os.path.join(self._runs, name)
            try:
                with open(path, "rb") as file, np.load(file, allow_pickle=False) as arrays:
                    about = json.loads(arrays["about"].tobytes())
            except _DAMAGE:
                continue
            records.append(Record(**_checked(about, path)))
        return [record for record in records if record.truth_digest == truth_digest]

    def counts(self, record: Record) -> dict[str, Any]:
        path = self._file(record.truth_digest, record.key)
        try:
            with open(path, "rb") as file, np.load(file, allow_pickle=False) as arrays:
                counts = dict(arrays)
            if json.loads(counts.pop("about").tobytes())["content_digest"] != record.content_digest:
                raise ValueError("another sweep has replaced it")
        except _DAMAGE as error:
            raise refusal(path, f"cannot be read ({error}); run the sweep again") from None
        return counts


def _checked(data: dict[str, Any], path: str) -> dict[str, Any]:
    if (version := data["format_version"]) != FORMAT_VERSION:
        raise refusal(path, f"has format {version}, not {FORMAT_VERSION}; upgrade cseval-fast")
    return {name: value for name, value in data.items() if name != "format_version"}


def name_runs(keys: Iterable[tuple[str, str | None]]) -> dict[tuple[str, str | None], str]:
    """Each run's folder name, with as many of its parents as tell it from the others."""
    keys = list(keys)
    parts = {path: PurePath(path).parts for path, _ in keys}
    endings = Counter(each[start:] for each in parts.values() for start in range(len(each)))
    names = {}
    for path, match in keys:
        candidates = (parts[path][start:] for start in reversed(range(len(parts[path]))))
        name = PurePath(*next((c for c in candidates if endings[c] == 1), parts[path])).as_posix()
        names[path, match] = _with_match(name, match)
    return names


def full_names(runs: dict[str, Record]) -> dict[str, str]:
    """For each name: the same with every parent that not all runs share."""
    parents = [PurePath(record.path).parent.parts for record in runs.values()]
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*parents, strict=False))))
    return {
        name: _with_match(PurePath(*PurePath(run.path).parts[shared:]).as_posix(), run.key[1])
        for name, run in runs.items()
    }


def _with_match(name: str, match: str | None) -> str:
    return f"{name} [{match}]" if match else name


def find_run(runs: dict[str, Record], wanted: str) -> str:
    """The name of the run that `wanted` is the name or path of."""
    if wanted in runs:
        return wanted
    found = [name for name, record in runs.items() if record.path == os.path.abspath(wanted)]
    if len(found) != 1:
        raise refusal(None, f"the sweep has no run '{wanted}'; it has {listing(runs, 12)}")
    return found[0]
