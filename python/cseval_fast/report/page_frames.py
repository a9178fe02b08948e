"""A run's worst frames, read again and checked against its stored counts."""

from itertools import product
from typing import NamedTuple

from cseval_fast._core import OverlapTable, overlap, relabel, sum_pairs, sum_values
from cseval_fast.errors import InputError
from cseval_fast.inputs.colors import unwrap
from cseval_fast.inputs.decoding import read_ids
from cseval_fast.inputs.files import File
from cseval_fast.inputs.image import Image
from cseval_fast.inputs.interpreting import GT, PRED
from cseval_fast.inputs.pairing import list_files
from cseval_fast.inputs.sizes import fitted
from cseval_fast.inputs.sources import open_folder
from cseval_fast.labels import IGNORE_VALUE
from cseval_fast.labels.schemes import Schemes
from cseval_fast.pixel.result import FrameCounts, FrameScores, PixelResult
from cseval_fast.report.page_pictures import Labelled, Palette, Pictures, draw
from cseval_fast.sweeps.analysis import Sweep
from cseval_fast.sweeps.snapshots import below

_FRAMES_SHOWN = 6


class WorstFrame(NamedTuple):
    scores: FrameScores
    pictures: Pictures | None = None
    ids: frozenset[int] = frozenset()
    """The labels in the pictures."""
    unreadable: str | None = None
    """The image that is gone. None, without pictures, means that the counts differ."""


def worst_frames(sweep: Sweep, run: str, result: PixelResult, palette: Palette) -> list[WorstFrame]:
    """By their own mean IoU, worst first. `result` is that of `run`."""
    counts, scores = sweep.counts(run), result.per_frame
    truths, predictions = _files_below(sweep.truth_path()), _files_below(sweep.run_path(run))

    def frame_at(place: int) -> WorstFrame:
        truth = _read(truths.get(counts["gt_file"][place]))
        pred = _read(predictions.get(counts["pred_file"][place]))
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
        return {below(root, file.path): file for file in list_files(root)}
    except InputError:
        return {}


def _read(file: File | None) -> Image | None:
    try:
        return read_ids(file) if file else None
    except InputError:
        return None


def _as_scored(
    truth: Image, pred: Image, stored: FrameCounts, result: PixelResult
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
