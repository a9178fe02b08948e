"""mmdetection's instance and panoptic metrics. A config names them by their full paths."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from mmengine.logging import MMLogger
from mmengine.registry import METRICS

from cseval_fast._core import LabelMap, renumbered
from cseval_fast.base.files import File
from cseval_fast.base.output import write_text
from cseval_fast.base.text_files import read_json
from cseval_fast.frameworks.common import ScorerOptions, integer_masks, shared_truth, stem_of
from cseval_fast.frameworks.mmengine import ScorerMetric, split_folder
from cseval_fast.frameworks.panoptic import (
    SegmentImageWriter,
    category_table,
    percent_qualities,
    true_categories,
)
from cseval_fast.images.decoding import read_image
from cseval_fast.images.overlaps import value_counts
from cseval_fast.tasks.instance.result import InstanceResult
from cseval_fast.tasks.instance.scorer import InstanceScorer
from cseval_fast.tasks.instance.writer import InstanceWriter
from cseval_fast.tasks.panoptic.documents import listed_categories
from cseval_fast.tasks.panoptic.result import PanopticResult
from cseval_fast.tasks.panoptic.scorer import PanopticScorer
from cseval_fast.tasks.panoptic.segments import Category

__all__ = ["CityScapesMetric", "CocoPanopticMetric"]

_INSTANCE_OFFSET = 1000
"""mmdetection packs a panoptic id as class + 1000 × instance."""
_COLOR_BITS = 0xFFFFFF


def _check_storage(
    writes: bool, outfile_prefix: str | None, file_client_args: Any, backend_args: Any
) -> None:
    if writes and outfile_prefix is None:
        raise ValueError("format_only and keep_results write files; pass outfile_prefix for them")
    for name, given in (("file_client_args", file_client_args), ("backend_args", backend_args)):
        if given and given.get("backend") not in ("local", "disk"):
            raise ValueError(f"{name} names remote storage; copy the truth to a local folder")


class CityScapesMetric(ScorerMetric):
    """Stands in for `mmdet.evaluation.CityScapesMetric`, and returns the same keys and values.

    Args:
        outfile_prefix: the predictions are written to its folder "results", if `keep_results` or
            `format_only` is set.
        seg_prefix, collect_device: accepted for the original's configs, and not used. As in the
            original, the truth is found from each sample's `img_path`.
        format_only: write the predictions, and do not score them.
        prefix: what the keys start with; by default "cityscapes".
        dump_matches: only logs a warning, since no matches.json is written.
        file_client_args, backend_args: must not name remote storage.
        keep_results: write the predictions, too.
        scorer_options: further arguments for the `InstanceScorer`.

    Attributes:
        result: the whole `InstanceResult` of the last validation.
    """

    default_prefix = "cityscapes"

    def __init__(
        self,
        outfile_prefix: str | None = None,
        seg_prefix: str | None = None,
        format_only: bool = False,
        collect_device: str = "cpu",
        prefix: str | None = None,
        dump_matches: bool = False,
        file_client_args: Mapping[str, Any] | None = None,
        backend_args: Mapping[str, Any] | None = None,
        *,
        keep_results: bool = False,
        scorer_options: ScorerOptions = None,
    ) -> None:
        super().__init__(collect_device, prefix, format_only, keep_results, scorer_options)
        _check_storage(self.keep_results, outfile_prefix, file_client_args, backend_args)
        self.outfile_prefix = os.path.join(outfile_prefix or "", "results")
        self.seg_prefix = seg_prefix
        if dump_matches:
            MMLogger.get_current_instance().warning(
                "dump_matches has no effect here; the original class writes matches.json."
            )

    def _truth_of(self, sample: Mapping[str, Any]) -> str:
        return split_folder(os.fspath(sample["img_path"]).replace("leftImg8bit", "gtFine"))

    def _new_scorer(self, truth: str | None) -> InstanceScorer:
        gt, classes = shared_truth(str(truth), "cityscapes"), self.dataset_meta["classes"]
        return InstanceScorer(gt=gt, pred_ids=classes, **self.scorer_options)

    @staticmethod
    def _prediction(sample: Mapping[str, Any]) -> dict[str, Any]:
        found = sample["pred_instances"]
        return {
            "masks": integer_masks(found["masks"]),
            "labels": found["labels"],
            # Mask Scoring R-CNN rates its masks apart from its boxes.
            "scores": found["mask_scores" if "mask_scores" in found else "scores"],
            "frame": sample["img_path"],
        }

    def _update(self, scorer: InstanceScorer, sample: Mapping[str, Any]) -> None:
        scorer.update(**self._prediction(sample))

    def _new_writer(self) -> InstanceWriter:
        folder = os.path.expanduser(self.outfile_prefix)
        return InstanceWriter(folder, pred_ids=self.dataset_meta["classes"])

    def _write(self, writer: InstanceWriter, sample: Mapping[str, Any]) -> None:
        prediction, stem = self._prediction(sample), stem_of(sample["img_path"])
        classes = [self.dataset_meta["classes"][each] for each in prediction["labels"].tolist()]
        names = [f"{stem}_{index}_{name}" for index, name in enumerate(classes)]
        writer.write(**prediction, name=f"{stem}_pred", mask_names=names)

    def _scores(self, result: InstanceResult) -> dict[str, float]:
        return {"mAP": result.ap, "AP@50": result.ap50}


class CocoPanopticMetric(ScorerMetric):
    """Stands in for `mmdet.evaluation.CocoPanopticMetric`, and returns the same keys and values.

    Args:
        ann_file: the truth's JSON file. Without it, each sample's `segments_info` is the truth.
        seg_prefix: the folder of the truth's images.
        classwise, nproc, collect_device: accepted for the original's configs, and not used. The
            classes' scores are always logged.
        format_only: write the predictions, and do not score them.
        outfile_prefix: the predictions are written to PREFIX.panoptic.json and the folder
            PREFIX.panoptic, if `keep_results` or `format_only` is set.
        file_client_args, backend_args: must not name remote storage.
        prefix: what the keys start with; by default "coco_panoptic".
        keep_results: write the predictions, too.
        scorer_options: further arguments for the `PanopticScorer`.

    Attributes:
        result: the whole `PanopticResult` of the last validation.
    """

    default_prefix = "coco_panoptic"

    def __init__(
        self,
        ann_file: str | None = None,
        seg_prefix: str | None = None,
        classwise: bool = False,
        format_only: bool = False,
        outfile_prefix: str | None = None,
        nproc: int = 32,
        file_client_args: Mapping[str, Any] | None = None,
        backend_args: Mapping[str, Any] | None = None,
        collect_device: str = "cpu",
        prefix: str | None = None,
        *,
        keep_results: bool = False,
        scorer_options: ScorerOptions = None,
    ) -> None:
        super().__init__(collect_device, prefix, format_only, keep_results, scorer_options)
        _check_storage(self.keep_results, outfile_prefix, file_client_args, backend_args)
        if ann_file and seg_prefix is None and not format_only:
            raise ValueError("ann_file needs seg_prefix, the folder of the truth's images")
        self.ann_file, self.seg_prefix, self.outfile_prefix = ann_file, seg_prefix, outfile_prefix
        self.classwise = classwise
        self._true_runs: dict[str, LabelMap] = {}

    def _categories(self) -> dict[int, Category]:
        if not self.ann_file:
            classes, things = self.dataset_meta["classes"], self.dataset_meta["thing_classes"]
            return {index: Category(name, name in things) for index, name in enumerate(classes)}
        if not self.format_only:
            return true_categories(shared_truth(self.ann_file), str(self.seg_prefix))
        # The file of a test split has categories, but neither annotations nor their images.
        return listed_categories(read_json(File(self.ann_file)).get("categories"), self.ann_file)

    def _class_names(self, categories: Mapping[int, Category]) -> dict[int, str]:
        """As in the original, the classes take the order of the file, and not of the dataset."""
        classes = self.dataset_meta["classes"]
        return dict(enumerate(name for name, _ in categories.values() if name in classes))

    def _truth_of(self, sample: Mapping[str, Any]) -> str | None:
        return self.ann_file or None

    def _new_scorer(self, truth: str | None) -> PanopticScorer:
        categories = self._categories()
        own: dict[str, Any] = (
            {"gt": shared_truth(truth), "gt_folder": self.seg_prefix}
            if truth
            else {"gt_ids": "label", "labels": category_table(categories)}
        )
        names = self._class_names(categories)
        return PanopticScorer(**own, pred_ids=names, ignore_index=None, **self.scorer_options)

    def _prediction(self, sample: Mapping[str, Any]) -> dict[str, Any]:
        found, classes = sample["pred_panoptic_seg"], len(self.dataset_meta["classes"])
        voids = (classes, found.get("ignore_index", classes))

        def class_of(segment: int) -> int | None:
            value = segment % _INSTANCE_OFFSET
            return None if value in voids else value

        return {"pred": found["sem_seg"][0], "pred_segments": class_of}

    def _update(self, scorer: PanopticScorer, sample: Mapping[str, Any]) -> None:
        truth = {} if self.ann_file else self._own_truth(sample)
        scorer.update(**truth, **self._prediction(sample), frame=sample["img_id"])

    def _own_truth(self, sample: Mapping[str, Any]) -> dict[str, Any]:
        """The truth of a sample that brings its own list of segments."""
        if self.seg_prefix is None or self.outfile_prefix is not None:
            path = os.fspath(sample["seg_map_path"])
        else:
            path = os.path.join(self.seg_prefix, f"{stem_of(sample['img_path'])}.png")
        if (runs := self._true_runs.get(path)) is None:
            image = read_image(File(path))
            runs = image.runs
            if image.has_alpha:
                runs = renumbered(runs, {v: v & _COLOR_BITS for v in value_counts(runs, path)})
            runs.shrink()
            self._true_runs[path] = runs
        classes, things = self.dataset_meta["classes"], self.dataset_meta["thing_classes"]
        segments = [
            {
                "id": each["id"],
                "category_id": each["category"],
                # The dataset marks a crowd by denying that it is a thing.
                "iscrowd": classes[each["category"]] in things and not each["is_thing"],
            }
            for each in sample["segments_info"]
        ]
        ids = np.frombuffer(runs.expand(), np.int32).reshape(runs.size[::-1])
        return {"gt": ids, "gt_segments": segments}

    def _new_writer(self) -> SegmentImageWriter:
        categories = self._categories()
        folder = f"{self.outfile_prefix}.panoptic"
        return SegmentImageWriter(folder, categories, self._class_names(categories))

    def _write(self, writer: SegmentImageWriter, sample: Mapping[str, Any]) -> Any:
        stem = stem_of(sample["img_path"])
        return writer.annotate(sample["img_id"], stem, **self._prediction(sample))

    def _write_annotations(self, annotations: list[Any]) -> None:
        write_text(f"{self.outfile_prefix}.panoptic.json", json.dumps({"annotations": annotations}))

    def _scores(self, result: PanopticResult) -> dict[str, float]:
        return percent_qualities(result)


# The originals' names are taken in mmdetection's registry, which is searched first.
METRICS.register_module("FastCityScapesMetric", module=CityScapesMetric)
METRICS.register_module("FastCocoPanopticMetric", module=CocoPanopticMetric)
