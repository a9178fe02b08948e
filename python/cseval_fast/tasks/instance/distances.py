"""How far each region of the truth is from the camera."""

import numpy as np

from cseval_fast._core import OverlapTable

NO_DISTANCE: tuple[float, float] = (-1, 0.0)
"""Not NaN, which would fail even the limit of infinity that plain AP has."""

_STEPS_PER_PIXEL = 256


def distances_of(table: OverlapTable, at_one_pixel: float) -> dict[int, tuple[float, float]]:
    """Each region's median distance, and the share of its pixels that have a distance.

    `table` is of the truth and the disparity image, which stores 256 × disparity + 1.
    """
    rows = np.frombuffer(table.pack(), np.uint32).reshape(-1, 4).astype(np.int64)
    found = {}
    for value in np.unique(rows[:, 0]).tolist():
        start, end = np.searchsorted(rows[:, 0], [value, value + 1])
        _, stored, _, pixels = rows[start:end].T  # by rising disparity
        is_known = stored > 1
        totals = np.cumsum(pixels[is_known])
        if len(totals):
            middle = np.searchsorted(totals, [(totals[-1] - 1) // 2, totals[-1] // 2], "right")
            metres = at_one_pixel / ((stored[is_known][middle] - 1) / _STEPS_PER_PIXEL)
            found[value] = float(metres.mean()), float(totals[-1] / pixels.sum())
    return found
