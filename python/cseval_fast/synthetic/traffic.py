"""The people and vehicles in a street."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from . import ids
from .polygons import CANVAS_WIDTH, Outline, SceneObject, roughen
from .street import FOCAL_LENGTH, Street


def _silhouette(half_widths: list[float], heights: list[float]) -> Outline:
    """Make a symmetric outline from its right half, which is listed from the top down.

    The outline is about one unit wide and high, and stands on (0, 0).
    """
    half = np.column_stack([half_widths, np.negative(heights)])
    return np.concatenate([half, half[::-1] * (-1, 1)])


_FIGURE = _silhouette(
    [0.08, 0.17, 0.12, 0.38, 0.5, 0.47, 0.32, 0.3, 0.28, 0.38, 0.13, 0.1, 0.02],
    [1, 0.95, 0.86, 0.8, 0.62, 0.46, 0.48, 0.28, 0.06, 0, 0, 0.22, 0.42],
)
_CAR = _silhouette(
    [0.2, 0.33, 0.42, 0.5, 0.5, 0.45, 0.48, 0.47, 0.44, 0.34, 0.31],
    [1, 0.96, 0.7, 0.72, 0.65, 0.62, 0.45, 0.15, 0, 0, 0.13],
)
_COACH = _silhouette(
    [0.4, 0.47, 0.48, 0.53, 0.53, 0.49, 0.49, 0.44, 0.32, 0.3],
    [1, 0.96, 0.75, 0.74, 0.62, 0.6, 0.12, 0, 0, 0.09],
)
_CYCLE = _silhouette(
    [0.1, 0.3, 0.3, 0.2, 0.42, 0.5, 0.45, 0.3, 0.15, 0.08],
    [0.8, 1, 0.9, 0.66, 0.58, 0.33, 0.1, 0, 0.1, 0.28],
)


class _Kind(NamedTuple):
    """How often a class appears, what it looks like and where it stands. Lengths are in metres."""

    frequency: float
    silhouette: Outline
    widths: tuple[float, float]  # The width seen end on, and seen obliquely.
    height: float
    min_distance: float
    offsets: tuple[float, float]  # The sideways range: 0 is straight ahead, and 1 is the kerb.


_KINDS = {
    ids.PERSON: _Kind(33, _FIGURE, (0.5, 0.75), 1.72, 12, (0.7, 2.8)),
    ids.RIDER: _Kind(5, _FIGURE, (0.55, 0.8), 1.35, 12, (0.5, 1.6)),
    ids.CAR: _Kind(42, _CAR, (1.8, 3.4), 1.5, 11, (0.1, 2.4)),
    ids.TRUCK: _Kind(1.5, _COACH, (2.4, 4.5), 3.0, 18, (0.2, 2)),
    ids.BUS: _Kind(1.5, _COACH, (2.6, 6), 3.1, 18, (0.2, 2)),
    ids.CARAVAN: _Kind(0.25, _COACH, (2.2, 4), 2.5, 26, (1, 2)),
    ids.TRAILER: _Kind(0.25, _COACH, (1.6, 3), 1.4, 20, (1, 2)),
    ids.TRAIN: _Kind(1.2, _COACH, (3, 9), 3.4, 22, (0.8, 2)),
    ids.MOTORCYCLE: _Kind(2.5, _CYCLE, (0.8, 1.9), 1.2, 12, (0.8, 2)),
    ids.BICYCLE: _Kind(8, _CYCLE, (0.6, 1.7), 1.05, 12, (0.9, 2.4)),
}
_FREQUENCIES = np.array([kind.frequency for kind in _KINDS.values()])
_FARTHEST = 105
_GROUPED = (ids.PERSON, ids.CAR, ids.BICYCLE)


def traffic(rng: Generator, street: Street) -> Iterator[tuple[float, SceneObject]]:
    """Yield instances and groups, each with its distance from the camera."""
    count = 2 + round(64 * rng.beta(1.8, 1.9))
    for label_id in rng.choice(list(_KINDS), count, p=_FREQUENCIES / _FREQUENCIES.sum()).tolist():
        kind = _KINDS[label_id]
        distance = kind.min_distance * (_FARTHEST / kind.min_distance) ** rng.beta(1.9, 1.15)
        x, y = _place(rng, street, kind, distance)
        scale = FOCAL_LENGTH / distance
        if label_id == ids.RIDER:
            mount = ids.BICYCLE if rng.random() < 0.8 else ids.MOTORCYCLE
            yield distance, SceneObject(mount, False, _body(rng, _KINDS[mount], x, y, scale))
            y -= 0.4 * scale
        yield distance, SceneObject(label_id, False, _body(rng, kind, x, y, scale))
    for label_id in rng.choice(_GROUPED, rng.poisson(0.6)).tolist():
        distance = rng.uniform(45, 90)
        kind = _KINDS[label_id]
        x, y = _place(rng, street, kind, distance)
        row = kind._replace(silhouette=_COACH, widths=(3, 6))
        yield distance, SceneObject(label_id, True, _body(rng, row, x, y, FOCAL_LENGTH / distance))


def _place(rng: Generator, street: Street, kind: _Kind, distance: float) -> tuple[float, float]:
    """Choose the pixel at which an object at this distance touches the ground."""
    # Far objects spread into side streets; they would all hide each other otherwise.
    spread = max(1, distance / 26)
    offset = street.kerb(rng.choice((-1, 1))) * rng.uniform(*kind.offsets) * spread
    x, y = street.project(offset, distance)
    return (x if 0 < x < CANVAS_WIDTH else rng.uniform(30, CANVAS_WIDTH - 30)), y


def _body(rng: Generator, kind: _Kind, x: float, y: float, scale: float) -> Outline:
    """Return the outline of an object that stands at (x, y). `scale` is in pixels per metre."""
    width = scale * rng.uniform(*kind.widths)
    height = scale * kind.height * rng.uniform(0.9, 1.1)
    points = kind.silhouette * (width, height) + (x, y)
    points += rng.normal(0, 0.022 * min(width, height), points.shape)
    return roughen(rng, points, (16, 0.6))
