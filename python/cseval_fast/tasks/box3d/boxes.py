"""Reads JSON files of 3D boxes into arrays that cover all frames.

Each file is packed into rows of doubles as soon as it is read, so parsed JSON never piles up.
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

# A row starts with two numbers: the entry's index in its JSON list, which messages need, and the
# index of its label. The fields follow.
_ROW_START = struct.Struct("2d")
_OBJECT_ROW = struct.Struct(f"{2 + box_fields.width_of(OBJECT)}d")
_MALFORMED = (KeyError, TypeError, AttributeError, ValueError, OverflowError, struct.error)


class BoxFile(NamedTuple):
    """The packed rows of one file. Only ground truth has `ignore` and `sensor` rows."""

    frame: str
    path: str
    skipped: list[str]
    """The label of each object whose class is not scored."""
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
    """The 2D box of the whole vehicle, as x, y, width, height."""
    modal: Floats
    """The 2D box of its visible part, in the same form."""


class Cameras(NamedTuple):
    """Each frame's focal lengths, principal point and pose, with one row for each frame."""

    fx: Floats
    fy: Floats
    u0: Floats
    v0: Floats
    from_vehicle: Floats
    """The 3×4 matrix from the ego vehicle's coordinates to the camera's."""


class TrueBoxes(NamedTuple):
    """The ground truth of all frames: vehicles, ignore regions and cameras."""

    boxes: Boxes
    region_frame: Ints
    regions: Floats
    """The ignore regions as x, y, width, height. `region_frame` has the frame of each."""
    cameras: Cameras


class _Reader:
    """Packs the parts of one JSON file into rows, and reports what is malformed."""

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
        """Return the top-level member `key`, or None if it is missing or of another type."""
        if self._data is None:
            return None
        if not isinstance(self._data.get(key), kind):
            self._report(f"has no {'list' if kind is list else 'object'} '{key}'; {remedy}")
            return None
        return self._data[key]

    def _row(self, key: str, place: int, entry: Any, fields: Sequence[Field]) -> bytes:
        """Pack one entry, or report its faults and return no bytes."""
        numbers, faults = box_fields.pack(entry, fields)
        for fault in faults:
            self._report(f"{_entry_name(key, place)} {fault}")
        return b"" if faults else _ROW_START.pack(place, 0) + numbers

    def objects(self, labels: Sequence[str]) -> tuple[list[str], bytes]:
        """Return the labels of the skipped objects, and the packed rows of the others."""
        index_of = {name: index for index, name in enumerate(labels)}
        skipped, rows = [], []
        for place, entry in enumerate(self._member("objects", list, "write [] for none") or ()):
            # The fields are spelled out because a loop over OBJECT for each entry would take longer
            # than parsing the JSON.
            try:
                label = entry["label"]
                if label not in index_of and isinstance(label, str):
                    skipped.append(label)
                    continue
                in_2d, in_3d = entry["2d"], entry["3d"]
                # As in the reference, the keys of CityPersons take precedence.
                if "bboxVis" in in_2d and "bbox" in in_2d:
                    in_2d.update(amodal=in_2d["bbox"], modal=in_2d["bboxVis"])
                center, size, rotation = in_3d["center"], in_3d["dimensions"], in_3d["rotation"]
                amodal = in_2d["amodal"]
                modal = in_2d.get("modal", amodal)
                if (len(center), len(size), len(rotation), len(amodal)) != (3, 3, 4, 4):
                    raise ValueError
                head = place, index_of[label], entry["score"]
                rows.append(_OBJECT_ROW.pack(*head, *center, *size, *rotation, *amodal, *modal))
            except _MALFORMED:
                self._report_malformed(place, entry)
        self._check_spelling(skipped, labels)
        return skipped, b"".join(rows)

    def _check_spelling(self, skipped: Sequence[str], labels: Sequence[str]) -> None:
        """Refuse labels such as 'Car'. The reference skips them, which lowers the score unseen."""
        for written in dict.fromkeys(skipped):
            for label in labels:
                if written.strip().lower() == label.strip().lower():
                    self._report(f"has the label {written!r}, not {label!r}; correct its spelling")

    def _report_malformed(self, place: int, entry: Any) -> None:
        """Report what is wrong with an object that `objects` could not pack."""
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
    """Read one frame's detections. Malformed entries go to `problems` and are left out."""
    return BoxFile(frame, file.path, *_Reader(frame, file, problems).objects(labels))


def read_truth(frame: str, file: File, labels: Sequence[str], problems: Problems) -> BoxFile:
    reader = _Reader(frame, file, problems)
    return BoxFile(frame, file.path, *reader.objects(labels), reader.ignore(), reader.sensor())


def skipped_labels(files: Sequence[BoxFile]) -> dict[str, int]:
    """Count the skipped objects by label, with the most frequent label first."""
    return dict(Counter(label for file in files for label in file.skipped).most_common())


def _gather(
    files: Sequence[BoxFile], key: str, fields: Sequence[Field], problems: Problems
) -> tuple[Ints, Ints, list[Floats]]:
    """Join the files' rows of the kind `key`, and check their values.

    Returns each row's frame, each row's label, and one array for each field.
    """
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
    """Join the objects of all files. Invalid values are reported to `problems`."""
    frames, labels, values = _gather(files, "objects", OBJECT, problems)
    return Boxes(frames, labels, *values)


def gather_truth(files: Sequence[BoxFile], problems: Problems) -> TrueBoxes:
    """Join the objects, ignore regions and cameras of all ground-truth files."""
    region_frame, _, (regions,) = _gather(files, "ignore", REGION, problems)
    cameras = Cameras(*_gather(files, "sensor", SENSOR, problems)[2])
    return TrueBoxes(gather_boxes(files, problems), region_frame, regions, cameras)
