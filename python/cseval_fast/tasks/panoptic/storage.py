"""Stores the panoptic task's counts as arrays, and restores them."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from cseval_fast.base.numbers import Floats
from cseval_fast.tasks.frame_analysis import UNKNOWN_SIZE
from cseval_fast.tasks.measures import stored_measures
from cseval_fast.tasks.panoptic.matching import SegmentMatches
from cseval_fast.tasks.panoptic.result import PanopticFrameCounts, PanopticReading, PanopticResult
from cseval_fast.tasks.panoptic.scores import tally_each_frame
from cseval_fast.tasks.panoptic.segments import Category
from cseval_fast.tasks.storing import Arrays, StoredCounts

_BOUNDARY = "boundary_"
"""The names of the arrays for Boundary PQ start with this."""


def frame_tallies(result: PanopticResult) -> Floats:
    """Return each frame's IoU sum, TP, FP and FN, as 4 × frames × categories."""
    columns = {category: column for column, category in enumerate(result.categories)}
    tallies = np.zeros((4, result.frames, len(columns)))
    for row, own in enumerate(tally_each_frame((each.matches for each in result.counts), columns)):
        for category, tally in own.items():
            tallies[:, row, columns[category]] = tally.iou, tally.tp, tally.fp, tally.fn
    return tallies


def store(result: PanopticResult) -> StoredCounts:
    """Store each tally as frames × categories.

    The single matches are stored too, so that a restored result sums their IoU in the same order.
    """
    iou, *numbers = frame_tallies(result)
    matched = [pair for frame in result.counts for pair in frame.matches.matched]
    arrays = {
        "frame": np.array([name or "" for name in result.frame_names], str),
        "size": np.array([frame.size for frame in result.counts], np.uint32),
        "iou": iou,
        **{n: each.astype(np.int64) for n, each in zip(("tp", "fp", "fn"), numbers, strict=True)},
        "match_category": np.array([category for category, _ in matched], np.int64),
        "match_iou": np.array([iou for _, iou in matched], float),
    }
    details: dict[str, Any] = {
        "categories": [{"id": i, **each._asdict()} for i, each in result.categories.items()],
        "reading": result.reading._asdict(),
    }
    if result.boundary:
        own = store(result.boundary).arrays
        arrays |= {_BOUNDARY + name: own[name] for name in own if name not in ("frame", "size")}
        details["measures"] = result.measures
    return StoredCounts(arrays, details)


def restore(stored: StoredCounts) -> PanopticResult:
    arrays, details, _ = stored
    categories = {
        each["id"]: Category(each["name"], each["is_thing"]) for each in details["categories"]
    }
    names, measures = arrays["frame"].tolist(), stored_measures(details)
    sizes = arrays["size"].tolist() if "size" in arrays else [UNKNOWN_SIZE] * len(names)
    matches = _matches_by_frame(arrays, list(categories))
    if measures.names:
        own = {n.removeprefix(_BOUNDARY): a for n, a in arrays.items() if n.startswith(_BOUNDARY)}
        both = zip(matches, _matches_by_frame(own, list(categories)), strict=True)
        matches = [plain._replace(boundary=boundary) for plain, boundary in both]
    frames = list(map(PanopticFrameCounts, names, matches, ((w, h) for w, h in sizes)))
    known = {k: v for k, v in details["reading"].items() if k in PanopticReading._fields}
    return PanopticResult(frames, categories, PanopticReading(**known), measures)


def _matches_by_frame(arrays: Arrays, ids: list[int]) -> list[SegmentMatches]:
    matched, frames = _stored_matches(arrays, ids), []
    for tp, fp, fn in zip(arrays["tp"], arrays["fp"], arrays["fn"], strict=True):
        missed, false = (sorted(np.repeat(ids, each).tolist()) for each in (fn, fp))
        frames.append(SegmentMatches(list(islice(matched, int(tp.sum()))), missed, false))
    return frames


def _stored_matches(arrays: Arrays, ids: list[int]) -> Iterator[tuple[int, float]]:
    """Yield the category and IoU of every match, frame by frame."""
    if "match_iou" in arrays:
        yield from zip(arrays["match_category"].tolist(), arrays["match_iou"].tolist(), strict=True)
        return
    # Storage format 1 has only each class's sum of IoU in a frame. Giving all of it to the first
    # match keeps the totals right.
    for sums, numbers in zip(arrays["iou"].tolist(), arrays["tp"].tolist(), strict=True):
        for category, iou, number in zip(ids, sums, numbers, strict=True):
            yield from ((category, 0.0 if place else iou) for place in range(number))
