"""Writing a model's masks as 8-bit images, with a text file that lists them for each frame."""

from collections.abc import Iterable, Sequence
from typing import Any

from cseval_fast.base.destinations import NamedBytes
from cseval_fast.base.errors import Problems, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.images.image import Image
from cseval_fast.images.overlaps import value_counts
from cseval_fast.images.png_writing import encode_png
from cseval_fast.labels import LabelTable
from cseval_fast.labels.numberings import Ids
from cseval_fast.tasks.instance.array_masks import (
    host_masks,
    labels_and_scores,
    mask_image,
    mask_threads,
    stated_classes,
)
from cseval_fast.tasks.instance.masks import inside_values
from cseval_fast.tasks.writing import Writer, written_frames


def mask_png(image: Image, path: str) -> bytes:
    """Encode a mask as grey, with 255 inside and 0 outside."""
    values = value_counts(image.runs, path)
    inside = inside_values(image, values, path)
    return encode_png(image.runs, {value: 255 * (value in inside) for value in values})


def mask_files(
    stem: str, masks: Iterable[tuple[bytes, int, float]], names: Sequence[str] | None = None
) -> list[NamedBytes]:
    """Return a frame's files, given each mask's PNG, label id and score.

    The list comes last, so that it is never in place before the masks that it names.
    """
    files, lines = [], []
    for index, (png, label_id, score) in enumerate(masks):
        name = f"masks/{stem}_{index}.png" if names is None else f"{names[index]}.png"
        files.append((name, png))
        lines.append(f"{name} {label_id} {score!r}\n")
    return [*files, (f"{stem}.txt", "".join(lines).encode())]


class InstanceWriter(Writer):
    """Writes a text file for each frame and a PNG for each mask, as the server reads them.

    The files appear when the `with` block ends without an error, or at `close()`. Several threads
    may write at once, and the writers of several processes may share a folder.

    Args:
        out: a folder, or a file that ends in .zip.
        pred_ids, labels: as for `InstanceScorer`.
        threads: the most threads for the masks of one frame; by default up to four.
    """

    def __init__(
        self,
        out: StrPath,
        *,
        pred_ids: Ids,
        labels: LabelTable | StrPath | None = None,
        threads: int | None = None,
    ) -> None:
        self.labels, self._numbering = stated_classes(labels, pred_ids)
        self._classes = {label.id for label in self.labels.instance_classes}
        super().__init__(out, threads)

    def write(
        self,
        *,
        masks: Any,
        labels: Any,
        scores: Any,
        frame: Any = None,
        name: Any = None,
        mask_names: Sequence[str] | None = None,
    ) -> None:
        """Add one frame. If it is refused, the writer stays as it was.

        Args:
            masks, labels, scores: as for `InstanceScorer.update`. Masks of classes that have no
                instances are left out. A frame without masks needs a call too, with empty lists.
            frame: a name, or any path that holds it. A frame that comes again with the same values
                is written once.
            name: the text file's name without ".txt", in place of the frame's.
            mask_names: each mask's file name without ".png". They then lie beside the text file.

        Raises:
            InputError: for a wrong shape or type, a label outside its numbering, NaN, or a frame
                that was written before with other values.
        """
        (written,) = written_frames(frame, name, 1)
        _refuse_space(written.stem, "name")
        masks, problems, sizes = host_masks(masks), Problems(), set()
        if mask_names is not None and not len(mask_names) == len(set(mask_names)) == len(masks):
            raise refusal("mask_names", f"must have another name for each of {len(masks)} masks")
        checked = problems.attempt(
            written.frame, labels_and_scores, labels, scores, len(masks), self._numbering
        )
        problems.raise_if_any()
        assert checked is not None

        def encoded(index: int) -> tuple[bytes, int, float]:
            where = f"masks[{index}]"
            image = mask_image(masks[index], where)
            sizes.add(image.runs.size)
            return mask_png(image, where), *checked[index]

        wanted = [index for index, (label, _) in enumerate(checked) if label in self._classes]
        names = None if mask_names is None else [mask_names[index] for index in wanted]
        for each in written_frames(None, names) if names else ():
            _refuse_space(each.stem, "mask_names")
        threads = mask_threads(masks, self._threads)
        found = map_in_threads(
            lambda index: problems.attempt(written.frame, encoded, index), wanted, threads
        )
        problems.raise_if_any()
        if len(sizes) > 1:
            raise refusal("masks", "have several sizes; bring each to the size of the frame")
        self._add([written], [mask_files(written.stem, filter(None, found), names)])


def _refuse_space(stem: str, argument: str) -> None:
    if stem.split() != [stem]:
        remedy = (
            f"pass `{argument}=` without one, because spaces separate the fields of a mask list"
        )
        raise refusal(None, f"{stem!r} has a space; {remedy}")
