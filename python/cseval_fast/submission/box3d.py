"""3D detections as JSON files under the names that the server pairs."""

import json

from cseval_fast.box3d.reading import Reading
from cseval_fast.box3d.settings import VEHICLES
from cseval_fast.errors import Problems
from cseval_fast.inputs.box_files import PREDICTION_FOLDER, SUFFIXES
from cseval_fast.inputs.boxes import gather_boxes, read_prediction, skipped_labels
from cseval_fast.inputs.text import read_json
from cseval_fast.submission.archive import Entry, Receipt, Request, write_archive
from cseval_fast.submission.frames import files_to_submit


def submit(request: Request) -> Receipt:
    problems = Problems()
    files = files_to_submit(request, problems, SUFFIXES)
    read = [read_prediction(frame, file, VEHICLES, problems) for frame, file in files.items()]
    boxes = gather_boxes(read, problems)
    problems.raise_if_any()

    def entries_of(frame: str) -> list[Entry]:
        # Written anew, because the reference reads neither a byte order mark nor UTF-16.
        text = json.dumps(read_json(files[frame]))
        return [(f"{frame}_{PREDICTION_FOLDER}.json", text.encode())]

    write_archive(request, list(files), entries_of)
    return Receipt(list(files), notes=Reading({}, skipped_labels(read)).remarks(boxes.score))
