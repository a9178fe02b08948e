"""The pixel task, as commands, sweeps and submissions see it."""

import os
from typing import TYPE_CHECKING, Any

from cseval_fast.base.errors import Problems
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.sources import IMAGE_SUFFIXES, Files
from cseval_fast.datasets.pairing import list_truth, pair_files
from cseval_fast.labels.choosing import label_table
from cseval_fast.labels.schemes import check_numbering
from cseval_fast.tasks.arguments import add_pred_ids, add_shared_options
from cseval_fast.tasks.pixel.counting import count_frames
from cseval_fast.tasks.pixel.interpreting import label_predictions, label_truth
from cseval_fast.tasks.pixel.options import PixelOptions
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import MEANS
from cseval_fast.tasks.pixel.text import format_pixel
from cseval_fast.tasks.pixel.truth import PixelTruth
from cseval_fast.tasks.protocol import StoredCounts, Task, Work, labels_setting
from cseval_fast.tasks.truth import blank_truth_error

if TYPE_CHECKING:
    import argparse

    from cseval_fast.tasks.analysis import Analysis
    from cseval_fast.tasks.submitting import SubmissionReceipt, SubmissionRequest


class PixelTask(Task[PixelOptions, PixelTruth, PixelResult]):
    name = "pixel"
    means = MEANS
    gt_help = "dataset root, gtFine, a split's folder, or a zip"
    pred_help = "folder tree or zip with one file a frame"
    suffixes = IMAGE_SUFFIXES
    run_options = ("pred_ids", "match", "resize", "subset")
    numberings = ("label", "train", "color")
    scoring_version = 2  # Version 1 left the instance with the value 1000 out of iIoU.

    def make_options(self, **keywords: Any) -> PixelOptions:
        options = PixelOptions(labels=label_table(keywords.pop("labels", None)), **keywords)
        check_numbering(options.gt_ids, self.numberings, "gt_ids")
        check_numbering(options.pred_ids, self.numberings, "pred_ids")
        return options

    def add_options(self, parser: "argparse.ArgumentParser", *, for_sweep: bool) -> None:
        add_shared_options(parser, "split", "labels", "match", "resize", "subset")
        add_pred_ids(parser, self.numberings)
        parser.add_argument("--gt-ids", choices=self.numberings, help="the same for the truth")
        parser.add_argument(
            "--no-instances",
            dest="instances",
            action="store_false",
            default=None,
            help="skip the instance images, and iIoU",
        )

    def open_truth(self, gt: Files, options: PixelOptions, problems: Problems) -> PixelTruth:
        return PixelTruth(gt, list_truth(gt, options.split, options.gt_ids, problems), options)

    def score(
        self, truth: PixelTruth, pred: Files, options: PixelOptions, work: Work
    ) -> PixelResult:
        problems = work.problems
        pairing = pair_files(
            truth.frames, truth.is_list, pred, problems, match=options.match, subset=options.subset
        )
        frames = count_frames(truth, pairing.frames, options.resize, work)
        labelled = label_truth(frames, options, problems)
        if labelled.is_blank(options.labels):
            raise blank_truth_error(truth, self.name)
        counts, reading = label_predictions(frames, labelled, options, problems)
        reading = reading._replace(no_instances=truth.no_instances, left_out=pairing.left_out)
        return PixelResult(counts, options.labels, reading)

    def truth_settings(self, options: PixelOptions) -> list[object]:
        return [options.gt_ids, labels_setting(options.labels), options.instances]

    def describe(self, result: PixelResult) -> str:
        return format_pixel(result)

    def store(self, result: PixelResult, gt: str, pred: str) -> StoredCounts:
        from cseval_fast.tasks.pixel import storage

        return storage.store(result, gt, pred)

    def restore(self, stored: StoredCounts) -> PixelResult:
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
