"""The panoptic task, as commands, sweeps and submissions see it."""

from typing import TYPE_CHECKING, Any

from cseval_fast.base.errors import Problems
from cseval_fast.base.sources import LOSSLESS_SUFFIXES, Files, Source
from cseval_fast.labels import CITYSCAPES
from cseval_fast.labels.choosing import label_table
from cseval_fast.labels.schemes import check_numbering
from cseval_fast.tasks.arguments import add_pred_ids, add_shared_options
from cseval_fast.tasks.panoptic.counting import count_frames
from cseval_fast.tasks.panoptic.documents import read_document
from cseval_fast.tasks.panoptic.files import open_panoptic, paths_read_with
from cseval_fast.tasks.panoptic.options import PanopticOptions
from cseval_fast.tasks.panoptic.predictions import read_predictions, scheme_of
from cseval_fast.tasks.panoptic.result import MEANS, PanopticReading, PanopticResult
from cseval_fast.tasks.panoptic.text import format_panoptic
from cseval_fast.tasks.panoptic.truth import PanopticTruth, open_panoptic_truth
from cseval_fast.tasks.protocol import StoredCounts, Task, Work
from cseval_fast.tasks.truth import blank_truth_error

if TYPE_CHECKING:
    import argparse

    from cseval_fast.tasks.submitting import SubmissionReceipt, SubmissionRequest


class PanopticTask(Task[PanopticOptions, PanopticTruth, PanopticResult]):
    name = "panoptic"
    means = MEANS
    gt_help = "panoptic JSON file; or dataset root, gtFine, a split's folder, or a zip"
    pred_help = "panoptic JSON file, or a folder or zip with one"
    suffixes = LOSSLESS_SUFFIXES | {"json"}
    run_options = ("pred_ids", "match", "resize", "subset")
    single_run_options = ("gt_folder", "pred_folder")
    numberings = ("label", "train")

    def make_options(self, **keywords: Any) -> PanopticOptions:
        options = PanopticOptions(**keywords)
        check_numbering(options.pred_ids, self.numberings, "pred_ids")
        return options._replace(labels=options.labels and label_table(options.labels))

    def add_options(self, parser: "argparse.ArgumentParser", *, for_sweep: bool) -> None:
        add_shared_options(parser, "split", "labels", "match", "resize", "subset")
        add_pred_ids(parser, self.numberings)
        for side in () if for_sweep else ("gt", "pred"):
            default = f"the images of {side.upper()}; default: its name without .json"
            parser.add_argument(f"--{side}-folder", metavar="DIR", help=default)

    def open_files(self, source: Source) -> Files:
        return open_panoptic(source)

    def open_both(self, gt: Source, pred: Source, options: PanopticOptions) -> tuple[Files, Files]:
        return open_panoptic(gt, options.gt_folder), open_panoptic(pred, options.pred_folder)

    def paths_read(self, path: str) -> list[str]:
        return paths_read_with(path)

    def open_truth(self, gt: Files, options: PanopticOptions, problems: Problems) -> PanopticTruth:
        return open_panoptic_truth(gt, options, problems)

    def score(
        self, truth: PanopticTruth, pred: Files, options: PanopticOptions, work: Work
    ) -> PanopticResult:
        assert not isinstance(pred, list)  # `open_panoptic` gives a folder.
        names = [frame.frame for frame in truth.frames]
        predictions, pred_ids = read_predictions(
            read_document(pred), names, truth.categories, options, work.problems
        )
        frames = [each for each in truth.frames if each.frame in predictions or not options.subset]
        counted = count_frames(truth, frames, predictions, options.resize, work)
        if counted.is_blank:
            raise blank_truth_error(truth, self.name)
        left_out = len(names) - len(frames)
        reading = PanopticReading(scheme_of(truth.categories), pred_ids, counted.resized, left_out)
        return PanopticResult(counted.frames, truth.categories, reading)

    def truth_settings(self, options: PanopticOptions) -> list[object]:
        return (
            []
            if options.labels in (None, CITYSCAPES)
            else [options.labels and options.labels.labels]
        )

    def describe(self, result: PanopticResult) -> str:
        return format_panoptic(result)

    def store(self, result: PanopticResult, gt: str, pred: str) -> StoredCounts:
        from cseval_fast.tasks.panoptic import storage

        return storage.store(result)

    def restore(self, stored: StoredCounts) -> PanopticResult:
        from cseval_fast.tasks.panoptic import storage

        return storage.restore(stored)

    def submit(self, request: "SubmissionRequest") -> "SubmissionReceipt":
        from cseval_fast.tasks.panoptic import submission

        return submission.submit(request)

    def write_example(self, root: str, frames: int, threads: int | None) -> tuple[str, str]:
        from cseval_fast.tasks.panoptic.synthetic import write_panoptic_frames

        return root, write_panoptic_frames(root, frames, threads)
