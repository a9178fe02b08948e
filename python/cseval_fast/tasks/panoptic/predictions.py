"""A panoptic JSON file's predictions, by frame."""

from collections.abc import Mapping, Sequence
from functools import cache

from cseval_fast.base.errors import Problem, Problems, refusal
from cseval_fast.tasks.panoptic.categories import PredictedCategories
from cseval_fast.tasks.panoptic.documents import (
    Annotation,
    Document,
    entries_by_frame,
    only_annotation,
)


def predictions_by_frame(
    document: Document, frames: Sequence[str], match: str | None, subset: bool, problems: Problems
) -> tuple[dict[str, Annotation], list[str]]:
    """Also returns the names of the annotations that are for none of `frames`."""
    found, unused = entries_by_frame(document.entries, frames, match)
    if not found:
        message = f"has no prediction for any of the {len(frames)} frames"
        chosen = f" and '{match}' in its name" if match else ""
        raise refusal(document.path, f'{message}: no "image_id" like {frames[0]}{chosen}')
    by_frame = {}
    for frame in frames:
        if frame in found:
            if one := problems.attempt(frame, only_annotation, document, found[frame], False):
                by_frame[frame] = one
        elif not subset:
            remedy = "add it, or score only the frames that have one with `subset=True`"
            problems.append(Problem(document.path, f"has no prediction for it; {remedy}", frame))
    return by_frame, unused


def category_names(document: Document) -> dict[int, str]:
    """The file's own names for its category ids, as far as it gives any."""
    entries = document.categories if isinstance(document.categories, list) else []
    return {
        each["id"]: each["name"]
        for each in entries
        if isinstance(each, dict)
        and isinstance(each.get("id"), int)
        and isinstance(each.get("name"), str)
    }


def in_true_categories(
    by_frame: Mapping[str, Annotation], categories: PredictedCategories
) -> dict[str, dict[int, int]]:
    """For each frame, the true category of each predicted segment that is not skipped."""
    true_category = cache(categories.true_category)
    return {
        frame: {
            segment: category
            for segment, value in each.segments.categories.items()
            if (category := true_category(value)) is not None
        }
        for frame, each in by_frame.items()
    }
