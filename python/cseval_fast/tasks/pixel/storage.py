"""Stores the pixel task's counts as arrays, and restores them. docs/sweeps.md lists the arrays."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cseval_fast._core import OverlapTable, sum_pairs
from cseval_fast.base.files import below
from cseval_fast.base.findings import ALARM, Finding
from cseval_fast.datasets.records import datasets_that_fit
from cseval_fast.labels import CITYSCAPES, LabelTable
from cseval_fast.labels.checking import LEAST_DISPLACED, NumberingCheck
from cseval_fast.labels.numberings import Numberings
from cseval_fast.tasks.measures import stored_measures
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelReading, PixelResult
from cseval_fast.tasks.storing import StoredCounts

_COLUMNS = ("gt", "pred", "instance", "pixels")


def table_rows(tables: Sequence[OverlapTable]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Return the rows of all tables as one array of `_COLUMNS`, and each table's row count."""
    packed = [table.pack() for table in tables]
    rows = np.frombuffer(b"".join(packed), np.uint32).reshape(-1, len(_COLUMNS))
    return rows, np.array([len(each) // (4 * len(_COLUMNS)) for each in packed], np.uint32)


def store(result: PixelResult, gt: str, pred: str) -> StoredCounts:
    """Flatten the counts into arrays. File paths are stored relative to `gt` and `pred`."""
    rows, lengths = table_rows(result.tables)
    columns = zip(_COLUMNS, np.ascontiguousarray(rows.T), strict=True)
    arrays = {
        "frame": np.array([name or "" for name in result.frame_names], str),
        "size": np.array([frame.size for frame in result.counts], np.uint32),
        "gt_file": np.array([below(gt, frame.gt_path or "") for frame in result.counts], str),
        "pred_file": np.array([below(pred, frame.pred_path or "") for frame in result.counts], str),
        "rows": lengths,
        **{name: each.astype(np.min_scalar_type(each.max(initial=0))) for name, each in columns},
    }
    details = result.labels.to_json() | {"reading": result.reading._asdict()}
    for name in result.measures.names:
        counts = np.frombuffer(b"".join(frame.measured[name] for frame in result.counts), np.uint32)
        arrays[name] = counts.reshape(result.frames, len(result.labels.evaluated), -1)
        details["measures"] = result.measures
    return StoredCounts(arrays, details)


def restore(stored: StoredCounts) -> PixelResult:
    arrays, details, _ = stored
    rows = np.empty((len(arrays["pixels"]), len(_COLUMNS)), np.uint32)
    for index, name in enumerate(_COLUMNS):
        rows[:, index] = arrays[name]
    bounds = pairwise([0, *np.cumsum(arrays["rows"]).tolist()])
    tables = (OverlapTable(rows[start:end].tobytes()) for start, end in bounds)
    names, sizes, *paths = (arrays[n].tolist() for n in ("frame", "size", "pred_file", "gt_file"))
    counts = list(map(PixelFrameCounts, names, tables, map(tuple, sizes), *paths))
    labels, reading = LabelTable.from_json(details), PixelReading(**details["reading"])
    if (measures := stored_measures(details)).names:
        packed = {name: arrays[name].astype(np.uint32) for name in measures.names}
        counts = [
            frame._replace(measured={name: each[place].tobytes() for name, each in packed.items()})
            for place, frame in enumerate(counts)
        ]
        return PixelResult(counts, labels, reading, measures)
    if "dataset" in details["reading"]:
        return PixelResult(counts, labels, reading)
    return _by_present_rules(counts, labels, reading, stored.gt)


def _by_present_rules(
    counts: list[PixelFrameCounts], labels: LabelTable, reading: PixelReading, gt: str
) -> PixelResult:
    """For a run that was stored before datasets were recognised and numberings were checked."""
    for dataset in datasets_that_fit(f"{gt}/{counts[0].gt_path}"):
        if dataset.is_distinctive or len(labels.labels) in dataset.versions.values():
            reading = reading._replace(dataset=dataset.name)
            labels = dataset.labels() if dataset.labels and labels == CITYSCAPES else labels
            break
    result = PixelResult(counts, labels, reading)
    numberings = Numberings(labels, labels.void_id, names=())
    check = NumberingCheck(sum_pairs(result.tables), numberings)
    if (displaced := len(check.evidence.displaced(numberings.named("label")))) >= LEAST_DISPLACED:
        text = f"its numbering fails the check, with {displaced} classes displaced; score it again"
        result.findings.add(Finding(ALARM, text, "displacedClasses", displaced))
    return result
