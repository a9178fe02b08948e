"""Shows a comparison in a notebook."""

from typing import Any

from cseval_fast.base.extras import data_frame
from cseval_fast.base.table_formats import as_html
from cseval_fast.sweeps.comparing import Comparison


def _rows(comparison: Comparison) -> list[dict[str, Any]]:
    marked = set(comparison.marked)
    return [
        {"score": name, **each._asdict(), "marked": name in marked}
        for name, each in comparison.scores.items()
    ]


def comparison_frame(comparison: Comparison) -> Any:
    frame = data_frame(_rows(comparison)).set_index("score")
    frame.attrs.update(
        level=comparison.level, deviations=comparison.deviations, notes=comparison.notes
    )
    return frame


def comparison_html(comparison: Comparison) -> str:
    notes = [
        "Scores are in percent. The difference is b - a, and its "
        f"{100 * comparison.level:g}% interval runs from low to high.",
        *(f"{side}: {note}" for side, each in comparison.deviations.items() for note in each),
        *comparison.notes,
        *comparison.measures,
    ]
    rows = [row | {"marked": "*" if row["marked"] else ""} for row in _rows(comparison)]
    return as_html(rows, 2, notes, bold=False)
