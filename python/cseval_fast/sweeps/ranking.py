"""Merging and ordering a table's rows, so that only runs that were scored alike ever meet."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from math import fsum, inf, isnan, nan, sqrt
from typing import Any, NamedTuple

from cseval_fast.base.errors import refusal
from cseval_fast.base.findings import CAUTION
from cseval_fast.base.tables import SPREAD, UNRANKED, Table
from cseval_fast.sweeps.records import Record


class Standing(NamedTuple):
    """How a run was scored. Runs are averaged and ranked together only if this is equal."""

    frames: int
    frames_digest: str
    deviations: tuple[str, ...]


class Entry(NamedTuple):
    """A row of a table, with the standing of its runs."""

    row: dict[str, Any]
    standing: Standing


def standing_of(record: Record) -> Standing:
    # A record lists cautions among its deviations, but such a run followed the official rules.
    cautions = [each[1] for each in record.details.get("findings", ()) if each[0] == CAUTION]
    deviations = tuple(each for each in record.deviations if each not in cautions)
    return Standing(record.frames, record.frames_digest, deviations)


def in_order(standings: Iterable[Standing]) -> list[Standing]:
    """Order the standings by most frames, then by fewest deviations, then by most runs."""
    runs = Counter(standings)
    return sorted(runs, key=lambda each: (-each.frames, len(each.deviations), -runs[each], each))


def ranking_value(score: float) -> float:
    """Return the score in a form that ranks an undefined one last."""
    return -inf if isnan(score) else score


def add_deviation(row: dict[str, Any], text: str) -> None:
    row["deviations"] = "; ".join(filter(None, [row.get("deviations"), text]))


def ranked(entries: list[Entry], standings: list[Standing]) -> Table:
    """Sort each slice by the first score. Rows of all but the first standing follow, marked."""
    slices = list(dict.fromkeys(row.get("slice") for row, _ in entries))
    places = {standing: place for place, standing in enumerate(standings)}

    def position(entry: Entry) -> tuple[int, int, float]:
        first = next((value for value in entry.row.values() if isinstance(value, float)), nan)
        return slices.index(entry.row.get("slice")), places[entry.standing], -ranking_value(first)

    for row, standing in entries:
        if places[standing]:
            if not standing.deviations:
                add_deviation(row, "other frames")
            add_deviation(row, UNRANKED)
    return Table(row for row, _ in sorted(entries, key=position))


def group_names(full_names: Mapping[str, str], pattern: str) -> dict[str, str]:
    """Map each run to the name of the group in which the regular expression puts it."""
    try:
        expression = re.compile(pattern)
    except re.error as error:
        message = f"'{pattern}' is not a regular expression: {error}"
        raise refusal(None, f"{message}; correct `group=`") from None
    if not any(map(expression.search, full_names.values())):
        raise refusal(None, rf"'{pattern}' is in no run's name; give one such as '_seed\d+'")
    groups = {}
    for run, name in full_names.items():
        if found := expression.search(name):
            name = " ".join(found.groups("")) if expression.groups else expression.sub("", name)
        groups[run] = name.strip("/") or "all"
    return groups


def merged(entries: list[Entry], groups: Mapping[str, str], fields: Iterable[str]) -> list[Entry]:
    """Merge the rows of each group into their mean and standard deviation.

    `groups` names each run's group. The count of runs follows the columns in `fields`.
    """
    members: dict[tuple[str, Standing, Hashable], list[dict[str, Any]]] = {}
    for row, standing in entries:
        # A run without fields is never merged into a setting that happens to have its name.
        kind = row.get("slice"), any(field in row for field in fields)
        members.setdefault((groups[row["run"]], standing, kind), []).append(row)
    result = []
    for (name, standing, _), rows in members.items():
        row = {"run": name, **dict.fromkeys(f for f in fields if f in rows[0]), "runs": len(rows)}
        for column in Table(rows).columns[1:]:
            values = [each[column] for each in rows if column in each]
            if isinstance(values[0], float):
                row[column], row[column + SPREAD] = _mean_and_deviation(values)
            else:
                distinct = list(dict.fromkeys(values))
                row[column] = "; ".join(map(str, distinct)) if len(distinct) > 1 else distinct[0]
        result.append(Entry(row, standing))
    return result


def _mean_and_deviation(values: list[float]) -> tuple[float, float]:
    """Leave out undefined scores. `statistics.stdev` is too slow for a large sweep."""
    defined = [value for value in values if not isnan(value)]
    if len(defined) < 2:
        return (defined[0] if defined else nan), nan
    if min(defined) == max(defined):
        return defined[0], 0.0
    mean = fsum(defined) / len(defined)
    return mean, sqrt(fsum((value - mean) ** 2 for value in defined) / (len(defined) - 1))
