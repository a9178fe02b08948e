"""Label tables, and the numberings by which pixel values name their labels."""

from cseval_fast.base.files import StrPath
from cseval_fast.labels.cityscapes import CITYSCAPES
from cseval_fast.labels.table import IDS_PER_CLASS, IGNORE_VALUE, Label, LabelTable

__all__ = [
    "CITYSCAPES",
    "IDS_PER_CLASS",
    "IGNORE_VALUE",
    "Label",
    "LabelTable",
    "label_table",
    "optional_table",
]


def label_table(labels: LabelTable | StrPath | None) -> LabelTable:
    """Resolve what users may pass for labels: a table, a file of one, or None for Cityscapes."""
    if labels is None:
        return CITYSCAPES
    if isinstance(labels, LabelTable):
        return labels
    from cseval_fast.labels.label_files import read_labels

    return read_labels(labels)


def optional_table(labels: LabelTable | StrPath | None) -> LabelTable | None:
    """None leaves the choice of classes to the dataset."""
    return None if labels is None else label_table(labels)
