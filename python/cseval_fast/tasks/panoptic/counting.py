"""Panoptic files to each frame's matched, missed and false segments."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cseval_fast._core import sum_values
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.datasets.truth_files import FrameFiles
from cseval_fast.images.overlaps import GT, PRED, checked_overlap, relabel_column, value_counts
from cseval_fast.images.sizes import fitted
from cseval_fast.labels.checking import NumberingCheck
from cseval_fast.tasks.measures import NO_MEASURES, MeasureChoice
from cseval_fast.tasks.panoptic.categories import PredictedCategories
from cseval_fast.tasks.panoptic.documents import Annotation
from cseval_fast.tasks.panoptic.images import (
    SegmentImage,
    read_colors,
    read_segment_image,
    with_segments,
)
from cseval_fast.tasks.panoptic.matching import match_images
from cseval_fast.tasks.panoptic.predictions import in_true_categories
from cseval_fast.tasks.panoptic.result import PanopticFrameCounts
from cseval_fast.tasks.panoptic.truth import PanopticTruth
from cseval_fast.tasks.work import Work


class CountedSegments(NamedTuple):
    frames: list[PanopticFrameCounts]
    resized: int
    is_blank: bool
    """Whether the truth has no segment at all."""
    check: NumberingCheck


def count_frames(
    truth: PanopticTruth,
    frames: Sequence[FrameFiles],
    predictions: Mapping[str, Annotation],
    categories: PredictedCategories,
    resize: bool | None,
    work: Work,
    measures: MeasureChoice = NO_MEASURES,
) -> CountedSegments:
    """Raises InputError with the problems of `work` and its own, if there are any."""
    problems = work.problems
    resized, annotated = set(), set()
    scored = in_true_categories(predictions, categories)

    def match(frame: str, true: SegmentImage, annotation: Annotation) -> PanopticFrameCounts:
        path, image = annotation.file.path, read_colors(annotation.file)
        runs = fitted(image.runs, true.runs.size, path, resize)
        tables = [checked_overlap(path, true.runs, runs)]
        if runs is image.runs:
            pixels = sum_values(tables, PRED)
        else:
            pixels = value_counts(image.runs, path)
            resized.add(frame)
        _, segments, ids = with_segments(image, annotation, pixels)
        pred = SegmentImage(runs, segments._replace(categories=scored[frame]), ids)
        (table,) = relabel_column(relabel_column(tables, GT, true.ids), PRED, ids)
        return PanopticFrameCounts(frame, match_images(table, true, pred, measures), runs.size)

    def count(files: FrameFiles) -> PanopticFrameCounts | None:
        # Each side is read even without the other, so that its own faults are reported too.
        frame, true = files.frame, truth.read(files, problems)
        if (annotation := predictions.get(frame)) is None:
            return None
        if true is None:
            problems.attempt(frame, read_segment_image, annotation)
            return None
        if true.segments.categories:
            annotated.add(frame)
        return problems.attempt(frame, match, frame, true, annotation)

    counts = [each for each in map_in_threads(count, frames, work.threads, work.progress) if each]
    check = categories.check(frame.matches for frame in counts)
    problems += categories.faults(check)
    problems.raise_if_any()
    return CountedSegments(counts, len(resized), not annotated, check)
