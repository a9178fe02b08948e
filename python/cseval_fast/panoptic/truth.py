"""Panoptic ground truth: a converted JSON file, or the dataset's own instance images."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cseval_fast._core import overlap, sum_values
from cseval_fast.errors import Problem, Problems, listing, refusal
from cseval_fast.inputs.files import Folder
from cseval_fast.inputs.instance_ids import read_instance_image, renumbering
from cseval_fast.inputs.interpreting import GT
from cseval_fast.inputs.panoptic_files import is_converted
from cseval_fast.inputs.panoptic_images import SegmentImage, read_segment_image
from cseval_fast.inputs.panoptic_json import (
    Document,
    Entry,
    listed_categories,
    only_annotation,
    read_document,
)
from cseval_fast.inputs.segments import Category, categories_of, implied_segments
from cseval_fast.inputs.truth import TruthFile, find_truth
from cseval_fast.labels import CITYSCAPES


class Truth(NamedTuple):
    path: str
    categories: dict[int, Category]
    frames: dict[str, Callable[[], SegmentImage]]
    """What reads each frame, in the order of scoring. It raises InputError."""


def open_truth(tree: Folder, split: str | None, problems: Problems) -> Truth:
    if is_converted(tree):
        if split:
            raise refusal("--split", "is for a dataset's folder; a JSON file is scored whole")
        return truth_of_document(read_document(tree))
    found = find_truth(tree, split, None, problems)
    if not any(truth.instances for truth in found):
        message = "has no instance images (*_instanceIds.png)"
        raise refusal(tree.path, f"{message}; pass gtFine, or a panoptic JSON file")
    frames: dict[str, Callable[[], SegmentImage]] = {}
    for frame, _, instances in found:
        if instances:
            frames[frame] = partial(_read_instances, instances)
        else:
            message = "has no instanceIds image like those of the other frames; restore it"
            problems.append(Problem(None, message, frame))
    return Truth(tree.path, categories_of(CITYSCAPES), frames)


def truth_of_document(document: Document) -> Truth:
    categories = listed_categories(document)
    by_frame: dict[str, list[Entry]] = {}
    for image_id, entry in document.entries:
        by_frame.setdefault(image_id, []).append(entry)
    if not by_frame:
        raise refusal(document.path, "lists no image; there is nothing to score")

    # Checked frame by frame on the threads, while others decode without the GIL.
    def read(entries: list[Entry]) -> SegmentImage:
        annotation = only_annotation(document, entries, True)
        if unknown := set(annotation.segments.categories.values()) - categories.keys():
            message = 'has segments of categories that are not in its "categories"'
            raise refusal(document.path, f"{message}: {listing(sorted(unknown))}; add them")
        return read_segment_image(annotation)

    return Truth(
        document.path, categories, {frame: partial(read, each) for frame, each in by_frame.items()}
    )


def _read_instances(truth: TruthFile) -> SegmentImage:
    runs = read_instance_image(truth.file).runs
    try:
        values = sum_values([overlap(runs)], GT)
    except ValueError as error:
        raise refusal(truth.file.path, str(error)) from None
    ids = renumbering(values, truth.ids, CITYSCAPES)
    return SegmentImage(
        runs, implied_segments(set(ids.values()), CITYSCAPES.by_id, truth.file.path), ids
    )
