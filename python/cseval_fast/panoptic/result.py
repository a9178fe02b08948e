"""The panoptic scores of a set of frames."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from cseval_fast.inputs.segments import Category
from cseval_fast.panoptic.matching import Matches
from cseval_fast.panoptic.scores import (
    GROUPS,
    Quality,
    class_quality,
    mean_quality,
    reference_form,
    tally_frames,
)
from cseval_fast.results import Reading, Result

MEANS = ("pq", "sq", "rq", "pq_things", "pq_stuff")


class ClassScores(NamedTuple):
    pq: float
    sq: float
    rq: float
    tp: int
    fp: int
    fn: int


class FrameCounts(NamedTuple):
    frame: str | None
    matches: Matches
    size: tuple[int, int]


class FrameScores(NamedTuple):
    """One frame alone: means over the `n` classes that are true or predicted in it."""

    frame: str | None
    pq: float
    sq: float
    rq: float
    n: int


class PanopticResult(Result):
    """Panoptic, segmentation and recognition quality, as fractions. A mean of no class is NaN.

    Attributes:
        pq, sq, rq: the means over all classes; `pq_things` and `pq_stuff` are over those only.
        all, things, stuff: each with its `pq`, `sq`, `rq` and number of classes `n`.
        per_class: by name. A class with no segment to score has 0, and no part in the means.
        reading: the id schemes, and whatever departs from the official protocol.
    """

    def __init__(
        self, counts: Sequence[FrameCounts], categories: Mapping[int, Category], reading: Reading
    ) -> None:
        self.counts: tuple[FrameCounts, ...] = tuple(counts)
        self.categories = dict(categories)
        self.reading: Reading = reading
        self.tallies = tally_frames((frame.matches for frame in counts), categories)
        scores = self.to_dict()
        self.all, self.things, self.stuff = (Quality(**scores[name]) for name in GROUPS)
        self.pq, self.sq, self.rq, _ = self.all
        self.pq_things, self.pq_stuff = self.things.pq, self.stuff.pq
        self.per_class: dict[str, ClassScores] = {}
        uses = Counter(category.name for category in categories.values())
        for each, (name, _) in categories.items():
            tally = self.tallies[each]
            pq, sq, rq, _ = class_quality(tally)
            unique = name if uses[name] == 1 else f"{name} ({each})"
            self.per_class[unique] = ClassScores(pq, float(sq), rq, tally.tp, tally.fp, tally.fn)

    @cached_property
    def per_frame(self) -> list[FrameScores]:
        """In the order in which the frames were scored."""
        frames = []
        for frame, matches, _ in self.counts:
            tallies = tally_frames([matches], self.categories).values()
            frames.append(FrameScores(frame, *mean_quality(map(class_quality, tallies))))
        return frames

    def to_dict(self) -> dict[str, Any]:
        """The reference's result, under its keys.

        A run that resized predictions or left frames out also has the key `deviations`.
        """
        is_thing = {each: category.is_thing for each, category in self.categories.items()}
        result = reference_form(self.tallies, is_thing)
        return self._marked(result)

    def __repr__(self) -> str:
        scores = ", ".join(f"{name}={getattr(self, name):.4f}" for name in MEANS)
        notes = "".join(f", {note}" for note in self.reading.deviations())
        return f"PanopticResult({scores}, frames={self.frames}, pred_ids={self.pred_ids!r}{notes})"
