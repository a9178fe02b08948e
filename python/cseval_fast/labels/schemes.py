"""The ways in which pixel values name labels, and the evidence that tells them apart."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from cseval_fast.base.errors import listing
from cseval_fast.labels.table import DEEP_IGNORE_VALUE, IGNORE_VALUE, LabelTable, pack_color

Scheme = Literal["label", "train", "color"]
SCHEME_NAMES = {"label": "label ids", "train": "train ids", "color": "colours"}

_WHITE = 0xFFFFFF


def check_numbering(name: str | None, known: Sequence[str], argument: str) -> None:
    if name is not None and name not in known:
        raise ValueError(f"{argument} must be one of {listing(map(repr, known), 9)}, not {name!r}")


class Schemes:
    """The label id for each value of each scheme.

    `void_values` are the numbers outside the table that mark void among label ids. A table
    without train ids has the positions of its evaluated classes in their place.
    """

    def __init__(self, labels: LabelTable, void_values: Collection[int] = ()) -> None:
        self.labels = labels
        self.void_values = set(void_values) - labels.by_id.keys()
        self.label = dict.fromkeys(self.void_values, labels.void_id) | {i: i for i in labels.by_id}
        train_ids = labels.ids_by_train_id()
        void_train_ids = {IGNORE_VALUE} | (self.void_values & {DEEP_IGNORE_VALUE})
        self.train = dict.fromkeys(void_train_ids, labels.void_id) | train_ids
        by_color = labels.ids_by_color()
        self.label_colors = set(by_color)
        self.color = dict.fromkeys((0, _WHITE), labels.void_id) | by_color
        self.differ = any(train_id != label_id for train_id, label_id in train_ids.items())
        self.proves_label_ids = labels.by_id.keys() - self.train.keys()
        self.proves_train_ids = self.train.keys() - self.label.keys()
        if not train_ids:  # never inferred: only a flag or a palette picks these
            self.train |= dict(enumerate(label.id for label in labels.evaluated))
        evaluated = {label.id for label in labels.evaluated}
        # Ordinary classes as train ids, but labels that no model is taught as label ids.
        self._suspect = train_ids.keys() - evaluated
        # Models with a class for void give it the next train id, so that value alone proves little.
        self._firm_proof = self.proves_label_ids - {max(train_ids, default=-1) + 1}
        self._common_proof = self._firm_proof & evaluated

    def of(self, scheme: str) -> dict[int, int]:
        return {"label": self.label, "train": self.train, "color": self.color}[scheme]

    def is_id(self, value: int) -> bool:
        return value in self.label or value in self.train

    def may_show(self, scheme: str, index: int, color: int) -> bool:
        """Whether a palette made for `scheme` could show `color` at `index`."""
        if index == IGNORE_VALUE or index in self.void_values or color not in self.label_colors:
            return True
        label = self.labels.by_id.get(self.of(scheme).get(index, -1))
        if label is None:
            return False
        return pack_color(label.color or (0, 0, 0)) == color or (label.ignored and color == 0)

    def suspects_in(self, values: Collection[int]) -> int:
        return len(self._suspect.intersection(values) - {0})

    def looks_like_train_ids(
        self,
        pixels: Mapping[int, int],
        truth: Collection[int] | None = None,
        usual: Collection[int] | None = None,
    ) -> bool:
        """Whether these pixel counts by value would be absurd as label ids.

        They would be if they hold no label id above the train ids, while several labels that are
        never evaluated cover much of the image. `truth` is the label ids that are really there:
        where it has such high ids, their absence counts for more. `usual` is the values of the
        set's files that are surely label ids: labels that those never hold need not cover much.
        """
        if not self._firm_proof.isdisjoint(pixels):
            return False
        total = sum(count for value, count in pixels.items() if value != IGNORE_VALUE)
        share = sum(pixels.get(value, 0) for value in self._suspect) / max(total, 1)
        if truth is None:
            return self.suspects_in(pixels) >= 5 and share > 1 / 2
        is_missing_high_ids = not self._common_proof.isdisjoint(truth)
        is_unusual = usual is not None and self.suspects_in(pixels.keys() - usual) >= 1
        return (
            is_missing_high_ids and self.suspects_in(pixels) >= 2 and (share > 1 / 4 or is_unusual)
        )


def scheme_name(scheme: str) -> str:
    return " and ".join(SCHEME_NAMES.get(part, part) for part in scheme.split("+"))
