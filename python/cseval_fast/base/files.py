"""Files and folders, on disk or inside a zip archive."""

import os
from collections.abc import Hashable, Iterator
from typing import Protocol

from cseval_fast.base.errors import InputError, refusal

StrPath = str | os.PathLike[str]

MAX_FILE_BYTES = 1 << 28
# Most label files fit into one read of this size.
_FIRST_READ_BYTES = 120_000
_END_OF_PNG = b"\0\0\0\0IEND\xaeB`\x82"
_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)

# Operating systems and file servers create these beside the user's files.
_CLUTTER = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}


def is_clutter(name: str) -> bool:
    """Return whether `name` is a hidden or system file, which is never treated as input."""
    return name.startswith(".") or name in _CLUTTER


def unreadable(path: str, error: OSError) -> InputError:
    """Turn an OSError from reading `path` into an InputError, for the caller to raise."""
    if isinstance(error, FileNotFoundError):
        what = "is a link to nothing" if os.path.islink(path) else "does not exist"
        return refusal(path, f"{what}; check the path")
    return refusal(path, f"cannot be read: {error.strerror or error}")


class File:
    """A file on disk."""

    __slots__ = ("name", "path")

    def __init__(self, path: str, name: str | None = None) -> None:
        self.path = path
        self.name = os.path.basename(path) if name is None else name

    def read(self) -> bytes:
        """Return the whole content. Raise InputError if it is unreadable or too large."""
        # A typical PNG takes three system calls here, where `open().read()` takes seven. That
        # matters because a thread has to win the GIL back after each one.
        try:
            descriptor = os.open(self.path, _READ_ONLY)
            try:
                data = os.read(descriptor, _FIRST_READ_BYTES)
                if data.endswith(_END_OF_PNG):
                    return data
                self.check_size(os.fstat(descriptor).st_size)
                with open(descriptor, "rb", buffering=0, closefd=False) as rest:
                    return data + rest.readall()
            finally:
                os.close(descriptor)
        except OSError as error:
            raise unreadable(self.path, error) from None

    def head(self, size: int) -> bytes:
        """Return the first `size` bytes, or no bytes if the file cannot be read."""
        try:
            with open(self.path, "rb") as file:
                return file.read(size)
        except OSError:
            return b""

    def check_size(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise refusal(self.path, f"has {size:,} bytes, past the limit of {MAX_FILE_BYTES:,}")

    def identity(self) -> Hashable:
        """Return a value that is equal for a file and every symbolic link to it."""
        return os.path.realpath(self.path)


class Folder(Protocol):
    """A folder on disk or inside an archive."""

    path: str

    def scan(self) -> tuple[dict[str, "Folder"], list[File]]:
        """Return the subfolders by name, and the files. Hidden and system files are left out."""

    def identity(self) -> Hashable: ...


class DiskFolder:
    def __init__(self, path: str, real_path: str | None = None) -> None:
        self.path = path
        self._real_path = real_path or os.path.realpath(path)
        self._listing: tuple[dict[str, Folder], list[File]] | None = None

    def scan(self) -> tuple[dict[str, Folder], list[File]]:
        """The disk is asked once, so this object never sees later changes."""
        self._listing = self._listing or self._list()
        return dict(self._listing[0]), list(self._listing[1])

    def _list(self) -> tuple[dict[str, Folder], list[File]]:
        folders: dict[str, Folder] = {}
        files = []
        try:
            with os.scandir(self.path) as entries:
                for entry in entries:
                    if is_clutter(entry.name):
                        continue
                    if entry.is_file(follow_symlinks=False):
                        files.append(File(entry.path, entry.name))
                    elif entry.is_dir(follow_symlinks=False):
                        # Resolving a path is slow, so only links are left to be resolved.
                        real_path = os.path.join(self._real_path, entry.name)
                        folders[entry.name] = DiskFolder(entry.path, real_path)
                    elif os.path.isfile(entry.path) or not os.path.exists(entry.path):
                        # A broken link is kept, so that it is reported and not just missed.
                        files.append(File(entry.path, entry.name))
                    elif os.path.isdir(entry.path):
                        folders[entry.name] = DiskFolder(entry.path)
        except OSError as error:
            raise unreadable(self.path, error) from None
        return folders, files

    def identity(self) -> Hashable:
        return self._real_path


def walk(
    root: Folder, *, skip_unreadable: bool = False
) -> Iterator[tuple[Folder, dict[str, Folder], list[File]]]:
    """Yield each folder below `root` once, with its subfolders and files.

    Symbolic links are followed. As with `os.walk`, the caller can skip subfolders by deleting them
    from the yielded dict.
    """
    seen = set()
    pending = [root]
    while pending:
        folder = pending.pop()
        identity = folder.identity()
        if identity in seen:
            continue
        seen.add(identity)
        try:
            folders, files = folder.scan()
        except InputError:
            if skip_unreadable:
                continue
            raise
        yield folder, folders, files
        pending.extend(folders[name] for name in sorted(folders, reverse=True))


def identity_of(path: str) -> tuple[int, int] | None:
    """Return the device and inode of `path`, or None if it cannot be reached.

    They are equal for all names of one file or folder, also through links and mounts.
    """
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def nearest_existing(path: str) -> str:
    """Return the absolute `path` if it exists, or else its deepest parent that does."""
    while not os.path.exists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


def below(root: str, path: str) -> str:
    """Return `path` relative to the folder or archive `root`."""
    return path.removeprefix(root).lstrip(os.sep)


def is_absent(path: str) -> bool:
    """Return whether there is certainly nothing at `path`.

    A broken link does not count as absent, nor does a path that we lack the permission to reach.
    """
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
