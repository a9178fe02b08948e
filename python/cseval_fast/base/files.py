"""Files and folders, on disk or inside a zip archive."""

import os
from collections.abc import Hashable, Iterator
from typing import Protocol

from cseval_fast.base.errors import InputError, refusal

StrPath = str | os.PathLike[str]

MAX_FILE_BYTES = 1 << 28
_USUAL_BYTES = 120_000  # holds most label files
_END_OF_PNG = b"\0\0\0\0IEND\xaeB`\x82"
_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)

# What operating systems and file servers leave beside people's files, besides dot files.
_CLUTTER = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name in _CLUTTER


def unreadable(path: str, error: OSError) -> InputError:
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
        # Three system calls for a usual image, not seven: threads pass the GIL on at each.
        try:
            descriptor = os.open(self.path, _READ_ONLY)
            try:
                data = os.read(descriptor, _USUAL_BYTES)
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
        """The first bytes, to tell what kind of file this is. Empty if it cannot be read."""
        try:
            with open(self.path, "rb") as file:
                return file.read(size)
        except OSError:
            return b""

    def check_size(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise refusal(self.path, f"has {size:,} bytes, past the limit of {MAX_FILE_BYTES:,}")

    def identity(self) -> Hashable:
        """Equal for two links to one file."""
        return os.path.realpath(self.path)


class Folder(Protocol):
    path: str

    def scan(self) -> tuple[dict[str, "Folder"], list[File]]:
        """The subfolders by name, and the files, without clutter."""

    def identity(self) -> Hashable: ...


class DiskFolder:
    def __init__(self, path: str, real_path: str | None = None) -> None:
        self.path = path
        self._real_path = real_path or os.path.realpath(path)

    def scan(self) -> tuple[dict[str, Folder], list[File]]:
        folders: dict[str, Folder] = {}
        files = []
        try:
            with os.scandir(self.path) as entries:
                for entry in entries:
                    if is_clutter(entry.name):
                        continue
                    # A broken link is kept, so that it is reported and not just missed.
                    is_broken = entry.is_symlink() and not os.path.exists(entry.path)
                    if not is_broken and entry.is_dir():
                        real = (
                            None
                            if entry.is_symlink()
                            else os.path.join(self._real_path, entry.name)
                        )
                        folders[entry.name] = DiskFolder(entry.path, real)
                    elif is_broken or entry.is_file():
                        files.append(File(entry.path, entry.name))
        except OSError as error:
            raise unreadable(self.path, error) from None
        return folders, files

    def identity(self) -> Hashable:
        return self._real_path


def walk(
    root: Folder, *, skip_unreadable: bool = False
) -> Iterator[tuple[Folder, dict[str, Folder], list[File]]]:
    """Visit each folder once, through links too. Clearing a yielded dict skips those subfolders."""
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
    """Equal for all names of one file or folder, through links and mounts. None if it is absent."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def nearest_existing(path: str) -> str:
    """The absolute `path` itself if it exists, or else the deepest of its parents that does."""
    while not os.path.exists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


def below(root: str, path: str) -> str:
    """The part of `path` that follows the folder or archive `root`."""
    return path.removeprefix(root).lstrip(os.sep)


def is_absent(path: str) -> bool:
    """A link to nothing is not absent, nor is a path that cannot be reached without permission."""
    try:
        os.lstat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
