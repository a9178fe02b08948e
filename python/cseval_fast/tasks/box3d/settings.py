"""The benchmark's parameters."""

from collections.abc import Iterable
from math import isnan
from typing import NamedTuple

from cseval_fast.base.errors import Problem, Problems

VEHICLES = ("car", "truck", "bus", "train", "motorcycle", "bicycle")
AUTOMATIC = -1.0


class Box3dSettings(NamedTuple):
    """The defaults are the official protocol."""

    labels: tuple[str, ...] = VEHICLES
    min_iou: float = 0.7
    max_depth: int = 100
    step_size: int = 5
    modal: bool = False
    working_confidence: float = AUTOMATIC
    score_steps: int = 50
    """Between the thresholds 0 and 1."""

    def deviations(self) -> list[str]:
        is_reordered = set(self.labels) == set(VEHICLES)
        settings = self._replace(labels=VEHICLES) if is_reordered else self
        return [
            f"{name}={' '.join(value) if name == 'labels' else value}"
            for name, value in settings._asdict().items()
            if value != self._field_defaults[name]
        ]


OFFICIAL = Box3dSettings()


def checked_settings(
    labels: Iterable[str],
    min_iou: float,
    max_depth: int,
    step_size: int,
    modal: bool,
    working_confidence: float,
    score_steps: int = OFFICIAL.score_steps,
) -> Box3dSettings:
    """In plain types, so that equal settings print alike. Raises InputError."""
    names = tuple(dict.fromkeys([labels] if isinstance(labels, str) else labels))
    problems = Problems()

    def expect(is_valid: bool, name: str, what: str, value: object) -> None:
        if not is_valid:
            problems.append(Problem(None, f"{name} must be {what}, not {value!r}"))

    are_names = bool(names) and all(isinstance(name, str) for name in names)
    expect(are_names, "the labels", "names such as 'car'", list(names))
    files = [name for name in map(str, names) if name.lower().endswith((".csv", ".json", ".txt"))]
    expect(not files, "the labels of 3D boxes", "names such as 'car' and no file", ", ".join(files))
    expect(0 <= min_iou <= 1, "the minimum IoU", "from 0 to 1", min_iou)
    expect(not isnan(working_confidence), "the working confidence", "a number", working_confidence)
    counts = {"maximum depth": max_depth, "step size": step_size, "number of steps": score_steps}
    for name, count in counts.items():
        expect(count >= 1 and count % 1 == 0, f"the {name}", "a whole number from 1 up", count)
    problems.raise_if_any()
    return Box3dSettings(
        tuple(map(str, names)),
        float(min_iou),
        int(max_depth),
        int(step_size),
        bool(modal),
        float(working_confidence),
        int(score_steps),
    )
