"""Finds one frame's matched, missed and false segments from its overlap table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from cseval_fast._core import OverlapTable, sum_values
from cseval_fast.images.overlaps import GT, PRED
from cseval_fast.tasks.measures import MeasureChoice
from cseval_fast.tasks.panoptic.images import SegmentImage
from cseval_fast.tasks.panoptic.segments import Segments

if TYPE_CHECKING:
    _BoundaryMatches: TypeAlias = "SegmentMatches | None"
else:
    _BoundaryMatches = Any  # A named tuple would compile the quoted type, which is slow.


class SegmentMatches(NamedTuple):
    """One frame's true positives, false negatives and false positives, each as a category id."""

    matched: list[tuple[int, float]]
    """The category and IoU of each match, in order of the true segment's id."""
    missed: list[int]
    false: list[int]
    confused: Sequence[tuple[int, int]] = ()
    """The true and predicted category of segments that overlap enough, but differ in category."""
    boundary: _BoundaryMatches = None
    """The same by the rule of Boundary PQ, if that was asked for."""


def match_images(
    table: OverlapTable, true: SegmentImage, pred: SegmentImage, measures: MeasureChoice
) -> SegmentMatches:
    """`table` is the overlap of the two images, in segment ids."""
    matches = match_segments(table, true.segments, pred.segments)
    if not measures.names:
        return matches
    from cseval_fast.tasks.panoptic.boundary import band_ious

    of_bands = band_ious(true, pred, measures.boundary_ratio)
    return matches._replace(boundary=match_segments(table, true.segments, pred.segments, of_bands))


def match_segments(
    table: OverlapTable,
    truth: Segments,
    pred: Segments,
    band_ious: Mapping[tuple[int, int], float] | None = None,
) -> SegmentMatches:
    """Match the segments that have the same category and an IoU above one half.

    With `band_ious`, a pair's IoU is the smaller of its own and that of its bands.
    """
    true_areas, predicted_areas = sum_values([table], GT), sum_values([table], PRED)
    true_category, predicted_category = truth.categories, pred.categories
    crowds = set(truth.crowds)
    # A prediction that lies mostly on a crowd of its category is not a false positive. As in the
    # reference, only the last crowd listed for each category has this effect.
    last_crowd = {true_category[crowd]: crowd for crowd in truth.crowds}
    on_void = dict.fromkeys(predicted_areas, 0)
    on_crowd = {}
    candidates = []
    for true, predicted, _, pixels in table.rows():
        category = true_category.get(true)
        if category is None:
            on_void[predicted] += pixels
        elif true not in crowds:
            if 2 * pixels > true_areas[true] and predicted in predicted_category:
                candidates.append((true, predicted, pixels))
        elif true == last_crowd[category] and category == predicted_category.get(predicted):
            on_crowd[predicted] = pixels

    matched, confused = [], []
    unmatched_true, unmatched_predicted = dict(true_category), dict(predicted_category)
    for true, predicted, pixels in candidates:
        # Predicted pixels on void leave the union. Those on a crowd stay, as in the reference.
        union = true_areas[true] + predicted_areas[predicted] - pixels - on_void[predicted]
        iou = pixels / union
        if band_ious is not None:
            iou = min(iou, band_ious.get((true, predicted), 0))
        if iou <= 1 / 2:
            continue
        if true_category[true] != predicted_category[predicted]:
            confused.append((true_category[true], predicted_category[predicted]))
        else:
            matched.append((unmatched_true.pop(true), iou))
            del unmatched_predicted[predicted]
    missed = [category for true, category in unmatched_true.items() if true not in crowds]
    false = [
        category
        for each, category in unmatched_predicted.items()
        # Resizing can leave a listed segment without pixels.
        if each in on_void and 2 * (on_void[each] + on_crowd.get(each, 0)) <= predicted_areas[each]
    ]
    return SegmentMatches(matched, sorted(missed), sorted(false), confused)


def category_pairs(frames: Iterable[SegmentMatches]) -> Counter[tuple[int, int]]:
    """Count the segments that overlap enough to match, by their true and predicted category."""
    matched: list[tuple[int, float]] = []
    confused: list[tuple[int, int]] = []
    for matches in frames:
        matched += matches.matched
        confused += matches.confused
    same = Counter(map(itemgetter(0), matched))
    return Counter({(category, category): n for category, n in same.items()}) + Counter(confused)
