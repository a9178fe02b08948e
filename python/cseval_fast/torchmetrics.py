"""The pixel scorer as a torchmetrics Metric. Needs the `torch` extra."""

import io
import pickle
from typing import Any

from cseval_fast.base.errors import missing_extra
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scorer import PixelScorer
from cseval_fast.tasks.pixel.scores import MEANS

try:
    import torch
    from torchmetrics import Metric
except ModuleNotFoundError as error:
    _message = missing_extra(__name__, "torchmetrics", "torch")
    raise ModuleNotFoundError(_message, name=error.name) from error

_FIELDS = (*MEANS, "pixel_accuracy")


class PixelMetric(Metric):
    """Takes the arguments of `PixelScorer`, and those of `torchmetrics.Metric`.

    Processes exchange their frames' counts, so with frame names a sampler's padding counts once.
    """

    is_differentiable = False
    higher_is_better = True
    full_state_update = False
    counts: Any

    def __init__(self, *, gt_ids: Any, pred_ids: Any, **options: Any) -> None:
        own = {"ignore_index", "labels", "channel_axis", "threads"} & options.keys()
        scorer_options = {name: options.pop(name) for name in own}
        super().__init__(**options)
        self._empty = PixelScorer(gt_ids=gt_ids, pred_ids=pred_ids, **scorer_options)
        # Pickled counts, as bytes. Pickles mark their own end, so they can be joined.
        self.add_state("counts", default=[], dist_reduce_fx="cat")

    def update(self, *, gt: Any, pred: Any, instances: Any = None, frame: Any = None) -> None:
        """As `PixelScorer.update`."""
        scorer = self._empty.emptied()
        scorer.update(gt=gt, pred=pred, instances=instances, frame=frame)
        self.counts.append(_as_tensor(scorer.counts()))

    def sync(self, *args: Any, **options: Any) -> None:
        # Every process must offer bytes on the group's device, even one that saw no frame.
        if isinstance(self.counts, list) and not self._is_synced:
            self.counts = [
                torch.cat(
                    [each.to("cpu", torch.uint8) for each in self.counts] or [_as_tensor([])]
                ).to(self.device)
            ]
        super().sync(*args, **options)

    def compute(self) -> dict[str, torch.Tensor]:
        """The four means and the pixel accuracy, over all processes."""
        result = self._result()
        # Apple's GPUs have no float64.
        kind = torch.float32 if self.device.type == "mps" else torch.float64
        return {
            name: torch.tensor(getattr(result, name), dtype=kind, device=self.device)
            for name in _FIELDS
        }

    def result(self) -> PixelResult:
        """Everything, over all processes. Like `compute`, every process must call it."""
        with self.sync_context(dist_sync_fn=self.dist_sync_fn, should_sync=self._to_sync):
            return self._result()

    def _result(self) -> PixelResult:
        scorer = self._empty.emptied()
        for part in self.counts if isinstance(self.counts, list) else [self.counts]:
            # `set_dtype` turns the state into floats, all kinds of which hold a byte exactly.
            stream = io.BytesIO(part.to("cpu", torch.uint8).numpy().tobytes())
            while stream.tell() < len(part):
                scorer.add_counts(_CountsReader(stream).load())
        return scorer.compute()


class _CountsReader(pickle.Unpickler):
    """The state may come from a checkpoint, so nothing but tables is loaded from it."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) != ("cseval_fast._core", "OverlapTable"):
            raise pickle.UnpicklingError(f"{module}.{name} has no place in a metric's counts")
        return super().find_class(module, name)


def _as_tensor(counts: object) -> torch.Tensor:
    return torch.frombuffer(bytearray(pickle.dumps(counts)), dtype=torch.uint8)
