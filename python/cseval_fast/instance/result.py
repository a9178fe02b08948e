"""The AP of a set of frames."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import nan
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.instance.counting import FrameCounts
from cseval_fast.instance.scores import LIMITS, OVERLAPS, Floats, ap_matrix, averages
from cseval_fast.labels import IDS_PER_CLASS, LabelTable
from cseval_fast.results import Result, deviations

MEANS = ("ap", "ap50")
DISTANCE_MEANS = ("ap_100m", "ap_50m", "ap50_50m")

_KEY_ENDINGS = ("", "50%", "100m", "50m", "50%50m")


class ClassScores(NamedTuple):
    ap: float
    ap50: float
    ap_100m: float
    ap_50m: float
    ap50_50m: float
    instances: int
    """Those of the truth that count for plain AP."""
    masks: int


class Reading(NamedTuple):
    """How the input was read."""

    gt_ids: str
    pred_ids: str
    has_distances: bool = False
    skipped: int = 0
    """Masks of classes without instances."""
    unlisted: int = 0
    """Frames that a JSON file has no entry for. They count as having no masks."""
    resized: int = 0
    """Masks that were scaled to the size of their truth."""
    left_out: int = 0
    """Frames that were not scored for want of a prediction."""

    def deviations(self) -> list[str]:
        """How the scoring departs from the official protocol."""
        notes = deviations(self.resized, "masks", self.left_out)
        if "train" in self.gt_ids:
            notes.append("truth in train ids, where caravans and trailers are void")
        return notes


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


class InstanceResult(Result):
    """Instance-level scores, as fractions. A score that is not defined is NaN.

    Attributes:
        ap, ap50: the mean over classes, at overlaps from 0.5 to 0.95 and at 0.5 alone.
        ap_100m, ap_50m, ap50_50m: the same for instances within that distance.
        per_class: the scores and counts of each class, by name.
        ap_matrix: by distance (any, 100 m, 50 m), class and overlap.
        reading: the id schemes, and whatever departs from the official protocol.
    """

    overlaps = OVERLAPS

    def __init__(self, counts: Sequence[FrameCounts], labels: LabelTable, reading: Reading) -> None:
        self.counts: tuple[FrameCounts, ...] = tuple(counts)
        self.labels = labels
        self.reading: Reading = reading
        classes = labels.instance_classes
        limits = LIMITS if reading.has_distances else LIMITS[:1]
        self.ap_matrix = ap_matrix(counts, [label.id for label in classes], limits, OVERLAPS)
        means = self._averages()
        self.ap, self.ap50, self.ap_100m, self.ap_50m, self.ap50_50m = _five(means, "allAp")
        masks = Counter(mask.label for frame in counts for mask in frame.masks)
        instances = Counter(
            region.label
            for frame in counts
            for region in frame.regions
            if region.value >= IDS_PER_CLASS and region.pixels >= LIMITS[0].min_pixels
        )
        self.per_class = {
            name: ClassScores._make([*_five(means["classes"][name], "ap"), instances[i], masks[i]])
            for name, i, *_ in classes
        }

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
        return self._marked(result)

    def __repr__(self) -> str:
        means = MEANS + DISTANCE_MEANS if self.reading.has_distances else MEANS
        notable = ("skipped", "unlisted", "resized", "left_out")
        fields = [f"{name}={getattr(self, name):.4f}" for name in means]
        fields += [f"frames={self.frames}", f"pred_ids={self.pred_ids!r}"]
        fields += [f"{name}={count}" for name in notable if (count := getattr(self.reading, name))]
        return f"InstanceResult({', '.join(fields)})"


def _five(scores: Mapping[str, float], start: str) -> list[float]:
    return [float(scores.get(start + ending, nan)) for ending in _KEY_ENDINGS]


def _with_plain_floats(scores: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _with_plain_floats(item) if isinstance(item, dict) else float(item)
        for key, item in scores.items()
    }
