"""The counts of Boundary PQ: the IoU of the bands of true and predicted segments."""

from collections import Counter

from cseval_fast._core import INTERIOR, LabelMap, bands, overlap, renumbered
from cseval_fast.tasks.measures import band_width
from cseval_fast.tasks.panoptic.images import SegmentImage


def band_ious(true: SegmentImage, pred: SegmentImage, ratio: float) -> dict[tuple[int, int], float]:
    """Return the IoU of each true and predicted band that meet. The images have the same size."""
    width = band_width(ratio, true.runs.size)
    true_runs = _in_segment_ids(true)
    true_bands, predicted_bands = (
        bands(r, width, True) for r in (true_runs, _in_segment_ids(pred))
    )
    true_sizes: Counter[int] = Counter()
    predicted_sizes: Counter[int] = Counter()
    shared = {}
    for band, predicted, segment, pixels in overlap(true_bands, predicted_bands, true_runs).rows():
        # A predicted band leaves the union where it lies on void, as whole segments do.
        if segment in true.segments.categories:
            true_sizes[band] += pixels
            predicted_sizes[predicted] += pixels
            if INTERIOR not in (band, predicted):
                shared[band, predicted] = pixels
    return {(t, p): n / (true_sizes[t] + predicted_sizes[p] - n) for (t, p), n in shared.items()}


def _in_segment_ids(image: SegmentImage) -> LabelMap:
    """Merge the raw values that stand for one segment, so that no band runs between them."""
    is_changed = any(raw != segment for raw, segment in image.ids.items())
    return renumbered(image.runs, image.ids) if is_changed else image.runs
