"""Another dataset's classes, from CSV, JSON or a plain list."""

import math
import os
import re
from collections.abc import Callable
from typing import Any

from cseval_fast.base.errors import Problem, Problems, listing, refusal
from cseval_fast.base.files import File, StrPath
from cseval_fast.labels import IGNORE_VALUE, Label, LabelTable
from cseval_fast.labels.label_rows import known_cells, known_columns, table_rows_in
from cseval_fast.labels.table import MAX_CLASS_ID

_MAX_TABLE_BYTES = 1 << 24
_VOID_VALUES = (-1, IGNORE_VALUE, 65535)
_VOID_NAMES = {"void", "ignore", "ignored", "unlabeled", "unlabelled"}

_TRUE = {"true", "yes", "y", "1", "x", "wahr", "vrai"}
_FALSE = {"false", "no", "n", "0", "falsch", "faux"}


def read_labels(path: StrPath) -> LabelTable:
    """Read a label table from a .json file, or from CSV or a list of names under any other name.

    Raises:
        InputError: with every faulty row.
    """
    return labels_in_file(File(os.fspath(path)))


def labels_in_file(file: File) -> LabelTable:
    if os.path.isfile(file.path) and os.path.getsize(file.path) > _MAX_TABLE_BYTES:
        raise refusal(file.path, f"is past the limit of {_MAX_TABLE_BYTES:,} bytes for a table")
    rows = table_rows_in(file)
    cells = [(place, known_cells(row)) for place, row in rows]
    is_numbered = any("id" in known_columns(*row) for _, row in rows)
    has_train_ids = any("train_id" in row for _, row in cells)
    if not is_numbered:
        for position, (_, row) in enumerate(cells):
            row["id"] = row.get("train_id", "") if has_train_ids else str(position)
    # If the train ids run up to 254, then 255 is a class like any other.
    has_254 = any(re.fullmatch(r"254([.,]0+)?", row.get("train_id", "")) for _, row in cells)
    void_train_ids = set(_VOID_VALUES) - ({IGNORE_VALUE} if has_254 else set())
    problems = Problems()
    labels: list[Label] = []
    places: dict[object, str] = {}
    categories: dict[str, str] = {}
    for place, row in cells:
        if "category" in row:  # "Vehicle" and "vehicle" are one category
            row["category"] = categories.setdefault(row["category"].casefold(), row["category"])
        try:
            label = _label(row, void_train_ids, has_train_ids)
            for key in (f"the id {label.id}", f"the name '{label.name}'"):
                if places.setdefault(key, place) != place:
                    raise ValueError(f"{key} is already in {places[key]}; give each its own")
            labels.append(label)
        except ValueError as error:
            problems.append(Problem(file.path, f"{place}: {error}"))
    problems.raise_if_any()
    labels = [label for label in labels if 0 <= label.id <= MAX_CLASS_ID]
    if all(label.ignored for label in labels):
        raise refusal(file.path, "has no class to evaluate")
    table = LabelTable(_with_train_ids(labels, file.path))
    unsized = [label.name for label in table.instance_classes if not label.average_size]
    if 0 < len(unsized) < len(table.instance_classes):
        message = f"gives no average size for {listing(unsized)}"
        raise refusal(file.path, f"{message}; iIoU needs one for every class with instances")
    table.file_name, table.columns = file.name, {column for _, row in cells for column in row}
    return table


def _with_train_ids(labels: list[Label], path: str) -> list[Label]:
    """Return the labels with unambiguous train ids. Two evaluated classes cannot share one."""
    owners: dict[int, str] = {}
    for label in labels:
        if label.train_id is not None and not label.ignored:
            owner = owners.setdefault(label.train_id, label.name)
            if owner != label.name:
                message = f"gives the train id {label.train_id} to '{owner}' and '{label.name}'"
                raise refusal(path, f"{message}; give each its own, or mark one as ignored")
    # An ignored label must not claim the train id of an evaluated one.
    return [
        label._replace(train_id=None) if label.ignored and label.train_id in owners else label
        for label in labels
    ]


def _label(row: dict[str, str], void_train_ids: set[int], has_train_ids: bool) -> Label:
    def cell(column: str, parse: Callable[[str], Any]) -> Any:
        try:
            return parse(row[column]) if column in row else None
        except ValueError as error:
            raise ValueError(f"{column} is '{row[column]}', but must be {error}") from None

    if missing := [column for column in ("id", "name") if not row.get(column)]:
        raise ValueError(f"the {missing[0]} is missing")
    if {"red", "green", "blue"} <= row.keys():
        channels = (cell(channel, _whole_number) for channel in ("red", "green", "blue"))
        row["color"] = " ".join(map(str, channels))
    label_id, train_id = cell("id", _whole_number), cell("train_id", _whole_number)
    ignored = cell("ignored", _boolean)
    if ignored is None and "evaluate" in row:
        ignored = not cell("evaluate", _boolean)
    if ignored is None:
        lacks_train_id = has_train_ids and (train_id is None or train_id in void_train_ids)
        # The id alone does not tell: in a black and white mask, 255 is the object.
        is_void = label_id == IGNORE_VALUE and row["name"].lower() in _VOID_NAMES
        ignored = label_id < 0 or lacks_train_id or is_void
    if not 0 <= label_id <= MAX_CLASS_ID and not (ignored or label_id in _VOID_VALUES):
        raise ValueError(f"the id {label_id} is past the limit of {MAX_CLASS_ID}")
    return Label(
        row["name"],
        label_id,
        None if train_id in void_train_ids else train_id,
        row.get("category"),
        cell("has_instances", _boolean) if "has_instances" in row else "average_size" in row,
        ignored,
        cell("color", _color),
        cell("average_size", _size),
    )


def _whole_number(text: str) -> int:
    # Spreadsheets write 7 as 7.0 or 7,00; 1.000 could be one or a thousand.
    if match := re.fullmatch(r"([-+]?\d+)(?:[.,]00?)?", text):
        return int(match[1])
    raise ValueError("a whole number without separators")


def _boolean(text: str) -> bool:
    word = re.sub(r"[.,]0+$", "", text.lower())
    if word not in _TRUE | _FALSE:
        raise ValueError("true or false")
    return word in _TRUE


def _color(text: str) -> tuple[int, ...]:
    if re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        return tuple(bytes.fromhex(text[1:]))
    channels = tuple(map(int, re.findall(r"\d+", re.sub(r"\.0+\b", "", text))))
    if len(channels) != 3 or max(channels) > 255:
        raise ValueError("#RRGGBB or three numbers from 0 to 255")
    return channels


def _size(text: str) -> float:
    may_be_thousands = re.fullmatch(r"\d{1,3},\d{3}", text)
    if may_be_thousands or not re.fullmatch(r"\d+([.,]\d+)?([eE]\+?\d+)?", text):
        raise ValueError("a number without thousands separators")
    size = float(text.replace(",", "."))
    if not 0 < size < math.inf:
        raise ValueError("above zero")
    return size
