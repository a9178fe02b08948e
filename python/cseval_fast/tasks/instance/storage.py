"""Stores the instance task's counts as arrays, and restores them."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from cseval_fast.labels import CITYSCAPES, Label, LabelTable
from cseval_fast.tasks.frame_analysis import UNKNOWN_SIZE
from cseval_fast.tasks.instance.counting import InstanceFrameCounts, MaskCounts
from cseval_fast.tasks.instance.result import InstanceReading, InstanceResult
from cseval_fast.tasks.instance.truth import Region
from cseval_fast.tasks.measures import stored_measures
from cseval_fast.tasks.storing import Arrays, StoredCounts


def store(result: InstanceResult) -> StoredCounts:
    """Flatten the counts into arrays.

    A row of `regions` or `masks` starts with the index of its frame. A row of `overlaps` starts
    with the index of its mask.
    """
    frames = list(enumerate(result.counts))
    regions = [(place, *region) for place, frame in frames for region in frame.regions]
    masks = [(place, *mask[:5]) for place, frame in frames for mask in frame.masks]
    overlaps = [(place, *pair) for place, mask in enumerate(masks) for pair in mask[-1]]
    arrays = {
        "frame": np.array([frame.frame or "" for frame in result.counts], str),
        "size": np.array([frame.size for frame in result.counts], np.uint32),
        "ap": result.ap_matrix,
        "regions": np.array(regions, float).reshape(-1, 6),
        "masks": np.array([mask[:-1] for mask in masks], float).reshape(-1, 5),
        "overlaps": np.array(overlaps, np.uint32).reshape(-1, 3),
    }
    details: dict[str, Any] = {
        "classes": list(result.per_class),
        "reading": result.reading._asdict(),
    }
    if result.measures.names:
        every = [mask for frame in result.counts for mask in frame.masks]
        sizes = [(place, *pair) for place, frame in frames for pair in frame.band_sizes]
        arrays |= {
            "region_bands": np.array(sizes, np.uint32).reshape(-1, 3),
            "mask_bands": np.array([mask.band_pixels for mask in every], np.uint32),
            "overlap_bands": np.array([n for mask in every for n in mask.band_overlaps], np.uint32),
        }
        details["measures"] = result.measures
    return StoredCounts(arrays, details | result.labels.to_json())


def restore(stored: StoredCounts) -> InstanceResult:
    counts, details, _ = stored
    names = counts["frame"].tolist()
    sizes = counts["size"].tolist() if "size" in counts else [UNKNOWN_SIZE] * len(names)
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
    measures = stored_measures(details)
    return InstanceResult(
        _with_bands(frames, counts) if measures.names else frames,
        _stored_labels(details),
        InstanceReading(
            **{k: v for k, v in details["reading"].items() if k in InstanceReading._fields}
        ),
        measures,
    )


def _with_bands(frames: list[InstanceFrameCounts], counts: Arrays) -> list[InstanceFrameCounts]:
    """Add the bands to `frames`. They are stored in the order of the masks and their overlaps."""
    pixels, shared = iter(counts["mask_bands"].tolist()), iter(counts["overlap_bands"].tolist())
    sizes: list[list[tuple[int, int]]] = [[] for _ in frames]
    for place, value, size in counts["region_bands"].tolist():
        sizes[place].append((value, size))

    def with_band(mask: MaskCounts) -> MaskCounts:
        overlaps = tuple(islice(shared, len(mask.overlaps)))
        return mask._replace(band_pixels=next(pixels), band_overlaps=overlaps)

    return [
        frame._replace(masks=list(map(with_band, frame.masks)), band_sizes=own)
        for frame, own in zip(frames, sizes, strict=True)
    ]


def _stored_labels(details: Mapping[str, Any]) -> LabelTable:
    if "labels" in details:
        return LabelTable.from_json(details)
    # Storage format 1 may name the classes without their ids. Only Cityscapes' can be looked up.
    known = {label.name: label.id for label in CITYSCAPES}
    ids = details.get("class_ids") or [known[name] for name in details["classes"]]
    classes = zip(details["classes"], ids, strict=True)
    return LabelTable(Label(name, label_id, has_instances=True) for name, label_id in classes)
