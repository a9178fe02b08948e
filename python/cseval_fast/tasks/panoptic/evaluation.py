"""Scoring files from Python."""

from collections.abc import Iterable

from cseval_fast.base.files import StrPath
from cseval_fast.base.parallel import Progress
from cseval_fast.labels import LabelTable
from cseval_fast.labels.numberings import Ids
from cseval_fast.tasks.ground_truth import GroundTruth, evaluate
from cseval_fast.tasks.panoptic.result import PanopticResult
from cseval_fast.tasks.panoptic.task import PanopticTask
from cseval_fast.tasks.result import warn_of_findings


def evaluate_panoptic(
    *,
    gt: StrPath | GroundTruth,
    pred: StrPath,
    gt_folder: StrPath | None = None,
    pred_folder: StrPath | None = None,
    split: str | None = None,
    pred_ids: Ids | None = None,
    labels: LabelTable | StrPath | None = None,
    dataset: str | None = None,
    measures: str | Iterable[str] | None = None,
    boundary_ratio: float | None = None,
    match: str | None = None,
    resize: bool = False,
    subset: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> PanopticResult:
    """Score predictions in COCO's panoptic format against the ground truth.

    Args:
        gt: a panoptic JSON file; or a dataset root, gtFine, a split's folder or a zip archive.
            A `GroundTruth` is decoded only once, however often it is used.
        pred: a panoptic JSON file, or a folder or zip archive that holds one and its images.
        gt_folder, pred_folder: a JSON file's images; by default in the folder of the same name.
        split: the split to take where `gt` holds several; "val" by default.
        pred_ids: what the predicted category ids are, as for `evaluate_pixel`. By default the
            file's own `categories` say so, or label ids and train ids are told from the values.
        labels: another dataset's classes, or a CSV or JSON file of them, for a truth of instance
            images. Those with instances are things. A JSON file has its own categories.
        dataset: the dataset's name, such as "acdc"; by default told from the layout.
        measures: further measures, which are not the benchmark's: "boundary_pq".
        boundary_ratio: the width of their bands as a share of the diagonal; 0.005 by default.
        match: use only the predictions with this text in their image id or file name.
        resize: scale predictions of another size to the truth's, by nearest neighbour.
        subset: score only the frames that have a prediction.
        threads: every available core by default. The result does not depend on it.
        progress: called with the number of frames done and their total.

    Raises:
        InputError: with every problem that the input has.
    """
    task = PanopticTask()
    options = task.make_options(
        split=split,
        labels=labels,
        gt_folder=gt_folder,
        pred_folder=pred_folder,
        pred_ids=pred_ids,
        dataset=dataset,
        measures=measures,
        boundary_ratio=boundary_ratio,
        match=match,
        resize=resize,
        subset=subset,
    )
    result = evaluate(task, gt, pred, options, threads, progress)
    warn_of_findings(result)
    return result
