"""The confusion matrix with the names of its classes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cseval_fast._core import OverlapTable, sum_pairs
from cseval_fast.base.extras import data_frame, new_figure, plain_label
from cseval_fast.base.numbers import Floats
from cseval_fast.base.table_formats import as_html
from cseval_fast.labels import LabelTable

_MOST_WITH_NUMBERS = 30
"""With more classes than this, numbers in the plot's cells could not be read."""


class ConfusionMatrix:
    """Pixels by true class (rows) and predicted class (columns). `PixelResult.confusion` gives it.

    Attributes:
        classes: the names of the evaluated classes, which are those of the rows.
        columns: the same names, and then "(ignored)" for predictions of any other label.
        pixels: the counts, as a NumPy array.
    """

    def __init__(self, tables: list[OverlapTable], labels: LabelTable) -> None:
        self.classes = [label.name for label in labels.evaluated]
        self.columns = [*self.classes, "(ignored)"]
        places = {label.id: index for index, label in enumerate(labels.evaluated)}
        self.pixels: NDArray[np.int64] = np.zeros((len(places), len(places) + 1), np.int64)
        for gt, pred, pixels in sum_pairs(tables):
            if gt in places:
                self.pixels[places[gt], places.get(pred, -1)] += pixels

    @property
    def shares(self) -> Floats:
        """Each count as a fraction of its row. The row of a class that is never true is NaN."""
        totals = self.pixels.sum(axis=1, keepdims=True)
        shares: Floats = self.pixels / np.where(totals, totals, np.nan)
        return shares

    def to_pandas(self, *, normalize: bool = False) -> Any:
        """Return the counts as a labelled `pandas.DataFrame`, or with `normalize` the shares."""
        values = self.shares if normalize else self.pixels
        frame = data_frame(values, index=self.classes, columns=self.columns)
        return frame.rename_axis(index="true", columns="predicted")

    def plot(self, axes: Any = None) -> Any:
        """Draw the shares as a heat map, into `axes` if given, and return the matplotlib figure."""
        side = min(max(4, 2 + 0.28 * len(self.classes)), 30)
        axes = axes or new_figure(figsize=(side + 1, side)).subplots()
        shares = 100 * self.shares
        image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
        axes.set_xticks(range(len(self.columns)), map(plain_label, self.columns), rotation=90)
        axes.set_yticks(range(len(self.classes)), map(plain_label, self.classes))
        axes.set(xlabel="predicted", ylabel="true")
        if len(self.classes) <= _MOST_WITH_NUMBERS:
            for row, column in np.argwhere(shares > 0.5):
                share = shares[row, column]
                style = {"color": "white" if share > 50 else "black", "fontsize": 7}
                axes.text(column, row, f"{share:.0f}", ha="center", va="center", **style)
        axes.figure.colorbar(image, ax=axes, shrink=0.7, label="% of the true class")
        return axes.figure

    def __repr__(self) -> str:
        return f"<ConfusionMatrix of {len(self.classes)} classes>"

    def _repr_html_(self) -> str:
        rows = [
            {"true \\ predicted": name, **dict(zip(self.columns, shares, strict=True))}
            for name, shares in zip(self.classes, self.shares.tolist(), strict=True)
        ]
        return as_html(rows, 1, ["Each row is in percent of its true class."], bold=False)
