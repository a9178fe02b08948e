"""Logits to runs of their best classes."""

from typing import Any

import numpy as np

from cseval_fast._core import LabelMap
from cseval_fast.base.errors import refusal
from cseval_fast.images import arrays


def best_class_runs(
    planes: Any, size: tuple[int, int], align_corners: bool, threads: int
) -> LabelMap:
    """`planes` is one frame as classes × height × width. `size` is a width and a height."""
    values = planes.detach().float().cpu().numpy() if arrays.is_tensor(planes) else planes
    if np.isnan(values).any():
        raise refusal("pred", "holds NaN, so it has no best class")
    for axis, new in ((2, size[0]), (1, size[1])):
        if (old := values.shape[axis]) != new:
            places = np.linspace(0, old - 1, new)
            if not align_corners:
                places = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
            low = places.astype(int)
            weights = np.expand_dims((places - low).astype("f4"), tuple(range(1, 3 - axis)))
            high = values.take(np.minimum(low + 1, old - 1), axis)
            values = values.take(low, axis) * (1 - weights) + high * weights
    return LabelMap(values.argmax(0))
