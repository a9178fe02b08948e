"""A set's raw counts to its result: settles the id schemes and checks every value."""

from collections.abc import Sequence
from typing import NamedTuple

from cseval_fast._core import OverlapTable, sum_values
from cseval_fast.errors import Problem, Problems
from cseval_fast.inputs.image import NUMBERS, PALETTE
from cseval_fast.inputs.instance_ids import interpret_instances
from cseval_fast.inputs.interpreting import GT, INSTANCES, PRED, Sample, Side, interpret
from cseval_fast.inputs.truth import Truth
from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE, LabelTable
from cseval_fast.labels.schemes import Schemes
from cseval_fast.labels.table import MAX_ID
from cseval_fast.pixel.counting import RawCounts
from cseval_fast.pixel.result import FrameCounts, PixelResult
from cseval_fast.results import Reading

_GTA5_LICENSE_PLATE = 34


class Options(NamedTuple):
    labels: LabelTable = CITYSCAPES
    gt_ids: str | None = None
    pred_ids: str | None = None
    resize: bool = False
    like_reference: bool = False
    """Take label ids where the evidence is not decisive, and give NaN for a blank truth."""


class CountedFrame(NamedTuple):
    truth: Truth
    pred_path: str
    raw: RawCounts


def to_result(
    frames: Sequence[CountedFrame],
    options: Options,
    problems: Problems,
    *,
    no_instances: str | None,
    left_out: int = 0,
) -> PixelResult:
    """Raises InputError with `problems` and its own, if there are any."""
    if not frames:
        problems.raise_if_any()
    tables = [frame.raw.table for frame in frames]
    if not no_instances:
        tables = _read_instances(frames, tables, options.labels, problems)
    tables, gt_ids = _read_truth(frames, tables, options, problems)
    samples = [
        Sample(frame.truth.frame, frame.pred_path, frame.raw.pred_form, table)
        for frame, table in zip(frames, tables, strict=True)
    ]
    schemes = Schemes(options.labels, {IGNORE_VALUE})
    assumed = "label" if options.like_reference else None
    side = Side(PRED, schemes, "--pred-ids", options.pred_ids, assumed, gt_ids is not None)
    pred = interpret(samples, side, problems)
    problems.raise_if_any()
    assert pred and gt_ids
    counts = [
        FrameCounts(frame.truth.frame, table, frame.raw.size, frame.pred_path)
        for frame, table in zip(frames, pred.tables, strict=True)
    ]
    resized = sum(frame.raw.is_resized for frame in frames)
    reading = Reading(gt_ids, pred.scheme, no_instances, resized, left_out)
    return PixelResult(counts, options.labels, reading)


def _read_instances(
    frames: Sequence[CountedFrame],
    tables: list[OverlapTable],
    labels: LabelTable,
    problems: Problems,
) -> list[OverlapTable]:
    files = [frame.truth.instances for frame in frames]
    samples = [
        Sample(frame.truth.frame, file.file.path if file else "", NUMBERS, table)
        for frame, file, table in zip(frames, files, tables, strict=True)
    ]
    ids = next((file.ids for file in files if file), None)
    return interpret_instances(samples, INSTANCES, ids, labels, problems)


def _void_in_truth(samples: Sequence[Sample], labels: LabelTable) -> set[int]:
    """The values that mark void although the table does not list them."""
    if labels == CITYSCAPES:
        is_gta5 = all(str(sample.frame).isdigit() for sample in samples)
        return {_GTA5_LICENSE_PLATE} if is_gta5 else set()
    markers = {IGNORE_VALUE, MAX_ID} - labels.by_id.keys()
    present = {
        raw >> 24 if sample.form == PALETTE else raw
        for sample in samples
        for raw in sum_values([sample.table], GT)
    }
    # ADE20K's void is 0. Beside another mark of void, 0 is a class of truth that counts from it.
    return markers | {0} if markers.isdisjoint(present) else markers


def _read_truth(
    frames: Sequence[CountedFrame], tables: list[OverlapTable], options: Options, problems: Problems
) -> tuple[list[OverlapTable], str | None]:
    labels = options.labels
    files = [frame.truth.labels for frame in frames if frame.truth.labels]
    samples = [
        Sample(frame.truth.frame, file.file.path, frame.raw.gt_form, table)
        for frame, file, table in zip(frames, files, tables, strict=True)
    ]
    named = {file.ids for file in files}
    schemes = Schemes(labels, () if options.like_reference else _void_in_truth(samples, labels))
    asked = named.pop() if len(named) == 1 else None
    if not schemes.differ and asked == "train":
        asked = "label"
    asked = options.gt_ids or asked
    assumed = "label" if options.like_reference else None
    truth = interpret(samples, Side(GT, schemes, "--gt-ids", asked, assumed), problems)
    if truth is None:
        return tables, None
    present = sum_values(truth.tables, GT)
    # If predictions count the classes from 0, the truth may too, unless it has the last id.
    if 0 in schemes.void_values and options.pred_ids == "train" and not options.gt_ids:
        has_zero = any(0 in ids for ids in truth.label_ids.values())
        if has_zero and not schemes.differ and max(labels.by_id) not in present:
            message = "and the other truth may use 0 for void or for the first class"
            remedy = "say which with --gt-ids label or --gt-ids train"
            problems.append(Problem(samples[0].path, f"{message}; {remedy}"))
    if not options.like_reference and not any(label.id in present for label in labels.evaluated):
        message = (
            "and the rest of the ground truth hold no evaluated pixel. The truth of the test split "
            "is withheld: score the val split, or upload the output of `cseval submit`"
        )
        problems[:] = [Problem(samples[0].path, message)]
        problems.raise_if_any()
    return truth.tables, truth.scheme
