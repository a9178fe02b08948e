"""Plots one score of a table against one of its other columns."""

from math import isfinite, isnan, nan
from typing import Any

from cseval_fast.base.errors import listing, refusal
from cseval_fast.base.extras import new_figure, plain_label
from cseval_fast.base.score_names import class_of, paper_heading
from cseval_fast.base.table_cells import SPREAD, Rows, column_names, is_ranked, score_names
from cseval_fast.base.table_layout import natural_key

_MARKERS = "os^Dv<>"


def _lines(rows: Rows, x: str, others: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Group the rows into lines by the columns in `others`, and name each line."""
    varying = [c for c in others if len({row.get(c) for row in rows}) > 1]
    lines: dict[str, list[dict[str, Any]]] = {}
    for row in sorted(rows, key=lambda row: [natural_key(row.get(c)) for c in [*varying, x]]):
        values = ((c, row[c]) for c in varying if row.get(c) not in (None, ""))
        name = ", ".join(v if isinstance(v, str) else f"{c} {v}" for c, v in values)
        lines.setdefault(name, []).append(row)
    return lines


def plotted(rows: Rows, x: str, score: str | None, lines: list[str] | None, axes: Any) -> Any:
    """Return the figure of `Table.plot`, which describes the arguments."""
    scores = dict.fromkeys(score_names(rows))
    labels = [name for name in column_names(rows) if name not in scores]
    score = score or next(iter(scores), "")
    if score not in scores:
        raise refusal(None, f"there is no score '{score}'; choose from {listing(scores, 12)}")
    if unknown := [name for name in [x, *(lines or ())] if name not in labels]:
        message = f"there is no field '{unknown[0]}'; choose from {listing(labels, 12)}"
        raise refusal(None, f"{message}, or name the fields with `fields=`")
    rows = [row for row in rows if row.get(x) not in (None, "") and not isnan(row.get(score, nan))]
    if not rows:
        raise refusal(None, f"no run has a value of {score}; choose another score")
    if lines is None:
        lines = [c for c in labels if c not in ("run", "runs", "frames", "instances")]
    common_notes = {row.get("deviations") for row in rows}
    # A run that was scored unlike the others gets its own line, but one with a caution does not.
    rows = [row | {"deviations": None} if is_ranked(row) else row for row in rows]
    groups = _lines(rows, x, [c for c in dict.fromkeys([*lines, "deviations"]) if c != x])
    if any(len({row[x] for row in line}) < len(line) for line in groups.values()):
        message = f"several rows of one line have the same {x}; tell them apart with `fields=`"
        raise refusal(None, f"{message} or `lines=`")

    values = sorted({row[x] for row in rows}, key=natural_key)
    is_numeric = all(isfinite(natural_key(value)[0]) for value in values)
    axes = axes or new_figure(figsize=(6, 3.6)).subplots()
    handles = []
    for index, line in enumerate(groups.values()):
        means = [100 * row[score] for row in line]
        spreads = [100 * row.get(score + SPREAD, nan) for row in line]
        style = {"marker": _MARKERS[index % len(_MARKERS)], "markersize": 4}
        if is_numeric:
            places = [float(row[x]) for row in line]
        else:  # Points of one category stand side by side, and nothing joins the categories.
            shift = 0.5 * ((index + 0.5) / len(groups) - 0.5)
            places = [values.index(row[x]) + shift for row in line]
            style["linestyle"] = "none"
        (handle,) = axes.plot(places, means, **style)
        handles.append(handle)
        color = handle.get_color()
        axes.errorbar(places, means, spreads, fmt="none", color=color, capsize=2, elinewidth=0.8)
    if not is_numeric:
        slant = {"rotation": 30, "ha": "right"} if len("".join(map(str, values))) > 40 else {}
        axes.set_xticks(range(len(values)), list(map(plain_label, values)), **slant)
        axes.set_xlim(-0.5, len(values) - 0.5)
    elif all(isinstance(value, int) for value in values):
        axes.locator_params(axis="x", integer=True)
    title = f"{score if class_of(score) else paper_heading(score)} (%)"
    if any(not isnan(row.get(score + SPREAD, nan)) for row in rows):
        title += ", mean ± std."
    axes.set(xlabel=plain_label(x), ylabel=plain_label(title))
    axes.grid(alpha=0.3)
    if len(groups) > 1:
        # Older versions of matplotlib drop a label that starts with an underscore.
        names = [f" {plain_label(name or 'complete runs')}" for name in groups]
        axes.legend(handles, names, fontsize="small", ncols=1 + len(groups) // 10)
    if len(common_notes) == 1 and any(common_notes):
        axes.set_title(plain_label(*common_notes), fontsize="small", wrap=True)
    return axes.figure
