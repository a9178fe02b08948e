"""Everything that affects the panoptic scores."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cseval_fast.base.files import StrPath
from cseval_fast.labels import LabelTable

PANOPTIC_MEASURES = ("boundary_pq",)


class PanopticOptions(NamedTuple):
    """`evaluate_panoptic` describes the fields."""

    split: str | None = None
    dataset: str | None = None
    labels: LabelTable | None = None
    gt_folder: StrPath | None = None
    pred_folder: StrPath | None = None
    pred_ids: Any = None
    match: str | None = None
    resize: bool = False
    subset: bool = False
    measures: Sequence[str] = ()
    boundary_ratio: float | None = None
