"""Instance images as panoptic ground truth in COCO's format."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from cseval_fast.base.errors import refusal
from cseval_fast.base.files import File
from cseval_fast.datasets.names import parse_name
from cseval_fast.images.decoding import read_instance_image
from cseval_fast.images.png_writing import RGB, encode_png
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.panoptic.segments import VOID, implied_segments

INSTANCES_ENDING = "_instanceIds.png"


class PanopticFrame(NamedTuple):
    """One frame's entries in the "images" and "annotations" lists of the JSON file."""

    image: dict[str, Any]
    annotation: dict[str, Any]


class PanopticSet(NamedTuple):
    """One split's JSON file and its folder of images."""

    parent: str
    split: str
    files: Sequence[File]
    labels: LabelTable
    has_train_ids: bool

    @property
    def folder(self) -> str:
        ending = "_trainId" if self.has_train_ids else ""
        return os.path.join(self.parent, f"cityscapes_panoptic_{self.split}{ending}")

    @property
    def json_path(self) -> str:
        return f"{self.folder}.json"

    def image_path(self, file: File) -> str:
        return os.path.join(self.folder, f"{file.name.removesuffix(INSTANCES_ENDING)}_panoptic.png")

    def category_ids(self) -> dict[int, int]:
        """Map each evaluated label's id to its category id in the JSON file."""
        ids = {}
        for label in self.labels.evaluated:
            category = label.train_id if self.has_train_ids else label.id
            if category is None:
                raise refusal(None, f"the label '{label.name}' has no train id; give it one")
            ids[label.id] = category
        return ids

    def convert(self, file: File) -> tuple[PanopticFrame, bytes]:
        """Return an instance image's JSON entries and panoptic PNG.

        Segment ids are the instance ids.
        """
        runs = read_instance_image(file).runs
        regions = {value: place for value, *place in runs.regions()}
        segments = implied_segments(regions, self.labels.by_id, file.path)
        category_ids = self.category_ids()
        info = [
            {
                "id": value,
                "category_id": category_ids[segments.categories[value]],
                "area": area,
                "bbox": [left, top, right - left, bottom - top],
                "iscrowd": int(value in segments.crowds),
            }
            for value, (area, left, top, right, bottom) in regions.items()
            if value in segments.categories
        ]
        frame, stem = parse_name(file.name)[0], file.name.removesuffix(INSTANCES_ENDING)
        width, height = runs.size
        # The stem still ends in "gtFine", so no photograph has this name. We keep this quirk of the
        # reference, because other tools expect it.
        photograph = f"{stem}_leftImg8bit.png"
        image = {"id": frame, "width": width, "height": height, "file_name": photograph}
        name = os.path.basename(self.image_path(file))
        annotation = {"image_id": frame, "file_name": name, "segments_info": info}
        ids = {value: value if value in segments.categories else VOID for value in regions}
        return PanopticFrame(image, annotation), encode_png(runs, ids, RGB)

    def document(self, frames: Sequence[PanopticFrame]) -> dict[str, Any]:
        """Return the content of the split's JSON file."""
        ids = self.category_ids()
        categories = [
            {
                "id": ids[label.id],
                "name": label.name,
                "color": label.color,
                "supercategory": label.category,
                "isthing": int(label.has_instances),
            }
            for label in self.labels.evaluated
        ]
        return {
            "images": [frame.image for frame in frames],
            "annotations": [frame.annotation for frame in frames],
            "categories": categories,
        }
