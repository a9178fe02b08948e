"""Converts between the reference's dictionaries of instances and the instance task's counts."""

import collections
import os
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from cseval_fast.base.errors import Problems, refusal
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.compat.instance_scoring import ReferenceTable, entries_of, truth_for, truth_of
from cseval_fast.compat.namespace import ImageCounter
from cseval_fast.labels import LabelTable
from cseval_fast.tasks.instance.counting import (
    InstanceFrameCounts,
    MaskCounts,
    mask_counts,
    pixels_under,
)
from cseval_fast.tasks.instance.masks import PredictedMask, read_mask
from cseval_fast.tasks.instance.truth import Region, RegionImage

REGION_KEYS = ("instID", "labelID", "pixelCount", "medDist", "distConf")

_fields_of_region = itemgetter(*REGION_KEYS)

ByClass = dict[str, list[dict[str, Any]]]


def region_dict(region: Region) -> dict[str, Any]:
    return dict(zip(REGION_KEYS, region, strict=True))


def instances_by_file(
    paths: Sequence[str], names: Sequence[str], labels: ReferenceTable, args: Any, verbose: bool
) -> dict[str, ByClass]:
    """Return the true instances of each file by class, as `instances2dict` does.

    Every label in `names` gets a list, even if it has no instance.
    """
    problems = Problems()
    truths = list(map(truth_of, paths))
    truth = truth_for(truths, labels, args)

    def instances(index: int) -> ByClass:
        by_class: ByClass = {name: [] for name in names}
        image = truth.read(truths[index], problems)
        for region in image.regions if image else ():
            if region.label in labels.by_id:
                by_class[labels.by_id[region.label].name].append(region_dict(region))
        return by_class

    if verbose:
        print(f"Processing {len(paths)} images...")
    found = map_in_threads(
        instances, range(len(paths)), progress=ImageCounter() if verbose else None
    )
    problems.raise_if_any()
    if verbose:
        print()
    return dict(zip(map(os.path.abspath, paths), found, strict=True))


def match_frame(
    instances: ByClass,
    truth: RegionImage,
    info: Mapping[str, Any],
    labels: LabelTable,
    classes: Sequence[str],
    threads: int | None = None,
) -> tuple[ByClass, ByClass]:
    """Match one frame, as `assignGt2Preds` does.

    Returns the true instances, each with the masks that overlap it, and the masks, each with the
    true instances that it overlaps.
    """
    problems = Problems()
    entries = entries_of(info, labels, problems)

    def cover(entry: PredictedMask) -> dict[int, int]:
        return pixels_under(truth, read_mask(entry.mask), entry.mask.path)

    covers = map_in_threads(lambda entry: problems.attempt(None, cover, entry), entries, threads)
    problems.raise_if_any()
    true: ByClass = {
        name: [each | {"matchedPred": []} for each in members]
        for name, members in instances.items()
    }
    predicted: ByClass = {name: [] for name in classes}
    found = [(entry, covered) for entry, covered in zip(entries, covers, strict=True) if covered]
    for number, ((file, label, score), covered) in enumerate(found):
        name, counts = labels.by_id[label].name, mask_counts(truth, covered, label, score)
        mask = {
            "imgName": file.path,
            "predID": number,
            "labelID": label,
            "pixelCount": counts.pixels,
            "confidence": score,
            "voidIntersection": counts.void_pixels,
        }
        touched = []
        for plain, matched in zip(instances[name], true[name], strict=True):
            if shared := covered.get(plain["instID"]):
                touched.append(plain | {"intersection": shared})
                matched["matchedPred"].append(mask | {"intersection": shared})
        predicted[name].append(mask | {"matchedGt": touched})
    return true, predicted


def counts_of(
    frame: str, match: Mapping[str, ByClass], classes: Sequence[str]
) -> InstanceFrameCounts:
    """Convert one frame's matches to counts. A class's label is its index in `classes`."""
    regions, masks = [], []
    for place, name in enumerate(classes):
        true, predicted = match["groundTruth"][name], match["prediction"][name]
        regions += [_region(each)._replace(label=place) for each in true]
        for each in predicted:
            overlaps = tuple((gt["instID"], gt["intersection"]) for gt in each["matchedGt"])
            pixels = each["pixelCount"], each["voidIntersection"]
            masks.append(MaskCounts(place, each["confidence"], *pixels, overlaps))
        # Each match is stored twice. The reference reads both copies and we read one, so they must
        # agree.
        from_truth = [
            (_region(gt), pred["intersection"], pred["pixelCount"], pred["confidence"])
            for gt in true
            for pred in gt["matchedPred"]
        ]
        from_masks = [
            (_region(gt), gt["intersection"], pred["pixelCount"], pred["confidence"])
            for pred in predicted
            for gt in pred["matchedGt"]
        ]
        if collections.Counter(from_truth) != collections.Counter(from_masks):
            message = f"has matchedPred and matchedGt entries for '{name}' that disagree"
            raise refusal(frame, f"{message}; edit instances and masks before they are matched")
    return InstanceFrameCounts(frame, (0, 0), regions, masks)


def _region(instance: Mapping[str, Any]) -> Region:
    return Region._make(_fields_of_region(instance))
