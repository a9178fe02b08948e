"""The benchmark's formulas, over matches. Sums run in the reference's order, to keep its bits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cseval_fast.base.numbers import Floats, Ints
from cseval_fast.tasks.box3d.matching import BoxMatches, thresholds, thresholds_passed
from cseval_fast.tasks.box3d.settings import AUTOMATIC, Box3dSettings

SIMILARITIES = ("center", "size", "yaw", "pitch_roll")


class Curve(NamedTuple):
    """Recall and precision at each score threshold, from 0 up."""

    ap: float
    recall: list[float]
    precision: list[float]


class DepthScores(NamedTuple):
    """One depth bin. The similarities are means over its `matches`, and NaN without any."""

    ap: float
    center: float
    size: float
    yaw: float
    pitch_roll: float
    objects: int
    matches: int
    curve: Curve


class Box3dClassScores(NamedTuple):
    detection_score: float
    ap: float
    center: float
    size: float
    yaw: float
    pitch_roll: float
    objects: int
    """In the truth."""
    working_confidence: float
    curve: Curve
    per_depth: dict[int, DepthScores]
    """The bins that have truth, by their start in metres."""


def threshold_index(confidence: float, score_steps: int) -> int:
    """Of the first threshold that is no lower than `confidence`, taken as 0 to 1."""
    every = thresholds(score_steps)
    return min(int(np.searchsorted(every, min(confidence, 1))), len(every) - 1)


def _curve(true_positives: Ints, false_positives: Ints, objects: int) -> Curve:
    recall = true_positives / max(objects, 1)
    precision = true_positives / np.maximum(true_positives + false_positives, 1)
    order = np.argsort(recall, kind="stable")
    widths = np.diff(np.concatenate([[0], recall[order], [1]]))
    envelope = np.maximum.accumulate(np.append(precision[order], 0)[::-1])[::-1]
    area = (widths * envelope)[widths != 0].sum()
    return Curve(float(area), recall.tolist(), precision.tolist())


def _mean_over_depth(values: Sequence[float]) -> float:
    # The reference's rule: with a single filled bin, even a perfect result scores 0.
    return float(np.mean(values)) if len(values) > 1 else 0.0


class _Counts:
    """Objects by class and depth bin, and true and false positives by those and threshold.

    Only depths with truth get a bin. A last one holds the rest, which still count in a class's AP.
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

        def by_threshold(cell: Ints, holds: NDArray[np.bool_]) -> Ints:
            return np.stack([np.bincount(cell[each], minlength=cells) for each in holds.T], axis=1)

        # Not np.unique, whose first call imports numpy.ma.
        starts = np.array(sorted({*start_of(matches.gt_depth).tolist(), np.inf}))
        shape = len(settings.labels), len(starts)
        cells, levels = shape[0] * shape[1], matches.pair_holds.shape[1] + 1
        gt_cell = cell_of(matches.gt_label, matches.gt_depth)
        pred_cell = cell_of(matches.pred_label, matches.pred_depth)

        passed = thresholds_passed(matches.pred_score, settings.score_steps)
        counts_against = ~matches.pred_ignored
        tally = np.bincount((pred_cell * levels + passed)[counts_against], minlength=cells * levels)
        detections = tally.reshape(cells, levels)[:, :0:-1].cumsum(axis=1)[:, ::-1]
        pairs = counts_against[matches.pair_pred]
        matched = by_threshold(pred_cell[matches.pair_pred[pairs]], matches.pair_holds[pairs])

        self.starts = [int(start) for start in starts[:-1]]
        self.pair_class, self.pair_bin = np.divmod(gt_cell[matches.pair_gt], len(starts))
        self.objects = np.bincount(gt_cell, minlength=cells).reshape(shape)
        self.true = by_threshold(gt_cell[matches.pair_gt], matches.pair_holds).reshape(*shape, -1)
        self.false = (detections - matched).reshape(*shape, -1)


def _class_scores(
    label: int, counts: _Counts, matches: BoxMatches, settings: Box3dSettings
) -> Box3dClassScores:
    true, false, objects = counts.true[label], counts.false[label], counts.objects[label].tolist()
    curve = _curve(true.sum(axis=0), false.sum(axis=0), sum(objects))
    if settings.working_confidence == AUTOMATIC:
        working = int(np.argmax(np.multiply(curve.precision, curve.recall)))
    else:
        working = threshold_index(settings.working_confidence, settings.score_steps)

    pairs = (counts.pair_class == label) & matches.pair_holds[:, working]
    matched = true[:, working]
    similarities = matches.pair_similarity[pairs].T
    sums = [np.bincount(counts.pair_bin[pairs], each, len(objects)) for each in similarities]
    means = (np.array(sums) / np.where(matched, matched, np.nan)).T.tolist()
    per_depth = {}
    for place, start in enumerate(counts.starts):
        if objects[place]:
            part = _curve(true[place], false[place], objects[place])
            center, size, yaw, pitch_roll = means[place]
            per_depth[start] = DepthScores(
                part.ap, center, size, yaw, pitch_roll, objects[place], int(matched[place]), part
            )

    filled = [each for each in per_depth.values() if each.matches]
    center, size, yaw, pitch_roll = (
        _mean_over_depth([getattr(each, name) for each in filled]) for name in SIMILARITIES
    )
    score = curve.ap * (center + size + yaw + pitch_roll) / 4
    confidence = float(thresholds(settings.score_steps)[working])
    return Box3dClassScores(
        score, curve.ap, center, size, yaw, pitch_roll, sum(objects), confidence, curve, per_depth
    )


def class_scores(matches: BoxMatches, settings: Box3dSettings) -> dict[str, Box3dClassScores]:
    counts = _Counts(matches, settings)
    return {
        name: _class_scores(label, counts, matches, settings)
        for label, name in enumerate(settings.labels)
    }
