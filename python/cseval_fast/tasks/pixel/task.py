"""The pixel task, as commands, sweeps and submissions see it."""

import operator
import os
from typing import TYPE_CHECKING, Any

from cseval_fast.base.errors import InputError, Problem, Problems, refusal
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.sources import IMAGE_SUFFIXES, Files
from cseval_fast.datasets.accounting import unused_copies
from cseval_fast.datasets.truth_files import find_truth
from cseval_fast.labels import LabelTable, optional_table
from cseval_fast.labels.numberings import Numbering, plain_ids
from cseval_fast.tasks.arguments import (
    add_ids,
    add_pred_ids,
    add_shared_options,
    add_subset_options,
    is_subset_mean,
)
from cseval_fast.tasks.measures import add_measure_options, measure_choice, with_checked_measures
from cseval_fast.tasks.pixel.counting import count_frames
from cseval_fast.tasks.pixel.options import PIXEL_MEASURES, PIXEL_NUMBERINGS, PixelOptions
from cseval_fast.tasks.pixel.predicted_ids import PredictionReader, pixel_result, prediction_images
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import MEANS
from cseval_fast.tasks.pixel.text import format_pixel
from cseval_fast.tasks.pixel.true_ids import label_truth
from cseval_fast.tasks.pixel.truth import PixelTruth
from cseval_fast.tasks.protocol import Task
from cseval_fast.tasks.truth import blank_truth_error, label_settings
from cseval_fast.tasks.work import Work

if TYPE_CHECKING:
    import argparse

    from cseval_fast.tasks.analysis import Analysis
    from cseval_fast.tasks.storing import StoredCounts
    from cseval_fast.tasks.submitting import SubmissionReceipt, SubmissionRequest


class PixelTask(Task[PixelOptions, PixelTruth, PixelResult]):
    name = "pixel"
    means = MEANS
    measure_means = ("boundary_iou", "open_boundary_iou", "trimap_iou", "boundary_f_3px")
    gt_help = "dataset root, gtFine, a split's folder, or a zip"
    pred_help = "folder tree or zip with one file a frame"
    suffixes = IMAGE_SUFFIXES
    run_options = (
        "pred_ids",
        "ignore_value",
        "nearest_color",
        "match",
        "resize",
        "subset",
        "measures",
        "boundary_ratio",
    )
    numberings = PIXEL_NUMBERINGS
    # Version 1 left the instance with the value 1000 out of iIoU. Version 2 knew only the rules of
    # Cityscapes, did not check the numbering, and had no further means.
    scoring_version = 3

    def make_options(self, **keywords: Any) -> PixelOptions:
        options = with_checked_measures(PixelOptions(**keywords), PIXEL_MEASURES)
        ignore_value = (
            None if options.ignore_value is None else operator.index(options.ignore_value)
        )
        return options._replace(
            labels=_with_ignored(optional_table(options.labels), ignore_value),
            gt_ids=plain_ids(options.gt_ids, self.numberings, "gt_ids"),
            pred_ids=plain_ids(options.pred_ids, self.numberings, "pred_ids"),
            ignore_value=ignore_value,
        )

    def add_options(self, parser: "argparse.ArgumentParser", *, for_sweep: bool) -> None:
        add_shared_options(parser, "split", "dataset", "labels", "match", "resize", "subset")
        add_pred_ids(parser, self.numberings)
        add_ids(parser, "--gt-ids", self.numberings, "the same for the truth")
        add_shared_options(parser, "ignore-value", "nearest-color")
        parser.add_argument(
            "--no-instances",
            dest="instances",
            action="store_false",
            default=None,
            help="skip the instance images, and iIoU",
        )
        add_measure_options(parser, PIXEL_MEASURES)

    def open_truth(self, gt: Files, options: PixelOptions, problems: Problems) -> PixelTruth:
        return PixelTruth(find_truth(gt, options, problems, options.gt_ids), options)

    def score(
        self, truth: PixelTruth, pred: Files, options: PixelOptions, work: Work
    ) -> PixelResult:
        options = options.for_labels(truth.labels)
        try:
            pairing = truth.pair(pred, options.match, options.subset, self.suffixes, work)
        except InputError:
            # With `match`, the user has asked for other files than the truth's own.
            if options.match or (itself := truth.pair_with_itself(pred, work)) is None:
                raise
            pairing, options = itself, options._replace(pred_ids=options.pred_ids or options.gt_ids)
        measurer = None
        if options.measures:
            from cseval_fast.tasks.pixel.measures.files import FileMeasurer

            measurer = FileMeasurer(truth, options, work)
            frames = measurer.count_frames(pairing.frames)
        else:
            frames = count_frames(truth, pairing.frames, options.resize, work)
        labelled = label_truth(frames, truth, options, work)
        if labelled.is_blank(truth.labels):
            raise blank_truth_error(truth, self.name)
        images, voids = prediction_images(frames, labelled), truth.dataset.predicted_voids
        reader = PredictionReader(images, truth.labels, voids, options, labelled.other_readings)
        if copies := unused_copies(truth.found):
            work.findings.note(copies)
        try:
            chosen = reader.settle(work)
        except InputError as error:
            if copies:
                raise InputError([*error.problems, Problem(None, copies)]) from None
            raise
        _refuse_class_as_void(
            [*labelled.numberings, *chosen.values()], truth.labels, options.ignore_value
        )
        measured = measurer.measured(labelled, chosen) if measurer else []
        return pixel_result(
            frames, truth, labelled, chosen, pairing.left_out, measure_choice(options), measured
        )

    def truth_settings(self, options: PixelOptions) -> list[object]:
        return [options.gt_ids, *label_settings(options.labels, options.dataset), options.instances]

    def describe(self, result: PixelResult) -> str:
        return format_pixel(result)

    def add_summary_options(self, parser: "argparse.ArgumentParser") -> None:
        add_subset_options(parser)

    def summaries(self, result: PixelResult, args: "argparse.Namespace") -> dict[str, float]:
        scores = result.mean_over(args.mean_over) if args.mean_over else {}
        scores |= result.void_except(args.void_except) if args.void_except else {}
        return {name: score for name, score in scores.items() if is_subset_mean(name)}

    def store(self, result: PixelResult, gt: str, pred: str) -> "StoredCounts":
        from cseval_fast.tasks.pixel import storage

        return storage.store(result, gt, pred)

    def restore(self, stored: "StoredCounts") -> PixelResult:
        from cseval_fast.tasks.pixel import storage

        return storage.restore(stored)

    def submit(self, request: "SubmissionRequest") -> "SubmissionReceipt":
        from cseval_fast.tasks.pixel import submission

        return submission.submit(request)

    def analysis(self) -> "Analysis[PixelResult]":
        from cseval_fast.tasks.pixel.analysis import PixelAnalysis

        return PixelAnalysis()

    def write_example(self, root: str, frames: int, threads: int | None) -> tuple[str, str]:
        from cseval_fast.synthetic.files import write_frame

        map_in_threads(lambda index: write_frame(root, index), range(frames), threads)
        return root, os.path.join(root, "results")


def _with_ignored(labels: LabelTable | None, ignore_value: int | None) -> LabelTable | None:
    """A plain list of classes often names its void like any other, and the user then marks it."""
    if not labels or ignore_value not in labels.by_id or labels.ids_by_train_id():
        return labels
    table = LabelTable(
        (each._replace(ignored=each.ignored or each.id == ignore_value) for each in labels),
        labels.categories if labels.has_other_categories else None,
    )
    table.file_name, table.columns = labels.file_name, labels.columns
    return table


def _refuse_class_as_void(
    numberings: list[Numbering], labels: LabelTable, value: int | None
) -> None:
    """Refuse an `ignore_value` that stands for a class in both the truth and the predictions."""
    if value is None:
        return
    evaluated = {label.id: label.name for label in labels.evaluated}
    meanings = [evaluated.get(each.label_ids.get(value, -1)) for each in numberings]
    if meanings and all(meanings):
        found = f"`ignore_value={value}` has no effect, because that value is '{meanings[-1]}' here"
        raise refusal(None, f"{found}; leave it out, or mark the class as ignored in `labels=`")
