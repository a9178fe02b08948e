"""Scores of part of a run: some frames, some classes, or instances of some sizes."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import Any

import numpy as np

from cseval_fast.errors import listing, refusal
from cseval_fast.inputs.pairing import FrameNames
from cseval_fast.labels import LabelTable
from cseval_fast.pixel.result import MEANS, PixelResult
from cseval_fast.pixel.scores import mean_of_defined, ratio
from cseval_fast.sweeps.tallies import instances_of
from cseval_fast.sweeps.tasks import class_column
from cseval_fast.sweeps.tasks.pixel import score_row

Classes = str | Iterable[str]
"""A preset's name, or class names: a list, or one text with commas."""

_NOT_IN_SYNTHIA = ("terrain", "truck", "train")
PRESETS = {
    "synthia16": _NOT_IN_SYNTHIA,
    "synthia13": (*_NOT_IN_SYNTHIA, "wall", "fence", "pole"),
}
"""By the classes that they leave out."""

CONDITIONS = ("fog", "night", "rain", "snow")
SIZE_EDGES = (32**2, 96**2)
"""COCO's bounds between small, medium and large."""


def class_names(classes: Classes, labels: LabelTable) -> tuple[str, list[str]]:
    """A name for the subset, and its classes."""
    known = [label.name for label in labels.evaluated]
    if isinstance(classes, str) and (left_out := PRESETS.get(classes.lower())):
        if not set(left_out) <= set(known):
            raise refusal(None, f"{classes} is a subset of the classes of Cityscapes, not of these")
        return classes.lower(), [name for name in known if name not in left_out]
    wanted = [n.strip() for n in classes.split(",")] if isinstance(classes, str) else list(classes)
    if unknown := [name for name in wanted if name not in known]:
        choices = f"{' or '.join(PRESETS)}, or some of {listing(known, 19)}"
        raise refusal(None, f"there is no class {listing(map(repr, unknown))}; name {choices}")
    return f"{len(set(wanted))}_classes", [name for name in known if name in wanted]


def subset_row(
    result: PixelResult, mean_over: Classes | None, void_except: Classes | None
) -> dict[str, float]:
    """The scores, with the means under names that say which classes they cover, and how."""
    if mean_over is not None and void_except is not None:
        raise refusal(None, "choose mean_over or void_except, not both")
    if (classes := void_except if mean_over is None else mean_over) is None:
        return score_row(result)
    subset, names = class_names(classes, result.labels)
    ending = f"mean_over_{subset}"
    if void_except is not None:
        ending = f"void_except_{subset}"
        labels = LabelTable(each._replace(ignored=each.name not in names) for each in result.labels)
        result = PixelResult(result.counts, labels, result.reading)
    scores = [result.per_class[name] for name in names]
    columns = {class_column(score, name) for score in ("iou", "iiou") for name in names}
    return {
        f"iou_{ending}": mean_of_defined(each.iou for each in scores),
        f"iiou_{ending}": mean_of_defined(each.iiou for each in scores),
        **{k: v for k, v in score_row(result).items() if k in columns and k not in MEANS},
    }


def listed_frames(frames: Sequence[str], wanted: Iterable[str]) -> list[int]:
    """The places of the `wanted` frames, which may be given as the paths of their files."""
    names = FrameNames(frames)
    found = {each: names.frame_of(each.replace("\\", "/").rpartition("/")[2]) for each in wanted}
    if unknown := [each for each, frame in found.items() if frame is None]:
        raise refusal(None, f"the run has no frame {listing(unknown)}; check the list")
    if not found:
        raise refusal(None, "the list of frames is empty")
    chosen = set(found.values())
    return [index for index, frame in enumerate(frames) if frame in chosen]


def frames_by(kind: str, counts: Mapping[str, Any], places: Iterable[int]) -> dict[str, list[int]]:
    slices: dict[str, list[int]] = {}
    for place in places:
        name = str(counts["frame"][place]).partition("_")[0]
        if kind == "condition":
            path = str(counts["gt_file"][place])
            name = next((part for part in PurePath(path).parts if part in CONDITIONS), "")
            if not name:
                raise refusal(
                    path, f"lies in no folder named for a condition: {listing(CONDITIONS)}"
                )
        slices.setdefault(name, []).append(place)
    return dict(sorted(slices.items()))


def size_rows(
    counts: Mapping[str, Any],
    labels: LabelTable,
    places: list[int],
    edges: Sequence[int],
    names: list[str],
) -> dict[str, dict[str, Any]]:
    """For each range of sizes, the mean share of an instance's pixels that got its class.

    That is iIoU without false positives, which belong to no instance and so have no size.
    """
    things = instances_of(counts, labels)
    classes = [label for label in labels.instance_classes if label.name in names]
    is_chosen = np.isin(things.frame, places) & np.isin(things.label, [each.id for each in classes])
    rows = {}
    for low, high in pairwise([0, *sorted(edges), np.inf]):
        share = things.share * (is_chosen & (things.size >= low) & (things.size < high))
        found = share * (things.pred == things.label)
        recalls = {
            class_column("recall", label.name): ratio(
                *(float(each[things.label == label.id].sum()) for each in (found, share))
            )
            for label in classes
        }
        name = f"{low} to {high - 1} px" if high < np.inf else f"{low} px and more"
        mean = mean_of_defined(recalls.values())
        rows[name] = {"instances": round(share.sum()), "instance_recall": mean, **recalls}
    return rows
