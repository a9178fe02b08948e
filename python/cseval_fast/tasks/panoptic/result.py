"""The panoptic scores of a set of frames."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import nan
from typing import Any, NamedTuple

from cseval_fast.tasks.measures import NO_MEASURES, MeasureChoice, measure_line
from cseval_fast.tasks.panoptic.matching import SegmentMatches
from cseval_fast.tasks.panoptic.scores import (
    GROUPS,
    class_quality,
    group_members,
    mean_quality,
    reference_form,
    tally_each_frame,
    tally_frames,
)
from cseval_fast.tasks.panoptic.segments import Category
from cseval_fast.tasks.result import (
    Result,
    StatesIds,
    class_column,
    usual_deviation_counts,
    usual_deviations,
)

MEANS = ("pq", "sq", "rq", "pq_things", "pq_stuff")


class PanopticClassScores(NamedTuple):
    """One class: its three qualities, and its matched, false and missed segments."""

    pq: float
    sq: float
    rq: float
    tp: int
    fp: int
    fn: int


class PanopticFrameCounts(NamedTuple):
    frame: str | None
    matches: SegmentMatches
    size: tuple[int, int]


class PanopticFrameScores(NamedTuple):
    """One frame alone: means over the `n` classes that are true or predicted in it."""

    frame: str | None
    pq: float
    sq: float
    rq: float
    n: int


class PanopticReading(NamedTuple):
    """How the input was read.

    Attributes:
        gt_ids, pred_ids: the numberings of the true and of the predicted categories.
        resized: the predictions that were scaled to the size of their truth.
        left_out: the frames that were not scored for want of a prediction.
    """

    gt_ids: str
    pred_ids: str
    resized: int = 0
    left_out: int = 0

    def deviations(self) -> list[str]:
        return usual_deviations(self.left_out, self.resized)

    def deviation_counts(self) -> dict[str, int]:
        return usual_deviation_counts(self.left_out, self.resized)


class PanopticResult(Result, StatesIds):
    """Panoptic, segmentation and recognition quality.

    Attributes:
        pq, sq, rq: the means over all classes; `pq_things` and `pq_stuff` are over those only.
        all, things, stuff: each with its `pq`, `sq`, `rq` and number of classes `n`.
        per_class: by name. A class with no segment to score has 0, and no part in the means.
        boundary: if `measures` asked for Boundary PQ, a result with all of its scores.
        boundary_pq: the `pq` of that result, or else NaN.
    """

    task = "panoptic"

    def __init__(
        self,
        counts: Sequence[PanopticFrameCounts],
        categories: Mapping[int, Category],
        reading: PanopticReading,
        measures: MeasureChoice = NO_MEASURES,
    ) -> None:
        self.counts: tuple[PanopticFrameCounts, ...] = tuple(counts)
        self.frame_names = [frame.frame for frame in counts]
        self.categories = dict(categories)
        self.reading: PanopticReading = reading
        self._tallies = tally_frames((frame.matches for frame in counts), categories)
        classes = {each: class_quality(tally) for each, tally in self._tallies.items()}
        self._is_thing = {each: category.is_thing for each, category in categories.items()}
        self.all, self.things, self.stuff = (
            mean_quality(classes[each] for each in group_members(self._is_thing, things))
            for things in GROUPS.values()
        )
        self.pq, self.sq, self.rq, _ = self.all
        self.pq_things, self.pq_stuff = self.things.pq, self.stuff.pq
        self.per_class: dict[str, PanopticClassScores] = {}
        uses = Counter(category.name for category in categories.values())
        for each, (name, _) in categories.items():
            tally = self._tallies[each]
            pq, sq, rq, _ = classes[each]
            unique = name if uses[name] == 1 else f"{name} ({each})"
            self.per_class[unique] = PanopticClassScores(
                pq, float(sq), rq, tally.tp, tally.fp, tally.fn
            )
        self.measures = measures
        self.boundary: PanopticResult | None = None
        if measures.names:
            frames = [f._replace(matches=f.matches.boundary) for f in counts if f.matches.boundary]
            self.boundary = PanopticResult(frames, categories, reading)
        self.boundary_pq: float = self.boundary.pq if self.boundary else nan

    def measure_lines(self) -> list[str]:
        if not self.measures.names:
            return []
        form, sizes = "the smaller of segment and band IoU", (each.size for each in self.counts)
        return [measure_line("Boundary PQ", form, self.measures, sizes)]

    def further_means(self) -> dict[str, float]:
        means = self.boundary.means() if self.boundary else {}
        return {f"boundary_{name}": score for name, score in means.items()}

    def _further_class_metrics(self) -> dict[str, float]:
        scores = self.boundary._class_metrics() if self.boundary else {}
        return {f"boundary_{name}": score for name, score in scores.items()}

    @cached_property
    def per_frame(self) -> list[PanopticFrameScores]:
        """In the order in which the frames were scored."""
        by_frame = tally_each_frame((frame.matches for frame in self.counts), self.categories)
        return [
            PanopticFrameScores(frame, *mean_quality(map(class_quality, tallies.values())))
            for frame, tallies in zip(self.frame_names, by_frame, strict=True)
        ]

    def to_dict(self) -> dict[str, Any]:
        """The reference's result, under its keys.

        A run that resized predictions or left frames out also has the key `deviations`.
        """
        return self._with_deviations(reference_form(self._tallies, self._is_thing))

    def counts_by_frame(self) -> dict[str | None, object]:
        by_frame = tally_each_frame((frame.matches for frame in self.counts), self.categories)
        return {
            frame: {category: vars(tally) for category, tally in tallies.items()}
            for frame, tallies in zip(self.frame_names, by_frame, strict=True)
        }

    def means(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in MEANS}

    def _class_metrics(self) -> dict[str, float]:
        # A class with nothing to score is NaN here, because a mean over seeds would take in its 0.
        return {
            class_column("pq", name): each.pq if each.tp + each.fp + each.fn else nan
            for name, each in self.per_class.items()
        }
