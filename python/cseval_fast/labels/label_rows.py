"""The rows of a file of classes, in the forms that repositories publish. Cells are still text."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from cseval_fast.base.errors import refusal
from cseval_fast.base.files import File
from cseval_fast.base.text_files import read_json, read_text

# The spellings of each column's heading, in lower case without spaces or punctuation.
_COLUMNS = {
    "name": ("name", "class", "classname", "label", "labelname"),
    "id": ("id", "labelid", "classid", "idx", "index"),
    "train_id": ("trainid",),
    "category": ("category", "supercategory"),
    "has_instances": ("hasinstances", "instances", "isthing"),
    "ignored": ("ignored", "ignore", "ignoreineval", "void"),
    "evaluate": ("evaluate", "evaluated"),
    "color": ("color", "colour", "rgb"),
    "red": ("r", "red"),
    "green": ("g", "green"),
    "blue": ("b", "blue"),
    "average_size": ("averagesize", "avgsize", "avgclasssize"),
}


LabelRow = tuple[str, Mapping[str, Any]]
"""Where the row is, for messages, and its cells by column."""


def table_rows_in(file: File) -> list[LabelRow]:
    if file.name.lower().endswith(".json"):
        return list(_json_rows(file))
    text = read_text(file)
    return _csv_rows(text, file.path) or _listed_rows(text, file.path)


def _json_rows(file: File) -> Iterator[LabelRow]:
    data = read_json(file)
    if isinstance(data, dict) and "label2train" in data:
        data = _visda_entries(data, file.path)
    if isinstance(data, dict):
        data = next(
            (data[k] for k in ("labels", "categories", "classes", "id2label") if k in data), data
        )
    if isinstance(data, dict):  # Its keys are ids, or else names.
        by_id = all(key.lstrip("-").isdecimal() for key in data)
        key_column, value_column = ("id", "name") if by_id else ("name", "id")
        data = [
            {key_column: key} | (value if isinstance(value, dict) else {value_column: value})
            for key, value in data.items()
        ]
    if not isinstance(data, list):
        raise refusal(file.path, "is not a list of labels, each with a name and an id")
    for number, entry in enumerate(data, 1):
        if not isinstance(entry, dict | str):
            raise refusal(file.path, f"entry {number} is neither a name nor an object with one")
        yield f"entry {number}", entry if isinstance(entry, dict) else {"name": entry}


def _visda_entries(data: Mapping[str, Any], path: str) -> list[dict[str, Any]]:
    """VisDA's info.json maps label ids to train ids, and gives those a name and a colour."""
    try:
        names, colors = dict(enumerate(data["label"])), dict(enumerate(data.get("palette", ())))
        return [
            {"id": i, "train_id": train, "name": names[train], "color": colors.get(train)}
            if train in names
            else {"id": i, "name": f"ignored {i}", "ignored": True}
            for i, train in data["label2train"]
        ]
    except (KeyError, TypeError, ValueError):
        raise refusal(
            path, 'needs "label2train" as pairs of ids, and "label" as a list of names'
        ) from None


def _csv_rows(text: str, path: str) -> list[LabelRow]:
    """The rows below a header. Empty if there is no header."""
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t"
        )
        try:
            lines = [(reader.line_num, row) for row in reader if any(map(str.strip, row))]
        except csv.Error as error:
            raise refusal(path, f"is not CSV: {error}") from None
        # Spreadsheets often have a title above the header.
        for start, (_, header) in enumerate(lines[:20]):
            columns = known_columns(*header)
            if "name" in columns and len(columns) > 1:
                for number, row in lines[start + 1 :]:
                    if any(map(str.strip, row[len(header) :])):
                        message = f"line {number} has more cells than the header"
                        raise refusal(path, f"{message}; quote cells that hold '{delimiter}'")
                rows: list[LabelRow] = [
                    (f"line {n}", dict(zip(header, row, strict=False)))
                    for n, row in lines[start + 1 :]
                ]
                if not rows:
                    raise refusal(path, "has a header, but no class below it")
                if not columns.keys() & {"id", "train_id"}:
                    _refuse_unknown_ids(rows, path)
                return rows
    return []


def _refuse_unknown_ids(rows: Sequence[LabelRow], path: str) -> None:
    """Classes are numbered by their position only if no column could be holding their ids."""
    for column in rows[0][1]:
        cells = [row.get(column, "").strip() for _, row in rows]
        is_numbering = all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)
        if column.strip() and is_numbering and not known_columns(column):
            raise refusal(
                path, f"has no column 'id'; rename '{column}' if it holds the ids, or remove it"
            )


_GAP = r"\s*[,;\s]\s*"
_RGB = rf"(?P<color>\d+{_GAP}\d+{_GAP}\d+)"
# A name has a letter. The pattern looks for the first one, or a long line would take seconds.
_NAME = r"(?P<name>(?:[^\w,;\t]|\d)*[^\W\d][^,;\t]*?)"
# The first form that fits every line is taken. They are "road 128 64 128", "128 64 128 road",
# "0: road", "0 road", "road: 0", and a name with no number set off from it.
_LINE_FORMS = (
    rf"{_NAME}{_GAP}{_RGB}",
    rf"{_RGB}{_GAP}{_NAME}",
    r"(?P<id>-?\d+)\s*:\s*(?P<name>.+)",
    rf"(?P<id>-?\d+){_GAP}{_NAME}",
    rf"{_NAME}\s*[:,;\t]\s*(?P<id>-?\d+)",
    r"(?!.*[,;:|\t]\s*-?\d)(?!-?\d+[,;:|\s])(?P<name>[^;|\t]+)",
)
# A heading is no class, and nor is the entry that labelme numbers -1.
_NO_CLASS = r"(names?|class(es)?|labels?):?|__ignore__"


def _listed_rows(text: str, path: str) -> list[LabelRow]:
    """One class a line, with no header: a name, alone or with its id or its colour."""
    # Spreadsheets put quotes around cells, and separators after the last one.
    cleaned = (line.replace('"', "").strip().rstrip(",; ") for line in text.splitlines())
    lines = [(f"line {n}", line) for n, line in enumerate(cleaned, 1) if not line.startswith("#")]
    filled = [(place, line) for place, line in lines if line]
    if filled and re.fullmatch(_NO_CLASS, filled[0][1], re.IGNORECASE):
        del filled[0]
    for form in _LINE_FORMS:
        found = [(place, re.fullmatch(form, line)) for place, line in filled]
        if found and all(each for _, each in found):
            span = lines.index(filled[-1]) - lines.index(filled[0]) + 1
            if "<id>" not in form and span > len(filled):
                message = "has an empty line among its names, which may or may not take an id"
                raise refusal(path, f"{message}; remove it, or give each name its id")
            cells = ((place, each.groupdict()) for place, each in found if each)
            return [(place, row | {"name": row["name"].strip("' ")}) for place, row in cells]
    remedy = "give it a header row with the columns 'id' and 'name', or one name a line"
    raise refusal(path, f"is no list of classes in a known form; {remedy}")


@lru_cache
def known_columns(*headings: str) -> Mapping[str, str]:
    """Return the heading of each column that we know, under our name for that column."""
    by_spelling = {re.sub(r"[\W_]", "", heading.lower()): heading for heading in headings}
    # The order is reversed so that the first of a column's spellings wins.
    return {
        column: by_spelling[spelling]
        for column, spellings in _COLUMNS.items()
        for spelling in reversed(spellings)
        if spelling in by_spelling
    }


def known_cells(row: Mapping[str, Any]) -> dict[str, str]:
    """Return the row's filled cells under our names for their columns, and drop the others."""
    columns = known_columns(*(heading for heading, value in row.items() if value is not None))
    return {name: text for name, heading in columns.items() if (text := str(row[heading]).strip())}
