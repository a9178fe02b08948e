"""Draws a frame's truth, prediction and errors as data URIs for the report."""

import base64
import colorsys
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cseval_fast._core import LabelMap
from cseval_fast.images.png_writing import RGB, encode_png
from cseval_fast.labels import LabelTable
from cseval_fast.labels.table import pack_color

Color = tuple[int, int, int]

_LONGEST_SIDE = 768
# Steps of the golden angle, given here as a share of the circle, keep any number of hues apart.
_GOLDEN_TURN = 0.381966


class Labelled(NamedTuple):
    """An image, and the label id of each of its raw values."""

    runs: LabelMap
    label_ids: dict[int, int]


class Pictures(NamedTuple):
    """One frame's three pictures, each as a data URI."""

    truth: str
    prediction: str
    errors: str


class Palette:
    """The colour of each evaluated class by id, and those of the error picture."""

    right: Color = (222, 226, 232)
    wrong: Color = (214, 40, 57)

    def __init__(self, labels: LabelTable) -> None:
        self.classes = {
            label.id: label.color or _distinct_color(place)
            for place, label in enumerate(labels.evaluated)
        }
        # Some datasets paint an evaluated background black.
        self.void: Color = (96, 96, 96) if (0, 0, 0) in self.classes.values() else (0, 0, 0)


def _distinct_color(place: int) -> Color:
    """Choose a colour for a class without one. Neighbours differ in both hue and lightness."""
    channels = colorsys.hls_to_rgb(place * _GOLDEN_TURN % 1, (0.5, 0.68, 0.36)[place % 3], 0.62)
    red, green, blue = (round(255 * channel) for channel in channels)
    return red, green, blue


def draw(truth: Labelled, pred: Labelled, palette: Palette) -> Pictures:
    width, height = truth.runs.size
    scale = min(1, _LONGEST_SIDE / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    true_ids, pred_ids = _label_ids(truth, size), _label_ids(pred, size)
    ids = {*truth.label_ids.values(), *pred.label_ids.values()}
    colors = {label_id: palette.classes.get(label_id, palette.void) for label_id in ids}
    # 0 is void, 1 is right and 2 is wrong.
    verdicts = np.where(np.isin(true_ids, list(palette.classes)), 1 + (true_ids != pred_ids), 0)
    return Pictures(
        _data_uri(true_ids, colors),
        _data_uri(pred_ids, colors),
        _data_uri(verdicts, dict(enumerate([palette.void, palette.right, palette.wrong]))),
    )


def _label_ids(image: Labelled, size: tuple[int, int]) -> NDArray[np.int64]:
    """Resize the image to `size`, and return the label id of each pixel."""
    raws = np.frombuffer(image.runs.resized(*size).expand(), np.uint32).reshape(size[::-1])
    known, ids = np.array(sorted(image.label_ids.items()), np.int64).T
    found: NDArray[np.int64] = ids[np.searchsorted(known, raws)]
    return found


def _data_uri(values: NDArray[np.int64], colors: dict[int, Color]) -> str:
    packed = {value: pack_color(color) for value, color in colors.items()}
    png = encode_png(LabelMap(values), packed, RGB)
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
