"""The segments of a panoptic image: as COCO's JSON lists them, or as instance ids imply them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from cseval_fast.base.errors import listing, refusal
from cseval_fast.labels import Label, LabelTable
from cseval_fast.labels.instance_ids import check_instance_values, split_instance_id

VOID = 0


class Category(NamedTuple):
    name: str
    is_thing: bool


class Segments(NamedTuple):
    """The segments of one image. Pixels whose value is not among `categories` are void."""

    categories: dict[int, int]
    """The category of each segment, by its id."""
    crowds: list[int]
    """Segment ids, in the order listed."""
    areas: dict[int, Any]
    """The area of each true segment for which the list states one."""


def categories_of(labels: LabelTable) -> dict[int, Category]:
    return {label.id: Category(label.name, label.has_instances) for label in labels.evaluated}


def implied_segments(values: Collection[int], labels: Mapping[int, Label], path: str) -> Segments:
    """Return the segments of an instance image: ignored labels are void, and groups are crowds."""
    # The reference takes numbered stuff for segments, so any class may be numbered here.
    check_instance_values({each: each for each in values}, path, numbered=labels, bare=labels)
    segments = Segments({}, [], {})
    for value in sorted(values):
        class_id, number = split_instance_id(value)
        label = labels[class_id]
        if not label.ignored:
            segments.categories[value] = label.id
            if number is None and label.has_instances:
                segments.crowds.append(value)
    return segments


def whole_numbers(entries: Iterable[Any], key: str) -> list[int]:
    """Return each entry's `key`. A ValueError's text continues a sentence: "has a segment …"."""
    try:
        values = [entry[key] for entry in entries]
    except (KeyError, TypeError, IndexError):
        raise ValueError(f'without "{key}"') from None
    if set(map(type, values)) <= {int}:
        return values
    # 26.0, true, and the scalars of NumPy and torch are whole numbers too.
    for value in values:
        if not hasattr(value, "__int__") or value % 1 != 0:
            raise ValueError(f'whose "{key}" is {value!r:.40}, which is no whole number')
    return list(map(int, values))


def flags(entries: Iterable[Any], key: str) -> list[int]:
    values = whole_numbers(entries, key)
    if other := set(values) - {0, 1}:
        raise ValueError(f'whose "{key}" is {min(other)}, and not 0 or 1')
    return values


def refuse_repeats(ids: list[int], what: str, path: str) -> None:
    if len(set(ids)) < len(ids):
        repeated = listing(each for each, count in Counter(ids).items() if count > 1)
        raise refusal(path, f"lists the {what} ids {repeated} more than once; give each its own")


def listed_segments(entries: Any, path: str, is_truth: bool) -> Segments:
    """Read a "segments_info" list. A prediction's "area" and "iscrowd" are never used."""
    if not isinstance(entries, list | tuple):
        raise refusal(path, 'has no list of segments ("segments_info") for it; add one')
    try:
        ids, categories = whole_numbers(entries, "id"), whole_numbers(entries, "category_id")
        is_crowd = flags(entries, "iscrowd") if is_truth else []
    except ValueError as error:
        raise refusal(path, f"has a segment {error}; correct it") from None
    refuse_repeats(ids, "segment", path)
    segments = Segments(dict(zip(ids, categories, strict=True)), [], {})
    if is_truth:
        if VOID in segments.categories:
            raise refusal(path, "lists a true segment 0, which means void; number them from 1")
        for segment, entry, flag in zip(ids, entries, is_crowd, strict=True):
            if flag:
                segments.crowds.append(segment)
            if "area" in entry:
                segments.areas[segment] = entry["area"]
    return segments


def disagreements(segments: Segments, pixels: Mapping[int, int]) -> list[str]:
    """How an image, given as its pixels by value, differs from its list."""
    faults = {
        "holds segments that are not listed": pixels.keys() - segments.categories.keys() - {VOID},
        "has no pixel of the listed segments": segments.categories.keys() - pixels.keys(),
        "has other areas than those listed for the segments": [
            segment for segment, area in segments.areas.items() if pixels.get(segment, area) != area
        ],
    }
    return [f"{fault}: {listing(sorted(ids))}" for fault, ids in faults.items() if ids]
