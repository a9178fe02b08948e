"""Masks, their labels and scores, and a frame's truth, from arrays."""

from collections.abc import Mapping
from math import prod
from typing import Any

from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.images import arrays
from cseval_fast.images.image import NUMBERS, Image
from cseval_fast.labels import LabelTable
from cseval_fast.labels.numberings import (
    MASK_NUMBERINGS,
    Ids,
    Numbering,
    plain_values,
    scorer_numberings,
)
from cseval_fast.tasks.instance.classes import mask_numberings
from cseval_fast.tasks.instance.masks import RunLengths, checked_label, checked_score, read_mask
from cseval_fast.tasks.instance.options import with_instance_classes
from cseval_fast.tasks.instance.truth import RegionImage, truth_image

_SMALL_MASK_PIXELS = 1 << 20


def stated_classes(
    labels: LabelTable | StrPath | None, pred_ids: Ids
) -> tuple[LabelTable, Numbering]:
    """The table of labels and the masks' numbering, from a scorer's or a writer's arguments."""
    table, (stated,) = scorer_numberings(labels, {"pred_ids": pred_ids}, MASK_NUMBERINGS)
    return with_instance_classes(table), mask_numberings(table).with_voids(*stated)


def host_masks(masks: Any) -> Any:
    """A frame's masks as a sequence. A tensor leaves its GPU in one copy, not in one for each."""
    if not hasattr(masks, "__len__") or isinstance(masks, Mapping):
        raise refusal("masks", "is no array or list; for a frame without any, pass []")
    return masks.cpu() if arrays.is_tensor(masks) else masks


def mask_threads(masks: Any, threads: int) -> int:
    """Return how many of `threads` are worth starting for a frame's masks.

    Small masks and run lengths are read so quickly that threads would mostly wait for the GIL.
    """
    shape = getattr(masks[0], "shape", ()) if len(masks) else ()
    return threads if prod(shape) > _SMALL_MASK_PIXELS else 1


def labels_and_scores(
    labels: Any, scores: Any, count: int, numbering: Numbering
) -> list[tuple[int, float]]:
    """The label id and the score of each of `count` masks."""
    labels, scores = plain_values(labels), plain_values(scores)
    sizes = [len(each) if hasattr(each, "__len__") else None for each in (labels, scores)]
    if sizes != [count, count]:
        raise refusal(None, f"there are {count} masks; give a list of as many labels and scores")
    problems = Problems()
    checked = []
    for index, (label, score) in enumerate(zip(labels, scores, strict=True)):
        try:
            checked.append((checked_label(label), checked_score(plain_values(score))))
        except ValueError as error:
            problems.append(Problem(None, f"at index {index}: {error}"))
    if unknown := listing(sorted({label for label, _ in checked} - numbering.label_ids.keys())):
        problems.append(Problem("labels", f"are not all {numbering.title}: {unknown}"))
    problems.raise_if_any()
    return [(numbering.label_ids[label], score) for label, score in checked]


def truth_of_array(data: Any, labels: LabelTable, name: str) -> RegionImage:
    pixels = _one_frame(data, name)
    arrays.check_instance_width(pixels, name)
    return truth_image(arrays.runs_of(pixels, name), "label", labels, name, allows_255=True)


def _one_frame(data: Any, name: str) -> arrays.Array:
    frames = arrays.integer_frames(arrays.adopt(data), name)
    if len(frames) != 1:
        raise refusal(name, f"holds {len(frames)} images; update with one frame at a time")
    frame: arrays.Array = frames[0]
    return frame


def mask_image(mask: Any, name: str) -> Image:
    if isinstance(mask, Mapping):
        return read_mask(RunLengths(name, mask))
    mask = arrays.adopt(mask)
    if arrays.holds_floats(mask):
        raise refusal(name, "holds floats; threshold it, as in masks > 0.5")
    return Image(arrays.runs_of(_one_frame(mask, name), name), NUMBERS)
