"""The annotated frames of a dataset, and where the files made from them go."""

import os
from collections.abc import Collection
from typing import NamedTuple

from cseval_fast.base.errors import listing, refusal
from cseval_fast.base.files import File, Folder, walk
from cseval_fast.preparation.panoptic import INSTANCES_ENDING

LABELS_ENDING, POLYGONS_ENDING = "_labelIds.png", "_polygons.json"

_SETS = {"gtFine", "gtCoarse"}


class AnnotatedFrame(NamedTuple):
    """One frame's annotation files. Its `folder` is SET/SPLIT/CITY, as in gtFine/val/lindau."""

    folder: str
    stem: str
    files: dict[str, File]
    """The files, keyed by the ending of their names, such as "_labelIds.png"."""

    @property
    def split_folder(self) -> str:
        return os.path.dirname(self.folder)

    @property
    def split(self) -> str:
        return os.path.basename(self.split_folder)


def find_frames(root: Folder, splits: Collection[str] | None) -> list[AnnotatedFrame]:
    """Return the frames below `root`, sorted by path. If `splits` is given, only those count."""
    found: dict[str, AnnotatedFrame] = {}
    for folder, folders, files in walk(root):
        if _SETS & folders.keys():
            # This is a dataset root, so skip its other folders, such as the photographs.
            for name in folders.keys() - _SETS:
                del folders[name]
        for file in files:
            for ending in (LABELS_ENDING, INSTANCES_ENDING, POLYGONS_ENDING):
                if file.name.endswith(ending):
                    frame = AnnotatedFrame(folder.path, file.name.removesuffix(ending), {})
                    found.setdefault(file.path.removesuffix(ending), frame).files[ending] = file
    if not found:
        raise refusal(root.path, f"holds no ground truth, such as *_gtFine{LABELS_ENDING} files")
    present = {frame.split for frame in found.values()}
    if missing := sorted(set(splits or ()) - present):
        message = f"has no ground truth for the split {listing(map(repr, missing))}"
        raise refusal(root.path, f"{message}; it has {listing(sorted(present))}")
    return [found[path] for path in sorted(found) if not splits or found[path].split in splits]


def is_inside(path: str, root: Folder) -> bool:
    return os.path.commonpath([path, root.path]) == root.path


def destination(folder: str, root: Folder, out: str | None) -> str:
    """Return where the files made from `folder` go: into it, or its counterpart in `out`."""
    if out is None:
        return folder
    return os.path.join(out, os.path.relpath(folder, root.path)) if is_inside(folder, root) else out
