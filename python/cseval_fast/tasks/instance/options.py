"""Everything that affects the instance-level scores."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cseval_fast.base.errors import refusal
from cseval_fast.base.files import Folder
from cseval_fast.base.sources import Source
from cseval_fast.labels import LabelTable

INSTANCE_MEASURES = ("boundary_ap",)


class InstanceOptions(NamedTuple):
    """`evaluate_instance` describes the fields."""

    split: str | None = None
    dataset: str | None = None
    labels: LabelTable | None = None
    disparity: Source | Folder | None = None
    camera: Source | Folder | None = None
    pred_ids: Any = None
    annotations: str | None = None
    missing_as_empty: bool = False
    match: str | None = None
    resize: bool = False
    subset: bool = False
    measures: Sequence[str] = ()
    boundary_ratio: float | None = None


def with_instance_classes(labels: LabelTable) -> LabelTable:
    if not labels.instance_classes:
        raise refusal(None, "the label table has no evaluated class with instances; mark some")
    return labels
