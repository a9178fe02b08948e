"""Prepares the confusion matrices as data for the report's JavaScript."""

import numpy as np

from cseval_fast._core import sum_pairs
from cseval_fast.tasks.pixel.result import PixelResult

MAX_CLASSES = 200
"""A browser stalls on a much larger table."""
MAX_CELLS = 150_000
"""The limit on non-empty cells in all matrices together. They take about 2 MB of the page."""


class Matrices:
    """Keeps the confusion matrices of as many runs as the page can hold.

    Call `add` for each run, best first. The matrix of the run `pictured` is always kept. If there
    are too many classes, the largest ones in that run's `result` are shown.
    """

    def __init__(self, result: PixelResult, pictured: str) -> None:
        labels, priors = result.labels, result.priors
        largest = set(sorted(labels.evaluated, key=lambda each: -priors[each.name])[:MAX_CLASSES])
        self.classes = [label for label in labels.evaluated if label in largest]
        self.cells: dict[str, list[list[int]]] = {}
        """Each run's cells as row, column and pixels. The last column sums all other labels."""
        self._pictured = pictured
        self._cells_left = MAX_CELLS
        self._index_of_label = np.full(labels.id_count, len(self.classes))
        self._index_of_label[[label.id for label in self.classes]] = range(len(self.classes))

    def add(self, name: str, result: PixelResult) -> None:
        if self._cells_left <= 0 and name != self._pictured:
            return
        side = len(self.classes) + 1
        gt, pred, cell_pixels = np.array(sum_pairs(result.tables)).T
        places = self._index_of_label.take(gt) * side + self._index_of_label.take(pred)
        matrix = np.bincount(places, cell_pixels, side * side).reshape(side, side)[:-1]
        rows, columns = np.nonzero(matrix)
        pixels = matrix[rows, columns].astype(np.int64)
        self.cells[name] = np.column_stack([rows, columns, pixels]).tolist()
        self._cells_left -= len(rows)
