"""What comparisons, slices and reports need from the pixel task."""

from typing import Any

from cseval_fast.tasks.analysis import (
    Analysis,
    FrameChange,
    PageDetails,
    PicturedRun,
    Resampler,
    Slicing,
)
from cseval_fast.tasks.pixel.resampling import frame_sums, mean_iou, pixel_resampler
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import MEANS
from cseval_fast.tasks.pixel.slices import slice_rows


class PixelAnalysis(Analysis[PixelResult]):
    def are_comparable(self, a: PixelResult, b: PixelResult) -> bool:
        return a.labels == b.labels and a.groupings[MEANS[0]].rules == b.groupings[MEANS[0]].rules

    def resampler(self, result: PixelResult, *, with_classes: bool) -> Resampler:
        return pixel_resampler(result, with_classes=with_classes)

    def frame_changes(self, a: PixelResult, b: PixelResult) -> list[FrameChange]:
        grouping = a.groupings[MEANS[0]]
        old, new = (frame_sums(grouping, each.tables) for each in (a, b))
        # Row n holds the totals of `a`, with frame n alone taken from `b`.
        swapped = (x.sum(axis=0) - x + y for x, y in zip(old, new, strict=True))
        before = mean_iou(grouping, [part.sum(axis=0, keepdims=True) for part in old])
        effects = mean_iou(grouping, list(swapped)) - before
        names = (str(index if name is None else name) for index, name in enumerate(a.frame_names))
        own = (mean_iou(grouping, each).tolist() for each in (old, new))
        return list(map(FrameChange, names, *own, effects.tolist()))

    def slice_rows(self, result: PixelResult, slicing: Slicing) -> list[dict[str, Any]]:
        return slice_rows(result, slicing)

    def page_details(self, pictured: PicturedRun) -> PageDetails:
        from cseval_fast.tasks.pixel.page import PixelPageDetails

        return PixelPageDetails(pictured)
