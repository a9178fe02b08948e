"""Images whose size is not that of their ground truth."""

from cseval_fast._core import LabelMap
from cseval_fast.base.errors import refusal


def fitted(runs: LabelMap, size: tuple[int, int], path: str, resize: bool | None) -> LabelMap:
    """`runs` at `size`. `resize` is None where resizing is not on offer."""
    if runs.size == size:
        return runs
    if runs.size == size[::-1]:
        remedy = "it is transposed: arrays are height × width"
    elif resize:
        return runs.resized(*size)
    else:
        remedy = "save it at that size" + ("" if resize is None else ", or pass `resize=True`")
    found, wanted = ("{}x{}".format(*each) for each in (runs.size, size))
    raise refusal(path, f"is {found}, but its ground truth is {wanted}; {remedy}")
