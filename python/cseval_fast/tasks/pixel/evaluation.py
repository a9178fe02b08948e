"""Scoring files from Python."""

from cseval_fast.base.files import StrPath
from cseval_fast.base.parallel import Progress
from cseval_fast.base.sources import Source
from cseval_fast.labels import CITYSCAPES, LabelTable
from cseval_fast.labels.schemes import Scheme
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.task import PixelTask
from cseval_fast.tasks.protocol import evaluate


def evaluate_pixel(
    *,
    gt: Source,
    pred: Source,
    instances: bool = True,
    split: str | None = None,
    gt_ids: Scheme | None = None,
    pred_ids: Scheme | None = None,
    labels: LabelTable | StrPath = CITYSCAPES,
    match: str | None = None,
    resize: bool = False,
    subset: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> PixelResult:
    """Score semantic predictions against the ground truth.

    Args:
        gt: a dataset root, gtFine, a split's folder or a zip archive; or a list of label images.
        pred: a folder tree or zip archive with one file for each frame; or a list of files. Two
            lists are paired in order; otherwise files are matched to frames by name.
        instances: False skips the instance images, and with them iIoU.
        split: the split to take where `gt` holds several; "val" by default.
        gt_ids, pred_ids: "label", "train" or "color"; by default told from the files.
        labels: another dataset's classes, or a CSV or JSON file of them.
        match: use only the predictions with this text in their path.
        resize: scale predictions of another size to the truth's, by nearest neighbour.
        subset: score only the frames that have a prediction.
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
        match=match,
        resize=resize,
        subset=subset,
    )
    return evaluate(task, gt, pred, options, threads, progress)
