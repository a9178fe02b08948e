"""Files to overlap tables of their raw values. What the values mean is settled afterwards."""

from collections.abc import Sequence
from typing import NamedTuple

from cseval_fast._core import LabelMap, OverlapTable
from cseval_fast.base.errors import Problems
from cseval_fast.base.files import File
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.datasets.truth_files import FrameFiles
from cseval_fast.images.decoding import read_ids
from cseval_fast.images.overlaps import GT, PRED, checked_overlap
from cseval_fast.images.sizes import fitted
from cseval_fast.tasks.pixel.image_values import refuse_photograph
from cseval_fast.tasks.pixel.truth import PixelTruth
from cseval_fast.tasks.work import Work


class CountedFrame(NamedTuple):
    truth: FrameFiles
    pred_path: str
    table: OverlapTable
    size: tuple[int, int]
    gt_form: str
    pred_form: str
    is_resized: bool


FrameRuns = tuple[LabelMap, LabelMap]
"""The true labels, and the prediction at their size."""


def count_frame(
    truth: PixelTruth, frame: FrameFiles, file: File, resize: bool, problems: Problems
) -> tuple[CountedFrame, FrameRuns] | None:
    """None if the truth has faults, which are added to `problems`. Other faults are raised."""
    images = truth.read(frame, problems)
    pred = read_ids(file)  # It is read even without a truth, so that its faults are reported.
    if images is None:
        return None
    size = images.labels.runs.size
    runs = fitted(pred.runs, size, file.path, resize)
    table = checked_overlap(file.path, images.labels.runs, runs, images.instances)
    refuse_photograph(images.labels, table, GT, file.path, "has a ground truth with")
    refuse_photograph(pred, table, PRED, file.path)
    forms = images.labels.form, pred.form
    counted = CountedFrame(frame, file.path, table, size, *forms, runs is not pred.runs)
    return counted, (images.labels.runs, runs)


def count_frames(
    truth: PixelTruth, pairs: Sequence[tuple[FrameFiles, File]], resize: bool, work: Work
) -> list[CountedFrame]:
    """Frames with faults are left out, and the faults are added to the problems of `work`."""

    def attempt(pair: tuple[FrameFiles, File]) -> CountedFrame | None:
        problems = work.problems
        read = problems.attempt(pair[0].frame, count_frame, truth, *pair, resize, problems)
        return read[0] if read else None

    counted = [each for each in map_in_threads(attempt, pairs, work.threads, work.progress) if each]
    if not counted:
        work.problems.raise_if_any()
    return counted
