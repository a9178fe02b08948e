"""Handles images whose size differs from the one that is expected."""

from cseval_fast._core import LabelMap
from cseval_fast.base.errors import refusal


def fitted(
    runs: LabelMap,
    size: tuple[int, int],
    path: str,
    resize: bool | None,
    size_of: str = "its ground truth",
) -> LabelMap:
    """Return `runs` at `size`, resizing them if `resize` allows it. Otherwise raise InputError.

    Pass `resize=None` if the user has no such option, so that the message does not suggest it.
    `size_of` names what has the right size.
    """
    if runs.size == size:
        return runs
    if runs.size == size[::-1]:
        remedy = "it is transposed: arrays are height × width"
    elif resize:
        return runs.resized(*size)
    else:
        remedy = "save it at that size" + ("" if resize is None else ", or pass `resize=True`")
    found, wanted = ("{}x{}".format(*each) for each in (runs.size, size))
    raise refusal(path, f"is {found}, but {size_of} is {wanted}; {remedy}")
