"""The classes of a dataset."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

IGNORE_VALUE = 255
"""Void in train ids, and a miss in any prediction, unless a table gives 255 to a class."""

IDS_PER_CLASS = 1000
"""An instance image holds label id × 1000 + n, or the bare id for stuff and groups."""

MAX_CLASS_ID = 4095
"""The confusion matrix has a row and a column for every id up to the highest."""

DEEP_IGNORE_VALUE = 65535
"""Void in 16-bit images."""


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


def _with_ids_in_range(labels: Iterable[Label]) -> Iterator[Label]:
    for label in labels:
        if 0 <= label.id <= MAX_CLASS_ID:
            yield label
        elif not label.ignored:
            found = f"the label {label.name!r} has the id {label.id}"
            raise ValueError(f"{found}, but ids run from 0 to {MAX_CLASS_ID}; renumber the labels")


def _refuse_repeats(values: Iterable[object], what: str) -> None:
    if repeated := [value for value, count in Counter(values).items() if count > 1]:
        raise ValueError(f"{what} {repeated[0]!r} is used twice; give each label its own")


class LabelTable:
    """A dataset's labels, in the order in which their scores are averaged.

    Args:
        labels: each with its own name, and its own id from 0 to 4095. An ignored label with another
            id, such as -1, is left out.
        categories: the labels of each category, by its name. By default each label's own `category`
            says where it belongs.

    Attributes:
        labels, evaluated, instance_classes: all labels; those that are not ignored; and those of
            them that have instances.
        by_id: the label for each id.
        categories: the labels of each category, by its name.

    Raises:
        ValueError: if names or ids repeat, if an id is out of range, or if a category has a label
            that is not in the table or is in another category too.
    """

    file_name = ""
    """The name of the file that the table was read from, if any."""
    columns: Collection[str] = ()
    """The columns that were filled in that file. They help to tell which dataset ships it."""

    def __init__(
        self, labels: Iterable[Label], categories: Mapping[str, Iterable[Label]] | None = None
    ) -> None:
        self.labels = tuple(_with_ids_in_range(labels))
        if not self.labels:
            raise ValueError("the table has no label; give it at least one")
        _refuse_repeats((label.id for label in self.labels), "the id")
        _refuse_repeats((label.name for label in self.labels), "the name")
        self.by_id = {label.id: label for label in self.labels}
        self.evaluated = tuple(label for label in self.labels if not label.ignored)
        self.instance_classes = tuple(label for label in self.evaluated if label.has_instances)
        own_categories: dict[str, list[Label]] = {}
        for label in self.labels:
            if label.category is not None:
                own_categories.setdefault(label.category, []).append(label)
        self.categories = {
            name: tuple(_with_ids_in_range(members))
            for name, members in (own_categories if categories is None else categories).items()
        }
        self.has_other_categories = list(self.categories.items()) != [
            (name, tuple(members)) for name, members in own_categories.items()
        ]
        """Whether `categories` says something that the labels themselves do not."""
        members = [label for each in self.categories.values() for label in each]
        if strangers := [label.name for label in members if label.id not in self.by_id]:
            raise ValueError(f"a category has the label {strangers[0]!r}, which the table lacks")
        _refuse_repeats((label.id for label in members), "among the categories, the id")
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

    @property
    def id_count(self) -> int:
        """The length of a list with an entry for every label id, and one for `void_id`."""
        return max(*self.by_id, self.void_id) + 1

    def to_json(self) -> dict[str, Any]:
        """The table in plain values, for `from_json`."""
        data: dict[str, Any] = {"labels": [label._asdict() for label in self.labels]}
        if self.has_other_categories:
            groups = self.categories.items()
            data["label_categories"] = {n: [each._asdict() for each in of] for n, of in groups}
        return data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "LabelTable":
        """The table that `to_json` gave `data` for."""

        def labels(entries: Iterable[Mapping[str, Any]]) -> list[Label]:
            return [Label(**{**e, "color": e["color"] and tuple(e["color"])}) for e in entries]

        groups = data.get("label_categories")
        categories = None if groups is None else {name: labels(of) for name, of in groups.items()}
        return cls(labels(data["labels"]), categories)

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
