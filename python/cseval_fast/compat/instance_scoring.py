"""The reference's lists of files, read by the instance task."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from cseval_fast.base.errors import InputError, Problem, Problems
from cseval_fast.base.files import DiskFolder, File, Folder
from cseval_fast.base.findings import CAUTION, Finding
from cseval_fast.base.parallel import Progress
from cseval_fast.compat import namespace
from cseval_fast.compat.findings import other_numbering, report_findings, wrong_numbering
from cseval_fast.compat.namespace import check_lists
from cseval_fast.datasets.names import parse_name
from cseval_fast.datasets.pairing import Pairing
from cseval_fast.datasets.truth_files import FoundTruth, FrameFiles, TruthFile
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.instance.classes import FrameMasks, MaskLabels
from cseval_fast.tasks.instance.counting import (
    InstanceFrameCounts,
    count_and_check,
    is_blank,
)
from cseval_fast.tasks.instance.masks import PredictedMask, checked_label, checked_score
from cseval_fast.tasks.instance.options import InstanceOptions
from cseval_fast.tasks.instance.predictions import from_text
from cseval_fast.tasks.instance.truth import InstanceTruth, RegionImage
from cseval_fast.tasks.truth import note_blank_truth
from cseval_fast.tasks.work import Work


class ReferenceTable(LabelTable):
    """The reference's labels, among which an ignored one may share its id with a class."""

    void_groups: Collection[int] = ()
    """The ids of such classes. The reference counts their groups as void too."""

    def with_void_groups(self, image: RegionImage) -> RegionImage:
        return image._replace(voids=(*image.voids, *self.void_groups))


class _ReferenceTruth(InstanceTruth):
    labels: ReferenceTable

    def _decode(self, frame: FrameFiles, problems: Problems) -> RegionImage | None:
        image = super()._decode(frame, problems)
        return image and self.labels.with_void_groups(image)


def table_of(module: Mapping[str, Any], classes: Collection[str] | None = None) -> ReferenceTable:
    """Build the table from a stand-in's globals. If given, only `classes` have instances."""
    by_id = namespace.owners_of_ids(module["labels"], module["id2label"])
    labels = namespace.label_table(
        {"labels": by_id.values(), "id2label": by_id, "category2labels": {}}
    )
    if classes is None:
        return ReferenceTable(labels)
    # To the reference, an id is void if any of the labels that share it is ignored.
    void = {label.id for label in module["labels"] if label.ignoreInEval}
    table = ReferenceTable(
        label._replace(has_instances=True)
        if label.name in classes
        else label._replace(has_instances=False, ignored=label.id in void)
        for label in labels
    )
    table.void_groups = [label.id for label in table.instance_classes if label.id in void]
    return table


def truth_of(path: str) -> FrameFiles:
    file = File(os.fspath(path))
    return FrameFiles(parse_name(file.name)[0], None, TruthFile(file, "label"))


def root_of(args: Any) -> Folder | None:
    return DiskFolder(os.fspath(args.predictionPath)) if args.predictionPath else None


def truth_for(frames: Sequence[FrameFiles], labels: ReferenceTable, args: Any) -> InstanceTruth:
    """Open the truth. If `args` asks for distances, their files are looked for beside gtFine."""
    files = [frame.instances.file for frame in frames if frame.instances]
    options = InstanceOptions()
    if files and getattr(args, "distanceAvailable", False):
        first = os.path.abspath(files[0].path)
        root = first.rpartition(f"{os.sep}gtFine{os.sep}")[0] or args.cityscapesPath
        disparity, camera = os.path.join(root, "disparity"), os.path.join(root, "camera")
        options = options._replace(disparity=disparity, camera=camera)
    return _ReferenceTruth(FoundTruth("the ground truth", list(frames), labels=labels), options)


def count_lists(
    predictions: Sequence[str],
    paths: Sequence[str],
    labels: ReferenceTable,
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
    masks = MaskLabels(listed.listed, labels, assumed="label")
    work = Work(problems, progress=progress)
    _refuse_train_ids(masks, problems)
    counts, check = count_and_check(truth, listed.truths, masks, None, work, needs_masks=False)
    assert masks.numbering
    if other := other_numbering(check, masks.numbering, masks.numbering, work.findings):
        raise InputError([wrong_numbering(masks.path, other, "instance")])
    if is_blank(counts, labels):
        note_blank_truth(work.findings)
    elif masks.skipped() and not any(frame.masks for frame in counts):
        text = "every mask is of a class without instances; the labels must be label ids"
        work.findings.add(Finding(CAUTION, text))
    report_findings(work.findings)
    return counts


def entries_of(
    info: Mapping[str, Any], labels: LabelTable, problems: Problems
) -> list[PredictedMask]:
    """Convert what `readPredInfo` returns. Masks of classes without instances are left out."""
    entries = []
    for path, fields in info.items():
        try:
            label, score = checked_label(fields["labelID"]), checked_score(fields["conf"])
            entries.append(PredictedMask(File(os.fspath(path)), label, score))
        except ValueError as error:
            problems.append(Problem(os.fspath(path), f"cannot be scored: {error}"))
    first = entries[0].mask.path if entries else ""
    listed = FrameMasks("", f"the list with {first}", entries)
    masks = MaskLabels([listed], labels, assumed="label")
    _refuse_train_ids(masks, problems)
    problems += masks.faults(masks.without_truth, needs_masks=False)
    return masks.scored_frames()[0].entries


def _refuse_train_ids(masks: MaskLabels, problems: Problems) -> None:
    if masks.numbering and masks.numbering.name != "label":
        problems.append(wrong_numbering(masks.path, masks.numbering.title, "instance"))
