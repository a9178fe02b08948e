"""The files of many frames to their overlap tables, with no Python code between the frames."""

from collections.abc import Iterable
from contextlib import suppress

import deflate

from cseval_fast._core import MAX_PLAIN_FILE_BYTES, LabelMap, OverlapTable, count_plain_pngs
from cseval_fast.base.errors import InputError
from cseval_fast.base.files import File
from cseval_fast.base.memory import keep_freed_buffers

Layer = File | LabelMap | None
Layers = tuple[Layer, Layer, Layer]
"""The truth, the prediction and the instances of a frame, in the order of a table's columns."""

NO_LAYERS: Layers = None, None, None
"""Stands for a frame that is known not to be plain."""

PlainCounts = tuple[OverlapTable, tuple[int, int], int, int]
"""A frame's table, its size, and the PNG colour types of its truth and its prediction."""


def count_plain(frames: Iterable[Layers], *, are_masks: bool = False) -> list[PlainCounts | None]:
    """Count the frames whose files are small and sound PNG files of one size.

    The answer for any other frame is None, and never an error. The caller then reads its files one
    by one, which either copes with them or says what is wrong.

    With `are_masks`, the tables are those that `mask_overlap` gives, and the files must be opaque.
    """
    keep_freed_buffers()
    sources = [(_source(gt), _source(pred), _source(instances)) for gt, pred, instances in frames]
    return count_plain_pngs(sources, deflate.crc32, deflate.deflate_decompress, are_masks)


def _source(layer: Layer) -> LabelMap | bytes | str | None:
    if type(layer) is File:
        return layer.path
    if not isinstance(layer, File):
        return layer
    # Other kinds of file have their own way of reading, as the members of an archive do. A batch
    # keeps them all in memory, so it leaves out the large ones, and those that are likely to be.
    if layer.name.lower().endswith(".png"):
        with suppress(InputError):
            if len(data := layer.read()) < MAX_PLAIN_FILE_BYTES:
                return data
    return b""
