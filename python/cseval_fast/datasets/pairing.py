"""Which prediction belongs to which frame."""

import os
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence

from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import DiskFolder, File, Folder, walk
from cseval_fast.base.own_files import without_result_files
from cseval_fast.base.sources import IMAGE_SUFFIXES, JPEG_SUFFIXES, Files, split_name
from cseval_fast.datasets.accounting import refuse_swapped
from cseval_fast.datasets.names import FrameNames, is_cityscapes_frame, parse_name
from cseval_fast.datasets.searching import TRUTH_FOLDERS
from cseval_fast.datasets.truth_files import FoundTruth, FrameFiles

# A dataset keeps these folders beside its truth. There, they hold no predictions.
_DATASET_FOLDERS = {
    *TRUTH_FOLDERS,
    "leftImg8bit",
    "disparity",
    "camera",
    "gtBbox3d",
    "semantic_rgb",
    "instance",
    "image_2",
    "rgb_anon",
    "SegmentationObject",
}
# In the truth's own folder, these mark other views of it, such as ACDC's masks of uncertainty.
_TRUTH_COMPANIONS = ("_gt_inv", "_gt_ref_inv", "_color.", "_instance.")
_PNG_COLOR_TYPE = 25  # The place of that byte in a PNG file.
_GREY, _PALETTE = 0, 3


class Pairing:
    """Each frame's truth with its prediction.

    Attributes:
        left_out: the frames without a prediction, when a subset was asked for.
        unused: the stems of files that are named for no frame.
        pictures: the colour pictures that were passed over for the ids beside them.
    """

    def __init__(self, frames: list[tuple[FrameFiles, File]]) -> None:
        self.frames = frames
        self.left_out = self.pictures = 0
        self.unused: Sequence[str] = ()


def files_by_frame(
    files: Iterable[File], frames: Iterable[str], suffixes: frozenset[str] = IMAGE_SUFFIXES
) -> dict[str, list[File]]:
    return _sorted_out(files, FrameNames(frames), suffixes)[0]


def _sorted_out(
    files: Iterable[File], names: FrameNames, suffixes: frozenset[str]
) -> tuple[dict[str, list[File]], list[File]]:
    """The files with those suffixes by their frames, and those that are named for none."""
    found: dict[str, list[File]] = {}
    unused = []
    for file in files:
        stem, suffix = split_name(file.name)
        if suffix in suffixes:
            if frame := names.frame_of(stem):
                found.setdefault(frame, []).append(file)
            elif suffix not in JPEG_SUFFIXES:
                unused.append(file)
    return found, unused


def only_file(frame: str, files: list[File], problems: Problems) -> File | None:
    """The one prediction among the files named for `frame`."""
    if len(files) > 1:
        files = list({file.identity(): file for file in files}.values())
        files = without_result_files(files) or files
        if not is_cityscapes_frame(frame):
            files = [file for file in files if split_name(file.name)[0] == frame] or files
        ranks = list(map(_picture_rank, files))
        files = [file for file, rank in zip(files, ranks, strict=True) if rank == min(ranks)]
    if len(files) == 1:
        return files[0]
    paths = listing(sorted(file.path for file in files))
    remedy = "keep one, or choose with `match='TEXT'`"
    problems.append(Problem(None, f"has {len(files)} predictions: {paths}; {remedy}", frame))
    return None


def _picture_rank(file: File) -> int:
    """How likely a file is a picture to look at: 0 for ids, then a palette, colours and JPEG."""
    suffix = split_name(file.name)[1]
    if suffix != "png":
        return 3 if suffix in JPEG_SUFFIXES else 0
    header = file.head(_PNG_COLOR_TYPE + 1)
    color_type = header[_PNG_COLOR_TYPE] if len(header) > _PNG_COLOR_TYPE else _GREY
    return {_GREY: 0, _PALETTE: 1}.get(color_type, 2)


def list_files(
    source: Files, match: str | None = None, truth: FoundTruth | None = None
) -> list[File]:
    """Every file of `source` that has `match` in its path below the root.

    The files of `truth` are left out, and so are subfolders that cannot be read.
    """
    if isinstance(source, list):
        return [file for file in source if not match or match in file.path]
    source.scan()  # Only the root must be readable.
    truth_folders = _folders_of(truth) if truth else set()
    found = []
    for folder, folders, files in walk(source, skip_unreadable=True):
        if truth and folder.identity() in truth_folders:
            files = _without_truth(files, truth)
        own_names = folders.keys() & _DATASET_FOLDERS
        if any(_contains_any(folders[name], truth_folders) for name in own_names):
            for name in own_names:
                del folders[name]
        found += files
    return [file for file in found if not match or match in file.path[len(source.path) :]]


def _folders_of(truth: FoundTruth) -> set[Hashable]:
    """Return the identities of the folders that hold the truth's files."""
    if truth.search:
        return truth.search.folders
    paths = {os.path.dirname(file.path) for frame in truth.frames for file in frame.files()}
    return {DiskFolder(path).identity() for path in paths}


def _contains_any(folder: Folder, identities: Collection[Hashable]) -> bool:
    start = f"{folder.identity()}{os.sep}"
    return any(f"{each}{os.sep}".startswith(start) for each in identities)


def _without_truth(files: list[File], truth: FoundTruth) -> list[File]:
    """Drop the truth's files, their copies in other numberings, and the pictures beside them."""
    names = {file.name for frame in truth.frames for file in frame.files()}
    return [
        file
        for file in files
        if file.name not in names
        and not parse_name(file.name).image
        and not any(part in file.name for part in _TRUTH_COMPANIONS)
    ]


def pair_by_name(
    truths: Sequence[FrameFiles],
    pred: Files,
    problems: Problems,
    *,
    match: str | None = None,
    subset: bool = False,
    suffixes: frozenset[str] = IMAGE_SUFFIXES,
    whole: FoundTruth | None = None,
) -> Pairing:
    """`whole` is the truth that the frames belong to. Its own files are never predictions."""
    where = "the list of predictions" if isinstance(pred, list) else pred.path
    names = FrameNames((truth.frame for truth in truths), whole and other_frame_pattern(whole))
    found, unused = _sorted_out(list_files(pred, match, whole), names, suffixes)
    if whole and "png" in suffixes:
        refuse_swapped(whole, [file for files in found.values() for file in files] + unused)
    if not found:
        example = f"{truths[0].frame}*.{'png' if 'png' in suffixes else min(suffixes)}"
        chosen = f" and '{match}' in its path" if match else ""
        message = f"has no prediction for any of the {len(truths)} frames"
        _refuse_unreadable_folder(pred)
        raise refusal(
            where, f"{message}: no file with a name like {example}{chosen}, besides the truth's own"
        )
    for frame, count in Counter(truth.frame for truth in truths).items():
        if count > 1:
            message = f"is the name of {count} ground-truth files; pass two lists in one order"
            problems.append(Problem(None, message, frame))
    pairing = Pairing([])
    for truth in truths:
        if files := found.get(truth.frame):
            if file := only_file(truth.frame, files, problems):
                pairing.frames.append((truth, file))
                if len(files) > 1:
                    pairing.pictures += sum(_picture_rank(f) > _picture_rank(file) for f in files)
        elif not subset:
            remedy = "add it, or score only the frames that have one with `subset=True`"
            problems.append(Problem(where, f"has no prediction for it; {remedy}", truth.frame))
    if len(found) < len(truths) and not subset:
        problems.attempt(None, _refuse_unreadable_folder, pred)
    pairing.left_out = len(truths) - len(pairing.frames)
    pairing.unused = [split_name(file.name)[0] for file in without_result_files(unused)]
    return pairing


def _refuse_unreadable_folder(pred: Files) -> None:
    """When predictions are missing, a folder that cannot be read may well be the cause."""
    if not isinstance(pred, list):
        for _ in walk(pred):
            pass


def other_frame_pattern(truth: FoundTruth) -> str | None:
    """Return the pattern for files of other frames that share a name with those of `truth`."""
    if not truth.dataset.other_frames:
        return None
    in_usual_split, in_reference_split = truth.dataset.other_frames
    is_reference = any("_ref_" in file.name for file in truth.frames[0].files())
    return in_reference_split if is_reference else in_usual_split


def pair_in_order(truths: Sequence[FrameFiles], pred: list[File], problems: Problems) -> Pairing:
    if len(truths) != len(pred):
        counts = f"{len(truths)} ground-truth files and {len(pred)} predictions"
        raise refusal(None, f"the lists hold {counts}; they are paired in order, one to one")
    names = FrameNames(truth.frame for truth in truths)
    for truth, file in zip(truths, pred, strict=True):
        other = names.frame_of(split_name(file.name)[0])
        if other not in (None, truth.frame):
            message = f"is named for {other}; lists are paired in order, so sort both alike"
            problems.append(Problem(file.path, message, truth.frame))
    return Pairing(list(zip(truths, pred, strict=True)))
