"""Scores of part of a run: some frames, some classes, or instances of some sizes."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import isnan
from pathlib import PurePath
from typing import Any

import numpy as np

from cseval_fast.base.errors import listing, refusal
from cseval_fast.datasets.names import FrameNames
from cseval_fast.datasets.records import CONDITIONS
from cseval_fast.labels import IDS_PER_CLASS, Label, LabelTable
from cseval_fast.labels.numberings import SYNTHIA_SUBSETS
from cseval_fast.tasks.analysis import Classes, Slicing
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelResult
from cseval_fast.tasks.pixel.scores import mean_of_defined, ratio
from cseval_fast.tasks.pixel.storage import table_rows
from cseval_fast.tasks.result import class_column

SIZE_EDGES = (32**2, 96**2)
"""COCO's bounds between small, medium and large."""


def class_subsets(classes: Classes, labels: LabelTable) -> dict[str, list[str]]:
    """The classes of each subset that is asked for, by a name for its columns."""
    known = [label.name for label in labels.evaluated]
    items: list[Any] = [classes] if isinstance(classes, str) else list(classes)
    is_one_list = not isinstance(classes, str) and all(
        isinstance(item, str)
        and (item in known or not ("," in item or item.lower() in SYNTHIA_SUBSETS))
        for item in items
    )
    subsets: dict[str, list[str]] = {}
    for item in [items] if is_one_list else items:
        wanted = [name.strip() for name in item.split(",")] if isinstance(item, str) else list(item)
        name, members = _subset(wanted, known)
        if subsets.setdefault(name, members) != members:  # Another subset is just as large.
            subsets["_".join(members)] = members
    return subsets


def _subset(wanted: list[str], known: list[str]) -> tuple[str, list[str]]:
    if len(wanted) == 1 and (left_out := SYNTHIA_SUBSETS.get(preset := wanted[0].lower())):
        if not set(left_out) <= set(known):
            raise refusal(None, f"{preset} is a subset of the classes of Cityscapes, not of these")
        return preset, [name for name in known if name not in left_out]
    if unknown := [name for name in wanted if name not in known]:
        choices = f"{' or '.join(SYNTHIA_SUBSETS)}, or some of {listing(known, 19)}"
        raise refusal(None, f"there is no class {listing(map(repr, unknown))}; name {choices}")
    return f"{len(set(wanted))}_classes", [name for name in known if name in wanted]


def subset_row(
    result: PixelResult, mean_over: Classes | None, void_except: Classes | None
) -> dict[str, float]:
    """The scores, with the means under names that say which classes they cover, and how."""
    if mean_over is not None and void_except is not None:
        raise refusal(None, "choose `mean_over=` or `void_except=`, not both")
    if (classes := void_except if mean_over is None else mean_over) is None:
        return result.metrics()
    subsets = class_subsets(classes, result.labels)
    averages: dict[str, float] = {}
    by_class: dict[str, float] = {}
    for subset, names in subsets.items():
        ending, scored = f"mean_over_{subset}", result
        if void_except is not None:
            ending = f"void_except_{subset}"
            labels = (each._replace(ignored=each.name not in names) for each in result.labels)
            scored = PixelResult(result.counts, LabelTable(labels), result.reading)
        members = [scored.per_class[name] for name in names]
        if scored.groupings["iou_class"].rules.averages_true_classes_only:
            members = [each for each in members if not isnan(each.recall)]
        averages[f"iou_{ending}"] = mean_of_defined(each.iou for each in members)
        averages[f"iiou_{ending}"] = mean_of_defined(each.iiou for each in members)
        columns = {class_column(score, name) for score in ("iou", "iiou") for name in names}
        # A class's own score depends on which others are void, so such columns name their subset.
        suffix = f"_{subset}" if void_except is not None and len(subsets) > 1 else ""
        by_class |= {k + suffix: v for k, v in scored.metrics().items() if k in columns}
    return averages | by_class


def listed_frames(frames: Sequence[str], wanted: Iterable[str]) -> list[int]:
    """The places of the `wanted` frames, which may be given as the paths of their files."""
    names = FrameNames(frames)
    found = {each: names.frame_of(each.replace("\\", "/").rpartition("/")[2]) for each in wanted}
    if unknown := [each for each, frame in found.items() if frame is None]:
        raise refusal(None, f"the run has no frame {listing(unknown)}; check the list")
    if not found:
        raise refusal(None, "the list of frames is empty")
    chosen = set(found.values())
    return [index for index, frame in enumerate(frames) if frame in chosen]


def slice_rows(result: PixelResult, slicing: Slicing) -> list[dict[str, Any]]:
    by, wanted, mean_over, void_except, sizes = slicing
    frames = list(result.counts)
    if wanted is not None:
        places = listed_frames([frame.frame or "" for frame in frames], wanted)
        frames = [frames[place] for place in places]
    if by == "size":
        if result.reading.no_instances:
            raise refusal(None, f"there are no instance sizes: {result.reading.no_instances}")
        chosen = class_subsets(mean_over or void_except or list(result.per_class), result.labels)
        names = {name for members in chosen.values() for name in members}
        classes = [label for label in result.labels.instance_classes if label.name in names]
        return _size_rows(frames, classes, sizes or SIZE_EDGES)

    def row_of(some: list[PixelFrameCounts]) -> dict[str, Any]:
        part = PixelResult(some, result.labels, result.reading)
        return {"frames": len(some), **subset_row(part, mean_over, void_except)}

    if by is None:
        return [row_of(frames)]
    parts: dict[str, list[PixelFrameCounts]] = {}
    for frame in frames:
        name = _condition(frame) if by == "condition" else str(frame.frame).partition("_")[0]
        parts.setdefault(name, []).append(frame)
    return [{"slice": name, **row_of(parts[name])} for name in sorted(parts)]


def _condition(frame: PixelFrameCounts) -> str:
    for part in PurePath(frame.gt_path or "").parts:
        if part in CONDITIONS:
            return part
    raise refusal(frame.gt_path, f"lies in no folder named for a condition: {listing(CONDITIONS)}")


def _size_rows(
    frames: Sequence[PixelFrameCounts], classes: Sequence[Label], edges: Sequence[int]
) -> list[dict[str, Any]]:
    """For each range of sizes, the mean share of an instance's pixels that got its class.

    That is iIoU without false positives, which belong to no instance and so have no size.
    """
    rows, lengths = table_rows([frame.table for frame in frames])
    _, pred, value, pixels = rows.T.astype(np.int64)
    frame = np.repeat(np.arange(len(frames), dtype=np.int64), lengths)
    starts = np.flatnonzero(np.diff(frame << 32 | value, prepend=-1))  # Rows are sorted by these.
    size = np.add.reduceat(pixels, starts)
    share = np.add.reduceat(pixels * (pred == value // IDS_PER_CLASS), starts) / size
    label_id = np.where(value[starts] >= IDS_PER_CLASS, value[starts] // IDS_PER_CLASS, -1)
    result = []
    for low, high in pairwise([0, *sorted(edges), np.inf]):
        is_in_range = (size >= low) & (size < high)
        shares = {label.name: share[is_in_range & (label_id == label.id)] for label in classes}
        recalls = {
            class_column("recall", n): ratio(float(s.sum()), len(s)) for n, s in shares.items()
        }
        result.append(
            {
                "slice": f"{low} to {high - 1} px" if high < np.inf else f"{low} px and more",
                "instances": sum(map(len, shares.values())),
                "instance_recall": mean_of_defined(recalls.values()),
                **recalls,
            }
        )
    return result
