"""Scoring panoptic arrays as they come out of a model."""

from typing import Any

from cseval_fast._core import overlap_arrays, sum_values
from cseval_fast.base.errors import Problems, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.images import arrays
from cseval_fast.images.overlaps import GT, PRED
from cseval_fast.labels import IGNORE_VALUE, Label, LabelTable
from cseval_fast.labels.checking import NumberingCheck, in_values
from cseval_fast.labels.numberings import Ids, Numberings, scorer_numberings
from cseval_fast.tasks.panoptic.array_segments import SegmentArrayReader
from cseval_fast.tasks.panoptic.matching import SegmentMatches, category_pairs, match_segments
from cseval_fast.tasks.panoptic.result import PanopticFrameCounts, PanopticReading, PanopticResult
from cseval_fast.tasks.panoptic.segments import categories_of
from cseval_fast.tasks.result import warn_of_findings
from cseval_fast.tasks.scorer import Scorer, frame_names
from cseval_fast.tasks.truth import note_blank_truth

PanopticArrayCounts = tuple[SegmentMatches, tuple[int, int]]


class PanopticScorer(Scorer[PanopticArrayCounts]):
    """Accumulates frames from arrays, and gives the same result as `evaluate_panoptic`.

    It pickles, and several threads may update it at once.

    Args:
        gt_ids, pred_ids: what the classes' values are: as for `PixelScorer`.
        ignore_index: the class value that marks void; None if no value does.
        labels: another dataset's classes, or a file of them. Those with instances are things.
        threads: the most threads for one large frame; by default up to four.
    """

    def __init__(
        self,
        *,
        gt_ids: Ids,
        pred_ids: Ids,
        ignore_index: int | None = IGNORE_VALUE,
        labels: LabelTable | StrPath | None = None,
        threads: int | None = None,
    ) -> None:
        self.labels, (true, predicted) = scorer_numberings(
            labels, {"gt_ids": gt_ids, "pred_ids": pred_ids}
        )
        void = Label("void", self.labels.void_id, ignored=True)

        def side(name: str, ids: dict[int, int]) -> SegmentArrayReader:
            known = {value: self.labels.by_id.get(each, void) for value, each in ids.items()}
            marks = {} if ignore_index is None else {ignore_index: void}
            return SegmentArrayReader(
                name, known | marks if name == "gt" else marks | known, ignore_index
            )

        self._sides = side("gt", true.label_ids), side("pred", predicted.label_ids)
        self._predicted = predicted
        self._reading = PanopticReading(true.name, predicted.name)
        super().__init__((self.labels, self._sides), threads)

    def update(
        self,
        *,
        gt: Any,
        pred: Any,
        gt_segments: Any = None,
        pred_segments: Any = None,
        frame: Any = None,
    ) -> None:
        """Add one frame or a batch. If it is refused, the scorer stays as it was.

        Args:
            gt, pred: integers as (H, W) or (N, H, W): class × 1000 + n, or the bare class for
                stuff. In `gt`, a thing's bare class is a crowd.
            gt_segments, pred_segments: for an array of arbitrary segment ids instead, its list of
                dicts with "id" and "category_id" (or "label_id"), and in the truth "iscrowd".
                A batch takes one list for each frame.
            frame: a name, or one for each frame of a batch. A name counts once.

        Raises:
            InputError: for a wrong shape or type, an unknown class, a list that does not fit its
                array, or a name that was counted before with another outcome.
        """
        true, predicted = (
            arrays.integer_frames(arrays.adopt(data), name)
            for data, name in ((gt, "gt"), (pred, "pred"))
        )
        if true.shape != predicted.shape:
            shapes = f"has {predicted.shape} as frames, height and width, but gt has {true.shape}"
            raise refusal("pred", f"{shapes}; bring it to the size of the truth")
        count, height, width = true.shape
        if gt_segments is None:
            arrays.refuse_one_hot(true, len(self.labels.evaluated))
            if count == 2:
                self._sides[0].refuse_two_planes(true)
        names = frame_names(frame, count)
        lists = _by_frame(gt_segments, count, "gt"), _by_frame(pred_segments, count, "pred")
        problems = Problems()
        entries = []
        for index, name in enumerate(names):
            where = name or (f"frame {index} of the batch" if count > 1 else None)
            try:
                table = overlap_arrays(true[index], predicted[index], None, 0, self._threads)
            except ValueError as error:
                raise refusal(None, str(error)) from None
            truth, prediction = (
                problems.attempt(where, side.segments, sum_values([table], column), listed[index])
                for side, column, listed in zip(self._sides, (GT, PRED), lists, strict=True)
            )
            if truth and prediction:
                entries.append((name, (match_segments(table, truth, prediction), (width, height))))
        problems.raise_if_any()
        self.add_counts(entries)

    def compute(self) -> PanopticResult:
        """The scores so far; NaN before the first frame."""
        counts = [PanopticFrameCounts(name, *each) for name, each in self.counts()]
        result = PanopticResult(counts, categories_of(self.labels), self._reading)
        pairs = in_values(category_pairs(frame.matches for frame in counts), self._predicted)
        numberings = Numberings(self.labels, self.labels.void_id, voids=())
        check = NumberingCheck(pairs, numberings, counts_objects=True)
        check.judge(self._predicted, None, result.findings, is_stated=True)
        if counts and not any(each.tp + each.fn for each in result.per_class.values()):
            note_blank_truth(result.findings)
        warn_of_findings(result)
        return result

    def __repr__(self) -> str:
        gt_ids, pred_ids, *_ = self._reading
        return f"PanopticScorer({gt_ids=}, {pred_ids=}, frames={len(self)})"


def _by_frame(segments: Any, count: int, name: str) -> list[Any]:
    if segments is None:
        return [None] * count
    is_nested = len(segments) > 0 and all(isinstance(each, list | tuple) for each in segments)
    lists = list(segments) if is_nested else [segments]
    if len(lists) != count:
        message = f"has {len(lists)} lists for {count} frames; give each its own"
        raise refusal(f"{name}_segments", message)
    return lists
