"""Draws a frame's truth, prediction and errors as data URIs for the report."""

import base64
import colorsys
import io
import os
import struct
from pathlib import Path
from typing import Any, NamedTuple

import deflate
import numpy as np
from numpy.typing import NDArray

from cseval_fast._core import LabelMap, Png, renumbered
from cseval_fast.images.png_writing import GREY, RGB, chunk, encode_png
from cseval_fast.labels import LabelTable
from cseval_fast.labels.table import pack_color

Color = tuple[int, int, int]

_LONGEST_SIDE, _PHOTOGRAPH_SIDE = 2048, 1536
_PNG_PALETTE_SIZE = 256
_PNG_HEADER = slice(12, 29)
_LARGEST_KEPT_PNG = 100_000
"""A file with more bytes may be poorly compressed, so its picture is encoded anew."""
# Steps of the golden angle, given here as a share of the circle, keep any number of hues apart.
_GOLDEN_TURN = 0.381966


class Labelled(NamedTuple):
    """An image, the label id of each of its raw values, and the content of its file."""

    runs: LabelMap
    label_ids: dict[int, int]
    content: bytes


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
    """Draw the frame at full size, so that a pole of a few pixels shows when it is enlarged."""
    shown = sorted({*truth.label_ids.values(), *pred.label_ids.values()} & palette.classes.keys())
    # The classes in this frame are numbered from 1. All labels that are not evaluated share 0.
    numbers = {label_id: number for number, label_id in enumerate(shown, 1)}
    colors = [palette.void, *(palette.classes[label_id] for label_id in shown)]
    true, predicted = (
        _Numbered(_shrunk(runs), {raw: numbers.get(i, 0) for raw, i in label_ids.items()}, content)
        for runs, label_ids, content in (truth, pred)
    )
    true_pixels = true.pixels()
    # 0 is a pixel that is not evaluated, 1 a right one and 2 a wrong one.
    verdicts = (true_pixels != 0).view(np.uint8) << (true_pixels != predicted.pixels()).view(
        np.uint8
    )
    errors = _Numbered(LabelMap(verdicts), {verdict: verdict for verdict in range(3)})
    verdict_colors = [palette.void, palette.right, palette.wrong]
    return Pictures(true.picture(colors), predicted.picture(colors), errors.picture(verdict_colors))


class _Numbered(NamedTuple):
    """An image, and the place of each of its raw values in a list of colours."""

    runs: LabelMap
    numbers: dict[int, int]
    content: bytes = b""

    def pixels(self) -> NDArray[np.unsignedinteger[Any]]:
        width, height = self.runs.size
        if max(self.numbers.values()) >= _PNG_PALETTE_SIZE:
            wide = renumbered(self.runs, self.numbers).expand()
            return np.frombuffer(wide, np.uint32).reshape(height, width)
        # Grey scanlines are not filtered, so each is the filter's byte and then its pixels.
        scanlines = self.runs.scanlines(self.numbers, GREY)
        return np.frombuffer(scanlines, np.uint8).reshape(height, 1 + width)[:, 1:]

    def picture(self, colors: list[Color]) -> str:
        """Return a PNG as a data URI. One with a palette is the quickest to make, and small."""
        if self._is_small_grey_png():
            by_value = (colors[self.numbers.get(raw, 0)] for raw in range(_PNG_PALETTE_SIZE))
            png = _with_palette(self.content, b"".join(map(bytes, by_value)))
        elif len(colors) <= _PNG_PALETTE_SIZE:
            png = encode_png(self.runs, self.numbers, palette=b"".join(map(bytes, colors)))
        else:
            packed = {raw: pack_color(colors[number]) for raw, number in self.numbers.items()}
            png = encode_png(self.runs, packed, RGB)
        return _data_uri("png", png)

    def _is_small_grey_png(self) -> bool:
        """Whether the file has this size, 8 bits of grey and no interlacing, as most have."""
        header = struct.pack(">4sIIB4x", b"IHDR", *self.runs.size, 8)
        return self.content[_PNG_HEADER] == header and len(self.content) <= _LARGEST_KEPT_PNG


def _with_palette(grey: bytes, palette: bytes) -> bytes:
    """Colour an 8-bit grey PNG. Its compressed pixels serve as indices, just as they are."""
    header = chunk(b"IHDR", grey[16:25] + bytes([3, 0, 0, 0]))  # 3 means that there is a palette.
    pixels = chunk(b"IDAT", Png(grey, deflate.crc32).stream)
    return grey[:8] + header + chunk(b"PLTE", palette) + pixels + chunk(b"IEND", b"")


def photograph_of(truth_path: str, frame: str) -> str | None:
    """The frame's photograph as a data URI, if leftImg8bit lies beside the truth's folder."""
    parts = list(Path(truth_path).absolute().parent.parts)
    places = [place for place, name in enumerate(parts) if name in ("gtFine", "gtCoarse")]
    if not places:
        return None
    parts[places[-1]] = "leftImg8bit"
    path, content = Path(*parts, f"{frame}_leftImg8bit.png"), io.BytesIO()
    if not os.path.isfile(path):
        return None
    from PIL import Image

    try:
        with Image.open(path) as image:
            small = image.convert("RGB").resize(_fitted(image.size, _PHOTOGRAPH_SIDE))
    except OSError:  # The pictures are useful without it.
        return None
    small.save(content, "JPEG", quality=60)
    return _data_uri("jpeg", content.getvalue())


def _fitted(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    scale = min(1, longest_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _shrunk(runs: LabelMap) -> LabelMap:
    size = _fitted(runs.size, _LONGEST_SIDE)
    return runs if size == runs.size else runs.resized(*size)


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
