"""The instance task in a sweep."""

import os
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.errors import Problems
from cseval_fast.inputs.coco_results import JSON_SUFFIXES
from cseval_fast.inputs.files import File, Folder
from cseval_fast.inputs.sources import IMAGE_SUFFIXES, open_source
from cseval_fast.inputs.stereo import find_stereo
from cseval_fast.inputs.truth import Truth, find_truth
from cseval_fast.instance import evaluation
from cseval_fast.instance.classes import check_mask_scheme
from cseval_fast.instance.counting import FrameCounts, MaskCounts
from cseval_fast.instance.predictions import PREDICTION_SUFFIXES, find_predictions
from cseval_fast.instance.result import DISTANCE_MEANS, MEANS, InstanceResult, Reading
from cseval_fast.instance.truth import Region, TruthImage, instance_files
from cseval_fast.labels import CITYSCAPES, Label, LabelTable
from cseval_fast.parallel import map_in_threads
from cseval_fast.sweeps.snapshots import digest_of
from cseval_fast.sweeps.tasks import Scored, class_column
from cseval_fast.terminal import plural

__all__ = ["MEANS"]

SUFFIXES = PREDICTION_SUFFIXES | IMAGE_SUFFIXES
TRUTH_OPTIONS = ("split", "labels", "disparity", "camera")
RUN_OPTIONS = ("pred_ids", "annotations", "match", "resize", "subset")
COUNTING_VERSION = SCORING_VERSION = 1


class _LoneFile:
    def __init__(self, file: File) -> None:
        self.path = file.path
        self._file = file

    def scan(self) -> tuple[dict[str, Folder], list[File]]:
        return {}, [self._file]

    def identity(self) -> Hashable:
        return self.path


class _Truth(NamedTuple):
    frames: list[Truth]
    images: dict[str, TruthImage]


def open_files(path: str) -> Folder:
    source = open_source(path, JSON_SUFFIXES)
    return _LoneFile(source[0]) if isinstance(source, list) else source


def prepare_options(options: Mapping[str, Any]) -> dict[str, Any]:
    annotations = options.get("annotations")
    if annotations is not None:
        annotations = [os.path.abspath(annotations), digest_of(evaluation.names_in(annotations))]
    return {
        "split": options.get("split"),
        "labels": evaluation.instance_table(options.get("labels", CITYSCAPES)).labels,
        "disparity": options.get("disparity") and os.path.abspath(options["disparity"]),
        "camera": options.get("camera") and os.path.abspath(options["camera"]),
        "pred_ids": check_mask_scheme(options.get("pred_ids")),
        "annotations": annotations,
        "match": options.get("match"),
        "resize": options.get("resize", False),
        "subset": options.get("subset", False),
    }


def _path(options: Mapping[str, Any], name: str) -> str | None:
    return options[name][0] if options[name] else None


def load_truth(gt: Folder, options: Mapping[str, Any], threads: int | None) -> _Truth:
    problems = Problems()
    frames = instance_files(find_truth(gt, options["split"], None, problems), problems)
    names = [truth.frame for truth in frames]
    stereo = find_stereo(names, options["disparity"], options["camera"], problems)
    read = evaluation.truth_reader(LabelTable(options["labels"]), stereo, problems)
    images = zip(names, map_in_threads(read, frames, threads), strict=True)
    problems.raise_if_any()
    return _Truth(frames, {name: image for name, image in images if image})


def score(truth: _Truth, run: Folder, options: Mapping[str, Any], threads: int | None) -> Scored:
    problems = Problems()
    names = evaluation.names_in(_path(options, "annotations"))
    predictions = find_predictions(
        truth.frames, run, problems, names=names, match=options["match"], subset=options["subset"]
    )
    has_distances = options["disparity"] is not None
    settings = evaluation.Options(
        LabelTable(options["labels"]), options["pred_ids"], options["resize"], has_distances
    )
    result = evaluation.score_predictions(
        predictions, lambda each: truth.images[each.frame], settings, problems, threads
    )
    details: dict[str, Any] = {
        "classes": list(result.per_class),
        "reading": result.reading._asdict(),
    }
    details["class_ids"] = [label.id for label in result.labels.instance_classes]
    notes = result.reading.deviations()
    if unlisted := result.reading.unlisted:
        notes.append(f"{plural(unlisted, 'frame')} with no entry counted as empty")
    return Scored(_score_row(result), _arrays_of(result), details, notes)


def _arrays_of(result: InstanceResult) -> dict[str, Any]:
    """Regions and masks start with their frame's place, and overlaps with their mask's."""
    frames = list(enumerate(result.counts))
    regions = [(place, *region) for place, frame in frames for region in frame.regions]
    masks = [(place, *mask) for place, frame in frames for mask in frame.masks]
    overlaps = [(place, *pair) for place, mask in enumerate(masks) for pair in mask[-1]]
    return {
        "frame": np.array([frame.frame or "" for frame in result.counts], str),
        "ap": result.ap_matrix,
        "regions": np.array(regions, float).reshape(-1, 6),
        "masks": np.array([mask[:-1] for mask in masks], float).reshape(-1, 5),
        "overlaps": np.array(overlaps, np.uint32).reshape(-1, 3),
    }


def _score_row(result: InstanceResult) -> dict[str, float]:
    means = MEANS + DISTANCE_MEANS if result.reading.has_distances else MEANS
    return {name: getattr(result, name) for name in means} | {
        class_column(column, name): getattr(each, column)
        for column in MEANS
        for name, each in result.per_class.items()
    }


def scores_of(counts: Mapping[str, Any], details: Mapping[str, Any]) -> dict[str, float]:
    frames = [FrameCounts(name, (0, 0), [], []) for name in counts["frame"].tolist()]
    for place, value, label, pixels, *distances in counts["regions"].tolist():
        frames[int(place)].regions.append(Region(int(value), int(label), int(pixels), *distances))
    overlaps: dict[int, list[tuple[int, int]]] = {}
    for mask, value, shared in counts["overlaps"].tolist():
        overlaps.setdefault(mask, []).append((value, shared))
    for mask, (place, label, score, pixels, void) in enumerate(counts["masks"].tolist()):
        touched = tuple(overlaps.get(mask, ()))
        frames[int(place)].masks.append(
            MaskCounts(int(label), score, int(pixels), int(void), touched)
        )
    # Format 1 names the classes without their ids, which are known only for those of Cityscapes.
    known = {label.name: label.id for label in CITYSCAPES}
    ids = details.get("class_ids") or [known[name] for name in details["classes"]]
    classes = zip(details["classes"], ids, strict=True)
    labels = LabelTable(Label(name, label_id, has_instances=True) for name, label_id in classes)
    return _score_row(InstanceResult(frames, labels, Reading(**details["reading"])))
