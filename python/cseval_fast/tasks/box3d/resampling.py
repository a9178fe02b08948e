"""Computes the 3D scores for many resamples of the frames at once."""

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


class ResampledBoxes:
    """Holds each frame's counts. Those of a resample are their weighted sum."""

    def __init__(self, matches: BoxMatches, frames: int, settings: Box3dSettings) -> None:
        self._matches, self._frames, self._settings = matches, frames, settings
        self._by_depth = DepthCounts(matches, settings)
        classes = len(settings.labels)
        gt_cell = matches.gt_label * frames + matches.gt_frame
        pred_cell = matches.pred_label * frames + matches.pred_frame
        objects = np.bincount(gt_cell, minlength=classes * frames)
        true, false = positives_by_cell(matches, settings, gt_cell, pred_cell, classes * frames)
        self._objects, self._true, self._false = (
            each.reshape(classes, frames, -1).astype(np.float64) for each in (objects, true, false)
        )

    def scores(self, weights: NDArray[Any]) -> Floats:
        """Return the detection score, the AP and the four similarities, as 6 × samples × classes.

        A class's scores are NaN in a sample that has none of its true vehicles.
        """
        classes = range(len(self._settings.labels))
        return np.stack([self._class_scores(label, weights) for label in classes], axis=-1)

    def _class_scores(self, label: int, weights: NDArray[Any]) -> Floats:
        true, false, objects = (
            weights @ each[label] for each in (self._true, self._false, self._objects)
        )
        recall, precision, widths, envelope = curve_steps(true, false, objects)
        ap = (widths * envelope).sum(axis=-1)
        # Each sample chooses its own working confidence, as it would if it were scored directly.
        indices = working_indices(recall, precision, self._settings)
        similarities = np.empty((len(SIMILARITIES), len(weights)))
        for index in set(indices.tolist()):
            samples = indices == index
            similarities[:, samples] = self._similarities(label, index, weights[samples])
        scores = np.array([detection_score(ap, *similarities), ap, *similarities])
        return np.where(objects[:, 0] > 0, scores, np.nan)

    def _similarities(self, label: int, threshold: int, weights: NDArray[Any]) -> Floats:
        """Return one class's similarities at one score threshold, as 4 × samples."""
        matches, by_depth, bins = self._matches, self._by_depth, len(self._by_depth.starts)
        pairs = (by_depth.pair_class == label) & matches.pair_holds[:, threshold]
        pairs &= by_depth.pair_bin < bins
        cell = matches.gt_frame[matches.pair_gt[pairs]] * bins + by_depth.pair_bin[pairs]
        matched, *sums = (
            weights @ np.bincount(cell, each, self._frames * bins).reshape(self._frames, bins)
            for each in (np.ones(len(cell)), *matches.pair_similarity[pairs].T)
        )
        has_enough_bins = np.count_nonzero(matched, axis=1) >= MIN_FILLED_BINS
        return np.where(has_enough_bins, means(divided(np.array(sums), matched)), 0.0)
