"""Everything that affects the pixel-level scores."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cseval_fast.labels import LabelTable
from cseval_fast.labels.numberings import CLASS_NUMBERINGS, Numberings

PIXEL_NUMBERINGS = (*CLASS_NUMBERINGS, "color")
PIXEL_MEASURES = ("boundary_iou", "open_boundary_iou", "trimap_iou", "boundary_f")


class PixelOptions(NamedTuple):
    """`evaluate_pixel` describes the fields. The ids are checked once the labels are known."""

    split: str | None = None
    dataset: str | None = None
    labels: LabelTable | None = None
    instances: bool = True
    gt_ids: Any = None
    pred_ids: Any = None
    ignore_value: int | None = None
    nearest_color: bool = False
    match: str | None = None
    resize: bool = False
    subset: bool = False
    measures: Sequence[str] = ()
    boundary_ratio: float | None = None

    def ignored_values(self) -> list[int]:
        return [] if self.ignore_value is None else [self.ignore_value]

    def for_labels(self, labels: LabelTable) -> "PixelOptions":
        """With lists of classes resolved to label ids."""
        numberings = Numberings(labels, labels.void_id, PIXEL_NUMBERINGS)
        return self._replace(
            gt_ids=self.gt_ids and numberings.checked(self.gt_ids, "gt_ids"),
            pred_ids=self.pred_ids and numberings.checked(self.pred_ids, "pred_ids"),
        )
