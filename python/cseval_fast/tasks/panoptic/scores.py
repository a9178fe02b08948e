"""The formulas of panoptic quality. Sums run in the reference's order, to keep its bits."""

from collections.abc import Iterable, Mapping
from math import nan
from typing import Any, NamedTuple

from cseval_fast.tasks.panoptic.matching import SegmentMatches

GROUPS = {"All": None, "Things": True, "Stuff": False}
"""The reference's three means, and whether the classes of each are things."""


class SegmentTally:
    """One class's segments, and the sum of the matched ones' IoU."""

    def __init__(self) -> None:
        self.iou = 0.0
        self.tp = self.fp = self.fn = 0

    def __iadd__(self, other: "SegmentTally") -> "SegmentTally":
        for name in ("iou", "tp", "fp", "fn"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        return self


class Quality(NamedTuple):
    """A mean over `n` classes."""

    pq: float
    sq: float
    rq: float
    n: int


def tally_frames(
    frames: Iterable[SegmentMatches], categories: Iterable[int]
) -> dict[int, SegmentTally]:
    tallies = {category: SegmentTally() for category in categories}
    for matched, missed, false in frames:
        for category, iou in matched:
            tally = tallies[category]
            tally.tp += 1
            tally.iou += iou
        for category in missed:
            tallies[category].fn += 1
        for category in false:
            tallies[category].fp += 1
    return tallies


def class_quality(tally: SegmentTally) -> Quality:
    """A class with nothing to score has 0, as in the reference, and no part in the means."""
    segments = tally.tp + (tally.fp + tally.fn) / 2
    if not segments:
        return Quality(0.0, 0.0, 0.0, 0)
    # The reference's JSON has this 0 as an integer.
    sq = tally.iou / tally.tp if tally.tp else 0
    return Quality(tally.iou / segments, sq, tally.tp / segments, 1)


def mean_quality(classes: Iterable[Quality]) -> Quality:
    # Not sum(): from Python 3.12 it rounds differently.
    pq, sq, rq, n = 0.0, 0.0, 0.0, 0
    for each in classes:
        pq, sq, rq, n = pq + each.pq, sq + each.sq, rq + each.rq, n + each.n
    return Quality(pq / n, sq / n, rq / n, n) if n else Quality(nan, nan, nan, 0)


def group_form(
    tallies: Mapping[int, SegmentTally], is_thing: Mapping[int, bool], things: bool | None
) -> tuple[dict[str, Any], dict[int, dict[str, float]]]:
    """The mean and the classes of one of `GROUPS`, under the reference's keys."""
    members = [each for each in is_thing if things in (None, is_thing[each])]
    classes = {each: class_quality(tallies[each]) for each in members}
    per_class = {each: {"pq": q.pq, "sq": q.sq, "rq": q.rq} for each, q in classes.items()}
    return mean_quality(classes.values())._asdict(), per_class


def reference_form(
    tallies: Mapping[int, SegmentTally], is_thing: Mapping[int, bool]
) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for name, things in GROUPS.items():
        result[name], per_class = group_form(tallies, is_thing, things)
        result.setdefault("per_class", per_class)
    return result
