"""The segments of an array, from its list or from its values."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.errors import InputError, Problem, listing, refusal
from cseval_fast.images import arrays
from cseval_fast.images.arrays import Array
from cseval_fast.images.image import RAW_MASK, signed
from cseval_fast.labels import IDS_PER_CLASS, Label, LabelTable
from cseval_fast.labels.instance_ids import refuse_instances_of_class_zero, split_instance_id
from cseval_fast.tasks.panoptic.segments import (
    VOID,
    Segments,
    disagreements,
    implied_segments,
    listed_segments,
)


class SegmentArrayReader(NamedTuple):
    """How to read the truth's arrays, or the predictions'."""

    name: str
    labels: dict[int, Label]
    """By the class's value in the arrays. Void is an ignored label."""
    ignore_index: int | None

    def segments(self, pixels: Mapping[int, int], listed: Any) -> Segments:
        """`pixels` is by raw value, and so is the result."""
        values = {signed(raw): count for raw, count in pixels.items()}
        if callable(listed):
            classes = {value: each for value in values if (each := listed(value)) is not None}
            values = {value: values[value] for value in classes}
            listed = [{"id": value, "category_id": each} for value, each in classes.items()]
        found = self._implied(values) if listed is None else self._listed(values, listed)
        categories = {value & RAW_MASK: each for value, each in found.categories.items()}
        return Segments(categories, [value & RAW_MASK for value in found.crowds], {})

    def frames(self, data: Any) -> Array:
        """As frames × height × width. (N, H, W, 2), torchmetrics' class and instance, is packed."""
        data = arrays.adopt(data)
        if data.ndim != 4 or data.shape[3] != 2 or data.shape[1] == 1:
            return arrays.integer_frames(data, self.name)
        # Pixels come in long runs of the same pair, so only the first of each run is packed.
        pairs = arrays.integer_frames(data.reshape(-1, 2), self.name).ravel()
        is_new = np.ones(len(pairs), bool)
        np.not_equal(pairs[2:], pairs[:-2], out=is_new[2:])
        starts = np.flatnonzero(is_new.view(np.uint16) != 0)  # This tests a pair's flags at once.
        classes, numbers = pairs.reshape(-1, 2)[starts].astype(np.int64).T
        is_thing = np.isin(classes, [v for v, label in self.labels.items() if label.has_instances])
        if ((numbers < 0) | (numbers >= IDS_PER_CLASS))[is_thing].any():
            message = f"has instance numbers outside 0 to {IDS_PER_CLASS - 1}"
            raise refusal(self.name, f"{message}; number each frame's instances from 0")
        packed = np.where(is_thing, classes * IDS_PER_CLASS + numbers, classes)
        return packed.repeat(np.diff(starts, append=len(pairs) // 2)).reshape(data.shape[:3])

    def refuse_two_planes(self, frames: Array) -> None:
        """One frame as a plane of classes and one of instance numbers looks like a batch of two."""
        classes, numbers = frames
        if numbers.max() >= IDS_PER_CLASS or classes.max() >= IDS_PER_CLASS or not numbers.any():
            return
        things = [value for value, label in self.labels.items() if label.has_instances]
        if np.isin(classes[numbers != 0], things).all() and not np.array_equal(classes, numbers):
            message = f"has the shape {frames.shape}, like a plane of classes and one of instances"
            raise refusal(self.name, f"{message}; pack them as class × {IDS_PER_CLASS} + n")

    def _refuse_unclear(self, values: Collection[int]) -> None:
        """Refuse packed values that could be a bare class as well as another class's instance."""
        remedy = f"pass {self.name}_segments"
        # In the truth, 0 could be a crowd or an instance. A prediction has no crowds.
        unclear = [value for value in values if value != 0 or self.name == "gt"]
        refuse_instances_of_class_zero(unclear, self.labels.get(0), self.name, remedy)
        large = (value for value in values if value >= IDS_PER_CLASS and value in self.labels)
        if stuff := sorted(value for value in large if not self.labels[value].has_instances):
            found = f"holds {listing(stuff)}, which could be bare stuff"
            raise refusal(self.name, f"{found} or class × {IDS_PER_CLASS} + n; {remedy}")

    def _implied(self, values: Collection[int]) -> Segments:
        # Void goes first, because a large mark such as 65535 would pass for class 65.
        values = [v for v in values if v != self.ignore_index or not self.labels[v].ignored]
        self._refuse_unclear(values)
        segments = implied_segments(values, self.labels, self.name)
        bare, numbered_stuff = [], []
        for value in sorted(values):
            class_value, number = split_instance_id(value)
            label = self.labels[class_value]
            if number is None and value != 0 and not label.ignored:
                bare.append(value)
            is_stuff = not label.has_instances and class_value != self.ignore_index
            if number is not None and is_stuff:
                numbered_stuff.append(value)
        # In train ids, a second piece of road (0 × 1000 + 1) would pass for the sidewalk.
        if bare and numbered_stuff:
            found = f"has both bare ids ({listing(bare)}) and numbered stuff"
            remedy = f"pack all as id × {IDS_PER_CLASS} + n, or pass {self.name}_segments"
            raise refusal(self.name, f"{found} ({listing(numbered_stuff)}); {remedy}")
        return segments

    def _listed(self, values: dict[int, int], listed: Any) -> Segments:
        name = f"{self.name}_segments"
        if isinstance(listed, list | tuple):  # Transformers calls the category "label_id".
            listed = [
                {"category_id": each["label_id"], **each}
                if isinstance(each, Mapping) and "label_id" in each
                else each
                for each in listed
            ]
        segments = listed_segments(listed, name, self.name == "gt")
        if self.ignore_index is not None and self.ignore_index not in segments.categories:
            values = {value: n for value, n in values.items() if value != self.ignore_index}
        if faults := disagreements(segments, values):
            remedy = f"{name} must list each id in it but {VOID}, and no other"
            raise InputError(Problem(self.name, f"{fault}; {remedy}") for fault in faults)
        known = {value for value, label in self.labels.items() if not label.ignored}
        if unknown := set(segments.categories.values()) - known:
            message = f"has categories that are not scored: {listing(sorted(unknown))}"
            raise refusal(name, f"{message}; check {self.name}_ids, and leave void unlisted")
        categories = {each: self.labels[value].id for each, value in segments.categories.items()}
        return segments._replace(categories=categories)


def segment_reader(
    name: str,
    label_ids: Mapping[int, int],
    labels: LabelTable,
    ignore_index: int | None,
    categories: Mapping[int, int],
) -> SegmentArrayReader:
    """The reader for the arrays of "gt" or "pred".

    `label_ids` has the label id for each class value, and `categories` has the category's id for
    each label id that is scored.
    """
    void = Label("void", labels.void_id, ignored=True)

    def as_category(label_id: int) -> Label:
        label = labels.by_id.get(label_id, void)
        is_scored = label_id in categories
        return label._replace(id=categories.get(label_id, label.id), ignored=not is_scored)

    known = {value: as_category(each) for value, each in label_ids.items()}
    marks = {} if ignore_index is None else {ignore_index: void}
    return SegmentArrayReader(name, known | marks if name == "gt" else marks | known, ignore_index)


def lists_by_frame(segments: Any, count: int, name: str) -> list[Any]:
    """One list of segments for each of `count` frames. None or a function serves them all."""
    if segments is None or callable(segments):
        return [segments] * count
    is_nested = len(segments) > 0 and all(isinstance(each, list | tuple) for each in segments)
    lists = list(segments) if is_nested else [segments]
    if len(lists) != count:
        message = f"has {len(lists)} lists for {count} frames; give each its own"
        raise refusal(f"{name}_segments", message)
    return lists
