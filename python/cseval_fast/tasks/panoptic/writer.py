"""Writing a model's segments as RGB images, with one JSON file that lists them."""

import json
import os
import threading
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from cseval_fast._core import LabelMap
from cseval_fast.base.destinations import NamedBytes
from cseval_fast.base.errors import Problems, listing, refusal
from cseval_fast.base.files import File, StrPath
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.base.terminal import plural
from cseval_fast.base.text_files import read_json
from cseval_fast.images import arrays
from cseval_fast.images.overlaps import value_counts
from cseval_fast.images.png_writing import RGB, encode_png
from cseval_fast.labels import IGNORE_VALUE, LabelTable
from cseval_fast.labels.numberings import Ids, scorer_numberings
from cseval_fast.tasks.panoptic.array_segments import lists_by_frame, segment_reader
from cseval_fast.tasks.panoptic.documents import AnnotationEntry
from cseval_fast.tasks.panoptic.segments import VOID
from cseval_fast.tasks.writing import Writer, written_before, written_frames

SERVER_NAME = "cityscapes_panoptic_test"

_COLORS = 1 << 24


def written_ids(segments: Collection[int]) -> dict[int, int]:
    """Return each segment's id in a file, where 0 is void and an id must fit into a colour."""
    if all(VOID < segment < _COLORS for segment in segments):
        return {segment: segment for segment in segments}
    return {segment: number for number, segment in enumerate(sorted(segments), 1)}


def annotation_of(frame: str, stem: str, categories: Mapping[int, int]) -> AnnotationEntry:
    """Return a frame's entry in the JSON file. `categories` has each segment's label id."""
    ids = written_ids(categories)
    info = [{"id": ids[segment], "category_id": each} for segment, each in categories.items()]
    return {"image_id": frame, "file_name": f"{stem}.png", "segments_info": info}


def segment_file(folder: str, stem: str, runs: LabelMap, ids: Mapping[int, int]) -> NamedBytes:
    """Return a frame's image. `ids` has the segment id for each raw value of `runs`."""
    return f"{folder}/{stem}.png", encode_png(runs, ids, RGB)


def json_file(stem: str, annotations: Iterable[object], **more: object) -> NamedBytes:
    return f"{stem}.json", json.dumps({"annotations": list(annotations), **more}).encode()


class PanopticWriter(Writer):
    """Writes one JSON file and a folder of RGB images, as the reference and the server read them.

    The files appear when the `with` block ends without an error, or at `close()`. Several threads
    may write at once. The writers of several processes may share a folder, and each adds its frames
    to the JSON file.

    Args:
        out: a folder, or a file that ends in .zip.
        pred_ids, ignore_index, labels: as for `PanopticScorer`.
        json_name: the JSON file's name in `out` without ".json", and that of the images' folder.
        run: what the writers that share a folder have in common, such as the epoch. The frames of
            any other run leave the JSON file. Without it, frames that were there before this
            writer was made are kept, with a warning.
        threads: the most threads for the frames of one batch; by default up to four.
    """

    def __init__(
        self,
        out: StrPath,
        *,
        pred_ids: Ids,
        ignore_index: int | None = IGNORE_VALUE,
        labels: LabelTable | StrPath | None = None,
        json_name: str = SERVER_NAME,
        run: str | int | None = None,
        threads: int | None = None,
    ) -> None:
        self.labels, (numbering,) = scorer_numberings(labels, {"pred_ids": pred_ids})
        scored = {label.id: label.id for label in self.labels.evaluated}
        self._reader = segment_reader(
            "pred", numbering.label_ids, self.labels, ignore_index, scored
        )
        self._name = json_name.removesuffix(".json")
        if not self._name or self._name.startswith(".") or {"/", "\\"} & set(self._name):
            raise ValueError(f"json_name must be a file's name with no folder, not {json_name!r}")
        self._run = None if run is None else str(run)
        self._annotations: dict[str, AnnotationEntry] = {}
        self._adding = threading.Lock()
        self._json_path = os.path.abspath(os.path.join(out, f"{self._name}.json"))
        self._earlier = set(self._frames_of_this_run())
        super().__init__(out, threads)

    def write(
        self, *, pred: Any, pred_segments: Any = None, frame: Any = None, name: Any = None
    ) -> None:
        """Add one frame or a batch. If it is refused, the writer stays as it was.

        Args:
            pred, pred_segments: as for `PanopticScorer.update`.
            frame: a name or any path that holds it, or one for each frame of a batch. It becomes
                the "image_id". A frame that comes again with the same values is written once.
            name: the image's name without ".png", in place of the frame's; one for each frame.

        Raises:
            InputError: for a wrong shape or type, an unknown class, a list that does not fit its
                array, or a frame that was written before with other values.
        """
        batch = self._reader.frames(pred)
        frames = written_frames(frame, name, len(batch))
        lists, problems = lists_by_frame(pred_segments, len(batch), "pred"), Problems()

        def encoded(index: int) -> tuple[AnnotationEntry, NamedBytes]:
            runs, (own, stem, _) = arrays.runs_of(batch[index], "pred"), frames[index]
            pixels = value_counts(runs, "pred")
            categories = self._reader.segments(pixels, lists[index]).categories
            ids = dict.fromkeys(pixels, VOID) | written_ids(categories)
            return annotation_of(own, stem, categories), segment_file(self._name, stem, runs, ids)

        attempts = map_in_threads(
            lambda i: problems.attempt(frames[i].frame, encoded, i),
            range(len(frames)),
            self._threads,
        )
        problems.raise_if_any()
        found = list(filter(None, attempts))
        with self._adding:
            new: dict[str, AnnotationEntry] = {}
            for written, (entry, _) in zip(frames, found, strict=True):
                key = entry["file_name"]
                if new.setdefault(key, self._annotations.get(key, entry)) != entry:
                    raise written_before(written)
            self._add(frames, [[image] for _, image in found])
            self._annotations |= new

    def _frames_of_this_run(self) -> dict[str, AnnotationEntry]:
        """Return the annotations that the folder's JSON file has for this run, by file name."""
        if not os.path.isfile(self._json_path):
            return {}
        data = read_json(File(self._json_path))
        if not isinstance(data, dict) or data.keys() != {"annotations", "run"}:
            remedy = "remove it, or pass another folder or `json_name=`"
            raise refusal(self._json_path, f"was not put there by a PanopticWriter; {remedy}")
        entries = data["annotations"] if data["run"] == self._run else []
        return {entry["file_name"]: entry for entry in entries}

    def _closing_files(self, cautions: list[str]) -> list[NamedBytes]:
        entries = self._frames_of_this_run() | self._annotations
        kept = sorted((self._earlier & entries.keys()) - self._annotations.keys())
        if kept and self._run is None:
            found = f"keeps {plural(len(kept), 'frame')} from before this writer was made"
            remedy = "pass `run=`, such as the epoch, so that runs are never mixed"
            cautions.append(f"{self._json_path} {found} ({listing(kept, 3)}); {remedy}")
        more = {} if self._is_zip else {"run": self._run}
        return [json_file(self._name, (entries[key] for key in sorted(entries)), **more)]
