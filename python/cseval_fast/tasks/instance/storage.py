"""Stores the instance task's counts as arrays, and restores them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cseval_fast.labels import CITYSCAPES, Label, LabelTable
from cseval_fast.tasks.instance.counting import InstanceFrameCounts, MaskCounts
from cseval_fast.tasks.instance.result import InstanceReading, InstanceResult
from cseval_fast.tasks.instance.truth import Region
from cseval_fast.tasks.protocol import StoredCounts


def store(result: InstanceResult) -> StoredCounts:
    """Flatten the counts into arrays.

    A row of `regions` or `masks` starts with the index of its frame. A row of `overlaps` starts
    with the index of its mask.
    """
    frames = list(enumerate(result.counts))
    regions = [(place, *region) for place, frame in frames for region in frame.regions]
    masks = [(place, *mask) for place, frame in frames for mask in frame.masks]
    overlaps = [(place, *pair) for place, mask in enumerate(masks) for pair in mask[-1]]
    arrays = {
        "frame": np.array([frame.frame or "" for frame in result.counts], str),
        "size": np.array([frame.size for frame in result.counts], np.uint32),
        "ap": result.ap_matrix,
        "regions": np.array(regions, float).reshape(-1, 6),
        "masks": np.array([mask[:-1] for mask in masks], float).reshape(-1, 5),
        "overlaps": np.array(overlaps, np.uint32).reshape(-1, 3),
    }
    details = {"classes": list(result.per_class), "reading": result.reading._asdict()}
    return StoredCounts(arrays, details | result.labels.to_json())


def restore(stored: StoredCounts) -> InstanceResult:
    counts, details, _ = stored
    names = counts["frame"].tolist()
    sizes = counts["size"].tolist() if "size" in counts else [(0, 0)] * len(names)
    frames = [
        InstanceFrameCounts(n, (w, h), [], []) for n, (w, h) in zip(names, sizes, strict=True)
    ]
    for place, value, label, pixels, *distances in counts["regions"].tolist():
        frames[int(place)].regions.append(Region(int(value), int(label), int(pixels), *distances))
    overlaps: dict[int, list[tuple[int, int]]] = {}
    for mask, value, shared in counts["overlaps"].tolist():
        overlaps.setdefault(mask, []).append((value, shared))
    for mask, (place, label, score, pixels, void) in enumerate(counts["masks"].tolist()):
        touched = tuple(overlaps.get(mask, ()))
        frames[int(place)].masks.append(
            MaskCounts(int(label), score, int(pixels), int(void), touched)
        )
    return InstanceResult(
        frames,
        _stored_labels(details),
        InstanceReading(
            **{k: v for k, v in details["reading"].items() if k in InstanceReading._fields}
        ),
    )


def _stored_labels(details: Mapping[str, Any]) -> LabelTable:
    if "labels" in details:
        return LabelTable.from_json(details)
    # Storage format 1 may name the classes without their ids. Only Cityscapes' can be looked up.
    known = {label.name: label.id for label in CITYSCAPES}
    ids = details.get("class_ids") or [known[name] for name in details["classes"]]
    classes = zip(details["classes"], ids, strict=True)
    return LabelTable(Label(name, label_id, has_instances=True) for name, label_id in classes)
