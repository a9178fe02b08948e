"""Panoptic files to each frame's matched, missed and false segments."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cseval_fast.base.parallel import map_in_threads
from cseval_fast.datasets.truth_files import FrameFiles
from cseval_fast.images.overlaps import GT, PRED, checked_overlap, relabel_column
from cseval_fast.images.sizes import fitted
from cseval_fast.labels.checking import NumberingCheck
from cseval_fast.tasks.measures import NO_MEASURES, MeasureChoice
from cseval_fast.tasks.panoptic.categories import PredictedCategories
from cseval_fast.tasks.panoptic.documents import Annotation
from cseval_fast.tasks.panoptic.images import SegmentImage, read_segment_image
from cseval_fast.tasks.panoptic.matching import SegmentMatches, match_images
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

    def count(files: FrameFiles) -> PanopticFrameCounts | None:
        # Each side is read even without the other, so that its own faults are reported too.
        frame, true = files.frame, truth.read(files, problems)
        annotation = predictions.get(frame)
        pred = annotation and problems.attempt(frame, read_segment_image, annotation)
        if not (true and annotation and pred):
            return None
        if true.segments.categories:
            annotated.add(frame)
        if pred.runs.size != true.runs.size:
            resized.add(frame)
        pred = pred._replace(segments=pred.segments._replace(categories=scored[frame]))
        matches = problems.attempt(
            frame, _match, true, pred, annotation.file.path, resize, measures
        )
        return matches and PanopticFrameCounts(frame, matches, true.runs.size)

    counts = [each for each in map_in_threads(count, frames, work.threads, work.progress) if each]
    check = categories.check(frame.matches for frame in counts)
    problems += categories.faults(check)
    problems.raise_if_any()
    return CountedSegments(counts, len(resized), not annotated, check)


def _match(
    true: SegmentImage, pred: SegmentImage, path: str, resize: bool | None, measures: MeasureChoice
) -> SegmentMatches:
    pred = pred._replace(runs=fitted(pred.runs, true.runs.size, path, resize))
    tables = [checked_overlap(path, true.runs, pred.runs)]
    (table,) = relabel_column(relabel_column(tables, GT, true.ids), PRED, pred.ids)
    return match_images(table, true, pred, measures)
