"""The built-in table against the reference's."""

import pytest
from cityscapesscripts.evaluation.evalPixelLevelSemanticLabeling import args

from cseval_fast import CITYSCAPES, Label, LabelTable
from cseval_fast.labels.table import pack_color
from support.reference import LABELS


def test_every_field_of_every_label():
    assert list(CITYSCAPES) == [
        Label(
            label.name,
            label.id,
            None if label.trainId == 255 else label.trainId,
            label.category,
            label.hasInstances,
            label.ignoreInEval,
            label.color,
            args.avgClassSize.get(label.name),
        )
        for label in LABELS
    ]


@pytest.mark.parametrize(
    ("color", "name"), [((153, 153, 153), "pole"), ((0, 0, 142), "car"), ((0, 0, 0), "unlabeled")]
)
def test_a_shared_colour_means_the_evaluated_label_or_the_first(color, name):
    assert CITYSCAPES.by_id[CITYSCAPES.ids_by_color()[pack_color(color)]].name == name


@pytest.mark.parametrize("ids", [[], [1, 1], [-1], [65536]], ids=str)
def test_impossible_tables_are_refused(ids):
    with pytest.raises(ValueError, match=r"id|no label"):
        LabelTable(Label(f"class {n}", label_id) for n, label_id in enumerate(ids))
