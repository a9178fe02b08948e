"""Scoring files from Python."""

from collections.abc import Iterable

from cseval_fast.base.files import StrPath
from cseval_fast.base.parallel import Progress
from cseval_fast.base.sources import Source
from cseval_fast.labels import LabelTable
from cseval_fast.labels.numberings import Ids
from cseval_fast.tasks.ground_truth import GroundTruth, evaluate
from cseval_fast.tasks.instance.result import InstanceResult
from cseval_fast.tasks.instance.task import InstanceTask
from cseval_fast.tasks.result import warn_of_findings


def evaluate_instance(
    *,
    gt: Source | GroundTruth,
    pred: Source,
    split: str | None = None,
    pred_ids: Ids | None = None,
    annotations: StrPath | None = None,
    disparity: Source | None = None,
    camera: Source | None = None,
    labels: LabelTable | StrPath | None = None,
    dataset: str | None = None,
    missing_as_empty: bool = False,
    measures: str | Iterable[str] | None = None,
    boundary_ratio: float | None = None,
    match: str | None = None,
    resize: bool = False,
    subset: bool = False,
    threads: int | None = None,
    progress: Progress | None = None,
) -> InstanceResult:
    """Score predicted masks against the ground truth.

    Args:
        gt: a dataset root, gtFine, a split's folder or a zip archive; or a list of instance images.
            A `GroundTruth` is decoded only once, however often it is used.
        pred: a folder tree or zip archive with a text file for each frame, a list of text files,
            or a COCO-style result file. Two lists are paired in order; all else by name.
        split: the split to take where `gt` holds several; "val" by default.
        pred_ids: as for `evaluate_pixel`; or "from0" or "from1" for the classes with instances,
            numbered from there. By default label ids and train ids are told from the files.
        annotations: the COCO annotation file that says what a result file's ids stand for.
        disparity, camera: where those files are, for AP within 100 m and 50 m.
        labels: another dataset's classes, or a CSV or JSON file of them.
        dataset: the dataset's name, such as "acdc"; by default told from the layout.
        missing_as_empty: take the frames that a result file has no entry for to have no masks.
        measures: further measures, which are not the benchmark's: "boundary_ap".
        boundary_ratio: the width of their bands as a share of the diagonal; 0.005 by default.
        match: use only the text files, or a result file's images, with this text in their path.
        resize: scale masks of another size to the truth's, by nearest neighbour.
        subset: score only the frames that have a prediction.
        threads: every available core by default. The result does not depend on it.
        progress: called with the number of frames done and their total.

    Raises:
        InputError: with every problem that the input has.
    """
    task = InstanceTask()
    options = task.make_options(
        split=split,
        labels=labels,
        disparity=disparity,
        camera=camera,
        pred_ids=pred_ids,
        annotations=annotations,
        dataset=dataset,
        missing_as_empty=missing_as_empty,
        measures=measures,
        boundary_ratio=boundary_ratio,
        match=match,
        resize=resize,
        subset=subset,
    )
    result = evaluate(task, gt, pred, options, threads, progress)
    warn_of_findings(result)
    return result
