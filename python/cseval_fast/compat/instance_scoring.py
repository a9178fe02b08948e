"""The reference's lists of files, read by the instance task."""

import os
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from cseval_fast.compat import namespace
from cseval_fast.compat.namespace import check_lists
from cseval_fast.errors import Problem, Problems
from cseval_fast.inputs.files import DiskFolder, File, Folder
from cseval_fast.inputs.masks import Entry, checked_label, checked_score
from cseval_fast.inputs.pairing import Pairing
from cseval_fast.inputs.stereo import find_stereo
from cseval_fast.inputs.truth import Truth, TruthFile, parse_name
from cseval_fast.instance.classes import Listed, classify
from cseval_fast.instance.counting import FrameCounts
from cseval_fast.instance.evaluation import (
    Options,
    TruthReader,
    count_predictions,
    is_blank,
    truth_reader,
)
from cseval_fast.instance.predictions import from_text
from cseval_fast.labels import LabelTable
from cseval_fast.parallel import Progress


def table_of(labels: Iterable[Any], classes: Collection[str] | None = None) -> LabelTable:
    """This task reads the reference's `labels` alone. `classes` replaces those with instances."""
    by_id = {label.id: label for label in labels}
    table = namespace.label_table(
        {"labels": by_id.values(), "id2label": by_id, "category2labels": {}}
    )
    if classes is None:
        return table
    return LabelTable(label._replace(has_instances=label.name in classes) for label in table)


def truth_of(path: str) -> Truth:
    file = File(os.fspath(path))
    return Truth(parse_name(file.name)[0], None, TruthFile(file, "label"))


def root_of(args: Any) -> Folder | None:
    return DiskFolder(os.fspath(args.predictionPath)) if args.predictionPath else None


def reader_for(
    truths: Sequence[Truth], labels: LabelTable, args: Any, problems: Problems
) -> TruthReader:
    if not (truths and getattr(args, "distanceAvailable", False)):
        return truth_reader(labels, None, problems)
    first = os.path.abspath(truths[0].instances.file.path) if truths[0].instances else ""
    root = first.rpartition(f"{os.sep}gtFine{os.sep}")[0] or args.cityscapesPath
    folders = os.path.join(root, "disparity"), os.path.join(root, "camera")
    stereo = find_stereo([truth.frame for truth in truths], *folders, problems)
    return truth_reader(labels, stereo, problems)


def count_lists(
    predictions: Sequence[str],
    paths: Sequence[str],
    labels: LabelTable,
    args: Any,
    progress: Progress | None,
) -> list[FrameCounts]:
    check_lists(predictions, paths)
    problems = Problems()
    # The reference keeps frames by their truth's path, so a repeated one counts once.
    pairs = {
        os.path.abspath(gt): (truth_of(gt), File(os.fspath(pred)))
        for gt, pred in zip(paths, predictions, strict=True)
    }
    listed = from_text(Pairing(list(pairs.values())), root_of(args), problems)
    reader = reader_for(listed.truths, labels, args, problems)
    options = Options(labels, like_reference=True)
    counts, reading = count_predictions(listed, reader, options, problems, progress=progress)
    if is_blank(counts, labels):
        warnings.warn("the ground truth has no evaluated pixel", RuntimeWarning, stacklevel=3)
    elif reading.skipped and not any(frame.masks for frame in counts):
        message = "every mask is of a class without instances; the labels must be label ids"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return counts


def entries_of(info: Mapping[str, Any], labels: LabelTable, problems: Problems) -> list[Entry]:
    """From what `readPredInfo` returns, without the masks of other classes."""
    entries = []
    for path, fields in info.items():
        try:
            label, score = checked_label(fields["labelID"]), checked_score(fields["conf"])
            entries.append(Entry(File(os.fspath(path)), label, score))
        except ValueError as error:
            problems.append(Problem(os.fspath(path), f"cannot be scored: {error}"))
    first = entries[0].mask.path if entries else ""
    listed = Listed("", f"the list with {first}", entries)
    return classify([listed], labels, problems, like_reference=True).frames[0].entries
