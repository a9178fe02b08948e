"""The panoptic task, as commands, sweeps and submissions see it."""

from typing import TYPE_CHECKING, Any

from cseval_fast.base.errors import Problems
from cseval_fast.base.sources import LOSSLESS_SUFFIXES, Files, Source
from cseval_fast.labels import CITYSCAPES, optional_table
from cseval_fast.labels.numberings import CLASS_NUMBERINGS, plain_ids
from cseval_fast.tasks.arguments import add_pred_ids, add_shared_options
from cseval_fast.tasks.measures import add_measure_options, measure_choice, with_checked_measures
from cseval_fast.tasks.panoptic.categories import PredictedCategories
from cseval_fast.tasks.panoptic.counting import count_frames
from cseval_fast.tasks.panoptic.documents import read_document
from cseval_fast.tasks.panoptic.files import open_panoptic, paths_read_with
from cseval_fast.tasks.panoptic.options import PANOPTIC_MEASURES, PanopticOptions
from cseval_fast.tasks.panoptic.predictions import category_names, predictions_by_frame
from cseval_fast.tasks.panoptic.result import MEANS, PanopticReading, PanopticResult
from cseval_fast.tasks.panoptic.text import format_panoptic
from cseval_fast.tasks.panoptic.truth import InstanceImageTruth, PanopticTruth, open_panoptic_truth
from cseval_fast.tasks.protocol import Task
from cseval_fast.tasks.truth import blank_truth_error, label_settings
from cseval_fast.tasks.work import Work

if TYPE_CHECKING:
    import argparse

    from cseval_fast.tasks.analysis import Analysis
    from cseval_fast.tasks.storing import StoredCounts
    from cseval_fast.tasks.submitting import SubmissionReceipt, SubmissionRequest


class PanopticTask(Task[PanopticOptions, PanopticTruth, PanopticResult]):
    name = "panoptic"
    means = MEANS
    measure_means = ("boundary_pq",)
    gt_help = "panoptic JSON file; or dataset root, gtFine, a split's folder, or a zip"
    pred_help = "panoptic JSON file, or a folder or zip with one"
    suffixes = LOSSLESS_SUFFIXES | {"json"}
    run_options = ("pred_ids", "match", "resize", "subset", "measures", "boundary_ratio")
    single_run_options = ("gt_folder", "pred_folder")
    numberings = CLASS_NUMBERINGS

    def make_options(self, **keywords: Any) -> PanopticOptions:
        options = with_checked_measures(PanopticOptions(**keywords), PANOPTIC_MEASURES)
        pred_ids = plain_ids(options.pred_ids, self.numberings, "pred_ids")
        return options._replace(
            labels=optional_table(options.labels),
            pred_ids=pred_ids,
        )

    def add_options(self, parser: "argparse.ArgumentParser", *, for_sweep: bool) -> None:
        add_shared_options(parser, "split", "dataset", "labels", "match", "resize", "subset")
        add_pred_ids(parser, self.numberings)
        add_measure_options(parser, PANOPTIC_MEASURES)
        for side in () if for_sweep else ("gt", "pred"):
            default = f"the images of {side.upper()}; default: its name without .json"
            parser.add_argument(f"--{side}-folder", metavar="DIR", help=default)

    def open_files(self, source: Source) -> Files:
        return open_panoptic(source)

    def open_gt(self, gt: Source, options: PanopticOptions) -> Files:
        return open_panoptic(gt, options.gt_folder)

    def open_pred(self, pred: Source, options: PanopticOptions) -> Files:
        return open_panoptic(pred, options.pred_folder)

    def paths_read(self, path: str) -> list[str]:
        return paths_read_with(path)

    def open_truth(self, gt: Files, options: PanopticOptions, problems: Problems) -> PanopticTruth:
        return open_panoptic_truth(gt, options, problems)

    def score(
        self, truth: PanopticTruth, pred: Files, options: PanopticOptions, work: Work
    ) -> PanopticResult:
        assert not isinstance(pred, list)  # `open_panoptic` gives a folder.
        names = [frame.frame for frame in truth.frames]
        document, subset = read_document(pred), options.subset or truth.dataset.is_predicted_in_part
        predictions, unused = predictions_by_frame(
            document, names, options.match, subset, work.problems
        )
        frames = [each for each in truth.frames if each.frame in predictions or not subset]
        left_out = len(names) - len(frames) + truth.account(len(frames), unused, subset, work)
        labels = truth.labels if isinstance(truth, InstanceImageTruth) else None
        categories = PredictedCategories(
            predictions,
            document.path,
            truth.categories,
            labels,
            options.pred_ids,
            category_names(document),
        )
        measures = measure_choice(options)
        counted = count_frames(
            truth, frames, predictions, categories, options.resize, work, measures
        )
        if counted.is_blank:
            raise blank_truth_error(truth, self.name)
        categories.judge(counted.check, work.findings)
        reading = PanopticReading(categories.gt_ids, categories.name, counted.resized, left_out)
        result = PanopticResult(counted.frames, truth.categories, reading, measures)
        result.conditions = truth.conditions()
        return result

    def truth_settings(self, options: PanopticOptions) -> list[object]:
        is_default = options.labels in (None, CITYSCAPES) and not options.dataset
        return [] if is_default else label_settings(options.labels, options.dataset)

    def describe(self, result: PanopticResult) -> str:
        return format_panoptic(result)

    def store(self, result: PanopticResult, gt: str, pred: str) -> "StoredCounts":
        from cseval_fast.tasks.panoptic import storage

        return storage.store(result)

    def restore(self, stored: "StoredCounts") -> PanopticResult:
        from cseval_fast.tasks.panoptic import storage

        return storage.restore(stored)

    def analysis(self) -> "Analysis[PanopticResult]":
        from cseval_fast.tasks.panoptic.analysis import PanopticAnalysis

        return PanopticAnalysis()

    def submit(self, request: "SubmissionRequest") -> "SubmissionReceipt":
        from cseval_fast.tasks.panoptic import submission

        return submission.submit(request)

    def write_example(self, root: str, frames: int, threads: int | None) -> tuple[str, str]:
        from cseval_fast.tasks.panoptic.synthetic import write_panoptic_frames

        return root, write_panoptic_frames(root, frames, threads)
