"""The fixed parts of a street: ground, buildings, plants, street furniture, the camera's car."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from . import ids
from .polygons import CANVAS_HEIGHT as HEIGHT
from .polygons import CANVAS_WIDTH as WIDTH
from .polygons import Outline, SceneObject, box, ellipse, outline, region, roughen

CAMERA_HEIGHT = 1.25
FOCAL_LENGTH = 2260.0


@dataclass(frozen=True)
class Street:
    """A straight street seen by a pinhole camera. Pixels are the canvas's; lengths are metres."""

    vanishing_x: float
    horizon: float
    kerbs: tuple[float, float]
    clutter: float

    @classmethod
    def random(cls, rng: Generator) -> "Street":
        return cls(
            vanishing_x=rng.uniform(800, 1250),
            horizon=rng.uniform(400, 450),
            kerbs=(rng.uniform(3, 6.5), rng.uniform(2.4, 4.5)),
            clutter=rng.uniform(0.2, 1.8),
        )

    def kerb(self, side: int) -> float:
        """The offset from the camera of the left (-1) or right (1) kerb."""
        return self.kerbs[1] if side > 0 else -self.kerbs[0]

    def project(self, offset: float, distance: float, height: float = 0) -> tuple[float, float]:
        """Return the pixel (x, y) of a point in the street.

        The point lies `offset` to the right, `distance` ahead and `height` above the ground.
        """
        scale = FOCAL_LENGTH / distance
        return self.vanishing_x + offset * scale, self.horizon + (CAMERA_HEIGHT - height) * scale

    def patch(self, inner: float, outer: float, near: float, far: float) -> Outline:
        """Return the outline of a rectangle that lies on the ground."""
        corners = [(inner, near), (inner, far), (outer, far), (outer, near)]
        return outline([self.project(*corner) for corner in corners])

    def panel(self, offset: float, height: float, near: float, far: float) -> Outline:
        """Return the outline of an upright rectangle that runs along the street."""
        corners = [(near, 0.0), (near, height), (far, height), (far, 0.0)]
        return outline([self.project(offset, *corner) for corner in corners])


def backdrop(rng: Generator, street: Street) -> Iterator[SceneObject]:
    """Yield the sky, buildings, ground and trees, in painting order."""
    yield region(ids.SKY, box(0, 0, WIDTH, street.horizon))
    yield region(ids.BUILDING, _skyline(rng, street))
    road = box(-20, street.horizon + 25, WIDTH + 20, HEIGHT + 20)
    yield region(ids.ROAD, roughen(rng, road, (200, 3)))
    if rng.random() < 0.08:
        deck = box(0, street.horizon - 230, WIDTH, street.horizon - 150)
        yield region(ids.BRIDGE, roughen(rng, deck, (400, 8)))
    if rng.random() < 0.08:
        yield region(ids.RAIL_TRACK, street.patch(-2.9, -1.5, 5, 70))
    for side in (-1, 1):
        yield from _roadside(rng, street, side)
    for _ in range(rng.poisson(5 * street.clutter) + 1):
        yield from _tree(rng, street)


def _skyline(rng: Generator, street: Street) -> Outline:
    """Return the outline of buildings whose roofs step down towards the vanishing point."""
    lowest_roof = street.horizon - rng.uniform(70, 330)
    slope = rng.uniform(0.35, 1.3)
    points = [(float(WIDTH), street.horizon + 260), (0.0, street.horizon + 260)]
    x = 0.0
    while x < WIDTH:
        end = min(x + rng.uniform(25, 130), WIDTH)
        step = rng.normal(0, 25)
        for corner in (x, end):
            roof = lowest_roof - slope * abs(corner - street.vanishing_x) + step
            points.append((corner, max(roof, -10)))
        x = end
    return roughen(rng, outline(points), (30, 1.2))


def _roadside(rng: Generator, street: Street, side: int) -> Iterator[SceneObject]:
    """Yield the facade, pavement and barriers on the left (-1) or right (1) side."""
    kerb = street.kerb(side)
    facade = kerb + side * rng.uniform(2, 4)
    yield region(ids.BUILDING, street.panel(facade, 2.5, 7, 110))
    pavement = street.patch(kerb, facade + side * 0.3, 4.5, rng.uniform(60, 110))
    yield region(ids.SIDEWALK, roughen(rng, pavement, (260, 6), (45, 2), (14, 0.9)))
    for label_id, chance in ((ids.GROUND, 0.25), (ids.PARKING, 0.2), (ids.TERRAIN, 0.45)):
        if rng.random() < chance:
            near = rng.uniform(7, 18)
            inner = kerb + side * rng.uniform(0, 1)
            patch = street.patch(inner, inner + side * 2, near, near * rng.uniform(1.4, 2.6))
            yield region(label_id, roughen(rng, patch, (90, 5), (16, 1.5)))
    barriers = ((ids.WALL, 0.3), (ids.FENCE, 0.35), (ids.GUARD_RAIL, 0.04), (ids.VEGETATION, 0.4))
    for label_id, chance in barriers:
        if rng.random() < chance:
            near = rng.uniform(13, 28)
            panel = street.panel(facade, rng.uniform(0.8, 1.8), near, near * rng.uniform(1.4, 2.4))
            waves = [(40, 7), (9, 2.5)] if label_id == ids.VEGETATION else [(40, 1.2)]
            yield region(label_id, roughen(rng, panel, *waves))


def _tree(rng: Generator, street: Street) -> Iterator[SceneObject]:
    offset = street.kerb(rng.choice((-1, 1))) * rng.uniform(1.2, 2.2)
    distance = rng.uniform(20, 90)
    scale = FOCAL_LENGTH / distance
    x, ground = street.project(offset, distance)
    radius = scale * rng.uniform(1.8, 3.6)
    centre = ground - radius - scale * rng.uniform(1.5, 3)
    trunk = box(x - 0.18 * scale, centre, x + 0.18 * scale, ground)
    yield region(ids.VEGETATION, roughen(rng, trunk, (35, 1.5)))
    crown = ellipse(x, centre, radius, radius * rng.uniform(0.9, 1.3))
    yield region(ids.VEGETATION, roughen(rng, crown, (90, radius / 9), (30, 7), (14, 2.4)))


def furniture(rng: Generator, street: Street) -> Iterator[tuple[float, SceneObject]]:
    """Yield poles, signs, lights and unclassified clutter, each with its distance."""
    for _ in range(rng.poisson(10 * street.clutter) + 2):
        distance = rng.uniform(3.6, 9) ** 2
        side = rng.choice((-1, 1))
        x, ground = street.project(street.kerb(side) + side * rng.uniform(0.2, 5), distance)
        for part in _pole(rng, x, ground, FOCAL_LENGTH / distance):
            yield distance, part
    for _ in range(rng.poisson(9 * street.clutter)):
        distance = rng.uniform(16, 70)
        side = rng.choice((-1, 1))
        offset = street.kerb(side) + side * rng.uniform(0.5, 6)
        x, y = street.project(offset, distance, rng.choice((0, 0, 2.5, 4)))
        width, height = rng.uniform(0.25, 1.3, 2) * FOCAL_LENGTH / distance
        label_id = rng.choice(
            (ids.STATIC, ids.DYNAMIC, ids.UNLABELED, ids.POLE_GROUP), p=(0.7, 0.22, 0.05, 0.03)
        )
        shape = roughen(rng, box(x, y - height, x + width, y), (50, width / 12), (20, 0.7))
        yield distance, region(int(label_id), shape)


def _pole(rng: Generator, x: float, ground: float, scale: float) -> Iterator[SceneObject]:
    """Yield a pole, and perhaps a light or sign on it. `scale` is in pixels per metre."""
    top = ground - scale * rng.choice((1.0, 2.8, 3.4, 7.0)) * rng.uniform(0.9, 1.1)
    radius = max(scale * rng.uniform(0.04, 0.09), 2)
    top_x = x + rng.normal(0, 0.012) * (ground - top)
    shaft = [(top_x - radius, top), (top_x + radius, top), (x + radius, ground)]
    yield region(ids.POLE, roughen(rng, outline([*shaft, (x - radius, ground)]), (70, 0.6)))
    if ground - top < 2 * scale:
        return
    y = max(top, ground - 3.4 * scale)
    size = scale * rng.uniform(0.25, 0.45)
    kind = rng.random()
    if kind < 0.25:
        light = box(top_x - 0.6 * size, y - 1.5 * size, top_x + 0.6 * size, y + 1.5 * size)
        yield region(ids.TRAFFIC_LIGHT, roughen(rng, light, (10, 1.2)))
    elif kind < 0.5:
        yield region(ids.TRAFFIC_SIGN, ellipse(top_x, y, size, size))
    elif kind < 0.8:
        sign = box(top_x - size, y - size, top_x + size, y + size * rng.uniform(0, 2))
        yield region(ids.TRAFFIC_SIGN, roughen(rng, sign, (60, 1)))


def camera_rig(rng: Generator) -> Iterator[SceneObject]:
    """Yield the bonnet with its emblem, then the ignored margins that real frames have."""
    x = np.linspace(230, 1900, 40)
    bonnet = np.column_stack([x, HEIGHT - 85 * (1 - ((x - 1065) / 835) ** 2)])
    yield region(ids.EGO_VEHICLE, roughen(rng, bonnet, (60, 0.7)))
    yield region(ids.EGO_VEHICLE, ellipse(1075, HEIGHT - 125, 48, 48))
    for edge, inward in ((0, 1), (WIDTH, -1)):
        if rng.random() < 0.6:
            top, bottom = edge + inward * rng.uniform(4, 24, 2)
            strip = [(edge, 0), (top, 0), (bottom, HEIGHT), (edge, HEIGHT)]
            yield region(ids.RECTIFICATION_BORDER, roughen(rng, outline(strip), (200, 1)))
    # The margin is a ring. To make it one polygon, go round the outside and then back round the
    # inside.
    outer, inner = box(0, 0, WIDTH, HEIGHT), box(5, 5, WIDTH - 6, HEIGHT - 6)
    yield region(ids.OUT_OF_ROI, np.concatenate([outer, outer[:1], inner[:1], inner[::-1]]))
