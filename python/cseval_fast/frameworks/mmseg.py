"""mmsegmentation's Cityscapes metric. A config names it by its full path."""

from collections.abc import Mapping
from typing import Any

from mmengine.registry import METRICS

from cseval_fast.frameworks.common import ScorerOptions, shared_truth, stem_of
from cseval_fast.frameworks.mmengine import ScorerMetric, split_folder
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scorer import PixelScorer
from cseval_fast.tasks.pixel.writer import PixelWriter

__all__ = ["CityscapesMetric"]


class CityscapesMetric(ScorerMetric):
    """Stands in for `mmseg.evaluation.CityscapesMetric`, and returns the same keys and values.

    Args:
        output_dir: where the predictions are written, if `keep_results` or `format_only` is set.
        ignore_index, collect_device, kwargs: accepted for the original's configs, and not used.
        format_only: write the predictions, and do not score them.
        keep_results: write the predictions, too.
        prefix: what the keys start with.
        scorer_options: further arguments for the `PixelScorer`.

    Attributes:
        result: the whole `PixelResult` of the last validation.
    """

    def __init__(
        self,
        output_dir: str | None = None,
        ignore_index: int = 255,
        format_only: bool = False,
        keep_results: bool = False,
        collect_device: str = "cpu",
        prefix: str | None = None,
        *,
        scorer_options: ScorerOptions = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(collect_device, prefix, format_only, keep_results, scorer_options)
        if self.keep_results and output_dir is None:
            raise ValueError("format_only and keep_results write files; pass output_dir for them")
        self.output_dir, self.ignore_index = output_dir, ignore_index

    def _truth_of(self, sample: Mapping[str, Any]) -> str:
        return split_folder(sample["seg_map_path"])

    def _new_scorer(self, truth: str | None) -> PixelScorer:
        # The original applies the rules of Cityscapes to every dataset.
        gt = shared_truth(str(truth), "cityscapes")
        return PixelScorer(gt=gt, **{"pred_ids": "train", **self.scorer_options})

    def _update(self, scorer: PixelScorer, sample: Mapping[str, Any]) -> None:
        scorer.update(pred=sample["pred_sem_seg"]["data"][0], frame=sample["seg_map_path"])

    def _new_writer(self) -> PixelWriter:
        pred_ids = self.scorer_options.get("pred_ids", "train")
        return PixelWriter(str(self.output_dir), pred_ids=pred_ids)

    def _write(self, writer: PixelWriter, sample: Mapping[str, Any]) -> None:
        path = sample["img_path"]
        writer.write(pred=sample["pred_sem_seg"]["data"][0], frame=path, name=stem_of(path))

    def _scores(self, result: PixelResult) -> dict[str, float]:
        return {
            "averageScoreCategories": result.iou_category,
            "averageScoreInstCategories": result.iiou_category,
        }


# The original's name is taken in mmsegmentation's registry, which is searched first.
METRICS.register_module("FastCityscapesMetric", module=CityscapesMetric)
