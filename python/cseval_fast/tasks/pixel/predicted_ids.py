"""Settling what the values of the predictions mean, and checking that against the truth."""

from collections.abc import Iterable, Mapping, Sequence

from cseval_fast.base.errors import InputError, Problem
from cseval_fast.base.findings import Findings
from cseval_fast.images.overlaps import GT, PRED
from cseval_fast.labels import IGNORE_VALUE, LabelTable
from cseval_fast.labels.checking import NumberingCheck
from cseval_fast.labels.colors import Colors, color_text
from cseval_fast.labels.evident import PIXEL_SHARE, ValueReader
from cseval_fast.labels.numberings import Numbering, Numberings
from cseval_fast.tasks.measures import NO_MEASURES, MeasureChoice
from cseval_fast.tasks.pixel.counting import CountedFrame
from cseval_fast.tasks.pixel.image_values import (
    CountedImage,
    ImageGroup,
    color_advice,
    color_numbering,
    group_images,
    joined_names,
    relabelled,
)
from cseval_fast.tasks.pixel.options import PixelOptions
from cseval_fast.tasks.pixel.result import PixelFrameCounts, PixelReading, PixelResult
from cseval_fast.tasks.pixel.true_ids import LabelledTruth
from cseval_fast.tasks.pixel.truth import PixelTruth
from cseval_fast.tasks.work import Work


class PredictionReader:
    """Finds the numbering of each group of predictions.

    Args:
        images: whose tables have label ids in the truth's column, if there is a truth.
        other_truths: as `NumberingCheck` takes them.
        column: where the tables have the predictions' values. It is `GT` if there is no truth.
    """

    def __init__(
        self,
        images: Sequence[CountedImage],
        labels: LabelTable,
        voids: Iterable[int],
        options: PixelOptions,
        other_truths: Mapping[str, Mapping[int, int]] | None = None,
        column: int = PRED,
    ) -> None:
        self._options, self._other_truths = options, other_truths
        voids = {IGNORE_VALUE, *voids, *options.ignored_values()}
        self.numberings = Numberings(labels, labels.void_id, voids=voids)
        self.values = ValueReader(self.numberings, PIXEL_SHARE)
        self.colors = Colors(labels, self.numberings)
        stated = "custom" if isinstance(options.pred_ids, dict) else options.pred_ids
        self.groups = group_images(images, column, self.colors, stated)

    def check_of(self, group: ImageGroup) -> NumberingCheck:
        can_ignore = self._options.ignore_value is None
        return NumberingCheck(
            group.pairs, self.numberings, can_ignore=can_ignore, other_truths=self._other_truths
        )

    def choose(
        self, group: ImageGroup, findings: Findings, assumed: str | None = None
    ) -> Numbering | None:
        """What the user states or the values show; or else `assumed`; or else None."""
        stated = self._options.pred_ids
        if group.are_colors or stated == "color":
            return color_numbering(group, self.colors, self._options, findings, "predictions")
        if stated:
            return self.numberings.stated(stated)
        evident = self.values.evident(group.amounts, group.hint or assumed)
        has_truth = group.column != GT
        if evident and not has_truth and self.values.needs_truth(group.amounts, evident):
            return evident if group.hint == evident.name else None
        return evident

    def outsiders(
        self, group: ImageGroup, numbering: Numbering, check: NumberingCheck
    ) -> list[Problem]:
        """A problem for each image with values that `numbering` does not have."""
        if group.are_colors:
            return group.outsiders(
                numbering, lambda: color_advice(group, self.colors, check.evidence.fits)
            )
        return group.outsiders(numbering, check.advice)

    def settle(self, work: Work) -> dict[ImageGroup, Numbering]:
        """Raises InputError with the problems of `work` and its own, if there are any."""
        chosen = {}
        for group in self.groups:
            check = self.check_of(group)
            if (numbering := self.choose(group, work.findings)) is None:
                work.problems.append(check.undecided(group.images[0].path))
                continue
            chosen[group] = numbering
            outsiders = self.outsiders(group, numbering, check)
            work.problems.extend(outsiders or self._judge(group, numbering, check, work.findings))
        work.problems.raise_if_any()
        return chosen

    def _judge(
        self, group: ImageGroup, numbering: Numbering, check: NumberingCheck, findings: Findings
    ) -> Sequence[Problem]:
        """The frames that are numbered unlike the rest, or else the failure of the whole set."""
        is_stated = bool(self._options.pred_ids)
        if numbering.name == "label" and not is_stated:
            mixed = group.mixed_frames(self.values, "pred_ids")
            # Odd frames are the cause unless another numbering suits the whole set.
            if mixed and not (check.failure(numbering) and check.suggestions()):
                return mixed
            # A weak model displaces nothing, so values that are in doubt need the truth's support.
            is_in_doubt = self.values.needs_truth(group.amounts, numbering) and not group.hint
            has_verdict = check.failure(numbering) or check.evidence.bears_out(numbering)
            if is_in_doubt and not has_verdict:
                return [check.undecided(group.images[0].path)]
        shown = color_text if group.are_colors else str
        try:
            check.judge(numbering, group.images[0].path, findings, is_stated=is_stated, shown=shown)
        except InputError as error:
            return error.problems
        return []


def prediction_images(frames: Sequence[CountedFrame], truth: LabelledTruth) -> list[CountedImage]:
    return [
        CountedImage(frame.truth.frame, frame.pred_path, frame.pred_form, table)
        for frame, table in zip(frames, truth.tables, strict=True)
    ]


def pixel_result(
    frames: Sequence[CountedFrame],
    truth: PixelTruth,
    labelled: LabelledTruth,
    chosen: Mapping[ImageGroup, Numbering],
    left_out: int = 0,
    measures: MeasureChoice = NO_MEASURES,
    measured: Sequence[Mapping[str, bytes]] = (),
) -> PixelResult:
    """The result of the frames, with their predictions read in the `chosen` numberings.

    `measured` has each frame's counts of the `measures`, if there are any.
    """
    tables = relabelled(labelled.tables, [frame.pred_form for frame in frames], PRED, chosen)
    counts = []
    for frame, table in zip(frames, tables, strict=True):
        gt_path = frame.truth.labels and frame.truth.labels.file.path
        counts.append(
            PixelFrameCounts(frame.truth.frame, table, frame.size, frame.pred_path, gt_path)
        )
    if measures.names:
        counts = [a._replace(measured=b) for a, b in zip(counts, measured, strict=True)]
    reading = PixelReading(
        joined_names(labelled.numberings),
        joined_names(chosen.values()),
        truth.no_instances,
        sum(frame.is_resized for frame in frames),
        left_out,
        truth.dataset.name,
    )
    return PixelResult(counts, truth.labels, reading, measures)
