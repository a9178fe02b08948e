"""Labelled polygons: making their outlines and painting them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from cseval_fast.labels import CITYSCAPES

# Scenes are laid out at this size and scaled last, so a seed is the same street at every size.
CANVAS_WIDTH = 2048
CANVAS_HEIGHT = 1024

Outline = NDArray[np.float64]


class SceneObject(NamedTuple):
    """One polygon. `points` has a row (x, y) per vertex; later objects cover earlier ones."""

    label_id: int
    is_group: bool
    points: Outline


def region(label_id: int, points: Outline) -> SceneObject:
    """Return an object that is not a group."""
    return SceneObject(label_id, False, points)


def outline(points: Sequence[tuple[float, float]]) -> Outline:
    return np.array(points, dtype=np.float64)


def box(left: float, top: float, right: float, bottom: float) -> Outline:
    return outline([(left, top), (right, top), (right, bottom), (left, bottom)])


def ellipse(x: float, y: float, x_radius: float, y_radius: float) -> Outline:
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    return np.column_stack([x + x_radius * np.cos(angles), y + y_radius * np.sin(angles)])


def area(points: Outline) -> float:
    """Return the area inside an outline, by the shoelace formula."""
    x, y = points.T
    return abs(float(x @ np.roll(y, 1) - y @ np.roll(x, 1))) / 2


def subdivide(points: Outline, step: float) -> Outline:
    """Add vertices to a closed outline until no edge is longer than `step`."""
    edges = np.concatenate([points[1:], points[:1]]) - points
    pieces = np.maximum(np.ceil(np.hypot(edges[:, 0], edges[:, 1]) / step), 1).astype(np.intp)
    first_piece = np.cumsum(pieces) - pieces
    edge = np.repeat(np.arange(len(points)), pieces)
    fraction = (np.arange(len(edge)) - first_piece[edge]) / pieces[edge]
    subdivided: Outline = points[edge] + edges[edge] * fraction[:, None]
    return subdivided


def roughen(rng: np.random.Generator, points: Outline, *waves: tuple[float, float]) -> Outline:
    """Make an outline irregular.

    Each wave is a (spacing, amplitude) in pixels: vertices are added at that spacing, and moved by
    noise of that amplitude. List the coarsest wave first.
    """
    for spacing, amplitude in waves:
        points = subdivide(points, spacing)
        points = points + rng.normal(0, amplitude, points.shape)
    return points


def paint(image: Image.Image, fills: Iterable[tuple[Outline, int]]) -> Image.Image:
    """Fill each outline with its value, in order, and return the image."""
    draw = ImageDraw.Draw(image)
    for points, value in fills:
        draw.polygon(np.rint(points).ravel().tolist(), fill=value)
    return image


def polygons_document(objects: Iterable[SceneObject], width: int, height: int) -> dict[str, Any]:
    """Return the content of a frame's *_polygons.json file."""
    entries = [
        {
            "label": CITYSCAPES.by_id[label_id].name + ("group" if is_group else ""),
            "polygon": points.astype(int).tolist(),
        }
        for label_id, is_group, points in objects
    ]
    return {"imgHeight": height, "imgWidth": width, "objects": entries}
