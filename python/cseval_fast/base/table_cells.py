"""The cells of a table as a reader sees them, before any format adds its markup."""

from collections.abc import Callable, Sequence
from math import inf, isnan, nan
from typing import Any, NamedTuple

from cseval_fast.base.errors import printable
from cseval_fast.base.terminal import percent

Rows = Sequence[dict[str, Any]]

SPREAD = "_std"
"""A column with this ending holds the standard deviation of the column without it."""
UNRANKED = "not ranked"
"""A row with this among its deviations was scored unlike the others, and is never the best."""

_NO_LABELS = ("runs", "frames", "instances", "deviations")
_NEITHER_GOOD_NOR_BAD = "errors_near_boundary"
"""This score says where errors lie, so no value of it is the best."""


class TableCell(NamedTuple):
    text: str
    spread: str = ""
    is_best: bool = False

    def marked_up(self, escaped: Callable[[str], str], bold: str, plus_minus: str) -> str:
        """Return the cell in one format. The best score replaces the `%s` in `bold`."""
        text = bold % self.text if self.is_best else escaped(self.text)
        return f"{text}{plus_minus}{self.spread}" if self.spread else text


class TableColumn(NamedTuple):
    name: str
    is_text: bool
    cells: list[TableCell]


def column_names(rows: Rows) -> list[str]:
    """Return the names of all columns but the standard deviations, which go with their scores."""
    names = dict.fromkeys(column for row in rows for column in row)
    return [c for c in names if not (c.endswith(SPREAD) and c.removesuffix(SPREAD) in names)]


def score_names(rows: Rows) -> list[str]:
    """Return the names of the columns that hold scores."""
    return [c for c in column_names(rows) if any(isinstance(row.get(c), float) for row in rows)]


def is_ranked(row: dict[str, Any]) -> bool:
    """Return whether the row competes with the others for the best score."""
    return UNRANKED not in str(row.get("deviations", "")).split("; ")


def labels_of(row: dict[str, Any]) -> dict[str, str]:
    """Return the texts by which a row can be named, by their columns: its run, fields and slice."""
    return {k: str(v) for k, v in row.items() if not isinstance(v, float) and k not in _NO_LABELS}


def is_named_by_fields(row: dict[str, Any]) -> bool:
    """Return whether the name of the row's run only repeats its fields, as a setting's does."""
    fields = {text for column, text in labels_of(row).items() if column not in ("run", "slice")}
    return "run" in row and fields.issuperset(str(row["run"]).split("/"))


def shown_columns(rows: Rows, decimals: int) -> list[TableColumn]:
    """Format the columns that say something. Each slice has its own best value of each score."""
    if decimals < 0:
        raise ValueError(f"decimals must be 0 or more, not {decimals}")
    best: dict[tuple[str, Any], float] = {}
    for row in filter(is_ranked, rows):
        for name, value in row.items():
            place = name, row.get("slice")
            has_best = isinstance(value, float) and not name.startswith(_NEITHER_GOOD_NOR_BAD)
            if has_best and value > best.get(place, -inf):
                best[place] = value

    def cell(row: dict[str, Any], name: str) -> TableCell:
        value = row.get(name)
        if not isinstance(value, float):
            return TableCell("" if value is None else printable(str(value)))
        spread = row.get(name + SPREAD, nan)
        return TableCell(
            percent(value, decimals),
            "" if isnan(spread) else percent(spread, decimals),
            is_ranked(row) and value == best.get((name, row.get("slice"))),
        )

    names = column_names(rows)
    if rows and all(map(is_named_by_fields, rows)):
        names.remove("run")
    columns = [
        TableColumn(
            printable(name),
            any(isinstance(row.get(name), str) for row in rows),
            [cell(row, name) for row in rows],
        )
        for name in names
        if not all(_is_empty(row.get(name)) for row in rows)
    ]
    return columns or [TableColumn("run", False, [])]


def _is_empty(value: Any) -> bool:
    return value is None or value == "" or (isinstance(value, float) and isnan(value))


def marked_up_rows(
    columns: Sequence[TableColumn], escaped: Callable[[str], str], bold: str, plus_minus: str
) -> list[Sequence[str]]:
    """Return the header and then each row, with a format's markup."""
    texts = (
        [escaped(name), *(cell.marked_up(escaped, bold, plus_minus) for cell in cells)]
        for name, _, cells in columns
    )
    return list(zip(*texts, strict=True))
