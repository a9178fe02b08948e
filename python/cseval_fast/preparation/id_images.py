"""Encoding label and instance images with label ids or train ids."""

from collections.abc import Mapping
from typing import NamedTuple

from cseval_fast._core import LabelMap
from cseval_fast.base.errors import refusal
from cseval_fast.base.files import File
from cseval_fast.images.decoding import read_ids, read_instance_image
from cseval_fast.images.image import NUMBERS
from cseval_fast.images.overlaps import value_counts
from cseval_fast.images.png_writing import DEEP_GREY, GREY, encode_png
from cseval_fast.labels import IDS_PER_CLASS, IGNORE_VALUE, Label, LabelTable
from cseval_fast.labels.instance_ids import (
    check_instance_values,
    split_instance_id,
)

Mark = tuple[Label, int | None]
"""What a region shows: its label and its instance number, which is None for stuff and groups."""


class Form(NamedTuple):
    """The kind of image to write: with or without instances, and with train ids or label ids."""

    has_instances: bool
    has_train_ids: bool = True

    def value_of(self, mark: Mark, path: str) -> int:
        """Return the pixel value for `mark`. `path` names the source file in error messages."""
        label, number = mark
        value = label.train_id if self.has_train_ids else label.id
        value = IGNORE_VALUE if value is None else value
        if self.has_instances and number is not None and value != IGNORE_VALUE:
            if number >= IDS_PER_CLASS:
                message = f"has over {IDS_PER_CLASS:,} objects labelled '{label.name}'"
                raise refusal(path, f"{message}, more than can be numbered; make some a group")
            value = value * IDS_PER_CLASS + number
        if value >> 8 * self.pixel_bytes:
            message = f"would give '{label.name}' the value {value}"
            raise refusal(path, f"{message}, past {8 * self.pixel_bytes} bits; use smaller ids")
        return value

    @property
    def pixel_bytes(self) -> int:
        return DEEP_GREY if self.has_instances else GREY

    def encode(self, runs: LabelMap, marks: Mapping[int, Mark], path: str) -> bytes:
        """Return `runs` as a PNG file.

        `marks` says what each value in `runs` stands for, and `path` names the source file in error
        messages.
        """
        values = {raw: self.value_of(mark, path) for raw, mark in marks.items()}
        return encode_png(runs, values, self.pixel_bytes)


def remapped(file: File, form: Form, labels: LabelTable) -> bytes:
    """Convert one of the dataset's labelIds or instanceIds images into a PNG file of `form`."""
    image = read_instance_image(file) if form.has_instances else read_ids(file)
    if image.form != NUMBERS:
        raise refusal(file.path, "is not grey, as label images are; use the dataset's own file")
    values = {value: value for value in value_counts(image.runs, file.path)}
    check_instance_values(values, file.path, numbered=labels.by_id, bare=labels.by_id)
    parts = {value: split_instance_id(value) for value in values}
    marks = {value: (labels.by_id[label_id], n) for value, (label_id, n) in parts.items()}
    return form.encode(image.runs, marks, file.path)
