"""Conversions that run on every core, and whose files appear only if all of them succeed."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial

from cseval_fast.base.drafts import Drafts, remove_abandoned_drafts
from cseval_fast.base.errors import Problem, Problems
from cseval_fast.base.files import File
from cseval_fast.base.guard import guard_outputs
from cseval_fast.base.output import json_text, refuse_read_only
from cseval_fast.base.parallel import Progress, map_in_threads, thread_count
from cseval_fast.datasets.names import parse_name
from cseval_fast.labels import Label, LabelTable
from cseval_fast.preparation.existing import has_same_content
from cseval_fast.preparation.id_images import Form, remapped
from cseval_fast.preparation.panoptic import PanopticFrame, PanopticSet

# Starting the helper processes takes about as long as drawing this many frames.
_DRAWINGS_WORTH_PROCESSES = 16


class _FileInMemory(File):
    """A copy of a file that can be sent to another process, which an archive's member cannot."""

    __slots__ = ("_data",)

    def __init__(self, file: File) -> None:
        super().__init__(file.path, file.name)
        self._data = file.read()

    def read(self) -> bytes:
        return self._data


class Batch:
    """Add conversions, then `run` them once.

    A file that has the right content already is listed in `unchanged`. One with other content is
    replaced if `force` is set; otherwise it is listed in `kept`. All that were written are listed
    in `changed`.
    """

    def __init__(self, problems: Problems | None = None, *, force: bool = True) -> None:
        self.changed: list[str] = []
        self.kept: list[str] = []
        self.unchanged: list[str] = []
        self._force = force
        self._sources: list[File] = []
        self._targets: list[str] = []
        self._problems = Problems() if problems is None else problems
        self._drafts = Drafts()
        self._jobs: list[Callable[[], None]] = []
        self._drawings: list[tuple[File, Mapping[str, Form], Mapping[str, Label | None]]] = []
        self._sets: list[tuple[PanopticSet, dict[File, PanopticFrame]]] = []

    def remap(self, file: File, path: str, form: Form, labels: LabelTable) -> None:
        """Add the conversion of the id image `file` into an image of `form` at `path`."""
        self._sources.append(file)
        self._targets.append(path)
        self._jobs.append(lambda: self._write(path, remapped(file, form, labels)))

    def draw(
        self, file: File, forms: Mapping[str, Form], names: Mapping[str, Label | None]
    ) -> None:
        """Add the drawing of a polygon file. `forms` maps each output path to its kind of image."""
        self._sources.append(file)
        self._targets += forms
        self._drawings.append((file, forms, names))

    def convert(self, panoptic: PanopticSet) -> None:
        """Add the conversion of one split into panoptic images and their JSON file."""
        frames: dict[File, PanopticFrame] = {}

        def job(file: File) -> None:
            frames[file], png = panoptic.convert(file)
            self._write(panoptic.image_path(file), png)

        for frame, count in Counter(parse_name(file.name)[0] for file in panoptic.files).items():
            if count > 1:
                message = f"has {count} instance images in the split '{panoptic.split}'; keep one"
                self._problems.append(Problem(None, message, frame))
        self._jobs += [partial(job, file) for file in panoptic.files]
        self._sources += panoptic.files
        self._targets += [panoptic.json_path, *map(panoptic.image_path, panoptic.files)]
        self._sets.append((panoptic, frames))

    def run(self, threads: int | None = None, progress: Progress | None = None) -> None:
        """Do all conversions.

        If any fails, change no file and raise InputError with all problems.
        """
        # Only files that may be replaced need checking. For a new file, writing its draft shows
        # whether the folder is writable.
        replaced = filter(os.path.lexists, self._targets) if self._force else ()
        guard_outputs(replaced, (file.path for file in self._sources))
        for folder in {os.path.dirname(path) or os.curdir for path in self._targets}:
            remove_abandoned_drafts(folder)
        with self._drafts:
            if len(self._drawings) >= _DRAWINGS_WORTH_PROCESSES and thread_count(threads) > 1:
                from cseval_fast.preparation.processes import Helpers

                with Helpers() as helpers:
                    self._run_jobs(helpers.call, threads, progress)
            else:
                self._run_jobs(lambda work, *args: work(*args), threads, progress)
            self._problems.raise_if_any()
            for panoptic, frames in self._sets:
                document = panoptic.document([frames[file] for file in panoptic.files])
                self._write(panoptic.json_path, json_text(document).encode())

    def _write(self, path: str, data: bytes) -> None:
        """Write a draft for `path`, unless the existing file is equal or must be kept."""
        # Always replace an empty file: it holds nothing worth keeping, and may be the result of a
        # power failure.
        if os.path.lexists(path) and not (os.path.isfile(path) and os.path.getsize(path) == 0):
            if has_same_content(File(path), data):
                self.unchanged.append(path)
                return
            if not self._force:
                self.kept.append(path)
                return
        refuse_read_only(path)
        self._drafts.write(path, data)
        self.changed.append(path)

    def _run_jobs(
        self, call: Callable[..., list[bytes]], threads: int | None, progress: Progress | None
    ) -> None:
        """Run all jobs on threads. Drawings go through `call`, which may use a helper process."""

        def draw(file: File, forms: Mapping[str, Form], names: Mapping[str, Label | None]) -> None:
            from cseval_fast.preparation.polygons import drawn

            images = call(drawn, _FileInMemory(file), list(forms.values()), names)
            for path, png in zip(forms, images, strict=True):
                self._write(path, png)

        jobs = [*(partial(draw, *each) for each in self._drawings), *self._jobs]
        map_in_threads(partial(self._problems.attempt, None), jobs, threads, progress)
