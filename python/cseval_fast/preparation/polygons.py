"""Drawing *_polygons.json files. Pillow fills the polygons, so the edges match the reference's."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from operator import itemgetter
from typing import Any, NamedTuple

import PIL.Image
import PIL.ImageDraw

from cseval_fast._core import MAX_PIXELS, LabelMap
from cseval_fast.base.errors import Problem, Problems, refusal
from cseval_fast.base.files import File
from cseval_fast.base.memory import keep_freed_buffers
from cseval_fast.base.text_files import read_json
from cseval_fast.labels import Label
from cseval_fast.preparation.id_images import Form, Mark

LabelsByName = Mapping[str, Label | None]
"""Maps a name to its label, or to None if such objects are annotated but never drawn."""

Points = list[tuple[float, float]]

_BACKGROUND = "unlabeled"


class Drawing(NamedTuple):
    """The polygons of one frame, ready to be painted."""

    size: tuple[int, int]
    background: Mark
    shapes: list[tuple[Points, Mark]]
    """The polygons in painting order, so later ones cover earlier ones."""

    def painted(self, mode: str, fills: Mapping[Mark, Any], outline: Any = None) -> PIL.Image.Image:
        """Paint a new image of Pillow's `mode`, giving each mark its value in `fills`."""
        keep_freed_buffers()
        image = PIL.Image.new(mode, self.size, fills[self.background])
        pen = PIL.ImageDraw.Draw(image)
        for points, mark in self.shapes:
            pen.polygon(points, fills[mark], outline)
        return image

    @property
    def marks(self) -> list[Mark]:
        """The distinct marks, starting with the background."""
        return list(dict.fromkeys([self.background, *(mark for _, mark in self.shapes)]))


def _points(polygon: Any) -> Points | None:
    """Return a polygon's points, or None unless it has two or more and all are finite."""
    try:
        points: Points = list(map(itemgetter(0, 1), polygon))
        return points if len(points) >= 2 and isfinite(sum(map(sum, points))) else None
    except (TypeError, LookupError, OverflowError):
        return None


def drawing_of(
    size: tuple[int, int], objects: Iterable[Any], names: LabelsByName, path: str
) -> Drawing:
    """Check and number a frame's `objects`, which are dicts with a "label" and a "polygon"."""
    if min(size) < 1 or size[0] * size[1] > MAX_PIXELS:
        limits = f"an image has 1 to {MAX_PIXELS:,} pixels"
        raise refusal(path, "gives the size {}x{}, but {}".format(*size, limits))
    problems = Problems()
    instance_counts: Counter[str] = Counter()
    shapes: list[tuple[Points, Mark]] = []
    for position, entry in enumerate(objects, 1):
        fields = entry if isinstance(entry, dict) else {}
        if fields.get("deleted"):
            continue
        written = str(fields.get("label"))
        name = written if written in names else written.removesuffix("group")
        if name not in names:
            problems.append(Problem(path, f"has the unknown label {written!r}; correct it"))
        elif label := names[name]:
            is_instance = label.has_instances and name == written
            if points := _points(fields.get("polygon")):
                shapes.append((points, (label, instance_counts[name] if is_instance else None)))
                instance_counts[name] += is_instance
            else:
                message = f'has no "polygon" of two or more points in its object number {position}'
                problems.append(Problem(path, f"{message}; correct or delete it"))
    problems.raise_if_any()
    if not (background := names.get(_BACKGROUND)):
        raise refusal(None, f"the labels have no '{_BACKGROUND}' to draw the polygons on; add it")
    return Drawing(size, (background, None), shapes)


def read_drawing(file: File, names: LabelsByName) -> Drawing:
    data = read_json(file)
    try:
        size, objects = (int(data["imgWidth"]), int(data["imgHeight"])), data["objects"]
    except (TypeError, KeyError, ValueError, OverflowError):
        objects = None
    if not isinstance(objects, list):
        message = 'lacks "imgWidth", "imgHeight" or a list of "objects"'
        raise refusal(file.path, f"{message}; use the dataset's own file")
    return drawing_of(size, objects, names, file.path)


def drawn(file: File, forms: Sequence[Form], names: LabelsByName) -> list[bytes]:
    """Draw a polygon file, and return a PNG file for each of `forms`.

    The polygons are filled only once, with an index for each mark. Each form then maps these
    indices to its own values.
    """
    drawing = read_drawing(file, names)
    marks = dict(enumerate(drawing.marks))
    fits_a_byte = len(marks) <= 256
    image = drawing.painted("L" if fits_a_byte else "I", {mark: i for i, mark in marks.items()})
    pixels, shape = memoryview(image.tobytes()), drawing.size[::-1]
    try:
        runs = LabelMap(pixels.cast("B", shape) if fits_a_byte else pixels.cast("i", shape))
    except ValueError as error:
        raise refusal(file.path, str(error)) from None
    return [form.encode(runs, marks, file.path) for form in forms]
