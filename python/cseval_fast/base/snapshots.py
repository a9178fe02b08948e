"""Digests of the files that a score came from."""

import hashlib
import os
from collections.abc import Hashable

from cseval_fast.base.errors import InputError, refusal
from cseval_fast.base.files import File, Folder, below, walk
from cseval_fast.base.sources import split_name


class _WatchedFile(File):
    """A file that records its SHA-256 in `digests` whenever it is read."""

    __slots__ = ("_digests", "_file")

    def __init__(self, file: File, digests: dict[str, bytes]) -> None:
        self.path, self.name = file.path, file.name
        self._file = file
        self._digests = digests

    def read(self) -> bytes:
        data = self._file.read()
        digest = hashlib.sha256(data).digest()
        # A large truth is read again for each run, and must still be the one that the digest names.
        if self._digests.setdefault(self.path, digest) != digest:
            remedy = "make a new GroundTruth, or run the sweep again"
            raise refusal(self.path, f"has changed since it was first read; {remedy}")
        return data

    def head(self, size: int) -> bytes:
        return self._file.head(size)

    def identity(self) -> Hashable:
        return self._file.identity()


UNREADABLE = b"unreadable"
"""Stands for the digest of a file that could not be read."""


class Snapshot:
    """A folder that is listed once, and that hashes each file as it is read.

    The digests thus describe exactly the bytes that were scored, and a new run is read only once.
    """

    def __init__(self, folder: Folder, digests: dict[str, bytes] | None = None) -> None:
        self.path = folder.path
        self._folder = folder
        self._digests = {} if digests is None else digests
        self._listing: tuple[dict[str, Folder], list[File]] | None = None

    def scan(self) -> tuple[dict[str, Folder], list[File]]:
        if self._listing is None:
            folders, files = self._folder.scan()
            self._listing = (
                {name: Snapshot(folder, self._digests) for name, folder in folders.items()},
                [_WatchedFile(file, self._digests) for file in files],
            )
        return dict(self._listing[0]), list(self._listing[1])

    def identity(self) -> Hashable:
        return self._folder.identity()

    def forget_reads(self) -> None:
        self._digests.clear()

    def file_digests(self, suffixes: frozenset[str] = frozenset()) -> dict[str, bytes]:
        """Return the digests of the files read so far, keyed by their relative paths.

        Any other files that have one of `suffixes` are read now, and are included.
        """
        for file in files_with(self, suffixes):
            if file.path not in self._digests:
                try:
                    file.read()
                except InputError:  # Scoring reports this, if it needs the file.
                    self._digests[file.path] = UNREADABLE
        return {below(self.path, path): self._digests[path] for path in sorted(self._digests)}

    def digest(self, suffixes: frozenset[str] = frozenset()) -> str:
        """Combine the names and digests that `file_digests` gives into one digest."""
        total = hashlib.sha256()
        for name, digest in self.file_digests(suffixes).items():
            total.update(os.fsencode(name) + b"\0" + digest)
        return total.hexdigest()


def files_with(folder: Folder, suffixes: frozenset[str]) -> list[File]:
    """List the files below `folder` that have one of `suffixes`."""
    if not suffixes:
        return []
    folder.scan()  # Only the root must be readable.
    found = (file for _, _, files in walk(folder, skip_unreadable=True) for file in files)
    return [file for file in found if split_name(file.name)[1] in suffixes]
