"""Reading the files of a zip archive without unpacking it to disk."""

import io
import os
import threading
import zipfile
import zlib
from collections.abc import Hashable

from cseval_fast.base.errors import InputError, refusal
from cseval_fast.base.files import File, Folder, is_clutter, unreadable

MAX_LISTING_BYTES = 1 << 26
"""The largest list of members that is loaded. It has room for about half a million entries."""

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError)


class _ArchiveFile(io.FileIO):
    """An archive's file that stops zipfile from loading a huge list of members.

    zipfile loads that list in a single read, so reads are limited until `is_listed` is set.
    """

    is_listed = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_listed and size is not None and size > MAX_LISTING_BYTES:
            raise ValueError(f"its listing is past the limit of {MAX_LISTING_BYTES:,} bytes")
        return super().read(size)

    def __del__(self) -> None:
        self.close()


class ArchiveMember(File):
    """A file inside a zip archive."""

    __slots__ = ("_archive", "_entry", "_lock")

    def __init__(
        self, path: str, archive: zipfile.ZipFile, entry: zipfile.ZipInfo, lock: threading.Lock
    ) -> None:
        super().__init__(path)
        self._archive = archive
        self._entry = entry
        self._lock = lock

    def read(self) -> bytes:
        self.check_size(self._entry.file_size)
        # Only deflate can be unpacked a bounded amount at a time.
        if self._entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise refusal(self.path, "is packed by a rare method; use an ordinary zip archive")
        # The lowest flag bit marks an encrypted member.
        if self._entry.flag_bits & 1:
            raise refusal(self.path, "is encrypted; pack it without a password")
        try:
            # All members share the archive's file position, and some versions of Python do not
            # protect it from other threads.
            with self._lock, self._archive.open(self._entry) as member:
                # Ask for one byte too many, so that zipfile reaches the end and verifies the
                # checksum.
                return member.read(self._entry.file_size + 1)
        except _ZIP_ERRORS as error:
            raise refusal(self.path, f"is damaged: {error}; pack the archive again") from None

    def head(self, size: int) -> bytes:
        try:
            return self.read()[:size]
        except InputError:
            return b""

    def identity(self) -> Hashable:
        return self._entry.header_offset


class ArchiveFolder:
    """A folder inside a zip archive."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.folders: dict[str, ArchiveFolder] = {}
        self.files: list[File] = []

    def scan(self) -> tuple[dict[str, Folder], list[File]]:
        return dict(self.folders), list(self.files)

    def identity(self) -> Hashable:
        return self.path


def open_archive(path: str) -> Folder:
    """Return the archive's root folder. The archive stays open while any member is in use."""
    try:
        file = _ArchiveFile(path)
    except OSError as error:
        raise unreadable(path, error) from None
    try:
        archive = zipfile.ZipFile(file)
    except _ZIP_ERRORS as error:
        raise refusal(path, f"is neither a folder nor a readable zip archive: {error}") from None
    file.is_listed = True
    root = ArchiveFolder(path)
    lock = threading.Lock()
    for entry in archive.infolist():
        *parents, name = entry.filename.replace("\\", "/").split("/")
        parents = [parent for parent in parents if parent not in ("", ".", "..")]
        if name and not any(map(is_clutter, [*parents, name])):
            folder = root
            for parent in parents:
                if parent not in folder.folders:
                    folder.folders[parent] = ArchiveFolder(os.path.join(folder.path, parent))
                folder = folder.folders[parent]
            folder.files.append(
                ArchiveMember(os.path.join(folder.path, name), archive, entry, lock)
            )
    return root
