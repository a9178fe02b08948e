"""What the evaluators of all frameworks share."""

import logging
import os
import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from cseval_fast.base.errors import InputWarning
from cseval_fast.base.files import StrPath
from cseval_fast.images.arrays import is_tensor
from cseval_fast.tasks import task_named
from cseval_fast.tasks.ground_truth import GroundTruth
from cseval_fast.tasks.result import Result
from cseval_fast.tasks.scorer import Scorer

ScorerOptions = Mapping[str, Any] | None
"""Further arguments for an evaluator's scorer, such as `threads`."""


def shared_truth(path: StrPath, dataset: str | None = None) -> GroundTruth:
    """Return the same `GroundTruth` to every evaluator that names `path`.

    Frameworks may build a new evaluator for each validation, and that must not decode anew.
    """
    return _recent_truth(os.path.abspath(path), dataset)


@lru_cache(maxsize=8)
def _recent_truth(path: str, dataset: str | None) -> GroundTruth:
    return GroundTruth(path, dataset=dataset)


def stem_of(path: StrPath) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def logged_result(scorer: Scorer[Any], logger: logging.Logger | None) -> Any:
    """Compute the result, and send its table and its warnings to `logger` if there is one."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", InputWarning)
        result = scorer.compute()  # type: ignore[attr-defined]
    if logger:
        logger.info("%s", task_named(result.task).describe(result))
        for text in result.deviations:
            logger.warning("Not the official protocol: %s.", text)
        for text in result.cautions:
            logger.warning("%s.", text[0].upper() + text[1:])
    return result


def extra_scores(result: Result, options: Mapping[str, Any]) -> dict[str, float]:
    """An evaluator returns more than its original's keys only if `measures` asks for more."""
    return result.further_means() if options.get("measures") else {}


class IntegerMasks(Sequence[Any]):
    """Float masks, such as Mask2Former's, cut to integers as the frameworks cut them.

    A mask is converted only when it is read, so that its copy stays in the processor's cache.
    """

    def __init__(self, masks: Any) -> None:
        self._masks = masks

    def __len__(self) -> int:
        return len(self._masks)

    def __getitem__(self, index: Any) -> Any:
        return self._masks[index].detach().numpy().astype("uint8")


def integer_masks(masks: Any) -> Any:
    if not is_tensor(masks) or not masks.is_floating_point():
        return masks
    # NumPy releases the GIL and starts no threads of its own, but it has no bfloat16.
    is_plain = masks.is_cpu and masks.element_size() >= 4
    return IntegerMasks(masks) if is_plain else masks.byte()
