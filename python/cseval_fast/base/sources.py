"""What users may pass for files (a folder, a zip archive, one file or a list)."""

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
    """The stem, and the suffix in lower case."""
    stem, _, suffix = name.rpartition(".")
    return (stem, suffix.lower()) if stem else (name, "")


def open_folder(path: str) -> Folder:
    if os.path.isfile(path):
        from cseval_fast.base.archives import open_archive

        return open_archive(path)
    return DiskFolder(path)


def open_source(
    source: Source | Folder, suffixes: frozenset[str] = IMAGE_SUFFIXES
) -> Folder | list[File]:
    if not isinstance(source, str | os.PathLike):
        return (
            [File(os.fspath(path)) for path in source] if isinstance(source, Iterable) else source
        )
    path = os.fspath(source)
    if split_name(path)[1] in suffixes and not os.path.isdir(path):
        return [File(path)]
    return open_folder(path)


class LoneFile:
    """One file as a folder that holds nothing else."""

    def __init__(self, file: File) -> None:
        self.path = file.path
        self._file = file

    def scan(self) -> tuple[dict[str, Folder], list[File]]:
        return {}, [self._file]

    def identity(self) -> Hashable:
        return self.path
