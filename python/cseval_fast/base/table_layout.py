"""Chooses, orders and renames the rows and columns of a table."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from math import inf, isnan
from typing import Any

from cseval_fast.base.errors import listing, refusal
from cseval_fast.base.score_names import MEAN_OF, class_of, subset_of
from cseval_fast.base.table_cells import (
    SPREAD,
    Rows,
    column_names,
    is_named_by_fields,
    is_ranked,
    labels_of,
    score_names,
)

_ABOUT_A_SLICE = ("slice", "frames", "instances")


def with_columns(rows: Rows, wanted: Iterable[str]) -> Rows:
    """Keep the `wanted` columns, in that order. A name may have wildcards.

    If only scores are named, the other columns stay in front. Slices and deviations always stay.
    """
    known, scores = dict.fromkeys(column_names(rows)), set(score_names(rows))
    chosen: list[str] = []
    for pattern in wanted:
        found = [pattern] if pattern in known else [c for c in known if fnmatchcase(c, pattern)]
        if not found:
            raise refusal(None, f"the table has no column '{pattern}'; it has {listing(known, 12)}")
        chosen += found
    if scores.issuperset(chosen):
        chosen = [c for c in known if c not in scores and c != "deviations"] + chosen
    elif "slice" not in chosen:
        chosen.insert(0, "slice")
    kept = [name for column in [*chosen, "deviations"] for name in (column, column + SPREAD)]
    return [{name: row[name] for name in kept if name in row} for row in rows]


def class_columns(rows: Rows, score: str | None) -> list[str]:
    """Return the columns of each class's `score`, and then those of its means."""
    names = score_names(rows)
    of_classes = {name: parts[0] for name in names if (parts := class_of(name))}
    offered = list(dict.fromkeys(of_classes.values()))
    score = score or next(iter(offered), "score")
    if score not in offered:
        choices = f"; choose {listing(offered, 8)}" if offered else ""
        raise refusal(None, f"the table has no {score} for each class{choices}")
    subsets = {name: each for name in names if (each := subset_of(name)) and each[0] == score}
    # With several subsets of `void_except`, each has its own columns. Only the first's are shown.
    repeats = tuple(f"_{subset}" for _, _, subset in list(subsets.values())[1:])
    classes = [c for c, each in of_classes.items() if each == score and not c.endswith(repeats)]
    return classes + [name for name in names if name == MEAN_OF[score] or name in subsets]


def with_rows(rows: Rows, wanted: Iterable[str]) -> Rows:
    """Keep the rows that have one of the `wanted` names, in the order of those names."""
    chosen: dict[int, dict[str, Any]] = {}
    for name in map(str, wanted):
        found = {index: row for index, row in enumerate(rows) if name in labels_of(row).values()}
        if not found:
            known = listing(
                dict.fromkeys(text for row in rows for text in labels_of(row).values()), 12
            )
            raise refusal(None, f"the table has no row '{name}'; it has {known}")
        chosen |= found
    return list(chosen.values())


def natural_key(value: Any) -> tuple[float, list[Any]]:
    """Return a key that sorts numbers by value, and then text, with run9 before run10."""
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = inf
    parts = re.split(r"(\d+)", str(value))
    words = [int(part) if index % 2 else part for index, part in enumerate(parts)]
    return inf if isnan(number) else number, words


def sorted_by(rows: Rows, column: str) -> Rows:
    """Sort by a score, best first within each slice, or by another column, in rising order."""
    if column not in (known := column_names(rows)):
        raise refusal(None, f"there is no column '{column}' to sort by; use {listing(known, 12)}")
    if column not in score_names(rows):
        return sorted(rows, key=lambda row: natural_key(row.get(column)))
    slices = list(dict.fromkeys(row.get("slice") for row in rows))

    def rank(row: dict[str, Any]) -> tuple[int, bool, float]:
        score = row.get(column, -inf)
        return slices.index(row.get("slice")), not is_ranked(row), inf if isnan(score) else -score

    return sorted(rows, key=rank)


def renamed(rows: Rows, names: Mapping[str, str]) -> Rows:
    """Replace the names of rows and columns."""
    columns = column_names(rows)
    known = {*columns, *(text for row in rows for text in labels_of(row).values())}
    if unknown := [name for name in names if name not in known]:
        raise refusal(None, f"the table has no row or column {listing(map(repr, unknown))}")
    if fixed := names.keys() & {"slice", "deviations"}:  # They decide which scores are bold.
        raise refusal(None, f"the column {listing(sorted(fixed))} cannot be renamed")
    headings = {c + end: names.get(c, c) + end for c in columns for end in ("", SPREAD)}
    if len(set(headings.values())) < len(headings):
        raise refusal(None, "two columns would have the same name; give each its own")

    def renamed_row(row: dict[str, Any]) -> dict[str, Any]:
        labels = {column: names[text] for column, text in labels_of(row).items() if text in names}
        if is_named_by_fields(row) and "run" not in labels:
            labels["run"] = "/".join(names.get(part, part) for part in str(row["run"]).split("/"))
        return {headings[column]: value for column, value in (row | labels).items()}

    return list(map(renamed_row, rows))


def pivoted(rows: Rows, overall: Rows) -> Rows:
    """Merge the rows of each run's slices into one. The `overall` rows give the slice "all"."""
    if not all("slice" in row for row in rows):
        raise refusal(None, "the table has no slices to turn into columns; add `by=`")
    scores = score_names(rows)
    all_rows = [*rows, *(row | {"slice": "all"} for row in overall)]
    slices = list(dict.fromkeys(row["slice"] for row in all_rows))

    def about(row: dict[str, Any]) -> tuple[tuple[str, Any], ...]:
        facts = ((k, v) for k, v in row.items() if not isinstance(v, float))
        return tuple((k, v) for k, v in facts if k not in _ABOUT_A_SLICE)

    # The overall rows come first here, so that their ranking is the table's.
    runs: dict[Any, dict[str, Any]] = {about(row): {} for row in [*overall, *rows]}
    for row in all_rows:
        runs[about(row)][row["slice"]] = row
    merged = []
    for facts, parts in runs.items():
        row = dict(facts)
        for name in slices:
            for score in scores:
                heading, part = name if len(scores) == 1 else f"{name} {score}", parts.get(name, {})
                if heading in row:  # A slice, such as a city, may be named like another column.
                    heading += " (slice)"
                row[heading] = part.get(score, float("nan"))
                if score + SPREAD in part:
                    row[heading + SPREAD] = part[score + SPREAD]
        if "deviations" in row:
            row["deviations"] = row.pop("deviations")
        merged.append(row)
    return merged
