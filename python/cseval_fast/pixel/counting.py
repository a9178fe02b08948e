"""One frame's files to its overlap table of raw values."""

from typing import NamedTuple

from cseval_fast._core import LabelMap, OverlapTable, overlap, sum_values
from cseval_fast.errors import InputError, Problem, Problems, refusal
from cseval_fast.inputs.decoding import read_ids
from cseval_fast.inputs.files import File
from cseval_fast.inputs.image import COLORS, Image
from cseval_fast.inputs.instance_ids import read_instance_image
from cseval_fast.inputs.interpreting import GT, PRED
from cseval_fast.inputs.sizes import fitted
from cseval_fast.inputs.truth import Truth

_MAX_COLORS = 5000


class TruthImages(NamedTuple):
    labels: Image
    instances: LabelMap | None


class RawCounts(NamedTuple):
    table: OverlapTable
    size: tuple[int, int]
    gt_form: str
    pred_form: str
    is_resized: bool


def read_truth(truth: Truth, problems: Problems) -> TruthImages | None:
    labels = problems.attempt(truth.frame, read_ids, truth.labels.file) if truth.labels else None
    if not truth.instances:
        return labels and TruthImages(labels, None)
    file = truth.instances.file
    instances = problems.attempt(truth.frame, read_instance_image, file)
    if not labels or not instances:
        return None
    runs = problems.attempt(truth.frame, fitted, instances.runs, labels.runs.size, file.path, None)
    return TruthImages(labels, runs) if runs else None


def count_frame(
    frame: str, truth: TruthImages | None, file: File, resize: bool, problems: Problems
) -> RawCounts | None:
    """The prediction is read even without a truth, so that its own faults are reported too."""
    try:
        pred = read_ids(file)
        if truth is None:
            return None
        size = truth.labels.runs.size
        runs = fitted(pred.runs, size, file.path, resize)
        table = overlap(truth.labels.runs, runs, truth.instances)
        # Now, and not with the set's other values: a table for each photograph would fill memory.
        for column, image in ((GT, truth.labels), (PRED, pred)):
            if image.form == COLORS and len(sum_values([table], column)) > _MAX_COLORS:
                whose = "has" if column == PRED else "has a ground truth with"
                message = f"{whose} over {_MAX_COLORS:,} colours, like a photograph or an overlay"
                raise refusal(file.path, f"{message}; pass the label images")
    except InputError as error:
        problems.absorb(error, frame)
        return None
    except ValueError as error:
        problems.append(Problem(file.path, f"or its ground truth {error}", frame))
        return None
    return RawCounts(table, size, truth.labels.form, pred.form, runs is not pred.runs)
