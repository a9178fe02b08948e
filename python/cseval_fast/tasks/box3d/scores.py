"""Computes AP, the similarities and the detection score from the matches.

Sums run in the reference's order, so that they round in the same way.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.numbers import Bools, Floats, Ints
from cseval_fast.tasks.box3d.matching import BoxMatches, thresholds, thresholds_passed
from cseval_fast.tasks.box3d.settings import AUTOMATIC, Box3dSettings

SIMILARITIES = ("center", "size", "yaw", "pitch_roll")

MIN_FILLED_BINS = 2
"""This keeps a quirk of the reference: with matches in fewer depth bins, a similarity is 0."""


class Curve(NamedTuple):
    """A precision-recall curve.

    Attributes:
        ap: the average precision, which is the area under the curve.
        recall, precision: one value for each score threshold, from 0 upwards.
    """

    ap: float
    recall: list[float]
    precision: list[float]


class DepthScores(NamedTuple):
    """One class's scores in one depth bin.

    Attributes:
        ap: the average precision of the 2D boxes.
        center, size, yaw, pitch_roll: the mean similarities of the matches; NaN if there are none.
        objects: the number of true vehicles.
        matches: how many of them are matched at the working confidence.
        curve: the precision and recall at each score threshold.
    """

    ap: float
    center: float
    size: float
    yaw: float
    pitch_roll: float
    objects: int
    matches: int
    curve: Curve


class Box3dClassScores(NamedTuple):
    """One class's 3D detection scores.

    Attributes:
        detection_score: `ap` times the mean of the four similarities.
        ap: the average precision of the 2D boxes.
        center, size, yaw, pitch_roll: the similarities, averaged over the depth bins that have a
            match. As in the reference, they are 0 unless at least two bins have one.
        objects: the number of true vehicles.
        working_confidence: the score threshold at which the similarities were measured.
        curve: the precision and recall at each score threshold.
        per_depth: the scores of each bin that has a true vehicle, by its start in metres.
    """

    detection_score: float
    ap: float
    center: float
    size: float
    yaw: float
    pitch_roll: float
    objects: int
    working_confidence: float
    curve: Curve
    per_depth: dict[int, DepthScores]


def threshold_index(confidence: float, score_steps: int) -> int:
    """Return the index of the first threshold at or above `confidence`, clamped to 0 to 1."""
    levels = thresholds(score_steps)
    return min(int(np.searchsorted(levels, min(confidence, 1))), len(levels) - 1)


def curve_steps(
    true_positives: Ints | Floats, false_positives: Ints | Floats, objects: Ints | Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the recall, the precision, and the widths and heights of the steps under their curve.

    The last axis runs over the score thresholds. Any axes before it hold separate curves.
    """
    recall = true_positives / np.maximum(objects, 1)
    precision = true_positives / np.maximum(true_positives + false_positives, 1)
    order = np.argsort(recall, kind="stable")
    zero = np.zeros_like(recall[..., :1])
    widths = np.diff(np.concatenate([zero, np.take_along_axis(recall, order, -1), zero + 1], -1))
    heights = np.concatenate([np.take_along_axis(precision, order, -1), zero], -1)
    # Each precision is raised to the best one at that recall or a higher one.
    envelope = np.maximum.accumulate(heights[..., ::-1], axis=-1)[..., ::-1]
    return recall, precision, widths, envelope


def _curves(true_positives: Ints, false_positives: Ints, objects: Ints) -> list[Curve]:
    """Return a curve for each row of the positives, which has that many true `objects`."""
    steps = curve_steps(true_positives, false_positives, objects[:, None])
    return [
        Curve(float((widths * envelope)[widths != 0].sum()), recall.tolist(), precision.tolist())
        for recall, precision, widths, envelope in zip(*steps, strict=True)
    ]


def working_indices(recall: Floats, precision: Floats, settings: Box3dSettings) -> Ints:
    """Return, for each curve, the threshold at which the similarities are measured."""
    if settings.working_confidence == AUTOMATIC:
        return np.asarray(np.argmax(precision * recall, axis=-1))
    index = threshold_index(settings.working_confidence, settings.score_steps)
    return np.full(recall.shape[:-1], index)


def detection_score(ap: Any, center: Any, size: Any, yaw: Any, pitch_roll: Any) -> Any:
    """Return the AP times the mean similarity, for numbers or for arrays."""
    return ap * (center + size + yaw + pitch_roll) / 4


def _mean_over_depth(values: Sequence[float]) -> float:
    return float(np.mean(values)) if len(values) >= MIN_FILLED_BINS else 0.0


def positives_by_cell(
    matches: BoxMatches, settings: Box3dSettings, gt_cell: Ints, pred_cell: Ints, cells: int
) -> tuple[Ints, Ints]:
    """Count the true and the false positives, each as cells × thresholds.

    `gt_cell` and `pred_cell` give the cell in which each true vehicle and each detection counts.
    """

    def by_threshold(cell: Ints, holds: Bools) -> Ints:
        return np.stack([np.bincount(cell[each], minlength=cells) for each in holds.T], axis=1)

    levels = matches.pair_holds.shape[1] + 1
    passed = thresholds_passed(matches.pred_score, settings.score_steps)
    is_counted = ~matches.pred_ignored
    tally = np.bincount((pred_cell * levels + passed)[is_counted], minlength=cells * levels)
    # A detection counts at threshold t if it passes more than t thresholds, so sum from the top.
    detections = tally.reshape(cells, levels)[:, :0:-1].cumsum(axis=1)[:, ::-1]
    pairs = is_counted[matches.pair_pred]
    matched = by_threshold(pred_cell[matches.pair_pred[pairs]], matches.pair_holds[pairs])
    return by_threshold(gt_cell[matches.pair_gt], matches.pair_holds), detections - matched


class DepthCounts:
    """The numbers of true vehicles, true positives and false positives.

    `objects` is classes × depth bins. `true` and `false` have a third axis for the thresholds. Only
    depths with a true vehicle get a bin. An extra last bin holds all other boxes, because they
    still count in their class's AP. A "cell" is the flat index of one class and one bin.
    """

    def __init__(self, matches: BoxMatches, settings: Box3dSettings) -> None:
        def start_of(depth: Floats) -> Floats:
            step = settings.step_size
            return np.where(depth < settings.max_depth, np.floor(depth) // step * step, np.inf)

        def cell_of(label: Ints, depth: Floats) -> Ints:
            start = start_of(depth)
            place = np.searchsorted(starts, start)
            place[starts[place] != start] = len(starts) - 1
            cell: Ints = label * len(starts) + place
            return cell

        # np.unique is avoided because its first call imports numpy.ma, which is slow.
        starts = np.array(sorted({*start_of(matches.gt_depth).tolist(), np.inf}))
        shape = len(settings.labels), len(starts)
        cells = shape[0] * shape[1]
        gt_cell = cell_of(matches.gt_label, matches.gt_depth)
        pred_cell = cell_of(matches.pred_label, matches.pred_depth)
        true, false = positives_by_cell(matches, settings, gt_cell, pred_cell, cells)

        self.starts = [int(start) for start in starts[:-1]]
        self.pair_class, self.pair_bin = np.divmod(gt_cell[matches.pair_gt], len(starts))
        self.objects = np.bincount(gt_cell, minlength=cells).reshape(shape)
        self.true, self.false = true.reshape(*shape, -1), false.reshape(*shape, -1)


def _class_scores(
    label: int, counts: DepthCounts, matches: BoxMatches, settings: Box3dSettings
) -> Box3dClassScores:
    true, false, objects = counts.true[label], counts.false[label], counts.objects[label]
    places = np.flatnonzero(objects[: len(counts.starts)]).tolist()
    # The first curve is the class's own, and the others are those of the bins with a true vehicle.
    curve, *parts = _curves(
        *(np.concatenate([[each.sum(axis=0)], each[places]]) for each in (true, false, objects))
    )
    recall, precision = np.array(curve.recall), np.array(curve.precision)
    working_index = int(working_indices(recall, precision, settings))

    pairs = (counts.pair_class == label) & matches.pair_holds[:, working_index]
    matched = true[:, working_index]
    similarities = matches.pair_similarity[pairs].T
    sums = [np.bincount(counts.pair_bin[pairs], each, len(objects)) for each in similarities]
    means = (np.array(sums) / np.where(matched, matched, np.nan)).T.tolist()
    per_depth = {}
    for place, part in zip(places, parts, strict=True):
        center, size, yaw, pitch_roll = means[place]
        per_depth[counts.starts[place]] = DepthScores(
            part.ap, center, size, yaw, pitch_roll, int(objects[place]), int(matched[place]), part
        )

    filled = [each for each in per_depth.values() if each.matches]
    center, size, yaw, pitch_roll = (
        _mean_over_depth([getattr(each, name) for each in filled]) for name in SIMILARITIES
    )
    score = detection_score(curve.ap, center, size, yaw, pitch_roll)
    confidence = float(thresholds(settings.score_steps)[working_index])
    vehicles = int(objects.sum())
    return Box3dClassScores(
        score, curve.ap, center, size, yaw, pitch_roll, vehicles, confidence, curve, per_depth
    )


def class_scores(matches: BoxMatches, settings: Box3dSettings) -> dict[str, Box3dClassScores]:
    counts = DepthCounts(matches, settings)
    return {
        name: _class_scores(label, counts, matches, settings)
        for label, name in enumerate(settings.labels)
    }
