"""The benchmark's average precision. Sums go through NumPy as the reference's do, for its bits."""

from collections.abc import Iterable, Sequence
from math import inf, nan
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.numbers import Floats
from cseval_fast.labels import IDS_PER_CLASS
from cseval_fast.tasks.instance.counting import InstanceFrameCounts


class Limits(NamedTuple):
    """What an instance must meet to count."""

    min_pixels: float
    max_distance: float
    min_stereo_density: float


OVERLAPS = tuple(0.5 + step * (0.55 - 0.5) for step in range(10))
"""The reference's, with their rounding errors: an IoU of exactly 0.6 must not exceed the third."""

LIMITS = (Limits(100, inf, -inf), Limits(1000, 100.0, 0.5), Limits(1000, 50.0, 0.5))


class _ClassRows(NamedTuple):
    """One class in all frames."""

    regions: list[tuple[int, int, float, float]]
    masks: list[tuple[float, int, int]]
    pairs: list[tuple[int, int, int]]
    """A mask's place, a region's place, and the pixels that they share."""


def _rows_by_class(
    frames: Iterable[InstanceFrameCounts], classes: Sequence[int]
) -> list[_ClassRows]:
    rows = {label: _ClassRows([], [], []) for label in classes}
    for frame in frames:
        places = {}
        for value, label, *measures in frame.regions:
            if label in rows:
                places[label, value] = len(rows[label].regions)
                rows[label].regions.append((value, *measures))  # type: ignore[arg-type]
        for label, score, pixels, void_pixels, overlaps in frame.masks:
            _, masks, pairs = rows[label]
            for value, shared in overlaps:
                pairs.append((len(masks), places[label, value], shared))
            masks.append((score, pixels, void_pixels))
    return [rows[label] for label in classes]


def _class_ap(rows: _ClassRows, limits: Limits, overlaps: Iterable[float]) -> list[float]:
    value, size, distance, density = np.array(rows.regions, float).reshape(-1, 4).T
    score, pixels, void_pixels = np.array(rows.masks, float).reshape(-1, 3).T
    mask, region, shared = np.array(rows.pairs, np.intp).reshape(-1, 3).T
    # Best first, so that the first pair of a region is its true positive.
    order = np.argsort(-score[mask])
    mask, region, shared = mask[order], region[order], shared[order]

    least, farthest, sparsest = limits
    is_group = value < IDS_PER_CLASS
    is_valid = ~is_group & (size >= least) & (distance <= farthest) & (density >= sparsest)
    is_outside = (size < least) | (distance > farthest) | (density < sparsest)
    # As in the reference, a group outside the limits is ignored twice over.
    times_ignored = is_group.astype(np.intp) + is_outside
    ignored = void_pixels + np.bincount(mask, shared * times_ignored[region], len(score))
    iou = shared / (size[region] + pixels[mask] - shared)

    scores = []
    for threshold in overlaps:
        is_match = iou > threshold
        is_stray = ignored / pixels <= threshold
        is_stray[mask[is_match]] = False
        counted = np.flatnonzero(is_match & is_valid[region])
        matching = score[mask[counted]]
        best = matching[np.unique(region[counted], return_index=True)[1]]
        everything = np.concatenate([matching, score[is_stray]])
        scores.append(_average_precision(best, everything, np.count_nonzero(is_valid)))
    return scores


def _average_precision(true: Floats, everything: Floats, instances: int) -> float:
    """From the scores of the true positives, and those of all positives."""
    if not instances:
        return nan
    levels = np.unique(everything)
    hits, positives = (len(x) - np.searchsorted(np.sort(x), levels) for x in (true, everything))
    precision = np.append(hits / positives, 1.0)
    recall = np.append(hits / instances, 0.0)
    padded = np.concatenate([recall[:1], recall, [0.0]])
    return float(np.dot(precision, (padded[:-2] - padded[2:]) / 2))


def ap_matrix(
    frames: Iterable[InstanceFrameCounts],
    classes: Sequence[int],
    limits: Sequence[Limits],
    overlaps: Sequence[float],
) -> Floats:
    """By limits, class and overlap."""
    by_class = _rows_by_class(frames, classes)
    matrix = [[_class_ap(rows, each, overlaps) for rows in by_class] for each in limits]
    return np.array(matrix, float).reshape(len(limits), len(classes), len(overlaps))


def averages(
    matrix: Floats,
    names: Sequence[str],
    limits: Sequence[Limits],
    overlaps: Sequence[float],
    has_distances: bool,
) -> dict[str, Any]:
    """Under the reference's keys."""
    distances = [each.max_distance for each in limits]
    at_half = np.isclose(overlaps, 0.5)
    plain = matrix[[np.argmax(distances)]]
    parts = {"": plain, "50%": plain[..., at_half]}
    if has_distances:
        near, far = (matrix[np.isclose(distances, metres)] for metres in (50, 100))
        parts |= {"50m": near, "100m": far, "50%50m": near[..., at_half]}
    undefined = np.float64(nan)
    result: dict[str, Any] = {
        f"allAp{key}": undefined if np.isnan(part).all() else np.nanmean(part)
        for key, part in parts.items()
    }
    result["classes"] = {
        name: {
            f"ap{key}": part[:, index].mean() if part.size else undefined
            for key, part in parts.items()
        }
        for index, name in enumerate(names)
    }
    return result
