"""A run's worst frames, read again and checked against its stored counts."""

from itertools import product
from typing import NamedTuple

from cseval_fast._core import OverlapTable, overlap, relabel, sum_pairs, sum_values
from cseval_fast.base.errors import InputError
from cseval_fast.base.files import File, below
from cseval_fast.base.sources import open_folder
from cseval_fast.datasets.pairing import list_files
from cseval_fast.images.decoding import read_ids
from cseval_fast.images.image import Image
from cseval_fast.images.overlaps import GT, PRED
from cseval_fast.images.sizes import fitted
from cseval_fast.labels import IGNORE_VALUE
from cseval_fast.labels.colors import unwrap
from cseval_fast.labels.schemes import Schemes
from cseval_fast.tasks.pixel.page_pictures import Labelled, Palette, Pictures, draw
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelFrameScores, PixelResult

_FRAMES_SHOWN = 6


class WorstFrame(NamedTuple):
    scores: PixelFrameScores
    pictures: Pictures | None = None
    ids: frozenset[int] = frozenset()
    """The labels in the pictures."""
    unreadable: str | None = None
    """The image that is gone. None, without pictures, means that the counts differ."""


def worst_frames(
    result: PixelResult, gt_root: str, pred_root: str, palette: Palette
) -> list[WorstFrame]:
    """By their own mean IoU, worst first. The paths in `result` lie below the two roots."""
    counts, scores = result.counts, result.per_frame
    truths, predictions = _files_below(gt_root), _files_below(pred_root)

    def frame_at(place: int) -> WorstFrame:
        truth = _read(truths.get(counts[place].gt_path or ""))
        pred = _read(predictions.get(counts[place].pred_path or ""))
        if not truth or not pred:
            return WorstFrame(scores[place], unreadable="prediction" if truth else "ground truth")
        images = _as_scored(truth, pred, result.counts[place], result)
        if not images:
            return WorstFrame(scores[place])
        ids = frozenset(each for image in images for each in image.label_ids.values())
        return WorstFrame(scores[place], draw(*images, palette), ids)

    scored = (place for place, frame in enumerate(scores) if frame.evaluated_pixels)
    worst = sorted(scored, key=lambda place: scores[place].iou_class)[:_FRAMES_SHOWN]
    return [frame_at(place) for place in worst]


def _files_below(path: str) -> dict[str, File]:
    try:
        root = open_folder(path)
        return {below(root.path, file.path): file for file in list_files(root)}
    except InputError:
        return {}


def _read(file: File | None) -> Image | None:
    try:
        return read_ids(file) if file else None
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
    schemes = Schemes(result.labels, {IGNORE_VALUE})
    expected = sorted(sum_pairs([stored.table]))
    # One frame is too little to tell a scheme from, and a run of mixed forms has stored several.
    for gt_scheme, pred_scheme in product(result.gt_ids.split("+"), result.pred_ids.split("+")):
        true_ids = _label_ids(truth, table, GT, schemes, gt_scheme)
        pred_ids = _label_ids(pred, table, PRED, schemes, pred_scheme)
        if sorted(sum_pairs(relabel([table], true_ids, pred_ids, {}))) == expected:
            return Labelled(truth.runs, true_ids), Labelled(runs, pred_ids)
    return None


def _label_ids(
    image: Image, table: OverlapTable, column: int, schemes: Schemes, scheme: str
) -> dict[int, int]:
    """Values outside the scheme are taken for marks of void; the counts tell if they are."""
    codes = unwrap(image.form, sum_values([table], column), schemes, scheme)
    ids = schemes.of(codes.scheme or scheme)
    return {raw: ids.get(code, schemes.labels.void_id) for raw, code in codes.by_raw.items()}
