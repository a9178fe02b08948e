"""For Hugging Face Transformers: a `compute_metrics`, and Mask2Former's output for the scorers."""

import logging
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from cseval_fast.base.errors import refusal
from cseval_fast.base.files import StrPath
from cseval_fast.frameworks.common import extra_scores, integer_masks, logged_result
from cseval_fast.labels.numberings import Ids
from cseval_fast.tasks.ground_truth import GroundTruth
from cseval_fast.tasks.pixel.scorer import PixelScorer

__all__ = ["SemanticMetrics", "instance_arguments", "panoptic_arguments"]

_LOGGER = logging.getLogger("transformers.cseval_fast")


class SemanticMetrics:
    """A `compute_metrics` for the Trainer, which scores small logits such as SegFormer's.

    With `batch_eval_metrics=True` in the Trainer's arguments, no logits outlive their batch. It
    returns the means of a `PixelResult`, such as "iou_class", and leaves out those that are NaN.

    Args:
        pred_ids: the classes of the logits, as for `PixelScorer`.
        gt, frames: a `GroundTruth` or its path, and the name or path of each sample of the
            evaluation set, in order. They give the official scores, with iIoU. Without them, the
            Trainer's labels are the truth, in the numbering of `pred_ids`.
        class_metrics: return each class's scores, too.
        scorer_options: further arguments for the `PixelScorer`, such as `labels` or `gt_ids`.

    Attributes:
        result: the whole `PixelResult` of the last evaluation.
    """

    def __init__(
        self,
        *,
        pred_ids: Ids,
        gt: GroundTruth | StrPath | None = None,
        frames: Sequence[Any] | None = None,
        class_metrics: bool = False,
        **scorer_options: Any,
    ) -> None:
        if (gt is None) != (frames is None):
            raise TypeError("pass gt= and frames= together, since a Trainer does not name frames")
        defaults = {"upsample": "bilinear", "gt_ids": pred_ids if gt is None else None}
        self._options: dict[str, Any] = defaults | scorer_options
        self._scorer = PixelScorer(gt=gt, pred_ids=pred_ids, **self._options)
        self._frames = None if frames is None else list(frames)
        self._class_metrics, self._seen = class_metrics, 0
        self.result: Any = None

    def __call__(self, prediction: Any, compute_result: bool = True) -> dict[str, float]:
        """Add an `EvalPrediction`. With `compute_result`, return the scores and start afresh."""
        try:
            self._update(prediction.predictions, prediction.label_ids)
            if compute_result and self._frames is not None and self._seen < len(self._frames):
                raise self._miscount()
        except BaseException:
            self.reset()
            raise
        if not compute_result:
            return {}
        self.result = logged_result(self._scorer, _LOGGER)
        self.reset()
        scores = self.result.metrics() if self._class_metrics else self.result.means()
        scores |= extra_scores(self.result, self._options)
        return {name: float(score) for name, score in scores.items() if not np.isnan(score)}

    def _update(self, logits: Any, labels: Any) -> None:
        if isinstance(logits, tuple):  # Hidden states and attentions follow the logits.
            logits = logits[0]
        start, self._seen = self._seen, self._seen + len(logits)
        if self._frames is None:
            self._scorer.update(gt=labels, pred=logits)
        elif self._seen > len(self._frames):
            raise self._miscount()
        else:
            self._scorer.update(pred=logits, frame=self._frames[start : self._seen])

    def _miscount(self) -> Exception:
        found = (
            f"has {len(self._frames or ()):,} names, but the Trainer gave {self._seen:,} samples"
        )
        return refusal("frames", f"{found}; list each sample of the evaluation set, in order")

    def reset(self) -> None:
        """Forget the batches so far. Only an evaluation that was interrupted needs this."""
        self._scorer.reset()
        self._seen = 0


def instance_arguments(output: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments of `InstanceScorer.update` or `InstanceWriter.write` for one frame.

    Args:
        output: an item of `post_process_instance_segmentation`. Call that with
            `return_binary_maps=True`, or else later masks cut holes into earlier ones.
    """
    maps, segments = output["segmentation"], output["segments_info"]
    if isinstance(maps, list):
        message = "holds run lengths that name no segment; leave return_coco_annotation out"
        raise refusal("segmentation", message)
    is_stack = bool(segments) and maps.ndim == 3
    return {
        "masks": integer_masks(maps) if is_stack else [maps == each["id"] for each in segments],
        "labels": [each["label_id"] for each in segments],
        "scores": [each["score"] for each in segments],
    }


def panoptic_arguments(output: Mapping[str, Any], fuse: Collection[int] = ()) -> dict[str, Any]:
    """Return the arguments of `PanopticScorer.update` or `PanopticWriter.write` for one frame.

    Args:
        output: an item of `post_process_panoptic_segmentation`.
        fuse: the classes whose segments are joined into one, which are usually the stuff. It
            replaces `label_ids_to_fuse`, which can give two classes the same segment id.

    Raises:
        InputError: if segments of two classes have the same id.
    """
    ids, segments = output["segmentation"], output["segments_info"]
    classes: dict[int, int] = {}
    first: dict[int, int] = {}
    for each in segments:
        segment, label = each["id"], each["label_id"]
        if classes.setdefault(segment, label) != label:
            found = f"gives the id {segment} to the classes {classes[segment]} and {label}"
            remedy = "pass label_ids_to_fuse=set() to Transformers, and those classes as `fuse=`"
            raise refusal("segments_info", f"{found}; {remedy}")
        first.setdefault(label, segment)
    ids = ids.int()  # A frame without segments comes as floats.
    for segment, label in classes.items():
        if label in fuse and segment != first[label]:
            ids = ids.masked_fill(ids == segment, first[label])
    return {"pred": ids, "pred_segments": classes.get}
