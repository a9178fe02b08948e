"""Which prediction belongs to which frame."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import File, Folder, walk
from cseval_fast.base.own_files import without_result_files
from cseval_fast.base.sources import IMAGE_SUFFIXES, JPEG_SUFFIXES, Files, split_name
from cseval_fast.datasets.truth_files import FrameFiles, find_truth, truth_of_file


class Pairing(NamedTuple):
    frames: list[tuple[FrameFiles, File]]
    left_out: int = 0
    """Frames without a prediction, when a subset was asked for."""


def is_cityscapes_frame(frame: str) -> bool:
    """Whether `frame` has the form city_123456_123456."""
    city, *numbers = frame.rsplit("_", 2)
    return bool(city) and len(numbers) == 2 and all(n.isdigit() and len(n) >= 6 for n in numbers)


class FrameNames:
    """Finds the frame that a file is named for: the longest name that its stem starts with."""

    def __init__(self, frames: Iterable[str]) -> None:
        self._exact = set(frames)
        self._folded = {frame.lower(): frame for frame in self._exact}
        self._lengths = sorted({len(frame) for frame in self._exact}, reverse=True)

    def frame_of(self, stem: str) -> str | None:
        for length in self._lengths:
            start = stem[:length]
            frame = start if start in self._exact else self._folded.get(start.lower())
            # "a10" is no file of the frame "a1", but Cityscapes' numbers have a fixed length.
            if frame and (not stem[length : length + 1].isalnum() or is_cityscapes_frame(frame)):
                return frame
        return None


def files_by_frame(
    files: Iterable[File], frames: Iterable[str], suffixes: frozenset[str] = IMAGE_SUFFIXES
) -> dict[str, list[File]]:
    names = FrameNames(frames)
    found: dict[str, list[File]] = {}
    for file in files:
        stem, suffix = split_name(file.name)
        if suffix in suffixes and (frame := names.frame_of(stem)):
            found.setdefault(frame, []).append(file)
    return found


def only_file(frame: str, files: list[File], problems: Problems) -> File | None:
    """The one prediction among the files named for `frame`."""
    if len(files) > 1:
        files = list({file.identity(): file for file in files}.values())
        files = without_result_files(files) or files
        # A JPEG beside a lossless file is a picture to look at. Alone, it is refused when read.
        files = [file for file in files if split_name(file.name)[1] not in JPEG_SUFFIXES] or files
        if not is_cityscapes_frame(frame):
            files = [file for file in files if split_name(file.name)[0] == frame] or files
    if len(files) == 1:
        return files[0]
    paths = listing(sorted(file.path for file in files))
    remedy = "keep one, or choose with `match='TEXT'`"
    problems.append(Problem(None, f"has {len(files)} predictions: {paths}; {remedy}", frame))
    return None


def list_files(source: Folder | list[File], match: str | None = None) -> list[File]:
    """Every file of `source` that has `match` in its path below the root."""
    if isinstance(source, list):
        return [file for file in source if not match or match in file.path]
    root = len(source.path)
    found = (file for _, _, files in walk(source) for file in files)
    return [file for file in found if not match or match in file.path[root:]]


def list_truth(
    gt: Folder | list[File], split: str | None, ids: str | None, problems: Problems
) -> list[FrameFiles]:
    if not isinstance(gt, list):
        return find_truth(gt, split, ids, problems)
    refuse_split_of_list(split)
    if not gt:
        raise refusal(None, "the list of ground-truth files is empty; there is nothing to score")
    return [truth_of_file(file) for file in gt]


def pair_by_name(
    truths: Sequence[FrameFiles],
    pred: Folder | list[File],
    problems: Problems,
    *,
    match: str | None = None,
    subset: bool = False,
    suffixes: frozenset[str] = IMAGE_SUFFIXES,
) -> Pairing:
    where = "the list of predictions" if isinstance(pred, list) else pred.path
    found = files_by_frame(list_files(pred, match), (truth.frame for truth in truths), suffixes)
    if not found:
        example = f"{truths[0].frame}*.{'png' if 'png' in suffixes else min(suffixes)}"
        chosen = f" and '{match}' in its path" if match else ""
        message = f"has no prediction for any of the {len(truths)} frames"
        raise refusal(where, f"{message}: no file with a name like {example}{chosen}")
    for frame, count in Counter(truth.frame for truth in truths).items():
        if count > 1:
            message = f"is the name of {count} ground-truth files; pass two lists in one order"
            problems.append(Problem(None, message, frame))
    frames = []
    for truth in truths:
        if truth.frame in found:
            if file := only_file(truth.frame, found[truth.frame], problems):
                frames.append((truth, file))
        elif not subset:
            remedy = "add it, or score only the frames that have one with `subset=True`"
            problems.append(Problem(where, f"has no prediction for it; {remedy}", truth.frame))
    return Pairing(frames, len(truths) - len(frames))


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


def pair_files(
    truths: Sequence[FrameFiles],
    is_list: bool,
    pred: Files,
    problems: Problems,
    *,
    match: str | None,
    subset: bool,
    suffixes: frozenset[str] = IMAGE_SUFFIXES,
) -> Pairing:
    """Two whole lists are paired in order, and all else by name. `is_list` is for the truth."""
    if is_list and isinstance(pred, list) and not (subset or match):
        return pair_in_order(truths, pred, problems)
    return pair_by_name(truths, pred, problems, match=match, subset=subset, suffixes=suffixes)


def refuse_split_of_list(split: str | None) -> None:
    if split:
        raise refusal(
            None, "`split=` picks a folder, but the truth is given as files; leave it out"
        )
