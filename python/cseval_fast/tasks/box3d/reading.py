"""What in the input did not count as it stands."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from cseval_fast.base.errors import InputWarning, listing
from cseval_fast.base.numbers import Floats
from cseval_fast.labels import CITYSCAPES
from cseval_fast.tasks.box3d.settings import VEHICLES
from cseval_fast.tasks.result import usual_deviations


class BoxWarning(InputWarning):
    """The boxes can be scored, but some are likely not as they were meant."""


def _skipped(side: str, counts: Mapping[str, int], unless: Collection[str]) -> list[str]:
    found = [f"{label!r} ({count:,})" for label, count in counts.items() if label not in unless]
    return [f"skipped {side} of other labels: {listing(found, 12)}"] if found else []


class Box3dReading(NamedTuple):
    """How the input was read."""

    skipped_gt: dict[str, int]
    """Objects of no scored class, by label."""
    skipped_pred: dict[str, int]
    left_out: int = 0
    """Frames that were not scored for want of a prediction."""

    def deviations(self) -> list[str]:
        return usual_deviations(self.left_out)

    def deviation_counts(self) -> dict[str, int]:
        return {"framesLeftOut": self.left_out}

    def remarks(self, scores: Floats, *, only_suspect: bool = False) -> list[str]:
        """On the skipped objects, and on the detections' `scores`.

        `only_suspect` omits the expected: Cityscapes' other labels in the truth, and vehicles of
        the classes that were not asked for.
        """
        usual_in_truth = [label.name for label in CITYSCAPES] if only_suspect else ()
        strays = {
            "scores below 0 never count": np.count_nonzero(scores < 0),
            "scores above 1 all tie": np.count_nonzero(scores > 1),
        }
        return [
            *_skipped("true objects", self.skipped_gt, usual_in_truth),
            *_skipped("detections", self.skipped_pred, VEHICLES if only_suspect else ()),
            *(f"{fate} ({n:,} of {len(scores):,})" for fate, n in strays.items() if n),
        ]
