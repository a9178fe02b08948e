"""The classes of a dataset."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

IGNORE_VALUE = 255
"""Void in train ids, and a miss in any prediction, unless a table gives 255 to a class."""

IDS_PER_CLASS = 1000
"""An instance image holds label id × 1000 + n, or the bare id for stuff and groups."""

MAX_ID = 65535


class Label(NamedTuple):
    """One class. `average_size` is the mean area of its instances, which weights iIoU."""

    name: str
    id: int
    train_id: int | None = None
    category: str | None = None
    has_instances: bool = False
    ignored: bool = False
    color: tuple[int, int, int] | None = None
    average_size: float | None = None


def pack_color(color: Sequence[int]) -> int:
    return color[0] | color[1] << 8 | color[2] << 16


def unpack_color(value: int) -> tuple[int, int, int]:
    return value & 255, value >> 8 & 255, value >> 16 & 255


class LabelTable:
    """Labels in the order in which their scores are averaged.

    `categories` is derived from the labels unless it is given. Raises ValueError if two labels
    share an id or an id is out of range.
    """

    def __init__(
        self, labels: Iterable[Label], categories: Mapping[str, Sequence[Label]] | None = None
    ) -> None:
        self.labels = tuple(labels)
        self.by_id = {label.id: label for label in self.labels}
        if len(self.by_id) != len(self.labels):
            raise ValueError("two labels have the same id")
        if not self.labels or min(self.by_id) < 0 or max(self.by_id) > MAX_ID:
            raise ValueError(f"a table needs labels, with ids from 0 to {MAX_ID}")
        self.evaluated = tuple(label for label in self.labels if not label.ignored)
        self.instance_classes = tuple(label for label in self.evaluated if label.has_instances)
        if categories is None:
            names = dict.fromkeys(label.category for label in self.labels)
            categories = {
                name: [label for label in self.labels if label.category == name]
                for name in names
                if name is not None
            }
        self.categories = {name: tuple(members) for name, members in categories.items()}
        ignored = (label.id for label in self.labels if label.ignored)
        self.void_id = next(ignored, max(self.by_id) + 1)
        """The id under which a miss or a void pixel is counted."""

    def __iter__(self) -> Iterator[Label]:
        return iter(self.labels)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, LabelTable)
            and self.labels == other.labels
            and self.categories == other.categories
        )

    def __hash__(self) -> int:
        return hash(self.labels)

    def __repr__(self) -> str:
        return f"<LabelTable of {len(self.labels)} labels, {len(self.evaluated)} evaluated>"

    def ids_by_train_id(self) -> dict[int, int]:
        """The label id for each train id; where labels share one, the first of them."""
        return {
            label.train_id: label.id
            for label in reversed(self.labels)
            if label.train_id is not None
        }

    def ids_by_color(self) -> dict[int, int]:
        """The label id for each packed colour; where labels share one, the first evaluated."""
        return {
            pack_color(label.color): label.id
            for label in reversed(self.evaluated + self.labels)
            if label.color is not None
        }
