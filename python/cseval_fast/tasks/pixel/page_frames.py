"""A run's worst frames, read again and checked against its stored counts."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from cseval_fast._core import OverlapTable, overlap, relabel, sum_pairs, sum_values
from cseval_fast.base.errors import InputError
from cseval_fast.base.files import File, below
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.sources import IMAGE_SUFFIXES, open_folder, split_name
from cseval_fast.datasets.pairing import list_files
from cseval_fast.datasets.records import dataset_named
from cseval_fast.images.decoding import read_first_channel, read_ids
from cseval_fast.images.image import Image
from cseval_fast.images.overlaps import GT, PRED
from cseval_fast.images.sizes import fitted
from cseval_fast.labels import LabelTable
from cseval_fast.labels.colors import Colors
from cseval_fast.labels.numberings import CLASS_NUMBERINGS, Numberings, numbering_names
from cseval_fast.tasks.pixel.frame_scores import frame_scores
from cseval_fast.tasks.pixel.page_pictures import Labelled, Palette, Pictures, draw, photograph_of
from cseval_fast.tasks.pixel.resampling import frame_sums, mean_iou
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelFrameScores, PixelResult

_FRAMES_SHOWN, _FRAMES_OF_A_CLASS = 6, 2
_MOST_FRAMES = 32
"""This bounds the size of the page."""


class WorstFrame(NamedTuple):
    scores: PixelFrameScores
    reasons: Sequence[str | None]
    """The classes for which it is among the worst frames. None stands for the mean."""
    pictures: Pictures | None = None
    ids: frozenset[int] = frozenset()
    """The labels in the pictures."""
    unreadable: str | None = None
    """The image that is gone. None, without pictures, means that the counts differ."""
    photograph: str | None = None


def worst_frames(
    result: PixelResult, gt_root: str, pred_root: str, palette: Palette
) -> list[WorstFrame]:
    """The frames with the lowest IoU, overall or in a class. Paths are below the two roots."""
    find_truth, find_prediction = _finder(gt_root), _finder(pred_root)
    has_channels = dataset_named(result.reading.dataset).has_class_in_first_channel
    read_truth = read_first_channel if has_channels else read_ids

    def frame_at(place: int) -> WorstFrame:
        counts = result.counts[place]
        (scores,) = frame_scores(result.groupings["iou_class"], [counts])
        frame = WorstFrame(scores, reasons[place])
        truth = _read(find_truth(counts.gt_path or ""), read_truth)
        pred = _read(find_prediction(counts.pred_path or ""), read_ids)
        if not truth or not pred:
            return frame._replace(unreadable="prediction" if truth else "ground truth")
        images = _as_scored(truth, pred, counts, result)
        if not images:
            return frame
        truth_path = os.path.join(gt_root, counts.gt_path or "")
        return frame._replace(
            pictures=draw(*images, palette),
            ids=frozenset(each for image in images for each in image.label_ids.values()),
            photograph=photograph_of(truth_path, str(counts.frame)),
        )

    reasons = _worst_places(result)
    return map_in_threads(frame_at, list(reasons))


def _worst_places(result: PixelResult) -> dict[int, list[str | None]]:
    """The places of the frames to show, lowest mean first, and the classes that each is for."""
    grouping = result.groupings["iou_class"]
    sums = frame_sums(grouping, result.tables)
    rising = np.argsort(mean_iou(grouping, sums), kind="stable").tolist()
    intersections, unions = sums[:2]
    # A frame that is all void has no union in any class.
    worst = islice((place for place in rising if unions[place].any()), _FRAMES_SHOWN)
    reasons: dict[int, list[str | None]] = {place: [None] for place in worst}
    # A class's worst frames are those with the most wrong pixels. Its lowest IoU would be in frames
    # where a few pixels of it were missed, which show nothing.
    wrong = unions - intersections
    # Each class gets one frame before any gets a second.
    for places in np.argsort(wrong, axis=0, kind="stable")[::-1][:_FRAMES_OF_A_CLASS].tolist():
        for column, (name, place) in enumerate(zip(grouping.groups, places, strict=True)):
            if wrong[place, column] and (place in reasons or len(reasons) < _MOST_FRAMES):
                reasons.setdefault(place, []).append(name)
    return {place: reasons[place] for place in rising if place in reasons}


def _finder(path: str) -> Callable[[str], File | None]:
    """Return a function that finds a file by its path below a folder or an archive."""
    # Listing a whole dataset would take longer than drawing. Below a single image, the path is "".
    if os.path.isdir(path) or split_name(path)[1] in IMAGE_SUFFIXES:
        return lambda name: File(os.path.join(path, name) if name else path)
    try:
        root = open_folder(path)
        return {below(root.path, file.path): file for file in list_files(root)}.get
    except InputError:
        return lambda name: None


class _ImageFile(NamedTuple):
    image: Image
    content: bytes


def _read(file: File | None, read: Callable[[File], Image]) -> _ImageFile | None:
    try:
        return _ImageFile(read(file), file.read()) if file else None
    except InputError:
        return None


def _as_scored(
    true_file: _ImageFile, pred_file: _ImageFile, stored: PixelFrameCounts, result: PixelResult
) -> tuple[Labelled, Labelled] | None:
    """The images in label ids, if they give the stored counts."""
    truth, pred = true_file.image, pred_file.image
    try:
        runs = fitted(pred.runs, stored.size, "", bool(result.reading.resized))
        table = overlap(fitted(truth.runs, stored.size, "", None), runs)
    except ValueError:
        return None
    expected = sorted(sum_pairs([stored.table]))
    readings = (
        _readings(truth, table, stored.table, GT, result.gt_ids, result.labels),
        _readings(pred, table, stored.table, PRED, result.pred_ids, result.labels),
    )
    for true_ids, pred_ids in product(*readings):
        if sorted(sum_pairs(relabel([table], true_ids, pred_ids, {}))) == expected:
            true = Labelled(truth.runs, true_ids, true_file.content)
            return true, Labelled(runs, pred_ids, pred_file.content)
    return None


def _readings(
    image: Image,
    table: OverlapTable,
    stored: OverlapTable,
    column: int,
    names: str,
    labels: LabelTable,
) -> Iterator[dict[int, int]]:
    """The label id of each raw value, in each way that the image may have been read.

    A run whose files have different forms has several numberings. Values outside a numbering are
    taken for marks of void; the stored counts then tell whether that is right.
    """
    numberings = Numberings(labels, labels.void_id)
    colors, pixels = Colors(labels, numberings), sum_values([table], column)
    for name in numbering_names(names):
        codes = colors.unwrap(image.form, pixels, name)
        if codes.are_colors:
            label_ids = colors.nearest(codes.by_raw.values()).label_ids
        elif name in CLASS_NUMBERINGS:
            label_ids = numberings.named(name).label_ids
        else:  # A list of classes is not stored, so each value is known by its number of pixels.
            by_pixels = {n: label_id for label_id, n in sum_values([stored], column).items()}
            label_ids = {
                code: by_pixels.get(pixels[raw], labels.void_id)
                for raw, code in codes.by_raw.items()
            }
        yield {raw: label_ids.get(code, labels.void_id) for raw, code in codes.by_raw.items()}
