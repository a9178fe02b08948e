"""Scoring files."""

from collections.abc import Callable, Sequence

from cseval_fast.errors import Problem, Problems, refusal
from cseval_fast.inputs.files import File, StrPath
from cseval_fast.inputs.pairing import Pairing, list_truth, pair_by_name, pair_in_order
from cseval_fast.inputs.sources import Source, label_table, open_source
from cseval_fast.inputs.truth import Truth
from cseval_fast.labels import CITYSCAPES, LabelTable
from cseval_fast.labels.schemes import Scheme, check_scheme
from cseval_fast.parallel import Progress, map_in_threads
from cseval_fast.pixel.counting import TruthImages, count_frame, read_truth
from cseval_fast.pixel.reading import CountedFrame, Options, to_result
from cseval_fast.pixel.result import PixelResult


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
    options = Options(label_table(labels), check_scheme(gt_ids), check_scheme(pred_ids), resize)
    problems = Problems()
    gt_files, pred_files = open_source(gt), open_source(pred)
    truths = list_truth(gt_files, split, gt_ids, problems)
    if isinstance(gt_files, list) and isinstance(pred_files, list) and not (subset or match):
        pairing = pair_in_order(truths, pred_files, problems)
    else:
        pairing = pair_by_name(truths, pred_files, problems, match=match, subset=subset)
    return score_pairs(pairing, instances, options, problems, threads, progress)


def why_no_instances(labels: LabelTable) -> str | None:
    has_sizes = any(label.average_size for label in labels.instance_classes)
    return None if has_sizes else "the label table gives no average instance sizes"


def select_truth(
    truths: Sequence[Truth], instances: bool, labels: LabelTable, problems: Problems
) -> tuple[list[Truth], str | None]:
    """Only the files that will be read, and why there is no iIoU if there is none."""
    if not any(truth.labels for truth in truths) and truths and truths[0].instances:
        message = "is an instance image; the pixel task needs the *_labelIds.png files"
        raise refusal(truths[0].instances.file.path, message)
    no_instances = why_no_instances(labels) if instances else "the instance images were skipped"
    if not no_instances and not any(truth.instances for truth in truths):
        no_instances = "the ground truth has no instance images (*_instanceIds.png)"
    for frame, label_image, instance_image in truths:
        if not label_image:
            message = "has no label image like those of the other frames; restore it"
            problems.append(Problem(None, message, frame))
        elif not instance_image and not no_instances:
            message = "has no instanceIds image beside it; restore it, or pass --no-instances"
            problems.append(Problem(label_image.file.path, message, frame))
    if no_instances:
        return [Truth(truth.frame, truth.labels, None) for truth in truths], no_instances
    return list(truths), None


def count_pairs(
    pairs: Sequence[tuple[Truth, File]],
    images_of: Callable[[Truth], TruthImages | None],
    options: Options,
    problems: Problems,
    threads: int | None,
    progress: Progress | None = None,
) -> list[CountedFrame]:
    def count(pair: tuple[Truth, File]) -> CountedFrame | None:
        truth, file = pair
        raw = count_frame(truth.frame, images_of(truth), file, options.resize, problems)
        return raw and CountedFrame(truth, file.path, raw)

    return [frame for frame in map_in_threads(count, pairs, threads, progress) if frame]


def score_pairs(
    pairing: Pairing,
    instances: bool,
    options: Options,
    problems: Problems,
    threads: int | None = None,
    progress: Progress | None = None,
) -> PixelResult:
    paired = [truth for truth, _ in pairing.frames]
    truths, no_instances = select_truth(paired, instances, options.labels, problems)
    pairs = [(truth, file) for truth, (_, file) in zip(truths, pairing.frames, strict=True)]
    frames = count_pairs(
        pairs, lambda truth: read_truth(truth, problems), options, problems, threads, progress
    )
    return to_result(
        frames, options, problems, no_instances=no_instances, left_out=pairing.left_out
    )
