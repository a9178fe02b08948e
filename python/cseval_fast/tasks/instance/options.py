"""Everything that affects the instance-level scores."""

from typing import NamedTuple

from cseval_fast.base.errors import refusal
from cseval_fast.base.files import Folder
from cseval_fast.base.sources import Source
from cseval_fast.labels import CITYSCAPES, LabelTable


class InstanceOptions(NamedTuple):
    """`evaluate_instance` describes the fields."""

    split: str | None = None
    labels: LabelTable = CITYSCAPES
    disparity: Source | Folder | None = None
    camera: Source | Folder | None = None
    pred_ids: str | None = None
    annotations: str | None = None
    match: str | None = None
    resize: bool = False
    subset: bool = False


def with_instance_classes(labels: LabelTable) -> LabelTable:
    if not labels.instance_classes:
        raise refusal(None, "the label table has no evaluated class with instances; mark some")
    return labels
