"""Files of 3D boxes, to arrays over the whole set.

Each file becomes packed rows as soon as it is read, so that parsed JSON never piles up.
"""

import struct
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cseval_fast.base.errors import InputError, Problem, Problems
from cseval_fast.base.files import File
from cseval_fast.base.numbers import Floats, Ints
from cseval_fast.base.text_files import read_json
from cseval_fast.tasks.box3d import fields as box_fields
from cseval_fast.tasks.box3d.fields import OBJECT, REGION, SENSOR, Field, shown

# A row starts with the entry's place in its list, for messages, and the index of its label.
_HEAD = struct.Struct("2d")
_OBJECT_ROW = struct.Struct(f"{2 + box_fields.width_of(OBJECT)}d")
_MALFORMED = (KeyError, TypeError, AttributeError, ValueError, OverflowError, struct.error)


class BoxFile(NamedTuple):
    """The rows of one file. Only the truth has the last two kinds."""

    frame: str
    path: str
    skipped: list[str]
    """The label of each object that is of no scored class."""
    objects: bytes
    ignore: bytes = b""
    sensor: bytes = b""


class Boxes(NamedTuple):
    """One row for each object, by frame and then in the file's order."""

    frame: Ints
    label: Ints
    score: Floats
    center: Floats
    dimensions: Floats
    rotation: Floats
    amodal: Floats
    modal: Floats
    """Like `amodal` and the ignore regions: x, y, width, height."""


class Cameras(NamedTuple):
    """One row for each frame."""

    fx: Floats
    fy: Floats
    u0: Floats
    v0: Floats
    from_vehicle: Floats


class TrueBoxes(NamedTuple):
    boxes: Boxes
    region_frame: Ints
    regions: Floats
    cameras: Cameras


class _Reader:
    def __init__(self, frame: str, file: File, problems: Problems) -> None:
        self._frame, self._path, self._problems = frame, file.path, problems
        self._data: dict[str, Any] | None = None
        try:
            data = read_json(file)
        except InputError as error:
            problems.absorb(error, frame)
            return
        if isinstance(data, dict):
            self._data = data
        else:
            self._report(f'holds {shown(data)}; it must have the form {{"objects": [...]}}')

    def _report(self, message: str) -> None:
        self._problems.append(Problem(self._path, message, self._frame))

    def _member(self, key: str, kind: type, remedy: str) -> Any:
        if self._data is None:
            return None
        if not isinstance(self._data.get(key), kind):
            self._report(f"has no {'list' if kind is list else 'object'} '{key}'; {remedy}")
            return None
        return self._data[key]

    def _row(self, key: str, place: int, entry: Any, fields: Sequence[Field]) -> bytes:
        numbers, faults = box_fields.pack(entry, fields)
        for fault in faults:
            self._report(f"{_entry_name(key, place)} {fault}")
        return b"" if faults else _HEAD.pack(place, 0) + numbers

    def objects(self, labels: Sequence[str]) -> tuple[list[str], bytes]:
        index_of = {name: index for index, name in enumerate(labels)}
        skipped, rows = [], []
        for place, entry in enumerate(self._member("objects", list, "write [] for none") or ()):
            # By hand: going through OBJECT for each one would take longer than parsing does.
            try:
                label = entry["label"]
                if label not in index_of and isinstance(label, str):
                    skipped.append(label)
                    continue
                flat, solid = entry["2d"], entry["3d"]
                if "bboxVis" in flat and "bbox" in flat:  # CityPersons' names win, as officially
                    flat.update(amodal=flat["bbox"], modal=flat["bboxVis"])
                center, size, rotation = solid["center"], solid["dimensions"], solid["rotation"]
                amodal = flat["amodal"]
                modal = flat.get("modal", amodal)
                if (len(center), len(size), len(rotation), len(amodal)) != (3, 3, 4, 4):
                    raise ValueError
                head = place, index_of[label], entry["score"]
                rows.append(_OBJECT_ROW.pack(*head, *center, *size, *rotation, *amodal, *modal))
            except _MALFORMED:
                self._explain(place, entry)
        self._check_spelling(skipped, labels)
        return skipped, b"".join(rows)

    def _check_spelling(self, skipped: Sequence[str], labels: Sequence[str]) -> None:
        """To skip 'Car', as the benchmark does, would lower the score of the cars."""
        for written in dict.fromkeys(skipped):
            for label in labels:
                if written.strip().lower() == label.strip().lower():
                    self._report(f"has the label {written!r}, not {label!r}; spell them alike")

    def _explain(self, place: int, entry: Any) -> None:
        name = _entry_name("objects", place)
        if not isinstance(entry, dict):
            self._report(f"{name} is {shown(entry)}; it must be an object with a 'label'")
            return
        if not isinstance(entry.get("label"), str):
            found = f"'label' {shown(entry['label'])}" if "label" in entry else "no 'label'"
            self._report(f'{name} has {found}; it must be a name such as "car"')
        has_modal = isinstance(entry.get("2d"), dict) and "modal" in entry["2d"]
        self._row("objects", place, entry, OBJECT if has_modal else OBJECT[:-1])

    def ignore(self) -> bytes:
        regions = self._member("ignore", list, "ground truth must have one, even if empty") or ()
        return b"".join(self._row("ignore", *each, REGION) for each in enumerate(regions))

    def sensor(self) -> bytes:
        sensor = self._member("sensor", dict, "is it a prediction? The ground truth comes first")
        return b"" if sensor is None else self._row("sensor", 0, sensor, SENSOR)


def _entry_name(key: str, place: int) -> str:
    return key if key == "sensor" else f"{key}[{place}]"


def read_prediction(frame: str, file: File, labels: Sequence[str], problems: Problems) -> BoxFile:
    """Whatever is reported to `problems` is left out."""
    return BoxFile(frame, file.path, *_Reader(frame, file, problems).objects(labels))


def read_truth(frame: str, file: File, labels: Sequence[str], problems: Problems) -> BoxFile:
    reader = _Reader(frame, file, problems)
    return BoxFile(frame, file.path, *reader.objects(labels), reader.ignore(), reader.sensor())


def skipped_labels(files: Sequence[BoxFile]) -> dict[str, int]:
    return dict(Counter(label for file in files for label in file.skipped).most_common())


def _gather(
    files: Sequence[BoxFile], key: str, fields: Sequence[Field], problems: Problems
) -> tuple[Ints, Ints, list[Floats]]:
    """Each row's frame and label, and the values of each field, checked."""
    parts = [getattr(file, key) for file in files]
    width = 2 + box_fields.width_of(fields)
    rows = np.frombuffer(b"".join(parts)).reshape(-1, width)
    counts = np.array([len(part) // (width * rows.itemsize) for part in parts], np.intp)
    frames = np.repeat(np.arange(len(files), dtype=np.intp), counts)
    for index, fault in box_fields.wrong_values(rows[:, 2:], fields):
        file, name = files[frames[index]], _entry_name(key, int(rows[index, 0]))
        problems.append(Problem(file.path, f"{name} {fault}", file.frame))
    columns = zip(box_fields.columns_of(rows[:, 2:], fields), fields, strict=True)
    values = [column.reshape(-1, *field.shape) for column, field in columns]
    return frames, rows[:, 1].astype(np.intp), values


def gather_boxes(files: Sequence[BoxFile], problems: Problems) -> Boxes:
    frames, labels, values = _gather(files, "objects", OBJECT, problems)
    return Boxes(frames, labels, *values)


def gather_truth(files: Sequence[BoxFile], problems: Problems) -> TrueBoxes:
    region_frame, _, (regions,) = _gather(files, "ignore", REGION, problems)
    cameras = Cameras(*_gather(files, "sensor", SENSOR, problems)[2])
    return TrueBoxes(gather_boxes(files, problems), region_frame, regions, cameras)
