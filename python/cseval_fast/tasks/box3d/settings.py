"""The benchmark's parameters."""

from collections.abc import Iterable
from math import isnan
from typing import NamedTuple

from cseval_fast.base.errors import Problem, Problems

VEHICLES = ("car", "truck", "bus", "train", "motorcycle", "bicycle")
AUTOMATIC = -1.0
"""The working confidence that stands for each class's best threshold."""


class Box3dSettings(NamedTuple):
    """The parameters of the 3D benchmark. The defaults are the official protocol.

    Attributes:
        labels: the classes to score.
        min_iou: the IoU of the 2D boxes that a match must exceed.
        max_depth, step_size: the end and the width of the depth bins, in metres.
        modal: whether the boxes of the visible parts are matched, instead of whole vehicles.
        working_confidence: the score threshold for the similarities; -1 takes each class's best.
        score_steps: the number of steps between the score thresholds 0 and 1.
    """

    labels: tuple[str, ...] = VEHICLES
    min_iou: float = 0.7
    max_depth: int = 100
    step_size: int = 5
    modal: bool = False
    working_confidence: float = AUTOMATIC
    score_steps: int = 50

    def deviations(self) -> list[str]:
        """Return "name=value" for each setting that differs from the official protocol."""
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
    """Check the settings, and convert them to plain types so that equal ones print alike.

    Raises InputError with every invalid setting.
    """
    names = tuple(dict.fromkeys([labels] if isinstance(labels, str) else labels))
    problems = Problems()

    def expect(is_valid: bool, name: str, what: str, value: object) -> None:
        if not is_valid:
            problems.append(Problem(None, f"{name} must be {what}, not {value!r}"))

    are_names = bool(names) and all(isinstance(name, str) for name in names)
    expect(are_names, "the labels (`labels=`)", "names such as 'car'", list(names))
    files = [name for name in map(str, names) if name.lower().endswith((".csv", ".json", ".txt"))]
    expect(not files, "the labels of 3D boxes", "names such as 'car' and no file", ", ".join(files))
    expect(0 <= min_iou <= 1, "the minimum IoU (`min_iou=`)", "from 0 to 1", min_iou)
    expect(not isnan(working_confidence), "the working confidence", "a number", working_confidence)
    for name, count in (
        ("the maximum depth (`max_depth=`)", max_depth),
        ("the step size (`step_size=`)", step_size),
        ("the number of steps", score_steps),
    ):
        expect(count >= 1 and count % 1 == 0, name, "a whole number from 1 up", count)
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
