"""Finds a panoptic JSON file and its images, on disk or in a zip archive."""

import os
from collections.abc import Hashable
from functools import cached_property

from cseval_fast.base.errors import listing, refusal
from cseval_fast.base.files import DiskFolder, File, Folder, StrPath
from cseval_fast.base.own_files import is_sweep_folder, without_result_files
from cseval_fast.base.sources import LOSSLESS_SUFFIXES, Source, open_folder, split_name
from cseval_fast.datasets.names import parse_name

Listing = tuple[dict[str, Folder], list[File]]


class JsonWithImages:
    """A `Folder` that shows only one JSON file and its images, and hides their neighbours."""

    def __init__(self, path: str, images: str | None) -> None:
        self.path = os.path.dirname(path)
        self._file = File(path, f"{split_name(os.path.basename(path))[0]}.json")
        self._images = images

    def scan(self) -> Listing:
        folders, files = self._listing
        return dict(folders), list(files)

    @cached_property
    def _listing(self) -> Listing:
        stem = split_name(self._file.name)[0]
        images = self._images or os.path.join(self.path, stem)
        if self._images or os.path.isdir(images):
            return {stem: open_folder(images)}, [self._file]
        beside = DiskFolder(self.path or os.curdir).scan()[1] if self._exists() else []
        pictures = (file for file in beside if split_name(file.name)[1] in LOSSLESS_SUFFIXES)
        return {}, [self._file, *pictures]

    def _exists(self) -> bool:
        return os.path.exists(self._file.path)

    def identity(self) -> Hashable:
        return self._file.path


def open_panoptic(source: Source, images: StrPath | None = None) -> Folder:
    """Open a JSON file, a folder or a zip archive as a `Folder`.

    `images` names the folder of images, and is allowed only if `source` is a JSON file.
    """
    if not isinstance(source, str | os.PathLike):
        raise refusal(
            None, "the panoptic task does not take a list of files; name a JSON file or a folder"
        )
    path = os.fspath(source)
    if split_name(path)[1] == "json" and not os.path.isdir(path):
        return JsonWithImages(path, None if images is None else os.fspath(images))
    if images is not None:
        message = "is not a JSON file, but a folder of images was given for it; name the JSON file"
        raise refusal(path, message)
    return open_folder(path)


def _content(folder: Folder) -> Listing:
    """List a folder's subfolders, JSON files and images, but not our own results and sweeps."""
    folders, files = folder.scan()
    files = [f for f in files if split_name(f.name)[1] in LOSSLESS_SUFFIXES | {"json"}]
    folders = {name: each for name, each in folders.items() if not is_sweep_folder(each.path)}
    return folders, without_result_files(files)


def _unwrapped(tree: Folder) -> tuple[Folder, dict[str, Folder], list[File]]:
    """Descend through folders that hold only one folder, as archives often wrap their content.

    Returns the folder that is reached, its subfolders and its files.
    """
    folders, files = _content(tree)
    seen = {tree.identity()}
    while len(folders) == 1 and not files:
        (inner,) = folders.values()
        if inner.identity() in seen:
            break
        seen.add(inner.identity())
        tree, (folders, files) = inner, _content(inner)
    return tree, folders, files


def _json_files(files: list[File]) -> dict[str, File]:
    return {split_name(f.name)[0]: f for f in files if split_name(f.name)[1] == "json"}


def is_converted(truth: Folder) -> bool:
    """Return whether `truth` is a JSON file with its images, rather than the dataset's folders."""
    _, folders, files = _unwrapped(truth)
    documents = _json_files(files)
    is_alone = len(documents) == 1 and folders.keys() <= documents.keys()
    return is_alone and not any(parse_name(file.name)[1] == "instances" for file in files)


class Images:
    """Finds the image that an annotation's "file_name" refers to."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._listings: dict[str, tuple[dict[str, Folder], dict[str, File]]] = {}

    def _listing(self, folder: Folder) -> tuple[dict[str, Folder], dict[str, File]]:
        if folder.path not in self._listings:
            folders, files = folder.scan()
            self._listings[folder.path] = folders, {file.name: file for file in files}
        return self._listings[folder.path]

    def named(self, name: str) -> File:
        *parents, last = name.replace("\\", "/").split("/")
        folder: Folder | None = self._folder
        for parent in parents:
            if folder and parent != os.curdir:
                folder = self._listing(folder)[0].get(parent)
        if folder and (file := self._listing(folder)[1].get(last)):
            return file
        path = os.path.join(self._folder.path, name)
        # A name such as "../a.png" may lead out of the folder. That is allowed only for a plain
        # folder on disk, not for an archive or a tree that limits which files are read.
        if isinstance(self._folder, DiskFolder) and os.path.isfile(path):
            return File(path)
        raise refusal(path, 'does not exist; add it, or correct its "file_name"')


def find_document(tree: Folder) -> tuple[File, Images | None]:
    """Return the one JSON file in `tree`, and its images if there are any.

    The images are in the folder with the JSON file's name, or else beside that file.
    """
    top, folders, files = _unwrapped(tree)
    documents = _json_files(files)
    stems = sorted(documents.keys() & folders.keys() or documents)
    if len(stems) != 1:
        found = listing(documents[stem].name for stem in stems) or "none"
        raise refusal(top.path, f"must hold one panoptic JSON file, but has {found}; name the file")
    (stem,) = stems
    if stem in folders:
        return documents[stem], Images(folders[stem])
    has_images = folders or any(split_name(file.name)[1] in LOSSLESS_SUFFIXES for file in files)
    return documents[stem], Images(top) if has_images else None


def paths_read_with(source: StrPath) -> list[str]:
    """Return the paths that reading `source` may touch: itself and a JSON file's images."""
    path = os.fspath(source)
    if split_name(path)[1] != "json" or not os.path.isfile(path):
        return [path]
    folders, files = JsonWithImages(path, None).scan()
    return [folder.path for folder in folders.values()] + [file.path for file in files]
