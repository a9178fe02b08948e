"""The reference's lists of files, scored by the pixel task."""

import os
import warnings
from collections.abc import Sequence
from typing import Any

from cseval_fast.errors import Problem, Problems, refusal
from cseval_fast.inputs.files import File
from cseval_fast.inputs.pairing import Pairing
from cseval_fast.inputs.truth import truth_of_file
from cseval_fast.labels import LabelTable
from cseval_fast.parallel import Progress
from cseval_fast.pixel.evaluation import score_pairs
from cseval_fast.pixel.reading import Options
from cseval_fast.pixel.result import PixelResult
from cseval_fast.pixel.scores import add_instance_pixels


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
    pairing = Pairing(list(zip(frames, map(File, map(os.fspath, predictions)), strict=True)))
    options = Options(labels, like_reference=True)
    result = score_pairs(pairing, instances, options, problems, progress=progress)
    if "train" in result.pred_ids:
        message = "and the other predictions hold train ids, but this interface takes label ids"
        remedy = "convert them, or score them as they are with `cseval pixel`"
        raise refusal(os.fspath(predictions[0]), f"{message}; {remedy}")
    if not result.evaluated_pixels:
        message = "the ground truth has no evaluated pixel; that of the test split is withheld"
        warnings.warn(message, RuntimeWarning, stacklevel=4)
    return result


def add_instances(result: PixelResult, stats: Any) -> None:
    """Add the result's instances to the reference's running sums."""
    labels = result.labels
    entries: list[tuple[Any, int | str]] = [
        (stats["classes"][label.name], label.id) for label in labels.instance_classes
    ]
    entries += [(entry, name) for name, entry in stats["categories"].items()]
    tables = [frame.table for frame in result.counts]
    for tp, fn, is_weighted in (("tp", "fn", False), ("tpWeighted", "fnWeighted", True)):
        sums = {key: [entry[tp], entry[fn]] for entry, key in entries}
        add_instance_pixels(sums, tables, labels, is_weighted)
        for entry, key in entries:
            entry[tp], entry[fn] = sums[key]
