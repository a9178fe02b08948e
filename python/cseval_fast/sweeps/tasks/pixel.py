"""The pixel task in a sweep, and its stored counts."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from cseval_fast._core import OverlapTable
from cseval_fast.errors import Problems
from cseval_fast.inputs.files import Folder
from cseval_fast.inputs.pairing import pair_by_name
from cseval_fast.inputs.sources import IMAGE_SUFFIXES, label_table, open_folder
from cseval_fast.inputs.truth import Truth, find_truth
from cseval_fast.labels import CITYSCAPES, Label, LabelTable
from cseval_fast.labels.schemes import check_scheme
from cseval_fast.parallel import map_in_threads
from cseval_fast.pixel.counting import TruthImages, read_truth
from cseval_fast.pixel.evaluation import count_pairs, select_truth
from cseval_fast.pixel.reading import Options, to_result
from cseval_fast.pixel.result import MEANS, FrameCounts, PixelResult
from cseval_fast.results import Reading
from cseval_fast.sweeps.snapshots import below
from cseval_fast.sweeps.tasks import Scored, class_column

__all__ = ["MEANS"]

SUFFIXES = IMAGE_SUFFIXES
TRUTH_OPTIONS = ("split", "gt_ids", "labels", "instances")
RUN_OPTIONS = ("pred_ids", "match", "resize", "subset")
COUNTING_VERSION = SCORING_VERSION = 1
COLUMNS = ("gt", "pred", "instance", "pixels")

open_files = open_folder


class _Truth(NamedTuple):
    root: Folder
    frames: list[Truth]
    images: dict[str, TruthImages]
    no_instances: str | None


def prepare_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "split": options.get("split"),
        "gt_ids": check_scheme(options.get("gt_ids")),
        "labels": label_table(options.get("labels", CITYSCAPES)).labels,
        "instances": options.get("instances", True),
        "pred_ids": check_scheme(options.get("pred_ids")),
        "match": options.get("match"),
        "resize": options.get("resize", False),
        "subset": options.get("subset", False),
    }


def load_truth(gt: Folder, options: Mapping[str, Any], threads: int | None) -> _Truth:
    problems = Problems()
    found = find_truth(gt, options["split"], options["gt_ids"], problems)
    labels = LabelTable(options["labels"])
    frames, no_instances = select_truth(found, options["instances"], labels, problems)

    def keep(frame: Truth) -> TruthImages | None:
        images = read_truth(frame, problems)
        return images and images.compacted()

    decoded = zip(frames, map_in_threads(keep, frames, threads), strict=True)
    problems.raise_if_any()
    return _Truth(
        gt, frames, {each.frame: images for each, images in decoded if images}, no_instances
    )


def score(truth: _Truth, run: Folder, options: Mapping[str, Any], threads: int | None) -> Scored:
    problems = Problems()
    pairing = pair_by_name(
        truth.frames, run, problems, match=options["match"], subset=options["subset"]
    )
    settings = Options(
        LabelTable(options["labels"]), options["gt_ids"], options["pred_ids"], options["resize"]
    )
    counted = count_pairs(
        pairing.frames, lambda each: truth.images[each.frame], settings, problems, threads
    )
    result = to_result(
        counted, settings, problems, no_instances=truth.no_instances, left_out=pairing.left_out
    )
    gt_files = [each.truth.labels.file.path for each in counted if each.truth.labels]
    files = {
        "gt_file": np.array([below(truth.root, path) for path in gt_files]),
        "pred_file": np.array([below(run, each.pred_path) for each in counted]),
    }
    details = {
        "labels": [label._asdict() for label in result.labels],
        "reading": result.reading._asdict(),
    }
    return Scored(
        score_row(result), arrays_of(result) | files, details, result.reading.deviations()
    )


def score_row(result: PixelResult) -> dict[str, float]:
    things = [label.name for label in result.labels.instance_classes]
    return {
        **{name: getattr(result, name) for name in MEANS},
        **{class_column("iou", name): each.iou for name, each in result.per_class.items()},
        **{class_column("iiou", name): result.per_class[name].iiou for name in things},
    }


def arrays_of(result: PixelResult) -> dict[str, Any]:
    packed = [frame.table.pack() for frame in result.counts]
    rows = np.frombuffer(b"".join(packed), np.uint32).reshape(-1, len(COLUMNS))
    columns = {name: np.ascontiguousarray(rows[:, index]) for index, name in enumerate(COLUMNS)}
    return {
        "frame": np.array([frame.frame or "" for frame in result.counts], str),
        "size": np.array([frame.size for frame in result.counts], np.uint32),
        "rows": np.array([len(each) // (4 * len(COLUMNS)) for each in packed], np.uint32),
        **{
            name: each.astype(np.min_scalar_type(each.max(initial=0)))
            for name, each in columns.items()
        },
    }


def labels_of(details: Mapping[str, Any]) -> LabelTable:
    labels = (Label(**fields) for fields in details["labels"])
    return LabelTable(label._replace(color=label.color and (*label.color,)) for label in labels)


def result_of(counts: Mapping[str, Any], details: Mapping[str, Any]) -> PixelResult:
    rows = np.stack([counts[name] for name in COLUMNS], axis=1).astype(np.uint32)
    tables = np.split(rows, np.cumsum(counts["rows"])[:-1])
    frames = zip(counts["frame"].tolist(), tables, counts["size"].tolist(), strict=True)
    return PixelResult(
        [
            FrameCounts(name, OverlapTable(table.tobytes()), tuple(size))
            for name, table, size in frames
        ],
        labels_of(details),
        Reading(**details["reading"]),
    )


def scores_of(counts: Mapping[str, Any], details: Mapping[str, Any]) -> dict[str, float]:
    return score_row(result_of(counts, details))
