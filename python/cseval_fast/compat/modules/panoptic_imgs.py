"""cityscapesscripts.preparation.createPanopticImgs"""

import argparse
import glob
import os
from collections.abc import Sequence
from typing import Any

from cseval_fast.base.errors import Problem, Problems
from cseval_fast.base.files import File
from cseval_fast.compat import namespace, preparing
from cseval_fast.preparation.batch import Batch
from cseval_fast.preparation.panoptic import INSTANCES_ENDING, PanopticFrame, PanopticSet

_SPLITS = ("val", "train", "test")

labels = namespace.imported(globals(), "labels")
id2label = namespace.imported(globals(), "id2label")
__getattr__ = namespace.with_star_names(globals(), [], {"argparse": "argparse"})


class _PanopticSet(PanopticSet):
    def document(self, frames: Sequence[PanopticFrame]) -> dict[str, Any]:
        """The reference lists a category for every evaluated label, even if some share an id."""
        categories = [
            {
                "id": int(label.trainId if self.has_train_ids else label.id),
                "name": label.name,
                "color": label.color,
                "supercategory": label.category,
                "isthing": int(bool(label.hasInstances)),
            }
            for label in labels
            if not label.ignoreInEval
        ]
        return super().document(frames) | {"categories": categories}


def convert2panoptic(
    cityscapesPath: str | None = None,
    outputFolder: str | None = None,
    useTrainId: bool = False,
    setNames: Sequence[str] = _SPLITS,
) -> None:
    root = os.fspath(cityscapesPath or os.path.join(namespace.dataset_folder(globals()), "gtFine"))
    table = namespace.label_table({"labels": labels, "id2label": id2label, "category2labels": {}})
    problems, sets = Problems(), []
    for split in setNames:
        paths = sorted(
            glob.glob(os.path.join(glob.escape(root), split, "*", f"*{INSTANCES_ENDING}"))
        )
        if not paths:
            message = (
                f"has no {split}/*/*{INSTANCES_ENDING} files; check the folder and the set names"
            )
            problems.append(Problem(root, message))
        files = [File(path) for path in paths]
        sets.append(_PanopticSet(outputFolder or root, split, files, table, useTrainId))
    problems.raise_if_any()
    for each in sets:
        print(f"Converting {len(each.files)} annotation files for {each.split} set.")
        saved = "will be saved in"
        print(f"Json file with the annotations in panoptic format {saved} {each.json_path}")
        if not os.path.isdir(each.folder):
            print(f"Creating folder {each.folder} for panoptic segmentation PNGs")
        print(f"Corresponding segmentations in .png format {saved} {each.folder}")
        batch = Batch()
        batch.convert(each)
        batch.run(progress=preparing.Percent(".2f"))
        print(f"\nSaving the json file {each.json_path}")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser()
    option = parser.add_argument
    option("--dataset-folder", dest="cityscapesPath", help="default: $CITYSCAPES_DATASET/gtFine")
    option("--output-folder", dest="outputFolder", help="default: the dataset folder")
    option(
        "--use-train-id",
        dest="useTrainId",
        action="store_true",
        help="use train ids as the category ids",
    )
    option(
        "--set-names",
        dest="setNames",
        nargs="+",
        default=_SPLITS,
        help="the splits to convert; default: val train test",
    )
    with namespace.exiting_on_error():
        convert2panoptic(**vars(parser.parse_args(argv)))


if namespace.should_call_main(globals()):
    main()
