"""Resamples the frames of panoptic results, for comparisons, slices and reports."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cseval_fast.base.numbers import Floats, divided, means
from cseval_fast.tasks.analysis import Resampler
from cseval_fast.tasks.frame_analysis import UNKNOWN_SIZE, FrameAnalysis
from cseval_fast.tasks.panoptic.result import MEANS, PanopticResult
from cseval_fast.tasks.panoptic.scores import quality_fractions
from cseval_fast.tasks.panoptic.storage import frame_tallies
from cseval_fast.tasks.result import class_column


class PanopticAnalysis(FrameAnalysis[PanopticResult]):
    score_title = "PQ"

    def are_comparable(self, a: PanopticResult, b: PanopticResult) -> bool:
        return a.categories == b.categories

    def resampler(self, result: PanopticResult, *, with_classes: bool) -> Resampler:
        tallies = frame_tallies(result)
        is_thing = np.array([category.is_thing for category in result.categories.values()], bool)
        names = [class_column("pq", name) for name in result.per_class]
        boundary = result.boundary and self.resampler(result.boundary, with_classes=with_classes)

        def scores(weights: NDArray[Any]) -> dict[str, Floats]:
            pq, sq, rq = (divided(*each) for each in quality_fractions(*(weights @ tallies)))
            # A class that has segments but no match takes part in the mean SQ, with 0.
            sq[rq == 0] = 0
            parts = pq, sq, rq, pq[:, is_thing], pq[:, ~is_thing]
            columns = dict(zip(MEANS, map(means, parts), strict=True))
            if with_classes:
                columns |= dict(zip(names, pq.T, strict=True))
            if boundary:
                columns |= {f"boundary_{name}": each for name, each in boundary(weights).items()}
            return columns

        return scores

    def selected(self, result: PanopticResult, places: Sequence[int]) -> PanopticResult:
        frames = [result.counts[place] for place in places]
        return PanopticResult(frames, result.categories, result.reading, result.measures)

    def joined(self, a: PanopticResult, b: PanopticResult) -> PanopticResult:
        return PanopticResult(a.counts + b.counts, a.categories, a.reading)

    def frame_sizes(self, result: PanopticResult) -> set[tuple[int, int]]:
        return {frame.size for frame in result.counts} - {UNKNOWN_SIZE}
