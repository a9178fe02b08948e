"""The code that the stand-ins for the reference's preparation modules share."""

import glob
import importlib
import io
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from cseval_fast.base.errors import refusal
from cseval_fast.base.files import File
from cseval_fast.base.guard import guard_outputs
from cseval_fast.base.output import replacing
from cseval_fast.compat import namespace
from cseval_fast.compat.names import HELPERS
from cseval_fast.labels import IGNORE_VALUE, Label
from cseval_fast.preparation.batch import Batch
from cseval_fast.preparation.id_images import Form
from cseval_fast.preparation.layout import POLYGONS_ENDING
from cseval_fast.preparation.running import TRAIN_IMAGES


class Percent:
    """Prints the reference's progress text for each file. `form` is the percentage's format."""

    def __init__(self, form: str) -> None:
        self._form = form
        self._shown = 0

    def __call__(self, done: int, total: int) -> None:
        shares = (n * 100 / total for n in range(self._shown + 1, done + 1))
        print("".join(f"\rProgress: {each:{self._form}} % " for each in shares), end="", flush=True)
        self._shown = done


class Painter:
    """Implements json2labelImg, or json2instanceImg if `has_instances` is set.

    `module` is the stand-in's `globals()`. Its `name2label` is read at each call, as scripts edit
    it.
    """

    def __init__(self, module: Mapping[str, Any], has_instances: bool) -> None:
        self._module = module
        self._has_instances = has_instances

    def names(self) -> dict[str, Label | None]:
        """Return the label for each name, or None for labels with a negative id."""

        def converted(entry: Any) -> Label:
            train_id = entry.trainId if entry.trainId >= 0 else IGNORE_VALUE
            has_instances, color = bool(entry.hasInstances), tuple(entry.color)
            return Label(entry.name, entry.id, train_id, has_instances=has_instances, color=color)

        entries = self._module["name2label"].items()
        return {name: converted(entry) if entry.id >= 0 else None for name, entry in entries}

    def _form(self, encoding: str) -> Form | None:
        """Return the kind of id image that `encoding` asks for, or None for a colour image."""
        known = ("ids", "trainIds") if self._has_instances else ("ids", "trainIds", "color")
        if encoding not in known:
            raise refusal(None, f"`encoding` must be one of {', '.join(known)}, not {encoding!r}")
        return None if encoding == "color" else Form(self._has_instances, encoding == "trainIds")

    def _image(self, drawing: Any, form: Form | None, path: str, outline: Any = None) -> Any:
        mode = "RGBA" if form is None else "I" if self._has_instances else "L"
        fills = {m: form.value_of(m, path) if form else m[0].color for m in drawing.marks}
        return drawing.painted(mode, fills, outline or None)

    def image_of(self, annotation: Any, encoding: str, outline: Any = None) -> Any:
        """Draw one of the reference's `Annotation` objects into a Pillow image."""
        from cseval_fast.preparation.polygons import drawing_of

        size, path = (annotation.imgWidth, annotation.imgHeight), "the annotation"
        keys = ("label", "polygon", "deleted")
        objects = [{key: getattr(each, key) for key in keys} for each in annotation.objects]
        drawing = drawing_of(size, objects, self.names(), path)
        return self._image(drawing, self._form(encoding), path, outline)

    def convert(self, source: str, target: str, encoding: str) -> None:
        """Draw the polygon file `source` into the image file `target`."""
        from cseval_fast.preparation.polygons import read_drawing

        file, form = File(os.fspath(source)), self._form(encoding)
        if form and os.fspath(target).lower().endswith(".png"):
            batch = Batch()
            batch.draw(file, {os.fspath(target): form}, self.names())
            batch.run()
            return
        guard_outputs([target], [source])
        content = io.BytesIO()
        content.name = os.fspath(target)  # Pillow picks the format by this name.
        self._image(read_drawing(file, self.names()), form, file.path).save(content)
        with replacing(target) as output:
            output.write(content.getvalue())

    def main(self, argv: Sequence[str] | None, convert: Callable[[str, str, str], None]) -> None:
        import argparse

        parser = argparse.ArgumentParser(description="Draw a frame's polygons into an image.")
        parser.add_argument("-t", action="store_true", help="write train ids")
        parser.add_argument("inputJson")
        parser.add_argument("outputImg")
        given = parser.parse_args(argv)
        with namespace.exiting_on_error():
            convert(given.inputJson, given.outputImg, "trainIds" if given.t else "ids")

    def create_train_id_images(self, root: str) -> None:
        _, ending, form = TRAIN_IMAGES["instances" if self._has_instances else "labels"]
        names, batch = self.names(), Batch()
        pattern = os.path.join("*", "*", f"*_gt*{POLYGONS_ENDING}")
        folders = (os.path.join(glob.escape(root), name) for name in ("gtFine", "gtCoarse"))
        paths = [path for at in folders for path in sorted(glob.glob(os.path.join(at, pattern)))]
        with namespace.exiting_on_error():
            if not paths:
                raise refusal(root, f"has no gtFine/{pattern} files; set CITYSCAPES_DATASET")
            print(f"Processing {len(paths)} annotation files\nProgress: 0.0 % ", end="")
            for path in paths:
                batch.draw(File(path), {path.removesuffix(POLYGONS_ENDING) + ending: form}, names)
            batch.run(progress=Percent(">3"))


def with_annotation(attribute: Callable[[str], Any]) -> Callable[[str], Any]:
    """Extend a module's `__getattr__` so that it also gives the original's `Annotation` class."""

    def extended(name: str) -> Any:
        if name == "Annotation":
            return importlib.import_module(f"{HELPERS}.annotation").Annotation
        return attribute(name)

    return extended
