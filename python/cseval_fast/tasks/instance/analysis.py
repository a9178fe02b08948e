"""Resamples the frames of instance-level results, for comparisons, slices and reports."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from cseval_fast.base.numbers import Floats, means
from cseval_fast.tasks.analysis import Resampler
from cseval_fast.tasks.frame_analysis import UNKNOWN_SIZE, FrameAnalysis
from cseval_fast.tasks.instance.resampling import ResampledAp
from cseval_fast.tasks.instance.result import (
    DISTANCE_MEANS,
    KEY_ENDINGS,
    MEANS,
    InstanceResult,
)
from cseval_fast.tasks.instance.scores import LIMITS, OVERLAPS, averaged_parts
from cseval_fast.tasks.instance.swapping import swapped_ap
from cseval_fast.tasks.result import class_column

_MEAN_OF_ENDING = dict(zip(KEY_ENDINGS, MEANS + DISTANCE_MEANS, strict=True))


def _columns(matrix: Floats, class_names: Sequence[str]) -> dict[str, Floats]:
    """Average a `ResampledAp.matrix` overall, and for each class if their names are given."""
    columns = {}
    for ending, part in averaged_parts(matrix, LIMITS, OVERLAPS, len(matrix) > 1).items():
        mean, by_class = _MEAN_OF_ENDING[ending], part.mean(axis=(0, -1))
        columns[mean] = means(by_class.T)
        if mean in MEANS:
            columns |= {class_column(mean, n): by_class[i] for i, n in enumerate(class_names)}
    return columns


class InstanceAnalysis(FrameAnalysis[InstanceResult]):
    score_title = "AP"

    def are_comparable(self, a: InstanceResult, b: InstanceResult) -> bool:
        first, second = ([(c.name, c.id) for c in each.labels.instance_classes] for each in (a, b))
        return first == second

    def resampler(self, result: InstanceResult, *, with_classes: bool) -> Resampler:
        ids = [label.id for label in result.labels.instance_classes]
        names = list(result.per_class) if with_classes else []
        limits = LIMITS if result.reading.has_distances else LIMITS[:1]
        by_prefix = {"": ResampledAp(result.counts, ids, limits)}
        if result.measures.names:
            by_prefix["boundary_"] = ResampledAp(result.counts, ids, LIMITS[:1], with_bands=True)

        def scores(weights: NDArray[Any]) -> dict[str, Floats]:
            return {
                prefix + name: column
                for prefix, resampled in by_prefix.items()
                for name, column in _columns(resampled.matrix(weights), names).items()
            }

        return scores

    def selected(self, result: InstanceResult, places: Sequence[int]) -> InstanceResult:
        frames = [result.counts[place] for place in places]
        return InstanceResult(frames, result.labels, result.reading, result.measures)

    def joined(self, a: InstanceResult, b: InstanceResult) -> InstanceResult:
        return InstanceResult(
            a.counts + b.counts, a.labels, a.reading._replace(has_distances=False)
        )

    def swapped_means(self, joined: InstanceResult) -> tuple[Floats, Floats]:
        return swapped_ap(joined.counts, [label.id for label in joined.labels.instance_classes])

    def frame_sizes(self, result: InstanceResult) -> set[tuple[int, int]]:
        return {frame.size for frame in result.counts} - {UNKNOWN_SIZE}
