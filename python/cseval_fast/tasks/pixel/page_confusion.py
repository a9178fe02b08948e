"""The report's confusion matrices, as data for its script."""

import numpy as np

from cseval_fast._core import sum_pairs
from cseval_fast.tasks.pixel.result import PixelResult

MAX_CLASSES = 200
"""A browser stalls on a much larger table."""
MAX_CELLS = 150_000
"""In all matrices, without the empty ones: about 2 MB of the page."""


class Matrices:
    """Takes the runs' results, best first, through `add`, and keeps as many as the page can hold.

    That of the run `pictured`, whose `result` decides which classes are large, is always kept.
    """

    def __init__(self, result: PixelResult, pictured: str) -> None:
        labels, priors = result.labels, result.priors
        largest = set(sorted(labels.evaluated, key=lambda each: -priors[each.name])[:MAX_CLASSES])
        self.classes = [label for label in labels.evaluated if label in largest]
        self.cells: dict[str, list[list[int]]] = {}
        """By run: the row, column and pixels of each cell. The last column is all other labels."""
        self._pictured = pictured
        self._room = MAX_CELLS
        self._place_of = np.full(labels.id_count, len(self.classes))
        self._place_of[[label.id for label in self.classes]] = range(len(self.classes))

    def add(self, name: str, result: PixelResult) -> None:
        if self._room <= 0 and name != self._pictured:
            return
        side = len(self.classes) + 1
        gt, pred, cell_pixels = np.array(sum_pairs(result.tables)).T
        places = self._place_of.take(gt) * side + self._place_of.take(pred)
        matrix = np.bincount(places, cell_pixels, side * side).reshape(side, side)[:-1]
        rows, columns = np.nonzero(matrix)
        pixels = matrix[rows, columns].astype(np.int64)
        self.cells[name] = np.column_stack([rows, columns, pixels]).tolist()
        self._room -= len(rows)
