"""Scoring masks as they come out of a model."""

from collections.abc import Mapping
from typing import Any

from cseval_fast._core import LabelMap
from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.base.findings import CAUTION, Finding
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.images import arrays
from cseval_fast.images.image import NUMBERS, Image
from cseval_fast.labels import LabelTable
from cseval_fast.labels.checking import NumberingCheck, in_values
from cseval_fast.labels.numberings import MASK_NUMBERINGS, Ids, plain_values, scorer_numberings
from cseval_fast.tasks.instance.classes import mask_numberings
from cseval_fast.tasks.instance.counting import (
    Guesses,
    InstanceFrameCounts,
    is_blank,
    mask_counts,
    pixels_under,
)
from cseval_fast.tasks.instance.masks import RunLengths, checked_label, checked_score, read_mask
from cseval_fast.tasks.instance.options import with_instance_classes
from cseval_fast.tasks.instance.result import InstanceReading, InstanceResult
from cseval_fast.tasks.instance.truth import RegionImage, truth_image
from cseval_fast.tasks.result import warn_of_findings
from cseval_fast.tasks.scorer import Scorer, frame_names
from cseval_fast.tasks.truth import note_blank_truth

InstanceArrayCounts = tuple[InstanceFrameCounts, int]
"""A frame's counts, and how many of its masks were of classes without instances."""


class InstanceScorer(Scorer[InstanceArrayCounts]):
    """Accumulates frames from arrays, and gives the same result as `evaluate_instance`.

    It pickles, and several threads may update it at once.

    Args:
        pred_ids: what the masks' labels are: as for `PixelScorer`; or "from0" or "from1" for the
            classes with instances, numbered from there.
        labels: another dataset's classes, or a file of them.
        threads: the most threads for the masks of one frame; by default up to four.
    """

    def __init__(
        self,
        *,
        pred_ids: Ids,
        labels: LabelTable | StrPath | None = None,
        threads: int | None = None,
    ) -> None:
        table, (stated,) = scorer_numberings(labels, {"pred_ids": pred_ids}, MASK_NUMBERINGS)
        self.labels = with_instance_classes(table)
        self._numbering = mask_numberings(table).with_voids(*stated)
        self._ids = self._numbering.label_ids
        super().__init__((self.labels, self._ids), threads)

    def update(self, *, gt: Any, masks: Any, labels: Any, scores: Any, frame: Any = None) -> None:
        """Add one frame. If it is refused, the scorer stays as it was.

        Args:
            gt: the values of an instanceIds image, as (H, W). 255 is void.
            masks: booleans or integers as (N, H, W) or (N, 1, H, W); or a sequence of masks, each
                (H, W) or in COCO's run-length form.
            labels, scores: one for each mask.
            frame: a name. A name counts once.

        Raises:
            InputError: for a wrong shape or type, a label outside its numbering, NaN, or a name
                that was counted before with other values.
        """
        (name,) = frame_names(frame, 1)
        if not hasattr(masks, "__len__"):
            raise refusal("masks", "is no array or list; for a frame without any, pass []")
        problems = Problems()
        truth = problems.attempt(name, truth_of_array, gt, self.labels, "gt")
        checked = problems.attempt(name, self._labels_and_scores, labels, scores, len(masks))
        problems.raise_if_any()
        assert truth and checked is not None
        classes = {label.id for label in self.labels.instance_classes}
        wanted = [index for index, (label, _) in enumerate(checked) if label in classes]
        if arrays.is_tensor(masks):
            masks = masks.cpu()  # one copy from a GPU, and not one for each mask

        def cover(index: int) -> dict[int, int]:
            where = f"masks[{index}]"
            return pixels_under(truth, _image_of(masks[index], where), where)

        covers = map_in_threads(lambda i: problems.attempt(name, cover, i), wanted, self._threads)
        problems.raise_if_any()
        guesses, kept = Guesses(truth), []
        for index, covered in zip(wanted, covers, strict=True):
            if covered:
                kept.append(mask_counts(covered, *checked[index]))
                guesses.add(covered, *checked[index])
        counts = InstanceFrameCounts(
            name, truth.runs.size, truth.regions, sorted(kept), 0, guesses.pairs()
        )
        self.add_counts([(name, (counts, len(checked) - len(wanted)))])

    def _labels_and_scores(self, labels: Any, scores: Any, count: int) -> list[tuple[int, float]]:
        labels, scores = plain_values(labels), plain_values(scores)
        sizes = [len(each) if hasattr(each, "__len__") else None for each in (labels, scores)]
        if sizes != [count, count]:
            raise refusal(
                None, f"there are {count} masks; give a list of as many labels and scores"
            )
        problems = Problems()
        checked = []
        for index, (label, score) in enumerate(zip(labels, scores, strict=True)):
            try:
                checked.append((checked_label(label), checked_score(plain_values(score))))
            except ValueError as error:
                problems.append(Problem(None, f"at index {index}: {error}"))
        if unknown := listing(sorted({label for label, _ in checked} - self._ids.keys())):
            problems.append(Problem("labels", f"are not all {self._numbering.title}: {unknown}"))
        problems.raise_if_any()
        return [(self._ids[label], score) for label, score in checked]

    def __repr__(self) -> str:
        return f"InstanceScorer(pred_ids={self._numbering.name!r}, frames={len(self)})"

    def compute(self) -> InstanceResult:
        """The scores so far; NaN before the first frame."""
        entries = [entry for _, entry in self.counts()]
        counts, skipped = [each for each, _ in entries], sum(number for _, number in entries)
        result = InstanceResult(
            counts, self.labels, InstanceReading("label", self._numbering.name, skipped=skipped)
        )
        guesses = (pair for frame in counts for pair in frame.guesses)
        pairs = in_values(guesses, self._numbering)
        check = NumberingCheck(pairs, mask_numberings(self.labels), counts_objects=True)
        check.judge(self._numbering, None, result.findings, is_stated=True)
        if skipped > sum(len(frame.masks) for frame in counts):
            question = f"is pred_ids really {self._numbering.name!r}?"
            text = f"most masks are of classes without instances; {question}"
            result.findings.add(Finding(CAUTION, text))
        if counts and is_blank(counts, self.labels):
            note_blank_truth(result.findings)
        warn_of_findings(result)
        return result


def truth_of_array(data: Any, labels: LabelTable, name: str) -> RegionImage:
    pixels = _one_frame(data, name)
    arrays.check_instance_width(pixels, name)
    return truth_image(_runs_of(pixels, name), "label", labels, name, allows_255=True)


def _one_frame(data: Any, name: str) -> arrays.Array:
    frames = arrays.integer_frames(arrays.adopt(data), name)
    if len(frames) != 1:
        raise refusal(name, f"holds {len(frames)} images; update with one frame at a time")
    frame: arrays.Array = frames[0]
    return frame


def _runs_of(pixels: arrays.Array, name: str) -> LabelMap:
    try:
        return LabelMap(pixels)
    except ValueError as error:
        raise refusal(name, str(error)) from None


def _image_of(mask: Any, name: str) -> Image:
    if isinstance(mask, Mapping):
        return read_mask(RunLengths(name, mask))
    mask = arrays.adopt(mask)
    if arrays.holds_floats(mask):
        raise refusal(name, "holds floats; threshold it, as in masks > 0.5")
    return Image(_runs_of(_one_frame(mask, name), name), NUMBERS)
