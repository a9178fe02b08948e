"""A copy of a large sweep's records in one file, so that a table need not read every run.

An entry is used only while its run's file has the size, times and inode that it had when its
checksums were verified. The cache holds nothing of its own, so it is ignored if it is damaged.
"""

import json
import os
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from cseval_fast._version import version
from cseval_fast.base.errors import InputError
from cseval_fast.base.output import replacing
from cseval_fast.sweeps.records import Record

CACHE_FILE = ".records"

FileStamp = tuple[int, ...]
VerifiedRecords = Mapping[str, tuple[FileStamp, Record]]

MIN_RUNS = 20
"""A sweep with fewer runs is read quickly enough without a cache."""
SETTLING_SECONDS = 2.0
"""File times are this coarse at worst, so a younger file could change and keep its stamp."""

_LAYOUT = [version, *Record._fields]


def file_stamp(path: str) -> FileStamp | None:
    """Return a value that any later write changes, or None if there is no such value yet."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    if time.time() - max(status.st_mtime, status.st_ctime) < SETTLING_SECONDS:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def read_cache(path: str) -> VerifiedRecords:
    """Return the stamp and record of each file, or nothing if the cache cannot be used."""
    try:
        with open(path, "rb") as file:
            layout, shared, entries = json.loads(zlib.decompress(file.read()))
        if layout != _LAYOUT:
            return {}
        cached = {}
        for stamp, details, columns, scores, rest in entries:
            own = dict(zip(shared[columns], scores, strict=True))
            record = Record(**rest, details=shared[details], scores=own)
            cached[str(record.file)] = tuple(stamp), record
        return cached
    except (OSError, zlib.error, ValueError, TypeError, LookupError):
        return {}


def write_cache(path: str, verified: VerifiedRecords) -> None:
    """Write the cache, if the sweep is large and its folder allows it."""
    if len(verified) < MIN_RUNS:
        return
    # Most runs have the same details and columns, which are large, so each is written once.
    shared: dict[str, int] = {}

    def place_of(value: Any) -> int:
        return shared.setdefault(json.dumps(value), len(shared))

    entries = []
    for stamp, record in verified.values():
        rest = record._asdict()
        details, scores = rest.pop("details"), rest.pop("scores")
        entries.append([stamp, place_of(details), place_of(list(scores)), [*scores.values()], rest])
    text = json.dumps([_LAYOUT, [json.loads(each) for each in shared], entries])
    with suppress(InputError, OSError), replacing(path) as file:
        file.write(zlib.compress(text.encode(), 1))
