"""What the values of an array mean, as its owner states it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from cseval_fast.base.files import StrPath
from cseval_fast.labels import CITYSCAPES
from cseval_fast.labels.choosing import label_table
from cseval_fast.labels.schemes import Schemes
from cseval_fast.labels.table import IGNORE_VALUE, LabelTable

Coding = str | Mapping[int, Any] | Iterable[Any] | LabelTable
""""label" or "train"; a label id or name for each value; or a table whose ids the values are."""


def label_ids_of(coding: Coding, labels: LabelTable, name: str) -> dict[int, int]:
    """The label id for each value. In a custom table, None, -1 and 255 stand for void."""
    if isinstance(coding, LabelTable):
        coding = "label"
    if isinstance(coding, str):
        if coding not in ("label", "train"):
            raise ValueError(f"{name} must be 'label', 'train' or a table, not {coding!r}")
        ids = Schemes(labels).of(coding)
        return {
            value: i for value, i in ids.items() if value != IGNORE_VALUE or i != labels.void_id
        }
    known: dict[object, int] = dict.fromkeys((None, -1, IGNORE_VALUE), labels.void_id)
    known |= {key: label.id for label in labels for key in (label.id, label.name)}
    entries = coding.tolist() if hasattr(coding, "tolist") else coding
    pairs = list(entries.items() if isinstance(entries, Mapping) else enumerate(entries))
    if unknown := [entry for _, entry in pairs if entry not in known]:
        raise ValueError(f"{name} names {unknown[0]!r}, which is no label's id or name")
    if not pairs:
        raise ValueError(f"{name} is an empty table")
    return {int(value): known[entry] for value, entry in pairs}


class StatedIds(NamedTuple):
    """What a scorer was told about one kind of array."""

    name: str
    """Of the numbering, or "custom" for a list."""
    label_ids: dict[int, int]
    """For each value of the arrays."""


def stated_ids(
    labels: LabelTable | StrPath | None,
    codings: Mapping[str, Coding],
    label_ids: Callable[[Coding, LabelTable, str], dict[int, int]] = label_ids_of,
) -> tuple[LabelTable, list[StatedIds]]:
    """Resolve a scorer's `labels` and its id arguments, which are given by their names.

    A table that is passed as ids is also the table of labels.
    """
    tables = {each for each in codings.values() if isinstance(each, LabelTable)}
    tables |= set() if labels is None else {label_table(labels)}
    if len(tables) > 1:
        raise ValueError(f"{', '.join(codings)} and labels name different label tables; pass one")
    table = tables.pop() if tables else CITYSCAPES
    return table, [
        StatedIds(
            each
            if isinstance(each, str)
            else "label"
            if isinstance(each, LabelTable)
            else "custom",
            label_ids(each, table, argument),
        )
        for argument, each in codings.items()
    ]
