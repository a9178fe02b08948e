"""A folder or a zip archive that receives many files, none of which shows before all are whole."""

import os
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from cseval_fast.base.drafts import Drafts
from cseval_fast.base.files import StrPath
from cseval_fast.base.output import refuse_read_only, replacing

NamedBytes = tuple[str, bytes]
"""A file's path inside its destination, with forward slashes, and its content."""

# A zip archive has two headers for each file, both followed by its name, and one closing record.
_HEADER_BYTES, _CLOSING_BYTES = 30 + 46, 22

_TURN_FILE = ".cseval.lock"
_LONGEST_TURN_SECONDS = 60


class ZipDestination:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.size = _CLOSING_BYTES
        """The archive's size in bytes, if it were closed now."""

    def add(self, files: Iterable[NamedBytes]) -> None:
        for name, data in files:
            entry = zipfile.ZipInfo(name)  # It has no date, so equal input gives an equal archive.
            entry.external_attr = 0o644 << 16
            # Even PNG files shrink: masks to a quarter, and panoptic images by almost a third.
            self._archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
            self.size += _HEADER_BYTES + 2 * len(name.encode()) + entry.compress_size


class FolderDestination:
    """Files take their places in the order in which they were added."""

    def __init__(self, path: str, drafts: Drafts) -> None:
        self._path, self._drafts = path, drafts

    def add(self, files: Iterable[NamedBytes]) -> None:
        for name, data in files:
            path = os.path.join(self._path, name)
            refuse_read_only(path)
            self._drafts.write(path, data)


@contextmanager
def open_zip(path: StrPath) -> Iterator[ZipDestination]:
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        yield ZipDestination(archive)


@contextmanager
def open_folder_destination(path: str) -> Iterator[FolderDestination]:
    os.makedirs(path, exist_ok=True)
    with Drafts() as drafts:
        yield FolderDestination(path, drafts)


@contextmanager
def turn_in(folder: str) -> Iterator[None]:
    """Wait until no other process has its turn in `folder`, and hold the turn during the block.

    The turn is a file that only one process can create. Unlike a lock, that also holds between the
    machines of a cluster. A file that stays for a minute is taken for that of a killed process.
    """
    path = os.path.join(folder, _TURN_FILE)
    holder, since = None, time.monotonic()
    while True:
        with suppress(FileExistsError), open(path, "xb"):
            break
        with suppress(FileNotFoundError):
            # The file's time only tells holders apart, because the machines' clocks may differ.
            if (made := os.lstat(path).st_mtime_ns) != holder:
                holder, since = made, time.monotonic()
            elif time.monotonic() - since > _LONGEST_TURN_SECONDS:
                os.unlink(path)
        time.sleep(0.01)
    try:
        yield
    finally:
        with suppress(FileNotFoundError):
            os.unlink(path)
