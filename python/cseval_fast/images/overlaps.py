"""Helpers for overlap tables, which count the pixels of each combination of values in images."""

from cseval_fast._core import LabelMap, OverlapTable, mask_overlap, overlap, relabel, sum_values
from cseval_fast.base.errors import refusal

GT, PRED, INSTANCES = range(3)
"""The columns of an overlap table."""


def relabel_column(
    tables: list[OverlapTable], column: int, new_values: dict[int, int]
) -> list[OverlapTable]:
    """Replace the values in one column of each table. Values that are not listed stay."""
    changes = {old: new for old, new in new_values.items() if old != new}
    if not changes:
        return tables
    return relabel(tables, *(changes if column == each else {} for each in (GT, PRED, INSTANCES)))


def value_counts(runs: LabelMap, path: str) -> dict[int, int]:
    """Return the number of pixels that each raw value has in one image."""
    return sum_values([checked_overlap(path, runs)], GT)


def checked_overlap(
    path: str,
    first: LabelMap,
    second: LabelMap | None = None,
    instances: LabelMap | None = None,
    *,
    is_mask: bool = False,
) -> OverlapTable:
    """Return the overlap table of up to three images, or with `is_mask` that of `mask_overlap`.

    Raises InputError for the file `path` if there are far more distinct values than label images
    have.
    """
    try:
        if is_mask and second:
            return mask_overlap(first, second)
        return overlap(first, second, instances)
    except ValueError as error:
        raise refusal(path, f"or its ground truth {error}" if second else str(error)) from None
