"""The scorers as torchmetrics Metrics. They need the `torch` extra."""

import inspect
import io
import pickle
from collections.abc import Mapping
from typing import Any, ClassVar

from cseval_fast.base.errors import listing, missing_extra, refusal
from cseval_fast.tasks.instance.scorer import InstanceScorer
from cseval_fast.tasks.panoptic.scorer import PanopticScorer
from cseval_fast.tasks.pixel.scorer import PixelScorer
from cseval_fast.tasks.scorer import frame_names

try:
    import torch
    from torchmetrics import Metric
except ModuleNotFoundError as error:
    _message = missing_extra(__name__, "torchmetrics", "torch")
    raise ModuleNotFoundError(_message, name=error.name) from error

__all__ = ["InstanceMetric", "PanopticMetric", "PixelMetric"]

_COUNT_TYPES = {
    ("cseval_fast._core", "OverlapTable"),
    ("cseval_fast.tasks.instance.counting", "InstanceFrameCounts"),
    ("cseval_fast.tasks.instance.counting", "MaskCounts"),
    ("cseval_fast.tasks.instance.truth", "Region"),
    ("cseval_fast.tasks.panoptic.matching", "SegmentMatches"),
    ("cseval_fast.tasks.pixel.scorer", "PixelArrayCounts"),
}


class _ScorerMetric(Metric):
    """The state is each frame's counts, so a named frame that a sampler repeats counts once."""

    is_differentiable = False
    higher_is_better = True
    full_state_update = False
    plot_lower_bound, plot_upper_bound = 0.0, 1.0
    counts: Any
    _scorer_type: ClassVar[Any]
    _further_scores: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self, *, score: str | None = None, class_metrics: bool = False, **options: Any
    ) -> None:
        own = inspect.signature(self._scorer_type).parameters.keys() & options.keys()
        scorer_options = {name: options.pop(name) for name in sorted(own)}
        super().__init__(**options)
        self._empty = self._scorer_type(**scorer_options)
        self._score, self._has_class_metrics = score, class_metrics
        self._has_measures = bool(scorer_options.get("measures"))
        known = self._scores(self._empty.compute(), with_classes=True)
        if score is not None and score not in known:
            raise ValueError(f"score must be one of {listing(known, 12)}, not {score!r}")
        # A MetricCollection lets metrics share one state if theirs are equal after the first batch.
        # This text in the state keeps metrics with other options apart.
        self._mark = repr((type(self).__name__, scorer_options))
        # Pickled counts, as bytes. Pickles mark their own end, so they can be joined.
        self.add_state("counts", default=[], dist_reduce_fx="cat")

    def _count(self, *updates: dict[str, Any]) -> None:
        scorer = self._empty.emptied()
        for arguments in updates:
            scorer.update(**arguments)
        self.counts.append(_as_tensor(self._mark, scorer.counts()))

    def _copy_state_dict(self) -> dict[str, Any]:
        """torchmetrics clones the whole state in each `forward`, so an epoch takes quadratic time.

        These tensors are never changed in place, so a new list of them is copy enough.
        """
        return {"counts": self.counts[:]}

    def sync(self, *args: Any, **options: Any) -> None:
        # Every process must offer bytes on the group's device, even one that saw no frame.
        if isinstance(self.counts, list) and not self._is_synced:
            parts = [each.to("cpu", torch.uint8) for each in self.counts] or [_as_tensor([])]
            self.counts = [torch.cat(parts).to(self.device)]
        super().sync(*args, **options)

    def compute(self) -> Any:
        """The scores over all processes: a dict of tensors, or one tensor if `score` was given."""
        scores = self._scores(self._result(), self._has_class_metrics or bool(self._score))
        # Apple's GPUs have no float64.
        kind = torch.float32 if self.device.type == "mps" else torch.float64
        if self._score:
            return torch.tensor(scores[self._score], dtype=kind, device=self.device)
        return {n: torch.tensor(x, dtype=kind, device=self.device) for n, x in scores.items()}

    def _scores(self, result: Any, with_classes: bool) -> dict[str, float]:
        scores: dict[str, float] = result.means() | result.measure_means()
        scores |= {name: getattr(result, name) for name in self._further_scores}
        if self._has_measures:
            scores |= result.further_means()
        return scores | result.metrics() if with_classes else scores

    def result(self) -> Any:
        """The scorer's whole result, over all processes. Every process must call it."""
        with self.sync_context(dist_sync_fn=self.dist_sync_fn, should_sync=self._to_sync):
            return self._result()

    def plot(self, val: Any = None, ax: Any = None) -> Any:
        """Draw the present scores, or `val`: what one or several calls of `compute` returned."""
        return self._plot(val, ax)

    def _result(self) -> Any:
        scorer = self._empty.emptied()
        for part in self.counts if isinstance(self.counts, list) else [self.counts]:
            # `set_dtype` turns the state into floats, all kinds of which hold a byte exactly.
            stream = io.BytesIO(part.to("cpu", torch.uint8).numpy().tobytes())
            while stream.tell() < len(part):
                if isinstance(counts := _CountsReader(stream).load(), list):
                    scorer.add_counts(counts)
        return scorer.compute()


class PixelMetric(_ScorerMetric):
    """Takes the arguments of `PixelScorer` and those of `torchmetrics.Metric`.

    Args:
        score: the name of one score, such as "iou_class", for `compute` to return alone.
        class_metrics: whether `compute` also returns each class's scores, such as "iou_road".
    """

    _scorer_type = PixelScorer
    _further_scores = ("pixel_accuracy",)

    def update(
        self,
        preds: Any = None,
        target: Any = None,
        *,
        pred: Any = None,
        gt: Any = None,
        instances: Any = None,
        frame: Any = None,
    ) -> None:
        """As `PixelScorer.update`. `preds` and `target` are other names for `pred` and `gt`."""
        self._count(_sides(preds, target, pred, gt) | {"instances": instances, "frame": frame})


class InstanceMetric(_ScorerMetric):
    """Takes the arguments of `InstanceScorer`, and otherwise those of `PixelMetric`."""

    _scorer_type = InstanceScorer

    def update(self, preds: Any, target: Any = None, *, frame: Any = None) -> None:
        """Add a batch.

        Args:
            preds: for each frame, a dict with its "masks", "labels" and "scores".
            target: for each frame, the values of its instanceIds image, unless the truth is held.
            frame: for each frame, its name.
        """
        if isinstance(preds, Mapping):
            preds, target = [preds], None if target is None else [target]
        truths = [None] * len(preds) if target is None else target
        if len(truths) != len(preds):
            raise refusal("target", f"has {len(truths)} frames, but preds has {len(preds)}")
        keys, updates = ("masks", "labels", "scores"), []
        for each, gt, name in zip(preds, truths, frame_names(frame, len(preds)), strict=True):
            if not isinstance(each, Mapping) or not all(key in each for key in keys):
                raise refusal("preds", f"needs a dict with {listing(keys)} for each frame")
            if isinstance(gt, Mapping):
                remedy = "pass instanceIds images, or give the metric `gt=`"
                raise refusal("target", f"holds masks, which lack void and groups; {remedy}")
            updates.append({key: each[key] for key in keys} | {"gt": gt, "frame": name})
        self._count(*updates)


class PanopticMetric(_ScorerMetric):
    """Takes the arguments of `PanopticScorer`, and otherwise those of `PixelMetric`."""

    _scorer_type = PanopticScorer

    def update(
        self,
        preds: Any = None,
        target: Any = None,
        *,
        pred: Any = None,
        gt: Any = None,
        gt_segments: Any = None,
        pred_segments: Any = None,
        frame: Any = None,
    ) -> None:
        """As `PanopticScorer.update`, with `preds` and `target` as on `PixelMetric`."""
        segments = {"gt_segments": gt_segments, "pred_segments": pred_segments}
        self._count(_sides(preds, target, pred, gt) | segments | {"frame": frame})


def _sides(preds: Any, target: Any, pred: Any, gt: Any) -> dict[str, Any]:
    if (preds is None) == (pred is None) or not (target is None or gt is None):
        raise TypeError("pass the prediction and the truth once each, as in update(preds, target)")
    return {"pred": pred if preds is None else preds, "gt": gt if target is None else target}


class _CountsReader(pickle.Unpickler):
    """The state may come from a checkpoint, so nothing but counts is loaded from it."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _COUNT_TYPES:
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a metric's counts")
        return super().find_class(module, name)


def _as_tensor(*parts: object) -> torch.Tensor:
    return torch.frombuffer(bytearray(b"".join(map(pickle.dumps, parts))), dtype=torch.uint8)
