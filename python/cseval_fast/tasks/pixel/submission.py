"""Semantic predictions as 8-bit images of label ids."""

from cseval_fast.base.errors import Problems
from cseval_fast.base.files import File
from cseval_fast.base.parallel import map_in_threads
from cseval_fast.images.decoding import read_ids
from cseval_fast.images.image import Image
from cseval_fast.images.overlaps import GT, checked_overlap
from cseval_fast.images.png_writing import encode_png
from cseval_fast.images.sizes import fitted
from cseval_fast.labels import CITYSCAPES, IGNORE_VALUE
from cseval_fast.labels.interpreting import CountedImage, ImageSet, interpret, refuse_photograph
from cseval_fast.labels.schemes import Schemes, scheme_name
from cseval_fast.tasks.server_frames import SIZE, files_to_submit
from cseval_fast.tasks.submitting import (
    ArchiveEntry,
    SubmissionReceipt,
    SubmissionRequest,
    write_archive,
)


def submit(request: SubmissionRequest) -> SubmissionReceipt:
    problems = Problems()
    files = files_to_submit(request, problems)
    resized = set()

    def read(file: File) -> Image:
        image = read_ids(file)
        runs = fitted(image.runs, SIZE, file.path, request.resize)
        if runs is not image.runs:
            resized.add(file.path)
        return image._replace(runs=runs)

    def sample(frame: str) -> CountedImage:
        image, path = read(files[frame]), files[frame].path
        table = checked_overlap(path, image.runs)
        refuse_photograph(image, table, GT, path)
        return CountedImage(frame, path, image.form, table)

    # The scheme depends on the whole set, so each file is read once for that and once to convert.
    frames = list(files)
    samples = map_in_threads(lambda f: problems.attempt(f, sample, f), frames, request.threads)
    side = ImageSet(GT, Schemes(CITYSCAPES, {IGNORE_VALUE}), "pred_ids", request.pred_ids)
    reading = interpret([each for each in samples if each], side, problems)
    problems.raise_if_any()
    assert reading

    def entries_of(frame: str) -> list[ArchiveEntry]:
        image = read(files[frame])
        return [(f"{frame}.png", encode_png(image.runs, reading.label_ids[image.form]))]

    write_archive(request, frames, entries_of)
    return SubmissionReceipt(frames, scheme_name(reading.scheme), len(resized))
