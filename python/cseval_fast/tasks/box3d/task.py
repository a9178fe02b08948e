"""The 3D task, as commands, sweeps and submissions see it."""

import os
from typing import TYPE_CHECKING, Any

from cseval_fast.base.errors import Problems
from cseval_fast.base.sources import Files
from cseval_fast.tasks.arguments import add_shared_options
from cseval_fast.tasks.box3d.arguments import add_settings
from cseval_fast.tasks.box3d.counting import Box3dTruth, score_pairs
from cseval_fast.tasks.box3d.files import SUFFIXES
from cseval_fast.tasks.box3d.options import Box3dOptions
from cseval_fast.tasks.box3d.result import MEANS, Box3dResult
from cseval_fast.tasks.box3d.settings import OFFICIAL, checked_settings
from cseval_fast.tasks.box3d.text import format_box3d
from cseval_fast.tasks.protocol import ExtraOutput, Task
from cseval_fast.tasks.work import Work

if TYPE_CHECKING:
    import argparse

    from cseval_fast.tasks.analysis import Analysis
    from cseval_fast.tasks.storing import StoredCounts
    from cseval_fast.tasks.submitting import SubmissionReceipt, SubmissionRequest


def _check_plot(path: str) -> None:
    from cseval_fast.base.extras import plot_format

    plot_format(path)


def _save_plot(result: Box3dResult, path: str) -> None:
    from cseval_fast.tasks.box3d.plot import save_plot

    save_plot(result, path)


class Box3dTask(Task[Box3dOptions, Box3dTruth, Box3dResult]):
    name = "box3d"
    means = MEANS
    gt_help = "dataset root, gtBbox3d, a split's folder, or a zip"
    pred_help = "folder tree or zip with one JSON file a frame"
    suffixes = SUFFIXES
    run_options = ("match", "subset")
    extra_outputs = (
        ExtraOutput("plot", "draw the scores by depth: PNG, PDF or SVG", _check_plot, _save_plot),
    )

    def make_options(self, **keywords: Any) -> Box3dOptions:
        settings = {name: keywords.pop(name, value) for name, value in OFFICIAL._asdict().items()}
        return Box3dOptions(checked_settings(**settings), **keywords)

    def add_options(self, parser: "argparse.ArgumentParser", *, for_sweep: bool) -> None:
        add_shared_options(parser, "split", "match", "subset")
        add_settings(parser)

    def open_truth(self, gt: Files, options: Box3dOptions, problems: Problems) -> Box3dTruth:
        return Box3dTruth(gt, options, problems)

    def score(
        self, truth: Box3dTruth, pred: Files, options: Box3dOptions, work: Work
    ) -> Box3dResult:
        pairing = truth.pair(pred, options.match, options.subset, SUFFIXES, work)
        return score_pairs(truth, pairing, options.settings, work)

    def truth_settings(self, options: Box3dOptions) -> list[object]:
        """Runs that were scored by other rules never share a table."""
        return list(options.settings)

    def describe(self, result: Box3dResult) -> str:
        return format_box3d(result)

    def store(self, result: Box3dResult, gt: str, pred: str) -> "StoredCounts":
        from cseval_fast.tasks.box3d import storage

        return storage.store(result)

    def restore(self, stored: "StoredCounts") -> Box3dResult:
        from cseval_fast.tasks.box3d import storage

        return storage.restore(stored)

    def analysis(self) -> "Analysis[Box3dResult]":
        from cseval_fast.tasks.box3d.analysis import Box3dAnalysis

        return Box3dAnalysis()

    def submit(self, request: "SubmissionRequest") -> "SubmissionReceipt":
        from cseval_fast.tasks.box3d import submission

        return submission.submit(request)

    def write_example(self, root: str, frames: int, threads: int | None) -> tuple[str, str]:
        from cseval_fast.tasks.box3d.synthetic import write_boxes

        # Indenting the predictions would take longer than making and scoring them.
        for index in range(frames):
            write_boxes(root, index, indent=None)
        return root, os.path.join(root, "results")
