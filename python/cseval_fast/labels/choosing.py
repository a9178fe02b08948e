"""What users may pass for labels: a table, or a file of one."""

from cseval_fast.base.files import StrPath
from cseval_fast.labels import CITYSCAPES, LabelTable


def label_table(labels: LabelTable | StrPath | None) -> LabelTable:
    if labels is None:
        return CITYSCAPES
    if isinstance(labels, LabelTable):
        return labels
    from cseval_fast.labels.label_files import read_labels

    return read_labels(labels)


def optional_table(labels: LabelTable | StrPath | None) -> LabelTable | None:
    """None leaves the choice of classes to the dataset."""
    return None if labels is None else label_table(labels)
