"""Opening what a user passes as input: a folder, a zip archive, one file or a list of files."""

import os
from collections.abc import Hashable, Iterable

from cseval_fast.base.files import DiskFolder, File, Folder, StrPath

Source = StrPath | Iterable[StrPath]
Files = Folder | list[File]
"""A source that has been opened."""

LOSSLESS_SUFFIXES = frozenset({"png", "tif", "tiff", "bmp", "webp", "npy"})
JPEG_SUFFIXES = frozenset({"jpg", "jpeg"})
IMAGE_SUFFIXES = LOSSLESS_SUFFIXES | JPEG_SUFFIXES


def split_name(name: str) -> tuple[str, str]:
    """Return the stem, and the extension in lower case without its dot."""
    stem, _, suffix = name.rpartition(".")
    return (stem, suffix.lower()) if stem else (name, "")


def open_folder(path: str) -> Folder:
    """Open a folder on disk or, if `path` is a file, a zip archive."""
    if os.path.isfile(path):
        from cseval_fast.base.archives import open_archive

        return open_archive(path)
    return DiskFolder(path)


def open_source(
    source: Source | Folder, suffixes: frozenset[str] = IMAGE_SUFFIXES
) -> Folder | list[File]:
    """Open `source` as a folder or a list of files.

    A path that ends in one of `suffixes` is a single file. Any other path is a folder or an
    archive.
    """
    if not isinstance(source, str | os.PathLike):
        if isinstance(source, Iterable):
            return [File(os.fspath(path)) for path in source]
        return source
    path = os.fspath(source)
    if split_name(path)[1] in suffixes and not os.path.isdir(path):
        return [File(path)]
    return open_folder(path)


class LoneFile:
    """Presents a single file as a folder that holds nothing else."""

    def __init__(self, file: File) -> None:
        self.path = file.path
        self._file = file

    def scan(self) -> tuple[dict[str, Folder], list[File]]:
        return {}, [self._file]

    def identity(self) -> Hashable:
        return self.path


def as_folder(files: Files) -> Folder:
    """For a source that one path names: a folder, an archive or a single file."""
    return LoneFile(files[0]) if isinstance(files, list) else files
