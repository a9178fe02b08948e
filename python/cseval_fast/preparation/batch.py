"""Conversions that run on every core, and whose files appear only if all of them succeed."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial

from cseval_fast.errors import Problem, Problems
from cseval_fast.inputs.files import File
from cseval_fast.inputs.truth import parse_name
from cseval_fast.labels import Label, LabelTable
from cseval_fast.output import Drafts, json_text
from cseval_fast.parallel import Progress, map_in_threads, thread_count
from cseval_fast.preparation.id_images import Form, remapped
from cseval_fast.preparation.panoptic import PanopticFrame, PanopticSet

_DRAWINGS_WORTH_PROCESSES = 16  # starting them takes about as long as that many frames


class _FileInMemory(File):
    """Unlike an archive's member, it can be sent to another process."""

    __slots__ = ("_data",)

    def __init__(self, file: File) -> None:
        super().__init__(file.path, file.name)
        self._data = file.read()

    def read(self) -> bytes:
        return self._data


class Batch:
    """Add conversions, then `run` them once."""

    def __init__(self, problems: Problems | None = None) -> None:
        self._problems = Problems() if problems is None else problems
        self._drafts = Drafts()
        self._jobs: list[Callable[[], None]] = []
        self._drawings: list[tuple[File, Mapping[str, Form], Mapping[str, Label | None]]] = []
        self._sets: list[tuple[PanopticSet, dict[File, PanopticFrame]]] = []

    def remap(self, file: File, path: str, form: Form, labels: LabelTable) -> None:
        self._jobs.append(lambda: self._drafts.write(path, remapped(file, form, labels)))

    def draw(
        self, file: File, forms: Mapping[str, Form], names: Mapping[str, Label | None]
    ) -> None:
        """`forms` is by the path to write."""
        self._drawings.append((file, forms, names))

    def convert(self, panoptic: PanopticSet) -> None:
        frames: dict[File, PanopticFrame] = {}

        def job(file: File) -> None:
            frames[file], png = panoptic.convert(file)
            name = frames[file].annotation["file_name"]
            self._drafts.write(os.path.join(panoptic.folder, name), png)

        for frame, count in Counter(parse_name(file.name)[0] for file in panoptic.files).items():
            if count > 1:
                message = f"has {count} instance images in the split '{panoptic.split}'; keep one"
                self._problems.append(Problem(None, message, frame))
        self._jobs += [partial(job, file) for file in panoptic.files]
        self._sets.append((panoptic, frames))

    def run(self, threads: int | None = None, progress: Progress | None = None) -> None:
        """Raises InputError with every problem, and then no file has changed."""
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
                self._drafts.write(panoptic.json_path, json_text(document).encode())

    def _run_jobs(
        self, call: Callable[..., list[bytes]], threads: int | None, progress: Progress | None
    ) -> None:
        def draw(file: File, forms: Mapping[str, Form], names: Mapping[str, Label | None]) -> None:
            from cseval_fast.preparation.polygons import drawn

            images = call(drawn, _FileInMemory(file), list(forms.values()), names)
            for path, png in zip(forms, images, strict=True):
                self._drafts.write(path, png)

        jobs = [*(partial(draw, *each) for each in self._drawings), *self._jobs]
        map_in_threads(partial(self._problems.attempt, None), jobs, threads, progress)
