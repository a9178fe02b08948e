"""Scoring panoptic files."""

from typing import Literal

from cseval_fast._core import overlap
from cseval_fast.errors import Problems, refusal
from cseval_fast.inputs.files import StrPath
from cseval_fast.inputs.interpreting import GT, PRED, relabel_column
from cseval_fast.inputs.panoptic_files import open_panoptic
from cseval_fast.inputs.panoptic_images import SegmentImage, read_segment_image
from cseval_fast.inputs.panoptic_json import Document, read_document
from cseval_fast.inputs.panoptic_predictions import (
    Choices,
    check_category_scheme,
    read_predictions,
    scheme_of,
)
from cseval_fast.inputs.sizes import fitted
from cseval_fast.panoptic.matching import Matches, match_segments
from cseval_fast.panoptic.result import FrameCounts, PanopticResult
from cseval_fast.panoptic.truth import Truth, open_truth
from cseval_fast.parallel import Progress, map_in_threads
from cseval_fast.results import Reading


def evaluate_panoptic(
    *,
    gt: StrPath,
    pred: StrPath,
    gt_folder: StrPath | None = None,
    pred_folder: StrPath | None = None,
    split: str | None = None,
    pred_ids: Literal["label", "train"] | None = None,
    match: str | None = None,
    resize: bool = False,
    subset: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> PanopticResult:
    """Score predictions in COCO's panoptic format against the ground truth.

    Args:
        gt: a panoptic JSON file; or a dataset root, gtFine, a split's folder or a zip archive.
        pred: a panoptic JSON file, or a folder or zip archive that holds one and its images.
        gt_folder, pred_folder: a JSON file's images; by default in the folder of the same name.
        split: the split to take where `gt` holds several; "val" by default.
        pred_ids: what the predicted category ids are; by default told from them.
        match: use only the predictions with this text in their image id or file name.
        resize: scale predictions of another size to the truth's, by nearest neighbour.
        subset: score only the frames that have a prediction.
        threads: every available core by default. The result does not depend on it.
        progress: called with the number of frames done and their total.

    Raises:
        InputError: with every problem that the input has.
    """
    choices = Choices(check_category_scheme(pred_ids), match, resize, subset)
    problems = Problems()
    truth = problems.attempt(
        None, lambda: open_truth(open_panoptic(gt, gt_folder), split, problems)
    )
    document = problems.attempt(None, lambda: read_document(open_panoptic(pred, pred_folder)))
    if not truth or not document:
        problems.raise_if_any()
    assert truth and document
    return score_document(truth, document, choices, problems, threads, progress)


def score_document(
    truth: Truth,
    document: Document,
    choices: Choices,
    problems: Problems,
    threads: int | None = None,
    progress: Progress | None = None,
) -> PanopticResult:
    """Raises InputError with `problems` and its own, if there are any."""
    frames = list(truth.frames)
    predictions, scheme = read_predictions(document, frames, truth.categories, choices, problems)
    resized, annotated = set(), set()

    def count(frame: str) -> FrameCounts | None:
        # Each side is read even without the other, so that its own faults are reported too.
        true = problems.attempt(frame, truth.frames[frame])
        annotation = predictions.get(frame)
        pred = annotation and problems.attempt(frame, read_segment_image, annotation)
        if not (true and annotation and pred):
            return None
        if true.segments.categories:
            annotated.add(frame)
        if pred.runs.size != true.runs.size:
            resized.add(frame)
        matches = problems.attempt(frame, _match, true, pred, annotation.file.path, choices)
        return matches and FrameCounts(frame, matches, true.runs.size)

    scored = [frame for frame in frames if frame in predictions] if choices.subset else frames
    counts = [each for each in map_in_threads(count, scored, threads, progress) if each]
    problems.raise_if_any()
    if not annotated and not choices.like_reference:
        message = "holds no segment to score. The truth of the test split is withheld"
        remedy = "score the val split, or upload the output of `cseval submit --task panoptic`"
        raise refusal(truth.path, f"{message}: {remedy}")
    reading = Reading(
        scheme_of(truth.categories), scheme, None, len(resized), len(frames) - len(scored)
    )
    return PanopticResult(counts, truth.categories, reading)


def _match(true: SegmentImage, pred: SegmentImage, path: str, choices: Choices) -> Matches:
    resize = None if choices.like_reference else choices.resize
    runs = fitted(pred.runs, true.runs.size, path, resize)
    try:
        tables = [overlap(true.runs, runs)]
    except ValueError as error:
        raise refusal(path, f"or its ground truth {error}") from None
    (table,) = relabel_column(relabel_column(tables, GT, true.ids), PRED, pred.ids)
    return match_segments(table, true.segments, pred.segments)
