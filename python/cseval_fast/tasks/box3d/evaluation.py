"""The public function that scores files of 3D boxes."""

from collections.abc import Iterable

from cseval_fast.base.parallel import Progress
from cseval_fast.base.sources import Source
from cseval_fast.tasks.box3d.reading import BoxWarning
from cseval_fast.tasks.box3d.result import Box3dResult
from cseval_fast.tasks.box3d.settings import OFFICIAL
from cseval_fast.tasks.box3d.task import Box3dTask
from cseval_fast.tasks.ground_truth import evaluate
from cseval_fast.tasks.result import warn_of_findings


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
        min_iou: the IoU of the 2D boxes that a match must exceed.
        max_depth, step_size: the end and the width of the depth bins, in metres.
        modal: match the boxes of the visible parts, not the projections of the whole vehicles.
        working_confidence: the score threshold at which the similarities are measured. With -1,
            each class takes the threshold with its best precision × recall.
        split: the split to take where `gt` holds several; "val" by default.
        match: use only the predictions with this text in their path.
        subset: score only the frames that have a prediction.
        threads: accepted as in the other tasks. Only one is used, as parsing JSON holds the GIL.
        progress: called with the number of frames done and their total.

    Returns:
        The detection score, AP and similarities, as means and for each class.

    Raises:
        InputError: with every problem that the input has.

    Warns:
        BoxWarning: if objects have unknown labels, or scores lie outside 0 to 1.
    """
    task = Box3dTask()
    options = task.make_options(
        labels=labels,
        min_iou=min_iou,
        max_depth=max_depth,
        step_size=step_size,
        modal=modal,
        working_confidence=working_confidence,
        split=split,
        match=match,
        subset=subset,
    )
    result = evaluate(task, gt, pred, options, threads, progress)
    warn_of_findings(result, BoxWarning)
    return result
