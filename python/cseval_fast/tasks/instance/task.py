"""The instance task, as commands, sweeps and submissions see it."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cseval_fast.base.errors import Problems
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.sources import IMAGE_SUFFIXES, Files
from cseval_fast.datasets.truth_files import find_truth
from cseval_fast.labels import optional_table
from cseval_fast.labels.numberings import MASK_NUMBERINGS, plain_ids
from cseval_fast.tasks.arguments import add_pred_ids, add_shared_options
from cseval_fast.tasks.conditions import conditions_of
from cseval_fast.tasks.instance.classes import MaskLabels
from cseval_fast.tasks.instance.coco_results import names_in_file
from cseval_fast.tasks.instance.counting import count_and_check, is_blank
from cseval_fast.tasks.instance.options import INSTANCE_MEASURES, InstanceOptions
from cseval_fast.tasks.instance.predictions import (
    PREDICTION_SUFFIXES,
    account_for_gaps,
    find_predictions,
)
from cseval_fast.tasks.instance.result import MEANS, InstanceReading, InstanceResult
from cseval_fast.tasks.instance.text import format_instance
from cseval_fast.tasks.instance.truth import InstanceTruth, instance_files, truth_numbering
from cseval_fast.tasks.measures import add_measure_options, measure_choice, with_checked_measures
from cseval_fast.tasks.protocol import Task
from cseval_fast.tasks.truth import blank_truth_error, label_settings
from cseval_fast.tasks.work import Work

if TYPE_CHECKING:
    import argparse

    from cseval_fast.tasks.analysis import Analysis
    from cseval_fast.tasks.storing import StoredCounts
    from cseval_fast.tasks.submitting import SubmissionReceipt, SubmissionRequest


class InstanceTask(Task[InstanceOptions, InstanceTruth, InstanceResult]):
    name = "instance"
    means = MEANS
    measure_means = ("boundary_ap",)
    gt_help = "dataset root, gtFine, a split's folder, or a zip"
    pred_help = "folder tree or zip with a text file a frame, or a COCO-style result JSON"
    suffixes = PREDICTION_SUFFIXES | IMAGE_SUFFIXES
    run_options = (
        "pred_ids",
        "annotations",
        "missing_as_empty",
        "match",
        "resize",
        "subset",
        "measures",
        "boundary_ratio",
    )
    truth_folders = ("disparity", "camera")
    numberings = MASK_NUMBERINGS

    def make_options(self, **keywords: Any) -> InstanceOptions:
        options = with_checked_measures(InstanceOptions(**keywords), INSTANCE_MEASURES)
        return options._replace(
            labels=optional_table(options.labels),
            pred_ids=plain_ids(options.pred_ids, self.numberings, "pred_ids"),
            annotations=options.annotations and os.path.abspath(options.annotations),
        )

    def add_options(self, parser: "argparse.ArgumentParser", *, for_sweep: bool) -> None:
        option = parser.add_argument
        add_shared_options(parser, "split", "dataset", "labels", "match", "resize", "subset")
        add_pred_ids(parser, self.numberings)
        add_measure_options(parser, INSTANCE_MEASURES)
        option("--annotations", metavar="FILE", help="the COCO file that names a result file's ids")
        option(
            "--missing-as-empty",
            action="store_true",
            default=None,
            help="take frames that a result file lacks to have no masks",
        )
        option("--disparity", metavar="DIR", help="with --camera: add AP within 100 m and 50 m")
        option("--camera", metavar="DIR", help="the *_camera.json files")

    def open_truth(self, gt: Files, options: InstanceOptions, problems: Problems) -> InstanceTruth:
        found = find_truth(gt, options, problems)
        return InstanceTruth(found._replace(frames=instance_files(found.frames, problems)), options)

    def score(
        self, truth: InstanceTruth, pred: Files, options: InstanceOptions, work: Work
    ) -> InstanceResult:
        found = find_predictions(truth, pred, options, work)
        labels = MaskLabels(found.listed, truth.labels, options.pred_ids, found.categories)
        measures = measure_choice(options)
        counts, check = count_and_check(
            truth, found.truths, labels, options.resize, work, measures=measures
        )
        if is_blank(counts, truth.labels):
            raise blank_truth_error(truth, self.name)
        labels.judge(check, work.findings)
        labels.note_skipped(work.findings)
        account_for_gaps(found, counts, truth.labels, options.missing_as_empty, work.findings)
        assert labels.numbering
        reading = InstanceReading(
            truth_numbering(found.truths),
            labels.numbering.name,
            has_distances=options.disparity is not None,
            skipped=labels.skipped().total(),
            unlisted=len(found.unlisted),
            resized=sum(frame.resized for frame in counts),
            left_out=found.left_out,
        )
        result = InstanceResult(counts, truth.labels, reading, measures)
        result.conditions = conditions_of(truth.frames)
        return result

    def was_counted_against(self, result: InstanceResult, truth: InstanceTruth) -> bool:
        frames = {frame.frame: frame for frame in truth.frames}
        return (
            list(result.per_class) == [label.name for label in truth.labels.instance_classes]
            and result.frames + result.reading.left_out == len(frames)
            and all(
                counts.frame in frames
                and (image := truth.read(frames[counts.frame], Problems()))
                and image.regions == counts.regions
                for counts in result.counts
            )
        )

    def truth_settings(self, options: InstanceOptions) -> list[object]:
        return [*label_settings(options.labels, options.dataset), options.disparity, options.camera]

    def run_settings(self, options: InstanceOptions) -> dict[str, Any]:
        """With a digest of the annotation file's names, since the scores depend on them."""
        from cseval_fast.base.digests import digest_of

        path = options.annotations
        annotations = path and [path, digest_of(names_in_file(path))]
        return super().run_settings(options) | {"annotations": annotations}

    def with_run_settings(
        self, options: InstanceOptions, settings: Mapping[str, Any]
    ) -> InstanceOptions:
        path, _ = settings["annotations"] or (None, None)
        return super().with_run_settings(options, {**settings, "annotations": path})

    def describe(self, result: InstanceResult) -> str:
        return format_instance(result)

    def store(self, result: InstanceResult, gt: str, pred: str) -> "StoredCounts":
        from cseval_fast.tasks.instance import storage

        return storage.store(result)

    def restore(self, stored: "StoredCounts") -> InstanceResult:
        from cseval_fast.tasks.instance import storage

        return storage.restore(stored)

    def analysis(self) -> "Analysis[InstanceResult]":
        from cseval_fast.tasks.instance.analysis import InstanceAnalysis

        return InstanceAnalysis()

    def submit(self, request: "SubmissionRequest") -> "SubmissionReceipt":
        from cseval_fast.tasks.instance import submission

        return submission.submit(request)

    def write_example(self, root: str, frames: int, threads: int | None) -> tuple[str, str]:
        from cseval_fast.tasks.instance.synthetic import write_instance_frame

        map_in_threads(lambda index: write_instance_frame(root, index), range(frames), threads)
        return root, os.path.join(root, "results")
