"""Everything that affects the pixel-level scores."""

from typing import NamedTuple

from cseval_fast.labels import CITYSCAPES, LabelTable


class PixelOptions(NamedTuple):
    """`evaluate_pixel` describes the fields."""

    split: str | None = None
    labels: LabelTable = CITYSCAPES
    instances: bool = True
    gt_ids: str | None = None
    pred_ids: str | None = None
    match: str | None = None
    resize: bool = False
    subset: bool = False
