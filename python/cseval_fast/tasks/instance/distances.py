"""Measures how far each region of the ground truth is from the camera."""

import numpy as np

from cseval_fast._core import OverlapTable

NO_DISTANCE: tuple[float, float] = (-1, 0.0)
"""The distance and stereo density of a region without disparity.

NaN would not do: it fails every comparison, even with the infinite limits of plain AP.
"""

_STEPS_PER_PIXEL = 256


def distances_of(table: OverlapTable, at_one_pixel: float) -> dict[int, tuple[float, float]]:
    """Return each region's median distance, and the share of its pixels that have a distance.

    `table` is the overlap table of the truth and the disparity image, which stores 256 × disparity
    + 1. `at_one_pixel` is the distance in metres at a disparity of one pixel.
    """
    rows = np.frombuffer(table.pack(), np.uint32).reshape(-1, 4).astype(np.int64)
    found = {}
    for value in np.unique(rows[:, 0]).tolist():
        start, end = np.searchsorted(rows[:, 0], [value, value + 1])
        # The table is sorted, so a region's rows come in order of rising disparity.
        _, stored, _, pixels = rows[start:end].T
        # A stored 0 means no measurement, and 1 means a disparity of 0, which has no distance.
        is_known = stored > 1
        totals = np.cumsum(pixels[is_known])
        if len(totals):
            # The median is the mean of the two middle pixels, which coincide if the count is odd.
            middle = np.searchsorted(totals, [(totals[-1] - 1) // 2, totals[-1] // 2], "right")
            metres = at_one_pixel / ((stored[is_known][middle] - 1) / _STEPS_PER_PIXEL)
            found[value] = float(metres.mean()), float(totals[-1] / pixels.sum())
    return found
