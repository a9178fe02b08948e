"""Panoptic predictions as one JSON file in label ids, with RGB images."""

from cseval_fast.base.destinations import NamedBytes
from cseval_fast.base.errors import Problems
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.labels import CITYSCAPES
from cseval_fast.labels.numberings import title_of
from cseval_fast.tasks.panoptic.categories import PredictedCategories
from cseval_fast.tasks.panoptic.documents import names_in, read_document
from cseval_fast.tasks.panoptic.files import open_panoptic
from cseval_fast.tasks.panoptic.images import read_segment_image
from cseval_fast.tasks.panoptic.predictions import (
    category_names,
    in_true_categories,
    predictions_by_frame,
)
from cseval_fast.tasks.panoptic.segments import VOID, categories_of
from cseval_fast.tasks.panoptic.writer import (
    SERVER_NAME,
    annotation_of,
    json_file,
    segment_file,
    written_ids,
)
from cseval_fast.tasks.server_frames import at_server_size, frames_to_submit
from cseval_fast.tasks.submitting import (
    SubmissionReceipt,
    SubmissionRequest,
    write_archive,
)


def submit(request: SubmissionRequest) -> SubmissionReceipt:
    problems = Problems()
    document = read_document(open_panoptic(request.pred))
    names = (name for entry in document.entries for name in names_in(*entry))
    frames = frames_to_submit(request, names, problems)
    predictions, _ = predictions_by_frame(document, frames, request.match, False, problems)
    categories = PredictedCategories(
        predictions,
        document.path,
        categories_of(CITYSCAPES),
        None,
        request.pred_ids,
        category_names(document),
    )
    problems += categories.faults(categories.check([]))
    scored = in_true_categories(predictions, categories)
    resized = set()

    def check(frame: str) -> None:
        file = predictions[frame].file
        image = read_segment_image(predictions[frame])
        runs = at_server_size(image.runs, file.path, request.resize)
        if runs is not image.runs:
            resized.add(frame)
            # The server refuses a listed segment that has lost its pixels.
            left = {image.ids.get(raw, raw) for raw, *_ in runs.regions()}
            scored[frame] = {key: each for key, each in scored[frame].items() if key in left}

    # Nothing is written unless all is well, so each image is read once to check it.
    map_in_threads(lambda f: problems.attempt(f, check, f), list(predictions), request.threads)
    problems.raise_if_any()
    annotations = [annotation_of(frame, frame, scored[frame]) for frame in predictions]

    def files_of(frame: str) -> list[NamedBytes]:
        runs, segments, ids = read_segment_image(predictions[frame])
        ids = ids or {segment: segment for segment in (VOID, *segments.categories)}
        written = written_ids(scored[frame])
        ids = {raw: written.get(segment, VOID) for raw, segment in ids.items()}
        runs = at_server_size(runs, frame, request.resize)
        image = segment_file(SERVER_NAME, frame, runs, ids)
        return [json_file(SERVER_NAME, annotations), image] if frame == frames[0] else [image]

    size = write_archive(request, frames, files_of)
    return SubmissionReceipt(frames, size, title_of(categories.name), len(resized))
