"""Scoring files."""

import warnings
from collections.abc import Callable, Iterable, Sequence

from cseval_fast.box3d.matching import match as match_boxes
from cseval_fast.box3d.reading import BoxWarning, Reading
from cseval_fast.box3d.result import Box3dResult
from cseval_fast.box3d.settings import OFFICIAL, Settings, checked_settings
from cseval_fast.errors import Problems
from cseval_fast.inputs import boxes
from cseval_fast.inputs.box_files import SUFFIXES, list_box_truth
from cseval_fast.inputs.boxes import BoxFile
from cseval_fast.inputs.pairing import Pairing, pair_by_name, pair_in_order
from cseval_fast.inputs.sources import Source, open_source
from cseval_fast.inputs.truth import Truth
from cseval_fast.parallel import Progress, map_in_threads, thread_count


def evaluate_box3d(
    *,
    gt: Source,
    pred: Source,
    labels: Iterable[str] = OFFICIAL.labels,
    min_iou: float = OFFICIAL.min_iou,
    max_depth: int = OFFICIAL.max_depth,
    step_size: int = OFFICIAL.step_size,
    modal: bool = OFFICIAL.modal,
    working_confidence: float = OFFICIAL.working_confidence,
    split: str | None = None,
    match: str | None = None,
    subset: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Box3dResult:
    """Score 3D vehicle detections against the ground truth.

    Args:
        gt: a dataset root, gtBbox3d, a split's folder or a zip archive; or a list of JSON files.
        pred: a folder tree or zip archive with one JSON file for each frame; or a list of files.
            Two lists are paired in order; otherwise files are matched to frames by name.
        labels: the classes to score.
        min_iou: a match needs a higher IoU of the 2D boxes than this.
        max_depth, step_size: the end and the width of the depth bins, in metres.
        modal: match the boxes of the visible parts, not the projections of the whole vehicles.
        working_confidence: the score threshold for the similarities; -1 takes each class's best.
        split: the split to take where `gt` holds several; "val" by default.
        match: use only the predictions with this text in their path.
        subset: score only the frames that have a prediction.
        threads: as in the other tasks, but one is used: parsing JSON holds the GIL.
        progress: called with the number of frames done and their total.

    Raises:
        InputError: with every problem that the input has.

    Warns:
        BoxWarning: of unknown labels, and of scores outside 0 to 1.
    """
    settings = checked_settings(labels, min_iou, max_depth, step_size, modal, working_confidence)
    thread_count(threads)
    problems = Problems()
    gt_files, pred_files = open_source(gt, SUFFIXES), open_source(pred, SUFFIXES)
    truths = list_box_truth(gt_files, split, problems)
    if isinstance(gt_files, list) and isinstance(pred_files, list) and not (subset or match):
        pairing = pair_in_order(truths, pred_files, problems)
    else:
        pairing = pair_by_name(
            truths, pred_files, problems, match=match, subset=subset, suffixes=SUFFIXES
        )
    result = score_pairs(pairing, settings, problems, progress)
    for remark in result.remarks(only_suspect=True):
        warnings.warn(remark, BoxWarning, stacklevel=2)
    return result


def read_truth(truth: Truth, labels: Sequence[str], problems: Problems) -> BoxFile:
    assert truth.labels
    return boxes.read_truth(truth.frame, truth.labels.file, labels, problems)


def score_pairs(
    pairing: Pairing,
    settings: Settings,
    problems: Problems,
    progress: Progress | None = None,
    truth_of: Callable[[Truth, Sequence[str], Problems], BoxFile] = read_truth,
) -> Box3dResult:
    """Raises InputError with `problems` and its own, if there are any."""

    def read(index: int) -> tuple[BoxFile, BoxFile]:
        truth, file = pairing.frames[index]
        true = truth_of(truth, settings.labels, problems)
        return true, boxes.read_prediction(truth.frame, file, settings.labels, problems)

    files = map_in_threads(read, range(len(pairing.frames)), 1, progress)
    gt_files, pred_files = ([pair[side] for pair in files] for side in (0, 1))
    truth, pred = boxes.gather_truth(gt_files, problems), boxes.gather_boxes(pred_files, problems)
    problems.raise_if_any()
    skipped = boxes.skipped_labels(gt_files), boxes.skipped_labels(pred_files)
    names = [file.frame for file in gt_files]
    del files, gt_files, pred_files  # the arrays hold the same rows
    matches = match_boxes(truth, pred, settings)
    return Box3dResult(names, matches, settings, Reading(*skipped, pairing.left_out))
