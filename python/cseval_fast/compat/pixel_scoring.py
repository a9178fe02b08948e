"""The reference's lists of files, scored by the pixel task."""

import os
import warnings
from collections.abc import Collection, Sequence
from typing import Any

from cseval_fast._core import OverlapTable
from cseval_fast.base.errors import InputWarning, Problem, Problems, refusal
from cseval_fast.base.files import File
from cseval_fast.base.parallel import Progress
from cseval_fast.datasets.truth_files import truth_of_file
from cseval_fast.images.overlaps import INSTANCES, relabel_column
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.pixel.counting import count_frames
from cseval_fast.tasks.pixel.interpreting import label_predictions, label_truth
from cseval_fast.tasks.pixel.options import PixelOptions
from cseval_fast.tasks.pixel.result import PixelResult
from cseval_fast.tasks.pixel.scores import UNWEIGHTED, Grouping, PixelTally
from cseval_fast.tasks.pixel.truth import PixelTruth
from cseval_fast.tasks.protocol import Work
from cseval_fast.tasks.truth import BLANK_TRUTH


def score_lists(
    predictions: Sequence[str],
    truths: Sequence[str],
    labels: LabelTable,
    instances: bool,
    progress: Progress | None = None,
) -> PixelResult:
    frames = [truth_of_file(File(os.fspath(path))) for path in truths]
    problems = Problems()
    if instances and not any(frame.instances for frame in frames):
        message = (
            "has no instanceIds image beside it; add it, or set args.evalInstLevelScore = False"
        )
        problems += [Problem(os.fspath(path), message) for path in truths]
    files = [File(os.fspath(path)) for path in predictions]
    options = PixelOptions(labels=labels, instances=instances)
    truth = PixelTruth([File(os.fspath(path)) for path in truths], frames, options)
    pairs = list(zip(truth.frames, files, strict=True))
    counted = count_frames(truth, pairs, False, Work(problems, progress=progress))
    # The reference takes everything for label ids, and overlooks the instance with the value 1000.
    labelled = label_truth(counted, options, problems, assumed="label")
    if any(label.id == 1 for label in labels.instance_classes):
        labelled = labelled._replace(tables=relabel_column(labelled.tables, INSTANCES, {1000: 1}))
    counts, reading = label_predictions(counted, labelled, options, problems, assumed="label")
    result = PixelResult(counts, labels, reading._replace(no_instances=truth.no_instances))
    if "train" in result.pred_ids:
        message = "and the other predictions hold train ids, but this interface takes label ids"
        remedy = "convert them, or score them as they are with `cseval pixel`"
        raise refusal(os.fspath(predictions[0]), f"{message}; {remedy}")
    if not result.evaluated_pixels:
        warnings.warn(f"the ground truth {BLANK_TRUTH}", InputWarning, stacklevel=4)
    return result


def add_instances(result: PixelResult, stats: Any) -> None:
    """Add the result's instances to the reference's running sums."""
    for mean, entries in (("iiou_class", stats["classes"]), ("iiou_category", stats["categories"])):
        weighted = result.groupings[mean]
        plain = weighted._replace(
            average_sizes=dict.fromkeys(weighted.average_sizes or (), UNWEIGHTED)
        )
        for tp, fn, grouping in (("tp", "fn", plain), ("tpWeighted", "fnWeighted", weighted)):
            start = [
                PixelTally(entries[name][tp], 0, entries[name][fn]) for name in grouping.groups
            ]
            for name, tally in grouping.totals(result.tables, start).items():
                entries[name][tp], entries[name][fn] = tally.tp, tally.fn


def tally_of_matrix(matrix: Any, ids: Collection[int], labels: LabelTable) -> PixelTally:
    """For the labels `ids`, taken as one class, from the reference's confusion matrix."""
    import numpy as np

    rows, columns = matrix.nonzero()
    pixels, tables = matrix[rows, columns].astype(np.int64), []
    while pixels.any():  # A table holds 32-bit counts, so a large matrix is spread over several.
        part = np.minimum(pixels, 2**32 - 1)
        cells = np.stack([rows, columns, np.zeros_like(rows), part], axis=1)
        tables.append(OverlapTable(cells.astype(np.uint32).tobytes()))
        pixels -= part
    return Grouping(labels, {"": ids}).totals(tables)[""]
