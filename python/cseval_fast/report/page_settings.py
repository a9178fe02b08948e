"""The parts of the report that come from a sweep's fields: its settings and their curves."""

import re
from collections.abc import Mapping, Sequence
from math import isfinite, isnan, nan
from typing import Any, NamedTuple

from cseval_fast.base.errors import printable
from cseval_fast.base.tables import SPREAD
from cseval_fast.sweeps.analysis import Sweep


class CurvePoint(NamedTuple):
    step: float
    score: float
    spread: float
    """The standard deviation over seeds, or 0 if there is only one."""


class SettingCurve(NamedTuple):
    fields: dict[str, str]
    deviations: str
    points: list[CurvePoint]


class SettingsView:
    """Groups the runs by their fields.

    Attributes:
        by_run: each run's fields as text, by its name as the page shows it.
        choices: the values of each field, in order.
        seed: the field with "seed" in its name, if there is one. Means are taken over it.
        step: the last other field that holds several numbers, if there is one. Curves run along it.
        last: `step`, if its name shows that it counts checkpoints. A learning rate does not.
        rows: one for each setting, at its last checkpoint.
    """

    def __init__(self, sweep: Sweep) -> None:
        values = sweep.field_values()
        self.score = sweep.task.means[0]
        self.by_run = {printable(run): _as_text(own) for run, own in values.items()}
        matched = [own for own in values.values() if own]
        self.choices = {
            field: [printable(str(each)) for each in sorted({own[field] for own in matched})]
            for field in next(iter(matched), {})
        }
        self.seed = next((field for field in self.choices if "seed" in field.lower()), None)
        numeric = (f for f, each in reversed(self.choices.items()) if _are_several_numbers(each))
        self.step = next((field for field in numeric if field != self.seed), None)
        self.setting_fields = [f for f in self.choices if f not in (self.seed, self.step)]
        is_checkpoint = re.search("step|iter|epoch|ckpt|checkpoint", (self.step or "").lower())
        self.last = self.step if is_checkpoint else None
        self.rows = sweep.table(over=self.seed, last=self.last) if self.seed or self.step else []
        self.curves = self._curves(sweep.table(over=self.seed)) if self.step else []

    def fields_of(self, row: Mapping[str, Any]) -> dict[str, str]:
        return _as_text({field: row[field] for field in self.setting_fields if field in row})

    def _curves(self, rows: Sequence[Mapping[str, Any]]) -> list[SettingCurve]:
        curves: dict[object, SettingCurve] = {}
        for row in rows:
            if self.step and self.step in row and not isnan(row[self.score]):
                # Runs with other deviations are not comparable, so they get a curve of their own.
                new = SettingCurve(self.fields_of(row), row.get("deviations", ""), [])
                spread = row.get(self.score + SPREAD, nan)
                point = CurvePoint(
                    float(row[self.step]), row[self.score], 0 if isnan(spread) else spread
                )
                curves.setdefault((*new.fields.values(), new.deviations), new).points.append(point)
        return [curve._replace(points=sorted(curve.points)) for curve in curves.values()]

    @property
    def score_span(self) -> tuple[float, float]:
        """The ends of an axis that holds every curve with its spread."""
        points = [point for curve in self.curves for point in curve.points]
        return min(p.score - p.spread for p in points), max(p.score + p.spread for p in points)


def _as_text(fields: Mapping[str, object]) -> dict[str, str]:
    return {field: printable(str(value)) for field, value in fields.items()}


def _are_several_numbers(texts: Sequence[str]) -> bool:
    try:
        numbers = set(map(float, texts))
    except ValueError:
        return False
    return len(numbers) > 1 and all(map(isfinite, numbers))
