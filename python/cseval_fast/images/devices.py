"""Tensors on a GPU: reduced there to a byte a pixel, so that little is copied."""

from typing import Any

import torch

from cseval_fast.base.errors import refusal

VOID_BYTE = 255
"""Stands for `ignore_index` among narrowed values."""


def best_classes(planes: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each pixel's first best class, and whether any score is NaN."""
    # Not every device passes NaN on through a maximum, so the scores themselves are looked at.
    return planes.detach().argmax(dim=1), planes.isnan().any()


def narrowed(
    ids: torch.Tensor, ignore_index: int | None, has_nan: Any = None
) -> torch.Tensor | None:
    """`ids` as bytes on the host, or None if some value would not survive that."""
    wide = ids if ids.dtype in (torch.int32, torch.int64) else ids.to(torch.int64)
    is_unfit = (wide < 0) | (wide >= VOID_BYTE)
    if ignore_index is not None:
        is_void = wide == ignore_index
        is_unfit &= ~is_void
        wide = wide.masked_fill(is_void, VOID_BYTE)
    # The flags travel with the pixels: each copy makes the host wait for the device.
    flags = torch.stack([is_unfit.any(), is_unfit.new_zeros(()) if has_nan is None else has_nan])
    packed = torch.cat([wide.to(torch.uint8).flatten(), flags.to(torch.uint8)]).cpu()
    if packed[-1]:
        raise refusal("pred", "holds NaN, so it has no best class")
    return None if packed[-2] else packed[:-2].view(ids.shape)


def upsampled_classes(
    planes: torch.Tensor, size: tuple[int, int], align_corners: bool
) -> torch.Tensor:
    """The labels that `logits.best_class_runs` describes, on the host."""
    scores = planes.detach()[None]
    if scores.shape[2:] != size[::-1]:
        scores = _enlarged(scores.float(), size, align_corners)
    classes, has_nan = best_classes(scores)
    small = narrowed(classes[0], None, has_nan)
    return classes[0].cpu() if small is None else small


def _enlarged(batch: torch.Tensor, size: tuple[int, int], align_corners: bool) -> torch.Tensor:
    """Scores at `size` whose best class is that of the blended logits. NaN stays NaN."""

    def blend(values: torch.Tensor) -> torch.Tensor:
        blended: torch.Tensor = torch.nn.functional.interpolate(
            values, size[::-1], mode="bilinear", align_corners=align_corners
        )
        return blended

    is_infinite = batch.isinf()
    if not is_infinite.any():
        return blend(batch)
    # torch would make NaN of infinity × 0. So the weights of the infinite corners are blended
    # apart, and the finite corners decide among the classes that lead in those.
    weights = blend(batch.sign().masked_fill(~is_infinite, 0))
    is_behind = weights < weights.amax(dim=1, keepdim=True)
    scores = blend(batch.masked_fill(is_infinite, 0))
    return scores.masked_fill_(is_behind & ~scores.isnan(), -torch.inf)
