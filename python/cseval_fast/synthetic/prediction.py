"""Imitating a network's output, by painting a scene's polygons again with typical mistakes."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from . import ids
from .polygons import (
    CANVAS_HEIGHT,
    CANVAS_WIDTH,
    Outline,
    SceneObject,
    area,
    ellipse,
    paint,
    roughen,
    subdivide,
)
from .scene import Scene

DEFAULT_QUALITY = 0.5

# For each evaluated class: how often part of an object is mistaken, and for what.
_CONFUSIONS: dict[int, tuple[float, tuple[int, ...]]] = {
    ids.ROAD: (0, ()),
    ids.SIDEWALK: (0.3, (ids.ROAD, ids.ROAD, ids.TERRAIN)),
    ids.BUILDING: (0, ()),
    ids.WALL: (0.55, (ids.BUILDING, ids.FENCE)),
    ids.FENCE: (0.5, (ids.BUILDING, ids.WALL, ids.VEGETATION)),
    ids.POLE: (0.12, (ids.BUILDING, ids.VEGETATION)),
    ids.TRAFFIC_LIGHT: (0.25, (ids.TRAFFIC_SIGN, ids.POLE, ids.BUILDING)),
    ids.TRAFFIC_SIGN: (0.2, (ids.TRAFFIC_LIGHT, ids.BUILDING, ids.BUILDING)),
    ids.VEGETATION: (0.1, (ids.BUILDING,)),
    ids.TERRAIN: (0.45, (ids.VEGETATION, ids.SIDEWALK)),
    ids.SKY: (0, ()),
    ids.PERSON: (0.15, (ids.RIDER, ids.BUILDING, ids.BUILDING)),
    ids.RIDER: (0.7, (ids.PERSON, ids.PERSON, ids.BICYCLE)),
    ids.CAR: (0.06, (ids.TRUCK, ids.BUS, ids.BUILDING)),
    ids.TRUCK: (0.9, (ids.CAR, ids.CAR, ids.BUS, ids.BUILDING)),
    ids.BUS: (0.8, (ids.CAR, ids.TRUCK, ids.TRAIN)),
    ids.TRAIN: (0.9, (ids.BUS, ids.BUILDING, ids.BUILDING)),
    ids.MOTORCYCLE: (0.8, (ids.BICYCLE, ids.CAR)),
    ids.BICYCLE: (0.3, (ids.MOTORCYCLE, ids.PERSON, ids.FENCE)),
}
# A network takes these ignored classes for an evaluated one. Objects of other ignored classes are
# not painted, so what lies behind them shows.
_LOOKALIKES = {
    ids.STATIC: ids.POLE,
    ids.DYNAMIC: ids.FENCE,
    ids.GROUND: ids.SIDEWALK,
    ids.PARKING: ids.ROAD,
    ids.GUARD_RAIL: ids.FENCE,
    ids.BRIDGE: ids.BUILDING,
    ids.POLE_GROUP: ids.POLE,
    ids.CARAVAN: ids.TRUCK,
    ids.TRAILER: ids.CAR,
}
_BLOBS_ABOVE_GROUND = (ids.BUILDING, ids.VEGETATION, ids.FENCE, ids.WALL, ids.POLE, ids.CAR)
_BLOBS_ON_GROUND = (ids.ROAD, ids.SIDEWALK, ids.SIDEWALK, ids.TERRAIN)
_BLOBS_ANYWHERE = (ids.PERSON, ids.TRAFFIC_SIGN, ids.BICYCLE, ids.TRUCK)
# At the default quality, a person or vehicle of this many canvas pixels is missed half of the time.
_HALF_MISSED_AREA = 1050


def make_prediction(
    scene: Scene, seed: int, *, quality: float = DEFAULT_QUALITY
) -> NDArray[np.uint8]:
    """Return label ids for the scene, using only the 19 evaluated classes.

    `quality` runs from 0 (poor) to 1 (right on every evaluated pixel). At the default, a set of
    full-size frames scores about 0.68 IoU and 0.46 iIoU.
    """
    if not 0 <= quality <= 1:
        raise ValueError(f"quality must be between 0 and 1, got {quality}")
    error = (1 - quality) / (1 - DEFAULT_QUALITY)
    # Use a separate random stream, since callers often give a scene and its prediction the same
    # seed.
    rng = np.random.default_rng([seed, 1])
    height, width = scene.labels.shape
    scale = (width / CANVAS_WIDTH, height / CANVAS_HEIGHT)

    fills: list[tuple[Outline, int]] = []
    for item in scene.objects:
        fills.extend(_perceive(rng, item._replace(points=item.points / scale), error))
    fills.extend(_blob(rng) for _ in range(rng.poisson(36 * error)))
    fills.extend(_bonnet_blob(rng) for _ in range(rng.poisson(4 * error)))
    image = Image.new("L", (width, height), ids.BUILDING)
    pred = np.array(paint(image, ((points * scale, label_id) for points, label_id in fills)))
    if error == 0:
        # Subdivided outlines round to slightly different pixels, so a perfect prediction must copy
        # the truth.
        np.copyto(pred, scene.labels, where=np.isin(scene.labels, list(_CONFUSIONS)))
    return pred


def _perceive(rng: Generator, item: SceneObject, error: float) -> Iterator[tuple[Outline, int]]:
    """Yield the outlines and label ids that a network might predict for one object.

    The object may be missed, or be given another class in whole or in part. Small objects suffer
    most. `error` scales all mistakes: 0 gives none, and 1 is the default quality.
    """
    label_id = _LOOKALIKES.get(item.label_id, item.label_id)
    if label_id not in _CONFUSIONS:
        return
    size = area(item.points)
    half_missed = _HALF_MISSED_AREA * (1 if label_id in ids.WITH_INSTANCES else 0.08)
    if rng.random() * (size + half_missed * error) > size:
        return
    points = _past_the_edges(item.points) + rng.normal(0, 1.0 * error, 2)
    points = roughen(rng, points, (45, 1.2 * error), (14, 1.1 * error), (6, 0.8 * error))
    chance, rivals = _CONFUSIONS[label_id]
    if rng.random() >= chance * error:
        yield points, label_id
    elif rng.random() < 2500 * error / (size + 2500):
        yield points, rivals[rng.integers(len(rivals))]
    else:
        yield points, label_id
        yield _part_of(rng, points), rivals[rng.integers(len(rivals))]


def _past_the_edges(points: Outline) -> Outline:
    """Push vertices on the image's edge outwards, so that roughening opens no gap there."""
    limits = np.array([CANVAS_WIDTH, CANVAS_HEIGHT])
    margin = 20
    pushed: Outline = points - margin * (points <= 0) + margin * (points >= limits - 2)
    return pushed


def _part_of(rng: Generator, points: Outline) -> Outline:
    """Return a random part of a shape: a stretch of its outline, closed by a ragged cut."""
    length = max(2, round(len(points) * rng.uniform(0.2, 0.55)))
    stretch = np.roll(points, rng.integers(len(points)), axis=0)[:length]
    there_and_back = subdivide(stretch[[-1, 0]], 7)
    cut = there_and_back[: len(there_and_back) // 2]
    drift = np.cumsum(rng.normal(0, 2.5, cut.shape), axis=0)
    drift -= np.linspace(0, 1, len(cut))[:, None] * drift[-1]
    return np.concatenate([stretch, cut + drift])


def _bonnet_blob(rng: Generator) -> tuple[Outline, int]:
    """Return a stray patch on the ego vehicle, where networks err because training ignores it."""
    x, y = rng.normal(CANVAS_WIDTH / 2, 250), CANVAS_HEIGHT - rng.uniform(10, 50)
    shape = ellipse(x, y, rng.uniform(20, 110), rng.uniform(10, 35))
    return roughen(rng, shape, (20, 4), (4, 0.75)), int(rng.choice((ids.CAR, ids.SIDEWALK)))


def _blob(rng: Generator) -> tuple[Outline, int]:
    """Return a small false positive, usually of a class that is plausible at its height."""
    x, y = rng.uniform(0, CANVAS_WIDTH), rng.normal(430, 130)
    radius = min(rng.lognormal(2.3, 0.55), 35)
    plausible: tuple[int, ...] = _BLOBS_ON_GROUND if y > 520 else _BLOBS_ABOVE_GROUND
    label_id = rng.choice(_BLOBS_ANYWHERE if rng.random() < 0.12 else plausible)
    shape = ellipse(x, y, radius * rng.uniform(0.4, 1.2), radius * rng.uniform(0.7, 1.8))
    return roughen(rng, shape, (20, radius / 6), (5, 0.7)), int(label_id)
