"""Where the ground truth of each frame is, in the layouts of Cityscapes and its relatives."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import File, Folder, walk
from cseval_fast.base.sources import LOSSLESS_SUFFIXES, split_name

# Where a folder has one of these, the truth is in the first that it has and nowhere beside it.
_TRUTH_FOLDERS = (
    "gtFine",
    "gtCoarse",
    "gt",
    "semantic",
    "labels",
    "sem_seg",
    "masks",
    "annotations",
)
_DEFAULT_SPLITS = ("val", "validation", "training")  # KITTI's only truth is in "training"
_SPLITS = {*_DEFAULT_SPLITS, "train", "train_extra", "test", "testing"}
_SPLITS |= {"train_ref", "val_ref", "test_ref"}  # ACDC's pictures in fair weather

# What a file holds, by the end of its name: which image, and in which ids.
_ROLES = {
    "labelids": ("labels", "label"),
    "labeltrainids": ("labels", "train"),
    "instanceids": ("instances", "label"),
    "instancetrainids": ("instances", "train"),
}
_SET_NAMES = ("gtfine", "gtcoarse", "gt")


class TruthFile(NamedTuple):
    file: File
    ids: str | None
    """"label", "train" or "kitti", where the file's name or place says so."""


class FrameFiles(NamedTuple):
    """One frame's files. Either may be absent."""

    frame: str
    labels: TruthFile | None
    instances: TruthFile | None


def parse_name(name: str) -> tuple[str, str | None, str | None]:
    """A truth file's frame, which image it is, and its ids; None where the name does not say."""
    stem = split_name(name)[0].replace("_train_id", "_labelTrainIds")  # BDD100K's first release
    start, _, ending = stem.rpartition("_")
    role = _ROLES.get(ending.lower())
    if role is None or not start:
        return stem, None, None
    frame, _, set_name = start.removesuffix("_ref").rpartition("_")
    return (frame if set_name.lower() in _SET_NAMES else start, *role)


def files_of_split(
    root: Folder,
    split: str | None,
    truth_folders: Sequence[str],
    keep: Callable[[list[File]], list[File]],
) -> tuple[list[File], list[File]]:
    """The split's files, and those of KITTI's instance folders. `keep` picks the truth's files."""
    found: list[File] = []
    kitti_instances: list[File] = []
    passed_over: set[str] = set()
    split_found = not split or split in os.path.realpath(root.path).split(os.sep)
    for _, folders, files in walk(root):
        kept = [name for name in truth_folders if name in folders][:1]
        if kept == ["semantic"] and "instance" in folders:
            kitti_instances += keep(folders["instance"].scan()[1])
        elif not kept and (split in folders or _SPLITS.intersection(folders)):
            kept = [name for name in ([split] if split else _DEFAULT_SPLITS) if name in folders][:1]
            split_found |= bool(kept)
            passed_over |= _SPLITS.intersection(folders).difference(kept)
        elif not kept:
            found += keep(files)
            continue
        for name in folders.keys() - kept:
            del folders[name]
    if passed_over and not found:
        wanted = f"has no ground truth for the split '{split or 'val'}'"
        raise refusal(root.path, f"{wanted}; pass `split=` with {listing(sorted(passed_over))}")
    if not split_found:
        raise refusal(root.path, f"has no split '{split}'; check the folder or leave `split=` out")
    return found, kitti_instances


def _images(files: list[File]) -> list[File]:
    return [file for file in files if split_name(file.name)[1] in LOSSLESS_SUFFIXES]


def _are_neighbours(one: File, other: File) -> bool:
    return os.path.dirname(one.path) == os.path.dirname(other.path)


def find_truth(
    root: Folder, split: str | None, ids: str | None, problems: Problems
) -> list[FrameFiles]:
    """The frames below `root`, sorted by name. `ids` picks between a frame's two label images."""
    images, kitti_instances = files_of_split(root, split, _TRUTH_FOLDERS, _images)
    named = [(file, *parse_name(file.name)) for file in images]
    if marked := {frame: file for file, frame, image, _ in named if image}:
        # Other images are not truth, unless they are originals with converted copies beside them.
        converted = {
            os.path.dirname(file.path)
            for file, frame, image, _ in named
            if not image and frame in marked and _are_neighbours(file, marked[frame])
        }
        named = [
            entry
            for entry in named
            if entry[2] or (converted and os.path.dirname(entry[0].path) in converted)
        ]
    named += [(file, split_name(file.name)[0], "instances", "kitti") for file in kitti_instances]
    if not named:
        raise refusal(root.path, "holds no ground truth, such as *_gtFine_labelIds.png files")
    found: dict[tuple[str, str, str | None], File] = {}
    for file, frame, image, file_ids in named:
        first = found.setdefault((frame, image or "labels", file_ids), file)
        if first is not file and first.identity() != file.identity():
            message = f"and {file.path} are both its ground truth; pass a folder with only one"
            problems.append(Problem(first.path, message, frame))
    # One kind of file for the whole set: the preferred one, unless another covers more frames.
    chosen = {}
    for image, preferred in (("labels", ids or "label"), ("instances", "label")):
        kinds = [kind for _, kind_of_image, kind in found if kind_of_image == image]
        order = sorted(set(kinds), key=lambda kind: (kind != preferred, not kind, kind))
        chosen[image] = max(order, key=kinds.count, default=None)

    def file_of(frame: str, image: str) -> TruthFile | None:
        file = found.get((frame, image, chosen[image]))
        return TruthFile(file, chosen[image]) if file else None

    frames = sorted({frame for frame, _, _ in found})
    return [
        FrameFiles(frame, file_of(frame, "labels"), file_of(frame, "instances")) for frame in frames
    ]


def truth_of_file(file: File) -> FrameFiles:
    """The frame of a listed file, with its instance image if that lies beside it."""
    frame, image, ids = parse_name(file.name)
    if image == "instances":
        return FrameFiles(frame, None, TruthFile(file, ids))
    for word in ("labelIds", "labelTrainIds"):
        if word in file.name:
            # Only the name changes: folders may hold the same word.
            name = file.name.replace(word, "instanceIds")
            twin = File(file.path[: -len(file.name)] + name, name)
            instances = TruthFile(twin, "label") if os.path.lexists(twin.path) else None
            return FrameFiles(frame, TruthFile(file, ids), instances)
    return FrameFiles(frame, TruthFile(file, ids), None)
