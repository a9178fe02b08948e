"""A run's worst frames, read again and checked against its stored counts."""

import os
from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest
from itertools import product
from typing import NamedTuple

from cseval_fast._core import OverlapTable, overlap, relabel, sum_pairs, sum_values
from cseval_fast.base.errors import InputError
from cseval_fast.base.files import File, below
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.sources import open_folder
from cseval_fast.datasets.pairing import list_files
from cseval_fast.datasets.records import dataset_named
from cseval_fast.images.decoding import read_first_channel, read_ids
from cseval_fast.images.image import Image
from cseval_fast.images.overlaps import GT, PRED
from cseval_fast.images.sizes import fitted
from cseval_fast.labels import LabelTable
from cseval_fast.labels.colors import Colors
from cseval_fast.labels.numberings import CLASS_NUMBERINGS, Numberings, numbering_names
from cseval_fast.tasks.pixel.page_pictures import Labelled, Palette, Pictures, draw, photograph_of
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelFrameScores, PixelResult

_FRAMES_SHOWN, _FRAMES_OF_A_CLASS = 6, 2
_MOST_FRAMES = 32
"""Each adds about 0.3 MB to the page."""


class WorstFrame(NamedTuple):
    scores: PixelFrameScores
    pictures: Pictures | None = None
    ids: frozenset[int] = frozenset()
    """The labels in the pictures."""
    unreadable: str | None = None
    """The image that is gone. None, without pictures, means that the counts differ."""
    photograph: str | None = None
    reasons: Sequence[str | None] = ()
    """The classes for which it is among the worst frames. None stands for the mean."""


def worst_frames(
    result: PixelResult, gt_root: str, pred_root: str, palette: Palette
) -> list[WorstFrame]:
    """The frames with the lowest IoU, overall or in a class. Paths are below the two roots."""
    counts, scores = result.counts, result.per_frame
    truths, predictions = _files_below(gt_root), _files_below(pred_root)

    has_channels = dataset_named(result.reading.dataset).has_class_in_first_channel
    read_truth = read_first_channel if has_channels else read_ids

    def frame_at(place: int) -> WorstFrame:
        truth = _read(truths.get(counts[place].gt_path or ""), read_truth)
        pred = _read(predictions.get(counts[place].pred_path or ""), read_ids)
        if not truth or not pred:
            return WorstFrame(scores[place], unreadable="prediction" if truth else "ground truth")
        images = _as_scored(truth, pred, result.counts[place], result)
        if not images:
            return WorstFrame(scores[place])
        ids = frozenset(each for image in images for each in image.label_ids.values())
        truth_path = os.path.join(gt_root, counts[place].gt_path or "")
        photograph = photograph_of(truth_path, str(counts[place].frame))
        return WorstFrame(scores[place], draw(*images, palette), ids, photograph=photograph)

    reasons = _worst_places(result)
    places = sorted(reasons, key=lambda place: scores[place].iou_class)
    return map_in_threads(lambda place: frame_at(place)._replace(reasons=reasons[place]), places)


def _worst_places(result: PixelResult) -> dict[int, list[str | None]]:
    """The places of the frames to show, each with the classes that it is shown for."""
    scores = result.per_frame
    scored = (place for place, frame in enumerate(scores) if frame.evaluated_pixels)
    worst = sorted(scored, key=lambda place: scores[place].iou_class)[:_FRAMES_SHOWN]
    reasons: dict[int, list[str | None]] = {place: [None] for place in worst}
    tallies = result.groupings["iou_class"].by_frame(result.tables)
    # A class's worst frames are those with the most wrong pixels. Its lowest IoU would be in frames
    # where a few pixels of it were missed, which show nothing.
    by_class = {
        name: nlargest(
            _FRAMES_OF_A_CLASS, ((t[name].fp + t[name].fn, p) for p, t in enumerate(tallies))
        )
        for name in result.per_class
    }
    for turn in range(_FRAMES_OF_A_CLASS):  # Each class gets one frame before any gets a second.
        for name, found in by_class.items():
            for wrong, place in found[turn : turn + 1]:
                if wrong and (place in reasons or len(reasons) < _MOST_FRAMES):
                    reasons.setdefault(place, []).append(name)
    return reasons


def _files_below(path: str) -> dict[str, File]:
    try:
        root = open_folder(path)
        return {below(root.path, file.path): file for file in list_files(root)}
    except InputError:
        return {}


def _read(file: File | None, read: Callable[[File], Image]) -> Image | None:
    try:
        return read(file) if file else None
    except InputError:
        return None


def _as_scored(
    truth: Image, pred: Image, stored: PixelFrameCounts, result: PixelResult
) -> tuple[Labelled, Labelled] | None:
    """The images in label ids, if they give the stored counts."""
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
            return Labelled(truth.runs, true_ids), Labelled(runs, pred_ids)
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
