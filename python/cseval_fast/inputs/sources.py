"""What users may pass for files (a folder, a zip archive, one file or a list) and for labels."""

import os
from collections.abc import Iterable

from cseval_fast.inputs.files import DiskFolder, File, Folder, StrPath
from cseval_fast.labels import LabelTable

Source = StrPath | Iterable[StrPath]

LOSSLESS_SUFFIXES = frozenset({"png", "tif", "tiff", "bmp", "webp", "npy"})
JPEG_SUFFIXES = frozenset({"jpg", "jpeg"})
IMAGE_SUFFIXES = LOSSLESS_SUFFIXES | JPEG_SUFFIXES


def split_name(name: str) -> tuple[str, str]:
    """The stem, and the suffix in lower case."""
    stem, _, suffix = name.rpartition(".")
    return (stem, suffix.lower()) if stem else (name, "")


def open_folder(path: str) -> Folder:
    if os.path.isfile(path):
        from cseval_fast.inputs.archives import open_archive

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


def label_table(labels: LabelTable | StrPath) -> LabelTable:
    if isinstance(labels, LabelTable):
        return labels
    from cseval_fast.inputs.label_files import read_labels

    return read_labels(labels)
