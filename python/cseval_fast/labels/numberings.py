"""The ways in which the values of predictions and truth stand for labels.

A numbering is plain data: the label id for each value. It is the same for files and for arrays, and
for pixels, masks and segments.
"""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from cseval_fast.base.errors import listing, refusal
from cseval_fast.base.files import StrPath
from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE, Label, LabelTable, label_table

TITLES = {
    "label": "label ids",
    "train": "train ids",
    "color": "colours",
    "train+1": "train ids + 1",
    "synthia16": "SYNTHIA's 16 classes",
    "synthia13": "SYNTHIA's 13 classes",
    "synthia": "SYNTHIA's own ids",
    "from0": "classes numbered from 0",
    "from1": "classes numbered from 1",
    "named": "named categories",
    "custom": "the listed classes",
}

CLASS_NUMBERINGS = ("label", "train", "train+1", "synthia16", "synthia13")
MASK_NUMBERINGS = (*CLASS_NUMBERINGS, "from0", "from1")
"""The last two number only the classes that have instances, as detection frameworks do."""

_NOT_IN_SYNTHIA = ("terrain", "truck", "train")
SYNTHIA_SUBSETS = {
    "synthia16": _NOT_IN_SYNTHIA,
    "synthia13": (*_NOT_IN_SYNTHIA, "wall", "fence", "pole"),
}
"""The classes of Cityscapes that each leaves out."""

Ids = str | Mapping[Any, Any] | Iterable[Any] | LabelTable
"""What a user may say of values: a numbering's name, the class of each value, or a whole table."""

CheckedIds = str | dict[str, int]
"""The same in a form that suits JSON: a name, or the label id for each value."""


class Numbering(NamedTuple):
    name: str
    label_ids: dict[int, int]
    """For each value that the numbering has."""

    @property
    def title(self) -> str:
        return TITLES[self.name]


def title_of(names: str) -> str:
    """In words. Files of different forms can have different numberings, as in "color+train"."""
    return " and ".join(TITLES.get(name, name) for name in numbering_names(names))


def numbering_names(names: str) -> list[str]:
    return re.split(r"\+(?!1)", names)  # The plus in "train+1" belongs to that name.


def plain_name(name: str) -> str:
    """A class's name without what differs between tools, as "Traffic_Light" does."""
    return " ".join(re.split(r"[\s_-]+", name.strip().lower()))


class Numberings:
    """The numberings that a set of labels can have.

    Args:
        labels: in their table's order.
        void_id: the label id that void is counted under.
        names: the numberings that are on offer.
        voids: values that mean void, in every numbering in which they are no label.
        scored: the ids of the classes that the task scores; by default all evaluated ones.
    """

    def __init__(
        self,
        labels: Iterable[Label],
        void_id: int,
        names: Sequence[str] = CLASS_NUMBERINGS,
        voids: Collection[int] = (IGNORE_VALUE,),
        scored: Collection[int] | None = None,
    ) -> None:
        self.labels = {label.id: label for label in labels}
        self.void_id, self.voids, self.names = void_id, set(voids), names
        evaluated = [label for label in self.labels.values() if not label.ignored]
        self.scored = {label.id for label in evaluated} if scored is None else set(scored)
        train: dict[int, int] = {}
        for label in self.labels.values():
            if label.train_id is not None:  # Where labels share a train id, the first has it.
                train.setdefault(label.train_id, label.id)
        self.has_train_ids = any(value != label_id for value, label_id in train.items())
        """Whether the table has train ids of its own, so that values alone can be either kind."""
        train = train or dict(enumerate(label.id for label in evaluated))
        self._evaluated, self._train = evaluated, train

    def _label_ids(self, name: str) -> dict[int, int] | None:
        """Return the label id of each value, or None if these labels have no such numbering."""
        if name == "label":
            return {label_id: label_id for label_id in self.labels}
        if name == "train":
            return {IGNORE_VALUE: self.void_id} | self._train
        if name == "train+1":
            return {0: self.void_id} | {value + 1: each for value, each in self._train.items()}
        if name in ("from0", "from1"):
            things = (label.id for label in self._evaluated if label.has_instances)
            return dict(enumerate(things, 1 if name == "from1" else 0))
        # SYNTHIA's numberings exist only for the classes of Cityscapes.
        if name in SYNTHIA_SUBSETS and len(self._evaluated) == len(CITYSCAPES.evaluated):
            left_out = SYNTHIA_SUBSETS[name]
            kept = [label.id for label in self._evaluated if label.name not in left_out]
            if len(kept) + len(left_out) == len(self._evaluated):
                return dict(enumerate(kept))
        return None

    def named(self, name: str) -> Numbering:
        if (label_ids := self._label_ids(name)) is None:
            raise refusal(
                None, f"{TITLES[name]} are classes of Cityscapes, but the labels are others"
            )
        return self.with_voids(name, label_ids)

    def with_voids(self, name: str, label_ids: Mapping[int, int]) -> Numbering:
        return Numbering(name, dict.fromkeys(self.voids, self.void_id) | dict(label_ids))

    def known(self) -> list[Numbering]:
        """Those on offer that these labels can have."""
        found = ((name, self._label_ids(name)) for name in self.names)
        return [self.with_voids(name, ids) for name, ids in found if ids is not None]

    def stated(self, ids: CheckedIds) -> Numbering:
        if isinstance(ids, str):
            return self.named(ids)
        return self.with_voids("custom", {int(value): each for value, each in ids.items()})

    def checked(self, ids: Ids, argument: str) -> CheckedIds:
        """Raises ValueError, which names `argument`, unless `ids` numbers these labels."""
        plain = plain_ids(ids, self.names, argument)
        if not isinstance(plain, dict):
            return str(plain)
        known: dict[object, int] = dict.fromkeys((None, -1, IGNORE_VALUE, "", "void"), self.void_id)
        known |= {label_id: label_id for label_id in self.labels}
        known.update(self._ids_by_name())
        label_ids = {}
        for value, entry in plain.items():
            key = plain_name(entry) if isinstance(entry, str) and entry not in known else entry
            if not isinstance(key, Hashable) or key not in known:
                names = [label.name for label in self.labels.values() if not label.ignored]
                message = f"`{argument}=` names {entry!r}, which is no label's id or name"
                raise refusal(None, f"{message}; there are {listing(names, 19)}")
            label_ids[value] = known[key]
        return label_ids

    def by_names(self, names: Mapping[int, str]) -> Numbering:
        """From a file's own list of categories. One that is no label is counted as void."""
        known = self._ids_by_name() if names else {}
        label_ids = {
            value: known.get(name, known.get(plain_name(name), self.void_id))
            for value, name in names.items()
        }
        return Numbering("named", label_ids)

    def _ids_by_name(self) -> dict[str, int]:
        """By the exact name, and by the plain one."""
        exact = {label.name: label.id for label in self.labels.values()}
        return {plain_name(name): label_id for name, label_id in exact.items()} | exact


def check_choice(name: str | None, known: Sequence[str], argument: str) -> None:
    if name is not None and name not in known:
        raise ValueError(f"{argument} must be one of {listing(map(repr, known), 20)}, not {name!r}")


def scorer_numberings(
    labels: LabelTable | StrPath | None,
    stated: Mapping[str, Ids],
    names: Sequence[str] = CLASS_NUMBERINGS,
) -> tuple[LabelTable, list[Numbering]]:
    """Resolve a scorer's `labels` and its id arguments, which `stated` has by their names.

    A table that is passed as ids is also the table of labels. The numberings have no value for void
    of their own, because a scorer is told that separately.
    """
    tables = {each for each in stated.values() if isinstance(each, LabelTable)}
    tables |= set() if labels is None else {label_table(labels)}
    if len(tables) > 1:
        raise ValueError(f"{', '.join(stated)} and labels name different label tables; pass one")
    table = tables.pop() if tables else CITYSCAPES
    numberings = Numberings(table, table.void_id, names, voids=())
    found = [numberings.stated(numberings.checked(ids, name)) for name, ids in stated.items()]
    for each in found:
        if each.name == "train" and each.label_ids[IGNORE_VALUE] == table.void_id:
            del each.label_ids[IGNORE_VALUE]
    return table, found


def plain_values(data: Any) -> Any:
    """An array, a tensor or one of their scalars as Python's lists and numbers."""
    return data.tolist() if hasattr(data, "tolist") else data


def plain_ids(ids: Ids | None, names: Sequence[str], argument: str) -> str | dict[str, Any] | None:
    """An option's value in a form that suits JSON. Its classes are checked later, by `checked`."""
    if ids is None or isinstance(ids, str):
        check_choice(ids, names, argument)
        return ids
    if isinstance(ids, LabelTable):
        return "label"
    entries = plain_values(ids)
    pairs = entries.items() if isinstance(entries, Mapping) else enumerate(entries)
    try:
        plain = {str(int(value)): plain_values(each) for value, each in pairs}
    except ValueError:
        raise ValueError(
            f"{argument} must map each value to its class, as in {{0: 'road'}}"
        ) from None
    if not plain:
        raise ValueError(f"{argument} is an empty table; list a class for each value")
    return plain
