"""Which true category each predicted one stands for, and the check of that against the truth."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

from cseval_fast.base.errors import Problem, listing
from cseval_fast.base.findings import Findings
from cseval_fast.labels import CITYSCAPES, Label, LabelTable
from cseval_fast.labels.checking import NumberingCheck
from cseval_fast.labels.evident import ValueReader
from cseval_fast.labels.numberings import Ids, Numbering, Numberings, title_of
from cseval_fast.tasks.panoptic.documents import Annotation
from cseval_fast.tasks.panoptic.matching import SegmentMatches, category_pairs
from cseval_fast.tasks.panoptic.segments import Category

OWN = "its own ids"
"""The numbering of a ground truth whose categories are not those of Cityscapes."""

_VOID = -1
_UNKNOWN = 1 << 40
"""A predicted value that has no true category is counted as this plus the value."""


def numbering_of(categories: Mapping[int, Category]) -> str:
    """Whether the truth has Cityscapes' classes in label ids or in train ids, or has others."""
    for name, field in (("label", "id"), ("train", "train_id")):
        names = {getattr(label, field): label.name for label in CITYSCAPES.evaluated}
        if all(names.get(each) == category.name for each, category in categories.items()):
            return name
    return OWN


def table_of_categories(
    true: Mapping[int, Category], labels: LabelTable | None
) -> tuple[Iterable[Label], dict[int, int]]:
    """The labels in which predictions are numbered, and the true category for each label id.

    `labels` is the table that the truth is made from, if it is made from one.
    """
    numbering = numbering_of(true)
    own = (Label(each.name, i, has_instances=each.is_thing) for i, each in true.items())
    table = CITYSCAPES if numbering != OWN else labels or list(own)
    field = "train_id" if numbering == "train" else "id"
    ids = {label.id: getattr(label, field) for label in table}
    return table, {label_id: each for label_id, each in ids.items() if each in true}


class PredictedCategories:
    """The categories of a set's predicted segments, and their numbering.

    Args:
        true: the truth's categories.
        labels: their table, if the truth is made from one.
        stated: the user's `pred_ids`. It comes before `names`, a file's own names for them.
        assumed: the numbering to take where the values do not show one.

    Attributes:
        numbering: None if it could not be told.
    """

    def __init__(
        self,
        by_frame: Mapping[str, Annotation],
        path: str,
        true: Mapping[int, Category],
        labels: LabelTable | None = None,
        stated: Ids | None = None,
        names: Mapping[int, str] | None = None,
        assumed: str | None = None,
    ) -> None:
        self._path, self._is_stated, self._names = path, bool(stated), names or {}
        self._values = {name: each.segments.categories.values() for name, each in by_frame.items()}
        self._all = Counter(chain.from_iterable(self._values.values()))
        self.gt_ids = numbering_of(true)
        table, self._true_ids = table_of_categories(true, labels)
        self.numberings = Numberings(table, _VOID, voids=(), scored=self._true_ids)
        self.numbering = self._choose(stated, assumed)

    def _choose(self, stated: Ids | None, assumed: str | None) -> Numbering | None:
        numberings = self.numberings
        if stated:
            return numberings.stated(numberings.checked(stated, "pred_ids"))
        if named := self._by_own_names():
            return named
        reader = ValueReader(numberings)
        # With a truth in train ids, one value that only they score is evidence enough for them.
        suits_train = self._scored_in(reader.train) > self._scored_in(reader.label)
        if self.gt_ids == "train" and (suits_train or not self._all):
            assumed = assumed or "train"
        elif not self._all:
            assumed = assumed or "label"
        return reader.evident(self._all, assumed)

    def _scored_in(self, numbering: Numbering) -> set[int]:
        """The predicted values that stand for a scored class."""
        return {v for v in self._all if numbering.label_ids.get(v) in self.numberings.scored}

    def _by_own_names(self) -> Numbering | None:
        """The numbering that the file's list of categories gives, if it describes the segments.

        Such a list is often copied from the truth, while the segments have other ids.
        """
        named = self.numberings.by_names(self._names)
        scored = self._scored_in(named)
        if not scored or not self._all.keys() <= self._names.keys():
            return None
        if scored == self._all.keys():
            # Where the list only spells out label ids or train ids, the result says those.
            for usual in map(self.numberings.named, ("label", "train")):
                if all(usual.label_ids.get(value) == named.label_ids[value] for value in scored):
                    return usual
        return named

    @property
    def name(self) -> str:
        assert self.numbering
        return OWN if self.gt_ids == OWN and self.numbering.name == "label" else self.numbering.name

    def true_category(self, value: int) -> int | None:
        """Return the truth's id for a predicted category, or None if its segments are skipped.

        They are skipped only if the user or the file names the category as one that is not scored.
        """
        label_id = self.numbering.label_ids.get(value) if self.numbering else None
        if label_id in self._true_ids:
            return int(self._true_ids[label_id])
        is_listed = self.numbering is not None and self.numbering.name in ("named", "custom")
        return None if is_listed and label_id is not None else _UNKNOWN + value

    def check(self, frames: Iterable[SegmentMatches]) -> NumberingCheck:
        """The check of the numbering against the segments that overlap enough to match."""
        label_ids = {true_id: label_id for label_id, true_id in self._true_ids.items()}
        values = {self.true_category(value): value for value in self._all}
        pairs = category_pairs(frames)
        evidence = [(label_ids[true], values[pred], n) for (true, pred), n in pairs.items()]
        return NumberingCheck(
            [*evidence, *((_VOID, value, 0) for value in self._all)],
            self.numberings,
            counts_objects=True,
            needs_all_scored=True,
        )

    def faults(self, check: NumberingCheck) -> list[Problem]:
        """What the values themselves show to be wrong."""
        if self.numbering is None:
            return [check.undecided(self._path)]
        unknown = {value for value in self._all if self.true_category(value) == _UNKNOWN + value}
        if not unknown:
            return []
        advice = (
            check.advice()
            if check.suggestions()
            else "use one numbering throughout, and leave void unlisted as id 0"
        )
        found = f"has categories that are not scored (read as {title_of(self.name)})"
        return [
            Problem(self._path, f"{found}: {listing(sorted(own))}; {advice}", frame)
            for frame, values in self._values.items()
            if (own := unknown.intersection(values))
        ]

    def judge(self, check: NumberingCheck, findings: Findings) -> None:
        """Raises InputError if a numbering that the user did not state fails the check."""
        assert self.numbering
        check.judge(self.numbering, self._path, findings, is_stated=self._is_stated)
        skipped = {v: n for v, n in self._all.most_common() if self.true_category(v) is None}
        if skipped:
            names = listing(
                f"{self._names.get(value, value)} ({n:,})" for value, n in skipped.items()
            )
            findings.note(f"skipped the segments of categories that are not scored: {names}")
