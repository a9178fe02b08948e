"""One frame's files to its overlap table of raw values."""

from typing import NamedTuple

from cseval_fast._core import LabelMap, OverlapTable, overlap
from cseval_fast.errors import InputError, Problem, Problems
from cseval_fast.inputs.decoding import read_ids
from cseval_fast.inputs.files import File
from cseval_fast.inputs.image import Image
from cseval_fast.inputs.instance_ids import read_instance_image
from cseval_fast.inputs.interpreting import GT, PRED, refuse_photograph
from cseval_fast.inputs.sizes import fitted
from cseval_fast.inputs.truth import Truth


class TruthImages(NamedTuple):
    labels: Image
    instances: LabelMap | None

    def compacted(self) -> "TruthImages":
        """For many predictions: half the memory, and two images to walk in place of three."""
        if self.instances and (both := self.labels.runs.combined_with(self.instances)):
            return TruthImages(self.labels._replace(runs=both), None)
        for runs in filter(None, (self.labels.runs, self.instances)):
            runs.shrink()
        return self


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
        refuse_photograph(truth.labels, table, GT, file.path, "has a ground truth with")
        refuse_photograph(pred, table, PRED, file.path)
    except InputError as error:
        problems.absorb(error, frame)
        return None
    except ValueError as error:
        problems.append(Problem(file.path, f"or its ground truth {error}", frame))
        return None
    return RawCounts(table, size, truth.labels.form, pred.form, runs is not pred.runs)
