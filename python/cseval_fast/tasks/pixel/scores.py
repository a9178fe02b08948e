"""The benchmark's formulas. Totals, single frames and resamples are all computed from these."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial
from math import isnan, nan
from typing import Any, NamedTuple

from cseval_fast._core import OverlapTable, sum_values, tally_groups
from cseval_fast.base.errors import listing, refusal
from cseval_fast.datasets.records import Rules
from cseval_fast.images.overlaps import INSTANCES
from cseval_fast.labels import IDS_PER_CLASS, LabelTable

MEANS = ("iou_class", "iiou_class", "iou_category", "iiou_category")

UNWEIGHTED = -1.0
"""In place of an average size, this makes each pixel of an instance count once."""

_NO_GROUP = -1


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else nan


def mean_of_defined(scores: Iterable[float]) -> float:
    # Not sum(): from Python 3.12 it rounds differently.
    total, count = 0.0, 0
    for score in scores:
        if not isnan(score):
            total += score
            count += 1
    return ratio(total, count)


def intersection_and_union(tp: Any, fp: Any, fn: Any) -> tuple[Any, Any]:
    """The two sides of an IoU, for numbers and for arrays of them."""
    return tp, tp + fp + fn


class PixelTally(NamedTuple):
    """True positives, false positives and false negatives, in pixels or in weighted pixels."""

    tp: float
    fp: float
    fn: float

    @property
    def iou(self) -> float:
        return ratio(*intersection_and_union(*self))


def evaluated_and_correct(classes: Mapping[str, PixelTally]) -> tuple[int, int]:
    """Return the number of evaluated pixels, and how many of them were predicted right."""
    correct = sum(int(tally.tp) for tally in classes.values())
    return correct + sum(int(tally.fn) for tally in classes.values()), correct


class Grouping(NamedTuple):
    """The classes or categories that one of the means averages over."""

    labels: LabelTable
    groups: Mapping[str, Collection[int]]
    """The label ids of each, by its name."""
    average_sizes: Mapping[int, float] | None = None
    """For iIoU, by label id: each instance counts as if it had this size."""
    counts_on_void: bool = False
    """Whether a prediction on an ignored label is a false positive. Officially it is not."""
    rules: Rules = Rules()

    def totals(
        self, tables: Sequence[OverlapTable], start: Sequence[PixelTally] | None = None
    ) -> dict[str, PixelTally]:
        """Over all frames. The sums go on from `start`, which has a tally for each group."""
        sums = memoryview(self._count(tables, start, by_frame=False)).cast("d")
        tallies = map(PixelTally, sums[0::3], sums[1::3], sums[2::3])
        return dict(zip(self.groups, tallies, strict=True))

    def is_averaged(self, name: str, true_amount: Any) -> Any:
        """Whether a group's IoU, where it is defined, is part of the mean. It takes arrays too."""
        is_present = (true_amount > 0) | (not self.rules.averages_true_classes_only)
        return is_present & (name not in self.rules.not_averaged)

    def mean(self, tallies: Mapping[str, PixelTally]) -> float:
        return mean_of_defined(
            t.iou for name, t in tallies.items() if self.is_averaged(name, t.tp + t.fn)
        )

    def packed_by_frame(self, tables: Sequence[OverlapTable]) -> bytes:
        """As doubles, in the shape frames × groups × 3."""
        return self._count(tables, None, by_frame=True)

    def _count(
        self, tables: Sequence[OverlapTable], start: Sequence[PixelTally] | None, *, by_frame: bool
    ) -> bytes:
        if not self.groups:
            return b""
        ids = range(self.labels.id_count)
        group_of = {i: group for group, members in enumerate(self.groups.values()) for i in members}
        evaluated = {label.id for label in self.labels.evaluated}
        sizes = self.average_sizes
        return tally_groups(
            tables,
            [group_of.get(i, _NO_GROUP) for i in ids],
            [self.counts_on_void or i in evaluated for i in ids],
            [] if sizes is None else [sizes.get(i, 0) for i in ids],
            start or [(0, 0, 0)] * len(self.groups),
            by_frame,
            self.rules.drops_predicted_void,
        )


def instance_categories(labels: LabelTable) -> dict[str, set[int]]:
    """The categories that have an iIoU, with all of their ids.

    Ignored labels stay in, as in the reference: a predicted caravan is a vehicle here, though not
    for the category's IoU.
    """
    return {
        name: {label.id for label in members}
        for name, members in labels.categories.items()
        if all(label.has_instances for label in members)
    }


def groupings(labels: LabelTable, has_instances: bool, rules: Rules) -> dict[str, Grouping]:
    """What each of the four means is made of, by its name."""
    categories = {
        name: ids
        for name, members in labels.categories.items()
        if (ids := {label.id for label in members if not label.ignored})
    }
    things = labels.instance_classes if has_instances else ()
    thing_categories = instance_categories(labels) if has_instances else {}
    sizes = {label.id: label.average_size or 0 for label in things}
    grouping = partial(Grouping, labels, rules=rules)
    return {
        "iou_class": grouping({label.name: {label.id} for label in labels.evaluated}),
        "iiou_class": grouping({label.name: {label.id} for label in things}, sizes),
        "iou_category": grouping(categories),
        "iiou_category": grouping(
            {name: ids for name, ids in thing_categories.items() if name in categories}, sizes
        ),
    }


def refuse_instances_without_size(tables: Sequence[OverlapTable], labels: LabelTable) -> None:
    if unsized := [label for label in labels.instance_classes if not label.average_size]:
        present = {v // IDS_PER_CLASS for v in sum_values(tables, INSTANCES) if v >= IDS_PER_CLASS}
        if names := listing(f"'{label.name}'" for label in unsized if label.id in present):
            raise refusal(None, f"iIoU needs the average size of a {names}; give it one")


def reference_form(
    matrix: Iterable[list[int]],
    priors: Mapping[str, float],
    ids: Mapping[str, int],
    scores: Sequence[Mapping[str, float]],
    means: Iterable[float],
) -> dict[str, Any]:
    """`scores` and `means` are of the classes' IoU and iIoU, and then of the categories'."""
    tables = ("classScores", "classInstScores", "categoryScores", "categoryInstScores")
    titles = ("Classes", "InstClasses", "Categories", "InstCategories")
    return {
        "confMatrix": matrix,
        "priors": priors,
        "labels": ids,
        **dict(zip(tables, scores, strict=True)),
        **{f"averageScore{title}": mean for title, mean in zip(titles, means, strict=True)},
    }
