"""Packs 3D detections into an archive, under the file names that the server expects."""

import json

from cseval_fast.base.destinations import NamedBytes
from cseval_fast.base.errors import Problems
from cseval_fast.base.text_files import read_json
from cseval_fast.tasks.box3d.boxes import gather_boxes, read_prediction, skipped_labels
from cseval_fast.tasks.box3d.files import PREDICTION_FOLDER, SUFFIXES
from cseval_fast.tasks.box3d.reading import Box3dReading
from cseval_fast.tasks.box3d.settings import VEHICLES
from cseval_fast.tasks.server_frames import files_to_submit
from cseval_fast.tasks.submitting import (
    SubmissionReceipt,
    SubmissionRequest,
    write_archive,
)


def submit(request: SubmissionRequest) -> SubmissionReceipt:
    problems = Problems()
    files = files_to_submit(request, problems, SUFFIXES)
    read = [read_prediction(frame, file, VEHICLES, problems) for frame, file in files.items()]
    boxes = gather_boxes(read, problems)
    problems.raise_if_any()

    def files_of(frame: str) -> list[NamedBytes]:
        # The JSON is encoded again, because the reference cannot read a byte order mark or UTF-16.
        text = json.dumps(read_json(files[frame]))
        return [(f"{frame}_{PREDICTION_FOLDER}.json", text.encode())]

    size = write_archive(request, list(files), files_of)
    return SubmissionReceipt(
        list(files), size, notes=Box3dReading({}, skipped_labels(read)).remarks(boxes.score)
    )
