"""Computes AP for many resamples of the frames at once.

Matching happens within a frame, so it is done only once. A resample changes nothing but how often
each true instance and each mask counts.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cseval_fast.base.numbers import Floats, Ints, divided
from cseval_fast.tasks.instance.counting import InstanceFrameCounts
from cseval_fast.tasks.instance.scores import (
    OVERLAPS,
    ClassMatches,
    Limits,
    class_matches,
    curve_terms,
    rows_by_class,
)

_BLOCK_CELLS = 1 << 16
"""Samples are scored in blocks of about this many masks, which stay in the processor's cache."""


def frames_by_class(
    frames: Sequence[InstanceFrameCounts], classes: Sequence[int]
) -> list[list[Ints]]:
    """For each class, return the frame of each region and of each mask in its `rows_by_class`."""
    regions = [(r.label, place) for place, frame in enumerate(frames) for r in frame.regions]
    masks = [(m.label, place) for place, frame in enumerate(frames) for m in frame.masks]
    places = [np.array(each, np.intp).reshape(-1, 2).T for each in (regions, masks)]
    return [[frame[labels == label] for labels, frame in places] for label in classes]


class _RankedMasks:
    """Counts how many of some masks reach each of some score levels, in each resample."""

    def __init__(self, scores: Floats, frames: Ints, levels: Floats) -> None:
        order = np.argsort(-scores)
        self._reaching = np.searchsorted(-scores[order], -levels, side="right")
        self.frames = frames[order[: self._reaching.max(initial=0)]]

    def counts(self, weights: NDArray[np.int32]) -> Floats:
        """Return the counts as samples × levels."""
        totals = np.zeros((len(weights), len(self.frames) + 1), np.int32)
        np.cumsum(weights.take(self.frames, axis=1), axis=1, dtype=np.int32, out=totals[:, 1:])
        return totals.take(self._reaching, axis=1).astype(np.float64)


class _ClassCurves:
    """One class's precision-recall curves, one for each IoU threshold."""

    def __init__(self, matches: ClassMatches, region_frames: Ints, mask_frames: Ints) -> None:
        self._instance_frames = region_frames[matches.is_valid]
        self._curves = []
        for true, positive in matches.masks_by_overlap:
            levels = np.unique(matches.scores[positive])
            # Recall changes only between a true positive's level and the next higher one, so the
            # other levels add no area.
            found = np.searchsorted(levels, matches.scores[true])
            levels = levels[np.union1d(found, np.minimum(found + 1, len(levels) - 1))]
            hits, positives = (
                _RankedMasks(matches.scores[masks], mask_frames[masks], levels)
                for masks in (true, positive)
            )
            self._curves.append((hits, positives))

    def ap(self, weights: NDArray[np.int32]) -> Floats:
        """Return the AP as samples × IoU thresholds. It is NaN where no instance was drawn."""
        instances = weights.take(self._instance_frames, axis=1).sum(axis=1, keepdims=True)
        recall_of_one = divided(np.ones(instances.shape), instances)
        areas = np.empty((len(weights), len(self._curves)))
        for column, (hits, positives) in enumerate(self._curves):
            step = max(1, _BLOCK_CELLS // (len(positives.frames) + 1))
            for start in range(0, len(weights), step):
                block = weights[start : start + step]
                # The area is proportional to 1 / instances, which is applied once at the end.
                precision, widths = curve_terms(hits.counts(block), positives.counts(block), 1)
                areas[start : start + step, column] = np.einsum("ij,ij->i", precision, widths)
        return areas * recall_of_one


class ResampledAp:
    """The counterpart of `ap_matrix` for resamples. It takes the same arguments."""

    def __init__(
        self,
        frames: Sequence[InstanceFrameCounts],
        classes: Sequence[int],
        limits: Sequence[Limits],
        with_bands: bool = False,
    ) -> None:
        self._curves: list[list[_ClassCurves]] = [[] for _ in limits]
        by_class = rows_by_class(frames, classes, with_bands), frames_by_class(frames, classes)
        for rows, own_frames in zip(*by_class, strict=True):
            for curves, each in zip(self._curves, limits, strict=True):
                curves.append(_ClassCurves(class_matches(rows, each, OVERLAPS), *own_frames))

    def matrix(self, weights: NDArray[Any]) -> Floats:
        """Return the AP as limits × classes × samples × IoU thresholds."""
        times = np.ascontiguousarray(weights, np.int32)
        return np.array([[each.ap(times) for each in curves] for curves in self._curves])
