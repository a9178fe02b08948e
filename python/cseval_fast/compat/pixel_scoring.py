"""The reference's lists of files, scored by the pixel task."""

import os
from collections.abc import Sequence
from typing import Any

from cseval_fast.base.errors import Problem, Problems
from cseval_fast.base.files import File
from cseval_fast.base.findings import CAUTION, Finding, Findings
from cseval_fast.base.parallel import Progress
from cseval_fast.compat.findings import other_numbering, report_findings, wrong_numbering
from cseval_fast.datasets.truth_files import FoundTruth, truth_of_file
from cseval_fast.images.overlaps import INSTANCES, relabel_column
from cseval_fast.labels import LabelTable
from cseval_fast.labels.numberings import Numbering, Numberings
from cseval_fast.tasks.pixel.counting import count_frames
from cseval_fast.tasks.pixel.image_values import ImageGroup
from cseval_fast.tasks.pixel.options import PixelOptions
from cseval_fast.tasks.pixel.predicted_ids import PredictionReader, pixel_result, prediction_images
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import UNWEIGHTED, PixelTally
from cseval_fast.tasks.pixel.true_ids import label_truth
from cseval_fast.tasks.pixel.truth import PixelTruth
from cseval_fast.tasks.truth import note_blank_truth
from cseval_fast.tasks.work import Work


def score_lists(
    predictions: Sequence[str],
    truths: Sequence[str],
    labels: LabelTable,
    instances: bool,
    progress: Progress | None = None,
) -> PixelResult:
    frames = [truth_of_file(File(os.fspath(path))) for path in truths]
    problems, findings = Problems(), Findings()
    is_in_train_ids = all(frame.labels and frame.labels.ids == "train" for frame in frames)
    if instances and is_in_train_ids and not Numberings(labels, labels.void_id).has_train_ids:
        # The labels were edited to score in train ids, so the instance images no longer fit them.
        instances = False
        findings.add(Finding(CAUTION, "iIoU is NaN, because a truth in train ids has no instances"))
    if instances and not any(frame.instances for frame in frames):
        message = (
            "has no instanceIds image beside it; add it, or set args.evalInstLevelScore = False"
        )
        problems += [Problem(os.fspath(path), message) for path in truths]
    files = [File(os.fspath(path)) for path in predictions]
    options = PixelOptions(labels=labels, instances=instances)
    truth = PixelTruth(FoundTruth(os.fspath(truths[0]), frames, labels=labels), options)
    work = Work(problems, findings, progress=progress)
    counted = count_frames(truth, list(zip(truth.frames, files, strict=True)), False, work)
    # The reference takes the truth for label ids, where its name says nothing else.
    is_unnamed = not all(frame.labels and frame.labels.ids for frame in frames)
    labelled = label_truth(
        counted, truth, options._replace(gt_ids="label" if is_unnamed else None), work
    )
    # The reference takes only values above 1000 for instances, so it misses the first of class 1.
    if any(label.id == 1 for label in labels.instance_classes):
        labelled.tables = relabel_column(labelled.tables, INSTANCES, {1000: 1})
    reader = PredictionReader(prediction_images(counted, labelled), labels, (), options)
    chosen = {group: _as_the_reference_reads(reader, group, work) for group in reader.groups}
    problems.raise_if_any()
    result = pixel_result(counted, truth, labelled, chosen)
    if not result.evaluated_pixels:
        note_blank_truth(work.findings)
    report_findings(work.findings)
    return result


def _as_the_reference_reads(reader: PredictionReader, group: ImageGroup, work: Work) -> Numbering:
    """Read the group as label ids or colours, and refuse clear evidence of another numbering."""
    check, path = reader.check_of(group), group.images[0].path
    evident = reader.choose(group, work.findings, assumed="label")
    assert evident
    numbering = evident if group.are_colors else reader.values.label
    if outsiders := reader.outsiders(group, numbering, check):
        work.problems.extend(outsiders)
    elif other := other_numbering(check, numbering, evident, work.findings):
        work.problems.append(wrong_numbering(path, other, "pixel"))
    elif not group.are_colors:
        work.problems.extend(group.mixed_frames(reader.values, "pred_ids"))
    return numbering


def add_instances(result: PixelResult, stats: Any) -> None:
    """Add the result's instances to the reference's running sums."""
    weighted = result.groupings["iiou_class"]
    plain = weighted._replace(average_sizes=dict.fromkeys(weighted.average_sizes or (), UNWEIGHTED))
    # Each category is counted alone, because an id that labels share can be in several.
    parts = [(weighted.groups, stats["classes"])]
    parts += [
        ({n: each["labelIds"]}, stats["categories"]) for n, each in stats["categories"].items()
    ]
    for groups, sums in parts:
        for tp, fn, grouping in (("tp", "fn", plain), ("tpWeighted", "fnWeighted", weighted)):
            start = [PixelTally(sums[name][tp], 0, sums[name][fn]) for name in groups]
            tallies = grouping._replace(groups=groups).totals(result.tables, start)
            for name, tally in tallies.items():
                sums[name][tp], sums[name][fn] = tally.tp, tally.fn
