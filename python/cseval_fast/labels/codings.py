"""What the values of an array mean, as its owner states it."""

from collections.abc import Iterable, Mapping
from typing import Any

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
