"""Where a panoptic JSON file and its images are: on disk, in a folder, or in a zip archive."""

import os
from collections.abc import Hashable

from cseval_fast.base.errors import listing, refusal
from cseval_fast.base.files import DiskFolder, File, Folder, StrPath
from cseval_fast.base.own_files import is_sweep_folder, without_result_files
from cseval_fast.base.sources import LOSSLESS_SUFFIXES, Source, open_folder, split_name
from cseval_fast.datasets.truth_files import parse_name

Listing = tuple[dict[str, Folder], list[File]]


class JsonWithImages:
    """A JSON file and its images as a tree, without whatever else lies beside them."""

    def __init__(self, path: str, images: str | None) -> None:
        self.path = os.path.dirname(path)
        self._file = File(path, f"{split_name(os.path.basename(path))[0]}.json")
        self._images = images

    def scan(self) -> Listing:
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
    """`source` is a JSON file, a folder or a zip archive. `images` goes with a JSON file."""
    if not isinstance(source, str | os.PathLike):
        raise refusal(
            None, "the panoptic task takes no list of files; name a JSON file or a folder"
        )
    path = os.fspath(source)
    if split_name(path)[1] == "json" and not os.path.isdir(path):
        return JsonWithImages(path, None if images is None else os.fspath(images))
    if images is not None:
        raise refusal(path, "is no JSON file, so it takes no folder of images; name the JSON file")
    return open_folder(path)


def _content(folder: Folder) -> Listing:
    """A folder's JSON files, images and subfolders, without results and sweeps that we wrote."""
    folders, files = folder.scan()
    files = [f for f in files if split_name(f.name)[1] in LOSSLESS_SUFFIXES | {"json"}]
    folders = {name: each for name, each in folders.items() if not is_sweep_folder(each.path)}
    return folders, without_result_files(files)


def _top(tree: Folder) -> tuple[Folder, dict[str, Folder], list[File]]:
    """The first level that holds more than one folder: archives often wrap their content."""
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
    """Whether `truth` is one JSON file with its images, and not the dataset's own folders."""
    _, folders, files = _top(truth)
    documents = _json_files(files)
    is_alone = len(documents) == 1 and folders.keys() <= documents.keys()
    return is_alone and not any(parse_name(file.name)[1] == "instances" for file in files)


class Images:
    """Finds the file that a "file_name" stands for."""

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
        # A name may lead out of the folder, but not where only the tree's own files are watched.
        if isinstance(self._folder, DiskFolder) and os.path.isfile(path):
            return File(path)
        raise refusal(path, 'does not exist; add it, or correct its "file_name"')


def find_document(tree: Folder) -> tuple[File, Images | None]:
    """The tree's JSON file, and its images: in the folder of the same name, or else beside it."""
    top, folders, files = _top(tree)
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
    """`source`, and if it is a JSON file, the places where its images may be."""
    path = os.fspath(source)
    if split_name(path)[1] != "json" or not os.path.isfile(path):
        return [path]
    folders, files = JsonWithImages(path, None).scan()
    return [folder.path for folder in folders.values()] + [file.path for file in files]
