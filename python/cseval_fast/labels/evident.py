"""What values alone show about their numbering, before they are held against the truth.

They can only tell label ids from train ids. Whatever is taken here must then pass the check in
`checking.py`.
"""

from collections.abc import Mapping, Sequence

from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE
from cseval_fast.labels.numberings import SYNTHIA_SUBSETS, Numbering, Numberings

Amounts = Mapping[int, int]
"""How many pixels, masks or segments have each value."""

PIXEL_SHARE = 1 / 4
"""A model that is taught every label predicts the ignored ones on less of the image than this."""

FEW_CLASSES = 5
"""No conclusion is drawn from which classes are absent, unless more than this many are present."""


class ValueReader:
    """Tells label ids from train ids by the values that occur.

    A value is absurd as a label id if that label is not scored, as 1 ("ego vehicle") is not.

    Args:
        least_share: values speak for train ids if more than this share of them is absurd.
    """

    def __init__(self, numberings: Numberings, least_share: float = 0) -> None:
        self._numberings, self._least_share = numberings, least_share
        self.label, self.train = numberings.named("label"), numberings.named("train")
        self._only_label = self.label.label_ids.keys() - self.train.label_ids.keys()

    def evident(self, amounts: Amounts, assumed: str | None = None) -> Numbering | None:
        """The numbering that the values show; or else the one named `assumed`; or else None.

        If some values belong to neither numbering, it is the one that the others show.
        """
        if not self._numberings.has_train_ids:
            return self._numberings.named(assumed or "label")
        if not self._only_label.isdisjoint(amounts):
            return self.label
        only_train = self.train.label_ids.keys() - self.label.label_ids.keys()
        if not only_train.isdisjoint(amounts) or self._suits_only(self.train, amounts):
            return self.train
        return None if assumed is None else self._numberings.named(assumed)

    def needs_truth(self, amounts: Amounts, numbering: Numbering) -> bool:
        """Whether the pixels' evident `numbering` is in doubt, unless a truth bears it out."""
        values = amounts.keys() - self._numberings.voids
        if numbering.name == "label":
            # Train ids that count from 1, or that have a class for void, hold one more value.
            one_more = len(self._numberings.scored)
            rest = {value: amount for value, amount in amounts.items() if value != one_more}
            return self.evident(rest) is self.train
        if numbering.name != "train":
            return False
        lacks_road = 0 not in values and len(values) > FEW_CLASSES
        subsets = (each for each in self._numberings.known() if each.name in SYNTHIA_SUBSETS)
        return lacks_road or any(values == self._scored_values(n, n.label_ids) for n in subsets)

    def _scored_values(self, numbering: Numbering, amounts: Amounts) -> set[int]:
        scored = self._numberings.scored
        return {value for value in amounts if numbering.label_ids.get(value) in scored}

    def _suits_only(
        self, rival: Numbering, amounts: Amounts, least_share: float | None = None
    ) -> bool:
        """Whether all values are scored classes in `rival`, while many are not as label ids."""
        voids = self._numberings.voids | {IGNORE_VALUE}
        amounts = {value: amount for value, amount in amounts.items() if value not in voids}
        values = amounts.keys() & (rival.label_ids.keys() | self.label.label_ids.keys())
        if not values or self._scored_values(rival, amounts) != values:
            return False
        absurd = values - self._scored_values(self.label, amounts)
        total = sum(amounts.values())
        share = sum(amounts[value] for value in absurd) / total
        # The value 0 proves little, since it also marks void among label ids.
        has_several = len(absurd - {0}) >= 2
        has_nothing_else = absurd == values and 0 not in values and total >= 2
        if least_share is None:
            least_share = self._least_share
        return (has_several or has_nothing_else) and share > least_share

    def may_be_mixed(self, amounts: Amounts) -> bool:
        """A quick test, for a set in label ids, of whether its frames need to be looked at."""
        unscored = amounts.keys() - self._scored_values(self.label, amounts)
        return self._numberings.has_train_ids and bool(unscored - self._numberings.voids - {0})

    def first_in_label_ids(self, frames: Sequence[Amounts]) -> int:
        """The place of the first frame with a value that only label ids have."""
        return next(i for i, each in enumerate(frames) if not self._only_label.isdisjoint(each))

    def odd_frames(self, frames: Sequence[Amounts]) -> dict[int, Numbering]:
        """In a set that is in label ids, the places of frames that look as if they were not."""
        in_label_ids = [each for each in frames if not self._only_label.isdisjoint(each)]
        usual = {value for each in in_label_ids for value in each}
        rivals = [n for n in self._numberings.known() if n.name in ("train", "from0", "from1")]
        odd = {}
        for place, amounts in enumerate(frames):
            if not usual or not self._only_label.isdisjoint(amounts):
                continue
            unusual = amounts.keys() - usual - self._scored_values(self.label, amounts) - {0}
            # Labels that the other frames never hold need not cover much. Masks have no share to
            # go by, so only such labels make one of their frames odd.
            if unusual or self._least_share:
                share = 0 if unusual else self._least_share
                if found := next((n for n in rivals if self._suits_only(n, amounts, share)), None):
                    odd[place] = found
        return odd


def mixed_frame_message(rival: Numbering, argument: str, other_frame: str | None) -> str:
    """`other_frame` is one that holds label ids. It may be the only one, so it is named."""
    remedy = f'save all frames in one numbering, or pass `{argument}="label"` if they are'
    return f"looks like {rival.title}, but others, such as {other_frame}, hold label ids; {remedy}"


def looks_like_cityscapes(amounts: Amounts, numbering: Numbering) -> bool:
    """Whether a truth's pixels are spread over the values as those of street scenes are."""
    total = sum(amounts.values())
    if numbering.name == "train":
        # Other datasets with few classes end below "person", or are mostly their background, 0.
        has_things = any(11 <= value <= 18 for value in amounts)
        is_varied = len(amounts) > FEW_CLASSES and amounts.get(0, 0) < 2 / 3 * total
        return IGNORE_VALUE in amounts and has_things and is_varied
    unlabeled, road = amounts.get(0, 0), amounts.get(7, 0)
    evaluated = sum(amounts.get(label.id, 0) for label in CITYSCAPES.evaluated)
    return 2 * evaluated > total - unlabeled and unlabeled <= max(2 * road, total / 10)
