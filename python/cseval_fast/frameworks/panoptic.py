"""What the panoptic evaluators of mmdetection and detectron2 share."""

import os
from collections.abc import Mapping
from typing import Any

from cseval_fast.base.destinations import NamedBytes
from cseval_fast.labels import Label, LabelTable
from cseval_fast.tasks.ground_truth import GroundTruth
from cseval_fast.tasks.panoptic.documents import AnnotationEntry
from cseval_fast.tasks.panoptic.result import PanopticResult
from cseval_fast.tasks.panoptic.scorer import PanopticScorer
from cseval_fast.tasks.panoptic.segments import Category
from cseval_fast.tasks.panoptic.writer import PanopticWriter


def true_categories(truth: GroundTruth, folder: str) -> dict[int, Category]:
    """The categories of a panoptic JSON file, in its order."""
    return PanopticScorer(gt=truth, gt_folder=folder, pred_ids="label").categories


def category_table(categories: Mapping[int, Category]) -> LabelTable:
    return LabelTable(
        Label(name, each, has_instances=is_thing) for each, (name, is_thing) in categories.items()
    )


def percent_qualities(result: PanopticResult) -> dict[str, float]:
    """The nine scores that both frameworks report, under their keys."""
    groups = {"": result.all, "_th": result.things, "_st": result.stuff}
    return {
        f"{name.upper()}{suffix}": 100 * getattr(quality, name)
        for suffix, quality in groups.items()
        for name in ("pq", "sq", "rq")
    }


class SegmentImageWriter(PanopticWriter):
    """Writes the images into `folder`, but leaves the JSON file to the evaluator.

    The evaluator gathers the annotations of all ranks, so that file is whole without a shared disk.
    """

    def __init__(
        self, folder: str, categories: Mapping[int, Category], names: Mapping[int, str]
    ) -> None:
        parent, name = os.path.split(os.path.abspath(folder))
        table = category_table(categories)
        super().__init__(parent, pred_ids=names, ignore_index=None, labels=table, json_name=name)

    def annotate(self, image_id: Any, stem: str, **prediction: Any) -> AnnotationEntry:
        """Write one frame's image, and return its entry for the JSON file."""
        self.write(**prediction, name=stem)
        return self._annotations[f"{stem}.png"] | {"image_id": image_id}

    def _frames_of_this_run(self) -> dict[str, AnnotationEntry]:
        return {}

    def _closing_files(self, cautions: list[str]) -> list[NamedBytes]:
        return []
