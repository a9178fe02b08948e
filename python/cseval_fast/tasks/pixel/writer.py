"""Writing a model's output as images of label ids."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from cseval_fast._core import LabelMap
from cseval_fast.base.destinations import NamedBytes
from cseval_fast.base.errors import Problems, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.images import arrays
from cseval_fast.images.image import RAW_MASK
from cseval_fast.images.overlaps import value_counts
from cseval_fast.images.png_writing import DEEP_GREY, GREY, encode_png
from cseval_fast.labels import IGNORE_VALUE, LabelTable
from cseval_fast.labels.numberings import Ids, scorer_numberings
from cseval_fast.tasks.pixel.array_checks import unknown_values
from cseval_fast.tasks.pixel.array_counting import array_layout, predicted_runs
from cseval_fast.tasks.server_frames import SIZE
from cseval_fast.tasks.writing import Writer, written_frames

_PALETTE_ENTRIES = 256


def label_files(
    stem: str, runs: LabelMap, label_ids: Mapping[int, int], palette: bytes = b""
) -> list[NamedBytes]:
    """Return a frame's one file. `label_ids` has the id for each raw value of `runs`."""
    pixel_bytes = GREY if max(label_ids.values()) <= 255 else DEEP_GREY
    return [(f"{stem}.png", encode_png(runs, label_ids, pixel_bytes, palette))]


class PixelWriter(Writer):
    """Writes one PNG of label ids for each frame, as the reference and the server read them.

    The files appear when the `with` block ends without an error, or at `close()`. Several threads
    may write at once, and the writers of several processes may share a folder.

    Args:
        out: a folder, or a file that ends in .zip.
        pred_ids, ignore_index, labels, upsample, align_corners, channel_axis: as for `PixelScorer`.
        size: the frames' height and width. By default logits must come to 1024 × 2048, and ids are
            written at the size that they have.
        palette: True to attach the labels' colours, or an RGB colour for each label id from 0 on.
            The pixels' values stay label ids.
        threads: the most threads for one call of `write`; by default up to four.
    """

    def __init__(
        self,
        out: StrPath,
        *,
        pred_ids: Ids,
        ignore_index: int | None = IGNORE_VALUE,
        labels: LabelTable | StrPath | None = None,
        upsample: str | None = None,
        align_corners: bool = False,
        channel_axis: int | None = None,
        size: tuple[int, int] | None = None,
        palette: Any = None,
        threads: int | None = None,
    ) -> None:
        self.labels, (self._numbering,) = scorer_numberings(labels, {"pred_ids": pred_ids})
        ignore_index = None if ignore_index is None else operator.index(ignore_index)
        stated = self._numbering.label_ids
        void = {} if ignore_index is None else {ignore_index: self.labels.void_id}
        # If the table has no label for void, files mark it with 255, unless that is a label too.
        known = self.labels.by_id
        self._ids = {
            value & RAW_MASK: each if each in known or IGNORE_VALUE in known else IGNORE_VALUE
            for value, each in (void | stated).items()
        }
        self._layout = array_layout(
            stated, self.labels, ignore_index, channel_axis, upsample, align_corners
        )
        if size is not None and (len(size) != 2 or min(size) < 1):
            raise ValueError(f"size must be a height and a width, not {size!r}")
        self._size = None if size is None else (operator.index(size[1]), operator.index(size[0]))
        self._palette = b"" if palette is None or palette is False else self._packed(palette)
        super().__init__(out, threads)

    def _packed(self, palette: Any) -> bytes:
        if (entries := max(self._ids.values()) + 1) > _PALETTE_ENTRIES:
            raise ValueError("a palette cannot hold label ids above 255; leave palette out")
        if palette is True:
            labels = map(self.labels.by_id.get, range(entries))
            palette = [(label and label.color) or (0, 0, 0) for label in labels]
        colors = np.asarray(palette)
        if (
            colors.dtype.kind not in "iu"
            or colors.size % 3
            or colors.shape[1:] not in ((), (3,))
            or colors.size > 3 * _PALETTE_ENTRIES
            or not np.array_equal(colors, colors.astype(np.uint8))
        ):
            raise ValueError("palette must have at most 256 colours, each three integers to 255")
        return colors.astype(np.uint8).tobytes().ljust(3 * entries, b"\0")

    def write(self, *, pred: Any, frame: Any = None, name: Any = None) -> None:
        """Add one frame or a batch. If it is refused, the writer stays as it was.

        Args:
            pred: integers as (H, W) or (N, H, W), or float logits with their classes first or last.
            frame: a name or any path that holds it, or one for each frame of a batch. A frame that
                comes again with the same values is written once.
            name: the file's name without ".png", in place of the frame's; one for each frame.

        Raises:
            InputError: for a wrong shape or type, a value outside its numbering, NaN, or a frame
                that was written before with other values.
        """
        pred, size, count = arrays.adopt(pred), self._size or SIZE, None
        if not arrays.holds_floats(pred):
            count, height, width = arrays.as_frames(pred, "pred").shape
            size = (width, height)
            if self._size not in (None, size):
                found = f"has the height and width {size[::-1]}, not those of `size=`"
                raise refusal("pred", f"{found}; only logits can be enlarged")
        if not (frames := written_frames(frame, name, count)):
            return
        batch = predicted_runs(pred, [size] * len(frames), self._layout, self._threads)
        problems = Problems()

        def files_of(index: int) -> list[NamedBytes]:
            unknown = value_counts(batch[index], "pred").keys() - self._ids.keys()
            if unknown:
                ignored = self._layout.ignore_index
                raise refusal(None, unknown_values("pred", unknown, self._numbering.name, ignored))
            return label_files(frames[index].stem, batch[index], self._ids, self._palette)

        files = map_in_threads(
            lambda i: problems.attempt(frames[i].frame, files_of, i) or [],
            range(len(frames)),
            self._threads,
        )
        problems.raise_if_any()
        self._add(frames, files)
