"""Records what was skipped in the input, and words the remarks about it."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from cseval_fast.base.errors import InputWarning, listing
from cseval_fast.base.numbers import Floats
from cseval_fast.labels import CITYSCAPES
from cseval_fast.tasks.box3d.settings import VEHICLES
from cseval_fast.tasks.result import usual_deviations


class BoxWarning(InputWarning):
    """Warns that the boxes were scored, but some have unknown labels or scores outside 0 to 1."""


def _skipped(side: str, counts: Mapping[str, int], expected: Collection[str]) -> list[str]:
    """Return a remark that lists the skipped labels, or none if all of them are `expected`."""
    found = [f"{label!r} ({count:,})" for label, count in counts.items() if label not in expected]
    return [f"skipped {side} of other labels: {listing(found, 12)}"] if found else []


class Box3dReading(NamedTuple):
    """What was left out when the 3D boxes were read.

    Attributes:
        skipped_gt: the number of true objects for each label that is not scored.
        skipped_pred: the same for the detections.
        left_out: the number of frames that were not scored because they have no prediction.
    """

    skipped_gt: dict[str, int]
    skipped_pred: dict[str, int]
    left_out: int = 0

    def deviations(self) -> list[str]:
        return usual_deviations(self.left_out)

    def deviation_counts(self) -> dict[str, int]:
        return {"framesLeftOut": self.left_out}

    def remarks(self, scores: Floats, *, only_suspect: bool = False) -> list[str]:
        """Return remarks on skipped objects, and on detection `scores` outside 0 to 1.

        `only_suspect` leaves out the skips that are normal: Cityscapes' other labels in the truth,
        and detected vehicles of classes that were not asked for.
        """
        usual_in_truth = [label.name for label in CITYSCAPES] if only_suspect else ()
        out_of_range = {
            "scores below 0 never count": np.count_nonzero(scores < 0),
            "scores above 1 all tie": np.count_nonzero(scores > 1),
        }
        return [
            *_skipped("true objects", self.skipped_gt, usual_in_truth),
            *_skipped("detections", self.skipped_pred, VEHICLES if only_suspect else ()),
            *(f"{effect} ({n:,} of {len(scores):,})" for effect, n in out_of_range.items() if n),
        ]
