"""Shows a result in a notebook."""

from collections.abc import Mapping
from typing import Any

from cseval_fast.base.extras import data_frame
from cseval_fast.base.table_formats import as_html
from cseval_fast.base.terminal import plural
from cseval_fast.tasks.result import Result, finding_lines


def _class_rows(result: Result) -> list[dict[str, Any]]:
    """Return each class's scores and counts, without its curves."""

    def numbers(scores: Any) -> dict[str, Any]:
        fields: Mapping[str, Any] = scores._asdict()
        return {name: value for name, value in fields.items() if isinstance(value, int | float)}

    return [{"class": name, **numbers(scores)} for name, scores in result.per_class.items()]


def result_frame(result: Result) -> Any:
    frame = data_frame(_class_rows(result) or {"class": []}).set_index("class")
    frame.attrs.update(means=result.means(), deviations=result.deviations)
    return frame


def result_html(result: Result) -> str:
    notes = [f"Scores are in percent, on {plural(result.frames, 'frame')}.", *finding_lines(result)]
    if result.outdated:
        notes.append(f"Outdated: {result.outdated}.")
    means = as_html([result.means() | result.further_means()], 2, notes, bold=False)
    return means + as_html(_class_rows(result), 2, bold=False)
