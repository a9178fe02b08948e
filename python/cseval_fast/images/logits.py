"""One frame's logits to runs of the best class, enlarged bilinearly if they are small."""

from typing import Any

from cseval_fast._core import LabelMap, upsampled_runs
from cseval_fast.base.errors import refusal
from cseval_fast.images import arrays


def best_class_runs(
    planes: Any, size: tuple[int, int], align_corners: bool, threads: int
) -> LabelMap:
    """Each pixel's first best class, once `planes` are enlarged to `size`, a width and a height.

    `planes` is classes × height × width, as `arrays.adopt` returns it. The labels are those of
    torch's float32 `interpolate` and `argmax`, except where the two best values are within
    rounding. An infinity counts as a finite number that outweighs all others, so it never
    blends into NaN.
    """
    if arrays.is_on_device(planes):
        from cseval_fast.images.devices import upsampled_classes

        return LabelMap(upsampled_classes(planes, size, align_corners).numpy())
    array, float_format = arrays.host_values(planes, "pred")
    try:
        return upsampled_runs(array, float_format, *size, align_corners, threads)
    except ValueError as error:
        raise refusal("pred", str(error)) from None
