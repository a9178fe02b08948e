"""Computes the benchmark's average precision.

Sums use the same NumPy functions as the reference, so that they round in the same way.
"""

from collections.abc import Iterable, Sequence
from math import inf, nan
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.numbers import Bools, Floats, Ints
from cseval_fast.labels import IDS_PER_CLASS
from cseval_fast.tasks.instance.counting import InstanceFrameCounts


class Limits(NamedTuple):
    """The size, distance and share of pixels with disparity that a true instance needs to count."""

    min_pixels: float
    max_distance: float
    min_stereo_density: float


OVERLAPS = tuple(0.5 + step * (0.55 - 0.5) for step in range(10))
"""The IoU thresholds from 0.5 to 0.95, with the reference's rounding errors.

The errors matter: an IoU of exactly 0.6 must not exceed the third threshold.
"""

LIMITS = (Limits(100, inf, -inf), Limits(1000, 100.0, 0.5), Limits(1000, 50.0, 0.5))
"""The limits for plain AP, for AP within 100 m, and for AP within 50 m."""


class _ClassRows(NamedTuple):
    """The true regions and predicted masks of one class, from all frames.

    The two-dimensional arrays have one row for each field, and a column for each item.
    """

    regions: Floats
    """Each region's value in the instance image, pixels, distance and stereo density."""
    masks: Floats
    """Each mask's score, pixels, and pixels on void."""
    pairs: Ints
    """The index of a mask, that of a region, and the pixels that the two share."""
    band_ious: Floats
    """For Boundary AP, the IoU of each pair's bands. It is empty for plain AP."""
    region_frames: Ints
    mask_frames: Ints


def rows_by_class(
    frames: Iterable[InstanceFrameCounts], classes: Sequence[int], with_bands: bool
) -> list[_ClassRows]:
    # The fields go into flat lists, which NumPy converts much faster than lists of tuples.
    lists: dict[int, list[list[float]]] = {c: [[] for _ in _ClassRows._fields] for c in classes}
    for place, frame in enumerate(frames):
        indices = {}
        for value, label, pixels, distance, density in frame.regions:
            if label in lists:
                regions, _, _, _, region_frames, _ = lists[label]
                indices[label, value] = len(region_frames)
                regions += value, pixels, distance, density
                region_frames.append(place)
        band_sizes = dict(frame.band_sizes)
        for label, score, pixels, void_pixels, overlaps, band, band_overlaps in frame.masks:
            _, masks, pairs, band_ious, _, mask_frames = lists[label]
            for index, (value, shared) in enumerate(overlaps):
                if with_bands:
                    # As in the authors' code, the two are a pair only if their bands meet.
                    if not (common := band_overlaps[index]):
                        continue
                    band_ious.append(common / (band + band_sizes[value] - common))
                pairs += len(mask_frames), indices[label, value], shared
            masks += score, pixels, void_pixels
            mask_frames.append(place)
    return [
        _ClassRows(
            np.array(regions, float).reshape(-1, 4).T,
            np.array(masks, float).reshape(-1, 3).T,
            np.array(pairs, np.intp).reshape(-1, 3).T,
            np.array(band_ious),
            *(np.array(each, np.intp) for each in places),
        )
        for regions, masks, pairs, band_ious, *places in map(lists.__getitem__, classes)
    ]


class ClassMatches(NamedTuple):
    """The outcome of matching one class's masks to its true regions."""

    is_valid: Bools
    """Whether each region is an instance that counts."""
    scores: Floats
    """The score of each mask."""
    masks_by_overlap: list[tuple[Ints, Ints]]
    """For each IoU threshold, the indices of the true positives and those of all positives."""


def class_matches(rows: _ClassRows, limits: Limits, overlaps: Iterable[float]) -> ClassMatches:
    """Match one class's masks at each IoU threshold in `overlaps`."""
    value, size, distance, density = rows.regions
    score, pixels, void_pixels = rows.masks
    mask, region, shared = rows.pairs
    # The highest score comes first, so that a region's first match is its true positive.
    order = np.argsort(-score[mask])
    mask, region, shared = mask[order], region[order], shared[order]

    min_pixels, max_distance, min_density = limits
    is_group = value < IDS_PER_CLASS
    is_valid = (
        ~is_group & (size >= min_pixels) & (distance <= max_distance) & (density >= min_density)
    )
    is_outside = (size < min_pixels) | (distance > max_distance) | (density < min_density)
    # As in the reference, pixels on a group that is also outside the limits count as ignored twice.
    times_ignored = is_group.astype(np.intp) + is_outside
    ignored = void_pixels + np.bincount(mask, shared * times_ignored[region], len(score))
    iou = shared / (size[region] + pixels[mask] - shared)
    if rows.band_ious.size:
        iou = np.minimum(iou, rows.band_ious[order])

    by_overlap = []
    for threshold in overlaps:
        is_match = iou > threshold
        # An unmatched mask is a false positive unless enough of it lies on ignored pixels.
        is_false_alarm = ignored / pixels <= threshold
        is_false_alarm[mask[is_match]] = False
        counted = np.flatnonzero(is_match & is_valid[region])
        matching = mask[counted]
        best = matching[np.unique(region[counted], return_index=True)[1]]
        by_overlap.append((best, np.concatenate([matching, np.flatnonzero(is_false_alarm)])))
    return ClassMatches(is_valid, score, by_overlap)


def _class_ap(rows: _ClassRows, limits: Limits, overlaps: Iterable[float]) -> list[float]:
    """Return one class's AP at each IoU threshold in `overlaps`."""
    is_valid, scores, by_overlap = class_matches(rows, limits, overlaps)
    instances = int(np.count_nonzero(is_valid))
    return [
        _average_precision(scores[true], scores[every], instances) for true, every in by_overlap
    ]


def _average_precision(true_scores: Floats, all_scores: Floats, instances: int) -> float:
    """Return the AP, given the scores of the true positives and those of all positives."""
    if not instances:
        return nan
    levels = np.unique(all_scores)
    hits = len(true_scores) - np.searchsorted(np.sort(true_scores), levels)
    positives = len(all_scores) - np.searchsorted(np.sort(all_scores), levels)
    # The scores rise, and above the highest one precision is 1.
    precision = np.append(hits / positives, 1)
    # Each precision is weighted by half the step in recall between its two neighbours. For that,
    # the recalls are padded with a copy of the first and with zeros.
    recall = np.zeros(len(levels) + 3)
    recall[1:-2] = hits / instances
    recall[0] = recall[1]
    return float(np.dot(precision, (recall[:-2] - recall[2:]) * 0.5))


def ap_matrix(
    frames: Iterable[InstanceFrameCounts],
    classes: Sequence[int],
    limits: Sequence[Limits],
    overlaps: Sequence[float],
    with_bands: bool = False,
) -> Floats:
    """Return the AP, or the Boundary AP, as an array of limits × classes × IoU thresholds."""
    by_class = rows_by_class(frames, classes, with_bands)
    matrix = [[_class_ap(rows, each, overlaps) for rows in by_class] for each in limits]
    return np.array(matrix, float).reshape(len(limits), len(classes), len(overlaps))


def averaged_parts(
    matrix: Floats, limits: Sequence[Limits], overlaps: Sequence[float], has_distances: bool
) -> dict[str, Floats]:
    """Return the part of an `ap_matrix` that each mean is over, by the ending of the mean's key."""
    distances = [each.max_distance for each in limits]
    at_half = np.isclose(overlaps, 0.5)
    plain = matrix[[np.argmax(distances)]]
    parts = {"": plain, "50%": plain[..., at_half]}
    if has_distances:
        near, far = (matrix[np.isclose(distances, metres)] for metres in (50, 100))
        parts |= {"50m": near, "100m": far, "50%50m": near[..., at_half]}
    return parts


def averages(
    matrix: Floats,
    names: Sequence[str],
    limits: Sequence[Limits],
    overlaps: Sequence[float],
    has_distances: bool,
) -> dict[str, Any]:
    """Return the means of an `ap_matrix`, overall and by class, under the reference's keys."""
    parts = averaged_parts(matrix, limits, overlaps, has_distances)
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
