"""Computes panoptic quality. Sums run in the reference's order, so that they round alike."""

from collections.abc import Iterable, Iterator, Mapping
from math import nan
from typing import Any, NamedTuple

from cseval_fast.tasks.panoptic.matching import SegmentMatches

GROUPS = {"All": None, "Things": True, "Stuff": False}
"""The reference's three means. True selects things, False stuff, and None every class."""


class SegmentTally:
    """One class's true positives, false positives and false negatives, and its sum of IoU."""

    def __init__(self) -> None:
        self.iou = 0.0
        self.tp = self.fp = self.fn = 0

    def __iadd__(self, other: "SegmentTally") -> "SegmentTally":
        for name in ("iou", "tp", "fp", "fn"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        return self


class Quality(NamedTuple):
    """Panoptic quality and its two factors, as means over classes.

    Attributes:
        pq: panoptic quality. For a single class it is `sq` × `rq`.
        sq: segmentation quality, the mean IoU of the matched segments.
        rq: recognition quality, TP / (TP + FP/2 + FN/2).
        n: the number of classes in the means.
    """

    pq: float
    sq: float
    rq: float
    n: int


def tally_frames(
    frames: Iterable[SegmentMatches], categories: Iterable[int]
) -> dict[int, SegmentTally]:
    """Sum the matches of all frames, by category."""
    tallies = {category: SegmentTally() for category in categories}
    for matched, missed, false, *_ in frames:
        for category, iou in matched:
            tally = tallies[category]
            tally.tp += 1
            tally.iou += iou
        for category in missed:
            tallies[category].fn += 1
        for category in false:
            tallies[category].fp += 1
    return tallies


def tally_each_frame(
    frames: Iterable[SegmentMatches], categories: Iterable[int]
) -> Iterator[dict[int, SegmentTally]]:
    """Yield each frame's tallies of the categories that it has, in the order of `categories`."""
    places = {category: place for place, category in enumerate(categories)}
    for matches in frames:
        present = {category for category, _ in matches.matched}.union(matches.missed, matches.false)
        yield tally_frames([matches], sorted(present, key=places.__getitem__))


def quality_fractions(iou: Any, tp: Any, fp: Any, fn: Any) -> list[tuple[Any, Any]]:
    """Return the numerators and denominators of PQ, SQ and RQ, for numbers or for arrays."""
    segments = tp + (fp + fn) / 2
    return [(iou, segments), (iou, tp), (tp, segments)]


def class_quality(tally: SegmentTally) -> Quality:
    """Return one class's quality.

    A class without segments scores 0, as in the reference. Its `n` is 0, so the means leave it out.
    """
    if not (tally.tp or tally.fp or tally.fn):
        return Quality(0.0, 0.0, 0.0, 0)
    fractions = quality_fractions(tally.iou, tally.tp, tally.fp, tally.fn)
    # Without a match, SQ is the integer 0, because the reference writes it to JSON as one.
    pq, sq, rq = (part / whole if whole else 0 for part, whole in fractions)
    return Quality(pq, sq, rq, 1)


def mean_quality(classes: Iterable[Quality]) -> Quality:
    # sum() is avoided because it rounds differently from Python 3.12 on.
    pq, sq, rq, n = 0.0, 0.0, 0.0, 0
    for each in classes:
        pq, sq, rq, n = pq + each.pq, sq + each.sq, rq + each.rq, n + each.n
    return Quality(pq / n, sq / n, rq / n, n) if n else Quality(nan, nan, nan, 0)


def group_members(is_thing: Mapping[int, bool], things: bool | None) -> list[int]:
    """Return the categories of one of `GROUPS`."""
    return [each for each in is_thing if things in (None, is_thing[each])]


def group_form(
    tallies: Mapping[int, SegmentTally], is_thing: Mapping[int, bool], things: bool | None
) -> tuple[dict[str, Any], dict[int, dict[str, float]]]:
    """Return the mean and the class scores of one of `GROUPS`, under the reference's keys."""
    classes = {each: class_quality(tallies[each]) for each in group_members(is_thing, things)}
    per_class = {each: {"pq": q.pq, "sq": q.sq, "rq": q.rq} for each, q in classes.items()}
    return mean_quality(classes.values())._asdict(), per_class


def reference_form(
    tallies: Mapping[int, SegmentTally], is_thing: Mapping[int, bool]
) -> dict[str, Any]:
    """Return the result as the reference writes it. "per_class" comes from the group "All"."""
    result: dict[str, Any] = {}
    for name, things in GROUPS.items():
        result[name], per_class = group_form(tallies, is_thing, things)
        result.setdefault("per_class", per_class)
    return result
