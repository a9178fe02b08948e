"""The reference's lists of files, read by the instance task."""

import os
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from cseval_fast.base.errors import InputWarning, Problem, Problems
from cseval_fast.base.files import DiskFolder, File, Folder
from cseval_fast.base.parallel import Progress
from cseval_fast.compat import namespace
from cseval_fast.compat.namespace import check_lists
from cseval_fast.datasets.pairing import Pairing
from cseval_fast.datasets.truth_files import FrameFiles, TruthFile, parse_name
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.instance.classes import ClassifiedMasks, FrameMasks, classify
from cseval_fast.tasks.instance.counting import InstanceFrameCounts, count_frames, is_blank
from cseval_fast.tasks.instance.masks import PredictedMask, checked_label, checked_score
from cseval_fast.tasks.instance.options import InstanceOptions
from cseval_fast.tasks.instance.predictions import from_text
from cseval_fast.tasks.instance.truth import InstanceTruth
from cseval_fast.tasks.protocol import Work
from cseval_fast.tasks.truth import BLANK_TRUTH


def table_of(labels: Iterable[Any], classes: Collection[str] | None = None) -> LabelTable:
    """This task reads the reference's `labels` alone. `classes` replaces those with instances."""
    by_id = {label.id: label for label in labels}
    table = namespace.label_table(
        {"labels": by_id.values(), "id2label": by_id, "category2labels": {}}
    )
    if classes is None:
        return table
    return LabelTable(label._replace(has_instances=label.name in classes) for label in table)


def truth_of(path: str) -> FrameFiles:
    file = File(os.fspath(path))
    return FrameFiles(parse_name(file.name)[0], None, TruthFile(file, "label"))


def root_of(args: Any) -> Folder | None:
    return DiskFolder(os.fspath(args.predictionPath)) if args.predictionPath else None


def truth_for(frames: Sequence[FrameFiles], labels: LabelTable, args: Any) -> InstanceTruth:
    """With distances if `args` asks for them. Their files are looked for beside gtFine."""
    files = [frame.instances.file for frame in frames if frame.instances]
    options = InstanceOptions(labels=labels)
    if files and getattr(args, "distanceAvailable", False):
        first = os.path.abspath(files[0].path)
        root = first.rpartition(f"{os.sep}gtFine{os.sep}")[0] or args.cityscapesPath
        disparity, camera = os.path.join(root, "disparity"), os.path.join(root, "camera")
        options = options._replace(disparity=disparity, camera=camera)
    return InstanceTruth(files or [File("")], frames, options)


def _in_label_ids(
    frames: Sequence[FrameMasks], labels: LabelTable, problems: Problems
) -> ClassifiedMasks:
    """The reference takes label ids, so only clear evidence of others is refused."""
    classified = classify(frames, labels, problems, assumed="label")
    if classified.scheme != "label":
        message = "and any other predictions have train ids, but this takes label ids"
        remedy = "convert them, or score them as they are with `cseval instance`"
        path = next(each.path for each in frames if each.entries)
        problems.append(Problem(path, f"{message}; {remedy}"))
    return classified


def count_lists(
    predictions: Sequence[str],
    paths: Sequence[str],
    labels: LabelTable,
    args: Any,
    progress: Progress | None,
) -> list[InstanceFrameCounts]:
    check_lists(predictions, paths)
    problems = Problems()
    # The reference keeps frames by their truth's path, so a repeated one counts once.
    pairs = {
        os.path.abspath(gt): (truth_of(gt), File(os.fspath(pred)))
        for gt, pred in zip(paths, predictions, strict=True)
    }
    listed = from_text(Pairing(list(pairs.values())), root_of(args), problems)
    truth = truth_for(listed.truths, labels, args)
    masks, _, skipped = _in_label_ids(listed.listed, labels, problems)
    counts = count_frames(truth, listed.truths, masks, None, Work(problems, progress=progress))
    if is_blank(counts, labels):
        warnings.warn(f"the ground truth {BLANK_TRUTH}", InputWarning, stacklevel=3)
    elif skipped and not any(frame.masks for frame in counts):
        message = "every mask is of a class without instances; the labels must be label ids"
        warnings.warn(message, InputWarning, stacklevel=3)
    return counts


def entries_of(
    info: Mapping[str, Any], labels: LabelTable, problems: Problems
) -> list[PredictedMask]:
    """From what `readPredInfo` returns, without the masks of other classes."""
    entries = []
    for path, fields in info.items():
        try:
            label, score = checked_label(fields["labelID"]), checked_score(fields["conf"])
            entries.append(PredictedMask(File(os.fspath(path)), label, score))
        except ValueError as error:
            problems.append(Problem(os.fspath(path), f"cannot be scored: {error}"))
    first = entries[0].mask.path if entries else ""
    listed = FrameMasks("", f"the list with {first}", entries)
    return _in_label_ids([listed], labels, problems).frames[0].entries
