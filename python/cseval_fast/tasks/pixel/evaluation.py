"""Scoring files from Python."""

from collections.abc import Iterable

from cseval_fast.base.files import StrPath
from cseval_fast.base.parallel import Progress
from cseval_fast.base.sources import Source
from cseval_fast.labels import LabelTable
from cseval_fast.labels.numberings import Ids
from cseval_fast.tasks.ground_truth import GroundTruth, evaluate
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.task import PixelTask
from cseval_fast.tasks.result import warn_of_findings


def evaluate_pixel(
    *,
    gt: Source | GroundTruth,
    pred: Source,
    instances: bool = True,
    split: str | None = None,
    gt_ids: Ids | None = None,
    pred_ids: Ids | None = None,
    labels: LabelTable | StrPath | None = None,
    dataset: str | None = None,
    ignore_value: int | None = None,
    nearest_color: bool = False,
    match: str | None = None,
    resize: bool = False,
    subset: bool = False,
    measures: str | Iterable[str] | None = None,
    boundary_ratio: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> PixelResult:
    """Score semantic predictions against the ground truth.

    Args:
        gt: a dataset root, gtFine, a split's folder or a zip archive; or a list of label images.
            A `GroundTruth` is decoded only once, however often it is used.
        pred: a folder tree or zip archive with one file for each frame; or a list of files. Two
            lists are paired in order; otherwise files are matched to frames by name.
        instances: False skips the instance images, and with them iIoU.
        split: the split to take where `gt` holds several; "val" by default.
        gt_ids, pred_ids: how the values number the classes: "label", "train", "train+1",
            "synthia16", "synthia13", "color", or a list with the class of each value. By default
            label ids, train ids and colours are told from the files.
        labels: other classes than the dataset's, or a file of them.
        dataset: the dataset's name, such as "acdc"; by default told from the layout.
        ignore_value: another value that marks void, such as 19 or -1, wherever it is no class.
        nearest_color: read other colours as the nearest label's colour. The result is marked.
        match: use only the predictions with this text in their path.
        resize: scale predictions of another size to the truth's, by nearest neighbour.
        subset: score only the frames that have a prediction.
        measures: further measures, of "boundary_iou", "open_boundary_iou", "trimap_iou" and
            "boundary_f". None of them is the benchmark's.
        boundary_ratio: the width of their bands, as a share of the diagonal; 0.005 by default.
        threads: every available core by default. The result does not depend on it.
        progress: called with the number of frames done and their total.

    Raises:
        InputError: with every problem that the input has.
    """
    task = PixelTask()
    options = task.make_options(
        split=split,
        labels=labels,
        instances=instances,
        gt_ids=gt_ids,
        pred_ids=pred_ids,
        dataset=dataset,
        ignore_value=ignore_value,
        nearest_color=nearest_color,
        match=match,
        resize=resize,
        subset=subset,
        measures=measures,
        boundary_ratio=boundary_ratio,
    )
    result = evaluate(task, gt, pred, options, threads, progress)
    warn_of_findings(result)
    return result
