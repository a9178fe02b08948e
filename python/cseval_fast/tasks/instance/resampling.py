"""Computes AP for many resamples of the frames at once.

Matching happens within a frame, so it is done only once. A resample changes nothing but how often
each true instance and each mask counts.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cseval_fast._core import CURVE_LANES, ResampledCurves
from cseval_fast.base.numbers import Floats, divided
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.tasks.instance.counting import InstanceFrameCounts
from cseval_fast.tasks.instance.scores import OVERLAPS, Limits, class_matches, rows_by_class


class ResampledAp:
    """The counterpart of `ap_matrix` for resamples. It takes the same arguments."""

    def __init__(
        self,
        frames: Sequence[InstanceFrameCounts],
        classes: Sequence[int],
        limits: Sequence[Limits],
        with_bands: bool = False,
    ) -> None:
        self._curves = ResampledCurves(len(frames))
        self._instances = np.zeros((len(limits), len(classes), len(frames)))
        by_class = rows_by_class(frames, classes, with_bands)
        for instances, each in zip(self._instances, limits, strict=True):
            for own, rows in zip(instances, by_class, strict=True):
                is_valid, scores, masks_by_overlap = class_matches(rows, each, OVERLAPS)
                own[:] = np.bincount(rows.region_frames[is_valid], minlength=len(frames))
                for true, positive in masks_by_overlap:
                    ranked = positive[np.argsort(-scores[positive])]
                    drawn_with = rows.mask_frames[ranked].astype(np.uint32)
                    self._curves.add(scores[ranked], drawn_with, np.isin(ranked, true))

    def matrix(self, weights: NDArray[Any]) -> Floats:
        """Return the AP as limits × classes × samples × IoU thresholds.

        It is NaN where no instance was drawn.
        """
        blocks = np.split(weights, range(CURVE_LANES, len(weights), CURVE_LANES))
        return np.concatenate(map_in_threads(self._block_matrix, blocks), axis=2)

    def _block_matrix(self, weights: NDArray[Any]) -> Floats:
        packed = self._curves.areas(np.ascontiguousarray(weights, np.int32))
        areas = np.frombuffer(packed).reshape(
            len(weights), *self._instances.shape[:2], len(OVERLAPS)
        )
        # A matrix product would start BLAS's threads, which then spin while ours work.
        instances = np.einsum("sf,lcf->lcs", weights, self._instances)
        return divided(np.moveaxis(areas, 0, 2), instances[..., None])
