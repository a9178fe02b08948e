"""Where each frame's file of true 3D boxes is."""

import os
from collections.abc import Iterable

from cseval_fast.errors import Problem, Problems, listing, refusal
from cseval_fast.inputs.files import File, Folder, walk
from cseval_fast.inputs.sources import split_name
from cseval_fast.inputs.truth import Truth, TruthFile

SUFFIXES = frozenset({"json"})
RESULT_FILE = "results.json"
TRUTH_FOLDER = "gtBbox3d"
PREDICTION_FOLDER = "predBbox3d"

_SPLITS = {"train", "val", "test"}


def box_files(files: Iterable[File]) -> list[File]:
    """Without the reference's result, which it writes among the predictions."""
    return [f for f in files if split_name(f.name)[1] in SUFFIXES and f.name != RESULT_FILE]


def _truth_of(file: File) -> Truth:
    stem = split_name(file.name)[0]
    start, _, ending = stem.rpartition("_")
    return Truth(start if start and not ending.isdigit() else stem, TruthFile(file, None), None)


def _files_of_split(root: Folder, split: str | None) -> list[File]:
    found: list[File] = []
    seen_splits = set(os.path.realpath(root.path).split(os.sep)) & {split}
    for _, folders, files in walk(root):
        if TRUTH_FOLDER in folders:
            kept = TRUTH_FOLDER
        elif splits := folders.keys() & {*_SPLITS, split}:
            kept = split or "val"
            seen_splits |= splits
        else:
            found += box_files(files)
            continue
        for name in folders.keys() - {kept}:
            del folders[name]
    if (split or seen_splits) and (split or "val") not in seen_splits:
        remedy = "leave --split out"
        if seen_splits:
            remedy = f"pass --split with {listing(sorted(map(str, seen_splits)))}"
        raise refusal(root.path, f"has no split '{split or 'val'}'; {remedy}")
    return found


def list_box_truth(gt: Folder | list[File], split: str | None, problems: Problems) -> list[Truth]:
    """A list keeps its order; the frames of a folder are sorted by name."""
    if isinstance(gt, list):
        if not gt:
            raise refusal(None, "there is no ground-truth file, so there is nothing to score")
        return [_truth_of(file) for file in gt]
    found: dict[str, File] = {}
    for file in _files_of_split(gt, split):
        frame = _truth_of(file).frame
        if (first := found.setdefault(frame, file)) is not file:
            message = f"and {file.path} are both its ground truth; keep one"
            problems.append(Problem(first.path, message, frame))
    if not found:
        raise refusal(gt.path, f"holds no 3D ground truth, such as *_{TRUTH_FOLDER}.json files")
    return [_truth_of(found[frame]) for frame in sorted(found)]
