"""Draws a frame's truth, prediction and errors as data URIs for the report."""

import base64
import colorsys
import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from cseval_fast._core import LabelMap, renumbered
from cseval_fast.images.png_writing import RGB, encode_png
from cseval_fast.labels import LabelTable
from cseval_fast.labels.table import pack_color

Color = tuple[int, int, int]

_LONGEST_SIDE, _PHOTOGRAPH_SIDE = 2048, 1536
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
    """At full size, so that a pole of a few pixels shows when a picture is enlarged."""
    size = _fitted(truth.runs.size, _LONGEST_SIDE)
    true, predicted = (
        renumbered(each.runs.resized(*size), each.label_ids) for each in (truth, pred)
    )
    ids = {*truth.label_ids.values(), *pred.label_ids.values()}
    colors = {label_id: palette.classes.get(label_id, palette.void) for label_id in ids}
    true_ids, pred_ids = (np.frombuffer(each.expand(), np.uint32) for each in (true, predicted))
    # Each value is twice the true label id, plus one if the prediction is wrong.
    verdicts = LabelMap((2 * true_ids + (true_ids != pred_ids)).reshape(size[::-1]))
    verdict_colors = {
        2 * label_id + is_wrong: color if label_id in palette.classes else palette.void
        for label_id in ids
        for is_wrong, color in enumerate((palette.right, palette.wrong))
    }
    return Pictures(_png(true, colors), _png(predicted, colors), _png(verdicts, verdict_colors))


def photograph_of(truth_path: str, frame: str) -> str | None:
    """The frame's photograph as a data URI, if leftImg8bit lies beside the truth's folder."""
    parts = list(Path(truth_path).absolute().parent.parts)
    places = [place for place, name in enumerate(parts) if name in ("gtFine", "gtCoarse")]
    if not places:
        return None
    parts[places[-1]] = "leftImg8bit"
    content = io.BytesIO()
    try:
        with Image.open(Path(*parts, f"{frame}_leftImg8bit.png")) as image:
            small = image.convert("RGB").resize(_fitted(image.size, _PHOTOGRAPH_SIDE))
    except OSError:  # The pictures are useful without it.
        return None
    small.save(content, "JPEG", quality=60)
    return _data_uri("jpeg", content.getvalue())


def _fitted(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    scale = min(1, longest_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _png(runs: LabelMap, colors: dict[int, Color]) -> str:
    packed = {value: pack_color(color) for value, color in colors.items()}
    return _data_uri("png", encode_png(runs, packed, RGB))


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
