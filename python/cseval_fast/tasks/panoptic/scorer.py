"""Scoring panoptic arrays as they come out of a model."""

import os
from collections.abc import Iterable
from typing import Any

from cseval_fast._core import overlap_arrays, sum_values
from cseval_fast.base.errors import Problems, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.images import arrays
from cseval_fast.images.arrays import Array
from cseval_fast.images.overlaps import GT, PRED, checked_overlap, relabel_column
from cseval_fast.images.sizes import fitted
from cseval_fast.labels import IGNORE_VALUE, LabelTable
from cseval_fast.labels.checking import NumberingCheck, in_values
from cseval_fast.labels.numberings import Ids, Numberings, scorer_numberings
from cseval_fast.tasks.ground_truth import GroundTruth, HeldTruth, as_ground_truth
from cseval_fast.tasks.measures import checked_measures
from cseval_fast.tasks.panoptic.array_segments import lists_by_frame, segment_reader
from cseval_fast.tasks.panoptic.categories import numbering_of, table_of_categories
from cseval_fast.tasks.panoptic.images import SegmentImage
from cseval_fast.tasks.panoptic.matching import (
    SegmentMatches,
    category_pairs,
    match_images,
    match_segments,
)
from cseval_fast.tasks.panoptic.options import PANOPTIC_MEASURES
from cseval_fast.tasks.panoptic.result import PanopticFrameCounts, PanopticReading, PanopticResult
from cseval_fast.tasks.panoptic.segments import Category, categories_of
from cseval_fast.tasks.panoptic.task import PanopticTask
from cseval_fast.tasks.panoptic.truth import InstanceImageTruth
from cseval_fast.tasks.result import warn_of_findings
from cseval_fast.tasks.scorer import Scorer, check_truth_ids, frame_names, table_in
from cseval_fast.tasks.truth import note_blank_truth

PanopticArrayCounts = tuple[SegmentMatches, tuple[int, int]]


class PanopticScorer(Scorer[PanopticArrayCounts]):
    """Accumulates frames from arrays, and gives the same result as `evaluate_panoptic`.

    It pickles, and several threads may update it at once.

    Args:
        gt: a `GroundTruth`, or the path of one. `update` then takes `frame` in place of `gt`.
        gt_folder: if that is a JSON file, the folder of its images; by default its name without
            the extension.
        gt_ids, pred_ids: what the classes' values are: as for `PixelScorer`. With `gt`, leave
            `gt_ids` out.
        ignore_index: the class value that marks void; None if no value does.
        labels: another dataset's classes, or a file of them. Those with instances are things.
        measures, boundary_ratio: as for `evaluate_panoptic`.
        threads: the most threads for one large frame; by default up to four.
    """

    def __init__(
        self,
        *,
        gt: GroundTruth | StrPath | None = None,
        gt_folder: StrPath | None = None,
        gt_ids: Ids | None = None,
        pred_ids: Ids,
        ignore_index: int | None = IGNORE_VALUE,
        labels: LabelTable | StrPath | None = None,
        measures: str | Iterable[str] | None = None,
        boundary_ratio: float | None = None,
        threads: int | None = None,
    ) -> None:
        check_truth_ids(gt, gt_ids)
        self._measures = checked_measures(measures, boundary_ratio, PANOPTIC_MEASURES)
        held = None
        if gt is not None:
            task, folder = PanopticTask(), gt_folder and os.path.abspath(gt_folder)
            options = task.make_options(labels=labels or table_in(pred_ids), gt_folder=folder)
            held = HeldTruth(as_ground_truth(gt), task, options)
            truth = held.truth()
            own = truth.labels if isinstance(truth, InstanceImageTruth) else None
            table, true_ids = table_of_categories(truth.categories, own)
            labels, gt_ids = table if isinstance(table, LabelTable) else LabelTable(table), "label"
        self.labels, (true, predicted) = scorer_numberings(
            labels, {"gt_ids": "label" if gt_ids is None else gt_ids, "pred_ids": pred_ids}
        )
        self._categories = truth.categories if held else categories_of(self.labels)
        # A panoptic JSON file may number its categories otherwise than by label ids.
        self._true_ids = true_ids if held else {each: each for each in self._categories}
        self._sides = tuple(
            segment_reader(name, each.label_ids, self.labels, ignore_index, self._true_ids)
            for name, each in (("gt", true), ("pred", predicted))
        )
        self._predicted = predicted
        true_name = numbering_of(self._categories) if held else true.name
        self._reading = PanopticReading(true_name, predicted.name)
        super().__init__((self.labels, self._sides, self._measures), threads, held)

    @property
    def categories(self) -> dict[int, Category]:
        """The name of each scored category and whether it is a thing, by its id in the truth."""
        return dict(self._categories)

    def update(
        self,
        *,
        gt: Any = None,
        pred: Any,
        gt_segments: Any = None,
        pred_segments: Any = None,
        frame: Any = None,
    ) -> None:
        """Add one frame or a batch. If it is refused, the scorer stays as it was.

        Args:
            gt, pred: integers as (H, W) or (N, H, W): class × 1000 + n, or the bare class for
                stuff. In `gt`, a thing's bare class is a crowd. (N, H, W, 2) holds a class and
                an instance number for each pixel.
            gt_segments, pred_segments: for an array of arbitrary segment ids instead, its list of
                dicts with "id" and "category_id" (or "label_id"), and in the truth "iscrowd".
                A batch takes one list for each frame. `pred_segments` may also be a function
                that returns the class of a segment id, or None if the id is void.
            frame: a name, or one for each frame of a batch. A name counts once. If the scorer
                holds the truth, it may be any path that holds the frame's name.

        Raises:
            InputError: for a wrong shape or type, an unknown class, a list that does not fit its
                array, or a name that was counted before with another outcome.
        """
        self._check_truth_arguments(gt, gt_segments)
        if self._held:
            self._update_against_held_truth(self._sides[1].frames(pred), pred_segments, frame)
            return
        true, predicted = self._sides[0].frames(gt), self._sides[1].frames(pred)
        if true.shape != predicted.shape:
            shapes = f"has {predicted.shape} as frames, height and width, but gt has {true.shape}"
            raise refusal("pred", f"{shapes}; bring it to the size of the truth")
        count, height, width = true.shape
        if gt_segments is None:
            arrays.refuse_one_hot(true, len(self.labels.evaluated))
            if count == 2:
                self._sides[0].refuse_two_planes(true)
        names = frame_names(frame, count)
        lists = (
            lists_by_frame(gt_segments, count, "gt"),
            lists_by_frame(pred_segments, count, "pred"),
        )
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
            if not (truth and prediction):
                continue
            if self._measures.names:  # Only bands need the arrays as runs.
                true_image = SegmentImage(arrays.runs_of(true[index], "gt"), truth, {})
                image = SegmentImage(arrays.runs_of(predicted[index], "pred"), prediction, {})
                matches = match_images(table, true_image, image, self._measures)
            else:
                matches = match_segments(table, truth, prediction)
            entries.append((name, (matches, (width, height))))
        problems.raise_if_any()
        self.add_counts(entries)

    def _update_against_held_truth(self, predicted: Array, segments: Any, frame: Any) -> None:
        names, truths = self._true_frames(frame_names(frame, len(predicted)))
        lists, problems = lists_by_frame(segments, len(predicted), "pred"), Problems()

        def count(index: int) -> tuple[str | None, PanopticArrayCounts]:
            true = truths[index]
            runs = fitted(arrays.runs_of(predicted[index], "pred"), true.runs.size, "pred", None)
            tables = relabel_column([checked_overlap("pred", true.runs, runs)], GT, true.ids)
            found = self._sides[1].segments(sum_values(tables, PRED), lists[index])
            matches = match_images(tables[0], true, SegmentImage(runs, found, {}), self._measures)
            return names[index], (matches, runs.size)

        places = range(len(names))
        entries = map_in_threads(
            lambda i: problems.attempt(names[i], count, i), places, self._threads
        )
        problems.raise_if_any()
        self.add_counts([each for each in entries if each])

    def compute(self) -> PanopticResult:
        """The scores so far; NaN before the first frame."""
        counts = [PanopticFrameCounts(name, *each) for name, each in self._counts_in_order()]
        reading = self._reading._replace(left_out=self._left_out())
        result = PanopticResult(counts, self._categories, reading, self._measures)
        self._link_to_truth(result)
        label_ids = {category: label_id for label_id, category in self._true_ids.items()}
        categories = category_pairs(frame.matches for frame in counts)
        by_label = {(label_ids[a], label_ids[b]): n for (a, b), n in categories.items()}
        pairs = in_values(by_label, self._predicted)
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
