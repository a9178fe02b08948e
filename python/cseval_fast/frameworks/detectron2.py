"""detectron2's Cityscapes and panoptic evaluators, which Mask2Former uses too."""

import json
import logging
import os
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

from detectron2.data import MetadataCatalog
from detectron2.evaluation import DatasetEvaluator
from detectron2.utils import comm
from detectron2.utils.file_io import PathManager

from cseval_fast.base.errors import listing, refusal
from cseval_fast.base.files import File
from cseval_fast.base.output import write_text
from cseval_fast.base.terminal import plural
from cseval_fast.base.text_files import read_json
from cseval_fast.frameworks.common import (
    ScorerOptions,
    extra_scores,
    integer_masks,
    logged_result,
    shared_truth,
    stem_of,
)
from cseval_fast.frameworks.panoptic import SegmentImageWriter, percent_qualities, true_categories
from cseval_fast.tasks.ground_truth import GroundTruth
from cseval_fast.tasks.instance.result import InstanceResult
from cseval_fast.tasks.instance.scorer import InstanceScorer
from cseval_fast.tasks.panoptic.result import PanopticResult
from cseval_fast.tasks.panoptic.scorer import PanopticScorer
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scorer import PixelScorer

__all__ = ["COCOPanopticEvaluator", "CityscapesInstanceEvaluator", "CityscapesSemSegEvaluator"]

# detectron2 gives handlers only to the loggers below its own name.
_LOGGER = logging.getLogger("detectron2.evaluation.cseval_fast")
_VOID = -1


class _ScorerEvaluator(DatasetEvaluator, ABC):
    """An evaluator that scores each output as it arrives, and keeps only its counts."""

    _task: str
    """The key under which detectron2 expects the scores."""

    def __init__(self, dataset_name: str, *, scorer_options: ScorerOptions = None) -> None:
        self._metadata = MetadataCatalog.get(dataset_name)
        self._options = dict(scorer_options or {})
        self._scorer = self._new_scorer()
        self.result: Any = None

    def _cityscapes_truth(self) -> GroundTruth:
        return shared_truth(PathManager.get_local_path(self._metadata.gt_dir), "cityscapes")

    @abstractmethod
    def _new_scorer(self) -> Any: ...

    @abstractmethod
    def _update(self, sample: Mapping[str, Any], output: Mapping[str, Any]) -> None: ...

    @abstractmethod
    def _scores(self, result: Any) -> dict[str, float]:
        """The scores under the original's keys."""

    def reset(self) -> None:
        self._scorer.reset()

    def process(
        self, inputs: Sequence[Mapping[str, Any]], outputs: Sequence[Mapping[str, Any]]
    ) -> None:
        for sample, output in zip(inputs, outputs, strict=True):
            self._update(sample, output)

    def evaluate(self) -> dict[str, dict[str, float]] | None:
        """Return the scores of all ranks on the main one, and None on the others.

        Raises:
            InputError: if a frame of the truth has no prediction.
        """
        by_rank = comm.gather(self._scorer.counts())
        if not comm.is_main_process():
            return None
        scorer = self._scorer.emptied()
        # A frame that a sampler has repeated counts once, even if a GPU gave it other values.
        scorer.add_counts(list(dict(each for counts in by_rank[::-1] for each in counts).items()))
        if missing := scorer.missing_frames():
            found = f"has no prediction for {plural(len(missing), 'frame')} of the truth"
            raise refusal(type(self).__name__, f"{found}: {listing(missing, 3)}; pass them all")
        self.result = logged_result(scorer, _LOGGER)
        scores = self._scores(self.result) | extra_scores(self.result, self._options)
        return OrderedDict({self._task: scores})


class CityscapesSemSegEvaluator(_ScorerEvaluator):
    """Stands in for detectron2's class of this name, and returns the same keys and values.

    Args:
        dataset_name: a dataset whose metadata has `gt_dir`.
        scorer_options: further arguments for the `PixelScorer`.

    Attributes:
        result: the whole `PixelResult` of the last validation, on the main rank.
    """

    _task = "sem_seg"

    def _new_scorer(self) -> PixelScorer:
        return PixelScorer(gt=self._cityscapes_truth(), **{"pred_ids": "train", **self._options})

    def _update(self, sample: Mapping[str, Any], output: Mapping[str, Any]) -> None:
        self._scorer.update(pred=output["sem_seg"], frame=sample["file_name"])

    def _scores(self, result: PixelResult) -> dict[str, float]:
        return {
            "IoU": 100 * result.iou_class,
            "iIoU": 100 * result.iiou_class,
            "IoU_sup": 100 * result.iou_category,
            "iIoU_sup": 100 * result.iiou_category,
        }


class CityscapesInstanceEvaluator(_ScorerEvaluator):
    """Stands in for detectron2's class of this name, and returns the same keys and values.

    Args:
        dataset_name: a dataset whose metadata has `gt_dir` and `thing_classes`.
        scorer_options: further arguments for the `InstanceScorer`.

    Attributes:
        result: the whole `InstanceResult` of the last validation, on the main rank.
    """

    _task = "segm"

    def _new_scorer(self) -> InstanceScorer:
        classes = self._metadata.thing_classes
        return InstanceScorer(gt=self._cityscapes_truth(), pred_ids=classes, **self._options)

    def _update(self, sample: Mapping[str, Any], output: Mapping[str, Any]) -> None:
        masks, labels, scores = [], [], []
        if len(found := output.get("instances", ())):
            masks, labels, scores = found.pred_masks, found.pred_classes, found.scores
        self._scorer.update(
            masks=integer_masks(masks), labels=labels, scores=scores, frame=sample["file_name"]
        )

    def _scores(self, result: InstanceResult) -> dict[str, float]:
        return {"AP": 100 * result.ap, "AP50": 100 * result.ap50}


class COCOPanopticEvaluator(_ScorerEvaluator):
    """Stands in for detectron2's class of this name, and returns the same keys and values.

    Args:
        dataset_name: a dataset whose metadata has `panoptic_json` and `panoptic_root`.
        output_dir: if given, predictions.json is written there, and its images to "predictions".
        scorer_options: further arguments for the `PanopticScorer`.

    Attributes:
        result: the whole `PanopticResult` of the last validation, on the main rank.
    """

    _task = "panoptic_seg"

    def __init__(
        self,
        dataset_name: str,
        output_dir: str | None = None,
        *,
        scorer_options: ScorerOptions = None,
    ) -> None:
        super().__init__(dataset_name, scorer_options=scorer_options)
        things = self._metadata.thing_dataset_id_to_contiguous_id
        stuff = self._metadata.stuff_dataset_id_to_contiguous_id
        self._thing_ids = {value: category for category, value in things.items()}
        self._stuff_ids = {value: category for category, value in stuff.items()}
        self._folder = output_dir and os.path.join(output_dir, "predictions")
        self._writer: SegmentImageWriter | None = None
        self._annotations: list[Any] = []

    def _new_scorer(self) -> PanopticScorer:
        self._truth = shared_truth(PathManager.get_local_path(self._metadata.panoptic_json))
        folder = PathManager.get_local_path(self._metadata.panoptic_root)
        categories = true_categories(self._truth, folder)
        self._names = {each: category.name for each, category in categories.items()}
        return PanopticScorer(
            gt=self._truth,
            gt_folder=folder,
            pred_ids=self._names,
            ignore_index=None,
            **self._options,
        )

    def _category(self, value: int, is_thing: bool | None) -> int:
        """Return the truth's id. A segment that does not say `isthing` has that id already."""
        if is_thing is None:
            return value
        ids, kind = (self._thing_ids, "thing") if is_thing else (self._stuff_ids, "stuff")
        if value not in ids:
            message = f"has the {kind} class {value}, which the dataset's metadata lacks"
            raise refusal("panoptic_seg", f"{message}; it has {listing(sorted(ids))}")
        return int(ids[value])

    def _packed_category(self, segment: int) -> int | None:
        if segment == _VOID:
            return None
        value = segment // self._metadata.label_divisor
        return self._category(value, value in self._thing_ids)

    def _listed(self, segment: Mapping[str, Any]) -> dict[str, int]:
        category = self._category(int(segment["category_id"]), segment.get("isthing"))
        return {"id": segment["id"], "category_id": category}

    def _update(self, sample: Mapping[str, Any], output: Mapping[str, Any]) -> None:
        ids, listed = output["panoptic_seg"]
        segments = self._packed_category if listed is None else list(map(self._listed, listed))
        prediction = {"pred": ids, "pred_segments": segments}
        self._scorer.update(**prediction, frame=sample["image_id"])
        if self._folder:
            if self._writer is None:
                categories = self._scorer.categories
                self._writer = SegmentImageWriter(self._folder, categories, self._names)
            stem = stem_of(sample["file_name"])
            self._annotations.append(self._writer.annotate(sample["image_id"], stem, **prediction))

    def reset(self) -> None:
        super().reset()
        self._writer, self._annotations = None, []

    def evaluate(self) -> dict[str, dict[str, float]] | None:
        """Write the files, if any are asked for, and return the scores on the main rank."""
        if self._folder:
            if self._writer:
                self._writer.close()
            by_rank = comm.gather(self._annotations)
            if comm.is_main_process():
                entries = {each["image_id"]: each for own in by_rank[::-1] for each in own}
                data = read_json(File(self._truth.path))
                assert isinstance(data, dict)
                data["annotations"] = list(entries.values())
                write_text(f"{self._folder}.json", json.dumps(data))
        return super().evaluate()

    def _scores(self, result: PanopticResult) -> dict[str, float]:
        return percent_qualities(result)
