"""Computes the 3D scores for many resamples of the frames at once."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cseval_fast.base.numbers import Floats, divided, means
from cseval_fast.tasks.box3d.matching import BoxMatches
from cseval_fast.tasks.box3d.scores import (
    MIN_FILLED_BINS,
    SIMILARITIES,
    DepthCounts,
    curve_steps,
    detection_score,
    positives_by_cell,
    working_indices,
)
from cseval_fast.tasks.box3d.settings import Box3dSettings


class _ClassPairs:
    """The matched pairs of one class that lie in a depth bin."""

    def __init__(self, matches: BoxMatches, frames: int, by_depth: DepthCounts, label: int) -> None:
        bins = len(by_depth.starts)
        own = (by_depth.pair_class == label) & (by_depth.pair_bin < bins)
        self._holds = matches.pair_holds[own].T.copy()
        # A pair adds 1 and its four similarities to a table of frames × 5 × bins.
        self._values = np.insert(matches.pair_similarity[own], 0, 1, axis=1)
        self._shape = frames, 1 + len(SIMILARITIES), bins
        rows = matches.gt_frame[matches.pair_gt[own], None] * self._shape[1] + range(self._shape[1])
        self._cells = rows * bins + by_depth.pair_bin[own, None]

    def similarities(self, threshold: int, weights: NDArray[Any]) -> Floats:
        """Return the similarities at one score threshold, as samples × 4."""
        cells, values = (
            each.compress(self._holds[threshold], axis=0).ravel()
            for each in (self._cells, self._values)
        )
        table = np.bincount(cells, values, prod(self._shape)).reshape(self._shape[0], -1)
        sums = (weights @ table).reshape(len(weights), *self._shape[1:])
        matched = sums[:, :1]
        has_enough_bins = np.count_nonzero(matched, axis=-1) >= MIN_FILLED_BINS
        return np.where(has_enough_bins, means(divided(sums[:, 1:], matched)), 0.0)


class ResampledBoxes:
    """Holds each frame's counts. Those of a resample are their weighted sum."""

    def __init__(self, matches: BoxMatches, frames: int, settings: Box3dSettings) -> None:
        self._settings = settings
        classes, by_depth = len(settings.labels), DepthCounts(matches, settings)
        self._pairs = [_ClassPairs(matches, frames, by_depth, label) for label in range(classes)]
        gt_cell = matches.gt_frame * classes + matches.gt_label
        pred_cell = matches.pred_frame * classes + matches.pred_label
        objects = np.bincount(gt_cell, minlength=frames * classes)
        true, false = positives_by_cell(matches, settings, gt_cell, pred_cell, frames * classes)
        # One wide product is much faster than several narrow ones.
        self._counts = np.hstack([objects[:, None], true, false], dtype=float).reshape(frames, -1)

    def scores(self, weights: NDArray[Any]) -> Floats:
        """Return the detection score, the AP and the four similarities, as 6 × samples × classes.

        A class's scores are NaN in a sample that has none of its true vehicles.
        """
        counts = (weights @ self._counts).reshape(len(weights), len(self._pairs), -1)
        by_class = zip(self._pairs, counts.swapaxes(0, 1), strict=True)
        return np.stack([self._class_scores(*each, weights) for each in by_class], axis=-1)

    def _class_scores(self, pairs: _ClassPairs, counts: Floats, weights: NDArray[Any]) -> Floats:
        objects, (true, false) = counts[:, :1], np.hsplit(counts[:, 1:], 2)
        recall, precision, widths, envelope = curve_steps(true, false, objects)
        ap = (widths * envelope).sum(axis=-1)
        # Each sample chooses its own working confidence, as it would if it were scored directly.
        indices = working_indices(recall, precision, self._settings)
        similarities = np.empty((len(weights), len(SIMILARITIES)))
        for index in set(indices.tolist()):
            samples = indices == index
            similarities[samples] = pairs.similarities(index, weights[samples])
        scores = np.array([detection_score(ap, *similarities.T), ap, *similarities.T])
        return np.where(objects[:, 0] > 0, scores, np.nan)
