"""Scoring files."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from cseval_fast.errors import Problems, refusal
from cseval_fast.inputs.coco_results import Names, read_names
from cseval_fast.inputs.files import File, StrPath
from cseval_fast.inputs.pairing import list_truth
from cseval_fast.inputs.sources import Source, label_table, open_source
from cseval_fast.inputs.stereo import StereoFiles, find_stereo
from cseval_fast.inputs.truth import Truth
from cseval_fast.instance.classes import MaskScheme, check_mask_scheme, classify
from cseval_fast.instance.counting import FrameCounts, count_frame
from cseval_fast.instance.predictions import PREDICTION_SUFFIXES, Predictions, find_predictions
from cseval_fast.instance.result import InstanceResult, Reading
from cseval_fast.instance.truth import TruthImage, instance_files, read_truth
from cseval_fast.labels import CITYSCAPES, LabelTable
from cseval_fast.parallel import Progress, map_in_threads

TruthReader = Callable[[Truth], TruthImage | None]


class Options(NamedTuple):
    labels: LabelTable = CITYSCAPES
    pred_ids: str | None = None
    resize: bool | None = None
    """None where resizing is not on offer."""
    has_distances: bool = False
    like_reference: bool = False
    """Refuse train ids, and take label ids without decisive evidence."""


def evaluate_instance(
    *,
    gt: Source,
    pred: Source,
    split: str | None = None,
    pred_ids: MaskScheme | None = None,
    annotations: StrPath | None = None,
    disparity: Source | None = None,
    camera: Source | None = None,
    labels: LabelTable | StrPath = CITYSCAPES,
    match: str | None = None,
    resize: bool = False,
    subset: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> InstanceResult:
    """Score predicted masks against the ground truth.

    Args:
        gt: a dataset root, gtFine, a split's folder or a zip archive; or a list of instance images.
        pred: a folder tree or zip archive with a text file for each frame, a list of text files,
            or a COCO-style result file. Two lists are paired in order; all else by name.
        split: the split to take where `gt` holds several; "val" by default.
        pred_ids: "label", "train", or "from0" or "from1" for the classes with instances numbered
            from there; by default told from the files.
        annotations: the COCO annotation file that says what a result file's ids stand for.
        disparity, camera: where those files are, for AP within 100 m and 50 m.
        labels: another dataset's classes, or a CSV or JSON file of them.
        match: use only the text files, or a result file's images, with this text in their path.
        resize: scale masks of another size to the truth's, by nearest neighbour.
        subset: score only the frames that have a prediction.
        threads: every available core by default. The result does not depend on it.
        progress: called with the number of frames done and their total.

    Raises:
        InputError: with every problem that the input has.
    """
    table = instance_table(labels)
    options = Options(table, check_mask_scheme(pred_ids), resize, disparity is not None)
    problems = Problems()
    gt_files = open_source(gt)
    predictions = find_predictions(
        instance_files(list_truth(gt_files, split, None, problems), problems),
        open_source(pred, PREDICTION_SUFFIXES),
        problems,
        names=names_in(annotations),
        match=match,
        subset=subset,
        in_order=isinstance(gt_files, list),
    )
    if not predictions.truths:
        problems.raise_if_any()
    stereo = find_stereo([each.frame for each in predictions.truths], disparity, camera, problems)
    reader = truth_reader(table, stereo, problems)
    return score_predictions(predictions, reader, options, problems, threads, progress)


def instance_table(labels: LabelTable | StrPath) -> LabelTable:
    table = label_table(labels)
    if not table.instance_classes:
        raise refusal(None, "the label table has no evaluated class with instances; mark some")
    return table


def names_in(annotations: StrPath | None) -> Names:
    return Names() if annotations is None else read_names(File(os.fspath(annotations)))


def truth_reader(
    labels: LabelTable, stereo: Mapping[str, StereoFiles] | None, problems: Problems
) -> TruthReader:
    def read(truth: Truth) -> TruthImage | None:
        files = stereo.get(truth.frame) if stereo else None
        source = truth.instances
        return source and problems.attempt(truth.frame, read_truth, source, labels, files)

    return read


def count_predictions(
    predictions: Predictions,
    reader: TruthReader,
    options: Options,
    problems: Problems,
    threads: int | None = None,
    progress: Progress | None = None,
) -> tuple[list[FrameCounts], Reading]:
    """Raises InputError with `problems` and its own, if there are any."""
    listed, scheme, skipped = classify(
        predictions.listed,
        options.labels,
        problems,
        asked=options.pred_ids,
        categories=predictions.categories,
        like_reference=options.like_reference,
    )

    def count(index: int) -> FrameCounts | None:
        frame, _, entries = listed[index]
        truth = reader(predictions.truths[index])
        return count_frame(frame, truth, entries, options.resize, problems)

    counts = list(filter(None, map_in_threads(count, range(len(listed)), threads, progress)))
    problems.raise_if_any()
    files = (truth.instances for truth in predictions.truths)
    gt_ids = {"train" if file and file.ids == "train" else "label" for file in files}
    resized = sum(frame.resized for frame in counts)
    lacking = predictions.unlisted, resized, predictions.left_out
    return counts, Reading(
        "+".join(sorted(gt_ids)), scheme, options.has_distances, skipped, *lacking
    )


def is_blank(counts: Sequence[FrameCounts], labels: LabelTable) -> bool:
    evaluated = {label.id for label in labels.evaluated}
    return not any(region.label in evaluated for frame in counts for region in frame.regions)


def score_predictions(
    predictions: Predictions,
    reader: TruthReader,
    options: Options,
    problems: Problems,
    threads: int | None = None,
    progress: Progress | None = None,
) -> InstanceResult:
    counts, reading = count_predictions(predictions, reader, options, problems, threads, progress)
    if is_blank(counts, options.labels):
        message = "the ground truth has no evaluated pixel, as in the test split"
        raise refusal(None, f"{message}; score the val split, or upload what `cseval submit` packs")
    return InstanceResult(counts, options.labels, reading)
