"""The AP of a set of frames."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import nan
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.numbers import Floats
from cseval_fast.labels import IDS_PER_CLASS, LabelTable
from cseval_fast.tasks.instance.counting import InstanceFrameCounts
from cseval_fast.tasks.instance.scores import LIMITS, OVERLAPS, ap_matrix, averages
from cseval_fast.tasks.measures import NO_MEASURES, MeasureChoice, measure_line
from cseval_fast.tasks.result import (
    Result,
    StatesIds,
    class_column,
    usual_deviation_counts,
    usual_deviations,
)

MEANS = ("ap", "ap50")
DISTANCE_MEANS = ("ap_100m", "ap_50m", "ap50_50m")

KEY_ENDINGS = ("", "50%", "100m", "50m", "50%50m")
"""The reference's keys for `MEANS` and `DISTANCE_MEANS` end in these."""


class InstanceClassScores(NamedTuple):
    """One class, over all frames."""

    ap: float
    ap50: float
    ap_100m: float
    ap_50m: float
    ap50_50m: float
    instances: int
    """Those of the truth that count for plain AP."""
    masks: int


class InstanceReading(NamedTuple):
    """How the input was read.

    Attributes:
        gt_ids, pred_ids: the numberings of the truth and of the masks' labels.
        has_distances: whether disparity and camera files were given.
        skipped: the masks of classes without instances.
        unlisted: the frames that a JSON file has no entry for. They count as having no masks.
        resized: the masks that were scaled to the size of their truth.
        left_out: the frames that were not scored for want of a prediction.
    """

    gt_ids: str
    pred_ids: str
    has_distances: bool = False
    skipped: int = 0
    unlisted: int = 0
    resized: int = 0
    left_out: int = 0

    def deviations(self) -> list[str]:
        notes = usual_deviations(self.left_out, self.resized, "masks")
        if "train" in self.gt_ids:
            notes.append("truth in train ids, where caravans and trailers are void")
        return notes

    def deviation_counts(self) -> dict[str, int]:
        return usual_deviation_counts(self.left_out, self.resized)


def reference_form(
    means: Mapping[str, Any], matrix: Floats, names: list[str], *settings: Sequence[float]
) -> dict[str, Any]:
    """`settings` are the overlaps, then each of the three limits for every distance."""
    keys = ("overlaps", "minRegionSizes", "distanceThresholds", "minStereoDensities")
    return {
        "averages": means,
        **{key: np.asarray(values).tolist() for key, values in zip(keys, settings, strict=True)},
        "instLabels": names,
        "resultApMatrix": matrix.tolist(),
    }


class InstanceResult(Result, StatesIds):
    """Instance-level scores.

    Attributes:
        ap, ap50: the mean over classes, at overlaps from 0.5 to 0.95 and at 0.5 alone.
        ap_100m, ap_50m, ap50_50m: the same for instances within that distance.
        per_class: the scores and counts of each class, by name.
        boundary_ap, boundary_ap50: Boundary AP, if `measures` asked for it; otherwise NaN.
        ap_matrix: by distance (any, 100 m, 50 m), class and overlap.
    """

    task = "instance"
    overlaps = OVERLAPS

    def __init__(
        self,
        counts: Sequence[InstanceFrameCounts],
        labels: LabelTable,
        reading: InstanceReading,
        measures: MeasureChoice = NO_MEASURES,
    ) -> None:
        self.counts: tuple[InstanceFrameCounts, ...] = tuple(counts)
        self.labels = labels
        self.frame_names = [frame.frame for frame in counts]
        self.reading: InstanceReading = reading
        classes = labels.instance_classes
        limits = LIMITS if reading.has_distances else LIMITS[:1]
        self.ap_matrix = ap_matrix(counts, [label.id for label in classes], limits, OVERLAPS)
        means = self._averages()
        self.ap, self.ap50, self.ap_100m, self.ap_50m, self.ap50_50m = _plain_and_by_distance(
            means, "allAp"
        )
        masks = Counter(mask.label for frame in counts for mask in frame.masks)
        instances = Counter(
            region.label
            for frame in counts
            for region in frame.regions
            if region.value >= IDS_PER_CLASS and region.pixels >= LIMITS[0].min_pixels
        )
        self.per_class: dict[str, InstanceClassScores] = {
            name: InstanceClassScores._make(
                [*_plain_and_by_distance(means["classes"][name], "ap"), instances[i], masks[i]]
            )
            for name, i, *_ in classes
        }
        self.measures = measures
        self._boundary: dict[str, Any] = {"classes": {}}
        if measures.names:
            ids = [label.id for label in classes]
            matrix = ap_matrix(counts, ids, LIMITS[:1], OVERLAPS, with_bands=True)
            self._boundary = averages(matrix, list(self.per_class), LIMITS, OVERLAPS, False)
        self.boundary_ap, self.boundary_ap50, *_ = _plain_and_by_distance(self._boundary, "allAp")

    def measure_lines(self) -> list[str]:
        if not self.measures.names:
            return []
        form, sizes = "the smaller of mask and band IoU", (each.size for each in self.counts)
        return [measure_line("Boundary AP", form, self.measures, sizes)]

    def further_means(self) -> dict[str, float]:
        names = ("boundary_ap", "boundary_ap50") if self.measures.names else ()
        return {name: getattr(self, name) for name in names}

    def _further_class_metrics(self) -> dict[str, float]:
        classes = self._boundary["classes"].items()
        return {class_column("boundary_ap", name): float(each["ap"]) for name, each in classes}

    def _averages(self) -> dict[str, Any]:
        names = [label.name for label in self.labels.instance_classes]
        return averages(self.ap_matrix, names, LIMITS, OVERLAPS, self.reading.has_distances)

    def to_dict(self) -> dict[str, Any]:
        """The reference's result, under its keys.

        A run that resized masks or left frames out also has the key `deviations`.
        """
        means = _with_plain_floats(self._averages())
        settings = OVERLAPS, *zip(*LIMITS, strict=True)
        result = reference_form(means, self.ap_matrix, list(self.per_class), *settings)
        return self._with_deviations(result)

    def counts_by_frame(self) -> dict[str | None, object]:
        return {each.frame: sorted(each.masks) for each in self.counts}

    def means(self) -> dict[str, float]:
        names = MEANS + DISTANCE_MEANS if self.reading.has_distances else MEANS
        return {name: getattr(self, name) for name in names}

    def _class_metrics(self) -> dict[str, float]:
        classes = self.per_class.items()
        return {class_column(s, name): getattr(each, s) for s in MEANS for name, each in classes}


def _plain_and_by_distance(scores: Mapping[str, float], start: str) -> list[float]:
    return [float(scores.get(start + ending, nan)) for ending in KEY_ENDINGS]


def _with_plain_floats(scores: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _with_plain_floats(item) if isinstance(item, dict) else float(item)
        for key, item in scores.items()
    }
