"""Resampling the frames of pixel-level results, for comparisons and reports."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cseval_fast.base.numbers import Floats, divided, means
from cseval_fast.tasks.analysis import Analysis, FrameChange, PageDetails, Resampler, Slicing
from cseval_fast.tasks.pixel.page import PixelPageDetails
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import MEANS, intersection_and_union
from cseval_fast.tasks.pixel.slices import slice_rows
from cseval_fast.tasks.result import class_column


def _hits_and_unions(result: PixelResult, mean: str) -> tuple[Floats, Floats]:
    """The two sides of each IoU that the mean is made of, as frames × classes or categories."""
    grouping = result.groupings[mean]
    tallies = np.frombuffer(grouping.packed_by_frame(result.tables))
    tallies = tallies.reshape(result.frames, len(grouping.groups), 3)
    return intersection_and_union(*np.moveaxis(tallies, 2, 0))


class PixelAnalysis(Analysis[PixelResult]):
    def are_comparable(self, a: PixelResult, b: PixelResult) -> bool:
        return a.labels == b.labels

    def resampler(self, result: PixelResult, *, with_classes: bool) -> Resampler:
        # A resample's tallies are a weighted sum of the frames', so one product gives them all.
        parts = [part for mean in MEANS for part in _hits_and_unions(result, mean)]
        joined, ends = np.hstack(parts), np.cumsum([part.shape[1] for part in parts])

        def scores(weights: NDArray[Any]) -> dict[str, Floats]:
            sums = np.hsplit(weights @ joined.astype(weights.dtype, copy=False), ends[:-1])
            columns = {}
            for mean, ious in zip(MEANS, map(divided, sums[::2], sums[1::2]), strict=True):
                columns[mean] = means(ious)
                score, _, level = mean.partition("_")
                if with_classes and level == "class":
                    names = (class_column(score, name) for name in result.groupings[mean].groups)
                    columns |= dict(zip(names, ious.T, strict=True))
            return columns

        return scores

    def frame_changes(self, a: PixelResult, b: PixelResult) -> list[FrameChange]:
        old, new = (_hits_and_unions(each, MEANS[0]) for each in (a, b))
        # Row n holds the totals of `a`, with frame n alone taken from `b`.
        swapped = (x.sum(axis=0) - x + y for x, y in zip(old, new, strict=True))
        before = means(divided(*(part.sum(axis=0, keepdims=True) for part in old)))
        effects = means(divided(*swapped)) - before
        names = (str(index if name is None else name) for index, name in enumerate(a.frame_names))
        own = (means(divided(*each)).tolist() for each in (old, new))
        return list(map(FrameChange, names, *own, effects.tolist()))

    def slice_rows(self, result: PixelResult, slicing: Slicing) -> list[dict[str, Any]]:
        return slice_rows(result, slicing)

    def page_details(self, pictured: str, result: PixelResult) -> PageDetails:
        return PixelPageDetails(pictured, result)
