"""Files to overlap tables of their raw values. What the values mean is settled afterwards."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from cseval_fast._core import LabelMap, OverlapTable
from cseval_fast.base.errors import Problems
from cseval_fast.base.files import File
from cseval_fast.base.parallel import map_in_batches
from cseval_fast.datasets.truth_files import FrameFiles
from cseval_fast.images.batches import count_plain
from cseval_fast.images.image import PNG_FORMS
from cseval_fast.images.overlaps import GT, PRED, checked_overlap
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
    from cseval_fast.images.decoding import read_ids
    from cseval_fast.images.sizes import fitted

    images = truth.read(frame, problems)
    pred = read_ids(file)  # It is read even without a truth, so that its faults are reported.
    if images is None:
        return None
    size = images.labels.runs.size
    runs = fitted(pred.runs, size, file.path, resize)
    table = checked_overlap(file.path, images.labels.runs, runs, images.instances)
    forms = images.labels.form, pred.form
    counted = CountedFrame(frame, file.path, table, size, *forms, runs is not pred.runs)
    return _unless_photograph(counted), (images.labels.runs, runs)


def _unless_photograph(counted: CountedFrame) -> CountedFrame:
    table, path = counted.table, counted.pred_path
    refuse_photograph(counted.gt_form, table, GT, path, "has a ground truth with")
    refuse_photograph(counted.pred_form, table, PRED, path)
    return counted


def count_frames(
    truth: PixelTruth, pairs: Sequence[tuple[FrameFiles, File]], resize: bool, work: Work
) -> list[CountedFrame]:
    """Frames with faults are left out, and the faults are added to the problems of `work`."""
    count = partial(_count_batch, truth, resize, work.problems)
    counted = map_in_batches(count, pairs, work.threads, work.progress)
    if not counted:
        work.problems.raise_if_any()
    return counted


def _count_batch(
    truth: PixelTruth, resize: bool, problems: Problems, pairs: Sequence[tuple[FrameFiles, File]]
) -> list[CountedFrame]:
    layers = [truth.layers_with(file, frame) for frame, file in pairs]
    counted = []
    for (frame, file), plain in zip(pairs, count_plain(layers), strict=True):
        if plain is None:
            read = problems.attempt(frame.frame, count_frame, truth, frame, file, resize, problems)
            counted += [read[0]] if read else []
            continue
        table, size, gt_type, pred_type = plain
        held = truth.held(frame)
        gt_form, pred_form = held.labels.form if held else PNG_FORMS[gt_type], PNG_FORMS[pred_type]
        each = CountedFrame(frame, file.path, table, size, gt_form, pred_form, False)
        if problems.attempt(frame.frame, _unless_photograph, each):
            counted.append(each)
    return counted
