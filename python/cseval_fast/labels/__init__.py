"""Label tables, and the numberings by which pixel values name their labels."""

from cseval_fast.labels.cityscapes import CITYSCAPES
from cseval_fast.labels.table import IDS_PER_CLASS, IGNORE_VALUE, Label, LabelTable

__all__ = ["CITYSCAPES", "IDS_PER_CLASS", "IGNORE_VALUE", "Label", "LabelTable"]
