"""What the results of the segmentation tasks have in common."""

from collections.abc import Sized
from typing import Any, NamedTuple


class Reading(NamedTuple):
    """How the input was read."""

    gt_ids: str
    pred_ids: str
    no_instances: str | None = None
    """Why there is no iIoU."""
    resized: int = 0
    """Predictions that were scaled to the size of their truth."""
    left_out: int = 0
    """Frames that were not scored for want of a prediction."""

    def deviations(self) -> list[str]:
        """How the scoring departs from the official protocol."""
        return deviations(self.resized, "predictions", self.left_out)


def deviations(resized: int, of_what: str, left_out: int) -> list[str]:
    notes = {
        f"{resized:,} of the {of_what} resized by nearest neighbour": resized,
        f"a subset, with {left_out:,} of the frames left out": left_out,
    }
    return [note for note, count in notes.items() if count]


class Result:
    counts: Sized
    reading: Any
    outdated: str | None = None
    """For a stored run: why scoring it now might give other numbers."""

    @property
    def frames(self) -> int:
        return len(self.counts)

    @property
    def gt_ids(self) -> str:
        return str(self.reading.gt_ids)

    @property
    def pred_ids(self) -> str:
        return str(self.reading.pred_ids)

    def _marked(self, scores: dict[str, Any]) -> dict[str, Any]:
        """So that a saved result never passes for an official one that it is not."""
        counts = {
            "resizedPredictions": self.reading.resized,
            "framesLeftOut": self.reading.left_out,
        }
        return scores | {"deviations": counts} if any(counts.values()) else scores
