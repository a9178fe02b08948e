"""Ground truth for one frame: a street's polygons and the two images painted from them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from . import ids
from .polygons import CANVAS_HEIGHT, CANVAS_WIDTH, SceneObject, paint
from .street import Street, backdrop, camera_rig, furniture
from .traffic import traffic


@dataclass(frozen=True, eq=False)
class Scene:
    """The ground truth of one frame.

    Attributes:
        labels: Cityscapes label ids, of shape (height, width).
        instances: id * 1000 + n, or the bare id for stuff and groups. n counts the objects of a
            class in painting order, so a fully hidden object leaves a gap.
        objects: The polygons in painting order. Their points are whole pixels, some of them
            outside the image.
    """

    labels: NDArray[np.uint8]
    instances: NDArray[np.uint16]
    objects: tuple[SceneObject, ...]


def make_scene(seed: int, *, width: int = 2048, height: int = 1024) -> Scene:
    """Generate a street scene from a non-negative seed.

    A seed gives the same street at any size.
    """
    if width < 1 or height < 1:
        raise ValueError(f"width and height must be positive, got {width}x{height}")
    rng = np.random.default_rng(seed)
    street = Street.random(rng)
    # Paint the farthest objects first, so that nearer ones cover them.
    standing = sorted([*furniture(rng, street), *traffic(rng, street)], key=lambda item: -item[0])
    layout = [*backdrop(rng, street), *(item for _, item in standing), *camera_rig(rng)]

    scale = ((width - 1) / CANVAS_WIDTH, (height - 1) / CANVAS_HEIGHT)
    objects = tuple(item._replace(points=np.rint(item.points * scale)) for item in layout)
    outlines = [item.points for item in objects]
    painted = paint(
        Image.new("I", (width, height), ids.UNLABELED),
        zip(outlines, number_instances(objects), strict=True),
    )
    instances = np.asarray(painted).astype(np.uint16)
    labels = np.where(instances >= 1000, instances // 1000, instances).astype(np.uint8)
    return Scene(labels, instances, objects)


def number_instances(objects: Iterable[SceneObject]) -> Iterator[int]:
    """Yield each object's value in the instance image."""
    seen: Counter[int] = Counter()
    for label_id, is_group, _ in objects:
        if is_group or label_id not in ids.WITH_INSTANCES:
            yield label_id
        else:
            yield label_id * 1000 + seen[label_id]
            seen[label_id] += 1
